"""From the parts, and their weights or a text to fit them on, to all that a mixed model holds."""

import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from workings.core.errors import ArgumentError, UsageError
from workings.core.jobs import Workers
from workings.core.model import Card, Model
from workings.core.options import settings_from
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.corpus import Data
from workings.lm.algorithms.mixture import Mixture
from workings.lm.mixing.fitting import Dev
from workings.lm.mixing.parts import Part, open_parts
from workings.lm.mixing.tables import mixture_of
from workings.lm.mixing.union import unite_words
from workings.lm.settings import MixingOptions
from workings.tokenizer.lexicon import Lexicon, choose_units

_SOURCES = (Model, str, os.PathLike)


def mix(models: Any, options: Mapping[str, Any], load: Callable[[Any, str], Any]) -> tuple[Lexicon, Mixture, Card]:
    """`load` is as for `open_parts`."""
    asked = settings_from(MixingOptions, options)
    sources = _checked_sources(models, asked.dev, asked.weights)
    parts = open_parts(sources, load, None if asked.tokenizer is None else choose_units(asked.tokenizer))
    weights: list[float] = []
    if asked.weights is not None:
        parts, weights = _with_weight(parts, asked.weights)
    lexicon, members = unite_words(parts)
    with Workers(asked.threads) as workers:
        held_out = None if asked.dev is None else Dev(asked.dev, lexicon, members, workers)
        if held_out:
            _require_unseen(held_out, parts)
        weights = held_out.weights() if held_out else weights
        mixture = mixture_of(members, weights, workers)
    card = Card({"algorithm": "mixture", "order": mixture.order, "weights": weights, **lexicon.settings()})
    card.data["parts"] = [part.name for part in parts]
    if held_out:
        card.data |= {f"dev_{name}": fact for name, fact in held_out.facts.items()}
        card.scores |= held_out.scores(weights, mixture)
    return lexicon, mixture, card


def _checked_sources(models: Any, dev: Data | None, weights: Sequence[Fraction] | None) -> list[Any]:
    """The models or their files, as a list. This refuses what it can before any of them is read."""
    sources = [models] if isinstance(models, _SOURCES) or not isinstance(models, Iterable) else list(models)
    for source in sources:
        if not isinstance(source, _SOURCES):
            raise ArgumentError(f"{reprlib.repr(source)} is no model", "Give a list of models, or of their files.")
    parts = len(sources)
    if parts < 2:
        raise UsageError(f"a mixture needs two models or more, and got {parts}", "Name them all.")
    if dev is None and weights is None:
        even = ",".join([f"1/{parts}"] * parts)
        raise UsageError("the parts have no weights", f"Give --dev FILE to fit them on that text, or --weights {even}.")
    if dev is not None and weights is not None:
        raise UsageError("--dev fits the weights, and --weights sets them", "Give one of the two.")
    if weights is not None and len(weights) != parts:
        cause = f"{parts} models cannot have {counted(len(weights), 'weight')}"
        raise UsageError(cause, "Give one for each, in the same order.")
    return sources


def _require_unseen(held_out: Dev, parts: Sequence[Part]) -> None:
    for part in parts:
        if part.trained_on == held_out.facts["fingerprint"]:
            cause = f"{part.name} was trained on the text that --dev gives, and would get nearly all the weight"
            raise UsageError(cause, "Hold some of that text out of its training, or give --weights.")


def _with_weight(parts: Sequence[Part], weights: Sequence[Fraction]) -> tuple[list[Part], list[float]]:
    """The parts that have any, and their weights, scaled so that 0.33 three times is a third each."""
    for part, weight in zip(parts, weights, strict=True):
        if not weight:
            log.info("%s has the weight 0, so it is left out, with its words.", part.name)
    kept = [part for part, weight in zip(parts, weights, strict=True) if weight]
    return kept, [float(weight / sum(weights)) for weight in weights if weight]
