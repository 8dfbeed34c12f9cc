"""The options of training a parser."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from workings.core.errors import UsageError
from workings.core.options import Flag, Option, Settings
from workings.tagger.settings import VECTORS, TreebankOptions

if TYPE_CHECKING:
    from workings.core.files import PathLike
    from workings.vectors.model import Vectors

BY_TRANSITIONS = ("arc-standard", "arc-hybrid")
BY_ARC_SCORES = ("eisner", "eisner-shared", "collins", "chu-liu-edmonds")
ALGORITHMS = (*BY_TRANSITIONS, *BY_ARC_SCORES)
WIDEST_BEAM = 1024
_USUAL_BEAM = 8


class ParserOptions(TypedDict, total=False):
    algorithm: Annotated[
        str,
        Option(
            "The first two parse by transitions, and the others by the scores of arcs.",
            default="arc-standard",
            choices=ALGORITHMS,
            noun="parser algorithm",
        ),
    ]
    beam: Annotated[
        int | None,
        Option(
            f"How many sequences of transitions are kept: {_USUAL_BEAM} by default, and 1 is greedy.",
            range=(1, WIDEST_BEAM),
            algorithms=BY_TRANSITIONS,
        ),
    ]
    oracle: Annotated[
        str | None,
        Option(
            "`dynamic` is only for a greedy `arc-hybrid`, and is the default there.",
            choices=("static", "dynamic"),
            algorithms=BY_TRANSITIONS,
        ),
    ]
    single_root: Annotated[
        bool,
        Option("Give the root one child.", default=True, algorithms=BY_ARC_SCORES, flag=Flag(negative="--many-roots")),
    ]
    epochs: Annotated[
        int | None,
        Option(
            "The parser's passes over the treebank. By default, for transitions 20, or 14 from 100,000 words; for the "
            "scores of arcs 6.",
            range=(1, 1024),
        ),
    ]
    vectors: Annotated[
        "Vectors | PathLike | None",
        replace(VECTORS, help=f"{VECTORS.help} A transition parser also learns a network that reads them."),
    ]
    network_epochs: Annotated[
        int | None,
        Option(
            "The passes of that network over the treebank: by default 30, or 16 from 100,000 words. 0 leaves it out.",
            range=(0, 1024),
            algorithms=BY_TRANSITIONS,
        ),
    ]


class TrainingOptions(ParserOptions, TreebankOptions, total=False):
    pass


def fitted(asked: Settings, words: int) -> dict[str, Any]:
    """The settings for the card, with the defaults that depend on one another or on the treebank's size."""
    algorithm = asked.algorithm
    if algorithm in BY_ARC_SCORES:
        epochs = asked.epochs or 6
        return {"algorithm": algorithm, "single_root": asked.single_root, "epochs": epochs, "seed": asked.seed}
    beam = asked.beam or (1 if asked.oracle == "dynamic" else _USUAL_BEAM)
    can_be_dynamic = beam == 1 and algorithm == "arc-hybrid"
    if asked.oracle == "dynamic" and not can_be_dynamic:
        cure = "Give --algorithm arc-hybrid, and no --beam."
        raise UsageError("the dynamic oracle is for arc-hybrid without a beam", cure)
    oracle = asked.oracle or ("dynamic" if can_be_dynamic else "static")
    epochs = asked.epochs or (20 if words < 100_000 else 14)
    settings = {"algorithm": algorithm, "beam": beam, "oracle": oracle, "epochs": epochs, "seed": asked.seed}
    return settings | _of_network(asked, words)


def _of_network(asked: Settings, words: int) -> dict[str, Any]:
    if asked.vectors is None:
        if asked.network_epochs:
            raise UsageError("the network reads word vectors", "Give --vectors too, or leave out --network-epochs.")
        return {}
    usual = 30 if words < 100_000 else 16
    return {"network_epochs": usual if asked.network_epochs is None else asked.network_epochs}
