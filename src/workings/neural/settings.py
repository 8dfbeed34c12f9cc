"""The settings of a network and of its training. Its family declares them, with their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from workings.classifier import settings as classifier
from workings.core.errors import UsageError, require_range
from workings.core.options import settled, taken_by
from workings.lm import settings as lm

# Each network's declaration, and its algorithm's name there.
_DECLARED: dict[str, tuple[Any, str]] = {
    **{name: (classifier.Options, name) for name in classifier.NETWORKS},
    "causal": (lm.Options, "transformer"),
    "masked": (lm.Options, "masked"),
}


@dataclass(frozen=True)
class Settings:
    """What a network does not take is empty. With `distinct_layers`, layer n has the weights of layer n modulo that."""

    algorithm: str
    seed: int
    rate: float
    batch_size: int
    context: int
    dropout: float
    patience: int
    epochs: int = 0
    dim: int = 0
    hidden: int = 0
    layers: int = 0
    distinct_layers: int = 0
    heads: int = 1
    cell: str = ""
    bidirectional: bool = False
    freeze: bool = False
    word_dropout: float = 0
    mask_rate: float = 0
    mask_split: tuple[float, ...] = ()
    left_to_right: bool = False

    @classmethod
    def of(cls, algorithm: str, seed: int, given: Mapping[str, Any]) -> "Settings":
        require_range(0, 2**31, seed=seed)
        declaration, declared_as = _DECLARED[algorithm]
        values = settled(declaration, {**given, "seed": seed}, declared_as)
        if split := values.get("mask_split"):
            values["mask_split"] = tuple(share / sum(split) for share in split)
        settings = cls(algorithm, **{name: values[name] for name in names_of(algorithm) if values[name] is not None})
        if settings.dim % settings.heads:
            raise UsageError(
                f"{settings.heads} heads do not divide {settings.dim} dimensions", "Change --heads or --dim."
            )
        return replace(settings, hidden=settings.hidden or 4 * settings.dim)

    def taken(self) -> dict[str, Any]:
        kept = {name: getattr(self, name) for name in names_of(self.algorithm)}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in kept.items()
            if value or name != "distinct_layers"
        }


def names_of(algorithm: str) -> list[str]:
    """Of the settings that this network takes."""
    taken = taken_by(*_DECLARED[algorithm])
    return [field.name for field in fields(Settings) if field.name in taken and field.name != "algorithm"]
