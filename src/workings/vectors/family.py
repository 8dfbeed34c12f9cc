"""Word vectors, as the rest of the package knows them."""

import re
from pathlib import Path

from workings.core.families import Family, ForeignFormat, InBuild
from workings.core.files import format_suffix


def _is_word2vec_or_glove(opening: bytes, path: Path) -> bool:
    """The first line has the numbers of words and dimensions, or a word and its vector."""
    if format_suffix(path) in (".json", ".tiktoken"):
        return False
    return re.match(rb"\d+ \d+ *\r?\n|\S+( -?\d+\.\d\S*+){2}", opening) is not None


FAMILY = Family(
    kind="vectors",
    place=30,
    summary="Word vectors.",
    model="workings.vectors.model:Vectors",
    commands="workings.cli.vectors:app",
    algorithm_tables=("workings.vectors.settings:ALGORITHMS",),
    public_names={"Vectors": "workings.vectors.model"},
    foreign_formats=(
        ForeignFormat(
            "workings.vectors.model:Vectors.from_file",
            suffixes=(".vec", ".bin", ".txt", ".glove"),
            recognizes=_is_word2vec_or_glove,
        ),
    ),
    build=InBuild("workings.vectors.building:VectorsPart"),
    exhibit="workings.vectors.exhibit:NeighborsExhibit",
)
