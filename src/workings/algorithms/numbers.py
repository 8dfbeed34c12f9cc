"""Reading decimal numbers inside kernels."""

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, signed, unsigned

_PLUS, _MINUS, _POINT, _ZERO, _E = b"+-.0e"
_LOWER_CASE, _INF = 0x202020, int.from_bytes(b"inf", "little")
_POWERS = 10.0 ** np.arange(309)


@kernel
def read_number(text: Array, at: int, end: int) -> float:
    """text[at:end], good to the last place or two of a float64. NaN if it is not a number."""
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
