"""The working of a KenLM binary: for each token, the longest n-gram that is listed, and the back-off weights to it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, Symbol, total
from workings.explain.steps import Formula, Key, Rule, Section, Step, Table, premise
from workings.explain.values import Quoted, show
from workings.lm.evidence import Ngram, NgramEvidence
from workings.lm.formats.kenlm.tables import GAP, Level, Tables
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

_UNKNOWN_WORD = 0


def definition(tables: Tables) -> list[Step]:
    signs = {
        "listed": "the log10 probability of the longest n-gram that the file has",
        "back-offs": "the sum of the log10 back-off weights of the longer histories that it has",
    }
    if tables.header.is_quantized:
        signs["listed"] += ". Above the unigrams, its numbers are quantised"
    return [Rule("P(word | history)", 10 ** (Symbol("listed") + Symbol("back-offs"))), Key(signs)]


class Walk:
    """What each order did for the words of a stream, which has a name for each position."""

    def __init__(
        self, tables: Tables, stream: Array, names: Sequence[str], evidence: NgramEvidence | None = None
    ) -> None:
        self._evidence = evidence
        self._order, self._stream, self._names = tables.order, stream, names
        self._levels = list[Level]()
        self._logs = tables.log10_probabilities(stream, self._levels)

    def section(self, position: int, *, is_open: bool) -> tuple[Formula, Section]:
        """A token's probability, and a row for each order from the one that lists it up to its whole history."""
        matched, listed = self._longest(position)
        terms: list[Expression] = []
        rows: list[list[Any]] = []
        for order in range(matched, self.full_order(position) + 1):
            ngram = self._ngram(position, order)
            if order == matched:
                terms.append(premise(f"listed({ngram})", listed))
                rows.append([ngram, terms[-1], None])
            elif backoff := self._backoff(position - 1, order - 1):
                terms.append(premise(f"back-off({self._ngram(position - 1, order - 1)})", backoff))
                rows.append([ngram, "no", terms[-1]])
            else:
                rows.append([ngram, "no", "none"])
        word, history = self._ngram(position, 1), self._ngram(position - 1, self.full_order(position) - 1)
        name, value = f"P({word} | {history})" if history else f"P({word})", 10 ** float(self._logs[position])
        steps: list[Step] = []
        if value:
            chance = Formula(name, 10 ** total(terms), value)
            steps.append(Table("", ("n-gram", "listed", "its history's back-off"), rows, [(0, 1)]))
        else:
            chance = Formula(name, Given(0), value)
        heading = show(Quoted(self._names[position]))
        if self._stream[position] == _UNKNOWN_WORD:
            heading += " (unknown)"
        steps.append(chance)
        if self._evidence and value:
            matching = Ngram(self._ids(position, matched), self._ngram(position, matched), "", {"listed": terms[0]})
            steps += self._evidence.steps([matching])
        return chance, Section(f"{heading}: {show(value)}", steps, is_open)

    def full_order(self, position: int) -> int:
        """That of the n-gram with all the history that the model can use."""
        window = self._stream[max(position + 1 - self._order, 0) : position + 1].tolist()
        return window[::-1].index(GAP) if GAP in window else len(window)

    def _longest(self, position: int) -> tuple[int, float]:
        places = [_place(level, position) for level in self._levels]
        order = sum(place is not None for place in places)
        return order, float(self._levels[order - 1].logs[places[order - 1]])

    def _backoff(self, position: int, order: int) -> float:
        place = _place(self._levels[order - 1], position) if order <= len(self._levels) else None
        return 0.0 if place is None else float(self._levels[order - 1].backoffs[place])

    def _ids(self, position: int, order: int) -> list[int]:
        """As its lexicon has them, but with BOUNDARY for either marker."""
        places = range(position + 1 - order, position + 1)
        return [BOUNDARY if self._names[p] in ("<s>", "</s>") else int(self._stream[p]) + UNKNOWN for p in places]

    def _ngram(self, position: int, order: int) -> str:
        return " ".join(map(self._name, range(position + 1 - order, position + 1)))

    def _name(self, position: int) -> str:
        return "<unk>" if self._stream[position] == _UNKNOWN_WORD else show(Quoted(self._names[position]))


def _place(level: Level, position: int) -> int | None:
    place = int(np.searchsorted(level.positions, position))
    return place if place < len(level.positions) and level.positions[place] == position else None
