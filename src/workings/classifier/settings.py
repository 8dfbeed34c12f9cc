"""The settings of a classifier, and each algorithm's defaults."""

from dataclasses import dataclass, fields
from typing import Any, TypedDict

from workings.core.errors import UsageError, require_choice, require_range
from workings.core.stored import Stored

WEIGHTINGS = ("counts", "presence", "tfidf", "mean")
_STEPPING = {"bias": True, "shuffle": True}
# Each algorithm's settings, with their defaults.
ALGORITHMS: dict[str, dict[str, Any]] = {
    "svm": {"order": 2, "weighting": "tfidf", "penalty": 1.0, "epochs": 50, **_STEPPING},
    "logistic": {
        "order": 2,
        "weighting": "tfidf",
        "penalty": 0.05,
        "optimizer": None,
        "epochs": 20,
        "rate": 1.0,
        **_STEPPING,
    },
    "naive-bayes": {"order": 1, "weighting": "counts", "alpha": 1.0},
    "perceptron": {"order": 1, "weighting": "counts", "epochs": 10, "average": True, "multiclass": False, **_STEPPING},
    "cbow": {"order": 1, "weighting": "mean", "dim": 64, "epochs": None, "rate": 0.3, **_STEPPING},
}
NETWORKS = ("dan", "rnn", "transformer", "bert")
_OTHER_NAMES = {
    "nb": "naive-bayes",
    "logistic-regression": "logistic",
    "averaged-perceptron": "perceptron",
    "tf-idf": "tfidf",
}


class Options(TypedDict, total=False):
    order: int | None
    char_ngrams: tuple[int, int] | None
    weighting: str | None
    penalty: float | None
    alpha: float | None
    optimizer: str | None
    epochs: int | None
    rate: float | None
    dim: int | None
    bias: bool | None
    shuffle: bool | None
    average: bool | None
    multiclass: bool | None


class NetworkOptions(TypedDict, total=False):
    base: Any
    vectors: Any
    dev: Any
    freeze: bool | None
    cell: str | None
    bidirectional: bool | None
    layers: int | None
    distinct_layers: int | None
    heads: int | None
    hidden: int | None
    context: int | None
    dropout: float | None
    word_dropout: float | None
    batch_size: int | None
    patience: int | None
    device: str | None
    checkpoint: Any


@dataclass(frozen=True)
class Settings:
    algorithm: str
    seed: int
    order: int
    weighting: str
    char_ngrams: tuple[int, int] | None = None
    penalty: float = 0
    alpha: float = 0
    optimizer: str = ""
    epochs: int = 0
    rate: float = 0
    dim: int = 0
    bias: bool = True
    shuffle: bool = True
    average: bool = False
    multiclass: bool = False

    @classmethod
    def of(cls, algorithm: str, seed: int, given: dict[str, Any]) -> "Settings":
        """A default of None is left for the size of the data to settle."""
        values = {name: value for name, value in (ALGORITHMS[algorithm] | given).items() if value is not None}
        return cls(algorithm, seed, **values)

    def taken(self) -> dict[str, Any]:
        names = {"algorithm", "seed", *ALGORITHMS[self.algorithm]}
        if self.optimizer == "lbfgs":
            names -= {"epochs", "rate", "shuffle"}
        taken = {field.name: getattr(self, field.name) for field in fields(self) if field.name in names}
        return taken | ({"char_ngrams": list(self.char_ngrams)} if self.char_ngrams else {})


def checked(algorithm: str | None, options: Any) -> tuple[str | None, dict[str, Any]]:
    """The algorithm's own name, or None if it is to be chosen; and the options that were given."""
    if algorithm in (None, "auto"):
        algorithm = None
    else:
        spelled = str(algorithm).lower()
        algorithm = _OTHER_NAMES.get(spelled, spelled)
    require_choice("classifier algorithm", algorithm or "svm", [*ALGORITHMS, *NETWORKS])
    given = dict(options)
    for name, value in given.items():
        if name not in ("order", "char_ngrams", "weighting", *ALGORITHMS.get(algorithm or "", ())):
            cause = f"{algorithm or 'the automatic choice'} has no setting {name.replace('_', '-')}"
            raise UsageError(cause, _who_takes(name))
        if name == "weighting":
            given[name] = _OTHER_NAMES.get(value, value)
            require_choice(name, given[name], WEIGHTINGS)
        elif name == "optimizer":
            require_choice(name, value, ("lbfgs", "sgd"))
        elif name == "char_ngrams":
            given[name] = tuple(value)
            if len(value) != 2 or not 1 <= value[0] <= value[1] <= 10:
                raise UsageError(f"char-ngrams cannot be {value}", "Give the shortest and the longest, such as 2,5.")
        else:
            ranges = {"order": (0 if "char_ngrams" in given else 1, 10), "epochs": (1, 1e6), "dim": (1, 4096)}
            require_range(*ranges.get(name, (0, 1e30)), **{name: value})
    return algorithm, given


def check_types(settings: Stored) -> None:
    """Of a saved model's settings, from which cross-validation trains again. Their ranges are checked then."""
    whole_numbers = ("seed", "order", "epochs", "dim", "layers", "heads", "hidden", "context", "batch_size")
    numbers = ("penalty", "alpha", "rate", "min_count", "vocab_size", "dropout", "word_dropout", "patience")
    kinds: dict[str, Any] = {"weighting": str, "optimizer": str, "cell": str, "char_ngrams": tuple[int, int]}
    kinds |= dict.fromkeys(("bias", "shuffle", "average", "multiclass", "freeze", "bidirectional"), bool | float)
    settings.typed(kinds | dict.fromkeys(whole_numbers, int) | dict.fromkeys(numbers, float))


def those_set(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value}


def _who_takes(name: str) -> str:
    if name in NetworkOptions.__annotations__:
        return f"It is for --algorithm {', '.join(NETWORKS)}."
    takers = [algorithm for algorithm, settings in ALGORITHMS.items() if name in settings]
    return f"It is for --algorithm {' or '.join(takers)}." if takers else "Check its spelling."
