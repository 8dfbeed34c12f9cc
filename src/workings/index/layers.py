"""Giving the spellings of a treebank their lemmas and tags. A spelling becomes one for each annotation that it has."""

from dataclasses import replace

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.spill import blocks, scratch
from workings.documents.chunk import as_text
from workings.index.spelling import number_dtype
from workings.index.vocabulary import LAYERS, Layer, Vocabulary
from workings.structures.positions import even_ranges
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import BOUNDARY

_NONE = -1
_POSITIONS_AT_ONCE = 1 << 20


def with_layers(vocabulary: Vocabulary, stream: Array, starts: Array, annotations: Ragged) -> tuple[Vocabulary, Array]:
    """A treebank's words are parted by one space each. The parts of a word that is split share its annotation."""
    written, distinct, pairs = vocabulary.written, WordTable(), WordTable()
    spaces = Ragged(written.values[: written.offsets[-1]] == ord(" "), written.offsets).sums()
    numbers = scratch(len(stream), np.uint32)
    numbers[:1] = _number_pairs(pairs, stream[:1], np.array([_NONE]))
    for first, end in even_ranges(starts - 1, _POSITIONS_AT_ONCE):
        spellings, bounds = stream[starts[first] : starts[end]], starts[first : end + 1] - starts[first]
        words = _number_words(distinct, annotations.take_text(np.arange(first, end)))
        own = _of_tokens(words, Ragged(spaces[spellings], bounds))
        own[vocabulary.entry_of[spellings] == BOUNDARY] = _NONE
        numbers[starts[first] : starts[end]] = _number_pairs(pairs, spellings, own)

    spellings, own = pairs.words().values[: 8 * pairs.size].view(np.int32).reshape(-1, 2).T
    columns = zip(*(as_text(word).split("\t") for word in distinct.words().to_bytes()), strict=False)
    annotated = replace(
        vocabulary,
        written=written.take_text(spellings),
        leads=vocabulary.leads[spellings],
        entry_of=vocabulary.entry_of[spellings],
        layers={name: _layer(column, own) for name, column in zip(LAYERS, columns, strict=False)},
    )
    stream = scratch(len(numbers), number_dtype(pairs.size))
    for block in blocks(len(numbers)):
        stream[block] = numbers[block]
    return annotated, stream


def _number_words(distinct: WordTable, annotations: Ragged) -> Ragged:
    """For each document, the numbers of its words' annotations."""
    ends = np.flatnonzero(annotations.values == ord("\n")).astype(np.uint32)
    numbers = distinct.add(Spans(annotations.values, np.append(np.uint32(0), ends + 1)[:-1], ends))
    return Ragged(numbers, np.searchsorted(ends, annotations.offsets))


def _of_tokens(words: Ragged, spaces: Ragged) -> Array:
    """A token is of the word that follows as many spaces as its document has had."""
    passed = offsets_of(spaces.values)
    places = passed[1:] + np.repeat(words.offsets[:-1] - passed[spaces.offsets[:-1]], spaces.lengths)
    is_annotated = places < np.repeat(words.offsets[1:], spaces.lengths)
    return np.append(words.values, _NONE)[np.where(is_annotated, places, -1)]


def _number_pairs(pairs: WordTable, spellings: Array, annotations: Array) -> Array:
    both = np.stack([spellings, annotations], axis=1).astype(np.int32)
    return pairs.add(Spans.of_rows(Ragged(padded(both.tobytes()), 8 * np.arange(len(both) + 1))))


def _layer(values: tuple[str, ...], annotations: Array) -> Layer:
    """`values` has the column's value in each distinct annotation."""
    names = sorted(set(values))
    numbers = {name: number for number, name in enumerate(names)}
    return Layer(names, np.array([*map(numbers.__getitem__, values), _NONE], np.int32)[annotations])
