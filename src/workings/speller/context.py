"""What the words on both sides say of a candidate, by a trigram model of the corpus."""

from collections.abc import Iterator, Sequence

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.counted import Counted
from workings.lm.model import NgramModel
from workings.lm.trie import UNSEEN
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

ORDER = 3
NO_TOKEN = -1
_REACH = ORDER - 1
_ROWS_AT_ONCE = 1 << 16


class Context:
    def __init__(self, lm: NgramModel) -> None:
        assert isinstance(lm.estimator, Counted)
        self.lm, self._ngrams = lm, lm.estimator.counts
        self.counts = self._ngrams.of(1, slice(None))
        self._total = max(float(self.counts.sum()), 1.0)

    def commonest_pairs(
        self, firsts: Sequence[int], seconds: Sequence[int], top: int
    ) -> Iterator[tuple[int, int, int]]:
        """Bigrams that start with one of `firsts` or end with one of `seconds`, with their counts."""
        trie = self._ngrams.trie
        is_second = np.zeros(len(self.counts), np.bool_)
        is_second[list(seconds)] = True
        is_wanted = is_second[trie.words[1]]
        for start, end in zip(*trie.ranges(2, np.array(firsts, np.int64)), strict=True):
            is_wanted[start:end] = True
        nodes = np.flatnonzero(is_wanted)
        nodes = np.sort(nodes[np.argsort(-self._ngrams.of(2, nodes).astype(np.int64), kind="stable")[:top]])
        for (first, second), count in zip(
            trie.spell(2, nodes).T.tolist(), self._ngrams.of(2, nodes).tolist(), strict=True
        ):
            yield first, second, count

    def following(self, firsts: Array, seconds: Array) -> Array:
        """P(second | first)."""
        stream = np.column_stack([np.full(len(firsts), BOUNDARY), np.full(len(firsts), UNKNOWN), firsts, seconds])
        return self._probabilities(stream)[:, -1]

    def has_pairs(self, firsts: Array, seconds: Array) -> Array:
        return self._ngrams.trie.find(np.array([firsts, seconds])) != UNSEEN

    def attested(self, before: Array, tokens: Array, after: Array) -> Array:
        """With how many of its two neighbours the corpus has each candidate."""
        lasts = np.where(tokens[:, 1] == NO_TOKEN, tokens[:, 0], tokens[:, 1])
        return np.sum([self.has_pairs(before[:, -1], tokens[:, 0]), self.has_pairs(lasts, after[:, 0])], axis=0)

    def costs(self, before: Array, tokens: Array, after: Array) -> Array:
        """−ln of how much likelier the neighbours make one or two tokens than they are anywhere. A row for each."""
        costs = np.empty(len(tokens))
        for start in range(0, len(tokens), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            costs[rows] = self._costs(before[rows], tokens[rows], after[rows])
        return costs

    def _costs(self, before: Array, tokens: Array, after: Array) -> Array:
        is_pair, edge = tokens[:, 1] != NO_TOKEN, np.full((len(tokens), 1), BOUNDARY)
        rest = np.where(is_pair[:, None], np.hstack([tokens[:, 1:], after]), np.hstack([after, edge]))
        logs = np.log(self._probabilities(np.hstack([edge, before, tokens[:, :1], rest])))[:, 1 + _REACH :]
        # The end of a line says nothing: the text may be wrapped, or a fragment.
        is_in_line = np.logical_and.accumulate(rest != BOUNDARY, axis=1)
        anywhere = np.log(self.counts[tokens[:, 0]].clip(1) / self._total)
        anywhere[is_pair] += np.log(self.following(tokens[is_pair, 0], tokens[is_pair, 1]))
        return anywhere - logs[:, 0] - np.where(is_in_line, logs[:, 1:], 0).sum(axis=1)

    def _probabilities(self, rows: Array) -> Array:
        stream = np.append(rows.ravel(), BOUNDARY).astype(np.int32)
        return self.lm.estimator.probabilities(stream)[:-1].reshape(rows.shape)


def neighbors(stream: Array, firsts: Array, stops: Array) -> tuple[Array, Array]:
    """The ids before and after each stretch of a stream."""
    padded, steps = np.pad(stream, _REACH, constant_values=BOUNDARY), np.arange(_REACH)
    return padded[firsts[:, None] + steps], padded[stops[:, None] + _REACH + steps]
