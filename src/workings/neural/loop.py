"""The one training loop: AdamW on batches of like lengths, clipped, stopped early, and resumable."""

import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
import xxhash
from torch import Tensor

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.jobs import thread_count
from workings.core.modelfile import is_model_file, read_model, write_model
from workings.core.progress import log, progress
from workings.core.stored import Stored
from workings.neural.machine import Machine
from workings.neural.settings import Settings

CHECKPOINT_SECONDS = 60.0
_BATCHES_SORTED_TOGETHER, _WARM_UP = 50, 0.06
_FEWEST_CHECKS, _MOST_STEPS_UNCHECKED, _FEWEST_STEPS_UNCHECKED = 8, 1000, 50

# The mean loss of some rows, and how many things that is the mean of. Without a generator, nothing is dropped out.
Loss = Callable[[Array, np.random.Generator | None], tuple[Tensor, int]]


@dataclass
class History:
    """At each check: the step, and the mean losses since the last."""

    steps: list[int] = field(default_factory=list)
    loss: list[float] = field(default_factory=list)
    held_out_loss: list[float] = field(default_factory=list)


@contextmanager
def reproducibly(seed: int, threads: int | None) -> Iterator[None]:
    """The caller's own random state and threads come back afterwards."""
    before = torch.get_num_threads()
    torch.set_num_threads(thread_count(threads))
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)


def bucketed(places: Array, lengths: Array, size: int, random: np.random.Generator) -> list[Array]:
    shuffled, pool = random.permutation(places), size * _BATCHES_SORTED_TOGETHER
    order = shuffled[np.lexsort((lengths[shuffled], np.arange(len(shuffled)) // pool))]
    return [order[first : first + size] for first in random.permutation(np.arange(0, len(order), size))]


def fit(
    machine: Machine,
    rows: Sequence[Array],
    is_held_out: Array,
    loss_of: Loss,
    settings: Settings,
    checkpoint: PathLike | None,
    about: object,
) -> History:
    """Leaves the weights that did best on the held-out rows. Each step seeds itself, so a resumed run ends the same."""
    network = machine.network
    lengths = np.array([len(row) for row in rows])
    places = np.flatnonzero(~is_held_out)
    per_epoch = -(-len(places) // settings.batch_size)
    total = per_epoch * settings.epochs
    trained = [value for value in network.parameters() if value.requires_grad]
    optimizer = _optimizer(trained)
    interval = _steps_between_checks(per_epoch, total)
    key = xxhash.xxh3_128_hexdigest(json.dumps([asdict(settings), machine.plan, about]).encode())
    run = _Run(machine, optimizer, checkpoint, key)
    history, batches, sums = run.resume(), list[Array](), np.zeros(2)
    with progress("Training", total) as advance:
        advance(first := history.steps[-1] if history.steps else 0)
        for step in range(first, total):
            if not batches or step % per_epoch == 0:
                shuffling = np.random.default_rng([settings.seed, step // per_epoch])
                batches = bucketed(places, lengths, settings.batch_size, shuffling)
            random = np.random.default_rng([settings.seed, step, 1])
            torch.manual_seed(int(random.integers(2**62)))
            for group in optimizer.param_groups:
                group["lr"] = settings.rate * _share_of_rate(step, total)
            network.train()
            with machine.mixed_precision():
                loss, count = loss_of(batches[step % per_epoch], random)
            optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            if not torch.nn.utils.clip_grad_norm_(trained, 1.0).isfinite():
                raise UsageError(f"training diverged at step {step + 1}", f"Use a --rate below {settings.rate:g}.")
            optimizer.step()
            sums += loss.item() * count, count
            advance(1)
            if (step + 1) % interval == 0 or step + 1 == total:
                history.steps.append(step + 1)
                history.loss.append(round(float(sums[0] / max(sums[1], 1)), 4))
                sums[:] = 0
                if is_held_out.any():
                    held_out_loss = _mean_loss(machine, loss_of, np.flatnonzero(is_held_out), lengths, settings)
                    if not run.check(history, held_out_loss, settings.patience):
                        break
                run.save(history)
    run.finish()
    return history


def _optimizer(trained: Sequence[Tensor]) -> torch.optim.AdamW:
    """Only matrices decay."""
    groups = [
        {"params": [value for value in trained if value.ndim > 1], "weight_decay": 0.01},
        {"params": [value for value in trained if value.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _steps_between_checks(per_epoch: int, total: int) -> int:
    """An epoch, within bounds."""
    steps = min(max(per_epoch, _FEWEST_STEPS_UNCHECKED), _MOST_STEPS_UNCHECKED)
    return max(min(steps, total // _FEWEST_CHECKS), 1)


def _share_of_rate(step: int, total: int) -> float:
    rising = (step + 1) / (_WARM_UP * total + 1)
    falling = (total - step) / (total * (1 - _WARM_UP))
    return min(rising, falling, 1)


def _mean_loss(machine: Machine, loss_of: Loss, places: Array, lengths: Array, settings: Settings) -> float:
    batches = bucketed(places, lengths, settings.batch_size, np.random.default_rng(0))
    machine.network.eval()
    with torch.no_grad(), machine.mixed_precision():
        found = [loss_of(batch, None) for batch in batches]
    return round(sum(loss.item() * count for loss, count in found) / max(sum(count for _, count in found), 1), 4)


class _Run:
    """What a checkpoint holds. `key` says which data and settings it belongs to."""

    def __init__(self, machine: Machine, optimizer: Any, path: PathLike | None, key: str) -> None:
        self._machine = machine
        self._optimizer = optimizer
        self._path = Path(path) if path else None
        self._key = key
        self._best, self._saved_at = dict[str, Array](), time.monotonic()

    def check(self, history: History, loss: float, patience: int) -> bool:
        """Whether to go on."""
        if loss < min(history.held_out_loss, default=math.inf):
            self._best = self._machine.weights()
        history.held_out_loss.append(loss)
        return len(history.held_out_loss) - 1 - int(np.argmin(history.held_out_loss)) < patience

    def resume(self) -> History:
        if not (self._path and self._path.exists()):
            return History()
        stored = read_model(self._path) if is_model_file(self._path) else Stored()
        if "run" not in stored.facts:
            raise UsageError(f"{self._path} is no checkpoint, and would be lost", "Give --checkpoint another name.")
        if stored.facts["run"] != self._key:
            log.warning("%s is from other data or settings, so training starts again.", self._path)
            return History()
        self._machine.set_weights(stored.part("weights").arrays)
        self._best, state = stored.part("best").arrays, self._optimizer.state_dict()
        for name, values in stored.part("optimizer").arrays.items():
            number, _, kind = name.partition(".")
            state["state"].setdefault(int(number), {})[kind] = torch.tensor(values)
        self._optimizer.load_state_dict(state)
        log.info("Going on from step %d of %s.", stored.facts["history"]["steps"][-1], self._path)
        return History(**stored.facts["history"])

    def save(self, history: History) -> None:
        if self._path and time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            moments = {
                f"{n}.{kind}": value.cpu().numpy()
                for n, state in self._optimizer.state_dict()["state"].items()
                for kind, value in state.items()
            }
            stored = Stored({"kind": "checkpoint", "run": self._key, "history": asdict(history)})
            for name, arrays in {"weights": self._machine.weights(), "best": self._best, "optimizer": moments}.items():
                stored.add(name, Stored({}, arrays))
            write_model(self._path, stored)
            self._saved_at = time.monotonic()

    def finish(self) -> None:
        if self._best:
            self._machine.set_weights(self._best)
        self._machine.network.eval().zero_grad()
        if self._path:
            self._path.unlink(missing_ok=True)
