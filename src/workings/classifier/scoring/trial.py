"""Putting labelled data to a model, or to models with its settings that are trained on other parts of the data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from workings.classifier import preparation, training
from workings.classifier.scoring.answers import Answers, first_labels, label_table, labels_in
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.model import Card
from workings.core.progress import log, muted
from workings.documents.chunk import as_bytes
from workings.documents.labelled import Label, label_key, label_text

_CELLS_AT_ONCE = 4_000_000  # rows × labels


class Judged(Protocol):
    """What evaluation needs of a `Classifier`."""

    labels: list[Any]
    card: Card

    @property
    def multi_label(self) -> bool: ...

    @property
    def thresholds(self) -> dict[Any, float]: ...

    def decide(self, texts: Any, *, threads: int | None = None) -> tuple[Array, Array]: ...

    def _retrained(self, rows: Any, gold: Any, threads: int | None) -> "Judged": ...


class Names:
    """Labels by number. Another spelling or type of a label, such as "1" for 1, has the same number."""

    def __init__(self, labels: Sequence[Label]) -> None:
        self.labels = list(labels)
        self._exact = {label: number for number, label in enumerate(labels)}
        self._by_key = {label_key(label_text(label)): number for number, label in enumerate(labels)}

    def find(self, label: Label) -> int:
        """Or −1."""
        return self._exact[label] if label in self._exact else self._by_key.get(label_key(label_text(label)), -1)

    def unknown(self, gold: Sequence[Sequence[Label]]) -> list[Label]:
        return sorted((label for label in _distinct(gold) if self.find(label) < 0), key=_in_order)


@dataclass(frozen=True)
class Gold:
    """The labelled data. `rows` is what `decide` takes, and `origins` has each row's file and its number there."""

    rows: Any
    texts: Sequence[str] | None
    names: Names
    truths: Any
    is_multi_label: bool
    origins: Sequence[tuple[str | None, int]] | None = None

    @property
    def size(self) -> int:
        return int(self.truths.shape[0])

    def labels_of(self, places: Array) -> list[Any]:
        """As training takes them."""
        lists = [[self.names.labels[number] for number in labels_in(self.truths, row)] for row in places.tolist()]
        return lists if self.is_multi_label else [own[0] for own in lists]

    def identities(self, seed: int = 0) -> Array:
        if self.texts is None:
            return preparation.row_hashes(self.rows, seed)
        return preparation.hashes(map(as_bytes, self.texts), seed)

    def strata(self) -> Array:
        """Each row's label, or its rarest, so that a rare label too is spread over the folds."""
        by_rarity = np.argsort(self.truths.sum(axis=0), kind="stable")
        if not self.is_multi_label:
            return first_labels(self.truths)
        return first_labels(self.truths[:, by_rarity].sorted_indices())

    def folds(self, count: int) -> Array:
        """Each row's fold. Copies of a row share one."""
        return training.stratified_folds(self.strata(), self.identities(), count)


@dataclass(frozen=True)
class Trial:
    """All that the scores and the page are made from. The first `known` labels are those that the model has."""

    model: Judged | None
    gold: Gold
    answers: Answers
    known: int
    thresholds: dict[Label, float] = field(default_factory=dict)
    folds: int | None = None
    is_training_data: bool = False
    target: dict[str, Any] | None = None
    threads: int | None = None


def as_lists(gold: Sequence[Any], *, is_multi_label: bool) -> list[list[Label]]:
    lists = [list(own) if isinstance(own, list | tuple) else [own] for own in gold]
    misfit = None if is_multi_label else next((own for own in lists if len(own) != 1), None)
    if misfit is not None:
        cause = f"this model gives each text one label, and a text here has {len(misfit)}"
        raise UsageError(cause, "Train a model on data with several labels, or give each text one.")
    return lists


def names_with_new(labels: Sequence[Label], gold: Sequence[Sequence[Label]]) -> Names:
    """The model's labels, and after them those of the data that it lacks."""
    new = Names(labels).unknown(gold)
    if new and len(new) == len(_distinct(gold)):
        raise UsageError(f"the model knows none of the labels, such as {new[0]!r}", f"Its own are like {labels[0]!r}.")
    if new:
        log.warning("The model does not know %d of the labels, such as %r.", len(new), new[0])
    return Names([*labels, *new])


def names_to_train_on(labels: Sequence[Label], gold: Sequence[Sequence[Label]]) -> Names:
    """The model's labels if they cover the data, and otherwise the data's own."""
    own = Names(labels)
    return Names(sorted(_distinct(gold), key=_in_order)) if own.unknown(gold) else own


def truths_of(gold: Sequence[Sequence[Label]], names: Names) -> Any:
    numbers = {label: names.find(label) for label in _distinct(gold)}
    return label_table([[numbers[label] for label in own] for own in gold], len(names.labels))


def answers_of(model: Judged, gold: Gold, places: Array, threads: int | None) -> Answers:
    """For some of the rows, a batch at a time."""
    columns = np.array([gold.names.find(label) for label in model.labels])
    step = max(_CELLS_AT_ONCE // len(columns), 1)
    batches = [places[start : start + step] for start in range(0, len(places), step)]
    parts = [
        Answers.of(gold.truths[batch], *model.decide(gold.rows[batch], threads=threads), columns, gold.size)
        for batch in batches
    ]
    return Answers.joined(parts, batches)


def cross_validate(model: Judged, gold: Gold, folds: int, threads: int | None) -> tuple[Answers, dict[Label, float]]:
    """Each fold's model decides by its own thresholds. Also gives the median of each label's."""
    fold_of, parts, places = gold.folds(folds), [], []
    thresholds: dict[int, list[float]] = {}
    if not fold_of.any():
        raise UsageError("the data has one distinct row, so nothing is left to train on", "Leave --folds out.")
    for fold in np.unique(fold_of):
        seen, held_out = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        if not gold.is_multi_label and len(set(gold.labels_of(seen))) < 2:
            cause = "there are so few distinct rows that a fold leaves only one label to train on"
            raise UsageError(cause, "Label more texts, or leave --folds out.")
        with muted():
            retrained = model._retrained(gold.rows[seen], gold.labels_of(seen), threads)
        parts.append(answers_of(retrained, gold, held_out, threads))
        places.append(held_out)
        for label, threshold in retrained.thresholds.items():
            thresholds.setdefault(gold.names.find(label), []).append(threshold)
    medians = {gold.names.labels[number]: float(np.median(own)) for number, own in sorted(thresholds.items())}
    return Answers.joined(parts, places), medians


def can_be_retrained(model: Judged) -> bool:
    """Not if its weights, or those that it started from, were made elsewhere."""
    return model.card.settings.get("algorithm") != "fasttext" and not model.card.settings.get("pretrained")


def was_trained_on(model: Judged, gold: Gold) -> bool:
    """By the fingerprint on its card, so only the same rows in the same order are recognised."""
    facts = model.card.data
    if facts.get("documents") != gold.size or gold.names.labels != model.labels:
        return False
    truths = gold.truths.astype(bool).toarray() if gold.is_multi_label else first_labels(gold.truths)
    identities = gold.identities(model.card.settings.get("seed", 0))
    return preparation.fingerprint(identities, truths) == facts.get("fingerprint")


def _distinct(gold: Sequence[Sequence[Label]]) -> set[Label]:
    return {label for own in gold for label in own}


def _in_order(label: Label) -> tuple[bool, Label]:
    return isinstance(label, str), label
