"""What causal and masked language models share: their training text, their scores, and their file."""

import os
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import ClassVar, Self, Unpack

import numpy as np
import torch

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import UsageError
from workings.core.model import Card
from workings.core.options import picked
from workings.core.registry import load_as
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.corpus import Data, Reading
from workings.documents.holdout import hold_out
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain.steps import Note
from workings.explain.values import quote
from workings.explain.working import Working
from workings.lm.evaluation import Scores
from workings.lm.language_model import LanguageModel
from workings.lm.score_working import Summary, empty_working
from workings.lm.settings import TrainingOptions
from workings.neural import attribution, networks
from workings.neural.base import Neural
from workings.neural.loop import fit, reproducibly
from workings.neural.machine import Machine
from workings.neural.reader import Reader
from workings.neural.settings import Settings
from workings.tokenizer.lexicon import Units
from workings.tokenizer.model import Tokenizer

_MOST_HELD_OUT_ROWS, _IDS_TO_SEE, _MOST_EPOCHS = 400, 5_000_000, 30
LOGITS_PER_BATCH = 1 << 25


class NeuralLanguageModel(Neural, LanguageModel):
    """As for n-grams, each line is a sequence of its own."""

    objective: ClassVar[str]
    algorithm: ClassVar[str]

    def __init__(self, machine: Machine, card: Card) -> None:
        self.machine, self.card = machine, card

    @classmethod
    def train(cls, data: Data | CachedCorpus, **options: Unpack[TrainingOptions]) -> Self:
        """Without a tokeniser, it trains a byte-level BPE. Without `dev`, it holds some documents out."""
        tokenizer, vocab_size, dev = options.get("tokenizer"), options.get("vocab_size"), options.get("dev")
        seed, threads = options.get("seed", 0), options.get("threads")
        settings = Settings.of(cls.objective, seed, options)
        text = TrainingText(data, "Reading", seed=seed, **picked(Reading, options))
        training, apart = (
            hold_out(text, seed) if dev is None else (CachedCorpus(text), CachedCorpus(TrainingText(dev, "Reading")))
        )
        if tokenizer is None:
            size = vocab_size or int(np.clip(2 ** round(np.log2(training.bytes**0.5 * 1.2)), 512, 32_768))
            tokenizer = Tokenizer.train(training, vocab_size=size, threads=threads)
        elif (
            vocab_size
            or tokenizer in ("words", "whitespace")
            or not isinstance(tokenizer, Tokenizer | str | os.PathLike)
        ):
            raise UsageError(
                "a neural language model takes a subword tokeniser, with its own size",
                "Name one, or leave --tokenizer out.",
            )
        reader = Reader.with_markers(load_as(Tokenizer, tokenizer), settings.context)
        rows, others = cls._rows(reader, training), cls._rows(reader, apart)
        others = others[:: len(others) // _MOST_HELD_OUT_ROWS + 1]
        ids = sum(map(len, rows))
        settings = replace(settings, epochs=settings.epochs or int(np.clip(round(_IDS_TO_SEE / ids), 1, _MOST_EPOCHS)))
        is_apart = np.arange(len(rows) + len(others)) >= len(rows)
        rows += others
        with reproducibly(seed, threads):
            machine = Machine(networks.blueprint(settings, reader.start + 3), reader, device=options.get("device"))
            model = cls(machine, Card({"algorithm": cls.algorithm, **settings.taken()}, text.facts() | {"tokens": ids}))

            def loss_of(batch: Array, random: np.random.Generator | None) -> tuple[torch.Tensor, int]:
                return model.loss([rows[place] for place in batch], settings, random or np.random.default_rng(0))

            about = [model.card.data, int(rows[0].sum())]
            model.card.scores = asdict(
                fit(machine, rows, is_apart, loss_of, settings, options.get("checkpoint"), about)
            )
        return model

    @staticmethod
    @abstractmethod
    def training_rows(reader: Reader, ids: Array) -> list[Array]: ...

    @abstractmethod
    def loss(
        self, rows: Sequence[Array], settings: Settings, random: np.random.Generator
    ) -> tuple[torch.Tensor, int]: ...

    @abstractmethod
    def line_logs(self, lines: Sequence[Array]) -> list[Array]:
        """The natural log of each prediction's probability."""

    @property
    def _unwraps(self) -> bool:
        return True

    @property
    def tokenizer(self) -> Tokenizer:
        assert isinstance(self.machine.reader.units, Tokenizer)
        return self.machine.reader.units

    def _token_logs(self, lines: Chunk) -> Ragged:
        logs = self.line_logs(self.machine.reader.encode(lines))
        return Ragged(np.concatenate([np.zeros(0), *logs]) / np.log(10), offsets_of([len(row) for row in logs]))

    @property
    def units(self) -> Units:
        return self.tokenizer

    def _score_chunk(self, chunk: Chunk) -> Scores:
        lines, documents = chunk.sequences()
        logs, none = self._token_logs(lines), np.zeros(0, np.int64)
        return Scores._of(
            Ragged(logs.values, logs.offsets[documents]), none, none, np.diff(lines.offsets[documents]), str
        )

    def explain(self, text: str, *, exact: bool = False, attention: str | None = None) -> Working:
        """Each token's probability. `attention` picks the maps of the first line: `all`, `2` or `2.3`."""
        refuse_exact(exact)
        score = self.score(text)
        reader = self.machine.reader
        is_masked = self.objective == "masked"
        title = f"{'Pseudo-likelihood' if is_masked else 'Probability'} of {quote(text)}"
        if not score.tokens:
            return empty_working(title, score)
        lines = Chunk.of([as_bytes(text)]).sequences()[0]
        rows, logs = list(map(reader.marked, reader.encode(lines))), self._token_logs(lines)
        names = [
            reader.name(id) for row, count in zip(rows, logs.lengths, strict=True) for id in row[1 : 1 + count].tolist()
        ]
        first = rows[0][: reader.context]
        maps = attribution.attention_steps(self.machine, first, list(map(reader.name, first)), attention)
        seen = "all the others, when it alone is masked" if is_masked else "those before it"
        note = Note(f"A token's probability is its share of the network's softmax, given {seen}.")
        summary = Summary(names, logs.values, score, [], {})
        return summary.working(title, [note], maps, "pseudo-perplexity" if is_masked else "perplexity")

    def pack(self) -> Stored:
        return self.machine.pack()

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        stored.settings(card.settings).fact("algorithm", str)
        machine = Machine.unpack(stored, [cls.objective])
        has_markers = cls.objective != "masked" or machine.reader.mask is not None
        stored.require(isinstance(machine.reader.units, Tokenizer) and has_markers, "reader")
        return cls(machine, card)

    @classmethod
    def _rows(cls, reader: Reader, text: CachedCorpus) -> list[Array]:
        lines = (ids for chunk in text for ids in reader.encode(chunk.sequences()[0]))
        return [row for ids in lines for row in cls.training_rows(reader, ids)]


def refuse_exact(exact: bool) -> None:
    if exact:
        raise UsageError("a network has no exact fractions", "Leave --exact out.")
