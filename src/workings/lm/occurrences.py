"""Where a model's n-grams occur in an index. Several of the index's entries can be one word to it, such as `<unk>`."""

from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.index.contents import Contents
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon
from workings.tokenizer.model import Tokenizer


class Finder:
    """The index must cut text where the model does, though the model may fold what it cuts."""

    def __init__(self, contents: Contents, lexicon: Lexicon) -> None:
        self._contents = contents
        self._id_of_entry = np.append([BOUNDARY, UNKNOWN], _ids_of_entries(contents.vocabulary.lexicon, lexicon))

    def ids_at(self, positions: Array) -> Array:
        return self._id_of_entry[self._contents.vocabulary.entry_of[self._contents.stream[positions]]]

    def ngram(self, ids: Sequence[int]) -> Array:
        """Where it starts, in ascending order. BOUNDARY is `<s>` before a word, and otherwise `</s>`."""
        starts = self._starts(ids)
        return starts[starts > 0] if list(ids) == [BOUNDARY] else starts

    def history(self, ids: Sequence[int]) -> Array:
        """The same for words that something follows, so that BOUNDARY alone is `<s>`."""
        starts = self._starts(ids)
        return starts[starts + len(ids) < len(self._contents.stream)]

    def _starts(self, ids: Sequence[int]) -> Array:
        """From the places of its rarest word."""
        entries = [np.flatnonzero(self._id_of_entry == id) for id in ids]
        rarest = int(np.argmin([self._contents.vocabulary.counts[own].sum() for own in entries]))
        starts = self._positions(entries[rarest]) - rarest
        starts = starts[(starts >= 0) & (starts + len(ids) <= len(self._contents.stream))]
        for place, id in enumerate(ids):
            if place != rarest:
                starts = starts[self.ids_at(starts + place) == id]
        return np.sort(starts)

    def _positions(self, entries: Array) -> Array:
        found = [
            Ragged(shard.suffixes, shard.buckets).take(entries).values.astype(np.int64) + shard.start
            for shard in self._contents.shards
        ]
        if BOUNDARY in entries:  # the last one opens no suffix
            found.append(np.array([len(self._contents.stream) - 1]))
        return np.concatenate(found)


def _ids_of_entries(indexed: Lexicon, lexicon: Lexicon) -> Array:
    units = lexicon.units
    if not isinstance(units, Tokenizer):
        return lexicon.ids(indexed.entries if units == indexed.units else units._forms(indexed.entries))
    return lexicon.ids(Ragged.of_bytes(indexed.spellings()) if lexicon.is_spelled else indexed.entries)
