"""From a problem's fields to the texts of its form."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from workings.web.forms.texts import MisfitError, as_word, text_of
from workings.web.forms.widgets import Widget, widgets_of


def filled(kind: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    widgets = {widget.name: widget for widget in widgets_of(kind)}
    if fields.keys() - widgets.keys():
        raise MisfitError
    return {name: _typed(widgets[name], value) for name, value in fields.items() if value is not None}


def _typed(widget: Widget, value: Any) -> Any:
    if widget.control == "stack":
        return [_grid(widget, matrix) for matrix in _items(value)]
    if widget.control == "grid":
        return _grid(widget, value)
    if widget.layout == "words":
        words = value.split() if isinstance(value, str) else _items(value)
        return " ".join(as_word(word if isinstance(word, str) else text_of(word, "text")) for word in words)
    if widget.layout == "lines":
        return "\n".join(text_of(line, widget.cell) for line in _items(value))
    return text_of(value, widget.cell)


def _grid(widget: Widget, value: Any) -> dict[str, Any]:
    names, columns, rows = _laid_out(widget, value)
    width = max(1, len(columns), len(widget.columns), *map(len, rows))
    texts = [["" if item is None else text_of(item, widget.cell) for item in row] for row in rows or [[]]]
    return {
        "rows": _padded(names, len(texts)),
        "columns": _padded(columns, width),
        "cells": [_padded(row, width) for row in texts],
    }


def _laid_out(widget: Widget, value: Any) -> tuple[list[str], list[str], Sequence[Sequence[Any]]]:
    """The names of the rows and of the columns, and the rows."""
    if widget.layout == "vector":
        return [], [], [_items(value)]
    if widget.layout == "matrix":
        return [], [], [_items(row) for row in _items(value)]
    if widget.layout == "records":
        return [], [], [[_table(row).get(key) for key in widget.columns] for row in _items(value)]
    table = _table(value)
    if widget.layout == "pairs":
        return list(table), [], [[item] for item in table.values()]
    if widget.layout == "named rows":
        return list(table), [], [_items(row) for row in table.values()]
    if widget.layout == "groups":
        pairs = [(name, item) for name, group in table.items() for item in _items(group) or [None]]
        return [name for name, _ in pairs], [], [[item] for _, item in pairs]
    rows = [_table(row) for row in table.values()]
    columns = _in_common_order(rows)
    return list(table), columns, [[row.get(column) for column in columns] for row in rows]


def _in_common_order(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """Each row keeps its order where it can, as the order breaks ties."""
    columns: list[str] = []
    for row in rows:
        position = len(columns)
        for name in reversed(list(row)):
            if name not in columns:
                columns.insert(position, name)
            position = columns.index(name)
    return columns


def _padded(texts: list[str], length: int) -> list[str]:
    return texts + [""] * (length - len(texts))


def _items(value: Any) -> Sequence[Any]:
    if not isinstance(value, list | tuple):
        raise MisfitError
    return value


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise MisfitError
    return {str(key): item for key, item in value.items()}
