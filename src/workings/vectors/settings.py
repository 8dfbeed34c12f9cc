"""The options of training word vectors, and the defaults that are fitted to a corpus."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Self, TypedDict

from workings.core import options
from workings.core.common_options import (
    INPUT,
    LOWERCASE,
    SEED,
    THREADS,
    TOKENIZER,
    VOCAB_SIZE,
    ngram_lengths,
    typed_ngram_lengths,
)
from workings.core.errors import UsageError
from workings.core.options import HUGE, UNBOUNDED, Flag, Option, checked, options_of, settled, taken_by
from workings.documents.settings import Reading

if TYPE_CHECKING:
    from collections.abc import Iterable

    from workings.core.arrays import Array
    from workings.core.files import PathLike
    from workings.core.model import Model
    from workings.core.stored import Stored
    from workings.tokenizer.lexicon import UnitsChoice

ALGORITHMS = ("skip-gram", "cbow", "glove", "co-occurrence", "ppmi", "svd")
OBJECTIVES = ("negative-sampling", "hierarchical-softmax", "softmax")
_PREDICTING = ("skip-gram", "cbow")
_DENSE = (*_PREDICTING, "glove", "svd")
_LARGE_CORPUS = 10_000_000  # tokens
_FEWEST_TOKENS_TO_REFINE = 1_000_000
_USUAL_RANGE = (1, 4096)


class AlgorithmOptions(TypedDict, total=False):
    """What the card keeps, where the algorithm takes it."""

    algorithm: Annotated[
        str | None,
        Option(
            "By default `skip-gram`, or that of the vectors to start from.",
            choices=ALGORITHMS,
            other_names={"skipgram": "skip-gram", "cooccurrence": "co-occurrence", "counts": "co-occurrence"},
            noun="vector algorithm",
        ),
    ]
    objective: Annotated[
        str | None,
        Option(
            "How a word is predicted.",
            choices=OBJECTIVES,
            other_names={
                "negative": "negative-sampling",
                "hierarchical": "hierarchical-softmax",
                "full-softmax": "softmax",
            },
            algorithms=dict.fromkeys(_PREDICTING, "negative-sampling"),
        ),
    ]
    dim: Annotated[
        int | None,
        Option(
            "The length of a vector. By default 100, or 200 from 10 million tokens.",
            range=_USUAL_RANGE,
            algorithms=_DENSE,
        ),
    ]
    window: Annotated[
        int | None,
        Option(
            "The farthest that a context can be, within a line. If it is left out from 10 million tokens, skip-gram "
            "takes 2 after a `first_window` of 8, with 5 negatives, a rate of 0.05 and fewer epochs.",
            range=_USUAL_RANGE,
            algorithms=dict.fromkeys(ALGORITHMS, 5) | {"glove": 10},
        ),
    ]
    first_window: Annotated[
        int | None,
        Option(
            "The window in the first quarter of the epochs. A wide one learns topics, and a narrow one after it learns "
            "which words can stand for each other.",
            range=_USUAL_RANGE,
            algorithms=("skip-gram",),
        ),
    ]
    negatives: Annotated[
        int | None,
        Option(
            "Noise words for each pair. By default 5, or 8 from 10 million tokens.",
            range=_USUAL_RANGE,
            algorithms=_PREDICTING,
        ),
    ]
    char_ngrams: Annotated[
        tuple[int, int] | None,
        Option(
            "The shortest and longest character n-grams to learn vectors for too, which give any word a vector. None "
            "by default; 3 to 6 is usual.",
            check=ngram_lengths,
            algorithms=_PREDICTING,
            flag=Flag(parse=typed_ngram_lengths, example="3,6"),
        ),
    ]
    buckets: Annotated[
        int | None,
        Option(
            "How many buckets the character n-grams are hashed into. By default at least four for each distinct "
            "n-gram, up to 2,000,000.",
            range=(1, 100_000_000),
            algorithms=_PREDICTING,
        ),
    ]
    refine: Annotated[
        bool | None,
        Option(
            "After training, add half of each word's context vector, take off the mean, and pull rare words towards "
            "those that are spelled like them. By default from a million tokens.",
            algorithms=("skip-gram",),
            flag=Flag(negative="--no-refine"),
        ),
    ]
    weighting: Annotated[
        str | None,
        Option(
            "How a pair's count falls with its distance.",
            choices=("flat", "linear", "harmonic"),
            algorithms={"co-occurrence": "flat", "ppmi": "flat", "svd": "flat", "glove": "harmonic"},
        ),
    ]
    subsample: Annotated[
        float | None,
        Option(
            "A word of frequency f is kept with probability √(subsample / f), and 0 keeps all. By default 100 / tokens "
            "and at least 3e-5, but 0 for `co-occurrence`, `ppmi` and `svd`.",
            range=(0, 1),
        ),
    ]
    epochs: Annotated[
        int | None,
        Option(
            "Passes over the corpus. By default 10 at 20 million tokens, and from 5 for a large corpus to 50 for a "
            "small one.",
            range=(1, HUGE),
            algorithms=_DENSE,
        ),
    ]
    rate: Annotated[
        float | None,
        Option(
            "The learning rate at the start. With `char_ngrams` it is 0.05 by default.",
            range=(0, HUGE),
            algorithms={"skip-gram": 0.035, "cbow": 0.05, "glove": 0.1},
        ),
    ]
    shift: Annotated[
        float | None,
        Option("PPMI takes log2 of this off each cell.", range=_USUAL_RANGE, algorithms={"ppmi": 1, "svd": 1}),
    ]
    smoothing: Annotated[
        float | None,
        Option("PPMI raises the contexts' counts to this power.", range=(0, 1), algorithms={"ppmi": 0.75, "svd": 0.75}),
    ]
    x_max: Annotated[
        float | None,
        Option(
            "The count from which a pair has full weight. By default 10, or 100 from 100 million tokens.",
            range=(1, HUGE),
            algorithms=("glove",),
        ),
    ]


class Options(AlgorithmOptions, total=False):
    start: Annotated[
        "Model | PathLike | None",
        Option(
            "Vectors to go on from, ours or foreign, or their file. All their words stay. The defaults are then their "
            "settings, half the usual rate and at most five epochs.",
            flag=INPUT,
        ),
    ]
    min_count: Annotated[
        int | None,
        Option("Leave out rarer words. By default 5, and 1 to 3 under 500,000 tokens.", range=(1, UNBOUNDED)),
    ]
    vocab_size: Annotated[int | None, VOCAB_SIZE]
    tokenizer: Annotated["UnitsChoice | None", TOKENIZER]
    lowercase: Annotated[
        bool | None,
        replace(LOWERCASE, help="Put words in lower case. By default, true for `words`, unless `start` has capitals."),
    ]
    seed: Annotated[int, replace(SEED, help="With the same number of threads, the same seed gives the same vectors.")]
    threads: Annotated[int | None, THREADS]


class TrainingOptions(Options, Reading, total=False):
    pass


class Settings(options.Settings):
    """The `AlgorithmOptions` of one run, and its `seed`."""

    @classmethod
    def fitted(cls, algorithm: str, tokens: int, seed: int, given: Mapping[str, Any], *, goes_on: bool = False) -> Self:
        values = settled(AlgorithmOptions, given, algorithm)
        if values["buckets"] and not values["char_ngrams"]:
            raise UsageError("--buckets is for character n-grams", "Give --char-ngrams too, such as 3,6.")
        if values["refine"] and not is_plain_skip_gram(algorithm, values):
            raise UsageError("--refine is for negative sampling without character n-grams", "Leave --refine out.")
        if values["char_ngrams"] and "rate" not in given:
            values["rate"] = 0.05
        epochs = {"svd": 5, "glove": max(fitting_epochs(tokens), 15)}.get(algorithm, fitting_epochs(tokens))
        if values["objective"] == "softmax":
            epochs = min(epochs, 10)
        if goes_on:  # a little new text, passed over often and fast, would undo what the old taught
            epochs = min(epochs, 5)
            if values["rate"] and "rate" not in given:
                values["rate"] /= 2
        if tokens >= _LARGE_CORPUS and is_plain_skip_gram(algorithm, values) and "window" not in given and not goes_on:
            values |= {name: value for name, value in _narrowing(tokens).items() if name not in given}
        by_size = {
            "dim": fitting_dim(tokens),
            "negatives": 8 if tokens >= _LARGE_CORPUS else 5,
            "subsample": fitting_subsample(tokens) if algorithm in (*_PREDICTING, "glove") else 0,
            "epochs": epochs,
            "refine": tokens >= _FEWEST_TOKENS_TO_REFINE and is_plain_skip_gram(algorithm, values) and not goes_on,
            "x_max": 10 if tokens < 100_000_000 else 100,
        }
        values |= {name: value for name, value in by_size.items() if values[name] is None}
        return cls(**values, seed=seed)

    def window_in(self, epoch: int) -> int:
        return int(self.first_window if self.first_window and epoch < self.epochs / 4 else self.window)

    def taken(self) -> dict[str, Any]:
        """Those that affect the result."""
        names = taken_by(AlgorithmOptions, self.algorithm)
        if self.algorithm in _PREDICTING and self.objective != "negative-sampling":
            names.remove("negatives")
        if self.algorithm in _DENSE or self.subsample:
            names.append("seed")
        names = [name for name in names if name not in ("first_window", "refine") or getattr(self, name)]
        taken = {name: getattr(self, name) for name in names if name not in ("char_ngrams", "buckets")}
        return taken | ({"char_ngrams": list(self.char_ngrams)} if self.char_ngrams else {})


def _narrowing(tokens: int) -> dict[str, Any]:
    """Skip-gram's defaults for a large corpus. They were tuned together, so a run with its own window gets none."""
    epochs = max(round(0.7 * fitting_epochs(tokens)), 5)
    return {"first_window": 8, "window": 2, "negatives": 5, "rate": 0.05, "epochs": epochs}


def is_plain_skip_gram(algorithm: str, values: Mapping[str, Any]) -> bool:
    samples_noise = values.get("objective") in (None, "negative-sampling")
    return algorithm == "skip-gram" and samples_noise and not values.get("char_ngrams")


def check_stored(settings: "Stored") -> None:
    """Of a card's settings, those that workings and further training use."""
    settings.choice("algorithm", [*ALGORITHMS, "given"])
    settings.typed({"then": list[str]})
    for name in ("objective", "weighting"):
        if name in settings.facts:
            settings.choice(name, options_of(AlgorithmOptions)[name].choices)
    if settings.facts.get("objective") == "negative-sampling":
        settings.fact("negatives", int)
    numbers = settings.typed({"window": float, "negatives": int, "rate": float, "shift": float, "smoothing": float})
    checked(AlgorithmOptions, numbers)


def require_stable(matrices: "Iterable[Array]", epoch: int, settings: Settings, *, loss_ratio: float = 0) -> None:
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
    return min(max(round(10 * (20e6 / tokens) ** 0.3), 5), 50)
