"""Where each token of a text came from: its place in the text, and its working."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from workings.documents.chunk import as_bytes
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Note, Section, Step, Tokens, Working
from workings.tokenizer.segmenter import Segment
from workings.tokenizer.spelling import readable
from workings.words.splitting import character_offsets

if TYPE_CHECKING:
    from workings.tokenizer.encoder import Encoder
    from workings.tokenizer.model import Tokenizer


class Token(NamedTuple):
    """It stands for text[start:end]. Tokens that share a character each cover all of it; a template's cover nothing."""

    id: int
    text: str
    start: int
    end: int


def locate(model: "Tokenizer", encoder: "Encoder", text: str) -> Iterator[Token]:
    document, ids = as_bytes(text), []
    bounds: list[int] = []
    for word in encoder.trace(document):
        added = [] if word.added_id is None else [Segment(word.added_id, 0, len(word.text))]
        for id, start, end in added or encoder.segmenter.segment(word.text):
            ids.append(id)
            bounds += word.origins[start, 0], word.origins[end - 1, 1]
    places = character_offsets(np.frombuffer(document + b" ", np.uint8), np.array(bounds, np.int64))
    for id, start, end in zip(ids, places[::2], places[1::2], strict=True):
        if model.template.trims:
            start = end - len(text[start:end].lstrip(" "))
            end = start + len(text[start:end].rstrip(" "))
        yield Token(id, model.token(id), start, end)


def explain(model: "Tokenizer", encoder: "Encoder", text: str, ids: list[int]) -> Working:
    steps: list[Step] = [Tokens(f"{len(ids)} tokens, over their ids", list(map(model.token, ids)), list(map(str, ids)))]
    words = dict.fromkeys(word.text for word in encoder.trace(as_bytes(text)) if word.added_id is None)
    longest = max(words, key=len, default=None)

    def name(id: int) -> str:
        return Quoted(model.token(id))

    for word in words:
        tokens = " ".join(show(name(segment.id)) for segment in encoder.segmenter.segment(word))
        title = f"{show(Quoted(readable(word)))} → {tokens}"
        steps.append(Section(title, encoder.segmenter.explain(word, name), prominent=word == longest))
    if around := model.template.before + model.template.after:
        steps.append(Note(f"The tokeniser's template adds {' and '.join(map(model.token, around))}."))
    return Working(f"Tokens of {quote(text)}", ids, steps)
