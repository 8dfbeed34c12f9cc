"""Words that are right because the user says so: word lists, lists with counts, and Hunspell's files."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import repeat
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike
from workings.core.stored import Stored
from workings.documents.chunk import as_bytes, as_text
from workings.documents.small_tables import numbered_lines
from workings.explain.values import quote
from workings.speller.formats.hunspell import read_hunspell
from workings.words.splitting import Words

DictionarySource = PathLike | Mapping[str, float] | Iterable[str] | Iterable[os.PathLike[str]]

_LARGEST_COUNT = 1e30
_COUNT = re.compile(r"\d+(\.\d+)?([eE][-+]?\d+)?")
_CELL = re.compile(r'(?<![^\s;"])\d{1,3}(?:,\d{3})+(?![^\s;"])|[^\s,;"]+')
_CURE = "Give a word on each line, with or without its count; or Hunspell's .dic file, with its .aff file beside it."


class WordList(NamedTuple):
    """Forms in sorted order. A count is 0 where none was given, and a name is listed only with a capital."""

    forms: Ragged
    counts: Array
    are_names: Array

    @classmethod
    def of(cls, entries: Iterable[tuple[str, float]], words: Words) -> "WordList":
        counts: dict[str, float] = {}
        in_lower_case = set()
        for entry, count in entries:
            for word in entry.split():
                form = words.form(word)
                counts[form] = min(counts.get(form, 0) + count, _LARGEST_COUNT)
                if not word[0].isupper():
                    in_lower_case.add(form)
        forms = sorted(filter(None, counts))
        return cls(
            Ragged.of_bytes(list(map(as_bytes, forms))),
            np.array([counts[form] for form in forms], np.float64),
            np.array([form not in in_lower_case for form in forms], np.bool_),
        )

    def entries(self, words: Words) -> Iterator[tuple[str, float]]:
        """What would make this list again."""
        for form, count, is_name in zip(self.forms.to_bytes(), self.counts.tolist(), self.are_names, strict=True):
            yield words._capitalized(as_text(form)) if is_name else as_text(form), count

    def pack(self) -> Stored:
        arrays = {"text": self.forms.values, "offsets": self.forms.offsets}
        return Stored({}, arrays | {"counts": self.counts, "are_names": self.are_names.astype(np.uint8)})

    @classmethod
    def unpack(cls, stored: Stored) -> "WordList":
        forms = stored.text("text", "offsets")
        counts = stored.numbers("counts", np.float64, [forms.size], 0, _LARGEST_COUNT)
        return cls(forms, counts, stored.array("are_names", np.uint8, [forms.size]) > 0)


def read_dictionary(source: DictionarySource, encoding: str) -> Iterator[tuple[str, float]]:
    """Each word with its count, or with 0. A str is the name of a file, unless it is an item of a list."""
    if isinstance(source, str | os.PathLike):
        yield from _read_file(source, encoding)
        return
    if not isinstance(source, Iterable) or hasattr(source, "columns"):
        cure = "Give the name of a file, a list of words, or a dict of their counts."
        raise UsageError(f"a {type(source).__name__} is not a dictionary", cure)
    entries: Iterable[tuple[object, object]] = source.items() if isinstance(source, Mapping) else zip(source, repeat(0))
    for word, count in entries:
        if isinstance(word, os.PathLike):
            yield from _read_file(word, encoding)
        elif isinstance(word, str) and isinstance(count, Real) and 0 <= float(count) < math.inf:
            yield word, float(count)
        else:
            raise UsageError(f"the dictionary's entry {word!r} cannot be used", "Give words, and counts of 0 or more.")


def read_files(names: Iterable[PathLike], encoding: str) -> dict[str, float]:
    """Several dictionaries as one."""
    counts: dict[str, float] = {}
    for name in names:
        for word, count in _read_file(name, encoding):
            counts[word] = min(counts.get(word, 0) + count, _LARGEST_COUNT)
    return counts


def files_of(name: PathLike) -> list[Path]:
    """Hunspell's two files, if this names either or is their common stem; or else the one file."""
    path = Path(name).expanduser()
    stem = path.with_suffix("") if path.suffix in (".dic", ".aff") else path
    pair = [Path(f"{stem}.dic"), Path(f"{stem}.aff")]
    is_hunspell = (stem != path or not path.is_file()) and all(file.is_file() for file in pair)
    return pair if is_hunspell else [path]


def _read_file(name: PathLike, encoding: str) -> Iterator[tuple[str, float]]:
    files = files_of(name)
    if len(files) > 1:
        entries = [(word, 0.0) for word in read_hunspell(files[0])]
    elif files[0].suffix == ".aff" and files[0].is_file():
        raise FormatError(name, "there is no .dic file of the same name beside it", _CURE)
    else:
        entries = list(_read_list(name, encoding))
    if not entries:
        raise FormatError(name, "it holds no words", _CURE)
    return iter(entries)


def _read_list(name: PathLike, encoding: str) -> Iterator[tuple[str, float]]:
    lines = [(source, number, line) for source, number, line in numbered_lines(name, encoding) if line[0] != "#"]
    rows = [_CELL.findall(line) for *_, line in lines]
    numbers = [[float(cell.replace(",", "")) for cell in row if _is_count(cell)] for row in rows]
    has_counts = len(rows) > 1 and all(found and len(row) > 1 for row, found in zip(rows[1:], numbers[1:], strict=True))
    has_header = has_counts and not numbers[0] and len(rows[0]) > 1
    opens_as_hunspell = bool(rows) and len(rows[0]) == len(numbers[0]) == 1
    for place in range(1 if has_header else 0, len(rows)):
        source, number, line = lines[place]
        if opens_as_hunspell and re.match(r"\w+/\w", line):
            raise FormatError(
                source, f"{quote(line)} has Hunspell's flags, but no .aff file is beside it", _CURE, number
            )
        if len(numbers[place]) > 1 and len(numbers[place]) < len(rows[place]) and has_counts:
            raise FormatError(source, f"it is not clear which number of {quote(line)} is the count", _CURE, number)
        yield from ((cell, max(numbers[place], default=0.0)) for cell in rows[place] if not _is_count(cell))


def _is_count(cell: str) -> bool:
    return bool(_COUNT.fullmatch(cell.replace(",", "")))
