"""The working of a text, from those of its sentences."""

from collections.abc import Sequence
from typing import Any

from workings.explain.steps import Note, Section, Step
from workings.explain.values import quote
from workings.explain.working import Working


def sentence_working(result: Any, sentences: Sequence[tuple[str, Sequence[Step]]]) -> Working:
    """From each sentence's text and steps. Several get a section each."""
    title = quote(" ".join(text for text, _ in sentences))
    if not sentences:
        return Working(title, result, [Note("The text is empty.")])
    if len(sentences) == 1:
        return Working(title, result, sentences[0][1])
    return Working(title, result, [Section(quote(text), steps, True) for text, steps in sentences])
