"""An estimator as data that a kernel can read. The numbers are the estimator's own, and no large array is copied."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.lm.algorithms.add_k import AddK
from workings.lm.algorithms.back_off import BackOff
from workings.lm.algorithms.base import Estimator, Markers
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.interpolation import Interpolation
from workings.lm.algorithms.listed import Arpa, GivenProbabilities
from workings.lm.algorithms.stupid import StupidBackoff
from workings.lm.trie import Trie
from workings.structures.array_list import ArrayList

# There is a rule for each way to make `Terms`.
DISCOUNTED, ADDED, WEIGHTED, STUPID, BACKED_OFF, LISTED, GIVEN = range(7)
_RULES: dict[Callable[..., Any], int] = {
    Counted.terms: DISCOUNTED,
    AddK.terms: ADDED,
    Interpolation.terms: WEIGHTED,
    StupidBackoff.terms: STUPID,
    BackOff.terms: BACKED_OFF,
    Arpa.terms: LISTED,
    GivenProbabilities.terms: GIVEN,
}
# Backing off keeps what it has worked out for a history with this many followers.
FEWEST_REMEMBERED = 4
_SAMPLED_NODES = 64


class CodeLists(NamedTuple):
    """An order's codes are on one of the two, and it has an empty array on the other."""

    short: ArrayList
    long: ArrayList


class Settings(NamedTuple):
    """The estimator's attributes of these names."""

    order: int
    size: int
    markers: Markers
    spreads_evenly: bool
    weighs_childless_histories: bool
    minds_unseen_histories: bool


class Tables(NamedTuple):
    """A list has an array for each order from 1 up, which is empty if the rule needs none.

    Attributes
    ----------
    fingerprint
        Tells the scorer's states from those of another trie.
    unigrams
        What each id has after no history: its probability, or under LISTED the log10 of that.
    constants
        By order, the rule's number for a history that opens a line and for any other.
    openings
        By order, how many histories open a line. They come first.
    unseen_weights
        By the number of orders skipped.
    losses, lost
        What each history has lost by pruning, as a code; and what each code frees.
    unclaimed
        By a history's first follower ÷ FEWEST_REMEMBERED, or 0 until it is needed.
    """

    rule: int
    settings: Settings
    fingerprint: int
    unseen_words: int
    unigrams: Array
    constants: Array
    openings: Array
    unseen_weights: Array
    words: ArrayList
    children: ArrayList
    codes: CodeLists
    amounts: ArrayList
    wide: ArrayList
    losses: CodeLists
    lost: ArrayList
    unclaimed: ArrayList
    logs: ArrayList
    backoffs: ArrayList


def tables_of(estimator: Estimator) -> Tables:
    trie, order = estimator.trie, estimator.order
    nothing = [np.zeros(0, np.uint16)] * order
    tables = Tables(
        rule=_RULES[type(estimator).terms],
        settings=Settings(*(getattr(estimator, name) for name in Settings._fields)),
        fingerprint=_fingerprint(trie),
        unseen_words=0,
        unigrams=_unigrams(estimator),
        constants=np.array([_constants(estimator, k) for k in range(1, order + 1)], float),
        openings=np.zeros(order, np.int64),
        unseen_weights=np.array([estimator.unseen_history_weight(skipped) for skipped in range(order)], float),
        words=ArrayList.of(trie.words, np.int32),
        children=ArrayList.of(trie.children, np.uint32),
        codes=_code_lists(nothing),
        amounts=ArrayList.of(nothing, float),
        wide=ArrayList.of(nothing, float),
        losses=_code_lists(nothing),
        lost=ArrayList.of(nothing, float),
        unclaimed=ArrayList.of(nothing, float, writable=True),
        logs=ArrayList.of(nothing, np.float32),
        backoffs=ArrayList.of(nothing, np.float32),
    )
    if isinstance(estimator, Arpa):
        backoffs = [nothing[0], *estimator.backoffs]  # they are used at the order above their own
        return tables._replace(
            logs=ArrayList.of(estimator.logs, np.float32), backoffs=ArrayList.of(backoffs, np.float32)
        )
    if isinstance(estimator, GivenProbabilities):
        amounts = ArrayList.of([estimator.probabilities_by_code] * order, float)
        return tables._replace(codes=_code_lists(estimator.codes), amounts=amounts)
    assert isinstance(estimator, Counted)
    return _with_counts(tables, estimator)


def _with_counts(tables: Tables, estimator: Counted) -> Tables:
    masses, pruned = estimator.masses, estimator.counts.pruned
    tables = tables._replace(
        openings=np.array(estimator.opening_histories, np.int64),
        codes=_code_lists([level.codes for level in masses]),
        amounts=ArrayList.of([level.amounts for level in masses], float),
        wide=ArrayList.of([level.wide for level in masses], float),
    )
    if pruned:
        lost = ArrayList.of([estimator.lost(k, level) for k, level in enumerate(pruned, 1)], float)
        tables = tables._replace(losses=_code_lists([level.codes for level in pruned]), lost=lost)
    if isinstance(estimator, BackOff):
        blanks = [np.zeros(len(level.codes) // FEWEST_REMEMBERED + 1) for level in masses]
        tables = tables._replace(
            unseen_words=estimator.unseen_words, unclaimed=ArrayList.of(blanks, float, writable=True)
        )
    return tables


def _fingerprint(trie: Trie) -> int:
    """From each order's size and a few of its words, so that a mapped file is not read. The low half is left free."""
    checksum = 0
    for words in trie.words:
        sample = np.append(words[:: len(words) // _SAMPLED_NODES + 1], len(words))
        checksum = zlib.crc32(sample.astype("<i8").tobytes(), checksum)
    return checksum >> 1 << 32


def _unigrams(estimator: Estimator) -> Array:
    if isinstance(estimator, Arpa):
        return np.where(np.isnan(estimator.logs[0]), -np.inf, estimator.logs[0]).astype(float)
    return estimator.unigrams


def _constants(estimator: Estimator, order: int) -> list[float]:
    match estimator:
        case AddK():
            return [estimator.added] * 2
        case Interpolation():
            return [estimator.share(order, opens_line=opens_line) for opens_line in (True, False)]
        case StupidBackoff():
            return [estimator.weight(order, opens_line=opens_line) for opens_line in (True, False)]
    return [0, 0]


def _code_lists(codes: Sequence[Array]) -> CodeLists:
    short = ArrayList.of([level if level.itemsize <= 2 else level[:0] for level in codes], np.uint16)
    return CodeLists(short, ArrayList.of([level if level.itemsize > 2 else level[:0] for level in codes], np.uint32))
