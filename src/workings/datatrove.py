"""Our filters as steps of a datatrove pipeline, which also has steps for repeats and duplicates."""

import math
import os
from abc import abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter

from workings.classifier.model import Classifier
from workings.core.files import PathLike
from workings.core.model import Model
from workings.core.registry import load_as
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.filtering import Bounds, Measure
from workings.lm.language_model import LanguageModel

__all__ = ["ClassifierFilter", "LanguageModelFilter"]

_BATCH_SIZE = 256


class _MeasureFilter(BaseFilter):  # type: ignore[misc]
    def __init__(self, bounds: Bounds, exclusion_writer: DiskWriter | None, batch_size: int) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.bounds = bounds
        self._measure.check(bounds)  # a mistake shows here, and not in every worker

    @cached_property
    def _measure(self) -> Measure:
        return self._load_measure()

    @abstractmethod
    def _load_measure(self) -> Measure: ...

    def __getstate__(self) -> dict[str, Any]:
        """A worker opens the model itself."""
        return {name: value for name, value in vars(self).items() if name != "_measure"}

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[bool | tuple[bool, str]]:
        values = self._measure.function(Chunk.of([as_bytes(document.text) for document in batch]))
        for name, column in values.items():
            for document, value in zip(batch, column.tolist(), strict=True):
                document.metadata[name] = None if math.isnan(value) else value
        field = self._measure.field
        return [True if is_kept else (False, field) for is_kept in self.bounds.contain(values[field])]


class LanguageModelFilter(_MeasureFilter):
    """Keep the documents that a language model finds fluent, as `workings lm filter` does.

    Each gets `perplexity` and `bits_per_byte` in its metadata. A step sees a batch at a time, so it has no percentiles:
    `lm.filter` on a sample returns the bounds that a percentile stands for.

    Parameters
    ----------
    model
        A language model, or its file, which all workers must be able to open.
    min, max
        The bounds, in bits per byte. Without any, every document passes.
    against
        A model of general text. The bounds are then on `cross_entropy_difference`.
    exclusion_writer
        A datatrove writer for the rejected documents.
    batch_size
        How many documents are scored at once.
    """

    name = "workings language model"

    def __init__(
        self,
        model: LanguageModel | PathLike,
        *,
        min: float | None = None,
        max: float | None = None,
        against: LanguageModel | PathLike | None = None,
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = _BATCH_SIZE,
    ) -> None:
        self.model, self.against = _portable(model), against and _portable(against)
        super().__init__(Bounds(min, max), exclusion_writer, batch_size)

    def _load_measure(self) -> Measure:
        return load_as(LanguageModel, self.model)._measure(self.against)  # type: ignore[type-abstract]


class ClassifierFilter(_MeasureFilter):
    """Keep the documents whose probability of a label is within bounds, as `workings classifier filter` does.

    Parameters
    ----------
    model
        A classifier, or its file, which all workers must be able to open.
    label
        Its probability goes into each document's metadata, as `probability_LABEL`.
    min, max
        The bounds, from 0 to 1. Without any, every document passes.
    exclusion_writer
        A datatrove writer for the rejected documents.
    batch_size
        How many documents are classified at once.
    """

    name = "workings classifier"

    def __init__(
        self,
        model: Classifier | PathLike,
        *,
        label: str,
        min: float | None = None,
        max: float | None = None,
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = _BATCH_SIZE,
    ) -> None:
        self.model, self.label = _portable(model), label
        super().__init__(Bounds(min, max), exclusion_writer, batch_size)

    def _load_measure(self) -> Measure:
        return load_as(Classifier, self.model)._measure(self.label)


def _portable(model: Model | PathLike) -> Any:
    """A worker may start in another folder."""
    if isinstance(model, Model) or os.fspath(model).startswith("hf:"):
        return model
    return str(Path(model).expanduser().absolute())
