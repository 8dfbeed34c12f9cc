"""The words that decided, for thousands of texts at once. A working shares terms among words in the same way."""

import string
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from workings.classifier.features import Channel, Characters, Features
from workings.classifier.stretches import Written
from workings.classifier.word_parts import totals
from workings.core.arrays import Array, offsets_of
from workings.documents.chunk import Chunk, as_bytes, in_chunks
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, Lexicon, with_boundaries

_MOST_WORDS, _LEAST_SHARE = 4, 0.15  # of the strongest word's part


def words_that_add_most(features: Features, texts: Sequence[str], terms: Any) -> Iterator[list[str]]:
    """For each text, the strongest first. Its row of `terms` has what each of its features adds."""
    lexicon = features.channels[0].units
    assert isinstance(lexicon, Lexicon)
    for text, parts in zip(texts, parts_of_words(features, texts, terms), strict=True):
        stretches = Written.of(lexicon.echo(Chunk.of([as_bytes(text)])), text, lexicon.units, {}).stretches(parts)
        sums, spellings = dict[str, float](), dict[str, str]()
        for stretch, part in zip(stretches, totals(stretches, parts).tolist(), strict=True):
            if stretch.text.strip(string.punctuation):
                word = spellings.setdefault(stretch.text.casefold(), stretch.text)
                sums[word] = sums.get(word, 0) + part
        least = _LEAST_SHARE * max([0, *sums.values()])
        yield sorted((word for word in sums if sums[word] > least), key=sums.__getitem__, reverse=True)[:_MOST_WORDS]


def parts_of_words(features: Features, texts: Sequence[str], terms: Any) -> Iterator[Array]:
    """A feature's term is shared among its uses in a text, and each use's among the words that it covers."""
    firsts, done = offsets_of([channel.ngrams.size for channel in features.channels]), 0
    for chunk in in_chunks(map(as_bytes, texts)):
        own = terms[done : done + chunk.size]
        channels = zip(features.channels, firsts, firsts[1:], strict=False)
        parts = sum(_parts_in(channel, chunk, own[:, first:end]) for channel, first, end in channels)
        yield from np.split(parts, features.channels[0].units.encode(chunk).offsets[1:-1])
        done += chunk.size


def _parts_in(channel: Channel, chunk: Chunk, terms: Any) -> Array:
    """Of all the chunk's words, by the n-grams of one channel."""
    symbols = channel.units.encode(chunk)
    stream = with_boundaries(symbols)
    is_symbol = stream != BOUNDARY
    text_at, symbols_before = np.cumsum(~is_symbol) - 1, offsets_of(is_symbol)
    parts = np.zeros(len(stream))
    terms.sort_indices()
    for length, ids in enumerate(channel.ngrams.find(stream), 1):
        starts = np.flatnonzero(channel.scales[ids])
        if not len(starts):
            continue
        rows, columns = text_at[starts], ids[starts]
        _, use_of, uses = np.unique(rows * channel.ngrams.size + columns, return_inverse=True, return_counts=True)
        covered = symbols_before[starts + length] - symbols_before[starts]
        shares = terms[rows, columns] / (uses[use_of] * covered.clip(1))
        for step in range(length):
            parts[starts + step] += shares
    if not isinstance(channel.units, Characters):
        return parts[is_symbol]
    ends_word = symbols.values == FIRST_ENTRY + np.searchsorted(channel.units.alphabet, ord(" "))
    return np.bincount(np.cumsum(ends_word) - ends_word, parts[is_symbol])
