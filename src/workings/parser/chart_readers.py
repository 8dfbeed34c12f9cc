"""The charts of Eisner and of Collins as their workings read them: the recurrence, and the ways into each cell."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from workings.explain.expression import Expression, Given, Symbol, over
from workings.explain.steps import Formula, Rule, Step, Table
from workings.parser.arc_formulas import Arc, arc_name
from workings.parser.chart_working import Cells, ChartReader, Span, Way


def _ends(chart: ChartReader) -> Iterator[tuple[int, int]]:
    """Of each span of two words or more, the narrowest first. A single root stays out of the chart."""
    first = int(chart.search.single_root)
    for width in range(1, chart.words + 1):
        yield from ((left, left + width) for left in range(first, chart.words + 1 - width))


def _best_rule(chart: ChartReader, under_word: Expression, under_root: str) -> Rule:
    if chart.search.single_root:
        return Rule("best", over("max", "r", under_word + Symbol("s(0→r)")), "where r is the root's only child")
    return Rule("best", Symbol(under_root))


class EisnerReader(ChartReader):
    """C is a closed span, and O an open one. In the shared form, O lacks its arc and goes from left to right only."""

    @property
    def is_shared(self) -> bool:
        return self.search.decoder == "eisner-shared"

    def spans(self) -> Iterator[Span]:
        for left, right in _ends(self):
            for ends in [(left, right), (right, left)] if left else [(left, right)]:
                if ends == (left, right) or not self.is_shared:
                    yield Span("O", ends)
                yield Span("C", ends)

    def value(self, span: Span) -> Any:
        return (self.search.chart.complete if span.table == "C" else self.search.chart.incomplete)[span.indices]

    def ways(self, span: Span) -> Iterator[Way]:
        head, end = span.indices
        leftmost = min(head + (span.table == "C"), end)
        return (self._way(span, choice) for choice in range(leftmost, leftmost + span.width))

    def chosen(self, span: Span) -> Way:
        choices = self.search.chart.dependents if span.table == "C" else self.search.chart.splits
        return self._way(span, int(choices[span.indices]))

    def _way(self, span: Span, choice: int) -> Way:
        if span.table == "O":
            left, right = sorted(span.indices)
            return Way(f"split after {choice}", (Span("C", (left, choice)), Span("C", (right, choice + 1))))
        head, end = span.indices
        arc = head, choice
        parts = Span("O", tuple(sorted(arc)) if self.is_shared else arc), Span("C", (choice, end))
        return Way(arc_name(*arc), parts, arc if self.is_shared else None, arc)

    def own_arc(self, span: Span) -> Arc | None:
        head, end = span.indices
        return (head, end) if span.table == "O" and not self.is_shared else None

    def under_root(self, word: int) -> tuple[Span, Span] | tuple[Span]:
        rightwards = Span("C", (word, self.words))
        return (Span("C", (word, 1)), rightwards) if word else (rightwards,)

    def rules(self) -> list[Step]:
        halves = over("max", "k", Symbol("C(i, k)") + Symbol("C(j, k + 1)"))
        n, arc, rest = Given(self.words), Symbol("s(h→d)"), Symbol("C(d, e)")
        if self.is_shared:
            opened = Rule("O(i, j)", halves, "for i ≤ k < j")
            closing = Symbol("O(h and d, in order)") + rest + arc
            cells = 3 * n * (n - 1) / 2
        else:
            opened = Rule("O(h, d)", halves + arc, "where i and j are h and d in order, and i ≤ k < j")
            closing = Symbol("O(h, d)") + rest
            cells = 2 * n * (n - 1)
        if self.words == 1:
            cells = Given(0)
        return [
            opened,
            Rule("C(h, e)", over("max", "d", closing), "for d past h and as far as e; C(h, h) is 0 and is not written"),
            _best_rule(self, Symbol("C(r, 1)") + Symbol("C(r, n)"), "C(0, n)"),
            Formula("cells filled, in O(n³) time", cells if self.search.single_root else cells + 2 * n),
        ]

    def tables(self, cells: Cells, used: Sequence[Span], names: Sequence[str], has_lines: bool) -> list[Step]:
        first = int(self.search.single_root)
        opened = "between two words, without their arc" if self.is_shared else "from a head to its dependent"
        captions = {
            "O": f"Open spans O, {opened}",
            "C": "Closed spans C: a head with all its descendants on one side, as far as an end",
        }
        return [
            Table(
                caption,
                ["from \\ to", *names[1:]],
                [
                    [names[head], *(cells.get(Span(letter, (head, end))) for end in range(1, len(names)))]
                    for head in range(first, len(names))
                ],
                marked=[(span.indices[0] - first, span.indices[1]) for span in used if span.table == letter],
                order="spans" if first else "spans-from-root",
                has_lines=has_lines,
                decimals=2,
            )
            for letter, caption in captions.items()
        ]


class CollinsReader(ChartReader):
    """B(i, j, h) is the best tree over the words i to j whose top is h."""

    def spans(self) -> Iterator[Span]:
        for left, right in _ends(self):
            yield from (Span("B", (left, right, head)) for head in self._heads(left, right))

    def _heads(self, left: int, right: int) -> range:
        """A span that holds the root has no other head."""
        return range(left, right + 1 if left else 1)

    def value(self, span: Span) -> Any:
        return self.search.chart.best[span.indices]

    def ways(self, span: Span) -> Iterator[Way]:
        left, right, head = span.indices
        for split, dependent in product(range(left, right), range(max(left, 1), right + 1)):
            if (head <= split) != (dependent <= split):
                yield self._way(span, split, dependent)

    def chosen(self, span: Span) -> Way:
        chart = self.search.chart
        return self._way(span, int(chart.splits[span.indices]), int(chart.dependents[span.indices]))

    def _way(self, span: Span, split: int, dependent: int) -> Way:
        left, right, head = span.indices
        arc = head, dependent
        parts = Span("B", (left, split, min(arc))), Span("B", (split + 1, right, max(arc)))
        return Way(f"{arc_name(*arc)}, split after {split}", parts, arc, arc)

    def under_root(self, word: int) -> tuple[Span]:
        return (Span("B", (1 if word else 0, self.words, word)),)

    def rules(self) -> list[Step]:
        joined = Symbol("B(i, k, left top)") + Symbol("B(k + 1, j, right top)") + Symbol("s(h→d)")
        where = "where h and d are the two tops; a span of one word is 0 and is not written"
        n = Given(self.words)
        cells = n * (n + 1) * (n + 2) / 6
        return [
            Rule("B(i, j, h)", over("max", "k, d", joined), where),
            _best_rule(self, Symbol("B(1, n, r)"), "B(0, n, 0)"),
            Formula("cells filled, in O(n⁵) time", cells - n if self.search.single_root else cells),
        ]

    def tables(self, cells: Cells, used: Sequence[Span], names: Sequence[str], has_lines: bool) -> list[Step]:
        heads, spans = range(int(self.search.single_root), len(names)), list(_ends(self))
        rows = [[f"{i}–{j}", *(cells.get(Span("B", (i, j, head))) for head in heads)] for i, j in spans]
        marked = [(spans.index((i, j)), 1 + heads.index(head)) for _, (i, j, head) in used]
        caption = "B: the best score of each span, by the word at its top"
        columns = ["span", *names[heads.start :]]
        return [Table(caption, columns, rows, marked, order="rows", has_lines=has_lines, decimals=2)]
