"""Operations that processors have and Numba does not offer. They compile on any processor that LLVM knows."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import primitive

LANES = 16
LOW_HALF = 0xFFFFFFFF
AHEAD = 64  # a short loop must prefetch this many turns early to cover a trip to main memory

# Casts for kernels. An `unsigned` index spares Numba its check for a negative one; `signed` widens a small type.
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
single: Callable[[Any], float] = np.float32  # type: ignore[assignment]


@primitive
def prefetch(array: Array, index: int) -> None:
    """Start to load element `index` of the flattened array into the cache. Any index is harmless."""


@primitive
def array_at(listed: tuple[Array, Array], index: int) -> Array:
    """One of the arrays of a `structures.array_list.ArrayList`."""
    places, like = listed
    address, length = places[index].tolist()
    return np.frombuffer((ctypes.c_char * (length * like.itemsize)).from_address(address), like.dtype)


@primitive
def eight_bytes(text: Array, at: int) -> int:
    """text[at:at + 8] as one little-endian, signed number."""
    return int.from_bytes(text[at : at + 8].tobytes(), "little", signed=True)


@primitive
def bytes_between(text: Array, at: int, low: int, high: int) -> int:
    """Bit i says whether low <= text[at + i] <= high, for 64 bytes. The result is signed."""
    block = text[at : at + 64]
    return int(np.packbits((low <= block) & (block <= high), bitorder="little").view("<i8")[0])


@primitive
def places_of(numbers: Array, at: int, wanted: int) -> int:
    """Bit i says whether numbers[at + i] is the wanted one, for LANES numbers of 32 bits."""
    return int(np.packbits(numbers[at : at + LANES] == wanted, bitorder="little").view("<u2")[0])


@primitive
def trailing_zeros(bits: int) -> int:
    """The place of the lowest bit that is set, or 64."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


@primitive
def scramble(value: int) -> int:
    """A 63-bit hash in which every bit depends on every bit of the value."""
    product = (int(value) % 2**64) * 0x9E3779B97F4A7C15
    return ((product >> 64) ^ product) % 2**63


@primitive
def lanes(array: Array, at: int) -> Array:
    """LANES float32 values from a flat array, held in registers."""
    return array[at : at + LANES].copy()


@primitive
def set_lanes(array: Array, at: int, values: Array) -> None:
    array[at : at + LANES] = values


@primitive
def in_all_lanes(value: float) -> Array:
    return np.full(LANES, value, np.float32)


@primitive
def multiply_add(a: Array, b: Array, c: Array) -> Array:
    return a * b + c


@primitive
def sum_lanes(values: Array) -> float:
    return values.sum()
