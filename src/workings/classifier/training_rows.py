"""The training rows that hold the features which decided, with their labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workings.classifier.evidence import Evidence, by_influence
from workings.classifier.features import Features, Featurizer
from workings.core.arrays import Array, offsets_of
from workings.documents.chunk import Chunk, as_bytes, as_text, in_chunks
from workings.documents.labels import Label, label_key
from workings.explain.steps import Excerpt, Note, Occurrences, Section, Step
from workings.explain.values import first_few, quote, show
from workings.index.contents import Contents
from workings.index.letters import Letters, candidates
from workings.index.windows import excerpt, letters_of, located, where_is
from workings.tokenizer.lexicon import Units
from workings.words.splitting import Words

_FEATURES, _LINES, _LABELS_NAMED = 3, 4, 5
_READ_WHOLE = 250_000  # tokens; in a larger index, only the rows that have a feature's letters are read
_MOST_READ = 400_000  # tokens, for one feature
_SHORT_ROW = 200  # tokens
_BETWEEN_LABELS = re.compile("[,;|]")
_NO_LABEL = "no label"


@dataclass(frozen=True)
class TrainingRows:
    contents: Contents
    features: Featurizer
    labels: Sequence[Label]
    is_multi_label: bool

    def steps(self, evidence: Evidence, leads: Array, labels: Sequence[str]) -> list[Step]:
        """`leads` has each feature's part in the lead of the first of the labels."""
        steps = [self._of_feature(evidence, cell, labels) for cell in _deciding(evidence, leads)]
        return [Section("The rows behind the features that decide most", steps, prominent=True)] if steps else []

    def _of_feature(self, evidence: Evidence, cell: int, labels: Sequence[str]) -> Step:
        column, name = int(evidence.row.indices[cell]), evidence.names[cell]
        rows, is_all = self._candidates(evidence, column)
        features = self.features
        if isinstance(features, Features):
            features, column = features.alone(column)
        chunks = self._all_chunks if self._is_read_whole else in_chunks(texts_of(self.contents, rows))
        is_holder = [features.matrix(chunk)[:, [column]].toarray().ravel() != 0 for chunk in chunks]
        holders = rows[np.concatenate(is_holder)] if is_holder else rows
        if not len(holders):
            return Note(f"No row was found with {quote(name)}.")
        counts = Counter[str]()
        for number, count in Counter(self._label_numbers(holders).tolist()).items():
            counts.update(dict.fromkeys(self._labels(number), count))
        caption = f"Rows with {quote(name)}" + ("" if is_all else " in a sample of those that have its letters")
        if self.contents.sources.labels:
            caption += f" ({_by_label(counts, labels)})"
        lines = (self._line(row, features, column) for row in self._examples(holders, [*labels, *_commonest(counts)]))
        return Occurrences(caption, len(holders), list(lines))

    def _candidates(self, evidence: Evidence, column: int) -> tuple[Array, bool]:
        """Rows that may have a feature, and whether they are all such."""
        sources = self.contents.sources
        if self._is_read_whole:
            return np.arange(sources.size), True
        rows, sizes = np.zeros(0, np.int64), np.diff(sources.starts)
        for positions in candidates(self.contents, self._letters(evidence, column)):
            found = sources.documents_of(positions)
            new = found[np.sort(np.unique(found, return_index=True)[1])]
            rows = np.append(rows, new[~np.isin(new, rows)])
            fitting = int(np.searchsorted(np.cumsum(sizes[rows]), _MOST_READ)) + 1
            if fitting < len(rows):
                return np.sort(rows[:fitting]), False
        return np.sort(rows), True

    def _letters(self, evidence: Evidence, column: int) -> Letters:
        name, places = next((name, places) for own, name, places in evidence.uses if own == column)
        if not isinstance(self.features, Features):  # fastText's, which keeps only hashes
            return Letters(as_bytes(" ".join(evidence.words[place] for place in places)))
        return letters_of(self.features.forms(column) or [name], self._units, whole=False)

    def _examples(self, holders: Array, labels: Sequence[str]) -> list[int]:
        """Two of the first label, and one of each other. Short rows come first, as they are quickly read."""
        holders = holders[np.argsort(np.diff(self.contents.sources.starts)[holders] > _SHORT_ROW, kind="stable")]
        numbers, chosen = self._label_numbers(holders), list[int]()
        distinct = np.unique(numbers).tolist()
        for place, label in enumerate(list(dict.fromkeys(labels))[: 2 * _LINES]):
            own = holders[np.isin(numbers, [number for number in distinct if label in self._labels(number)])]
            chosen += own[: 1 if place else 2].tolist()
        return list(dict.fromkeys([*chosen, *holders[:_LINES].tolist()]))[:_LINES]

    def _line(self, row: int, features: Featurizer, column: int) -> Excerpt:
        [text] = map(as_text, texts_of(self.contents, np.array([row])))
        spans = [(start, end) for _, start, end in located(self._units, text)]
        uses = (places for own, _, places in features.locate(text)[1] if own == column)
        covered = [spans[place] for place in next(uses, []) if place < len(spans)] or [(0, 0)]
        sources = self.contents.sources
        where = where_is(self.contents, sources.span(row)[0])
        return excerpt(text, (covered[0][0], covered[-1][1]), where, sources.origin(row).label or "")

    def _label_numbers(self, rows: Array) -> Array:
        label_of = self.contents.sources.label_of
        return label_of[rows] if len(label_of) else np.full(len(rows), -1)

    def _labels(self, number: int) -> list[str]:
        if number < 0:
            return [_NO_LABEL]
        cell = self.contents.sources.labels[number]
        is_several = self.is_multi_label and label_key(cell) not in self._spellings
        parts = filter(None, map(str.strip, _BETWEEN_LABELS.split(cell))) if is_several else [cell]
        return [self._spellings.get(label_key(part), part) for part in parts]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """Training takes `Spam` and `spam` for one label."""
        return {label_key(label): str(label) for label in self.labels}

    @property
    def _is_read_whole(self) -> bool:
        return self.contents.tokens <= _READ_WHOLE

    @cached_property
    def _all_chunks(self) -> list[Chunk]:
        return list(in_chunks(texts_of(self.contents, np.arange(self.contents.sources.size))))

    @property
    def _units(self) -> Units:
        return self.features.units if isinstance(self.features, Features) else Words("whitespace")


def texts_of(contents: Contents, rows: Array) -> list[bytes]:
    starts = contents.sources.starts.astype(np.int64)
    sizes = starts[rows + 1] - starts[rows]
    edges = offsets_of(sizes)
    positions = np.repeat(starts[rows] - edges[:-1], sizes) + np.arange(edges[-1])
    written = contents.vocabulary.written.take(contents.stream[positions].astype(np.int64))
    return [text.rstrip(b"\n") for text in written._replace(offsets=written.offsets[edges]).to_bytes()]


def _deciding(evidence: Evidence, leads: Array) -> list[int]:
    """The feature that adds most to the lead, and then the weightiest that lie in other words."""
    if not len(leads):
        return []
    leads, cells, covered = np.nan_to_num(leads), list[int](), set[int]()
    for cell in [int(leads.argmax()), *by_influence(leads)]:
        places = set(evidence.shares[:, [cell]].nonzero()[0].tolist())
        if leads[cell] and cell not in cells and not places & covered:
            cells.append(cell)
            covered |= places
        if len(cells) == _FEATURES or len(covered) == len(evidence.words):
            break
    return cells


def _commonest(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda label: (-counts[label], label))


def _by_label(counts: Counter[str], compared: Sequence[str]) -> str:
    """The labels that the working compares come first, even with no row."""
    labels = list(dict.fromkeys([*compared, *_commonest(counts)]))
    return ", ".join(first_few([f"{show(label)} {counts[label]:,}" for label in labels], _LABELS_NAMED))
