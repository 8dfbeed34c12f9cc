"""Setting a part of a corpus aside, to judge models on text that they have not seen."""

import unicodedata
from collections.abc import Iterator
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import regex
import xxhash

from workings.core.arrays import Array, offsets_of
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.documents.training import CachedCorpus, TrainingText

SHARE, MOST_BYTES = 0.05, 2_000_000
MANY_FILES = 40

_ASCII_SPACE = b" \t\n\r\v\f"
_UNSEEN = regex.compile(r"[\p{White_Space}\p{Cf}--\p{ASCII}]+", regex.VERSION1)
# Normalising takes quadratic time in a run of marks, and no script has so many in a row.
_SURPLUS_MARKS = regex.compile(r"[\p{M}\p{Grapheme_Extend}]{31,}")


class _Lines(NamedTuple):
    """Of each line that is not blank. Language models see a line at a time, so that is what must be new to them."""

    hashes: Array
    document_hashes: Array
    sizes: Array
    documents: Array  # the number of its document


def hold_out(text: TrainingText, seed: int) -> tuple[CachedCorpus, CachedCorpus]:
    """Give the part to train on and the part held out, which is empty if nothing can be spared.

    Whole files are held out where there are many, or else whole documents, less what has a copy on the other side.
    If that loses most of it, the draw is repeated with smaller units, down to lines.

    Parameters
    ----------
    text
        It is read once.
    seed
        Units are drawn in the order of a hash of their text and of this, so all copies of one go to the same side.
    """
    whole = CachedCorpus(text)
    lines = _lines_of(whole, seed)
    for hashes in _hashes_by_unit(lines, [count for count in text.documents_by_part.values() if count]):
        drawn = _lowest_hashes(hashes, lines.sizes, min(SHARE * whole.bytes, MOST_BYTES), whole.bytes / 4)
        held = _without_copies(drawn, lines)
        if lines.sizes[held].sum() > lines.sizes[drawn].sum() / 2:
            break
    return CachedCorpus(_select(whole, ~held)), CachedCorpus(_select(whole, held))


def canonical(text: bytes) -> bytes:
    """Give the form that all copies of a text share, whatever their white space, normal form and case.

    Parameters
    ----------
    text
        In UTF-8.
    """
    if not text.isascii():
        plain = unicodedata.normalize("NFKD", _SURPLUS_MARKS.sub("", as_text(text)))
        text = as_bytes(_UNSEEN.sub("", plain.casefold()))
    return text.lower().translate(None, _ASCII_SPACE)


def _lines_of(whole: CachedCorpus, seed: int) -> _Lines:
    def hashed(texts: list[bytes]) -> Array:
        return np.fromiter((xxhash.xxh3_64_intdigest(text, seed) for text in texts), np.uint64, len(texts))

    hashes, document_hashes, sizes, line_counts = [], [], [], []
    for chunk in whole:
        lines, firsts = chunk.sequences()
        forms = list(map(canonical, lines.documents()))
        hashes.append(hashed(forms))
        document_hashes.append(hashed([b"".join(forms[first:end]) for first, end in pairwise(firsts.tolist())]))
        sizes.append(lines.lengths)
        line_counts.append(np.diff(firsts))
    documents = np.repeat(np.arange(whole.documents), np.concatenate(line_counts))
    return _Lines(np.concatenate(hashes), np.concatenate(document_hashes)[documents], np.concatenate(sizes), documents)


def _hashes_by_unit(lines: _Lines, documents_by_file: list[int]) -> Iterator[Array]:
    """Each line's hash: that of its file, then that of its document, then its own."""
    if len(documents_by_file) >= MANY_FILES:
        firsts = np.searchsorted(lines.documents, offsets_of(documents_by_file))
        yield np.repeat(np.add.reduceat(lines.hashes, firsts[:-1]), np.diff(firsts))
    yield lines.document_hashes
    yield lines.hashes


def _lowest_hashes(hashes: Array, sizes: Array, wanted_bytes: float, largest: float) -> Array:
    _, group = np.unique(hashes, return_inverse=True)
    group_sizes = np.bincount(group, sizes.astype(float))
    group_sizes[group_sizes > largest] = 0
    return ((group_sizes > 0) & (np.cumsum(group_sizes) - group_sizes < wanted_bytes))[group]


def _without_copies(drawn: Array, lines: _Lines) -> Array:
    """Less each line that training has too, and each document that it has with other line breaks."""
    held = drawn.copy()
    while True:  # what goes back to training may itself be a copy of something that is held
        places = np.flatnonzero(held)
        in_intact_document = ~np.isin(lines.documents, lines.documents[places])
        trained = np.concatenate([lines.hashes[~held], lines.document_hashes[in_intact_document]])
        trained.sort()
        copies = _is_among(lines.hashes[places], trained) | _is_among(lines.document_hashes[places], trained)
        if not copies.any():
            return held
        held[places[copies]] = False


def _is_among(hashes: Array, ordered: Array) -> Array:
    return np.searchsorted(ordered, hashes, "left") < np.searchsorted(ordered, hashes, "right")


def _select(whole: CachedCorpus, wanted_lines: Array) -> Iterator[Chunk]:
    """A document whose lines are all wanted comes as it is, and any other as its wanted lines."""
    done = 0
    for chunk in whole:
        lines, firsts = chunk.sequences()
        wanted, done = wanted_lines[done : done + lines.size], done + lines.size
        counts = np.diff(offsets_of(wanted.astype(np.int64))[firsts])
        if len(cut := np.flatnonzero((counts > 0) & (counts < np.diff(firsts)))):
            documents, texts = chunk.documents(), lines.documents()
            for number in cut:
                own = slice(firsts[number], firsts[number + 1])
                documents[number] = b"\n".join(compress(texts[own], wanted[own]))
            chunk = Chunk.of(documents)
        yield chunk.select(counts > 0)
