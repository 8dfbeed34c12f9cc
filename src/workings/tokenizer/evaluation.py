"""How compactly a tokeniser encodes a corpus."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workings.core.arrays import Ragged
from workings.core.progress import log
from workings.documents.chunk import Chunk, map_chunks
from workings.documents.training import TrainingText
from workings.explain.results import Record
from workings.words.splitting import Words


@dataclass(frozen=True)
class Compression(Record):
    """How compactly a tokeniser encodes a corpus. A template's tokens are not counted.

    Attributes
    ----------
    bytes_per_token, tokens_per_word
        Words are what stands between white space.
    tokens, unknown
        The number of all tokens, and of those that are the unknown token.
    bytes, documents
        The size of the corpus.
    vocabulary_used
        The share of the vocabulary that occurs.
    """

    bytes_per_token: float
    tokens_per_word: float
    tokens: int
    unknown: int
    bytes: int
    documents: int
    vocabulary_used: float


def measure_compression(
    text: TrainingText, encode: Callable[[Chunk], Ragged], vocab_size: int, unknown_id: int | None, threads: int | None
) -> Compression:
    uses = np.zeros(vocab_size, np.int64)
    words = 0

    def measure(chunk: Chunk) -> tuple[Ragged, int]:
        return encode(chunk), len(Words("whitespace")._cut(chunk).spans.starts)

    for ids, word_count in map_chunks(measure, text, threads):
        uses += np.bincount(ids.values, minlength=len(uses))
        words += word_count
    tokens = int(uses.sum())
    unknown = 0 if unknown_id is None else int(uses[unknown_id])
    if unknown > tokens / 100:
        log.warning("%.0f%% of the tokens are unknown, which makes the text look cheap.", 100 * unknown / tokens)
    rates = text.bytes / max(tokens, 1), tokens / words
    return Compression(*rates, tokens, unknown, text.bytes, text.documents, float(np.mean(uses > 0)))
