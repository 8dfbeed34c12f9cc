"""The cut that comes before subwords: no token crosses it."""

from dataclasses import dataclass, field

import numpy as np

from workings.algorithms.wordtable import Spans
from workings.core.arrays import padded
from workings.core.errors import require_choice
from workings.core.modelfile import Stored
from workings.text.characters import Characters, installed_characters
from workings.text.chunk import Chunk
from workings.text.words import Pieces
from workings.tokenizer import scanners

_TAIL = r"| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
PATTERNS = {
    "marks": "[ '’]?\\p{L}[\\p{L}\\p{M}\u200c\u200d]*" + _TAIL,
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+" + _TAIL,
}
_STYLES = {"marks": scanners.MARKS, "gpt2": scanners.GPT2}


@dataclass(frozen=True)
class Pretokenizer:
    name: str
    characters: Characters = field(default_factory=installed_characters, repr=False, compare=False)

    def __post_init__(self) -> None:
        require_choice("pretokenizer", self.name, PATTERNS)

    def cut(self, chunk: Chunk) -> Pieces:
        text, offsets = padded(chunk.text), np.zeros(chunk.size + 1, np.int64)
        starts, ends = np.empty(len(text), np.uint32), np.empty(len(text), np.uint32)
        documents = np.require(chunk.offsets, requirements="W")
        scanners.scan(_STYLES[self.name], text, documents, self.characters.table, starts, ends, offsets)
        return Pieces(Spans(text, starts[: offsets[-1]], ends[: offsets[-1]]), offsets)

    def pack(self) -> Stored:
        return Stored({"name": self.name}).add("characters", self.characters.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Pretokenizer":
        return cls(stored.facts["name"], Characters.unpack(stored.part("characters")))
