"""From a corpus to what the parts of a build train on."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from workings.building.part import Materials
from workings.core.model import Model
from workings.documents.corpus import Corpus
from workings.documents.holdout import hold_out
from workings.documents.training import TrainingText
from workings.pipeline.built import part_of
from workings.pipeline.origins import PlacedText, training_origins


def gather_materials(
    corpus: Corpus,
    annotated: Mapping[str, Any],
    options: Mapping[str, Any],
    *,
    seed: int,
    threads: int,
    has_index: bool,
) -> Materials:
    """Read the corpus, and hold a part of it out. An index also needs to know where each document came from."""
    text = PlacedText(corpus, seed) if has_index else TrainingText(corpus, "Reading", seed=seed)
    training, held_out = hold_out(text, seed)
    if isinstance(text, PlacedText):
        annotated = {**annotated, "origins": training_origins(text, training)}

    @cache
    def model(kind: str) -> Model | None:
        return part_of(kind).train(materials)

    materials = Materials(training, held_out, annotated, options, seed, threads, model)
    return materials
