"""What the workings of BPE, WordPiece and Unigram share: one word's steps, and how tokens are written."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

from workings.explain.expression import Operator
from workings.explain.steps import Formula, Step
from workings.explain.values import Quoted, show

Namer = Callable[[int], str]
Split = tuple[str, ...]

LONGEST_DRAWN = 40  # symbols of a word
_LONGEST_LINE = 100
_SIGNS = {
    " ": ("␣", "a space"),
    "▁": ("▁", "a space, or the start of a word"),
    r"\\x[89a-f][0-9a-f]": (None, "one byte, in hexadecimal, of a character that has several"),
    "<0x[0-9A-F]{2}>": (None, "one byte, in hexadecimal"),
    "\n": (r"\n", "the end of a line"),
    "\t": (r"\t", "a tab"),
}


class WordWorking(NamedTuple):
    """`tokens` is among the steps. Those that are `drawn` are none if there is nothing to see."""

    tokens: Formula
    drawn: list[Step]
    undrawn: list[Step]


class WordExplainer(Protocol):
    rule: Sequence[Step]

    def explain(self, word: bytes, tokens: Split, *, in_detail: bool) -> WordWorking:
        """`tokens` are those that encoding gave."""
        ...


def _join(*rows: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(chain.from_iterable(rows))


joined = Operator("join", _join)


def without_repeats(steps: Sequence[Step]) -> list[Step]:
    """A premise that several words or steps use is stated once."""
    premises = dict.fromkeys(step for step in steps if isinstance(step, Formula) and step.expression is None)
    return [*premises, *(step for step in steps if not (isinstance(step, Formula) and step.expression is None))]


def shortened(text: str) -> Quoted:
    return Quoted(text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…")


def spaced(tokens: Iterable[str]) -> str:
    return str(shortened(" ".join(show(Quoted(token)) for token in tokens)))


def pair_text(left: str, right: str) -> str:
    return f"{show(Quoted(left))} + {show(Quoted(right))}"


def signs_in(tokens: Iterable[str], *, marker: str = "", unknown: str = "") -> dict[str, str]:
    """For a key: each sign that these tokens have, and what it stands for."""
    distinct = list(dict.fromkeys(tokens))
    text, signs = "".join(distinct), {}
    for pattern, (sign, meaning) in _SIGNS.items():
        if found := re.search(pattern, text):
            signs[sign or found[0]] = meaning
    if marker and any(token.startswith(marker) for token in distinct):
        signs[marker] = "goes on with a word"
    if unknown and unknown in distinct:
        signs[unknown] = "what the vocabulary cannot spell"
    return signs
