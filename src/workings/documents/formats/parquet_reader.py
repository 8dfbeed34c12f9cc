"""Documents that are rows of Parquet."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any
from urllib.parse import unquote

from workings.core.errors import FormatError
from workings.documents.bad_records import Fault
from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, in_chunks
from workings.documents.fields import (
    SAMPLE_RECORDS,
    guess_text_field,
    joined_fields,
    named_text_fields,
    overruled_name,
    plain_name,
    text_fields,
    text_through_lists,
)
from workings.documents.request import Request

_ROWS_AT_ONCE = 4096
_GROUPS_SAMPLED = 5
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class ArrowBatch(Batch):
    format = "parquet"
    table: Any
    fields: Sequence[str]

    def text_fields(self) -> Sequence[str]:
        return self.fields

    def values(self) -> list[list[Any]]:
        """Column by column."""
        return list(map(_python_values, self.table.columns))

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.table.schema.names, row, strict=True)) for row in zip(*self.values(), strict=True)]


def read_parquet(stream: IO[bytes], partition: Mapping[str, str | None], request: Request) -> Iterator[ArrowBatch]:
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(stream if stream.seekable() else pa.BufferReader(stream.read()))
    empty = pa.Table.from_batches([], file.schema_arrow)
    names = _text_fields(file, _leaves(empty), request)
    has_lists = not set(names) <= set(_leaves(empty))

    def partitioned(table: Any) -> Any:
        for column, value in partition.items():
            if column not in empty.schema.names:
                table = table.append_column(column, pa.array([value] * table.num_rows, pa.string()))
        return table

    if not file.metadata.num_rows:
        yield ArrowBatch(Chunk.of([]), partitioned(empty), names)
    first_row = 1
    for batch in file.iter_batches(_ROWS_AT_ONCE, columns=None if request.whole or has_lists else names):
        table, done = partitioned(pa.Table.from_batches([batch])), 0
        columns = [_texts(_column(_leaves(table), name), first_row, request) for name in names]
        for texts in in_chunks(columns[0] if len(columns) == 1 else map(_joined, *columns)):
            yield ArrowBatch(texts, table.slice(done, texts.size), names)
            done += texts.size
        first_row += done


def _leaves(table: Any) -> dict[str, Any]:
    """The columns, with the fields of a struct under their paths, such as `post.text`."""
    import pyarrow as pa

    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return dict(zip(table.schema.names, table.columns, strict=True))


def _paths_into_list(name: str, kind: Any) -> list[str]:
    """Such as `messages.content`, for a list of structs."""
    import pyarrow as pa

    if (pa.types.is_list(kind) or pa.types.is_large_list(kind)) and pa.types.is_struct(kind.value_type):
        return [f"{name}.{field.name}" for field in kind.value_type]
    return []


def _column(columns: dict[str, Any], path: str) -> Any:
    import pyarrow as pa

    if path in columns:
        return columns[path]
    name = next(name for name in columns if path in _paths_into_list(name, columns[name].type))
    texts = [text_through_lists(items, path[len(name) + 1 :]) for items in _python_values(columns[name])]
    return pa.array(texts, pa.large_string())


def _text_fields(file: Any, columns: dict[str, Any], request: Request) -> list[str]:
    import pyarrow as pa

    paths = [path for name in columns for path in _paths_into_list(name, columns[name].type)]
    asked = [path for path in paths if path in text_fields(request.text_field)]
    columns = columns | {path: pa.array([], pa.string()) for path in asked}
    names = named_text_fields({name: [""] for name in columns}, request.text_field)
    if not names:
        names = [guess_text_field(request.source, _sample(file, columns), request.text_field)]
    elif request.text_field is None and plain_name(names[0]) != "text":
        names = [overruled_name(request.source, _sample(file, columns), names[0]) or names[0]]
    for name in names:
        if pa.types.is_nested(kind := columns[name].type):
            inner = {path: [""] for path in _paths_into_list(name, kind)}
            path = next(iter(named_text_fields(inner, None)), None)
            cure = f"To join the texts of its items, give --text-field {path}." if path else "Check --text-field."
            raise FormatError(request.source, f"the column {name!r} holds {kind}, not strings", cure)
    request.say_text_field(names[0])
    return names


def _joined(*texts: bytes) -> bytes:
    return joined_fields(text.decode() for text in texts).encode()


def _sample(file: Any, names: Iterable[str]) -> dict[str, list[Any]]:
    """Strings and whole numbers from all over the file."""
    import pyarrow as pa

    sample: dict[str, list[Any]] = {name: [] for name in names}
    groups = range(file.num_row_groups)
    for group in groups[:: len(groups) // _GROUPS_SAMPLED + 1]:
        for batch in file.iter_batches(_ROWS_AT_ONCE, [group]):
            step = file.metadata.row_group(group).num_rows // SAMPLE_RECORDS | 1
            places = pa.array(range(0, batch.num_rows, step), pa.int64())
            for name, column in _leaves(pa.Table.from_batches([batch])).items():
                if _is_string(column.type) or pa.types.is_integer(column.type):
                    sample[name] += column.cast(pa.large_string()).take(places).to_pylist()
    return sample


def partition_of(path: str) -> dict[str, str | None]:
    """The columns that a partitioned table keeps in the names of its folders, as in `lang=en/part-0.parquet`."""
    found = (re.fullmatch(r"(\w++)=(.*)", folder) for folder in PurePath(path).parent.parts)
    pairs = (match.groups() for match in found if match)
    return {column: None if value == _NULL_PARTITION else unquote(value) for column, value in pairs}


def _is_string(kind: Any) -> bool:
    import pyarrow as pa

    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _texts(column: Any, first_row: int, request: Request) -> list[bytes]:
    import pyarrow as pa

    if column.type not in (pa.binary(), pa.large_binary(), pa.binary_view()):
        column = column.cast(pa.large_string())
    column = column.cast(pa.large_binary()).fill_null(b"")
    texts = column.to_pylist()
    try:
        column.cast(pa.large_string())
    except pa.ArrowInvalid:
        for place, text in enumerate(texts):
            if text.decode(errors="ignore").encode() != text:
                request.report(first_row + place, Fault("the text is not UTF-8", "Mend that row."))
                texts[place] = b""
    return texts


def _python_values(column: Any) -> list[Any]:
    """Times that Python cannot hold, as they have nanoseconds or lie past its years, come as Arrow writes them."""
    import pyarrow as pa

    def in_microseconds(kind: Any) -> Any:
        if getattr(kind, "unit", None) != "ns":
            return kind
        if pa.types.is_timestamp(kind):
            return pa.timestamp("us", kind.tz)
        return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")

    def as_text(kind: Any) -> Any:
        return pa.string() if pa.types.is_temporal(kind) else kind

    def as_bytes(kind: Any) -> Any:
        return pa.large_binary() if _is_string(kind) else as_text(kind)

    for change in (in_microseconds, as_text):
        try:
            return _cast(column, change).to_pylist()
        except (pa.ArrowException, ValueError, OverflowError):
            continue
    return _cast(column, as_bytes).to_pylist()


def _cast(column: Any, change: Any) -> Any:
    kind = _changed(column.type, change)
    return column if kind == column.type else column.cast(kind)


def _changed(kind: Any, change: Any) -> Any:
    """The type with `change` made to each type inside it."""
    import pyarrow as pa

    def field(inner: Any) -> Any:
        return inner.with_type(_changed(inner.type, change))

    if pa.types.is_struct(kind):
        return pa.struct(list(map(field, kind)))
    if pa.types.is_map(kind):
        return pa.map_(field(kind.key_field), field(kind.item_field))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.large_list(field(kind.value_field))
    return change(kind)
