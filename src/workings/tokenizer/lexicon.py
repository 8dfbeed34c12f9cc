"""The units of a model that is built on words or on tokens, and the numbers that it knows them by."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import UsageError
from workings.core.exact import parse_number
from workings.core.files import PathLike
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.model import Card
from workings.core.registry import load_as
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.corpus import Corpus
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.model import Tokenizer
from workings.tokenizer.spelling import readable
from workings.words.cache import CachedEncoder
from workings.words.splitting import SPLITTERS, Words

# A stream of ids has BOUNDARY before and after each sequence. Entry i of a lexicon has the id FIRST_ENTRY + i.
BOUNDARY, UNKNOWN, FIRST_ENTRY = range(3)

_WHITE_SPACE = re.compile(rb"\s")

Units = Words | Tokenizer
UnitsChoice = PathLike | Units


def choose_units(tokenizer: UnitsChoice, *, lowercase: bool | None = None) -> Units:
    """What `--tokenizer words|whitespace|MODEL` names."""
    if isinstance(tokenizer, str) and tokenizer in SPLITTERS:
        tokenizer = Words(tokenizer)
    if isinstance(tokenizer, Words):
        return tokenizer if lowercase is None else replace(tokenizer, lowercase=lowercase)
    if lowercase:
        raise UsageError("a subword tokeniser brings its own treatment of case", "Leave --lowercase out.")
    return load_as(Tokenizer, tokenizer)


def unwraps(units: Units) -> bool:
    return isinstance(units, Tokenizer) or units._unwraps


def settings_of(units: Units) -> dict[str, Any]:
    """For a model's card."""
    if isinstance(units, Tokenizer):
        return {"tokenizer": units.card.settings["algorithm"]}
    settings = {name: value for name, value in units.settings().items() if value}
    settings |= {"stop_words": len(settings["stop_words"])} if "stop_words" in settings else {}
    return {"tokenizer": settings.pop("splitter"), **settings}


class Lexicon:
    """Entries are the bytes of words or tokens; with `is_spelled`, what `spellings` makes of them."""

    def __init__(self, units: Units, entries: Ragged, *, is_spelled: bool = False) -> None:
        self.units, self.entries, self.is_spelled = units, entries, is_spelled
        self._encoder = CachedEncoder(self._look_up)

    @property
    def size(self) -> int:
        return self.entries.size

    def names(self) -> list[str]:
        return list(map(readable, self.entries.to_bytes()))

    def name(self, id: int) -> str:
        return ("</s>", "<unk>")[id] if id < FIRST_ENTRY else readable(self.entries.row(id - FIRST_ENTRY).tobytes())

    def text(self, prefix: str, ids: Sequence[int]) -> str:
        """A text that goes on with these units."""
        if isinstance(self.units, Words):
            return self.units.join([prefix.rstrip(" "), *map(self.name, ids)])
        tokens = [self._token_of_id[id] for id in ids if self._token_of_id[id] >= 0]
        opening = self.units.encode(prefix.rstrip(" "), template=False) if prefix else []
        return prefix.rstrip(" ") + self.units.decode(opening + tokens).removeprefix(self.units.decode(opening))

    def ids(self, forms: Ragged) -> Array:
        return self._table.find(Spans.of_rows(forms)) + FIRST_ENTRY  # an absent form, -1, becomes UNKNOWN

    def spellings(self) -> list[bytes]:
        """The entries for formats that part them by white space. Tokens are spelled as their vocabulary file has them,
        with `▁` for a space and `<0x0A>` for other white space."""
        entries = self.entries.to_bytes()
        if self.is_spelled:
            return entries
        if isinstance(self.units, Words):
            return list(map(_spelled, entries)) if self.units.pattern else entries
        spellings = dict(zip(self.units.vocabulary, self.units.description.spellings, strict=True))
        return [_spelled(as_bytes(spellings[entry]) if entry in spellings else entry) for entry in entries]

    def find(self, entry: str) -> int:
        """The id of one word or token, or UNKNOWN."""
        form = self.units.form(entry) if isinstance(self.units, Words) else entry
        return int(self.ids(Ragged.of_bytes([as_bytes(form)]))[0])

    def ids_of_entry(self, entry: str) -> list[int]:
        """The ids of a word or an n-gram, as a vocabulary lists it."""
        if isinstance(self.units, Words):
            return self.ids(Ragged.of_bytes(list(map(as_bytes, self.units._split_entry(entry))))).tolist()
        return list(map(self.find, entry.split()))

    def ids_of_word(self, word: str, *, is_first: bool) -> list[int]:
        """A word that is not the first of its line has a space before it, which subwords take in."""
        if isinstance(self.units, Words):
            return [self.find(word)]
        before = "" if is_first else "x " if word[:1].isalnum() else "x"
        opening, whole = self.encode(Chunk.of([as_bytes(before.rstrip()), as_bytes(before + word)])).to_lists()
        return whole[len(opening) :]

    def split(self, sequences: Chunk) -> list[str]:
        """The text of each unit, known or not."""
        if isinstance(self.units, Words):
            return [word for text in sequences.texts() for word in self.units.split(text)]
        return [self.units.token(id) for id in self.units._encode_chunk(sequences).values]

    def echo(self, sequences: Chunk) -> list[str]:
        """Like `split`, but for showing a text to its writer: words keep their apostrophes and ligatures."""
        if isinstance(self.units, Words):
            return [word.text for text in sequences.texts() for word in self.units._echo(text)]
        return self.split(sequences)

    def encode(self, sequences: Chunk) -> Ragged:
        ids = self.encode_measuring(sequences)
        return Ragged(np.maximum(ids.values, UNKNOWN), ids.offsets)

    def encode_measuring(self, sequences: Chunk) -> Ragged:
        """Like `encode`, but an unknown unit is minus its length in bytes."""
        if isinstance(self.units, Words):
            return self._encoder(self.units._cut(sequences))
        ids = self.units._encode_chunk(sequences)
        return Ragged(self._id_of_token[ids.values], ids.offsets)

    def settings(self) -> dict[str, Any]:
        return settings_of(self.units)

    def pack(self) -> Stored:
        stored = Stored({"is_spelled": self.is_spelled}, {"text": self.entries.values, "offsets": self.entries.offsets})
        if isinstance(self.units, Words):
            return stored.add("words", self.units._pack())
        stored.facts["tokenizer_settings"] = self.units.card.settings
        return stored.add("tokenizer", self.units.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Lexicon":
        entries = stored.text("text", "offsets")
        if "words" in stored.facts:
            units: Units = Words._unpack(stored.part("words"))
        else:
            units = Tokenizer.unpack(stored.part("tokenizer"), Card(stored.fact("tokenizer_settings", dict)))
        return cls(units, entries, is_spelled=stored.fact("is_spelled", bool))

    @cached_property
    def _table(self) -> WordTable:
        return WordTable(self.entries)

    @cached_property
    def _id_of_token(self) -> Array:
        assert isinstance(self.units, Tokenizer)
        spellings = (_spelled(as_bytes(spelling)) for spelling in self.units.description.spellings)
        return self._measured_ids(Ragged.of_bytes(list(spellings) if self.is_spelled else self.units.vocabulary))

    @cached_property
    def _token_of_id(self) -> list[int]:
        tokens = np.full(FIRST_ENTRY + self.size, -1)
        known = np.flatnonzero(self._id_of_token >= FIRST_ENTRY)
        tokens[self._id_of_token[known]] = known
        return tokens.tolist()

    def _measured_ids(self, forms: Ragged) -> Array:
        ids = self.ids(forms)
        return np.where(ids == UNKNOWN, -forms.lengths, ids).astype(np.int32)

    def _look_up(self, words: Ragged) -> Ragged:
        assert isinstance(self.units, Words)
        forms = self.units._forms(words)
        return Ragged(self._measured_ids(forms)[forms.lengths > 0], offsets_of(forms.lengths > 0))


def _spelled(entry: bytes) -> bytes:
    return _WHITE_SPACE.sub(lambda space: "▁".encode() if space[0] == b" " else b"<0x%02X>" % ord(space[0]), entry)


def listed_words(words: Iterable[str] | PathLike) -> list[str]:
    """Some words, or those in a file, which may give counts too."""
    if isinstance(words, str | os.PathLike):
        lines = [line.split() for line in Corpus(words, input_format="text")]
        has_counts = all(len(cells) < 2 or parse_number(cells[1]) is not None for cells in lines)
        words = [word for cells in lines for word in cells[: 1 if has_counts else None]]
    return [word for word in words if word not in ("<s>", "</s>", "<unk>")]


def fixed_vocabulary(words: Iterable[str] | PathLike, units: Units) -> Ragged:
    """The forms of `listed_words`."""
    words = listed_words(words)
    if isinstance(units, Words):
        return Ragged.of_bytes([as_bytes(form) for word in words for form in units._split_entry(word)])
    tokens = dict(zip((_spelled(as_bytes(s)) for s in units.description.spellings), units.vocabulary, strict=True))
    return Ragged.of_bytes([tokens.get(as_bytes(word), b"") for word in words])


def with_boundaries(sequences: Ragged) -> Array:
    stream = np.empty(len(sequences.values) + sequences.size + 1, np.int32)
    _interleave(sequences, stream)
    return stream


@kernel
def _interleave(sequences: Ragged, stream: Array) -> None:
    """Lay the sequences end to end, with a BOUNDARY before and after each."""
    stream[0] = BOUNDARY
    for row in range(len(sequences.offsets) - 1):
        for i in range(sequences.offsets[row], sequences.offsets[row + 1]):
            stream[unsigned(i + row + 1)] = sequences.values[unsigned(i)]
        stream[sequences.offsets[row + 1] + row + 1] = BOUNDARY
