"""A confusion matrix and lists of labels as the fields of a problem: the forms that they take, and drawing one."""

import operator
from collections.abc import Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from workings.explain.values import quote

_LARGEST_DENOMINATOR = 150
_ROUND_TOTALS = (8, 10, 12, 15, 16, 20, 24, 25, 30)


def as_labels(value: Any) -> Any:
    """Labels may be whole numbers, or in one text with spaces between them."""
    if isinstance(value, str):
        return value.split()
    return [str(item) if type(item) is int else item for item in value] if isinstance(value, list | tuple) else value


def as_matrix(table: Mapping[Any, Any], classes: Sequence[str]) -> dict[str, Any]:
    """From rows by their class. Each is a list in the order of the classes, or has its counts by class."""
    rows = {str(name): row for name, row in table.items()}
    columns = [str(name) for row in rows.values() if isinstance(row, Mapping) for name in row]
    named = list(dict.fromkeys([*rows, *columns]))
    classes = classes or named
    if unknown := [name for name in named if name not in classes]:
        raise ValueError(f"confusion: {quote(unknown[0])} is not one of the classes")
    matrix = []
    for name in classes:
        row = rows.get(name, {})
        if isinstance(row, Mapping):
            counts = {str(column): count for column, count in row.items()}
            row = [counts.get(column, 0) for column in classes]
        matrix.append(row)
    return {"classes": classes, "confusion": matrix}


def drawn_matrix(random: Random) -> list[list[int]]:
    """Of three classes. No score is 0 or 1, and each class's precision and recall differ."""
    while True:
        gold = random.choices(_ROUND_TOTALS, k=3)
        predicted = random.choices(_ROUND_TOTALS, k=2)
        predicted.append(sum(gold) - sum(predicted))
        if predicted[-1] not in _ROUND_TOTALS or any(map(operator.eq, gold, predicted)):
            continue
        right = [random.randrange(most // 2 + 1, most) for most in map(min, gold, predicted)]
        if _has_plain_averages(right, gold, predicted) and (
            confusion := _with_mistakes(right, gold, predicted, random)
        ):
            return confusion


def _has_plain_averages(right: Sequence[int], gold: Sequence[int], predicted: Sequence[int]) -> bool:
    """Whether the three macro averages and the micro average all differ, and are small fractions."""
    means = [Fraction(one + other, 2) for one, other in zip(gold, predicted, strict=True)]
    macro = [sum(map(Fraction, right, totals), Fraction()) / len(right) for totals in (gold, predicted, means)]
    averages = {*macro, Fraction(sum(right), sum(gold))}
    return len(averages) == 4 and all(average.denominator <= _LARGEST_DENOMINATOR for average in averages)


def _with_mistakes(
    right: Sequence[int], gold: Sequence[int], predicted: Sequence[int], random: Random
) -> list[list[int]]:
    """A matrix of three classes with this diagonal and these totals, or none if the draw leaves a count below 0."""
    missed, intruding = (np.subtract(totals, right).tolist() for totals in (gold, predicted))
    a_as_b = random.randint(0, missed[0])
    a_as_c, c_as_b = missed[0] - a_as_b, intruding[1] - a_as_b
    b_as_c, c_as_a = intruding[2] - a_as_c, missed[2] - c_as_b
    matrix = [[right[0], a_as_b, a_as_c], [missed[1] - b_as_c, right[1], b_as_c], [c_as_a, c_as_b, right[2]]]
    return matrix if min(map(min, matrix)) >= 0 else []
