"""Keeping the documents whose measure lies within bounds."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, check_output, format_suffix, together
from workings.core.jobs import Workers, thread_count
from workings.core.memory import affordable_threads
from workings.core.options import checked
from workings.core.output_kinds import records_kind
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, is_small
from workings.documents.corpus import Corpus
from workings.documents.earlier_output import refuse_other_data
from workings.documents.formats.writer import mentioning_names_once
from workings.documents.settings import FilterOptions
from workings.explain.results import Record

# By the name of a field, its value for each document.
Values = dict[str, Array]


@dataclass(frozen=True)
class Bounds:
    """All are inclusive. A percentile is of the documents that have a measure, in all files together."""

    min: float | None = None
    max: float | None = None
    min_percentile: float | None = None
    max_percentile: float | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Bounds":
        """They are removed from the options."""
        return cls(**{bound.name: options.pop(bound.name, None) for bound in fields(cls)})

    def check(self) -> None:
        require_range(-np.inf, min=self.min, max=self.max)
        checked(FilterOptions, asdict(self))
        for low, high in ((self.min, self.max), (self.min_percentile, self.max_percentile)):
            if low is not None and high is not None and low > high:
                raise UsageError(f"nothing is at least {low:g} and at most {high:g}", "Swap the two bounds.")

    @property
    def needs_all_values(self) -> bool:
        return self.min_percentile is not None or self.max_percentile is not None

    def given(self, values: Array) -> "Bounds":
        """With the percentiles as values. The lowest 30% of ten values are three, and any that tie with those."""
        values = np.sort(values[~np.isnan(values)])
        ranked = np.concatenate([[-np.inf], values, [np.inf]]).tolist()
        lows, highs = ([] if bound is None else [bound] for bound in (self.min, self.max))
        if self.min_percentile is not None:
            lows.append(ranked[1 + math.ceil(round(self.min_percentile * len(values) / 100, 6))])
        if self.max_percentile is not None:
            highs.append(ranked[math.ceil(round(self.max_percentile * len(values) / 100, 6))])
        return Bounds(max(lows, default=None), min(highs, default=None))

    def contain(self, values: Array) -> Array:
        """Without any bound, even a document that has no measure passes."""
        kept = np.ones(len(values), np.bool_) if self.min is None else values >= self.min
        return kept if self.max is None else kept & (values <= self.max)


@dataclass(frozen=True)
class Filtered(Record):
    """What a filter did.

    Attributes
    ----------
    kept, rejected
        The numbers of documents.
    min, max
        The bounds that applied, with any percentile as a value.
    """

    kept: int
    rejected: int
    min: float | None
    max: float | None


class Measure(NamedTuple):
    """`function` gives the fields to add, with NaN where a document has no value. The bounds are on `field`."""

    function: Callable[[Chunk], Values]
    field: str
    unwraps: bool = False
    check_bound: Callable[[float], None] = lambda bound: None  # refuses one that cannot be meant
    telling_fields: Sequence[str] = ()  # if given, an output replaces only records that have them
    sources: Sequence[str] = ()  # and never these files, from which the model was made

    def check(self, bounds: Bounds) -> None:
        bounds.check()
        for bound in (bounds.min, bounds.max):
            if bound is not None:
                self.check_bound(bound)


def measured_batches(corpus: Corpus, measure: Measure, threads: int | None) -> Iterator[tuple[Batch, Values]]:
    def measured(batch: Batch) -> tuple[Batch, Values]:
        return batch, measure.function(batch.unwrapped() if measure.unwraps and corpus.unit else batch.texts)

    with Workers(affordable_threads(thread_count(threads))) as workers:
        yield from workers.map(measured, corpus.batches("Scoring"), at_once=lambda batch: is_small(batch.texts))


def filter_corpus(
    corpus: Corpus, measure: Measure, bounds: Bounds, output: Target, rejected: PathLike | None, threads: int | None
) -> Filtered:
    """The documents are written as they were read. The caller has had the measure `check` the bounds."""
    targets = [target for target in (output, rejected) if target is not None and not callable(target)]
    for target in targets:
        check_output(target, corpus.files, records_kind(format_suffix(target)))
        if measure.telling_fields:
            refuse_other_data(target, measure.telling_fields, measure.sources)
    if len({Path(target).expanduser().resolve() for target in targets}) < len(targets):
        raise UsageError("the kept and the rejected documents would go to the same file", "Give each its own.")

    with together(), mentioning_names_once(), ExitStack() as stack:
        corpus = stack.enter_context(corpus._rereadable()) if bounds.needs_all_values else corpus
        pairs = measured_batches(corpus, measure, threads)
        only_adds = bounds == Bounds()
        if bounds.needs_all_values:
            measured = [values for _, values in pairs] or [{measure.field: np.zeros(0)}]
            columns = {name: np.concatenate([values[name] for values in measured]) for name in measured[0]}
            bounds = bounds.given(columns[measure.field])
            pairs = _paired(corpus, columns)
        writing = partial(writing_batches, paragraphs=corpus.unit in ("paragraph", "file"))
        kept_writer = stack.enter_context(writing(output, needs_fields=only_adds))
        rejected_writer = None if rejected is None else stack.enter_context(writing(rejected, needs_fields=True))
        documents = kept = 0
        for batch, values in pairs:
            is_kept = bounds.contain(values[measure.field])
            added = {name: _with_none_for_nan(column) for name, column in values.items()}
            kept_writer.write(batch, np.flatnonzero(is_kept).tolist(), added)
            if rejected_writer:
                rejected_writer.write(batch, np.flatnonzero(~is_kept).tolist(), added)
            documents += len(is_kept)
            kept += int(is_kept.sum())
    return Filtered(kept, documents - kept, bounds.min, bounds.max)


def _with_none_for_nan(values: Array) -> list[Any]:
    if values.dtype.kind != "f":
        return values.tolist()
    return [None if math.isnan(value) else value for value in values.tolist()]


def _paired(corpus: Corpus, columns: Values) -> Iterator[tuple[Batch, Values]]:
    done, count = 0, len(next(iter(columns.values())))
    for batch in corpus.batches("Writing", again=True):
        done += batch.texts.size
        if done > count:
            break
        yield batch, {name: values[done - batch.texts.size : done] for name, values in columns.items()}
    if done != count:
        raise UsageError(f"{corpus.name} changed between the two passes", "Run again once it is complete.")
