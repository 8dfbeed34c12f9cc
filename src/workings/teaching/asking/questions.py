"""A question as data, from which every sheet, page and quiz is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, NamedTuple

from workings.core.errors import UsageError, require_choice
from workings.explain.steps import Place, Step, Table
from workings.explain.working import Working
from workings.teaching.marking.answers import Atom, Form, choice_credit, chosen_options, is_right, tidied
from workings.teaching.marking.feedback import Mark, Marking, Verdict
from workings.teaching.marking.follow_through import Follower, Scheme, Turn


class Mistake(NamedTuple):
    """The wrong `answer` that a known misconception gives, and the `remark` that names it."""

    remark: str
    answer: list[Atom]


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
    result
        The keys that lead to it in the solution's result, if it is no cell.
    form
        `tokens` or `merges` if a tokeniser makes it, so that it must be cut at just these places; or else `values`.
    mistakes
        Each has the wrong `answer` that a known misconception gives, and a `remark` that names it.
    """

    label: str
    answer: str
    accepted: list[list[str | float]]
    steps: Sequence[Step]
    place: Place | None = None
    choices: Sequence[Choice] = ()
    takes_many: bool = False
    result: tuple[Any, ...] = ()
    form: Form = "values"
    mistakes: Sequence[Mistake] = ()

    def mark(self, answer: str) -> bool:
        """Say whether an answer is right.

        Parameters
        ----------
        answer
            As a student typed it.
        """
        if self.choices:
            return _mark_of_choices(self, answer).verdict == "right"
        return is_right(answer, self.accepted, self.form)

    def _options(self, caption: str = "") -> Table:
        lettered = zip(ascii_uppercase, self.choices, strict=False)
        return Table(caption, (), [[letter, choice.text] for letter, choice in lettered])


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
    scheme
        What each blank is calculated from, by which `mark` follows a student's own values.
    """

    title: str
    points: int
    statement: Sequence[Step]
    blanks: list[Blank]
    solution: Working
    grid: Table | None = None
    scheme: Scheme = field(default_factory=Scheme, repr=False)

    def mark(self, answers: Sequence[Any] | Mapping[Any, Any]) -> Marking:
        """Mark a student's answers, with follow-through marks for those that are right given an earlier slip.

        Parameters
        ----------
        answers
            In the order of `blanks`, or by each blank's `label` or `place`. Each is a text as the student typed it,
            a number or a list. One that is None, empty or left out is unanswered.

        Examples
        --------
        >>> [question] = wk.practice({"kind": "edit-distance", "source": "cat", "target": "cut"})
        >>> marking = question.mark([blank.answer for blank in question.blanks])
        >>> marking.points == question.points, marking.first_wrong
        (True, None)
        """
        typed = _in_order_of(self.blanks, answers)
        follower, marks = Follower(self.scheme), dict[int, Mark]()
        first_wrong: Mark | None = None
        calculation: Sequence[str] = ()
        for turn in self._turns():
            blank, answer = self.blanks[turn.blank], typed[turn.blank]
            follower.work(turn)
            mark = _mark_of_choices(blank, answer) if blank.choices else _mark_of_value(blank, answer, follower, turn)
            follower.take(turn, answer, is_right=mark.verdict == "right")
            marks[turn.blank] = mark
            if mark.verdict == "wrong" and first_wrong is None and not blank.choices:
                has_its_sources = all(typed[source] for source in turn.reads)
                lines = turn.calculation if has_its_sources else turn.veiled
                first_wrong, calculation = mark, [*lines, f"It is {blank.answer}."]
        in_order = [marks[number] for number in range(len(self.blanks))]
        points = self.points * sum(mark.credit for mark in in_order) / len(in_order)
        return Marking(in_order, points, self.points, first_wrong, calculation)

    def _turns(self) -> Sequence[Turn]:
        """The blanks in the order of working."""
        return self.scheme.turns or [Turn(number) for number in range(len(self.blanks))]

    def working(self) -> Working:
        """Show what is given and what is asked, without the answers."""
        options = [blank._options(blank.label) for blank in self.blanks if blank.choices]
        labels = [[blank.label] for blank in self.blanks if blank.place is None and not blank.choices]
        tables = [self.grid, *options, Table("Find", (), labels)]
        return Working(self.title, None, [*self.statement, *(table for table in tables if table and table.rows)])

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


def _in_order_of(blanks: Sequence[Blank], answers: Sequence[Any] | Mapping[Any, Any]) -> list[str]:
    if isinstance(answers, Mapping):
        places = {blank.place: number for number, blank in enumerate(blanks) if blank.place}
        labels = {blank.label: number for number, blank in enumerate(blanks)}
        for key in answers:
            if key not in places:
                require_choice("blank", key, labels)
        given = {places[key] if key in places else labels[key]: answer for key, answer in answers.items()}
    else:
        given = dict(enumerate([answers] if isinstance(answers, str) else answers))
    if len(given) > len(blanks):
        raise UsageError(
            f"there are {len(given):,} answers, but the question asks for {len(blanks):,}",
            "Give one for each of its `blanks`, in their order.",
        )
    return [tidied(_as_typed(given.get(number))) for number in range(len(blanks))]


def _as_typed(answer: Any) -> str:
    if isinstance(answer, list | tuple):
        items = (repr(item) if isinstance(item, str) else _as_typed(item) for item in answer)
        return f"[{', '.join(items)}]"
    return "" if answer is None else str(answer)


def _mark_of_value(blank: Blank, answer: str, follower: Follower, turn: Turn) -> Mark:
    if not answer:
        return Mark(blank.label, answer, "unanswered", 0.0)
    if blank.mark(answer):
        return Mark(blank.label, answer, "right", 1.0)
    if is_right(answer, follower.following(turn), blank.form):
        return Mark(blank.label, answer, "follows", 1.0)
    suspects = [*((mistake.remark, [mistake.answer]) for mistake in blank.mistakes), *follower.mistaken(turn).items()]
    remarks = [remark for remark, values in suspects if is_right(answer, values, blank.form)]
    return Mark(blank.label, answer, "wrong", 0.0, remarks[:1])


def _mark_of_choices(blank: Blank, answer: str) -> Mark:
    if not answer:
        return Mark(blank.label, answer, "unanswered", 0.0)
    chosen = chosen_options(answer, [choice.text for choice in blank.choices]) or set()
    credit = choice_credit(chosen, [choice.is_right for choice in blank.choices], takes_many=blank.takes_many)
    verdicts: dict[float, Verdict] = {0: "wrong", 1: "right"}
    reasons = [
        f"{letter} is {'right' if choice.is_right else 'wrong'}. {choice.reason}"
        for letter, choice in zip(ascii_uppercase, blank.choices, strict=False)
    ]
    return Mark(blank.label, answer, verdicts.get(credit, "partly right"), credit, reasons)
