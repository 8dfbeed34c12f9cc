"""Scoring a line word by word, for a decoder that extends many hypotheses."""

from functools import lru_cache
from operator import methodcaller
from typing import Any, NamedTuple, Protocol

from workings.core.model import Model
from workings.documents.chunk import Chunk, as_bytes
from workings.lm.histories import State
from workings.tokenizer.lexicon import Lexicon

# No word has this id. A line's first word has no space before it, which even a unigram model of subwords must know.
_LINE_START: State = (-2,)
_MOST_WORDS_KEPT = 1 << 17


class _Histories(Protocol):
    def start(self, prefix: str, *, opens_line: bool = True) -> State: ...

    def advance(self, state: State, id: int) -> State: ...

    def log10_probability(self, state: State, id: int) -> float: ...

    def log10_of_end(self, state: State) -> float: ...


class Scored(NamedTuple):
    """A word's `log10_probability`, and the `state` after it."""

    log10_probability: float
    state: State


class Scorer:
    """The scores of a line's words and of its end add up to that of the words with spaces between them.

    States are hashable, and equal ones have the same future.
    """

    def __init__(self, model: Model, histories: _Histories, lexicon: Lexicon) -> None:
        self._model, self._histories, self._lexicon = model, histories, lexicon
        self._ids = lru_cache(_MOST_WORDS_KEPT)(self._encode)
        self._history_at_start = histories.start("")

    def start(self, *, opens_line: bool = True) -> State:
        """Give the state before any word.

        Parameters
        ----------
        opens_line
            If false, the state is for somewhere inside a line.
        """
        return _LINE_START if opens_line else self._histories.start("", opens_line=False)

    def score(self, state: State, word: str) -> Scored:
        """Give the log10 probability of a word, and the state after it.

        Parameters
        ----------
        state
            From `start`, or from an earlier call.
        word
            A whole word. Over subwords, its tokens' scores are summed.
        """
        ids = self._ids(word, state == _LINE_START)
        total, history = 0.0, self._history(state)
        for id in ids:
            total += self._histories.log10_probability(history, id)
            history = self._histories.advance(history, id)
        return Scored(total, history if ids else state)

    def end(self, state: State) -> float:
        """Give the log10 probability that the line ends.

        Parameters
        ----------
        state
            That after its last word.
        """
        return self._histories.log10_of_end(self._history(state))

    def __reduce__(self) -> tuple[Any, ...]:
        return methodcaller("scorer"), (self._model,)

    def _history(self, state: State) -> State:
        return self._history_at_start if state == _LINE_START else state

    def _encode(self, word: str, is_first: bool) -> list[int]:
        """Subwords take in the space before a word, so a later one is encoded after another."""
        before, word = "" if is_first else "x", word.strip(" ")
        line = f"{before} {word}".strip(" ")
        opening, whole = self._lexicon.encode(Chunk.of([as_bytes(before), as_bytes(line)])).to_lists()
        return whole[len(opening) :]
