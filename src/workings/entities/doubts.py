"""What is in doubt in a sentence: the least sure spans of raw text, or the likeliest errors of an annotation."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.entities.crf import Crf
from workings.entities.evaluation import mistakes_in
from workings.entities.passages import Passage
from workings.entities.shares import Shares
from workings.entities.spans import SpanFinder, WordSpan
from workings.treebank.review import Doubt, errors_per_word

NO_SPAN = "no span"

_SURE, _LEAST_SHARE, _NO_SHARE = 0.8, 0.01, 1e-9
# How readily an annotator errs in each way, against overlooking a span. The keys are the model's mistakes if the
# annotation were right. A span that is marked where none belongs could have been marked at any word, so each is rare.
_READINESS = {"spurious": 1.0, "wrong_label": 0.5, "wrong_edges": 0.2, "wrong_label_and_edges": 0.05, "missed": 1e-4}


class Doubts(NamedTuple):
    score: float
    doubts: list[Doubt]


def least_sure(finder: SpanFinder, words: Sequence[str], found: Sequence[WordSpan]) -> Doubts:
    """A span that was nearly found counts too, where the finder can tell."""
    doubts = [Doubt(span.first, span.end, "span", None, span.label, span.probability) for span in found]
    if isinstance(finder, Crf):
        taken = {word for span in found for word in range(span.first, span.end)}
        for span in sorted(Shares(finder, words).spans(_LEAST_SHARE), key=lambda span: -span.probability):
            if taken.isdisjoint(range(span.first, span.end)):
                taken.update(range(span.first, span.end))
                probability = float(finder.scaling.probabilities(np.array(span.probability)))
                doubts.append(Doubt(span.first, span.end, "span", None, NO_SPAN, 1 - probability))
    doubts.sort(key=lambda doubt: doubt.confidence)
    listed = [doubt for doubt in doubts if doubt.confidence < _SURE] or doubts[:1]
    return Doubts(errors_per_word((doubt.confidence for doubt in doubts), len(words)), listed)


def likely_errors(
    finder: SpanFinder, words: Sequence[str], given: Sequence[WordSpan], found: Sequence[WordSpan]
) -> Doubts:
    """Where the two differ. A sentence scores as its likeliest error does. Labels that the finder lacks are passed."""
    annotated, predicted = Passage.of_words(words, given), Passage.of_words(words, found)
    cut = annotated.cut
    assert cut is not None
    mistakes = [
        mistake
        for mistake in mistakes_in(annotated.spans, predicted.spans)
        if mistake.gold is None or mistake.gold.label in finder.labels
    ]
    shares = Shares(finder, words) if mistakes and isinstance(finder, Crf) else None
    weighed = []
    for mistake in mistakes:
        theirs, ours = (span and cut.word_span(span) for span in (mistake.gold, mistake.predicted))
        both = [span for span in (theirs, ours) if span]
        first, end = min(span.first for span in both), max(span.end for span in both)
        if shares:
            their_share, our_share = (shares.of(s) if s else shares.of_no_span(first, end) for s in (theirs, ours))
        else:
            our_share = ours.probability if ours else _SURE
            their_share = 1 - our_share
        # Every word of a long span costs it some share, so that long names would come first though they are right.
        lead = (our_share / max(their_share, _NO_SHARE)) ** (1 / math.sqrt(end - first))
        odds = _READINESS[mistake.kind] * lead
        confidence = ours.probability if ours else our_share
        doubt = Doubt(
            first, end, "span", _shown(theirs, words, first, end), _shown(ours, words, first, end), confidence
        )
        weighed.append(Doubts(_tempered(odds, finder), [doubt]))
    weighed.sort(key=lambda one: -one.score)
    return Doubts(weighed[0].score if weighed else 0.0, [doubt for one in weighed for doubt in one.doubts])


def _shown(span: WordSpan | None, words: Sequence[str], first: int, end: int) -> str:
    """Its label, and its words if they are not all of those in doubt."""
    if span is None:
        return NO_SPAN
    is_whole = (span.first, span.end) == (first, end)
    return span.label if is_whole else f"{span.label}: {' '.join(words[span.first : span.end])}"


def _tempered(odds: float, finder: SpanFinder) -> float:
    """From odds to a probability. A CRF's shares are too sure, by as much as its calibration shows."""
    odds **= finder.scaling.slope if isinstance(finder, Crf) else 1
    return odds / (1 + odds)
