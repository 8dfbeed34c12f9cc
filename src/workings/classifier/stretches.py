"""A text's words as they were written, and the stretches that they form in scripts without spaces.

A model sees Thai as clusters and Chinese as characters, and a reader cannot judge one of those alone. So neighbours
that pull the same way are shown together. A stretch's part is the sum of theirs.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

import numpy as np
import regex

from workings.classifier.syllables import inside_syllables
from workings.core.arrays import Array
from workings.documents.fields import joined_fields
from workings.documents.wrapping import UNSPACED
from workings.tokenizer.lexicon import Units
from workings.words.splitting import Words

_UNSPACED_LETTER = regex.compile(rf"(?=[\p{{L}}\p{{M}}]){UNSPACED}")
_BETWEEN_LETTERS = regex.compile(r"(?<=[\p{L}\p{M}\p{N}])[\p{L}\p{M}\p{N}]")
_SPACE_PUT_IN = regex.compile(f"(?<={UNSPACED}) (?={UNSPACED})")
_SPELLS_SYLLABLES = regex.compile(r"\p{lb=SA}")
# A stretch starts at a peak of at least a share of the text's highest, and takes in what has a share of that peak.
# The syllables of a Thai word are less alike in their parts than the characters of a Chinese one.
_LEAST_PEAK, _LEAST_SYLLABLE, _LEAST_CHARACTER = 0.25, 0.2, 0.3
_MOST_SYLLABLES = 12


def closed_up(name: str) -> str:
    """An n-gram without the spaces that its name has between characters or clusters."""
    return _SPACE_PUT_IN.sub("", name)


def words_by_field(units: Units, fields: Mapping[str, str]) -> dict[str, int]:
    """How many words of the joined text each field gives. A tokeniser may split a field alone in another way."""
    texts = list(fields.values())
    ends = [end for _, end in _spans(units, joined_fields(texts))]
    edges = [bisect_right(ends, len(joined_fields(texts[:count]))) if count else 0 for count in range(len(texts) + 1)]
    return {name: end - first for name, (first, end) in zip(fields, pairwise(edges), strict=True)}


def _spans(units: Units, text: str) -> list[tuple[int, int]]:
    located = units.locate(text) if isinstance(units, Words) else units.locate(text, template=False)
    return [(word.start, word.end) for word in located]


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
        return cls(words, text, _spans(units, text), fields)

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
        starts = self._syllable_starts
        sums = np.add.reduceat(np.nan_to_num(parts, posinf=1e6, neginf=-1e6), starts)
        least_share = _LEAST_SYLLABLE if _SPELLS_SYLLABLES.search(self.text) else _LEAST_CHARACTER
        cuts = _cuts(sums.tolist(), self.is_joined[starts].tolist(), least_share)
        edges = [*(starts[cut] for cut in cuts), len(self.words)]
        return [self._stretch(range(first, end)) for first, end in pairwise(edges)]

    def runs(self, places: Sequence[int]) -> list[str]:
        """The words at some places, in order, with those that were written together as one."""
        runs: list[range] = []
        for place in places:
            goes_on = runs and runs[-1].stop == place and self.is_joined[place]
            runs.append(range(runs.pop().start if goes_on else place, place + 1))
        return [self._stretch(run).text for run in runs]

    @cached_property
    def _syllable_starts(self) -> list[int]:
        """The places before which a cut may fall. It cannot part two tokens that share the bytes of a character."""
        inside = inside_syllables(self.text)
        return [
            place
            for place, (start, _) in enumerate(self.spans)
            if not self.is_joined[place] or (start >= self.spans[place - 1][1] and start not in inside)
        ]

    def _stretch(self, places: range) -> Stretch:
        if len(places) == 1:
            return Stretch(self.words[places[0]], places)
        return Stretch(self.text[self.spans[places[0]][0] : self.spans[places[-1]][1]], places)


def _cuts(parts: Sequence[float], is_joined: Sequence[bool], least_share: float) -> list[int]:
    """The syllables at which stretches start."""
    peaks = _peaks(parts, is_joined, least_share)
    taken = {place for peak in peaks for place in peak}
    cuts = {place for place, joined in enumerate(is_joined) if not joined}
    cuts |= {edge for peak in peaks for edge in (peak.start, peak.stop)}
    heavy = max((abs(sum(parts[peak.start : peak.stop])) for peak in peaks), default=0) / 2

    # What lies between the peaks is cut before it grows long, or heavy enough to look as if it mattered.
    length, weight = 0, 0.0
    for place, part in enumerate(parts):
        if place not in taken and (length == _MOST_SYLLABLES or abs(weight + part) > heavy):
            cuts.add(place)
        length, weight = (1, part) if place in cuts else (length + 1, weight + part)

    # A syllable that is left alone goes with its neighbour, unless that would blur one that matters.
    kept: list[range] = []
    for first, end in pairwise(sorted(cuts | {len(parts)})):
        if is_joined[first] and 1 in (end - first, len(kept[-1])):
            before, own = sum(parts[kept[-1].start : first]), sum(parts[first:end])
            if max(abs(before), abs(own), abs(before + own)) <= heavy and end - kept[-1].start <= 2 * _MOST_SYLLABLES:
                kept[-1] = range(kept[-1].start, end)
                continue
        kept.append(range(first, end))
    return [stretch.start for stretch in kept]


def _peaks(parts: Sequence[float], is_joined: Sequence[bool], least_share: float) -> list[range]:
    """The stretches that matter. Each grows from the highest syllable that is left, towards its higher neighbour."""
    sizes, is_free = np.abs(parts), [True] * len(parts)
    peaks: list[range] = []
    for top in np.argsort(-sizes, kind="stable")[: np.sum(sizes > _LEAST_PEAK * sizes.max())].tolist():
        if not is_free[top]:
            continue
        first, end = top, top + 1
        while end - first < _MOST_SYLLABLES:
            neighbours = [first - 1] if is_joined[first] else []
            neighbours += [end] if end < len(parts) and is_joined[end] else []
            shares = {place: parts[place] / parts[top] for place in neighbours if is_free[place]}
            least = least_share if end - first > 1 else -least_share  # a syllable alone says little
            if not shares or max(shares.values()) <= least:
                break
            taken = max(shares, key=shares.__getitem__)
            first, end = min(first, taken), max(end, taken + 1)
        is_free[first:end] = [False] * (end - first)
        peaks.append(range(first, end))
    return peaks
