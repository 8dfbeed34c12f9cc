"""Other tools' files of vectors: which reader or writer a file needs."""

from pathlib import Path
from typing import Any

from workings.core.errors import require_choice
from workings.core.files import PathLike
from workings.core.model import Card, export_format
from workings.core.progress import log
from workings.documents.fasttext_file import MAGIC
from workings.documents.sources import Source
from workings.vectors.formats import fasttext, word2vec
from workings.vectors.space import Space


def read(path: Path, threads: int | None) -> tuple[Space, Card]:
    with Source(str(path)).open() as (stream, _):
        is_fasttext = stream.read(4) == MAGIC.to_bytes(4, "little")
    if is_fasttext:
        return fasttext.read(path)
    words, matrix = word2vec.read(path, threads)
    return Space(Space.lexicon_of(words), matrix), Card({"algorithm": "given"})


def chosen_format(space: Space, path: PathLike, asked: str | None) -> str:
    """A .bin is word2vec's, unless there are subwords to keep."""
    if asked is not None:
        require_choice("format", asked, [*dict.fromkeys(word2vec.FORMATS.values()), "fasttext", "workings"])
        return asked
    binary = "binary" if space.subwords is None else "fasttext"
    return export_format(path, None, word2vec.FORMATS | {".bin": binary, ".wk": "workings"})


def write(path: PathLike, format: str, space: Space, settings: dict[str, Any]) -> None:
    if format == "fasttext":
        fasttext.write(path, space, settings)
        return
    word2vec.write(path, space.lexicon.spellings(), space.dense(), format)
    if space.subwords is not None:
        log.warning("%s has vectors for the vocabulary only. A .wk or fastText's .bin keeps the n-grams too.", path)
