"""From counts and a choice of smoothing to an estimator."""

from dataclasses import replace

from workings.core.errors import UsageError
from workings.core.progress import log
from workings.documents.corpus import Data
from workings.documents.training import CachedCorpus, TrainingText
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.counted import Counted, estimator_for
from workings.lm.algorithms.interpolation import weights_from_counts, weights_from_text
from workings.lm.algorithms.mle import MaximumLikelihood
from workings.lm.algorithms.smoothing import Smoothing
from workings.lm.counts import Counts
from workings.tokenizer.lexicon import Lexicon, unwraps, with_boundaries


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
