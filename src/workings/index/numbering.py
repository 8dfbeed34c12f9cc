"""From chunks whose spellings have numbers of their own to one vocabulary and one stream."""

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.errors import NothingToLearnError
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.spill import Spool, scratch
from workings.index.spelling import BOUNDARY_TAG, TAG_BYTES, Spelled, Spelling, number_dtype
from workings.index.vocabulary import Vocabulary
from workings.structures.positions import tally
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, Lexicon
from workings.words.splitting import Words

_OPENING = BOUNDARY_TAG.to_bytes(TAG_BYTES, "little", signed=True)  # the key of the stream's first BOUNDARY


class Numbering:
    """The usual spellings that occur come first, and the others in the order of their appearance."""

    def __init__(self, spelling: Spelling) -> None:
        self._units, self._usual = spelling.units, spelling.usual
        self._keys = WordTable(Ragged.of_bytes([_OPENING]))
        self._usual_counts = np.zeros(self._usual.size, np.int64)
        self._chunks, self._lengths = Spool(), Spool()
        self._positions = 1

    def add(self, spelled: Spelled) -> None:
        self._chunks.extend([spelled.numbers, self._keys.add(Spans.of_rows(spelled.keys))])
        self._lengths.append(spelled.lengths)
        self._positions += len(spelled.numbers)
        if self._usual.size:
            counts = np.zeros(self._usual.size + spelled.keys.size, np.int64)
            tally(spelled.numbers, counts)
            self._usual_counts += counts[: self._usual.size]

    def finish(self) -> tuple[Vocabulary, Array, Array]:
        """The vocabulary, the stream, and each document's first position, followed by the stream's length."""
        if self._positions == 1:
            raise NothingToLearnError("no word is left once the corpus is split", "Check the tokeniser and stop words.")
        used = np.flatnonzero(self._usual_counts)
        stream, uses = self._stream(used)
        return self._vocabulary(used, uses), stream, offsets_of(self._lengths.joined(np.int64)) + 1

    def _stream(self, used: Array) -> tuple[Array, Array]:
        """Also gives the count of each spelling."""
        uses = np.zeros(len(used) + self._keys.size, np.int64)
        stream = scratch(self._positions, number_dtype(len(uses)))
        stream[0], at = len(used), 1
        of_usual = np.cumsum(self._usual_counts > 0) - 1
        arrays, self._chunks = iter(self._chunks), Spool()
        for numbers, of_keys in zip(arrays, arrays, strict=True):
            _renumber(numbers, np.append(of_usual, of_keys + len(used)), stream[at : at + len(numbers)], uses)
            at += len(numbers)
        return stream, uses

    def _vocabulary(self, used: Array, uses: Array) -> Vocabulary:
        keys = self._keys.words()
        tags = np.append(used, keys.values[keys.offsets[:-1, None] + np.arange(TAG_BYTES)].view("<i4"))
        usual, keyed = self._usual.take(used), _tails(keys, keys.lengths - TAG_BYTES)
        text = padded(usual.values.tobytes() + keyed.values[: keyed.offsets[-1]].tobytes())
        written = Ragged(text, offsets_of(np.append(usual.lengths, keyed.lengths)))
        is_token = tags != BOUNDARY_TAG
        if isinstance(self._units, Words):
            words = _tails(written, np.maximum(tags, 0))
            leads, forms = (
                written.lengths - words.lengths,
                self._units._forms(words.take_text(np.flatnonzero(is_token))),
            )
        else:
            leads, forms = _leading_spaces(written), Ragged.of_bytes(self._units.vocabulary).take_text(tags[is_token])
        entries, ranks = _sorted_distinct(forms)
        entry_of = np.full(written.size, BOUNDARY, np.int32)
        entry_of[is_token] = FIRST_ENTRY + ranks
        counts = np.zeros(FIRST_ENTRY + entries.size, np.int64)
        np.add.at(counts, entry_of, uses)
        return Vocabulary(Lexicon(self._units, entries), written, narrowest(leads), entry_of, counts)


def narrowest(numbers: Array) -> Array:
    """For numbers that are not negative."""
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))


def _tails(rows: Ragged, lengths: Array) -> Ragged:
    """The last so many bytes of each row."""
    cuts = np.stack([rows.offsets[1:] - lengths, rows.offsets[1:]], axis=1).reshape(-1)
    is_kept = np.repeat(np.tile([False, True], rows.size), np.diff(cuts, prepend=0))
    return Ragged(padded(rows.values[: len(is_kept)][is_kept].tobytes()), offsets_of(lengths))


def _leading_spaces(written: Ragged) -> Array:
    """A token that is nothing but white space keeps it."""
    return np.array([len(text) - len(text.lstrip() or text) for text in written.to_bytes()])


def _sorted_distinct(forms: Ragged) -> tuple[Ragged, Array]:
    """The distinct forms in the order of their bytes, and the place of each form among them."""
    table = WordTable()
    numbers = table.add(Spans.of_rows(forms))
    distinct = table.words().to_bytes()
    order = np.array(sorted(range(table.size), key=distinct.__getitem__))
    return table.words().take_text(order), np.argsort(order)[numbers]


@kernel
def _renumber(numbers: Array, spellings: Array, stream: Array, uses: Array) -> None:
    """Write the spelling that each number stands for, and count it."""
    for i in range(len(numbers)):
        spelling = unsigned(spellings[numbers[i]])
        stream[i] = spelling
        uses[spelling] += 1
