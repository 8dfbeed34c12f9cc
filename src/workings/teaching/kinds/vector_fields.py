"""Vectors and matrices as the fields of a problem: checking, stating, drawing and varying them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.explain.notation import Notation
from workings.explain.steps import Table
from workings.explain.values import quote
from workings.teaching.problems.problem import Text, Vector

Named = dict[Text, Vector]

_FINEST_STEP = 1000
_VOCABULARIES = [
    ["tea", "cup", "hot", "rain"],
    ["dog", "bone", "bark", "cat"],
    ["ship", "sea", "port", "sail"],
    ["book", "page", "read", "ink"],
    ["bread", "oven", "flour", "salt"],
    ["train", "rail", "late", "ticket"],
]


def matrix_of(field: str, *rows: Any) -> Any:
    if len({len(row) for row in rows}) != 1:
        raise UsageError(f"{field}: the vectors differ in length", "Give all the same number of values.")
    return np.array(rows, object)


def require_distinct(field: str, names: Sequence[str]) -> None:
    if repeated := [name for place, name in enumerate(names) if name in names[:place]]:
        raise UsageError(f"{field}: {quote(repeated[0])} is there twice", "Give each only once.")


def word_names(words: Sequence[str], count: int) -> list[str]:
    """Those of the field `words`, or else numbers."""
    if words and len(words) != count:
        raise UsageError(f"words: there are {len(words)}, but {count} are needed", "Name all the words, or none.")
    require_distinct("words", words)
    return list(words) or [f"word {number}" for number in range(1, count + 1)]


def coordinates(vector: Sequence[Any]) -> str:
    """In full, however many there are."""
    return Notation().vector(vector)


def vector_table(caption: str, heading: str, vectors: Mapping[str, Sequence[Any]]) -> Table:
    return Table(caption, (heading, "vector"), [[name, coordinates(vector)] for name, vector in vectors.items()])


def listed(names: Iterable[str]) -> str:
    """“a”, “b” and “c”."""
    *others, last = (quote(name, limit=len(name)) for name in names)
    return f"{', '.join(others)} and {last}" if others else last


def some_words(random: Random, count: int) -> list[str]:
    return random.sample(random.choice(_VOCABULARIES), count)


def nonzero(random: Random, count: int, largest: int = 2) -> list[int]:
    return [random.choice((-1, 1)) * random.randint(1, largest) for _ in range(count)]


def similar(vectors: Sequence[Sequence[Any]], random: Random) -> list[list[Any]]:
    """As many, as long, in the same range and with as fine a step. None is all zeros."""
    values = [value for vector in vectors for value in vector]
    steps = min(math.lcm(*(value.denominator for value in values)), _FINEST_STEP)
    low = math.floor(min(values) * steps)
    high = max(math.ceil(max(values) * steps), low + 2)
    number = ExactDecimal if any(isinstance(value, ExactDecimal) for value in values) else Fraction

    def drawn(length: int) -> list[Any]:
        while True:
            numerators = [random.randint(low, high) for _ in range(length)]
            if any(numerators):
                return numerators if steps == 1 else [number(numerator, steps) for numerator in numerators]

    return [drawn(len(vector)) for vector in vectors]


def turned(vector: Sequence[Any], random: Random) -> list[Any]:
    """With its coordinates in another order and with other signs, so that its length is as easy to find."""
    return [random.choice((-1, 1)) * value for value in random.sample(vector, len(vector))]
