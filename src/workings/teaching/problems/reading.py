"""Reading a problem and its course's conventions, from a file, a text or a mapping."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from workings.core.errors import FormatError, UsageError, require_choice
from workings.core.files import PathLike
from workings.core.progress import log
from workings.documents.toml.reading import TomlText
from workings.teaching import deck
from workings.teaching.catalog import KINDS, class_of
from workings.teaching.problems.conventions import Conventions
from workings.teaching.problems.field_errors import Origin, plain_key
from workings.teaching.problems.limits import MOST_VALUES, size_of
from workings.teaching.problems.problem import Problem

COURSE_FILE = "course.toml"
_LONGEST_FILE = 100_000

Source = PathLike | Mapping[str, Any]


def read_course(course: Source | None, beside: Source = "") -> dict[str, Any]:
    """By default, that in the course.toml beside a problem's file."""
    is_file = isinstance(beside, str | os.PathLike) and "\n" not in str(beside) and Path(beside).name
    if course is None and is_file and (path := Path(str(beside)).with_name(COURSE_FILE)).is_file():
        log.info("The conventions are from %s.", course := path)
    fields, origin = _fields_of(course or {}, "the course")
    if isinstance(fields.get("conventions"), Mapping):
        fields = _plain_keys(fields.pop("conventions")) | fields
    origin.validated(Conventions, fields)
    return fields


def read_problem(source: Source, course: Source | None = None) -> Problem:
    """From a file, a str of TOML with more than one line, a mapping, or the deck's `ideas/NAME`."""
    if deck.is_part(source):
        source = deck.text_of(str(source))
    fields, origin = _fields_of(source, "the problem")
    kind = _kind_in(fields, origin)
    own = fields.pop("conventions", {})
    if not isinstance(own, Mapping):
        raise origin.error(("conventions",), "conventions: it must be a table", 'Write lines such as ties = "last".')
    loose = {key: fields.pop(key) for key in Conventions.model_fields if key in fields}
    conventions = read_course(course, source) | _plain_keys(own) | loose
    return class_of(kind).read(fields | {"kind": kind, "conventions": conventions}, origin)


def _fields_of(source: Source, name: str) -> tuple[dict[str, Any], Origin]:
    """`name` is for a source that is no file."""
    too_much = f"it has over {MOST_VALUES:,} values, too many to work step by step", "Use the family's own commands."
    if isinstance(source, Mapping):
        given, origin = source, Origin(name)
    else:
        toml = TomlText(name, str(source)) if "\n" in str(source) else TomlText.read(source, _LONGEST_FILE)
        if len(toml.text) > _LONGEST_FILE:
            raise FormatError(toml.source, f"it is too long, at over {_LONGEST_FILE:,} characters", too_much[1])
        given, origin = toml.parse(), Origin(toml.source, toml)
    if size_of(given) > MOST_VALUES:
        raise FormatError(origin.name, *too_much)
    return _plain_keys(given), origin


def _kind_in(fields: Mapping[str, Any], origin: Origin) -> str:
    if not isinstance(fields.get("kind"), str):
        cause, cure = 'it needs a line such as kind = "viterbi" before any table', f"The kinds are: {', '.join(KINDS)}."
        raise origin.stray("kind", Problem.model_fields) or origin.error(("kind",), cause, cure)
    kind = re.sub("[_ ]", "-", fields["kind"].strip().lower())
    try:
        require_choice("kind of problem", kind, KINDS)
    except UsageError as error:
        raise origin.located(UsageError(f"kind: {error.cause}", error.cure)) from None
    return kind


def _plain_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_key(key): value for key, value in given.items()}
