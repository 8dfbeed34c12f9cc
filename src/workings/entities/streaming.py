"""`entities predict`, from a corpus to a stream or a file."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from typing import IO, Any

from workings.core.files import check_output, exporting, format_suffix
from workings.core.output_kinds import records_kind
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.corpus import FORMATS, Corpus
from workings.documents.formats.writer import Added, Output, TextOutput, cannot_hold
from workings.entities.answers import Entities
from workings.entities.formats.columns import COLUMNS, SUFFIXES, ColumnsBatch, ColumnSentence, two_columns
from workings.entities.model import Answered, EntityRecognizer

_OURS, _OPENING_BYTES = "records with predicted spans", 1 << 20


def recognize(model: EntityRecognizer, corpus: Corpus, output: Target, *, json: bool = False, **options: Any) -> None:
    """Columns get one more, unless the output is JSON or a table. Other documents get the field `spans`.

    Under a name such as .conll, any input becomes columns.
    """
    answered = model._answered(corpus, **options)
    first = next(answered, None)
    answered = chain([first] if first else [], answered)
    suffix = "" if callable(output) else format_suffix(output)
    if not json and (suffix in SUFFIXES or (first is not None and _stays_columns(first.batch, suffix))):
        _write_columns(answered, output, takes_records=suffix in SUFFIXES)
        return
    if not callable(output) and FORMATS.get(suffix) not in ("xlsx", "parquet"):
        check_output(output, kind=replace(records_kind(suffix), description=_OURS, recognizes=_has_predicted_spans))
    with writing_batches(output, needs_fields=True, format="jsonl" if json else None) as writer:
        for batch, answers in answered:
            records, added = _as_records(batch, answers)
            writer.write(records, range(len(answers)), added)


def _stays_columns(batch: Batch, suffix: str) -> bool:
    """Whether the output's name suits the input's columns, as they are parted."""
    if not isinstance(batch, ColumnsBatch):
        return False
    is_csv = any(sentence.delimiter for sentence in batch.sentences)
    return FORMATS.get(suffix) in (None, "text", "csv" if is_csv else "tsv")


def _has_predicted_spans(file: IO[bytes]) -> bool:
    """A person's spans have offsets too, but no probability."""
    opening = file.read(_OPENING_BYTES).replace(b"\0", b"")  # as UTF-16 has
    return b"spans" in opening and (b"probability" in opening or b"label" not in opening)


def _write_columns(answered: Iterable[Answered], output: Target, *, takes_records: bool) -> None:
    """Columns have no place for a record's fields, so those are given up only on request."""
    with ExitStack() as stack:
        file = None if callable(output) else stack.enter_context(exporting(output, COLUMNS))
        put: Any = file.write if file else output
        text = None
        for batch, answers in answered:
            text = text or TextOutput(Output(put, file), batch.style)
            if isinstance(batch, ColumnsBatch):
                text.write("".join(map(_with_tags, batch.sentences, answers)) + batch.closing)
            elif not takes_records:
                raise cannot_hold("CoNLL", "only some of the inputs are columns")
            else:
                cuts = ((cut, entities._tags(cut)) for entities in answers for cut in entities.sentences)
                text.write("".join(two_columns(cut.words, tags) for cut, tags in cuts))


def _with_tags(sentence: ColumnSentence, entities: Entities) -> str:
    """One that was skipped has no words, and comes back as it was."""
    return sentence.with_tags([tag for cut in entities.sentences for tag in entities._tags(cut)])


def _as_records(batch: Batch, answers: Sequence[Entities]) -> tuple[Batch, Added]:
    """Documents that were no records become some: the text that the offsets count, and where it was found."""
    spans = {"spans": [entities.to_records() for entities in answers]}
    if batch.format not in ("text", "columns", "conllu"):
        return batch, spans
    places = [entities.record.fields if entities.record else {} for entities in answers]
    names = dict.fromkeys(name for place in places for name in place)
    texts = Chunk.of([as_bytes(entities.text) for entities in answers])
    return Batch(texts), spans | {name: [place.get(name) for place in places] for name in names}
