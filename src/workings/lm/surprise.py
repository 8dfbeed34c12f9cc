"""How surprising a document is, on a scale that does not depend on how a model cuts it up.

Perplexity is per token, so text that falls into many cheap tokens, or into one cheap <unk>, looks fluent. Here a
document pays for all of its bytes, and the cost is shared among them:

    bits per byte = (−log2 P(tokens) + 8 × bytes that the tokens do not spell) / bytes
"""

import math
import re
from typing import NamedTuple, Protocol

import numpy as np

from workings.core.arrays import Array, Ragged, padded
from workings.core.kernel import kernel
from workings.documents.chunk import Chunk
from workings.explain.expression import log2
from workings.explain.steps import Formula, Note, Step, premise
from workings.lm.evaluation import Scores
from workings.tokenizer.lexicon import Units
from workings.words.splitting import Words

_BITS_TO_SPELL_A_BYTE = 8
_SPACE = ord(" ")
_PADDING = re.compile(rb"(?:[ \t]|\xc2\xa0)+")
_EDGE_SPACE = re.compile(rb"^ | $", re.MULTILINE)


class Scoring(Protocol):
    @property
    def units(self) -> Units: ...

    @property
    def _unwraps(self) -> bool: ...

    def _normalized(self, documents: Chunk) -> Chunk: ...

    def _score_chunk(self, chunk: Chunk) -> Scores: ...


class Surprise(NamedTuple):
    """For each document. A run of white space is one of its `bytes`, so padding buys nothing."""

    token_bits: Array
    unspelled_bytes: Array
    bytes: Array

    @classmethod
    def of(cls, chunk: Chunk, scores: Scores, model: Scoring) -> "Surprise":
        """`scores` are the model's for this chunk."""
        chunk = model._normalized(chunk)
        visible, gaps = _count_bytes(chunk)
        log10 = scores.log10_probability.copy()
        # A tokeniser makes tokens of white space, and indentation must no more count against a text than for it.
        is_padded = visible + gaps < scores.bytes
        if not isinstance(model.units, Words) and is_padded.any():
            tidied = Chunk.of([_PADDING.sub(b" ", text) for text in chunk.select(is_padded).documents()])
            tidied = Chunk.of([_EDGE_SPACE.sub(b"", text) for text in tidied.documents()])
            log10[is_padded] = model._score_chunk(tidied).log10_probability
        # An unknown word is spelled out, and so is its end.
        unspelled = scores.unknown_bytes + scores.unknown + _bytes_passed_over(chunk, visible, model.units)
        return cls(-log10 * math.log2(10), unspelled, visible + gaps)

    @property
    def bits_per_byte(self) -> Array:
        """NaN for an empty document."""
        bits = self.token_bits + _BITS_TO_SPELL_A_BYTE * self.unspelled_bytes
        return np.divide(bits, self.bytes, out=np.full(len(bits), np.nan), where=self.bytes > 0)

    def formulas(self, log10_probability: Formula) -> list[Step]:
        """For a single document, of which this is the score."""
        if not self.bytes.item():
            return []
        bits = Formula("bits", -log10_probability * log2(10), self.token_bits.item())
        if not math.isclose(bits.value, -log10_probability.value * math.log2(10)):
            bits = premise("bits, with runs of white space tidied", bits.value)
        size, unspelled = (
            premise("bytes", self.bytes.item()),
            premise("bytes to spell out", self.unspelled_bytes.item()),
        )
        rate = Formula("bits per byte", (bits + _BITS_TO_SPELL_A_BYTE * unspelled) / size, self.bits_per_byte.item())
        if not unspelled.value:
            return [bits, size, rate]
        meaning = Note(
            "The bytes to spell out are those of the unknown words, one more for the end of each, and any that the "
            f"model passes over. No token says what they are, so each costs {_BITS_TO_SPELL_A_BYTE} bits."
        )
        return [bits, unspelled, meaning, size, rate]


def _bytes_passed_over(chunk: Chunk, visible: Array, units: Units) -> Array | int:
    """Those that the model never sees: what a pattern does not match, or a tokeniser turns into its unknown token."""
    if isinstance(units, Words):
        if not units.pattern:
            return 0
        pieces = units._cut(chunk)
        matched = Ragged(pieces.spans.ends - pieces.spans.starts, pieces.offsets).sums()
        return np.maximum(visible - matched, 0)
    if units.unknown_id is None:
        return 0
    ids = units._encode_chunk(chunk)
    is_unknown = ids.values == units.unknown_id
    if not is_unknown.any():
        return 0
    distinct, places = np.unique(ids.values, return_inverse=True)
    lengths = np.array([len(units.vocabulary[id].strip()) for id in distinct.tolist()])[places]
    spelled = Ragged(np.where(is_unknown, 0, lengths), ids.offsets).sums()
    return np.where(Ragged(is_unknown, ids.offsets).sums() > 0, np.maximum(visible - spelled, 0), 0)


def _count_bytes(chunk: Chunk) -> tuple[Array, Array]:
    visible, gaps = np.zeros((2, chunk.size), np.int64)
    _count_visible(padded(chunk.text), chunk.offsets, visible, gaps)
    return visible, gaps


@kernel
def _count_visible(text: Array, offsets: Array, visible: Array, gaps: Array) -> None:
    """For each document, count the bytes that are not white space, and the gaps that follow them."""
    for document in range(len(visible)):
        at = offsets[document]
        end = offsets[document + 1]
        shown = 0
        runs = 0
        is_in_word = False
        while at < end:
            space = _length_of_space(text, at)
            shown += space == 0
            runs += is_in_word and space > 0
            is_in_word = space == 0
            at += max(space, 1)
        visible[document] = shown
        gaps[document] = runs


@kernel
def _length_of_space(text: Array, at: int) -> int:
    """In bytes, of the white space or zero-width character that starts here; 0 if none does."""
    first = text[at]
    if first < 0xC2:
        return 1 if first <= _SPACE else 0
    second = text[at + 1]
    third = text[at + 2]
    if first == 0xC2 and second == 0xA0:  # the no-break space
        return 2
    is_general_space = first == 0xE2 and second == 0x80 and (third <= 0x8F or third == 0xAF)  # U+2000 to 200F, 202F
    is_ideographic_space = first == 0xE3 and second == 0x80 and third == 0x80
    return 3 if is_general_space or is_ideographic_space else 0
