"""Scoring one text or word for the price of two compiled calls: one finds the ids, and the other scores them."""

import math
from array import array

import numpy as np

from workings.documents.chunk import as_bytes
from workings.lm.scoring.encoding import LineEncoder
from workings.lm.scoring.predictor import Encode, Predictor
from workings.lm.scoring.zero_ngrams import ScoredText, spell_zero_ngram
from workings.tokenizer.lexicon import BOUNDARY, Lexicon
from workings.words.short_texts import MOST_FORMS, NO_ROOM, FormFinder, splits_in_a_kernel
from workings.words.splitting import Words

MOST_IDS = MOST_FORMS
_MOST_LINE_ENDS = 16


class Workspace:
    """The scratch arrays that the calls share, and the calls bound to them. One thread uses it at a time.

    `encode` puts a text into the stream by compiled code alone, and returns the stream's length. If it returns less
    than 0, or raises UnicodeEncodeError for a lone surrogate, `read_words` or `read_tokens` may still do it.
    """

    def __init__(self, lexicon: Lexicon, predictor: Predictor, lines: LineEncoder) -> None:
        self._lines, self._predictor, self.has_end = lines, predictor, predictor.has_end
        self._most_line_ends = _MOST_LINE_ENDS if predictor.maps_tokens else 1
        self.stream, self.values = np.full(1 + MOST_IDS, BOUNDARY, np.int32), np.empty(1 + MOST_IDS)
        self.cells = self.stream.data  # quicker to write to than the array
        after = predictor.first_state(opens_line=False)
        self.state = after.tobytes
        self.score_text = predictor.text_scorer(self.stream, self.values)
        self.score_word = predictor.word_scorer(self.stream, after)
        units = lexicon.units
        self._finder = FormFinder(units) if isinstance(units, Words) and splits_in_a_kernel(units) else None
        self.encode: Encode = _refuse
        if self._finder is not None:
            self.encode = predictor.word_encoder(self._finder, self.stream)
            forms, zero = self._finder.buffers.forms, -math.inf if predictor.gives_logs else 0.0
            self._spelled = bytearray(len(forms.text))  # it has room for markers, as no text fills both of its parts
            scored = ScoredText(self.stream, self.values, forms, zero, predictor.order)
            self._spell_zero_ngram = spell_zero_ngram.bind(scored, np.frombuffer(self._spelled, np.uint8))

    def read_words(self, text: str) -> int:
        """`encode`, once the forms of the text's new words are known."""
        if self._finder is None:
            return NO_ROOM
        self._finder.learn()
        try:
            return self.encode(text)
        except UnicodeEncodeError:
            return NO_ROOM

    def read_tokens(self, text: str) -> int:
        """The same for any units. A text that a batch would do sooner is refused."""
        if len(text) >= MOST_IDS or text.count("\n") + text.count("\r") > self._most_line_ends:
            return NO_ROOM
        ids = [BOUNDARY]
        for line in as_bytes(text).splitlines():
            if line.strip():
                ids += self._lines.encode(line)
                ids.append(BOUNDARY)
        if len(ids) > len(self.stream):
            return NO_ROOM
        self.cells[: len(ids)] = array("i", ids)
        return len(ids)

    def zero_ngram(self, length: int, bos: bool, eos: bool) -> str:
        """Of the text that was encoded as words, and scored."""
        has_start = bool(bos) and self._predictor.has_start
        size = self._spell_zero_ngram(length, has_start, bool(eos) and self.has_end)
        return self._spelled[:size].decode()


class WorkspacePool:
    """Workspaces for any number of threads. Whoever takes one puts it back in `idle`, except after an error."""

    def __init__(self, lexicon: Lexicon, predictor: Predictor) -> None:
        self._lexicon, self.predictor = lexicon, predictor
        self.lines = LineEncoder(lexicon, maps_tokens=predictor.maps_tokens)
        self.idle: list[Workspace] = []

    def take(self) -> Workspace:
        try:
            return self.idle.pop()
        except IndexError:
            return Workspace(self._lexicon, self.predictor, self.lines)


def _refuse(text: str) -> int:
    return NO_ROOM
