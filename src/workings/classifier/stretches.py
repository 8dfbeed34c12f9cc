"""A text's words as they were written, and the stretches that they form in scripts without spaces.

A model sees Thai as clusters and Chinese as characters, and a reader cannot judge one of those alone. So neighbours
that pull the same way are shown together. A stretch's part is the sum of theirs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np
import regex

from workings.core.arrays import Array
from workings.documents.wrapping import UNSPACED
from workings.tokenizer.lexicon import Units
from workings.words.splitting import Words

_UNSPACED_LETTER = regex.compile(rf"(?=[\p{{L}}\p{{M}}]){UNSPACED}")
_BETWEEN_LETTERS = regex.compile(r"(?<=[\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]")
_SPACE_PUT_IN = regex.compile(f"(?<={UNSPACED}) (?={UNSPACED})")
_IDEOGRAPH = regex.compile(r"\p{Han}")
_INSIDE_A_SYLLABLE = regex.compile(
    r"""
    (?<=[\p{Logical_Order_Exception}\u17d2\u1039])  # after a vowel that is written first, or a sign that stacks
    | (?<=[\u0e31\u0eb1\u0ebb]\p{M}?)               # before the consonant that these Thai and Lao vowels need
    | (?<=เ\p{L}{1,2}ี\p{M}?)ย | (?<=ื\p{M}?)อ       # the last letter of the Thai vowels ia and uea
    | [\p{M}ะาำๅๆະາຳຽໆ\p{lb=CJ}々]                  # what cannot come first, such as a small kana
    | \p{L}\p{M}?[\u0e4c\u0ecc\u103a\u17cb]         # a consonant that is marked as silent or as final
    """,
    regex.VERBOSE,
)
# A stretch starts at a peak of at least a share of the text's highest, and takes in what has a share of that peak.
_LEAST_PEAK, _LEAST_NEIGHBOUR = 0.25, 0.3
_MOST_SYLLABLES = 12


def closed_up(name: str) -> str:
    """An n-gram without the spaces that its name has between characters or clusters."""
    return _SPACE_PUT_IN.sub("", name)


class Stretch(NamedTuple):
    """One word, or several that no space parts. `places` are theirs among the text's words."""

    text: str
    places: range


@dataclass(frozen=True)
class Written:
    """`spans` say where each word stands in `text`, and `fields` how many words, in order, came from each field."""

    words: Sequence[str]
    text: str = ""
    spans: Sequence[tuple[int, int]] = ()
    fields: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, words: Sequence[str], text: str, units: Units | None, fields: Mapping[str, int]) -> Self:
        """The `words` are those that the `units` make of the text. Only a script without spaces needs their spans."""
        if units is None or not _UNSPACED_LETTER.search(text):
            return cls(words, fields=fields)
        located = units.locate(text) if isinstance(units, Words) else units.locate(text, template=False)
        return cls(words, text, [(word.start, word.end) for word in located], fields)

    def part(self, first: int, end: int) -> "Written":
        """The words from one place up to another."""
        counts = {
            name: len(range(max(own.start, first), min(own.stop, end))) for name, own in self.field_places.items()
        }
        return Written(self.words[first:end], self.text, self.spans[first:end], counts)

    @cached_property
    def field_places(self) -> dict[str, range]:
        edges = [min(edge, len(self.words)) for edge in accumulate(self.fields.values(), initial=0)]
        edges[-1] = len(self.words)
        return {name: range(first, end) for name, (first, end) in zip(self.fields, pairwise(edges), strict=True)}

    def fields_of(self, places: Sequence[int]) -> list[str]:
        return [name for name, own in self.field_places.items() if any(place in own for place in places)]

    @cached_property
    def is_joined(self) -> Array:
        """For each word, whether it runs on from the one before."""
        joined = np.zeros(len(self.words), bool)
        for place, ((_, end), (start, _)) in enumerate(pairwise(self.spans), 1):
            is_unspaced = _UNSPACED_LETTER.search(self.text, max(start - 1, 0), start + 1)
            joined[place] = start < end or bool(start == end and is_unspaced and _BETWEEN_LETTERS.match(self.text, end))
        joined[[own.start for own in self.field_places.values() if own]] = False
        return joined

    def stretches(self, parts: Array) -> list[Stretch]:
        """All the words in order, grouped by their `parts` in a decision."""
        if not self.is_joined.any():
            return [Stretch(word, range(place, place + 1)) for place, word in enumerate(self.words)]
        starts = [place for place in range(len(self.words)) if self._starts_a_syllable(place)]
        sums = np.add.reduceat(np.nan_to_num(parts, posinf=1e6, neginf=-1e6), starts)
        can_stand_alone = [bool(_IDEOGRAPH.match(self.text, self.spans[place][0])) for place in starts]
        cuts = _cuts(sums.tolist(), self.is_joined[starts].tolist(), can_stand_alone)
        edges = [*(starts[cut] for cut in cuts), len(self.words)]
        return [self._stretch(range(first, end)) for first, end in pairwise(edges)]

    def runs(self, places: Sequence[int]) -> list[str]:
        """The words at some places, in order, with those that were written together as one."""
        runs: list[range] = []
        for place in places:
            goes_on = runs and runs[-1].stop == place and self.is_joined[place]
            runs.append(range(runs.pop().start if goes_on else place, place + 1))
        return [self._stretch(run).text for run in runs]

    def _starts_a_syllable(self, place: int) -> bool:
        """As far as spelling shows. Two tokens can also share the bytes of a character."""
        if not self.is_joined[place]:
            return True
        start = self.spans[place][0]
        return start >= self.spans[place - 1][1] and not _INSIDE_A_SYLLABLE.match(self.text, start)

    def _stretch(self, places: range) -> Stretch:
        if len(places) == 1:
            return Stretch(self.words[places[0]], places)
        return Stretch(self.text[self.spans[places[0]][0] : self.spans[places[-1]][1]], places)


def _cuts(parts: Sequence[float], is_joined: Sequence[bool], can_stand_alone: Sequence[bool]) -> list[int]:
    """The syllables at which stretches start. Those that matter grow from their peaks, the highest first."""
    sizes = np.abs(parts)
    is_free, cuts = [True] * len(parts), {place for place, joined in enumerate(is_joined) if not joined}
    largest = 0.0
    for peak in np.argsort(-sizes, kind="stable").tolist():
        if sizes[peak] <= _LEAST_PEAK * sizes.max(initial=0):
            break
        if not is_free[peak]:
            continue
        first, end = peak, peak + 1
        while end - first < _MOST_SYLLABLES:
            neighbours = [first - 1] if is_joined[first] else []
            neighbours += [end] if end < len(parts) and is_joined[end] else []
            shares = {place: parts[place] / parts[peak] for place in neighbours if is_free[place]}
            least = _LEAST_NEIGHBOUR if end - first > 1 else 0 if can_stand_alone[peak] else -0.5
            if not shares or max(shares.values()) <= least:
                break
            taken = max(shares, key=shares.__getitem__)
            first, end = min(first, taken), max(end, taken + 1)
        is_free[first:end] = [False] * (end - first)
        cuts |= {first, end}
        largest = max(largest, abs(sum(parts[first:end])))

    # What lies between them is cut before it grows long, or heavy enough to look as if it mattered.
    length, weight = 0, 0.0
    for place, part in enumerate(parts):
        if is_free[place] and (length == _MOST_SYLLABLES or abs(weight + part) > largest / 2):
            cuts.add(place)
        length, weight = (1, part) if place in cuts else (length + 1, weight + part)
    return sorted(cuts - {len(parts)})
