"""Several flat arrays as one argument of a kernel, which is then compiled once for any number of them.

The kernel takes one out with `core.machine.array_at`.
"""

from collections.abc import Iterable
from typing import NamedTuple, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from workings.core.arrays import Array, read_only


class ArrayList(NamedTuple):
    """A row of `places` has an array's address and length, and `like` is an empty array of their type."""

    places: Array
    like: Array

    @classmethod
    def of(cls, arrays: Iterable[Array], dtype: DTypeLike, *, writable: bool = False) -> "ArrayList":
        """An array is copied only if it has another type or layout."""
        held = [np.require(array, dtype, ["C", "A", "W"] if writable else ["C", "A"]).reshape(-1) for array in arrays]
        like = np.zeros(0, dtype)
        return cls(np.asarray(_Places(held)), like if writable else read_only(like))

    def __reduce__(self) -> NoReturn:
        raise TypeError("an ArrayList holds addresses, which mean nothing to another process")


class _Places:
    """The base of a list's `places`, so the arrays live as long as their addresses can be read."""

    def __init__(self, arrays: list[Array]) -> None:
        self._arrays = arrays
        self._rows = np.array([(array.ctypes.data, len(array)) for array in arrays], np.int64).reshape(-1, 2)
        self.__array_interface__ = self._rows.__array_interface__
