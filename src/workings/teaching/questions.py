"""A question as data, from which every sheet, page and quiz is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from workings.explain.steps import Place, Step, Table
from workings.explain.working import Working
from workings.teaching.marking import is_right


@dataclass(frozen=True)
class Choice:
    """One option of a question about ideas.

    Attributes
    ----------
    text, is_right
        What it claims, and whether that is so.
    reason
        Why it is so, or why not.
    """

    text: str
    is_right: bool
    reason: str


@dataclass(frozen=True)
class Blank:
    """One thing that a question asks for.

    Attributes
    ----------
    label, answer
        What is asked, and the answer as it is shown.
    accepted
        The forms of the answer that `mark` compares with.
    steps
        How the answer comes about.
    place
        Its row and column in the question's `grid`, if it is a cell of that.
    choices, takes_many
        The options, if it has any, which are lettered from A; and whether all that apply are wanted, or one.
    """

    label: str
    answer: str
    accepted: list[list[str | float]]
    steps: Sequence[Step]
    place: Place | None = None
    choices: Sequence[Choice] = ()
    takes_many: bool = False

    def mark(self, answer: str) -> bool:
        """Say whether an answer is right.

        Parameters
        ----------
        answer
            As a student typed it.
        """
        return is_right(answer, self.accepted)


@dataclass(frozen=True)
class Question:
    """An exercise. It draws itself without its answers.

    Attributes
    ----------
    title, points
        Its heading, and what it is worth. The blanks share the points equally.
    statement
        What is given, as steps of a Working.
    blanks
        What is asked.
    solution
        The whole working.
    grid
        The table to fill in, if there is one. It has None at the `place` of each of its blanks.
    """

    title: str
    points: int
    statement: Sequence[Step]
    blanks: list[Blank]
    solution: Working
    grid: Table | None = None

    def working(self) -> Working:
        """Show what is given and what is asked, without the answers."""
        asked = Table("Find", (), [[blank.label] for blank in self.blanks if blank.place is None])
        return Working(self.title, None, [*self.statement, *filter(None, [self.grid]), asked])

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()
