"""Training a CRF, and tuning it on sentences that it did not learn from."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import xxhash

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import picked, settings_from
from workings.core.progress import Advance, progress
from workings.core.registry import load_as
from workings.entities.algorithms.bioes import MOST_LABELS, Bioes
from workings.entities.algorithms.linear_chain import LinearChain
from workings.entities.algorithms.platt_scaling import PlattScaling
from workings.entities.crf import Crf
from workings.entities.features import SentenceFeatures
from workings.entities.gazetteer import Gazetteer
from workings.entities.settings import CrfOptions
from workings.entities.spans import Example
from workings.vectors.model import Vectors

T: dict[str, Any] = {"drop": 0.3, "wdrop": 0.15, "eager": [0.0, 0.5, 1.0, 1.5, 2.0]}


@dataclass(frozen=True)
class Plan:
    scheme: Bioes
    clusters: Mapping[str, str]
    gazetteer: Gazetteer | None
    epochs: int
    seed: int

    def learn(self, examples: Sequence[Example], advance: Advance) -> Crf:
        features, items = SentenceFeatures.learn(examples, self.clusters, self.gazetteer)
        random = np.random.default_rng(self.seed)
        model = LinearChain.train(
            self.scheme,
            features.attributes,
            features.templates,
            items,
            self.scheme.tags_of(examples),
            masks=_masks(features.templates, random),
            epochs=self.epochs,
            random=random,
            advance=advance,
        )
        return Crf(features, model)


def _masks(templates: Sequence[str], random: np.random.Generator) -> Array:
    is_lexical = np.array([bool({"form", "word"} & set(template.split())) for template in templates])
    shown = random.random((1024, len(templates))) >= T["drop"]
    shown &= ~(is_lexical & (random.random((1024, 1)) < T["wdrop"]))
    return (shown / (1 - T["drop"])).astype(np.float32)


class Trial(NamedTuple):
    """The spans that models found in sentences that they did not learn from."""

    shares: Array
    is_right: Array
    gold_spans: int

    @classmethod
    def of(cls, judged: Sequence[tuple[Crf, Sequence[Example]]], eagerness: float) -> "Trial":
        shares, is_right, gold_spans = [], [], 0
        for crf, examples in judged:
            gold = {
                (n, span.label, span.first, span.end) for n, example in enumerate(examples) for span in example.spans
            }
            found, _ = crf.model.decode(crf.features.items([example.words for example in examples]), eagerness)
            labels = [crf.labels[label] for label in found.labels]
            spans = zip(found.sentences.tolist(), labels, found.firsts.tolist(), found.ends.tolist(), strict=True)
            is_right += [span in gold for span in spans]
            shares += found.shares.tolist()
            gold_spans += len(gold)
        return cls(np.array(shares), np.array(is_right, np.bool_), gold_spans)

    @property
    def f1(self) -> float:
        return 2 * int(self.is_right.sum()) / max(len(self.is_right) + self.gold_spans, 1)


def train(examples: Sequence[Example], dev: Sequence[Example] | None, options: Mapping[str, Any]) -> tuple[Crf, Card]:
    """Of the `options`, it takes those of `CrfOptions`."""
    asked = settings_from(CrfOptions, picked(CrfOptions, options))
    labels = sorted({span.label for example in examples for span in example.spans})
    if not labels:
        raise UsageError("the training data has no spans", "Give sentences in which some words are labelled.")
    if len(labels) > MOST_LABELS:
        cause = f"the training data has {len(labels):,} labels, and the limit is {MOST_LABELS}"
        raise UsageError(cause, "Check that the labels are the kinds of the spans, or merge some.")
    settings = {"algorithm": asked.algorithm, "epochs": asked.epochs or 10, "seed": asked.seed}
    clusters, gazetteer = {}, None
    if asked.vectors is not None:
        from workings.tagger.clusters import word_clusters

        clusters = word_clusters(load_as(Vectors, asked.vectors), asked.seed)
        settings["clustered_words"] = len(clusters)
    if asked.gazetteer is not None:
        gazetteer = Gazetteer.read(asked.gazetteer, asked.encoding)
        settings["listed_names"] = len(gazetteer.kinds)
    plan = Plan(Bioes(labels), clusters, gazetteer, settings["epochs"], asked.seed)
    folds = [] if dev else _held_out(examples)
    shares = [examples, *(list(compress(examples, ~fold)) for fold in folds)]
    with Workers(asked.threads) as workers, progress("Training", len(shares)) as advance:
        crf, *others = workers.run(lambda share: plan.learn(share, advance), shares)
    judged = (
        [(crf, dev)]
        if dev
        else [(other, list(compress(examples, fold))) for other, fold in zip(others, folds, strict=True)]
    )
    card = Card(settings, _facts(examples))
    if judged:
        trials = {eagerness: Trial.of(judged, eagerness) for eagerness in T["eager"]}
        eagerness = max(trials, key=lambda eagerness: trials[eagerness].f1)
        trial = trials[eagerness]
        crf = replace(crf, eagerness=eagerness, scaling=PlattScaling.fit(trial.shares, trial.is_right))
        card.scores = {"f1": trial.f1}
    return crf, card


def _held_out(examples: Sequence[Example]) -> list[Array]:
    """A tenth of the sentences, in runs from all over the data. Copies of a sentence stay together."""
    numbers: dict[tuple[str, ...], int] = {}
    places = np.array([numbers.setdefault(tuple(example.words), len(numbers)) for example in examples])
    return [places // 10 % 10 == 9] if len(numbers) >= 100 else []


def _facts(examples: Sequence[Example]) -> dict[str, Any]:
    digest = xxhash.xxh3_128()
    for words, spans in examples:
        digest.update(
            json.dumps([list(words), [[span.label, int(span.first), int(span.end)] for span in spans]]).encode()
        )
    return {
        "sentences": len(examples),
        "words": sum(len(example.words) for example in examples),
        "spans": sum(len(example.spans) for example in examples),
        "fingerprint": digest.hexdigest(),
    }
