"""What makes a question a poor one to hand out. Numbers that lead to any of it are drawn again."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from workings.core.exact import ExactDecimal, parse_number
from workings.explain.steps import Note, Step, Table, flattened
from workings.explain.values import show
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.problems.problem import Problem

LARGEST_DENOMINATOR, MOST_DIGITS = 2000, 5
_DENOMINATOR = re.compile(r"(?<=\d/)\d+")
_LEAST_TELLING_DIGITS, _LEAST_TELLING_WORDS = 3, 3  # a shorter answer is in many a statement by chance


def flaws_of(problem: Problem, question: Question) -> set[str]:
    blanks = [blank for blank in question.blanks if not blank.choices]
    results = question.solution.result
    found = {
        "long fraction": any(map(_has_long_fraction, blanks)),
        "long decimal": _has_long_decimal([results[name] for name in problem.asked(results)]),
        "empty answer": any(_is_nothing(blank) for blank in blanks if blank.place is None),
        "idle table": _is_idle([blank for blank in blanks if blank.place is not None]),
        "equal answers": len(blanks) > 1 and len({blank.answer for blank in blanks}) == 1,
        "shown answer": any(shown_answers(question)),
    }
    return {flaw for flaw, is_found in found.items() if is_found}


def shown_answers(question: Question) -> Iterator[str]:
    """Those that stand in the question, and are too particular to be there by chance."""
    texts = list(texts_in([*question.statement, *filter(None, [question.grid])]))
    for blank in question.blanks:
        answer = re.compile(rf"(?<![\w./]){re.escape(blank.answer)}(?![\w/]|\.\d)")
        if not blank.choices and _is_telling(blank.answer) and any(map(answer.search, texts)):
            yield blank.answer


def texts_in(steps: Sequence[Step]) -> Iterator[str]:
    for step in flattened(steps):
        if isinstance(step, Note):
            yield step.text
        elif isinstance(step, Table):
            yield from (step.caption, *step.columns)
            yield from (show(value) for row in step.values() for value in row)


def _is_telling(answer: str) -> bool:
    if parse_number(answer) is None:
        return len(answer.split()) >= _LEAST_TELLING_WORDS
    return len(re.sub(r"\D", "", answer).strip("0")) >= _LEAST_TELLING_DIGITS


def _has_long_fraction(blank: Blank) -> bool:
    return any(int(digits) > LARGEST_DENOMINATOR for digits in _DENOMINATOR.findall(blank.answer))


def _has_long_decimal(result: Any) -> bool:
    """One that ends, and so looks as if all its digits were wanted; or a fraction too long to be shown as one."""
    if isinstance(result, dict | list):
        return any(map(_has_long_decimal, result.values() if isinstance(result, dict) else result))
    if isinstance(result, ExactDecimal) and 10**30 % result.denominator == 0:
        return len(str(abs(result * 10**30).numerator).rstrip("0")) > MOST_DIGITS
    return isinstance(result, Fraction) and not isinstance(result, ExactDecimal) and result.denominator > 10**8


def _is_nothing(blank: Blank) -> bool:
    return set(blank.answer.replace(";", " ").split()) <= {"0", "none", "∞", "-∞"}


def _is_idle(cells: Sequence[Blank]) -> bool:
    return sum(map(_is_nothing, cells)) > len(cells) / 2
