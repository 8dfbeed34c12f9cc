"""Questions as they are printed: a sheet to write on, and its key."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase

from workings.explain.layout import with_key
from workings.explain.steps import AnswerLine, Gap, Note, Place, Room, Section, Step, Table
from workings.explain.working import Working
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.marking.answers import RULE

_TICK_BOX = "☐"
# In digits of print. Handwriting is wider.
_HANDWRITING, _NARROWEST_GAP, _WIDE_GAP = 1.6, 5, 14
_ROW_OF_GAPS = 48  # gaps may be wider while they stay within this, for a vector in a cell
_HANDWRITTEN_LINE, _MOST_EXTRA_LINES = 40, 4  # characters; lines for a long answer
_LEAST_ROOM, _MOST_ROOM = 2, 12  # lines


def sheet(title: str, questions: Sequence[Question]) -> Working:
    instructions = f"{_points(sum(question.points for question in questions))} in all. Write each answer in its place."
    if any(map(_is_calculated, questions)):
        instructions += f" {RULE}"
    sections = [
        Section(_heading(number, question), [*with_key(asked(question)), _room(question)], True)
        for number, question in enumerate(questions, 1)
    ]
    return Working(title, None, [AnswerLine("Name"), Note(instructions), *sections])


def key(title: str, questions: Sequence[Question]) -> Working:
    sections = []
    for number, question in enumerate(questions, 1):
        # The reasons for and against an option make no sense without the question.
        statement = () if _is_calculated(question) else question.statement
        sections.append(Section(_heading(number, question), with_key([*statement, *answered(question)]), True))
    return Working(f"{title}: key", None, sections)


def asked(question: Question) -> list[Step]:
    """The statement, and a place for each answer."""
    needed = _needed_for_grid(question)
    steps = [*question.statement, *(step for blank in needed for step in _place_for(blank))]
    if question.grid:
        answers = _cell_answers(question)
        # All are as wide, so that none hints at its answer.
        width = math.ceil(_HANDWRITING * max(map(len, answers.values()), default=0))
        widest = max(_WIDE_GAP, _ROW_OF_GAPS // max(len({column for _, column in answers}), 1))
        gap = Gap("_" * min(max(width, _NARROWEST_GAP), widest))
        steps.append(_filled(question.grid, dict.fromkeys(answers, gap)))
    for blank in question.blanks:
        if blank.place is None and blank not in needed:
            steps += _place_for(blank)
    return steps


def _needed_for_grid(question: Question) -> list[Blank]:
    """The blanks outside the grid that its cells are calculated from, and that are therefore asked before it."""
    in_order = [question.blanks[turn.blank] for turn in question.scheme.turns]
    last_cell = max((number for number, blank in enumerate(in_order) if blank.place), default=0)
    return [blank for blank in in_order[:last_cell] if blank.place is None]


def _place_for(blank: Blank) -> list[Step]:
    if blank.choices:
        lettered = zip(ascii_uppercase, blank.choices, strict=False)
        return [Table(blank.label, (), [(f"{_TICK_BOX} {letter}", choice.text) for letter, choice in lettered])]
    extra_lines = min(len(blank.answer) // _HANDWRITTEN_LINE, _MOST_EXTRA_LINES)
    return [AnswerLine(_label(blank)), *(AnswerLine("") for _ in range(extra_lines))]


def answered(question: Question) -> list[Step]:
    """In the order in which a marker needs them: the answers, the filled table, and then the working, all unfolded."""
    steps: list[Step] = []
    if rows := [(_label(blank), _answer(blank)) for blank in question.blanks if blank.place is None]:
        steps.append(Table("Answers", (), rows))
    if question.grid:
        answers = _cell_answers(question)
        caption = f"Answers filled in. {question.grid.caption}".strip()
        steps.append(replace(_filled(question.grid, answers), caption=caption, marked=list(answers)))
    parts = [part for part in question.solution.steps if isinstance(part, Section) and part.title == "Working"]
    if _is_calculated(question):
        return [*steps, *map(_unfolded, parts)]
    return [*steps, *(_unfolded(step) for part in parts for step in part.steps)]


def _cell_answers(question: Question) -> dict[Place, str]:
    return {blank.place: _in_brackets(blank) for blank in question.blanks if blank.place is not None}


def _filled(grid: Table, texts: Mapping[Place, str]) -> Table:
    rows = [[texts.get((r, c), cell) for c, cell in enumerate(row)] for r, row in enumerate(grid.rows)]
    return replace(grid, rows=rows)


def _label(blank: Blank) -> str:
    """Only an article gets a capital: other words may be symbols, whose case matters."""
    return "To tick" if blank.choices else re.sub("^the ", "The ", blank.label)


def _answer(blank: Blank) -> str:
    has_others = len(set(map(tuple, blank.accepted))) > 1
    return f"{_in_brackets(blank)} (or any as good)" if has_others else _in_brackets(blank)


def _in_brackets(blank: Blank) -> str:
    """A vector, or each row of a matrix, as the question writes one: `2 -1` would read as a subtraction."""
    values = blank.accepted[0]
    if len(values) == 1 or any(isinstance(value, str) for value in values):
        return blank.answer
    return "; ".join(f"({', '.join(row.split())})" for row in blank.answer.split(";"))


def _unfolded(step: Step) -> Step:
    return Section(step.title, list(map(_unfolded, step.steps)), True) if isinstance(step, Section) else step


def _is_calculated(question: Question) -> bool:
    return not all(blank.choices for blank in question.blanks)


def _room(question: Question) -> Room:
    return Room(min(_LEAST_ROOM + question.points, _MOST_ROOM) if _is_calculated(question) else 0)


def _heading(number: int, question: Question) -> str:
    return f"{number}. {question.title} ({_points(question.points)})"


def _points(points: int) -> str:
    return "1 point" if points == 1 else f"{points} points"
