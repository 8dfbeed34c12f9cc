"""The options of training and using a language model, and each algorithm's defaults."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from workings.core import common_options as common
from workings.core.errors import UsageError
from workings.core.exact import Number, as_written
from workings.core.files import PathLike
from workings.core.options import HUGE, UNBOUNDED, Flag, Option, items, whole_numbers
from workings.documents import settings as documents
from workings.documents.settings import Reading

if TYPE_CHECKING:
    from workings.core.model import Model
    from workings.documents.corpus import Data
    from workings.tokenizer.lexicon import UnitsChoice

ESTIMATORS = (
    "kneser-ney",
    "witten-bell",
    "absolute-discounting",
    "katz",
    "interpolation",
    "add-k",
    "mle",
    "stupid-backoff",
)
NETWORKS = ("transformer", "masked")
MAX_ORDER = 255

ESTIMATOR = Option(
    "`kneser-ney` is interpolated and modified.",
    default="kneser-ney",
    choices=ESTIMATORS,
    other_names={
        "maximum-likelihood": "mle",
        "laplace": "add-k",
        "absolute": "absolute-discounting",
        "katz-backoff": "katz",
        "katz-back-off": "katz",
        "stupid": "stupid-backoff",
        "stupid-back-off": "stupid-backoff",
        "linear-interpolation": "interpolation",
    },
    noun="language-model algorithm",
)
_SMOOTHING = Flag(group="Smoothing")
_counting = partial(Option, algorithms=ESTIMATORS, algorithms_called="n-grams")
_network = partial(Option, flag=common.NETWORK)


def _discount(given: Number) -> Fraction:
    discount = as_written(given, "discount", 0, 1)
    if discount in (0, 1):
        raise UsageError(f"discount cannot be {discount}", "Give a number between 0 and 1.")
    return discount


def _weights(given: Iterable[Number]) -> tuple[Fraction, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise UsageError(f"the weights cannot be {given!r}", "Give a list of numbers.")
    weights = tuple(as_written(weight, "a weight", 0, 1) for weight in given)
    if abs(float(sum(weights)) - 1) > 0.011:
        raise UsageError(f"the weights add up to {float(sum(weights)):g}", "Make them add up to 1, as in 0.7,0.3.")
    return weights


def _mask_split(given: Sequence[float]) -> Sequence[float]:
    if len(given) != 3 or min(given) < 0 or not sum(given):
        raise UsageError(f"mask-split cannot be {given}", "Give the masked, replaced and kept: 80,10,10.")
    return given


def _for_networks(default: object) -> dict[str, object]:
    return dict.fromkeys(NETWORKS, default)


class SmoothingOptions(TypedDict, total=False):
    """Numbers are read as they are written, so that 0.1 is one tenth."""

    k: Annotated[
        Number | None,
        Option(
            "What is added to each count.",
            check=partial(as_written, name="k", low=0, high=1e9),
            algorithms={"add-k": Fraction(1)},
            flag=replace(_SMOOTHING, name="--k", alias="-k"),
        ),
    ]
    discount: Annotated[
        Number | None,
        Option(
            "One fixed discount, between 0 and 1. By default it is estimated from the counts.",
            check=_discount,
            algorithms=("kneser-ney", "absolute-discounting"),
            flag=_SMOOTHING,
        ),
    ]
    redistribute: Annotated[
        str | None,
        Option(
            "Where the discounted counts go: by default, `interpolate`.",
            choices=("interpolate", "back-off", "evenly", "evenly-to-unseen"),
            noun="way to redistribute",
            algorithms=("absolute-discounting",),
            flag=_SMOOTHING,
        ),
    ]
    factor: Annotated[
        Number | None,
        Option(
            "What each step down costs, from 0 to 1.",
            check=partial(as_written, name="factor", low=0, high=1),
            algorithms={"stupid-backoff": Fraction(2, 5)},
            flag=_SMOOTHING,
        ),
    ]
    weights: Annotated[
        Sequence[Number] | None,
        Option(
            "One for each order, the unigrams' first. One more in front is the uniform distribution's. By default EM "
            "fits them.",
            check=_weights,
            algorithms=("interpolation",),
            flag=replace(_SMOOTHING, parse=items, example="0.2,0.3,0.5"),
        ),
    ]


class EstimationOptions(SmoothingOptions, total=False):
    dev: Annotated[
        "Data | None",
        Option(
            "Held-out text, on which the weights of `interpolation` are fitted, or a network's training is stopped.",
            flag=replace(_SMOOTHING, is_input=True),
        ),
    ]


class CountingOptions(TypedDict, total=False):
    """What a table of n-grams settles by itself."""

    order: Annotated[
        int | None,
        _counting(
            "The length of the longest n-grams. By default the number of `weights`, or else 3, 4 from 100,000 tokens, "
            "and 5 from a million.",
            range=(1, MAX_ORDER),
        ),
    ]
    vocab_size: Annotated[
        int | None,
        replace(
            common.VOCAB_SIZE,
            help="Keep only so many of the most frequent words, and count all others as `<unk>`. For a network, the "
            "size of the tokeniser that it trains.",
        ),
    ]
    min_count: Annotated[int | None, _counting("Count rarer words as `<unk>`.", range=(1, UNBOUNDED))]
    vocabulary: Annotated[
        Iterable[str] | PathLike | None,
        _counting("A list or a file of words. All others are counted as `<unk>`.", flag=common.INPUT),
    ]
    prune: Annotated[
        int | Sequence[int] | None,
        _counting(
            "Drop the n-grams that occur at most so often: a count for each order, or one for all from the bigrams up.",
            flag=Flag(parse=partial(whole_numbers, flag="--prune"), example="0,0,1"),
        ),
    ]


class CorpusOptions(CountingOptions, EstimationOptions, total=False):
    tokenizer: Annotated[
        "UnitsChoice | None",
        replace(
            common.TOKENIZER,
            help=f"{common.TOKENIZER.help} A network takes only a `Tokenizer`, and by default trains a byte-level BPE.",
        ),
    ]
    lowercase: Annotated[
        bool | None,
        _counting(
            "Put words in lower case. By default case is kept, unless a given `Words` says otherwise.", flag=None
        ),
    ]
    closed: Annotated[
        bool,
        _counting(
            "Leave `<unk>` out of the vocabulary unless it was counted, as textbooks do. An unknown word then has "
            "probability zero.",
            default=False,
        ),
    ]
    start: Annotated[
        "Model | PathLike | None",
        _counting(
            "A model, or its file, to whose counts those of the corpus are added. The result is that of training on "
            "both texts. Its settings become the defaults.",
            flag=common.INPUT,
        ),
    ]
    seed: Annotated[int, common.SEED]
    threads: Annotated[int | None, common.THREADS]
    scheduler: Annotated[Any, replace(common.SCHEDULER, algorithms=ESTIMATORS, algorithms_called="n-grams")]


class NetworkOptions(TypedDict, total=False):
    dim: Annotated[
        int | None, _network("The length of an embedding.", range=common.NETWORK_SIZES, algorithms=_for_networks(192))
    ]
    layers: Annotated[int | None, replace(common.LAYERS, algorithms=_for_networks(3))]
    distinct_layers: Annotated[int | None, replace(common.DISTINCT_LAYERS, algorithms=NETWORKS)]
    heads: Annotated[int | None, replace(common.HEADS, algorithms=_for_networks(4))]
    hidden: Annotated[
        int | None,
        _network(
            "The width of a layer's feed-forward part. By default, four times `dim`.",
            range=common.NETWORK_SIZES,
            algorithms=NETWORKS,
        ),
    ]
    context: Annotated[int | None, replace(common.CONTEXT, algorithms=_for_networks(128))]
    epochs: Annotated[
        int | None,
        _network("Passes over the corpus. By default, fitted to it.", range=common.NETWORK_SIZES, algorithms=NETWORKS),
    ]
    rate: Annotated[
        float | None,
        _network("The highest learning rate.", range=(0, HUGE), algorithms={"transformer": 2e-3, "masked": 1e-3}),
    ]
    dropout: Annotated[float | None, replace(common.DROPOUT, algorithms={"transformer": 0.0, "masked": 0.1})]
    batch_size: Annotated[int | None, replace(common.BATCH_SIZE, algorithms=_for_networks(16))]
    patience: Annotated[int | None, replace(common.PATIENCE, algorithms=_for_networks(4))]
    mask_rate: Annotated[
        float | None, _network("The share of tokens to predict.", range=(0.001, 1), algorithms={"masked": 0.15})
    ]
    mask_split: Annotated[
        Sequence[float] | None,
        Option(
            "Of the tokens to predict, the shares that are masked, replaced and kept.",
            check=_mask_split,
            algorithms={"masked": (0.8, 0.1, 0.1)},
            flag=replace(
                common.NETWORK,
                parse=lambda text: whole_numbers(text.replace("/", ","), "--mask-split"),
                example="80,10,10",
            ),
        ),
    ]
    left_to_right: Annotated[bool | None, _network("Attend only to earlier tokens.", algorithms={"masked": False})]
    device: Annotated[str | None, replace(common.DEVICE, algorithms=NETWORKS)]
    checkpoint: Annotated[PathLike | None, replace(common.CHECKPOINT, algorithms=NETWORKS)]


class _AnyAlgorithm(TypedDict, total=False):
    algorithm: Annotated[
        str,
        replace(
            ESTIMATOR,
            help=f"{ESTIMATOR.help} The last two are networks, with GPT-2's architecture and with BERT's.",
            choices=(*ESTIMATORS, *NETWORKS),
        ),
    ]


class _AnyEstimator(TypedDict, total=False):
    algorithm: Annotated[str, ESTIMATOR]


class NgramOptions(_AnyEstimator, CorpusOptions, Reading, total=False):
    pass


class Options(_AnyAlgorithm, CorpusOptions, NetworkOptions, total=False):
    pass


class TrainingOptions(Options, Reading, total=False):
    pass


class MixingOptions(TypedDict, total=False):
    dev: Annotated[
        "Data | None",
        Option("Held-out text like that which the mixture is for. EM fits the weights to it.", flag=common.INPUT),
    ]
    weights: Annotated[
        Sequence[Number] | None,
        Option(
            "In place of `dev`: one for each model, in the same order. They add up to 1.",
            check=_weights,
            flag=Flag(parse=items, example="0.7,0.3"),
        ),
    ]
    tokenizer: Annotated[
        "UnitsChoice | None",
        Option("How the text was split of those models whose files do not say, as for `train`.", flag=None),
    ]
    threads: Annotated[int | None, common.THREADS]


class FilterOptions(documents.FilterOptions, total=False):
    by: Annotated[
        str,
        Option(
            "The score. By perplexity, foreign text and gibberish can look fluent.",
            default="bits-per-byte",
            choices=("bits-per-byte", "perplexity"),
            noun="measure",
        ),
    ]
    against: Annotated[
        "Model | PathLike | None",
        Option(
            "A model of general text. The score is then this model's less that one's, as `cross_entropy_difference`: "
            "in bits per byte, or by `perplexity` in bits per token of this model.",
            flag=common.INPUT,
        ),
    ]
    field: Annotated[str | None, Option("Another name for the score's field, which is then the only one added.")]


class CorpusFilterOptions(FilterOptions, Reading, total=False):
    pass


class CountTableOptions(TypedDict, total=False):
    order: Annotated[int, Option("The length of the n-grams.", default=2, range=(1, MAX_ORDER))]
    sort: Annotated[
        str,
        Option(
            "What they are ranked by. `pmi` finds collocations.",
            default="count",
            choices=("count", "pmi"),
            noun="way to sort",
        ),
    ]
    min_count: Annotated[
        int | None,
        Option("Leave out rarer ones. By default 1, but 5 for `pmi`, which flatters the rare.", range=(1, UNBOUNDED)),
    ]
    top: Annotated[int | None, Option("Keep only so many. By default, all.", range=(1, UNBOUNDED))]
    tokenizer: Annotated["UnitsChoice | None", common.TOKENIZER]
    seed: Annotated[int, common.SAMPLE_SEED]
    threads: Annotated[int | None, common.THREADS]


class CorpusCountOptions(CountTableOptions, Reading, total=False):
    pass
