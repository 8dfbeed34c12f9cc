"""Skip-gram's dot products against shifted PMI: python examples/dot_products_and_pmi.py CORPUS

With k noise words, a pair's loss is least where word · context = PMI − ln k (Levy and Goldberg, 2014). Short vectors
cannot meet that for every pair, and serve the frequent ones first.
"""

import sys

import numpy as np

import workings as wk

NEGATIVES, NOISE_POWER, WORDS, LEAST_COUNT = 5, 0.75, 2000, 10


def main(corpus):
    shared = {"window": 1, "subsample": 0, "vocab_size": WORDS}
    counts = wk.Vectors.train(corpus, algorithm="co-occurrence", **shared)
    pairs, noise = counts.matrix.toarray(), counts.space.counts**NOISE_POWER
    words, contexts = np.nonzero(pairs >= LEAST_COUNT)
    seen = pairs[words, contexts] / pairs.sum(axis=1)[words]
    drawn = (NEGATIVES * noise / noise.sum())[contexts]
    shifted_pmi = np.log(seen / drawn)
    print(f"{'dim':>4} {'correlation':>12} {'mean gap':>9}   over {len(words):,} pairs")
    for dim in (2, 20, 200):
        vectors = wk.Vectors.train(corpus, dim=dim, negatives=NEGATIVES, refine=False, **shared)
        products = (vectors.matrix @ vectors.space.contexts.T)[words, contexts]
        correlation = np.corrcoef(products, shifted_pmi)[0, 1]
        gap = np.abs(products - shifted_pmi).mean()
        print(f"{dim:>4} {correlation:>12.3f} {gap:>9.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
