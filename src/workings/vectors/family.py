"""Word vectors, as the rest of the package knows them."""

import re
from pathlib import Path

from workings.core.families import Caption, Family, ForeignFormat, InBuild, StreamingCommand
from workings.core.files import format_suffix


def _is_word2vec_or_glove(opening: bytes, path: Path) -> bool:
    """The first line has the numbers of words and dimensions, or a word and its vector."""
    if format_suffix(path) in (".json", ".tiktoken"):
        return False
    return re.match(rb"\d+ \d+ *\r?\n|\S+( -?\d+\.\d\S*+){2}", opening) is not None


def _is_fasttext(opening: bytes, _: Path) -> bool:
    """Its magic number, and then among its settings the number of CBOW or skip-gram."""
    return re.match(rb"(?s)\xba\x16\x4f\x2f.{32}[\x01\x02]\0\0\0", opening) is not None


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
        ForeignFormat("workings.vectors.model:Vectors.from_file", recognizes=_is_fasttext),
    ),
    streaming={"embed": StreamingCommand("workings.vectors.streaming:embed", suffix=".npy", is_binary=True)},
    build=InBuild("workings.vectors.building:VectorsPart"),
    exhibit="workings.vectors.exhibit:NeighborsExhibit",
    caption=Caption("Similar words", "The words that are used most like those of the text."),
)
