"""Blanks as a platform's input boxes, each of which takes one number or one of a list of texts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from workings.explain.values import printable
from workings.teaching.asking.questions import Blank

Atoms = Sequence[str | float]

_SEPARATORS = (" ", ", ", ",", "; ", "-", "")
_MOST_ANSWERS_RESPELLED = 20
_INFINITIES = {"∞": ("inf", "∞", "infinity"), "-∞": ("-inf", "-∞", "−∞", "-infinity")}


@dataclass(frozen=True)
class NumberBox:
    """A whole number must be exact. `mistakes` has the remark on each value that a misconception gives."""

    value: int | float
    mistakes: dict[float, str] = field(default_factory=dict)
    starts_row: bool = False


@dataclass(frozen=True)
class TextBox:
    """`mistakes` has the remark on each text that a misconception gives."""

    spellings: list[str]
    mistakes: dict[str, str] = field(default_factory=dict)
    starts_row: bool = False
    minds_case: bool = False


Box = NumberBox | TextBox


def boxes_of(blank: Blank) -> list[Box]:
    """A box for each number of a vector or matrix. Anything else is typed whole, so that tied answers cannot mix."""
    answers = list(dict.fromkeys(map(tuple, blank.accepted)))
    right = answers[0]
    if len(answers) > 1 or not all(map(_is_quantity, right)):
        return [_text_box(blank, answers)]
    alike = [mistake for mistake in blank.mistakes if len(mistake.answer) == len(right)]
    row_starts = _row_starts(blank.answer, len(right))
    return [
        _quantity_box(value, [(mistake.answer[index], mistake.remark) for mistake in alike], index in row_starts)
        for index, value in enumerate(right)
    ]


def _text_box(blank: Blank, answers: Sequence[Atoms]) -> TextBox:
    plainest = _joined(answers[0], " ")
    spellings = [text for atoms in answers for text in _spellings(atoms, len(answers)) if blank.mark(text)]
    remarks = {_joined(mistake.answer, " "): mistake.remark for mistake in reversed(blank.mistakes)}
    minds_case = not blank.mark(plainest.lower())
    return TextBox(list(dict.fromkeys([plainest, *spellings])), remarks, minds_case=minds_case)


def _is_quantity(atom: str | float) -> bool:
    return not isinstance(atom, str) or atom in _INFINITIES


def _quantity_box(value: str | float, mistakes: Sequence[tuple[str | float, str]], starts_row: bool) -> Box:
    if isinstance(value, str):
        return TextBox(list(_INFINITIES[value]), starts_row=starts_row)
    remarks = {wrong: remark for wrong, remark in reversed(mistakes) if not isinstance(wrong, str) and wrong != value}
    return NumberBox(value, remarks, starts_row)


def _row_starts(shown: str, count: int) -> set[int]:
    """A matrix is shown with semicolons between its rows."""
    ends = list(accumulate(len(row.split()) for row in shown.split(";")))
    return set(ends[:-1]) if ends[-1] == count else set()


def _spellings(atoms: Atoms, n_answers: int) -> Iterator[str]:
    """Ways in which people write a list. The caller keeps those that our own marker takes."""
    if n_answers > _MOST_ANSWERS_RESPELLED:
        yield _joined(atoms, " ")
        return
    for separator in _SEPARATORS:
        text = _joined(atoms, separator)
        yield text
        yield re.sub(r"(?<=\S)\+(?=\S)", " + ", text)
    spaced = _joined(atoms, " ")
    for tree in (spaced, spaced.replace(") (", ")("), spaced.replace(" (", "(")):
        yield tree
        yield tree.replace("(", "[").replace(")", "]")
    yield f"[{_joined(atoms, ', ')}]"
    yield f"({_joined(atoms, ', ')})"
    yield str([atom.replace("␣", " ") if isinstance(atom, str) else atom for atom in atoms])


def _joined(atoms: Atoms, separator: str) -> str:
    return printable(separator.join(f"{atom:.3g}" if isinstance(atom, float) else str(atom) for atom in atoms))
