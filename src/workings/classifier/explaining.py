"""`Classifier.explain`: from what the user gives to the text that is read, its prediction, and its working."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np

from workings.classifier import explanation, text_fields
from workings.classifier.deciding import label_number
from workings.classifier.evidence import Evidence
from workings.classifier.features import Featurizer
from workings.classifier.heads import Head
from workings.classifier.preparation import as_matrix, text_fingerprint
from workings.classifier.softmax_working import Verdict
from workings.classifier.stretches import words_by_field
from workings.classifier.training_rows import TrainingRows, texts_of
from workings.core.errors import UsageError
from workings.core.model import Card
from workings.documents.fields import joined_fields
from workings.documents.labels import Label
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness

_TOKENS_AT_ONCE = 1 << 18
# From a text's probabilities and one of its labels, to the Reasons for that label, or LabelReasons among several.
ReasonsFor = Callable[[dict[Label, float], Any], Any]


class Explained(Protocol):
    """What a working needs of a classifier."""

    labels: list[Label]
    thresholds: dict[Label, float]
    card: Card

    @property
    def multi_label(self) -> bool: ...

    def predict(self, text: list[Any]) -> Any: ...

    def sizes(self) -> dict[str, Any]: ...


def explain(
    model: Explained, text: Any, label: Label | None, read: Callable[[Any, dict[str, str]], ReasonsFor]
) -> Working:
    """`read` is the model's own part. It takes the text, and the text of each of its fields if it has several."""
    if label is not None and not model.multi_label:
        raise UsageError("this model gives a text one label, and explains that", "Leave --label out.")
    asked = None if label is None else model.labels[label_number(label, model.labels)]
    text = text_fields.as_record(model.card, text)
    fields = text_fields.of_record(model.card, text) if isinstance(text, Mapping) else {}
    text = joined_fields(fields.values()) if fields else text
    [prediction] = model.predict([text])
    if not prediction.probabilities:
        return explanation.without_label(prediction)
    reasons_for = partial(read(text, fields), prediction.probabilities)
    if model.multi_label:
        return explanation.multi_label_working(str(text), prediction, model.thresholds, reasons_for, asked)
    return explanation.working_of(str(text), prediction, reasons_for(prediction.label), model.thresholds)


def witness_of(source: EvidenceSource, card: Card, features: Featurizer | None) -> Witness:
    """The card's own `fingerprint` covers the labels too, so an index is held against that of the texts alone."""
    if features is None:
        raise UsageError("this classifier learned from rows of numbers, which no index holds", "Leave --evidence out.")
    texts = {"documents": card.data.get("documents"), "fingerprint": card.data.get("text_fingerprint")}
    witness = Witness(source, Card(data=texts if texts["fingerprint"] else {}))
    index, rows = witness.index, witness.contents.sources.size
    # In folders of classes a row is a whole file, whereas the index's own fingerprint is of their lines.
    if texts["documents"] == rows != index.card.data.get("documents"):
        blocks = np.array_split(np.arange(rows), witness.contents.tokens // _TOKENS_AT_ONCE + 1)
        found = text_fingerprint(text for block in blocks for text in texts_of(witness.contents, block))
        return Witness(index, index.card) if found == texts["fingerprint"] else witness
    return witness


def read_by_features(
    model: Explained,
    features: Featurizer | None,
    head: Head,
    witness: Witness | None,
    text: Any,
    fields: dict[str, str],
) -> ReasonsFor:
    """For a linear model or fastText's. Without `features`, the text is a row of numbers."""
    evidence = Evidence(as_matrix([text])) if features is None else Evidence.of(features, str(text))
    if fields and evidence.units:
        evidence = evidence.with_fields(words_by_field(evidence.units, fields))
    if witness and features:
        rows = TrainingRows(witness.contents, features, model.labels, model.multi_label)
        evidence = replace(evidence, rows_behind=rows.steps)
    settings, size = model.card.settings, model.sizes().get("features")

    def reasons_for(probabilities: dict[Label, float], label: Label) -> Any:
        if model.multi_label:
            return explanation.label_reasons(head, evidence, model.labels, label, probabilities[label], settings, size)
        return explanation.reasons_of(head, evidence, Verdict(label, probabilities), settings, size)

    return reasons_for
