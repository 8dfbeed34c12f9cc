"""The options of generating text."""

from functools import partial
from typing import Annotated, TypedDict

from workings.core.exact import Number, as_written
from workings.core.options import UNBOUNDED, Option

MOST_SEQUENCES = 20_000


class DecodingOptions(TypedDict, total=False):
    strategy: Annotated[
        str | None, Option("By default `sample`, unless a beam is given.", choices=("sample", "greedy", "beam"))
    ]
    max_tokens: Annotated[
        int, Option("Stop after so many, if the line has not ended.", default=100, range=(1, UNBOUNDED))
    ]
    temperature: Annotated[
        Number,
        Option(
            "Under 1 it favours the likely tokens, and over 1 the others. It applies before the two cuts below.",
            default=1,
            check=partial(as_written, name="temperature", low=0, high=1000),
        ),
    ]
    top_k: Annotated[
        int | None, Option("Draw from only so many of the likeliest tokens. By default from all.", range=(1, UNBOUNDED))
    ]
    top_p: Annotated[
        Number | None,
        Option(
            "Of those, draw from the fewest that have at least this probability.",
            check=partial(as_written, name="top-p", low=0, high=1),
        ),
    ]
    exceed_top_p: Annotated[bool, Option("They must have more than that probability.", default=False)]
    beam: Annotated[int | None, Option("Search with a beam of this width.", range=(1, MOST_SEQUENCES))]
    allow_unknown: Annotated[bool, Option("Let `<unk>` be drawn where other tokens can follow too.", default=False)]
