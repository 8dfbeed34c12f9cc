"""The choice of an estimator and its settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypedDict

from workings.core.errors import UsageError, require_choice
from workings.core.exact import Number, as_setting, as_written

# Each algorithm's class, and the settings that it takes.
ALGORITHMS = {
    "kneser-ney": ("kneser_ney:KneserNey", ["discount"]),
    "witten-bell": ("witten_bell:WittenBell", []),
    "absolute-discounting": ("absolute:AbsoluteDiscounting", ["discount", "redistribute"]),
    "katz": ("katz:Katz", []),
    "interpolation": ("interpolation:Interpolation", ["weights"]),
    "add-k": ("add_k:AddK", ["k"]),
    "mle": ("mle:MaximumLikelihood", []),
    "stupid-backoff": ("stupid:StupidBackoff", ["factor"]),
}
REDISTRIBUTIONS = ("interpolate", "back-off", "evenly", "evenly-to-unseen")
_OTHER_NAMES = {
    "maximum-likelihood": "mle",
    "laplace": "add-k",
    "absolute": "absolute-discounting",
    "katz-backoff": "katz",
    "stupid": "stupid-backoff",
    "linear-interpolation": "interpolation",
}


class SmoothingOptions(TypedDict, total=False):
    k: Number | None
    discount: Number | None
    redistribute: str | None
    factor: Number | None
    weights: Sequence[Number] | None


def canonical(algorithm: str) -> str:
    name = algorithm.lower().replace("_", "-").replace("back-off", "backoff")
    require_choice("language-model algorithm", _OTHER_NAMES.get(name, name), ALGORITHMS)
    return _OTHER_NAMES.get(name, name)


@dataclass(frozen=True)
class Smoothing:
    algorithm: str
    k: Fraction | None = None
    discount: Fraction | None = None
    redistribute: str | None = None
    factor: Fraction | None = None
    weights: tuple[Fraction, ...] | None = None

    @classmethod
    def of(cls, algorithm: str, **options: Any) -> "Smoothing":
        algorithm = canonical(algorithm)
        given = {name: value for name, value in options.items() if value is not None}
        for name, value in given.items():
            if name not in ALGORITHMS[algorithm][1]:
                takers = " or ".join(other for other, (_, settings) in ALGORITHMS.items() if name in settings)
                raise UsageError(f"{algorithm} has no setting {name}", takers and f"It is for --algorithm {takers}.")
            if name == "redistribute":
                require_choice("way to redistribute", value, REDISTRIBUTIONS)
            elif name == "weights":
                given[name] = tuple(as_written(weight, "a weight", 0, 1) for weight in value)
            else:
                given[name] = as_written(value, name, 0, 1e9 if name == "k" else 1)
        if given.get("discount") in (0, 1):
            raise UsageError(f"discount cannot be {given['discount']}", "Give a number between 0 and 1.")
        if abs(sum(given.get("weights", [1])) - 1) > 0.011:
            raise UsageError(f"the weights add up to {float(sum(given['weights'])):g}", "Make them add up to 1.")
        defaults: dict[str, Any] = {"add-k": {"k": Fraction(1)}, "stupid-backoff": {"factor": Fraction(2, 5)}}
        return cls(algorithm, **defaults.get(algorithm, {}) | given)

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Smoothing":
        return cls.of(settings["algorithm"], **{name: settings.get(name) for name in SmoothingOptions.__annotations__})

    def settings(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return list(map(as_setting, value))
            return as_setting(value) if isinstance(value, Fraction) else value

        return {name: plain(value) for name, value in vars(self).items() if value is not None}
