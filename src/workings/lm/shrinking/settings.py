"""The options of pruning a finished model."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

from workings.core import common_options as common
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.options import HUGE, UNBOUNDED, Flag, Option
from workings.core.sizes import parse_size


class PruningOptions(TypedDict, total=False):
    ngrams: Annotated[int | None, Option("Keep at most so many n-grams, of all orders together.", range=(1, UNBOUNDED))]
    size: Annotated[
        int | str | None,
        Option("Or keep as many as fit into a file of this size.", check=parse_size, flag=Flag(example="50MB")),
    ]
    threshold: Annotated[
        float | None,
        Option(
            "Or drop each n-gram whose loss would raise the perplexity by less than this fraction, as SRILM's `-prune` "
            "does.",
            range=(0, HUGE),
            flag=Flag(example="1e-8"),
        ),
    ]
    refit: Annotated[
        bool,
        Option(
            "Fit the remaining probabilities to the whole model, which helps most where few remain. Otherwise only the "
            "back-off weights change.",
            default=False,
        ),
    ]
    saved_as: Annotated[
        PathLike,
        Option(
            "The name or the suffix of the file that `size` is meant for, such as `.arpa.gz`.", default=".wk", flag=None
        ),
    ]
    threads: Annotated[int | None, common.THREADS]


def target_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """The one option that says how far to prune, with a value that a card can hold."""
    kinds = {"ngrams": int, "size": int, "threshold": float}
    target = {name: kind(options[name]) for name, kind in kinds.items() if options.get(name) is not None}
    if len(target) != 1:
        given = " and ".join(f"--{name}" for name in target) or "none"
        raise UsageError(f"pruning needs one target, and has {given}", "Give one of --ngrams, --size and --threshold.")
    return target
