"""Where each token of a text stands in it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from workings.documents.chunk import as_bytes
from workings.tokenizer.decoding import Template
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.segmenter import Segment
from workings.words.splitting import character_offsets


class Token(NamedTuple):
    """A token, and where it stands.

    Attributes
    ----------
    id, text
        Its id, and its spelling as people read it.
    start, end
        Offsets, in characters. Tokens that share a character each cover all of it; a template's cover nothing.
    """

    id: int
    text: str
    start: int
    end: int


def locate(token: Callable[[int], str], template: Template, encoder: Encoder, text: str) -> Iterator[Token]:
    document, ids = as_bytes(text), []
    bounds: list[int] = []
    for word in encoder.trace(document):
        added = [] if word.added_id is None else [Segment(word.added_id, 0, len(word.text))]
        for id, start, end in added or encoder.segmenter.segment(word.text):
            ids.append(id)
            bounds += word.origins[start, 0], word.origins[end - 1, 1]
    places = character_offsets(np.frombuffer(document + b" ", np.uint8), np.array(bounds, np.int64))
    for id, start, end in zip(ids, places[::2], places[1::2], strict=True):
        if template.trims:
            start = end - len(text[start:end].lstrip(" "))
            end = start + len(text[start:end].rstrip(" "))
        yield Token(id, token(id), start, end)
