"""What is in doubt in a sentence: the least sure answers for raw text, or the likeliest errors of an annotation."""

from collections import ChainMap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.documents.treebank import Sentence
from workings.treebank.confidence import Calibration, Evidence, is_annotated, log_odds, values_of
from workings.treebank.patterns import Patterns
from workings.treebank.review import Doubt, DoubtfulSentence, errors_per_word

_SURE = 0.8
_LOWEST_LOG_ODDS = -6  # a model that has learned an error sees nothing wrong, which must not hide it
_SLIP = 1e-4  # the chance of one particular slip of an annotator
_UNSEEN_SHARE = 0.02  # of what a prediction leaves to its rivals, that which goes to a value without any share


class _Weighed(NamedTuple):
    score: float
    doubt: Doubt


def least_sure(sentence: Sentence) -> DoubtfulSentence:
    """For one with confidences. Each word counts by its least sure column. The least sure word is always listed."""
    columns, table = list(sentence.confidence), np.array(list(sentence.confidence.values()))
    lowest, doubts = table.min(axis=0), list[Doubt]()
    for word in np.flatnonzero(lowest <= max(_SURE, lowest.min())).tolist():
        # The first column that is unsure explains the others: a label is seldom right under a wrong head.
        column = columns[np.argmax(table[:, word] <= max(_SURE, lowest[word]))]
        doubts.append(Doubt(word, word + 1, column, None, sentence[column][word], sentence.confidence[column][word]))
    doubts.sort(key=lambda doubt: doubt.confidence)
    return DoubtfulSentence(sentence, errors_per_word(lowest.tolist(), len(sentence)), doubts)


def likely_errors(
    given: Sequence[Sentence],
    predicted: Sequence[Sentence],
    evidence: Mapping[str, Evidence],
    calibration: Calibration,
    patterns: Mapping[str, Patterns],
) -> Iterator[DoubtfulSentence]:
    """The sentences where the two differ. Each scores as its likeliest error does."""
    starts = offsets_of(list(map(len, given)))
    found: dict[int, list[_Weighed]] = {}
    for column, own in evidence.items():
        theirs, ours = values_of(given, column), values_of(predicted, column)
        differs = is_annotated(given, column) & (theirs != ours)
        if column == "deprel" and "head" in evidence:  # under another head, another label is no news
            differs &= values_of(given, "head") == values_of(predicted, "head")
        confidence = calibration.probabilities(column, own)
        scores = _suspicion(confidence, own.share_of(ours), own.share_of(theirs), patterns[column].shares(given))
        for at in np.flatnonzero(differs).tolist():
            number = int(np.searchsorted(starts, at, "right")) - 1
            word = at - int(starts[number])
            doubt = Doubt(word, word + 1, column, theirs[at], ours[at], float(confidence[at]))
            found.setdefault(number, []).append(_Weighed(float(scores[at]), doubt))
    for number in sorted(found):
        ranked = sorted(found[number], key=lambda weighed: -weighed.score)
        yield DoubtfulSentence(given[number], ranked[0].score, [weighed.doubt for weighed in ranked])


def combined(*reviews: Sequence[DoubtfulSentence]) -> Iterator[DoubtfulSentence]:
    """Reviews of one treebank as one, by the mean of their log-odds. The first to list a sentence gives its doubts."""
    by_sentence = [{id(found.sentence): found for found in review} for review in reviews]
    for key, found in ChainMap(*by_sentence).items():
        scores = np.array([review[key].score if key in review else 0 for review in by_sentence])
        mean = log_odds(scores).clip(_LOWEST_LOG_ODDS).mean()
        yield replace(found, score=float(1 / (1 + np.exp(-mean))))


def _suspicion(confidence: Array, predicted_share: Array, given_share: Array, usualness: Array) -> Array:
    """The odds of a slip against those of the model's being wrong in just this way, from 0 to 1.

    What the prediction leaves is divided among its rivals by their shares, and weighed by how usual each is. The root
    is there because the model has counted some of that already; it found the most planted errors in dev sets.
    """
    among_rivals = (given_share / (1 - predicted_share).clip(1e-12)).clip(0, 1)
    given = (1 - confidence) * (_UNSEEN_SHARE + (1 - _UNSEEN_SHARE) * among_rivals) * np.sqrt(usualness)
    return _SLIP * confidence / (_SLIP * confidence + given)
