import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from workings.algorithms.forward_backward import forward_backward
from workings.algorithms.viterbi import Lattice, max_product_viterbi, viterbi

END = 4
each_seed = pytest.mark.parametrize("seed", range(30))
each_dtype = pytest.mark.parametrize("dtype", [object, float])


def random_problem(seed, order, dtype, free):
    """Quarters, so that ties and dead ends are common and floats are exact. The ends emit `free`."""
    rng = np.random.default_rng(seed)
    values = [Fraction(n, 4) for n in range(seed % 2, 5)]
    rows = rng.integers(2, 7)
    tags = np.array([rng.permutation(END)[:3] for _ in range(rows)], np.int32)
    widths = rng.integers(1, 4, rows, np.int32)
    emissions = rng.choice(values, (rows, 3))
    tags[[0, -1]] = END
    widths[[0, -1]] = 1
    emissions[[0, -1]] = Fraction(free)
    return Lattice(tags, widths, emissions.astype(dtype)), rng.choice(values, (END + 1,) * order).astype(dtype)


def all_paths(lattice, transitions, rows, join):
    """The score of each path through the first rows."""
    scores = {}
    for path in product(*map(range, lattice.widths[:rows])):
        tags = [END, *lattice.tags[range(rows), path]]
        terms = [transitions[tuple(tags[: t + 2][-transitions.ndim :])] for t in range(1, rows)]
        scores[path] = join([*terms, *lattice.emissions[range(rows), path]])
    return scores


@each_seed
@each_dtype
@pytest.mark.parametrize(
    ("decode", "order", "join"), [(viterbi, 2, sum), (viterbi, 3, sum), (max_product_viterbi, 2, math.prod)]
)
def test_each_cell_is_the_best_of_all_paths_to_it(decode, order, join, dtype, seed):
    lattice, transitions = random_problem(seed, order, dtype, free=join([]))
    trellis = decode(lattice, transitions)
    for t in range(1, len(lattice.tags)):
        scores = all_paths(lattice, transitions, t + 1, join)
        for state in {path[1 - order :] for path in scores}:
            into = {path: score for path, score in scores.items() if path[1 - order :] == state}
            assert trellis.best[t][state] == max(into.values())
            before = trellis.state_before(t, state)
            through = [score for path, score in into.items() if (0, *path)[-order:-1] == before]
            assert max(through) == max(into.values())
    assert scores[tuple(trellis.path)] == max(scores.values())


@each_seed
@each_dtype
@pytest.mark.parametrize("order", [2, 3])
def test_each_posterior_is_the_share_of_all_paths_through_it(order, dtype, seed):
    lattice, transitions = random_problem(seed, order, dtype, free=1)
    scores = all_paths(lattice, transitions, len(lattice.tags), math.prod)
    total = sum(scores.values())
    sums = forward_backward(lattice, transitions)
    tolerance = 0 if dtype is object else 1e-12
    assert abs(math.prod(sums.scales) - total) <= tolerance
    for (t, choice), posterior in np.ndenumerate(sums.posteriors()):
        through = sum(score for path, score in scores.items() if path[t] == choice)
        assert abs(posterior * total - through) <= tolerance
