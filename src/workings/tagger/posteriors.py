"""Each word's likeliest tags, with their shares of all paths through the sentence."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from workings.algorithms.forward_backward import forward_backward
from workings.algorithms.viterbi import Lattice
from workings.core.arrays import Array
from workings.documents.treebank import Sentence
from workings.tagger.algorithms.hmm import Hmm
from workings.tagger.given_tables import GivenTables
from workings.treebank.confidence import Evidence, log_odds, share_of, values_of
from workings.treebank.perceptron import Perceptron
from workings.treebank.tagset import Tagset, Text

_WIDTH = 16  # tags for each word
# A perceptron's path has the weight exp(score / temperature). This share of its margin fitted dev sets best.
_TEMPERATURE = 0.4
_LARGEST_EXPONENT = 100  # so that no row of a lattice underflows
SIGNALS = 3


class Posteriors(NamedTuple):
    """A row for each word: its tags, and their probabilities, the highest first."""

    tags: Array
    probabilities: Array

    def sample(self, quantiles: Array) -> Array:
        """A tag for each word, drawn by a number from 0 to 1."""
        so_far = self.probabilities.cumsum(axis=1)
        places = (so_far < quantiles[:, None] * so_far[:, -1:]).sum(axis=1)
        return self.tags[np.arange(len(places)), places]


def posteriors(labeller: Perceptron | Hmm | GivenTables, text: Text) -> Posteriors:
    """By forward–backward."""
    if isinstance(labeller, GivenTables):
        tables = (labeller.sums(words).posteriors().astype(float) for words in text.sequences() if words)
        return _likeliest(Posteriors(np.indices(table.shape)[1], table) for table in tables)
    if isinstance(labeller, Hmm):
        lattices, transitions = labeller.lattices(text), labeller.transitions
    else:
        temperature = _TEMPERATURE * labeller.model.margin
        scored = labeller.lattices(text, _WIDTH)
        lattices = (_as_weights(lattice, temperature) for lattice in scored)
        transitions = _weights(labeller.model.transitions.astype(float), temperature)
    return _likeliest(Posteriors(each.tags, forward_backward(each, transitions).posteriors()) for each in lattices)


def tag_evidence(
    sentences: Sequence[Sentence], tagset: Tagset, found: Posteriors, is_new: Array
) -> dict[str, Evidence]:
    """For tagged sentences. Signals: a value's share, that of the likeliest whole tag, and whether the word is new."""
    evidence = {}
    for place, column in enumerate(tagset.columns):
        values = np.array([tag[place] for tag in tagset.tags], object)[found.tags]
        share = share_of(values_of(sentences, column), values, found.probabilities)
        signals = np.column_stack([log_odds(share), log_odds(found.probabilities[:, 0]), is_new])
        evidence[column] = Evidence(signals, values, found.probabilities)
    return evidence


def _as_weights(lattice: Lattice, temperature: float) -> Lattice:
    """Each row has its best tag first, and that gets the weight 1."""
    return lattice._replace(emissions=_weights(lattice.emissions - lattice.emissions[:, :1], temperature))


def _weights(scores: Array, temperature: float) -> Array:
    return np.exp((scores / temperature).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT))


def _likeliest(sentences: Iterable[Posteriors]) -> Posteriors:
    """From tables that have a row for each end of the sentence."""
    tags, probabilities = [], []
    for sentence in sentences:
        places = np.argsort(-sentence.probabilities[1:-1], axis=1, kind="stable")[:, :_WIDTH]
        tags.append(np.take_along_axis(sentence.tags[1:-1], places, axis=1))
        probabilities.append(np.take_along_axis(sentence.probabilities[1:-1], places, axis=1))
    return Posteriors(np.vstack(tags), np.vstack(probabilities))
