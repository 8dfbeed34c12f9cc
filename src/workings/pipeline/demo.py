"""A corpus that every installation already has: the prose of Python's language reference and of some docstrings."""

import re
import shutil
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from workings.core.export_folder import exporting_folder
from workings.core.files import PathLike, together
from workings.core.jobs import thread_count
from workings.core.progress import progress
from workings.documents.chunk import Chunk
from workings.documents.fingerprint import Fingerprint
from workings.pipeline.build import FROM_TEXT, build
from workings.pipeline.built import Build
from workings.pipeline.compiling_ahead import CompilingAhead

CORPUS = "python-docs.txt"

_NOT_DOCUMENTATION = {"test", "tests", "idle_test", "site-packages", "dist-packages", "pydoc_data", "encodings"}
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_MARKUP = re.compile(r":\w+:(?=`)|\.\. \w+::|\[\w+\]_|`+|\*+")
# A blank line, an underlined heading, a parameter's `name : type` line, or an example with its output.
_BREAK = re.compile(r"\n\s*\n|^.*\n\s*[-=*]{3,}\s*$|^\s*[\w*, ]+ : .*$|^\s*>>>.*(?:\n.*\S.*)*", re.MULTILINE)
_PLAIN_WORD = re.compile(r"(?<!\S)[(\"“]?[^\W\d_]+(?:[-'’][^\W\d_]+)*[)\"”]?[.,;:]?(?!\S)")


def build_demo(folder: PathLike, *, seed: int = 0, threads: int | None = None) -> Build:
    """Build from the documentation, which appears beside the models with one paragraph on each line."""
    with CompilingAhead([*FROM_TEXT[1:], "index"], thread_count(threads)):
        # Every build's first kernel. If it has to be compiled, the others are compiled while the text is collected.
        Fingerprint.of(Chunk.of([b"text"]))
        return _collect_and_build(folder, seed, threads)


def _collect_and_build(folder: PathLike, seed: int, threads: int | None) -> Build:
    with progress("Collecting Python's documentation"):
        paragraphs = documentation()
    # The copy beside the models appears only with them. The index needs a file of that name to read before then.
    with together(), TemporaryDirectory() as temporary:
        corpus = Path(temporary) / CORPUS
        corpus.write_bytes("".join(f"{paragraph}\n" for paragraph in paragraphs).encode())
        with exporting_folder(folder) as scratch:
            shutil.copy(corpus, scratch)
        return build(corpus, folder, index=True, seed=seed, threads=threads)


def documentation() -> list[str]:
    """Its paragraphs, none twice."""
    paragraphs = (" ".join(_MARKUP.sub("", part).split()) for text in _texts() for part in _BREAK.split(text))
    return list(filter(_is_prose, dict.fromkeys(paragraphs)))


def _texts() -> Iterator[str]:
    from pydoc_data.topics import topics

    yield from topics.values()
    packages = (spec.origin for name in ("numpy", "scipy") if (spec := find_spec(name)))
    for root in (Path(sysconfig.get_path("stdlib")), *(Path(origin).parent for origin in packages if origin)):
        for source in _sources(root):
            yield from _DOCSTRING.findall(source.read_text("utf-8", "replace"))


def _sources(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py":
            yield path
        elif path.is_dir() and path.name not in _NOT_DOCUMENTATION:
            yield from _sources(path)


def _is_prose(paragraph: str) -> bool:
    words = paragraph.count(" ") + 1
    return words >= 4 and len(_PLAIN_WORD.findall(paragraph)) >= 0.7 * words
