"""From KenLM's trie to the tables of an ARPA file, as our own n-gram models hold them."""

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.listed import LARGEST_BACKOFF, Arpa
from workings.lm.formats.kenlm.packed_trie import TrieTables
from workings.lm.formats.kenlm.vocabulary import HashedLexicon
from workings.lm.trie_builder import TrieBuilder
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN

_START = -2  # `<s>` until it is known to open its n-gram
_BLANK = (np.nan, 0)


def as_arpa(tables: TrieTables, lexicon: HashedLexicon) -> tuple[Ragged, Arpa]:
    """The words, and the model."""
    opening, closing = (lexicon.marker(spelling) - UNKNOWN for spelling in (b"<s>", b"</s>"))
    unigrams = _values(tables, 1, tables.size)
    words = np.setdiff1d(np.arange(1, tables.size), [opening, closing])
    words = words[np.argsort(-unigrams[words, 0], kind="stable")]  # our searches are quicker for low ids
    ids = np.empty(tables.size, np.int32)
    ids[words] = FIRST_ENTRY + np.arange(len(words))
    ids[opening] = _START
    ids[closing] = BOUNDARY
    ids[0] = UNKNOWN
    # One node stands for both ends of a line: its probability is `</s>`'s, and its back-off `<s>`'s.
    boundary = unigrams[closing, 0] if closing else np.nan, unigrams[opening, 1] if opening else 0
    builder = TrieBuilder(np.vstack([np.array([boundary], np.float32), unigrams[:1], unigrams[words]]), _BLANK)
    grams = ids[None]
    for order in range(2, tables.order + 1):
        grams = _longer(tables, grams, ids)
        if _add(builder, grams, _values(tables, order, grams.shape[1])) is not None:
            raise tables.file.damaged(f"it lists a {order}-gram twice")
    logs = [rows[:, 0].copy() for rows in builder.values]
    backoffs = [rows[:, 1].copy() for rows in builder.values[:-1]]
    return lexicon.entries.take_text(words - 1), Arpa(builder.trie, Markers(end=bool(closing)), logs, backoffs)


def _values(tables: TrieTables, order: int, count: int) -> Array:
    values = np.stack(tables.values(order, np.arange(count)), axis=1)
    if not (values < LARGEST_BACKOFF).all():
        raise tables.file.damaged("it holds a number that is no log probability")
    values[:, 0] = np.minimum(values[:, 0], 0)
    return values


def _longer(tables: TrieTables, grams: Array, ids: Array) -> Array:
    """From all n-grams of an order, a column for each, to those of the next."""
    order = len(grams)
    firsts, ends = tables.ranges(order, np.arange(grams.shape[1]))
    count = tables.header.counts[order]
    if (ends - firsts).sum() != count:
        raise tables.file.damaged(f"its {order + 1}-grams are not as many as its header says")
    return np.vstack([ids[tables.first_words(order + 1, np.arange(count))], np.repeat(grams, ends - firsts, axis=1)])


def _add(builder: TrieBuilder, grams: Array, values: Array) -> Array | None:
    """No line has `<s>` but at its start, or anything after `</s>`, so such n-grams are left out."""
    applies = (grams[1:] != _START).all(axis=0) & (grams[:-1] != BOUNDARY).all(axis=0)
    grams, values = np.maximum(grams[:, applies], BOUNDARY), values[applies]
    values[grams[-1] == BOUNDARY, 1] = 0
    keys = builder.keys(grams)
    return builder.add(keys, values, grams[:, keys < 0])
