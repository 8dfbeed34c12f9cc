"""Estimators and orders side by side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from workings.core.errors import UsageError
from workings.core.options import taken_by
from workings.core.progress import log
from workings.documents.chunk import map_chunks
from workings.documents.corpus import Data
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain.colours import PALETTE
from workings.explain.plots import Plot, Plotted
from workings.explain.steps import Note, Step, Table
from workings.explain.working import Working
from workings.lm.algorithms.smoothing import ALGORITHMS, canonical
from workings.lm.evaluation import Perplexity, overall
from workings.lm.language_model import LanguageModel
from workings.lm.settings import SmoothingOptions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NOT_NORMALIZED = "stupid-backoff"


@dataclass(frozen=True)
class Comparison(Plotted):
    """Estimators and orders side by side: `results[algorithm, order]` is a Perplexity."""

    results: dict[tuple[str, int], Perplexity]

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each estimator and order, as pandas takes them."""
        return [{"algorithm": name, "order": order, **result} for (name, order), result in self.results.items()]

    def working(self) -> Working:
        """Give the figures as a table, with the best marked."""
        columns = ("algorithm", "order", "perplexity", "without unknown", "entropy", "bits per byte")
        rows: list[Any] = [(*key, *list(result.values())[:4]) for key, result in self.results.items()]
        fair = [place for place, row in enumerate(rows) if row[0] != _NOT_NORMALIZED]
        best = [(min(fair, key=lambda place: rows[place][3]), 3)] if fair else []
        steps: list[Step] = [Table("", columns, rows, best)]
        if any(result.unknown for result in self.results.values()):
            steps.append(Note("Estimators differ in what they set aside for <unk>, so compare them without it."))
        if len(fair) < len(rows):
            steps.append(Note("The scores of stupid-backoff do not add up to 1, so its figures are not perplexities."))
        return Working("Perplexity by estimator and order", self.to_records(), steps)

    def plot(self) -> Plot:
        """Draw each estimator's perplexity of known tokens against the order."""
        return Plot("Perplexity by estimator and order", self._draw, 7.5, 4.2)

    def _draw(self, axes: "Axes") -> None:
        from matplotlib.ticker import LogLocator, NullFormatter

        known = {key: result.perplexity_without_unknown for key, result in self.results.items()}
        for name, colour in zip(dict.fromkeys(name for name, _ in self.results), PALETTE, strict=False):
            orders, values = np.array([(k, value) for (a, k), value in known.items() if a == name]).T
            label = f"{name} (infinite)" if np.isinf(values).all() else name
            style = ":" if name == _NOT_NORMALIZED else "-"
            axes.plot(orders, np.where(np.isinf(values), np.nan, values), f"o{style}", color=colour, label=label)
        ticks = sorted({order for _, order in self.results})
        axes.set(xlabel="order", ylabel="perplexity of known tokens", xticks=ticks)
        if np.isfinite(list(known.values())).any():
            axes.set_yscale("log")
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
            axes.yaxis.set_major_formatter("{x:,.0f}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def compare(
    reestimate: Callable[..., LanguageModel],
    data: Data | CachedCorpus,
    algorithms: Sequence[str],
    orders: Sequence[int],
    options: Mapping[str, Any],
    *,
    dev: Data | None,
    unwrap: bool,
    threads: int | None,
) -> Comparison:
    """Measure what `reestimate` gives for each algorithm and order. With no `algorithms`, all that it allows."""
    text = CachedCorpus(TrainingText(data, "Reading", unwrap=unwrap))
    held_out = None if dev is None else CachedCorpus(TrainingText(dev, "Reading", unwrap=unwrap))
    results = {}
    for name in map(canonical, algorithms or ALGORITHMS):
        taken = {setting: value for setting, value in options.items() if setting in taken_by(SmoothingOptions, name)}
        if name == "interpolation":
            taken["dev"] = held_out
        try:
            for order in orders:
                model = reestimate(name, order, **taken)
                results[name, order] = overall(map_chunks(model._score_chunk, text, threads))
        except UsageError as error:
            if algorithms or not results:
                raise
            log.warning("Left out %s: %s. %s", name, error.cause, error.cure)
    return Comparison(results)
