"""Arrays that grow with the corpus: in memory while there is room, and else in files.

The files have no names, so they are gone when the process ends, however it ends.
"""

import mmap
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.core.memory import has_room, keep_in_bounds

_NOT_WORTH_A_FILE = 1 << 16


@contextmanager
def writing_temporarily() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"temporary files cannot be written under {tempfile.gettempdir()} ({error.strerror})"
        raise UsageError(cause, "Free some space there, or give a --temp-dir that has more.") from None


def scratch(length: int, dtype: DTypeLike) -> Array:
    """Like `np.empty`."""
    size = length * np.dtype(dtype).itemsize
    if size <= _NOT_WORTH_A_FILE or has_room(size):
        return np.empty(length, dtype)
    with writing_temporarily(), tempfile.TemporaryFile() as file:
        # Writing to a mapped page that the disk has no room for would kill the process, so the room is taken now.
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, size)
        file.truncate(size)
        return _mapped(file, dtype)


def blocks(length: int, size: int = 1 << 20) -> list[slice]:
    """For work on a long array that would otherwise need temporary ones as long."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def _mapped(file: IO[bytes], dtype: DTypeLike) -> Array:
    return np.frombuffer(keep_in_bounds(mmap.mmap(file.fileno(), 0)), dtype)


class _Filed(NamedTuple):
    start: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


class Spool:
    """Arrays stored for a later pass. Many threads may read them at once."""

    def __init__(self) -> None:
        self._entries: list[Array | _Filed] = []
        self._unchecked_bytes = self.items = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Array]:
        return map(self.read, range(len(self)))

    def append(self, array: Array) -> None:
        self._unchecked_bytes += array.nbytes
        self.items += array.size
        if not self._file and self._unchecked_bytes > _NOT_WORTH_A_FILE:  # asking the system is slow
            self._unchecked_bytes = 0
            if not has_room(array.nbytes):
                self._entries = [self._filed(entry) for entry in self]
        self._entries.append(self._filed(array) if self._file else array)

    def extend(self, arrays: Iterable[Array]) -> None:
        for array in arrays:
            self.append(array)

    def read(self, number: int, rows: slice = slice(None)) -> Array:
        entry = self._entries[number]
        if not isinstance(entry, _Filed):
            return entry[rows]
        assert self._file
        first, stop, _ = rows.indices(entry.shape[0])
        array = np.empty((stop - first, *entry.shape[1:]), entry.dtype)
        with self._lock:
            self._file.seek(entry.start + first * array[:1].nbytes)
            self._file.readinto(array.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
        return array

    def joined(self, dtype: DTypeLike) -> Array:
        """Arrays of one type, as one. That uses the spool up."""
        if self._file:
            return _mapped(self._file, dtype)
        whole = np.concatenate([np.zeros(0, dtype), *self], out=scratch(self.items, dtype))
        self._entries.clear()
        return whole

    def _filed(self, array: Array) -> _Filed:
        with self._lock, writing_temporarily():
            if not self._file:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.raw.close)
            start = self._file.seek(0, os.SEEK_END)
            self._file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
            self._file.flush()
        return _Filed(start, array.shape, array.dtype)


class Runs:
    """Blocks whose rows are sorted into the same parts, such as ranges of keys, and read back part by part."""

    def __init__(self, runs: Iterable[Ragged] = ()) -> None:
        self._spool, self._offsets = Spool(), list[Array]()
        for run in runs:
            self.append(run)

    def append(self, run: Ragged) -> None:
        self._spool.append(run.values)
        self._offsets.append(run.offsets)

    def part(self, number: int) -> list[Array]:
        """Its rows in each block, in the order of the blocks."""
        return [self._spool.read(run, slice(*at[number : number + 2])) for run, at in enumerate(self._offsets)]
