"""Questions about ideas, which are answered by choosing among options."""

import re
from random import Random
from string import ascii_uppercase
from textwrap import dedent
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from workings.explain.expression import Operator
from workings.explain.steps import Formula, Listing, Note, Omitted, Section, Step, Table
from workings.teaching import deck
from workings.teaching.asking import questions
from workings.teaching.problems.problem import Problem, Solution, about

Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

# Options whose sense depends on the order: “None of the above”, and “Both A and C”.
_SUMS_UP = re.compile(r"(all|none|both|neither|any) of (the )?(above|these|them|others?)\b", re.IGNORECASE)
_LETTER = r"(?:\b[A-L]\b|\([A-La-l]\))"
_NAMES_LETTERS = re.compile(rf"{_LETTER}(?:,|,? (?:and|or|nor|but not)) {_LETTER}|\b(?:[Oo]ption|[Aa]nswer) {_LETTER}")


def _letters_of_the_right(*verdicts: str) -> tuple[str, ...]:
    return tuple(letter for letter, verdict in zip(ascii_uppercase, verdicts, strict=False) if verdict == "right")


letters_of_the_right = Operator("letters of the right", _letters_of_the_right)


class Option(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    text: Prose
    right: bool = False
    reason: Prose


class Choice(Problem):
    """Choose one option, or all that apply. The key gives the reason for each."""

    asks, worth = ("answer",), 2
    takes_wording = False
    question: Prose = about("a blank line starts a new paragraph")
    listing: str = about("lines to show under it as they are, such as a grammar", "")
    options: Annotated[list[Option], Field(min_length=2, max_length=12)] = about(
        "each has its text, whether it is right, and the reason why or why not"
    )
    all_that_apply: bool | None = about("by default, true if several options are right", None)
    shuffle: bool = about("whether each variant has the options in another order", True)
    experiment: str = about("Python that demonstrates the answer; the key shows it, and nothing runs it", "")
    prints: str = about("what the experiment prints", "")

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        right = sum(option.right for option in self.options)
        if not right:
            raise ValueError("no option is right: give one of them right = true")
        if right > 1 and self.all_that_apply is False:
            raise ValueError(f"{right} options are right, but only one may be chosen: leave all_that_apply out")
        texts = [_in_one_line(option.text) for option in self.options]
        for number, text in enumerate(texts, 1):
            if (first := texts.index(text) + 1) != number:
                raise ValueError(f"options {first} and {number} have the same text: change one")
        return self

    def statement(self) -> list[Step]:
        steps: list[Step] = [Note(_in_one_line(paragraph)) for paragraph in re.split(r"\n\s*\n", self.question)]
        if self.listing.strip():
            steps.append(_listing("", self.listing))
        return steps

    def solve(self) -> Solution:
        choices = self._choices()
        verdicts = ["right" if choice.is_right else "wrong" for choice in choices]
        letters = Formula("answer", letters_of_the_right(*verdicts))
        rows = [
            (letter, choice.text, verdict, choice.reason)
            for letter, choice, verdict in zip(ascii_uppercase, choices, verdicts, strict=False)
        ]
        steps = [Table("", ("", "option", "it is", "why"), rows), Omitted("", [letters]), *self._demonstration()]
        return Solution({"answer": letters}, steps, answer=f"The answer is {', '.join(letters.value)}.")

    def label(self, name: str, key: Any = "") -> str:
        return "Choose all that apply" if self._takes_many() else "Choose one"

    def blank(self, solution: Solution, label: str) -> questions.Blank:
        letters = solution.result["answer"]
        return questions.Blank(
            label, " ".join(letters), [letters], solution.steps, choices=self._choices(), takes_many=self._takes_many()
        )

    def varied(self, random: Random) -> dict[str, Any]:
        options = list(self.options)
        if self.shuffle and not self._names_letters():
            places = [place for place, option in enumerate(options) if not _SUMS_UP.match(option.text)]
            for place, source in zip(places, random.sample(places, len(places)), strict=True):
                options[place] = self.options[source]
        return {"options": [option.model_dump() for option in options]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        fields = deck.read(random.choice(deck.names()))
        return {name: fields[name] for name in ("question", "options", "all_that_apply") if name in fields}

    def _takes_many(self) -> bool:
        return bool(self.all_that_apply) or sum(option.right for option in self.options) > 1

    def _names_letters(self) -> bool:
        return any(_NAMES_LETTERS.search(text) for option in self.options for text in (option.text, option.reason))

    def _choices(self) -> list[questions.Choice]:
        return [
            questions.Choice(_in_one_line(option.text), option.right, _in_one_line(option.reason))
            for option in self.options
        ]

    def _demonstration(self) -> list[Step]:
        if not self.experiment.strip():
            return []
        listings = [_listing("", self.experiment)]
        if self.prints.strip():
            listings.append(_listing("It prints", self.prints))
        return [Section("See for yourself", listings, True)]


def _in_one_line(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text)


def _listing(caption: str, text: str) -> Listing:
    return Listing(caption, dedent(text.expandtabs(4)).strip("\r\n").splitlines())
