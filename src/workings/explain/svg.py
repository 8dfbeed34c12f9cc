"""Trees and arcs as SVG."""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import accumulate

from rich.cells import cell_len

from workings.core.errors import UsageError
from workings.explain.layout import arc_heights
from workings.explain.steps import Arcs, Section, Step, Tree
from workings.explain.values import show
from workings.explain.working import Working

_LETTER_WIDTH, _LEVEL_HEIGHT, _ARC_HEIGHT = 8.5, 46, 22
_NOTE = 'font-size="11" fill-opacity="0.7"'


def render(working: Working) -> str:
    """The working's trees, one above another."""
    drawings = [_tree(step) if isinstance(step, Tree) else _arcs(step) for step in _drawn(working.steps)]
    if not drawings:
        raise UsageError("this working has no tree to draw", "Save it as .html.")
    tops = list(accumulate((height + 16 for *_, height in drawings), initial=0))
    groups = (
        f'<g transform="translate(0 {top:.0f})">{shapes}</g>' for (shapes, *_), top in zip(drawings, tops, strict=False)
    )
    return _picture("".join(groups), max(width for _, width, _ in drawings), tops[-1]) + "\n"


def picture(step: Tree | Arcs) -> str:
    return _picture(*(_tree(step) if isinstance(step, Tree) else _arcs(step)))


def _drawn(steps: Sequence[Step]) -> Iterator[Tree | Arcs]:
    for step in steps:
        if isinstance(step, Section):
            yield from _drawn(step.steps)
        elif isinstance(step, Tree | Arcs):
            yield step


def _picture(shapes: str, width: float, height: float) -> str:
    style = (
        'font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14" fill="currentColor" text-anchor="middle"'
    )
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>{shapes}</svg>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(show(text))}</text>'


def _line(path: str) -> str:
    return f'<path d="{path}" fill="none" stroke="currentColor" stroke-opacity="0.5"/>'


def _width(label: str, *notes: str) -> float:
    return max(cell_len(show(label)), *(0.8 * cell_len(show(note)) for note in notes)) * _LETTER_WIDTH + 14


def _tree(tree: Tree) -> tuple[str, float, float]:
    shapes, widths = list[str](), dict[int, float]()

    def measure(node: Tree) -> float:
        widths[id(node)] = max(_width(node.label, node.note), sum(map(measure, node.children)))
        return widths[id(node)]

    def place(node: Tree, left: float, y: float) -> float:
        """Draw the node and all below it, and return the height reached."""
        x, bottom = left + widths[id(node)] / 2, y
        shapes.extend([_text(x, y, node.label), *[_text(x, y + 13, node.note, _NOTE)] * bool(node.note)])
        left = x - sum(widths[id(child)] for child in node.children) / 2
        for child in node.children:
            start = y + (17 if node.note else 6)
            shapes.append(_line(f"M{x:.0f} {start}L{left + widths[id(child)] / 2:.0f} {y + _LEVEL_HEIGHT - 14}"))
            bottom = max(bottom, place(child, left, y + _LEVEL_HEIGHT))
            left += widths[id(child)]
        return bottom

    width, height = measure(tree), place(tree, 0, 16) + 20
    return "".join(shapes), width, height


def _arcs(arcs: Arcs) -> tuple[str, float, float]:
    widths, heights = (
        [max(_width(*cell), 40) for cell in zip(arcs.words, arcs.tags, arcs.labels, strict=True)],
        arc_heights(arcs.heads),
    )
    edges, base, shapes = list(accumulate(widths, initial=0)), _ARC_HEIGHT * (max(heights) + 1), []
    middles = [edge + width / 2 for edge, width in zip(edges, widths, strict=False)]
    for n, (x, head) in enumerate(zip(middles, arcs.heads, strict=True)):
        y, way = base - _ARC_HEIGHT * heights[n], 1 if head <= n else -1
        start = middles[head - 1] + way * (4 + 10 / heights[n]) if head else x
        bends = (
            f"M{start:.0f} {base}V{y + 6}q0 -6 {6 * way} -6H{x - 6 * way:.0f}q{6 * way} 0 {6 * way} 6"
            if head
            else f"M{x:.0f} {y}"
        )
        shapes += [
            _line(f"{bends}V{base}"),
            f'<path d="M{x:.0f} {base + 1}l-3 -7h6z"/>',
            _text((start + x) / 2, y - 3, arcs.labels[n], _NOTE),
        ]
        shapes += [_text(x, base + 17, arcs.words[n]), _text(x, base + 33, arcs.tags[n], _NOTE)]
    return "".join(shapes), edges[-1], base + 40
