"""Sorting inside kernels."""

from workings.core.arrays import Array
from workings.core.kernel import kernel

RADIX = 256
_LONGEST_INSERTION_SORT = 32


@kernel
def sort_by_high_half(keys: Array, start: int, end: int, spare: Array, tally: Array) -> None:
    """Sort keys[start:end], which are not negative, by their upper 32 bits; equal ones keep their order.

    `spare` is as long as `keys`, and `tally` has RADIX cells.
    """
    if end - start <= _LONGEST_INSERTION_SORT:
        for i in range(start + 1, end):
            key, at = keys[i], i
            while at > start and keys[at - 1] >> 32 > key >> 32:
                keys[at] = keys[at - 1]
                at -= 1
            keys[at] = key
        return
    part, other, bits = keys[start:end], spare[start:end], 0
    for i in range(len(part)):
        bits |= part[i]
    shift = 32
    while shift < 64 and bits >> shift:
        for digit in range(RADIX):
            tally[digit] = 0
        for i in range(len(part)):
            tally[part[i] >> shift & RADIX - 1] += 1
        before = 0
        for digit in range(RADIX):
            tally[digit], before = before, before + tally[digit]
        for i in range(len(part)):
            digit = part[i] >> shift & RADIX - 1
            other[tally[digit]] = part[i]
            tally[digit] += 1
        part, other, shift = other, part, shift + 8
    if shift & 8:  # an odd number of passes left the result in `spare`
        for i in range(len(part)):
            other[i] = part[i]
