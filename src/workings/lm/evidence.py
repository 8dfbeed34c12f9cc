"""The lines of a corpus behind the counts in an n-gram model's working."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.model import Card
from workings.explain.steps import Excerpt, Formula, Note, Occurrences, Omitted, Step
from workings.explain.values import Quoted, show
from workings.index.evidence import LINES_SHOWN, EvidenceSource, Witness, spread
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.kneser_ney import KneserNey
from workings.lm.algorithms.witten_bell import WittenBell
from workings.lm.occurrences import Finder
from workings.tokenizer.lexicon import BOUNDARY, Lexicon


class Ngram(NamedTuple):
    """A row of a token's table, with its `figures` by column."""

    ids: Sequence[int]
    name: str
    history: str
    figures: Mapping[str, Any]

    def formula(self, column: str) -> Formula | None:
        figure = self.figures.get(column)
        return figure if isinstance(figure, Formula) else None


class NgramEvidence:
    """Gives the steps that go under a token's table. `estimator` is None for a model that has none of ours."""

    def __init__(self, source: EvidenceSource, card: Card, lexicon: Lexicon, estimator: Estimator | None) -> None:
        self._witness = Witness(source, card).split_as(lexicon.units)
        self._lexicon, self._finder = lexicon, Finder(self._witness.contents, lexicon)
        self._estimator = estimator if isinstance(estimator, Counted) else None
        self._is_exact = self._witness.is_same_text and self._estimator is not None

    def notes(self) -> list[Step]:
        if self._is_exact:
            return [Note(f"{self._witness.title} holds the model's own text, and each count is checked against it.")]
        return self._witness.notes()

    def steps(self, rows: Sequence[Ngram]) -> list[Step]:
        """`rows` go from the shortest n-gram to the longest, and the steps the other way."""
        if self._estimator is None:
            return self._listed(rows)
        steps = [step for row in reversed(rows) for step in self._own_count(row)]
        histories = [step for row in reversed(rows) for step in self._history_counts(row)]
        # A shorter history is the n-gram that the token before has shown already.
        return [*steps, *histories[:1], Omitted("", histories[1:])]

    def _listed(self, rows: Sequence[Ngram]) -> list[Step]:
        """A model without counts takes a token's probability from the longest n-gram that it lists."""
        row = next((row for row in reversed(rows) if row.figures.get("listed") != "no"), None)
        if row is None:
            return []
        listed = row.formula("listed") or row.formula("probability")
        caption = f"Occurrences of “{row.name}”, the n-gram that matched"
        return [self._occurrences(caption, self._finder.ngram(row.ids), row.ids, listed)]

    def _own_count(self, row: Ngram) -> list[Step]:
        column = "a" if "a" in row.figures else "count"
        if column not in row.figures:
            return []
        formula, starts = row.formula(column), self._finder.ngram(row.ids)
        if formula is None or not formula.value:
            return self._uncounted(row, starts)
        if self._counts_continuations(row):
            return [self._continuations(row, starts, formula)]
        return [self._occurrences(f"Occurrences of “{row.name}”", starts, row.ids, formula)]

    def _uncounted(self, row: Ngram, starts: Array) -> list[Step]:
        if not len(starts):
            return []
        assert self._estimator is not None
        reason = "was pruned" if self._is_exact and self._estimator.counts.pruned else "has no count in the model"
        return [self._occurrences(f"Occurrences of “{row.name}”, which {reason}", starts, row.ids, None)]

    def _counts_continuations(self, row: Ngram) -> bool:
        opens_line = len(row.ids) > 1 and row.ids[0] == BOUNDARY
        return isinstance(self._estimator, KneserNey) and len(row.ids) < self._estimator.order and not opens_line

    def _continuations(self, row: Ngram, starts: Array, formula: Formula) -> Occurrences:
        distinct, lines = self._by_neighbor(starts, row.ids, -1)
        return Occurrences(f"Distinct words before “{row.name}”", distinct, lines, formula.name, self._is_exact)

    def _history_counts(self, row: Ngram) -> list[Occurrences]:
        """First the number that the row is divided by."""
        assert self._estimator is not None
        history, is_pruned = row.ids[:-1], bool(self._estimator.counts.pruned)
        whole, followers = row.formula("Σ a") or row.formula("history count"), row.formula("T")
        if not history or not whole:
            return []
        starts = self._finder.history(history)
        distinct, lines = self._by_neighbor(starts, history, len(history))
        if self._counts_continuations(row):
            caption, count = f"Distinct pairs of words around “{row.history}”", self._pairs_around(starts, len(history))
        else:
            caption, count = f"Occurrences of the history “{row.history}”", len(starts)
        # After pruning, these two figures count only the followers that are left.
        is_whole = not (is_pruned and isinstance(self._estimator, WittenBell))
        steps = [Occurrences(caption, count, lines, whole.name, self._is_exact and is_whole)]
        if followers:
            caption = f"Distinct words after “{row.history}”"
            steps.append(Occurrences(caption, distinct, lines, followers.name, self._is_exact and not is_pruned))
        return steps

    def _pairs_around(self, starts: Array, length: int) -> int:
        before, after = self._finder.ids_at(starts - 1), self._finder.ids_at(starts + length)
        return len(np.unique(before.astype(np.int64) << 32 | after))

    def _by_neighbor(self, starts: Array, ids: Sequence[int], offset: int) -> tuple[int, list[Excerpt]]:
        """How many distinct words stand at an offset from the starts, and a line for each of the commonest."""
        words, firsts, uses = np.unique(self._finder.ids_at(starts + offset), return_index=True, return_counts=True)
        lines = [
            self._excerpt(int(starts[firsts[n]]), ids, self._label(int(words[n]), int(uses[n]), offset), offset)
            for n in np.lexsort((firsts, -uses))[:LINES_SHOWN]
        ]
        return len(uses), lines

    def _label(self, neighbor: int, uses: int, offset: int) -> str:
        name = "<s>" if neighbor == BOUNDARY and offset < 0 else show(Quoted(self._lexicon.name(neighbor)))
        return f"{uses:,} {'after' if offset < 0 else 'before'} {name}"

    def _occurrences(self, caption: str, starts: Array, ids: Sequence[int], formula: Formula | None) -> Occurrences:
        lines = [self._excerpt(start, ids) for start in spread(starts).tolist()]
        backs = formula.name if formula else ""
        return Occurrences(caption, len(starts), lines, backs, self._is_exact and formula is not None)

    def _excerpt(self, start: int, ids: Sequence[int], label: str = "", offset: int | None = None) -> Excerpt:
        """`<s>` and `</s>` are not written, so they are no part of the match."""
        opens_line = ids[0] == BOUNDARY and (len(ids) > 1 or offset == 1)
        length = sum(id != BOUNDARY for id in ids)
        beside = None if offset is None else start + offset
        return self._witness.excerpt(start + opens_line, length, label, beside=beside)
