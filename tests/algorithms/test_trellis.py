import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from workings.algorithms.viterbi import Lattice, forward_backward, viterbi


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("seed", range(30))
def test_against_every_path(order, seed):
    rng, values = np.random.default_rng(seed), [Fraction(n, 4) for n in range(seed % 2, 5)]
    rows, end = rng.integers(2, 7), 4
    tags, widths = (
        np.array([rng.permutation(end)[:3] for _ in range(rows)], np.int32),
        rng.integers(1, 4, rows, np.int32),
    )
    tags[[0, -1]], widths[[0, -1]] = end, 1
    emit, move = rng.choice(values, (rows, 3)), rng.choice(values, ((end + 1) ** (order - 2), end + 1, end + 1))
    emit[[0, -1]] = 1

    def weight(path):
        seen = [end, *tags[range(len(path)), path]]
        return math.prod(
            move[seen[t - 1] * (order - 2), seen[t], seen[t + 1]] * emit[t, path[t]] for t in range(1, len(path))
        )

    paths = {path: weight(path) for path in product(*map(range, widths))}
    for kind in (object, float):
        lattice = Lattice(tags, widths, emit.astype(kind))
        best, _, path = viterbi(lattice, move.astype(kind), multiply=True)
        assert paths[tuple(path)] == max(paths.values())
        for t in range(1, rows):
            expected = max(weight(start) for start in product(*map(range, widths[: t + 1])) if start[t] == 0)
            assert best[t, :, 0].max() == expected
        posteriors, scales = forward_backward(lattice, move.astype(kind))
        total = sum(paths.values())
        assert math.prod(scales) == pytest.approx(total)
        for t in range(rows * bool(total)):
            assert posteriors[t, 0] == pytest.approx(sum(w for path, w in paths.items() if path[t] == 0) / total)
