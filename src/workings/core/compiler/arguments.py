"""What compiled code assumes about its arguments, worked out without Numba."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

_LARGEST_SIGNED = 2**63 - 1


def describe(value: Any) -> str:
    """A name for the value's type. Values with the same one run on the same machine code."""
    match value:
        case np.ndarray(flags=flags):
            layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "strided"
            return f"array({value.dtype}, {value.ndim}, {layout}, writable={flags.writeable})"
        case tuple():
            return f"({' '.join(getattr(value, '_fields', ()))}: {', '.join(map(describe, value))})"
        case None:
            return "None"
        case str():
            return "str"
        case bytes():
            return "bytes"
        case bool() | int() | float() | np.bool_() | np.integer() | np.floating():
            return np.asarray(value).dtype.name
    raise TypeError(f"a kernel cannot take {type(value).__name__}")


def with_large_ints_unsigned(value: Any) -> Any:
    """An `int` is read as signed, so one that needs all 64 bits has to be passed as NumPy's."""
    if isinstance(value, int) and not -_LARGEST_SIGNED - 1 <= value <= _LARGEST_SIGNED:
        return np.uint64(value)
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(with_large_ints_unsigned, value))
    return value


def expectations(values: Iterable[Any]) -> Iterator[Any]:
    """The objects that an entry compares its arguments with: each one's class, and after that an array's dtype."""
    for value in values:
        yield type(value)
        if isinstance(value, np.ndarray):
            yield value.dtype
        elif isinstance(value, tuple):
            yield from expectations(value)


def snapshot(value: Any) -> Any:
    """The same data in arrays of its own, whose shapes and types nobody else can change."""
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(snapshot, value))
    return value.view() if isinstance(value, np.ndarray) else value


def with_text_as_array(value: Any) -> Any:
    """A `str` or `bytes` as a kernel sees it."""
    encoded = value.encode() if isinstance(value, str) else value
    return np.frombuffer(encoded, np.uint8) if isinstance(encoded, bytes) else value
