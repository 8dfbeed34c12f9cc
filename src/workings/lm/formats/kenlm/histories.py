"""Following a text a token at a time through a KenLM binary, for generation and for decoders."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from workings.algorithms.distribution import Distribution
from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes, unify_line_ends
from workings.lm.formats.kenlm.tables import Level, Tables
from workings.lm.formats.kenlm.vocabulary import HashedLexicon
from workings.lm.histories import State
from workings.tokenizer.lexicon import UNKNOWN

_MOST_STEPS_KEPT, _MOST_DISTRIBUTIONS_KEPT = 1 << 16, 2000


class KenlmHistories:
    """A state has the ids of the last words, as many as the file has as one n-gram."""

    def __init__(self, tables: Tables, lexicon: HashedLexicon) -> None:
        self._tables, self._lexicon = tables, lexicon
        self._opening, closing = lexicon.marker(b"<s>"), lexicon.marker(b"</s>")
        self.end: int | None = None if closing == UNKNOWN else closing
        self.unknown: int | None = UNKNOWN
        self._step = lru_cache(_MOST_STEPS_KEPT)(self._score)
        self._after = lru_cache(_MOST_DISTRIBUTIONS_KEPT)(self._find_followers)

    def start(self, prefix: str, *, opens_line: bool = True) -> State:
        """Only the prefix's last line is history."""
        line = unify_line_ends(as_bytes(prefix)).rpartition(b"\n")[2].rstrip(b" ")
        ids = [self._opening] * opens_line + self._lexicon.encode(Chunk.of([line])).values.tolist()
        return self.advance(tuple(ids[-self._tables.order : -1]), ids[-1]) if ids else ()

    def advance(self, state: State, id: int) -> State:
        return self._step(state, id)[1]

    def log10_probability(self, state: State, id: int) -> float:
        return self._step(state, id)[0]

    def distribution(self, state: State) -> Distribution:
        return self._after(state)[0]

    def name(self, id: int) -> str:
        return self._lexicon.name(id)

    def text(self, prefix: str, ids: Sequence[int]) -> str:
        return self._lexicon.text(prefix, [id for id in ids if id != self.end])

    def _score(self, state: State, id: int) -> tuple[float, State]:
        ids, levels = (*state, id), list[Level]()
        logs = self._tables.log10_probabilities(_numbers(ids), levels)
        matched = sum(len(state) in level.positions for level in levels)
        return float(logs[-1]), ids[-min(matched, self._tables.order - 1) :]

    def _find_followers(self, state: State) -> tuple[Distribution, Array, Array]:
        """With the ids and nodes of those that a longer history may have too.

        The file leads from a word to its histories, so every follower of the shorter history is tried.
        """
        if state:
            lower, ids, nodes = self._after(state[1:])
            found = self._tables.longer(len(state) + 1, nodes, np.full(len(nodes), state[0] - UNKNOWN, np.int32))
            backoff = list(self._tables.walk(_numbers(state)))[-1].backoffs[-1:]
        else:
            lower, ids = None, np.arange(self._lexicon.entries.size + 1, dtype=np.int32) + UNKNOWN
            ids = ids[(ids != self._opening) | (ids == UNKNOWN)]
            found, backoff = self._tables.unigrams(ids - UNKNOWN), np.zeros(1)
        ids = ids[found.rows]
        distribution = Distribution(ids, self._powers(found.logs), self._powers(backoff)[0], lower)
        return distribution, ids[found.extend], found.nodes[found.extend]

    def _powers(self, logs: Array) -> Array:
        self._tables.require_logs(logs)
        return 10 ** logs.astype(float)


def _numbers(ids: Sequence[int]) -> Array:
    return np.array(ids, np.int32) - UNKNOWN
