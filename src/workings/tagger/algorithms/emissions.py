"""P(word | tag) for any word, after Brants (2000).

P(tag | word) starts from the tags of rare words, and is corrected by ever longer suffixes, then by the word in any
case, and last by the word itself. Bayes' rule turns it round.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from workings.core.arrays import Array
from workings.treebank.attributes import normal, plain, shape
from workings.treebank.spelling import plain_spelling

MOST_USES = 2**32 - 1
_RARE, _LONGEST_SUFFIX, _MOST_CANDIDATES, _LEAST_CHANCE = 10, 5, 17, 1e-4
# For how many counts the estimate so far stands, against each kind of evidence.
_DOUBTS = (*[5.0] * (_LONGEST_SUFFIX + 1), 0.7, 0.5)


@dataclass(frozen=True)
class Emissions:
    """`counts` has rows of a form, the number of a tag, and a count."""

    counts: Sequence[Any]
    tags: int
    in_plain_spelling: bool = True

    def candidates(self, words: Sequence[str]) -> tuple[Array, Array, Array]:
        """For each word: some tags, the likeliest first; how many of them are worth trying; and their emissions."""
        rows, counts, totals = self._evidence
        spelling = plain_spelling if self.in_plain_spelling else normal
        keys = [_keys(spelling(word)) for word in words]
        chances, uses = np.tile(totals / totals.sum(), (len(words), 1)), np.zeros((len(words), 1))
        evidence = counts[[rows.get((level, key[level]), 0) for level in range(len(_DOUBTS)) for key in keys]]
        for level, doubt in enumerate(_DOUBTS):
            seen = evidence[level * len(words) : (level + 1) * len(words)].toarray()
            uses = seen.sum(axis=1, keepdims=True)
            chances = (seen + doubt * chances) / (uses + doubt)
        tags = np.argsort(-chances, axis=1, kind="stable")[:, :_MOST_CANDIDATES].astype(np.int32)
        chances = np.take_along_axis(chances, tags, axis=1)
        widths = np.count_nonzero(chances >= _LEAST_CHANCE * chances[:, :1], axis=1).astype(np.int32)
        return tags, widths, chances * uses.clip(1) / totals[tags].clip(1)

    def likelihoods(self, words: Sequence[str]) -> Array:
        """The same by word and tag, with zeros for the rest."""
        tags, widths, emit = self.candidates(words)
        table = np.zeros((len(words), self.tags))
        np.put_along_axis(table, tags, emit * (np.arange(tags.shape[1]) < widths[:, None]), axis=1)
        return table

    @cached_property
    def _evidence(self) -> tuple[dict[Any, int], Any, Array]:
        """Each key's row among some counts of tags, of which row 0 is empty; and the count of each tag."""
        uses, rows, cells = Counter[str](), dict[Any, int](), []
        for form, _, count in self.counts:
            uses[form] += count
        for form, tag, count in self.counts:
            for level, key in enumerate(_keys(form)):
                if level > _LONGEST_SUFFIX or uses[form] <= _RARE:
                    cells.append((rows.setdefault((level, key), len(rows) + 1), tag, count))
        row, tags, counts = np.transpose(cells)
        size = self.tags
        totals = np.bincount([tag for _, tag, _ in self.counts], [count for *_, count in self.counts], size)
        return rows, sparse.csr_array((counts, (row, tags)), (len(rows) + 1, size)), totals


def _keys(form: str) -> list[str]:
    word, kind = plain(form), shape(form)[:1]
    return [kind + word[max(len(word) - length, 0) :] for length in range(_LONGEST_SUFFIX + 1)] + [word, form]
