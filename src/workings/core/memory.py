"""How much memory this process may use."""

import mmap
import os
import platform
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from workings.core.errors import UsageError
from workings.core.progress import log
from workings.core.sizes import format_size, parse_size

_BYTES_PER_THREAD = 128 << 20
_SECONDS_BETWEEN_LOOKS = 0.002
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_given_cap: int | None = None
_mapped_files: list[weakref.ref[mmap.mmap]] = []


@contextmanager
def resources(memory: int | str | None = None, temp_dir: str | os.PathLike[str] | None = None) -> Iterator[None]:
    """Keep the whole process to an amount of memory, within a `with` block.

    Parameters
    ----------
    memory
        A size such as "2GB", or a number of bytes. By default, half of what is free.
    temp_dir
        The folder for what does not fit. By default, the system's temporary one.
    """
    global _given_cap
    earlier, is_over = (_given_cap, tempfile.tempdir), threading.Event()
    try:
        if temp_dir is not None:
            tempfile.tempdir = _usable(Path(temp_dir).expanduser())
        if memory is not None:
            if str(memory).isdecimal() and parse_size(memory) < 1_000_000:
                raise UsageError(f"a memory of {memory} has no unit", f"Write it like {memory}MB or {memory}GB.")
            _given_cap = parse_size(memory)
            threading.Thread(target=_watch, args=(_given_cap, is_over), daemon=True).start()
        yield
    finally:
        is_over.set()
        _given_cap, tempfile.tempdir = earlier


def cap() -> int:
    return _given_cap or _half_of_what_is_free()


def has_room(size: int) -> bool:
    """For data that is put by. That may fill half of the cap; the other half is for work on it."""
    import psutil

    return psutil.Process().memory_info().rss + size < cap() / 2


def affordable_threads(threads: int) -> int:
    return max(min(threads, cap() // _BYTES_PER_THREAD), 1) if _given_cap else threads


def keep_in_bounds(pages: mmap.mmap) -> mmap.mmap:
    """Near the cap, the pages of this mapped file go back to the system, which fetches them again when needed."""
    if hasattr(mmap, "MADV_DONTNEED"):
        _mapped_files.append(weakref.ref(pages, _mapped_files.remove))
    return pages


def reuse_freed_memory() -> None:
    """Dask has glibc return freed memory at once, and faulting it in again for each chunk takes a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        import ctypes

        for setting, size in ((_M_TRIM_THRESHOLD, 128 << 20), (_M_MMAP_THRESHOLD, 32 << 20)):
            ctypes.CDLL(None).mallopt(setting, size)


def _watch(limit: int, is_over: threading.Event) -> None:
    import psutil

    process, has_warned = psutil.Process(), False
    while not is_over.wait(_SECONDS_BETWEEN_LOOKS):
        if (used := process.memory_info()).rss > 0.8 * limit:
            for pages in filter(None, [reference() for reference in _mapped_files.copy()]):
                pages.madvise(mmap.MADV_DONTNEED)
        if used.rss - getattr(used, "shared", 0) > limit and not has_warned:
            has_warned = True
            notice = "What cannot go to disk (the program, the vocabulary, the model being fitted) takes over %s."
            log.warning(notice, format_size(limit))


@cache
def _half_of_what_is_free() -> int:
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, IndexError):  # containers and batch jobs are limited by Linux's control groups
        group = Path(Path("/proc/self/cgroup").read_text().split("0::")[1].strip().lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):
                free = min(free, int(Path("/sys/fs/cgroup", folder, "memory.max").read_text()))
    return free // 2


def _usable(folder: Path) -> str:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = f"{folder} cannot hold temporary files ({error.strerror})"
        raise UsageError(cause, "Give another --temp-dir.") from None
    return str(folder.resolve())
