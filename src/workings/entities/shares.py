"""How likely a CRF finds any reading of some words, and not only the one that it chose."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from workings.entities.algorithms.bioes import BEGIN, END, INSIDE, OUTSIDE, ROLES, SINGLE
from workings.entities.crf import Crf
from workings.entities.spans import WordSpan


class Shares:
    """The share of all paths through one sentence that have certain tags, from the sums of forward–backward."""

    def __init__(self, crf: Crf, words: Sequence[str]) -> None:
        _, work = crf.model.decode(crf.features.items([words]), crf.eagerness)
        self._crf, self._sums, self._length = crf, work.sums, len(words)

    def of(self, span: WordSpan) -> float:
        return self._of_tags(span.first, self._crf.model.scheme.span_tags(span.label, span.end - span.first))

    def of_no_span(self, first: int, end: int) -> float:
        return self._of_tags(first, [OUTSIDE] * (end - first))

    def spans(self, least: float) -> Iterator[WordSpan]:
        """All that have at least this share, which is given as their probability. They may overlap."""
        rows = slice(1, self._length + 1)
        is_likely = self._sums.forward[rows] * self._sums.backward[rows] >= least
        for first, tag in np.argwhere(is_likely).tolist():
            number, role = (tag - 1) // ROLES, (tag - 1) % ROLES + 1
            if tag == OUTSIDE or role not in (BEGIN, SINGLE):
                continue
            ends = [first + 1] if role == SINGLE else []
            for word in range(first + 1, self._length) if role == BEGIN else ():
                if is_likely[word, ROLES * number + END]:
                    ends.append(word + 1)
                if not is_likely[word, ROLES * number + INSIDE]:
                    break
            for end in ends:
                span = WordSpan(self._crf.labels[number], first, end)
                if (share := self.of(span)) >= least:
                    yield span._replace(probability=share)

    def _of_tags(self, first: int, tags: Sequence[int]) -> float:
        sums, steps = self._sums, self._crf.model.chain.steps
        share, row = float(sums.forward[first + 1, tags[0]]), first + 1
        for before, tag in pairwise(tags):
            row += 1
            share *= float(steps[before, tag] * sums.factors[row, tag] / sums.scales[row])
        return share * float(sums.backward[row, tags[-1]])
