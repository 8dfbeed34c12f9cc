"""The sentences of documents, each with its record and the offsets of its words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from workings.core.errors import UsageError
from workings.documents.batches import Batch
from workings.documents.formats.conllu import TreebankBatch
from workings.documents.records import SourceRecord
from workings.documents.treebank import Sentence
from workings.treebank.offsets import Locator
from workings.treebank.splitter import Split


def records_of(items: Sequence[str | Sentence], fields: Sequence[Mapping[str, Any]]) -> list[SourceRecord]:
    texts = (item if isinstance(item, str) else "" for item in items)
    return [SourceRecord(number, text, own) for number, (text, own) in enumerate(zip(texts, fields, strict=True), 1)]


def sentences_in(batches: Iterable[tuple[Batch, list[SourceRecord]]], split: Split) -> Iterator[tuple[int, Sentence]]:
    """As `with_empty_ones`, for a whole corpus. A treebank keeps its words."""
    for batch, records in batches:
        items = batch.sentences if isinstance(batch, TreebankBatch) else batch.texts.texts()
        yield from with_empty_ones(items, records, split)


def with_empty_ones(
    items: Sequence[str | Sentence], records: Sequence[SourceRecord], split: Split
) -> Iterator[tuple[int, Sentence]]:
    """Each with the number of its document, from 0. An empty document gives one without words."""
    done = 0
    for place, sentence in sentences_of(items, records, split):
        yield from map(_without_words, records[done:place])
        yield records[place].number - 1, sentence
        done = place + 1
    yield from map(_without_words, records[done:])


def sentences_of(
    items: Sequence[str | Sentence], records: Sequence[SourceRecord], split: Split
) -> Iterator[tuple[int, Sentence]]:
    """Each with the place of its item. Those that are found in a text get its record, and their offsets there."""
    for are_given, group in groupby(enumerate(items), lambda item: isinstance(item[1], Sentence)):
        numbers, parts = zip(*group, strict=True)
        if are_given:
            yield from zip(numbers, map(Sentence.copy, parts), strict=True)
            continue
        if not all(isinstance(text, str) for text in parts):
            cure = "For a list of words, use wk.Sentence.of(words)."
            raise UsageError("this is neither a text nor a Sentence", cure)
        for n, found in groupby(split(parts), itemgetter(0)):
            record = records[numbers[n]]
            locator = Locator(record.text)
            for _, sentence in found:
                sentence.record, sentence.offsets = record, locator.offsets(sentence)
                yield numbers[n], sentence


def _without_words(record: SourceRecord) -> tuple[int, Sentence]:
    return record.number - 1, replace(Sentence.of([]), record=record)
