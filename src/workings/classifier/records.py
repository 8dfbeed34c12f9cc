"""The fields that a classifier adds to the records of a corpus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from workings.classifier.deciding import NO_LABEL, Decisions
from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, is_small
from workings.documents.corpus import Corpus
from workings.documents.labels import Label, label_text
from workings.documents.values import cell_text

Fields = dict[str, list[Any]]
_WITH_CELLS = ("csv", "tsv", "xlsx", "text")


class Decided(NamedTuple):
    batch: Batch
    decisions: Decisions
    file: str | None  # for plain text from several files


def decided_batches(corpus: Corpus, decide: Callable[[Chunk], Decisions], threads: int | None) -> Iterator[Decided]:
    """Each batch of the corpus with its decisions, in order."""

    def answer(job: tuple[str, Batch]) -> Decided:
        file, batch = job
        return Decided(batch, decide(batch.texts), file if names_files else None)

    files = (corpus._with_parts([part]) for part in corpus.parts)
    jobs = ((file.name, batch) for file in files for batch in file.batches())
    first = list(islice(jobs, 1))
    names_files = len(corpus.parts) > 1 and any(batch.format == "text" for _, batch in first)
    texts = left_open = 0
    with Workers(threads) as workers:
        for decided in workers.map(answer, chain(first, jobs), at_once=lambda job: is_small(job[1].texts)):
            yield decided
            likeliest, chosen, *_ = decided.decisions
            texts += int(np.sum(likeliest != NO_LABEL))
            if chosen.ndim == 1:
                left_open += int(np.sum((chosen == NO_LABEL) & (likeliest != NO_LABEL)))
    if left_open:
        log.info("Left %s of %s open, as no label was sure enough.", f"{left_open:,}", counted(texts, "text"))


@dataclass(frozen=True)
class Columns:
    """Which fields are added: the answer, the `top` likeliest labels, and all `probabilities`."""

    labels: Sequence[Label]
    top: int | None = None
    probabilities: bool = False

    @property
    def has_probabilities(self) -> bool:
        """The score of a model's only label, such as a reranker's, is the answer even where it is low."""
        return self.probabilities or len(self.labels) == 1

    def fields(self, decided: Decided, format: str | None) -> Fields:
        """For records that are written in this format, or by default in their own. An empty text has None in all."""
        decisions = decided.decisions
        fields = self._answers(decisions)
        has_cells = format in _WITH_CELLS if format else decided.batch.format in ("csv", "tsv", "xlsx")
        if decisions.chosen.ndim == 2 and has_cells:
            fields = {name: list(map(in_one_cell, values)) for name, values in fields.items()}
        rows = np.arange(len(decisions.likeliest))
        for rank, numbers in enumerate(self._ranking(decisions).T, 1):
            fields[f"top_{rank}"] = [self.labels[number] for number in numbers.tolist()]
            fields[f"top_{rank}_probability"] = decisions.probabilities[rows, numbers].tolist()
        if self.has_probabilities:
            for label, column in zip(self.labels, decisions.probabilities.T, strict=True):
                fields[f"probability_{label_text(label)}"] = column.tolist()
        for row in np.flatnonzero(decisions.likeliest == NO_LABEL).tolist():
            for values in fields.values():
                values[row] = None
        return fields | ({"file": [decided.file] * len(rows)} if decided.file else {})

    def _answers(self, decisions: Decisions) -> Fields:
        if decisions.chosen.ndim == 1:
            numbers = decisions.chosen.tolist()
            return {
                "prediction": [None if number == NO_LABEL else self.labels[number] for number in numbers],
                "probability": decisions.confidences().tolist(),
            }
        choices = list(map(decisions.ranked_choices, range(len(decisions.chosen))))
        return {
            "prediction": [[self.labels[number] for number in numbers] for numbers in choices],
            "probability": [decisions.probabilities[row, numbers].tolist() for row, numbers in enumerate(choices)],
        }

    def _ranking(self, decisions: Decisions) -> Array:
        if not self.top:
            return np.zeros((len(decisions.likeliest), 0), int)
        return np.argsort(-decisions.probabilities, axis=1, kind="stable")[:, : self.top]


def in_one_cell(values: Sequence[Label | float]) -> str:
    """Parted by semicolons, which `--multi-label` reads back; or as a JSON list, if a label has one itself."""
    texts = [f"{value:.4g}" if isinstance(value, float) else label_text(value) for value in values]
    return cell_text(list(values)) if any(";" in text for text in texts) else "; ".join(texts)
