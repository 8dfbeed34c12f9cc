"""The working of a chart of spans, Eisner's or Collins's: each cell from those inside it, and the way back."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workings.explain.expression import Expression, Given, argmax, most, total
from workings.explain.steps import Formula, Note, Omitted, Step, Table
from workings.parser.arc_formulas import MOST_CANDIDATES, Arc, ArcScores, Derivation, arc_name
from workings.parser.decoding import Search

_LONGEST_WITH_EVERY_LINE, _MOST_LINES = 6, 60


class Span(NamedTuple):
    """A cell, such as C(2, 4): the letter of its table, and its indices, of which the first two are its ends."""

    table: str
    indices: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.table}({', '.join(map(str, self.indices))})"

    @property
    def width(self) -> int:
        return abs(self.indices[0] - self.indices[1])


class Way(NamedTuple):
    """To build a span from `parts`, adding the score of `arc`. `attaches` is the arc that taking it settles."""

    name: str
    parts: tuple[Span, Span] | tuple[Span]
    arc: Arc | None = None
    attaches: Arc | None = None


Cells = dict[Span, Formula]


@dataclass
class ChartReader(ABC):
    """A filled chart, read as spans and the ways to build them. A span of one word scores 0 and has no cell."""

    search: Search

    @property
    def words(self) -> int:
        return len(self.search.heads)

    @abstractmethod
    def spans(self) -> Iterator[Span]:
        """In the order in which they are filled."""

    @abstractmethod
    def value(self, span: Span) -> Any: ...

    @abstractmethod
    def ways(self, span: Span) -> Iterator[Way]: ...

    @abstractmethod
    def chosen(self, span: Span) -> Way:
        """By the chart's back-pointers."""

    def own_arc(self, span: Span) -> Arc | None:
        """One that every way into the span adds."""
        return None

    @abstractmethod
    def under_root(self, word: int) -> tuple[Span, Span] | tuple[Span]:
        """The spans that cover the sentence from this word, which may be the root itself."""

    @abstractmethod
    def rules(self) -> list[Step]:
        """The recurrence and its cost."""

    @abstractmethod
    def tables(self, cells: Cells, used: Sequence[Span], names: Sequence[str], has_lines: bool) -> list[Step]: ...


def derive(chart: ChartReader, arcs: ArcScores, names: Sequence[str]) -> Derivation:
    """`names` start with the root's."""
    lines = _Lines(chart, arcs)
    taken = lines.root_way()
    used = _spans_under(chart, taken)
    for span in chart.spans() if arcs.is_whole else reversed(used):
        lines.add(span)

    root_options = lines.options(lines.root_ways(), taken)
    best = Formula("best", most(*root_options.values()), chart.search.score)
    choices = [("the root", taken, root_options)] * chart.search.single_root
    choices += [(str(span), chart.chosen(span), lines.options_of[span]) for span in used]
    rows, attached = [], {}
    for name, way, options in choices:
        choice = Formula(f"choice in {name}", argmax(options), way.name)
        rows.append((name, choice, ", ".join(str(part) for part in way.parts if part.width)))
        if way.attaches:
            attached[way.attaches[1]] = choice
    way_back = Table("The way back, by the choice that won each cell", ("in", "won", "go on to"), rows, has_lines=False)

    steps = chart.rules()
    on_the_way = [lines.cells[span] for span in reversed(used)]
    if not arcs.is_whole:
        note = (
            f"Of so large a chart, only the best tree's cells are written, with up to {MOST_CANDIDATES} choices each."
        )
        last = on_the_way[-_MOST_LINES:]
        if len(last) < len(on_the_way):
            note += f" These are the last {len(last)} of them."
        return Derivation([*steps, Omitted(note, [*on_the_way[:-_MOST_LINES], way_back]), *last, best], attached)
    has_every_line = chart.words <= _LONGEST_WITH_EVERY_LINE
    if lines.cells:
        steps += chart.tables(lines.cells, used, names, has_every_line)
    if not has_every_line:
        steps += [Note("The cells that the best tree is built from:"), *on_the_way]
    return Derivation([*steps, best, way_back], attached)


def _spans_under(chart: ChartReader, way: Way) -> list[Span]:
    """Those of the best tree, each before its parts."""
    found, pending = [], list(reversed(way.parts))
    while pending:
        if (span := pending.pop()).width:
            found.append(span)
            pending += reversed(chart.chosen(span).parts)
    return found


class _Lines:
    """The formulas of cells, each added after those of its parts. A cell without one is taken as given."""

    def __init__(self, chart: ChartReader, arcs: ArcScores) -> None:
        self.chart, self.arcs = chart, arcs
        self.cells: Cells = {}
        self.options_of: dict[Span, dict[str, Expression]] = {}

    def add(self, span: Span) -> None:
        options = self.options_of[span] = self.options(list(self.chart.ways(span)), self.chart.chosen(span))
        best = most(*options.values())
        if arc := self.chart.own_arc(span):
            best = total([best, self.arcs.operand(arc)]) if span.width > 1 else self.arcs.operand(arc)
        self.cells[span] = Formula(str(span), best, self.chart.value(span))

    def root_ways(self) -> list[Way]:
        if not self.chart.search.single_root:
            return [Way("", self.chart.under_root(0))]
        words = range(1, self.chart.words + 1)
        return [Way(arc_name(0, word), self.chart.under_root(word), (0, word), (0, word)) for word in words]

    def root_way(self) -> Way:
        search = self.chart.search
        return self.root_ways()[search.heads.index(0) if search.single_root else 0]

    def options(self, ways: list[Way], chosen: Way) -> dict[str, Expression]:
        if not self.arcs.is_whole:
            closest = {chosen, *heapq.nlargest(MOST_CANDIDATES - 1, ways, key=self._score)}
            ways = [way for way in ways if way in closest]
        return {way.name: total(self._terms(way)) for way in ways}

    def _terms(self, way: Way) -> list[Expression]:
        parts: list[Expression] = [
            self.cells.get(part) or Given(self.chart.value(part)) for part in way.parts if part.width
        ]
        return [*parts, self.arcs.operand(way.arc)] if way.arc else parts

    def _score(self, way: Way) -> Any:
        return sum(map(self.chart.value, way.parts)) + (self.arcs.values[way.arc] if way.arc else 0)
