"""What was seen in contexts of letters, for many words at once.

A context is a root, such as a tag, and some letters that are read from one place on. A trie numbers those that training
saw. NO_CONTEXT stands for any other, and has no counts.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.structures.pairmap import map_of, value_of

NO_CONTEXT = 0


def letters_of(words: Sequence[str]) -> Ragged:
    """The code points of each word."""
    letters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.int32)
    return Ragged(letters, np.fromiter(accumulate(map(len, words), initial=0), np.int64, len(words) + 1))


class Path(NamedTuple):
    """It starts at a root, and reads `length` letters from `first` on, by a `step` of 1 or −1."""

    letters: Array
    root: int
    first: int
    length: int
    step: int


class Paths(NamedTuple):
    """Many over the same letters, with the same step."""

    letters: Array
    roots: Array
    firsts: Array
    lengths: Array
    step: int

    @classmethod
    def of_endings(cls, words: Ragged, roots: Array) -> "Paths":
        ends = words.offsets[1:]
        return cls(words.values, roots, ends - 1, ends - words.offsets[:-1], -1)


class ContextTrie:
    """Of the contexts with up to `longest` letters along some paths. The roots are numbers below `roots`."""

    def __init__(self, paths: Paths, roots: int, longest: int) -> None:
        self.size, self.longest = roots + 1, longest
        contexts, branches = paths.roots + 1, []
        for depth in range(longest):
            going_on = np.flatnonzero(paths.lengths > depth)
            letters = paths.letters[paths.firsts[going_on] + depth * paths.step]
            new, numbers = np.unique(contexts[going_on] << 32 | letters, return_inverse=True)
            contexts[going_on] = self.size + numbers
            self.size += len(new)
            branches.append(new)
        keys = np.concatenate(branches)
        self.children = map_of(keys >> 32, keys % 2**32, np.arange(roots + 1, self.size))

    def find(self, paths: Paths) -> Array:
        """By path and number of letters, from 0."""
        contexts = np.empty((len(paths.roots), self.longest + 1), np.int32)
        _walk(self.children, paths, contexts)
        return contexts


@kernel
def _walk(children: Array, paths: Paths, contexts: Array) -> None:
    """Fill a row of contexts for each path."""
    letters, roots, firsts, lengths, step = paths
    for n in range(len(contexts)):
        follow(children, Path(letters, roots[n], firsts[n], lengths[n], step), contexts[n])


@kernel
def follow(children: Array, path: Path, contexts: Array) -> None:
    """Note the context after each number of letters, from 0."""
    context = path.root + 1
    for depth in range(len(contexts)):
        contexts[depth] = context
        context = _longer(children, context, path, depth) if depth + 1 < len(contexts) else NO_CONTEXT


@kernel
def _longer(children: Array, context: int, path: Path, depth: int) -> int:
    """The context that follows the one with so many letters of a path."""
    if context == NO_CONTEXT or depth >= path.length:
        return NO_CONTEXT
    letter = path.letters[unsigned(path.first + depth * path.step)]
    return value_of(children, context, signed(letter), signed(NO_CONTEXT))


class Tally(NamedTuple):
    """How often each outcome came in each context, and in which example it first did. Sorted by context."""

    contexts: Array
    outcomes: Array
    counts: Array
    first_examples: Array

    @classmethod
    def of(cls, contexts: Array, outcomes: Array) -> "Tally":
        """Each example has a row of contexts, and an outcome."""
        examples, columns = np.nonzero(contexts != NO_CONTEXT)
        keys = contexts[examples, columns].astype(np.int64) << 32 | outcomes[examples]
        keys, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        return cls(keys >> 32, keys % 2**32, counts, examples[firsts])

    def commonest(self, most: int) -> "Tally":
        """So many for each context, in order. Of equals, the one that came first."""
        order = np.lexsort((self.first_examples, -self.counts, self.contexts))
        ranks = np.arange(len(order)) - np.searchsorted(self.contexts, self.contexts)
        return Tally(*(column[order[ranks < most]] for column in self))


class WittenBell(NamedTuple):
    """Outcomes in the contexts of a trie. `shares` has a context's reserve for the wider ones, and its total."""

    children: Array
    longest: int
    counts: Array
    shares: Array

    @classmethod
    def of(cls, trie: ContextTrie, tally: Tally, doubt: int) -> "WittenBell":
        """The more outcomes a context has, the more it leaves to the wider ones: `doubt` for each."""
        reserves = doubt * np.bincount(tally.contexts, minlength=trie.size)
        totals = np.bincount(tally.contexts, tally.counts, minlength=trie.size) + reserves
        counts = map_of(tally.contexts, tally.outcomes, tally.counts)
        return cls(trie.children, trie.longest, counts, np.column_stack([reserves, totals]).astype(float))


@kernel
def probability_along(model: WittenBell, path: Path, outcome: int, probability: float) -> float:
    """Correct the probability of an outcome by each context of a path in turn, the widest first."""
    context = path.root + 1
    for depth in range(model.longest + 1):
        total = model.shares[unsigned(context), 1]
        if total:
            count = value_of(model.counts, context, outcome, signed(0))
            probability = (count + model.shares[unsigned(context), 0] * probability) / total
        if depth < model.longest:
            context = _longer(model.children, context, path, depth)
    return probability
