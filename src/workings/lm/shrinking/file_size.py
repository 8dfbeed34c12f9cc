"""Finding how many n-grams fit into a file, by writing it: only that tells the size of a compressed one."""

import tempfile
from collections.abc import Callable
from contextvars import Context
from pathlib import Path
from typing import NamedTuple

from workings.core.errors import UsageError
from workings.core.files import PathLike, force, format_suffix
from workings.core.progress import muted, progress
from workings.core.sizes import format_size
from workings.core.spill import writing_temporarily

_NEAR = 0.005  # the part of the size that may stay unused
_BYTES_PER_NGRAM = 20  # a first guess
_TRIES_BEFORE_HALVING = 8


class _Try(NamedTuple):
    ngrams: int
    size: int


def size_when_saved(save: Callable[[Path], None], saved_as: PathLike) -> int:
    def save_quietly(path: Path) -> None:
        with muted(), force():
            save(path)

    with writing_temporarily(), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, _file_name(saved_as))
        Context().run(save_quietly, path)  # apart from the caller's outputs, which may appear only as its job ends
        return path.stat().st_size


def is_arpa(saved_as: PathLike) -> bool:
    return format_suffix(_file_name(saved_as)) in (".arpa", ".lm")


def _file_name(saved_as: PathLike) -> str:
    """A short name with the suffixes that decide the format, from a name or from suffixes with or without their dot."""
    return ".".join(["model", *filter(None, Path(saved_as).name.split(".")[-2:])])


def largest_within(size: int, size_with: Callable[[int, int], int], least: int, most: int) -> int:
    """A number of n-grams from `least` to `most` that fits, and leaves next to no room for more.

    `size_with` takes a number and the size that was asked for, which the file records.
    """
    fitting = latest = _Try(least, size_with(least, size))
    if fitting.size > size:
        needed = size_with(least, fitting.size)
        cause = f"the unigrams alone take {needed:,} bytes in this format, which is over {format_size(size)}"
        raise UsageError(cause, f"Give --size {needed} or more, or train with a smaller --vocab-size.")
    too_many, slope, tries = most + 1, float(_BYTES_PER_NGRAM), 0
    with progress("Trying sizes") as advance:
        while too_many - fitting.ngrams > 1 and fitting.size < size * (1 - _NEAR):
            count = latest.ngrams + round((size * (1 - _NEAR / 2) - latest.size) / slope)
            if too_many <= most and (tries >= _TRIES_BEFORE_HALVING or not fitting.ngrams < count < too_many):
                count = (fitting.ngrams + too_many) // 2
            count = min(max(count, fitting.ngrams + 1), too_many - 1)
            earlier, latest = latest, _Try(count, size_with(count, size))
            slope = max((latest.size - earlier.size) / (latest.ngrams - earlier.ngrams), 1)
            if latest.size <= size:
                fitting = latest
            else:
                too_many = count
            tries += 1
            advance(1)
    return fitting.ngrams
