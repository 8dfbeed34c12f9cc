"""A treebank's tags. One tag holds a value of each column that is predicted, so the columns always fit together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise, starmap
from typing import Any

import numpy as np

from workings.algorithms.features import MOST_CLASSES
from workings.algorithms.structured_perceptron import UNKNOWN
from workings.core.arrays import Array, Ragged
from workings.core.errors import NothingToLearnError, UsageError
from workings.core.progress import log
from workings.core.stored import Stored
from workings.documents.treebank import BLANK, Sentence, column_name

USUAL_COLUMNS = ("upos", "xpos", "feats")
_NO_TAGS = frozenset({"form", "head", "deps", "lemma"})
_ALWAYS_FILLED = ("upos", "xpos", "deprel")  # in the others, a blank can be the right answer

Tag = tuple[str, ...]


@dataclass(frozen=True)
class Text:
    """The words of some sequences, one after another, with any more attributes that the caller knows of each."""

    words: Sequence[str]
    lengths: Sequence[int]
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, sequences: Sequence[Sequence[str]]) -> "Text":
        return cls(list(chain.from_iterable(sequences)), list(map(len, sequences)))

    def split(self, values: Any) -> list[Any]:
        """A value for each word, as a list for each sequence."""
        return list(map(values.__getitem__, self._slices))

    @cached_property
    def _slices(self) -> list[slice]:
        return list(starmap(slice, pairwise(accumulate(self.lengths, initial=0))))

    def sequences(self) -> list[Sequence[str]]:
        return self.split(self.words)

    def sequence(self, number: int) -> "Text":
        """That one alone, with its attributes."""
        first = sum(self.lengths[:number])
        own = slice(first, first + self.lengths[number])
        return Text(self.words[own], [self.lengths[number]], {name: row[own] for name, row in self.attributes.items()})


@dataclass(frozen=True)
class Tagset:
    """The tags are sorted."""

    columns: Sequence[str]
    tags: Sequence[Tag]

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], columns: Sequence[str]) -> tuple["Tagset", Array]:
        """And each word's tag. A word with only some of its values gets the most common tag that has those."""
        values = list(zip(*([value for s in sentences for value in s[column]] for column in columns), strict=True))
        counts, needed = Counter(values), [c for c, column in enumerate(columns) if column in _ALWAYS_FILLED]
        whole = [tag for tag, _ in counts.most_common() if all(tag[c] != BLANK for c in needed)]
        if not any(set(tag) != {BLANK} for tag in whole):
            raise NothingToLearnError(f"no word has its {' and '.join(columns)}", "Name other columns with --columns.")
        tagset = cls(list(columns), sorted(whole))
        if max(len(whole), len(tagset.part_names)) > MOST_CLASSES:
            raise UsageError(f"there are over {MOST_CLASSES:,} tags, the limit", "Name fewer columns with --columns.")
        numbers = {tag: number for number, tag in enumerate(tagset.tags)}
        for partial in counts.keys() - numbers.keys():
            fitting = (tag for tag in whole if all(a in (b, BLANK) for a, b in zip(partial, tag, strict=True)))
            numbers[partial] = UNKNOWN if set(partial) == {BLANK} else numbers.get(next(fitting, ()), UNKNOWN)
        gold = np.array([numbers[tag] for tag in values], np.int32)
        if lacking := np.count_nonzero(gold == UNKNOWN):
            log.warning("%s words have no whole tag, and serve only as context.", f"{lacking:,}")
        return tagset, gold

    @classmethod
    def unpack(cls, stored: Stored, settings: Stored) -> "Tagset":
        columns, tags = settings.fact("columns", list[str]), stored.rows("tags", list[str])
        settings.require(columns and all(column_name(name) == name not in _NO_TAGS for name in columns), "columns")
        stored.require(tags and all(len(tag) == len(columns) for tag in tags), "tags")
        return cls(columns, list(map(tuple, tags)))

    @cached_property
    def names(self) -> list[str]:
        return [" ".join(value for value in tag if value != BLANK) or BLANK for tag in self.tags]

    @cached_property
    def part_names(self) -> list[tuple[int, str]]:
        return sorted({part for tag in self.tags for part in self._parts_of(tag)})

    @property
    def parts(self) -> Ragged:
        numbers = {part: number for number, part in enumerate(self.part_names)}
        return Ragged.of_lists([[numbers[part] for part in self._parts_of(tag)] for tag in self.tags])

    def values(self, numbers: Array, column: str) -> list[str]:
        return self._values[self.columns.index(column)].take(numbers).tolist()

    @cached_property
    def _values(self) -> Array:
        """By column and tag."""
        return np.array(list(zip(*self.tags, strict=True)), object)

    @staticmethod
    def _parts_of(tag: Tag) -> list[tuple[int, str]]:
        """The first column whole, and each feature of the others."""
        return [(0, tag[0]), *((c, part) for c, value in enumerate(tag[1:], 1) for part in value.split("|"))]


def choose_columns(sentences: Sequence[Sentence], asked: str | Sequence[str] | None) -> list[str]:
    """By default, those of the usual ones that are filled. Tags must be there for half as many words as the fullest."""
    if asked:
        names = dict.fromkeys(map(column_name, asked.split(",") if isinstance(asked, str) else asked))
        if wrong := _NO_TAGS & set(names):
            raise UsageError(f"{min(wrong)} is no tag", "Name upos, xpos, feats, deprel, misc or misc.Key.")
        return list(names)
    filled = {column: sum(len(s) - s[column].count(BLANK) for s in sentences) for column in USUAL_COLUMNS}
    least = {column: max(filled.values()) / 2 if column in _ALWAYS_FILLED else 0 for column in filled}
    for column, count in filled.items():
        if 0 < count <= least[column]:
            log.warning("Only %s words have %s, so it is not learned unless --columns names it.", f"{count:,}", column)
    return [column for column in filled if filled[column] > least[column]] or ["upos"]
