"""Records whose spans have character offsets, as doccano, Label Studio and Prodigy export them.

doccano         {"text": …, "label": [[0, 3, "PER"]]}
                {"text": …, "entities": [{"label": "PER", "start_offset": 0, "end_offset": 3}]}
Prodigy         {"text": …, "spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "accept"}
Label Studio    {"data": {"text": …}, "annotations": [{"result": [{"value": SPAN}]}]}
its JSON-MIN    {"text": …, "label": [SPAN]}, where SPAN is {"start": 0, "end": 3, "labels": ["PER"]}
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from workings.core.errors import FormatError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.bad_records import BadRecords, Fault
from workings.documents.fields import listed
from workings.entities.passages import Passage, Span
from workings.explain.values import quote

_USUAL_FIELDS = ("spans", "entities", "ents", "label", "labels", "annotations")
_LINES_NAMED = 5
_SHAPES = 'Write each as [start, end, "LABEL"] or {"start": …, "end": …, "label": …}.'


class Row(NamedTuple):
    """A record, with its text and its line."""

    text: str
    fields: Mapping[str, Any]
    line: int | None


class _BadSpanError(Exception):
    def __init__(self, cause: str, cure: str) -> None:
        self.fault = Fault(cause, cure)


def _span_fields(rows: Sequence[Row]) -> list[str]:
    """The fields that hold spans; or if none does, the one that would."""
    filled = {name: None for row in rows for name, value in row.fields.items() if _holds_spans(_decoded(value))}
    empty = {name for row in rows for name, value in row.fields.items() if _decoded(value) == []}
    return list(filled) or [name for name in _USUAL_FIELDS if name in empty][:1]


def has_annotation(rows: Sequence[Row]) -> bool:
    """Whether any record has a span that is not a model's guess, which would have a probability."""
    lists = (_decoded(value) for row in rows for value in row.fields.values())
    entries = (entry for spans in lists if _holds_spans(spans) for entry in spans)
    return any(not isinstance(entry, Mapping) or "probability" not in entry for entry in entries)


def read_offsets(rows: Sequence[Row], source: str, span_field: str | None, bad: BadRecords) -> Iterator[Passage]:
    """The annotated texts of one file. Those that an annotator has passed over say nothing, and are left out."""
    rows = [row for row in rows if row.fields]  # the others have been reported
    if not rows:
        return
    name = _span_field(rows, source, span_field)
    passed_over, contested = [], []
    for number, row in enumerate(rows, 1):
        line = row.line or number
        entries = _decoded(row.fields.get(name)) or []
        if name == "annotations" and "data" in row.fields and isinstance(entries, list):
            finished = [entry for entry in entries if isinstance(entry, Mapping) and not entry.get("was_cancelled")]
            if not finished:
                passed_over.append(line)
                continue
            chosen = [entry for entry in finished if entry.get("ground_truth")] or finished
            if len(chosen) > 1:
                contested.append(line)
            entries = _label_studio_spans(chosen[-1])
        elif row.fields.get("answer") in ("reject", "ignore") or row.fields.get("_is_binary") is True:
            passed_over.append(line)
            continue
        try:
            spans = spans_in(row.text, entries)
        except _BadSpanError as error:
            bad.report(source, line, error.fault)
            continue
        yield Passage(row.text, spans, source=source, line=line, id=row.fields.get("id"))
    _warn(source, passed_over, "left out", "that were rejected, skipped or not annotated in full")
    _warn(source, contested, "took the last annotation of", "with several, none of which is marked as ground truth")


def spans_in(text: str, entries: Any) -> list[Span]:
    """In order, each once, and without white space at their edges."""
    if not isinstance(entries, list | tuple):
        raise _BadSpanError(f"the spans are {quote(str(entries))}, which is no list", _SHAPES)
    spans = {span for entry in entries for span in _spans(text, entry)}
    return sorted(spans, key=lambda span: (span.start, span.end, span.label))


def _warn(source: str, lines: Sequence[int], action: str, reason: str) -> None:
    if lines:
        named = ", ".join(map(str, lines[:_LINES_NAMED])) + (", …" if len(lines) > _LINES_NAMED else "")
        log.warning("%s: %s %s %s (line %s).", source, action, counted(len(lines), "record"), reason, named)


def _span_field(rows: Sequence[Row], source: str, wanted: str | None) -> str:
    names = list(dict.fromkeys(name for row in rows for name in row.fields))
    if wanted is not None:
        if wanted not in names:
            raise FormatError(source, f"no record has a field {wanted!r}", f"Give one of {listed(names)}.")
        return wanted
    found = _span_fields(rows)
    if len(found) > 1:
        raise FormatError(source, f"several fields hold spans: {listed(found)}", "Name one with --span-field.")
    if not found:
        cure = f"The fields are {listed(names)}. {_SHAPES.replace('each', 'each span')}"
        raise FormatError(source, "no field holds a list of spans", cure, rows[0].line)
    return found[0]


def _decoded(value: Any) -> Any:
    """A table holds a list as JSON, and a data frame may hold it as an array."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _holds_spans(value: Any) -> bool:
    """Prodigy's tokens have offsets and no label. Label Studio's predictions and drafts are nobody's annotation."""
    if not isinstance(value, list | tuple) or not value:
        return False
    entry = value[0]
    if isinstance(entry, Mapping):
        has_label = "label" in entry or "labels" in entry
        is_annotation = "result" in entry and entry.keys().isdisjoint(("model_version", "score", "user"))
        return is_annotation or (has_label and ("start" in entry or "start_offset" in entry))
    return isinstance(entry, list | tuple) and len(entry) == 3 and isinstance(entry[2], str)


def _label_studio_spans(annotation: Mapping[str, Any]) -> list[Any]:
    """Beside spans, its results can be relations, choices and comments."""
    results = [result for result in annotation.get("result") or () if isinstance(result, Mapping)]
    return [result.get("value") for result in results if result.get("type", "labels") == "labels"]


def _spans(text: str, entry: Any) -> Iterator[Span]:
    """Label Studio can give one stretch several labels."""
    labels: Any
    match entry:
        case [start, end, label]:
            labels, quoted = [label], None
        case {"start": start, "end": end, **rest} | {"start_offset": start, "end_offset": end, **rest}:
            labels, quoted = rest.get("labels", [rest.get("label")]), rest.get("text")
        case _:
            raise _BadSpanError(f"{quote(str(entry))} is no span", _SHAPES)
    if not isinstance(labels, list) or not labels or not all(isinstance(one, str) and one.strip() for one in labels):
        cause = f"the span from {start} to {end} has no label in words"
        raise _BadSpanError(cause, "Give it one. From doccano, export the labels' names and not their numbers.")
    if not (isinstance(start, Integral) and isinstance(end, Integral)):
        raise _BadSpanError(f"a span runs from {start!r} to {end!r}", "Give offsets as whole numbers.")
    start, end = _confirmed(text, int(start), int(end), quoted)
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return (Span(label.strip(), piece.strip(), start, start + len(piece.strip())) for label in labels)


def _confirmed(text: str, start: int, end: int, quoted: Any) -> tuple[int, int]:
    """A span that quotes its text shows whether the offsets are in UTF-16, where an emoji counts twice."""
    if isinstance(quoted, str) and _bare(text[start:end]) != _bare(quoted):
        units = text.encode("utf-16-le", "surrogatepass")
        first, last = (len(units[: 2 * offset].decode("utf-16-le", "replace")) for offset in (start, end))
        if _bare(text[first:last]) != _bare(quoted):
            cause = f"the span {quote(quoted)} is said to lie at {start}–{end}, where the text has"
            raise _BadSpanError(f"{cause} {quote(text[start:end])}", "Export the text and its spans again, together.")
        start, end = first, last
    if not 0 <= start < end <= len(text) or text[start:end].isspace():
        cause = f"the span {start}–{end} holds no part of its text, or runs past its {len(text):,} characters"
        raise _BadSpanError(cause, "Count characters from 0, and end each span just after its last one.")
    return start, end


def _bare(text: str) -> str:
    """Label Studio quotes a line end as a backslash and an n."""
    return "".join(text.replace("\\n", "").split())
