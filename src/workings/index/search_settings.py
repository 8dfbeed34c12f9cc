"""The options of searching an index."""

from dataclasses import replace
from typing import Annotated, TypedDict

from workings.core.common_options import SEED
from workings.core.options import UNBOUNDED, Flag, Option

LINES_SHOWN = 20


class MatchingOptions(TypedDict, total=False):
    ignore_case: Annotated[bool, Option("Let capitals and small letters match.", default=False, flag=Flag(alias="-i"))]


class SearchOptions(MatchingOptions, total=False):
    sort: Annotated[
        str | None,
        Option(
            "Sort all hits by the words on this side, outwards from the match. By default they are in the corpus's "
            "order.",
            choices=("left", "right"),
            noun="side",
        ),
    ]
    sample: Annotated[int | None, Option("List only so many hits, drawn at random.", range=(1, UNBOUNDED))]
    seed: Annotated[int, replace(SEED, help="Decides the sample.")]
    top: Annotated[
        int | None,
        Option(f"How many lines to show. By default {LINES_SHOWN}, or the whole sample.", range=(0, UNBOUNDED)),
    ]
    width: Annotated[int, Option("The most words on each side of a match.", default=10, range=(0, 100_000))]
