"""What a text shows of its writer: which words they use again, and how often they slip.

A writer has one of a few rates of slips. Each word is evidence for it: if it is L times likelier as a slip than as
meant, a writer with the rate r types it with a probability in proportion to 1 − r + r·L. A word is judged by the mean
rate given all the other words.
"""

from collections import Counter
from enum import Enum, auto

import numpy as np

from workings.core.arrays import Array
from workings.speller.doubts import Examined

HIGHEST_RATE = 0.2
_RATES = np.array([0.0006, 0.007, 0.08, 1.0])  # as shares of the highest
_PRIOR = np.array([0.63, 0.08, 0.04, 0.25])
_OWN_WRITER = 0.03  # the chance that a line is not by the writer of the others
_MOST_ODDS = 200.0  # one word, which may be only a rare one, cannot show more than this


class Scope(Enum):
    """Which documents of a run are the text that one of them belongs to."""

    ITSELF = auto()
    SO_FAR = auto()
    ALL = auto()

    def of_others(self, values: Array) -> Array:
        """For each document, the sum of the values of the others of its text."""
        if self is Scope.ITSELF:
            return np.zeros(values.shape)
        return (values.sum(axis=0) if self is Scope.ALL else values.cumsum(axis=0)) - values


def count_uses(examined: Examined, scope: Scope) -> Array:
    """How often its text has the word of each doubt. A document that only repeats an earlier one adds nothing."""
    documents = examined.doubts.documents.tolist()
    keys = list(zip(documents, examined.doubts.forms.tolist(), strict=True))
    in_document = Counter(keys)
    if scope is Scope.ITSELF:
        return np.array([in_document[key] for key in keys], np.int64)
    first_copy: dict[bytes, int] = {}
    in_text, so_far = Counter[str](), {}
    for (document, form), count in in_document.items():
        if first_copy.setdefault(examined.texts[document], document) == document:
            in_text[form] += count
        so_far[document, form] = max(in_text[form], count)
    if scope is Scope.SO_FAR:
        return np.array([so_far[key] for key in keys], np.int64)
    return np.array([max(in_text[form], so_far[document, form]) for document, form in keys], np.int64)


def rate_costs(costs: Array, uses: Array, examined: Examined, scope: Scope) -> Array:
    """For each doubt, −ln of its writer's rate as a share of the highest."""
    documents, words = examined.doubts.documents, examined.words
    odds = np.exp((costs[:, :1] - costs[:, 1:]).clip(max=50)).sum(axis=1)
    odds = np.minimum(HIGHEST_RATE * odds, _MOST_ODDS)
    by_word = np.log1p(odds[:, None] * _RATES / (1 - HIGHEST_RATE * _RATES))
    by_word /= uses[:, None] ** 2  # or a word that is repeated would convict itself
    by_document = words[:, None] * np.log1p(-HIGHEST_RATE * _RATES)
    for rate in range(len(_RATES)):
        by_document[:, rate] += np.bincount(documents, by_word[:, rate], len(words))
    expected = (1 - _OWN_WRITER) * _posterior(_PRIOR, scope.of_others(by_document)) + _OWN_WRITER * _PRIOR
    posterior = _posterior(expected[documents], by_document[documents] - by_word)
    return -np.log((posterior * _RATES).sum(axis=1))


def _posterior(prior: Array, log_likelihoods: Array) -> Array:
    weights = prior * np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
