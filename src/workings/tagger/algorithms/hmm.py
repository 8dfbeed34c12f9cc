"""A hidden Markov model of bigrams or trigrams, after TnT (Brants, 2000).

    P(words, tags) = Π over t of P(tags[t] | the tags before) × P(words[t] | tags[t])
    P(c | a b)     = λ₁ f(c) + λ₂ f(c | b) + λ₃ f(c | a b)

The f are relative frequencies, and the λ come from deleted interpolation. A bigram model has no λ₃.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from workings.algorithms.forward_backward import forward_backward
from workings.algorithms.structured_perceptron import UNKNOWN
from workings.algorithms.viterbi import Lattice, Trellis, viterbi
from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError, require_range
from workings.core.stored import Stored
from workings.tagger.algorithms.emissions import MOST_USES, Emissions
from workings.treebank.spelling import is_in_plain_spelling, plain_spelling
from workings.treebank.tagset import Tagset, Text

MOST_TRIGRAM_TAGS = 200


@dataclass(frozen=True)
class Hmm:
    """`ngrams` counts tag n-grams, with the last tag for both ends."""

    ngrams: Array
    emissions: Emissions

    @classmethod
    def train(cls, text: Text, gold: Array, tagset: Tagset, order: int) -> "Hmm":
        require_range(2, 3, order=order)
        end = len(tagset.tags)
        if order == 3 and end > MOST_TRIGRAM_TAGS:
            raise UsageError(f"trigrams take {MOST_TRIGRAM_TAGS} tags, and there are {end:,}", "Use --order 2.")
        stream = np.insert(gold, np.repeat(offsets_of(text.lengths), order - 1), end)
        windows = np.lib.stride_tricks.sliding_window_view(stream, order)
        windows = windows[(windows != UNKNOWN).all(axis=1) & (windows[:, -2:] != end).any(axis=1)]
        ngrams = np.zeros((end + 1,) * order, np.uint32)
        np.add.at(ngrams, tuple(windows.T), 1)
        counts = Counter(zip(map(plain_spelling, text.words), gold.tolist(), strict=True))
        rows = [[form, tag, count] for (form, tag), count in sorted(counts.items()) if tag != UNKNOWN]
        return cls(ngrams.reshape(-1, end + 1, end + 1), Emissions(rows, end))

    def decode(self, text: Text) -> Array:
        paths = [np.zeros(0, np.int32)]
        for lattice in self.lattices(text):
            path = self.viterbi(lattice).path
            paths.append(lattice.tags[np.arange(len(path)), path][1:-1])
        return np.concatenate(paths)

    def confidences(self, text: Text) -> list[float]:
        """The posterior of each chosen tag."""
        posteriors = []
        for lattice in self.lattices(text):
            path = self.viterbi(lattice).path
            table = forward_backward(lattice, self.transitions).posteriors()
            posteriors += table[np.arange(len(path)), path][1:-1].tolist()
        return posteriors

    def pack(self) -> Stored:
        facts = {"in_plain_spelling": self.emissions.in_plain_spelling}
        return Stored(facts, {"ngrams": self.ngrams}).add_rows("emitted", list(self.emissions.counts))

    @classmethod
    def unpack(cls, stored: Stored, tagset: Tagset) -> "Hmm":
        tags = len(tagset.tags)
        ngrams = stored.array("ngrams", np.uint32, [None, tags + 1, tags + 1])
        stored.require(len(ngrams) in (1, tags + 1), "ngrams", "has neither bigrams nor trigrams")
        emitted = stored.rows("emitted", tuple[str, int, int])
        stored.require(
            emitted and all(0 <= tag < tags and 0 < count <= MOST_USES for _, tag, count in emitted), "emitted"
        )
        return cls(ngrams, Emissions(emitted, tags, is_in_plain_spelling(stored)))

    @cached_property
    def votes(self) -> Array:
        """The λ, unscaled. Each n-gram votes for the order that would have predicted it best without it."""
        orders = self._counts_by_order()
        without = [(counts - 1) / np.maximum(counts.sum(axis=2, keepdims=True) - 1, 1) for counts in orders]
        best = np.argmax(np.broadcast_arrays(*without), axis=0)
        return 1 + np.bincount(best.ravel(), self.ngrams.ravel(), len(orders))

    @cached_property
    def transitions(self) -> Array:
        """P(tag | those before). Where training never saw those, the next lower order stands in."""
        orders = self._counts_by_order()
        transitions = np.zeros(self.ngrams.shape)
        estimate = orders[0]
        for vote, counts in zip(self.votes, orders, strict=True):
            totals = counts.sum(axis=2, keepdims=True)
            estimate = np.where(totals, counts / np.maximum(totals, 1), estimate)
            transitions += vote / self.votes.sum() * estimate
        return transitions if len(self.ngrams) > 1 else transitions[0]

    def frequencies(self, ngrams: Iterable[Sequence[int]]) -> Iterator[list[tuple[int, int]]]:
        """For each n-gram and each order, the two counts whose quotient is its f."""
        orders = self._counts_by_order()
        for *before, tag in ngrams:
            found: list[tuple[int, int]] = []
            for length, counts in enumerate(orders):
                row = counts[(0, 0, *before[len(before) - length :])[-2:]]
                found.append((int(row[tag]), int(row.sum())) if row.any() else found[-1])
            yield found

    def _counts_by_order(self) -> list[Array]:
        """Each has three axes. A tag alone is counted once more, so that none is impossible."""
        seen = self.ngrams.astype(float)
        orders = [seen.sum(axis=(0, 1), keepdims=True) + 1, seen.sum(axis=0, keepdims=True)]
        return [*orders, seen] if len(seen) > 1 else orders

    @cached_property
    def log_transitions(self) -> Array:
        return np.log(self.transitions)

    def viterbi(self, lattice: Lattice) -> Trellis:
        return viterbi(in_logs(lattice), self.log_transitions)

    def lattices(self, text: Text) -> Iterator[Lattice]:
        rows = {word: row for row, word in enumerate(dict.fromkeys(text.words), 1)}
        table = self._candidates(list(rows))
        places = [rows[word] for word in text.words]
        for first, end in pairwise(offsets_of(text.lengths).tolist()):
            yield Lattice(*(part[[0, *places[first:end], 0]] for part in table))

    def _candidates(self, words: Sequence[str]) -> Lattice:
        """A row for the ends, and then one for each word."""
        parts = zip(self.emissions.candidates(words), (self.emissions.tags, 1, 1), strict=True)
        return Lattice(*(np.insert(part, 0, end, axis=0) for part, end in parts))


def in_logs(lattice: Lattice) -> Lattice:
    return lattice._replace(emissions=np.log(lattice.emissions))
