"""Following a text a token at a time, for generation and for decoders."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from workings.algorithms.distribution import Distribution
from workings.documents.chunk import Chunk, as_bytes, unify_line_ends
from workings.lm.algorithms.base import Estimator
from workings.lm.trie import UNSEEN, Matches
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon

# The node of the last word, of the last two, and so on; UNSEEN for those that the model lacks.
State = tuple[int, ...]

_MOST_KEPT = 20_000


class Histories:
    """An n-gram model as the decoder sees it."""

    def __init__(self, estimator: Estimator, lexicon: Lexicon, only: Sequence[int] | None = None) -> None:
        """With `only`, a distribution is right for those ids alone, which spares a large vocabulary's Fractions."""
        self._only = only
        self._estimator, self._lexicon, self._trie = estimator, lexicon, estimator.trie
        self.end: int | None = BOUNDARY if estimator.markers.end else None
        self.unknown: int | None = UNKNOWN
        self._uniform = Distribution(self._trie.words[0], estimator.uniform(self._trie.words[0]))
        self._after = lru_cache(_MOST_KEPT)(self._estimate)

    def start(self, prefix: str, *, opens_line: bool = True) -> State:
        """Only the prefix's last line is history."""
        line = unify_line_ends(as_bytes(prefix)).rpartition(b"\n")[2].rstrip(b" ")
        state: State = (BOUNDARY,)[: self._estimator.order - 1] if opens_line and self._estimator.markers.start else ()
        for id in self._lexicon.encode(Chunk.of([line])).values[-self._estimator.order :].tolist():
            state = self.advance(state, id)
        return state

    def advance(self, state: State, id: int) -> State:
        longer = (self._child(k, node, id) for k, node in enumerate(state[: max(self._estimator.order - 2, 0)], 1))
        return (id, *longer)[: self._estimator.order - 1]

    def distribution(self, state: State) -> Distribution:
        estimator, known = self._estimator, len(state)
        while known and not self._matters(known, state[known - 1]):
            known -= 1
        if known < len(state) and estimator.minds_unseen_histories:
            weight = estimator.unseen_history_weight(estimator.order - 1 - known)
            return (self._uniform if estimator.spreads_evenly else self._after(state[:known])).scaled(weight)
        return self._after(state[:known])

    def name(self, id: int) -> str:
        return self._lexicon.name(id)

    def text(self, prefix: str, ids: Sequence[int]) -> str:
        return self._lexicon.text(prefix, [id for id in ids if id != BOUNDARY])

    def _child(self, order: int, node: int, id: int) -> int:
        if node == UNSEEN:
            return UNSEEN
        first, end = self._trie.children[order][node : node + 2].tolist()
        place = first + int(self._trie.words[order][first:end].searchsorted(np.int32(id)))
        return place if place < end and self._trie.words[order].item(place) == id else UNSEEN

    def _matters(self, length: int, node: int) -> bool:
        children = self._trie.children[length]
        return node != UNSEEN and (self._estimator.weighs_childless_histories or children[node] < children[node + 1])

    def _estimate(self, state: State) -> Distribution:
        """From the terms of each follower of the longest history, and of one word that is not among them."""
        estimator, order = self._estimator, len(state) + 1
        if state and not self._matters(len(state), state[-1]):
            return self._after(state[:-1])
        lower = self._after(state[:-1]) if state and not estimator.spreads_evenly else self._uniform
        history, shorter = (0, 0, *state)[:-3:-1]
        first, end = self._trie.children[order - 1][history : history + 2].tolist()
        ids, nodes = self._trie.words[order - 1][first:end], np.arange(first, end)
        if self._only is not None:
            ids, nodes = (column[np.isin(ids, self._only)] for column in (ids, nodes))
        columns = np.empty((6, len(nodes) + 1), np.int64)
        columns[0] = np.arange(columns.shape[1])
        columns[1:5] = np.array([[history], [first], [end], [shorter]])
        columns[5, :-1], columns[5, -1] = nodes, UNSEEN
        matches = Matches(order, columns[0], columns[1], columns[2], columns[3], columns[5])
        terms = estimator.terms(matches, matches._replace(order=order - 1, histories=columns[4]) if state else None)
        replaced = lower.at(ids)
        probabilities = terms.mix(np.concatenate([replaced, [1]]))
        return Distribution(ids, probabilities[:-1], probabilities[-1] if state else 0, lower, replaced=replaced)
