"""From the names that users give (files, folders, globs, URLs, `-`) to streams of bytes."""

import glob
import lzma
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, format_suffix, through_compression
from workings.core.progress import log
from workings.core.spill import writing_temporarily
from workings.explain.html import GENERATOR

STANDARD_INPUT = "-"

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_OUR_SUFFIXES = {".png", ".svg", ".wk", ".arpa", ".tiktoken", ".model", ".npy", ".vec", ".glove", ".bin"}
_OUR_NAMES = ("tokenizer.json", "tokenizer_config.json", ".tiktoken.json")
_OUR_MARKS = {".html": GENERATOR, ".csv": "ngram,count,pmi\n"}
_SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "__pycache__"}


@dataclass(frozen=True)
class Source:
    location: str
    copy: Path | None = None  # where its bytes lie, if it could be read only once

    @property
    def is_url(self) -> bool:
        return bool(_URL.match(self.location))

    @property
    def is_file(self) -> bool:
        return self.location != STANDARD_INPUT and not self.is_url

    @property
    def name(self) -> str:
        """For messages. A URL loses its password and its query, which may hold a token."""
        if self.is_url:
            parts = urlsplit(self.location)
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        return self.location if self.is_file else "standard input"

    @property
    def suffix(self) -> str:
        return format_suffix(self.name)

    @property
    def size(self) -> int | None:
        return Path(self.location).stat().st_size if self.is_file and Path(self.location).is_file() else None

    @contextmanager
    def open(self, *, seekable: bool = False) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The decompressed stream, and the one under it, whose position shows the progress."""
        with ExitStack() as stack:
            try:
                if self.copy:
                    raw: IO[bytes] = stack.enter_context(self.copy.open("rb"))
                elif self.is_url:
                    raw = stack.enter_context(self._open_url(seekable))
                else:
                    raw = stack.enter_context(Path(self.location).open("rb")) if self.is_file else sys.stdin.buffer
                yield through_compression(raw, self.name, "rb"), raw
            except Exception as error:
                if not _is_read_failure(error):
                    raise
                # A network error repeats the whole URL, secrets and all.
                reason = type(error).__name__ if self.is_url else getattr(error, "strerror", None) or error
                cure = "Check that it is there, whole and open to you, and that its name shows its compression."
                raise FormatError(self.name, f"it cannot be read to its end ({reason})", cure) from None

    def absolute(self) -> "Source":
        return Source(str(Path(self.location).absolute())) if self.is_file else self

    def copied(self, path: Path) -> "Source":
        """One that can be read again: a pipe's bytes go into a file."""
        if self.size is not None or self.is_url:
            return self
        with self.open() as (_, raw), writing_temporarily(), path.open("wb") as file:
            shutil.copyfileobj(raw, file)
        return Source(self.location, path)

    def _open_url(self, seekable: bool) -> IO[bytes]:
        import fsspec

        if not self.location.lower().startswith(("http://", "https://")):
            return fsspec.open(self.location, "rb", expand=False).open()
        if seekable:  # not every server can send a part of a file
            return fsspec.open(f"simplecache::{self.location}", "rb", expand=False).open()
        return fsspec.filesystem("http").open(self.location, "rb", block_size=0)


def find_sources(name: PathLike) -> list[Source]:
    location = os.fspath(name)
    if location == STANDARD_INPUT:
        return [Source(location)]
    if _URL.match(location):
        return _remote_sources(location)
    location = os.path.expanduser(location)  # noqa: PTH111 (Path would also rewrite the name)
    if location and os.path.exists(location):  # noqa: PTH110 (Path raises on a name that is too long)
        found = _without_our_outputs(_files_under(Path(location))) if Path(location).is_dir() else [Path(location)]
    else:
        matches = sorted(map(Path, glob.glob(location, recursive=True)))  # noqa: PTH207
        if not matches:
            cure = "Check the name. In Python a str is a path, glob or URL; give texts as a list."
            raise UsageError(f"there is no file {location[:200]!r}", cure)
        files = (file for match in matches for file in (_files_under(match) if match.is_dir() else [match]))
        found = _without_our_outputs(list(dict.fromkeys(files)))
    if not found:
        raise UsageError(f"{location} holds no files to read", "Hidden files and the outputs of workings do not count.")
    return [Source(str(path)) for path in found]


def _remote_sources(url: str) -> list[Source]:
    import fsspec

    if url.lower().startswith(("http://", "https://")):
        return [Source(url)]
    try:
        system, root = fsspec.core.url_to_fs(url)
        paths = sorted(system.glob(root) if glob.has_magic(root) else system.find(root))
    except (ImportError, ValueError) as error:
        raise UsageError(f"{Source(url).name} cannot be opened ({error})", "Check the URL's scheme.") from None
    names = [path for path in paths if not any(part.startswith(".") for part in path.removeprefix(root).split("/"))]
    names = [name for name in names if name == root or format_suffix(name) not in _OUR_SUFFIXES]
    if not names:
        raise UsageError(f"there is no file at {Source(url).name}", "Check the URL.")
    parts = urlsplit(url)
    # Some file systems count the host as part of the path (a bucket) and some do not (a server).
    host = "" if root.lstrip("/").startswith(parts.netloc) else parts.netloc
    return [Source(f"{parts.scheme}://{host}{name}") for name in names]


def _files_under(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if folder.resolve() in above:  # a link that leads back up
        return []
    files = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not path.name.startswith(".") and path.name.lower() not in _SYSTEM_NAMES:
            files += _files_under(path, (*above, folder.resolve())) if path.is_dir() else [path]
    return files


def _without_our_outputs(paths: list[Path]) -> list[Path]:
    ours = {path for path in paths if _is_our_output(path)}
    if ours:
        log.info("Left out %d model files and reports, such as %s.", len(ours), min(ours))
    return [path for path in paths if path not in ours]


def _is_our_output(path: Path) -> bool:
    if mark := _OUR_MARKS.get(path.suffix.lower()):
        with path.open("rb") as file:
            return mark.encode() in file.read(512)
    return format_suffix(path) in _OUR_SUFFIXES or path.name.endswith(_OUR_NAMES)


def _is_read_failure(error: Exception) -> bool:
    libraries = ("aiohttp", "backports.zstd", "compression.zstd", "_zstd", "pyarrow")
    known = isinstance(error, OSError | EOFError | zlib.error | lzma.LZMAError)
    return known or type(error).__module__.startswith(libraries)
