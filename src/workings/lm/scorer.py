"""Scoring a line word by word, for a decoder that extends many hypotheses."""

import math
from array import array
from functools import lru_cache, partial
from operator import methodcaller
from typing import Any, NamedTuple

from workings.core.errors import UsageError
from workings.core.model import Model
from workings.documents.chunk import as_bytes
from workings.lm.scoring.encoding import LineEncoder
from workings.lm.scoring.workspaces import MOST_IDS, Workspace, WorkspacePool
from workings.tokenizer.lexicon import BOUNDARY
from workings.words.short_texts import NEW_WORDS, NO_ROOM

State = bytes

# A line's first word has no space before it, which even a unigram model of subwords must know.
_LINE_START: State = b""
_MOST_WORDS_KEPT = 1 << 17
_new_tuple = tuple.__new__  # a named tuple's own constructor takes as long as scoring does


class Scored(NamedTuple):
    """A word's `log10_probability`, and the `state` after it."""

    log10_probability: float
    state: State


class Scorer:
    """The scores of a line's words and of its end add up to that of the words with spaces between them.

    States are hashable, and equal ones have the same future.
    """

    def __init__(self, model: Model, workspaces: WorkspacePool) -> None:
        self._model, self._workspaces = model, workspaces
        self._ids = lru_cache(_MOST_WORDS_KEPT)(partial(_ids_of_word, workspaces.lines))
        self._history_at_start = workspaces.predictor.first_state(opens_line=True).tobytes()
        self._no_history = workspaces.predictor.first_state(opens_line=False).tobytes()

    def start(self, *, opens_line: bool = True) -> State:
        """Give the state before any word.

        Parameters
        ----------
        opens_line
            If false, the state is for somewhere inside a line.
        """
        return _LINE_START if opens_line else self._no_history

    def score(self, state: State, word: str) -> Scored:
        """Give the log10 probability of a word, and the state after it.

        Parameters
        ----------
        state
            From `start`, or from an earlier call.
        word
            A whole word. Over subwords, its tokens' scores are summed.
        """
        if type(state) is not bytes:
            raise _foreign_state()
        if not isinstance(word, str):
            raise UsageError(f"a word must be a str, not {type(word).__name__}", "Give one word in each call.")
        workspace = self._workspaces.take()
        try:
            length = workspace.encode(word)
        except UnicodeEncodeError:
            length = NO_ROOM
        if length == NEW_WORDS:
            length = workspace.read_words(word)
        if length > 2:  # more than the two boundaries
            log = workspace.score_word(state or self._history_at_start, length, False)
            after = workspace.state()
        else:
            log, after = self._score_by_ids(workspace, state, word)
        self._workspaces.idle.append(workspace)
        if not log < math.inf:
            raise self._error(log)
        return _new_tuple(Scored, (log, after))

    def end(self, state: State) -> float:
        """Give the log10 probability that the line ends.

        Parameters
        ----------
        state
            That after its last word.
        """
        if type(state) is not bytes:
            raise _foreign_state()
        workspace = self._workspaces.take()
        workspace.cells[1] = BOUNDARY
        log = workspace.score_word(state or self._history_at_start, 2, workspace.has_end)
        self._workspaces.idle.append(workspace)
        if not log < math.inf:
            raise self._error(log)
        return log

    def __reduce__(self) -> tuple[Any, ...]:
        return methodcaller("scorer"), (self._model,)

    def _score_by_ids(self, workspace: Workspace, state: State, word: str) -> tuple[float, State]:
        """For subwords, and for whatever else `read_words` does not take."""
        log = 0.0
        for ids in self._ids(word, state == _LINE_START):
            workspace.cells[1 : 1 + len(ids)] = ids
            log += workspace.score_word(state or self._history_at_start, 1 + len(ids), False)
            state = workspace.state()
        return log, state

    def _error(self, log: float) -> Exception:
        return self._workspaces.predictor.damaged() if math.isnan(log) else _foreign_state()


def _ids_of_word(lines: LineEncoder, word: str, is_first: bool) -> tuple["array[int]", ...]:
    """In parts that fit a workspace. Subwords take in the space before a word, so a later one is encoded after an x."""
    before, word = "" if is_first else "x", word.strip(" ")
    line = f"{before} {word}".strip(" ")
    opening, whole = lines.encode(as_bytes(before)), lines.encode(as_bytes(line))
    return tuple(array("i", whole[start : start + MOST_IDS]) for start in range(len(opening), len(whole), MOST_IDS))


def _foreign_state() -> UsageError:
    return UsageError("this is no state of this model's scorer", "Give one that its `start` or `score` has given.")
