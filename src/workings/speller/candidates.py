"""Finding the dictionary words that a typed one may stand for, best first.

A word is filed under what is left of its start when up to two letters go, so words within two edits share a key; and
under its consonants less up to one, which finds spellings by ear. A collision of keys only adds a candidate.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.edit_distance import Costs, Matrix, Source, Target, restricted_distance
from workings.core.arrays import Array, Ragged
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import LANES, LOW_HALF, prefetch, scramble, unsigned
from workings.speller.channel import Channel

LONGEST_WORD, KEPT = 40, 5
_WORDS_PER_JOB = 64  # each has a stamp of one byte
_PREFIX, _MOST_KEYS = 7, 40
_MOST_PER_KEY = 40  # the most frequent; a key that more share says little
_MOST_EDITS, _USUAL_SLIP, _CHEAP_SLIP_SAVES = 4, 5.0, 2.5
_WORD_BITS = 25


class Dictionary(NamedTuple):
    """Word w has `words[w]` and `rows[w]`, and costs −ln of its prior. Key k has filed[starts[k]:starts[k + 1]]."""

    words: Ragged
    rows: Array
    priors: Array
    costs: Costs
    vowels: Array
    starts: Array
    filed: Array

    @classmethod
    def of(cls, words: Ragged, priors: Array, channel: Channel) -> "Dictionary":
        """The words come by falling count."""
        contexts, rows = channel.rows(words)
        starts = np.zeros((1 << (words.size * _MOST_KEYS // 2).bit_length()) + 2, np.int32)
        filed, keys = np.empty(words.size * _MOST_KEYS, np.int64), np.empty(_MOST_KEYS + _PREFIX, np.int64)
        _file(words, channel.symbols(words.values), channel.vowels, keys, starts, filed)
        costs, filed = channel.costs(contexts), filed[: starts[-1]].copy()
        return cls(words, rows.values, priors.astype(np.float32), costs, channel.vowels, starts, filed)

    def search(
        self, typed: Ragged, symbols: Array, limits: Array, margin: float, workers: Workers | None
    ) -> tuple[Array, Array]:
        """For each word, the KEPT best others (or −1) and their edit costs.

        With its prior, each is under the limit, and was within the margin of the best when it was found.
        """
        found, totals = np.full((typed.size, KEPT), -1, np.int32), np.full((typed.size, KEPT), np.inf, np.float32)

        def search_part(first: int) -> None:
            matrix = np.zeros((LONGEST_WORD + 1, LONGEST_WORD + 1), np.float32)
            moves = np.zeros((LONGEST_WORD + 1, 0), np.uint8)
            queues = np.empty((_MOST_EDITS + 1, _MOST_KEYS * _MOST_PER_KEY + 2), np.int32)
            keys, seen = np.empty(_MOST_KEYS + _PREFIX, np.int64), np.zeros(self.words.size, np.uint8)
            scratch = keys, queues, seen, matrix, moves
            rows, part = slice(first, first + _WORDS_PER_JOB), typed._replace(offsets=typed.offsets[first:])
            _search(self, part, symbols, limits[rows], float(margin), scratch, found[rows], totals[rows])

        list((workers.map if workers else map)(search_part, range(0, typed.size, _WORDS_PER_JOB)))
        return found, totals - self.priors[found]


@kernel
def _key(letters: Array, skipped: int, also_skipped: int, salt: int) -> int:
    for at in range(len(letters)):
        salt = salt if at == skipped or at == also_skipped else salt * 1_000_003 + letters[at]
    return scramble(salt)


@kernel
def _keys(codes: Array, symbols: Array, vowels: Array, keys: Array) -> int:
    """The cells after the first _MOST_KEYS are scratch."""
    start, consonants, count, length = codes[:_PREFIX], keys[_MOST_KEYS:], 0, 0
    for skipped in range(-1, len(start)):
        for also in range(skipped, skipped + 1 if skipped < 0 else len(start)):
            keys[count], count = _key(start, skipped, also, 1), count + 1
    for at in range(len(codes)):
        if length < _PREFIX and not vowels[symbols[at]] and (not length or consonants[length - 1] != codes[at]):
            consonants[length], length = codes[at], length + 1
    for skipped in range(-1, length):
        keys[count], count = _key(consonants[:length], skipped, -1, 2), count + 1
    return count


@kernel
def _signature(codes: Array) -> int:
    """A bit for each letter, and above those the length."""
    letters = 0
    for code in codes:
        letters |= 1 << (code & 31)
    return len(codes) << 32 | letters


@kernel
def _fewest_edits(signature: int, other: int) -> int:
    lost, gained, edits = signature & ~other & LOW_HALF, other & ~signature & LOW_HALF, 0
    for _ in range(_MOST_EDITS + 1):
        edits += (lost | gained) != 0
        lost, gained = lost & lost - 1, gained & gained - 1
    return max(max(edits, 1), abs((signature >> 32) - (other >> 32)))


@kernel
def _file(words: Ragged, symbols: Array, vowels: Array, keys: Array, starts: Array, filed: Array) -> None:
    for is_counted in range(2):
        for word in range(len(words.offsets) - 1):
            first, end = words.offsets[word], words.offsets[word + 1]
            count = _keys(words.values[first:end], symbols[first:end], vowels, keys)
            for key in keys[:count]:
                prefetch(starts, key & len(starts) - 3)
            for key in keys[:count]:
                cursor = (key & len(starts) - 3) + 2 - is_counted
                if is_counted:
                    filed[starts[cursor]] = _signature(words.values[first:end]) << _WORD_BITS | word
                starts[cursor] += 1
        for key in range(1, 1 if is_counted else len(starts)):
            starts[key] += starts[key - 1]


@kernel
def _gather(dictionary: Dictionary, keys: Array, signature: int, limit: float, queues: Array) -> None:
    """Row e gets the words that are at least e edits away. Its first cell says how many."""
    starts = dictionary.starts
    for i in range(len(keys)):
        keys[i] &= len(starts) - 3
        prefetch(starts, keys[i])
    for key in keys:
        prefetch(dictionary.filed, starts[key])
    for edits in range(len(queues)):
        queues[edits, 0] = 0
    for key in keys:
        for at in range(starts[key], min(starts[key + 1], starts[key] + _MOST_PER_KEY)):
            entry = dictionary.filed[unsigned(at)]
            word, edits = entry & (1 << _WORD_BITS) - 1, _fewest_edits(signature, entry >> _WORD_BITS)
            queue = queues[unsigned(min(edits, _MOST_EDITS))]
            queue[unsigned(queue[0] + 1)] = word
            queue[0] += (edits <= _MOST_EDITS) & (dictionary.priors[unsigned(word)] + _least_cost(edits) < limit)


@kernel
def _least_cost(edits: int) -> float:
    """One slip can be cheap, but hardly ever several in one word."""
    return _USUAL_SLIP * edits - _CHEAP_SLIP_SAVES


@kernel
def _edit_cost(dictionary: Dictionary, word: int, target: Target, budget: float, matrix: Array, moves: Array) -> float:
    first, end = dictionary.words.offsets[word], dictionary.words.offsets[word + 1]
    source = Source(dictionary.words.values[first:end], dictionary.rows[first + word : end + word + 1])
    differences = abs(len(source.codes) - len(target.codes))
    for at in range(0 if differences else len(source.codes)):
        differences += source.codes[at] != target.codes[at]
    if not differences:
        return np.inf
    for row in source.rows:
        prefetch(dictionary.costs.keep, row)
        prefetch(dictionary.costs.delete, row)
        prefetch(dictionary.costs.substitute[row], LANES)
        prefetch(dictionary.costs.insert[row], LANES)
    return restricted_distance(source, target, dictionary.costs, budget, Matrix(matrix, moves))


@kernel
def _search(
    dictionary: Dictionary,
    typed: Ragged,
    symbols: Array,
    limits: Array,
    margin: float,
    scratch: tuple[Array, Array, Array, Array, Array],
    found: Array,
    totals: Array,
) -> None:
    """The nearest candidates come first, so that the limit soon rules most of the others out."""
    keys, queues, seen, matrix, moves = scratch
    for n in range(len(limits)):
        first, end, limit = typed.offsets[n], typed.offsets[n + 1], limits[n] + 0.0
        target = Target(typed.values[first:end], symbols[first:end])
        count = _keys(target.codes, target.symbols, dictionary.vowels, keys)
        _gather(dictionary, keys[:count], _signature(target.codes), limit, queues)
        for edits in range(1, len(queues)):
            queue = queues[edits, 1 : 1 + queues[edits, 0]]
            for word in queue:
                if dictionary.priors[word] + _least_cost(edits) < limit:
                    prefetch(dictionary.words.values, dictionary.words.offsets[word])
                    prefetch(dictionary.rows, dictionary.words.offsets[word] + word)
            for word in queue:
                budget = limit - dictionary.priors[word]
                if budget < _least_cost(edits) or seen[word] == n + 1:
                    continue
                seen[word], cost = n + 1, _edit_cost(dictionary, word, target, budget, matrix, moves)
                if cost < budget:
                    place, total = KEPT - 1, cost + dictionary.priors[word]
                    while place and totals[n, place - 1] > total:
                        found[n, place], totals[n, place], place = found[n, place - 1], totals[n, place - 1], place - 1
                    found[n, place], totals[n, place] = word, total
                    limit = min(limit, min(totals[n, KEPT - 1] + 0.0, totals[n, 0] + margin))
