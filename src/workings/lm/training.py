"""From a corpus to counts, and from counts and a choice of smoothing to an estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workings.core.cluster import connected
from workings.core.errors import UsageError, require_range
from workings.core.model import Card
from workings.core.options import Settings, picked, settings_from
from workings.core.progress import log
from workings.documents.corpus import Data, Reading
from workings.documents.training import CachedCorpus, TrainingText
from workings.lm import pruning
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.counted import Counted, estimator_for
from workings.lm.algorithms.interpolation import weights_from_counts, weights_from_text
from workings.lm.algorithms.mle import MaximumLikelihood
from workings.lm.algorithms.smoothing import Smoothing
from workings.lm.continuing import Start
from workings.lm.counting import count_corpus
from workings.lm.counts import Counts
from workings.lm.settings import MAX_ORDER, NgramOptions, SmoothingOptions
from workings.tokenizer.indexing import Choice
from workings.tokenizer.lexicon import (
    UNKNOWN,
    Lexicon,
    Units,
    choose_units,
    fixed_vocabulary,
    listed_words,
    unwraps,
    with_boundaries,
)
from workings.words.language import with_language_from, with_language_of


def train(data: Data | CachedCorpus, options: Mapping[str, Any], start: Start | None) -> tuple[Lexicon, Counted, Card]:
    if start:
        options = start.options(options)
    asked = settings_from(NgramOptions, options)
    smoothing = Smoothing.of(asked.algorithm, **picked(SmoothingOptions, options))
    order = asked.order or (len(asked.weights) if asked.weights else None)
    require_range(1, MAX_ORDER, order=order)
    pruning.thresholds_by_order(asked.prune or 0, 1)  # refuses bad ones before the corpus is read
    units = _units(asked, start)
    listed = None if asked.vocabulary is None else listed_words(asked.vocabulary)

    with connected(asked.scheduler) as cluster:
        reading = picked(Reading, options)
        text = TrainingText(data, "Reading", unwrap=unwraps(units), seed=asked.seed, cluster=cluster, **reading)
        if start:
            choice = _choice(asked, units, listed, start)
            lexicon, word_counts, counts = start.count_on(text, choice, asked.order, asked.threads)
        else:
            units = with_language_of(text, units)
            choice = _choice(asked, units, listed, None)
            lexicon, word_counts, counts = count_corpus(text, units, choice, order, asked.threads)

    order = counts.trie.order
    markers = Markers(unknown=not asked.closed or bool(word_counts[UNKNOWN]))
    smoothing = fit_weights(smoothing, counts, order, markers, lexicon, asked.dev, asked.seed)
    settings = smoothing.settings() | {"order": order} | lexicon.settings() | _vocabulary_settings(asked, choice)
    if any(thresholds := pruning.thresholds_by_order(asked.prune or 0, order)):
        counts = pruning.prune(counts, thresholds)
        settings["prune"] = thresholds
    corpus = start.fingerprint + text.fingerprint if start else text.fingerprint
    card = Card(settings, corpus.facts() | {"tokens": int(word_counts.sum())})
    return lexicon, estimate(counts, order, markers, smoothing), card


def _units(asked: Settings, start: Start | None) -> Units:
    units = choose_units(asked.tokenizer or (start.lexicon.units if start else "words"), lowercase=asked.lowercase)
    if start:
        units = with_language_from(start.lexicon.units, units)
        start.require_units(units)
    return units


def _choice(asked: Settings, units: Units, listed: list[str] | None, start: Start | None) -> Choice:
    fixed = None if listed is None else fixed_vocabulary(listed, units)
    if start:
        fixed = start.vocabulary(fixed)
    return Choice.of_frequent(asked.vocab_size, asked.min_count, fixed)


def _vocabulary_settings(asked: Settings, choice: Choice) -> dict[str, Any]:
    chosen = {
        "vocab_size": asked.vocab_size,
        "min_count": asked.min_count,
        "vocabulary": choice.only_known and "fixed",
        "closed": asked.closed,
    }
    return {name: value for name, value in chosen.items() if value}


def estimate(counts: Counts, order: int, markers: Markers, smoothing: Smoothing) -> Counted:
    estimator = estimator_for(smoothing)(counts, order, markers, smoothing)
    if fallbacks := estimator.facts().get("orders_on_fallback_discounts"):
        orders = ", ".join(map(str, fallbacks))
        log.info("The counts give no valid discounts at order %s, so 0.5, 1 and 1.5 are used.", orders)
    return estimator


def fit_weights(
    smoothing: Smoothing,
    counts: Counts,
    order: int,
    markers: Markers,
    lexicon: Lexicon,
    dev: Data | CachedCorpus | None,
    seed: int,
) -> Smoothing:
    """Give interpolation its weights, if it has none."""
    if smoothing.weights and len(smoothing.weights) - order not in (0, 1):
        cure = f"Give {order}, the unigrams' first; or {order + 1}, with the uniform distribution's before those."
        raise UsageError(f"{len(smoothing.weights)} weights do not fit a model of order {order}", cure)
    if smoothing.algorithm != "interpolation" or smoothing.weights:
        if dev is not None:
            cure = "Leave it out, or use it in place of --weights."
            raise UsageError("--dev only fits interpolation's weights", cure)
        return smoothing
    mle = MaximumLikelihood(counts, order, markers, replace(smoothing, algorithm="mle"))
    if dev is not None:
        text = TrainingText(dev, "Fitting weights", unwrap=unwraps(lexicon.units))
        weights = weights_from_text(mle, (with_boundaries(lexicon.encode(chunk.sequences()[0])) for chunk in text))
    elif counts.pruned:
        raise UsageError("weights cannot be fitted on pruned counts", "Give --dev or --weights.")
    else:
        weights = weights_from_counts(mle, seed)
    return Smoothing.of("interpolation", weights=weights)
