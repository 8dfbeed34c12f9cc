"""Subwords from words as a teacher typed them: the tokenisers' own kernels, with no pre-tokeniser before them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import UsageError
from workings.documents.chunk import as_bytes
from workings.explain.values import quote
from workings.tokenizer.algorithms.bpe import Bpe
from workings.tokenizer.algorithms.wordpiece import WordPiece
from workings.tokenizer.bpe_working import BpeExplainer
from workings.tokenizer.description import Description
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.training import bpe, wordpiece
from workings.tokenizer.training.history import History
from workings.tokenizer.training.pairs import PairTable
from workings.tokenizer.training.symbols import Symbols
from workings.tokenizer.training.vocabulary import take_merges
from workings.tokenizer.word_working import WordWorking
from workings.tokenizer.wordpiece_working import WordPieceExplainer

UNKNOWN = "[UNK]"
_LONG_MARK, _SHORT_MARKS = "</w>", "_▁$"
Spelling = tuple[bytes, ...]


def typed_end_mark(words: Sequence[str]) -> str:
    """A mark of one character could be a word's own, so it counts only if every word ends in it."""
    if any(word.endswith(_LONG_MARK) for word in words):
        return _LONG_MARK
    return next((mark for mark in _SHORT_MARKS if all(word.endswith(mark) for word in words)), "")


def symbols_of(word: str, end_mark: str, marker: str = "") -> Spelling:
    """A word's characters, which may be typed apart, and the end mark as one symbol, whether it is typed or not."""
    letters = word.removesuffix(end_mark).split()
    if not letters or (len(letters) > 1 and max(map(len, letters)) > 1):
        raise UsageError(f"{quote(word)} is not one word", 'Type each word on its own, as "low" or as "l o w".')
    if marker and "".join(letters).startswith(marker):
        raise UsageError(f"{quote(word)} opens with {marker}, which marks the inside of a word", "Type whole words.")
    characters = list("".join(letters))
    first, *rest = [*characters, end_mark] if end_mark else characters
    return tuple(map(as_bytes, [first, *(marker + symbol for symbol in rest)]))


class Learned(NamedTuple):
    """`merges` has rows (left, right, result, rank), of places in `spellings`."""

    spellings: list[bytes]
    merges: Array

    def split_by_bpe(self, word: str, symbols: Spelling) -> WordWorking:
        """A symbol that training never met stays as it is."""
        spellings = [*self.spellings, *sorted(set(symbols) - set(self.spellings))]
        names = list(map(in_a_working, spellings))
        segmenter = Bpe(Description({"type": "BPE"}, names, merges=self.merges), [])
        ids = list(map(spellings.index, symbols))
        tokens = tuple(names[id] for id in segmenter.merge_symbols(_rows([ids])).values.tolist())
        explainer = BpeExplainer(segmenter, self.merges, names.__getitem__)
        return explainer.explain_symbols(word, ids, tokens, in_detail=True)


def learn(counts: Mapping[Spelling, int], merges: int, marker: str = "", history: History | None = None) -> Learned:
    """By BPE; or with a marker, which the symbols have already, by WordPiece."""
    spellings = sorted({symbol for word in counts for symbol in word})
    words = _rows([list(map(spellings.index, word)) for word in counts])
    weights, alphabet = np.array(list(counts.values())), len(spellings)
    if marker:
        steps = wordpiece.learn_merges(Symbols(spellings, words), weights, as_bytes(marker), 1, history)
    else:
        steps = bpe.learn_merges(PairTable(words, weights, alphabet), spellings, 1, history)
    return Learned(spellings, take_merges(steps, alphabet, alphabet + merges, history))


def split_by_longest_match(vocabulary: Iterable[str], marker: str, word: str) -> WordWorking:
    pieces = list(dict.fromkeys([*vocabulary, UNKNOWN]))
    model = {"unk_token": UNKNOWN, "continuing_subword_prefix": marker, "max_input_chars_per_word": len(word)}
    segmenter = WordPiece(Description(model, pieces), pieces)
    tokens = tuple(pieces[segment.id] for segment in segmenter.segment(as_bytes(word)))
    return WordPieceExplainer(segmenter, model, pieces).explain(as_bytes(word), tokens, in_detail=True)


def _rows(words: list[list[int]]) -> Ragged:
    return Ragged(np.array([id for word in words for id in word], np.int32), offsets_of(list(map(len, words))))
