"""Writing files so that a reader finds the old one or the new, never a part of either."""

import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from sys import version_info
from typing import IO

from workings.core.errors import UsageError

PathLike = str | os.PathLike[str]

_ZSTD = "compression.zstd" if version_info >= (3, 14) else "backports.zstd"
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD, ".zstd": _ZSTD}


def format_suffix(name: PathLike) -> str:
    """The suffix that tells a file's format, in lower case: `.jsonl` for `A.JSONL.gz`."""
    path = Path(os.fspath(name).lower())
    return Path(path.stem).suffix if path.suffix in _COMPRESSORS else path.suffix


def without_suffixes(name: str, *, format_too: bool) -> str:
    """`A.jsonl` or `A`, for `A.jsonl.gz`."""
    suffix = Path(name).suffix
    name = name.removesuffix(suffix) if suffix.lower() in _COMPRESSORS else name
    return name.removesuffix(Path(name).suffix) if format_too else name


def through_compression(file: IO[bytes], name: PathLike, mode: str) -> IO[bytes]:
    """The file itself, or a layer over it for the compression that its name shows."""
    module = _COMPRESSORS.get(Path(name).suffix.lower())
    if module == "gzip":  # by default gzip would record the file's name and the time
        return import_module(module).GzipFile("", mode, 6, file, mtime=0)
    return import_module(module).open(file, mode) if module else file


def check_output(target: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, a target that is an input or cannot be written."""
    if re.match(r"\w{2,}:/", os.fspath(target)):
        raise UsageError("an output cannot be a URL", "Write to a disk, and copy the result from there.")
    target = Path(target).expanduser()
    if target.is_dir():
        raise UsageError(f"{target} is a folder", "Give the name of the file to write.")
    # A folder among the inputs is another library's model, all of whose files matter.
    paths = [Path(source).expanduser() for source in inputs]
    paths += [path / target.name for path in paths if target.suffix != ".wk" and path.is_dir()]
    if target.exists() and any(path.exists() and target.samefile(path) for path in paths):
        raise UsageError(f"{target} is an input of this job, and would be lost", "Choose another name for the output.")
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not _is_device(target) and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"{target} cannot be written: {folder} is not a folder open to you", "Choose another place.")


@contextmanager
def replacing(target: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the target's place if the block ends well, and vanishes if not."""
    check_output(target)
    target = Path(target).expanduser()
    if _is_device(target):
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(target, secrets.token_hex(4))
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        error.filename = error.filename or str(target)
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exporting(target: PathLike) -> Iterator[IO[bytes]]:
    """`replacing`, compressed as the target's name says."""
    with replacing(target) as file:
        layer = through_compression(file, target, "wb")
        try:
            yield layer
        finally:
            if layer is not file:
                layer.close()


def remove_drafts(targets: Collection[Path]) -> None:
    """Those that `replacing` had open for these files when its process was killed."""
    wanted = {_draft_of(target, "") for target in targets}
    for folder in {target.parent for target in targets}:
        for draft in folder.glob(".*.part"):
            if draft.with_name(re.sub(r"[0-9a-f]{8}(?=\.part$)", "", draft.name)) in wanted:
                draft.unlink(missing_ok=True)


def _draft_of(target: Path, token: str) -> Path:
    return target.with_name(f".{target.name[:100]}.{token}.part")


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file()
