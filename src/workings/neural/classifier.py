"""Classifiers on networks: `dan`, `rnn`, `transformer` and `bert`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from workings.classifier import explanation, preparation, training
from workings.classifier.heads import COLDEST, LARGEST_WEIGHT, softmax
from workings.classifier.model import Classifier
from workings.classifier.settings import NETWORKS, Options, check_types, those_set
from workings.classifier.softmax_working import Verdict
from workings.core import options as declared
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.model import Card
from workings.core.options import settled
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.labelled import Labelled
from workings.explain.working import Working
from workings.neural import classifier_working, hub, starts
from workings.neural.base import Neural
from workings.neural.loop import History, fit, reproducibly
from workings.neural.machine import Machine
from workings.neural.reader import by_length
from workings.neural.settings import Settings, names_of
from workings.tokenizer.lexicon import FIRST_ENTRY, UNKNOWN, Lexicon, Units, settings_of

_FEWEST_TO_HOLD_OUT, _PLENTY_HELD_OUT, _IDS_PER_BATCH = 100, 2000, 4096
_FEWEST_STEPS, _FEWEST_TO_FINE_TUNE = 1200, 100


class NeuralClassifier(Neural, Classifier):
    """A text longer than the context is read in parts, whose scores are averaged."""

    variant = "neural-classifier"

    def __init__(self, machine: Machine, labels: Sequence[str], temperature: float, card: Card) -> None:
        self.machine = machine
        self.labels = list(labels)
        self.temperature = temperature
        self.card = card

    @classmethod
    def learn(cls, labelled: Labelled, dev: Labelled | None, units: Units, typed: Mapping[str, Any]) -> Self:
        """What `Classifier.train` calls, with the options that it was given."""
        options = dict(typed)
        asked = declared.Settings(**settled(Options, options))
        algorithm, base, seed = asked.algorithm, asked.base, asked.seed
        min_count, vocab_size = asked.min_count, asked.vocab_size
        if algorithm == "bert" and base is None:
            raise UsageError("bert starts from a --base", "Give one, such as hf:distilbert/distilbert-base-uncased.")
        given = starts.open_vectors(asked.vectors, options)
        settings = Settings.of(algorithm, seed, options)
        names = preparation.label_names(labelled.labels, asked.classes)
        texts, gold = labelled
        if dev:
            texts, gold = [*texts, *dev.texts], [*gold, *dev.labels]
        truths = preparation.label_numbers(gold, names)
        identities = preparation.hashes(map(as_bytes, texts), seed)
        is_apart = np.arange(len(texts)) >= len(labelled.texts)
        if dev is None and len(texts) >= _FEWEST_TO_HOLD_OUT:
            is_apart = training.stratified_folds(truths, identities, max(10, len(texts) // _PLENTY_HELD_OUT)) == 1
        facts = {"documents": len(labelled.texts), "fingerprint": preparation.fingerprint(identities, truths)}
        if not options.get("epochs"):
            steps = _FEWEST_STEPS if base is None else _FEWEST_TO_FINE_TUNE
            settings = replace(settings, epochs=max(settings.epochs, steps // -(-len(texts) // settings.batch_size)))
        card = Card({"algorithm": algorithm, **settings.taken()}, facts)
        card.settings |= settings_of(units) if base is None else {}
        is_pretrained = base is not None or given is not None
        card.settings |= those_set(pretrained=is_pretrained, min_count=min_count, vocab_size=vocab_size)
        with reproducibly(seed, asked.threads):
            if base is None:
                seen = [text for text, apart in zip(texts, is_apart, strict=True) if not apart]
                machine = starts.from_words(
                    settings, seen, units, min_count, vocab_size, given, len(names), asked.device
                )
            else:
                machine = starts.from_base(base, settings, len(names), asked.device)
            card.scores = asdict(_fit_texts(machine, texts, truths, is_apart, settings, asked.checkpoint, facts))
            if given is not None:
                machine = starts.with_other_words(machine, given)
            model = cls(machine, names, 1.0, card)
            if len(judged := np.flatnonzero(is_apart & (truths >= 0))):
                found = model.scores(Chunk.of([as_bytes(texts[place]) for place in judged]))
                card.scores["held_out_accuracy"] = float(np.mean(found.argmax(axis=1) == truths[judged]))
                if asked.calibrate:
                    _, model.temperature = training.calibrated(found, truths[judged])
        return model

    @classmethod
    def from_hub(cls, source: PathLike) -> Self:
        machine = hub.open_network(source, ("classifier",))
        names = machine.network.config.id2label
        return cls(
            machine, [names[number] for number in sorted(names)], 1.0, Card({"algorithm": "bert", "pretrained": True})
        )

    @property
    def takes_texts(self) -> bool:
        return True

    def scores(self, chunk: Chunk) -> Array:
        rows, owners = _windows(self.machine, chunk)
        totals = np.zeros((chunk.size, len(self.labels)))
        np.add.at(totals, owners, self._window_scores(rows))
        return totals / np.bincount(owners, minlength=chunk.size)[:, None]

    def explain(self, text: str | Sequence[float], *, attention: str | None = None) -> Working:
        """Each token's part in the lead over the runner-up. `attention` picks the maps: `all`, `2` or `2.3`."""
        text = str(text)
        prediction = self.predict(text)
        if prediction.label is None:
            return explanation.without_label(prediction)
        rows, _ = _windows(self.machine, Chunk.of([as_bytes(text)]))
        read = classifier_working.Read(self.machine.reader.names(text), rows, self._window_scores(rows))
        verdict = Verdict(prediction.label, prediction.probabilities)
        reasons = classifier_working.reasons(self.machine, read, verdict, self.temperature, attention)
        return explanation.working_of(text, prediction, reasons)

    def weights(self, label: str) -> dict[str, float]:
        raise UsageError("a network has no weight for each word", "Use `explain` on a text.")

    def embeddings(self) -> Any:
        return starts.as_vectors(self.machine)

    def sizes(self) -> dict[str, Any]:
        return {"labels": self.labels, **super().sizes()}

    def pack(self) -> Stored:
        return Stored({"labels": self.labels, "temperature": self.temperature}).add("machine", self.machine.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        settings, labels = stored.settings(card.settings), stored.fact("labels", list[str])
        settings.choice("algorithm", NETWORKS)
        check_types(settings)
        machine = Machine.unpack(stored.part("machine"), ("dan", "rnn", "classifier"), len(labels))
        return cls(machine, labels, stored.number("temperature", float, COLDEST, LARGEST_WEIGHT), card)

    def _window_scores(self, rows: Sequence[Array]) -> Array:
        scores = np.zeros((len(rows), len(self.labels)))
        with self.machine.running() as network:
            for batch in by_length(rows, _IDS_PER_BATCH):
                scores[batch] = network(**self.machine.batch([rows[place] for place in batch])).logits.cpu().numpy()
        return scores

    def _decide_chunk(self, chunk: Chunk) -> tuple[Array, Array]:
        scores = self.scores(chunk)
        return np.where(chunk.filled(), scores.argmax(axis=1), -1), softmax(scores, self.temperature)

    def _options(self) -> dict[str, Any]:
        settings, lexicon = self.card.settings, self.machine.reader.units
        if settings.get("pretrained") or not isinstance(lexicon, Lexicon):
            raise UsageError("this model does not keep the weights that it started from", "Leave --folds out.")
        names = ("algorithm", "min_count", "vocab_size", *names_of(settings["algorithm"]))
        return {name: settings[name] for name in names if name in settings} | {"tokenizer": lexicon.units}


def _fit_texts(
    machine: Machine,
    texts: Sequence[str],
    truths: Array,
    is_apart: Array,
    settings: Settings,
    checkpoint: PathLike | None,
    facts: object,
) -> History:
    rows, owners = _windows(machine, Chunk.of(list(map(as_bytes, texts))))

    def loss_of(batch: Array, random: np.random.Generator | None) -> tuple[torch.Tensor, int]:
        shown = [_thinned(rows[place], settings.word_dropout, random) if random else rows[place] for place in batch]
        targets = machine.tensor(truths[owners[batch]])
        logits = machine.network(**machine.batch(shown)).logits.float()
        count = int((targets >= 0).sum())
        return cross_entropy(logits, targets, ignore_index=-1, reduction="sum") / max(count, 1), count

    return fit(machine, rows, is_apart[owners], loss_of, settings, checkpoint, [facts, starts.fingerprint(machine)])


def _windows(machine: Machine, chunk: Chunk) -> tuple[list[Array], Array]:
    """And the text that each comes from."""
    parts = list(map(machine.reader.windows, machine.reader.encode(chunk)))
    return [row for rows in parts for row in rows], np.repeat(np.arange(chunk.size), [len(rows) for rows in parts])


def _thinned(ids: Array, share: float, random: np.random.Generator) -> Array:
    return np.where((random.random(len(ids)) < share) & (ids >= FIRST_ENTRY), UNKNOWN, ids) if share else ids
