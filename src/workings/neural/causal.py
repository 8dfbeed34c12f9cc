"""A Transformer that predicts each token from those before it."""

import copy
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy.special import softmax
from torch.nn.functional import cross_entropy

from workings.algorithms.distribution import Distribution
from workings.core.arrays import Array
from workings.core.files import PathLike
from workings.core.model import Card
from workings.neural import hub
from workings.neural.language_model import LOGITS_PER_BATCH, NeuralLanguageModel, refuse_exact
from workings.neural.masked import MaskedModel
from workings.neural.reader import Reader, by_length
from workings.neural.settings import Settings


class CausalModel(NeuralLanguageModel):
    """A line is predicted from a start marker to an end marker. Past the context, windows overlap by half."""

    variant, objective, algorithm = "causal-lm", "causal", "transformer"

    @staticmethod
    def training_rows(reader: Reader, ids: Array) -> list[Array]:
        marked = reader.marked(ids)
        return [marked[first : first + reader.context + 1] for first in range(0, len(marked) - 1, reader.context)]

    def loss(self, rows: Sequence[Array], settings: Settings, random: np.random.Generator) -> tuple[torch.Tensor, int]:
        count = sum(map(len, rows)) - len(rows)
        return self._losses(rows).sum() / count, count

    def line_logs(self, lines: Sequence[Array]) -> list[Array]:
        context = self.machine.reader.context
        windows = []
        logs = [np.zeros(len(ids) + 1) for ids in lines]
        for marked, row in zip(map(self.machine.reader.marked, lines), logs, strict=True):
            for end in [*range(context, len(row), context // 2), len(row)]:
                first = max(end - context, 0)
                new = end if end <= context else (end - context - 1) % (context // 2) + 1
                windows.append((marked[first : end + 1], row[end - new : end]))
        with self.machine.running() as network:
            for batch in by_length([ids for ids, _ in windows], LOGITS_PER_BATCH // network.config.vocab_size):
                found = self._losses([windows[place][0] for place in batch]).cpu().numpy()
                for place, losses in zip(batch, found, strict=True):
                    ids, wanted = windows[place]
                    wanted[:] = -losses[len(ids) - 1 - len(wanted) : len(ids) - 1]
        return logs

    def _next_tokens(self, *, exact: bool = False) -> "Continuations":
        refuse_exact(exact)
        return Continuations(self)

    def _losses(self, rows: Sequence[Array]) -> torch.Tensor:
        """Padding on the right needs no mask, as no position sees a later one."""
        ids, is_real = self.machine.batch(rows).values()
        logits = self.machine.network(input_ids=ids[:, :-1], use_cache=False).logits
        losses = cross_entropy(logits.flatten(0, 1).float(), ids[:, 1:].flatten(), reduction="none")
        return losses.view(len(ids), -1).masked_fill(is_real[:, 1:] == 0, 0.0)


@dataclass
class _State:
    """The keys and values of `ids` are computed when they are first needed, from the `parent`'s."""

    ids: tuple[int, ...]
    parent: "_State | None" = None
    cache: Any = None
    distribution: Distribution | None = None


class Continuations:
    """A causal model as the decoder sees it."""

    def __init__(self, model: CausalModel) -> None:
        self._machine, self._tokenizer = model.machine, model.tokenizer
        self.end: int | None = model.machine.reader.end
        self.unknown: int | None = None
        is_renamed = "cache" in inspect.signature(model.machine.network.forward).parameters  # in later transformers
        self._cache_name = "cache" if is_renamed else "past_key_values"

    def start(self, prefix: str) -> _State:
        line = self._tokenizer.encode(prefix.rpartition("\n")[2].rstrip(" "), template=False)
        return _State((self._machine.reader.start, *line)[-self._machine.reader.context :])

    def advance(self, state: _State, id: int) -> _State:
        """When the context is full, it starts again from the last half."""
        if len(state.ids) == self._machine.reader.context:
            return _State((*state.ids[len(state.ids) // 2 :], id))
        return _State((*state.ids, id), state)

    def distribution(self, state: _State) -> Distribution:
        if state.distribution is None:
            # A beam goes on from one state many times.
            cache = copy.deepcopy(state.parent.cache) if state.parent else None
            with self._machine.running() as network:
                new = self._machine.tensor([state.ids if cache is None else state.ids[-1:]])
                output = network(input_ids=new, use_cache=True, logits_to_keep=1, **{self._cache_name: cache})
            chances = softmax(output.logits[0, -1].cpu().numpy().astype(float))  # Apple's GPUs have no float64
            ids = np.union1d(np.arange(self._tokenizer.vocab_size), [self._machine.reader.end])
            state.cache = output[1]
            state.parent = None
            state.distribution = Distribution(ids, chances[ids])
        return state.distribution

    def name(self, id: int) -> str:
        return self._machine.reader.name(id)

    def text(self, prefix: str, ids: Sequence[int]) -> str:
        opening = self._tokenizer.encode(prefix.rstrip(" "), template=False)
        whole = self._tokenizer.decode([*opening, *(id for id in ids if id != self.end)])
        return prefix.rstrip(" ") + whole.removeprefix(self._tokenizer.decode(opening))


def from_hub(source: PathLike) -> NeuralLanguageModel:
    machine = hub.open_network(source, ("causal", "masked"))
    kind = CausalModel if machine.plan["kind"] == "causal" else MaskedModel
    return kind(machine, Card({"algorithm": kind.algorithm, "context": machine.reader.context, "pretrained": True}))
