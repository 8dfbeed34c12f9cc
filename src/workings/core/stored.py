"""A model as plain data: facts and arrays, as they lie in its file."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workings.core.arrays import Array


@dataclass
class Stored:
    """A model, or a part of one, as it lies in the file."""

    facts: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)

    def add(self, name: str, part: "Stored") -> "Stored":
        self.facts[name] = part.facts
        self.arrays.update({f"{name}.{key}": array for key, array in part.arrays.items()})
        return self

    def part(self, name: str) -> "Stored":
        prefix = f"{name}."
        arrays = {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}
        return Stored(self.facts[name], arrays)

    def add_rows(self, name: str, rows: list[Any]) -> "Stored":
        """Plain data that is too long for the header, such as a dictionary of words."""
        self.arrays[name] = np.frombuffer(json.dumps(rows, separators=(",", ":")).encode(), np.uint8)
        return self

    def rows(self, name: str) -> list[Any]:
        return json.loads(self.arrays[name].tobytes())
