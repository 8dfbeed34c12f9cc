"""A sentence to open Explore on, in the language of the open models."""

import re
from collections.abc import Mapping
from contextlib import suppress

from workings.core.errors import WorkingsError
from workings.explain.exhibit import Exhibit, Sample

_SENTENCE_END = re.compile(r"(?<=[.!?؟।۔])\s+|(?<=[。！？])")
_LAST_SIGNS = tuple(".!?؟।۔。！？")
_GOOD_LENGTH, _LONGEST = 50, 120
_COST_OF_A_FRAGMENT, _COST_OF_A_SIGN = 40, 10  # in characters off the good length


def example_for(exhibits: Mapping[str, Exhibit], number: int) -> dict[str, str]:
    """Its text is empty if no model can tell what its language is like."""
    for sample in sorted(_samples(exhibits, number), key=lambda sample: sample.rank):
        sentences = [part.strip() for line in sample.lines for part in _SENTENCE_END.split(line) if part.strip()]
        if sentences:
            return {"text": _shortened(min(sentences, key=_misfit)), "source": sample.source}
    return {"text": "", "source": ""}


def _samples(exhibits: Mapping[str, Exhibit], seed: int) -> list[Sample]:
    """Real text ends the search, so indexes are asked first: a network is slow to make any up."""
    samples = []
    for exhibit in sorted(exhibits.values(), key=lambda exhibit: exhibit.model.kind != "index"):
        with suppress(WorkingsError):
            if sample := exhibit.sample(seed):
                samples.append(sample)
                if sample.rank == 0:
                    break
    return samples


def _misfit(sentence: str) -> int:
    """The best is a whole sentence, short enough to follow by hand, and with few figures and signs."""
    is_fragment = sentence[0].islower() or not sentence[0].isalpha() or not sentence.endswith(_LAST_SIGNS)
    clutter = len(re.findall(r'[\d()\[\]<>{}=@/\\|"_*\ufffd]', sentence))
    misfit = abs(len(sentence) - _GOOD_LENGTH) + _COST_OF_A_SIGN * clutter
    return misfit + _COST_OF_A_FRAGMENT if is_fragment else misfit


def _shortened(sentence: str) -> str:
    return sentence if len(sentence) <= _LONGEST else sentence[:_LONGEST].rsplit(" ", 1)[0]
