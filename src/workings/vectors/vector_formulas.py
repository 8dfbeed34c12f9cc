"""Vectors as the operands and the values of formulas."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from workings.explain.expression import Expression, Given, dot, lift, norm, total
from workings.explain.rounding import DOUBLE, scale
from workings.explain.steps import Formula, Note, Step, premise
from workings.explain.values import Quoted, show
from workings.vectors.space import Space

SHOWN = 8


def names(space: Space, rows: Sequence[int]) -> list[str]:
    return [Quoted(space.name(row)) for row in rows]


def vector_formula(name: str, expression: Expression, found: Any = None, precision: float = DOUBLE) -> Formula:
    """A coordinate of which only rounding is left is 0."""
    formula = Formula(name, expression, found, precision)
    room = formula.precision * scale(lift(expression))
    coordinates = [
        0.0 if isinstance(value, float) and abs(calculated) <= room / 32 and abs(value) <= room else value
        for value, calculated in zip(formula.value, expression.value, strict=True)
    ]
    return replace(formula, value=coordinates)


def unit_vector(name: str, vector: Sequence[Any]) -> Formula:
    """A zero vector stays zero."""
    given = Given(vector, f"v({name})")
    return Formula(f"unit({name})", given / norm(given)) if any(given.value) else premise(f"unit({name})", vector)


def cosine_of(first: Expression, second: Expression) -> Expression:
    """With a zero vector it is taken to be 0, as the dot product is."""
    product = dot(first, second)
    return product / (norm(first) * norm(second)) if any(first.value) and any(second.value) else product


def compared_vectors(space: Space, rows: Sequence[int]) -> list[Any]:
    """Sparse ones lose the columns in which all of these are 0."""
    vectors = space.vectors(rows)
    is_wide = space.cooccurrences is not None and vectors.shape[1] > SHOWN and vectors.any()
    return list(vectors[:, vectors.any(axis=0)] if is_wide else vectors)


def input_vector(space: Space, rows: Sequence[int]) -> tuple[Formula, list[Step]]:
    """A word's vector or the mean of several, and the steps that give it."""
    vectors = space.inputs(rows)
    notes = [] if space.unrefined is None else [Note("This uses the vectors as training left them, before refining.")]
    if len(rows) == 1:
        only = premise("v", vectors[0])
        return only, [*notes, only]
    given = [premise(f"v({show(word)})", vector) for word, vector in zip(names(space, rows), vectors, strict=True)]
    mean = Formula("v", total(given) / len(given), vectors.mean(axis=0))
    return mean, [*notes, *dict.fromkeys(given), mean]
