"""Making a trie of n-grams that come as a list, one order after another."""

from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.machine import LOW_HALF
from workings.lm.trie import UNSEEN, Trie


class TrieBuilder:
    """Each node has a row of values. A history that was not listed gets a node too, with the row `blank`."""

    def __init__(self, unigram_values: Array, blank: tuple[float, ...]) -> None:
        size, self._blank = len(unigram_values), blank
        self._words = [np.arange(size, dtype=np.int32)]
        self._children = [np.array([0, size], np.uint32)]
        self.values = [unigram_values]

    @classmethod
    def of(cls, trie: Trie, values: Sequence[Array], blank: tuple[float, ...]) -> "TrieBuilder":
        """One that holds a finished trie already, with the rows of each order."""
        builder = cls(values[0], blank)
        builder._words = list(trie.words)
        builder._children = list(trie.children)
        builder.values = list(values)
        return builder

    @property
    def trie(self) -> Trie:
        return Trie(self._words, self._children)

    def keys(self, grams: Array) -> Array:
        """For columns of word ids: the history's node over the last word. Negative if the history is missing."""
        return self.trie.find(grams[:-1]) << 32 | grams[-1]

    def add(self, keys: Array, values: Array, orphans: Array) -> Array | None:
        """Add the next order. `orphans` spells the n-grams with a negative key. Returns one that was given twice."""
        order = len(self._words) + 1
        if orphans.size:
            known, grams = np.flatnonzero(keys >= 0), np.empty((order, len(keys)), np.int32)
            known = known[np.argsort(keys[known])]
            grams[:, keys < 0], grams[-1, known] = orphans, keys[known] & LOW_HALF
            grams[:-1, known] = self.trie.spell(order - 1, keys[known] >> 32)
            self.insert_blanks(orphans[:-1])
            keys = self.keys(grams)
        if (keys[1:] <= keys[:-1]).any():
            ascending = np.argsort(keys)
            keys, values = keys[ascending], values.take(ascending, axis=0)
        children = offsets_of(np.bincount(keys >> 32, minlength=len(self._words[-1])))
        self.append(keys.astype(np.int32), children.astype(np.uint32), values)
        twice = np.flatnonzero(keys[1:] == keys[:-1])[:1]
        return self.trie.spell(order, twice)[:, 0] if len(twice) else None

    def append(self, words: Array, children: Array, values: Array) -> None:
        """Add the next order, which is sorted already. Its rows may lack the last columns."""
        self._words.append(words)
        self._children.append(children)
        self.values.append(values)

    def insert(self, grams: Array, values: Array) -> Array | None:
        """Add n-grams that the highest order lacks, with their histories. Returns one that was given twice."""
        self.insert_blanks(grams)
        nodes = self.trie.find(grams)
        self.values[-1][nodes] = values
        nodes.sort()
        twice = nodes[1:][nodes[1:] == nodes[:-1]][:1]
        return self.trie.spell(len(grams), twice)[:, 0] if len(twice) else None

    def insert_blanks(self, grams: Array) -> None:
        """Give a node to each of these n-grams, and of their histories, that has none."""
        grams, k = grams[:, self.trie.find(grams) == UNSEEN], len(grams) - 1
        if not grams.size:
            return
        self.insert_blanks(grams[:-1])
        keys, children = np.unique(self.keys(grams)), self._children[k]
        present = np.repeat(np.arange(len(children) - 1), np.diff(children)) << 32 | self._words[k]
        places = np.searchsorted(present, keys)
        self._words[k] = np.insert(self._words[k], places, keys.astype(np.int32))
        blank = np.resize(self._blank, self.values[k].shape[1:])
        self.values[k] = np.insert(self.values[k], places, blank, axis=0)
        self._children[k] = children + np.searchsorted(keys >> 32, np.arange(len(children))).astype(np.uint32)
        if k + 1 < len(self._children):
            self._children[k + 1] = np.insert(self._children[k + 1], places, self._children[k + 1][places])
