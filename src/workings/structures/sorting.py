"""Sorting inside kernels."""

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import unsigned

_WIDEST_DIGIT, _NARROW_DIGIT = 11, 7  # in bits
RADIX = 1 << _WIDEST_DIGIT
_LONGEST_INSERTION_SORT = 32


@kernel
def sort_by_high_half(keys: Array, start: int, end: int, spare: Array, tally: Array) -> None:
    """Sort keys[start:end], which are not negative, by their upper 32 bits; equal ones keep their order.

    `spare` is as long as `keys`, and `tally` has RADIX cells.
    """
    if end - start <= _LONGEST_INSERTION_SORT:
        _insertion_sort(keys, start, end)
        return
    part, other = keys[start:end], spare[start:end]
    bits = _high_half_bits(part)
    widest = _WIDEST_DIGIT if len(part) >= RADIX else _NARROW_DIGIT
    passes = (bits + widest - 1) // widest
    for done in range(passes):
        low, high = bits * done // passes, bits * (done + 1) // passes
        _sort_by_digit(part, 32 + low, tally[: 1 << high - low], other)
        part, other = other, part
    if passes & 1:  # the result is in `spare`
        for i in range(len(part)):
            other[i] = part[i]


@kernel
def _insertion_sort(keys: Array, start: int, end: int) -> None:
    """The same for a few keys."""
    for i in range(start + 1, end):
        key, at = keys[i], i
        while at > start and keys[at - 1] >> 32 > key >> 32:
            keys[at] = keys[at - 1]
            at -= 1
        keys[at] = key


@kernel
def _high_half_bits(keys: Array) -> int:
    """How many bits the largest upper half has."""
    union = bits = 0
    for i in range(len(keys)):
        union |= keys[i]
    while union >> 32 >> bits:
        bits += 1
    return bits


@kernel
def _sort_by_digit(keys: Array, shift: int, tally: Array, out: Array) -> None:
    """A counting sort by the digit at that shift, which has as many values as `tally` has cells."""
    mask = len(tally) - 1
    for digit in range(len(tally)):
        tally[digit] = 0
    for i in range(len(keys)):
        tally[unsigned(keys[i] >> shift & mask)] += 1
    before = 0
    for digit in range(len(tally)):
        tally[digit], before = before, before + tally[digit]
    for i in range(len(keys)):
        key = keys[i]
        digit = unsigned(key >> shift & mask)
        at = tally[digit]
        tally[digit] = at + 1
        out[unsigned(at)] = key
