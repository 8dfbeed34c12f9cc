"""Documents that are records of JSON: one on each line, or the items of an array."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from workings.documents.bad_records import Fault
from workings.documents.batches import Batch, in_batches
from workings.documents.chunk import Chunk
from workings.documents.fields import (
    SAMPLE_RECORDS,
    TEXT_NAMES,
    chosen_text_fields,
    columns_of,
    confirm_guess,
    fields_at_hand,
    flattened,
    joined_fields,
    named_text_field,
    named_text_fields,
    no_text_field,
    path_into_list,
    plain_name,
    spread,
    values_in,
)
from workings.documents.formats.json_document import (
    ONE_OBJECT_EACH,
    Frame,
    JsonRecord,
    is_titled_wrapper,
    not_json,
    split_document,
)
from workings.documents.lines import TextFile
from workings.documents.request import Request
from workings.documents.values import is_missing
from workings.explain.values import printable

_OPENS_ARRAY_OF_OBJECTS = re.compile(r'\s*+\[\s*+\{\s*+"')


@dataclass(frozen=True)
class JsonBatch(Batch):
    """JSON Lines has no `frame`."""

    format = "jsonl"
    items: Sequence[JsonRecord]
    frame: Frame | None
    fields: Sequence[str]

    def text_fields(self) -> Sequence[str]:
        return self.fields

    def records(self) -> list[dict[str, Any]]:
        values = (item.value for item in self.items)
        return [
            {"text": value} if isinstance(value, str) else value if isinstance(value, dict) else {} for value in values
        ]


def opens_json(opening: str) -> bool:
    """Whether the first line is an object, or the text opens as an array of objects does."""
    first_line, line_end, _ = opening.lstrip().partition("\n")
    is_cut = not line_end and len(first_line) > 1000
    if isinstance(_parsed(first_line), dict) or (is_cut and first_line.startswith('{"')):
        return True
    return bool(_OPENS_ARRAY_OF_OBJECTS.match(opening))


def read_json(file: TextFile, request: Request) -> Iterator[JsonBatch]:
    blocks = _numbered(file.blocks_of_lines())
    sample: list[list[tuple[int, str]]] = []
    for block in blocks:
        sample.append(block)
        # A program that writes to a pipe may wait for the answer to its first line.
        if _names_its_text(block, request) or sum(map(len, sample)) >= SAMPLE_RECORDS:
            break
    opening = [line for block in sample for _, line in block if not line.isspace()]
    if not opening:
        return iter(())
    if _is_json_lines(opening, request):
        return _of_lines(file, sample, blocks, request)
    return _of_document(file, "".join(line for block in chain(sample, blocks) for _, line in block), request)


def _numbered(blocks: Iterable[list[str]]) -> Iterator[list[tuple[int, str]]]:
    first = 1
    for block in blocks:
        yield list(enumerate(block, first))
        first += len(block)


def _parsed(text: str) -> Any:
    """Its value, or a Fault."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return Fault(not_json(error), "Write one object on each line.")


def _names_its_text(block: Sequence[tuple[int, str]], request: Request) -> bool:
    first = next((_parsed(line) for _, line in block if not line.isspace()), None)
    if not isinstance(first, dict):
        return isinstance(first, str)
    if _is_chat(first, request.text_field):
        return True
    if is_titled_wrapper(first):
        return False
    # An object with arrays may be a wrapper round the records, whose "message" is no text of theirs.
    has_arrays = any(isinstance(value, list) for value in flattened(first).values())
    names = named_text_fields(columns_of([first]), request.text_field or ("text" if has_arrays else None))
    return bool(names) and all(isinstance(flattened(first)[name], str | None) for name in names)


def _is_chat(record: dict[str, Any], wanted: str | None) -> bool:
    """Its turns make one document, where the items of another lone object's array are a record each."""
    turns = record.get((wanted or "").partition(".")[0])
    if not isinstance(turns, list) or not turns:
        return False
    return all(isinstance(turn, dict) and ("role" in turn or turn.keys() == {"from", "value"}) for turn in turns)


def _is_json_lines(opening: Sequence[str], request: Request) -> bool:
    """Otherwise the file is one value, such as an array. The first line may be a bad record."""
    if len(opening) == 1:
        return _names_its_text([(1, opening[0])], request) or isinstance(_parsed(opening[0]), Fault)
    if not isinstance(_parsed(opening[0]), Fault) or not opening[0].lstrip().startswith(("[", "{")):
        return True
    objects = sum(isinstance(_parsed(line), dict) for line in opening[:SAMPLE_RECORDS])
    return opening[0].strip() != "[" and 2 * objects >= len(opening[:SAMPLE_RECORDS])


def _of_lines(
    file: TextFile, sample: list[list[tuple[int, str]]], rest: Iterable[list[tuple[int, str]]], request: Request
) -> Iterator[JsonBatch]:
    def records_in(block: list[tuple[int, str]]) -> list[JsonRecord]:
        return [JsonRecord(number, line, _parsed(line)) for number, line in block if not line.isspace()]

    opening = list(map(records_in, sample))
    texts = _Texts(file, list(chain.from_iterable(opening)), request)
    for records in chain(opening, map(records_in, rest)):
        yield texts.batch(Chunk.of(list(map(texts.of, records))), records, None)


def _of_document(file: TextFile, text: str, request: Request) -> Iterator[JsonBatch]:
    frame, records, request = split_document(text, request)
    texts = _Texts(file, records, request)
    for chunk, taken in in_batches(records, texts.of):
        yield texts.batch(chunk, taken, frame)


class _Texts:
    """Takes the text out of each record of one file. A sample of the records settles which field that is."""

    def __init__(self, file: TextFile, sample: Sequence[JsonRecord], request: Request) -> None:
        self._file, self._request = file, request
        self._unread: dict[int, str] = {}
        self._taken = 0
        wanted = request.text_field
        # Of several fields, one may be in few records.
        objects = [record for record in (sample if wanted else spread(sample)) if isinstance(record.value, dict)]
        columns = columns_of(record.value for record in objects)
        self._fields = [wanted or "text"]
        if objects:
            wanted = fields_at_hand(columns, wanted, len(sample))
            self._fields = chosen_text_fields(request.source, columns, wanted, objects[0].line)
        is_named = wanted or named_text_field(columns, None) or plain_name(self._fields[0]) in TEXT_NAMES
        self._is_guess = not is_named
        request.say_text_field(self._fields[0])

    def of(self, record: JsonRecord) -> bytes:
        self._taken += 1
        text = self._file.fault(record.written) or self._value_in(record)
        if isinstance(text, str | None):
            try:
                return (text or "").encode()
            except UnicodeEncodeError:
                text = Fault("the text holds half of a surrogate pair", r"Mend or remove the lone \ud… escape.")
        if not isinstance(text, Fault):
            text = Fault(f"the text is {type(text).__name__}, not a string", self._cure_for_nesting(record))
        self._request.report(record.line, text)
        if isinstance(record.value, Fault) or self._file.fault(record.written):
            self._unread[self._taken - 1] = record.written
        return b""

    def batch(self, texts: Chunk, records: Sequence[JsonRecord], frame: Frame | None) -> JsonBatch:
        """Of the records whose texts were taken since the last batch."""
        unread, self._unread, self._taken = self._unread, {}, 0
        if unread:
            records = [
                record._replace(value=None) if place in unread else record for place, record in enumerate(records)
            ]
        if self._is_guess:
            objects = (record.value for record in spread(records) if isinstance(record.value, dict))
            confirm_guess(self._request.source, columns_of(objects), self._fields[0])
        return JsonBatch(texts, records, frame, self._fields, style=self._file.style, unread=unread)

    def _cure_for_nesting(self, record: JsonRecord) -> str:
        for name in self._fields if isinstance(record.value, dict) else ():
            for value in values_in(record.value, [name]):
                if path := path_into_list(name, value):
                    return f"To join the texts of its items, give --text-field {printable(path)}."
        return f"Check --text-field. {ONE_OBJECT_EACH}"

    def _value_in(self, record: JsonRecord) -> Any:
        value = record.value
        if not isinstance(value, dict):
            return value
        if not (values := values_in(value, self._fields)):
            error = no_text_field(self._request.source, flattened(value), self._fields[-1], record.line)
            return Fault(error.cause, error.cure)
        if len(self._fields) == 1:
            return values[0]
        nested = [value for value in values if isinstance(value, list | dict)]
        return nested[0] if nested else joined_fields(str(value) for value in values if not is_missing(value))
