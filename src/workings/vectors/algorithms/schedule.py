"""The course of training: epochs of rounds, each over a shuffled slice of the corpus for every block."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import progress
from workings.vectors.algorithms import sampling
from workings.vectors.algorithms.ngram_sharing import NgramSharing
from workings.vectors.algorithms.objective import Objective, random_blocks
from workings.vectors.algorithms.refining import Blend
from workings.vectors.settings import Settings, require_stable

_FEWEST_ROUNDS = 100  # the rate falls from round to round
_WORK_PER_SLICE = 1 << 28  # in tokens × window × targets × dimensions: about a twentieth of a second
_ROUNDS_PER_ASSIGNMENT = 10
_MOST_SHORTENED_BLOCKS = 8  # with yet shorter slices, the threads would mostly wait for each other
_LAST_RATE = 1e-4  # as a share of the first


class Windows(NamedTuple):
    """What subsampling has kept of a slice, and rows (centre, start, end) of places in that."""

    kept: Array
    rows: Array


class Architecture(ABC):
    """Skip-gram or CBOW: how windows become the examples of an objective."""

    def __init__(
        self, stream: Array, counts: Array, inputs: Array, objective: Objective, settings: Settings, blocks: int
    ) -> None:
        self._stream = stream
        self._inputs = inputs
        self._objective = objective
        self._settings = settings
        self._blocks = blocks
        self._counts = counts
        self._random = np.random.default_rng([settings.seed, 1])
        self._chances = sampling.keep_chances(counts, settings.subsample)
        self._block_of = np.zeros(0, np.int32)
        self._sharing: NgramSharing | None = None
        self._window: int = settings.window  # that of the epoch under way

    @abstractmethod
    def _prepare(self, windows: Windows) -> object:
        """Runs on each slice's own thread."""

    @abstractmethod
    def _round(self, prepared: list, rate: float, workers: Workers) -> tuple[float, int]:  # type: ignore[type-arg]
        """The sum of the losses, and the number of examples."""

    def train(self, workers: Workers, sharing: NgramSharing | None = None, blend: Blend | None = None) -> list[float]:
        """The mean loss of an example in each epoch. With `sharing`, the inputs are means over character n-grams."""
        self._sharing = sharing
        windows = list(map(self._settings.window_in, range(self._settings.epochs)))
        slices = {window: self._slices(window) for window in set(windows)}
        losses = []
        with progress("Training vectors", sum(len(slices[window]) for window in windows) // self._blocks) as advance:
            for epoch, window in enumerate(windows):
                self._window = window
                losses.append(self._epoch(epoch, slices[window], workers, advance))
                ratio = losses[-1] / self._objective.untrained_loss
                require_stable((self._inputs, self._objective.outputs), epoch, self._settings, loss_ratio=ratio)
                if blend:
                    blend.after_epoch(epoch)
        return losses

    def _slices(self, window: int) -> list[tuple[int, int]]:
        """The corpus in equal spans, one for each block in each round of an epoch."""
        settings = self._settings
        length = len(self._stream)
        work_per_token = window * self._objective.targets * max(settings.dim, 100)
        longest = int(_WORK_PER_SLICE / work_per_token) + 1
        if self._sharing:  # the longer a round, the less its n-grams can learn from it
            longest = 2 * longest // min(max(self._blocks, 2), _MOST_SHORTENED_BLOCKS) + 1
        rounds = max(math.ceil(length / (longest * self._blocks)), math.ceil(_FEWEST_ROUNDS / settings.epochs))
        return list(pairwise(np.linspace(0, length, rounds * self._blocks + 1).astype(np.int64).tolist()))

    def _epoch(
        self, epoch: int, slices: list[tuple[int, int]], workers: Workers, advance: Callable[[int], object]
    ) -> float:
        """One pass over the slices, in a new order. Returns the mean loss of an example."""
        rounds = self._random.permutation(slices).reshape(-1, self._blocks, 2).tolist()
        prepare = partial(self._prepare_slice, self._seed())
        total_loss = 0.0
        total_examples = 0
        for number, spans in enumerate(rounds):
            if number % _ROUNDS_PER_ASSIGNMENT == 0:
                self._block_of = random_blocks(len(self._counts), self._blocks, self._random)
                self._objective.assign(self._block_of)
            share_done = (epoch + number / len(rounds)) / self._settings.epochs
            rate = self._settings.rate * max(1 - share_done, _LAST_RATE)
            texts, prepared = zip(*workers.run(prepare, spans), strict=True)
            pace = rate * (self._window + 1) * self._objective.targets
            with self._sharing.round(texts, pace, workers) if self._sharing else nullcontext():
                loss, examples = self._round(list(prepared), rate, workers)
            if self._sharing and examples:
                self._sharing.watch(loss / examples)
            total_loss += loss
            total_examples += examples
            advance(1)
        return float(total_loss / max(total_examples, 1))

    def _seed(self) -> int:
        return int(self._random.integers(1 << 62))

    def _prepare_slice(self, seed: int, span: tuple[int, int]) -> tuple[Array, object]:
        """Subsample a span of the corpus, and draw a window around each word that stays. Returns those words too."""
        start, stop = span
        window = self._window
        margin = 20 * window  # windows reach over a slice's edges, and past the tokens that subsampling drops
        before = max(start - margin, 0)
        after = min(stop + margin, len(self._stream))
        kept = np.empty(after - before + 1, np.int32)
        first = sampling.subsample(self._stream, before, start, self._chances, seed, kept)
        end = first + sampling.subsample(self._stream, start, stop, self._chances, seed, kept[first:])
        length = end + sampling.subsample(self._stream, stop, after, self._chances, seed, kept[end:])
        kept = kept[:length]
        rows = np.empty((end - first + 1, 3), np.int32)
        count = sampling.draw_windows(kept, first, end, window, (seed >> 1) + start, rows)
        return kept, self._prepare(Windows(kept, rows[:count]))
