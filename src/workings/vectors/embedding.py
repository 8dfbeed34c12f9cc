"""A vector for a text: the weighted mean of its words' unit vectors.

By default a word of frequency f weighs a / (a + f), which is the smooth inverse frequency of Arora et al. (2017). Their
second step, taking out the texts' common component, is left out: it would make a text's vector depend on the others.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import UsageError
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.structures.wordtable import WordTable
from workings.tokenizer.lexicon import FIRST_ENTRY
from workings.vectors.space import Space, unit
from workings.words.splitting import Words

SMOOTHING = 0.001  # a
_NO_ROW = -1
_WIDEST_SPARSE = 4096
_PLAIN_WORDS, _LOWER_CASE = Words(), Words(lowercase=True)


class Bags(NamedTuple):
    """Texts as numbers of their distinct words, and what the model has for each of those words."""

    texts: Ragged
    words: Ragged
    vectors: Array  # zero for a word that has none
    counts: Array  # in the training corpus
    weights: Array


class Embedded(NamedTuple):
    """For each text: its vector, how many of its words went into it, and how many have no vector."""

    vectors: Array
    words: Array
    unknown: Array


class Embedder:
    def __init__(self, space: Space, weighting: str | None) -> None:
        if space.cooccurrences is not None and space.dim > _WIDEST_SPARSE:
            cause = f"these vectors are sparse, and each text's would have {space.dim:,} numbers"
            raise UsageError(cause, "Train with --algorithm svd.")
        if weighting == "inverse-frequency" and space.counts is None:
            raise UsageError("these vectors come without their words' counts", "Leave --weighting out.")
        self.space = space
        # Equal weights need no corpus.
        self.tokens = None if space.counts is None or weighting == "equal" else int(space.counts.sum())

    def embed(self, chunk: Chunk) -> Embedded:
        bags = self.bags(chunk)
        means = np.empty((chunk.size, self.space.dim), np.float32)
        _weighted_means(bags.texts, unit(bags.vectors), bags.weights, np.empty(self.space.dim), means)
        words = Ragged(bags.weights[bags.texts.values] > 0, bags.texts.offsets).sums()
        return Embedded(means, words, bags.texts.lengths - words)

    def bags(self, chunk: Chunk) -> Bags:
        texts, words = self._split(chunk)
        rows = self._rows(words)
        vectors = np.zeros((words.size, self.space.dim), np.float32)
        vectors[rows != _NO_ROW] = self.space.vectors(rows[rows != _NO_ROW])
        if self.space.subwords is not None:
            unseen = np.flatnonzero(rows == _NO_ROW)
            vectors[unseen] = self.space.look_up(list(map(as_text, words.take(unseen).to_bytes())))[0]
        counts = np.zeros_like(rows) if self.space.counts is None else self.space.counts[rows] * (rows != _NO_ROW)
        weights = np.ones(len(rows)) if self.tokens is None else SMOOTHING / (SMOOTHING + counts / self.tokens)
        return Bags(texts, words, vectors, counts, weights * vectors.any(axis=1))

    def _split(self, chunk: Chunk) -> tuple[Ragged, Ragged]:
        """Each text's words as numbers, and the form that each number stands for."""
        lexicon = self.space.lexicon
        if not isinstance(lexicon.units, Words):
            ids = lexicon.units._encode_chunk(chunk)
            used, numbers = np.unique(ids.values, return_inverse=True)
            tokens = Ragged.of_bytes([lexicon.units.vocabulary[id] for id in used.tolist()])
            return Ragged(numbers.astype(np.int32), ids.offsets), tokens
        texts, written = _numbered(lexicon.units, chunk)
        if lexicon.is_spelled:
            if not self.space.has_capitals:  # its text must have been put in lower case
                written = _LOWER_CASE._forms(written)
            return _replaced(texts, *self._known_or_split(written))
        forms = lexicon.units._forms(written)
        is_kept = forms.lengths > 0  # a stop word's form is empty
        return _replaced(texts, Ragged(np.flatnonzero(is_kept), offsets_of(is_kept)), forms)

    def _known_or_split(self, written: Ragged) -> tuple[Ragged, Ragged]:
        """Nothing tells how another tool split its text, so what it does not know, such as `tea,`, is split further."""
        is_known = self._rows(written) != _NO_ROW
        whole = written.to_bytes()
        parts, pieces = _numbered(_PLAIN_WORDS, Chunk.of([whole[i] for i in np.flatnonzero(~is_known).tolist()]))
        lengths = np.ones(written.size, np.int64)
        lengths[~is_known] = parts.lengths
        numbers = np.repeat(np.arange(written.size), lengths)
        numbers[np.repeat(~is_known, lengths)] = written.size + parts.values
        return Ragged(numbers, offsets_of(lengths)), Ragged.of_bytes(whole + pieces.to_bytes())

    def _rows(self, forms: Ragged) -> Array:
        """What `Space.find` gives for each form. Only another tool's vectors are tried in other spellings."""
        lexicon = self.space.lexicon
        rows = np.maximum(lexicon.ids(forms) - FIRST_ENTRY, _NO_ROW).astype(np.int64)
        if not lexicon.is_spelled or self.space.subwords is not None:
            return rows
        missing = np.flatnonzero(rows == _NO_ROW)
        spellings = [dict.fromkeys(self.space._spellings(as_text(form))) for form in forms.take(missing).to_bytes()]
        owners = np.repeat(missing, [len(own) for own in spellings])
        ids = lexicon.ids(Ragged.of_bytes([as_bytes(spelling) for own in spellings for spelling in own]))
        found, first = np.unique(owners[ids >= FIRST_ENTRY], return_index=True)
        rows[found] = ids[ids >= FIRST_ENTRY][first] - FIRST_ENTRY
        return rows


def _numbered(splitter: Words, chunk: Chunk) -> tuple[Ragged, Ragged]:
    """Each text's words as numbers, and the distinct words as they are written."""
    pieces, table = splitter._cut(chunk), WordTable()
    return Ragged(table.add(pieces.spans), pieces.offsets), table.words()


def _replaced(texts: Ragged, replacements: Ragged, words: Ragged) -> tuple[Ragged, Ragged]:
    """The texts with each number replaced by its row of others, and the words that those stand for."""
    numbers, offsets = replacements.take(texts.values)
    return Ragged(numbers.astype(np.int32), offsets[texts.offsets]), words


@kernel
def _weighted_means(texts: Ragged, vectors: Array, weights: Array, total: Array, means: Array) -> None:
    """Fill a row of `means` for each text, adding up in `total`. A text whose words weigh nothing gets zeros."""
    for text in range(len(means)):
        total[:] = 0
        weight = 0.0
        for i in range(texts.offsets[text], texts.offsets[text + 1]):
            word = unsigned(texts.values[i])
            weight += weights[word]
            for d in range(len(total)):
                total[d] += weights[word] * vectors[word, d]
        for d in range(len(total)):
            means[text, d] = total[d] / weight if weight else 0.0
