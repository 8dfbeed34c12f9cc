"""Taking the lines of an ARPA file's section apart, into numbers and the places of words."""

from typing import NamedTuple

import numpy as np

from workings.algorithms.numbers import read_number
from workings.core.arrays import Array, padded
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, signed, trailing_zeros, unsigned
from workings.lm.algorithms.listed import LARGEST_BACKOFF
from workings.structures.wordtable import Spans

_ROUNDING = 0.001  # toolkits write the log of a certain event as up to this much over 0
_TAB, _NEWLINE, _RETURN, _SPACE = b"\t\n\r "
_GAPS_AT_ONCE = 12  # 64 bytes seldom have more


class Entries(NamedTuple):
    """A row for each line. `starts` and `ends` bound its first number and its words; `values` has both numbers."""

    text: Array
    starts: Array
    ends: Array
    values: Array

    def words(self, rows: Array | slice = slice(None)) -> Spans:
        """All the words of the first of these n-grams, then those of the second."""
        return Spans(self.text, self.starts[rows, 1:].flatten(), self.ends[rows, 1:].flatten())

    def last_words(self) -> Spans:
        return Spans(self.text, self.starts[:, -1].copy(), self.ends[:, -1].copy())


def parse(lines: bytes, order: int) -> tuple[Entries, int | None]:
    """Of whole lines: the entries, and where the first line starts that is none, if there is one."""
    text = padded(lines)
    gaps = np.empty(len(lines) + _GAPS_AT_ONCE, np.uint32)
    gaps = gaps[: _list_gaps(text, len(lines), gaps)]
    fields = Spans(text, *np.empty((2, len(gaps) + 1), np.uint32))
    values = np.empty((len(gaps) // (order + 1), 2), np.float32)
    rows, bad_at = _take_entries(gaps, order, fields, values)
    starts, ends = (bounds[: rows * (order + 1)].reshape(rows, order + 1) for bounds in fields[1:])
    return Entries(text, starts, ends, values[:rows]), bad_at if bad_at >= 0 else None


@kernel
def count_lines(text: Array) -> int:
    """The number of newlines in a text, which needs no padding."""
    count, whole = 0, len(text) - len(text) % 64
    for at in range(0, whole, 64):
        count += _ones(unsigned(bytes_between(text, at, _NEWLINE, _NEWLINE)))
    for at in range(whole, len(text)):
        count += text[at] == _NEWLINE
    return count


@kernel
def _list_gaps(text: Array, length: int, gaps: Array) -> int:
    """List the place of each byte of ASCII white space. Returns how many there are.

    A fixed number is written at a time, and only the count says how many stay, so that few branches depend on the text.
    """
    count = 0
    for at in range(0, length, 64):
        bits = unsigned(bytes_between(text, at, _TAB, _RETURN) | bytes_between(text, at, _SPACE, _SPACE))
        written = count
        count += _ones(bits)
        while written < count:
            for k in range(_GAPS_AT_ONCE):
                gaps[unsigned(written + k)] = at + trailing_zeros(signed(bits))
                bits &= bits - unsigned(1)
            written += _GAPS_AT_ONCE
    return count


@kernel
def _ones(bits: int) -> int:
    """How many bits are set. The compiler knows this form, and makes it one instruction."""
    bits -= bits >> unsigned(1) & unsigned(0x5555555555555555)
    bits = (bits & unsigned(0x3333333333333333)) + (bits >> unsigned(2) & unsigned(0x3333333333333333))
    bits = bits + (bits >> unsigned(4)) & unsigned(0x0F0F0F0F0F0F0F0F)
    return signed(bits * unsigned(0x0101010101010101) >> unsigned(56))


@kernel
def _take_entries(gaps: Array, order: int, fields: Spans, values: Array) -> tuple[int, int]:
    """Leaves `order` + 1 fields for each entry. Returns their number, and where a bad one starts or else -1."""
    text, starts, ends = fields
    rows = start = first = count = 0
    for gap in range(len(gaps)):
        end = signed(gaps[gap])
        starts[unsigned(count)] = start
        ends[unsigned(count)] = end
        count += end > start
        start = end + 1
        if text[unsigned(end)] != _NEWLINE or count == first:
            continue
        opening = signed(starts[unsigned(first)])
        probability = read_number(text, opening, signed(ends[unsigned(first)]))
        backoff = 0.0
        if count - first == order + 2:
            count -= 1
            backoff = read_number(text, signed(starts[unsigned(count)]), signed(ends[unsigned(count)]))
        if not (count - first == order + 1 and probability <= _ROUNDING and backoff < LARGEST_BACKOFF):
            return rows, opening
        values[unsigned(rows), 0] = min(probability, 0.0)
        values[unsigned(rows), 1] = backoff
        first = count
        rows += 1
    return rows, -1
