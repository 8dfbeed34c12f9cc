"""The hierarchical softmax: a word's probability is that of the branches on its path down a Huffman tree.

At a node with the vector u, branch 0 has probability σ(v·u). The loss is a sum over the nodes of a path, so each block
takes the nodes at its own depths, and the root needs no special care.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import fetch_row
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, single, unsigned
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.objective import INPUT, TARGET, Objective
from workings.vectors.algorithms.step import (
    STEPS_PER_LOGARITHM,
    Terms,
    Weights,
    collect_loss,
    descend,
    four_rows,
    private_rows,
)

_CACHED_DEPTH = 8  # nodes above it are used so often that they need no fetching
_PAIRS_AHEAD = 8


class _Depths(NamedTuple):
    """A block's part of each path: the nodes at the depths first, first + step, and so on."""

    first: int
    step: int


def huffman_paths(counts: Array) -> Ragged:
    """For each word, from the root down: 2 × node + branch. The root is node 0, and branch 0 is the heavier."""
    size = len(counts)
    edge_above = np.full(2 * size - 1, -1)  # the words, and then the nodes
    rising = np.argsort(-counts, kind="stable")[::-1]
    leaves = deque(zip(counts[rising].tolist(), rising.tolist(), strict=True))
    joined = deque[tuple[int, int]]()
    for node in range(size - 2, -1, -1):
        weight = 0
        for branch in (1, 0):
            is_leaf_lightest = not joined or (leaves and leaves[0][0] <= joined[0][0])
            count, child = (leaves if is_leaf_lightest else joined).popleft()
            edge_above[child] = 2 * node + branch
            weight = weight + count
        joined.append((weight, size + node))
    columns = [edge_above[:size]]
    while columns[-1].max() >= 0:
        columns.append(np.where(columns[-1] >= 0, edge_above[size + (columns[-1] >> 1)], -1))
    edges = np.stack(columns[::-1], axis=1)
    return Ragged(edges[edges >= 0].astype(np.int32), offsets_of((edges >= 0).sum(axis=1)))


def log_probabilities(paths: Ragged, node_scores: Array) -> Array:
    signed_scores = node_scores[paths.values >> 1] * (1 - 2 * (paths.values & 1))
    return Ragged(-np.logaddexp(0, -signed_scores), paths.offsets).sums()


class HierarchicalSoftmax(Objective):
    most_blocks = 8

    def __init__(self, outputs: Array, counts: Array, blocks: int, negatives: int) -> None:
        super().__init__(outputs, counts, blocks, negatives)
        self._paths = huffman_paths(counts)
        self.targets = 1 + self._paths.lengths @ counts / counts.sum()
        self._depth = int(self._paths.lengths.max())

    def train(self, pairs: Array, inputs: Array, block: int, rate: float, seed: int) -> float:
        weights = Weights.of(inputs, self.outputs[FIRST_ENTRY:])
        [nodes] = private_rows(1, self._depth)
        terms = Terms.empty(self._depth)
        return _train(pairs, weights, self._paths, _Depths(block, self._blocks), single(rate), nodes, terms)


@kernel
def _train(
    pairs: Array, weights: Weights, paths: Ragged, depths: _Depths, rate: float, nodes: Array, terms: Terms
) -> float:
    """Up to four pairs in a row that predict the same word make one step, whose targets are that word's nodes."""
    loss = 0.0
    first = fetched = steps = length = 0
    while first < len(pairs):
        while fetched < min(first + _PAIRS_AHEAD, len(pairs)):
            _fetch_pair(weights, paths, depths, pairs, fetched)
            fetched += 1
        count = _count_same_target(pairs, first)
        word = pairs[first, TARGET] - FIRST_ENTRY
        last_length = length
        length = 0
        for at in range(paths.offsets[word] + depths.first, paths.offsets[word + 1], depths.step):
            edge = paths.values[unsigned(at)]
            nodes[length] = weights.stride * signed(edge >> 1)
            length += 1
            _set_signs(terms, length, 1 - 2 * (edge & 1), count)
        for target in range(length + 1, last_length + 1):  # what a longer path has left behind
            _set_signs(terms, target, 0, count)
        words = four_rows(pairs[: first + count], first, INPUT, weights.stride)
        descend(weights, words, nodes[:length], rate, terms)
        first += count
        steps += 1
        if steps % STEPS_PER_LOGARITHM == 0:
            loss += collect_loss(terms)
    return loss + collect_loss(terms)


@kernel
def _count_same_target(pairs: Array, first: int) -> int:
    """How many pairs from `first` on predict the same word, up to four."""
    count = 1
    while count < 4 and first + count < len(pairs) and pairs[first + count, TARGET] == pairs[first, TARGET]:
        count += 1
    return count


@kernel
def _set_signs(terms: Terms, target: int, sign: int, count: int) -> None:
    """Give a target its sign for the first `count` pairs, and leave the others out."""
    for i in range(4):
        terms.signs[unsigned(4 * target + i)] = single((i < count) * sign)


@kernel
def _fetch_pair(weights: Weights, paths: Ragged, depths: _Depths, pairs: Array, pair: int) -> None:
    """Start to fetch a pair's input vector and deep nodes, and the path of a later pair."""
    later_word = pairs[min(pair + _PAIRS_AHEAD, len(pairs) - 1), TARGET] - FIRST_ENTRY
    prefetch(paths.values, paths.offsets[later_word] + _CACHED_DEPTH)
    fetch_row(weights.inputs, weights.stride * signed(pairs[pair, INPUT]), weights.stride)
    if pairs[pair, TARGET] != pairs[pair - 1, TARGET]:
        word = pairs[pair, TARGET] - FIRST_ENTRY
        depth = depths.first + _CACHED_DEPTH // depths.step * depths.step
        for at in range(paths.offsets[word] + depth, paths.offsets[word + 1], depths.step):
            fetch_row(weights.outputs, weights.stride * signed(paths.values[unsigned(at)] >> 1), weights.stride)
