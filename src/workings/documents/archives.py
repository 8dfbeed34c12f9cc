"""ZIP and tar archives, opened once for all the files in them."""

import posixpath
import tarfile
import weakref
import zipfile
from collections.abc import Callable
from functools import partial
from typing import IO

KINDS = ("zip", "tar")


class Archive:
    """The files in an archive, by their paths. fsspec would read the whole index again for each of them.

    Parameters
    ----------
    kind
        One of `KINDS`.
    file
        Seekable and not compressed. It is closed with the archive.
    """

    def __init__(self, kind: str, file: IO[bytes]) -> None:
        weakref.finalize(self, file.close)
        members = _zip_members(file) if kind == "zip" else _tar_members(file)
        self._openers = {member_path(name): opener for name, opener in members.items()}

    @property
    def paths(self) -> list[str]:
        """Those of all its files."""
        return list(self._openers)

    def open(self, path: str) -> IO[bytes]:
        """Give a file's bytes.

        Parameters
        ----------
        path
            One of `paths`.
        """
        try:
            return self._openers[path]()
        except KeyError:
            raise FileNotFoundError(path) from None
        except RuntimeError as error:  # zipfile's word for a password, or a compression that it lacks
            raise zipfile.BadZipFile("it has a password or a rare compression") from error


def member_path(name: str) -> str:
    """Give a path within an archive in one spelling: `a/b.txt` for `./a//b.txt`.

    Parameters
    ----------
    name
        As the archive or the user spells it.
    """
    return posixpath.normpath(f"/{name}").lstrip("/")


def _zip_members(file: IO[bytes]) -> dict[str, Callable[[], IO[bytes]]]:
    archive = zipfile.ZipFile(file)
    return {member.filename: partial(archive.open, member) for member in archive.infolist() if not member.is_dir()}


def _tar_members(file: IO[bytes]) -> dict[str, Callable[[], IO[bytes]]]:
    archive = tarfile.TarFile(fileobj=file)
    members = [member for member in archive if not member.isdir()]
    # tarfile takes a cut or damaged header for the end, where a whole archive has a block of zeros.
    file.seek(archive.offset)
    if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("its end is missing")

    def extract(member: tarfile.TarInfo) -> IO[bytes]:
        if (content := archive.extractfile(member)) is None:
            raise tarfile.ReadError("it is a device, or a link to a folder")
        return content

    return {member.name: partial(extract, member) for member in members}
