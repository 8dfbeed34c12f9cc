"""A hidden Markov model from tables of probabilities or costs, in exact fractions."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from workings.algorithms.viterbi import Lattice, Trellis, forward_backward, viterbi
from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.core.exact import Number, as_written
from workings.core.files import PathLike
from workings.core.progress import log
from workings.core.stored import Stored
from workings.documents.small_tables import read_toml
from workings.explain.steps import Formula, Note, Step
from workings.explain.values import quote
from workings.treebank import explanation
from workings.treebank.tagset import Tagset, Text

START, END = "BOS", "EOS"
Tables = Mapping[str, Mapping[str, Number]]
_BOUNDS = {"probabilities": (0, 1), "costs": (-math.inf, math.inf)}


@dataclass(frozen=True)
class GivenTables:
    """What a table leaves out is impossible. Without any move to EOS, a path may end in any tag at no cost."""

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
        if START not in transition or {START, END} & set(emission):
            raise UsageError(f"{START} must have transitions, and only tags emit words", f"Add [transition.{START}].")
        for tag, row in transition.items():
            require_choice("tag with emissions", tag, [START, *emission])
            for following in row:
                require_choice("tag with emissions", following, [*emission, END])
        moves, words = _exact("transition", transition, scores), _exact("emission", emission, scores)
        moves = {tag: {key: value for key, value in row.items() if end or key != END} for tag, row in moves.items()}
        if scores == "probabilities":
            for tag, row in [*moves.items(), *words.items()]:
                if (total := sum(map(Fraction, row.values()))) > Fraction(101, 100):
                    log.warning("The probabilities from %s add up to %g.", tag, total)
        return cls(list(emission), moves, words, scores)

    def best(self, words: Sequence[str]) -> tuple[list[int], Fraction]:
        """The best tags, and their probability or cost."""
        trellis = self._viterbi(self._lattice(words))
        if (score := trellis.best[-1, 0, 0]) == self._impossible:
            raise UsageError(f"the tables allow no tags for {quote(' '.join(words))}", "Check the transitions.")
        return trellis.path[1:-1].tolist(), -score if self.scores == "costs" else score

    def all_best(self, words: Sequence[str], most: int) -> list[list[str]]:
        """Every sequence of tags that ties for the best, up to so many."""
        lattice, join = self._lattice(words), operator.add if self.scores == "costs" else operator.mul
        best, paths = self._viterbi(lattice).best[:, 0], [[len(self.tags)]]
        for t in range(len(words), 0, -1):
            reached = [(path, join(best[t], self._move[0, :-1, path[0]])) for path in paths]
            tied = ((path, np.flatnonzero(scores == scores.max()).tolist()) for path, scores in reached)
            paths = [[tag, *path] for path, tags in tied for tag in tags][:most]
        return [[self.tags[tag] for tag in path[:-1]] for path in paths]

    def total(self, words: Sequence[str]) -> Fraction:
        """The probability of the words, over all tags."""
        return Fraction(math.prod(self._forward_backward(words)[1]))

    def decode(self, text: Text) -> Array:
        return np.array([tag for words in text.sequences() if words for tag in self.best(words)[0]], np.int32)

    def confidences(self, text: Text) -> list[Any]:
        tables = ((self._forward_backward(words)[0], self.best(words)[0]) for words in text.sequences() if words)
        return [posteriors[t, tag] for posteriors, tags in tables for t, tag in enumerate(tags, 1)]

    def explain(self, words: Sequence[str], tagset: Tagset) -> list[Step]:
        lattice, move, are_costs = self._lattice(words), self._move, self.scores == "costs"
        trellis, chances = self._viterbi(lattice), () if are_costs else self.confidences(Text.of([words]))
        if are_costs:
            lattice, move, trellis = lattice._replace(emit=-lattice.emit), -move, trellis._replace(best=-trellis.best)
            rule = "the least of (cell before + transition) + emission"
        else:
            rule = "the most of (cell before × transition) × emission"
        steps: list[Step] = [
            Note(f"A cell is {rule}. Paths have {'an' if self._has_end else 'no'} end state."),
            *explanation.trellis_tables(words, self.tags, lattice, trellis),
            explanation.path_table(words, self.tags, lattice, move, trellis, chances),
        ]
        return steps if are_costs else [*steps, Formula("P(words), over all paths", "", (), self.total(words))]

    def pack(self) -> Stored:
        return Stored(asdict(self))

    @classmethod
    def unpack(cls, stored: Stored, tagset: Tagset) -> "GivenTables":
        tags, scores = stored.fact("tags", list[str]), stored.choice("scores", _BOUNDS)
        transition, emission = (stored.fact(name, dict[str, dict[str, str]]) for name in ("transition", "emission"))
        stored.require([(tag,) for tag in tags] == list(tagset.tags) and sorted(tags) == sorted(emission), "tags")
        for name, table in (("transition", transition), ("emission", emission)):
            values = (value for row in table.values() for value in row.values())
            stored.require(all(is_fraction(value, *_BOUNDS[scores]) for value in values), name, f"has no {scores}")
        return cls(tags, transition, emission, scores)

    @property
    def _impossible(self) -> Any:
        return -math.inf if self.scores == "costs" else Fraction(0)

    @property
    def _free(self) -> Fraction:
        return Fraction(self.scores != "costs")

    @property
    def _has_end(self) -> bool:
        return any(END in row for row in self.transition.values())

    def _score(self, row: Mapping[str, str], key: str) -> Any:
        """The higher the better, so a cost is negated."""
        return Fraction(row[key]) * (-1 if self.scores == "costs" else 1) if key in row else self._impossible

    @cached_property
    def _move(self) -> Array:
        rows = [self.transition.get(tag, {}) for tag in [*self.tags, START]]
        move = np.array([[[self._score(row, tag) for tag in [*self.tags, END]] for row in rows]], object)
        move[..., -1] = move[..., -1] if self._has_end else self._free
        return move

    def _lattice(self, words: Sequence[str]) -> Lattice:
        known = dict.fromkeys(word for row in self.emission.values() for word in row)
        for word in words:
            require_choice("word in the emissions", word, known)
        size = len(self.tags)
        emit = [[self._score(self.emission[tag], word) for tag in self.tags] for word in words]
        tags = np.array([[size] * size, *[list(range(size))] * len(words), [size] * size])
        widths, ends = np.array([1, *[size] * len(words), 1]), [self._free] * size
        return Lattice(tags, widths, np.array([ends, *emit, ends], object))

    def _viterbi(self, lattice: Lattice) -> Trellis:
        return viterbi(lattice, self._move, multiply=self.scores != "costs")

    def _forward_backward(self, words: Sequence[str]) -> tuple[Array, Array]:
        if self.scores == "costs":
            raise UsageError("costs give no probabilities", "Give the tables as probabilities.")
        return forward_backward(self._lattice(words), self._move)


def is_fraction(text: str, low: float, high: float) -> bool:
    """Whether a text is what `str` makes of a Fraction within these bounds."""
    return bool(re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", text)) and low <= Fraction(text) <= high


def _exact(name: str, table: Tables, scores: str) -> dict[str, dict[str, str]]:
    return {
        tag: {key: str(as_written(value, f"{name}.{tag}.{key}", *_BOUNDS[scores])) for key, value in row.items()}
        for tag, row in table.items()
    }


def read_tables(path: PathLike) -> dict[str, Any]:
    """The arguments of `Tagger.from_tables`, from TOML."""
    given, names = read_toml(path), ("transition", "emission", "scores", "end")
    for name in given.keys() - {"kind", "title", "words"}:  # a problem for `solve` serves too
        require_choice(f"key of {path}", name, names)
    return {"transition": {}, "emission": {}} | {name: given[name] for name in names if name in given}
