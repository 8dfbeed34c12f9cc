"""The units of a model that is built on words or on tokens, and the numbers that it knows them by."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.wordtable import Spans, WordTable
from workings.core.arrays import Array, Ragged, Spool, scratch
from workings.core.files import PathLike
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.model import Card
from workings.core.modelfile import Stored
from workings.core.registry import load_as
from workings.text.chunk import Chunk, as_bytes, map_chunks
from workings.text.counting import WordCounts
from workings.text.training import TrainingText
from workings.text.wordcache import CachedEncoder
from workings.text.words import SPLITTERS, Words
from workings.tokenizer.model import Tokenizer
from workings.tokenizer.spelling import readable, to_alphabet

# A stream of ids has BOUNDARY before and after each sequence. Entry i of a lexicon has the id FIRST_ENTRY + i.
BOUNDARY, UNKNOWN, FIRST_ENTRY = range(3)

Units = Words | Tokenizer
UnitsChoice = PathLike | Units


def choose_units(tokenizer: UnitsChoice, *, lowercase: bool | None = None) -> Units:
    """What `--tokenizer words|whitespace|MODEL` names."""
    if isinstance(tokenizer, str) and tokenizer in SPLITTERS:
        tokenizer = Words(tokenizer)
    if isinstance(tokenizer, Words):
        return tokenizer if lowercase is None else replace(tokenizer, lowercase=lowercase)
    return load_as(Tokenizer, tokenizer)


def unwraps(units: Units) -> bool:
    """`whitespace` promises to change nothing, and that includes hard wrapping."""
    return isinstance(units, Tokenizer) or units.splitter != "whitespace"


class Lexicon:
    def __init__(self, units: Units, entries: Ragged) -> None:
        self.units, self.entries = units, entries
        self._encoder = CachedEncoder(self._look_up)

    @property
    def size(self) -> int:
        return self.entries.size

    def names(self) -> list[str]:
        return list(map(readable, self.entries.to_bytes()))

    def spellings(self) -> list[bytes]:
        """The entries for formats that part them by white space: tokens, which hold some, are in GPT-2's alphabet."""
        entries = self.entries.to_bytes()
        return entries if isinstance(self.units, Words) else [to_alphabet(entry).encode() for entry in entries]

    def find(self, entry: str) -> int:
        """The id of one word or token, or UNKNOWN."""
        form = self.units.form(entry) if isinstance(self.units, Words) else entry
        return int(self._ids(Ragged.of_bytes([as_bytes(form)]))[0])

    def split(self, sequences: Chunk) -> list[str]:
        """The text of each unit, known or not."""
        if isinstance(self.units, Words):
            return [word for text in sequences.texts() for word in self.units.split(text)]
        return [self.units.token(id) for id in self.units.encode_chunk(sequences).values]

    def encode(self, sequences: Chunk) -> Ragged:
        if isinstance(self.units, Words):
            return self._encoder(self.units.cut(sequences))
        ids = self.units.encode_chunk(sequences)
        return Ragged(self._id_of_token[ids.values], ids.offsets)

    def settings(self) -> dict[str, Any]:
        if isinstance(self.units, Words):
            settings = self.units.settings()
            return {"tokenizer": settings.pop("splitter"), **settings}
        return {"tokenizer": self.units.card.settings["algorithm"]}

    def pack(self) -> Stored:
        stored = Stored({}, {"text": self.entries.values, "offsets": self.entries.offsets})
        if isinstance(self.units, Words):
            return stored.add("words", self.units.pack())
        stored.facts["tokenizer_settings"] = self.units.card.settings
        return stored.add("tokenizer", self.units.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Lexicon":
        entries = Ragged(stored.arrays["text"], stored.arrays["offsets"])
        if "words" in stored.facts:
            return cls(Words.unpack(stored.part("words")), entries)
        return cls(Tokenizer.unpack(stored.part("tokenizer"), Card(stored.facts["tokenizer_settings"])), entries)

    @cached_property
    def _table(self) -> WordTable:
        return WordTable(self.entries)

    @cached_property
    def _id_of_token(self) -> Array:
        assert isinstance(self.units, Tokenizer)
        return self._ids(Ragged.of_bytes(self.units.vocabulary))

    def _ids(self, forms: Ragged) -> Array:
        return self._table.find(Spans.of_rows(forms)) + FIRST_ENTRY  # an absent form, -1, becomes UNKNOWN

    def _look_up(self, words: Ragged) -> Ragged:
        assert isinstance(self.units, Words)
        return Ragged(self._ids(self.units.forms(words)), np.arange(words.size + 1))


class Indexed(NamedTuple):
    """A corpus as one stream of ids, with the count of each id."""

    lexicon: Lexicon
    stream: Array
    counts: Array


def index_corpus(text: TrainingText, units: Units, keep: Callable[[Array], int], threads: int | None) -> Indexed:
    """Number the units by falling count. Given those counts, `keep` says how many become entries and not UNKNOWN."""
    spool, raw, length = Spool(), WordCounts(), 1
    if isinstance(units, Words):
        cuts = map_chunks(lambda chunk: units.cut(chunk.sequences()[0]), text, threads)
        batches = (Ragged(raw.add(pieces.spans), pieces.offsets) for pieces in cuts)
    else:
        batches = map_chunks(lambda chunk: units.encode_chunk(chunk.sequences()[0]), text, threads)  # type: ignore[assignment]
    raw_counts = np.zeros(units.vocab_size if isinstance(units, Tokenizer) else 0, np.int64)
    for ids in batches:
        spool.append(ids.values)
        spool.append(offsets := np.unique(ids.offsets))  # a line of which no unit is left is no sequence
        length += len(ids.values) + len(offsets) - 1
        if isinstance(units, Tokenizer):
            raw_counts += np.bincount(ids.values, minlength=len(raw_counts))

    forms = WordCounts()
    if isinstance(units, Words):
        form_of_raw = forms.add(Spans.of_rows(units.forms(raw.words)), raw.counts)
    else:
        form_of_raw = forms.add(Spans.of_rows(Ragged.of_bytes(units.vocabulary)), raw_counts)
    by_count = np.argsort(-forms.counts, kind="stable")
    kept = by_count[: keep(forms.counts[by_count])]
    id_of_form = np.full(len(by_count), UNKNOWN, np.int32)
    id_of_form[kept] = np.arange(FIRST_ENTRY, FIRST_ENTRY + len(kept))

    stream, at, arrays, id_of_raw = scratch(length, np.int32), 0, iter(spool), id_of_form[form_of_raw]
    for values, offsets in zip(arrays, arrays, strict=True):
        at += len(with_boundaries(Ragged(id_of_raw.take(values), offsets), stream[at:])) - 1
    sequences, unknown = length - 1 - forms.counts.sum(), forms.counts[by_count[len(kept) :]].sum()
    counts = np.concatenate([[sequences, unknown], forms.counts[kept]])
    return Indexed(Lexicon(units, forms.words.take_text(kept)), stream, counts)


def with_boundaries(sequences: Ragged, out: Array | None = None) -> Array:
    length = len(sequences.values) + sequences.size + 1
    stream = np.empty(length, np.int32) if out is None else out[:length]
    _interleave(sequences, stream)
    return stream


@kernel
def _interleave(sequences: Ragged, stream: Array) -> None:
    stream[0] = BOUNDARY
    for row in range(len(sequences.offsets) - 1):
        for i in range(sequences.offsets[row], sequences.offsets[row + 1]):
            stream[unsigned(i + row + 1)] = sequences.values[unsigned(i)]
        stream[sequences.offsets[row + 1] + row + 1] = BOUNDARY
