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


class _Scratch(NamedTuple):
    """One job's working space."""

    keys: Array
    queues: Array  # by the least number of edits: how many candidates there are, and then those
    seen: Array  # by word: the stamp of the last typed word that it was tried for
    matrix: Matrix  # without room for moves, as no alignment is wanted

    @classmethod
    def empty(cls, words: int) -> "_Scratch":
        side = LONGEST_WORD + 1
        return cls(
            keys=np.empty(_MOST_KEYS + _PREFIX, np.int64),
            queues=np.empty((_MOST_EDITS + 1, _MOST_KEYS * _MOST_PER_KEY + 2), np.int32),
            seen=np.zeros(words, np.uint8),
            matrix=Matrix(np.zeros((side, side), np.float32), np.zeros((side, 0), np.uint8)),
        )


class _Best(NamedTuple):
    """By typed word: its KEPT best candidates so far, the best first, and the edit cost plus prior of each."""

    words: Array
    totals: Array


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
        keys, symbols = np.empty(_MOST_KEYS + _PREFIX, np.int64), channel.symbols(words.values)
        _count_keys(words, symbols, channel.vowels, keys, starts)
        np.cumsum(starts, out=starts)
        filed = np.empty(starts[-1], np.int64)
        _file(words, symbols, channel.vowels, keys, starts, filed)
        costs = channel.costs(contexts)
        return cls(words, rows.values, priors.astype(np.float32), costs, channel.vowels, starts, filed)

    def search(
        self, typed: Ragged, symbols: Array, limits: Array, margin: float, workers: Workers | None
    ) -> tuple[Array, Array]:
        """For each word, the KEPT best others (or −1) and their edit costs.

        With its prior, each is under the limit, and was within the margin of the best when it was found.
        """
        found, totals = np.full((typed.size, KEPT), -1, np.int32), np.full((typed.size, KEPT), np.inf, np.float32)

        def search_part(first: int) -> None:
            rows = slice(first, first + _WORDS_PER_JOB)
            part = typed._replace(offsets=typed.offsets[first:])
            best = _Best(found[rows], totals[rows])
            _search(self, part, symbols, limits[rows], float(margin), _Scratch.empty(self.words.size), best)

        list((workers.map if workers else map)(search_part, range(0, typed.size, _WORDS_PER_JOB)))
        return found, totals - self.priors[found]


@kernel
def _key(letters: Array, skipped: int, also_skipped: int, salt: int) -> int:
    """A hash of the letters without those at two places, which may be −1 for none."""
    for at in range(len(letters)):
        salt = salt if at == skipped or at == also_skipped else salt * 1_000_003 + letters[at]
    return scramble(salt)


@kernel
def _keys(codes: Array, symbols: Array, vowels: Array, keys: Array) -> int:
    """Fill `keys` with those of a word, and return how many. The cells after the first _MOST_KEYS are scratch."""
    start = codes[:_PREFIX]
    consonants = keys[_MOST_KEYS:]
    count = 0
    length = 0
    for skipped in range(-1, len(start)):
        for also in range(skipped, skipped + 1 if skipped < 0 else len(start)):
            keys[count] = _key(start, skipped, also, 1)
            count += 1
    for at in range(len(codes)):
        if length < _PREFIX and not vowels[symbols[at]] and (not length or consonants[length - 1] != codes[at]):
            consonants[length] = codes[at]
            length += 1
    for skipped in range(-1, length):
        keys[count] = _key(consonants[:length], skipped, -1, 2)
        count += 1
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
    """A lower bound on the edits between two different words, from their lengths and the letters that one lacks."""
    lost = signature & ~other & LOW_HALF
    gained = other & ~signature & LOW_HALF
    edits = 0
    for _ in range(_MOST_EDITS + 1):
        edits += (lost | gained) != 0
        lost = lost & lost - 1
        gained = gained & gained - 1
    return max(max(edits, 1), abs((signature >> 32) - (other >> 32)))


@kernel
def _bucket(key: int, starts: Array) -> int:
    """A key's place in `starts`, which has a power of two of them and two cells more."""
    return key & (len(starts) - 3)


@kernel
def _buckets(words: Ragged, word: int, symbols: Array, vowels: Array, keys: Array, starts: Array) -> int:
    """Fill `keys` with the buckets of a word's keys, and start to fetch them. Returns how many."""
    first = words.offsets[word]
    end = words.offsets[word + 1]
    count = _keys(words.values[first:end], symbols[first:end], vowels, keys)
    for i in range(count):
        keys[i] = _bucket(keys[i], starts)
        prefetch(starts, keys[i])
    return count


@kernel
def _count_keys(words: Ragged, symbols: Array, vowels: Array, keys: Array, starts: Array) -> None:
    """The first pass of a counting sort: starts[b + 2] counts the words of bucket b."""
    for word in range(len(words.offsets) - 1):
        count = _buckets(words, word, symbols, vowels, keys, starts)
        for bucket in keys[:count]:
            starts[bucket + 2] += 1


@kernel
def _file(words: Ragged, symbols: Array, vowels: Array, keys: Array, starts: Array, filed: Array) -> None:
    """File each word with its signature. starts[b + 1] is the cursor of bucket b, and ends as the start of the next."""
    for word in range(len(words.offsets) - 1):
        signature = _signature(words.values[words.offsets[word] : words.offsets[word + 1]])
        count = _buckets(words, word, symbols, vowels, keys, starts)
        for bucket in keys[:count]:
            filed[starts[bucket + 1]] = signature << _WORD_BITS | word
            starts[bucket + 1] += 1


@kernel
def _gather(dictionary: Dictionary, keys: Array, signature: int, limit: float, queues: Array) -> None:
    """Row e gets the words that are at least e edits away. Its first cell says how many."""
    starts = dictionary.starts
    for i in range(len(keys)):
        keys[i] = _bucket(keys[i], starts)
        prefetch(starts, keys[i])
    for key in keys:
        prefetch(dictionary.filed, starts[key])
    for edits in range(len(queues)):
        queues[edits, 0] = 0
    for key in keys:
        for at in range(starts[key], min(starts[key + 1], starts[key] + _MOST_PER_KEY)):
            entry = dictionary.filed[unsigned(at)]
            word = entry & (1 << _WORD_BITS) - 1
            edits = _fewest_edits(signature, entry >> _WORD_BITS)
            queue = queues[unsigned(min(edits, _MOST_EDITS))]
            queue[unsigned(queue[0] + 1)] = word
            queue[0] += (edits <= _MOST_EDITS) & (dictionary.priors[unsigned(word)] + _least_cost(edits) < limit)


@kernel
def _least_cost(edits: int) -> float:
    """One slip can be cheap, but hardly ever several in one word."""
    return _USUAL_SLIP * edits - _CHEAP_SLIP_SAVES


@kernel
def _edit_cost(dictionary: Dictionary, word: int, target: Target, budget: float, matrix: Matrix) -> float:
    """The cost of typing a word as the target; infinite if they are the same. It may give up beyond the budget."""
    first = dictionary.words.offsets[word]
    end = dictionary.words.offsets[word + 1]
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
    return restricted_distance(source, target, dictionary.costs, budget, matrix)


@kernel
def _search(
    dictionary: Dictionary, typed: Ragged, symbols: Array, limits: Array, margin: float, scratch: _Scratch, best: _Best
) -> None:
    """The nearest candidates come first, so that the limit soon rules most of the others out."""
    for n in range(len(limits)):
        first = typed.offsets[n]
        end = typed.offsets[n + 1]
        limit = limits[n] + 0.0  # in double precision
        target = Target(typed.values[first:end], symbols[first:end])
        count = _keys(target.codes, target.symbols, dictionary.vowels, scratch.keys)
        _gather(dictionary, scratch.keys[:count], _signature(target.codes), limit, scratch.queues)
        for edits in range(1, len(scratch.queues)):
            queue = scratch.queues[edits, 1 : 1 + scratch.queues[edits, 0]]
            _fetch_spellings(dictionary, queue, edits, limit)
            for word in queue:
                budget = limit - dictionary.priors[word]
                if budget < _least_cost(edits) or scratch.seen[word] == n + 1:
                    continue
                scratch.seen[word] = n + 1
                cost = _edit_cost(dictionary, word, target, budget, scratch.matrix)
                if cost < budget:
                    _insert(best.words[n], best.totals[n], word, cost + dictionary.priors[word])
                    limit = min(limit, min(best.totals[n, KEPT - 1] + 0.0, best.totals[n, 0] + margin))


@kernel
def _fetch_spellings(dictionary: Dictionary, words: Array, edits: int, limit: float) -> None:
    """Start to fetch those of the words that could be under the limit with so many edits."""
    for word in words:
        if dictionary.priors[word] + _least_cost(edits) < limit:
            prefetch(dictionary.words.values, dictionary.words.offsets[word])
            prefetch(dictionary.rows, dictionary.words.offsets[word] + word)


@kernel
def _insert(words: Array, totals: Array, word: int, total: float) -> None:
    """Put a word in its place by total. The last one drops out."""
    place = KEPT - 1
    while place and totals[place - 1] > total:
        words[place] = words[place - 1]
        totals[place] = totals[place - 1]
        place -= 1
    words[place] = word
    totals[place] = total
