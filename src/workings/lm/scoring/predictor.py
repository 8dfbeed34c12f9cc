"""What scoring needs of an n-gram model's tables, whether they are our own or KenLM's."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.base import Estimator
from workings.lm.scoring.encoding import encode_by_table
from workings.lm.scoring.steps import first_state, score_word
from workings.lm.scoring.streams import Work, fill_values, score_stream
from workings.lm.scoring.tables import LISTED, tables_of
from workings.lm.trie import missing_suffix
from workings.structures.wordtable import room_for_keys
from workings.tokenizer.lexicon import Lexicon
from workings.tokenizer.model import Tokenizer
from workings.words.short_texts import FormFinder

# From a text to the length of its stream, or to what `find_forms` gives in the place of a count.
Encode = Callable[[str], int]
# From a stream's length, bos and eos, to its log10 probability, its tokens and its unknown ones.
ScoreText = Callable[[int, bool, bool], tuple[float, int, int]]
# From a state, a stream's length and eos, to its log10 probability.
ScoreWord = Callable[[bytes, int, bool], float]


class Predictor(Protocol):
    """Its streams are measured ones. The functions that it binds give NaN if the model is `damaged`."""

    order: int
    has_start: bool
    has_end: bool
    gives_logs: bool  # as its values, and not probabilities
    maps_tokens: bool  # its units are a tokeniser's tokens, and each has an id that depends on nothing else

    def values(self, stream: Array, *, bos: bool) -> Array:
        """For each id. The first is only history, and its cell is left empty."""

    def first_state(self, *, opens_line: bool) -> Array: ...

    def text_scorer(self, stream: Array, values: Array) -> ScoreText:
        """It scores what the stream holds at each call, and fills `values`."""

    def word_scorer(self, stream: Array, after: Array) -> ScoreWord:
        """It scores what the stream holds at each call, and leaves the state in `after`. A foreign state gives +∞."""

    def word_encoder(self, finder: FormFinder, stream: Array) -> Encode:
        """It writes the ids of the forms that `find_forms` gives."""

    def damaged(self) -> Exception: ...


class TriePredictor:
    def __init__(self, estimator: Estimator, lexicon: Lexicon) -> None:
        self._lexicon, self._tables = lexicon, tables_of(estimator)
        self.has_start, self.has_end, _ = estimator.markers
        self.order, self.gives_logs = estimator.order, self._tables.rule == LISTED
        self.maps_tokens = isinstance(lexicon.units, Tokenizer)

    def values(self, stream: Array, *, bos: bool) -> Array:
        values = np.zeros(len(stream))
        fill_values(self._tables, Work.blank(), stream, values, len(stream), bool(bos))
        if np.isnan(values).any():
            raise self.damaged()
        return values

    def first_state(self, *, opens_line: bool) -> Array:
        return first_state(self._tables, opens_line=opens_line)

    def text_scorer(self, stream: Array, values: Array) -> ScoreText:
        return score_stream.bind(self._tables, Work.blank(), stream, values)

    def word_scorer(self, stream: Array, after: Array) -> ScoreWord:
        return score_word.bind(self._tables, stream, after)

    def word_encoder(self, finder: FormFinder, stream: Array) -> Encode:
        entries = self._lexicon._table.arrays()
        return encode_by_table.bind(finder.buffers, finder.rules, entries, room_for_keys(), stream)

    def damaged(self) -> Exception:
        return missing_suffix()
