"""The working of forward–backward: the probability of the words over all paths, and each chosen tag's share of it."""

import operator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from workings.algorithms.forward_backward import PathSums
from workings.algorithms.viterbi_working import Cells, ViterbiWorking
from workings.explain.expression import ADD, Expression, Given, Symbol, over, product, total
from workings.explain.steps import Formula, Note, Omitted, Rule, Section, Step

_MOST_CELLS_WITH_LINES = 20
_FORWARD = over("sum", "i", Symbol("α(t − 1, i)") * Symbol("transition(i, j)")) * Symbol("emission(j, word t)")
FORWARD_RULE = Rule("α(t, j)", _FORWARD, "at a cost of words × tags² steps")
_BACKWARD = over("sum", "j", Symbol("transition(i, j)") * Symbol("emission(j, word t + 1)") * Symbol("β(t + 1, j)"))


@dataclass(frozen=True)
class ExactSums:
    """For a bigram model in fractions. They cannot underflow, so the kernel's scales are multiplied back in.

    The cells that have formulas are those that have one in the `search`.
    """

    search: ViterbiWorking
    sums: PathSums

    @cached_property
    def forward(self) -> Cells:
        search, cells = self.search, Cells()
        scales = list(accumulate(self.sums.scales, operator.mul))
        for t, (j,) in search.cells:
            ways = []
            for i in range(search.lattice.widths[t - 1]):
                before = cells.get((t - 1, (i,))) or Given(self.sums.forward[t - 1, i] * scales[t - 1])
                ways.append(_product(before if t > 1 else None, self._transition(t, i, j)))
            name = f"α({t}, {search.heading(t, (j,))})" if t < search.end else "P(words)"
            expression = _product(self._sum(ways), search.terms.emission(t, j) if t < search.end else None)
            cells[t, (j,)] = Formula(name, expression, self.sums.forward[t, j] * scales[t])
        return cells

    @cached_property
    def backward(self) -> Cells:
        search, cells = self.search, Cells()
        scales = list(accumulate(self.sums.scales[:0:-1], operator.mul))[::-1]  # of the rows after each
        for t, (i,) in reversed(search.cells):
            if t == search.end:
                continue
            ways = []
            for j in range(search.lattice.widths[t + 1]):
                onward: list[Any] = [self._transition(t + 1, i, j)]
                if t + 1 < search.end:
                    after = cells.get((t + 1, (j,))) or Given(self.sums.backward[t + 1, j] * scales[t + 1])
                    onward += [search.terms.emission(t + 1, j), after]
                ways.append(_product(*onward))
            name = f"β({t}, {search.heading(t, (i,))})"
            cells[t, (i,)] = Formula(name, self._sum(ways), self.sums.backward[t, i] * scales[t])
        return cells

    @property
    def total(self) -> Formula:
        return self.forward[self.search.end, (0,)]

    @cached_property
    def posteriors(self) -> list[Formula]:
        found = self.sums.posteriors()
        return [
            Formula(name, self.forward[t, (j,)] * self.backward[t, (j,)] / self.total, found[t, j])
            for name, t, j in _chosen(self.search)
        ]

    def steps(self) -> list[Step]:
        """The search is what is asked for, so the cells here have their lines only if they are few."""
        search = self.search
        has_lines = search.is_small and len(self.backward) <= _MOST_CELLS_WITH_LINES
        of_words = [cell for (t, _), cell in self.forward.items() if t < search.end]
        forward: list[Step] = [
            FORWARD_RULE,
            *search.tables("The forward probabilities", self.forward, has_lines=False),
            *(search.possible(of_words) if has_lines else []),
            self.total,
        ]
        backward: list[Step] = [
            Rule("β(t, i)", _BACKWARD, "filled from the last word"),
            *search.tables("The backward probabilities", self.backward, has_lines=False),
            *(search.possible(self.backward.values()) if has_lines else []),
            Note("Each tag's share of all paths is α × β / P(words)."),
            *self.posteriors,
        ]
        unshown = Omitted("", [*self.forward.values(), *self.backward.values()])
        return [Section("The sum over all paths", forward), Section("How sure each tag is", backward), unshown]

    def _sum(self, ways: list[Expression]) -> Expression:
        """If all come to 0, they stay, to show why."""
        ways = self.search.possible(ways) or ways
        return ADD(*ways) if len(ways) > 1 else ways[0]

    def _transition(self, t: int, i: int, j: int) -> Formula | None:
        return self.search.terms.transition((self.search.tag(t - 1, i), self.search.tag(t, j)))


def scaled_posteriors(search: ViterbiWorking, sums: PathSums) -> list[Formula]:
    """For a model in floats: each chosen tag's forward × backward, over the states that end in it."""
    found, formulas = sums.posteriors(), []
    for name, t, j in _chosen(search):
        states = [state for state in search.states(t) if state[-1] == j]
        shares = total(Given(sums.forward[t][state]) * Given(sums.backward[t][state]) for state in states)
        formulas.append(Formula(name, shares, found[t, j]))
    return formulas


def _chosen(search: ViterbiWorking) -> list[tuple[str, int, int]]:
    """For each word: the name of its tag's posterior, its row, and its choice."""
    rows = range(1, search.end)
    return [(f"P({search.names[search.tag(t)]} at {t} | words)", t, int(search.trellis.path[t])) for t in rows]


def _product(*factors: Any) -> Expression:
    return product(factor for factor in factors if factor is not None)
