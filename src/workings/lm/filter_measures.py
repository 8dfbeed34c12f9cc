"""What `lm filter` adds to each document, and ranks them by."""

import math

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice
from workings.documents.chunk import Chunk
from workings.documents.filtering import Measure, Values
from workings.lm.evaluation import Scores, UnknownWatch
from workings.lm.surprise import Scoring, Surprise

# A foreign script costs about 16 bits a byte, half of it for unknown tokens. A higher bound is a perplexity.
_HIGHEST_BOUND = 20
# Text that a general model knows costs it about this much at most. Beyond it, that model's surprise is no sign
# that the text suits the other: both are lost, and whichever is lost by less would win.
_MOST_GENERAL_BITS_PER_BYTE = 3


def filter_measure(model: Scoring, general: Scoring | None, by: str, field: str | None) -> Measure:
    by = by.replace("_", "-")
    require_choice("measure", by, ("bits-per-byte", "perplexity"))
    is_per_byte, watch = by == "bits-per-byte", UnknownWatch()
    name = field or ("cross_entropy_difference" if general else by.replace("-", "_"))

    def values(chunk: Chunk) -> Values:
        scores = watch.see(model._score_chunk(chunk))
        if general:
            difference = _difference_per_byte if is_per_byte else _difference_per_token
            return {name: difference(chunk, scores, model, general)}
        if not is_per_byte:
            return {name: scores.perplexity}
        surprise = {name: Surprise.of(chunk, scores, model).bits_per_byte}
        return surprise if field else {"perplexity": scores.perplexity, **surprise}

    def check_bound(bound: float) -> None:
        if is_per_byte and _HIGHEST_BOUND < bound < math.inf:
            cause = f"the bounds are in bits per byte, of which fluent text has 1 to 4, and gibberish under {bound:g}"
            raise UsageError(
                cause, "Give a lower one, or a percentile. For a bound on perplexity, add --by perplexity."
            )

    telling = name if field or general else "perplexity"  # which either measure adds
    return Measure(values, name, model._unwraps, check_bound, [telling])


def _difference_per_byte(chunk: Chunk, scores: Scores, model: Scoring, general: Scoring) -> Array:
    """Moore and Lewis (2010)."""
    general_bits = Surprise.of(chunk, general._score_chunk(chunk), general).bits_per_byte
    return Surprise.of(chunk, scores, model).bits_per_byte - np.minimum(general_bits, _MOST_GENERAL_BITS_PER_BYTE)


def _difference_per_token(chunk: Chunk, scores: Scores, model: Scoring, general: Scoring) -> Array:
    with np.errstate(invalid="ignore"):
        gain = general._score_chunk(chunk).log10_probability - scores.log10_probability
        return gain * math.log2(10) / scores.tokens
