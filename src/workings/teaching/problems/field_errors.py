"""Errors in a problem's fields, in a teacher's terms and at their place in the file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError

from workings.core.errors import FormatError, UsageError, WorkingsError
from workings.documents.toml.places import Entry, Path, Span, entries_of, line_number, marked
from workings.documents.toml.reading import TomlText
from workings.documents.toml.slips import Slip
from workings.explain.values import printable
from workings.teaching.problems.conventions import Conventions

# By pydantic's name for an error: the cause, and the cure.
_WRONG_TYPES = {
    "list_type": ("it must be a list", 'Put its items in square brackets, as in [1, 2] or ["a b", "c"].'),
    "tuple_type": ("it must be a list", "Put its items in square brackets, as in [1, 2]."),
    "dict_type": ("it must be a table", "Give each entry a name, as in {a = 1, b = 2}."),
    "string_type": ("it must be one text", 'Put it in quotes, as in "text".'),
    "int_from_float": ("it must be a whole number", "Leave out the decimals."),
    "int_parsing": ("it must be a whole number", "Give only digits, without quotes."),
    "bool_parsing": ("it must be true or false", "Give one of them, without quotes."),
}
_NAMED_FIELD = re.compile(r"([\w-]+(?:\.[^\s:,]+)*)(?:(?:, \w+)*: |,? )")
_PLACEHOLDER = re.compile(r"\{[^{}]+\}")


def plain_key(key: object) -> str:
    return str(key).lower().replace("-", "_")


@dataclass(frozen=True)
class Origin:
    """Where some fields come from. A mapping has no text."""

    name: str
    toml: TomlText | None = None

    def error(self, path: Path, cause: str, cure: str, *, at_key: bool = False) -> FormatError:
        entry = self._entry(path)
        if not self.toml or not entry:
            return FormatError(self.name, cause, cure)
        return self.toml.error(Slip(entry.key if at_key else entry.value, cause, cure))

    def located(self, error: WorkingsError) -> WorkingsError:
        """An error that opens with the name of a field, or of an entry such as emission.N.fish, is given its line."""
        field = _NAMED_FIELD.match(error.cause)
        entry = self._entry(tuple(field[1].split("."))) if field else None
        if type(error) is not UsageError or not self.toml or not entry:
            return error
        span, text = entry.value if " cannot be " in error.cause else entry.key, self.toml.text
        if placeholder := _PLACEHOLDER.search(error.cause):
            start = text.find(placeholder[0])
            span = Span(start, start + len(placeholder[0])) if start >= 0 else span
        cause = f"{self.name}, line {line_number(text, span.start)}: {error.cause}"
        return UsageError(cause, f"{marked(text, span)}\n{error.cure}")

    def validated(self, model: Any, fields: Mapping[str, Any]) -> Any:
        try:
            return model.model_validate(fields)
        except ValidationError as failure:
            errors = failure.errors()
        # A misspelt name also leaves a field missing. Of a union's complaints, the deepest is about what was meant.
        first = min(errors, key=lambda error: error["type"] != "extra_forbidden")
        rivals = (error for error in errors if error["loc"][:1] == first["loc"][:1])
        error = max([first, *rivals], key=lambda error: len(_path_in(fields, error["loc"])))
        path, cause = _path_in(fields, error["loc"]), error["msg"].removeprefix("Value error, ")
        if "kind" in fields:
            cure = f"`workings solve --example {fields['kind']}` prints one to edit."
        else:
            cure = f"The conventions are: {', '.join(Conventions.model_fields)}."
        if error["type"] == "extra_forbidden":
            close = get_close_matches(str(path[-1]), [*model.model_fields, *Conventions.model_fields], 1)
            cure = "".join(f"Did you mean {word}? " for word in close) + cure
            raise self.error(path, f"{_dotted(path)}: there is no such field", cure, at_key=True)
        if error["type"] == "missing":
            raise self._missing(model, (*path, error["loc"][-1]), cure)
        cause, cure = _WRONG_TYPES.get(error["type"], (cause[:1].lower() + cause[1:], cure))
        if stray := self.stray(path[-1], model.model_fields) if len(path) > 1 else None:
            raise stray
        raise self.error(path, f"{_dotted(path)}: {cause}" if path else cause, cure)

    def stray(self, name: str | int, known: Mapping[str, Any]) -> FormatError | None:
        """A field that was typed below a [header] has become an entry of that table."""
        if not self.toml or name not in known:
            return None
        entries = entries_of(self.toml.text)
        for path, entry in entries.items():
            is_under_header = self.toml.text[entries[path[:-1]].key.start] == "[" if path[1:] else False
            if is_under_header and path[-1] == name and isinstance(path[-2], str):
                cause = f"{name}: it stands below [{_dotted(path[:-1])}], and so has become part of that table"
                return self.toml.error(Slip(entry.key, cause, "Move it above the first line in square brackets."))
        return None

    def _missing(self, model: type[BaseModel], path: Path, cure: str) -> FormatError:
        if stray := self.stray(path[-1], model.model_fields):
            return stray
        field = model.model_fields.get(str(path[0])) if len(path) == 1 else None
        if field and field.description:
            cure = f"Add a line {path[0]} = … ({field.description}). {cure}"
        return self.error(path[:-1], f"{_dotted(path)}: field required", cure)

    def _entry(self, path: Path) -> Entry | None:
        """That of the longest start of the path which the text has. A convention may stand in its table or outside."""
        if not self.toml:
            return None
        entries = {_plain_path(typed): entry for typed, entry in entries_of(self.toml.text).items()}
        path = _plain_path(path)
        return next((entries[path[:end]] for end in range(len(path), 0, -1) if path[:end] in entries), None)


def _plain_path(path: Path) -> Path:
    if path[1:] and plain_key(path[0]) == "conventions":
        path = path[1:]
    return (plain_key(path[0]), *path[1:]) if path else ()


def _path_in(value: Any, location: Path) -> Path:
    """Without the names that pydantic adds for the members of a union."""
    path = []
    for part in location:
        is_index = isinstance(value, list | tuple) and isinstance(part, int) and part < len(value)
        if is_index or (isinstance(value, Mapping) and part in value):
            path.append(part)
            value = value[part]
    return tuple(path)


def _dotted(path: Path) -> str:
    return printable(".".join(str(part + 1 if isinstance(part, int) else part) for part in path))
