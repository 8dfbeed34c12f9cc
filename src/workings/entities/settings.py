"""The options of training an entity recogniser's CRF."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypedDict

from workings.core.common_options import SEED, THREADS
from workings.core.files import PathLike
from workings.core.options import UNBOUNDED, Flag, Option
from workings.documents.settings import ENCODING
from workings.tagger.settings import VECTORS

if TYPE_CHECKING:
    from workings.vectors.model import Vectors

ALGORITHMS = ("crf",)
NameLists = PathLike | Sequence[PathLike] | Mapping[str, Iterable[str]]


class CrfOptions(TypedDict, total=False):
    algorithm: Annotated[
        str,
        Option("A linear-chain conditional random field.", default="crf", choices=ALGORITHMS, noun="entity algorithm"),
    ]
    epochs: Annotated[
        int | None,
        Option("Passes over the sentences. By default 6, and up to 40 for few words.", range=(1, UNBOUNDED)),
    ]
    vectors: Annotated["Vectors | PathLike | None", VECTORS]
    gazetteer: Annotated[
        NameLists | None,
        Option(
            "Lists of names: a file for each kind, with a name on each line; or a mapping from each kind to its names.",
            flag=Flag(is_input=True, is_repeated=True, example="cities.txt"),
        ),
    ]
    seed: Annotated[int, replace(SEED, range=(0, 2**32 - 1))]
    threads: Annotated[int | None, THREADS]
    encoding: Annotated[str, ENCODING]
