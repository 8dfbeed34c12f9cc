"""Plots as SVG whose labels stay text, so that a browser draws every script and nothing is read as a formula."""

import io
import math
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workings.core.files import PathLike, exporting
from workings.core.model import export_format
from workings.core.output_kinds import DRAWINGS, FileKind
from workings.explain.colours import GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from workings.explain.working import Working

FORMATS = {".svg": "svg", ".png": "png", ".html": "html"}

_LEGIBLE_PIXELS = 11
_STYLE: Any = {
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color", "text.color"), GREY),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon", "text.parse_math"), False),
    "font.size": 11,
    "svg.fonttype": "none",
    "svg.hashsalt": "workings",  # the same ids, and so the same bytes, on every run
}


def plot_kind(path: PathLike) -> FileKind:
    return DRAWINGS[export_format(path, None, FORMATS)]


@contextmanager
def new_plot(width: float = 4.8, height: float = 3.3) -> Iterator["Axes"]:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Figure((width, height), layout="constrained").add_subplot()


def use_log_scales(axes: "Axes") -> None:
    from matplotlib.ticker import EngFormatter, NullFormatter

    axes.set(xscale="log", yscale="log")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(EngFormatter(sep=""))
        axis.set_minor_formatter(NullFormatter())


def as_svg(axes: "Axes") -> str:
    """An `<svg>` element. Call it inside the `new_plot` block."""
    text = _saved(axes, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text[text.index(b"<svg") :].decode()


def legible_width(svg: str) -> int:
    """The least width in pixels at which a plot's smallest label can be read."""
    box = re.search(r'viewBox="0 0 ([\d.]+)', svg)
    sizes = re.findall(r'<text style="font(?:-size)?: [^";]*?([\d.]+)px', svg)
    return math.ceil(float(box[1]) * _LEGIBLE_PIXELS / min(map(float, sizes))) if box and sizes else 0


def _saved(axes: "Axes", **options: Any) -> bytes:
    content, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(content, **options)
    return content.getvalue()


def _add_fallback_fonts(axes: "Axes") -> None:
    """Matplotlib's own font lacks many scripts, and it does not look for an installed one that has them."""
    from matplotlib import font_manager
    from matplotlib.text import Text

    figure = axes.get_figure(root=True)
    assert figure
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    missing = {code for text in texts for code in map(ord, text.get_text()) if not usual.get_char_index(code)}
    families = []
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: ("Sans" not in entry.name, entry.name)):
        if missing and (entry.style, entry.weight) == ("normal", 400) and not entry.name.startswith("Last Resort"):
            with suppress(OSError, RuntimeError):  # a font that was removed since Matplotlib listed it
                if found := set(filter(font_manager.get_font(entry.fname).get_char_index, missing)):
                    families.append(entry.name)
                    missing -= found
    for text in texts:
        text.set_fontfamily([*text.get_fontfamily(), *families])


@dataclass(frozen=True)
class Plot:
    """A plot, which draws itself in a notebook.

    Attributes
    ----------
    title
        That of its page.
    draw
        A function that draws it on Matplotlib's axes.
    width, height
        In inches.
    """

    title: str
    draw: Callable[["Axes"], None]
    width: float
    height: float

    def svg(self) -> str:
        """Give it as an `<svg>` element, whose labels stay text."""
        with new_plot(self.width, self.height) as axes:
            self.draw(axes)
            return as_svg(axes)

    def png(self) -> bytes:
        """Give the bytes of a PNG file."""
        with new_plot(self.width, self.height) as axes:
            self.draw(axes)
            _add_fallback_fonts(axes)
            return _saved(axes, format="png", dpi=160, metadata={"Software": None})

    def save(self, path: PathLike, *, above: str = "") -> None:
        """Write it to a file.

        Parameters
        ----------
        path
            A name that ends in .svg, .png or .html.
        above
            On a page, HTML that comes before the plot.
        """
        from workings.explain.html import page

        format = export_format(path, None, FORMATS)
        with exporting(path, DRAWINGS[format]) as file:
            if format == "png":
                file.write(self.png())
            else:
                file.write((self.svg() if format == "svg" else page(self.title, above + self.svg())).encode())

    def _repr_html_(self) -> str:
        return self.svg()


def side_by_side(title: str, plots: Sequence[Plot]) -> Plot:
    """One plot of several, each at about its own size, with their tops in line."""
    height = max(plot.height for plot in plots)

    def draw(axes: "Axes") -> None:
        figure, area = axes.figure, axes.get_subplotspec()
        assert area
        axes.set_visible(False)
        columns = area.subgridspec(1, len(plots), width_ratios=[plot.width for plot in plots])
        for number, plot in enumerate(plots):
            part = figure.add_subfigure(columns[number], facecolor="none")
            rows = part.add_gridspec(2, 1, height_ratios=[plot.height, height - plot.height + 0.01])
            plot.draw(part.add_subfigure(rows[0], facecolor="none").add_subplot())

    return Plot(title, draw, sum(plot.width for plot in plots), height)


class Plotted(ABC):
    """Results that have both a table and a plot."""

    @abstractmethod
    def working(self) -> "Working": ...

    @abstractmethod
    def plot(self) -> Plot: ...

    def save(self, path: PathLike) -> None:
        """Write the plot to a file.

        Parameters
        ----------
        path
            A name that ends in .svg or .png, or in .html for a page that has the table too.
        """
        self.plot().save(path, above=self.working()._repr_html_())

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_() + self.plot().svg()
