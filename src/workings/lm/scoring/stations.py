"""Scoring one text or word for the price of two compiled calls: one finds the ids, and the other scores them."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.documents.chunk import Chunk, as_bytes
from workings.lm.scoring.predictor import Encode, Predictor
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, with_boundaries
from workings.words.short_texts import MOST_FORMS, NEW_WORDS, NO_ROOM, FormFinder, fits_a_desk
from workings.words.splitting import Words

MOST_IDS = MOST_FORMS


def measured_stream(ids: Ragged) -> Array:
    """From what `encode_measuring` gives, in which an unknown token of no bytes would pass for a BOUNDARY."""
    ids.values[ids.values == BOUNDARY] = UNKNOWN
    return with_boundaries(ids)


class Station:
    """The scratch arrays that the calls share, and the calls bound to them. One thread uses it at a time."""

    def __init__(self, lexicon: Lexicon, predictor: Predictor) -> None:
        self._lexicon = lexicon
        self.stream, self.logs = np.full(1 + MOST_IDS, BOUNDARY, np.int32), np.empty(1 + MOST_IDS)
        self.cells = self.stream.data  # quicker to write to than the array
        after = predictor.first_state(opens_line=False)
        self.state = after.tobytes
        self.score_text = predictor.text_scorer(self.stream, self.logs)
        self.score_word = predictor.word_scorer(self.stream, after)
        self._finder: FormFinder | None = None
        self._encode: Encode | None = None
        if isinstance(lexicon.units, Words) and fits_a_desk(lexicon.units):
            self._finder = FormFinder(lexicon.units)
            self._encode = predictor.word_encoder(self._finder, self.stream)

    def read_words(self, text: str) -> int:
        """Put a text into the stream by compiled code alone. Returns the stream's length, or less than 0."""
        if self._encode is None or self._finder is None:
            return NO_ROOM
        try:
            length = self._encode(text)
        except UnicodeEncodeError:  # a lone surrogate
            return NO_ROOM
        if length == NEW_WORDS:
            self._finder.learn()
            return self._encode(text)
        return length

    def read_as_chunk(self, text: str) -> int:
        """The same for any units. Only a text that is too long is refused."""
        if len(text) >= MOST_IDS:
            return NO_ROOM
        stream = measured_stream(self._lexicon.encode_measuring(Chunk.of([as_bytes(text)]).sequences()[0]))
        if len(stream) > len(self.stream):
            return NO_ROOM
        self.stream[: len(stream)] = stream
        return len(stream)


class Stations(list[Station]):
    """The idle ones. Whoever takes one appends it afterwards, unless an error may have left it half updated."""

    def __init__(self, lexicon: Lexicon, predictor: Predictor) -> None:
        self.lexicon, self.predictor = lexicon, predictor

    def take(self) -> Station:
        try:
            return self.pop()
        except IndexError:
            return Station(self.lexicon, self.predictor)
