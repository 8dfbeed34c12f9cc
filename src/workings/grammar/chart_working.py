"""The working of the search for the best tree: the recurrence, the triangular chart, and its entries' lines."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import Any

from workings.explain.expression import Given, Symbol, argmax, argmin, over
from workings.explain.steps import Cell, Entry, Formula, Note, Omitted, Place, Rule, Stack, Step, Table
from workings.explain.values import Quoted, show
from workings.grammar.entries import BEST, FEWEST_RULES, LOG_BEST, MOST_WAYS_OF_MANY, Entries, Lines, Measure
from workings.grammar.forest import Derivation, Node
from workings.grammar.pcfg import Chart

_LONGEST_CHARTED, _MOST_OF_MANY, _MOST_BEATEN = 12, 2, 2
_LEAST_LOG10 = -280  # below this, a float soon loses its digits
_POSTERIORS = Measure("score", BEST.term, BEST.combine)
RULES_AND_SPLITS = "A → B C and k"


class BestChart:
    """A small chart has a line for every entry. A large one has those of the `best` tree, with their closest rivals."""

    def __init__(self, entries: Entries, best: Derivation) -> None:
        self.entries, self.forest, self.best = entries, entries.forest, best
        nodes = [node for node, _ in best]
        if entries.is_small and isinstance(self.forest, Chart):
            nodes = self.forest.nodes()
        self.lines = self._lines_of(nodes)
        self.scores: dict[Node, Formula] = {}
        self.rivals: dict[Node, list[Formula]] = {}  # the score of each way, the winner first
        self.choices: dict[Node, Formula] = {}
        for node in self.lines.nodes:
            self._work_out(node)

    @property
    def has_tie(self) -> bool:
        """Whether another tree is as good as the best."""
        rivals = (self.rivals[node] for node, _ in self.best)
        return any(len(ways) > 1 and ways[0].value == ways[1].value for ways in rivals)

    def rules_table(self, caption: str) -> Table:
        """With the runner-up wherever there was one."""
        weight = "posterior" if self.lines.measure is _POSTERIORS else "probability"
        columns = ["span", "rule", weight, self.lines.measure.name, "runner-up", f"its {self.lines.measure.name}"]
        rows: list[list[Cell]] = []
        for node, edge in self.best:
            own = self.entries.weight(node, edge) if self.entries.search.pcfg.is_weighted else None
            row: list[Cell] = [f"{node.start}–{node.end}", self.choices[node].as_operand(), own and own.as_operand()]
            row += [self.scores[node].as_operand(), None, None]
            if len(self.rivals[node]) > 1:
                row[-2:] = self.entries.way(node, self.forest.edges(node)[1]), self.rivals[node][1].as_operand()
            rows.append(row)
        filled = [n for n in range(len(columns)) if any(row[n] is not None for row in rows)]
        return Table(caption, [columns[n] for n in filled], [[row[n] for n in filled] for row in rows])

    def steps(self) -> list[Step]:
        drawn: list[Step] = []
        unseen: list[Step] = [rival for rivals in self.rivals.values() for rival in rivals]
        for node, score in self.scores.items():
            is_contested = len(self.rivals[node]) > 1
            drawn.append(score)
            (drawn if is_contested and self.entries.is_small else unseen).append(self.choices[node])
        if drawn and not self.entries.is_small:
            scope = "Only the entries of the tree above are written out"
            drawn.insert(0, Note(f"{scope}, each with at most the best {MOST_WAYS_OF_MANY} of its ways."))
        return [self._recurrence(), self._triangle(), *drawn, Omitted("", unseen), *self._cost()]

    def _lines_of(self, nodes: Sequence[Node]) -> Lines:
        forest = self.forest
        if not isinstance(forest, Chart):
            return Lines(self.entries, _POSTERIORS, cache(lambda node: forest.edges(node)[0].score), nodes)
        if not self.entries.search.pcfg.is_weighted:
            return Lines(self.entries, FEWEST_RULES, lambda node: _halvings(forest.score(node)), nodes)
        if any(isinstance(forest.score(node), float) and forest.log10_score(node) < _LEAST_LOG10 for node in nodes):
            return Lines(self.entries, LOG_BEST, forest.log10_score, nodes)
        return Lines(self.entries, BEST, forest.score, nodes)

    def _work_out(self, node: Node) -> None:
        edges = self.forest.edges(node)[: None if self.entries.is_small else MOST_WAYS_OF_MANY]
        terms = {self.entries.way(node, edge): self.lines.term(node, edge) for edge in edges}
        rivals = {way: Formula(f"{way}, over {node.start}–{node.end}", term) for way, term in terms.items()}
        choose = argmin if self.lines.measure is FEWEST_RULES else argmax
        self.scores[node] = self.lines.line(node, list(terms.values()))
        self.rivals[node] = list(rivals.values())
        self.choices[node] = Formula(self.entries.name("way", node), choose(rivals), next(iter(terms)))

    def _recurrence(self) -> Rule:
        measure = self.lines.measure
        left, right = Symbol(f"{measure.name}(B, i, k)"), Symbol(f"{measure.name}(C, k, j)")
        weight: Any = Symbol("posterior(A → B C at k)" if measure is _POSTERIORS else "P(A → B C)")
        if measure is FEWEST_RULES:
            best = over("min", RULES_AND_SPLITS, measure.term(1, [left, right]))
        else:
            best = over("max", RULES_AND_SPLITS, measure.term(weight, [left, right]))
        return Rule(f"{measure.name}(A, i, j)", best, "and likewise for unary rules")

    def _cost(self) -> list[Step]:
        words = Given(len(self.forest.words))
        if words.value == 1:
            return []
        splits = Formula("splits of all spans", (words**3 - words) / 6)
        rules = len(self.entries.search.pcfg.binary)
        if not (rules and isinstance(self.forest, Chart)):
            return [splits]
        return [splits, Formula("cost, in binary rules × splits", Given(rules) * splits)]

    def _triangle(self) -> Step:
        words = self.forest.words
        if len(words) > _LONGEST_CHARTED:
            return Note(f"The chart is drawn for up to {_LONGEST_CHARTED} words.")
        rows: list[list[Cell]] = [[f"from {start}", *[""] * len(words)] for start in range(len(words))]
        links: list[tuple[Place, Place]] = []
        for start, row in enumerate(rows):
            for end in range(start + 1, len(words) + 1):
                cell = self.forest.cell(start, end)
                kept = self._worth_drawing([node for node, _ in cell])
                entries = [entry for node in kept for entry in self._entries_of(node)]
                if len(kept) < len(cell):
                    entries.append(Entry("…"))
                row[end] = Stack.of(entries) or None
                edges = (edge for node in kept for edge in self.forest.edges(node)[: len(self.rivals.get(node, [1]))])
                sources = dict.fromkeys(child[:2] for edge in edges if edge.split for child in edge.children)
                links += [((start, end), source) for source in sources]
        columns = ["", *(f"{show(Quoted(word))} {end}" for end, word in enumerate(words, 1))]
        figure = {FEWEST_RULES: "number of rules", _POSTERIORS: "score"}.get(self.lines.measure, "probability")
        caption = f"Each symbol's best way, and its {figure}"
        if not self.entries.is_small:
            caption = f"The leading symbols of each span, with the {figure} of their best way"
        marked = sorted({(node.start, node.end) for node, _ in self.best})
        return Table(caption, columns, rows, marked, order="spans", links=links)

    def _worth_drawing(self, cell: Sequence[Node]) -> list[Node]:
        if self.entries.is_small:
            return list(cell)
        cell = sorted(cell, key=self.lines.value, reverse=self.lines.measure is not FEWEST_RULES)
        return [node for rank, node in enumerate(cell) if rank < _MOST_OF_MANY or node in self._used]

    @cached_property
    def _used(self) -> set[tuple[int, int, int]]:
        return {(node.start, node.end, max(node.symbol, ~node.symbol)) for node, _ in self.best}

    def _entries_of(self, node: Node) -> list[Entry]:
        """Its best way, and in a small chart the closest of those that lost."""
        names = [lines[node].name for lines in (self.scores, self.choices) if node in lines]
        is_winner = node in self._used or any(node == used for used, _ in self.best)
        ways = [self.entries.symbol(node)]
        if self.entries.is_small:
            ways = [self.entries.way(node, edge) for edge in self.forest.edges(node)[: 1 + _MOST_BEATEN]]
        rivals = zip(ways[1:], self.rivals.get(node, [])[1:], strict=False)
        beaten = [Entry(_with_figure(way, rival.value), is_beaten=True) for way, rival in rivals]
        return [Entry(_with_figure(ways[0], self.lines.value(node)), names, is_winner), *beaten]


def _with_figure(way: str, figure: Any) -> str:
    return f"{way}: {figure:.3g}" if isinstance(figure, float) else f"{way}: {show(figure)}"


def _halvings(score: Fraction | float) -> int:
    """Without probabilities, each rule weighs a half."""
    return Fraction(score).denominator.bit_length() - 1
