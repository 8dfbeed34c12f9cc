"""Which fields of a table hold the labels, and the labels of each row."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from workings.core.errors import FormatError
from workings.core.progress import log
from workings.documents.fields import LABEL_NAMES, find_field, find_fields, listed, missing_field, plain_name
from workings.documents.label_cells import Cell, as_lists, items_of, read_cells
from workings.documents.label_columns import matrix_columns, read_marks, stray_mark, without_parent
from workings.documents.label_tables import Table
from workings.documents.repeated_texts import identifies, is_id_name

_PLURAL_NAMES = ("tags", "topics", "categories", "classes", "targets", "intents", "genres", "emotions", "themes")
_ABOUT_A_RECORD = re.compile(r"(.*[ _.])?(split|fold|source|channel|author|user|date|time|timestamp|created|at|year)")
_ITEM = re.compile(r"""[^,;|'"\[\]\n]+""")
_DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}\b")
_FEWEST_TO_JUDGE_BY, _MOST_LISTED = 10, 20


def label_fields(table: Table, wanted: str | None, multi_label: bool | None) -> list[str]:
    """One field; or several, each of which stands for a label or holds one."""
    if table.has_only_labels:
        return list(table.columns)
    if wanted:
        return _named(table, wanted)
    names = [name for name, values in table.columns.items() if _holds_more_than_the_text(values, table.texts)]
    if (place := find_field(names, "label")) is not None:
        return [names[place]]
    candidates = [name for name in names if _own_name(name) in LABEL_NAMES]
    if multi_label and candidates and set(candidates) < set(_columns_of_marks(table, names, multi_label)):
        candidates = []  # one of many labels may be called "class"
    if not candidates:
        _refuse_labels_as_text(table)
        recurring = [name for name in names if _recurs(Counter(filter(None, map(_text, table.columns[name]))))]
        candidates = _lists_of_labels(table, names, recurring, multi_label)
        if not candidates and (marked := _column_for_each_label(table, names, recurring, multi_label)):
            notice = "%s: taking the columns %s as the labels (--label-field names others)."
            log.info(notice, table.source, listed(marked) + (" and more" if len(marked) > _MOST_LISTED else ""))
            return marked
        candidates = candidates or _but_ids(table, recurring) or recurring or names
    if len(candidates) != 1:
        raise _no_label_field(table, "label", candidates)
    log.info("%s: taking the field %r as the label (--label-field names another).", table.source, candidates[0])
    return candidates


def cells_in(table: Table, names: Sequence[str], multi_label: bool | None) -> list[Cell]:
    if table.known_cells is not None:
        return table.known_cells
    if not names:
        return [None] * table.size
    if len(names) == 1 and not (multi_label and _stands_for_one_label(table, names[0])):
        values = as_lists(table.cells(names[0]), may_be_several=multi_label is not False)
        matrix = matrix_columns(values)
        return read_marks(matrix, table.source) if matrix else read_cells(values, table.source, multi_label)
    marks = {name: table.marks(name) for name in names}
    if not any(column.is_column_of_marks for column in marks.values()):
        return _one_label_in_each(table, names, multi_label)
    for name, column in marks.items():
        if column.strays:
            raise stray_mark(table.source, name, table.columns[name][column.strays[0]], table.line(column.strays[0]))
    labels = map(table.label_named, names if table.is_untyped else without_parent(names))
    return read_marks(dict(zip(labels, marks.values(), strict=True)), table.source)


def _refuse_labels_as_text(table: Table) -> None:
    """In a table without texts, the labels are the nearest thing to prose."""
    for name in table.text_fields:
        if _own_name(name) in ("label", "labels"):
            cure = "Add a column of texts, or name both columns with --text-field and --label-field."
            raise FormatError(table.source, f"the field {name!r} would be the text, and none the label", cure)


def _stands_for_one_label(table: Table, name: str) -> bool:
    """A small test set may have marks in only one of its columns."""
    is_named_as_labels_are = table.has_only_labels or _own_name(name) in (*LABEL_NAMES, *_PLURAL_NAMES)
    return not is_named_as_labels_are and not table.marks(name).strays


def _one_label_in_each(table: Table, names: Sequence[str], multi_label: bool | None) -> list[Cell]:
    """As in the columns topic_1 and topic_2."""
    values = as_lists([value for name in names for value in table.cells(name)], may_be_several=True)
    cells, rows = read_cells(values, table.source, multi_label or False), table.size
    return [[label for cell in cells[row::rows] for label in cell or ()] or None for row in range(rows)]


def _named(table: Table, wanted: str) -> list[str]:
    names = list(table.columns)
    if places := find_fields(names, wanted):
        return [names[place] for place in places]
    if inner := [name for name in names if plain_name(name).startswith(f"{plain_name(wanted)}.")]:
        return inner
    missing = missing_field(names, wanted)
    if find_field(table.text_fields, missing) is not None:
        cure = "Name different fields with --text-field and --label-field."
        raise FormatError(table.source, f"the field {missing!r} is read as the text, so it cannot be the label", cure)
    raise _no_label_field(table, missing, names)


def _no_label_field(table: Table, wanted: str, candidates: Sequence[str]) -> FormatError:
    cause = f"no single field is called {wanted!r}; the candidates are {listed(candidates)}"
    return FormatError(table.source, cause, "Name the one that holds the label with --label-field, or several.")


def _lists_of_labels(table: Table, names: list[str], recurring: list[str], multi_label: bool | None) -> list[str]:
    """A field such as `tags`, unless it stands beside one that could as well be the label."""
    plural = [name for name in names if _own_name(name) in _PLURAL_NAMES and _has_recurring_items(table.columns[name])]
    if not plural and (multi_label or not _but_ids(table, recurring)):
        if _columns_of_marks(table, names, multi_label):
            return []
        several = [name for name in names if _has_several_items(table.columns[name], is_parted=bool(multi_label))]
        several = [name for name in several if not _is_about_the_record(table, name)]
        return [name for name in several if _has_recurring_items(table.columns[name])]
    if not plural or multi_label:
        return plural
    others = [name for name in recurring if name not in plural and not _is_about_the_record(table, name)]
    flags = [name for name in others if table.marks(name).is_column_of_marks]
    return plural if not others or (others == flags and (len(flags) > 1 or plural[0] in recurring)) else []


def _column_for_each_label(table: Table, names: list[str], recurring: list[str], multi_label: bool | None) -> list[str]:
    inner = [name for name in names if _own_name(name.rpartition(".")[0]) in (*LABEL_NAMES, *_PLURAL_NAMES)]
    if marked := _columns_of_marks(table, inner, multi_label):
        return marked
    if not (marked := _columns_of_marks(table, names, multi_label)):
        return []
    rivals = [
        name for name in _but_ids(table, recurring) if name not in marked and not _holds_dates(table.columns[name])
    ]
    if len(marked) > 2:
        rivals = [name for name in rivals if not _is_about_the_record(table, name)]
    if multi_label:
        rivals = [name for name in rivals if _has_several_items(table.columns[name], is_parted=True)]
    if rivals:
        cause = f"the label could be in {listed(rivals)}, or there could be a column for each label: {listed(marked)}"
        cure = f"Name the one or the others, as in --label-field {','.join(marked[:_MOST_LISTED])}."
        raise FormatError(table.source, cause, cure)
    return marked


def _columns_of_marks(table: Table, names: Sequence[str], multi_label: bool | None) -> list[str]:
    """None, unless at least two of them tell rows apart."""
    is_short = len(table.texts) < _FEWEST_TO_JUDGE_BY
    marks = {name: table.marks(name) for name in (_but_ids(table, names) if is_short else names)}
    marks = {name: column for name, column in marks.items() if column.is_column_of_marks}
    if not is_short:  # a column such as `checked`, which is 1 throughout
        marks = {name: column for name, column in marks.items() if column.ones < len(table.texts)}
    varying = [column for column in marks.values() if column.varies]
    # One column of 0 and 1 is the label, whatever has been ticked beside it.
    is_one_label = len(varying) < 2 or sum(column.zeros > 0 for column in varying) == 1 == len(varying) - 1
    return [] if len(marks) < 2 or (is_one_label and not multi_label) else list(marks)


def _but_ids(table: Table, names: Sequence[str]) -> list[str]:
    return [name for name in names if not (is_id_name(name) and identifies(table.columns[name], table.texts))]


def _is_about_the_record(table: Table, name: str) -> bool:
    return is_id_name(name) or bool(_ABOUT_A_RECORD.fullmatch(plain_name(name))) or _holds_dates(table.columns[name])


def _holds_dates(values: Sequence[Any]) -> bool:
    return all(map(_DATE.match, filter(None, map(_text, values))))


def _own_name(path: str) -> str:
    return path.rpartition(".")[2].strip().casefold()


def _text(value: object) -> str:
    return "" if value is None else str(value)


def _recurs(counts: Counter[str]) -> bool:
    return 1 < len(counts) <= max(counts.total() / 2, 2)


def _has_several_items(values: Sequence[Any], *, is_parted: bool) -> bool:
    if any(items_of(value) for value in as_lists(values, may_be_several=True)):
        return True
    texts = [value for value in values if isinstance(value, str)] if is_parted else []
    return any(re.search("[,;|]", text) for text in texts)


def _has_recurring_items(values: Sequence[Any]) -> bool:
    """In lists, or in cells that are parted by commas or the like."""
    counts = Counter(filter(None, (item.strip() for value in values for item in _ITEM.findall(_text(value)))))
    return 3 * len(counts) <= 2 * counts.total() > 0


def _holds_more_than_the_text(values: Sequence[Any], texts: Sequence[str]) -> bool:
    def is_the_text(value: object, text: str) -> bool:
        return isinstance(value, str) and (value == text or value.replace("\r\n", "\n").replace("\r", "\n") == text)

    return any(value is not None and not is_the_text(value, text) for value, text in zip(values, texts, strict=True))
