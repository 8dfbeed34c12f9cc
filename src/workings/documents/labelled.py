"""Texts with labels: from tables and records, fastText's lines, a folder for each class, or a corpus for each."""

import os
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from workings.core.arguments import checks_arguments, require_type
from workings.core.errors import FormatError, UsageError
from workings.core.progress import log
from workings.core.sizes import counted
from workings.documents import label_tables, repeated_texts
from workings.documents.chunk import as_bytes, as_text, unify_line_ends
from workings.documents.class_folders import class_folders
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.fields import TextField, as_typed, text_fields
from workings.documents.frames import frame_text_fields, is_frame, plain_texts
from workings.documents.label_cells import Cell
from workings.documents.label_fields import cells_in, label_fields
from workings.documents.label_tables import Table
from workings.documents.labels import Label as Label
from workings.documents.labels import in_one_form, label_of
from workings.documents.labels import label_key as label_key
from workings.documents.labels import label_text as label_text
from workings.documents.repeated_texts import About, Row
from workings.documents.sentences.abbreviations import GivenAbbreviations, StopLexicon
from workings.documents.sentences.splitter import split_sentences
from workings.documents.training import TrainingText

LabelledData = Data | Mapping[Any, Data] | Iterable[Mapping[str, Any]]
Place = tuple[int, int]


class _Pair(NamedTuple):
    texts: list[str]
    labels: list[Any]


class _Triple(NamedTuple):
    texts: list[str]
    labels: list[Any]
    places: list[list[Place]]


class _Description:
    """What is known beside the items of the tuple, which callers unpack."""

    labels: list[Any]
    text_fields: tuple[str, ...] = ()

    @property
    def is_multi_label(self) -> bool:
        """Whether each text has a list of labels."""
        return bool(self.labels) and isinstance(self.labels[0], list)

    def _from_fields(self, names: Sequence[str]) -> Self:
        self.text_fields = tuple(names)
        return self


class Labelled(_Pair, _Description):
    """Some `texts`, and their `labels` in the same order: one for each text, or a list for each.

    `text_fields` has the names of the fields that the texts were taken from, if they came from records.
    """


class LabelledRows(_Triple, _Description):
    """`places` has for each text the records that it came from: the number of the part, and of the record in it."""


@checks_arguments
def read_labelled(
    data: LabelledData,
    labels: Iterable[object] | None = None,
    label_field: TextField | None = None,
    *,
    multi_label: bool | None = None,
    **reading: Unpack[Reading],
) -> Labelled:
    """Give the texts and labels that a classifier's training would see. Rows that lack either are left out.

    Parameters
    ----------
    data
        A labelled file, folder, data frame or list of dicts; a mapping from labels to corpora; or, with `labels`,
        texts.
    labels
        For each text a label or a list of them; or a matrix or frame of 0 and 1, with a column for each label.
        Integers and booleans keep their type, if all labels have it.
    label_field
        The field that holds the label, such as `meta.topic`; several, such as `food,price`, that are each a column of
        0 and 1; or a level of folders. By default it is found.
    multi_label
        Whether each text has a list of labels. If true, a cell such as `food,price` is split; if false, it is one
        label. By default the shape of the data decides, and such a cell is an error.
    **reading
        The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

    Examples
    --------
    >>> wk.read_labelled({"food": ["hot soup"], "weather": ["cold rain"]})
    Labelled(texts=['hot soup', 'cold rain'], labels=['food', 'weather'])
    >>> wk.read_labelled(["dear soup", "hot soup"], ["food;price", "food"], multi_label=True).labels
    [['food', 'price'], ['food']]
    """
    rows = read_rows(data, labels, label_field, multi_label=multi_label, **reading)
    return Labelled(rows.texts, rows.labels)._from_fields(rows.text_fields)


def read_rows(
    data: LabelledData,
    labels: Iterable[object] | None = None,
    label_field: TextField | None = None,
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
    multi_label = bool(multi_label) if isinstance(multi_label, np.bool_) else multi_label
    require_type(bool, multi_label=multi_label)
    return _of_any(data, labels, as_typed(label_field), multi_label, reading)


def _of_any(
    data: Any, labels: Any, label_field: str | None, multi_label: bool | None, reading: Reading
) -> LabelledRows:
    if labels is None and isinstance(data, tuple) and len(data) == 2 and not _is_one_item(data[0]):
        data, labels = data
    if labels is not None:
        return _of_given(data, labels, multi_label, reading)
    if isinstance(data, Mapping):
        return _of_classes(data, multi_label, reading)
    if isinstance(data, Iterator) or (hasattr(data, "column_names") and not is_frame(data)):
        data = list(data)
    if is_frame(data):
        table = label_tables.of_frame(data, reading.get("text_field"))
    elif isinstance(data, list | tuple) and data and all(isinstance(record, Mapping) for record in data):
        table = label_tables.of_records(data, reading.get("text_field"))
    else:
        return _of_corpus(Corpus.of(data, **reading), label_field, multi_label)
    gathered = _Gathered(table.source, multi_label)
    gathered.add_table(table, label_field, _places(0, len(table.texts)))
    return gathered.finished(merge_spellings=False)


def labels_alone(labels: Iterable[object], multi_label: bool | None = None) -> list[Any]:
    """For the rows of a matrix. They take the forms that the labels of texts take. One that is missing is left out."""
    table = label_tables.of_labels(labels)
    cells = [cell for cell in cells_in(table, list(table.columns), multi_label) if cell is not None]
    rows = in_one_form(cells, merge=False)
    if multi_label is False and (several := [row for row in rows if len(row) > 1]):
        raise _several_labels(table.source, several[0], None)
    is_multi_label = any(len(row) != 1 for row in rows) if multi_label is None else multi_label
    return rows if is_multi_label else [row[0] for row in rows if row]


def _is_one_item(item: object) -> bool:
    """Rather than the texts of a pair of texts and labels."""
    return isinstance(item, str | os.PathLike | Mapping)


def _places(part: int, count: int) -> list[Place]:
    return [(part, record) for record in range(count)]


def _of_given(data: Any, labels: Iterable[object], multi_label: bool | None, reading: Reading) -> LabelledRows:
    if isinstance(data, str | os.PathLike | Corpus):
        corpus = Corpus.of(data, **reading)
        corpus._refuse_limit()
        texts, places = _texts_by_part(corpus, None)
        fields: Sequence[str] = text_fields(corpus.text_field)
    else:
        fields = (
            frame_text_fields(data, reading.get("text_field"))
            if is_frame(data)
            else text_fields(reading.get("text_field"))
        )
        texts = label_tables.checked_texts(plain_texts(data, reading.get("text_field")))
        places = _places(0, len(texts))
    table = label_tables.of_labels(labels)
    if len(texts) != table.size:
        cause = f"there are {len(texts):,} texts and {table.size:,} labels"
        raise UsageError(cause, "Give each text one label, or one list of labels.")
    table.texts, table.text_fields = texts, fields
    gathered = _Gathered("the texts given", multi_label)
    gathered.add_table(table, None, places)
    return gathered.finished(merge_spellings=False)


def _of_classes(classes: Mapping[Any, Data], multi_label: bool | None, reading: Reading) -> LabelledRows:
    # Corpora that overlap are no sign of several labels.
    gathered = _Gathered("the classes given", multi_label or False, text_fields=text_fields(reading.get("text_field")))
    for part, (name, corpus) in enumerate(classes.items()):
        texts = [text for chunk in TrainingText(corpus, "Reading", **reading) for text in chunk.texts()]
        for text, place in zip(texts, _places(part, len(texts)), strict=True):
            gathered.add(text, _cell_of(name), place, About())
    return gathered.finished(merge_spellings=False)


def _of_corpus(corpus: Corpus, label_field: str | None, multi_label: bool | None) -> LabelledRows:
    gathered = _Gathered(corpus.name, multi_label)
    if classes := class_folders(corpus, label_field):
        files = corpus._with_parts(corpus.parts, unit=corpus.unit or "file")
        for text, place in zip(*_texts_by_part(files, "Reading"), strict=True):
            gathered.add(text, _cell_of(classes[place[0]]), place, About())
        return gathered.finished(merge_spellings=True)
    for number, part in enumerate(corpus.parts):
        one = corpus._with_parts([part])
        one.expects_fields = True
        table = label_tables.of_batches(list(one.batches("Reading")), one.name)
        if table.texts:
            gathered.add_table(table, label_field, _places(number, len(table.texts)))
    return gathered.finished(merge_spellings=True)


def _texts_by_part(corpus: Corpus, task: str | None) -> tuple[list[str], list[Place]]:
    parts: dict[int, list[str]] = {}
    for part, chunk in corpus._chunks_by_part(unwrap=False, task=task):
        parts.setdefault(part, []).extend(chunk.texts())
    places = [place for part, texts in parts.items() for place in _places(part, len(texts))]
    return [text for texts in parts.values() for text in texts], places


def _cell_of(name: object) -> Cell:
    return None if (label := label_of(name)) is None else [label]


def _several_labels(source: str, labels: Sequence[Label], line: int | None) -> FormatError:
    cause = f"a text has several labels, {labels[0]!r} and {labels[1]!r}, where each is to have one"
    return FormatError(source, cause, "Give each text one label, or train with --multi-label.", line)


@dataclass
class _Gathered:
    """The rows of all parts of the data, and how many were left out."""

    source: str
    multi_label: bool | None
    rows: list[Row] = field(default_factory=list)
    unlabelled: int = 0
    empty: int = 0
    text_fields: tuple[str, ...] = ()

    def add_table(self, table: Table, label_field: str | None, places: Sequence[Place]) -> None:
        names = label_fields(table, label_field, self.multi_label)
        cells = cells_in(table, names, self.multi_label)
        about = repeated_texts.about_records(table, names)
        texts = repeated_texts.with_texts_repeated(table.texts, about)
        self.text_fields = self.text_fields or tuple(table.text_fields)
        for row, cell in enumerate(cells):
            if self.multi_label is False and cell and len(cell) > 1 and len(set(map(label_key, cell))) > 1:
                raise _several_labels(table.source, list(dict.fromkeys(cell)), table.line(row))
            self.add(texts[row], cell, places[row], about[row])

    def add(self, text: str, cell: Cell, place: Place, about: About) -> None:
        has_text = bool(text.strip(string.whitespace))
        if cell is None or (self.multi_label is False and not cell):
            self.unlabelled += has_text
        elif has_text:
            plain = as_text(unify_line_ends(as_bytes(text))) if "\r" in text else text
            self.rows.append(Row(plain.strip("\n"), cell, [place], about))
        else:
            self.empty += bool(cell)

    def finished(self, *, merge_spellings: bool) -> LabelledRows:
        rows = self.rows
        if rows and self.multi_label is not False and all(len(row.labels) == 1 for row in rows):
            rows = repeated_texts.merged_rows(rows, self.source, self.multi_label)
        labels = in_one_form((row.labels for row in rows), merge=merge_spellings)
        is_multi_label = any(len(own) != 1 for own in labels) if self.multi_label is None else self.multi_label
        self._say_what_is_missing(labels, is_multi_label=is_multi_label)
        # With `multi_label`, a small test set may rightly have no label that applies.
        if not rows or not (any(labels) or self.multi_label):
            cure = "Check the file, --text-field and --label-field."
            raise FormatError(self.source, "it holds no text with a label", cure)
        found = labels if is_multi_label else [own[0] for own in labels]
        return LabelledRows([row.text for row in rows], found, [row.places for row in rows])._from_fields(
            self.text_fields
        )

    def _say_what_is_missing(self, labels: Sequence[list[Label]], *, is_multi_label: bool) -> None:
        if self.unlabelled:
            hint = " If no label applies to a text, give it [], or 0 in every column." if is_multi_label else ""
            log.warning("Left out %s without a label.%s", counted(self.unlabelled, "row"), hint)
        if self.empty:
            log.warning("Left out %s without a text.", counted(self.empty, "row"))
        if without := sum(not own for own in labels):
            hint = (
                "" if any(len(own) > 1 for own in labels) or self.multi_label else " --no-multi-label leaves them out."
            )
            log.info("Kept %s to which no label applies.%s", counted(without, "row"), hint)


def _by_sentence(rows: LabelledRows, abbreviations: GivenAbbreviations | None) -> LabelledRows:
    """Each sentence takes the label of its text."""
    lexicon, found = StopLexicon().with_given(abbreviations), LabelledRows([], [], [])
    for text, label, places in zip(*rows, strict=True):
        for sentence in split_sentences(text, lexicon):
            found.texts.append(sentence.on_one_line())
            found.labels.append(label)
            found.places.append(places)
    return found._from_fields(rows.text_fields)
