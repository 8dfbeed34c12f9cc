"""How fastText hashes runs of characters and of words into buckets, and which row a bucket has."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import LOW_HALF, eight_bytes, signed, unsigned
from workings.structures.pairmap import map_of, values_of

END, LONGEST_NGRAM, NO_ROW = b"</s>", 100, -1
_NGRAM_FACTOR = np.uint64(116049371)
_FNV_BASIS, _FNV_PRIME = 2166136261, 16777619
_END_LENGTH, _END_BYTES = len(END), int.from_bytes(END, "little")
OPENING, CLOSING = ord("<"), ord(">")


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


def word_ngrams(words: Ragged, hashing: Hashing) -> list[tuple[int, Array]]:
    """For each length, the bucket of the run that starts at each word."""
    hashes, found = np.empty(words.size, np.int32), []
    _hash_all(words, hashes)
    combined = hashes.astype(np.int64)
    for length in range(2, min(hashing.word_ngrams, words.size) + 1):
        buckets = np.empty(words.size - length + 1, np.int32)
        lengthen_ngrams(combined, hashes[length - 1 :], hashing, buckets)
        found.append((length, buckets))
    return found


def character_runs(words: Ragged, hashing: Hashing) -> Ragged:
    """The buckets of each word's runs of characters."""
    marked = _marked(words)
    room = marked.offsets[-1] * min(max(hashing.longest, 0), marked.lengths.max(initial=0))
    runs = Ragged(np.empty(room, np.int32), np.zeros(words.size + 1, np.int64))
    _list_runs(marked, hashing, runs)
    return Ragged(runs.values[: runs.offsets[-1]], runs.offsets)


def _marked(words: Ragged) -> Ragged:
    marked = Ragged(np.empty(words.offsets[-1] + 2 * words.size, np.uint8), np.zeros(words.size + 1, np.int64))
    _mark(words, marked)
    return marked


@kernel
def is_end(text: Array, start: int, length: int) -> bool:
    """Whether a word of a padded text is `</s>`."""
    return (length == _END_LENGTH) & (eight_bytes(text, start) & LOW_HALF == _END_BYTES)


@kernel
def _mark(words: Ragged, marked: Ragged) -> None:
    """Put each word between `<` and `>`. The end of the line has no runs of characters, and is left empty."""
    end = 0
    for number in range(len(words.offsets) - 1):
        first = words.offsets[number]
        length = words.offsets[number + 1] - first
        if not is_end(words.values, first, length):
            marked.values[end] = OPENING
            for at in range(length):
                marked.values[unsigned(end + 1 + at)] = words.values[unsigned(first + at)]
            marked.values[end + 1 + length] = CLOSING
            end += length + 2
        marked.offsets[number + 1] = end


@kernel
def _mixed(state: int, byte: int) -> int:
    """FNV-1a, but with each byte taken as signed."""
    return (state ^ signed(np.int8(byte))) * _FNV_PRIME & LOW_HALF


@kernel
def word_hash(text: Array, start: int, end: int) -> int:
    """The FNV-1a hash of text[start:end]. fastText widens it as a signed number."""
    state = _FNV_BASIS
    for at in range(start, end):
        state = _mixed(state, text[unsigned(at)] + 0)
    return signed(np.int32(state))


@kernel
def _hash_all(words: Ragged, hashes: Array) -> None:
    """Give each word its hash."""
    for word in range(len(hashes)):
        hashes[word] = word_hash(words.values, words.offsets[word], words.offsets[word + 1])


@kernel
def lengthen_ngrams(combined: Array, next_hashes: Array, hashing: Hashing, buckets: Array) -> None:
    """Add the next word to each run's hash in `combined`, and give the longer runs their buckets."""
    for run in range(len(next_hashes)):
        state = unsigned(combined[run]) * _NGRAM_FACTOR + unsigned(signed(next_hashes[run]))
        combined[run] = state
        buckets[run] = state % unsigned(hashing.buckets)


@kernel
def runs_from(word: Array, start: int, hashing: Hashing, buckets: Array) -> int:
    """The buckets of the runs of characters that start at a byte, and how many. `<` and `>` alone are no runs."""
    if word[unsigned(start)] & 0xC0 == 0x80:
        return 0
    state = _FNV_BASIS
    length = 0
    count = 0
    for at in range(start, len(word)):
        state = _mixed(state, word[unsigned(at)] + 0)
        is_last = at + 1 == len(word)
        if is_last or word[unsigned(at + 1)] & 0xC0 != 0x80:
            length += 1
            if hashing.shortest <= length <= hashing.longest and (length > 1 or (start > 0 and not is_last)):
                buckets[unsigned(count)] = np.uint32(state) % np.uint32(hashing.buckets)
                count += 1
            if length >= hashing.longest:
                break
    return count


@kernel
def _list_runs(marked: Ragged, hashing: Hashing, runs: Ragged) -> None:
    """Fill `runs` with a row of buckets for each word."""
    count = 0
    for number in range(len(runs.offsets) - 1):
        word = marked.values[marked.offsets[number] : marked.offsets[number + 1]]
        for start in range(len(word)):
            count += runs_from(word, start, hashing, runs.values[count:])
        runs.offsets[number + 1] = count
