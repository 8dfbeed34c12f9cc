"""A hidden Markov model of bigrams or trigrams, smoothed after Brants (2000).

Transitions mix the orders by deleted interpolation. P(tag | word) starts from the tags of rare words, and is corrected
by ever longer suffixes, then by the word in any case, and last by the word itself. Bayes' rule makes emissions of that.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from workings.algorithms.chain import UNKNOWN
from workings.algorithms.trellis import Lattice, Trellis, forward_backward, viterbi
from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError, require_range
from workings.core.modelfile import Stored
from workings.explain.working import Note, Step
from workings.tagger import explanation
from workings.tagger.tagset import Tagset, Text
from workings.tagger.traits import normal, plain, shape

MOST_TRIGRAM_TAGS = 200
_RARE, _LONGEST_SUFFIX, _MOST_CANDIDATES, _LEAST_CHANCE = 10, 5, 17, 1e-4
# For how many counts the estimate so far stands, against each kind of evidence.
_DOUBTS = (*[5.0] * (_LONGEST_SUFFIX + 1), 0.7, 0.5)


@dataclass(frozen=True)
class Hmm:
    """`ngrams` counts tag n-grams, with the last tag for both ends. `emitted` has rows of a form, a tag and a count."""

    ngrams: Array
    emitted: Sequence[Any]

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
        counts = Counter(zip(map(normal, text.words), gold.tolist(), strict=True))
        rows = [[form, tag, count] for (form, tag), count in sorted(counts.items()) if tag != UNKNOWN]
        return cls(ngrams.reshape(-1, end + 1, end + 1), rows)

    def decode(self, text: Text) -> Array:
        paths = (
            lattice.tags[np.arange(len(lattice.tags)), self._viterbi(lattice).path] for lattice in self._lattices(text)
        )
        return np.concatenate([np.zeros(0, np.int32), *(path[1:-1] for path in paths)])

    def confidences(self, text: Text) -> list[float]:
        """The posterior of each chosen tag."""
        chances = []
        for lattice in self._lattices(text):
            path = self._viterbi(lattice).path
            chances += forward_backward(lattice, self.move)[0][np.arange(len(path)), path][1:-1].tolist()
        return chances

    def explain(self, words: Sequence[str], tagset: Tagset) -> list[Step]:
        [lattice] = self._lattices(Text.of([words]))
        logs, trellis = _in_logs(lattice), self._viterbi(lattice)
        return [
            Note("Scores are natural logs. The total is that of P(words, tags)."),
            explanation.path_table(
                words, tagset.names, logs, self._log_move, trellis, self.confidences(Text.of([words]))
            ),
            *explanation.trellis_tables(words, tagset.names, logs, trellis, most=4),
        ]

    def pack(self) -> Stored:
        return Stored({}, {"ngrams": self.ngrams}).add_rows("emitted", list(self.emitted))

    @classmethod
    def unpack(cls, stored: Stored) -> "Hmm":
        return cls(stored.arrays["ngrams"], stored.rows("emitted"))

    @cached_property
    def move(self) -> Array:
        """Each n-gram votes for the order that would have predicted it best without it."""
        seen = self.ngrams.astype(float)
        orders = [seen.sum(axis=(0, 1), keepdims=True) + 1, seen.sum(axis=0, keepdims=True), *[seen] * (len(seen) > 1)]
        without = [(counts - 1) / np.maximum(counts.sum(axis=2, keepdims=True) - 1, 1) for counts in orders]
        votes = 1 + np.bincount(np.argmax(np.broadcast_arrays(*without), axis=0).ravel(), seen.ravel(), len(orders))
        move, estimate = np.zeros_like(seen), orders[0]
        for vote, counts in zip(votes, orders, strict=True):
            totals = counts.sum(axis=2, keepdims=True)
            estimate = np.where(totals, counts / np.maximum(totals, 1), estimate)
            move += vote / votes.sum() * estimate
        return move

    @cached_property
    def _log_move(self) -> Array:
        return np.log(self.move)

    def _viterbi(self, lattice: Lattice) -> Trellis:
        return viterbi(_in_logs(lattice), self._log_move)

    def _lattices(self, text: Text) -> Iterator[Lattice]:
        rows = {word: row for row, word in enumerate(dict.fromkeys(text.words), 1)}
        table, places = self._candidates(list(rows)), [rows[word] for word in text.words]
        for first, end in pairwise(offsets_of(text.lengths).tolist()):
            yield Lattice(*(part[[0, *places[first:end], 0]] for part in table))

    def _candidates(self, words: Sequence[str]) -> Lattice:
        """A row for the ends, and then one for each word."""
        (rows, counts, totals), keys = self._evidence, [_keys(normal(word)) for word in words]
        chances, uses = np.tile(totals / totals.sum(), (len(words), 1)), np.zeros((len(words), 1))
        for level, doubt in enumerate(_DOUBTS):
            seen = counts[[rows.get((level, key[level]), 0) for key in keys]].toarray()
            uses = seen.sum(axis=1, keepdims=True)
            chances = (seen + doubt * chances) / (uses + doubt)
        tags = np.argsort(-chances, axis=1, kind="stable")[:, :_MOST_CANDIDATES].astype(np.int32)
        chances = np.take_along_axis(chances, tags, axis=1)
        widths = np.count_nonzero(chances >= _LEAST_CHANCE * chances[:, :1], axis=1).astype(np.int32)
        emit = chances * uses.clip(1) / totals[tags]
        return Lattice(np.insert(tags, 0, len(totals), axis=0), np.insert(widths, 0, 1), np.insert(emit, 0, 1, axis=0))

    @cached_property
    def _evidence(self) -> tuple[dict[Any, int], Any, Array]:
        """Each key's row among some counts of tags, of which row 0 is empty; and the count of each tag."""
        uses, rows, cells = Counter[str](), dict[Any, int](), []
        for form, _, count in self.emitted:
            uses[form] += count
        for form, tag, count in self.emitted:
            for level, key in enumerate(_keys(form)):
                if level > _LONGEST_SUFFIX or uses[form] <= _RARE:
                    cells.append((rows.setdefault((level, key), len(rows) + 1), tag, count))
        (row, tags, counts), size = np.transpose(cells), len(self.ngrams[0]) - 1
        totals = np.bincount([tag for _, tag, _ in self.emitted], [count for *_, count in self.emitted], size)
        return rows, sparse.csr_array((counts, (row, tags)), (len(rows) + 1, size)), totals


def _keys(form: str) -> list[str]:
    word, kind = plain(form), shape(form)[:1]
    return [kind + word[max(len(word) - length, 0) :] for length in range(_LONGEST_SUFFIX + 1)] + [word, form]


def _in_logs(lattice: Lattice) -> Lattice:
    return lattice._replace(emit=np.log(lattice.emit))
