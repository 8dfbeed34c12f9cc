"""Telling which other tool wrote a model file."""

from contextlib import suppress
from pathlib import Path

from workings.core.errors import FormatError
from workings.core.families import Family, ForeignFormat, families
from workings.core.files import format_suffix, through_compression

_OPENING_BYTES = 1 << 14


def foreign_format(path: Path, wanted: Family | None = None) -> ForeignFormat:
    """ARPA files and vectors go by many names, so a file's opening counts for more than its name."""
    formats = [format for family in families().values() for format in family.foreign_formats]
    opening = _opening(path)
    by_opening = [format for format in formats if format.recognizes and format.recognizes(opening, path)]
    by_name = [format for format in formats if any(name in path.name.lower() for name in format.names)]
    by_suffix = [format for format in formats if format_suffix(path) in format.suffixes]
    if wanted and format_suffix(path) == ".txt":  # more likely a corpus than another family's model
        by_suffix = [format for format in by_suffix if format in wanted.foreign_formats]
    if matches := by_opening or by_name or by_suffix:
        return matches[0]
    known = (ending for format in formats for ending in (*format.suffixes, *format.names))
    endings = ", ".join(ending for ending in dict.fromkeys(known) if ending != format_suffix(path))
    cure = f"Give a whole file that workings saved, or another tool's that ends in {endings}."
    raise FormatError(path, "this is not a model that workings can read", cure)


def _opening(path: Path) -> bytes:
    with path.open("rb") as file, suppress(Exception):  # a file that cannot be unpacked is its reader's to report
        return through_compression(file, path, "rb").read(_OPENING_BYTES)
    return b""
