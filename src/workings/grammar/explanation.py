"""The working of a parse: the triangular chart, and the rules of the best tree."""

from typing import Any

from workings.explain.steps import Note, Step, Table
from workings.explain.values import Quoted, Value, show
from workings.grammar.forest import Derivation, Edge, Forest, Node
from workings.grammar.rules import shown

_LONGEST_CHARTED, _MOST_IN_FULL, _MOST_OF_MANY = 12, 6, 2


def chart_steps(forest: Forest, best: Derivation, measure: str | None) -> list[Step]:
    """`measure` names the figures in the cells, if they mean anything. A split is after that many words."""
    words = forest.words
    if len(words) > _LONGEST_CHARTED:
        return [Note(f"The chart is drawn for up to {_LONGEST_CHARTED} words.")]

    def entry(node: Node, figure: Any) -> str:
        edge = forest.edges(node)[0]
        text = _rule(forest, node, edge)
        if edge.split is not None:
            text += f" at {edge.split}"
        if measure:
            text += f": {figure:.3g}" if isinstance(figure, float) else f": {show(figure)}"
        return text

    rows: list[list[Value]] = [[f"from {start}", *[""] * len(words)] for start in range(len(words))]
    sources: list[Any] = []
    marked = []
    used = {(node.start, node.end, forest.name(node.symbol)) for node, _ in best}
    for start, row in enumerate(rows):
        for end in range(start + 1, len(words) + 1):
            cell = forest.cell(start, end)
            kept = [
                (node, figure)
                for rank, (node, figure) in enumerate(cell)
                if len(cell) <= _MOST_IN_FULL or rank < _MOST_OF_MANY or (start, end, forest.name(node.symbol)) in used
            ]
            entries = [entry(node, figure) for node, figure in kept]
            if len(kept) < len(cell):
                entries.append("…")
            row[end] = "; ".join(entries) or None
            children = (child for node, _ in kept for child in forest.edges(node)[0].children)
            sources += [((start, end), child[:2]) for child in children if child[:2] != (start, end)]
            if any(span[:2] == (start, end) for span in used):
                marked.append((start, end))
    caption = "The chart: each symbol's best rule and its split"
    if measure:
        caption += f", with {measure}"
    columns = ["", *(f"{show(Quoted(word))} {end}" for end, word in enumerate(words, 1))]
    return [Table(caption, columns, rows, marked, sources=sources, order="spans")]


def rules_table(forest: Forest, best: Derivation, measure: str) -> Table:
    rows = [(f"{node.start}–{node.end}", _rule(forest, node, edge), edge.split, edge.weight) for node, edge in best]
    return Table("The best tree's rules", ["span", "rule", "split", measure], rows)


def _rule(forest: Forest, node: Node, edge: Edge) -> str:
    children = " ".join(shown(forest.name(child.symbol)) for child in edge.children)
    return f"{shown(forest.name(node.symbol))} → {children or forest.words[node.start]}"
