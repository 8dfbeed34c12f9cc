"""Running a tokeniser's steps: added tokens, normalisers and splitters, then the segmenter on each distinct word."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.jobs import ObjectPool
from workings.documents.chunk import Chunk
from workings.structures.wordcache import WordCache
from workings.tokenizer.added import AddedTokens
from workings.tokenizer.algorithms.bpe import Bpe
from workings.tokenizer.algorithms.unigram import Unigram
from workings.tokenizer.algorithms.wordpiece import WordPiece
from workings.tokenizer.components import Step, steps_of
from workings.tokenizer.description import Description
from workings.tokenizer.normalizers import Normalizer, Prefix, as_documents, own_origins
from workings.tokenizer.segmenter import Segmenter
from workings.tokenizer.short_texts import LONGEST, Cuts, ShortTextEncoder
from workings.words.pieces import Pieces

SEGMENTERS: dict[str, Callable[[Description, list[str]], Segmenter]] = {
    "BPE": Bpe,
    "WordPiece": WordPiece,
    "Unigram": Unigram,
}


class Traced(NamedTuple):
    """A word as the segmenter gets it, or an added token; and for each byte, its (start, end) in the original."""

    text: bytes
    origins: Array
    added_id: int | None = None


class Encoder:
    def __init__(self, description: Description, *, allow_special: bool = False) -> None:
        self._description, self._allow_special = description, allow_special
        self._steps = steps_of(description, allow_special=allow_special)
        self.dtype = np.min_scalar_type(max(len(description.spellings) - 1, 256))
        self._cache = WordCache(lambda words: self.segmenter.encode_words(words), self.dtype)
        self._before_cuts = list(_before_cuts(self._steps))
        cuts = Cuts.of(self._steps[len(self._before_cuts) :])
        self._short = ObjectPool(lambda: ShortTextEncoder(cuts, self.segmenter)) if cuts else None

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Encoder, allow_special=self._allow_special), (self._description,)

    @cached_property
    def pieces(self) -> list[str]:
        """By id, the spellings that the segmenter may use. The others are empty."""
        description, pieces = self._description, list(self._description.spellings)
        hidden = [token.id for token in description.added if token.special and not self._allow_special]
        for id in (*hidden, *description.model.get("hidden", ())):
            pieces[id] = ""
        return pieces

    @cached_property
    def segmenter(self) -> Segmenter:
        return SEGMENTERS[self._description.model["type"]](self._description, self.pieces)

    def encode(self, chunk: Chunk, first_step: int = 0) -> Ragged:
        step = self._steps[first_step]
        rest = partial(self.encode, first_step=first_step + 1)
        if isinstance(step, Normalizer):
            return rest(step.apply(chunk))
        if isinstance(step, AddedTokens):
            return step.encode(chunk, rest)
        pieces = step.cut(chunk)
        if first_step == len(self._steps) - 1:
            return self._cache.encode(*pieces)
        following = self._steps[first_step + 1]
        if isinstance(following, Prefix):  # one copy serves both steps
            ids = self.encode(as_documents(pieces.spans, following), first_step + 2)
        else:
            ids = rest(as_documents(pieces.spans))
        return Ragged(ids.values, ids.offsets[pieces.offsets])

    def encode_one(self, document: bytes) -> list[int]:
        """What `encode` gives, but sooner for a short text without added tokens."""
        if self._short and (text := self._as_short_text(document)) is not None:
            with self._short as encoder:
                return encoder.encode(text)
        return self.encode(Chunk.of([document])).values.tolist()

    def _as_short_text(self, text: bytes) -> bytes | None:
        """The text as the first splitter gets it; or None if it is long, or has an added token."""
        for step in self._before_cuts:
            if len(text) > LONGEST:
                return None
            if not isinstance(step, AddedTokens):
                text = step.apply_to_one(text)
            elif step.occur_in(text):
                return None
        return text if len(text) <= LONGEST else None

    def cut(self, chunk: Chunk) -> Pieces:
        """The words that the segmenter would get, for training. They are not grouped by document."""
        *earlier, last = self._steps
        for step in earlier:
            if isinstance(step, Normalizer):
                chunk = step.apply(chunk)
            elif isinstance(step, AddedTokens):
                parts = ((text, *part) for text in chunk.documents() for part in step.split(text))
                chunk = Chunk.of([text[start:end] for text, start, end, id in parts if id is None])
            else:
                chunk = as_documents(step.cut(chunk).spans)
        assert not isinstance(last, Normalizer | AddedTokens)
        return last.cut(chunk)

    def trace(self, document: bytes) -> Iterator[Traced]:
        return self._trace(document, own_origins(document), 0)

    def _trace(self, text: bytes, origins: Array, first_step: int) -> Iterator[Traced]:
        if not text:
            return
        if first_step == len(self._steps):
            yield Traced(text, origins)
            return
        step = self._steps[first_step]
        if isinstance(step, Normalizer):
            text, sources = step.trace(text)
            # What was put in from nowhere belongs to the character after it.
            firsts, lasts = np.minimum([sources[:, 0], np.maximum(sources[:, 1] - 1, sources[:, 0])], len(origins) - 1)
            yield from self._trace(text, np.stack([origins[firsts, 0], origins[lasts, 1]], axis=1), first_step + 1)
            return
        if isinstance(step, AddedTokens):
            parts = list(step.split(text))
        else:
            _, starts, ends = step.cut(Chunk.of([text])).spans
            parts = [(start, end, None) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        for start, end, id in parts:
            if id is None:
                yield from self._trace(text[start:end], origins[start:end], first_step + 1)
            else:
                yield Traced(text[start:end], origins[start:end], id)


def _before_cuts(steps: list[Step]) -> Iterator[Normalizer | AddedTokens]:
    for step in steps:
        if not isinstance(step, Normalizer | AddedTokens):
            return
        yield step
