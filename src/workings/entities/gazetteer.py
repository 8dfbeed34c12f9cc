"""Lists of names, and the places where a sentence has one.

A name matches whole words, whatever their case and however they are parted: `St. Louis` matches `ST . LOUIS`, and
`北京` matches `北 京`. A match is only a feature, so training decides what each list is worth.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from pathlib import PurePath

import numpy as np

from workings.algorithms.features import codes
from workings.core.arrays import Array, offsets_of
from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike
from workings.core.kernel import kernel
from workings.core.stored import Stored
from workings.documents.formats.dialects import SEPARATORS
from workings.documents.small_tables import cells_of, numbered_lines
from workings.entities.algorithms.bioes import BEGIN, END, INSIDE, OUTSIDE, ROLES, SINGLE, Bioes
from workings.entities.settings import NameLists
from workings.explain.values import quote
from workings.structures.bytetrie import NO_NODE, NO_VALUE, ByteTrie, child
from workings.structures.wordtable import Spans
from workings.treebank.spelling import plain_spelling
from workings.words.casing import lower_case


@dataclass(frozen=True)
class Gazetteer:
    """`kinds` has the lists that each name is in, such as `cities+surnames`, by the name's `key`."""

    kinds: Mapping[str, str]

    @classmethod
    def read(cls, lists: NameLists, encoding: str) -> "Gazetteer":
        kinds = defaultdict[str, set[str]](set)
        for kind, name in _given_names(lists) if isinstance(lists, Mapping) else _names_in_files(lists, encoding):
            if spelled := "".join(map(key, name.split())):
                kinds[spelled].add(kind)
        if not kinds:
            raise UsageError("the gazetteer has no names", "Give at least one, or leave it out.")
        return cls({name: "+".join(sorted(kinds[name])) for name in sorted(kinds)})

    def describe(self, words: Sequence[str]) -> list[str]:
        """For each word of a sentence, its place in a listed name, such as `B-cities`, or O."""
        return [self._scheme.names[tag] for tag in self._tags(words, [len(words)])]

    def column(self, words: Sequence[str], lengths: Sequence[int]) -> Array:
        """The codes of what `describe` gives, for the words of many sentences."""
        return self._codes[self._tags(words, lengths)]

    def is_found_in(self, sentences: Sequence[Sequence[str]]) -> bool:
        return bool(self._tags(list(chain.from_iterable(sentences)), list(map(len, sentences))).any())

    def pack(self) -> Stored:
        return Stored().add_rows("kinds", list(self.kinds.items()))

    @classmethod
    def unpack(cls, stored: Stored) -> "Gazetteer":
        return cls(dict(stored.rows("kinds", tuple[str, str])))

    def _tags(self, words: Sequence[str], lengths: Sequence[int]) -> Array:
        keys = {word: key(word) for word in set(words)}
        tags = np.full(len(words), OUTSIDE, np.int32)
        _match(self._trie, self._labels, Spans.of_texts(list(map(keys.__getitem__, words))), offsets_of(lengths), tags)
        return tags

    @cached_property
    def _scheme(self) -> Bioes:
        return Bioes(sorted(set(self.kinds.values())))

    @cached_property
    def _codes(self) -> Array:
        return codes(self._scheme.names)

    @cached_property
    def _labels(self) -> Array:
        numbers = {kind: number for number, kind in enumerate(self._scheme.labels)}
        return np.array([numbers[kind] for kind in self.kinds.values()], np.int32)

    @cached_property
    def _trie(self) -> ByteTrie:
        return ByteTrie.of([name.encode(errors="surrogatepass") for name in self.kinds])


def key(word: str) -> str:
    """A word as it is matched."""
    return "".join(lower_case(plain_spelling(word), fold=True).split())


def _given_names(lists: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for kind, names in lists.items():
        listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else None
        if listed is None or not all(isinstance(name, str) for name in listed):
            raise UsageError(f"the gazetteer's {kind!r} is not a list of names", 'Write {"city": ["New York"]}.')
        yield from ((str(kind), name) for name in listed)


def _names_in_files(files: PathLike | Sequence[PathLike], encoding: str) -> Iterator[tuple[str, str]]:
    """Each name with its kind, which is its file's name."""
    for file in [files] if isinstance(files, str | os.PathLike) else files:
        lines = numbered_lines(file, encoding)
        if not lines:
            raise FormatError(file, "it has no names", "Write a name on each line.")
        for source, own in groupby(lines, lambda line: line[0]):
            kind = PurePath(source).name.partition(".")[0]
            yield from ((kind, name) for name in _one_column(list(own)))


def _one_column(lines: Sequence[tuple[str, int, str]]) -> Iterator[str]:
    """Without the quotes and empty cells that a spreadsheet adds. A comma in a few of the names is part of them."""
    texts = [text for *_, text in lines]
    separators = [mark for mark in SEPARATORS if all(mark in text for text in texts) and len(texts) > 1]
    for source, number, text in lines:
        for separator in ("\t", *separators):
            if len([cell for cell in cells_of(text, separator) if cell]) > 1:
                cure = "Keep only the column of names, in a file for each kind. Put quotes around a name with commas."
                raise FormatError(source, f"{quote(text)} has more than one column", cure, number)
        name = text.strip().strip("".join(SEPARATORS)).strip()
        yield name[1:-1].replace('""', '"') if name.startswith('"') and name.endswith('"') else name


@kernel
def _match(trie: ByteTrie, labels: Array, words: Spans, offsets: Array, tags: Array) -> None:
    """Tag the longest name that starts at each word, from the left of each sentence."""
    for sentence in range(len(offsets) - 1):
        first = offsets[sentence]
        while first < offsets[sentence + 1]:
            name, end = _longest_name(trie, words, first, offsets[sentence + 1])
            if name != NO_VALUE:
                before = ROLES * labels[name]
                for w in range(first, end):
                    tags[w] = before + INSIDE
                tags[end - 1] = before + END
                tags[first] = before + (SINGLE if end == first + 1 else BEGIN)
            first = end


@kernel
def _longest_name(trie: ByteTrie, words: Spans, first: int, stop: int) -> tuple[int, int]:
    """The number and the end of the longest name that starts at a word, or NO_VALUE and the next word."""
    name, end, node = NO_VALUE, first + 1, 0
    for w in range(first, stop):
        for at in range(words.starts[w], words.ends[w]):
            node = child(trie, node, words.text[at])
            if node == NO_NODE:
                return name, end
        if trie.values[node] != NO_VALUE:
            name, end = trie.values[node], w + 1
    return name, end
