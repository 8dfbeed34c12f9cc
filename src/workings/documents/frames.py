"""Texts that are already in Python: a list or any other iterable, a series, a data frame, or records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from workings.core.errors import UsageError
from workings.documents.fields import (
    SAMPLE_RECORDS,
    TextField,
    as_typed,
    chosen_text_fields,
    columns_of,
    fields_at_hand,
    joined_fields,
    named_text_fields,
    no_text_field,
    spread,
    values_in,
)
from workings.documents.values import is_missing

_RECORDS = "the records given"


def is_frame(data: object) -> bool:
    """Those of pandas and Polars, and Arrow's tables."""
    return hasattr(data, "columns")


def each_text(data: Any, field: TextField | None = None) -> Iterator[str]:
    """A missing value is an empty text. The text of a frame or of records is found as a file's is, or is `field`."""
    if is_frame(data):
        keys = frame_keys(data)
        columns = [_values(data[keys[name]]) for name in frame_text_fields(data, field)]
        data = columns[0] if len(columns) == 1 else map(_joined, zip(*columns, strict=True))
    elif not isinstance(data, Iterable) and is_missing(data):
        raise UsageError("the text is a missing value", "Give the whole series or list, where it is an empty text.")
    elif isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        cure = "Give a string, an iterable of strings, a series or a data frame."
        raise UsageError(f"{type(data).__name__} is not a kind of text", cure)
    texts = _out_of_records(iter(_values(data)), field)
    return (text if type(text) is str or not is_missing(text) else "" for text in texts)


def plain_texts(data: Any, field: TextField | None = None) -> list[str]:
    """`each_text`, as a list."""
    return list(each_text(data, field))


def frame_keys(frame: Any) -> dict[str, Any]:
    """By its name as text, the key of each column."""
    return {str(key): key for key in getattr(frame, "column_names", frame.columns)}


def frame_records(frame: Any) -> list[dict[str, Any]]:
    """The fields of each row. A missing value is None."""
    keys = frame_keys(frame)
    columns = (
        [None if is_missing(value) else value for value in _values(_column(frame, key))] for key in keys.values()
    )
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]


def frame_text_fields(frame: Any, field: TextField | None) -> list[str]:
    keys, wanted = frame_keys(frame), as_typed(field)
    if len(keys) == 1 and wanted is None:
        return list(keys)
    names = named_text_fields({name: [""] for name in keys}, wanted)
    if names == ["text"] or (names and wanted):
        return names
    sample = {name: spread(list(_values(_column(frame, key)))) for name, key in keys.items()}
    return chosen_text_fields("the table", sample, wanted)


def record_text_fields(records: Sequence[Any], field: TextField | None) -> list[str]:
    named = ({str(name): value for name, value in own.items()} for own in records if isinstance(own, Mapping))
    columns = columns_of(named)
    return chosen_text_fields(_RECORDS, columns, fields_at_hand(columns, as_typed(field), len(records)))


def _out_of_records(items: Iterator[Any], field: TextField | None) -> Iterator[Any]:
    """Anything else is passed on as it comes."""
    for first in items:
        if not isinstance(first, Mapping):
            yield first
            yield from items
            return
        sample = [first, *islice(items, SAMPLE_RECORDS)]
        names = record_text_fields(sample, field)
        for record in chain(sample, items):
            yield record_text(record, names) if isinstance(record, Mapping) else record


def record_text(record: Mapping[str, Any], names: Sequence[str]) -> Any:
    if not (values := values_in(record, names)):
        raise no_text_field(_RECORDS, map(str, record), names[-1], None)
    return values[0] if len(names) == 1 else _joined(values)


def _joined(values: Iterable[Any]) -> str:
    return joined_fields(str(value) for value in values if not is_missing(value))


def _column(frame: Any, key: Any) -> Any:
    """For a name that it has twice, pandas gives a frame. The later counts, as in a record."""
    column = frame[key]
    return column.iloc[:, -1] if is_frame(column) else column


def _values(column: Any) -> Iterable[Any]:
    """Arrow gives its own scalars, unless it is asked for Python's."""
    if is_frame(column):
        raise UsageError(f"the table has several columns called {str(column.columns[0])!r}", "Rename all but one.")
    return column.to_pylist() if hasattr(column, "to_pylist") else column
