"""The words that one corpus uses more than another."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import numpy as np

from workings.core.arguments import checks_arguments
from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.errors import UsageError
from workings.core.model import Model
from workings.core.options import Settings, picked, settings_from
from workings.core.registry import load
from workings.core.sizes import counted
from workings.documents.corpus import Data, Reading
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain.expression import Given, log2
from workings.explain.steps import Formula, Note
from workings.explain.values import quote, show
from workings.explain.working import Working
from workings.index.algorithms.association import IN_PLACE_OF_ZERO, Contingency
from workings.index.contents import Contents
from workings.index.contingency_working import contingency_steps
from workings.index.full_text import document_chunks
from workings.index.measure_settings import CorpusKeywordOptions
from workings.index.ranking import Ranking
from workings.index.word_types import WordCounts, WordTypes, counts_in
from workings.words.splitting import Words
from workings.words.statistics import Statistics

_MILLION = 1_000_000
_RATES = ("per million", "per million, against")
_ZERO_NOTE = "In the log ratio, a count of 0 is taken as ½."


class Keyword(NamedTuple):
    """A word of two corpora.

    Attributes
    ----------
    word
        In its commonest spelling.
    count, count_against
        How often it occurs in the corpus, and in the one that it is set against.
    per_million, per_million_against
        The same, in a million tokens.
    log_likelihood
        G², the evidence that the two rates differ.
    log_ratio
        log2 of the first rate over the second. A count of 0 is taken as ½.
    """

    word: str
    count: int  # type: ignore[assignment]
    count_against: int
    per_million: float
    per_million_against: float
    log_likelihood: float
    log_ratio: float


@dataclass(frozen=True)
class _Comparison:
    types: WordTypes
    table: Contingency

    def rows(self, words: Array) -> list[Keyword]:
        table = self.table.take(words)
        rates = table.first * _MILLION / table.first_size, table.second * _MILLION / table.second_size
        columns = (table.first, table.second, *rates, table.log_likelihood(), table.log_ratio())
        return list(map(Keyword, map(self.types.name, words), *(column.tolist() for column in columns)))


class Keywords(Ranking[Keyword]):
    """A list of Keywords, with the highest log-likelihood first. Its `summary` says what was counted."""

    _columns = Keyword._fields

    def __init__(self, comparison: _Comparison, asked: Settings) -> None:
        self._comparison, table = comparison, comparison.table
        is_more = (table.lean() > 0) & (table.first >= asked.min_count) & (asked.direction != "less")
        is_less = (table.lean() < 0) & (table.second >= asked.min_count) & (asked.direction != "more")
        words = np.flatnonzero(is_more | is_less)
        ranked = words[np.argsort(-table.take(words).log_likelihood(), kind="stable")]
        rows = comparison.rows(comparison.types.best(ranked, asked.top, punctuation=asked.punctuation))
        summary = f"{counted(table.first_size, 'token')} against {table.second_size:,}."
        if not rows:
            summary += f" No word that occurs {counted(asked.min_count, 'time')} or more is a keyword."
        if not all(row.count and row.count_against for row in rows):
            summary += f" {_ZERO_NOTE}"
        super().__init__(rows, summary)

    def explain(self, word: str) -> Working:
        """Give the working of one word: its table of counts, its log-likelihood and its log ratio.

        Parameters
        ----------
        word
            Any word of either corpus, listed or not.

        Examples
        --------
        >>> wk.keywords(["tea and more tea"], against=["milk and more milk"]).explain("tea").result.count
        2
        """
        if (number := self._comparison.types.find(word)) < 0:
            raise UsageError(f"neither corpus has the word {quote(word)}", "Give one word that occurs in them.")
        words = np.array([number])
        [row] = self._comparison.rows(words)
        shared = contingency_steps(self._comparison.table.take(words), row.word, ("the corpus", "against"))
        counts, sizes = shared.counts, shared.sizes
        rates = [
            Formula(name, count * _MILLION / size if count.value else count, rate)
            for name, count, size, rate in zip(
                _RATES, counts, sizes, (row.per_million, row.per_million_against), strict=True
            )
        ]
        first, second = (count if count.value else Given(IN_PLACE_OF_ZERO) for count in counts)
        log_ratio = Formula("log ratio", log2((first / sizes[0]) / (second / sizes[1])), row.log_ratio)
        notes = [] if row.count and row.count_against else [Note(_ZERO_NOTE)]
        answer = (
            f"{quote(row.word)} occurs {show(row.per_million)} times in a million tokens, against "
            f"{show(row.per_million_against)}. Its log-likelihood is {show(row.log_likelihood)}."
        )
        conclusion = dict(zip(Keyword._fields[1:], [*counts, *rates, shared.log_likelihood, log_ratio], strict=True))
        steps = [*shared.steps, *rates, *notes, log_ratio]
        return Working(f"{quote(row.word)} as a keyword", row, steps, answer=answer, conclusion=conclusion)


@checks_arguments
def keywords(
    data: Data | Model, against: Data | Model, *, words: Words | None = None, **options: Unpack[CorpusKeywordOptions]
) -> Keywords:
    """Rank the words that one corpus uses more than another, by log-likelihood. Nothing is written.

    Parameters
    ----------
    data, against
        Each is an `Index`, its file, or a corpus.
    words
        How a corpus is split. By default as the other side's index is, or else by `Words()`.

    Examples
    --------
    >>> [row.word for row in wk.keywords(["tea and more tea"], against=["milk and more milk"])]
    ['tea']
    """
    asked = settings_from(CorpusKeywordOptions, options)
    sides = [_opened(data), _opened(against)]
    splitter = _shared_splitter(sides, words, keep_case=asked.keep_case)
    first, second = (_counted(side, splitter, asked, picked(Reading, options)) for side in sides)
    if not first.counts.any() or not second.counts.any():
        raise UsageError("one of the two corpora has no words", "Give two that have text.")
    types = WordTypes(_joined(first, second), splitter, keep_case=asked.keep_case)
    counts = types.totals(first.counts), types.totals(second.counts, first.words.size)
    return Keywords(_Comparison(types, Contingency(*counts, int(counts[0].sum()), int(counts[1].sum()))), asked)


def _opened(side: Any) -> Any:
    """An index's contents, or the corpus as it was given."""
    if isinstance(side, str | os.PathLike) and is_model_file(side):
        side = load(side, kind="index")
    if isinstance(side, Model) and side.kind != "index":
        raise UsageError(f"this is a model of kind {side.kind}", "Give an index or a corpus.")
    return side.contents if isinstance(side, Model) else side  # type: ignore[attr-defined]


def is_model_file(name: str | os.PathLike[str]) -> bool:
    return Path(name).suffix.lower() == ".wk"


def _shared_splitter(sides: list[Any], given: Words | None, *, keep_case: bool) -> Words:
    units = [side.vocabulary.lexicon.units for side in sides if isinstance(side, Contents)]
    splitters = [splitter for splitter in (*units, given) if isinstance(splitter, Words)] or [Words()]
    found = next((each.language for each in splitters if each.language), None)  # one side's text may have shown it
    splitters = [replace(each, language=each.language or found) for each in splitters]
    first, *others = ((each if keep_case else replace(each, lowercase=True)).settings() for each in splitters)
    if differing := sorted({name for other in others for name in first if first[name] != other[name]}):
        raise UsageError(
            f"the two sides are split differently, by {' and '.join(name.replace('_', ' ') for name in differing)}",
            "Give one side as a corpus, without splitting options, and it is split as the other's index is.",
        )
    return splitters[0]


def _counted(side: Any, splitter: Words, asked: Settings, reading: Reading) -> WordCounts:
    if isinstance(side, Contents):
        if isinstance(side.vocabulary.lexicon.units, Words) or asked.by == "lemma":
            return counts_in(side, asked.by)
        side = CachedCorpus(document_chunks(side))  # subwords are no words, so its text is split anew
    if asked.by == "lemma":
        raise UsageError("lemmas are counted only in an index", "Run `workings corpus index` on each side's CoNLL-U.")
    text = TrainingText(side, "Counting", unwrap=splitter._unwraps, **reading)
    statistics = Statistics._of(text, splitter, asked.threads)
    return WordCounts(statistics.words, statistics.counts)


def _joined(*sides: WordCounts) -> WordCounts:
    text = padded(b"".join(side.words.values[: side.words.offsets[-1]].tobytes() for side in sides))
    offsets = offsets_of(np.concatenate([side.words.lengths for side in sides]))
    return WordCounts(Ragged(text, offsets), np.concatenate([side.counts for side in sides]))
