"""The options of asking, judging, repairing and drawing word vectors."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import INPUT, SEED
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import ENCODING

if TYPE_CHECKING:
    from workings.documents.word_lists import Groups

METRICS = ("cosine", "dot", "euclidean")
ANALOGY_CANDIDATES = 30_000
# Each working, and the fewest and most words that it takes.
WORKINGS = {
    "cosine": (1, 2),
    "analogy": (3, 3),
    "odd-one-out": (3, 50),
    "lookup": (1, 1),
    "contexts": (1, 50),
    "ppmi": (2, 2),
    "step": (2, 50),
    "embed": (0, UNBOUNDED),
}
_WEIGHTS = (0.001, 1000)


class NeighborOptions(TypedDict, total=False):
    metric: Annotated[str, Option("How nearness is measured.", default="cosine", choices=METRICS)]


class EvaluationOptions(TypedDict, total=False):
    candidates: Annotated[
        int,
        Option(
            "An analogy is answered from only so many of the most frequent words.",
            default=ANALOGY_CANDIDATES,
            range=(1, UNBOUNDED),
        ),
    ]
    encoding: Annotated[str, ENCODING]


class EmbeddingOptions(TypedDict, total=False):
    weighting: Annotated[
        str | None,
        Option(
            "How much each word counts in a text's vector. By default `inverse-frequency`, or `equal` if the vectors "
            "come without counts.",
            choices=("inverse-frequency", "equal"),
        ),
    ]


class WorkingOptions(EmbeddingOptions, total=False):
    show: Annotated[
        str | None,
        Option(
            "`cosine` is of two words, or of one and its nearest; `lookup`, a vector as a one-hot product or as the "
            "mean of its n-grams; `contexts`, what the words predict; `ppmi`, a cell from its counts; `step`, one of "
            "the gradient, from the other words to the last; `embed`, each word's share in a text's vector. By default "
            "`cosine` for up to two words, `analogy` for three, and `odd-one-out` for more.",
            choices=WORKINGS,
            noun="working",
        ),
    ]
    noise: Annotated[
        Sequence[str],
        Option(
            "For `step`: the noise words. By default they are drawn, if the objective needs any.",
            default=(),
            flag=Flag(is_repeated=True),
        ),
    ]
    rate: Annotated[
        float | None,
        Option("For `step`: the learning rate. By default that of training, or else 0.1.", range=(0, 1000)),
    ]
    base: Annotated[float, Option("For `contexts`: the number that stands in for e.", default=math.e, range=(1, 1001))]
    seed: Annotated[int, replace(SEED, help="Decides which noise words are drawn.")]


class _PullOptions(TypedDict, total=False):
    alpha: Annotated[float, Option("The weight of a word's original vector.", default=1, range=_WEIGHTS)]
    beta: Annotated[
        float | None,
        Option("The weight of each link. By default, 1 over the number of the word's links.", range=_WEIGHTS),
    ]
    encoding: Annotated[str, ENCODING]


class RetrofitOptions(_PullOptions, total=False):
    normalize: Annotated[bool, Option("Within one language: start from unit vectors.", default=False)]


class BilingualOptions(_PullOptions, total=False):
    test: Annotated[
        "Groups | None",
        Option(
            "For two languages: pairs on which precision is measured at each stage, for the card's scores. Their "
            "words are taken out of the dictionary.",
            flag=INPUT,
        ),
    ]
    induce: Annotated[
        int,
        Option(
            "For two languages: mutual nearest neighbours among so many frequent words count as translations too.",
            default=0,
            range=(0, UNBOUNDED),
        ),
    ]


class AnyRetrofitOptions(RetrofitOptions, BilingualOptions, total=False):
    pass


class DebiasOptions(TypedDict, total=False):
    equalize: Annotated[
        "Groups | None", Option("Pairs to make equal but for that direction. By default, `pairs`.", flag=INPUT)
    ]
    specific: Annotated["Groups | None", Option("Words that keep the direction, such as queen.", flag=INPUT)]
    neutral: Annotated["Groups | None", Option("Words on which the bias is measured, such as professions.", flag=INPUT)]
    encoding: Annotated[str, ENCODING]


class MapOptions(TypedDict, total=False):
    neighbors: Annotated[
        int | None,
        Option(
            "How many to add for each word. By default 6, or none if six words or more are given.", range=(0, UNBOUNDED)
        ),
    ]
    method: Annotated[
        str | None,
        Option("By default `pca` for a map of under 30 words, and otherwise `tsne`.", choices=("tsne", "pca")),
    ]
    seed: Annotated[int, replace(SEED, help="For t-SNE's random start.")]
