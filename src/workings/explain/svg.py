"""Trees and arcs as SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len

from workings.core.errors import UsageError
from workings.explain.layout import arc_heights
from workings.explain.steps import Arcs, Section, Step, Tree
from workings.explain.values import show
from workings.explain.working import Working

_LETTER_WIDTH, _LEVEL_HEIGHT, _ARC_HEIGHT = 8.5, 46, 22
_NOTE = 'font-size="11" font-style="italic"'
# In points: the room on a page, and the usual and the smallest legible size of a drawing's unit.
_PAGE_WIDTH, _PAGE_HEIGHT, _USUAL_UNIT, _SMALLEST_UNIT = 490, 600, 0.7, 0.45


class Label(NamedTuple):
    """Placed by the middle of its baseline."""

    x: float
    y: float
    text: str
    is_note: bool = False


@dataclass(frozen=True)
class Drawing:
    strokes: Sequence[str]
    labels: Sequence[Label]
    width: float
    height: float

    def shapes(self) -> str:
        return "".join([*self.strokes, *map(_text, self.labels)])

    def mirrored(self) -> "Drawing":
        strokes = f'<g transform="matrix(-1 0 0 1 {self.width:.0f} 0)">{"".join(self.strokes)}</g>'
        labels = [label._replace(x=self.width - label.x) for label in self.labels]
        return Drawing([strokes], labels, self.width, self.height)

    def points_to_a_unit(self) -> float | None:
        """The scale at which it fits a page. None if it could not be read at that."""
        unit = min(_USUAL_UNIT, _PAGE_WIDTH / self.width, _PAGE_HEIGHT / self.height)
        return unit if unit >= _SMALLEST_UNIT else None


def render(working: Working) -> str:
    """The working's trees, one above another."""
    drawings = list(map(drawing, _drawn(working.steps)))
    if not drawings:
        raise UsageError("this working has no tree to draw", "Save it as .html.")
    tops = list(accumulate((each.height + 16 for each in drawings), initial=0))
    groups = (
        f'<g transform="translate(0 {top:.0f})">{each.shapes()}</g>' for each, top in zip(drawings, tops, strict=False)
    )
    return document("".join(groups), max(each.width for each in drawings), tops[-1]) + "\n"


def drawing(step: Tree | Arcs) -> Drawing:
    return _tree(step) if isinstance(step, Tree) else _arcs(step)


def picture(step: Tree | Arcs, *, from_the_right: bool = False) -> str:
    drawn = drawing(step).mirrored() if from_the_right else drawing(step)
    return document(drawn.shapes(), drawn.width, drawn.height, name=_in_words(step))


def _in_words(step: Tree | Arcs) -> str:
    """For a reader who cannot see it."""
    if isinstance(step, Tree):
        return f"A tree: {_in_brackets(step)}"
    words = ["the root", *step.words]
    arcs = zip(step.words, step.labels, step.heads, strict=True)
    return "A dependency tree: " + "; ".join(f"{word}, {label} of {words[head]}" for word, label, head in arcs)


def _in_brackets(tree: Tree) -> str:
    return f"({tree.label} {' '.join(map(_in_brackets, tree.children))})" if tree.children else tree.label


def _drawn(steps: Sequence[Step]) -> Iterator[Tree | Arcs]:
    for step in steps:
        if isinstance(step, Section):
            yield from _drawn(step.steps)
        elif isinstance(step, Tree | Arcs):
            yield step


def document(shapes: str, width: float, height: float, *, name: str = "") -> str:
    label = f' aria-label="{escape(show(name))}"' if name else ""
    style = (
        'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" fill="currentColor" text-anchor="middle"'
    )
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" role="img"{label} {size} {style}>{shapes}</svg>'


def _text(label: Label) -> str:
    style = _NOTE if label.is_note else ""
    return f'<text x="{label.x:.0f}" y="{label.y:.0f}" {style}>{escape(show(label.text))}</text>'


def _line(path: str) -> str:
    return f'<path d="{path}" fill="none" stroke="currentColor" stroke-opacity="0.6"/>'


def _width(label: str, *notes: str) -> float:
    return max(cell_len(show(label)), *(0.8 * cell_len(show(note)) for note in notes)) * _LETTER_WIDTH + 14


def _tree(tree: Tree) -> Drawing:
    strokes, labels, widths = list[str](), list[Label](), dict[int, float]()

    def measure(node: Tree) -> float:
        widths[id(node)] = max(_width(node.label, node.note), sum(map(measure, node.children)))
        return widths[id(node)]

    def place(node: Tree, left: float, y: float) -> float:
        """Draw the node and all below it, and return the height reached."""
        x, bottom = left + widths[id(node)] / 2, y
        labels.append(Label(x, y, node.label))
        if node.note:
            labels.append(Label(x, y + 13, node.note, is_note=True))
        left = x - sum(widths[id(child)] for child in node.children) / 2
        for child in node.children:
            start = y + (17 if node.note else 6)
            strokes.append(_line(f"M{x:.0f} {start}L{left + widths[id(child)] / 2:.0f} {y + _LEVEL_HEIGHT - 14}"))
            bottom = max(bottom, place(child, left, y + _LEVEL_HEIGHT))
            left += widths[id(child)]
        return bottom

    width, height = measure(tree), place(tree, 0, 16) + 20
    return Drawing(strokes, labels, width, height)


def _arcs(arcs: Arcs) -> Drawing:
    widths, heights = (
        [max(_width(*cell), 40) for cell in zip(arcs.words, arcs.tags, arcs.labels, strict=True)],
        arc_heights(arcs.heads),
    )
    edges, base = list(accumulate(widths, initial=0)), _ARC_HEIGHT * (max(heights) + 1)
    strokes, labels = list[str](), list[Label]()
    middles = [edge + width / 2 for edge, width in zip(edges, widths, strict=False)]
    for n, (x, head) in enumerate(zip(middles, arcs.heads, strict=True)):
        y, way = base - _ARC_HEIGHT * heights[n], 1 if head <= n else -1
        start = middles[head - 1] + way * (4 + 10 / heights[n]) if head else x
        bends = (
            f"M{start:.0f} {base}V{y + 6}q0 -6 {6 * way} -6H{x - 6 * way:.0f}q{6 * way} 0 {6 * way} 6"
            if head
            else f"M{x:.0f} {y}"
        )
        strokes += [_line(f"{bends}V{base}"), f'<path d="M{x:.0f} {base + 1}l-3 -7h6z"/>']
        labels += [
            Label((start + x) / 2, y - 3, arcs.labels[n], is_note=True),
            Label(x, base + 17, arcs.words[n]),
            Label(x, base + 33, arcs.tags[n], is_note=True),
        ]
    return Drawing(strokes, labels, edges[-1], base + 40)
