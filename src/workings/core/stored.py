"""A model as plain data: facts and arrays, as they lie in its file.

Kernels check no index, and a checksum shows only that a file is as its writer left it. So `unpack` takes each
fact and array out through a method here that says what it must be.
"""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from workings.core.arrays import PADDING, Array, Ragged

# The length of each axis, or None where any will do.
Shape = Sequence[int | None]
DTypes = type[np.generic] | tuple[type[np.generic], ...]


class InconsistentError(ValueError):
    """The parts of a stored model disagree. `load` reports this as a fault of the file."""


@dataclass
class Stored:
    """A model, or a part of one, as it lies in the file.

    Types and shapes are always checked. Checks that read a whole array run only if `scans` is set.
    """

    facts: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    scans: bool = False
    prefix: str = ""  # the parts that this one lies in, for messages
    format_version: int | None = None  # of the file that it was read from

    def add(self, name: str, part: "Stored") -> "Stored":
        self.facts[name] = part.facts
        self.arrays.update({f"{name}.{key}": array for key, array in part.arrays.items()})
        return self

    def add_rows(self, name: str, rows: list[Any]) -> "Stored":
        """Plain data that is too long for the header, such as a dictionary of words."""
        self.arrays[name] = np.frombuffer(json.dumps(rows, separators=(",", ":")).encode(), np.uint8)
        return self

    def part(self, name: str) -> "Stored":
        prefix = f"{name}."
        arrays = {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}
        return Stored(self.fact(name, dict), arrays, self.scans, self.prefix + prefix)

    def settings(self, settings: dict[str, Any]) -> "Stored":
        """A card's settings as facts, to be taken out with the same checks."""
        return Stored(settings, {}, self.scans, f"{self.prefix}settings.")

    def require(self, holds: object, name: str, fault: str = "does not fit the rest") -> None:
        """For a condition that the methods below cannot state. If it reads a whole array, ask `scans` first."""
        if not holds:
            raise InconsistentError(f"{self.prefix}{name} {fault}")

    def fact(self, name: str, kind: Any) -> Any:
        """A fact of a type such as `bool`, `str | None` or `list[tuple[str, int]]`."""
        self.require(name in self.facts, name, "is missing")
        self.require(conforms(self.facts[name], kind), name, "has the wrong type")
        return self.facts[name]

    def typed(self, kinds: Mapping[str, Any]) -> dict[str, Any]:
        """The facts of these names that are there, each of its type."""
        return {name: self.fact(name, kind) for name, kind in kinds.items() if name in self.facts}

    def number(self, name: str, kind: type[int | float], low: float = -math.inf, high: float = math.inf) -> Any:
        """A fact from `low` to `high`, both included."""
        value = self.fact(name, kind)
        self.require(low <= value <= high, name, f"cannot be {value}")
        return value

    def choice(self, name: str, choices: Any) -> Any:
        """A fact that is one of the choices."""
        value = self.fact(name, Any)
        self.require(value in list(choices), name, f"cannot be {value!r}")
        return value

    def rows(self, name: str, kind: Any = Any) -> list[Any]:
        """What `add_rows` stored. Each row has the type `kind`."""
        rows = json.loads(self.array(name, np.uint8, [None]).tobytes())
        self.require(conforms(rows, list[kind] if self.scans else list), name, "has the wrong type")
        return rows

    def array(self, name: str, dtype: DTypes, shape: Shape) -> Array:
        """An array whose values cannot lead a kernel astray. `dtype` may be a family, such as `np.integer`."""
        self.require(name in self.arrays, name, "is missing")
        array = self.arrays[name]
        dtypes = dtype if isinstance(dtype, tuple) else (dtype,)
        self.require(any(np.issubdtype(array.dtype, one) for one in dtypes), name, f"cannot hold {array.dtype}")
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for length, wanted in zip(array.shape, shape, strict=True)
        )
        self.require(fits, name, f"cannot have the shape {array.shape}")
        return array

    def numbers(self, name: str, dtype: DTypes, shape: Shape, low: float = -math.inf, high: float = math.inf) -> Array:
        """An array with values from `low` to `high`, both included, and so without NaN."""
        array = self.array(name, dtype, shape)
        if self.scans and array.size:
            self.require(low <= array.min().item() and array.max().item() <= high, name, "has a value out of range")
        return array

    def finite(self, name: str, dtype: DTypes, shape: Shape) -> Array:
        """An array without NaN or infinity."""
        return self.numbers(name, dtype, shape, -sys.float_info.max, sys.float_info.max)

    def indices(self, name: str, dtype: DTypes, shape: Shape, *, below: int, lowest: int = 0) -> Array:
        """An array of places in something of length `below`. `lowest=-1` allows a mark for "none"."""
        return self.numbers(name, dtype, shape, lowest, below - 1)

    def offsets(self, name: str, dtype: DTypes = np.int64, *, rows: int | None = None, end: int) -> Array:
        """Where each row starts, and then where the last one ends: from 0 to `end`, and never backwards."""
        offsets = self.array(name, dtype, [None if rows is None else rows + 1])
        self.require(len(offsets) and offsets[0] == 0 and offsets[-1] == end, name, "does not span its values")
        if self.scans:
            self.require((offsets[:-1] <= offsets[1:]).all(), name, "runs backwards")
        return offsets

    def text(self, values: str, offsets: str, *, rows: int | None = None) -> Ragged:
        """Rows of bytes, with the padding that kernels read past the last."""
        text = self.array(values, np.uint8, [None])
        return Ragged(text, self.offsets(offsets, rows=rows, end=len(text) - PADDING))


def conforms(value: Any, kind: Any) -> bool:
    """Whether data from JSON has a type. A list will do for a tuple, and an int for a float."""
    if kind is Any or type(value) is kind:
        return True
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return any(conforms(value, option) for option in arguments)
    if origin is dict:
        return isinstance(value, dict) and all(conforms(item, arguments[1]) for item in value.values())
    if origin is list:
        return isinstance(value, list | tuple) and all(conforms(item, arguments[0]) for item in value)
    if origin is tuple:
        is_row = isinstance(value, list | tuple) and len(value) == len(arguments)
        return is_row and all(map(conforms, value, arguments))
    if isinstance(value, bool):
        return kind is bool
    return isinstance(value, {int: Integral, float: Real}.get(kind, kind))
