"""Training with character n-grams (Bojanowski et al., 2017): a word's vector is the mean of its own row and theirs.

fastText takes that mean anew at each step, and adds the step's change to every row in it. Here skip-gram or CBOW trains
the means themselves for a round, as if they were plain vectors. Then each word's whole change is passed on to its rows.
So a word's n-grams are visited twice in a round, however often it occurs.

An n-gram such as `ing>` would then get the changes of a thousand words at once, none of which saw the others'. Where
they agree, it would overshoot a thousandfold. So an n-gram takes only a share of each change: 1 over its *load*, if
that is above 1. The load is the sum, over its words, of how far each can have gone towards its optimum in the round.
Under a load of 1, as in a round of one step, the rows move just as in fastText. How far a word goes is only estimated.
The estimate is raised where many words are spelled alike, as codes and URLs are, and for a while if the loss jumps.

>>> def plain_round(words, own, ngrams, changes, progress):
...     loads = np.zeros(len(ngrams))
...     for rows, gone in zip(words, progress):
...         np.add.at(loads, rows, gone)
...     for word, rows in enumerate(words):
...         shares = 1 / np.maximum(loads[rows], 1)
...         np.add.at(ngrams, rows, np.outer(shares, changes[word]))
...         own[word] += changes[word]

Each thread adds to its own part of the rows, always in the order of the words, so timing decides nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from workings.algorithms.fasttext_hashing import Hashing, character_runs
from workings.algorithms.rows import aligned_matrix, fetch_row
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, set_lanes, signed, single, unsigned
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.step import add_scaled
from workings.vectors.subwords import Subwords

# Times the rate: how much of the way to its optimum a word is taken to go for each output that it meets. With more,
# shared n-grams learn too slowly for analogies of form; with a third as much, they overshoot.
PROGRESS_PER_TARGET = 0.007
_JUMP = 1.2  # a round's loss over the recent mean
_MOST_CAUTION = 32
_ROWS_TOGETHER = 64  # so many rows in turn belong to one thread, and so no two threads share a cache line


class _Rows(NamedTuple):
    """Flat matrices, with rows of `stride` floats. All but `ngrams` are indexed by the ids of the stream."""

    means: Array
    changes: Array  # first the mean before the round, and then how far it moved
    own: Array
    ngrams: Array
    stride: int


class NgramSharing:
    """The rows behind the `inputs` that skip-gram or CBOW trains. They start so that the means are those inputs."""

    def __init__(self, words: Ragged, hashing: Hashing, inputs: Array, dim: int, start: Subwords | None) -> None:
        runs = character_runs(words, hashing)
        kept, rows = _numbered_by_first_use(runs.values)
        self._words = words
        self._dim = dim
        self._rows_of = Ragged(rows, np.append(np.zeros(FIRST_ENTRY, np.int64), runs.offsets))
        self._own = aligned_matrix(len(inputs), dim)
        ngrams = aligned_matrix(len(kept), dim)
        self._subwords = Subwords(hashing, ngrams[:, :dim], kept)
        if start is None:
            self._own[FIRST_ENTRY:] = inputs[FIRST_ENTRY:] * (1 + runs.lengths[:, None]).astype(np.float32)
        else:
            # There are a whole number of times as many buckets now, so a new one tells which its n-grams had.
            ngrams[:, :dim] = start.vectors_of(kept % start.hashing.buckets)
            self._own[FIRST_ENTRY:, :dim] = start.own_rows(words, inputs[FIRST_ENTRY:, :dim])
        changes = aligned_matrix(len(inputs), dim)
        self._rows = _Rows(inputs.ravel(), changes.ravel(), self._own.ravel(), ngrams.ravel(), inputs.shape[1])
        self._loads = np.zeros(len(kept), np.float32)
        self._parts: list[Ragged] = []
        self._least_caution = self._caution = max(_MOST_CAUTION * _common_share(rows, words.size), 1)
        self._recent_loss = np.inf

    def result(self) -> tuple[Array, Subwords]:
        """The words' own rows, and the n-grams'."""
        hashing, vectors, kept = self._subwords.hashing, self._subwords.vectors, self._subwords.kept
        own = np.ascontiguousarray(self._own[FIRST_ENTRY:, : self._dim])
        return own, Subwords(hashing, np.ascontiguousarray(vectors), kept)

    @contextmanager
    def round(self, texts: Sequence[Array], pace: float, workers: Workers) -> Iterator[None]:
        """Within the block, the inputs of the texts' words are their means, and may be trained.

        `pace` is the rate times the number of outputs that a word meets in one use.
        """
        blocks = range(len(texts))
        self._parts = self._parts or [self._part(block, len(texts)) for block in blocks]
        uses = np.bincount(np.concatenate(texts), minlength=len(self._own))
        uses[:FIRST_ENTRY] = 0
        words = np.flatnonzero(uses)
        progress = np.minimum(uses[words] * (self._caution * PROGRESS_PER_TARGET * pace), 1).astype(np.float32)
        dealt = [words[block :: len(texts)].copy() for block in blocks]
        self._loads.fill(0)

        def begin(block: int) -> None:
            _compose(dealt[block], self._rows_of, self._rows)
            _add_loads(words, self._parts[block], progress, self._loads)

        workers.run(begin, blocks)
        yield
        workers.run(partial(_move_own_rows, self._rows), dealt)
        workers.run(partial(_move_ngrams, words, self._loads, self._rows), self._parts)

    def watch(self, loss: float) -> None:
        """Take note of a round's mean loss. Caution rises at once when it jumps, and wears off slowly."""
        factor = 4 if loss > _JUMP * self._recent_loss else 0.98
        self._caution = min(max(self._caution * factor, self._least_caution), _MOST_CAUTION)
        self._recent_loss = loss if self._recent_loss == np.inf else 0.8 * self._recent_loss + 0.2 * loss

    def _part(self, block: int, blocks: int) -> Ragged:
        """Each word's rows among those of one thread."""
        is_mine = self._rows_of.values // _ROWS_TOGETHER % blocks == block
        return Ragged(self._rows_of.values[is_mine], offsets_of(is_mine)[self._rows_of.offsets])


def _common_share(rows: Array, words: int) -> float:
    """Of all uses of n-grams, the share of those that are in over a fifth of the words. In prose it is about 0."""
    uses = np.bincount(rows)
    return float(uses[uses > words / 5].sum() / max(len(rows), 1))


def _numbered_by_first_use(buckets: Array) -> tuple[Array, Array]:
    """The distinct buckets, and each use's place among them. A word's rare n-grams then lie side by side."""
    distinct, first_uses, places = np.unique(buckets, return_index=True, return_inverse=True)
    order = np.argsort(first_uses)
    return distinct[order], np.argsort(order).astype(np.int32)[places]


@kernel
def _fetch_rows(rows_of: Ragged, word: int, rows: _Rows) -> None:
    """Start a word's n-grams on their way into the cache."""
    for at in range(rows_of.offsets[word], rows_of.offsets[word + 1]):
        fetch_row(rows.ngrams, rows.stride * signed(rows_of.values[unsigned(at)]), rows.stride)


@kernel
def _compose(words: Array, rows_of: Ragged, rows: _Rows) -> None:
    """Set each word's mean, and keep a copy of it."""
    for number in range(len(words)):
        _fetch_rows(rows_of, words[min(number + 1, len(words) - 1)], rows)
        word = words[number]
        first = rows_of.offsets[word]
        end = rows_of.offsets[word + 1]
        share = in_all_lanes(single(1 / (1 + end - first)))
        for d in range(0, rows.stride, LANES):
            mean = multiply_add(share, lanes(rows.own, rows.stride * word + d), in_all_lanes(0))
            for at in range(first, end):
                row = rows.stride * signed(rows_of.values[unsigned(at)])
                mean = multiply_add(share, lanes(rows.ngrams, row + d), mean)
            set_lanes(rows.means, rows.stride * word + d, mean)
            set_lanes(rows.changes, rows.stride * word + d, mean)


@kernel
def _add_loads(words: Array, rows_of: Ragged, progress: Array, loads: Array) -> None:
    """Add each word's progress to the loads of its n-grams."""
    for number in range(len(words)):
        for at in range(rows_of.offsets[words[number]], rows_of.offsets[words[number] + 1]):
            loads[np.uint32(rows_of.values[unsigned(at)])] += progress[number]


@kernel
def _move_own_rows(rows: _Rows, words: Array) -> None:
    """Find how far each word's mean has moved, and add that to its own row."""
    for word in words:
        for at in range(rows.stride * word, rows.stride * (word + 1), LANES):
            change = multiply_add(in_all_lanes(-1), lanes(rows.changes, at), lanes(rows.means, at))
            set_lanes(rows.changes, at, change)
            add_scaled(rows.own, at, in_all_lanes(1), change)


@kernel
def _move_ngrams(words: Array, loads: Array, rows: _Rows, rows_of: Ragged) -> None:
    """Add to each listed n-gram its share of each of its words' changes."""
    for number in range(len(words)):
        _fetch_rows(rows_of, words[min(number + 1, len(words) - 1)], rows)
        word = words[number]
        for at in range(rows_of.offsets[word], rows_of.offsets[word + 1]):
            row = rows_of.values[unsigned(at)]
            share = in_all_lanes(single(1) / max(loads[np.uint32(row)], single(1)))
            for d in range(0, rows.stride, LANES):
                change = lanes(rows.changes, rows.stride * word + d)
                add_scaled(rows.ngrams, rows.stride * signed(row) + d, share, change)
