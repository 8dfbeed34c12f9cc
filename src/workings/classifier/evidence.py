"""A text as a classifier sees it, and what each of its words has to do with a decision."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from workings.classifier.features import Features, Featurizer
from workings.classifier.softmax_working import Outcome
from workings.classifier.stretches import Stretch, Written, closed_up
from workings.classifier.word_parts import Caption, cited, marked_text, strongest_stretch, totals
from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.expression import Expression, Given, dot, ln, norm, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Note, Step, Table, premise
from workings.explain.values import quote
from workings.tokenizer.lexicon import Units

_SKIPPED_NAMED = 10
_NEEDS_A_KEY = re.compile(r"^\[.+\]$|</?s>")


@dataclass(frozen=True)
class Evidence:
    """`row` has a cell for each of the text's features. `words` and `uses` are what `Featurizer.locate` gives.

    Under TF-IDF, `idfs` has each cell's idf, and `channels` the number of the channel in which it is scaled.
    The `units` made the words of the `text`, and `fields` says how many of them, in order, came from each field.
    `rows_behind` gives lines of an index, from each cell's part in a lead and the labels that are compared.
    """

    row: Any
    words: Sequence[str] = ()
    uses: Sequence[tuple[int, str, list[int]]] = ()
    idfs: Array | None = None
    channels: Array | None = None
    text: str = ""
    units: Units | None = None
    fields: Mapping[str, int] = field(default_factory=dict)
    rows_behind: Callable[["Evidence", Array, Sequence[str]], list[Step]] | None = None

    @classmethod
    def of(cls, features: Featurizer, text: str) -> Self:
        row, (words, uses) = features.matrix(Chunk.of([as_bytes(text)])), features.locate(text)
        if not isinstance(features, Features):
            return cls(row, words, uses)
        idfs, channels = features.idfs(row.indices) if features.weighting == "tfidf" else (None, None)
        return cls(row, words, uses, idfs, channels, text, features.units)

    def with_fields(self, counts: Mapping[str, int]) -> Self:
        return replace(self, fields=counts)

    @cached_property
    def written(self) -> Written:
        return Written.of(self.words, self.text, self.units, self.fields)

    @cached_property
    def names(self) -> list[str]:
        """For each cell. What was written without spaces is named without them."""
        joined = self.written.is_joined
        known = {column: name for column, name, _ in self.uses}
        if joined.any():
            unbroken = (use for use in self.uses if use[2] and joined[use[2][0] + 1 : use[2][-1] + 1].all())
            known |= {column: closed_up(name) for column, name, _ in unbroken}
        return [known.get(column, f"x{column}") for column in self.row.indices.tolist()]

    def values(self, cells: Sequence[int], table: str) -> tuple[list[Formula], list[Formula]]:
        """Those of some cells, for the `table` of that name, and the lengths by which TF-IDF divides them."""
        names = [f"value({self.names[cell]})" for cell in cells]
        if self.idfs is None or self.channels is None:
            # A wrong premise would pass the check beside a right one of the same name.
            names = [f"{name} in row {row} for {table}" for row, name in enumerate(names, 1)]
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
        """A note on the words that no feature covers, and on those of which only the space after them is covered."""
        spelled = {place for _, name, places in self.uses for place in places[name.startswith("[ ") :]}
        unknown = [place for place in range(len(self.words)) if place not in spelled]
        notes = {
            "Skipped, as unknown to the model": [place for place in unknown if place not in self.covers],
            "Unknown to the model, which sees only that a word ends there": [p for p in unknown if p in self.covers],
        }
        return [Note(f"{opening}: {self._named(places)}.") for opening, places in notes.items() if places]

    def _named(self, places: list[int]) -> str:
        words = list(dict.fromkeys(self.written.runs(places)))
        named = [quote(word) for word in words[:_SKIPPED_NAMED]]
        if len(words) > _SKIPPED_NAMED:
            named.append(f"and {len(words) - _SKIPPED_NAMED:,} more")
        return ", ".join(named)

    @cached_property
    def covers(self) -> dict[int, list[tuple[int, int]]]:
        """For a word's place, the cells whose features cover it, each with the number of shares that it is cut into.

        A cell's part is shared among its feature's uses, and each use's among the words that it covers.
        """
        cells = {column: cell for cell, column in enumerate(self.row.indices.tolist())}
        covers = defaultdict(list)
        for column, _, places in self.uses:
            for place in places:
                covers[place].append((cells[column], self._counts[column] * len(places)))
        return dict(covers)

    @cached_property
    def shares(self) -> Any:
        """The same as a sparse matrix, of words by cells."""
        triples = [(place, *cover) for place, covers in self.covers.items() for cover in covers]
        places, cells, pieces = np.array(triples, int).reshape(-1, 3).T
        return sparse.csr_array((1 / pieces, (places, cells)), (len(self.words), len(self.row.indices)))

    @cached_property
    def _counts(self) -> Counter[int]:
        return Counter(column for column, *_ in self.uses)


class Parts:
    """A lead or a score, shared among a text's words. `leads` has each cell's part in it."""

    def __init__(self, evidence: Evidence, leads: Array) -> None:
        self._evidence, self._leads, self._written = evidence, leads, evidence.written
        self.of_words = evidence.shares @ np.nan_to_num(leads, posinf=1e6, neginf=-1e6)
        self.stretches = self._written.stretches(self.of_words)

    def marked(self, caption: Caption, lead_of: Callable[[int], Expression]) -> list[Step]:
        """`lead_of` works out a cell's part."""

        def part_of(places: range) -> Expression:
            shares: dict[int, Fraction] = defaultdict(Fraction)
            for place in places:
                for cell, pieces in self._evidence.covers.get(place, ()):
                    shares[cell] += Fraction(1, pieces)
            leads = ((lead_of(cell), share) for cell, share in shares.items())
            return total(lead * share.numerator / share.denominator for lead, share in leads if lead.value)

        return marked_text(self._written, self.stretches, caption, part_of)

    def by_field(self, caption: Caption, rest: Formula, whole: float) -> list[Step]:
        """With the `rest`, which no word gives, the fields' parts must add up to the `whole` that the model found."""
        parts = {}
        for name, places in self._written.field_places.items():
            shares = self._evidence.shares[places.start : places.stop].sum(axis=0)
            used = np.flatnonzero((shares != 0) & (self._leads != 0))
            summed = dot(Given(self._leads[used], "the features' parts"), Given(shares[used], "their shares in it"))
            parts[name] = Formula(f"part of {name}", summed if len(used) else Given(0))
        if not parts:
            return []
        all_parts = Formula("all parts", total([*parts.values(), rest]), whole, SINGLE)
        rows: list[Sequence[Cell]] = [*parts.items(), (rest.name, rest), ("total", all_parts)]
        return [Table(f"Each field's part {caption.share}", ["field", "part"], rows, has_lines=False)]

    def whereabouts(self, cells: Sequence[int]) -> dict[str, list[Cell]]:
        """Columns for a table of features, where the text calls for them: each one's stretch, and its fields."""
        columns: dict[str, list[Cell]] = {}
        if self._written.is_joined.any():
            columns["in"] = [self._stretch_of(cell).text for cell in cells]
        if self._written.fields:
            columns["field"] = [", ".join(self._written.fields_of(self._places(cell))) for cell in cells]
        return columns

    def rows_behind(self, labels: Sequence[str]) -> list[Step]:
        """The training rows that hold the deciding features, if an index was given."""
        find = self._evidence.rows_behind
        return find(self._evidence, self._leads, labels) if find else []

    def strongest(self) -> str | None:
        """For a sentence: the feature that adds most, or the word or stretch where a feature's name would puzzle."""
        if not (self._leads > 0).any():
            return None
        cell = int(np.nanargmax(self._leads))
        name = self._evidence.names[cell]
        if self._written.is_joined.any() or _NEEDS_A_KEY.search(name):
            return strongest_stretch(self._written, self.stretches, self.of_words)
        return cited(name, self._written.fields_of(self._places(cell)))

    def _places(self, cell: int) -> list[int]:
        return self._evidence.shares[:, [cell]].nonzero()[0].tolist()

    def _stretch_of(self, cell: int) -> Stretch:
        """The one that gets most of a cell's part."""
        shares = self._evidence.shares[:, [cell]].toarray().ravel()
        return self.stretches[int(totals(self.stretches, shares).argmax())]


class Reasons(NamedTuple):
    """The steps to the scores, and on from there. `strongest` cites what adds most to the lead, if anything does."""

    steps: list[Step]
    outcome: Outcome
    strongest: str | None


def by_influence(leads: Array) -> list[int]:
    """The cells, with those that part the two leading labels most in front."""
    return np.argsort(-np.abs(leads), kind="stable").tolist()
