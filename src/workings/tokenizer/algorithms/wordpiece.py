"""Applying WordPiece: take the longest token that fits, again and again. A dead end makes the whole word unknown."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.documents.chunk import as_bytes, as_text
from workings.explain.steps import Note, Step, Table
from workings.explain.values import Quoted
from workings.structures.bytetrie import NO_VALUE, ByteTrie, longest_match
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Namer, Segment


class WordPiece:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        model = description.model
        marker = model["continuing_subword_prefix"]
        self._unknown = description.ids[model["unk_token"]]
        self._longest_word = min(model["max_input_chars_per_word"], 1 << 31)
        self._opening = ByteTrie.of(list(map(as_bytes, pieces)))
        rests = [as_bytes(piece[len(marker) :]) if piece.startswith(marker) else b"" for piece in pieces]
        self._following = ByteTrie.of(rests)

    def encode_words(self, words: Ragged) -> Ragged:
        return self._match(words)[0]

    def segment(self, word: bytes) -> list[Segment]:
        ids, _, ends = self._match(Ragged.of_bytes([word]))
        bounds = [0, *ends[: len(ids.values) - 1].tolist(), len(word)]
        return [Segment(id, *bounds[i : i + 2]) for i, id in enumerate(ids.values.tolist())]

    def explain(self, word: bytes, name: Namer) -> list[Step]:
        _, tried, ends = self._match(Ragged.of_bytes([word]))
        rows: list[tuple[str, str | None]] = []
        for id, start in zip(tried.tolist(), [0, *ends.tolist()], strict=False):
            if start < len(word):
                rows.append((Quoted(as_text(word[start:][:80])), None if id == NO_VALUE else name(id)))
            if id == NO_VALUE or start == len(word):
                break
        steps: list[Step] = [Table("", ("left to match", "longest token that fits"), rows)]
        if len(as_text(word)) > self._longest_word:
            return [Note(f"A word of over {self._longest_word} characters is unknown.")]
        if rows[-1][1] is None:
            steps.append(Note("No token fits, and WordPiece never goes back, so the word is unknown."))
        return steps

    def _match(self, words: Ragged) -> tuple[Ragged, Array, Array]:
        """The ids, and for the last word each match that was tried, with its end."""
        ids = Ragged(np.empty(words.offsets[-1] + words.size, np.int32), np.zeros_like(words.offsets))
        tried, ends = np.zeros((2, words.lengths.max(initial=0) + 1), np.int64)
        _match(words, self._opening, self._following, self._unknown, self._longest_word, ids, tried, ends)
        return Ragged(ids.values[: ids.offsets[-1]], ids.offsets), tried, ends


@kernel
def _match(
    words: Ragged,
    opening: ByteTrie,
    following: ByteTrie,
    unknown: int,
    longest: int,
    ids: Ragged,
    tried: Array,
    ends: Array,
) -> None:
    for word in range(len(words.offsets) - 1):
        start, stop, first, characters = words.offsets[word], words.offsets[word + 1], ids.offsets[word], 0
        for at in range(start, stop if stop - start > longest else start):
            characters += words.values[at] & 0xC0 != 0x80
        at, count, id = start, 0, NO_VALUE if characters > longest else 0
        while at < stop and id != NO_VALUE:
            id, at = longest_match(following if count else opening, 0, words.values, at, stop)
            ids.values[first + count] = tried[count] = id
            ends[count], count = at - start, count + 1
        if id == NO_VALUE:
            ids.values[first], count = unknown, 1
        ids.offsets[word + 1] = first + count
