"""SentencePiece's table of replacements, in the two ways in which it is applied.

The table is the size of a double-array trie (Darts-clone), that trie, and the replacements, each ended by a zero byte.
SentencePiece replaces the longest match at each place. `tokenizers` looks at grapheme clusters of under six bytes, and
replaces the whole cluster by its shortest match; in longer ones, it takes a character at a time.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, padded
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.structures.bytetrie import ByteTrie, longest_match
from workings.tokenizer.home_unicode import NEW_MARKS
from workings.tokenizer.normalizers import CompiledNormalizer, put
from workings.words.characters import UNASSIGNED, code_point, installed_characters, mask_of

_NEWLINE, _RETURN, _SPACE = b"\n\r "
_SYMBOL = tuple("▁".encode())
_SHORT_CLUSTER = 6
_CONTROL, _EXTENDS, _PREPENDS, _LINKER, _CONSONANT, _PICTOGRAPH, _JOINER, _L, _V, _T, _LV, _LVT = (
    1 << n for n in range(12)
)
_CLUSTER_CLASSES = {
    _CONTROL: r"\p{GCB=Control}\r\n",
    _EXTENDS: r"\p{GCB=Extend}\p{GCB=SpacingMark}\u200d",
    _PREPENDS: r"\p{GCB=Prepend}",
    _LINKER: r"\p{InCB=Linker}",
    _CONSONANT: r"\p{InCB=Consonant}",
    _PICTOGRAPH: r"\p{Extended_Pictographic}",
    _JOINER: r"\u200d",
    **{flag: rf"\p{{GCB={name}}}" for flag, name in {_L: "L", _V: "V", _T: "T", _LV: "LV", _LVT: "LVT"}.items()},
}


class _Table(NamedTuple):
    units: Array
    texts: Array

    @classmethod
    def parse(cls, blob: bytes) -> "_Table":
        """Raises ValueError unless every place that the kernels can reach lies inside the table."""
        size = int.from_bytes(blob[:4], "little")
        units = np.frombuffer(blob[4 : 4 + size] or bytes(1024), "<u4").astype(np.int64)
        texts, is_value = padded(blob[4 + size :]), units >> 31 == 1
        if (blob and 4 + size > len(blob)) or ((units[is_value] & 0x7FFFFFFF) >= len(texts)).any():
            raise ValueError("the table of replacements is damaged")
        texts.tobytes().decode()
        return cls(units, texts)


class ClusterReplacer(CompiledNormalizer):
    def __init__(self, blob: bytes) -> None:
        self._table = _Table.parse(blob)

    def _rewrite(self, text: Array, documents: Array, out: Array, offsets: Array, origins: Array) -> None:
        _replace_clusters(text, documents, self._table, _cluster_classes(), out, offsets, origins)


class SentencePieceNormalizer(CompiledNormalizer):
    """Replaces, puts a space in front, squeezes spaces, and writes them as `▁`. Protected texts pass unchanged."""

    def __init__(self, blob: bytes, protected: list[bytes], *, add_prefix: bool, squeeze: bool) -> None:
        self._table = _Table.parse(blob)
        self._protected = ByteTrie.of(protected)
        self._options = (add_prefix, squeeze)

    def _rewrite(self, text: Array, documents: Array, out: Array, offsets: Array, origins: Array) -> None:
        _normalize(text, documents, self._table, self._protected, self._options, out, offsets, origins)


@cache
def _cluster_classes() -> Array:
    known = (installed_characters().table & UNASSIGNED == 0) | mask_of(NEW_MARKS)
    classes = sum(flag * mask_of(members).astype(np.uint16) for flag, members in _CLUSTER_CLASSES.items())
    return np.where(known, classes, classes & (_CONTROL | _PICTOGRAPH)).astype(np.uint16)


@kernel
def _match(units: Array, text: Array, start: int, stop: int, shortest: bool) -> tuple[int, int]:
    """The end of a key that starts at `start`, and the place of its replacement; or -1 for both."""
    end = place = -1
    node = _step(units[0])
    for at in range(start, stop):
        node ^= text[unsigned(at)]
        if node >= len(units) or not text[unsigned(at)] or units[unsigned(node)] & 0x800000FF != text[unsigned(at)]:
            break
        has_value, node = units[node] >> 8 & 1, node ^ _step(units[node])
        if has_value and node < len(units) and units[node] >> 31:
            end, place = at + 1, units[node] & 0x7FFFFFFF
            if shortest:
                break
    return end, place


@kernel
def _step(unit: int) -> int:
    return unit >> 10 << (unit >> 6 & 8)


@kernel
def _cluster_end(text: Array, at: int, classes: Array) -> int:
    """By UAX #29, less the pairing of flags, which are too long to matter."""
    code, at = code_point(text, at)
    last = base = classes[unsigned(code)]
    if last & _CONTROL:
        return at + (code == _RETURN and text[at] == _NEWLINE)
    linked = False
    while True:
        code, after = code_point(text, at)
        flags = classes[unsigned(code)]
        if flags & _CONTROL or not (
            flags & _EXTENDS
            or last & _PREPENDS
            or (last & _L and flags & (_L | _V | _LV | _LVT))
            or (last & (_LV | _V) and flags & (_V | _T))
            or (last & (_LVT | _T) and flags & _T)
            or (linked and base & flags & _CONSONANT)
            or (last & _JOINER and base & flags & _PICTOGRAPH)
        ):
            return at
        linked = flags & _EXTENDS != 0 and (linked or flags & _LINKER != 0)
        at, last, base = after, flags, base if flags & _EXTENDS else flags


@kernel
def _replace_clusters(
    text: Array, documents: Array, table: _Table, classes: Array, out: Array, offsets: Array, origins: Array
) -> None:
    written = 0
    for document in range(len(documents) - 1):
        at = cluster_end = documents[document]
        stop = documents[document + 1] - 1
        while at < stop:
            place, end = -1, code_point(text, at)[1]
            if at >= cluster_end:
                is_plain = _SPACE <= text[unsigned(at)] < 128 and text[unsigned(at + 1)] < 128
                cluster_end = end if is_plain else min(_cluster_end(text, at, classes), stop)
                if end < cluster_end < at + _SHORT_CLUSTER:
                    place = _match(table.units, text, at, cluster_end, True)[1]
                    end = cluster_end if place >= 0 else end
            if place < 0:
                place = _match(table.units, text, at, end, True)[1]
            if place < 0:
                for i in range(at, end):
                    written = put(text[unsigned(i)], at, end, out, origins, written)
            while place >= 0 and table.texts[place]:
                written, place = put(table.texts[place], at, end, out, origins, written), place + 1
            at = end
        offsets[document + 1] = written = put(_NEWLINE, at, at, out, origins, written)


@kernel
def _put_symbol(start: int, end: int, out: Array, origins: Array, at: int) -> int:
    for byte in _SYMBOL:
        at = put(byte, start, end, out, origins, at)
    return at


@kernel
def _normalize(
    text: Array,
    documents: Array,
    table: _Table,
    protected: ByteTrie,
    options: tuple[bool, bool],
    out: Array,
    offsets: Array,
    origins: Array,
) -> None:
    add_prefix, squeeze = options
    written = most = 0
    for document in range(len(documents) - 1):
        at, stop, first, after_space = documents[document], documents[document + 1] - 1, written, squeeze
        if add_prefix and at < stop:
            written = _put_symbol(at, at, out, origins, written)
        while at < stop:
            place, end = -1, longest_match(protected, 0, text, at, stop)[1] if len(protected.values) > 1 else at
            if end == at:
                end, place = _match(table.units, text, at, stop, False)
            if end < 0:
                end = code_point(text, at)[1]
            source, i, leading = table.texts if place >= 0 else text, place if place >= 0 else at, after_space
            while source[unsigned(i)] != 0 if place >= 0 else i < end:
                byte, i = signed(source[unsigned(i)]), i + 1
                leading = leading and byte == _SPACE
                if byte != _SPACE:
                    written, after_space = put(byte, at, end, out, origins, written), False
                elif not leading:
                    written, after_space = _put_symbol(at, end, out, origins, written), squeeze
            at = end
        most = max(most, written + 1)
        while (
            squeeze
            and first < written - 2 < len(out) - 2
            and (out[written - 3], out[written - 2], out[written - 1]) == _SYMBOL
        ):
            written -= 3
        offsets[document + 1] = written = put(_NEWLINE, at, at, out, origins, written)
    if most > len(out):
        offsets[-1] = max(most, written)
