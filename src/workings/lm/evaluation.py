"""What a language model says of documents, from the probabilities of their tokens."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.progress import log
from workings.explain.results import Record

_new_object = object.__new__


@dataclass(frozen=True)
class Score(Record):
    """What a language model says of one document.

    Attributes
    ----------
    log10_probability, perplexity
        Over all its tokens. An empty document has no perplexity.
    tokens, unknown
        The number of all tokens, with the end of each line, and of the unknown ones.
    zero_ngram
        The first n-gram that has probability zero, if one has.
    """

    log10_probability: float
    perplexity: float | None
    tokens: int
    unknown: int
    zero_ngram: str | None = None


def score_of(log10_probability: float, tokens: int, unknown: int, zero_ngram: str | None = None) -> Score:
    """It fills the fields itself, as the constructor of a frozen class takes as long as scoring a short sentence."""
    try:
        perplexity = 10.0 ** (-log10_probability / tokens) if tokens else None
    except OverflowError:
        perplexity = math.inf
    score = _new_object(Score)
    fields = score.__dict__
    fields["log10_probability"] = log10_probability
    fields["perplexity"] = perplexity
    fields["tokens"] = tokens
    fields["unknown"] = unknown
    fields["zero_ngram"] = zero_ngram
    return score


@dataclass(frozen=True)
class Perplexity(Record):
    """What a language model says of a corpus.

    Attributes
    ----------
    perplexity, perplexity_without_unknown
        Over all tokens; over the known ones.
    entropy
        In bits per token.
    bits_per_byte
        It compares models with different tokenisers.
    bits_per_byte_spelled
        The same, with 8 bits more for each byte of an unknown word and for its end.
    tokens, unknown, bytes
        The size of the corpus. The end of each line counts as one token and one byte.
    zero_ngram
        The first n-gram that has probability zero, if one has.
    """

    perplexity: float
    perplexity_without_unknown: float
    entropy: float
    bits_per_byte: float
    bits_per_byte_spelled: float
    tokens: int
    unknown: int
    bytes: int
    zero_ngram: str | None


class Scores(NamedTuple):
    """The scores of a batch, as arrays with a cell for each document.

    Attributes
    ----------
    log10_probability, log10_of_known
        Over all tokens; over the known ones.
    tokens, unknown
        The number of all tokens, with the end of each line, and of the unknown ones.
    bytes, unknown_bytes
        The size of the document, and of its unknown words.
    zero_ngram
        A function from the number of an impossible document to its first n-gram of probability zero.
    """

    log10_probability: Array
    log10_of_known: Array
    tokens: Array
    unknown: Array
    unknown_bytes: Array
    bytes: Array
    zero_ngram: Callable[[int], str]

    @classmethod
    def _of(cls, logs: Ragged, unknown: Array, lengths: Array, sizes: Array, zero: Callable[[int], str]) -> "Scores":
        """`unknown` has the places of the unknown tokens among the logs, and `lengths` their bytes."""
        spelled = Ragged(lengths, np.searchsorted(unknown, logs.offsets))
        known = logs.values.copy()
        known[unknown] = 0
        return cls(
            logs.sums(), logs._replace(values=known).sums(), logs.lengths, spelled.lengths, spelled.sums(), sizes, zero
        )

    @property
    def perplexity(self) -> Array:
        """NaN for an empty document."""
        with np.errstate(invalid="ignore", over="ignore"):
            return 10 ** (-self.log10_probability / self.tokens)

    def each(self) -> list[Score]:
        """Give a Score for each document."""
        rows = zip(self.log10_probability.tolist(), self.tokens.tolist(), self.unknown.tolist(), strict=True)
        return [
            score_of(log, tokens, unknown, self.zero_ngram(i) if log == -math.inf else None)
            for i, (log, tokens, unknown) in enumerate(rows)
        ]


class UnknownWatch:
    """Says once that most tokens are unknown, which usually means that the text is not split as the model's was."""

    def __init__(self) -> None:
        self._tokens = self._unknown = 0
        self._has_warned = False

    def see(self, batch: Scores) -> Scores:
        self._tokens += batch.tokens.sum() - np.count_nonzero(batch.tokens)
        self._unknown += batch.unknown.sum()
        if self._unknown > max(self._tokens / 2, 4) and not self._has_warned:
            self._has_warned = True
            notice = "%.0f%% of the tokens are unknown. Is the text split as the model's was? See --tokenizer."
            log.warning(notice, 100 * self._unknown / self._tokens)
        return batch

    def over(self, batches: Iterable[Scores]) -> Iterator[Scores]:
        return map(self.see, batches)


def overall(batches: Iterable[Scores]) -> Perplexity:
    totals, zero_ngram = np.zeros(6, object), None
    for batch in batches:
        totals += [_exact_sum(column) for column in batch[:6]]
        if zero_ngram is None and len(impossible := np.flatnonzero(np.isinf(batch.log10_probability))):
            zero_ngram = batch.zero_ngram(impossible[0])
    log10, of_known, tokens, unknown, unknown_bytes, size = (np.float64(total / 2**30) for total in totals)
    bits = -log10 * math.log2(10) + 0.0
    with np.errstate(all="ignore"):
        perplexities = 10 ** (-log10 / tokens), 10 ** (-of_known / (tokens - unknown))
        rates = bits / tokens, bits / size, (bits + 8 * (unknown_bytes + unknown)) / size
    return Perplexity(*np.array([*perplexities, *rates]).tolist(), int(tokens), int(unknown), int(size), zero_ngram)  # type: ignore[call-arg]


def _exact_sum(column: Array) -> float:
    """Whole multiples of 2^-30 add up exactly, so a total does not depend on how the documents were batched."""
    return -math.inf if np.isinf(column).any() else int(np.rint(column * 2.0**30).astype(np.int64).sum())
