"""From a corpus to a lexicon, and to one stream of its ids."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import NothingToLearnError
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.core.spill import Spool, scratch
from workings.documents.chunk import map_chunks
from workings.documents.training import TrainingText
from workings.structures.positions import tally
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, Units
from workings.words.counting import Tallies, Tally, WordCounts, count_anywhere
from workings.words.splitting import Words

_DROPPED = -1


class Choice(NamedTuple):
    """Which units become entries, and not UNKNOWN: given their falling counts, `keep` says how many.

    The `known` forms become entries whether they occur or not. With `only_known`, `keep` chooses among those.
    """

    keep: Callable[[Array], int] = len
    known: Ragged | None = None
    only_known: bool = False

    @classmethod
    def of_frequent(cls, vocab_size: int | None, min_count: int | None, among: Ragged | None = None) -> "Choice":
        return cls(lambda counts: int((counts[:vocab_size] >= (min_count or 0)).sum()), among, among is not None)


class Indexed(NamedTuple):
    """A corpus as one stream of ids, with the count of each id."""

    lexicon: Lexicon
    stream: Array
    counts: Array


class _Numbered:
    """A corpus's lines under provisional numbers. These start afresh in each stretch whose table has filled up."""

    def __init__(self) -> None:
        self.lines, self.forms = Spool(), Spool()
        self.chunks_per_stretch = [0]

    def add(self, lines: Ragged) -> None:
        self.lines.extend(lines)
        self.chunks_per_stretch[-1] += 1

    def end_stretch(self, forms: Ragged) -> None:
        self.forms.extend(forms)
        self.chunks_per_stretch.append(0)

    def __iter__(self) -> Iterator[tuple[Ragged, Iterator[Ragged]]]:
        """Each stretch's forms by number, and its chunks."""
        chunks = _raggeds(self.lines)
        for forms, size in zip(_raggeds(self.forms), self.chunks_per_stretch, strict=False):
            yield forms, islice(chunks, size)


def _raggeds(spool: Spool) -> Iterator[Ragged]:
    """Each was put by as two arrays: its values, then its offsets."""
    arrays = iter(spool)
    return map(Ragged, arrays, arrays)


def index_corpus(text: TrainingText, units: Units, choice: Choice, threads: int | None) -> Indexed:
    """Ids go by falling count. The text is read once."""
    numbered = _Numbered()
    lexicon, counts = choose_entries(_count_units(text, threads, units, numbered), units, choice)
    stream = scratch(numbered.lines.items + 1, np.int32)
    stream[0] = BOUNDARY
    length = 1
    for forms, chunks in numbered:
        ids = np.where(forms.lengths > 0, lexicon.ids(forms), _DROPPED).astype(np.int32)
        for lines in chunks:
            length = _append(lines, ids, stream, length)
    counts[BOUNDARY] = length - 1 - counts.sum()
    return Indexed(lexicon, stream[:length], counts)


def learn_lexicon(text: TrainingText, units: Units, choice: Choice, threads: int | None) -> tuple[Lexicon, Array]:
    """The lexicon alone, and the count of each id but BOUNDARY."""
    return choose_entries(count_anywhere(text, threads, partial(_count_units, units=units)), units, choice)


def id_streams(text: TrainingText, lexicon: Lexicon) -> Iterator[Array]:
    """`index_corpus`'s stream for a lexicon that is there already, as a whole stream for each chunk."""
    same = np.arange(lexicon.size + UNKNOWN + 1, dtype=np.int32)
    for chunk in text:
        lines = lexicon.encode(chunk.sequences()[0])
        stream = np.full(len(lines.values) + lines.size + 2, BOUNDARY, np.int32)
        yield stream[: _append(lines, same, stream, 1)]


def _count_units(text: TrainingText, threads: int | None, units: Units, numbered: _Numbered | None = None) -> Tally:
    if isinstance(units, Words):
        return _count_words(text, threads, units, numbered)
    tokens = Ragged.of_bytes(units.vocabulary)
    uses = np.zeros(units.vocab_size, np.int64)
    for ids in map_chunks(lambda chunk: units._encode_chunk(chunk.sequences()[0]), text, threads):
        tally(ids.values, uses)
        if numbered:
            numbered.add(ids)
    if numbered:
        numbered.end_stretch(tokens)
    return Tally.merged([Tally(tokens, uses, np.arange(len(uses)))])


def _count_words(text: TrainingText, threads: int | None, units: Words, numbered: _Numbered | None) -> Tally:
    tallies, table = Tallies(), WordCounts()

    def end_stretch() -> Tally:
        words, counts, firsts = table.release()
        forms = units._forms(words)
        if numbered:
            numbered.end_stretch(forms)
        return Tally(forms, counts, firsts)

    before = 0
    for pieces in map_chunks(lambda chunk: units._cut(chunk.sequences()[0]), text, threads):
        if table.is_full():
            tallies.add(end_stretch())
        numbers = table.number(pieces.spans)
        table.count(numbers, before)
        before += len(numbers)
        if numbered:
            numbered.add(Ragged(numbers, pieces.offsets))
    return tallies.total(WordCounts(end_stretch()))


def choose_entries(forms: Tally, units: Units, choice: Choice) -> tuple[Lexicon, Array]:
    """The lexicon of the counted forms, and the count of each id but BOUNDARY."""
    if choice.known is not None:
        places = np.arange(-choice.known.size, 0)
        forms = Tally.merged([Tally(choice.known, np.zeros_like(places), places), forms])
    ranking = forms.ranking()
    ranking = ranking[forms.words.lengths[ranking] > 0]  # a stop word's form is empty
    counts = forms.counts[ranking]
    is_known = forms.firsts[ranking] < 0
    if not counts.any():
        raise NothingToLearnError("no word is left once the corpus is split", "Check the tokeniser and stop words.")
    if choice.only_known:
        is_kept, candidates = np.zeros_like(is_known), np.flatnonzero(is_known)
    else:
        is_kept, candidates = is_known, np.flatnonzero(~is_known)
    is_kept[candidates[: choice.keep(counts[candidates])]] = True
    lexicon = Lexicon(units, forms.words.take_text(ranking[is_kept]))
    if isinstance(units, Words):
        units._check_language(lexicon.entries, counts[is_kept])
    return lexicon, np.append([0, counts[~is_kept].sum()], counts[is_kept])


@kernel
def _append(sequences: Ragged, id_of_raw: Array, stream: Array, length: int) -> int:
    """A line of which no unit is left is no sequence."""
    for row in range(len(sequences.offsets) - 1):
        before = length
        for i in range(sequences.offsets[row], sequences.offsets[row + 1]):
            id = stream[unsigned(length)] = id_of_raw[unsigned(sequences.values[unsigned(i)])]
            length += id != _DROPPED
        stream[length] = BOUNDARY
        length += length > before
    return length
