"""Training a CRF, and choosing the sentences on which it is tuned and scored."""

import json
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import xxhash

from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import picked, settings_from
from workings.core.progress import Advance, log, progress
from workings.core.registry import load_as
from workings.entities.algorithms.adagrad import Schedule
from workings.entities.algorithms.bioes import MOST_LABELS, Bioes
from workings.entities.algorithms.linear_chain import LinearChain, View
from workings.entities.crf import Crf
from workings.entities.features import SentenceFeatures
from workings.entities.gazetteer import Gazetteer
from workings.entities.settings import CrfOptions
from workings.entities.spans import Example
from workings.entities.tuning import HeldOut, tune
from workings.vectors.model import Vectors

_LONGEST_PIECE = 100  # words
_FOLDS, _RUNS_PER_FOLD = 5, 3
_FEWEST_TO_HOLD_OUT = 20  # sentences
_ENOUGH_HELD_OUT = 300  # spans
_FEWEST_EPOCHS, _MOST_EPOCHS, _WORDS_FOR_FEWEST_EPOCHS = 6, 40, 50_000
_MASKS, _DROPOUT, _WORD_DROPOUT = 1024, 0.3, 0.35


@dataclass(frozen=True)
class Plan:
    """The examples as numbers, with a row of `table` and a tag of `gold` for each word, and the way to learn them."""

    examples: Sequence[Example]
    scheme: Bioes
    view: View
    table: Array
    gold: Array
    epochs: int
    seed: int

    def learn(self, wanted: Array, advance: Advance) -> LinearChain:
        """From the wanted sentences."""
        random = np.random.default_rng(self.seed)
        schedule = Schedule(self.epochs, _masks(self.view.templates, random), random)
        gold = self.gold[np.repeat(wanted, self._lengths())]
        return LinearChain.train(self.scheme, self.view, self._items(wanted), gold, schedule, advance)

    def held_out(self, model: LinearChain, wanted: Array) -> HeldOut:
        return HeldOut(model, self._items(wanted), list(compress(self.examples, wanted)))

    def _lengths(self) -> Array:
        return np.array([len(example.words) for example in self.examples])

    def _items(self, wanted: Array) -> Items:
        lengths = self._lengths()
        return Items.of(self.table[np.repeat(wanted, lengths)], lengths[wanted].tolist())


def train(examples: Sequence[Example], dev: Sequence[Example] | None, options: Mapping[str, Any]) -> tuple[Crf, Card]:
    """Of the `options`, it takes those of `CrfOptions`. Without `dev`, further models each leave out a fold."""
    asked = settings_from(CrfOptions, picked(CrfOptions, options))
    scheme, facts = Bioes(_labels(examples)), _facts(examples)
    settings = {"algorithm": asked.algorithm, "epochs": asked.epochs or _epochs(facts["words"]), "seed": asked.seed}
    clusters, gazetteer = {}, None
    if asked.gazetteer is not None:
        gazetteer = Gazetteer.read(asked.gazetteer, asked.encoding)
        settings["listed_names"] = len(gazetteer.kinds)
        if not gazetteer.is_found_in([example.words for example in examples]):
            log.warning("No name of the gazetteer is in the training data, so the model cannot learn to use it.")
    if asked.vectors is not None:
        from workings.tagger.clusters import word_clusters

        clusters = word_clusters(load_as(Vectors, asked.vectors), asked.seed)
        settings["clustered_words"] = len(clusters)

    examples = [piece for example in examples for piece in _pieces(example)]
    copies = _copy_numbers(examples)
    folds = _folds(copies)
    features, table = SentenceFeatures.learn(examples, folds, clusters, gazetteer)
    plan = Plan(examples, scheme, features.view, table, scheme.tags_of(examples), settings["epochs"], asked.seed)
    apart = [] if dev or copies.max() + 1 < _FEWEST_TO_HOLD_OUT else _folds_to_hold_out(examples, folds)
    shares = [np.ones(len(examples), np.bool_), *(~fold for fold in apart)]
    with Workers(asked.threads) as workers, progress("Training", len(shares)) as advance:
        model, *others = workers.run(lambda wanted: plan.learn(wanted, advance), shares)

    held_out = list(map(plan.held_out, others, apart))
    if dev:
        held_out.append(HeldOut(model, features.items([example.words for example in dev]), dev))
    tuned = tune(held_out)
    return Crf(features, model, tuned.eagerness, tuned.scaling), Card(settings, facts, tuned.scores)


def train_alike(crf: Crf, settings: Mapping[str, Any], examples: Sequence[Example], advance: Advance) -> Crf:
    """From other examples of its labels, with the same settings, word clusters, gazetteer and tuning."""
    scheme, clusters = crf.model.scheme, crf.features.word_attributes.clusters
    features, table = SentenceFeatures.learn(
        examples, _folds(_copy_numbers(examples)), clusters, crf.features.gazetteer
    )
    plan = Plan(examples, scheme, features.view, table, scheme.tags_of(examples), settings["epochs"], settings["seed"])
    return Crf(features, plan.learn(np.ones(len(examples), np.bool_), advance), crf.eagerness, crf.scaling)


def _labels(examples: Sequence[Example]) -> list[str]:
    labels = sorted({span.label for example in examples for span in example.spans})
    if not labels:
        raise UsageError("the training data has no spans", "Give sentences in which some words are labelled.")
    if len(labels) > MOST_LABELS:
        cause = f"the training data has {len(labels):,} labels, and the limit is {MOST_LABELS}"
        raise UsageError(cause, "Check that the labels are the kinds of the spans, or merge some.")
    return labels


def _epochs(words: int) -> int:
    wanted = round(_FEWEST_EPOCHS * math.sqrt(_WORDS_FOR_FEWEST_EPOCHS / words))
    return min(max(wanted, _FEWEST_EPOCHS), _MOST_EPOCHS)


def _masks(templates: Sequence[str], random: np.random.Generator) -> Array:
    """Each hides some features by chance, and some hide all that know the word itself, as if it were a new one."""
    knows_the_word = np.array([not {"form", "word"}.isdisjoint(template.split()) for template in templates])
    is_shown = random.random((_MASKS, len(templates))) >= _DROPOUT
    is_shown &= ~(knows_the_word & (random.random((_MASKS, 1)) < _WORD_DROPOUT))
    return (is_shown / (1 - _DROPOUT)).astype(np.float32)


def _pieces(example: Example) -> Iterator[Example]:
    """Training takes a step for each example, so a whole text is cut into pieces of even length, between its spans."""
    words, spans = example
    if len(words) <= _LONGEST_PIECE:
        yield example
        return
    length = math.ceil(len(words) / math.ceil(len(words) / _LONGEST_PIECE))
    ahead, first = deque(spans), 0
    while first < len(words):
        end, own = first + length, []
        while ahead and ahead[0].first < end:
            span = ahead.popleft()
            own.append(span._replace(first=span.first - first, end=span.end - first))
            end = max(end, span.end)
        yield Example(words[first:end], own)
        first = end


def _copy_numbers(examples: Sequence[Example]) -> Array:
    """Sentences are numbered as they first come, and those with the same words get the same number."""
    numbers: dict[tuple[str, ...], int] = {}
    return np.array([numbers.setdefault(tuple(example.words), len(numbers)) for example in examples])


def _folds(copies: Array) -> Array:
    """Each sentence's fold. A fold has long runs, since the sentences of one article share its names."""
    count = copies.max() + 1
    return copies * min(_FOLDS * _RUNS_PER_FOLD, count) // count % _FOLDS


def _folds_to_hold_out(examples: Sequence[Example], folds: Array) -> list[Array]:
    """As few as have enough spans."""
    spans = np.bincount(folds, [len(example.spans) for example in examples])
    needed = int(np.searchsorted(spans.cumsum(), _ENOUGH_HELD_OUT)) + 1
    return [folds == fold for fold in range(min(needed, _FOLDS))]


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
