"""Texts with labels: from tables and records, fastText's lines, a folder for each class, or a corpus for each."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Unpack

from workings.core.arguments import checks_arguments
from workings.core.errors import FormatError, UsageError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents.batches import Batch
from workings.documents.chunk import as_bytes, as_text, unify_line_ends
from workings.documents.class_folders import class_folders
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.fields import LABEL_NAMES, columns_of, find_field, flattened, listed
from workings.documents.frames import is_frame, plain_texts
from workings.documents.labels import Label as Label
from workings.documents.labels import Untyped, in_one_form, label_of
from workings.documents.labels import label_key as label_key
from workings.documents.labels import label_text as label_text
from workings.documents.sentences.abbreviations import GivenAbbreviations, StopLexicon
from workings.documents.sentences.splitter import split_sentences
from workings.documents.training import TrainingText
from workings.documents.values import is_missing

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+) ?")
LabelledData = Data | Mapping[str, Data]


class Labelled(NamedTuple):
    """Some `texts`, and their `labels` in the same order."""

    texts: list[str]
    labels: list[Any]

    @property
    def is_multi_label(self) -> bool:
        """Whether each text has a list of labels."""
        return bool(self.labels) and isinstance(self.labels[0], list)


class LabelledRows(NamedTuple):
    """`places` has for each text the records that it came from: the number of the part, and of the record in it."""

    texts: list[str]
    labels: list[Any]
    places: list[list[tuple[int, int]]]

    @property
    def is_multi_label(self) -> bool:
        """Whether each text has a list of labels."""
        return bool(self.labels) and isinstance(self.labels[0], list)


@checks_arguments
def read_labelled(
    data: LabelledData,
    labels: Iterable[object] | None = None,
    label_field: str | None = None,
    *,
    multi_label: bool | None = None,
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
    multi_label
        Whether a text can have several labels. By default the data shows that.
    **reading
        The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

    Examples
    --------
    >>> wk.read_labelled({"food": ["hot soup"], "weather": ["cold rain"]})
    Labelled(texts=['hot soup', 'cold rain'], labels=['food', 'weather'])
    """
    texts, found, _ = read_rows(data, labels, label_field, multi_label=multi_label, **reading)
    return Labelled(texts, found)


def read_rows(
    data: LabelledData,
    labels: Iterable[object] | None = None,
    label_field: str | None = None,
    *,
    multi_label: bool | None = None,
    **reading: Unpack[Reading],
) -> LabelledRows:
    """`read_labelled`, with the records that each text came from."""
    if isinstance(data, Corpus) and data.unit == "sentence":
        rows = read_rows(data._uncut(), labels, label_field, multi_label=multi_label, **reading)
        return _by_sentence(rows, data.abbreviations)
    if reading.get("unit") == "sentence" and not isinstance(data, Mapping):
        if isinstance(data, str | os.PathLike):
            return read_rows(Corpus(data, **reading), labels, label_field, multi_label=multi_label)
        uncut: Reading = {**reading, "unit": None, "abbreviations": None}
        rows = read_rows(data, labels, label_field, multi_label=multi_label, **uncut)
        return _by_sentence(rows, reading.get("abbreviations"))
    return _cleaned(*_read(data, labels, label_field, reading), multi_label)


def _read(
    data: Any, labels: Iterable[object] | None, label_field: str | None, reading: Reading
) -> tuple[list[tuple[int, bytes, Any]], str, bool]:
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
        return [(0, as_bytes(text), label) for text, label in zip(texts, given, strict=True)], "the texts given", False
    if isinstance(data, Mapping):
        parts = enumerate((label, TrainingText(corpus, "Reading", **reading)) for label, corpus in data.items())
        rows = [(n, text, label) for n, (label, part) in parts for chunk in part for text in chunk.documents()]
        return rows, "the classes given", False
    corpus = Corpus.of(data, **reading)
    if classes := class_folders(corpus, label_field):
        files = corpus._with_parts(corpus.parts, unit=corpus.unit or "file")._chunks_by_part(
            unwrap=False, task="Reading"
        )
        return [(n, text, classes[n]) for n, chunk in files for text in chunk.documents()], corpus.name, True
    rows = []
    for n, part in enumerate(corpus.parts):
        one = corpus._with_parts([part])
        one.expects_fields = True
        rows += [(n, *row) for row in _labelled_rows(list(one.batches("Reading")), one.name, label_field)]
    return rows, corpus.name, True


def _by_sentence(rows: LabelledRows, abbreviations: GivenAbbreviations | None) -> LabelledRows:
    """Each sentence takes the label of its text."""
    lexicon, found = StopLexicon().with_given(abbreviations), LabelledRows([], [], [])
    for text, label, places in zip(*rows, strict=True):
        for sentence in split_sentences(text, lexicon):
            found.texts.append(sentence.on_one_line())
            found.labels.append(label)
            found.places.append(places)
    return found


def _labelled_rows(batches: list[Batch], source: str, wanted: str | None) -> list[tuple[bytes, Any]]:
    texts = [text for batch in batches for text in batch.texts.texts()]
    if all(batch.format == "text" for batch in batches):
        found = [_FASTTEXT_LABEL.findall(text) for text in texts]
        if not any(found):
            cure = (
                "Give a table with a column of labels, lines with __label__NAME, a folder for each class, or --class."
            )
            raise FormatError(source, "it has no labels", cure)
        return [(as_bytes(_FASTTEXT_LABEL.sub("", t).strip()), f or None) for t, f in zip(texts, found, strict=True)]
    records = [flattened(record) for batch in batches for record in batch.records()]
    field = _label_field(records, texts, source, wanted) if records else ""
    cells = [_value(record, field) for record in records]
    if hasattr(batches[0], "dialect"):
        cells = [Untyped(cell or "") for cell in cells]
    return list(zip(map(as_bytes, texts), cells, strict=True))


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


def _cleaned(rows: list[tuple[int, bytes, Any]], source: str, merge: bool, multi_label: bool | None) -> LabelledRows:
    seen: Counter[int] = Counter()
    found = LabelledRows([], [], [])
    is_multi = multi_label or any(isinstance(cell, list | tuple | set) and len(set(cell)) > 1 for *_, cell in rows)
    unlabelled = empty = 0
    for part, text, cell in rows:
        seen[part] += 1
        is_list = isinstance(cell, list | tuple | set)
        items = cell if is_list else re.split("[,;|]", cell) if multi_label and isinstance(cell, str) else [cell]
        labels = [label for label in map(label_of, items) if label is not None]
        if not (labels or (is_multi and is_list)):
            unlabelled += bool(text.strip())
        elif not text.strip():
            empty += 1
        else:
            found.texts.append(as_text(unify_line_ends(text).strip(b"\n")))
            found.labels.append(labels)
            found.places.append([(part, seen[part] - 1)])
    if unlabelled:
        log.warning("Left out %s without a label.", counted(unlabelled, "row"))
    if empty:
        log.warning("Left out %s without a text.", counted(empty, "row"))
    if not found.texts:
        raise FormatError(source, "it holds no text with a label", "Check the file, --text-field and --label-field.")
    lists = in_one_form(found.labels, merge=merge)
    return found._replace(labels=lists if is_multi else [row[0] for row in lists])
