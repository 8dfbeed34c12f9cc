"""From text to a measured stream."""

from collections.abc import Callable

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.documents.chunk import Chunk
from workings.structures.wordtable import Spans, TableArrays, look_up
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN, Lexicon, with_boundaries
from workings.tokenizer.model import Tokenizer
from workings.words.short_texts import FormBuffers, find_forms
from workings.words.splitting import Words
from workings.words.typography import ScanRules

_AS_WRITTEN = Words("whitespace")


class LineEncoder:
    """The measured ids of one line, for any units. A tokeniser that `maps_tokens` needs no chunk."""

    def __init__(self, lexicon: Lexicon, *, maps_tokens: bool) -> None:
        self._lexicon = lexicon
        self._tokenize: Callable[[bytes], list[int]] | None = None
        if maps_tokens:
            assert isinstance(lexicon.units, Tokenizer)
            self._tokenize = lexicon.units._encoder(False).encode_one
            self._id_of_token = [id or UNKNOWN for id in lexicon._id_of_token.tolist()]

    def encode(self, line: bytes) -> list[int]:
        if self._tokenize is None:
            return measured_stream(self._lexicon, Chunk.of([line]))[0][1:-1].tolist()
        id_of_token = self._id_of_token
        return [id_of_token[token] for token in self._tokenize(line)]


def measured_stream(lexicon: Lexicon, lines: Chunk) -> tuple[Array, Array]:
    """With the places of its boundaries."""
    if type(lexicon) is Lexicon and lexicon.units == _AS_WRITTEN:  # a cache of forms would be a second look-up
        spans, offsets = _AS_WRITTEN._cut(lines)
        stream = np.empty(len(spans.starts) + len(offsets), np.int32)
        _measure_lines(spans, lexicon._table.find(spans), offsets, stream)
    else:
        ids = lexicon.encode_measuring(lines)
        ids.values[ids.values == BOUNDARY] = UNKNOWN  # an unknown token of no bytes
        stream, offsets = with_boundaries(ids), ids.offsets
    return stream, offsets + np.arange(len(offsets))


@kernel
def _measure_lines(words: Spans, entries: Array, offsets: Array, stream: Array) -> None:
    """Fill the stream, given each word's place among the lexicon's entries."""
    stream[0] = BOUNDARY
    for line in range(len(offsets) - 1):
        for i in range(offsets[line], offsets[line + 1]):
            length = signed(words.ends[unsigned(i)]) - signed(words.starts[unsigned(i)])
            stream[unsigned(i + line + 1)] = measured(entries[unsigned(i)] + FIRST_ENTRY, length)
        stream[offsets[line + 1] + line + 1] = BOUNDARY


@kernel
def encode_by_table(
    buffers: FormBuffers, rules: ScanRules | None, entries: TableArrays, keys: Array, stream: Array, text: Array
) -> int:
    """For one short text. Returns the length of the stream, which opens with BOUNDARY, or what `find_forms` gives."""
    count = find_forms(buffers, rules, text)
    if count < 0:
        return count
    forms = Spans(buffers.forms.text, buffers.forms.starts[:count], buffers.forms.ends[:count])
    look_up(forms, 0, entries, False, keys, stream[1:])
    for i in range(count):
        stream[i + 1] = measured(stream[i + 1] + FIRST_ENTRY, signed(forms.ends[i]) - signed(forms.starts[i]))
    return count + 1


@kernel
def measured(id: int, length: int) -> int:
    """What stands in the stream for a form of so many bytes. The empty one ends a line."""
    if length == 0:
        return BOUNDARY
    return -length if id == UNKNOWN else id
