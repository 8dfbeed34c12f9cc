"""Texts that are already in Python: a list or any other iterable, a series, or a data frame."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from workings.core.errors import UsageError
from workings.documents.fields import guess_text_field, named_text_field, overruled_name, spread
from workings.documents.values import is_missing


def is_frame(data: object) -> bool:
    """Those of pandas and Polars, and Arrow's tables."""
    return hasattr(data, "columns")


def each_text(data: Any, field: str | None = None) -> Iterator[str]:
    """A missing value is an empty text. A frame's column of text is found as a file's is, or is named by `field`."""
    if is_frame(data):
        data = _text_column(data, field)
    elif isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        cure = "Give a string, an iterable of strings, a series or a data frame."
        raise UsageError(f"{type(data).__name__} is not a kind of text", cure)
    return (text if type(text) is str or not is_missing(text) else "" for text in _values(data))


def plain_texts(data: Any, field: str | None = None) -> list[str]:
    """`each_text`, as a list."""
    return list(each_text(data, field))


def frame_records(frame: Any) -> list[dict[str, Any]]:
    """The fields of each row. A missing value is None."""
    keys = list(getattr(frame, "column_names", frame.columns))
    columns = ([None if is_missing(value) else value for value in _values(frame[key])] for key in keys)
    return [dict(zip(map(str, keys), row, strict=True)) for row in zip(*columns, strict=True)]


def _text_column(frame: Any, wanted: str | None) -> Any:
    keys = {str(key): key for key in getattr(frame, "column_names", frame.columns)}
    if len(keys) == 1 and wanted is None:
        return frame[next(iter(keys.values()))]
    name = named_text_field({name: [""] for name in keys}, wanted)
    if wanted is not None and name is not None:
        return frame[keys[name]]
    sample = {name: spread(list(_values(frame[key]))) for name, key in keys.items()} if name != "text" else {"text": []}
    if name is None:
        return frame[keys[guess_text_field("the table", sample, wanted)]]
    return frame[keys[overruled_name("the table", sample, name) or name]]


def _values(column: Any) -> Iterable[Any]:
    """Arrow gives its own scalars, unless it is asked for Python's."""
    return column.to_pylist() if hasattr(column, "to_pylist") else column
