"""The hierarchical softmax: a word's probability is that of the branches on its path down a Huffman tree.

At a node with the vector u, branch 0 has probability σ(v·u). The loss is a sum over the nodes of a path, so each block
takes the nodes at its own depths, and the root needs no special care.
"""

from collections import deque

import numpy as np

from workings.algorithms.rows import fetch_row
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import prefetch, signed, single, unsigned
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.algorithms.objective import Objective
from workings.vectors.algorithms.step import STEPS_PER_LOGARITHM, Terms, collect_loss, descend, four_rows, private_rows

_CACHED_DEPTH = 8  # nodes above it are used so often that they need no fetching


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
            count, child = (leaves if not joined or (leaves and leaves[0][0] <= joined[0][0]) else joined).popleft()
            edge_above[child], weight = 2 * node + branch, weight + count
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
        matrices = inputs.reshape(-1), self.outputs[FIRST_ENTRY:].reshape(-1), inputs.shape[1]
        rows, terms = private_rows(1, self._depth)[0], Terms.empty(self._depth)
        return _train(pairs, *matrices, self._paths, block, self._blocks, single(rate), rows, terms)


@kernel
def _train(
    pairs: Array,
    inputs: Array,
    outputs: Array,
    stride: int,
    paths: Ragged,
    block: int,
    blocks: int,
    rate: float,
    rows: Array,
    terms: Terms,
) -> float:
    """Up to four pairs in a row that predict the same word make one step."""
    loss, first, steps, fetched, depth = 0.0, 0, 0, 0, 0
    while first < len(pairs):
        while fetched < min(first + 8, len(pairs)):
            prefetch(
                paths.values, paths.offsets[pairs[min(fetched + 8, len(pairs) - 1), 1] - FIRST_ENTRY] + _CACHED_DEPTH
            )
            fetch_row(inputs, stride * signed(pairs[fetched, 0]), stride)
            word = pairs[fetched, 1] - FIRST_ENTRY
            if pairs[fetched, 1] != pairs[fetched - 1, 1]:
                for at in range(
                    paths.offsets[word] + block + _CACHED_DEPTH // blocks * blocks, paths.offsets[word + 1], blocks
                ):
                    fetch_row(outputs, stride * signed(paths.values[unsigned(at)] >> 1), stride)
            fetched += 1
        count, word, deepest, depth = 1, pairs[first, 1] - FIRST_ENTRY, depth, 0
        while count < 4 and first + count < len(pairs) and pairs[first + count, 1] == pairs[first, 1]:
            count += 1
        for at in range(paths.offsets[word] + block, paths.offsets[word + 1], blocks):
            edge = paths.values[unsigned(at)]
            rows[depth], depth = stride * signed(edge >> 1), depth + 1
            for i in range(4):
                terms.signs[unsigned(4 * depth + i)] = single((i < count) * (1 - 2 * (edge & 1)))
        for cell in range(4 * depth + 4, 4 * deepest + 4):
            terms.signs[unsigned(cell)] = 0
        words = four_rows(pairs[: first + count], first, 0, stride)
        descend(inputs, words, outputs, words, False, rows[:depth], stride, rate, terms)
        first, steps = first + count, steps + 1
        if steps % STEPS_PER_LOGARITHM == 0:
            loss += collect_loss(terms)
    return loss + collect_loss(terms)
