"""Texts with labels: from tables and records, fastText's lines, a folder for each class, or a corpus for each."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np

from workings.core.arguments import checks_arguments
from workings.core.errors import FormatError, UsageError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.batches import Batch
from workings.documents.chunk import as_bytes, as_text, unify_line_ends
from workings.documents.class_folders import class_folders
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.fields import LABEL_NAMES, columns_of, find_field, flattened, listed, plain_name
from workings.documents.frames import is_frame, plain_texts
from workings.documents.sentences.abbreviations import GivenAbbreviations, StopLexicon
from workings.documents.sentences.splitter import split_sentences
from workings.documents.training import TrainingText
from workings.documents.values import is_missing

_WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+) ?")
LabelledData = Data | Mapping[str, Data]


class Labelled(NamedTuple):
    """Some `texts`, and their `labels` in the same order."""

    texts: list[str]
    labels: list[str]


@checks_arguments
def read_labelled(
    data: LabelledData,
    labels: Iterable[object] | None = None,
    label_field: str | None = None,
    **reading: Unpack[Reading],
) -> Labelled:
    """Give the texts and labels that a classifier's training would see. Rows that lack either are left out.

    Parameters
    ----------
    data
        A labelled file, folder or data frame; a mapping from labels to corpora; or, with `labels`, texts.
    labels
        One for each text. They are turned into text.
    label_field
        The field that holds the label, such as `meta.topic`, or a level of folders. By default it is found.
    **reading
        The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

    Examples
    --------
    >>> wk.read_labelled({"food": ["hot soup"], "weather": ["cold rain"]})
    Labelled(texts=['hot soup', 'cold rain'], labels=['food', 'weather'])
    """
    if isinstance(data, Corpus) and data.unit == "sentence":
        return _by_sentence(read_labelled(data._uncut(), labels, label_field, **reading), data.abbreviations)
    if reading.get("unit") == "sentence" and not isinstance(data, Mapping):
        if isinstance(data, str | os.PathLike):
            return read_labelled(Corpus(data, **reading), labels, label_field)
        uncut: Reading = {**reading, "unit": None, "abbreviations": None}
        return _by_sentence(read_labelled(data, labels, label_field, **uncut), reading.get("abbreviations"))
    if labels is None and isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | os.PathLike):
        data, labels = data
    if labels is None and is_frame(data):
        records, texts = data.to_dict("records"), plain_texts(data, reading.get("text_field"))  # type: ignore[union-attr]
        records = [flattened({str(name): None if is_missing(v) else v for name, v in r.items()}) for r in records]
        field = _label_field(records, texts, "the table", label_field)
        data, labels = texts, [record.get(field) for record in records]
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
    if classes := class_folders(corpus, label_field):
        files = corpus._with_parts(corpus.parts, unit=corpus.unit or "file")._chunks_by_part(
            unwrap=False, task="Reading"
        )
        return _cleaned([(text, classes[part]) for part, chunk in files for text in chunk.documents()], corpus.name)
    rows = []
    for part in corpus.parts:
        one = corpus._with_parts([part])
        one.expects_fields = True
        rows += _labelled_rows(list(one.batches("Reading")), one.name, label_field)
    return _cleaned(rows, corpus.name)


def _by_sentence(rows: Labelled, abbreviations: GivenAbbreviations | None) -> Labelled:
    """Each sentence takes the label of its text."""
    lexicon, found = StopLexicon().with_given(abbreviations), Labelled([], [])
    for text, label in zip(rows.texts, rows.labels, strict=True):
        for sentence in split_sentences(text, lexicon):
            found.texts.append(sentence.on_one_line())
            found.labels.append(label)
    return found


def label_text(value: object) -> str:
    """A missing value is empty, and 1.0 is 1, as a column with gaps turns whole numbers into floats."""
    if is_missing(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    if isinstance(value, list) and len(value) < 2:
        return label_text(value[0] if value else None)
    if isinstance(value, list | dict):
        raise UsageError(f"a text has the labels {json.dumps(value)[:60]}", "Give each text one label.")
    return str(value).strip()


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
    records = [flattened(record) for batch in batches for record in batch.records()]
    field = _label_field(records, texts, source, wanted) if records else ""
    return [(as_bytes(text), label_text(_value(record, field))) for text, record in zip(texts, records, strict=True)]


def _value(record: dict[str, Any], field: str) -> Any:
    """Records need not agree on the case of a name."""
    if field in record:
        return record[field]
    return next((value for name, value in record.items() if name.casefold() == field.casefold()), None)


def _label_field(records: Sequence[dict[str, Any]], texts: Sequence[str], source: str, wanted: str | None) -> str:
    """The one that is named so, at the top or further in; or else the only one whose values recur."""
    pairs = zip(records, texts, strict=True)
    columns = columns_of(
        {name: value for name, value in record.items() if value is not None and not _is_the_text(value, text)}
        for record, text in pairs
    )
    names = list({name.casefold(): name for name in reversed(columns)}.values())[::-1]
    if wanted in columns:
        return wanted
    if (place := find_field(names, wanted or "label")) is not None:
        return names[place]
    values = {name: Counter(filter(None, map(str, columns[name]))) for name in names}
    recurring = [name for name in names if 1 < len(values[name]) <= max(values[name].total() / 2, 2)]
    usual = [name for name in names if name.rpartition(".")[2].strip().casefold() in LABEL_NAMES]
    candidates = usual or recurring or names
    if not wanted and len(candidates) == 1:
        log.info("%s: taking the field %r as the label (--label-field names another).", source, candidates[0])
        return candidates[0]
    cause = (
        f"no single field is called {wanted or 'label'!r}; the candidates are {listed(names if wanted else candidates)}"
    )
    raise FormatError(source, cause, "Name the one that holds the label with --label-field.")


def _is_the_text(value: object, text: str) -> bool:
    return isinstance(value, str) and (value == text or value.replace("\r\n", "\n").replace("\r", "\n") == text)


def label_key(label: str) -> str:
    """The same for two spellings of one label. pandas writes 1 as 1.0 once a column has a gap."""
    whole = _WHOLE_FLOAT.fullmatch(label)
    return whole[1] if whole else plain_name(label)


def _cleaned(rows: list[tuple[bytes, str]], source: str, *, merge: bool = True) -> Labelled:
    """With `merge`, labels that differ only in their spelling are one."""
    if unlabelled := sum(not label for text, label in rows if text.strip()):
        log.warning("Left out %s without a label.", counted(unlabelled, "row"))
    if empty := sum(bool(label) for text, label in rows if not text.strip()):
        log.warning("Left out %s without a text.", counted(empty, "row"))
    rows = [(unify_line_ends(text).strip(b"\n"), label) for text, label in rows if label and text.strip()]
    if not rows:
        raise FormatError(source, "it holds no text with a label", "Check the file, --text-field and --label-field.")
    labels = [label for _, label in rows]
    return Labelled([as_text(text) for text, _ in rows], _in_one_spelling(labels) if merge else labels)


def _in_one_spelling(labels: list[str]) -> list[str]:
    """The most common, but 1 before 1.0."""
    spellings = [label for label, _ in Counter(labels).most_common()]
    usual: dict[str, str] = {}
    for label in sorted(spellings, key=lambda label: bool(_WHOLE_FLOAT.fullmatch(label))):
        usual.setdefault(label_key(label), label)
    chosen = {label: usual[label_key(label)] for label in spellings}
    if others := [label for label in spellings if chosen[label] != label]:
        log.warning("Spellings of one label count as one: %r is %r.", others[0], chosen[others[0]])
    return [chosen[label] for label in labels]
