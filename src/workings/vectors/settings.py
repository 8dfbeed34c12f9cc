"""The settings of training, and the defaults that are fitted to a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice, require_range
from workings.core.stored import Stored

OBJECTIVES = ("negative-sampling", "hierarchical-softmax", "softmax")
WEIGHTINGS = ("flat", "linear", "harmonic")
_LARGE_CORPUS = 10_000_000  # tokens
_PREDICTING = ("objective", "dim", "window", "negatives", "subsample", "epochs", "rate", "seed")
_COUNTING = ("window", "weighting", "subsample")
# The settings that each algorithm takes.
ALGORITHMS = {
    "skip-gram": _PREDICTING,
    "cbow": _PREDICTING,
    "glove": (*_COUNTING, "dim", "epochs", "rate", "x_max", "seed"),
    "co-occurrence": _COUNTING,
    "ppmi": (*_COUNTING, "shift", "smoothing"),
    "svd": (*_COUNTING, "shift", "smoothing", "dim", "epochs", "seed"),
}
_USUAL_RANGE = (1, 4096)
_RANGES = {"subsample": (0, 1), "smoothing": (0, 1), "rate": (0, 1e30), "epochs": (1, 1e30), "x_max": (1, 1e30)}
_OTHER_NAMES = {"skipgram": "skip-gram", "cooccurrence": "co-occurrence", "counts": "co-occurrence"}
_OTHER_NAMES |= {"negative": "negative-sampling", "hierarchical": "hierarchical-softmax", "full-softmax": "softmax"}


class Options(TypedDict, total=False):
    objective: str | None
    dim: int | None
    window: int | None
    negatives: int | None
    subsample: float | None
    epochs: int | None
    rate: float | None
    weighting: str | None
    shift: float | None
    smoothing: float | None
    x_max: float | None


@dataclass(frozen=True)
class Settings:
    algorithm: str
    objective: str
    dim: int
    window: int
    negatives: int
    subsample: float
    epochs: int
    rate: float
    weighting: str
    shift: float
    smoothing: float
    x_max: float
    seed: int

    @classmethod
    def fitted(
        cls, algorithm: str, tokens: int, seed: int, given: dict[str, Any], *, goes_on: bool = False
    ) -> "Settings":
        objective = given.get("objective", OBJECTIVES[0])
        is_large = tokens >= _LARGE_CORPUS
        epochs = {"svd": 5, "glove": max(fitting_epochs(tokens), 15)}.get(algorithm, fitting_epochs(tokens))
        defaults: dict[str, Any] = {
            "objective": objective,
            "dim": fitting_dim(tokens),
            "window": 10 if algorithm == "glove" else 5,
            "negatives": 8 if is_large else 5,
            "subsample": fitting_subsample(tokens) if algorithm in ("skip-gram", "cbow", "glove") else 0,
            "epochs": min(epochs, 10) if objective == "softmax" else epochs,
            "rate": {"glove": 0.1, "cbow": 0.05}.get(algorithm, 0.035),
            "weighting": "harmonic" if algorithm == "glove" else "flat",
            "shift": 1,
            "smoothing": 0.75,
            "x_max": 10 if tokens < 100_000_000 else 100,
        }
        if goes_on:  # a little new text, passed over often and fast, would undo what the old taught
            defaults |= {"epochs": min(epochs, 5), "rate": defaults["rate"] / 2}
        return cls(algorithm, **defaults | given, seed=seed)

    def taken(self) -> dict[str, Any]:
        """Those that affect the result."""
        names = ["algorithm", *ALGORITHMS[self.algorithm]]
        if self.subsample:
            names.append("seed")
        return {name: getattr(self, name) for name in names if name != "negatives" or self.objective == OBJECTIVES[0]}


def checked(algorithm: str, options: Any) -> tuple[str, dict[str, Any]]:
    """The algorithm's own name, and the options that were given."""
    algorithm = _OTHER_NAMES.get(algorithm.lower(), algorithm.lower())
    require_choice("vector algorithm", algorithm, ALGORITHMS)
    given: dict[str, Any] = {
        name: _OTHER_NAMES.get(value, value) for name, value in options.items() if value is not None
    }
    if extra := [name for name in given if name not in ALGORITHMS[algorithm]]:
        cure = f"It takes: {', '.join(ALGORITHMS[algorithm]).replace('_', '-')}."
        raise UsageError(f"{algorithm} has no setting {extra[0].replace('_', '-')}", cure)
    require_choice("objective", given.get("objective", OBJECTIVES[0]), OBJECTIVES)
    require_choice("weighting", given.get("weighting", WEIGHTINGS[0]), WEIGHTINGS)
    for name, value in given.items():
        if name not in ("objective", "weighting"):
            require_range(*_RANGES.get(name, _USUAL_RANGE), **{name: value})
    return algorithm, given


def check_stored(settings: Stored) -> None:
    """Of a card's settings, those that workings and further training use."""
    settings.choice("algorithm", [*ALGORITHMS, "given"])
    settings.typed({"then": list[str]})
    for name, choices in (("objective", OBJECTIVES), ("weighting", WEIGHTINGS)):
        if name in settings.facts:
            settings.choice(name, choices)
    if settings.facts.get("objective") == "negative-sampling":
        settings.fact("negatives", int)
    numbers = settings.typed({"window": float, "negatives": int, "rate": float, "shift": float, "smoothing": float})
    for name, value in numbers.items():
        require_range(*_RANGES.get(name, _USUAL_RANGE), **{name: value})


def require_stable(matrices: Iterable[Array], epoch: int, settings: Settings, *, loss_ratio: float = 0) -> None:
    """`loss_ratio` is the epoch's loss over that of a model that knows nothing."""
    if not (loss_ratio < 3 and all(max(matrix.max(), -matrix.min()) < 1e6 for matrix in matrices)):
        raise UsageError(f"training diverged in epoch {epoch + 1}", f"Use a --rate below {settings.rate}.")


def fitting_min_count(tokens: int) -> int:
    for limit, min_count in ((10_000, 1), (100_000, 2), (500_000, 3)):
        if tokens < limit:
            return min_count
    return 5


def fitting_dim(tokens: int) -> int:
    return 100 if tokens < _LARGE_CORPUS else 200


def fitting_subsample(tokens: int) -> float:
    """A word that occurs under a hundred times is never thinned out."""
    return float(f"{min(max(3e-5, 100 / tokens), 1):.1g}")


def fitting_epochs(tokens: int) -> int:
    """A small corpus needs more passes for its vectors to settle."""
    return int(np.clip(round(10 * (20e6 / tokens) ** 0.3), 5, 50))
