"""A file that is one JSON value: where in it the records are, and how each was written."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from workings.core.errors import FormatError
from workings.documents.fields import (
    TEXT_NAMES,
    columns_of,
    listed,
    named_text_field,
    named_text_fields,
    prose_fields,
    spread,
    text_fields,
)
from workings.documents.request import Request

Path = tuple[str, ...]

ONE_OBJECT_EACH = 'Each text needs an object of its own, as from pandas with orient="records".'

_DEEPEST_ARRAY = 4
_LONGEST_TITLE = 30
_SPACE_AND_PUNCTUATION = re.compile(r"[ \t\r\n,:]*")
_DECODER = json.JSONDecoder()


class JsonRecord(NamedTuple):
    line: int
    written: str  # a line of JSON Lines has its line end
    value: Any
    before: str = ""  # in an array, what parts it from the record before


class Frame(NamedTuple):
    """What a file has before its first record and after its last."""

    opening: str
    closing: str
    is_array: bool = True

    @property
    def has_other_fields(self) -> bool:
        return self.opening.lstrip().startswith("{")


def not_json(error: Exception) -> str:
    return f"it is not JSON ({getattr(error, 'msg', 'it is too deep, or a number is too long')})"


def split_document(text: str, request: Request) -> tuple[Frame, list[JsonRecord], Request]:
    """The request comes back with its text field as a record of the array has it."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        cure = "Mend it, or write one object on each line."
        raise FormatError(request.source, not_json(error), cure, getattr(error, "lineno", 1)) from None
    if _is_table_by_columns(value):
        raise FormatError(request.source, "it holds a table column by column, or by keys", ONE_OBJECT_EACH)
    start = len(text) - len(text.lstrip())
    if isinstance(value, list):
        return *_split_array(text, start), request
    if not isinstance(value, dict) or (path := _array_of_records(value, request)) is None:
        frame = Frame(text[:start], text[len(text.rstrip()) :], is_array=False)
        return frame, [JsonRecord(1, text.strip(), value)], request

    name, wanted = ".".join(path), request.text_field
    request.say(f"its records are the items of {name!r}")
    if wanted is not None and wanted.startswith(f"{name}."):
        request = replace(request, text_field=",".join(own.removeprefix(f"{name}.") for own in text_fields(wanted)))
    for key in path:
        start = _start_of_field(text, start, key)
    return *_split_array(text, start), request


def _is_table_by_columns(value: Any) -> bool:
    """As {"id": [1, 2], "text": ["a", "b"]}, or {"text": {"0": "a", "1": "b"}}. Its records cannot be told apart."""
    if not isinstance(value, dict) or any(isinstance(value.get(name), str) for name in TEXT_NAMES):
        return False
    objects = [value, *(item for item in value.values() if isinstance(item, dict))]
    if any(len(item) > 1 and all(map(str.isdecimal, item)) and not _has_arrays(item) for item in objects):
        return True
    arrays = [items for _, items in _arrays_in(value, ()) if len(items) > 1]
    if any(isinstance(items[0], dict) for items in arrays):
        return False
    return any(len(a) == len(b) and (_holds_texts(a) or _holds_texts(b)) for a, b in combinations(arrays[:50], 2))


def is_titled_wrapper(document: dict[str, Any]) -> bool:
    """As {"text": "Reviews", "data": [{"text": …}, …]}, whose own text is a word or two."""
    title = document.get("text")
    if not isinstance(title, str) or len(title) > _LONGEST_TITLE or len(title.split()) > 2:
        return False
    columns = (_columns(items) for _, items in _arrays_in(document, ()) if len(items) > 1)
    return any("text" in prose_fields(column) for column in columns)


def _has_arrays(item: dict[str, Any]) -> bool:
    return any(isinstance(value, list) for value in item.values())


def _array_of_records(document: dict[str, Any], request: Request) -> Path | None:
    """None if the object is itself the one record."""
    arrays, wanted = dict(_arrays_in(document, ())), request.text_field
    own = {name: values for name, values in columns_of([document]).items() if isinstance(values[0], str)}
    if named_text_fields(own, wanted or "text") and not is_titled_wrapper(document):
        return None
    if wanted is not None:
        named = [path for path in arrays if f"{wanted}.".startswith(".".join(path) + ".")]
        candidates = named or [path for path in arrays if named_text_fields(_columns(arrays[path]), wanted)]
    else:
        candidates = [path for path in arrays if _holds_texts(arrays[path])]
    if not candidates:
        return None

    rivals = [".".join(path) for path in candidates]
    if wanted is None and named_text_field(_columns(arrays[candidates[0]]), None) is None:
        # An object's own prose is a description of the array, unless there is as much of it.
        size = len(json.dumps(spread(arrays[candidates[0]]), ensure_ascii=False))
        rivals += [name for name in prose_fields(own) if 2 * len(own[name][0]) > size]
    elif wanted is None and (name := named_text_field(own, None)) in prose_fields(own):
        rivals.append(str(name))
    if len(rivals) > 1:
        cause = f"it is one JSON object, in which several fields hold text: {listed(rivals)}"
        columns = _columns(arrays[candidates[0]])
        field = named_text_field(columns, wanted) or next(iter(prose_fields(columns)), None)
        example = f"{rivals[0]}.{field}" if field else rivals[0]
        raise FormatError(request.source, cause, f"Name the one to read, as in --text-field {example}.")
    return candidates[0]


def _arrays_in(document: dict[str, Any], path: Path) -> Iterator[tuple[Path, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, list) and value:
            yield (*path, name), value
        elif isinstance(value, dict) and len(path) < _DEEPEST_ARRAY:
            yield from _arrays_in(value, (*path, name))


def _columns(items: Sequence[Any]) -> dict[str, list[Any]]:
    return columns_of(item for item in spread(items) if isinstance(item, dict))


def _holds_texts(items: Sequence[Any]) -> bool:
    """An array of arrays counts too, so that it is refused and not passed over."""
    columns = _columns(items)
    loose = [value for item in spread(items) for value in (item if isinstance(item, list) else [item])]
    return named_text_field(columns, None) is not None or bool(prose_fields(columns) or prose_fields({"": loose}))


def _skip(text: str, at: int) -> int:
    """To the next value or closing bracket. The text is known to be JSON."""
    match = _SPACE_AND_PUNCTUATION.match(text, at)
    assert match
    return match.end()


def _start_of_field(text: str, start: int, wanted: str) -> int:
    """In the object that opens at `start`. Of two fields with one name, the later counts."""
    at, found = _skip(text, start + 1), start
    while text[at] != "}":
        name, at = _DECODER.raw_decode(text, at)
        at = _skip(text, at)
        if name == wanted:
            found = at
        at = _skip(text, _DECODER.raw_decode(text, at)[1])
    return found


def _split_array(text: str, start: int) -> tuple[Frame, list[JsonRecord]]:
    records: list[JsonRecord] = []
    first = end = at = _skip(text, start + 1)
    line = 1 + text.count("\n", 0, first)
    while text[at] != "]":
        before = text[end:at]
        value, end = _DECODER.raw_decode(text, at)
        records.append(JsonRecord(line, text[at:end], value, before))
        following = _skip(text, end)
        line += text.count("\n", at, following)
        at = following
    return Frame(text[:first], text[end:]), records
