"""What training takes over from earlier vectors: their rows, their settings and their way of splitting text."""

from dataclasses import replace
from typing import Any

from workings.core.errors import UsageError
from workings.core.options import checked, taken_by
from workings.tokenizer.lexicon import Units, UnitsChoice, choose_units
from workings.vectors.settings import AlgorithmOptions, is_plain_skip_gram
from workings.vectors.space import Space
from workings.vectors.subwords import Subwords


def as_start(space: Space, old: dict[str, Any], algorithm: str, given: dict[str, Any]) -> tuple[Space, dict[str, Any]]:
    """What training can go on from, and the given settings with the old ones beneath them."""
    taken = taken_by(AlgorithmOptions, algorithm)
    if algorithm in ("co-occurrence", "ppmi", "svd"):
        if space.cooccurrences is None or space.columns:
            raise UsageError(f"{algorithm} can only go on from a corpus's counts", "Start from a ppmi model.")
    elif space.cooccurrences is not None:
        raise UsageError(f"{algorithm} cannot start from sparse counts", "Start from dense vectors, such as svd's.")
    elif "dim" in taken and given.setdefault("dim", space.dim) != space.dim:
        raise UsageError(f"the vectors to start from have {space.dim} dimensions", "Leave --dim out.")
    carried = ("objective", "window", "negatives", "weighting", "shift", "smoothing")
    given = {name: old[name] for name in carried if name in old and name in taken} | given
    if space.subwords is not None:
        given |= _ngram_settings(space.subwords, algorithm, checked(AlgorithmOptions, given))
    if space.unrefined is not None:
        space = replace(space, own=space.unrefined, unrefined=None)
        if is_plain_skip_gram(algorithm, checked(AlgorithmOptions, given)):
            given.setdefault("refine", True)
    # A new vocabulary gets a new tree, whose nodes are not the old ones.
    keeps_contexts = old.get("objective") == given.get("objective") != "hierarchical-softmax"
    return space if keeps_contexts else replace(space, contexts=None), given


def units_of(tokenizer: UnitsChoice | None, lowercase: bool | None, start: Space | None) -> Units:
    if start and tokenizer is None and not start.lexicon.is_spelled:
        return choose_units(start.lexicon.units, lowercase=lowercase)
    if lowercase is None and tokenizer in (None, "words"):
        lowercase = not start or all(word == word.lower() for word in start.words)
    return choose_units(tokenizer or "words", lowercase=lowercase)


def _ngram_settings(subwords: Subwords, algorithm: str, given: dict[str, Any]) -> dict[str, Any]:
    hashing = subwords.hashing
    lengths = (hashing.shortest, hashing.longest)
    if "char_ngrams" not in taken_by(AlgorithmOptions, algorithm):
        cure = "Use skip-gram or cbow, or start from the words alone, exported as .vec."
        raise UsageError(f"{algorithm} would lose the character n-grams of the vectors to start from", cure)
    if given.get("char_ngrams", lengths) != lengths:
        cause = f"the vectors to start from have n-grams of {lengths[0]} to {lengths[1]} characters"
        raise UsageError(cause, "Leave --char-ngrams out.")
    if given.get("buckets", 0) % hashing.buckets:
        cause = f"the vectors to start from have {hashing.buckets:,} buckets"
        raise UsageError(cause, "Leave --buckets out, or give a multiple of that.")
    return {"char_ngrams": lengths}
