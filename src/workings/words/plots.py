"""The laws of Zipf and Heaps, drawn."""

from typing import TYPE_CHECKING

from workings.core.arrays import Array
from workings.explain.plots import BLUE, ORANGE, as_svg, new_plot, use_log_scales

if TYPE_CHECKING:
    from workings.words.statistics import PowerLaw, Statistics


def zipf_plot(statistics: "Statistics") -> str:
    return _law_plot(statistics.ranks, statistics.counts[statistics.ranks - 1], statistics.zipf, "rank", "count")


def heaps_plot(statistics: "Statistics") -> str:
    return _law_plot(statistics.growth[:, 0], statistics.growth[:, 1], statistics.heaps, "tokens", "types")


def _law_plot(x: Array, y: Array, law: "PowerLaw | None", x_name: str, y_name: str) -> str:
    with new_plot() as axes:
        axes.plot(x, y, ".", color=BLUE, markersize=4, label="this corpus")
        if law:
            factor = f"{law.factor:,.0f}" if law.factor >= 100 else f"{law.factor:.3g}"
            axes.plot(x, law(x), color=ORANGE, label=f"{y_name} = {factor} × {x_name} ^ {law.exponent:.2f}")
            use_log_scales(axes)
        axes.set(xlabel=x_name, ylabel=y_name)
        axes.legend()
        return as_svg(axes)
