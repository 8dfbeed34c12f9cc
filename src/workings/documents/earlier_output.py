"""Telling a filter's earlier output from a user's own data, which is a file of the same kind."""

import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from workings.core.errors import WorkingsError
from workings.core.files import PathLike, format_suffix, is_at_risk, refusal, through_compression
from workings.core.progress import muted, unshown
from workings.documents.corpus import FORMATS, Corpus

_SEARCHED_BYTES = 1 << 25  # our fields follow the text of the first record, which may be a book


def refuse_other_data(target: PathLike, fields: Sequence[str], sources: Sequence[str]) -> None:
    """Refuse one of a model's `sources`, and records without the `fields` that this job adds."""
    path = Path(target).expanduser()
    if not is_at_risk(path):
        return
    is_ours = _has_fields(path, fields)
    for source in map(Path, sources):
        # A source's name is relative to where the model was made, and that may be elsewhere.
        if source.samefile(path) if source.is_file() else source.name == path.name and not is_ours:
            raise refusal(f"{path} would be lost: the index was built from a file of that name")
    if not is_ours and _has_records(path):
        raise refusal(f"{path} would be lost: its records have no field {fields[0]}, so this job did not write it")


def _has_fields(path: Path, fields: Sequence[str]) -> bool:
    # Each decompressor has errors of its own.
    with suppress(Exception), path.open("rb") as file, through_compression(file, path, "rb") as content:
        names = _bytes_with_names(content, FORMATS.get(format_suffix(path)))
        return all(field.encode() in names for field in fields)
    return False


def _bytes_with_names(file: IO[bytes], format: str | None) -> bytes:
    if format == "parquet":
        from pyarrow import parquet

        return " ".join(parquet.read_schema(file).names).encode()
    if format == "xlsx":
        with zipfile.ZipFile(file) as book:
            parts = [name for name in book.namelist() if "sheet" in name or "Strings" in name]
            return b"".join(book.open(name).read(_SEARCHED_BYTES) for name in parts)
    return file.read(_SEARCHED_BYTES).replace(b"\0", b"")  # which makes ASCII of the names in UTF-16


def _has_records(path: Path) -> bool:
    """Plain text has none, and neither has the output of a run that kept nothing."""
    try:
        with muted(), unshown():
            return next((batch.format != "text" for batch in Corpus(path).batches() if batch.texts.size), False)
    except WorkingsError:
        with path.open("rb") as file:
            opens_json = file.read(64).lstrip().startswith((b"{", b"["))
        return opens_json or FORMATS.get(format_suffix(path), "text") != "text"
