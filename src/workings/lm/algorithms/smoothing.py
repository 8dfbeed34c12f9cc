"""The choice of an estimator and its settings."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from workings.core.exact import as_setting
from workings.core.options import picked, settled
from workings.lm.settings import ESTIMATOR, SmoothingOptions

# Each algorithm's class.
ALGORITHMS = {
    "kneser-ney": "kneser_ney:KneserNey",
    "witten-bell": "witten_bell:WittenBell",
    "absolute-discounting": "absolute:AbsoluteDiscounting",
    "katz": "katz:Katz",
    "interpolation": "interpolation:Interpolation",
    "add-k": "add_k:AddK",
    "mle": "mle:MaximumLikelihood",
    "stupid-backoff": "stupid:StupidBackoff",
}


def canonical(algorithm: str) -> str:
    return ESTIMATOR.checked("algorithm", algorithm)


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
        return cls(algorithm, **settled(SmoothingOptions, options, algorithm))

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Smoothing":
        return cls.of(settings["algorithm"], **picked(SmoothingOptions, settings))

    def settings(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return list(map(as_setting, value))
            return as_setting(value) if isinstance(value, Fraction) else value

        return {name: plain(value) for name, value in vars(self).items() if value is not None}
