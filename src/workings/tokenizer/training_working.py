"""The working of training: what each merge was chosen from and how it left the words, or where each pruning cut."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from workings.core.exact import ExactDecimal
from workings.explain.expression import Expression, Operator, Symbol, argmax, length, most, sequence, total
from workings.explain.steps import Cell, Formula, Key, Note, Omitted, Rule, Section, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.training.history import Candidate, History, Merging, PieceAtCut, Pruning, Uses
from workings.tokenizer.word_working import Split, pair_text, signs_in, spaced, without_repeats

_BY_COUNT = (
    "Each step merges the pair x + y with the highest count c(x + y): the sum of the counts of the words that have it."
)
_BY_SCORE = (
    "Each step merges the pair x + y with the highest score c(x + y) / (c(x) × c(y)), "
    "where c is the sum of the counts of the words that have the pair or the symbol."
)
_BY_LOSS = (
    "Each round drops the pieces with the least loss: how far the corpus's log likelihood would fall without one, "
    "which is its expected count × (its ln P − the ln P of the pieces that would spell it instead)."
)


def _merge_everywhere(split: Split, pair: Split, token: str) -> Split:
    merged: list[str] = []
    for symbol in split:
        if merged and (merged[-1], symbol) == pair:
            merged[-1] = token
        else:
            merged.append(symbol)
    return tuple(merged)


merge_everywhere, floor = Operator("merge", _merge_everywhere), Operator("floor", math.floor)


class MergeSteps(NamedTuple):
    """`pairs` has each merge's two halves, and `scores` the count or the score that won it."""

    drawn: list[Step]
    undrawn: list[Step]
    pairs: list[Formula]
    scores: list[Formula]


def working_of(history: History, algorithm: str, marker: str, *, is_same_corpus: bool) -> Working:
    """Its result is the number of steps shown."""
    merges = history.merges
    rounds = [step for step in history.steps if isinstance(step, Pruning)]
    if merges:
        drawn, undrawn, decisions, _ = merge_steps(merges)
        tokens = [in_a_working(merge.token) for merge in merges]
        answer = f"The first tokens that training makes by merging: {spaced(tokens)}"
        spellings = [symbol for merge in merges for word in merge.before.values() for symbol in word.split]
    else:
        drawn, undrawn, decisions = _pruning_steps(rounds)
        answer = "There was nothing to merge or prune."
        if rounds:
            answer = f"These rounds prune {rounds[0].pieces:,} pieces to {rounds[-1].kept:,}."
        spellings = [piece.spelling for round in rounds for piece in (*round.last_kept, *round.first_dropped)]
    count = Formula("steps shown", length(sequence(decisions)), len(history.steps))
    steps: list[Step] = [] if is_same_corpus else [Note("This is not the corpus that the tokeniser was trained on.")]
    steps += [
        *drawn,
        Omitted("Each step shows only the candidates that came closest." if drawn else "", [*undrawn, count]),
    ]
    if signs := signs_in(map(in_a_working, spellings), marker=marker):
        steps.append(Key(signs))
    return Working(f"Training {algorithm}, step by step", len(history.steps), steps, answer=answer, conclusion=count)


def merge_steps(merges: Sequence[Merging]) -> MergeSteps:
    found = MergeSteps([], [], [], [])
    splits: dict[Split, Formula] = {}  # those of earlier steps, for later ones to go on from
    for number, merge in enumerate(merges, 1):
        if number == 1:
            found.drawn.append(Note(_BY_SCORE if merge.candidates[0].uses_of_halves else _BY_COUNT))
        step = _MergeStep(number, merge)
        if number == 1 and merge.has_all_words and not merge.turn:
            found.drawn.append(step.words_before(splits))
        steps = [*step.turn(), *step.candidates()]
        pair = Formula(f"merge {number}", argmax(step.scores), next(iter(step.scores)))
        steps.append(step.words_after(pair, splits))
        title = f"Merge {number}: {pair_text(*pair.value)} → {show(Quoted(in_a_working(merge.token)))}"
        found.drawn.append(Section(title, steps, prominent=number == 1))
        found.undrawn.extend([*step.undrawn, *step.counts.values(), pair])
        found.pairs.append(pair)
        found.scores.append(step.scores[pair.value])
    return found._replace(undrawn=without_repeats(found.undrawn))


def _texts(split: Sequence[bytes]) -> Split:
    return tuple(map(in_a_working, split))


class _MergeStep:
    def __init__(self, number: int, merge: Merging) -> None:
        self._number, self._merge = number, merge
        self.undrawn: list[Step] = []
        self.counts: dict[int, Formula] = {}
        self.scores: dict[Split, Formula] = {}

    def turn(self) -> list[Step]:
        turn = self._merge.turn
        if turn is None:
            return []
        if not turn.tokens:
            return [Note(f"The counts are those of {turn.language}.")]
        tokens = {language: premise(f"tokens of {language}", count) for language, count in turn.tokens.items()}
        self.undrawn += tokens.values()
        return [Formula("the language that needs most tokens, whose counts decide", argmax(tokens), turn.language)]

    def candidates(self) -> list[Step]:
        rows = list(map(self._candidate_row, self._merge.candidates))
        is_scored = bool(self._merge.candidates[0].uses_of_halves)
        columns = ("c(x + y)", "c(x)", "c(y)", "score") if is_scored else ("c(x + y)",)
        steps: list[Step] = [Table("", ("x", "y", *columns), rows, [(0, len(columns) + 1)])]
        best, *others = self.scores.values()
        if others and others[0].value == best.value:
            steps.append(Note("Of the pairs that tie, the first by code points wins."))
        return steps

    def words_before(self, splits: dict[Split, Formula]) -> Table:
        rows = [(self._count(n).as_operand(), self._before(n, splits).as_operand()) for n in self._merge.before]
        return Table("The words at first", ("count", "split"), rows)

    def words_after(self, pair: Formula, splits: dict[Split, Formula]) -> Table:
        merge, rows, changed = self._merge, list[list[Cell]](), []
        for number, word in merge.after.items():
            before, after = self._before(number, splits), _texts(word.split)
            merged = merge_everywhere(before, pair, in_a_working(merge.token))
            splits[after] = Formula(f"word {number} after merge {self._number}", merged, after)
            if before.value != after:
                changed.append((len(rows), 1))
            rows.append([self._count(number).as_operand(), splits[after]])
        caption = "The words after it" if merge.has_all_words else "The words that have it most, after it"
        return Table(caption, ("count", "split"), rows, changed, has_lines=False)

    def _before(self, number: int, splits: dict[Split, Formula]) -> Formula:
        split = _texts(self._merge.before[number].split)
        if split not in splits:
            splits[split] = premise(f"word {number} before merge {self._number}", split)
            self.undrawn.append(splits[split])
        return splits[split]

    def _candidate_row(self, candidate: Candidate) -> list[Cell]:
        """Of WordPiece's candidates, only the winner has lines for its counts."""
        left, right = pair = _texts([candidate.left, candidate.right])
        together = Formula(f"c({pair_text(left, right)})", self._sum(candidate.uses), candidate.uses.total)
        if not candidate.uses_of_halves:
            self.scores[pair] = together
            return [Quoted(left), Quoted(right), together]
        halves = zip(pair, candidate.uses_of_halves, strict=True)
        first, second = (Formula(f"c({show(Quoted(x))})", self._sum(uses), uses.total) for x, uses in halves)
        counts: list[Cell] = [together, first, second if right != left else second.as_operand()]
        if self.scores:
            self.undrawn += [together, first, second]
            counts = [formula.as_operand() for formula in (together, first, second)]
        self.scores[pair] = Formula(f"score({pair_text(left, right)})", together / (first * second))
        return [Quoted(left), Quoted(right), *counts, self.scores[pair]]

    def _sum(self, uses: Uses) -> Expression:
        terms = [times * self._count(number) for number, times in uses.words.items()]
        return total([*terms, in_other_words(uses.in_other_words)] if uses.other_words else terms)

    def _count(self, number: int) -> Formula:
        if number not in self.counts:
            self.counts[number] = premise(f"count of word {number}", self._merge.before[number].weight)
        return self.counts[number]


in_other_words = Operator("other words", int)


def _pruning_steps(rounds: Sequence[Pruning]) -> tuple[list[Step], list[Step], list[Formula]]:
    drawn: list[Step] = [Note(_BY_LOSS)] if rounds else []
    drawn += (
        [Rule("pieces kept", most(Symbol("those wanted"), floor(Symbol("share") * Symbol("those in use"))))]
        if rounds
        else []
    )
    undrawn: list[Step] = []
    decisions = []
    for number, round in enumerate(rounds, 1):
        wanted, used = premise("pieces wanted", round.wanted), premise(f"pieces in use in round {number}", round.used)
        share = premise("share kept", ExactDecimal(Fraction(str(round.share))))
        undrawn += [wanted, used, share]
        decisions.append(Formula("pieces kept", most(wanted, floor(share * used)), round.kept))
        fates = [("kept", round.last_kept), ("dropped", round.first_dropped)]
        rows = [[*_piece_row(piece, undrawn), fate] for fate, pieces in fates for piece in pieces]
        table = Table("The pieces at the cut", ("piece", "instead", "expected count", "loss", ""), rows)
        title = f"Round {number}: {round.pieces:,} pieces pruned to {round.kept:,}"
        drawn.append(Section(title, [decisions[-1], table], prominent=number == 1))
    return drawn, without_repeats(undrawn), decisions


def _piece_row(piece: PieceAtCut, undrawn: list[Step]) -> list[Cell]:
    text = Quoted(in_a_working(piece.spelling))
    if not piece.instead:
        return [text, "nothing, as it is a character", None, None]
    count = premise(f"expected count of {quote(text)}", piece.expected_count)
    own, *others = (
        premise(f"ln P({quote(in_a_working(spelling))})", log)
        for spelling, log in [(piece.spelling, piece.log_probability), *piece.instead]
    )
    undrawn += [count, own, *others]
    loss = Formula(f"loss({show(text)})", count * (own - total(others)), piece.loss)
    return [text, spaced(_texts([spelling for spelling, _ in piece.instead])), count.as_operand(), loss]
