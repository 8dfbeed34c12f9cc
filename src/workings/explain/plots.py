"""Plots as SVG whose labels stay text, so that a browser draws every script and nothing is read as a formula."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE, GREY = "#3b78d8", "#e0782f", "#808690"
PALETTE = (BLUE, ORANGE, "#2f9e62", "#c4519e", "#8a6fdc", "#b39316", "#1fa0ad", "#d85555")

_STYLE: Any = {
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color", "text.color"), GREY),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon", "text.parse_math"), False),
    "font.size": 10,
    "svg.fonttype": "none",
    "svg.hashsalt": "workings",  # the same ids, and so the same bytes, on every run
}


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
    text, figure = io.StringIO(), axes.get_figure(root=True)
    assert figure
    figure.savefig(text, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
