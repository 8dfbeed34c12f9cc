"""Asking questions in a terminal, a blank at a time."""

import operator
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import ascii_uppercase

from workings.cli.console import draw
from workings.explain.steps import Note, Place, Table
from workings.explain.values import printable
from workings.explain.working import Working
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.marking.answers import CREDIT_RULE, RULE, chosen_options
from workings.teaching.marking.feedback import Mark, points_text
from workings.teaching.marking.follow_through import Turn

_HINT, _GIVE_UP, _GIVE_UP_QUESTION = "?", "", "!"
_KEYS = "Type ? for a hint, nothing to give up a blank, or ! to give up the question and see its solution."


def ask_all(questions: Sequence[Question], seed: int) -> None:
    _say([RULE, CREDIT_RULE, f"{_KEYS} The seed is {seed}."])
    markings = []
    for question in questions:
        answers = [""] * len(question.blanks)
        try:
            _ask(question, answers)
        except EOFError:
            print()
            break
        finally:
            markings.append(question.mark(answers))
    marks = [mark for marking in markings for mark in marking.marks]
    points = points_text(sum(each.points for each in markings), sum(each.out_of for each in markings))
    print(f"\n{points}. {sum(mark.credit == 1 for mark in marks)} of {len(marks)} right.")


def _ask(question: Question, answers: list[str]) -> None:
    """Fills in the `answers` as they come, so that they count if the input ends early."""
    print()
    draw(Working(question.title, None, [*question.statement, *filter(None, [question.grid])]))
    turns = question._turns()
    in_order = [question.blanks[turn.blank] for turn in turns]
    for done, (turn, blank) in enumerate(zip(turns, in_order, strict=True), 1):
        answer = _read_answer(blank, turn)
        if answer == _GIVE_UP_QUESTION and not blank.mark(answer):
            draw(Working("", None, question.solution.steps[1:]))
            return
        answers[turn.blank] = answer
        has_its_sources = {earlier.blank for earlier in turns[:done]}.issuperset(turn.reads)
        calculation = turn.calculation if has_its_sources else turn.veiled
        _say(_response(blank, calculation, question.mark(answers).marks[turn.blank]))
        following = in_order[done].place if done < len(turns) else None
        if question.grid and blank.place and _ends_a_line(blank.place, following):
            print()
            draw(Working("", None, [_filled_in(question.grid, in_order[:done])]))


def _read_answer(blank: Blank, turn: Turn) -> str:
    options = [choice.text for choice in blank.choices]
    if options:
        print()
        draw(Working("", None, [blank._options()]))
    hints = iter(turn.hints)
    while True:
        print(f"\n{printable(blank.label)}? ", end="", flush=True)
        if not (line := sys.stdin.readline()):
            raise EOFError
        answer = line.strip()
        if answer == _HINT and not blank.mark(answer):
            _say(next(hints, ["There is no more to hint at."]))
        elif options and answer not in (_GIVE_UP, _GIVE_UP_QUESTION) and chosen_options(answer, options) is None:
            _say([f"Answer with the letters of the options, from A to {ascii_uppercase[len(options) - 1]}."])
        else:
            return answer


def _response(blank: Blank, calculation: Sequence[str], mark: Mark) -> list[str]:
    if mark.verdict == "right":
        return ["Right.", *mark.remarks]
    if mark.verdict == "follows":
        return [f"That follows from your own values, and earns its mark. From the right ones, it is {blank.answer}."]
    opening = {"wrong": "No. ", "partly right": f"Partly right, for {mark.credit:.0%} of the mark. "}
    return [f"{opening.get(mark.verdict, '')}It is {blank.answer}.", *calculation, *mark.remarks]


def _ends_a_line(place: Place, following: Place | None) -> bool:
    """Whether the next blank is no cell, or is in another row and another column."""
    return following is None or all(map(operator.ne, place, following))


def _filled_in(grid: Table, blanks: Iterable[Blank]) -> Table:
    answers = {blank.place: blank.answer for blank in blanks}
    rows = [[answers.get((r, c), cell) for c, cell in enumerate(row)] for r, row in enumerate(grid.rows)]
    return replace(grid, rows=rows)


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        draw(Working("", None, [Note(line)]))
