"""A model's words as an ARPA file spells them, and a text in those spellings."""

from itertools import pairwise

from workings.documents.chunk import Chunk, as_bytes
from workings.tokenizer.lexicon import FIRST_ENTRY, UNKNOWN, Lexicon

MARKERS = (b"</s>", b"<unk>", b"<s>")


class ArpaSpelling:
    """`names` has a spelling for each entry of the lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.names = lexicon.spellings()
        self._taken = {*self.names, *MARKERS}
        # A word of the corpus that is spelled like a marker would become one, so it is written as `&lt;s&gt;`.
        self.escaped = {name: self._escape(name) for name in self.names if name in MARKERS}
        self.names = [self.escaped.get(name, name) for name in self.names]
        self._taken.update(self.escaped.values())

    def split(self, lines: Chunk) -> list[list[bytes]]:
        """The tokens of each line. An unknown one is `<unk>` only if another tool would mistake it for more."""
        ids = self._lexicon.encode(lines)
        tokens = [
            self._unknown(as_bytes(unit)) if id == UNKNOWN else self.names[id - FIRST_ENTRY]
            for id, unit in zip(ids.values.tolist(), self._lexicon.split(lines), strict=True)
        ]
        return [tokens[start:end] for start, end in pairwise(ids.offsets.tolist())]

    def _unknown(self, unit: bytes) -> bytes:
        return unit if unit.split() == [unit] and unit not in self._taken else b"<unk>"

    def _escape(self, marker: bytes) -> bytes:
        spelling = b"&lt;%b&gt;" % marker[1:-1]
        while spelling in self._taken:
            spelling = spelling.replace(b"&", b"&amp;")
        return spelling
