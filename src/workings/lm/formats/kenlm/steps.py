"""Scoring word by word in a KenLM binary.

A state is 64-bit numbers: how many of the last words the file has as one n-gram, and a cell for each of those, from the
last word backwards. A cell has the word's number, and the back-off weight of the n-gram that starts with it.
"""

import math
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, eight_bytes, signed, unsigned
from workings.lm.formats.kenlm.packed_trie import trie_entry, trie_word
from workings.lm.formats.kenlm.probing import probing_entry, probing_word
from workings.lm.formats.kenlm.tables import DAMAGED, EXTENDS, HIGHEST_LOG, MISSING, Layout
from workings.lm.formats.kenlm.vocabulary import murmur_hash
from workings.lm.scoring.encoding import measured
from workings.lm.scoring.sums import add_up
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN
from workings.words.short_texts import NO_ROOM, FormBuffers, find_forms
from workings.words.typography import ScanRules


class File(NamedTuple):
    """With the cell of `<s>`, and the id of `</s>`."""

    layout: Layout
    opening: int
    closing: int


@kernel
def cell_of(word: int, backoff: int) -> int:
    """From a word's number and the bits of a weight."""
    return word << 32 | backoff


@kernel
def encode_by_hashes(buffers: FormBuffers, rules: ScanRules | None, layout: Layout, stream: Array, text: Array) -> int:
    """Like `encode_by_table`. A damaged vocabulary gives NO_ROOM, which leaves the text to code that can say so."""
    count = find_forms(buffers, rules, text)
    if count < 0:
        return count
    for i in range(count):
        start = signed(buffers.forms.starts[i])
        end = signed(buffers.forms.ends[i])
        hash = signed(murmur_hash(buffers.forms.text, start, end))
        number = trie_word(layout, hash) if layout.is_trie else probing_word(layout, hash)
        if number < 0:
            return NO_ROOM
        stream[i + 1] = measured(number + UNKNOWN, end - start)
    return count + 1


@kernel
def score_stream(
    file: File, state: Array, stream: Array, logs: Array, length: int, bos: bool, eos: bool
) -> tuple[float, int, int]:
    """Like our own models' kernel of this name."""
    for i in range(1, length):
        if stream[unsigned(i - 1)] == BOUNDARY:
            state[0] = 1 if bos else 0
            state[1] = file.opening
        logs[unsigned(i)] = _step(file, state, signed(stream[unsigned(i)]))
    total, _, tokens, unknown, _ = add_up(stream, logs, 1, length, eos, True)
    return total, tokens, unknown


@kernel
def score_word(file: File, stream: Array, after: Array, state: Array, length: int, eos: bool) -> float:
    """Like our own models' kernel of this name."""
    if len(state) != 8 * len(after) or not 0 <= eight_bytes(state, 0) < len(after):
        return math.inf
    for k in range(len(after)):
        after[k] = eight_bytes(state, 8 * k)
        if not 0 <= after[k] >> 32 < file.layout.size:
            return math.inf
    total = 0.0
    for i in range(1, length):
        if stream[i] != BOUNDARY or eos:
            total += _step(file, after, signed(stream[i]))
    for k in range(after[0] + 1, len(after)):
        after[k] = 0
    return total


@kernel
def _step(file: File, state: Array, id: int) -> float:
    """Score one id of a measured stream, and move the state on. Returns NaN if the file is damaged."""
    known = state[0]
    node = matched = listed = 0
    word = (file.closing if id == BOUNDARY else max(id, UNKNOWN)) - UNKNOWN
    unused = 0  # the cell that the longest n-gram so far has pushed out of the state
    while True:
        if file.layout.is_trie:
            entry = trie_entry(file.layout, matched + 1, node, word)
        else:
            entry = probing_entry(file.layout, matched + 1, node, word)
        if entry.status == DAMAGED:
            return math.nan
        if entry.status == MISSING:
            break
        node = entry.node
        listed = entry.log
        matched += 1
        if matched < len(state):
            unused = state[unsigned(matched)]
            state[unsigned(matched)] = cell_of(word, entry.backoff)
        if matched > known or entry.status != EXTENDS:
            break
        word = unused >> 32
    log = _as_float(listed)
    for k in range(matched, known + 1):
        log += _as_float(unused if k == matched else state[unsigned(k)])
    state[0] = min(matched, len(state) - 1)
    return log if log < HIGHEST_LOG else math.nan


@kernel
def _as_float(bits: int) -> float:
    """From the low 32 bits."""
    return np.float64(np.uint32(bits & LOW_HALF).view(np.float32))
