"""Training the parts of a tagger, and setting some sentences aside to judge them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import xxhash

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.options import settings_from
from workings.core.registry import load_as
from workings.documents.chunk import as_bytes
from workings.documents.treebank import BLANK, Sentence
from workings.documents.universal_dependencies import credit_for
from workings.tagger.algorithms.hmm import MOST_TRIGRAM_TAGS, Hmm
from workings.tagger.lemmatizer import Lemmatizer
from workings.tagger.settings import TrainingOptions
from workings.treebank.attributes import normal
from workings.treebank.perceptron import Perceptron
from workings.treebank.tagset import Tagset, Text, choose_columns
from workings.vectors.model import Vectors

_FEWEST_TO_HOLD_OUT, _MOST_HELD_OUT, _BLOCK = 100, 1000, 5
_FOLDS = 5


@dataclass(frozen=True)
class Plan:
    """A tagset, the treebank's tags in it, and the way to learn them."""

    sentences: Sequence[Sentence]
    tagset: Tagset
    gold: Array
    settings: dict[str, Any]
    clusters: Mapping[str, str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], **options: Unpack[TrainingOptions]) -> "Plan":
        asked = settings_from(TrainingOptions, options)
        is_hmm = asked.algorithm == "hmm"
        names = choose_columns(sentences, asked.columns)
        tagset, gold = Tagset.learn(sentences, names[:1] if is_hmm and not asked.columns else names)
        settings = {"algorithm": asked.algorithm, "columns": tagset.columns}
        if is_hmm:
            settings["order"] = asked.order or (3 if len(tagset.tags) <= MOST_TRIGRAM_TAGS else 2)
        else:
            settings["epochs"] = asked.epochs or (8 if len(gold) < 100_000 else 6)
            settings["seed"] = asked.seed
        clusters = {}
        if asked.vectors is not None:
            from workings.tagger.clusters import word_clusters

            clusters = word_clusters(load_as(Vectors, asked.vectors), asked.seed)
            settings["clustered_words"] = len(clusters)
        return cls(sentences, tagset, gold, settings, clusters)

    def learn(self, wanted: Array, advance: Callable[[float], None]) -> tuple[Hmm | Perceptron, Lemmatizer | None]:
        """From the wanted sentences."""
        sentences = [sentence for sentence, is_wanted in zip(self.sentences, wanted, strict=True) if is_wanted]
        text = Text.of([sentence.words for sentence in sentences])
        gold = self.gold[np.repeat(wanted, list(map(len, self.sentences)))]
        lemmatizer = None
        if any(set(sentence["lemma"]) != {BLANK} for sentence in self.sentences):
            lemmatizer = Lemmatizer.train(sentences, gold.tolist(), self.tagset.tags)
        if self.settings["algorithm"] == "hmm":
            return Hmm.train(text, gold, self.tagset, self.settings["order"]), lemmatizer
        epochs, seed = self.settings["epochs"], self.settings["seed"]
        labeller = Perceptron.train(
            text, gold, self.tagset, clusters=self.clusters, epochs=epochs, seed=seed, advance=advance
        )
        return labeller, lemmatizer


def copy_numbers(sentences: Sequence[Sentence]) -> Array:
    """Sentences are numbered as they first come, and those with the same words get the same number."""
    numbers: dict[tuple[str, ...], int] = {}
    return np.array([numbers.setdefault(tuple(map(normal, sentence.words)), len(numbers)) for sentence in sentences])


def held_out(sentences: Sequence[Sentence], *, has_dev: bool) -> tuple[Array, list[Array]]:
    """A tenth of the sentences, in short runs from all over the treebank; none of a tiny one, or with a dev set.

    And the shares to learn from: everything, and if some are held out, the rest. Copies of a sentence stay together.
    """
    numbers, everything = copy_numbers(sentences), np.ones(len(sentences), np.bool_)
    count = numbers.max() + 1
    if has_dev or count < _FEWEST_TO_HOLD_OUT:
        return ~everything, [everything]
    every = max(10, count // _MOST_HELD_OUT)
    apart = numbers // _BLOCK % every == every - 1
    return apart, [everything, ~apart]


def folds_of(sentences: Sequence[Sentence]) -> list[Array]:
    """Which sentences are in each fold. Copies stay together, and neighbours part, so a text helps to judge itself."""
    numbers = copy_numbers(sentences)
    if numbers.max() < 1:
        raise UsageError("one sentence cannot be cross-validated", "Give the whole treebank, or --no-cross-validate.")
    return [numbers % _FOLDS == fold for fold in range(min(_FOLDS, numbers.max() + 1))]


def facts(sentences: Sequence[Sentence]) -> dict[str, Any]:
    digest = xxhash.xxh3_128()
    for sentence in sentences:
        digest.update(as_bytes("\n".join("\t".join(column) for column in sentence.columns.values())))
    sizes = {"sentences": len(sentences), "words": sum(map(len, sentences))}
    return {**sizes, "fingerprint": digest.hexdigest(), **credit_for(sentence.source for sentence in sentences)}
