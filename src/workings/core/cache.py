"""Where compiled kernels and Unicode tables are kept between runs. The cache saves time, and is never a reason to fail.

An entry is one file: a checksum, then the content. There is no index, so processes have nothing to race for.
"""

import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

from workings.core.progress import log

_CHECKSUM_BYTES = 16


def read_cached(name: str) -> bytes | None:
    """Give what was written under a name, or None if it is missing or damaged.

    Parameters
    ----------
    name
        A relative path. It must change with all that the content depends on.
    """
    try:
        entry = (cache_folder() / name).read_bytes()
    except OSError:
        return None
    checksum, content = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(name, content) else None


def write_cached(name: str, content: bytes) -> None:
    """Keep some bytes for later runs, if the disk allows it.

    Parameters
    ----------
    name
        As for `read_cached`.
    content
        It replaces whatever had that name.
    """
    path = cache_folder() / name
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(_checksum(name, content) + content)
        draft.replace(path)
    except OSError:
        _say_it_cannot_be_written()
    finally:
        with suppress(OSError):
            draft.unlink()


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("WORKINGS_CACHE") or user_cache_dir("workings"))


def _checksum(name: str, content: bytes) -> bytes:
    """The name counts too, so that one entry cannot pass for another."""
    return xxhash.xxh3_128_digest(content, seed=xxhash.xxh3_64_intdigest(name.encode()))


@cache
def _say_it_cannot_be_written() -> None:
    notice = "The cache cannot be written, so the next run will be slow too. Set WORKINGS_CACHE to a folder that can."
    log.warning(notice, extra={"routine": True})
