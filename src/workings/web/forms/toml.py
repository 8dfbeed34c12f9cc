"""Between a form and its TOML."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter

from workings.core.errors import WorkingsError
from workings.documents.toml.reading import TomlText
from workings.teaching.catalog import KINDS
from workings.teaching.problems.field_errors import plain_key
from workings.teaching.problems.problem import Problem
from workings.teaching.problems.reading import read_problem
from workings.web.forms.filling import filled
from workings.web.forms.reading import Reading, Typed
from workings.web.forms.texts import MisfitError, text_of

_VALUES = TypeAdapter(dict[str, Typed])


def toml_of(fields: Mapping[str, Any]) -> str:
    lines = []
    for name, value in fields.items():
        if isinstance(value, dict):
            lines += [f"{name}.{_key(key)} = {_inline(row)}" for key, row in value.items()]
        elif isinstance(value, list) and isinstance(value[0], dict | list):
            lines += [f"{name} = [", *(f"    {_inline(row)}," for row in value), "]"]
        elif isinstance(value, str) and "\n" in value:
            text = "\n".join(_quoted(line)[1:-1] for line in value.split("\n"))
            lines.append(f'{name} = """\n{text}"""')
        else:
            lines.append(f"{name} = {_inline(value)}")
    return "\n".join(lines) + "\n"


def form_of(text: str) -> dict[str, Any] | None:
    """Its `kind` and `values`. None if a form would lose some of the text's problem."""
    try:
        problem = read_problem(text + "\n")
    except WorkingsError:
        return _unfinished_form(text)
    for fields in (_fields_in(text), _settled_fields(problem)):
        with suppress(MisfitError, WorkingsError):
            values = filled(problem.kind, {name: value for name, value in fields.items() if name != "kind"})
            again = read_problem(Reading(problem.kind, _VALUES.validate_python(values)).fields)
            if vars(again) == vars(problem):
                return {"kind": problem.kind, "values": values}
    return None


def _unfinished_form(text: str) -> dict[str, Any] | None:
    """The form can show a slip too, if each field has the right shape."""
    with suppress(MisfitError, WorkingsError):
        fields = _fields_in(text)
        if (kind := str(fields.pop("kind", ""))) in KINDS:
            return {"kind": kind, "values": filled(kind, fields)}
    return None


def _fields_in(text: str) -> dict[str, Any]:
    fields = {plain_key(key): value for key, value in TomlText("the problem", text + "\n").parse().items()}
    conventions = fields.pop("conventions") if isinstance(fields.get("conventions"), dict) else {}
    return {plain_key(key): value for key, value in conventions.items()} | fields


def _settled_fields(problem: Problem) -> dict[str, Any]:
    """In the one shape that the kind declares, of the several that it reads."""
    models = (problem, problem.conventions)
    given = {name: getattr(model, name) for model in models for name in model.model_fields_set}
    return {name: value for name, value in given.items() if name != "conventions"}


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _quoted(key)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, Decimal):
        return text_of(value, "number")
    return _quoted(value) if isinstance(value, str) else json.dumps(value)
