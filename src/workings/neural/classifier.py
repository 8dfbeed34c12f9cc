"""Classifiers on networks: `dan`, `rnn`, `transformer` and `bert`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from scipy.special import logit
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from workings.classifier import explaining, preparation, text_fields, training
from workings.classifier.deciding import NO_LABEL, pack_labels
from workings.classifier.heads import COLDEST, LARGEST_WEIGHT, softmax
from workings.classifier.model import Classifier
from workings.classifier.multi_label import Sigmoids
from workings.classifier.settings import NETWORKS, Options, check_types, those_set
from workings.classifier.softmax_working import Verdict
from workings.classifier.stretches import words_by_field
from workings.classifier.thresholds import check_target_label
from workings.classifier.training import HeldOut
from workings.core import options as declared
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.model import Card
from workings.core.options import settled
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.corpus import Reading
from workings.documents.labelled import Labelled, read_labelled
from workings.documents.labels import Label
from workings.explain.working import Working
from workings.neural import classifier_working, hub, starts
from workings.neural.base import Neural
from workings.neural.loop import History, fit, reproducibly
from workings.neural.machine import Machine
from workings.neural.networks import output_layer
from workings.neural.reader import by_length
from workings.neural.settings import Settings, names_of
from workings.tokenizer.lexicon import FIRST_ENTRY, UNKNOWN, Lexicon, Units

_FEWEST_TO_HOLD_OUT, _PLENTY_HELD_OUT, _IDS_PER_BATCH = 100, 2000, 4096
_FEWEST_STEPS, _FEWEST_TO_FINE_TUNE = 1200, 100
_FASTER_FOR_SEVERAL = 5  # at its usual rate, `dan` learns little beyond how common each label is
_MULTI_LABEL = "multi_label_classification"  # as transformers calls it
_THRESHOLDS = "workings_thresholds"  # in an exported config


class _Examples(NamedTuple):
    """The texts with their labels' numbers, which of them are held out, and the card's facts about them."""

    texts: Sequence[str]
    truths: Array
    is_apart: Array
    facts: dict[str, Any]


class NeuralClassifier(Neural, Classifier):
    """A text longer than the context is read in parts, whose scores are averaged."""

    variant = "neural-classifier"
    _one_text = None

    def __init__(self, machine: Machine, labels: Sequence[Label], card: Card, sigmoids: Sigmoids | None = None) -> None:
        self.machine = machine
        self.labels = list(labels)
        self.card = card
        self.temperature = 1.0
        self.sigmoids = sigmoids  # in place of the softmax, for several labels
        self.thresholds = {}

    @classmethod
    def learn(cls, labelled: Labelled, units: Units, typed: Mapping[str, Any]) -> tuple[Self, HeldOut | None]:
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
        check_target_label(asked.recall, asked.label, names, multi_label=labelled.is_multi_label)
        texts, truths, is_apart, facts = _examples(labelled, names, asked, declared.picked(Reading, options))
        if not options.get("epochs"):
            fewest_steps = _FEWEST_STEPS if base is None else _FEWEST_TO_FINE_TUNE
            steps_per_epoch = math.ceil(len(texts) / settings.batch_size)
            settings = replace(settings, epochs=max(settings.epochs, fewest_steps // steps_per_epoch))
        if algorithm == "dan" and labelled.is_multi_label and not options.get("rate"):
            settings = replace(settings, rate=settings.rate * _FASTER_FOR_SEVERAL)
        card = Card({"algorithm": algorithm, **settings.taken(), **text_fields.remembered(labelled.text_fields)}, facts)
        is_pretrained = base is not None or given is not None
        card.settings |= those_set(pretrained=is_pretrained, min_count=min_count, vocab_size=vocab_size)
        with reproducibly(seed, asked.threads):
            if base is None:
                seen = [text for text, apart in zip(texts, is_apart, strict=True) if not apart]
                machine = starts.from_words(
                    settings, seen, units, min_count, vocab_size, given, len(names), asked.device
                )
                assert isinstance(machine.reader.units, Lexicon)
                card.settings |= machine.reader.units.settings()
            else:
                machine = starts.from_base(base, settings, len(names), asked.device)
            if labelled.is_multi_label:
                _start_from_shares(machine, truths[~is_apart])
            card.scores = asdict(_fit_texts(machine, texts, truths, is_apart, settings, asked.checkpoint, facts))
            if given is not None:
                machine = starts.with_other_words(machine, given)
            model = cls(machine, names, card, Sigmoids.identity(len(names)) if labelled.is_multi_label else None)
            judged = np.flatnonzero(is_apart if labelled.is_multi_label else is_apart & (truths >= 0))
            if not len(judged):
                return model, None
            scores = model.scores(Chunk.of([as_bytes(texts[place]) for place in judged.tolist()]))
        if asked.calibrate and labelled.is_multi_label:
            model.sigmoids = Sigmoids.fit(scores, truths[judged])
        elif asked.calibrate:
            _, model.temperature = training.calibrated(scores, truths[judged])
        return model, HeldOut(model._probabilities(scores), truths[judged])

    @classmethod
    def from_hub(cls, source: PathLike) -> Self:
        machine = hub.open_network(source, ("classifier",))
        config = machine.network.config
        if config.problem_type == "regression" and not machine.reader.pairing:
            cause = f"{source} is a regression, whose outputs are not the scores of labels"
            raise UsageError(cause, "Run it with transformers, or fine-tune it here with --base.")
        labels = [config.id2label[number] for number in sorted(config.id2label)]
        model = cls(machine, labels, Card({"algorithm": "bert", "pretrained": True}))
        if config.problem_type == _MULTI_LABEL or len(labels) == 1:  # the softmax of one score is always 1
            model.sigmoids, model.thresholds = Sigmoids.identity(len(labels)), dict.fromkeys(labels, 0.5)
        model.thresholds |= _exported_thresholds(config, labels)
        return model

    @property
    def takes_texts(self) -> bool:
        return True

    @property
    def multi_label(self) -> bool:
        return self.sigmoids is not None

    def scores(self, chunk: Chunk) -> Array:
        rows, owners = _windows(self.machine, chunk)
        totals = np.zeros((chunk.size, len(self.labels)))
        np.add.at(totals, owners, self._window_scores(rows))
        return totals / np.bincount(owners, minlength=chunk.size)[:, None]

    def explain(  # type: ignore[override]  # `Model` refuses `evidence`
        self,
        text: str | Mapping[str, Any] | Sequence[float],
        *,
        label: Label | None = None,
        attention: str | None = None,
    ) -> Working:
        """Each token's part in the decision. `attention` picks the maps: `all`, `2` or `2.3`."""
        return explaining.explain(self, text, label, partial(self._read, attention=attention))

    def weights(self, label: Label) -> dict[str, float]:
        raise UsageError("a network has no weight for each word", "Use `explain` on a text.")

    def embeddings(self) -> Any:
        return starts.as_vectors(self.machine)

    def sizes(self) -> dict[str, Any]:
        return {"labels": self.labels, **super().sizes()}

    def pack(self) -> Stored:
        stored = Stored(pack_labels(self.labels, self.thresholds) | {"temperature": self.temperature})
        stored.add("machine", self.machine.pack())
        return stored.add("sigmoids", self.sigmoids.pack()) if self.sigmoids else stored

    @classmethod
    def _unpacked(cls, stored: Stored, labels: list[Label], card: Card) -> Self:
        settings = stored.settings(card.settings)
        settings.choice("algorithm", NETWORKS)
        check_types(settings)
        machine = Machine.unpack(stored.part("machine"), ("dan", "rnn", "classifier"), len(labels))
        sigmoids = Sigmoids.unpack(stored.part("sigmoids"), len(labels)) if "sigmoids" in stored.facts else None
        model = cls(machine, labels, card, sigmoids)
        model.temperature = stored.number("temperature", float, COLDEST, LARGEST_WEIGHT)
        return model

    def _prepare_export(self, network: Any) -> None:
        """With the calibration in its last layer, transformers gives our probabilities. It has no thresholds."""
        super()._prepare_export(network)
        if self.multi_label and len(self.labels) > 1:
            network.config.problem_type = _MULTI_LABEL
        network.config.update({_THRESHOLDS: {str(label): float(bar) for label, bar in self.thresholds.items()}})
        if self.sigmoids:
            _rescale(output_layer(network), self.sigmoids.slopes, self.sigmoids.intercepts)
        else:
            ones = np.ones(len(self.labels))
            _rescale(output_layer(network), ones / self.temperature, np.zeros_like(ones))

    def _read(self, text: str, fields: dict[str, str], attention: str | None) -> explaining.ReasonsFor:
        machine = self.machine
        rows, _ = _windows(machine, Chunk.of([as_bytes(text)]))
        units = machine.reader.units
        counts = words_by_field(units.units if isinstance(units, Lexicon) else units, fields) if fields else {}
        read = classifier_working.Read(machine.reader.names(text), rows, self._window_scores(rows), counts, text)

        def reasons(probabilities: dict[Label, float], label: Label) -> Any:
            if self.sigmoids is None:
                verdict = Verdict(label, probabilities)
                return classifier_working.reasons(machine, read, verdict, self.temperature, attention)
            return classifier_working.label_reasons(
                machine, read, self.labels, label, probabilities[label], self.sigmoids, attention
            )

        return reasons

    def _probabilities(self, scores: Array) -> Array:
        return self.sigmoids.probabilities(scores) if self.sigmoids else softmax(scores, self.temperature)

    def _window_scores(self, rows: Sequence[Array]) -> Array:
        scores = np.zeros((len(rows), len(self.labels)))
        with self.machine.running() as network:
            for batch in by_length(rows, _IDS_PER_BATCH):
                scores[batch] = network(**self.machine.batch([rows[place] for place in batch])).logits.cpu().numpy()
        return scores

    def _decide_chunk(self, chunk: Chunk) -> tuple[Array, Array]:
        probabilities = self._probabilities(self.scores(chunk))
        return np.where(chunk.filled(), probabilities.argmax(axis=1), NO_LABEL), probabilities

    def _options(self) -> dict[str, Any]:
        settings, lexicon = self.card.settings, self.machine.reader.units
        if settings.get("pretrained") or not isinstance(lexicon, Lexicon):
            raise UsageError("this model does not keep the weights that it started from", "Leave --folds out.")
        names = ("algorithm", "min_count", "vocab_size", *names_of(settings["algorithm"]))
        return {name: settings[name] for name in names if name in settings} | {"tokenizer": lexicon.units}


def _examples(labelled: Labelled, names: Sequence[Label], asked: declared.Settings, reading: Reading) -> _Examples:
    """Those of `dev` are held out, or else a part of the training texts if there are enough."""
    texts, gold = labelled
    if asked.dev is not None:
        dev = read_labelled(asked.dev, None, asked.label_field, multi_label=labelled.is_multi_label, **reading)
        texts, gold = [*texts, *dev.texts], [*gold, *dev.labels]
    truths = preparation.label_numbers(gold, names)
    identities = preparation.hashes(map(as_bytes, texts), asked.seed)
    is_apart = np.arange(len(texts)) >= len(labelled.texts)
    if asked.dev is None and len(texts) >= _FEWEST_TO_HOLD_OUT:
        is_apart = training.stratified_folds(truths, identities, max(10, len(texts) // _PLENTY_HELD_OUT)) == 1
    facts = {"documents": len(labelled.texts), "fingerprint": preparation.fingerprint(identities, truths)}
    return _Examples(texts, truths, is_apart, facts)


def _start_from_shares(machine: Machine, truths: Array) -> None:
    """Set each label's bias to its log odds. Otherwise the first steps spend every hidden unit on saying no."""
    output = output_layer(machine.network)
    shares = (truths.sum(axis=0) + 1) / (len(truths) + 2)
    if output.bias is not None and output.out_features == len(shares):
        with torch.no_grad():
            output.bias.copy_(machine.tensor(logit(shares).astype(np.float32)))


def _exported_thresholds(config: Any, labels: Sequence[Label]) -> dict[Label, float]:
    """A model that was tuned further elsewhere may have other labels by now."""
    found = getattr(config, _THRESHOLDS, None)
    if not isinstance(found, dict):
        return {}
    return {label: bar for label, bar in found.items() if label in labels and isinstance(bar, int | float)}


def _rescale(layer: torch.nn.Linear, slopes: Array, intercepts: Array) -> None:
    """Make each of the layer's outputs its slope × that output + its intercept."""
    if (slopes == 1).all() and not intercepts.any():
        return
    if layer.out_features != len(slopes) or (layer.bias is None and intercepts.any()):
        raise UsageError("this network's last layer cannot hold its calibration", "Train it with --no-calibrate.")
    scale = torch.tensor(slopes, dtype=layer.weight.dtype)
    with torch.no_grad():
        layer.weight.mul_(scale[:, None])
        if layer.bias is not None:
            layer.bias.mul_(scale).add_(torch.tensor(intercepts, dtype=scale.dtype))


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
        if truths.ndim == 2:
            loss = binary_cross_entropy_with_logits(logits, targets.float(), reduction="sum")
            return loss / len(batch), len(batch)
        count = int((targets >= 0).sum())
        return cross_entropy(logits, targets, ignore_index=-1, reduction="sum") / max(count, 1), count

    return fit(machine, rows, is_apart[owners], loss_of, settings, checkpoint, [facts, starts.fingerprint(machine)])


def _windows(machine: Machine, chunk: Chunk) -> tuple[list[Array], Array]:
    """And the text that each comes from."""
    parts = machine.reader.text_windows(chunk)
    return [row for rows in parts for row in rows], np.repeat(np.arange(chunk.size), [len(rows) for rows in parts])


def _thinned(ids: Array, share: float, random: np.random.Generator) -> Array:
    return np.where((random.random(len(ids)) < share) & (ids >= FIRST_ENTRY), UNKNOWN, ids) if share else ids
