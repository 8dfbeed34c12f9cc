"""Drawing numbers until they make a good question that the run has not had yet."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from typing import Any

from workings.core.errors import UsageError, WorkingsError
from workings.core.progress import log
from workings.explain.steps import expressions_in
from workings.teaching.asking.exercises import draft_of, question_of
from workings.teaching.asking.flaws import flaws_of
from workings.teaching.asking.questions import Question
from workings.teaching.asking.variation import shape_of, varied_fields
from workings.teaching.catalog import drawn_fields
from workings.teaching.problems.problem import Problem
from workings.teaching.problems.reading import read_problem
from workings.teaching.problems.wording import require_changes_shown
from workings.teaching.solving import solved

_MOST_DRAWS, _MOST_SOLVED, _LEAST_SOLVED = 200, 30, 3
_MOST_FORMULAS = 6000  # over all the tries for one question, so that a large problem gets few


@dataclass(frozen=True)
class _Verdict:
    """What is remembered of one draw, so that it is not solved again only to be turned down."""

    look: int
    flaws: frozenset[str]
    blanks: int
    formulas: int


class Drawer:
    """The questions of one run. Those at the same place in each variant have the same points."""

    def __init__(self, conventions: dict[str, Any]) -> None:
        self._conventions = conventions
        self._verdicts: dict[str, _Verdict | WorkingsError] = {}
        self._times_asked, self._on_this_sheet = Counter[int](), set[int]()
        self._first_at: dict[int, Question] = {}
        self._exhausted: set[str] = set()

    def start_variant(self) -> None:
        self._on_this_sheet.clear()

    def as_given(self, problem: Problem, place: int, random: Random) -> Question:
        return self._handed_out(_question_of(problem, random), place)

    def fresh(self, source: str | Problem, place: int, random: Random) -> Question:
        """From the name of a kind, or a teacher's problem to vary. Failing a flawless draw, the best is taken."""
        original = self._verdict(source) if isinstance(source, Problem) else None
        if isinstance(original, WorkingsError):
            raise original
        ranked, failure, solved_before = [], None, len(self._verdicts)
        for problem in islice(self._draws(source, random), _MOST_DRAWS):
            verdict = problem if isinstance(problem, WorkingsError) else self._verdict(problem)
            if isinstance(problem, Problem) and isinstance(verdict, _Verdict):
                keeps_shape = not isinstance(source, Problem) or shape_of(problem) == shape_of(source)
                ranked.append(((not keeps_shape, *self._faults(verdict, original, place)), problem))
                if not any(ranked[-1][0]):
                    break
            elif isinstance(verdict, WorkingsError):
                failure = verdict
            if len(self._verdicts) - solved_before >= _tries_for(original):
                break
        if not ranked:
            assert failure
            raise UsageError(f"no new numbers were found for this problem: {failure.cause}", failure.cure)
        _, best = min(ranked, key=lambda entry: entry[0])
        if isinstance(source, Problem):
            with source.locating_errors():
                require_changes_shown(source, best)
        question = question_of(best, random)
        self._note_repeat(question, original)
        return self._handed_out(question, place)

    def _draws(self, source: str | Problem, random: Random) -> Iterator[Problem | WorkingsError]:
        while True:
            try:
                if isinstance(source, Problem):
                    yield read_problem(varied_fields(source, random))
                else:
                    fields = drawn_fields(source, random)
                    yield read_problem({"kind": source, **fields, "conventions": self._conventions})
            except WorkingsError as error:
                yield error

    def _verdict(self, problem: Problem) -> _Verdict | WorkingsError:
        if (key := repr(problem)) not in self._verdicts:
            try:
                with problem.locating_errors(), problem.compiling_if_large():
                    question = draft_of(problem, solved(problem), Random(0))
                    flaws = frozenset(flaws_of(problem, question))
            except WorkingsError as error:
                self._verdicts[key] = error
            else:
                formulas = sum(1 for _ in expressions_in(question.solution.steps))
                self._verdicts[key] = _Verdict(_look_of(question), flaws, len(question.blanks), formulas)
        return self._verdicts[key]

    def _faults(self, verdict: _Verdict, original: _Verdict | None, place: int) -> tuple[int, ...]:
        """The gravest first. A variant may have the flaws that the teacher's own problem has."""
        is_original = original is not None and verdict.look == original.look
        first = self._first_at.get(place)
        return (
            verdict.look in self._on_this_sheet,
            max(self._times_asked[verdict.look], is_original),
            len(verdict.flaws - original.flaws if original else verdict.flaws),
            abs(verdict.blanks - len(first.blanks)) if first else 0,
        )

    def _note_repeat(self, question: Question, original: _Verdict | None) -> None:
        look = _look_of(question)
        is_repeat = self._times_asked[look] or (original and original.look == look)
        has_numbers = not any(blank.choices for blank in question.blanks)
        if is_repeat and has_numbers and question.title not in self._exhausted:
            self._exhausted.add(question.title)
            log.info("“%s” has too few different forms, so some are asked more than once.", question.title)

    def _handed_out(self, question: Question, place: int) -> Question:
        look = _look_of(question)
        self._times_asked[look] += 1
        self._on_this_sheet.add(look)
        return replace(question, points=self._first_at.setdefault(place, question).points)


def _question_of(problem: Problem, random: Random) -> Question:
    with problem.locating_errors():
        return question_of(problem, random)


def _look_of(question: Question) -> int:
    """Two questions that a student could not tell apart have the same."""
    options = [choice.text for blank in question.blanks for choice in blank.choices]
    labels = [blank.label for blank in question.blanks if blank.place is None]  # they may name the words to work on
    return hash(repr((question.statement, options, labels)))


def _tries_for(original: _Verdict | None) -> int:
    affordable = _MOST_FORMULAS // (original.formulas + 1) if original else _MOST_SOLVED
    return min(max(affordable, _LEAST_SOLVED), _MOST_SOLVED)
