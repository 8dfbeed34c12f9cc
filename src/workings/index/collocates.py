"""The words that stand near a word more often than chance would have it.

Tokens are counted as in Evert's surface co-occurrence (2008): each lies in the node's windows or outside them, once,
and the node's own tokens are in neither part.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.kernel import kernel
from workings.core.options import Settings
from workings.core.sizes import counted
from workings.explain.expression import ADD, log2
from workings.explain.steps import Formula, Note, premise
from workings.explain.values import quote, show
from workings.explain.working import Working
from workings.index.algorithms.association import DICE_OFFSET, Contingency
from workings.index.contents import Contents
from workings.index.contingency_working import contingency_steps
from workings.index.finding import matcher_of
from workings.index.ranking import Ranking
from workings.index.word_types import WordTypes, counts_in, words_by_spelling
from workings.words.splitting import Words

_MEASURES = {"log-likelihood": "log_likelihood", "logdice": "log_dice", "pmi": "pmi"}
_LEAST_MIN_COUNT, _MOST_MIN_COUNT = 2, 5
_BARE_WORDS = re.compile(r"\w[\w'’*. -]*+")
_IN_NODE, _IN_WINDOW = range(2)


class Collocate(NamedTuple):
    """A word near the node.

    Attributes
    ----------
    word
        In its commonest spelling.
    count, expected
        How often it occurs in the node's windows, and how often it would by chance.
    frequency
        How often it occurs in the corpus, other than as part of the node.
    log_likelihood, log_dice, pmi
        Three measures of its association with the node.
    """

    word: str
    count: int  # type: ignore[assignment]
    expected: float
    frequency: int
    log_likelihood: float
    log_dice: float
    pmi: float


@dataclass(frozen=True)
class _Windows:
    node: str
    node_count: int
    types: WordTypes
    table: Contingency

    def columns(self, words: Array) -> dict[str, Array]:
        table = self.table.take(words)
        return {
            "count": table.first,
            "expected": table.expected()[0, 0],
            "frequency": table.first + table.second,
            "log_likelihood": table.log_likelihood(),
            "log_dice": table.log_dice(self.node_count),
            "pmi": table.pmi(),
        }

    def rows(self, words: Array) -> list[Collocate]:
        columns = (column.tolist() for column in self.columns(words).values())
        return list(map(Collocate, map(self.types.name, words), *columns))


class Collocates(Ranking[Collocate]):
    """A list of Collocates, the strongest first. Its `summary` says what was counted."""

    _columns = Collocate._fields

    def __init__(self, windows: _Windows, asked: Settings) -> None:
        self._windows, table = windows, windows.table
        least = asked.min_count or min(max(windows.node_count // 10, _LEAST_MIN_COUNT), _MOST_MIN_COUNT)
        words = np.flatnonzero((table.first >= least) & (table.lean() > 0))
        ranked = words[np.lexsort((-table.first[words], -windows.columns(words)[_MEASURES[asked.measure]]))]
        rows = windows.rows(windows.types.best(ranked, asked.top, punctuation=asked.punctuation))
        left, right = _sides(asked)
        self._counted = (
            f"{quote(windows.node)} occurs {counted(windows.node_count, 'time')}. Its windows, {left} to the left and "
            f"{right} to the right, hold {counted(table.first_size, 'token')}."
        )
        often = f"there {counted(least, 'time')} or more, and more often than by chance"
        listed = f"By {asked.measure}, these are {often}:" if rows else f"No word is {often}."
        super().__init__(
            rows, f"{self._counted} {listed}" if windows.node_count else f"{quote(windows.node)} does not occur."
        )

    def explain(self, word: str) -> Working:
        """Give the working of one collocate: its table of counts, and the three measures.

        Parameters
        ----------
        word
            Any word of the windows, listed or not.

        Examples
        --------
        >>> index = wk.Index.train(["strong tea", "strong tea", "weak coffee"])
        >>> index.collocates("tea").explain("strong").result.pmi
        0.5849625007211562
        """
        windows = self._windows
        number = windows.types.find(word)
        if number < 0 or not windows.table.first[number]:
            cause = f"{quote(word)} is in no window of {quote(windows.node)}"
            raise UsageError(cause, "Give one word that is, or widen the window.")
        words = np.array([number])
        [row] = windows.rows(words)
        shared = contingency_steps(windows.table.take(words), row.word, ("in the windows", "elsewhere"))
        count, node_count = shared.counts[0], premise("f(node)", windows.node_count)
        pmi = Formula("PMI", log2(count / shared.expected), row.pmi)
        log_dice = Formula("logDice", ADD(DICE_OFFSET, log2(2 * count / (node_count + shared.frequency))), row.log_dice)
        note = Note(f"{self._counted} A token in two windows counts once, and the node's own do not count.")
        answer = (
            f"{quote(row.word)} occurs {counted(row.count, 'time')} near {quote(windows.node)}, where chance would "
            f"give {show(row.expected)}. Its log-likelihood is {show(row.log_likelihood)}."
        )
        formulas = [count, shared.expected, shared.frequency, shared.log_likelihood, log_dice, pmi]
        return Working(
            f"{quote(row.word)} as a collocate of {quote(windows.node)}",
            row,
            [note, *shared.steps, pmi, node_count, log_dice],
            answer=answer,
            conclusion=dict(zip(Collocate._fields[1:], formulas, strict=True)),
        )


def collocates(contents: Contents, node: str, asked: Settings) -> Collocates:
    """In an index of words."""
    splitter = contents.vocabulary.lexicon.units
    assert isinstance(splitter, Words)
    if not node.strip():
        raise UsageError("there is no word to find the collocates of", "Give a word, a phrase or a pattern.")
    if not any(_sides(asked)):
        raise UsageError("the window is empty on both sides", "Give it at least one token.")
    every = counts_in(contents, asked.by)
    types = WordTypes(every, splitter, keep_case=asked.keep_case)
    nodes = _nodes(contents, node, asked)
    counts = np.zeros((2, every.words.size), np.int64)
    _count_windows(contents.stream, words_by_spelling(contents, asked.by), nodes, *_sides(asked), counts)
    near = types.totals(counts[_IN_WINDOW])
    elsewhere = types.totals(every.counts - counts[_IN_NODE]) - near
    table = Contingency(near, elsewhere, int(near.sum()), int(elsewhere.sum()))
    return Collocates(_Windows(node, len(nodes), types, table), asked)


def _nodes(contents: Contents, node: str, asked: Settings) -> Array:
    """A row for each occurrence, in order, with its start and end. By lemma, a bare word is a lemma if any is."""
    matcher, phrases = matcher_of(contents), [node]
    if asked.by == "lemma" and _BARE_WORDS.fullmatch(node):
        phrases.insert(0, " ".join(f"[lemma={word}]" for word in node.split()))
    for phrase in phrases:
        if hits := matcher.find(phrase, ignore_case=not asked.keep_case):
            return np.stack([hits.positions, hits.positions + hits.lengths], axis=1).astype(np.int64)
    return np.zeros((0, 2), np.int64)


def _sides(asked: Settings) -> tuple[int, int]:
    left, right = (asked.window if side is None else side for side in (asked.left, asked.right))
    return left, right


@kernel
def _count_windows(stream: Array, word_of: Array, nodes: Array, left: int, right: int, counts: Array) -> None:
    """Count the words of the nodes, and those of their windows. No position is counted twice."""
    done = node_end = 0
    for node in range(len(nodes)):
        start = nodes[node, 0]
        first = start
        while first > max(start - left, done) and word_of[stream[first - 1]] >= 0:
            first -= 1
        node_end = max(node_end, nodes[node, 1])
        next_start = nodes[node + 1, 0] if node + 1 < len(nodes) else len(stream)
        done = max(first, done)
        while done < min(node_end + right, next_start):
            word = word_of[stream[done]]
            if word >= 0:
                counts[_IN_NODE if start <= done < node_end else _IN_WINDOW, word] += 1
            elif done >= node_end:
                break
            done += 1
