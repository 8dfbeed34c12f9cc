"""The options of training and using a grammar."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import SEED, THREADS
from workings.core.files import PathLike
from workings.core.options import UNBOUNDED, Option
from workings.documents.settings import ABBREVIATIONS, ENCODING

if TYPE_CHECKING:
    from workings.grammar.formats.brackets import Trees

ALGORITHMS = ("latent", "plain")


class TransformOptions(TypedDict, total=False):
    """The refinements that are made by hand."""

    parents: Annotated[
        int, Option("Mark each phrase with so many of its ancestors, as in `NP^S`.", default=0, range=(0, UNBOUNDED))
    ]
    split_tags: Annotated[bool, Option("Mark the tags with their ancestors too.", default=False)]
    binarize: Annotated[
        str,
        Option(
            "The side from which long rules are split. `none` becomes `left` in a `latent` grammar, and with "
            "`horizontal`.",
            default="none",
            choices=("none", "left", "right"),
            noun="binarisation",
        ),
    ]
    horizontal: Annotated[
        int | None,
        Option(
            "Binarise, and remember only so many children. By default all in a `plain` grammar, and none in a "
            "`latent` one.",
            range=(0, UNBOUNDED),
        ),
    ]


class TrainingOptions(TransformOptions, total=False):
    algorithm: Annotated[
        str | None,
        Option(
            "The symbols of a `latent` grammar have hidden subcategories; a `plain` one is by relative frequency. By "
            "default it is `latent` with `cycles`, or from 2,000 words if nothing is marked or binarised by hand.",
            choices=ALGORITHMS,
            other_names={"pcfg": "plain"},
            noun="grammar algorithm",
        ),
    ]
    cycles: Annotated[
        int | None,
        Option(
            "Of splitting and merging a `latent` grammar's subcategories. By default 2 to 5, by the treebank's size.",
            range=(0, 6),
        ),
    ]
    keep_functions: Annotated[bool, Option("Keep labels such as `NP-SBJ` whole.", default=False)]
    abbreviations: Annotated[PathLike | Iterable[str] | None, ABBREVIATIONS]
    dev: Annotated["Trees | None", Option("Trees on which it is scored.")]
    seed: Annotated[int, SEED]
    threads: Annotated[int | None, THREADS]
    encoding: Annotated[str, ENCODING]


class SamplingOptions(TypedDict, total=False):
    max_words: Annotated[
        int, Option("A sentence that grows past this is drawn again.", default=50, range=(1, UNBOUNDED))
    ]
    seed: Annotated[int, SEED]


class EvaluationOptions(TypedDict, total=False):
    encoding: Annotated[str, ENCODING]
    threads: Annotated[int | None, THREADS]
