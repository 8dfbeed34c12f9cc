"""The working of a parse: the triangular chart, and the rules of the best tree."""

from typing import Any

from workings.explain.values import Quoted, Value, show
from workings.explain.working import Note, Step, Table
from workings.grammar.forest import Derivation, Edge, Forest, Node
from workings.grammar.rules import shown

_LONGEST_CHARTED, _MOST_IN_FULL, _MOST_OF_MANY = 12, 6, 2


def chart_steps(forest: Forest, best: Derivation, measure: str | None) -> list[Step]:
    """`measure` names the figures in the cells, if they mean anything. A split is after that many words."""
    words, used, marked = forest.words, {(node.start, node.end, forest.name(node.symbol)) for node, _ in best}, []
    if len(words) > _LONGEST_CHARTED:
        return [Note(f"The chart is drawn for up to {_LONGEST_CHARTED} words.")]

    def entry(node: Node, figure: Any) -> str:
        edge = forest.edges(node)[0]
        number = f": {figure:.3g}" if isinstance(figure, float) else f": {show(figure)}"
        return (
            _rule(forest, node, edge)
            + (f" at {edge.children[0].end}" if len(edge.children) > 1 else "")
            + number * bool(measure)
        )

    rows: list[list[Value]] = [[f"from {start}", *[""] * len(words)] for start in range(len(words))]
    sources: list[Any] = []
    for start, row in enumerate(rows):
        for end in range(start + 1, len(words) + 1):
            cell = forest.cell(start, end)
            kept = [
                (n, f)
                for rank, (n, f) in enumerate(cell)
                if len(cell) <= _MOST_IN_FULL or rank < _MOST_OF_MANY or (start, end, forest.name(n.symbol)) in used
            ]
            row[end] = "; ".join([*(entry(*found) for found in kept), *["…"] * (len(kept) < len(cell))]) or None
            sources += [
                ((start, end), child[:2])
                for node, _ in kept
                for child in forest.edges(node)[0].children
                if child[:2] != (start, end)
            ]
            marked += [(start, end)] * any(span[:2] == (start, end) for span in used)
    caption = "The chart: each symbol's best rule and its split" + f", with {measure}" * bool(measure)
    return [
        Table(
            caption,
            ["", *(f"{show(Quoted(word))} {end}" for end, word in enumerate(words, 1))],
            rows,
            marked,
            sources=sources,
            order="spans",
        )
    ]


def rules_table(forest: Forest, best: Derivation, measure: str) -> Table:
    rows = [
        (
            f"{node.start}–{node.end}",
            _rule(forest, node, edge),
            edge.children[0].end if len(edge.children) > 1 else None,
            edge.weight,
        )
        for node, edge in best
    ]
    return Table("The best tree's rules", ["span", "rule", "split", measure], rows)


def _rule(forest: Forest, node: Node, edge: Edge) -> str:
    children = " ".join(shown(forest.name(child.symbol)) for child in edge.children)
    return f"{shown(forest.name(node.symbol))} → {children or forest.words[node.start]}"
