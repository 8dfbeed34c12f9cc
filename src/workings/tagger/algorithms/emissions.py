"""P(word | tag) for any word, after Brants (2000).

P(tag | word) starts from the tags of rare words, and is corrected by ever longer suffixes, then by the word in any
case, and last by the word itself. Bayes' rule turns it round.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from workings.core.arrays import Array
from workings.treebank.attributes import normal, plain, shape
from workings.treebank.spelling import plain_spelling

MOST_USES = 2**32 - 1
_RARE, _LONGEST_SUFFIX, _MOST_CANDIDATES, _LEAST_CHANCE = 10, 5, 17, 1e-4
_SUFFIX_LENGTHS = range(_LONGEST_SUFFIX + 1)
# For how many counts the estimate so far stands, against each kind of evidence.
_DOUBTS = (*[5.0] * (_LONGEST_SUFFIX + 1), 0.7, 0.5)


class Clue(NamedTuple):
    """Something about a word that training saw so many `uses` of, some of them with a certain tag."""

    description: str
    count_with_tag: int
    uses: int
    doubt: float
    is_the_form: bool


@dataclass(frozen=True)
class Emissions:
    """`counts` has rows of a form, the number of a tag, and a count."""

    counts: Sequence[Any]
    tags: int
    in_plain_spelling: bool = True

    def candidates(self, words: Sequence[str]) -> tuple[Array, Array, Array]:
        """For each word: some tags, the likeliest first; how many of them are worth trying; and their emissions."""
        rows, counts, totals = self._evidence
        keys = [_keys(self._spelling(word)) for word in words]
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

    def share_of(self, tag: int) -> tuple[int, int]:
        """The uses of a tag, and those of all."""
        _, _, totals = self._evidence
        return int(totals[tag]), int(totals.sum())

    def clues(self, word: str, tag: int) -> list[Clue]:
        """Those that correct P(tag | word), in their order."""
        rows, counts, _ = self._evidence
        form = self._spelling(word)
        lower = plain(form)
        endings = [f"a rare word ending in “{lower[-n:]}”" if n else "a rare word" for n in _SUFFIX_LENGTHS]
        descriptions = [*endings, f"“{lower}” in any case", f"“{form}”"]
        clues = []
        for level, (key, doubt) in enumerate(zip(_keys(form), _DOUBTS, strict=True)):
            if row := rows.get((level, key)):
                [seen] = counts[[row]].toarray().tolist()
                clues.append(Clue(descriptions[level], seen[tag], sum(seen), doubt, level == len(_DOUBTS) - 1))
        return clues

    def share_last_clue(self, word: str, others: Sequence[str]) -> Array:
        """Whether the last of a word's clues counts the uses of each other word."""
        rows, keys = self._evidence[0], _keys(self._spelling(word))
        level = max((level for level, key in enumerate(keys) if (level, key) in rows), default=0)
        forms = list(map(self._spelling, others))
        if level > _LONGEST_SUFFIX:
            return np.array([(form if level == len(keys) - 1 else plain(form)) == keys[level] for form in forms])
        return np.array([self._uses[form] <= _RARE and _keys(form)[level] == keys[level] for form in forms])

    @cached_property
    def _uses(self) -> Counter[str]:
        uses = Counter[str]()
        for form, _, count in self.counts:
            uses[form] += count
        return uses

    def _spelling(self, word: str) -> str:
        return plain_spelling(word) if self.in_plain_spelling else normal(word)

    @cached_property
    def _evidence(self) -> tuple[dict[Any, int], Any, Array]:
        """Each key's row among some counts of tags, of which row 0 is empty; and the count of each tag."""
        uses, rows, cells = self._uses, dict[Any, int](), []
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
    return [kind + word[max(len(word) - length, 0) :] for length in _SUFFIX_LENGTHS] + [word, form]
