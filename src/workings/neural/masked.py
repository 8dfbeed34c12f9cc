"""BERT's objective: a Transformer that fills in tokens from both sides."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, NoReturn

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_range
from workings.explain.results import Records
from workings.explain.values import Quoted
from workings.explain.working import Working
from workings.neural import attribution
from workings.neural.filling_working import explain_filling
from workings.neural.language_model import LOGITS_PER_BATCH, NeuralLanguageModel
from workings.neural.reader import Reader
from workings.neural.settings import Settings

MASK = "[MASK]"
_FILLINGS = 5


class Filling(NamedTuple):
    mask: int
    token: str
    probability: float


def corrupt(
    row: Array, mask: int, tokens: int, rate: float, split: Sequence[float], random: np.random.Generator
) -> tuple[Array, Array]:
    """The row as the model sees it, and the places to predict. Those are masked, replaced or kept, by the `split`."""
    inner = len(row) - 2
    targets = 1 + random.permutation(inner)[: max(int(rate * inner + random.random()), 1)]
    shown, fates = row.copy(), random.choice(3, len(targets), p=split)
    shown[targets] = np.choose(fates, [mask, random.integers(tokens, size=len(targets)), row[targets]])
    return shown, targets


class MaskedModel(NeuralLanguageModel):
    """Its scores are pseudo-likelihoods: each token is masked in turn."""

    variant, objective, algorithm = "masked-lm", "masked", "masked"

    @staticmethod
    def training_rows(reader: Reader, ids: Array) -> list[Array]:
        return reader.windows(ids)

    def loss(self, rows: Sequence[Array], settings: Settings, random: np.random.Generator) -> tuple[torch.Tensor, int]:
        tokens, rate, split = self.tokenizer.vocab_size, settings.mask_rate, settings.mask_split
        shown, targets = zip(*(corrupt(row, self._mask, tokens, rate, split, random) for row in rows), strict=True)
        truths = np.concatenate([row[places] for row, places in zip(rows, targets, strict=True)])
        total = cross_entropy(self._logits(shown, targets), self.machine.tensor(truths), reduction="sum")
        return total / max(len(truths), 1), len(truths)

    def line_logs(self, lines: Sequence[Array]) -> list[Array]:
        with self.machine.running():
            return [np.concatenate([np.zeros(0), *self._each_masked(ids)]) for ids in lines]

    def fill(self, text: str, top: int = _FILLINGS) -> Records[Filling]:
        """The likeliest tokens for each [MASK]."""
        require_range(1, top=top)
        return self._fillings(self._logits_at_masks(self._with_masks(text)), top)[0]

    def explain(self, text: str, *, exact: bool = False, attention: str | None = None) -> Working:
        if MASK not in text:
            return super().explain(text, exact=exact, attention=attention)
        row = self._with_masks(text)
        logits = self._logits_at_masks(row)
        found, ids = self._fillings(logits, _FILLINGS)
        maps = attribution.attention_steps(self.machine, row, list(map(self.machine.reader.name, row)), attention)
        return explain_filling(
            text, found, np.take_along_axis(logits.numpy(), ids, 1), logits.logsumexp(1).numpy(), maps
        )

    def _next_tokens(self, *, exact: bool = False) -> NoReturn:
        raise UsageError("a masked model does not predict what comes next", f"Use `lm fill` on a text with {MASK}.")

    @property
    def _mask(self) -> int:
        assert self.machine.reader.mask is not None
        return self.machine.reader.mask

    def _logits_at_masks(self, row: Array) -> torch.Tensor:
        with self.machine.running():
            return self._logits([row], [np.flatnonzero(row == self._mask)]).cpu()

    def _fillings(self, logits: torch.Tensor, top: int) -> tuple[Records[Filling], Array]:
        """With their ids, in a row for each mask."""
        chances, name = logits.softmax(1).numpy()[:, : self.tokenizer.vocab_size], self.machine.reader.name
        ranked = np.argsort(-chances, kind="stable")[:, :top]
        places = ((n, id) for n, ids in enumerate(ranked.tolist()) for id in ids)
        return Records(Filling(n + 1, Quoted(name(id)), float(chances[n, id])) for n, id in places), ranked

    def _with_masks(self, text: str) -> Array:
        """A mask takes the space before it, as a word's token does."""
        parts = [self.tokenizer.encode(part.rstrip(" "), template=False) for part in text.split(MASK)]
        ids = [id for part in parts for id in (self._mask, *part)][1:]
        longest = self.machine.reader.context - 2
        if len(parts) < 2 or len(ids) > longest:
            raise UsageError("this text cannot be filled in", f"Give one with {MASK} in it, of up to {longest} tokens.")
        return self.machine.reader.marked(np.array(ids))

    def _each_masked(self, ids: Array) -> Iterator[Array]:
        for row in self.machine.reader.windows(ids):
            size = max(LOGITS_PER_BATCH // self.tokenizer.vocab_size // len(row), 1)
            for first in range(1, len(row) - 1, size):
                places = np.arange(first, min(first + size, len(row) - 1))
                shown = np.where(places[:, None] == np.arange(len(row)), self._mask, row)
                logits = self._logits(list(shown), list(places[:, None]))
                yield -cross_entropy(logits, self.machine.tensor(row[places]), reduction="none").cpu().numpy()

    def _logits(self, rows: Sequence[Array], targets: Sequence[Array]) -> torch.Tensor:
        """BERT's head is most of the work, and only the targets need it."""
        network, batch = self.machine.network, self.machine.batch(rows)
        places = (
            self.machine.tensor(np.repeat(np.arange(len(rows)), [len(t) for t in targets])),
            self.machine.tensor(np.concatenate(targets)),
        )
        if hasattr(network, "cls"):
            return network.cls(network.base_model(**batch).last_hidden_state[places]).float()
        return network(**batch).logits[places].float()
