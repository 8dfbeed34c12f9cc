"""Naming a short text's first n-gram of probability zero. Unsmoothed estimators find one in most sentences."""

from typing import NamedTuple

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.structures.wordtable import Spans
from workings.tokenizer.lexicon import BOUNDARY

_OPENING, _CLOSING, _SPACE = tuple(b"<s> "), tuple(b"</s> "), ord(" ")


class ScoredText(NamedTuple):
    """Place i of the stream has values[i], and form i − 1. `zero` is the value of an impossible token."""

    stream: Array
    values: Array
    forms: Spans
    zero: float
    order: int


@kernel
def spell_zero_ngram(text: ScoredText, spelled: Array, length: int, has_start: bool, eos: bool) -> int:
    """Write the token and all of the history that counts, with spaces between them. Returns the number of bytes."""
    last = 1
    while last < length and not (text.values[last] == text.zero and (eos or text.stream[last] != BOUNDARY)):
        last += 1
    if last == length:
        return 0
    first = last
    while last - first + 1 < text.order and text.stream[first - 1] != BOUNDARY:
        first -= 1
    written = 0
    if has_start and last - first + 1 < text.order:
        written = _write_marker(_OPENING, spelled, written)
    for place in range(first, last + 1):
        if text.stream[place] == BOUNDARY:
            written = _write_marker(_CLOSING, spelled, written)
        else:
            written = _write_form(text.forms, place - 1, spelled, written)
    return written - 1


@kernel
def _write_marker(marker: tuple[int, ...], spelled: Array, at: int) -> int:
    """Returns where it ends."""
    for i in range(len(marker)):
        spelled[at + i] = marker[i]
    return at + len(marker)


@kernel
def _write_form(forms: Spans, form: int, spelled: Array, at: int) -> int:
    """With a space after it. Returns where that ends."""
    for source in range(int(forms.starts[form]), int(forms.ends[form])):
        spelled[at] = forms.text[source]
        at += 1
    spelled[at] = _SPACE
    return at + 1
