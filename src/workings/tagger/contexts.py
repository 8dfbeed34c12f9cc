"""What was seen in contexts of letters, for many words at once.

A context is a root, such as a tag, and some letters that are read from one place on. A trie numbers those that training
saw. NO_CONTEXT stands for any other, and has no counts.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import signed, unsigned
from workings.structures.pairmap import map_of, value_of

NO_CONTEXT = 0


def letters_of(words: Sequence[str]) -> Ragged:
    """The code points of each word."""
    letters = np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.int32)
    return Ragged(letters, offsets_of(np.fromiter(map(len, words), np.int64, len(words))))


class Paths(NamedTuple):
    """Path i starts at roots[i], and reads lengths[i] letters from firsts[i] on, by a `step` of 1 or −1."""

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
        self.size, self._longest = roots + 1, longest
        contexts, branches = paths.roots + 1, []
        for depth in range(longest):
            going_on = np.flatnonzero(paths.lengths > depth)
            letters = paths.letters[paths.firsts[going_on] + depth * paths.step]
            new, numbers = np.unique(contexts[going_on] << 32 | letters, return_inverse=True)
            contexts[going_on] = self.size + numbers
            self.size += len(new)
            branches.append(new)
        keys = np.concatenate(branches)
        self._children = map_of(keys >> 32, keys % 2**32, np.arange(roots + 1, self.size))

    def find(self, paths: Paths) -> Array:
        """By path and number of letters, from 0."""
        contexts = np.zeros((len(paths.roots), self._longest + 1), np.int32)
        _walk(self._children, paths, contexts)
        return contexts


@kernel
def _walk(children: Array, paths: Paths, contexts: Array) -> None:
    """Follow each path for as long as the trie has it."""
    for path in range(len(contexts)):
        context = paths.roots[path] + 1
        contexts[path, 0] = context
        for depth in range(min(paths.lengths[path], contexts.shape[1] - 1)):
            letter = paths.letters[unsigned(paths.firsts[path] + depth * paths.step)]
            context = value_of(children, context, signed(letter), signed(NO_CONTEXT))
            if context == NO_CONTEXT:
                break
            contexts[path, depth + 1] = context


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


class WittenBell:
    """Outcomes in contexts. The more outcomes a context has, the more it leaves to the wider ones: `doubt` for each."""

    def __init__(self, tally: Tally, contexts: int, doubt: int) -> None:
        self._counts = map_of(tally.contexts, tally.outcomes, tally.counts)
        reserves = doubt * np.bincount(tally.contexts, minlength=contexts)
        totals = np.bincount(tally.contexts, tally.counts, minlength=contexts) + reserves
        self._shares = np.column_stack([reserves, totals]).astype(float)

    def probabilities(self, contexts: Array, outcomes: Array, prior: float | Array) -> Array:
        """Each outcome has a row of contexts, the widest first."""
        found = np.full(len(outcomes), prior)
        _interpolate(self._counts, self._shares, contexts, outcomes.astype(np.int64), found)
        return found


@kernel
def _interpolate(counts: Array, shares: Array, contexts: Array, outcomes: Array, probabilities: Array) -> None:
    """Correct each probability by each context in turn. `shares` has a context's reserve and its total."""
    for n in range(len(outcomes)):
        probability = probabilities[n]
        for column in range(contexts.shape[1]):
            context = signed(contexts[n, column])
            total = shares[unsigned(context), 1]
            if total:
                count = value_of(counts, context, outcomes[n], signed(0))
                probability = (count + shares[unsigned(context), 0] * probability) / total
        probabilities[n] = probability
