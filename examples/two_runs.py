"""Two runs whose dot products agree while their vectors differ: python examples/two_runs.py CORPUS

The loss sees only dot products, which no rotation changes. So each seed ends in coordinates of its own, and vectors of
two runs can be compared only after one set is turned onto the other.
"""

import sys

import numpy as np
from scipy.linalg import orthogonal_procrustes

import workings as wk

WORDS = 1000


def mean_cosine(first, second):
    return np.mean((first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1))


def main(corpus):
    runs = [wk.Vectors.train(corpus, dim=50, seed=seed, refine=False) for seed in (1, 2)]
    first, second = (run.matrix[:WORDS] for run in runs)
    products = [(run.matrix[:WORDS] @ run.space.contexts[:WORDS].T).ravel() for run in runs]
    rotation, _ = orthogonal_procrustes(first, second)
    print(f"{np.corrcoef(products)[0, 1]:6.3f}  correlation of the two runs' word · context")
    print(f"{mean_cosine(first, second):6.3f}  mean cosine of a word's two vectors")
    print(f"{mean_cosine(first @ rotation, second):6.3f}  the same after the best rotation")


if __name__ == "__main__":
    main(*sys.argv[1:])
