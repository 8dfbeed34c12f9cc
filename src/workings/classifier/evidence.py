"""A text as a classifier sees it, and what each of its words has to do with a decision."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.classifier.softmax_working import Outcome
from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, ln, norm, total
from workings.explain.steps import Formula, Note, Step, Tokens, premise
from workings.explain.values import quote

_WORDS_SHOWN, _SKIPPED_NAMED = 300, 10


@dataclass(frozen=True)
class Evidence:
    """`row` has a cell for each of the text's features. `words` and `uses` are what `Featurizer.locate` gives.

    Under TF-IDF, `idfs` has each cell's idf, and `channels` the number of the channel in which it is scaled.
    """

    row: Any
    words: Sequence[str] = ()
    uses: Sequence[tuple[int, str, list[int]]] = ()
    idfs: Array | None = None
    channels: Array | None = None

    @cached_property
    def names(self) -> list[str]:
        """For each cell."""
        known = {column: name for column, name, _ in self.uses}
        return [known.get(column, f"x{column}") for column in self.row.indices.tolist()]

    def values(self, cells: Sequence[int]) -> tuple[list[Formula], list[Formula]]:
        """Those of some cells, and the lengths by which TF-IDF divides them."""
        names = [f"value({self.names[cell]})" for cell in cells]
        if self.idfs is None or self.channels is None:
            return list(map(premise, names, self.row.data[cells])), []
        counts = np.array([self._counts[column] for column in self.row.indices.tolist()])
        unscaled = (1 + np.log(counts)) * self.idfs
        lengths = {
            channel: Formula("length", norm(Given(unscaled[self.channels == channel], "all before scaling")))
            for channel in dict.fromkeys(self.channels[cells].tolist())
        }
        expressions = [(1 + ln(counts[cell])) * Given(self.idfs[cell]) / lengths[self.channels[cell]] for cell in cells]
        return list(map(Formula, names, expressions, self.row.data[cells])), list(lengths.values())

    def skipped(self) -> list[Step]:
        """A note on the words that no feature covers."""
        covered = {place for *_, places in self.uses for place in places}
        words = list(dict.fromkeys(word for place, word in enumerate(self.words) if place not in covered))
        named = [quote(word) for word in words[:_SKIPPED_NAMED]]
        if len(words) > _SKIPPED_NAMED:
            named.append(f"and {len(words) - _SKIPPED_NAMED:,} more")
        return [Note(f"Skipped, as unknown to the model: {', '.join(named)}.")] if words else []

    def word_parts(self, caption: str, lead_of: Callable[[int], Expression]) -> list[Step]:
        """A cell's part in the lead is shared among its feature's uses, and each use's among the words it covers."""
        words = self.words[:_WORDS_SHOWN]
        cells = {column: cell for cell, column in enumerate(self.row.indices.tolist())}
        shares: list[list[Expression]] = [[] for _ in words]
        for column, _, places in self.uses:
            if places and places[0] < len(words) and (lead := lead_of(cells[column])).value:
                for place in (place for place in places if place < len(words)):
                    shares[place].append(lead / (self._counts[column] * len(places)))
        parts = [Formula(f"part of word {place}", total(own)) for place, own in enumerate(shares, 1)]
        if len(words) < len(self.words):
            caption += f" (the first {len(words)} words of {len(self.words):,})"
        return [shaded_tokens(caption, words, parts)] if words else []

    @cached_property
    def _counts(self) -> Counter[int]:
        return Counter(column for column, *_ in self.uses)


class Reasons(NamedTuple):
    """The steps to the scores, and on from there. `strongest` is the feature that adds most to the lead, if any."""

    steps: list[Step]
    outcome: Outcome
    strongest: str | None


def by_influence(leads: Array) -> list[int]:
    """The cells, with those that part the two leading labels most in front."""
    return np.argsort(-np.abs(leads), kind="stable").tolist()


def strongest(names: Sequence[str], leads: Array) -> str | None:
    return names[int(leads.argmax())] if (leads > 0).any() else None


def lead_caption(unit: str, ranked: Sequence[str]) -> str:
    if len(ranked) == 1:
        return f"Each {unit}'s part in the score"
    return f"Each {unit}'s part in the lead of {quote(ranked[0])} over {quote(ranked[1])}"


def shaded_tokens(caption: str, tokens: Sequence[str], parts: Sequence[Formula]) -> Tokens:
    values = np.array([part.value for part in parts], float)
    largest = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    decimals = max(2, 1 - int(np.floor(np.log10(largest))))  # the largest keeps two digits
    return Tokens(caption, tokens, parts, np.nan_to_num(values / largest).clip(-1, 1).tolist(), decimals=decimals)
