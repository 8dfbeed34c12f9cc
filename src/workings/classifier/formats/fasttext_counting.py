"""From the bytes of a text to each feature's share of it, as fastText reads a line."""

from typing import NamedTuple

import numpy as np

from workings.algorithms.fasttext_hashing import (
    CLOSING,
    END,
    LONGEST_NGRAM,
    NO_ROW,
    OPENING,
    Buckets,
    Hashing,
    is_end,
    lengthen_ngrams,
    runs_from,
    word_hash,
)
from workings.algorithms.rows import SparseRows
from workings.core.arrays import PADDING, Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, prefetch, signed, single, unsigned
from workings.structures.pairmap import prefetch_pair, value_of
from workings.structures.wordtable import Spans, TableArrays, look_up, room_for_keys
from workings.words.scanner import scan_whitespace

LABEL = b"__label__"
_LABEL_HEAD, _LABEL_TAIL = int.from_bytes(LABEL[:8], "little"), LABEL[8]
_SPACE = ord(" ")
_ENDING = np.frombuffer(b" " + END + b" ", np.uint8)
_LISTED_AT_ONCE = 256  # buckets, whose rows are then fetched side by side


class Dictionary(NamedTuple):
    """The words that have a row, and how all else finds one."""

    words: TableArrays
    hashing: Hashing
    buckets: Buckets


class Line(NamedTuple):
    """Room for one text and its words. Word i is text[starts[i]:ends[i]], and has the row numbers[i], or NO_ROW."""

    text: Array
    starts: Array
    ends: Array
    numbers: Array
    keys: Array  # the word table's
    hashes: Array  # of a window of words
    combined: Array  # the hashes of the runs that start at those
    listed: Array  # buckets that wait to be counted

    @classmethod
    def empty(cls, length: int) -> "Line":
        """For texts of up to so many bytes."""
        words, window = length // 2 + 3, _LISTED_AT_ONCE + LONGEST_NGRAM
        return cls(
            text=np.zeros(1 + length + len(_ENDING) + PADDING, np.uint8),
            starts=np.empty(words, np.uint32),
            ends=np.empty(words, np.uint32),
            numbers=np.empty(words, np.int32),
            keys=room_for_keys(),
            hashes=np.empty(window, np.int32),
            combined=np.empty(window, np.int64),
            listed=np.empty(window, np.int32),
        )


class Tally(NamedTuple):
    """The `counts` of a text's distinct features, and the last place of each feature among them.

    `cells` needs no clearing, as the text's columns say whose a place is.
    """

    cells: Array
    counts: Array


@kernel
def share_out_all(texts: Ragged, dictionary: Dictionary, line: Line, tally: Tally, shares: SparseRows) -> None:
    """Fill a row of `shares` for each text of a chunk."""
    for number in range(len(texts.offsets) - 1):
        text, first = texts.values[texts.offsets[number] : texts.offsets[number + 1] - 1], shares.offsets[number]
        distinct = share_out(text, dictionary, line, tally, shares.columns[first:], shares.values[first:])
        shares.offsets[number + 1] = first + distinct


@kernel
def share_out(text: Array, dictionary: Dictionary, line: Line, tally: Tally, columns: Array, shares: Array) -> int:
    """List a text's distinct features, each with its share of all their uses. Gives how many there are."""
    words, distinct = read_line(text, dictionary, line), signed(0)
    if dictionary.hashing.longest > 0:
        distinct = _count_character_runs(words - 1, dictionary, line, tally, columns, distinct)
    if dictionary.hashing.word_ngrams > 1:
        distinct = _count_word_ngrams(words, dictionary, line, tally, columns, distinct)
    distinct = _count(line.numbers[:words], tally, columns, distinct)
    total = 0
    for cell in range(distinct):
        total += tally.counts[cell]
    for cell in range(distinct):
        shares[cell] = single(tally.counts[cell]) / single(total)
    return distinct


@kernel
def read_line(text: Array, dictionary: Dictionary, line: Line) -> int:
    """Find the words and their rows, and give how many. Labels are left out, and the last word is the first `</s>`."""
    line.text[0] = _SPACE
    for at in range(len(text)):
        line.text[1 + at] = text[at] if text[at] else _SPACE
    for at in range(len(_ENDING)):
        line.text[1 + len(text) + at] = _ENDING[at]
    words = 0
    for piece in range(scan_whitespace(line.text, 1 + len(text) + len(_ENDING), line.starts, line.ends)):
        start, end = signed(line.starts[piece]), signed(line.ends[piece])
        line.starts[unsigned(words)] = start
        line.ends[unsigned(words)] = end
        words += not (eight_bytes(line.text, start) == _LABEL_HEAD and line.text[start + 8] == _LABEL_TAIL)
        if is_end(line.text, start, end - start):
            break
    spans = Spans(line.text, line.starts[:words], line.ends[:words])
    look_up(spans, 0, dictionary.words, False, line.keys, line.numbers)
    return words


@kernel
def _count_character_runs(
    words: int, dictionary: Dictionary, line: Line, tally: Tally, columns: Array, distinct: int
) -> int:
    """For the first so many words. The white space around each is overwritten with its `<` and `>`."""
    listed = 0
    for number in range(words):
        word = line.text[signed(line.starts[number]) - 1 : signed(line.ends[number]) + 1]
        word[0] = OPENING
        word[-1] = CLOSING
        for start in range(len(word) - 1):
            listed += runs_from(word, start, dictionary.hashing, line.listed[listed:])
            if listed >= _LISTED_AT_ONCE:
                distinct = _count_buckets(line.listed[:listed], dictionary.buckets, tally, columns, distinct)
                listed = 0
    return _count_buckets(line.listed[:listed], dictionary.buckets, tally, columns, distinct)


@kernel
def _count_word_ngrams(
    words: int, dictionary: Dictionary, line: Line, tally: Tally, columns: Array, distinct: int
) -> int:
    """The runs of two words and more, for a window of their first words at a time."""
    longest = dictionary.hashing.word_ngrams
    for first in range(0, words - 1, _LISTED_AT_ONCE):
        reach = min(words - first, _LISTED_AT_ONCE + longest - 1)
        for place in range(reach):
            word = unsigned(first + place)
            line.hashes[place] = word_hash(line.text, signed(line.starts[word]), signed(line.ends[word]))
            line.combined[place] = line.hashes[place]
        for last in range(1, min(longest, reach)):
            next_hashes = line.hashes[last : min(last + _LISTED_AT_ONCE, reach)]
            lengthen_ngrams(line.combined, next_hashes, dictionary.hashing, line.listed)
            distinct = _count_buckets(line.listed[: len(next_hashes)], dictionary.buckets, tally, columns, distinct)
    return distinct


@kernel
def _count_buckets(listed: Array, buckets: Buckets, tally: Tally, columns: Array, distinct: int) -> int:
    """Put each bucket's row in its place, and count those."""
    if buckets.is_pruned:
        for i in range(len(listed)):
            prefetch_pair(buckets.kept, 0, listed[i])
        for i in range(len(listed)):
            listed[i] = value_of(buckets.kept, 0, listed[i], NO_ROW)
    else:
        for i in range(len(listed)):
            listed[i] += buckets.first_row
    return _count(listed, tally, columns, distinct)


@kernel
def _count(uses: Array, tally: Tally, columns: Array, distinct: int) -> int:
    """Add the uses, but for NO_ROW, to a tally of so many features. Gives how many it then has.

    Both loops always write, as a branch would be mispredicted.
    """
    kept = 0
    for i in range(len(uses)):
        feature = uses[i]
        prefetch(tally.cells, feature)
        uses[unsigned(kept)] = feature
        kept += feature != NO_ROW
    for i in range(kept):
        feature = uses[i]
        columns[unsigned(distinct)] = feature
        tally.counts[unsigned(distinct)] = 0
        last = min(signed(tally.cells[unsigned(feature)]), distinct)
        cell = last if columns[unsigned(last)] == feature else distinct
        tally.cells[unsigned(feature)] = cell
        tally.counts[unsigned(cell)] += 1
        distinct += cell == distinct
    return distinct
