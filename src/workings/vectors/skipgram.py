"""Training skip-gram on several threads, with the same result on every run.

The vocabulary is dealt into as many blocks as there are threads, and each round's pairs are sorted into cells by the
blocks of their two words. In each turn of a round, the threads take cells that share no row or column, and draw their
noise from their own block. So no vector is touched by two threads at once, and timing decides nothing.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.kernel import kernel
from workings.core.machine import single, unsigned
from workings.core.progress import progress
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY
from workings.vectors import sampling
from workings.vectors.negative_sampling import Terms, aligned_matrix, train_pairs

_FEWEST_WORDS_PER_BLOCK = 200
_FEWEST_ROUNDS = 100  # the rate falls from round to round
_WORK_PER_SLICE = 1 << 28  # in tokens × window × targets × dimensions: about a twentieth of a second
_ROUNDS_PER_DEAL = 10
_LAST_RATE = 1e-4  # as a share of the first


@dataclass(frozen=True)
class Settings:
    dim: int
    window: int
    negatives: int
    subsample: float
    epochs: int
    rate: float
    seed: int


class _Cells(NamedTuple):
    """The pairs of cell c are pairs[offsets[c]:offsets[c + 1]], with c = input block × blocks + output block."""

    pairs: Array
    offsets: Array


def block_count(words: int, threads: int) -> int:
    return max(1, min(threads, words // _FEWEST_WORDS_PER_BLOCK))


class SkipGram:
    """Rows of `inputs` and `outputs` are indexed by the ids of the stream, so the first FIRST_ENTRY are unused."""

    def __init__(self, stream: Array, counts: Array, settings: Settings, blocks: int) -> None:
        self._stream, self._settings, self._blocks = stream, settings, blocks
        self._random = np.random.default_rng(settings.seed)
        self._noise = sampling.noise_distribution(counts)
        keep = sampling.keep_probabilities(counts, settings.subsample)
        self._chances = sampling.as_chances(np.concatenate([np.arange(FIRST_ENTRY) == BOUNDARY, keep]))
        self.inputs, self.outputs = (aligned_matrix(FIRST_ENTRY + len(counts), settings.dim) for _ in range(2))
        initial = self._random.random((len(counts), settings.dim), np.float32)
        self.inputs[FIRST_ENTRY:, : settings.dim] = (2 * initial - 1) / settings.dim

    def train(self, workers: Workers) -> list[float]:
        """The mean loss of a pair in each epoch."""
        settings, length = self._settings, len(self._stream)
        slice_length = _WORK_PER_SLICE // (settings.window * (settings.negatives + 1) * max(settings.dim, 100))
        rounds = max(-(-length // (max(slice_length, 1) * self._blocks)), -(-_FEWEST_ROUNDS // settings.epochs))
        edges = np.linspace(0, length, rounds * self._blocks + 1).astype(np.int64).tolist()
        slices, losses = list(pairwise(edges)), []
        with progress("Training vectors", settings.epochs * rounds) as advance:
            for epoch in range(settings.epochs):
                shuffled = self._random.permutation(slices).reshape(rounds, self._blocks, 2).tolist()
                seed, loss, pairs = self._seed(), 0.0, 0
                for number, spans in enumerate(shuffled):
                    if number % _ROUNDS_PER_DEAL == 0:
                        block_of, noise = self._deal_blocks()
                    rate = settings.rate * max(1 - (epoch + number / rounds) / settings.epochs, _LAST_RATE)
                    cells = workers.run(partial(self._cells, block_of, seed), spans)
                    for turn in self._random.permutation(self._blocks):
                        job = partial(self._train_cell, cells, noise, rate, self._seed(), turn)
                        loss += sum(workers.run(job, range(self._blocks)))
                    pairs += sum(len(part.pairs) for part in cells)
                    advance(1)
                losses.append(loss / max(pairs, 1))
                if not np.abs(self.inputs).max() < 1e6:
                    raise UsageError(f"training diverged in epoch {epoch + 1}", f"Use a --rate below {settings.rate}.")
        return losses

    def _seed(self) -> int:
        return int(self._random.integers(1 << 62))

    def _deal_blocks(self) -> tuple[Array, list[Array]]:
        """Words of like frequency go to different blocks, and are often dealt anew, so that no bias lasts."""
        words = len(self._noise)
        hands = np.tile(np.arange(self._blocks, dtype=np.int32), (words // self._blocks + 1, 1))
        blocks = self._random.permuted(hands, axis=1).ravel()[:words]
        members = (np.flatnonzero(blocks == block) for block in range(self._blocks))
        noise = [sampling.alias_table(block + FIRST_ENTRY, self._noise[block]) for block in members]
        return np.concatenate([np.zeros(FIRST_ENTRY, np.int32), blocks]), noise

    def _cells(self, block_of: Array, seed: int, span: tuple[int, int]) -> _Cells:
        (start, stop), window = span, self._settings.window
        margin = 20 * window  # windows reach over a slice's edges, and past the tokens that subsampling drops
        edges = max(start - margin, 0), start, stop, min(stop + margin, len(self._stream))
        kept, ends = np.empty(edges[-1] - edges[0] + 1, np.int32), [0]
        for first, last in pairwise(edges):
            ends.append(ends[-1] + sampling.subsample(self._stream, first, last, self._chances, seed, kept[ends[-1] :]))
        pairs = np.empty(((ends[2] - ends[1]) * 2 * window + 1, 2), np.int32)
        count = sampling.window_pairs(kept[: ends[3]], ends[1], ends[2], window, (seed >> 1) + start, pairs)
        cells = _Cells(np.empty((count, 2), np.int32), np.zeros(self._blocks**2 + 2, np.int64))
        _sort_into_cells(pairs[:count], block_of, self._blocks, cells)
        return cells

    def _train_cell(
        self, cells: list[_Cells], noise: list[Array], rate: float, seed: int, turn: int, block: int
    ) -> float:
        cell = (block + turn) % self._blocks * self._blocks + block
        pairs = np.concatenate([part.pairs[part.offsets[cell] : part.offsets[cell + 1]] for part in cells])
        negatives, stride = self._settings.negatives, self.inputs.shape[1]
        rows, terms = np.empty((18, negatives), np.int64)[8:10], Terms.empty(negatives)  # padded like the terms
        inputs, outputs, seed = self.inputs.reshape(-1), self.outputs.reshape(-1), seed + (block << 48)
        return train_pairs(pairs, inputs, outputs, stride, noise[block], seed, single(rate), rows, terms)


@kernel
def _sort_into_cells(pairs: Array, block_of: Array, blocks: int, cells: _Cells) -> None:
    for i in range(len(pairs)):
        cells.offsets[unsigned(block_of[np.uint32(pairs[i, 0])] * blocks + block_of[np.uint32(pairs[i, 1])] + 2)] += 1
    for cell in range(2, len(cells.offsets)):
        cells.offsets[cell] += cells.offsets[cell - 1]
    for i in range(len(pairs)):
        cursor = unsigned(block_of[np.uint32(pairs[i, 0])] * blocks + block_of[np.uint32(pairs[i, 1])] + 1)
        at = unsigned(cells.offsets[cursor])
        cells.pairs[at, 0], cells.pairs[at, 1] = pairs[i, 0], pairs[i, 1]
        cells.offsets[cursor] += 1
