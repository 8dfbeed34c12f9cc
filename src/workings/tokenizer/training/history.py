"""A record of training's first steps, kept by the trainers themselves when a working asks for one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.tokenizer.training.frequent_pairs import MAX_TOKEN_BYTES
from workings.tokenizer.training.pairs import COUNT, LEFT, RIGHT, PairTable

_MOST_PAIRS, _MOST_WORDS_OF_A_PAIR = 5, 5
Split = tuple[bytes, ...]


class Word(NamedTuple):
    weight: int
    split: Split


class Uses(NamedTuple):
    """The trainer's count of a pair or a symbol; and counted afresh, where that comes from."""

    total: int
    words: dict[int, int]  # for the words that give the most, by their numbers: how many times each has it
    other_words: int
    in_other_words: int


class Candidate(NamedTuple):
    left: bytes
    right: bytes
    uses: Uses
    uses_of_halves: list[Uses]  # only if they are in the score


class Turn(NamedTuple):
    """The language that picks a merge, and the tokens of the parallel text in each that might have."""

    language: str
    tokens: Mapping[str, int]


@dataclass
class Merging:
    """The first candidate was merged. `before` and `after` have words by their numbers."""

    candidates: list[Candidate]
    turn: Turn | None
    before: dict[int, Word]
    has_all_words: bool
    after: dict[int, Word] = field(default_factory=dict)
    token: bytes = b""


class PieceAtCut(NamedTuple):
    spelling: bytes
    expected_count: float
    log_probability: float
    instead: list[tuple[bytes, float]]  # the pieces that would spell it, and their log probabilities
    loss: float


class Pruning(NamedTuple):
    """A round of Unigram's. It keeps a `share` of the pieces that are `used`, but no fewer than are `wanted`."""

    pieces: int
    used: int
    share: float
    wanted: int
    kept: int
    last_kept: list[PieceAtCut]
    first_dropped: list[PieceAtCut]


@dataclass
class History:
    """Up to `length` steps. Of a corpus with no more than `few_words` distinct words, all are followed."""

    length: int
    few_words: int = 12
    steps: list[Merging | Pruning] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return len(self.steps) >= self.length

    @property
    def merges(self) -> list[Merging]:
        return [step for step in self.steps if isinstance(step, Merging)]

    def add_merge(
        self,
        chosen: tuple[int, int],
        table: PairTable,
        spellings: Sequence[bytes],
        min_count: int,
        symbol_counts: Array | None = None,
        turn: Turn | None = None,
    ) -> None:
        """Before the merge is made. With `symbol_counts`, pairs are scored as WordPiece scores them."""
        words, weights = table.words()
        has_all_words = words.size <= self.few_words
        corpus = _Corpus(words, weights, spellings, self.few_words if has_all_words else _MOST_WORDS_OF_A_PAIR)
        candidates = []
        for left, right, count in _best_pairs(chosen, table, spellings, min_count, symbol_counts):
            halves = [] if symbol_counts is None else [corpus.uses([x], int(symbol_counts[x])) for x in (left, right)]
            candidates.append(Candidate(spellings[left], spellings[right], corpus.uses([left, right], count), halves))
        numbers = range(words.size) if has_all_words else _words_named(candidates)
        self.steps.append(Merging(candidates, turn, {number: corpus.word(number) for number in numbers}, has_all_words))

    def add_outcome(self, table: PairTable, spellings: Sequence[bytes]) -> None:
        """After the merge is made, and its token is spelled."""
        step, corpus = self.steps[-1], _Corpus(*table.words(), spellings, 0)
        assert isinstance(step, Merging)
        numbers = step.before if step.has_all_words else step.candidates[0].uses.words
        step.after, step.token = {number: corpus.word(number) for number in numbers}, spellings[-1]


def _words_named(candidates: list[Candidate]) -> list[int]:
    return [number for pair in candidates for uses in (pair.uses, *pair.uses_of_halves) for number in uses.words]


def _best_pairs(
    chosen: tuple[int, int], table: PairTable, spellings: Sequence[bytes], min_count: int, symbol_counts: Array | None
) -> list[list[int]]:
    """Rows (left, right, count): the chosen pair, and then those that came closest."""
    pairs = table.pairs[table.pairs[:, COUNT] >= min_count][:, [LEFT, RIGHT, COUNT]]
    pairs = pairs[np.array(list(map(len, spellings)))[pairs[:, :2]].sum(axis=1) <= MAX_TOKEN_BYTES]
    divisors = np.ones(len(pairs)) if symbol_counts is None else symbol_counts[pairs[:, :2]].prod(axis=1, dtype=float)
    scores = pairs[:, 2] / divisors
    close = (scores >= np.sort(scores)[-_MOST_PAIRS:][0]) | (pairs[:, :2] == chosen).all(axis=1)
    ranked = sorted(
        (
            (left, right) != chosen,
            -Fraction(count, int(divisor)),
            spellings[left],
            spellings[right],
            [left, right, count],
        )
        for (left, right, count), divisor in zip(pairs[close].tolist(), divisors[close].tolist(), strict=True)
    )
    return [row for *_, row in ranked[:_MOST_PAIRS]]


class _Corpus(NamedTuple):
    words: Ragged
    weights: Array
    spellings: Sequence[bytes]
    most_named: int

    def word(self, number: int) -> Word:
        return Word(int(self.weights[number]), tuple(self.spellings[id] for id in self.words.row(number).tolist()))

    def uses(self, symbols: list[int], total: int) -> Uses:
        """Of one symbol, or of two in a row."""
        values, offsets = self.words
        places = np.flatnonzero(values == symbols[0])
        owners = np.searchsorted(offsets, places, side="right") - 1
        if len(symbols) == 2:
            is_inside = places + 1 < offsets[owners + 1]
            owners = owners[is_inside][values[places[is_inside] + 1] == symbols[1]]
        numbers, times = np.unique(owners, return_counts=True)
        shares = times * self.weights[numbers]
        named = list(range(len(numbers)))
        if self.words.size > self.most_named:  # ties go by spelling, as the words' order depends on the threads
            close = np.flatnonzero(shares >= np.sort(shares)[-self.most_named :][0]).tolist()
            named = sorted(close, key=lambda i: (-shares[i], self.word(numbers.item(i)).split))[: self.most_named]
        words = dict(zip(numbers[named].tolist(), times[named].tolist(), strict=True))
        return Uses(total, words, len(numbers) - len(named), int(shares.sum() - shares[named].sum()))
