"""Rated pairs for rare words, made from WordNet's synonyms and a corpus's counts."""

import gzip
import math
import random

COUNTS = range(5, 51)
_STEM = 4  # letters
_SPREAD = 0.15  # of the logarithm of a rank


def read_synonyms(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return {word: set(others) for word, *others in map(str.split, lines)}


def rated_pairs(counts, synonyms):
    """Each rare word with a synonym (2), a synonym's synonym (1), and a random word as frequent as the first (0).

    The words of a pair share no stem, so that spelling alone does not tell the rating.
    """
    rng = random.Random(0)
    ranked = sorted((word for word in synonyms if counts[word] >= COUNTS[0]), key=lambda word: (-counts[word], word))
    ranks = {word: rank for rank, word in enumerate(ranked)}

    def partners(word, others):
        return sorted(other for other in others if other in ranks and not _share_a_stem(word, other))

    def as_frequent(word):
        return ranked[min(int(ranks[word] * math.exp(rng.gauss(0, _SPREAD))), len(ranked) - 1)]

    for word in ranked:
        if counts[word] in COUNTS and (near := partners(word, synonyms[word])):
            synonym = rng.choice(near)
            yield word, synonym, 2
            two_steps = {far for other in synonyms[word] for far in synonyms.get(other, ())} - synonyms[word]
            if further := partners(word, two_steps):
                yield word, rng.choice(further), 1
            if not _share_a_stem(word, stranger := as_frequent(synonym)):
                yield word, stranger, 0


def _share_a_stem(first, second):
    return first[:_STEM] in second or second[:_STEM] in first
