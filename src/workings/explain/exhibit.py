"""What the explorer shows of a model."""

import random
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from workings.core.errors import WorkingsError
from workings.explain.steps import Arcs, Section, Step, Tokens, Tree
from workings.explain.working import Working

_MOST_PICTURES, _WORDS_IN_A_SAMPLE = 3, 5


class Stretch(NamedTuple):
    """A part of a text. One with a label is marked."""

    text: str
    label: str = ""


class Chance(NamedTuple):
    label: str
    probability: float
    is_given: bool


class Lead(NamedTuple):
    """What a card shows while its working is folded away."""

    answer: str
    pictures: Sequence[Step] = ()
    stretches: Sequence[Stretch] = ()
    chances: Sequence[Chance] = ()
    note: str = ""


class Sample(NamedTuple):
    """Lines in a model's own language, from which the explorer picks an example."""

    lines: Sequence[str]
    source: str  # for the reader
    rank: int  # the lowest is preferred: 0 for real text, 1 for made-up text, 2 for bare words


class Exhibit:
    """The model's own working for the text. A family that shows something else declares a subclass.

    `evidence` is an index whose lines go under the numbers, if the model can give any.
    """

    has_map: ClassVar[bool] = False
    view: ClassVar[str] = "lead"  # which kind of card the page draws
    is_compared: ClassVar[bool] = False  # several such models stand side by side
    evidence: Any = None

    def __init__(self, model: Any) -> None:
        self.model = model

    def explain(self, text: str) -> Working:
        """An index that cannot serve this model is no reason to go without the working."""
        if self.evidence is None or not self.model._gives_evidence:
            return self.model.explain(text)
        try:
            return self.model.explain(text, evidence=self.evidence)
        except WorkingsError:
            return self.model.explain(text)

    def lead(self, text: str, working: Working) -> Lead:
        """The working's answer, and the tokens or the tree with which it opens."""
        pictures = _pictures(working.steps)
        note = "The working has the rest of the text." if len(pictures) > _MOST_PICTURES else ""
        return Lead(working.answer, pictures[:_MOST_PICTURES], note=note)

    def learned_from(self, index: Any) -> bool:
        """Whether the index holds the text that the model was trained on."""
        own = self.model.card.data.get("fingerprint")
        return own is not None and own == index.card.data.get("fingerprint")

    def sample(self, seed: int) -> Sample | None:
        """Some text that suits the model, if it can give any."""
        return None

    def map(self, text: str) -> str:
        """A picture, as SVG, if the exhibit `has_map`."""
        return ""

    def first_text(self) -> str:
        """It is explained when the server starts, so that no visitor waits for kernels."""
        return "The first text loads the kernels, zzyzx."


def some_words(words: Sequence[str], seed: int) -> Sample:
    """For a model that knows words and no sentences."""
    drawn = random.Random(seed).sample(words, min(_WORDS_IN_A_SAMPLE, len(words)))
    return Sample([" ".join(drawn)], "These are some words that the models know.", rank=2)


def _pictures(steps: Sequence[Step]) -> list[Step]:
    """Those that stand in the open, or else the first in each section, as each sentence may have a section."""
    if found := [step for step in steps if isinstance(step, Tokens | Tree | Arcs)]:
        return list(found)
    return [picture for step in steps if isinstance(step, Section) for picture in _pictures(step.steps)[:1]]
