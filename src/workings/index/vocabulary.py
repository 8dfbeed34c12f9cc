"""The distinct ways in which a corpus writes its tokens, and the entry that each of them is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.stored import Stored
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon

LAYERS = ("lemma", "upos", "xpos", "feats")


class Layer(NamedTuple):
    """A column of CoNLL-U: its distinct values, and the number of each spelling's. A BOUNDARY or plain text has -1."""

    names: list[str]
    of_spelling: Array


@dataclass(frozen=True)
class Vocabulary:
    """A *spelling* is a token as it is written, with all that stands between it and the token before.

    That of a BOUNDARY is what follows a line's last token. So a document is its spellings, end to end. An *entry* is
    the form that a model sees, and `The`, ` the` and `(the` can all be spellings of one.
    """

    lexicon: Lexicon  # its entries are sorted by their bytes, so those with one prefix have a range of ids
    written: Ragged  # by spelling
    leads: Array  # by spelling, how many of its bytes stand before the token itself
    entry_of: Array  # by spelling
    counts: Array  # by entry; BOUNDARY has the number of lines
    layers: Mapping[str, Layer] = field(default_factory=dict)  # LAYERS, or none

    def text_of(self, spellings: Array) -> bytes:
        return self.written.take(spellings.astype(np.int64)).values.tobytes()

    def pack(self) -> Stored:
        arrays = {"text": self.written.values, "offsets": self.written.offsets, "leads": self.leads}
        stored = Stored({"has_layers": bool(self.layers)}, arrays | {"entry_of": self.entry_of, "counts": self.counts})
        for name, layer in self.layers.items():
            stored.add(name, Stored({}, {"of_spelling": layer.of_spelling}).add_rows("names", layer.names))
        return stored.add("lexicon", self.lexicon.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Vocabulary":
        lexicon = Lexicon.unpack(stored.part("lexicon"))
        entries = FIRST_ENTRY + lexicon.size
        written = stored.text("text", "offsets")
        leads = stored.array("leads", np.unsignedinteger, [written.size])
        stored.require(not stored.scans or (leads <= written.lengths).all(), "leads")
        entry_of = stored.indices("entry_of", np.int32, [written.size], below=entries)
        counts = stored.numbers("counts", np.int64, [entries], 0)
        names = LAYERS if stored.fact("has_layers", bool) else ()
        layers = {name: _unpack_layer(stored.part(name), written.size) for name in names}
        return cls(lexicon, written, leads, entry_of, counts, layers)


def _unpack_layer(stored: Stored, spellings: int) -> Layer:
    names = stored.rows("names", str)
    return Layer(names, stored.indices("of_spelling", np.int32, [spellings], below=len(names), lowest=-1))
