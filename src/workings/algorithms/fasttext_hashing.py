"""How fastText hashes runs of characters and of words into buckets, and which row a bucket has."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, eight_bytes, unsigned
from workings.structures.pairmap import map_of, value_of, values_of

END, LONGEST_NGRAM, NO_ROW = b"</s>", 100, -1
_NGRAM_FACTOR = np.uint64(116049371)
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619
_END_LENGTH, _END_BYTES = len(END), int.from_bytes(END, "little")
_OPENING, _CLOSING = ord("<"), ord(">")


class Hashing(NamedTuple):
    word_ngrams: int
    buckets: int
    shortest: int
    longest: int


class Buckets(NamedTuple):
    """The buckets' rows follow the words'. Under pruning, `kept` maps the pair (0, bucket) to a row."""

    first_row: int
    is_pruned: bool
    kept: Array

    @classmethod
    def of(cls, first_row: int, kept: Array | None) -> "Buckets":
        listed = np.zeros(0, np.int32) if kept is None else kept
        return cls(first_row, kept is not None, map_of(0 * listed, listed, first_row + np.arange(len(listed))))

    def rows(self, buckets: Array) -> Array:
        """NO_ROW for those that were pruned."""
        if self.is_pruned:
            return values_of(self.kept, np.zeros(len(buckets), np.int8), buckets, NO_ROW)
        return buckets + self.first_row


def word_hashes(words: Ragged) -> Ragged:
    hashes = np.empty(words.size, np.uint32)
    _hash_all(words, hashes)
    return Ragged(hashes.view(np.int32), np.arange(words.size + 1))


def word_ngrams(hashes: Array, hashing: Hashing) -> list[tuple[int, Array]]:
    """For each length, the bucket of the run that starts at each word."""
    wide, found = hashes.astype(np.int64).view(np.uint64), []  # fastText widens its hashes as signed numbers
    combined = wide
    for length in range(2, min(hashing.word_ngrams, len(wide)) + 1):
        combined = combined[:-1] * _NGRAM_FACTOR + wide[length - 1 :]
        found.append((length, (combined % np.uint64(hashing.buckets)).astype(np.int32)))
    return found


def character_runs(words: Ragged, hashing: Hashing) -> Ragged:
    """The buckets of each word's runs of characters."""
    marked = _marked(words)
    room = marked.offsets[-1] * min(max(hashing.longest, 0), marked.lengths.max(initial=0))
    runs = Ragged(np.empty(room, np.int32), np.zeros(words.size + 1, np.int64))
    _list_runs(marked, hashing, runs)
    return Ragged(runs.values[: runs.offsets[-1]], runs.offsets)


def count_runs(words: Ragged, uses: Array, hashing: Hashing, buckets: Buckets, counts: Array) -> None:
    """Add each word's uses to the rows of its runs of characters."""
    _count_runs(_marked(words), uses, hashing, buckets, np.empty(LONGEST_NGRAM, np.int32), counts)


def _marked(words: Ragged) -> Ragged:
    marked = Ragged(np.empty(words.offsets[-1] + 2 * words.size, np.uint8), np.zeros(words.size + 1, np.int64))
    _mark(words, marked)
    return marked


@kernel
def _mark(words: Ragged, marked: Ragged) -> None:
    """Put each word between `<` and `>`. The end of the line has no runs of characters, and is left empty."""
    end = 0
    for number in range(len(words.offsets) - 1):
        first = words.offsets[number]
        length = words.offsets[number + 1] - first
        if length != _END_LENGTH or eight_bytes(words.values, first) & LOW_HALF != _END_BYTES:
            marked.values[end] = _OPENING
            for at in range(length):
                marked.values[unsigned(end + 1 + at)] = words.values[unsigned(first + at)]
            marked.values[end + 1 + length] = _CLOSING
            end += length + 2
        marked.offsets[number + 1] = end


@kernel
def _mixed(state: int, byte: int) -> int:
    """FNV-1a, but with each byte taken as signed."""
    return (state ^ (byte - 256 * (byte > 127))) * _FNV_PRIME & LOW_HALF


@kernel
def _hash_all(words: Ragged, hashes: Array) -> None:
    """Each word's FNV-1a hash, as fastText takes it."""
    for word in range(len(hashes)):
        state = _FNV_BASIS
        for at in range(words.offsets[word], words.offsets[word + 1]):
            state = _mixed(state, words.values[at] + 0)
        hashes[word] = state


@kernel
def _runs_from(word: Array, start: int, hashing: Hashing, buckets: Array) -> int:
    """The buckets of the runs of characters that start at a byte, and how many. `<` and `>` alone are no runs."""
    if word[start] & 0xC0 == 0x80:
        return 0
    state = _FNV_BASIS
    length = 0
    count = 0
    for at in range(start, len(word)):
        state = _mixed(state, word[at] + 0)
        is_last = at + 1 == len(word)
        ends_character = is_last or word[at + 1] & 0xC0 != 0x80
        length += ends_character
        if length > hashing.longest:
            break
        if ends_character and length >= hashing.shortest and (length > 1 or (start > 0 and not is_last)):
            buckets[count] = state % hashing.buckets
            count += 1
    return count


@kernel
def _list_runs(marked: Ragged, hashing: Hashing, runs: Ragged) -> None:
    """Fill `runs` with a row of buckets for each word."""
    count = 0
    for number in range(len(runs.offsets) - 1):
        word = marked.values[marked.offsets[number] : marked.offsets[number + 1]]
        for start in range(len(word)):
            count += _runs_from(word, start, hashing, runs.values[count:])
        runs.offsets[number + 1] = count


@kernel
def _count_runs(marked: Ragged, uses: Array, hashing: Hashing, buckets: Buckets, scratch: Array, counts: Array) -> None:
    """Lists only the runs from one byte at a time, as a word may be a whole text."""
    for number in range(len(uses)):
        word = marked.values[marked.offsets[number] : marked.offsets[number + 1]]
        for start in range(len(word)):
            for run in range(_runs_from(word, start, hashing, scratch)):
                bucket = scratch[run]
                row = value_of(buckets.kept, 0, bucket, NO_ROW) if buckets.is_pruned else buckets.first_row + bucket
                if row != NO_ROW:
                    counts[unsigned(row)] += uses[number]
