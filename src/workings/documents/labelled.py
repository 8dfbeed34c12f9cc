"""Texts with labels: from tables and records, fastText's lines, a folder for each class, or a corpus for each."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from workings.core.errors import FormatError, UsageError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.batches import Batch
from workings.documents.chunk import as_bytes, as_text, unify_line_ends
from workings.documents.corpus import FORMATS, Corpus, Data, Reading
from workings.documents.fields import find_field, no_text_field
from workings.documents.sources import Source
from workings.documents.training import TrainingText

LABEL_NAMES = ("label", "labels", "class", "category", "target", "intent", "sentiment", "topic", "tag", "y")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+) ?")
LabelledData = Data | Mapping[str, Data]


class Labelled(NamedTuple):
    texts: list[str]
    labels: list[str]


def read_labelled(
    data: LabelledData,
    labels: Iterable[object] | None = None,
    label_field: str | None = None,
    **reading: Unpack[Reading],
) -> Labelled:
    """A mapping has a corpus for each label. Rows without a label or a text are counted, and left out."""
    if labels is None and isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | os.PathLike):
        data, labels = data
    if labels is None and hasattr(data, "columns"):
        records, texts = data.to_dict("records"), plain_texts(data, reading.get("text_field"))  # type: ignore[union-attr]
        field = _label_field(
            [{str(k): label_text(v) for k, v in r.items()} for r in records], texts, "the table", label_field
        )
        data, labels = texts, [record[field] for record in records]
    if labels is not None:
        is_named = isinstance(data, str | os.PathLike | Corpus)
        texts = list(Corpus.of(data, **reading)) if is_named else plain_texts(data, reading.get("text_field"))
        given = list(labels)
        if len(texts) != len(given):
            raise UsageError(f"there are {len(texts):,} texts and {len(given):,} labels", "Give each text one label.")
        return _cleaned(
            list(zip(map(as_bytes, texts), map(label_text, given), strict=True)), "the texts given", merge=False
        )
    if isinstance(data, Mapping):
        parts = ((str(label), TrainingText(corpus, "Reading", **reading)) for label, corpus in data.items())
        rows = [(text, label) for label, part in parts for chunk in part for text in chunk.documents()]
        return _cleaned(rows, "the classes given", merge=False)
    corpus = Corpus.of(data, **reading)
    if classes := _class_folders(corpus):
        files = corpus.with_parts(corpus.parts, unit=corpus.unit or "file").chunks_by_part(unwrap=False, task="Reading")
        return _cleaned([(text, classes[part]) for part, chunk in files for text in chunk.documents()], corpus.name)
    rows = []
    for part in corpus.parts:
        one = corpus.with_parts([part])
        rows += _labelled_rows(list(one.batches("Reading")), one.name, label_field)
    return _cleaned(rows, corpus.name)


def plain_texts(data: Any, field: str | None = None) -> list[str]:
    """From an iterable, or a data frame's column of text. A missing value is an empty text."""
    if hasattr(data, "columns"):
        names = list(map(str, data.columns))
        if (place := 0 if len(names) == 1 else find_field(names, field)) is None:
            raise no_text_field("the table", names, field, None)
        data = data[data.columns[place]]
    return ["" if _is_missing(text) else text for text in data]


def _is_missing(value: object) -> bool:
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


def label_text(value: object) -> str:
    """A missing value is empty, and 1.0 is 1, as a column with gaps turns whole numbers into floats."""
    if _is_missing(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, list) and len(value) < 2:
        return label_text(value[0] if value else None)
    if isinstance(value, list | dict):
        raise UsageError(f"a text has the labels {json.dumps(value)[:60]}", "Give each text one label.")
    return str(value).strip()


def _class_folders(corpus: Corpus) -> list[str]:
    """For plain files in several folders side by side: the folder of each."""
    if not all(
        isinstance(part, Source) and part.is_file and FORMATS.get(part.suffix, "text") == "text"
        for part in corpus.parts
    ):
        return []
    paths = [Path(name).absolute() for name in corpus.files]
    root = Path(os.path.commonpath([path.parent for path in paths]))
    if all(path.parent == root for path in paths):
        return []
    with paths[0].open("rb") as first:
        if b"__label__" in first.read(1000):
            return []
    return [path.relative_to(root).parts[0] if path.parent != root else "" for path in paths]


def _labelled_rows(batches: list[Batch], source: str, wanted: str | None) -> list[tuple[bytes, str]]:
    texts = [text for batch in batches for text in batch.texts.texts()]
    if all(batch.format == "text" for batch in batches):
        found = [_FASTTEXT_LABEL.findall(text) for text in texts]
        if not any(found):
            cure = (
                "Give a table with a column of labels, lines with __label__NAME, a folder for each class, or --class."
            )
            raise FormatError(source, "it has no labels", cure)
        if several := [line for line, labels in enumerate(found, 1) if len(set(labels)) > 1]:
            raise FormatError(source, "this text has several labels", "Give each text one label.", several[0])
        return [
            (as_bytes(_FASTTEXT_LABEL.sub("", t).strip()), "".join(f[:1])) for t, f in zip(texts, found, strict=True)
        ]
    records = [record or {} for batch in batches for record in batch.records()]
    field = _label_field(records, texts, source, wanted) if records else ""
    return [(as_bytes(text), label_text(record.get(field))) for text, record in zip(texts, records, strict=True)]


def _label_field(records: Sequence[dict[str, Any]], texts: Sequence[str], source: str, wanted: str | None) -> str:
    """The one that is named so, or else the only one whose values recur."""
    names = list(dict.fromkeys(name for record in records for name in record))
    names = [
        name
        for name in names
        if any(record.get(name) not in (None, text) for record, text in zip(records, texts, strict=True))
    ]
    if (place := find_field(names, wanted or "label")) is not None:
        return names[place]
    values = {
        name: Counter(str(record[name]) for record in records if record.get(name) not in (None, "")) for name in names
    }
    recurring = [name for name in names if 1 < len(values[name]) <= max(values[name].total() / 2, 2)]
    usual = [name for name in names if name.strip().casefold() in LABEL_NAMES]
    if not wanted and len(candidates := usual or recurring or names) == 1:
        log.info("%s: taking the column %r as the label.", source, candidates[0])
        return candidates[0]
    listed = ", ".join(repr(name[:40]) for name in (names if wanted else usual or recurring or names)[:20])
    cause = f"no single field is called {wanted or 'label'!r}; the candidates are {listed or 'none'}"
    raise FormatError(source, cause, "Name the one that holds the label with --label-field.")


def _cleaned(rows: list[tuple[bytes, str]], source: str, *, merge: bool = True) -> Labelled:
    """With `merge`, labels that differ only in case are one, in its most common spelling."""
    if unlabelled := sum(not label for text, label in rows if text.strip()):
        log.warning("Left out %s without a label.", counted(unlabelled, "row"))
    if empty := sum(bool(label) for text, label in rows if not text.strip()):
        log.warning("Left out %s without a text.", counted(empty, "row"))
    rows = [(unify_line_ends(text).strip(b"\n"), label) for text, label in rows if label and text.strip()]
    if not rows:
        raise FormatError(source, "it holds no text with a label", "Check the file, --text-field and --label-field.")
    spellings = [label for label, _ in Counter(label for _, label in rows).most_common()]
    usual = {label.casefold(): label for label in reversed(spellings)} if merge else {}
    if others := [label for label in spellings if usual.get(label.casefold(), label) != label]:
        log.warning("Labels that differ only in case count as one: %r is %r.", others[0], usual[others[0].casefold()])
    return Labelled([as_text(text) for text, _ in rows], [usual.get(label.casefold(), label) for _, label in rows])
