"""Judging vectors on analogies and on human ratings of similarity. Case is ignored, as it is in gensim."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import FormatError
from workings.core.files import PathLike
from workings.explain.results import Record
from workings.text.lines import BadRecords, check_encoding, each_line, read_lines
from workings.text.sources import find_sources

ANALOGY_CANDIDATES = 30_000
_QUESTIONS_PER_BATCH = 512
_MOST_LINES_ABOVE = 5
_CURE = "Each line needs four words (a b c d, as a is to b, c is to d), or two words and a rating."


@dataclass(frozen=True)
class Judgement(Record):
    """`score` is the share of analogies solved, or Spearman's ρ, over the items whose words are all known."""

    measure: str
    score: float | None
    coverage: float
    total: int


def evaluate(words: Sequence[str], unit_vectors: Array, gold: PathLike, encoding: str, candidates: int) -> Judgement:
    rows = {_folded(word): row for row, word in reversed(list(enumerate(words)))}  # the most frequent case stands
    items = list(_read_items(gold, encoding))
    if len(items[0]) == 4:
        known = [[rows.get(_folded(word), candidates) for word in item] for item in items]
        questions = np.array([question for question in known if max(question) < min(candidates, len(words))])
        canonical = np.array([rows[_folded(word)] for word in words[:candidates]])
        solved = _solved(unit_vectors[:candidates], canonical, questions) / len(questions) if len(questions) else None
        return Judgement("analogy accuracy", solved, len(questions) / len(items), len(items))
    pairs = [(rows.get(_folded(a)), rows.get(_folded(b)), _rating(rating)) for a, b, rating in items]
    rated = [(unit_vectors[a] @ unit_vectors[b], rating) for a, b, rating in pairs if a is not None and b is not None]
    return Judgement("similarity (Spearman)", _spearman(np.array(rated)), len(rated) / len(items), len(items))


def _solved(vectors: Array, canonical: Array, questions: Array) -> int:
    """How often d is the nearest word to b − a + c, other than those three in any case."""
    solved, other_cases = 0, np.flatnonzero(canonical != np.arange(len(canonical)))
    for start in range(0, len(questions), _QUESTIONS_PER_BATCH):
        a, b, c, d = questions[start : start + _QUESTIONS_PER_BATCH].T
        scores = (vectors[b] - vectors[a] + vectors[c]) @ vectors.T
        for given in (a, b, c):
            scores[np.arange(len(given)), given] = -np.inf
            questions_hit, cases = np.nonzero(given[:, None] == canonical[other_cases])
            scores[questions_hit, other_cases[cases]] = -np.inf
        solved += int((canonical[scores.argmax(axis=1)] == d).sum())
    return solved


def _spearman(pairs: Array) -> float | None:
    from scipy.stats import spearmanr

    return float(spearmanr(pairs[:, 0], pairs[:, 1]).statistic) if len(pairs) and np.ptp(pairs, axis=0).all() else None


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word.casefold())


def _rating(cell: str) -> float | None:
    try:
        rating = float(cell.replace(",", "."))
    except ValueError:
        return None
    return rating if math.isfinite(rating) else None


def _cells(line: str) -> list[str]:
    separator = next((separator for separator in "\t;," if line.count(separator) >= 2), None)
    return [cell for part in line.split(separator) if (cell := re.sub(r'^"(.*)"$', r"\1", part.strip()))]


def _read_items(gold: PathLike, encoding: str) -> Iterator[list[str]]:
    """All analogies or all rated pairs, whichever most lines are. A title and a header may stand above them."""
    check_encoding(encoding)
    lines = []
    for source in find_sources(gold):
        with source.open() as (stream, _):
            numbered = enumerate(each_line(read_lines(stream, source.name, encoding, BadRecords(skip=False))), 1)
            lines += [
                (source.name, n, cells) for n, line in numbered if (cells := _cells(line)) and line[0] not in ":#"
            ]
    analogies = [len(cells) == 4 and _rating(cells[2]) is None for *_, cells in lines]
    ratings = [len(cells) == 3 and _rating(cells[2]) is not None for *_, cells in lines]
    fitting = max(analogies, ratings, key=sum)
    if not any(fitting):
        raise FormatError(gold, "it holds no analogies and no rated pairs", _CURE)
    above = min(fitting.index(True), _MOST_LINES_ABOVE)
    for (name, number, cells), fits in zip(lines[above:], fitting[above:], strict=True):
        if not fits:
            raise FormatError(name, f"{' '.join(cells)[:60]!r} is unlike the other lines", _CURE, number)
        yield cells
