"""The working of a CRF's sums over all paths, from the weights to a span's share. Words count from 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.entities.algorithms.bioes import OUTSIDE, Bioes
from workings.entities.algorithms.linear_chain import LinearChain
from workings.entities.algorithms.path_sums import WIDEST_GAP, Sums
from workings.explain.expression import Expression, Given, dot, exp, most, product, sequence, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula, Omitted

Row = dict[int, Formula]  # by tag


class _Pass(NamedTuple):
    """The forward or the backward table."""

    cells: dict[int, Row]
    scales: dict[int, Formula]
    intermediates: list[Formula]

    def formulas(self) -> list[Formula]:
        return [*_cells(self.cells), *self.intermediates]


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
        tags = range(len(self.scheme.names))
        return {t: {tag: self._score(t, tag) for tag in tags} for t in range(1, self.end)}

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
        return share * self._backward.cells[first + len(tags) - 1][tags[-1]]

    def unshown_scores(self) -> Omitted:
        parts = (part for row in self._parts.values() for part in row)
        return Omitted("", [*parts, *_cells(self.scores), *self.transitions.values()])

    def unshown_sums(self) -> Omitted:
        steps = [*self._steps.values(), *self._steps_into, *self._steps_from]
        factors = [*self._highest.values(), *_cells(self._factors)]
        return Omitted("", [*steps, *factors, *self._forward.formulas(), *self._backward.formulas()])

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
    def _steps_into(self) -> list[Formula]:
        """A vector for each tag, by the tag before. An illegal step is 0."""
        tags = range(len(self.scheme.names))
        columns = (sequence(self._steps.get((i, j), 0) for i in tags) for j in tags)
        return [Formula(f"steps into {name}", column) for name, column in zip(self.scheme.names, columns, strict=True)]

    @cached_property
    def _steps_from(self) -> list[Formula]:
        """A vector for each tag, by the next tag."""
        tags = range(len(self.scheme.names))
        rows = (sequence(self._steps.get((i, j), 0) for j in tags) for i in tags)
        return [Formula(f"steps from {name}", row) for name, row in zip(self.scheme.names, rows, strict=True)]

    def _vector(self, name: str, cells: Mapping[int, Expression]) -> Formula:
        return Formula(name, sequence(cells.get(tag, 0) for tag in range(len(self.scheme.names))))

    @cached_property
    def _forward(self) -> _Pass:
        cells = {0: {OUTSIDE: self._cell("forward", 0, OUTSIDE, Given(1))}}
        scales, intermediates = {}, []
        for t in range(1, self.end + 1):
            before = self._vector(f"forward({t - 1})", cells[t - 1])
            arriving = {
                j: self._cell("arriving", t, j, dot(before, self._steps_into[j]) * factor)
                for j, factor in self._factors[t].items()
            }
            scales[t] = Formula(f"scale({t})", total(arriving.values()), self.sums.scales[t])
            cells[t] = {
                j: self._cell("forward", t, j, cell / scales[t], self.sums.forward) for j, cell in arriving.items()
            }
            intermediates += [before, *arriving.values(), scales[t]]
        return _Pass(cells, scales, intermediates)

    @cached_property
    def _backward(self) -> _Pass:
        cells = {self.end: {OUTSIDE: self._cell("backward", self.end, OUTSIDE, Given(1))}}
        scales, intermediates = self._forward.scales, []
        for t in range(self.end, 1, -1):
            onward = self._vector(f"onward({t})", {j: self._factors[t][j] * cell for j, cell in cells[t].items()})
            cells[t - 1] = {
                i: self._cell("backward", t - 1, i, dot(steps, onward) / scales[t], self.sums.backward)
                for i, steps in enumerate(self._steps_from)
            }
            intermediates.append(onward)
        return _Pass(cells, scales, intermediates)


def _cells(table: dict[int, Row]) -> list[Formula]:
    return [cell for row in table.values() for cell in row.values()]
