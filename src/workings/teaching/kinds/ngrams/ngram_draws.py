"""Fresh bigram problems whose answers are short fractions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import count, pairwise, permutations
from random import Random
from typing import Any

from workings.lm.model import NgramModel

_NOUNS = ("bears", "birds", "cats", "cooks", "dogs", "ducks", "kids", "owls", "people", "spies")
_VERBS = ("call", "draw", "follow", "hear", "help", "hide", "paint", "see", "watch")
_PATTERNS = ("NV", "NVN", "NVN", "VN", "V")
_SMOOTHINGS: tuple[dict[str, Any], ...] = (
    {"algorithm": "mle"},
    {"algorithm": "add-k", "k": 1},
    {"algorithm": "add-k", "k": "1/2"},
    {"algorithm": "interpolation", "weights": ["1/4", "3/4"]},
    {"algorithm": "interpolation", "weights": ["1/3", "2/3"]},
    {"algorithm": "absolute-discounting", "discount": "1/2"},
    {"algorithm": "stupid-backoff", "factor": "2/5"},
    {"algorithm": "witten-bell"},
    {"algorithm": "kneser-ney", "discount": "1/2"},
)
_TRIES_OF_AN_ESTIMATOR = 60
_LARGEST_OF_A_TOKEN, _LARGEST_OF_A_SENTENCE = 48, 1000  # denominators


def drawn_problem(random: Random) -> dict[str, Any]:
    """It asks for a sentence of two words, and for one more bigram, which is unseen if the model is smoothed."""
    for tries in count():
        if tries % _TRIES_OF_AN_ESTIMATOR == 0:
            smoothing = random.choice(_SMOOTHINGS)
        words = {"N": random.sample(_NOUNS, 2), "V": random.sample(_VERBS, 2)}
        corpus = [[random.choice(words[tag]) for tag in pattern] for pattern in random.choices(_PATTERNS, k=5)]
        if len({word for sentence in corpus for word in sentence}) == 4 and (asked := _asked(corpus, words, smoothing)):
            return {"corpus": list(map(" ".join, corpus)), "order": 2, **smoothing, **random.choice(asked)}
    raise AssertionError


def _asked(corpus: list[list[str]], words: dict[str, list[str]], smoothing: dict[str, Any]) -> list[dict[str, Any]]:
    """All the questions about this corpus that suit pencil and paper."""
    counts: Counter[Any] = Counter(pair for sentence in corpus for pair in pairwise(["<s>", *sentence, "</s>"]))
    model = NgramModel.from_counts(counts, **smoothing)
    chances: dict[tuple[str, str], Fraction] = {}
    pairs = list(permutations([*words["N"], *words["V"]], 2))
    in_text = [bigram for pair in pairs for bigram in pairwise(["<s>", *pair, "</s>"])]
    for bigram, chance in zip(in_text, model.exact_probabilities("\n".join(map(" ".join, pairs))), strict=True):
        if 0 < chance < 1 and chance.denominator <= _LARGEST_OF_A_TOKEN:
            chances[bigram] = chance
    is_smoothed = smoothing["algorithm"] != "mle"
    others = [pair for pair in pairs if pair in chances and (pair not in counts) == is_smoothed]
    asked = []
    for noun in words["N"]:
        for verb in words["V"]:
            bigrams = list(pairwise(["<s>", noun, verb, "</s>"]))
            if not all(bigram in chances for bigram in bigrams):
                continue
            if math.prod(chances[bigram] for bigram in bigrams).denominator <= _LARGEST_OF_A_SENTENCE:
                sentences = [f"{noun} {verb}"]
                asked += [{"history": h, "word": w, "sentences": sentences} for h, w in others if (h, w) not in bigrams]
    return asked
