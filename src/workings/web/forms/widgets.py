"""From a kind's declaration to the widgets of its form."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from workings.core.exact import as_setting
from workings.teaching.catalog import class_of
from workings.teaching.problems.conventions import Conventions
from workings.teaching.problems.problem import Problem
from workings.web.forms import words


@dataclass(frozen=True)
class Widget:
    """`control` is what a page shows: a line, box, menu, grid or stack of grids.

    `layout` says how its texts make a value, and `cell` how one text does: as a number, text, flag or literal.
    """

    name: str
    label: str
    hint: str
    section: str
    is_required: bool
    usual: str
    shared_names: Mapping[str, str]
    first_row: int
    control: str
    layout: str = "one"
    cell: str = "text"
    choices: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)  # those that are fixed, with the kind of their cells
    has_row_names: bool = False
    has_column_names: bool = False


@cache
def widgets_of(kind: str) -> tuple[Widget, ...]:
    model = class_of(kind)
    sections = {name: "teacher" if name in Problem.model_fields else "own" for name in model.model_fields}
    if not model.takes_wording:
        sections["question"] = "own"
    names = [name for name in model.model_fields if name not in ("kind", "conventions")]
    widgets = [_widget(kind, name, model.model_fields[name], sections[name]) for name in names]
    for name, entry in Conventions.model_fields.items():
        section = "conventions" if name in (*model.uses, "reduce_fractions") else "unused"
        widgets.append(_widget(kind, name, entry, section))
    return tuple(widgets)


def label_of(kind: str, name: str) -> str:
    return str(_entry(words.LABELS, kind, name, name.replace("_", " ").capitalize()))


def _entry(table: Mapping[str, Any], kind: str, name: str, default: Any) -> Any:
    return table.get(f"{kind}.{name}", table.get(name, default))


def _widget(kind: str, name: str, entry: FieldInfo, section: str) -> Widget:
    hint = _entry(words.HINTS, kind, name, entry.description or "")
    choices = _entry(words.MENUS, kind, name, ())
    return Widget(
        name=name,
        label=label_of(kind, name),
        hint=re.sub(r"\b[a-z]+_[a-z]+\b", lambda found: label_of(kind, found[0]).lower(), hint),
        section=section,
        is_required=entry.is_required(),
        usual=_usual(entry.default),
        shared_names=_entry(words.SHARED_NAMES, kind, name, {}),
        first_row=_entry(words.FIRST_ROWS, kind, name, 1),
        **(_menu(choices) if choices else _shape(name, _bare(entry.annotation))),
    )


def _usual(default: Any) -> str:
    if isinstance(default, bool):
        return "yes" if default else "no"
    if isinstance(default, Fraction):
        return str(as_setting(default))
    return str(default) if isinstance(default, int | str) else ""


def _bare(annotation: Any) -> Any:
    """Without its limits, and without None."""
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    members = [member for member in get_args(annotation) if member is not NoneType]
    return _bare(members[0]) if _is_union(annotation) and len(members) == 1 else annotation


def _is_union(annotation: Any) -> bool:
    return get_origin(annotation) in (Union, UnionType)


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) in (list, tuple)


def _part(annotation: Any, position: int = 0) -> Any:
    return _bare(get_args(annotation)[position])


def _cell(annotation: Any) -> str:
    if _is_union(annotation):
        has_lists = any(_is_list(_bare(member)) for member in get_args(annotation))
        if not has_lists:
            return "number or blank"
        return "text or list" if _part(annotation) is str else "number or list"
    return {str: "text", bool: "flag", int: "number", Fraction: "number"}[annotation]


def _shape(name: str, annotation: Any) -> dict[str, Any]:
    if annotation is bool:
        return {"control": "menu", "choices": {"yes": True, "no": False}}
    if get_origin(annotation) is Literal:
        return _menu(get_args(annotation))
    if get_origin(annotation) is dict:
        return {"control": "grid", "has_row_names": True, **_named_rows(_part(annotation, 1))}
    if _is_list(annotation):
        return _list_shape(name, _part(annotation))
    is_long = name in words.LONG_TEXTS | words.SENTENCES
    return {"control": "box" if is_long else "line", "cell": _cell(annotation)}


def _menu(choices: Iterable[Any]) -> dict[str, Any]:
    return {"control": "menu", "choices": {str(choice): choice for choice in choices}}


def _named_rows(row: Any) -> dict[str, Any]:
    if get_origin(row) is dict:
        return {"layout": "table", "cell": _cell(_part(row, 1)), "has_column_names": True}
    if _is_list(row) and _part(row) is str:
        return {"layout": "groups", "columns": {"Text": "text"}}
    if _is_list(row):
        return {"layout": "named rows", "cell": _cell(_part(row))}
    heading = {str: "Text", int: "Count"}.get(row, "Value")
    return {"layout": "pairs", "cell": _cell(row), "columns": {heading: _cell(row)}}


def _list_shape(name: str, item: Any) -> dict[str, Any]:
    if isinstance(item, type) and issubclass(item, BaseModel):
        columns = {key: _cell(_bare(entry.annotation)) for key, entry in item.model_fields.items()}
        return {"control": "grid", "layout": "records", "columns": columns}
    if _is_list(item) and _is_list(_part(item)):
        return {"control": "stack", "layout": "matrix", "cell": _cell(_part(_part(item)))}
    if _is_list(item):
        cell = _cell(_part(item))
        columns = dict.fromkeys(words.HEADINGS.get(name, ()), cell)
        return {"control": "grid", "layout": "matrix", "cell": cell, "columns": columns}
    if name in words.LISTS_OF_LINES:
        return {"control": "box", "layout": "lines", "cell": _cell(item)}
    if item is str:
        return {"control": "line", "layout": "words"}
    return {"control": "grid", "layout": "vector", "cell": _cell(item)}
