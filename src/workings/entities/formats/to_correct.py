"""The sentences of a review, in a file that can be corrected and trained on."""

from typing import Any

from workings.core.files import PathLike, exporting, format_suffix
from workings.core.output_kinds import JSON_SUFFIXES, FileKind
from workings.documents.streaming import json_lines
from workings.entities.formats.columns import COLUMNS, two_columns
from workings.entities.passages import Cut
from workings.entities.tags import TAG_COLUMN, spans_of
from workings.treebank.review import DoubtfulSentence, Review

_RECORDS = FileKind("sentences to correct", JSON_SUFFIXES, None)


def kind_for(path: PathLike) -> FileKind:
    return _RECORDS if format_suffix(path) in JSON_SUFFIXES else COLUMNS


def write_review(review: Review, path: PathLike) -> None:
    kind = kind_for(path)
    text = json_lines(map(_record, review)) if kind is _RECORDS else "".join(map(_columns, review))
    with exporting(path, kind) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


def _notes(found: DoubtfulSentence) -> dict[str, Any]:
    return {name: value for name, value in found.to_json().items() if name != "text"}


def _record(found: DoubtfulSentence) -> dict[str, Any]:
    """As Prodigy takes it."""
    sentence = found.sentence
    starts, ends = zip(*sentence._offsets_from(0), strict=True)
    spans = (Cut(sentence.words, starts, ends).span(sentence.text, span) for span in spans_of(sentence[TAG_COLUMN]))
    listed = [{"label": span.label, "text": span.text, "start": span.start, "end": span.end} for span in spans]
    return {"text": sentence.text, "spans": listed, "meta": _notes(found)}


def _columns(found: DoubtfulSentence) -> str:
    return f"# review = {json_lines([_notes(found)])}{two_columns(found.sentence.words, found.sentence[TAG_COLUMN])}"
