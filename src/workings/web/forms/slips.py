"""A kind's error at its place in the form, in words that suit a page."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workings.core.errors import FormatError, WorkingsError
from workings.core.exact import parse_number
from workings.web.forms.widgets import label_of

_NAMED_FIELDS = re.compile(r"(\w+(?:, \w+)*): ")
_ABOUT_FILES = re.compile(r"`|--\w|\w = |square brackets|quotes|commands")
_NAMED_TEXT = re.compile(r"called '(.+)'$|^“(.+?)”")
_NAMED_NUMBER = re.compile(r" cannot be (\S+)$")
_NEEDLESS_DECIMAL = re.compile(r"(?<=\d)\.0(?=\.?( |$))")
_REWORDED = {
    r"^string should match pattern.*": "it has a character that is not allowed here, or is too long",
    r"^field required": "fill this in",
    r"^input should be a valid integer.*": "it must be a whole number",
    r"^(input|value) should be": "it must be",
    r"^string should have at least 1 character": "it needs a name",
    r"^(list|tuple|dictionary|string|value) should have": "it must have",
    r" after validation": "",
    r'"3/7"': "3/7",
}


class Place(NamedTuple):
    """A field, and within it a grid of a stack, a row, a column or a cell. Each counts from 0."""

    field: str = ""
    part: int | None = None
    row: int | None = None
    column: int | None = None


class Slip(NamedTuple):
    message: str
    place: Place = Place()


def slips_of(
    error: WorkingsError, kind: str, places: Mapping[str, Place], texts: Sequence[tuple[Place, str]]
) -> list[Slip]:
    """An error opens with the fields that it is about, or names an entry such as emission.N."""
    cause, paths = error.cause, _paths_in(error, places)
    if len(paths) == 1:
        cause = cause.removeprefix(f"{paths[0]}: ")
        cause = re.sub(r"^\w+\.\d+: ", "", cause)
        cause = (
            cause.replace("field required", "it needs more") if error.cause != f"{paths[0]}: field required" else cause
        )
        cause = cause.replace(paths[0], _in_words(places[paths[0]])) if "." in paths[0] else cause
    elif paths:
        labels = " and ".join(label_of(kind, path).lower() for path in paths)
        cause = f"{labels}: {cause.partition(': ')[2]}"
    for pattern, words in _REWORDED.items():
        cause = re.sub(pattern, words, cause)
    cures = [cure for cure in re.split(r"(?<=[.?])\s+", error.cure) if not _ABOUT_FILES.search(cure)]
    message = " ".join([f"{_capitalized(cause)}.", *cures]).strip()
    for name in (path for path in places if "_" in path and "." not in path):
        message = message.replace(name, label_of(kind, name).lower())
    if _NAMED_NUMBER.search(error.cause):
        message = _NEEDLESS_DECIMAL.sub("", message)
    found = [places[path] for path in paths]
    if not any("." in path for path in paths):
        typed_at = (place for place, text in texts if _is_named(text, error.cause))
        found = [place for place in typed_at if not paths or place.field in paths][:1] or found
    return [Slip(message, place) for place in found or [Place()]]


def _is_named(text: str, cause: str) -> bool:
    """An error that names no cell may still name what was typed in it."""
    if named := _NAMED_NUMBER.search(cause):
        typed, wrong = parse_number(text.strip().replace("−", "-")), parse_number(named[1])
        return typed is not None and wrong is not None and abs(typed - wrong) * 10**12 <= abs(wrong)
    named = _NAMED_TEXT.search(cause)
    return named is not None and text == (named[1] or named[2])


def _paths_in(error: WorkingsError, places: Mapping[str, Place]) -> list[str]:
    named = _NAMED_FIELDS.match(error.cause)
    if named and (fields := [name for name in named[1].split(", ") if name in places]):
        return fields
    for path in sorted(places, key=len, reverse=True):
        opening = r"(?<!\S)" if "." in path else "^"
        if path in error.cause and re.search(rf"{opening}{re.escape(path)}(?![^\s:,.])", error.cause):
            return [path]
    about = f"{error.source if isinstance(error, FormatError) else ''} {error.cause}"
    return [word for word in re.findall(r"\w+", about) if word in places][:1]


def _in_words(place: Place) -> str:
    return "this row" if place.column is None else "this cell"


def _capitalized(cause: str) -> str:
    """A symbol such as α or k keeps its case."""
    return cause[0].upper() + cause[1:] if re.match(r"[a-z]{2}|a ", cause) else cause
