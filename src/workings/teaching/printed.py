"""Questions as they are printed: a sheet to write on, and its key."""

from collections.abc import Sequence

from workings.explain.steps import Note, Section, Step, Table
from workings.explain.working import Working
from workings.teaching.marking import RULE
from workings.teaching.questions import Question


def sheet(title: str, questions: Sequence[Question]) -> Working:
    def body(question: Question) -> list[Step]:
        lines = [[blank.label, "_" * 30] for blank in question.blanks if blank.place is None]
        return [*question.statement, *filter(None, [question.grid]), Table("", (), lines)]

    opening = Note(f"{sum(question.points for question in questions)} points. {RULE}")
    return Working(
        title, None, [opening, *(Section(_heading(n, q), body(q), True) for n, q in enumerate(questions, 1))]
    )


def key(title: str, questions: Sequence[Question]) -> Working:
    def body(question: Question) -> list[Step]:
        answers = [
            [blank.label, blank.answer + " (or any as good)" * (len(set(map(tuple, blank.accepted))) > 1)]
            for blank in question.blanks
        ]
        return [
            Table("Answers", (), answers),
            *(step for part in question.solution.steps[1:-1] for step in getattr(part, "steps", ())),
        ]

    return Working(f"{title}: key", None, [Section(_heading(n, q), body(q), True) for n, q in enumerate(questions, 1)])


def _heading(number: int, question: Question) -> str:
    return f"{number}. {question.title} ({question.points} point{'s' * (question.points != 1)})"
