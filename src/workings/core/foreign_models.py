"""Telling which other tool wrote a model file."""

import re
from contextlib import suppress
from pathlib import Path

from workings.core.errors import FormatError
from workings.core.files import format_suffix, through_compression

_FASTTEXT = (793712314).to_bytes(4, "little")


def foreign_format(path: Path) -> str:
    """ARPA files and vectors go by many names, so their opening decides."""
    opening = b""
    with path.open("rb") as file, suppress(Exception):  # a file that cannot be unpacked is its reader's to report
        opening = through_compression(file, path, "rb").read(1 << 14)
    if opening.startswith(b"mmap lm http://kheafield.com/code"):
        cure = (
            "Give the ARPA file that it was built from. `workings lm export` turns that into a file as quick to open."
        )
        raise FormatError(path, "this is KenLM's binary format, which workings does not read yet", cure)
    if re.search(rb"(?im)^(\xef\xbb\xbf)?[ \t]*\\data\\\s+ngram\s", opening):
        return ".arpa"
    if re.match(r"\ufeff?(\s*[#%].*\n)*\s*[^\s{]+?\s*(->|→)", opening[:2000].decode(errors="ignore")):
        return ".cfg"
    if opening.startswith(_FASTTEXT):
        return ".ftz"
    if re.match(rb"\d+ \d+ *\r?\n|\S+( -?\d+\.\d\S*+){2}", opening) and format_suffix(path) not in (
        ".json",
        ".tiktoken",
    ):
        return ".vec"
    return "vocab.txt" if "vocab.txt" in path.name.lower() else format_suffix(path)
