"""What a student is told of their answers."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from workings.explain.steps import Note, Step, Table
from workings.explain.working import Working

Verdict = Literal["right", "follows", "partly right", "wrong", "unanswered"]


@dataclass(frozen=True)
class Mark:
    """What one answer earned.

    Attributes
    ----------
    label, answer
        The blank's label, and what the student gave.
    verdict
        `right`; `follows`, if it is right only given their own earlier values; `partly right`, of options;
        `wrong`; or `unanswered`.
    credit
        Its share of the blank's mark, from 0 to 1.
    remarks
        The misconception that gives exactly this answer, if one does. For options, the reason for each.
    """

    label: str
    answer: str
    verdict: Verdict
    credit: float
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Marking:
    """A question's marks. It draws itself, and shows no answer but that of the first wrong blank.

    Attributes
    ----------
    marks
        One for each of the question's blanks, in their order.
    points, out_of
        What they earn together, and what the question is worth.
    first_wrong
        The first wrong answer in the order of working, if there is one.
    calculation
        How that blank is worked out, a line for each formula. A blank that was left empty goes by its name in it.
    """

    marks: Sequence[Mark]
    points: float
    out_of: int
    first_wrong: Mark | None = None
    calculation: Sequence[str] = ()

    def working(self) -> Working:
        """Show the marks, the first wrong answer's calculation, and the remarks."""
        steps: list[Step] = [Table("", (), [[mark.label, mark.answer, mark.verdict] for mark in self.marks])]
        if self.first_wrong:
            label = re.sub("^The ", "the ", self.first_wrong.label)
            steps += [Note(f"The first wrong answer is for {label}."), *map(Note, self.calculation)]
        remarks = dict.fromkeys(remark for mark in self.marks for remark in mark.remarks)
        return Working(points_text(self.points, self.out_of), None, [*steps, *map(Note, remarks)])

    def to_dict(self) -> dict[str, Any]:
        """Give its attributes as data that JSON can hold."""
        return asdict(self)

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


def points_text(points: float, out_of: int) -> str:
    """Cut to two decimals and not rounded, so that no answer with a mistake shows full points."""
    return f"{int(points * 100 + 1e-6) / 100:g} of {out_of} {'point' if out_of == 1 else 'points'}"
