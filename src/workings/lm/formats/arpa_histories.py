"""Finding the node of an entry's history by a hash of its spelling: one trip to memory, in a file of any order.

A slot holds a node plus one, under as many bits of the hash as fit. Nodes that those bits cannot tell apart are left
out, so a history that the trie has is found rightly or not at all. One that it lacks is mistaken for another about once
in 10¹¹ times, if there are ten million: KenLM's tables rest on such odds too.
"""

from functools import partial

import numpy as np

from workings.core.arrays import Array, zeros
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, prefetch, scramble, signed, unsigned
from workings.lm.formats.arpa_entries import Entries
from workings.lm.parents import node_ranges, parents_of
from workings.lm.trie import UNSEEN, Trie
from workings.structures.wordtable import Spans
from workings.tokenizer.lexicon import BOUNDARY

_AHEAD = 32
_MASKS = (255 * np.tri(17, 16, k=-1)).astype(np.uint8).view(np.int64)  # row n keeps the first n of sixteen bytes


def spelling_hashes(words: Spans) -> Array:
    hashes = np.empty(len(words.starts), np.int64)
    _hash_words(words, hashes)
    return hashes


class HistoryTable:
    """The n-grams of a trie's highest order. `hashes` has one for each word id, and that of `<s>` for BOUNDARY."""

    def __init__(self, trie: Trie, hashes: Array, workers: Workers) -> None:
        size = trie.size(trie.order)
        self._trie, self._of_first_words, self._of_later_words = trie, hashes, hashes.copy()
        self._of_later_words[BOUNDARY] = 0  # there it is `</s>`, which ends no history
        self._slots, self._node_bits = zeros((2 * size + 1,), np.int64), (size + 1).bit_length()
        jobs = node_ranges(trie, trie.order)
        for nodes, of_nodes in zip(jobs, workers.map(partial(self._hashes, trie.order), jobs), strict=True):
            _insert(of_nodes, nodes.start, self._slots, self._node_bits)

    def find(self, entries: Entries) -> Array:
        """The node of each entry's history, or UNSEEN if only the trie can tell."""
        nodes = np.empty(len(entries.values), np.int64)
        _hash_histories(entries, nodes)
        _find(nodes, self._slots, self._node_bits)
        return nodes

    def _hashes(self, order: int, nodes: slice) -> Array:
        histories, places = parents_of(self._trie, order, nodes)
        of_histories = self._hashes(order - 1, histories) if order > 1 else np.zeros(1, np.int64)
        of_words = self._of_later_words if order > 1 else self._of_first_words
        hashes = np.empty(len(places), np.int64)
        _extend(of_histories, places, of_words, self._trie.words[order - 1][nodes], hashes)
        return hashes


@kernel
def _hash_word(text: Array, start: int, end: int) -> int:
    """Sixteen bytes at a time, so that most words take no branch."""
    value = end - start
    while end - start > 16:
        value = scramble(scramble(scramble(value) ^ eight_bytes(text, start)) ^ eight_bytes(text, start + 8))
        start += 16
    length = unsigned(end - start)
    head = eight_bytes(text, start) & _MASKS[length, 0]
    tail = eight_bytes(text, start + 8) & _MASKS[length, 1]
    return scramble(scramble(scramble(value) ^ head) ^ tail)


@kernel
def _hash_words(words: Spans, hashes: Array) -> None:
    """Hash each word."""
    for i in range(len(hashes)):
        hashes[i] = _hash_word(words.text, signed(words.starts[i]), signed(words.ends[i]))


@kernel
def _hash_histories(entries: Entries, hashes: Array) -> None:
    """Hash all words but the last of each entry, as `_extend` does order by order."""
    for row in range(len(hashes)):
        value = 0
        for k in range(1, entries.starts.shape[1] - 1):
            start, end = entries.starts[row, unsigned(k)], entries.ends[row, unsigned(k)]
            value = scramble(value ^ _hash_word(entries.text, signed(start), signed(end)))
        hashes[row] = value


@kernel
def _extend(of_histories: Array, places: Array, of_words: Array, words: Array, hashes: Array) -> None:
    """Hash each n-gram, from the hashes of its history and its last word."""
    for i in range(len(hashes)):
        hashes[i] = scramble(of_histories[places[i]] ^ of_words[np.uint32(words[i])])


@kernel
def _home(value: int, slots: Array) -> int:
    """The slot at which probing starts. The hash's highest bits choose it, as a slot holds the lowest."""
    return ((value >> 33) * len(slots)) >> 30  # the top 30 of 63 bits, as a fraction of the table


@kernel
def _has_hash(content: int, value: int, node_bits: int) -> bool:
    """Whether the bits above a slot's node are the low bits of this hash."""
    return (content ^ (value << node_bits)) >> node_bits == 0


@kernel
def _probe(value: int, slots: Array, node_bits: int) -> int:
    """The slot that has this hash's bits, or else the empty one that would."""
    slot = _home(value, slots)
    while slots[unsigned(slot)] and not _has_hash(slots[unsigned(slot)], value, node_bits):
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return unsigned(slot)


@kernel
def _insert(hashes: Array, first_node: int, slots: Array, node_bits: int) -> None:
    """A slot that two nodes claim gets the highest number, which is no node's."""
    contested = (1 << node_bits) - 1
    for i in range(len(hashes)):
        prefetch(slots, _home(hashes[unsigned(min(i + _AHEAD, len(hashes) - 1))], slots))
        slot = _probe(hashes[i], slots, node_bits)
        slots[slot] = hashes[i] << node_bits | (contested if slots[slot] else first_node + i + 1)


@kernel
def _find(hashes: Array, slots: Array, node_bits: int) -> None:
    """Replace each hash by its node, or UNSEEN."""
    contested = (1 << node_bits) - 1
    for i in range(len(hashes)):
        prefetch(slots, _home(hashes[unsigned(min(i + _AHEAD, len(hashes) - 1))], slots))
        number = slots[_probe(hashes[i], slots, node_bits)] & contested
        hashes[i] = UNSEEN if number == contested else number - 1
