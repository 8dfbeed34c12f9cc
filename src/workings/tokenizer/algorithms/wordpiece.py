"""Applying WordPiece: take the longest token that fits, again and again. A dead end makes the whole word unknown."""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.documents.chunk import as_bytes
from workings.structures.bytetrie import NO_VALUE, ByteTrie, longest_match
from workings.tokenizer.description import Description
from workings.tokenizer.segmenter import Segment

_FAILED = -1


class _Vocabulary(NamedTuple):
    opening: ByteTrie  # the tokens that can start a word
    continuing: ByteTrie  # those that can follow, without their marker
    unknown: int
    longest_word: int  # in characters


class WordPiece:
    def __init__(self, description: Description, pieces: list[str]) -> None:
        model = description.model
        marker = model["continuing_subword_prefix"]
        rests = [as_bytes(piece[len(marker) :]) if piece.startswith(marker) else b"" for piece in pieces]
        self._vocabulary = _Vocabulary(
            opening=ByteTrie.of(list(map(as_bytes, pieces))),
            continuing=ByteTrie.of(rests),
            unknown=description.ids[model["unk_token"]],
            longest_word=min(model["max_input_chars_per_word"], 1 << 31),
        )

    def encode_words(self, words: Ragged) -> Ragged:
        return self._match(words)[0]

    def bind(self, words: Ragged, ids: Ragged) -> Callable[[int], object]:
        tried, ends = np.zeros((2, len(words.values)), np.int64)
        return _match.bind(words, self._vocabulary, ids, tried, ends)

    def segment(self, word: bytes) -> list[Segment]:
        ids, _, ends = self._match(Ragged.of_bytes([word]))
        bounds = [0, *ends[: len(ids.values) - 1].tolist(), len(word)]
        return [Segment(id, *bounds[i : i + 2]) for i, id in enumerate(ids.values.tolist())]

    def matches(self, word: bytes) -> list[Segment]:
        """Those that are made from the left, up to a dead end if there is one."""
        _, tried, ends = self._match(Ragged.of_bytes([word]))
        segments = map(Segment, tried.tolist(), [0, *ends.tolist()], ends.tolist())
        return list(takewhile(lambda segment: segment.id != NO_VALUE and segment.end > segment.start, segments))

    def _match(self, words: Ragged) -> tuple[Ragged, Array, Array]:
        """The ids, and for the last word each match that was tried, with its end."""
        ids = Ragged(np.empty(words.offsets[-1] + words.size, np.int32), np.zeros_like(words.offsets))
        tried, ends = np.zeros((2, words.lengths.max(initial=0) + 1), np.int64)
        _match(words, self._vocabulary, ids, tried, ends, words.size)
        return Ragged(ids.values[: ids.offsets[-1]], ids.offsets), tried, ends


@kernel
def _match(words: Ragged, vocabulary: _Vocabulary, ids: Ragged, tried: Array, ends: Array, word_count: int) -> None:
    """Fill `ids` with each word's tokens, or with the unknown token alone."""
    for word in range(word_count):
        start = words.offsets[word]
        stop = words.offsets[word + 1]
        first = ids.offsets[word]
        count = _FAILED
        if not _is_too_long(words.values, start, stop, vocabulary.longest_word):
            count = _longest_match_first(words.values, start, stop, vocabulary, tried, ends)
        if count == _FAILED:
            ids.values[first] = vocabulary.unknown
            ids.offsets[word + 1] = first + 1
        else:
            for i in range(count):
                ids.values[first + i] = tried[i]
            ids.offsets[word + 1] = first + count


@kernel
def _longest_match_first(text: Array, start: int, stop: int, vocabulary: _Vocabulary, ids: Array, ends: Array) -> int:
    """Cut one word into `ids`, and note where each ends. Returns how many, or _FAILED at a dead end."""
    at = start
    count = 0
    while at < stop:
        id, at = longest_match(vocabulary.continuing if count else vocabulary.opening, 0, text, at, stop)
        ids[count] = id
        ends[count] = at - start
        if id == NO_VALUE:
            return _FAILED
        count += 1
    return count


@kernel
def _is_too_long(text: Array, start: int, stop: int, longest: int) -> bool:
    """Whether a span of UTF-8 has more than so many characters."""
    if stop - start <= longest:
        return False
    characters = 0
    for at in range(start, stop):
        characters += text[at] & 0xC0 != 0x80
    return characters > longest
