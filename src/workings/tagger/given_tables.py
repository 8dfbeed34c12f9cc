"""A hidden Markov model from tables of probabilities, costs or weights, in exact fractions."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from workings.algorithms.forward_backward import PathSums, forward_backward
from workings.algorithms.viterbi import Lattice, Trellis, max_product_viterbi, viterbi
from workings.algorithms.viterbi_working import END, START
from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.core.exact import Number, as_written, exact_text, number_of
from workings.core.files import PathLike
from workings.core.stored import Stored
from workings.documents.toml.reading import TomlText
from workings.explain.values import quote, show
from workings.tagger.table_spellings import with_usual_ends, without_impossible
from workings.treebank.tagset import Tagset, Text

Tables = Mapping[str, Mapping[str, Number]]
_BOUNDS = {"probabilities": (0, 1), "costs": (-math.inf, math.inf), "weights": (-math.inf, math.inf)}
OTHER_SCORES = 'For sums, say scores = "costs" if the least wins, or "weights" if the highest does.'


@dataclass(frozen=True)
class GivenTables:
    """What a table leaves out is impossible. Without any transition to EOS, a path may end in any tag at no cost."""

    tags: list[str]
    transition: dict[str, dict[str, str]]
    emission: dict[str, dict[str, str]]
    scores: str

    @classmethod
    def of(cls, transition: Tables, emission: Tables, scores: str, *, end: bool = True) -> "GivenTables":
        require_choice("kind of scores", scores, _BOUNDS)
        for table in (transition, emission):
            if not (isinstance(table, Mapping) and table and all(isinstance(row, Mapping) for row in table.values())):
                cause = "transition and emission must each be a table of tables"
                raise UsageError(cause, "Write [transition.BOS] and so on.")
        emission = without_impossible(emission, scores)
        transition = with_usual_ends(without_impossible(transition, scores), emission)
        if START not in transition or {START, END} & set(emission):
            raise UsageError(f"{START} must have transitions, and only tags emit words", f"Add [transition.{START}].")
        for tag, row in transition.items():
            require_choice("tag with emissions", tag, [START, *emission])
            for following in row:
                require_choice("tag with emissions", following, [*emission, END])
        transitions = _exact("transition", transition, scores)
        emissions = _exact("emission", emission, scores)
        if not end:
            for written in transitions.values():
                written.pop(END, None)
        return cls(list(emission), transitions, emissions, scores)

    def search(self, words: Sequence[str]) -> tuple[Lattice, Trellis]:
        """Their scores are the higher the better, so costs are negated."""
        lattice = self._lattice(words)
        fill = viterbi if self.adds_up else max_product_viterbi
        trellis = fill(lattice, self.transitions)
        if trellis.best[-1, 0] == self._impossible:
            raise UsageError(f"the tables allow no tags for {quote(' '.join(words))}", "Check the transitions.")
        return lattice, trellis

    def sums(self, words: Sequence[str]) -> PathSums:
        if self.adds_up:
            raise UsageError(f"{self.scores} give no probabilities", "Give the tables as probabilities.")
        return forward_backward(self._lattice(words), self.transitions)

    def best(self, words: Sequence[str]) -> list[int]:
        return self.search(words)[1].path[1:-1].tolist()

    def all_best(self, words: Sequence[str], most: int) -> list[list[str]]:
        """Every sequence of tags that ties for the best, up to so many."""
        join = operator.add if self.adds_up else operator.mul
        best = self.search(words)[1].best
        paths = [[len(self.tags)]]
        for t in range(len(words), 0, -1):
            reached = [(path, join(best[t], self.transitions[:-1, path[0]])) for path in paths]
            tied = ((path, np.flatnonzero(scores == scores.max()).tolist()) for path, scores in reached)
            paths = [[tag, *path] for path, tags in tied for tag in tags][:most]
        return [[self.tags[tag] for tag in path[:-1]] for path in paths]

    def decode(self, text: Text) -> Array:
        return np.array([tag for words in text.sequences() if words for tag in self.best(words)], np.int32)

    def confidences(self, text: Text) -> list[Any]:
        tables = ((self.sums(words).posteriors(), self.best(words)) for words in text.sequences() if words)
        return [posteriors[t, tag] for posteriors, tags in tables for t, tag in enumerate(tags, 1)]

    def pack(self) -> Stored:
        return Stored(asdict(self))

    @classmethod
    def unpack(cls, stored: Stored, tagset: Tagset) -> "GivenTables":
        tags, scores = stored.fact("tags", list[str]), stored.choice("scores", _BOUNDS)
        transition, emission = (stored.fact(name, dict[str, dict[str, str]]) for name in ("transition", "emission"))
        stored.require([(tag,) for tag in tags] == list(tagset.tags) and sorted(tags) == sorted(emission), "tags")
        for name, table in (("transition", transition), ("emission", emission)):
            values = (value for row in table.values() for value in row.values())
            stored.require(all(_is_entry(value, *_BOUNDS[scores]) for value in values), name, f"has no {scores}")
        return cls(tags, transition, emission, scores)

    @property
    def adds_up(self) -> bool:
        """Whether the numbers along a path are added, and not multiplied."""
        return self.scores != "probabilities"

    @property
    def _impossible(self) -> Any:
        return -math.inf if self.adds_up else Fraction(0)

    @property
    def _free(self) -> Fraction:
        return Fraction(0 if self.adds_up else 1)

    @property
    def has_end(self) -> bool:
        return any(END in row for row in self.transition.values())

    def _score(self, row: Mapping[str, str], key: str) -> Any:
        """The higher the better, so a cost is negated."""
        return number_of(row[key]) * (-1 if self.scores == "costs" else 1) if key in row else self._impossible

    @cached_property
    def transitions(self) -> Array:
        rows = [self.transition.get(tag, {}) for tag in [*self.tags, START]]
        transitions = np.array([[self._score(row, tag) for tag in [*self.tags, END]] for row in rows], object)
        if not self.has_end:
            transitions[:, -1] = self._free
        return transitions

    def _lattice(self, words: Sequence[str]) -> Lattice:
        known = dict.fromkeys(word for row in self.emission.values() for word in row)
        for word in words:
            require_choice("word in the emissions", word, known)
        size = len(self.tags)
        emissions = [[self._score(self.emission[tag], word) for tag in self.tags] for word in words]
        tags = np.array([[size] * size, *[list(range(size))] * len(words), [size] * size])
        widths = np.array([1, *[size] * len(words), 1])
        ends = [self._free] * size
        return Lattice(tags, widths, np.array([ends, *emissions, ends], object))


def is_fraction(text: str, low: float, high: float) -> bool:
    """Whether a text is what `str` makes of a Fraction within these bounds."""
    return bool(re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", text)) and low <= Fraction(text) <= high


def _is_entry(text: str, low: float, high: float) -> bool:
    is_decimal = bool(re.fullmatch(r"-?[0-9]+\.[0-9]+", text))
    return low <= Fraction(text) <= high if is_decimal else is_fraction(text, low, high)


def _exact(name: str, table: Tables, scores: str) -> dict[str, dict[str, str]]:
    def entry(place: str, value: Number) -> str:
        number, (low, high) = as_written(value, place, -math.inf), _BOUNDS[scores]
        if not low <= number <= high:
            raise UsageError(f"{place} cannot be {show(number)}", f"Give a number from 0 to 1. {OTHER_SCORES}")
        return exact_text(number)

    return {tag: {key: entry(f"{name}.{tag}.{key}", value) for key, value in row.items()} for tag, row in table.items()}


def read_tables(path: PathLike) -> dict[str, Any]:
    """The arguments of `Tagger.from_tables`, from TOML."""
    given, names = TomlText.read(path).parse(), ("transition", "emission", "scores", "end")
    for name in given.keys() - {"kind", "title", "words"}:  # a problem for `solve` serves too
        require_choice(f"key of {path}", name, names)
    return {"transition": {}, "emission": {}} | {name: given[name] for name in names if name in given}
