"""The working of a correction: the costs that settled each doubt, and the text that follows from them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.documents.chunk import as_text
from workings.explain.expression import Expression, Given, Operator, argmin, at_least, below, exp, if_all, ln, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Key, Note, Section, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.speller import costs
from workings.speller.correction import CLEAR_LEAD, Settled, in_style_of
from workings.speller.doubts import Examined
from workings.speller.evidence import CandidateLines
from workings.speller.ranked import Slip, chances
from workings.speller.ranking import PRIOR_POWER, TINY_COUNT, Ranker

_ALWAYS_SHOWN = ("edit cost", "prior", "context")
_MEANINGS = {
    "edit cost": "−ln of the chance that the candidate is typed so",
    "prior": "−ln of the candidate's share of all words",
    "context": "−ln of how much likelier the neighbours make it, weighted",
    "rival": "paid if another candidate is one edit away, or is the one that the training pairs give",
    "real word": "paid if the typed word is a known or a very short one",
    "name": "paid if the typed word has a capital, or the candidate usually has one",
    "repeats": "paid if the text uses the typed word again",
    "writer": "paid by how rarely this writer slips in the text's other words",
}
_CLOSE = 0.001  # a word that stays is shown if it is this likely to be wrong
_MOST_NAMED, _MOST_WITH_LINES = 5, 5
_SERIOUS = 0.05  # a third candidate gets lines if it is this likely
_NEGLIGIBLE_COUNT = 1e-280  # only below this does the count that keeps a logarithm finite matter


def _joined(*pieces: str) -> str:
    return "".join(pieces)


def _whole(count: float) -> float:
    """Counts are floats, as a dictionary's can be shares."""
    return int(count) if count % 1 == 0 else count


_join = Operator("join", _joined)


class _Decision(NamedTuple):
    """`word` is what stands in the corrected text for the bytes from `start` to `end`."""

    start: int
    end: int
    typed: str
    word: Formula
    section: Section


def working_of(
    ranker: Ranker,
    text: str,
    result: str,
    examined: Examined,
    settled: Settled,
    threshold: float,
    lines: CandidateLines | None = None,
) -> Working:
    doubt = 1 - chances(costs.total(settled.costs))[:, 0]
    rows = np.flatnonzero((settled.columns > 0) | (doubt > _CLOSE)).tolist()
    shown = [name for name, table in settled.costs.items() if name in _ALWAYS_SHOWN or _is_paid(table, settled, rows)]
    witnessed = sorted(rows, key=lambda row: (not settled.columns[row], -doubt[row]))[:_MOST_WITH_LINES]
    decisions = [
        _Doubt(ranker, examined, settled, row).decision(shown, threshold, lines if row in witnessed else None)
        for row in rows
    ]
    changes = [decision for decision in decisions if decision.word.value != decision.typed]
    corrected = Formula("corrected", _join(*_pieces(examined.texts[0], changes)), result)

    steps: list[Step] = lines.witness.notes() if lines and decisions else []
    steps += [decision.section for decision in changes]
    steps += [decision.section for decision in decisions if decision.word.value == decision.typed]
    if lines and len(rows) > len(witnessed):
        steps.append(Note(f"Only the {len(witnessed)} most doubtful words have lines of the corpus."))
    if foreign_words := examined.foreign_words.sum():
        steps.append(Note(f"{foreign_words} words are left as they are: their lines seem to be in another language."))
    steps.append(corrected)
    if decisions:
        steps.append(
            Key(
                {
                    "count": "the candidate's uses in the corpus and the dictionary",
                    "costs": "in nats, and the least total wins",
                }
                | {name: _MEANINGS[name] for name in shown}
            )
        )
    answer = _answer(changes, has_doubts=bool(decisions))
    return Working(f"{quote(text)} becomes {quote(result)}", result, steps, answer=answer, conclusion=corrected)


def _is_paid(table: Any, settled: Settled, rows: list[int]) -> bool:
    is_candidate = np.isfinite(costs.total(settled.costs)[rows])
    return bool(table[rows][is_candidate].any())


def _pieces(text: bytes, changes: Sequence[_Decision]) -> list[Any]:
    pieces: list[Any] = []
    copied = 0
    for change in changes:
        pieces += [as_text(text[copied : change.start]), change.word]
        copied = change.end
    pieces.append(as_text(text[copied:]))
    return [piece for piece in pieces if piece != ""] or [""]


def _answer(changes: Sequence[_Decision], *, has_doubts: bool) -> str:
    if not changes:
        return "Nothing changes: " + ("no correction is sure enough." if has_doubts else "no word has a close rival.")
    named = [f"{quote(change.typed)} becomes {quote(change.word.value)}" for change in changes[:_MOST_NAMED]]
    if len(changes) > _MOST_NAMED:
        named.append(f"{len(changes) - _MOST_NAMED:,} more change")
    return f"{'; '.join(named)}."


class _Doubt:
    """One typed word and its candidates, by their columns in the speller's tables. Column 0 is the word as typed."""

    def __init__(self, ranker: Ranker, examined: Examined, settled: Settled, row: int) -> None:
        self._ranker, self._doubts, self._settled, self._row = ranker, examined.doubts, settled, row
        doubts = examined.doubts
        self._typed = as_text(examined.texts[0][doubts.starts[row] : doubts.ends[row]])
        self._totals = costs.total({name: table[row] for name, table in settled.costs.items()})
        self._order = [c for c in np.argsort(self._totals, kind="stable").tolist() if np.isfinite(self._totals[c])]
        self._rivals = [column for column in self._order if column]
        phrases = ranker.vocabulary.phrases(doubts.ids[row, self._rivals], doubts.seconds[row, self._rivals])
        self._forms = dict(zip(self._rivals, phrases, strict=True))
        self._names = {0: f"{self._typed} as typed", **self._forms}
        self._is_curly = bool(examined.is_curly[0])
        self._text = examined.texts[0]

    def decision(self, shown: Sequence[str], threshold: float, lines: CandidateLines | None) -> _Decision:
        best = self._rivals[0]
        edit_cost, edits = self._edits(best)
        cells = {column: self._costs(column, edit_cost if column == best else None, shown) for column in self._order}
        totals = {column: row["total"] for column, row in cells.items()}
        weights = Formula("sum of the weights", total(exp(-cost) for cost in totals.values()))
        [probabilities] = chances(self._totals[None])
        for column, row in cells.items():
            name, chance = f"P({self._names[column]})", exp(-totals[column]) / weights
            row["probability"] = Formula(name, chance, probabilities[column], SINGLE)

        wrong = Formula("P(it is wrong)", 1 - cells[0]["probability"])
        word, tests = self._choice(totals, wrong, threshold)
        is_changed = word.value != self._typed
        rows: list[list[Cell]] = [[self._names[column], *row.values()] for column, row in cells.items()]
        marked = [(self._order.index(best if is_changed else 0), 0)]
        table = Table("", ["candidate", *cells[0]], rows, marked, has_lines=False, decimals=3)
        sums = [cells[column][name] for column in (0, best) for name in ("prior", "total")]
        details = Section("How the two leading rows are calculated", [*edits, *sums, weights, cells[0]["probability"]])
        title = f"{show(self._typed)} → {show(word.value)}" if is_changed else f"{show(self._typed)} stays"
        evidence = self._evidence(lines, probabilities) if lines else []
        section = Section(title, [table, wrong, *tests, word, *evidence, details], is_changed)
        return _Decision(self._doubts.starts[self._row], self._doubts.ends[self._row], self._typed, word, section)

    def _evidence(self, lines: CandidateLines, probabilities: Any) -> list[Step]:
        leading = [*self._order[:2], *(column for column in self._order[2:3] if probabilities[column] > _SERIOUS)]
        before, after = self._text[: self._doubts.starts[self._row]], self._text[self._doubts.ends[self._row] :]
        return [lines.of(self._forms.get(column, self._typed), before, after) for column in leading]

    def _costs(self, column: int, edit_cost: Formula | None, shown: Sequence[str]) -> dict[str, Any]:
        name, row = self._names[column], self._row
        count = premise(f"count({name})", _whole(self._doubts.counts[row, column]))
        found = {kind: premise(f"{kind}({name})", self._settled.costs[kind][row, column]) for kind in shown}
        found["edit cost"] = edit_cost or found["edit cost"]
        found["prior"] = Formula(f"prior({name})", self._prior(column, count), found["prior"].value, SINGLE)
        paid = {kind: cost for kind, cost in found.items() if cost.value or cost.expression}
        summed = Formula(f"total({name})", total(paid.values()), self._totals[column], SINGLE)
        return {"count": count, **dict.fromkeys(shown), **paid, "total": summed}

    def _prior(self, column: int, count: Formula) -> Expression:
        """A correction has its count. The typed word has a trusted share of its own, and one for being new."""
        uses: Expression = count
        if not column:
            share, as_new, as_inflected = (float(part[self._row]) for part in self._settled.as_typed)
            uses = total([Given(share) * count if count.value else count, as_new, as_inflected])
        elif self._settled.is_in_list[self._row] and count.value > 1:
            uses = count**PRIOR_POWER
        if uses.value < _NEGLIGIBLE_COUNT:
            uses = uses + TINY_COUNT
        return ln(_whole(self._ranker.vocabulary.total) / uses)

    def _edits(self, column: int) -> tuple[Formula, list[Step]]:
        """The cost of the slips that turn this candidate into the typed word."""
        meant, typed = self._forms[column], self._doubts.forms[self._row]
        name, cost = f"edit cost({meant})", self._settled.costs["edit cost"][self._row, column]
        slip = Slip(self._doubts.slips[self._row, column])
        if slip is not Slip.LETTERS:
            kind = slip.name.lower().replace("_", " ")
            return premise(name, cost), [Note(f"The edit cost of {quote(meant)} is that of its kind: {kind}.")]
        edits = self._ranker.channel.align(meant, typed).edits
        parts = [premise(f"edit {n} of {meant}", edit[3]) for n, edit in enumerate(edits, 1)]
        rows = [(kind, Quoted(old), Quoted(new), part) for (kind, old, new, _), part in zip(edits, parts, strict=True)]
        formula = Formula(name, total(parts), cost, SINGLE)
        return formula, [Table("", ("operation", "meant", "typed", "cost"), rows), formula]

    def _choice(self, totals: dict[int, Formula], wrong: Formula, threshold: float) -> tuple[Formula, list[Formula]]:
        """The word for the corrected text, and the conditions that a change must meet."""
        words, row, settled = self._ranker.vocabulary.words, self._row, self._settled
        styled = {c: in_style_of(self._typed, self._forms[c], words, is_curly=self._is_curly) for c in self._rivals}
        # Two forms that are written alike are one candidate, at the lower cost.
        scores = {styled[column]: totals[column] for column in reversed(self._rivals)}
        best = Formula("best correction", argmin(dict(reversed(scores.items()))), styled[self._rivals[0]])
        seems_wrong = bool(settled.columns[row] or settled.is_undecided[row])
        conditions = [Formula("seems wrong", below(threshold, wrong), seems_wrong)]
        if seems_wrong and len(self._rivals) > 1 and self._ranker.vocabulary.context:
            lead = totals[self._rivals[1]] - totals[self._rivals[0]]
            conditions.append(Formula("leads clearly", at_least(lead, CLEAR_LEAD), not settled.is_undecided[row]))
        if settled.is_overruled[row]:
            conditions.append(premise("surer than the change beside it", False))
        is_changed = settled.columns[row] and not settled.is_overruled[row]
        word = styled[int(settled.columns[row])] if is_changed else self._typed
        return Formula("word", if_all(conditions, best, self._typed), word), [best, *conditions]
