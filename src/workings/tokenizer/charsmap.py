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


class _Rules(NamedTuple):
    """SentencePiece's normaliser."""

    table: _Table
    protected: ByteTrie
    adds_prefix: bool
    squeezes: bool


class ClusterReplacer(CompiledNormalizer):
    def __init__(self, blob: bytes) -> None:
        self._table = _Table.parse(blob)

    def _rewrite(self, text: Array, documents: Array, out: Array, offsets: Array, origins: Array) -> None:
        _replace_clusters(text, documents, self._table, _cluster_classes(), out, offsets, origins)


class SentencePieceNormalizer(CompiledNormalizer):
    """Replaces, puts a space in front, squeezes spaces, and writes them as `▁`. Protected texts pass unchanged."""

    def __init__(self, blob: bytes, protected: list[bytes], *, add_prefix: bool, squeeze: bool) -> None:
        self._rules = _Rules(_Table.parse(blob), ByteTrie.of(protected), add_prefix, squeeze)

    def _rewrite(self, text: Array, documents: Array, out: Array, offsets: Array, origins: Array) -> None:
        _normalize(text, documents, self._rules, out, offsets, origins)


@cache
def _cluster_classes() -> Array:
    known = (installed_characters().table & UNASSIGNED == 0) | mask_of(NEW_MARKS)
    classes = sum(flag * mask_of(members).astype(np.uint16) for flag, members in _CLUSTER_CLASSES.items())
    return np.where(known, classes, classes & (_CONTROL | _PICTOGRAPH)).astype(np.uint16)


@kernel
def _follow(units: Array, node: int, byte: int) -> tuple[int, int]:
    """The node after one more byte, and the place of the replacement of a key that ends there. Either may be -1."""
    node ^= byte
    if node >= len(units) or not byte or units[unsigned(node)] & 0x800000FF != byte:
        return -1, -1
    has_value = units[node] >> 8 & 1
    node ^= _offset(units[node])
    if has_value and node < len(units) and units[node] >> 31:
        return node, units[node] & 0x7FFFFFFF
    return node, -1


@kernel
def _shortest_key(units: Array, text: Array, start: int, stop: int) -> int:
    """The place of the replacement of the shortest key that starts at `start`, or -1."""
    node = _offset(units[0])
    for at in range(start, stop):
        node, place = _follow(units, node, text[unsigned(at)])
        if node < 0 or place >= 0:
            return place
    return -1


@kernel
def _longest_key(units: Array, text: Array, start: int, stop: int) -> tuple[int, int]:
    """The end of the longest key that starts at `start`, and the place of its replacement; or -1 for both."""
    end = longest = -1
    node = _offset(units[0])
    for at in range(start, stop):
        node, place = _follow(units, node, text[unsigned(at)])
        if node < 0:
            break
        if place >= 0:
            end = at + 1
            longest = place
    return end, longest


@kernel
def _offset(unit: int) -> int:
    """What leads from a unit of the double array to its children, by exclusive or."""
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
        at = after
        last = flags
        base = base if flags & _EXTENDS else flags


@kernel
def _replace_clusters(
    text: Array, documents: Array, table: _Table, classes: Array, out: Array, offsets: Array, origins: Array
) -> None:
    """Apply the table as `tokenizers` does."""
    written = 0
    for document in range(len(documents) - 1):
        at = cluster_end = documents[document]
        stop = documents[document + 1] - 1
        while at < stop:
            place = -1
            end = code_point(text, at)[1]
            if at >= cluster_end:
                is_plain = _SPACE <= text[unsigned(at)] < 128 and text[unsigned(at + 1)] < 128
                cluster_end = end if is_plain else min(_cluster_end(text, at, classes), stop)
                if end < cluster_end < at + _SHORT_CLUSTER:
                    place = _shortest_key(table.units, text, at, cluster_end)
                    end = cluster_end if place >= 0 else end
            if place < 0:
                place = _shortest_key(table.units, text, at, end)
            if place < 0:
                for i in range(at, end):
                    written = put(text[unsigned(i)], at, end, out, origins, written)
            while place >= 0 and table.texts[place]:
                written = put(table.texts[place], at, end, out, origins, written)
                place += 1
            at = end
        offsets[document + 1] = written = put(_NEWLINE, at, at, out, origins, written)


@kernel
def _put_symbol(start: int, end: int, out: Array, origins: Array, at: int) -> int:
    """Write a `▁` that came from start:end."""
    for byte in _SYMBOL:
        at = put(byte, start, end, out, origins, at)
    return at


@kernel
def _normalize(text: Array, documents: Array, rules: _Rules, out: Array, offsets: Array, origins: Array) -> None:
    """Apply the rules as SentencePiece does."""
    written = room_needed = 0
    for document in range(len(documents) - 1):
        start = documents[document]
        stop = documents[document + 1] - 1
        first = written
        if rules.adds_prefix and start < stop:
            written = _put_symbol(start, start, out, origins, written)
        written, end = _put_replaced(text, start, stop, rules, out, origins, written)
        room_needed = max(room_needed, written + 1)
        while rules.squeezes and first < written - 2 < len(out) - 2 and _ends_in_symbol(out, written):
            written -= len(_SYMBOL)
        written = put(_NEWLINE, end, end, out, origins, written)
        offsets[document + 1] = written
    if room_needed > len(out):
        offsets[-1] = max(room_needed, written)


@kernel
def _put_replaced(
    text: Array, at: int, stop: int, rules: _Rules, out: Array, origins: Array, written: int
) -> tuple[int, int]:
    """Write one document, with its spaces as `▁`. Returns where it ends in `out`, and in the text."""
    after_space = rules.squeezes
    while at < stop:
        end, place = _next_piece(text, at, stop, rules)
        source = text if place < 0 else rules.table.texts
        first = at if place < 0 else place
        last = end if place < 0 else _zero_after(source, place)
        skips_spaces = after_space
        for i in range(first, last):
            byte = signed(source[unsigned(i)])
            if byte != _SPACE:
                written = put(byte, at, end, out, origins, written)
                after_space = skips_spaces = False
            elif not skips_spaces:
                written = _put_symbol(at, end, out, origins, written)
                after_space = rules.squeezes
        at = end
    return written, at


@kernel
def _next_piece(text: Array, at: int, stop: int, rules: _Rules) -> tuple[int, int]:
    """The end of a protected text, or else a key, or else a character; and the place of a key's replacement, or -1."""
    if len(rules.protected.values) > 1:
        _, end = longest_match(rules.protected, 0, text, at, stop)
        if end != at:
            return end, -1
    end, place = _longest_key(rules.table.units, text, at, stop)
    if place < 0:
        _, end = code_point(text, at)
    return end, place


@kernel
def _zero_after(texts: Array, at: int) -> int:
    """The end of a replacement."""
    while texts[unsigned(at)]:
        at += 1
    return at


@kernel
def _ends_in_symbol(out: Array, end: int) -> bool:
    """Whether `▁` ends here."""
    return (out[end - 3], out[end - 2], out[end - 1]) == _SYMBOL
