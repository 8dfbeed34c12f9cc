"""Tokens that are found in the text before it is split, such as `<|endoftext|>`."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Ragged
from workings.documents.chunk import Chunk, as_bytes, as_text

_WORD_BEFORE, _WORD_AFTER = regex.compile(r"\w\Z"), regex.compile(r"\w")
_SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_SPACE_RUN = re.compile(b"(?:%b)*+" % b"|".join(re.escape(space.encode()) for space in _SPACES))


class AddedToken(NamedTuple):
    """A special token is found only when the caller allows it; otherwise its spelling is ordinary text.

    `lstrip` and `rstrip` swallow the white space beside it. A `normalized` one is sought after the normalisers.
    """

    id: int
    content: str
    special: bool = True
    single_word: bool = False
    lstrip: bool = False
    rstrip: bool = False
    normalized: bool = False


class AddedTokens:
    def __init__(self, by_spelling: Mapping[bytes, AddedToken]) -> None:
        self._tokens = by_spelling
        self._pattern = re.compile(b"|".join(map(re.escape, sorted(by_spelling, key=len, reverse=True))))

    def split(self, document: bytes) -> Iterator[tuple[int, int, int | None]]:
        """(start, end, id): stretches of ordinary text, which have no id and may be empty, and the tokens between."""
        done = 0
        for match in self._pattern.finditer(document):
            token, (start, end) = self._tokens[match[0]], match.span()
            before, after = document[max(start - 4, 0) : start], document[end : end + 4]
            if token.single_word and (_WORD_BEFORE.search(as_text(before)) or _WORD_AFTER.match(as_text(after))):
                continue
            if token.lstrip:
                start = done + len(as_bytes(as_text(document[done:start]).rstrip(_SPACES)))
            if token.rstrip and (spaces := _SPACE_RUN.match(document, max(end, done))):
                end = spaces.end()
            yield from ((done, max(start, done), None), (start, end, token.id))
            done = end
        yield done, len(document), None

    def occur_in(self, text: bytes) -> bool:
        return self._pattern.search(text) is not None

    def encode(self, chunk: Chunk, encode_ordinary: Callable[[Chunk], Ragged]) -> Ragged:
        if not self.occur_in(chunk.text):
            return encode_ordinary(chunk)
        stretches: list[bytes] = []
        added, before_stretch, first_stretch = [], [], [0]
        for document in chunk.documents():
            for start, end, id in self.split(document):
                if id is None:
                    stretches.append(document[start:end])
                else:
                    added.append(id)
                    before_stretch.append(len(stretches))
            first_stretch.append(len(stretches))
        encoded = encode_ordinary(Chunk.of(stretches))
        added_earlier = np.array(first_stretch) - np.arange(len(first_stretch))
        values = np.insert(encoded.values, encoded.offsets[before_stretch], added)
        return Ragged(values, encoded.offsets[first_stretch] + added_earlier)
