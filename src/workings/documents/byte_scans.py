"""What is asked of each block of a file: whether it is UTF-8, and where its lines end.

The kernels take 64 bytes at a time, and leave the GIL to the threads that work on earlier blocks. They get the body of
a large block. Its last bytes are left to Python, and so is all of a small block, which thus needs no compiler.
"""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import bytes_between, trailing_zeros, unsigned

_NEWLINE = ord("\n")
_WORTH_A_KERNEL = 1 << 18
_BYTES_PER_LINE = 32  # a first guess, which most files exceed


def _body_length(text: bytes) -> int:
    """A multiple of 64 that leaves a byte at least."""
    return (len(text) - 1) & ~63 if len(text) >= _WORTH_A_KERNEL else 0


def line_starts(text: bytes) -> Array:
    """0, and the place after each newline."""
    array, body = np.frombuffer(text, np.uint8), _body_length(text)
    starts = np.zeros(0, np.int64)
    count = body // _BYTES_PER_LINE
    while count > len(starts):
        starts = np.empty(count, np.int64)
        count = _list_line_starts(array[:body], starts)
    return np.concatenate([[0], starts[:count], np.flatnonzero(array[body:] == _NEWLINE) + (body + 1)])


def is_utf8(text: bytes) -> bool:
    rest = body = _body_length(text)
    if body:
        if not _opens_utf8(np.frombuffer(text, np.uint8), body):
            return False
        rest -= 1
        while text[rest] & 0xC0 == 0x80:  # the body may end inside a character
            rest -= 1
    try:
        text[rest:].decode()
    except UnicodeDecodeError:
        return False
    return True


@kernel
def _list_line_starts(text: Array, starts: Array) -> int:
    """Counts on past the end of `starts`, so that the caller learns how much room it takes."""
    count = 0
    for at in range(0, len(text), 64):
        bits = bytes_between(text, at, _NEWLINE, _NEWLINE)
        while bits:
            if count < len(starts):
                starts[unsigned(count)] = at + trailing_zeros(bits) + 1
            count += 1
            bits ^= 1 << trailing_zeros(bits)
    return count


@kernel
def _opens_utf8(text: Array, length: int) -> bool:
    """Whether so many bytes are the start of well-formed UTF-8 (table 3-7 of the Unicode standard)."""
    owed = 0  # a bit for each byte that must continue a character of the 64 bytes before
    for at in range(0, length, 64):
        beyond_ascii = bytes_between(text, at, 0x80, 0xFF)
        if not beyond_ascii | owed:
            continue
        continues = bytes_between(text, at, 0x80, 0xBF)
        leads = bytes_between(text, at, 0xC2, 0xF4)
        leads_three = bytes_between(text, at, 0xE0, 0xF4)  # or more
        leads_four = bytes_between(text, at, 0xF0, 0xF4)
        if continues != owed | leads << 1 | leads_three << 2 | leads_four << 3 or beyond_ascii != continues | leads:
            return False
        if leads_three and _has_forbidden_second_byte(text, at):
            return False
        owed = leads >> 63 & 1 | leads_three >> 62 & 3 | leads_four >> 61 & 7
    return True


@kernel
def _has_forbidden_second_byte(text: Array, at: int) -> bool:
    """Whether one of 64 bytes opens a needlessly long form, a surrogate, or a code point above U+10FFFF."""
    below_90 = bytes_between(text, at + 1, 0x80, 0x8F)
    below_a0 = bytes_between(text, at + 1, 0x80, 0x9F)
    too_long = bytes_between(text, at, 0xE0, 0xE0) & below_a0 | bytes_between(text, at, 0xF0, 0xF0) & below_90
    too_high = bytes_between(text, at, 0xED, 0xED) & ~below_a0 | bytes_between(text, at, 0xF4, 0xF4) & ~below_90
    return too_long | too_high != 0
