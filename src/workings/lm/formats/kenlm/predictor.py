"""A KenLM binary as scoring sees it. A batch goes order by order through `Tables`, and one text word by word."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.lm.formats.kenlm import steps
from workings.lm.formats.kenlm.tables import GAP, Tables
from workings.lm.formats.kenlm.vocabulary import HashedLexicon
from workings.lm.scoring.predictor import Encode, ScoreText, ScoreWord
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN
from workings.tokenizer.model import Tokenizer
from workings.words.short_texts import FormFinder


class GappedLines(NamedTuple):
    """Some lines in the file's `numbers`, with the `positions` of each line's predictions, and those of all words."""

    numbers: Array
    positions: Ragged
    words: Array

    @classmethod
    def of(cls, ids: Ragged, opening: int | None, closing: int | None) -> "GappedLines":
        """Each line becomes a GAP, `<s>`, its words and `</s>`. A marker whose id is None is a GAP too."""
        starts = ids.offsets + 3 * np.arange(ids.size + 1)
        words = np.arange(len(ids.values)) + np.repeat(3 * np.arange(ids.size) + 2, ids.lengths)
        numbers = np.full(starts[-1], GAP, np.int32)
        numbers[words] = ids.values - UNKNOWN
        positions = Ragged(words, ids.offsets)
        if closing is not None:
            numbers[starts[1:] - 1] = closing - UNKNOWN
            positions = Ragged(np.flatnonzero(numbers != GAP), ids.offsets + np.arange(ids.size + 1))
        if opening is not None:
            numbers[starts[:-1] + 1] = opening - UNKNOWN
        return cls(numbers, positions, words)

    def logs(self, tables: Tables) -> Array:
        """Of each prediction."""
        return tables.log10_probabilities(self.numbers)[self.positions.values]


class KenlmPredictor:
    has_start = has_end = True  # KenLM takes a marker that is missing for `<unk>`
    gives_logs = True

    def __init__(self, tables: Tables, lexicon: HashedLexicon) -> None:
        self._tables, self.order = tables, tables.order
        self.maps_tokens = isinstance(lexicon.units, Tokenizer) and lexicon.speller is None
        self._opening, self._closing = lexicon.marker(b"<s>"), lexicon.marker(b"</s>")
        [backoff] = tables.unigrams(np.array([self._opening - UNKNOWN])).backoffs.view(np.uint32).tolist()
        self._file = steps.File(tables.layout(), steps.cell_of.plain(self._opening - UNKNOWN, backoff), self._closing)

    def values(self, stream: Array, *, bos: bool) -> Array:
        boundaries = np.flatnonzero(stream == BOUNDARY)
        ids = Ragged(np.maximum(stream[stream != BOUNDARY], UNKNOWN), boundaries - np.arange(len(boundaries)))
        lines = GappedLines.of(ids, self._opening if bos else None, self._closing)
        return np.append(0.0, lines.logs(self._tables))

    def first_state(self, *, opens_line: bool) -> Array:
        state = np.zeros(self._tables.order, np.int64)
        if opens_line:
            state[:2] = 1, self._file.opening
        return state

    def text_scorer(self, stream: Array, values: Array) -> ScoreText:
        return steps.score_stream.bind(self._file, self.first_state(opens_line=False), stream, values)

    def word_scorer(self, stream: Array, after: Array) -> ScoreWord:
        return steps.score_word.bind(self._file, stream, after)

    def word_encoder(self, finder: FormFinder, stream: Array) -> Encode:
        return steps.encode_by_hashes.bind(finder.buffers, finder.rules, self._file.layout, stream)

    def damaged(self) -> Exception:
        return self._tables.file.damaged("it holds a pointer or a number that cannot be right")
