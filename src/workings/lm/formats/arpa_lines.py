"""Making the lines of an ARPA file: the text of n-grams, and their numbers.

Text is written eight bytes at a time, and past its end. What comes next overwrites the excess.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import PADDING, Array, Ragged, offsets_of, padded
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, prefetch, signed, unsigned
from workings.lm.parents import parents_of
from workings.lm.trie import Trie

_LOG_ZERO, _LOWEST_LOG = -99.0, -999.0
_SCALE = 10**7  # seven decimals, which with the units make eight digits
_USUAL_WORD = 16  # bytes
_WORD_COPIED, _HISTORY_COPIED, _NGRAM_COPIED = 16, 32, 48  # bytes, whatever the length; less than PADDING
_AHEAD = 16
_LONGEST_NUMBER = len("-999.0000000\t")
_TAB, _NEWLINE, _MINUS, _POINT, _ZERO = b"\t\n-.0"
_EIGHT_ZEROS = int.from_bytes(b"00000000", "little")


class _Text(NamedTuple):
    """Room for a text. eights[i] is the same memory as bytes[i:i + 8]."""

    bytes: Array
    eights: Array

    @classmethod
    def of_size(cls, size: int) -> "_Text":
        text = np.empty(size + PADDING, np.uint8)
        return cls(text, np.ndarray(len(text) - 7, np.int64, text, strides=(1,)))


class Names(NamedTuple):
    """By id, each word with a space after it. BOUNDARY is `<s>` among the `first` words of n-grams, and else `</s>`."""

    first: Ragged
    later: Ragged

    @classmethod
    def of(cls, words: list[bytes]) -> "Names":
        """From the spellings of the ids after BOUNDARY."""
        text, lengths = b" ".join([*words, b""]), np.fromiter(map(len, words), np.int64, len(words)) + 1
        first, later = (
            Ragged(padded(marker + text), offsets_of(np.append(len(marker), lengths))) for marker in (b"<s> ", b"</s> ")
        )
        return cls(first, later)


def spelled(trie: Trie, names: Names, order: int, nodes: slice) -> Ragged:
    """The text of a range of n-grams. Each history is spelled once, and copied for its followers."""
    if order == 1:
        return Ragged(names.first.values, names.first.offsets[nodes.start : nodes.stop + 1])
    parents = parents_of(trie, order, nodes)
    histories, words = spelled(trie, names, order - 1, parents.histories), trie.words[order - 1][nodes]
    offsets, text = np.empty(len(words) + 1, np.int64), _Text.of_size(_USUAL_WORD * order * len(words))
    while not _join(histories, parents.places, names.later, words, text, offsets):
        text = _Text.of_size(2 * len(text.bytes))
    return Ragged(text.bytes, offsets)


def lines(ngrams: Ragged, logs: Array, backoffs: Array) -> Array:
    """Those of the n-grams whose log is not NaN. `backoffs` is empty at the highest order."""
    text = _Text.of_size(int(ngrams.offsets[-1] - ngrams.offsets[0]) + 2 * _LONGEST_NUMBER * ngrams.size)
    return text.bytes[: _put_lines(ngrams, logs, backoffs, text)]


@kernel
def _length(rows: Ragged, row: int) -> int:
    """That of one row."""
    return rows.offsets[unsigned(row + 1)] - rows.offsets[unsigned(row)]


@kernel
def _put_bytes(source: Array, start: int, text: _Text, at: int, length: int) -> None:
    """Copy at least that many."""
    for k in range((length + 7) >> 3):
        text.eights[unsigned(at + 8 * k)] = eight_bytes(source, start + 8 * k)


@kernel
def _put_row(rows: Ragged, row: int, text: _Text, at: int, usual: int) -> int:
    """Copy a row of padded text, with no loop unless it is longer than usual. Returns where it ends."""
    start = rows.offsets[unsigned(row)]
    length = _length(rows, row)
    _put_bytes(rows.values, start, text, at, usual)
    if length > usual:
        _put_bytes(rows.values, start + usual, text, at + usual, length - usual)
    return at + length


@kernel
def _join(histories: Ragged, places: Array, names: Ragged, words: Array, text: _Text, offsets: Array) -> bool:
    """Write each n-gram's history and last word, and note where they end. Returns whether there was room."""
    at = offsets[0] = 0
    for i in range(len(words)):
        prefetch(names.offsets, signed(words[unsigned(min(i + 2 * _AHEAD, len(words) - 1))]))
        prefetch(names.values, names.offsets[unsigned(words[unsigned(min(i + _AHEAD, len(words) - 1))])])
        history, word = signed(places[i]), signed(words[i])
        if at + _length(histories, history) + _length(names, word) + PADDING > len(text.bytes):
            return False
        at = _put_row(histories, history, text, at, _HISTORY_COPIED)
        at = offsets[i + 1] = _put_row(names, word, text, at, _WORD_COPIED)
    return True


@kernel
def _eight_digits(number: int) -> int:
    """The digits of a number below 10⁸ as bytes, from the lowest. It is split into fours, twos and ones.

    The parts lie side by side in one register. A product and a shift divide them all at once, and a mask keeps the
    quotients. Each remainder then goes in above its quotient.
    """
    fours = (number * 109951163) >> 40  # ÷ 10,000
    fours |= (number - 10_000 * fours) << 32
    twos = (fours * 10486) >> 20 & 0x7F0000007F  # ÷ 100
    twos |= (fours - 100 * twos) << 16
    ones = (twos * 103) >> 10 & 0xF000F000F000F  # ÷ 10
    return ones | (twos - 10 * ones) << 8


@kernel
def _put_number(value: float, text: _Text, at: int) -> int:
    """Write a logarithm under 1000, to seven places unless it is whole. Returns where it ends."""
    if not _LOWEST_LOG <= value <= -_LOWEST_LOG:
        value = _LOG_ZERO if value < 0 else -_LOG_ZERO
    scaled = signed(abs(value) * _SCALE + 0.5)
    text.bytes[unsigned(at)] = _MINUS  # a sign or a leading zero that is not wanted is overwritten
    at += (value < 0) & (scaled > 0)
    if scaled >= 10 * _SCALE:
        tens, scaled = divmod(scaled, 10 * _SCALE)
        text.bytes[at] = _ZERO + tens // 10
        at += tens >= 10
        text.bytes[at] = _ZERO + tens % 10
        at += 1
    digits = _eight_digits(scaled)
    # The point takes the place of the first of the eight digits, which is written again before it.
    text.eights[unsigned(at + 1)] = digits + _EIGHT_ZEROS
    text.bytes[unsigned(at)] = _ZERO + (digits & 0xFF)
    text.bytes[unsigned(at + 1)] = _POINT
    return at + (9 if digits >> 8 else 1)


@kernel
def _put_lines(ngrams: Ragged, logs: Array, backoffs: Array, text: _Text) -> int:
    """Write each n-gram's log probability, words, and back-off weight if there are any. Returns the length."""
    at = 0
    for i in range(len(logs)):
        if np.isnan(logs[i]):
            continue
        at = _put_number(min(logs[i], 0.0), text, at)
        text.bytes[unsigned(at)] = _TAB
        at = _put_row(ngrams, i, text, at + 1, _NGRAM_COPIED)
        if len(backoffs):
            text.bytes[unsigned(at - 1)] = _TAB
            at = _put_number(backoffs[i], text, at) + 1
        text.bytes[unsigned(at - 1)] = _NEWLINE
    return at
