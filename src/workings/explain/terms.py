"""A score as the sum of its features' weights."""

from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array
from workings.explain.steps import Table
from workings.explain.values import Value

_SHOWN = 6


def terms_table(templates: Sequence[str], values: Sequence[Sequence[str]], terms: Array, names: Sequence[str]) -> Table:
    """`terms` has a column for the choice, and maybe one for its rival. The features that part them most come first."""
    best, rest = np.split(np.argsort(-np.abs(terms @ [1, -1][: len(names)]), kind="stable"), [_SHOWN])
    lines = [(templates[f], " · ".join(value or "–" for value in values[f]), terms[f]) for f in best]
    lines += [(f"the other {len(rest)}", "", terms[rest].sum(axis=0)), ("score", "", terms.sum(axis=0))]
    rows: list[list[Value]] = [[name, seen, *(round(float(term), 2) for term in row)] for name, seen, row in lines]
    return Table("", ["feature", "sees", *names], rows, [(len(rows) - 1, 2)])
