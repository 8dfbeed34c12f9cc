"""The settings of a network and of its training, and each algorithm's defaults."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from workings.core.errors import UsageError, require_choice, require_range

_TRAINING = {"patience": 4, "dropout": 0.1, "batch_size": 32, "context": 256}
_WORDS = _TRAINING | {"dim": 200, "freeze": False, "word_dropout": 0.2, "epochs": 10, "rate": 1e-3}
_STACK = {"dim": 192, "layers": 3, "distinct_layers": 0, "heads": 4, "hidden": 0}
_PRETRAINING = _TRAINING | _STACK | {"context": 128, "epochs": 0, "batch_size": 16}
ALGORITHMS: dict[str, dict[str, Any]] = {
    "dan": _WORDS | {"layers": 1, "hidden": 200, "word_dropout": 0.5, "dropout": 0.5},
    "rnn": _WORDS | {"layers": 1, "hidden": 128, "cell": "lstm", "bidirectional": True, "epochs": 6, "dropout": 0.4},
    "transformer": _WORDS
    | _STACK
    | {"dim": 200, "layers": 1, "hidden": 256, "epochs": 5, "rate": 3e-4, "dropout": 0.2},
    "bert": _TRAINING | {"freeze": False, "epochs": 2, "rate": 5e-5},
    "causal": _PRETRAINING | {"rate": 2e-3, "dropout": 0.0},
    "masked": _PRETRAINING | {"rate": 1e-3, "mask_rate": 0.15, "mask_split": (0.8, 0.1, 0.1), "left_to_right": False},
}
CELLS = ("elman", "gru", "lstm")
LONGEST_CONTEXT = 1 << 16
_RANGES = {
    "dropout": (0, 0.99),
    "word_dropout": (0, 0.99),
    "mask_rate": (0.001, 1),
    "rate": (0, 1e30),
    "context": (4, LONGEST_CONTEXT),
}


@dataclass(frozen=True)
class Settings:
    """A `hidden` of 0 is four times `dim`. With `distinct_layers`, layer n has the weights of layer n modulo that."""

    algorithm: str
    seed: int
    epochs: int
    rate: float
    batch_size: int
    context: int
    dropout: float
    patience: int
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
    def of(cls, algorithm: str, seed: int, options: dict[str, Any]) -> "Settings":
        given = {name: value for name, value in options.items() if value is not None}
        require_range(0, 2**31, seed=seed)
        for name, value in given.items():
            if name not in ALGORITHMS[algorithm]:
                cure = f"It takes: {', '.join(ALGORITHMS[algorithm]).replace('_', '-')}."
                raise UsageError(f"this network has no setting {name.replace('_', '-')}", cure)
            if name == "cell":
                require_choice(name, value, CELLS)
            elif name == "mask_split":
                if len(value) != 3 or min(value) < 0 or not sum(value):
                    raise UsageError(f"mask-split cannot be {value}", "Give the masked, replaced and kept: 80,10,10.")
                given[name] = tuple(share / sum(value) for share in value)
            elif not isinstance(value, bool):
                require_range(*_RANGES.get(name, (1, 1 << 16)), **{name: value})
        settings = cls(algorithm, seed, **ALGORITHMS[algorithm] | given)
        if settings.dim % settings.heads:
            raise UsageError(
                f"{settings.heads} heads do not divide {settings.dim} dimensions", "Change --heads or --dim."
            )
        return replace(settings, hidden=settings.hidden or 4 * settings.dim)

    def taken(self) -> dict[str, Any]:
        kept = {name: value for name, value in asdict(self).items() if name in ("seed", *ALGORITHMS[self.algorithm])}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in kept.items()
            if value or name != "distinct_layers"
        }
