"""The working of Viterbi's algorithm: each cell from those before it, and the way back through the trellis."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from workings.algorithms.viterbi import Lattice, State, Trellis
from workings.explain.expression import (
    Expression,
    Given,
    Symbol,
    argmax,
    argmin,
    least,
    most,
    over,
    product,
    total,
)
from workings.explain.rounding import DOUBLE
from workings.explain.steps import Cell, Formula, Omitted, Place, Rule, Step, Table
from workings.explain.values import Quoted

START, END = "BOS", "EOS"
_MOST_LINES = 150
_WORDS_PER_TABLE, _MOST_WORDS_DRAWN = 8, 40

Ngram = tuple[int, ...]
Cells = dict[tuple[int, State], Formula]
Way = TypeVar("Way", bound=Expression)


class Scoring(NamedTuple):
    """How the numbers along a path are joined, and which of several paths wins."""

    join: Callable[[Iterable[Any]], Expression]
    wanted: Literal["min", "max"]

    def best(self, ways: Iterable[Any]) -> Expression:
        return least(*ways) if self.wanted == "min" else most(*ways)

    def choose(self, ways: Mapping[str, Any]) -> Expression:
        return argmin(ways) if self.wanted == "min" else argmax(ways)


COSTS, SCORES, PROBABILITIES = Scoring(total, "min"), Scoring(total, "max"), Scoring(product, "max")


@dataclass(frozen=True)
class Terms:
    """What a lattice's paths are made of: an emission for each row and choice, and a transition for each n-gram.

    They are made as they are asked for. One that is None has no part in a path, as where there is no end state.
    """

    make_transition: Callable[[Ngram], Formula | None]
    make_emission: Callable[[int, int], Formula]

    @cached_property
    def _made(self) -> dict[Any, Formula | None]:
        return {}

    def transition(self, ngram: Ngram) -> Formula | None:
        if ("transition", ngram) not in self._made:
            self._made["transition", ngram] = self.make_transition(ngram)
        return self._made["transition", ngram]

    def emission(self, t: int, choice: int) -> Formula:
        made = self._made.get((t, choice)) or self.make_emission(t, choice)
        self._made[t, choice] = made
        return made

    def used(self) -> list[Formula]:
        return [formula for formula in self._made.values() if formula]


@dataclass(frozen=True)
class ViterbiWorking:
    """Formulas for a trellis that a kernel has filled. Row t is for word t, counting from 1.

    With `most_shown`, only so many of a word's best cells get one, and those that later ones come from. The others
    enter as given. `impossible` is the score of what no path can take: such ways and cells are left out of the lines.
    """

    words: Sequence[str]
    names: Sequence[str]
    lattice: Lattice
    trellis: Trellis
    scoring: Scoring
    terms: Terms
    most_shown: int | None = None
    precision: float = DOUBLE
    impossible: Any = None

    @property
    def end(self) -> int:
        """The row after the last word's."""
        return len(self.words) + 1

    @property
    def has_end_state(self) -> bool:
        return self.terms.transition(self.ngram_on_path(self.end)) is not None

    def possible(self, ways: Iterable[Way]) -> list[Way]:
        return [way for way in ways if way.value != self.impossible]

    def tag(self, t: int, choice: int | None = None) -> int:
        """The number of a row's tag, by default the one on the best path. Rows before the start repeat it."""
        t = max(t, 0)
        return int(self.lattice.tags[t, self.trellis.path[t] if choice is None else choice])

    def ngram_on_path(self, t: int) -> Ngram:
        return tuple(self.tag(row) for row in range(t - self.trellis.best.ndim + 1, t + 1))

    def states(self, t: int) -> list[State]:
        return list(np.ndindex(*self.lattice.widths[self.trellis.rows_of_state(t)]))

    def heading(self, t: int, state: State) -> str:
        rows = self.trellis.rows_of_state(t)
        names = (
            START if row == 0 else END if row == self.end else self.names[self.tag(row, choice)]
            for row, choice in zip(rows, state, strict=True)
        )
        return ", ".join(names)

    @cached_property
    def cells(self) -> Cells:
        cells: Cells = {}
        for t, states in enumerate(self._shown_states()[1:], 1):
            for state in sorted(states):
                emission = [self.terms.emission(t, state[-1])] if t < self.end else []
                ways = self._ways_into(t, state, cells)
                arriving = self.scoring.best(self.possible(ways) or ways)
                expression = self._joined(arriving, *emission)
                name = f"δ({t}, {self.heading(t, state)})" if t < self.end or self.has_end_state else "best path"
                cells[t, state] = Formula(name, expression, self.trellis.best[t][state], self.precision)
        return cells

    @property
    def is_small(self) -> bool:
        """Whether every possible cell's line is written out."""
        return self.most_shown is None and len(self.cells) <= _MOST_LINES and len(self.words) <= _MOST_WORDS_DRAWN

    def on_path(self, t: int) -> Formula:
        return self.cells[t, self.trellis.state_on_path(t)]

    def choices(self, name: str, labels: Sequence[str], found: Sequence[str] | None = None) -> list[Formula]:
        """The way back: each word's label, given the tags after it. Tags may share a label, such as their `upos`."""
        formulas = []
        for t in range(1, self.end):
            by_label = defaultdict[str, list[Any]](list)
            for choice, way in enumerate(self._ways_through(t)):
                if way.value != self.impossible:
                    by_label[labels[self.tag(t, choice)]].append(way)
            choice_made = self.scoring.choose({label: self.scoring.best(ways) for label, ways in by_label.items()})
            label = labels[self.tag(t)] if found is None else found[t - 1]
            formulas.append(Formula(f"{name}({t})", choice_made, label, self.precision))
        return formulas

    @cached_property
    def tags(self) -> list[Formula]:
        return self.choices("tag", self.names)

    def path_table(self, more: Mapping[str, Sequence[Cell]], decimals: int | None = None) -> Table:
        """A row for each word of the best path, and one for the end. `more` columns have a cell for each word."""
        rows: list[list[Cell]] = []
        for t, (word, tag, *others) in enumerate(zip(self.words, self.tags, *more.values(), strict=True), 1):
            emission = self.terms.emission(t, int(self.trellis.path[t]))
            rows.append([Quoted(word), tag, self.terms.transition(self.ngram_on_path(t)), emission, self.on_path(t)])
            rows[-1] += others
        if leaving := self.terms.transition(self.ngram_on_path(self.end)):
            rows.append(["(end)", None, leaving, None, self.on_path(self.end), *[None] * len(more)])
        repeats = [[cell.as_operand() if isinstance(cell, Formula) else cell for cell in row] for row in rows]
        columns = ["word", "tag", "transition", "emission", "so far", *more]
        return Table("The best path", columns, repeats, [(len(rows) - 1, 4)], decimals=decimals)

    def recurrence(self) -> Rule:
        order = self.trellis.best.ndim
        state, before = ("j", "i") if order == 2 else ("i, j", "h, i")
        way = self.scoring.join([Symbol(f"δ(t − 1, {before})"), Symbol(f"transition({before}, j)")])
        expression = self.scoring.join([over(self.scoring.wanted, before[0], way), Symbol("emission(j, word t)")])
        return Rule(f"δ(t, {state})", expression, f"at a cost of words × tags{'²' if order == 2 else '³'} steps")

    def trellis_steps(self, decimals: int | None = None) -> list[Step]:
        """The trellis, with every possible cell's line if it is small, and otherwise those of the best path."""
        possible = self.possible(self.cells.values())
        is_full = self.is_small and len(possible) == len(self.cells)
        tables = self.tables("The trellis", self.cells, has_lines=is_full, has_pointers=True, decimals=decimals)
        lines = [self.on_path(self.end)] if is_full else possible if self.is_small else self.path_lines()
        return [self.recurrence(), *tables, *lines]

    def path_lines(self) -> list[Formula]:
        return [self.on_path(t) for t in range(1, self.end + 1)]

    def effort(self) -> list[Formula]:
        """How many cells it took to search how many paths."""
        widths = Counter(self.lattice.widths[1:-1].tolist())
        sizes = Counter(math.prod(self.lattice.widths[self.trellis.rows_of_state(t)]) for t in range(1, self.end))
        paths = product(Given(width) ** count for width, count in sorted(widths.items()) if width > 1)
        cells = total(count * Given(size) for size, count in sorted(sizes.items()))
        return [Formula("cells filled", cells), Formula("paths searched", paths)]

    def unshown(self) -> Omitted:
        """All that other steps may refer to. It must be made after them."""
        return Omitted("", [*self.cells.values(), *self.tags, *self.terms.used()])

    def tables(
        self, caption: str, cells: Cells, *, has_lines: bool, has_pointers: bool = False, decimals: int | None = None
    ) -> Iterator[Table]:
        """Cells by state and word, a few words to a table if it is pruned.

        Each table opens with the last word of the one before. A long sentence gets none.
        """
        if len(self.words) > _MOST_WORDS_DRAWN:
            return
        by_word = defaultdict[int, list[State]](list)
        for t, state in cells:
            by_word[t].append(state)
        # A trellis that shows every state is one table, which can be set as an exercise.
        width = _MOST_WORDS_DRAWN if self.most_shown is None else _WORDS_PER_TABLE
        for first in range(1, max(len(self.words), 2), width - 1):
            span = range(first, min(first + width, self.end))
            own = sorted(((t, state) for t in span for state in by_word[t]), key=lambda cell: self._rank(*cell))
            headings = list(dict.fromkeys(self.heading(*cell) for cell in own))
            places = {(t, state): (headings.index(self.heading(t, state)), t - first + 1) for t, state in own}
            rows: list[list[Cell]] = [[heading, *[None] * len(span)] for heading in headings]
            for (t, state), (row, column) in places.items():
                rows[row][column] = cells[t, state].as_operand() if t == first > 1 else cells[t, state]
            yield Table(
                caption if first == 1 else f"{caption}, continued",
                ["", *(Quoted(self.words[t - 1]) for t in span)],
                rows,
                [places[t, self.trellis.state_on_path(t)] for t in span] if has_pointers else [],
                self._pointers(places, first) if has_pointers else [],
                "columns",
                has_lines=has_lines,
                decimals=decimals,
            )

    def _pointers(self, places: Mapping[tuple[int, State], Place], first: int) -> list[tuple[Place, Place]]:
        """A cell that no path reaches has none."""
        return [
            (place, places[t - 1, self.trellis.state_before(t, state)])
            for (t, state), place in places.items()
            if t > first and self.cells[t, state].value != self.impossible
        ]

    def _rank(self, t: int, state: State) -> Ngram:
        """A state's tags, the latest first, which is how a table's rows are sorted."""
        return tuple(self.lattice.tags[self.trellis.rows_of_state(t), state][::-1])

    def _joined(self, *parts: Any) -> Expression:
        first, *rest = (part for part in parts if part is not None)
        for part in rest:
            first = first * part if self.scoring == PROBABILITIES else first + part
        return first

    def _ways_into(self, t: int, state: State, cells: Cells) -> list[Expression]:
        """One for each choice in the row before the state's."""
        rows = self.trellis.rows_of_state(t)
        ngram = tuple(self.tag(row, choice) for row, choice in zip(rows, state, strict=True))
        ways = []
        for choice in range(self.lattice.widths[max(rows[0] - 1, 0)]):
            before = (choice, *state[:-1])
            cell = None if t == 1 else cells.get((t - 1, before)) or Given(self.trellis.best[t - 1][before])
            ways.append(self._joined(cell, self.terms.transition((self.tag(rows[0] - 1, choice), *ngram))))
        return ways

    def _ways_through(self, t: int) -> list[Expression]:
        """What each choice of row t comes to, where the best path's backpointer to that row was set."""
        later = t + self.trellis.best.ndim - 1
        if later > self.end:
            return [self.cells[self.end, state] for state in self.states(self.end)]
        return self._ways_into(later, self.trellis.state_on_path(later), self.cells)

    def _shown_states(self) -> list[set[State]]:
        shown = [set[State]() for _ in range(self.end + 1)]
        for t in range(self.end, 0, -1):
            is_descending = self.scoring.wanted == "max"
            best_first = sorted(self.states(t), key=self.trellis.best[t].__getitem__, reverse=is_descending)
            shown[t] |= {self.trellis.state_on_path(t), *best_first[: self.most_shown if t < self.end else None]}
            shown[t - 1] = {self.trellis.state_before(t, state) for state in shown[t]}
        return shown


def ngram_name(ngram: Ngram, names: Sequence[str]) -> list[str]:
    """Its tags. The number after the last tag's stands for both ends."""
    *before, last = ngram
    return [*(START if tag == len(names) else names[tag] for tag in before), END if last == len(names) else names[last]]
