"""A score as the sum of its features' weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Given, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Table

_SHOWN = 6


class Choice(NamedTuple):
    """A column of weights, one for each template. `score` is their sum as the model found it, and `name` names that."""

    heading: str
    name: str
    weights: Array
    score: Any


def terms_table(
    templates: Sequence[str], values: Sequence[Sequence[str]], choices: Sequence[Choice]
) -> tuple[Table, list[Formula]]:
    """For a choice and maybe its rival, with the score of each. The features that part them most come first."""
    gaps = choices[0].weights - (choices[1].weights if len(choices) > 1 else 0)
    ranked = np.argsort(-np.abs(gaps), kind="stable").tolist()
    shown, rest = ranked[:_SHOWN], ranked[_SHOWN:]
    labels = [(templates[f], " · ".join(value or "–" for value in values[f])) for f in shown]
    if rest:
        labels.append((f"the other {len(rest)}", ""))
    labels.append(("score", ""))
    columns = [_column(choice, templates, shown, rest) for choice in choices]
    rows: list[list[Cell]] = [[*label, *cells] for label, *cells in zip(labels, *columns, strict=True)]
    headings = ["feature", "sees", *(choice.heading for choice in choices)]
    table = Table("", headings, rows, [(len(rows) - 1, 2)], has_lines=False, decimals=2)
    return table, [column[-1] for column in columns]


def summed(choice: Choice) -> Formula:
    """The score of a choice that gets no column."""
    return Formula(choice.name, total(choice.weights.tolist()), choice.score, SINGLE)


def _column(choice: Choice, templates: Sequence[str], shown: list[int], rest: list[int]) -> list[Formula]:
    terms = [Formula(f"{templates[f]} in {choice.name}", Given(choice.weights[f])) for f in shown]
    if rest:
        terms.append(Formula(f"the other features in {choice.name}", total(choice.weights[rest].tolist())))
    return [*terms, Formula(choice.name, total(terms), choice.score, SINGLE)]
