"""The course of training: epochs of rounds, each over a shuffled slice of the corpus for every block."""

from abc import ABC, abstractmethod
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import progress
from workings.vectors.algorithms import sampling
from workings.vectors.algorithms.objective import Objective, deal_blocks
from workings.vectors.settings import Settings, require_stable

_FEWEST_ROUNDS = 100  # the rate falls from round to round
_WORK_PER_SLICE = 1 << 28  # in tokens × window × targets × dimensions: about a twentieth of a second
_ROUNDS_PER_DEAL = 10
_LAST_RATE = 1e-4  # as a share of the first


class Windows(NamedTuple):
    """What subsampling has kept of a slice, and rows (centre, start, end) of places in that."""

    kept: Array
    rows: Array


class Architecture(ABC):
    def __init__(
        self, stream: Array, counts: Array, inputs: Array, objective: Objective, settings: Settings, blocks: int
    ) -> None:
        self._stream, self._inputs, self._objective = stream, inputs, objective
        self._settings, self._blocks, self._counts = settings, blocks, counts
        self._random = np.random.default_rng([settings.seed, 1])
        self._chances = sampling.keep_chances(counts, settings.subsample)
        self._block_of = np.zeros(0, np.int32)

    @abstractmethod
    def _prepare(self, windows: Windows) -> object:
        """Runs on each slice's own thread."""

    @abstractmethod
    def _round(self, prepared: list, rate: float, workers: Workers) -> tuple[float, int]:  # type: ignore[type-arg]
        """The sum of the losses, and the number of examples."""

    def train(self, workers: Workers) -> list[float]:
        """The mean loss of an example in each epoch."""
        settings, length = self._settings, len(self._stream)
        slice_length = int(_WORK_PER_SLICE / (settings.window * self._objective.targets * max(settings.dim, 100))) + 1
        rounds = max(-(-length // (slice_length * self._blocks)), -(-_FEWEST_ROUNDS // settings.epochs))
        slices = list(pairwise(np.linspace(0, length, rounds * self._blocks + 1).astype(np.int64).tolist()))
        losses = []
        with progress("Training vectors", settings.epochs * rounds) as advance:
            for epoch in range(settings.epochs):
                shuffled = self._random.permutation(slices).reshape(rounds, self._blocks, 2).tolist()
                prepare, totals = partial(self._prepare_slice, self._seed()), np.zeros(2)
                for number, spans in enumerate(shuffled):
                    if number % _ROUNDS_PER_DEAL == 0:
                        self._block_of = deal_blocks(len(self._counts), self._blocks, self._random)
                        self._objective.deal(self._block_of)
                    rate = settings.rate * max(1 - (epoch + number / rounds) / settings.epochs, _LAST_RATE)
                    totals += self._round(workers.run(prepare, spans), rate, workers)
                    advance(1)
                losses.append(float(totals[0] / max(totals[1], 1)))
                ratio = losses[-1] / self._objective.untrained_loss
                require_stable((self._inputs, self._objective.outputs), epoch, settings, loss_ratio=ratio)
        return losses

    def _seed(self) -> int:
        return int(self._random.integers(1 << 62))

    def _prepare_slice(self, seed: int, span: tuple[int, int]) -> object:
        (start, stop), window = span, self._settings.window
        margin = 20 * window  # windows reach over a slice's edges, and past the tokens that subsampling drops
        edges = max(start - margin, 0), start, stop, min(stop + margin, len(self._stream))
        kept, ends = np.empty(edges[-1] - edges[0] + 1, np.int32), [0]
        for first, last in pairwise(edges):
            ends.append(ends[-1] + sampling.subsample(self._stream, first, last, self._chances, seed, kept[ends[-1] :]))
        kept, rows = kept[: ends[3]], np.empty((ends[2] - ends[1] + 1, 3), np.int32)
        return self._prepare(
            Windows(kept, rows[: sampling.draw_windows(kept, ends[1], ends[2], window, (seed >> 1) + start, rows)])
        )
