"""How well words and sentences were corrected."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workings.explain.results import Record
from workings.speller.distance import edit_distance

_WORD = re.compile(r"[\w']+")


@dataclass(frozen=True)
class Corrections(Record):
    """Shares of the wrong words: put right, left as they were, and with a right word that the speller knows."""

    accuracy: float
    unchanged: float
    coverage: float
    pairs: int


@dataclass(frozen=True)
class TextCorrections(Record):
    """A text's word errors are its edit distance from the right text, in words and without regard to case.

    `errors_removed` is net of the errors made, and `right_words_changed` is a share of the words that were right.
    """

    errors_removed: float | None
    right_words_changed: float
    errors_before: int
    errors_after: int
    right_words: int
    pairs: int


def compare_texts(wrong: Sequence[str], answers: Sequence[str], right: Sequence[str]) -> TextCorrections:
    before = after = right_words = changed = 0
    for texts in zip(wrong, answers, right, strict=True):
        typed, answer, meant = (_WORD.findall(text.lower().replace("’", "'")) for text in texts)
        errors, were_right = _compare(typed, meant)
        before += errors
        after += _compare(answer, meant)[0]
        right_words += len(were_right)
        changed += len(were_right - _compare(typed, answer)[1])
    removed = 1 - after / before if before else None
    return TextCorrections(removed, changed / max(right_words, 1), before, after, right_words, len(wrong))


def _compare(source: list[str], target: list[str]) -> tuple[int, set[int]]:
    """The edit distance in words, and the places of the source's words that one best alignment keeps."""
    if source == target:
        return 0, set(range(len(source)))
    letter_of = {word: chr(number) for number, word in enumerate(dict.fromkeys(source + target))}
    alignment = edit_distance("".join(map(letter_of.__getitem__, source)), "".join(map(letter_of.__getitem__, target)))
    operations = [operation for operation, *_ in alignment.edits if operation != "insert"]
    return alignment.distance, {place for place, operation in enumerate(operations) if operation == "keep"}
