"""Public files that are fetched once, and kept in the user's cache."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from workings.core.cache import cache_folder
from workings.core.errors import UsageError
from workings.core.progress import log, progress

_SECONDS_OF_SILENCE, _BLOCK_BYTES = 30, 1 << 16


class NotPublishedError(UsageError):
    """The server has no such file."""


def downloads_folder() -> Path:
    return cache_folder().absolute() / "downloads"


def fetched(name: str, url: str, unpack: Callable[[Path, Path], None]) -> Path:
    """Give the folder that holds what was made of a URL's file. It appears whole or not at all.

    Parameters
    ----------
    name
        The folder's path among the downloads.
    url
        It is asked only if the folder is not there yet.
    unpack
        Checks the downloaded file, and fills an empty folder from it.
    """
    folder = downloads_folder() / name
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            file, draft = Path(scratch, "download"), Path(scratch, "draft")
            _download(url, file)
            draft.mkdir()
            unpack(file, draft)
            draft.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # or else another process was quicker
            cause = f"a download cannot be kept in {folder.parent} ({error.strerror})"
            raise UsageError(cause, "Set WORKINGS_CACHE to a folder with room that you can write to.") from None
    return folder


def _download(url: str, target: Path) -> None:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import urlopen

    log.info("Fetching %s, once.", url)
    try:
        with urlopen(url, timeout=_SECONDS_OF_SILENCE) as response, target.open("wb") as file:
            size = int(response.headers.get("Content-Length", 0))
            with progress("Fetching", size or None) as advance:
                while block := response.read(_BLOCK_BYTES):
                    advance(file.write(block))
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError) and error.code == 404:
            raise NotPublishedError(f"there is no file at {url}", "Check the name.") from None
        cause = f"{url} cannot be fetched ({getattr(error, 'reason', error)})"
        raise UsageError(cause, "Check the network, or get the file another way and give its path.") from None
