"""Judging vectors on analogies, ratings of similarity and outliers. Case counts only where both have a vector."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.exact import parse_number
from workings.core.files import PathLike
from workings.documents.fields import spread
from workings.documents.small_tables import LIST_SEPARATORS, cells_of, numbered_lines, read_rows
from workings.explain.results import Record
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.formats.rated_pairs import RatedPair, is_wide_row, read_wide_rows
from workings.vectors.space import Space, unit
from workings.words.splitting import Words

_QUESTIONS_PER_BATCH = 512
_CURE = "Each line needs four words (an analogy), two words and a rating, or a category, its members and its outliers."


@dataclass(frozen=True)
class Judgement(Record):
    """How well vectors did on a file of analogies, rated pairs or outliers.

    Attributes
    ----------
    measure, score
        What was measured, and its value over the items whose words are all known.
    coverage, total
        The share of such items, and the number of all items.
    details
        Further figures, which depend on the kind of file.
    """

    measure: str
    score: float | None
    coverage: float
    total: int
    details: dict[str, Any]


def evaluate(space: Space, gold: PathLike, encoding: str, candidates: int) -> Judgement:
    """The kind of file is the one that most of its rows are."""
    lines = numbered_lines(gold, encoding)
    readings = [[cells_of(line, mark) for mark in LIST_SEPARATORS] for *_, line in spread(lines)]
    kinds = [_kind(cells) for line in readings for cells in line]
    kind = max(("similarity", "analogy", "outliers"), key=kinds.count)
    if 2 * sum(map(_is_wide, readings)) >= len(readings) > 0:
        return _Judge(space).similarity(read_wide_rows(lines))
    rows = read_rows(gold, encoding, lambda cells: _kind(cells) == kind, _CURE)[1]
    judge, items = _Judge(space), [row.cells for row in rows]
    if kind == "similarity":
        return judge.similarity([(a, b, float(parse_number(rating) or 0)) for a, b, rating in items])
    if kind == "outliers":
        return judge.outliers(items)
    headings = [(number, line.strip(': \t;,"')) for _, number, line in lines if line.lstrip('"').startswith(":")]
    sections = np.searchsorted([number for number, _ in headings], [row.line for row in rows]) - 1
    return judge.analogies(items, candidates, {name: sections == i for i, (_, name) in enumerate(headings)})


def mean_cosines(units: Array) -> Array:
    """Of each unit vector with the others."""
    cosines = units @ units.T
    np.fill_diagonal(cosines, 0)
    return cosines.sum(axis=1) / (len(units) - 1)


class _Judge:
    def __init__(self, space: Space) -> None:
        units = space.lexicon.units
        language = (units.language or units.stem) if isinstance(units, Words) else None
        self._space, self._lower = space, Words(lowercase=True, language=language).form
        self._lowered = list(map(self._lower, space.words))
        self._rows = _first_places(self._lowered)

    def analogies(self, items: list[list[str]], candidates: int, sections: dict[str, Array]) -> Judgement:
        """How often d is the nearest word to b − a + c, other than those three in any case."""
        rows = {word: self._row(word, candidates) for word in {word for item in items for word in item}}
        questions = np.array([[candidates if rows[word] is None else rows[word] for word in item] for item in items])
        asked = (questions < candidates).all(axis=1)
        solved = np.zeros(len(items), np.bool_)
        canonical = np.array([self._rows[word] for word in self._lowered[:candidates]])
        for batch in np.array_split(np.flatnonzero(asked), asked.sum() // _QUESTIONS_PER_BATCH + 1):
            # Questions share their words, so each word's cosines are worked out once.
            given, places = np.unique(questions[batch, :3], return_inverse=True)
            cosines = self._space.cosines(self._space.vectors(given), candidates)
            cases = [np.flatnonzero(canonical == canonical[row]) for row in given]
            for question, (a, b, c) in zip(batch, places.reshape(-1, 3).tolist(), strict=True):
                scores = cosines[b] - cosines[a]
                scores += cosines[c]
                scores[cases[a]] = scores[cases[b]] = scores[cases[c]] = -np.inf
                solved[question] = canonical[scores.argmax()] == canonical[questions[question, 3]]
        details = {name: _mean(solved[asked & members]) for name, members in sections.items()}
        return Judgement("analogy accuracy", _mean(solved[asked]), float(asked.mean()), len(items), details)

    def similarity(self, items: list[RatedPair]) -> Judgement:
        from scipy.stats import pearsonr, spearmanr

        units = {word: self._unit(word) for word in {word for a, b, _ in items for word in (a, b)}}
        rated = ((units[a], units[b], rating) for a, b, rating in items)
        known = [(np.dot(a, b), rating) for a, b, rating in rated if a is not None and b is not None]
        pairs, spearman, pearson = np.array(known), None, None
        if len(pairs) and np.ptp(pairs, axis=0).all():
            spearman = float(spearmanr(*pairs.T).statistic)
            pearson = float(pearsonr(*pairs.T).statistic)
        return Judgement("similarity (Spearman)", spearman, len(known) / len(items), len(items), {"pearson": pearson})

    def outliers(self, items: list[list[str]]) -> Judgement:
        """Each outlier joins its category's known members in turn. Its position is the share that fit better."""
        positions, members_known = [], []
        for _, members, outliers in items:
            group = [vector for word in members.split() if (vector := self._phrase(word)) is not None]
            members_known.append(len(group) / len(members.split()))
            for vector in map(self._phrase, outliers.split()):
                if vector is not None and len(group) > 1:
                    fits = mean_cosines(np.stack([*group, vector]))
                    positions.append(np.mean(fits[:-1] > fits[-1]))
        total = sum(len(outliers.split()) for *_, outliers in items)
        details = {"outlier_position": _mean(np.array(positions)), "members_known": float(np.mean(members_known))}
        return Judgement("outlier accuracy", _mean(np.array(positions) == 1), len(positions) / total, total, details)

    def _row(self, word: str, candidates: float = math.inf) -> int | None:
        """The word's own, if it is among the candidates; or else that of its most frequent case."""
        own = self._space.lexicon.find(word) - FIRST_ENTRY
        if 0 <= own < candidates:
            return own
        row = self._rows.get(self._lower(word))
        if row is None and word.isupper():
            row = self._rows_in_capitals.get(word)
        return self._space.find(word) if row is None else row

    @cached_property
    def _rows_in_capitals(self) -> dict[str, int]:
        """STRASSE may be straße, but masse is never maße."""
        return _first_places([word.upper() for word in self._space.words])

    def _unit(self, word: str) -> Array | None:
        """The unit vector of a word in any case, or else the one that its n-grams give."""
        if (row := self._row(word)) is not None:
            return self._space.units([row])[0]
        if self._space.subwords is None:
            return None
        [vector], [has_vector] = self._space.look_up([word])
        return unit(vector) if has_vector else None

    def _phrase(self, phrase: str) -> Array | None:
        """A phrase without a vector of its own is the mean of its words."""
        words = [phrase] if self._row(phrase) is not None else phrase.split("_")
        units = [vector for vector in map(self._unit, words) if vector is not None]
        return unit(np.mean(units, axis=0)) if len(units) == len(words) else None


def _kind(cells: list[str]) -> str | None:
    if "" in cells:
        return None
    if len(cells) == 3 and parse_number(cells[2]) is not None:
        return "similarity"
    if len(cells) == 3 and " " in cells[1] and "\t" not in "".join(cells):
        return "outliers"
    is_words = len(cells) == 4 and parse_number(cells[2]) is None and not cells[0].startswith((":", "#"))
    return "analogy" if is_words and " " not in "".join(cells) else None


def _is_wide(readings: list[list[str]]) -> bool:
    """`readings` are a line's cells by each separator. Phrases must not be cut at their spaces to make it wide."""
    return any(map(is_wide_row, readings)) and not {"similarity", "outliers"} & set(map(_kind, readings))


def _first_places(words: list[str]) -> dict[str, int]:
    return {word: place for place, word in reversed(list(enumerate(words)))}


def _mean(values: Array) -> float | None:
    return float(values.mean()) if len(values) else None
