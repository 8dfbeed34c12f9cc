"""The working of a transition parser: each move's score, the beam, the runner-up, and the features of close calls.

A raw score means little, so a lead is also given as a margin, which is the lead for each feature that all moves
have, or for each of a label's. Training asks a right arc to win by a margin of 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workings.explain.expression import Expression, Given, Operator, Symbol, argmax, most, over, sequence
from workings.explain.rounding import SINGLE
from workings.explain.steps import Arcs, Cell, Formula, Note, Omitted, Rule, Section, Step, Table
from workings.explain.terms import Choice, summed, terms_table
from workings.explain.values import first_few, quote
from workings.parser import plain_moves, sequences
from workings.parser.algorithms.transition_systems import DEPENDENT, LEFT_ARC, RIGHT_ARC, SHIFT, TRANSITIONS
from workings.parser.explanation import MOST_CLOSE_CALLS, Parse, close_calls, doubt_about, head_in, label_in
from workings.parser.scored_sequences import ScoredSequences, Taken
from workings.parser.sequence_working import signs_of
from workings.parser.state_description import StateDescription

_MOST_ROWS, _MOST_DETOURS, _MOST_CHANGES = 120, 8, 3
_PLACES = {
    "s0, s1, s2": "the stack from its top",
    "b0, b1, b2": "the buffer from its front",
    "s0l, s0ll, s0r": "the leftmost dependent of s0, the next, and the rightmost",
    "s0-, s0+": "the words before and after it",
    "gap, reach": "the distances from s1 to s0 and from s0 to b0",
}
_NETWORK_HEAD, _NETWORK_LABEL = "network's head", "network's label"


def _labelled(transition: str, label: str) -> str:
    return f"{transition} {label}"


_built, _with_label = Operator("tree built by", plain_moves.built), Operator("with label", _labelled)


class _Contest(NamedTuple):
    """A move, or its label, against the best other."""

    move: Taken
    rival: int
    margin: Formula


@dataclass(frozen=True)
class TransitionWorking:
    """`templates` are as the parser has them, and `attributes` are those of each word."""

    search: ScoredSequences
    system: str
    templates: Sequence[Sequence[str]]
    words: Sequence[str]
    attributes: Sequence[Sequence[str]]

    def parse(self) -> Parse:
        heads, labels, deriving = self._tree()
        doubt, runner_up = self._runner_up()
        steps = [*self._moves_steps(), *self._beam_steps(), *runner_up, *self._close_calls()]
        margins = [contest.margin for contest in (*self._contests.values(), *self._label_contests)]
        steps.append(Omitted("", [*deriving, *margins, *self.search.formulas]))
        signs = signs_of(self.system) | self._margin_signs() | self._network_signs()
        return Parse(heads, labels, doubt, steps, signs | _PLACES if self._contests else signs)

    def _margin_signs(self) -> dict[str, str]:
        shared = len(self.templates[SHIFT])
        of_label = " or ".join(dict.fromkeys(str(len(self.templates[arc])) for arc in (LEFT_ARC, RIGHT_ARC)))
        return {
            "margin": f"a lead divided by {shared}, the number of features that every move has (an arc has {of_label} "
            "more, for its label). Training asks a right arc for 1, and less is a close call",
            "label margin": f"a label's lead divided by those {of_label}",
        }

    def _network_signs(self) -> dict[str, str]:
        if (network := self.search.scorer.network) is None:
            return {}
        return {
            _NETWORK_HEAD: f"{network.head_weight:g} × ln(P(this head) / P(the word's likeliest head)), by a network "
            "that reads the whole sentence's word vectors. The last arc has the root's term too",
            _NETWORK_LABEL: f"{network.label_weight:g} × ln(P(this label) / P(the arc's likeliest label))",
        }

    def _terms(self, features: int) -> list[str]:
        """The names of what adds up to a transition's score, at SHIFT, or else to that of an arc's label."""
        of_network = _NETWORK_HEAD if features == SHIFT else _NETWORK_LABEL
        return [*self.templates[features], of_network] if self.search.scorer.network else list(self.templates[features])

    @cached_property
    def _best(self) -> list[Taken]:
        return self.search.path(self.search.finalists()[0])

    @property
    def _is_greedy(self) -> bool:
        return self.search.beam.width == 1

    def _margin(self, name: str, lead: Expression, features: int = SHIFT) -> Formula:
        return Formula(name, lead / Given(len(self.templates[features])))

    def _scores(self, move: Taken) -> dict[int, Formula]:
        return {each: self.search.score(move.step, move.source, each) for each in self.search.legal(move.source)}

    @cached_property
    def _contests(self) -> dict[int, _Contest]:
        """By step, where there was a choice."""
        contests = {}
        for move in self._best:
            others = self._scores(move)
            own = others.pop(move.transition)
            if others:
                rival = max(others, key=lambda each: others[each].value)
                contests[move.step] = _Contest(
                    move, rival, self._margin(f"margin({move.step})", own - most(*others.values()))
                )
        return contests

    def _label_choice(self, move: Taken, label: int) -> Choice:
        name, score = self.search.labels[label], self.search.scored(move.source).label_scores[move.transition, label]
        return Choice(name, f"{name}({move.step})", self.search.weights(move.source, move.transition, label), score)

    def _ranked_labels(self, move: Taken) -> list[int]:
        scores = self.search.scored(move.source).label_scores[move.transition, : len(self.search.labels)]
        return np.argsort(-scores, kind="stable").tolist()

    @cached_property
    def _label_scores(self) -> dict[Taken, dict[int, Formula]]:
        """Of the two best labels of each arc."""
        scores = {
            move: {label: summed(self._label_choice(move, label)) for label in self._ranked_labels(move)[:2]}
            for move in self._best
            if move.transition != SHIFT
        }
        self.search.formulas += [formula for pair in scores.values() for formula in pair.values()]
        return scores

    @cached_property
    def _label_contests(self) -> list[_Contest]:
        return [
            _Contest(
                move, rival, self._margin(f"label margin({move.step})", scores[own] - scores[rival], move.transition)
            )
            for move, scores in self._label_scores.items()
            if len(scores) > 1
            for own, rival in [scores]
        ]

    def _tree(self) -> tuple[list[Formula], list[Formula], list[Formula]]:
        """The heads and labels, from the moves that won; and every formula on the way."""
        search, found = self.search, list[Formula]()
        moves: list[Expression | str] = []
        for move in self._best:
            name = TRANSITIONS[move.transition]
            transition: Expression | str = name
            if self._is_greedy:
                scores = {TRANSITIONS[each]: score for each, score in self._scores(move).items()}
                found.append(transition := Formula(f"move({move.step})", argmax(scores), name, SINGLE))
            if move.transition != SHIFT:
                values = search.scored(move.source).label_scores[move.transition]
                options = {label: self._label_scores[move].get(n) or values[n] for n, label in enumerate(search.labels)}
                label = search.name(move).partition(" ")[2]
                found.append(Formula(f"label({move.step})", argmax(options), label, SINGLE))
                transition = _with_label(transition, found[-1])
            moves.append(transition)

        found.append(winner := Formula("moves", sequence(moves)))
        if not self._is_greedy:
            first, *others = search.finalists()
            totals: dict[object, Formula] = {winner.as_operand(): search.final_total(first)}
            totals |= {tuple(map(search.name, search.path(row))): search.final_total(row) for row in others}
            found.append(winner := Formula("best moves", argmax(totals), winner.value, SINGLE))
        found.append(tree := Formula("built tree", _built(self.system, winner), search.tree(self._best[-1].row)))
        places = [str(word) for word in range(1, len(self.words) + 1)]
        heads = [Formula(f"head({word})", head_in(tree, word)) for word in places]
        labels = [Formula(f"label of {word}", label_in(tree, word)) for word in places]
        return heads, labels, [*found, *heads, *labels]

    def _moves_steps(self) -> list[Step]:
        search, rows = self.search, list[list[Cell]]()
        columns = ["", "stack", "buffer", "move", *TRANSITIONS, "margin", "total", "in beam"]
        for move in self._best:
            scores, contest = self._scores(move), self._contests.get(move.step)
            formulas = [*map(scores.get, range(len(TRANSITIONS))), contest and contest.margin, search.total(move)]
            state = sequences.describe(search.beam.states, move.source, self.words)
            numbers = [formula.as_operand() if formula else None for formula in formulas]
            rows.append([str(move.step), *state, search.name(move), *numbers, f"#{search.place_in_beam(move)}"])
        kept = slice(-1 if self._is_greedy else None)
        marked = [(move.step - 1, columns.index(TRANSITIONS[move.transition])) for move in self._best[:_MOST_ROWS]]
        caption = "The moves. Each score is the sum of its features' weights, and adds to the total if it is taken"
        table = Table(
            caption, columns[kept], [row[kept] for row in rows[:_MOST_ROWS]], marked, order="rows", decimals=1
        )
        if len(rows) > _MOST_ROWS:
            return [table, Note(f"{len(rows) - _MOST_ROWS:,} more moves follow.")]
        return [table]

    def _beam_steps(self) -> list[Step]:
        if self._is_greedy or len(self.words) == 1:
            return []
        search, (first, *_) = self.search, self.search.finalists()
        rows: list[list[Cell]] = []
        for place, row in enumerate(search.finalists(), 1):
            behind = self._margin(f"margin over #{place}", search.final_total(first) - search.final_total(row))
            changes = self._difference(row, search.finalists()[: place - 1])
            rows.append([f"#{place}", search.final_total(row).as_operand(), None if row == first else behind, changes])
        kept = f"where each of the 2n − 1 steps keeps only the {search.beam.width} best totals so far"
        rule = Rule("best", over("max", "the last beam", over("sum", "steps", Symbol("score of the move"))), kept)
        steps: list[Step] = [rule]
        if any(contest.margin.value < 0 for contest in self._contests.values()):
            steps.append(Note("So a move with a margin below 0 can win, by what follows it."))
        steps.append(Table("The last beam", ["", "total", "margin", "differs in"], rows, has_lines=False, decimals=2))
        if len({tuple(search.tree(row)) for row in search.finalists()}) < len(rows):
            steps.append(Note("A total scores the moves, so one tree can have several totals."))
        return steps

    def _difference(self, row: int, above: Sequence[int]) -> str:
        """From the best tree, or from a row above that would otherwise read the same."""
        for place, other in enumerate(above, 1):
            if not self._changes(row, other):
                return f"the same tree as #{place}, by other moves"
        changes = self._changes(row)
        for place, other in enumerate(above, 1):
            if self._changes(other) == changes:
                return f"as #{place}, but {self._changes(row, other)}"
        return changes

    def _changes(self, row: int, other: int | None = None) -> str:
        """The arcs that another row's tree lacks, by default the best one."""
        names, best = ["ROOT", *self.words], self.search.tree(self._best[-1].row if other is None else other)
        arcs = enumerate(zip(self.search.tree(row), best, strict=True), 1)
        changes = [f"{names[arc[0]]} → {names[word]} {arc[1]}".rstrip() for word, (arc, own) in arcs if arc != own]
        return "; ".join(first_few(changes, _MOST_CHANGES))

    def _second_best(self) -> tuple[int, str] | None:
        """A sequence for another tree, and where it is from."""
        for row in self.search.finalists():
            if self._changes(row):
                return row, "The best other tree in the last beam."
        totals = {}
        for move, rival, _ in sorted(self._contests.values(), key=lambda contest: contest.margin.value)[:_MOST_DETOURS]:
            if self._changes(row := self.search.greedy_after(move.step, move.source, rival)):
                totals[move.step, move.source, rival] = self.search.beam.totals[row]
        if not totals:
            return None
        row = self.search.greedy_after(*max(totals, key=totals.__getitem__))
        return row, "The best other tree from taking the next best move at one of the closest calls, and then the best."

    def _runner_up(self) -> tuple[str, list[Step]]:
        if not (found := self._second_best()):
            return "", []
        search, (row, origin) = self.search, found
        best = self._best[-1].row
        margin = self._margin("margin", search.final_total(best) - search.final_total(row))
        heads, labels = zip(*search.tree(row), strict=True)
        pairs = zip(self._best, search.path(row), strict=True)
        own, other = next(pair for pair in pairs if pair[0].transition != pair[1].transition)
        steps: list[Step] = [Note(origin), Arcs(self.words, [""] * len(heads), heads, labels), margin]
        steps.append(self._move_section(own, other.transition, "They part at step"))
        doubt = doubt_about(self.words, [head for head, _ in search.tree(best)], heads, margin.value)
        self._shown.add((own.step, other.transition))
        return doubt, [Section("The runner-up", steps, True)]

    @cached_property
    def _shown(self) -> set[tuple[int, int]]:
        """The steps, each with a rival, whose features the runner-up's section has."""
        return set()

    def _close_calls(self) -> list[Step]:
        unshown = [contest for step, contest in self._contests.items() if (step, contest.rival) not in self._shown]
        moves, labels = _closest(unshown), _closest(self._label_contests)
        move_sections = [self._move_section(move, rival, "Step") for move, rival, _ in moves[:MOST_CLOSE_CALLS]]
        label_sections = [self._label_section(contest) for contest in labels[:MOST_CLOSE_CALLS]]
        return close_calls("Close moves", move_sections, len(moves)) + close_calls(
            "Close labels", label_sections, len(labels)
        )

    def _sees(self, move: Taken, templates: Sequence[str]) -> list[list[str]]:
        built = self.search.arcs(self._best[: move.step - 1])
        state = StateDescription(self.search.scored(move.source), self.attributes, built)
        return [["the sentence"] if t in (_NETWORK_HEAD, _NETWORK_LABEL) else state.sees(t) for t in templates]

    def _move_section(self, move: Taken, rival: int, opening: str) -> Section:
        """The features for an arc's label count towards that arc alone, so each side has zeros for the other's."""
        sides, shared = (move.transition, rival), len(self._terms(SHIFT))
        arcs = [side for side in sides if side != SHIFT]
        templates = [*self._terms(SHIFT), *(template for arc in arcs for template in self._terms(arc))]
        names = [
            *self._terms(SHIFT),
            *(f"{TRANSITIONS[arc]} label: {t}" for arc in arcs for t in self._terms(arc)),
        ]
        choices = []
        for side in sides:
            choice = self.search.choice(move.step, move.source, side)
            for_labels = [choice.weights[shared:] if arc == side else np.zeros(len(self._terms(arc))) for arc in arcs]
            choices.append(choice._replace(weights=np.concatenate([choice.weights[:shared], *for_labels])))
        table, _ = terms_table(names, self._sees(move, templates), choices)
        stack, buffer = sequences.describe(self.search.beam.states, move.source, self.words)
        title = f"{opening} {move.step}, at {stack} | {buffer}: {choices[0].heading} over {choices[1].heading}"
        return Section(title, [table], True)

    def _label_section(self, contest: _Contest) -> Section:
        move, templates = contest.move, self._terms(contest.move.transition)
        choices = [self._label_choice(move, label) for label in self._label_scores[move]]
        table, _ = terms_table(templates, self._sees(move, templates), choices)
        word = self.words[self.search.beam.states[move.row, DEPENDENT] - 1]
        return Section(f"{quote(word)}: {choices[0].heading} over {choices[1].heading}", [table, contest.margin], True)


def _closest(contests: Sequence[_Contest]) -> list[_Contest]:
    return sorted(
        (contest for contest in contests if contest.margin.value < 1), key=lambda contest: contest.margin.value
    )
