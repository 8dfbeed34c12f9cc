"""From the names that users give (files, folders, globs, URLs, `-`) to streams of bytes."""

import glob
import lzma
import os
import re
import secrets
import shutil
import sys
import tarfile
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PurePath
from typing import IO, NamedTuple
from urllib.parse import urlsplit

from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike, format_suffix, through_compression
from workings.core.progress import log
from workings.core.sizes import counted
from workings.core.spill import writing_temporarily
from workings.core.urls import public_url
from workings.documents import archives, file_kinds
from workings.documents.universal_dependencies import UdName

STANDARD_INPUT = "-"

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://|(simplecache|filecache|blockcache|zip|tar)::")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_CHAIN = re.compile(r"(?!https?:)(?P<scheme>\w{2,})(://(?P<path>.*?))?::(?P<rest>.+)", re.IGNORECASE | re.DOTALL)
_SHORT_TAR_SUFFIXES = {".tgz": ".tar.gz", ".tbz2": ".tar.bz2", ".txz": ".tar.xz"}
_NAMES_IN_A_NOTICE = 3


class _Chain(NamedTuple):
    """fsspec's `scheme://path::rest`: a path in an archive, or a cache, which has none."""

    scheme: str
    path: str
    rest: str

    @classmethod
    def of(cls, location: str) -> "_Chain | None":
        match = _URL.match(location) and _CHAIN.fullmatch(location)
        return cls(match["scheme"], match["path"] or "", match["rest"]) if match else None

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.path}::{self.rest}"


@dataclass(frozen=True)
class Source:
    """One file to read, wherever it lies.

    Parameters
    ----------
    location
        A path, a URL or `-`. It may hold a password, so it is never shown: `name` is.
    copy
        Where its bytes lie, if it could be read only once.
    listing
        Files that were found together in an archive have the same, and share one opening of it.
    """

    location: str
    copy: Path | None = None
    listing: str = field(default_factory=lambda: secrets.token_hex(8), compare=False)

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @property
    def is_url(self) -> bool:
        return bool(_URL.match(self.location))

    @property
    def is_file(self) -> bool:
        return self.location != STANDARD_INPUT and not self.is_url

    @property
    def name(self) -> str:
        """For messages and outputs, without a URL's secrets. A file in an archive is `texts.zip/a.txt`."""
        if chain := _Chain.of(self.location):
            around = Source(chain.rest).name
            return f"{around}/{chain.path}" if chain.path else around
        if self.is_url:
            return public_url(self.location)
        return self.location if self.is_file else "standard input"

    @property
    def file_on_disk(self) -> str | None:
        """The file on this machine that its bytes come from, which no output may replace: itself, or its archive."""
        if chain := _Chain.of(self.location):
            return Source(chain.rest).file_on_disk
        if self.location.startswith(("file://", "local://")):
            from fsspec.core import strip_protocol

            return strip_protocol(self.location)
        return self.location if self.is_file else None

    @property
    def suffix(self) -> str:
        return format_suffix(self.name)

    @property
    def size(self) -> int | None:
        return Path(self.location).stat().st_size if self.is_file and Path(self.location).is_file() else None

    def require_readable(self) -> None:
        """Refuse a PDF, a web page, an archive, an image or the like, and say which it is.

        A pipe or a remote file is judged by its name alone, as it may not be there to be read twice.
        """
        file_kinds.refuse_foreign(self.name, self._opening() if self._is_on_disk() else b"")

    @contextmanager
    def open(self, *, seekable: bool = False) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The decompressed stream, and the one under it, whose position shows the progress."""
        with self._reporting_failures(), ExitStack() as stack:
            if self.copy:
                raw: IO[bytes] = stack.enter_context(self.copy.open("rb"))
            elif self.is_url:
                raw = stack.enter_context(self._open_url(seekable))
            else:
                raw = stack.enter_context(Path(self.location).open("rb")) if self.is_file else sys.stdin.buffer
            yield through_compression(raw, self.name, "rb"), raw

    def absolute(self) -> "Source":
        """One that a process in another folder can read."""
        if chain := _Chain.of(self.location):
            return replace(self, location=chain._replace(rest=Source(chain.rest).absolute().location).url)
        return Source(str(Path(self.location).absolute())) if self.is_file else self

    def copied(self, path: Path) -> "Source":
        """One that can be read again: a pipe's bytes go into a file."""
        if self.size is not None or self.is_url:
            return self
        with self.open() as (_, raw), writing_temporarily(), path.open("wb") as file:
            shutil.copyfileobj(raw, file)
        return Source(self.location, path)

    def _is_on_disk(self) -> bool:
        return self.file_on_disk is not None and Path(self.file_on_disk).is_file()

    def _opening(self) -> bytes:
        try:
            with self.open() as (stream, _):
                return stream.read(file_kinds.OPENING_BYTES)
        except FormatError:  # its reader will say so
            return b""

    def _is_our_output(self) -> bool:
        if not file_kinds.may_be_our_output(self.name) or not (self.is_url or self._is_on_disk()):
            return False
        return file_kinds.is_our_output(self.name, self._opening())

    def _open_url(self, seekable: bool) -> IO[bytes]:
        if (chain := _Chain.of(self.location)) and chain.scheme in archives.KINDS:
            return _archive_of(chain, self.listing).open(archives.member_path(chain.path))
        import fsspec

        if not _WEB.match(self.location):
            try:
                return fsspec.open(self.location, "rb", expand=False).open()
            except (ImportError, ValueError) as error:
                raise _unknown_scheme(self.location, error) from None
        if seekable:  # not every server can send a part of a file
            return fsspec.open(f"simplecache::{self.location}", "rb", expand=False).open()
        return fsspec.filesystem("http").open(self.location, "rb", block_size=0)

    @contextmanager
    def _reporting_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not _is_read_failure(error):
                raise
            # A network error may repeat any part of the URL, in any spelling.
            reason = getattr(error, "strerror", None) or error
            if self.is_url and not self.file_on_disk:
                reason = type(error).__name__
            cure = "Check that it is there, whole and open to you, and that its name shows its compression."
            raise FormatError(self.name, f"it cannot be read to its end ({reason})", cure) from None


def find_sources(name: PathLike) -> list[Source]:
    """List the files that a name stands for, in sorted order.

    Side files, hidden files and our own outputs in a folder or a glob are passed over, with a notice. A file that is
    named outright never is.

    Parameters
    ----------
    name
        A file, a folder, a glob, `-`, or a URL of any of them, which may be chained: `zip://*.txt::texts.zip`. Or a
        treebank's name, as in `ud:English-EWT`.
    """
    if treebank := UdName.of(name):
        return [Source(str(file)) for file in treebank.files()]
    location = os.fspath(name)
    if location == STANDARD_INPUT or _WEB.match(location):
        return [Source(location)]
    if chain := _Chain.of(location):
        return [source for around in find_sources(chain.rest) for source in _linked_sources(chain, around)]
    if _URL.match(location):
        return _remote_sources(location)
    return _local_sources(os.path.expanduser(location))  # noqa: PTH111 (Path would also rewrite the name)


class _Found(NamedTuple):
    source: Source
    steps: Sequence[str]  # the names on the way to it that the user did not spell out


def _local_sources(location: str) -> list[Source]:
    if location and os.path.exists(location):  # noqa: PTH110 (Path raises on a name that is too long)
        if not Path(location).is_dir():
            return [Source(str(Path(location)))]
        matches, spelled_out = [Path(location)], len(Path(location).parts)
    else:
        matches = sorted(map(Path, glob.glob(location, recursive=True)))  # noqa: PTH207
        spelled_out = _depth_before_wildcards(PurePath(location).parts)
    if not matches:
        cure = "Check the name. In Python a str is a path, glob or URL; give texts as a list."
        raise UsageError(f"there is no file {location[:200]!r}", cure)
    files = dict.fromkeys(file for match in matches for file in (_files_under(match) if match.is_dir() else [match]))
    return _documents_among((_Found(Source(str(file)), file.parts[spelled_out:]) for file in files), location)


def _files_under(folder: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """A folder that will be passed over, such as `.git`, is listed in the place of its files."""
    if folder.resolve() in above:  # a link that leads back up
        return []
    files = []
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        is_entered = path.is_dir() and not path.name.startswith(".") and not file_kinds.is_side_name(path.name)
        files += _files_under(path, (*above, folder.resolve())) if is_entered else [path]
    return files


def _remote_sources(url: str, around: str = "") -> list[Source]:
    """`around` is the rest of a chain, with its `::`."""
    import fsspec

    with Source(url + around)._reporting_failures():
        try:
            system, root = fsspec.core.url_to_fs(url + around)
        except (ImportError, ValueError) as error:
            raise _unknown_scheme(url + around, error) from None
        paths = system.find(root)
        if not paths and glob.has_magic(root):
            matches = system.glob(root, detail=True).items()
            paths = [
                path
                for match, facts in matches
                for path in (system.find(match) if facts["type"] == "directory" else [match])
            ]
    if paths == [root]:
        return [Source(url + around)]
    parts = urlsplit(url)
    # Some file systems count the host as part of the path (a bucket) and some do not (a server).
    host = "" if root.lstrip("/").startswith(parts.netloc) else parts.netloc
    sources = {path: Source(f"{parts.scheme}://{host}{path}{around}") for path in paths}
    return _documents_under(root, sources, Source(url + around).name)


def _linked_sources(chain: _Chain, around: Source) -> list[Source]:
    chain = chain._replace(rest=around.location)
    if chain.scheme not in archives.KINDS:
        if chain.path:
            return _remote_sources(f"{chain.scheme}://{chain.path}", f"::{chain.rest}")
        return [Source(f"{chain.scheme}::{chain.rest}")]
    from fsspec.utils import glob_translate

    root, paths = archives.member_path(chain.path), _archive_of(chain, around.listing).paths
    if root in paths:
        return [Source(chain._replace(path=root).url, listing=around.listing)]
    inside = [path for path in paths if not root or path.startswith(f"{root}/")]
    if not inside and glob.has_magic(root):
        try:
            pattern = re.compile(glob_translate(root))
        except ValueError:
            raise UsageError(f"{root} is not a glob", "`**` stands between slashes, as in **/*.txt.") from None
        inside = [path for path in paths if any(map(pattern.match, _path_and_folders(path)))]
    sources = {path: Source(chain._replace(path=path).url, listing=around.listing) for path in inside}
    return _documents_under(root, sources, Source(chain.url).name)


def _path_and_folders(path: str) -> list[str]:
    return [path, *(path[: slash.start()] for slash in re.finditer("/", path))]


def _documents_under(root: str, sources: dict[str, Source], name: str) -> list[Source]:
    """Of the files at or under `root`, given by their paths in a remote file system or an archive."""
    if not sources:
        raise UsageError(f"there is no file at {name}", "Check the URL. `*` stops at a slash, and `**/*` does not.")
    spelled_out = _depth_before_wildcards(PurePath(root).parts)
    return _documents_among(
        (_Found(sources[path], PurePath(path).parts[spelled_out:]) for path in sorted(sources)), name
    )


def _depth_before_wildcards(parts: Sequence[str]) -> int:
    return len(list(takewhile(lambda part: not glob.has_magic(part), parts)))


def _documents_among(candidates: Iterable[_Found], name: str) -> list[Source]:
    documents, side_files, hidden, ours = [], [], [], []
    wants_hidden = PurePath(name).name.startswith(".") and glob.has_magic(PurePath(name).name)
    for source, steps in candidates:
        if any(map(file_kinds.is_side_name, steps)):
            side_files.append(source)
        elif any(step.startswith(".") for step in steps) and not wants_hidden:
            hidden.append(source)
        elif source._is_our_output():
            ours.append(source)
        else:
            documents.append(source)
    if side_files:
        log.info("Passed over %s.", _some_of(side_files, "side file"))
    if ours:
        log.info("Passed over %s.", _some_of(ours, "model or report file"))
    if hidden:  # these may be documents, so even a quiet run says so
        log.warning("Passed over %s. Name one to have it read.", _some_of(hidden, "hidden file"))
    if not documents:
        cure = "Side files, hidden files and the outputs of workings do not count."
        raise UsageError(f"{name} holds no files to read", cure)
    return documents


def _some_of(sources: Sequence[Source], noun: str) -> str:
    names = ", ".join(source.name for source in sources[:_NAMES_IN_A_NOTICE])
    return f"{counted(len(sources), noun)}{', such as' if len(sources) > _NAMES_IN_A_NOTICE else ':'} {names}"


def _archive_of(chain: _Chain, listing: str) -> archives.Archive:
    return _opened_archive(chain.scheme, chain.rest, listing, reader=(os.getpid(), threading.get_ident()))


@lru_cache(maxsize=4)
def _opened_archive(kind: str, location: str, listing: str, reader: tuple[int, int]) -> archives.Archive:
    """An open file has one position, so each `reader` gets its own. A new `listing` sees the archive as it is now."""
    source = Source(location, listing=listing)
    with source._reporting_failures():
        return archives.Archive(kind, _seekable_file(source))


def _seekable_file(source: Source) -> IO[bytes]:
    """A remote or compressed archive is copied once, or each file in it would cost a pass over the whole."""
    suffix = PurePath(source.name).suffix.lower()
    if source.size is not None and suffix == source.suffix and suffix not in _SHORT_TAR_SUFFIXES:
        return Path(source.location).open("rb")
    with ExitStack() as unless_whole, source.open() as (stream, _):
        stream = through_compression(stream, _SHORT_TAR_SUFFIXES.get(suffix, ""), "rb")
        with writing_temporarily():
            file = unless_whole.enter_context(tempfile.TemporaryFile())
        while block := stream.read(1 << 20):
            with writing_temporarily():
                file.write(block)
        file.seek(0)
        unless_whole.pop_all()
    return file


def _unknown_scheme(url: str, error: Exception) -> UsageError:
    return UsageError(f"{Source(url).name} cannot be opened ({error})", "Check the URL's scheme.")


def _is_read_failure(error: Exception) -> bool:
    libraries = ("aiohttp", "backports.zstd", "compression.zstd", "_zstd", "igzip_lib", "pyarrow", "ftplib")
    known = isinstance(error, OSError | EOFError | zlib.error | lzma.LZMAError | zipfile.BadZipFile | tarfile.TarError)
    return known or type(error).__module__.startswith(libraries)
