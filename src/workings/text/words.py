"""Words as a model sees them: how text is split, and the form in which words are compared."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.wordtable import Spans
from workings.core.arrays import Array, Ragged, padded
from workings.core.errors import require_choice
from workings.core.modelfile import Stored
from workings.text.characters import Characters, installed_characters
from workings.text.chunk import Chunk, as_bytes, as_text
from workings.text.word_scanner import scan_whitespace, scan_words

SPLITTERS = ("words", "whitespace")


class Pieces(NamedTuple):
    """A chunk cut up: document i has the spans from offsets[i] to offsets[i + 1]."""

    spans: Spans
    offsets: Array


class Word(NamedTuple):
    """`text` is the form that a model sees; it was original[start:end]."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Words:
    """`words` splits by Unicode's rules and compares in NFC. `whitespace` splits on ASCII white space, and no more."""

    splitter: str = "words"
    lowercase: bool = False
    characters: Characters | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        require_choice("word splitter", self.splitter, SPLITTERS)

    def split(self, text: str) -> list[str]:
        return [word.text for word in self.locate(text)]

    def locate(self, text: str) -> list[Word]:
        """The words with their offsets, in characters, into the text as given."""
        spans = self.cut(Chunk.of([as_bytes(text)])).spans
        starts, ends = character_offsets(spans.text, spans.starts), character_offsets(spans.text, spans.ends)
        return [Word(self.form(text[start:end]), start, end) for start, end in zip(starts, ends, strict=True)]

    def cut(self, chunk: Chunk) -> Pieces:
        text, length = padded(chunk.text), len(chunk.text)
        starts, ends = np.empty(length + 1, np.uint32), np.empty(length + 1, np.uint32)
        if self.splitter == "whitespace":
            count = scan_whitespace(text, length, starts, ends)
        else:
            count = scan_words(text, length, (self.characters or installed_characters()).table, starts, ends)
        offsets = np.searchsorted(starts[:count], chunk.offsets.astype(np.uint32))
        return Pieces(Spans(text, starts[:count], ends[:count]), offsets)

    def form(self, word: str) -> str:
        word = word.lower() if self.lowercase else word
        return unicodedata.normalize("NFC", word) if self.splitter == "words" else word

    def forms(self, words: Ragged) -> Ragged:
        """`form` for many words. It is applied to each distinct word once, and never to running text."""
        if self.splitter == "whitespace" and not self.lowercase:
            return words
        return Ragged.of_bytes([as_bytes(self.form(as_text(word))) for word in words.to_bytes()])

    def settings(self) -> dict[str, Any]:
        return {"splitter": self.splitter, "lowercase": self.lowercase}

    def pack(self) -> Stored:
        stored = Stored({"settings": self.settings()})
        if self.splitter == "words":
            stored.add("characters", (self.characters or installed_characters()).pack())
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "Words":
        characters = Characters.unpack(stored.part("characters")) if "characters" in stored.facts else None
        return cls(**stored.facts["settings"], characters=characters)


def character_offsets(text: Array, byte_offsets: Array) -> list[int]:
    return np.searchsorted(np.flatnonzero(text & 0xC0 != 0x80), byte_offsets).tolist()
