"""What an output may replace, and how it is written, so that a reader never finds a part of a file or of a job."""

import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path
from sys import version_info
from typing import IO, Any

from workings.core.drafts import Drafts
from workings.core.errors import UsageError
from workings.core.output_kinds import TELLING_SUFFIXES, FileKind, records_kind

PathLike = str | os.PathLike[str]

_ZSTD = "compression.zstd" if version_info >= (3, 14) else "backports.zstd"
_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".zst": _ZSTD, ".zstd": _ZSTD}
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")

_is_forced = ContextVar("is_forced", default=False)
_job_drafts = ContextVar[Drafts | None]("job_drafts", default=None)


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
    if module == "gzip" and mode == "rb":
        with suppress(ImportError):  # three times as quick, on the platforms that it has a wheel for
            return import_module("isal.igzip").IGzipFile("", mode, fileobj=file)
    if module == "gzip":  # by default gzip would record the file's name and the time
        return import_module(module).GzipFile("", mode, 6, file, mtime=0)
    return import_module(module).open(file, mode) if module else file


@contextmanager
def force(enabled: bool = True) -> Iterator[None]:
    """Let outputs take any name and replace any file but an input, within a `with` block. This is `--force`.

    Parameters
    ----------
    enabled
        If false, the usual checks apply within the block.
    """
    token = _is_forced.set(enabled)
    try:
        yield
    finally:
        _is_forced.reset(token)


def check_output(target: PathLike, inputs: Iterable[PathLike] = (), kind: FileKind | None = None) -> None:
    """Refuse, before any work is done, a target that is an input, cannot be written, or is not of the `kind`."""
    if re.match(r"\w{2,}:/", os.fspath(target)):
        raise UsageError("an output cannot be a URL", "Write to a disk, and copy the result from there.")
    target = Path(target).expanduser()
    if target.is_dir():
        raise UsageError(f"{target} is a folder", "Give the name of the file to write.")
    refuse_inputs([target], inputs)
    if _is_stream(target):
        return
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"{target} cannot be written: {folder} is not a folder open to you", "Choose another place.")
    if kind and not _is_forced.get():
        _require_kind(target, kind)


def refuse_inputs(targets: Iterable[Path], inputs: Iterable[PathLike]) -> None:
    """Refuse a target that is, under any name, one of the inputs or the file behind standard input."""
    existing = [target for target in targets if target.is_file()]
    if not existing:
        return
    paths = [Path(source).expanduser() for source in inputs]
    # A folder among the inputs is another library's model, all of whose files matter.
    folders = filter(os.path.isdir, paths)
    members = [file for folder in folders for file in folder.iterdir() if file.suffix != ".wk"]
    read = {_identity(source) for source in (*paths, *members, sys.stdin)}
    for target in existing:
        if _identity(target) in read:
            cure = "Choose another name for the output."
            raise UsageError(f"{target} is an input of this job, and would be lost", cure)


def check_standard_output(inputs: Iterable[PathLike]) -> None:
    """Refuse to print into an input, as after `>> input`: the job would read its own answers."""
    if printed_to := _identity(sys.stdout):
        names = [os.fspath(name) for name in inputs if _identity(Path(name).expanduser()) == printed_to]
        if names or _identity(sys.stdin) == printed_to:
            name = names[0] if names else "the file behind standard input"
            raise UsageError(f"standard output goes to {name}, which is an input of this job", "Send it elsewhere.")


def is_at_risk(target: Path) -> bool:
    """Whether writing there would lose something that the user has not given up."""
    return not _is_forced.get() and target.is_file() and target.stat().st_size > 0


def refuse_misleading_name(target: Path, description: str, suffixes: Collection[str] = ()) -> None:
    """Refuse a name that shows another format than the one described, whose own suffixes are given."""
    suffix = format_suffix(target)
    if suffix in TELLING_SUFFIXES and suffix not in suffixes and not _is_forced.get():
        raise refusal(f"the name {target} promises a {suffix} file, and this job writes {description}")


def refusal(cause: str) -> UsageError:
    return UsageError(cause, "Choose another name, or add --force (in Python: `with workings.force():`).")


@contextmanager
def together() -> Iterator[Drafts]:
    """The outputs written in this block appear together as it ends, or as an enclosing one does, or not at all."""
    if enclosing := _job_drafts.get():
        yield enclosing
        return
    with Drafts() as drafts:
        token = _job_drafts.set(drafts)
        try:
            yield drafts
        finally:
            _job_drafts.reset(token)


@contextmanager
def exporting(target: PathLike, kind: FileKind | None = None) -> Iterator[IO[bytes]]:
    """An output to write, compressed as its name says. Those opened inside this block appear together with it.

    Without a `kind`, it holds documents in the format that its name shows.
    """
    kind = kind or records_kind(format_suffix(target))
    check_output(target, kind=kind)
    path = Path(target).expanduser()
    with together() as drafts, path.open("ab") if _is_stream(path) else drafts.open(path) as file:
        layer = through_compression(file, path, "wb") if kind.compressible else file
        try:
            yield layer
        finally:
            if layer is not file:
                layer.close()


@contextmanager
def replacing(target: PathLike) -> Iterator[IO[bytes]]:
    """A file of our own, such as a cache's. If the block ends well, it replaces whatever is there, at once."""
    with Drafts() as drafts, drafts.open(Path(target).expanduser()) as file:
        yield file


def _require_kind(target: Path, kind: FileKind) -> None:
    if is_at_risk(target):
        if not os.access(target, os.W_OK):
            raise refusal(f"{target} is read-only, and would be lost")
        if kind.recognizes is None:
            raise refusal(f"{target} would be lost, with any annotation that a person has made in it")
        if not _is_of_kind(target, kind.recognizes):
            raise refusal(f"{target} would be lost: it is not {kind.description}, which is what this job writes")
    refuse_misleading_name(target, kind.description, kind.suffixes)
    if target.suffix.lower() in _COMPRESSORS and not kind.compressible:
        raise refusal(f"the name {target} promises compression, and {kind.description} is never compressed")


def _is_of_kind(path: Path, recognizes: Callable[[IO[bytes]], bool]) -> bool:
    # Each decompressor has errors of its own.
    with suppress(Exception), path.open("rb") as file, through_compression(file, path, "rb") as content:
        is_empty = not content.read(1)
        content.seek(0)
        return is_empty or recognizes(content)
    return False


def _identity(file: Path | IO[Any] | None) -> tuple[int, int] | None:
    """What all the names and handles of one regular file share."""
    if file is None:  # a standard stream that is closed
        return None
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _is_stream(path: Path) -> bool:
    return path.as_posix().startswith(_OPEN_STREAMS) or (path.exists() and not path.is_file())
