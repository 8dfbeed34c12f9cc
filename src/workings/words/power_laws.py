"""Power laws, such as those of Zipf and Heaps: fitting one, and drawing it."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.explain.colours import BLUE, ORANGE
from workings.explain.plots import as_svg, new_plot, use_log_scales


class PowerLaw(NamedTuple):
    """The law y = `factor` × x ^ `exponent`. Call it on an array of x."""

    factor: float
    exponent: float

    @classmethod
    def _fit(cls, x: Array, y: Array) -> "PowerLaw | None":
        """By least squares on the logarithms. It takes two points."""
        if len(x) < 2:
            return None
        exponent, intercept = np.polyfit(np.log(x), np.log(y), 1)
        return cls(float(np.exp(intercept)), float(exponent))

    def __call__(self, x: Array) -> Array:
        return self.factor * x.astype(float) ** self.exponent


def law_plot(x: Array, y: Array, law: PowerLaw | None, x_name: str, y_name: str) -> str:
    """The points and the law that was fitted to them, as SVG."""
    with new_plot() as axes:
        axes.plot(x, y, ".", color=BLUE, markersize=4, label="this corpus")
        if law:
            factor = f"{law.factor:,.0f}" if law.factor >= 100 else f"{law.factor:.3g}"
            axes.plot(x, law(x), color=ORANGE, label=f"{y_name} = {factor} × {x_name} ^ {law.exponent:.2f}")
            use_log_scales(axes)
        axes.set(xlabel=x_name, ylabel=y_name)
        axes.legend()
        return as_svg(axes)
