"""From labelled texts or rows to the parts of a linear classifier."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from workings.classifier import preparation, training
from workings.classifier.features import Features
from workings.classifier.heads import Linear
from workings.classifier.preparation import Prepared
from workings.classifier.settings import AlgorithmOptions, TrainingOptions, those_set
from workings.classifier.thresholds import check_target_label
from workings.core.errors import NothingToLearnError, UsageError
from workings.core.model import Card
from workings.core.options import picked, settings_from
from workings.core.progress import log
from workings.documents.chunk import as_bytes
from workings.documents.corpus import Reading
from workings.documents.labelled import Label, labels_alone, read_labelled
from workings.tokenizer.lexicon import Units, settings_of

_LOPSIDED = 5  # the commonest label's examples for each of the rarest's


class Fitted(NamedTuple):
    features: Features | None
    head: Linear
    labels: list[Label]
    card: Card
    held_out: training.HeldOut | None


def fit(data: Any, labels: Iterable[object] | None, units: Units, options: TrainingOptions) -> Fitted:
    """Read the examples, find their features, and learn the weights.

    Parameters
    ----------
    data, labels, options
        As for `Classifier.train`.
    units
        What cuts a text into tokens.
    """
    asked, given = settings_from(TrainingOptions, options), picked(AlgorithmOptions, options)
    multi_label = options.get("multi_label")
    if preparation.is_matrix(data):
        gold = row_labels(labels, multi_label)
        names = preparation.label_names(gold, asked.classes)
        check_target_label(asked.recall, asked.label, names, multi_label=preparation.is_multi_label(gold))
        prepared = preparation.from_matrix(data, len(names), asked, given)
        if len(gold) != prepared.matrix.shape[0]:
            raise labels_mismatch()
        about, facts = {}, {}
    else:
        texts, gold = labelled = read_labelled(
            data, labels, asked.label_field, multi_label=multi_label, **picked(Reading, options)
        )
        names = preparation.label_names(gold, asked.classes)
        check_target_label(asked.recall, asked.label, names, multi_label=preparation.is_multi_label(gold))
        prepared = preparation.from_texts(list(map(as_bytes, texts)), units, asked, given)
        assert prepared.features
        about = settings_of(prepared.features.units) | those_set(given_vocabulary=bool(asked.vocabulary))
        facts = {"text_fingerprint": preparation.text_fingerprint(map(as_bytes, texts))}
        if len(labelled.text_fields) > 1:
            about["text_field"] = list(labelled.text_fields)
    has_target = options.get("precision") is not None or options.get("recall") is not None
    fitted = _learn(prepared, names, gold, training.Wishes(asked.calibrate, asked.balance, has_target, asked.threads))
    fitted.card.data |= facts
    fitted.card.settings |= about
    fitted.card.settings |= those_set(min_count=asked.min_count, vocab_size=asked.vocab_size, balance=asked.balance)
    if asked.algorithm == "auto":
        _log_choice(fitted)
    return fitted


def row_labels(labels: Iterable[object] | None, multi_label: bool | None = None) -> list[Any]:
    """Those of a matrix's rows. Missing ones are left out, so the caller compares their number with the rows'."""
    gold = [] if labels is None else labels_alone(labels, multi_label)
    if not gold:
        raise labels_mismatch()
    return gold


def labels_mismatch() -> UsageError:
    return UsageError("the matrix and its labels do not match", "Give each row one label.")


def _learn(prepared: Prepared, names: list[Label], gold: list[Any], wishes: training.Wishes) -> Fitted:
    features, matrix, identities, candidates = prepared
    used = features.used if features else None
    if used is not None and not used.any():
        raise NothingToLearnError("no feature is left to learn from", "Lower --min-count, or check the texts.")
    truths = preparation.label_numbers(gold, names)
    (settings, columns), head, scores, held_out = training.train(matrix, used, truths, identities, candidates, wishes)
    sizes = training.label_sizes(truths)
    if head.sigmoids is None and not (wishes.balance or wishes.all_folds) and sizes.max() >= _LOPSIDED * sizes.min():
        rarest = names[sizes.argmin()]
        log.info("%r is rare, and will seldom be chosen. --balance treats all labels as equally common.", rarest)
    if features and columns < features.size:
        features = replace(features, channels=features.channels[:1])
    facts = {"documents": len(gold), "fingerprint": preparation.fingerprint(identities, truths)}
    return Fitted(features, head, names, Card(settings.taken(), facts, scores), held_out)


def _log_choice(fitted: Fitted) -> None:
    settings = fitted.card.settings
    choice = settings["algorithm"]
    if fitted.features is not None:
        choice += " over words and characters" if "char_ngrams" in settings else " over words"
    log.info("Chose %s, at the penalty %g.", choice, settings["penalty"])
