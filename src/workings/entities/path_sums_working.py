"""The working of a CRF's sums over all paths, from the weights to a span's share. Words count from 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.entities.algorithms.bioes import OUTSIDE, Bioes
from workings.entities.algorithms.linear_chain import LinearChain
from workings.entities.algorithms.path_sums import WIDEST_GAP, Sums
from workings.explain.expression import Expression, Given, exp, most, product, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula, Omitted

Row = dict[int, Formula]  # by tag


class _ForwardPass(NamedTuple):
    """The cells that some path reaches, before and after they are scaled."""

    arriving: dict[int, Row]
    scales: dict[int, Formula]
    cells: dict[int, Row]


@dataclass(frozen=True)
class PathSumsWorking:
    """`weights` are those of the sentence's features, by word, template and part."""

    model: LinearChain
    weights: Array
    eagerness: float
    sums: Sums

    @property
    def scheme(self) -> Bioes:
        return self.model.scheme

    @property
    def end(self) -> int:
        """The row after the last word's."""
        return len(self.weights) + 1

    @cached_property
    def scores(self) -> dict[int, Row]:
        return {t: {tag: self._score(t, tag) for tag in self._tags(t)} for t in range(1, self.end)}

    @cached_property
    def transitions(self) -> dict[tuple[int, int], Formula]:
        """The legal ones."""
        pairs = map(tuple, np.argwhere(self.scheme.legal).tolist())
        return {
            (i, j): Formula(f"transition({self._pair(i, j)})", Given(self.model.transitions[i, j])) for i, j in pairs
        }

    def share(self, first: int, tags: Sequence[int]) -> Expression:
        """Of all paths, those that have these tags from word `first` on."""
        scales = self._forward.scales
        share = product([self._forward.cells[first][tags[0]]])
        for t, (before, tag) in enumerate(pairwise(tags), first + 1):
            share = share * (self._steps[before, tag] * self._factors[t][tag] / scales[t])
        return share * self._backward[first + len(tags) - 1][tags[-1]]

    def unshown_scores(self) -> Omitted:
        parts = (part for row in self._parts.values() for part in row)
        return Omitted("", [*parts, *_cells(self.scores), *self.transitions.values()])

    def unshown_sums(self) -> Omitted:
        scales = self._forward.scales
        tables = (self._factors, self._forward.arriving, self._forward.cells, self._backward)
        cells = (cell for table in tables for cell in _cells(table))
        return Omitted("", [*self._steps.values(), *self._highest.values(), *scales.values(), *cells])

    def _tags(self, t: int) -> range:
        return range(len(self.scheme.names) if 0 < t < self.end else OUTSIDE + 1)

    def _pair(self, before: int, tag: int) -> str:
        return f"{self.scheme.names[before]}, {self.scheme.names[tag]}"

    def _cell(self, name: str, t: int, tag: int, expression: Expression, table: Array | None = None) -> Formula:
        found = None if table is None else table[t, tag]
        return Formula(f"{name}({t}, {self.scheme.names[tag]})", expression, found, SINGLE)

    @cached_property
    def _parts(self) -> dict[int, list[Formula]]:
        parts: dict[int, list[Formula]] = {}
        for t, by_template in enumerate(self.weights, 1):
            columns = by_template.T.tolist()
            columns[OUTSIDE].append(-self.eagerness)
            named = zip(self.scheme.part_names, columns, self.sums.part_scores[t], strict=False)
            parts[t] = [Formula(f"part({t}, {name})", total(terms), found) for name, terms, found in named]
        return parts

    def _score(self, t: int, tag: int) -> Formula:
        parts = compress(self._parts[t], self.scheme.parts[tag])
        return self._cell("score", t, tag, total(parts), self.sums.scores)

    @cached_property
    def _steps(self) -> dict[tuple[int, int], Formula]:
        return {
            (i, j): Formula(f"step({self._pair(i, j)})", exp(transition), self.model.chain.steps[i, j])
            for (i, j), transition in self.transitions.items()
        }

    @cached_property
    def _highest(self) -> dict[int, Formula]:
        return {t: Formula(f"highest({t})", most(*row.values())) for t, row in self.scores.items()}

    @cached_property
    def _factors(self) -> dict[int, Row]:
        def factor(t: int, tag: int) -> Formula:
            gap = most(self.scores[t][tag] - self._highest[t], -WIDEST_GAP)
            return self._cell("factor", t, tag, exp(gap), self.sums.factors)

        factors = {t: {tag: factor(t, tag) for tag in row} for t, row in self.scores.items()}
        return factors | {self.end: {OUTSIDE: self._cell("factor", self.end, OUTSIDE, Given(1))}}

    @cached_property
    def _forward(self) -> _ForwardPass:
        arriving, scales, cells = forward = _ForwardPass({}, {}, {})
        cells[0] = {OUTSIDE: self._cell("forward", 0, OUTSIDE, Given(1))}
        for t in range(1, self.end + 1):
            arriving[t] = {}
            for j in self._tags(t):
                if ways := [cell * self._steps[i, j] for i, cell in cells[t - 1].items() if (i, j) in self._steps]:
                    arriving[t][j] = self._cell("arriving", t, j, total(ways) * self._factors[t][j])
            scales[t] = Formula(f"scale({t})", total(arriving[t].values()), self.sums.scales[t])
            cells[t] = {
                j: self._cell("forward", t, j, cell / scales[t], self.sums.forward) for j, cell in arriving[t].items()
            }
        return forward

    @cached_property
    def _backward(self) -> dict[int, Row]:
        """The cells from which some path goes on."""
        scales = self._forward.scales
        backward = {self.end: {OUTSIDE: self._cell("backward", self.end, OUTSIDE, Given(1))}}
        for t in range(self.end, 1, -1):
            backward[t - 1] = {}
            for i in self._tags(t - 1):
                onward = [j for j in backward[t] if (i, j) in self._steps]
                if ways := [self._steps[i, j] * self._factors[t][j] * backward[t][j] for j in onward]:
                    backward[t - 1][i] = self._cell("backward", t - 1, i, total(ways) / scales[t], self.sums.backward)
        return backward


def _cells(table: dict[int, Row]) -> list[Formula]:
    return [cell for row in table.values() for cell in row.values()]
