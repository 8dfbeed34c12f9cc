"""From texts to a network's ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.common_options import LONGEST_CONTEXT
from workings.core.model import Card
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, unify_line_ends
from workings.neural.pairs import BOUNDARY, Pairing
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon
from workings.tokenizer.model import Tokenizer


@dataclass(frozen=True)
class Reader:
    """`start`, `end` and `mask` are the ids of markers. A network takes up to `context` ids at once."""

    units: Lexicon | Tokenizer
    context: int
    start: int
    end: int
    mask: int | None = None
    pairing: Pairing | None = None

    @classmethod
    def with_markers(cls, tokenizer: Tokenizer, context: int) -> "Reader":
        """They get the three ids after the tokeniser's own, so no text can hold one."""
        return cls(tokenizer, context, *range(tokenizer.vocab_size, tokenizer.vocab_size + 3))

    @property
    def highest_marker(self) -> int:
        return max(self.start, self.end, self.mask or 0)

    @property
    def highest_unit(self) -> int:
        return (FIRST_ENTRY + self.units.size if isinstance(self.units, Lexicon) else self.units.vocab_size) - 1

    def encode(self, chunk: Chunk) -> list[Array]:
        ids = self.units.encode(chunk) if isinstance(self.units, Lexicon) else self.units._encode_chunk(chunk)
        return np.split(ids.values.astype(np.int64), ids.offsets[1:-1])[: chunk.size]

    def names(self, text: str) -> list[str]:
        chunk = Chunk.of([as_bytes(text)])
        if isinstance(self.units, Lexicon):
            return self.units.echo(chunk)
        return list(map(self.name, self.encode(chunk)[0]))

    def name(self, id: int) -> str:
        markers = {self.mask: "[MASK]", self.start: "<s>", self.end: "</s>"}
        if id in markers:
            return markers[id]
        if isinstance(self.units, Lexicon):
            return self.units.name(id)
        return self.units.token(id) if id < self.units.vocab_size else "<unused>"

    def marked(self, ids: Array) -> Array:
        return np.concatenate([[self.start], ids, [self.end]])

    def windows(self, ids: Array) -> list[Array]:
        """Parts of about equal length that fit, each between markers."""
        return list(map(self.marked, np.array_split(ids, max(-(-len(ids) // (self.context - 2)), 1))))

    def text_windows(self, chunk: Chunk) -> list[list[Array]]:
        """Those of each text. To a reranker, a text's first blank line parts the query from the passage."""
        if self.pairing is None:
            return list(map(self.windows, self.encode(chunk)))
        halves = [unify_line_ends(text).strip().partition(BOUNDARY) for text in chunk.documents()]
        queries = self.encode(Chunk.of([query for query, _, _ in halves]))
        passages = self.encode(Chunk.of([passage for _, _, passage in halves]))
        found = []
        for query, passage in zip(queries, passages, strict=True):
            parts = self.pairing.parts(query, passage, self.end, self.context - 2) if len(passage) else None
            found.append(list(map(self.marked, parts)) if parts else self.windows(np.concatenate([query, passage])))
        return found

    def pack(self) -> Stored:
        settings = self.units.card.settings if isinstance(self.units, Tokenizer) else None
        facts: dict[str, Any] = {"sizes": [self.context, self.start, self.end, self.mask], "tokenizer": settings}
        if self.pairing:
            facts["pairing"] = list(self.pairing)
        return Stored(facts).add("units", self.units.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> "Reader":
        settings, part = stored.fact("tokenizer", dict | None), stored.part("units")
        units = Lexicon.unpack(part) if settings is None else Tokenizer.unpack(part, Card(settings))
        context, start, end, mask = stored.fact("sizes", tuple[int, int, int, int | None])
        stored.require(2 < context <= LONGEST_CONTEXT and min(start, end, mask or 0) >= 0, "sizes")
        pairing = Pairing(*stored.fact("pairing", tuple[int, bool])) if "pairing" in stored.facts else None
        stored.require(pairing is None or 0 < pairing.markers < context, "pairing")
        return cls(units, context, start, end, mask, pairing)


def by_length(rows: Sequence[Array], most_ids: int) -> Iterator[list[int]]:
    """The places of rows of like lengths, in batches of about so many ids."""
    batch: list[int] = []
    for place in np.argsort([len(row) for row in rows], kind="stable").tolist():
        if batch and (len(batch) + 1) * len(rows[place]) > most_ids:
            yield batch
            batch = []
        batch.append(place)
    if batch:
        yield batch
