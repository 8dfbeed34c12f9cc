"""The fields that a classifier adds to the records of a corpus."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, is_small
from workings.documents.corpus import Corpus

Fields = dict[str, list[Any]]


class _Job(NamedTuple):
    file: str
    batch: Batch


def predicted_batches(
    corpus: Corpus, labels: Sequence[str], decide: Callable[[Chunk], tuple[Array, Array]], threads: int | None
) -> Iterator[tuple[Batch, Fields]]:
    """Give each batch with the fields to add. Plain text from several files gets their names too.

    Parameters
    ----------
    corpus
        The documents to label.
    labels
        The classifier's labels.
    decide
        Gives the numbers of the chosen labels and all probabilities, as `Classifier.decide` does.
    threads
        How many batches are labelled at once.
    """

    def answer(job: _Job) -> tuple[Batch, Fields]:
        fields = _fields(labels, *decide(job.batch.texts))
        if names_files:
            fields["file"] = [job.file] * job.batch.texts.size
        return job.batch, fields

    files = (corpus._with_parts([part]) for part in corpus.parts)
    jobs = (_Job(file.name, batch) for file in files for batch in file.batches())
    first = list(islice(jobs, 1))
    names_files = len(corpus.parts) > 1 and any(job.batch.format == "text" for job in first)
    with Workers(threads) as workers:
        yield from workers.map(answer, chain(first, jobs), at_once=lambda job: is_small(job.batch.texts))


def _fields(labels: Sequence[str], chosen: Array, probabilities: Array) -> Fields:
    """An empty text has the label number −1, and None in both fields."""
    numbers, confidences = chosen.tolist(), probabilities[np.arange(len(chosen)), chosen].tolist()
    return {
        "prediction": [labels[number] if number >= 0 else None for number in numbers],
        "probability": [p if number >= 0 else None for number, p in zip(numbers, confidences, strict=True)],
    }
