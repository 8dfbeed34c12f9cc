"""What KenLM's two data structures share, and the back-off over them:

    log P(w | h) = listed(hw) if the file has hw, and else back-off(h) + log P(w | h without its first word)

Both find an n-gram from its last word backwards. Both hold every suffix and every history of an n-gram: where a pruned
ARPA file lacked a suffix, build_binary has listed the probability that backing off gives it.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.lm.formats.kenlm.header import Cursor, Header

GAP = -1  # in a stream of the file's word numbers, it parts two lines
SIGN_BIT = 1 << 31
DAMAGED, MISSING, ENDS, EXTENDS = range(4)  # the status of an Entry
_TOKENS_PER_PASS = 1 << 13  # what one order has fetched is still in the processor's cache for the next
HIGHEST_LOG = 1000  # back-off weights can be over 1, so a sound file may give a little more than 0


class Found(NamedTuple):
    """The `rows` of a batch whose n-gram is in the file. Only those that `extend` are the end of a longer one."""

    rows: Array
    nodes: Array
    extend: Array
    logs: Array
    backoffs: Array


class Level(NamedTuple):
    """The n-grams of one order that the file has, by the ascending `positions` of their last words in a stream."""

    positions: Array
    logs: Array
    backoffs: Array


class Layout(NamedTuple):
    """The tables as the kernels take them that look up one n-gram at a time.

    `orders` has a row of the structure's own numbers for the vocabulary, and then for each order from 1 up. A trie's
    vocabulary is its `hashes`.
    """

    content: Array
    is_trie: bool
    size: int
    orders: Array
    hashes: Array


class Entry(NamedTuple):
    """A row of `Found`, with the bits of its two floats. The `status` says whether there is one."""

    status: int
    node: int
    log: int
    backoff: int


class Tables(ABC):
    """`size` counts the words, which are numbered from 0 for `<unk>`. What the file says is checked as it is used."""

    size: int

    def __init__(self, file: Cursor, header: Header) -> None:
        self.file = file
        self.header = header
        self.order = len(header.counts)

    @abstractmethod
    def numbers(self, hashes: Array) -> Array:
        """The number of the word that has each hash, or 0."""

    @abstractmethod
    def unigrams(self, words: Array) -> Found: ...

    @abstractmethod
    def longer(self, order: int, nodes: Array, words: Array) -> Found:
        """The n-grams of this order that have each word before each node of the order below."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """How build_binary made it."""

    @abstractmethod
    def layout(self) -> Layout: ...

    def walk(self, stream: Array) -> Iterator[Level]:
        positions = np.flatnonzero(stream != GAP)
        found = self.unigrams(stream[positions])
        yield Level(positions, found.logs, found.backoffs)
        for order in range(2, self.order + 1):
            # An n-gram can be there only if its suffix and its history are, which end at neighbouring positions.
            rows = np.flatnonzero((positions[1:] == positions[:-1] + 1) & found.extend[1:]) + 1
            if not len(rows):
                return
            positions = positions[rows]
            found = self.longer(order, found.nodes[rows], stream[positions - (order - 1)])
            positions = positions[found.rows]
            yield Level(positions, found.logs, found.backoffs)

    def log10_probabilities(self, stream: Array, levels: list[Level] | None = None) -> Array:
        """Of each word, given those since the last GAP. `levels` collects what each order did, in a single pass."""
        if levels is not None:
            return self._one_pass(stream, levels)
        logs = np.empty(len(stream))
        for start in range(0, len(stream), _TOKENS_PER_PASS):
            stop = start + _TOKENS_PER_PASS
            history = min(start, self.order - 1)
            logs[start:stop] = self._one_pass(stream[start - history : stop], [])[history:]
        return logs

    def require_logs(self, logs: Array) -> None:
        if not (logs < HIGHEST_LOG).all():
            raise self.file.damaged("it holds a number that is no log probability")

    def _one_pass(self, stream: Array, levels: list[Level]) -> Array:
        """An order's probabilities replace those from below, and its back-off weights go to the next words."""
        logs = np.zeros(len(stream) + 1)
        with np.errstate(invalid="ignore"):
            for order, level in enumerate(self.walk(stream), 1):
                logs[level.positions] = level.logs
                if order < self.order:
                    logs[level.positions + 1] += level.backoffs
                levels.append(level)
        self.require_logs(logs)
        return logs[:-1]


def as_floats(bits: Array) -> Array:
    """From the low 32 bits of each number."""
    return bits.astype(np.uint32).view(np.float32)
