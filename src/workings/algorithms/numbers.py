"""Reading decimal numbers inside kernels."""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, signed, unsigned

_PLUS, _MINUS, _POINT, _ZERO, _E = b"+-.0e"
_LOWER_CASE, _INF = 0x202020, int.from_bytes(b"inf", "little")
_POWERS = 10.0 ** np.arange(309)
_EACH_BYTE = 0x0101010101010101
_MASKS = (255 * np.tri(17, 16, k=-1)).astype(np.uint8).view(np.uint64)  # row n keeps the first n of sixteen bytes


@kernel
def read_number(text: Array, at: int, end: int) -> float:
    """text[at:end] of a padded text, good to the last place or two of a float64. NaN if it is not a number.

    One digit and up to 14 decimals, as most weights and log probabilities have, are read without a loop.
    """
    negative = text[unsigned(at)] == _MINUS
    first = at + negative
    length = min(unsigned(end - first), unsigned(16))
    # Digits become their values. The point, and all past the end, become zero.
    head = unsigned(eight_bytes(text, first) ^ _ZERO * _EACH_BYTE ^ (_POINT ^ _ZERO) << 8) & _MASKS[length, 0]
    tail = unsigned(eight_bytes(text, first + 8) ^ _ZERO * _EACH_BYTE) & _MASKS[length, 1]
    if not 0 < end - first <= 16 or head & unsigned(0xFF00) | _above_nine(head) | _above_nine(tail):
        return _read_any_number(text, at, end)
    head += (head & unsigned(0xFF)) * unsigned(0xFF)  # the first digit moves to the place of the point
    return (1 - 2 * negative) * ((_eight_digits(head) * 10**8 + _eight_digits(tail)) / 1e14)


@kernel
def _above_nine(values: int) -> int:
    """Zero unless one of eight bytes is above 9."""
    return (values | values + unsigned(0x76 * _EACH_BYTE)) & unsigned(_EACH_BYTE) << unsigned(7)


@kernel
def _eight_digits(values: int) -> int:
    """The number whose digits are these bytes, from the lowest. Neighbours are joined in twos, fours and eights."""
    values = values * unsigned(10 << 8 | 1) >> unsigned(8) & unsigned(0x00FF00FF00FF00FF)
    values = values * unsigned(100 << 16 | 1) >> unsigned(16) & unsigned(0x0000FFFF0000FFFF)
    return signed(values * unsigned(10_000 << 32 | 1) >> unsigned(32))


@kernel
def _read_any_number(text: Array, at: int, end: int) -> float:
    """`read_number`, a byte at a time."""
    negative = text[unsigned(at)] == _MINUS
    at += negative | (text[unsigned(at)] == _PLUS)
    first = at
    digits = exponent = 0
    point = -1
    while at < end:
        digit = signed(text[unsigned(at)]) - _ZERO
        if 0 <= digit <= 9:
            if digits < 10**17:
                digits = 10 * digits + digit
            else:
                exponent += 1
        elif digit == _POINT - _ZERO and point < 0:
            point = at
        else:
            break
        at += 1
    if at - first == (point >= 0):
        is_infinite = eight_bytes(text, first) & 0xFFFFFF | _LOWER_CASE == _INF and end - first <= len("infinity")
        return (-np.inf if negative else np.inf) if is_infinite else np.nan
    exponent -= at - point - 1 if point >= 0 else 0
    if at < end:
        written = _exponent(text, at, end)
        if np.isnan(written):
            return np.nan
        exponent += int(written)
    power = _POWERS[min(abs(exponent), len(_POWERS) - 1)]
    return (1 - 2 * negative) * (digits / power if exponent < 0 else digits * power)


@kernel
def _exponent(text: Array, at: int, end: int) -> float:
    """The value of an exponent such as `e-7` in text[at:end], or NaN if that is something else."""
    first = at + 1 + ((text[at + 1] == _MINUS) | (text[at + 1] == _PLUS))
    value = 0
    if text[at] | 0x20 != _E or first >= end:
        return np.nan
    for i in range(first, end):
        if not _ZERO <= text[i] <= _ZERO + 9:
            return np.nan
        value = min(10 * value + text[i] - _ZERO, 9999)
    return -value if text[at + 1] == _MINUS else value
