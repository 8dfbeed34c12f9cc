"""Reading ARPA files. Words are bytes between ASCII white space, as they are to KenLM."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import FormatError
from workings.core.jobs import Workers
from workings.core.progress import log, progress
from workings.documents.lines import line_blocks
from workings.documents.sources import Source
from workings.lm.algorithms.base import Markers
from workings.lm.algorithms.listed import Arpa
from workings.lm.formats import arpa_preamble, irstlm
from workings.lm.formats.arpa_entries import Entries, count_lines, parse
from workings.lm.formats.arpa_histories import HistoryTable, spelling_hashes
from workings.lm.formats.arpa_sorting import SectionSorter
from workings.lm.settings import MAX_ORDER
from workings.lm.trie import UNSEEN
from workings.lm.trie_builder import TrieBuilder
from workings.structures.wordtable import ABSENT, Spans, WordTable
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN, Lexicon
from workings.tokenizer.spelling import readable

_START = -2  # `<s>` until it is known to open its n-gram
_MARKERS = {b"</s>": BOUNDARY, b"<s>": _START, b"<unk>": UNKNOWN, b"<UNK>": UNKNOWN}
_MISSING_UNKNOWN = -100  # what KenLM gives `<unk>` when a file lacks it
_BLANK = (np.nan, 0)
_HEADING = re.compile(rb"[ \t]*\\(?:(data)\\|(end)\\|(\d{1,9})-grams:)[ \t\r]*\n", re.IGNORECASE)
_PREAMBLE, _HEADER, _END = -1, 0, -2
_WHOLE = "Check that the file is whole."


class _Block(NamedTuple):
    """Whole lines from one section, whose number is the order of its n-grams."""

    section: int
    text: bytes
    first_line: int


class _Ngrams(NamedTuple):
    """Of a block's `lines` entries: those whose history the trie has, and the others as columns of word ids."""

    lines: int
    keys: Array
    values: Array
    orphans: Array
    orphan_values: Array


def read(path: Path, threads: int | None = None) -> tuple[Lexicon, Arpa]:
    """The vocabulary, with the splitter that the file records or else `whitespace`, and the model."""
    source = Source(str(path))
    with source.open() as (stream, raw), Workers(threads) as workers, progress("Reading ARPA", source.size) as advance:
        reader, done = _Reader(source.name, workers), 0

        def blocks() -> Iterator[bytes]:
            nonlocal done
            for block in line_blocks(stream, source.name):
                position = raw.tell() if source.size else 0
                advance(position - done)
                done = position
                yield block

        for section, parts in groupby(_sections(blocks()), lambda block: block.section):
            if section == _END:
                return reader.finish()
            reader.take(section, parts)
    if not reader.sizes:
        raise FormatError(path, "it has no line \\data\\ with n-gram counts below", "Check that it is an ARPA file.")
    raise FormatError(path, "it is cut off before \\end\\", _WHOLE)


def _sections(blocks: Iterable[bytes]) -> Iterator[_Block]:
    section, line = _PREAMBLE, 1
    for text in blocks:
        start = at = 0
        while at < len(text):
            slash = text.find(b"\\", at)
            if slash < 0:
                opening = at = len(text)
            else:
                opening = text.rfind(b"\n", 0, slash) + 1
                at = text.index(b"\n", slash) + 1
            heading = _HEADING.match(text, opening)
            if heading and section == _PREAMBLE and _section_of(heading) != _HEADER:
                heading = None  # the CMU toolkit's preamble describes the format, headings and all
            if heading or at == len(text):
                yield _Block(section, text[start : opening if heading else at], line)
                line += count_lines(np.frombuffer(text, np.uint8)[start:at])
                start = at
            if heading:
                section = _section_of(heading)
                yield _Block(section, b"", line)


def _section_of(heading: re.Match[bytes]) -> int:
    data, end, order = heading.groups()
    if data:
        return _HEADER
    return _END if end else int(order)


class _Reader:
    def __init__(self, source: str, workers: Workers) -> None:
        self._source, self._workers = source, workers
        self.sizes: list[int] = []
        self._builder: TrieBuilder | None = None
        self._table = WordTable()
        self._ids = np.zeros(0, np.int32)
        self._hashes = np.zeros(0, np.int64)
        self._last_section = _PREAMBLE
        self._record = b""

    def take(self, section: int, blocks: Iterator[_Block]) -> None:
        if section == _PREAMBLE:
            opening = next(blocks).text
            irstlm.refuse(self._source, opening)
            self._record = arpa_preamble.record_in(chain([opening], (block.text for block in blocks)))
            return
        if section != self._last_section + 1 or section > len(self.sizes):
            cure = "The sections must be \\data\\, each order that it counts from 1 up, and \\end\\."
            raise FormatError(self._source, "this section is out of place", cure, next(blocks).first_line - 1)
        self._last_section = section
        if section == _HEADER:
            self._take_header(blocks)
        elif section == 1:
            self._take_unigrams(blocks)
        else:
            self._take_ngrams(section, blocks)

    def finish(self) -> tuple[Lexicon, Arpa]:
        if self._builder is None or any(self.sizes[self._last_section :]):
            raise FormatError(self._source, f"it has no section of {max(self._last_section, 0) + 1}-grams", _WHOLE)
        trie, values = self._builder.trie, self._builder.values
        markers = Markers(end=BOUNDARY in self._ids)
        if not markers.end:
            log.warning("%s has no </s>, so the ends of lines are not predicted.", self._source)
        logs = [np.ascontiguousarray(rows[:, 0]) for rows in values]
        backoffs = [np.ascontiguousarray(rows[:, 1]) for rows in values[:-1]]
        entries = self._table.words().take_text(np.flatnonzero(self._ids >= FIRST_ENTRY))
        return arpa_preamble.lexicon_of(entries, self._record, self._source), Arpa(trie, markers, logs, backoffs)

    def _take_header(self, blocks: Iterable[_Block]) -> None:
        for block in blocks:
            for number, line in enumerate(block.text.split(b"\n"), block.first_line):
                match = re.fullmatch(rb"\s*ngram\s+(\d{1,9})\s*=\s*(\d{1,18})\s*", line, re.IGNORECASE)
                if match and int(match[1]) == len(self.sizes) + 1 <= MAX_ORDER:
                    self.sizes.append(int(match[2]))
                elif line.strip():
                    cure = f"Write ngram {len(self.sizes) + 1}=COUNT. The highest order is {MAX_ORDER}."
                    raise FormatError(self._source, f"{readable(line[:40])!r} is not the next count", cure, number)

    def _take_unigrams(self, blocks: Iterable[_Block]) -> None:
        parts = []
        for entries in map(partial(self._parse, 1), blocks):
            known, numbers = self._table.size, self._table.add(entries.words())
            if len(repeats := np.flatnonzero(numbers != np.arange(known, known + len(numbers)))):
                raise self._listed_twice([numbers[repeats[0]]])
            parts.append(entries.values)
        listed = np.concatenate(parts)
        self._check_size(1, len(listed))
        places = self._table.find(Spans.of_rows(Ragged.of_bytes(list(_MARKERS))))
        is_word = ~np.isin(np.arange(len(listed)), places)
        self._ids = (np.cumsum(is_word) + FIRST_ENTRY - 1).astype(np.int32)
        values = np.concatenate([np.array([_BLANK, (_MISSING_UNKNOWN, 0)], np.float32), listed[is_word]])
        # One node stands for both ends of a line: its probability is `</s>`'s, and its back-off `<s>`'s.
        cells = {BOUNDARY: np.s_[BOUNDARY, :1], _START: np.s_[BOUNDARY, 1:], UNKNOWN: np.s_[UNKNOWN, :]}
        for id, place in zip(_MARKERS.values(), places, strict=True):
            if place != ABSENT:
                self._ids[place], values[cells[id]] = id, listed[place, cells[id][1]]
        self._builder = TrieBuilder(values, _BLANK)
        self._hashes = self._hashes_by_id(len(values))
        self._ids = np.append(self._ids, np.int32(UNSEEN))  # the id of the number ABSENT

    def _hashes_by_id(self, size: int) -> Array:
        """Those of the words that a history can hold, which are all but `</s>`."""
        hashes, in_histories = np.zeros(size, np.int64), self._ids != BOUNDARY
        ids = np.maximum(self._ids[in_histories], BOUNDARY)
        hashes[ids] = spelling_hashes(Spans.of_rows(self._table.words()))[in_histories]
        return hashes

    def _take_ngrams(self, order: int, blocks: Iterable[_Block]) -> None:
        assert self._builder
        histories = HistoryTable(self._builder.trie, self._hashes, self._workers)
        sorter = SectionSorter(self._builder.trie.size(order - 1), self.sizes[order - 1])
        lines, orphans, orphan_values = 0, [], []
        for ngrams in self._workers.map(partial(self._index, order, histories), blocks):
            lines += ngrams.lines
            sorter.add(ngrams.keys, ngrams.values)
            orphans.append(ngrams.orphans)
            orphan_values.append(ngrams.orphan_values)
        del histories
        self._check_size(order, lines)
        columns = 2 if order < len(self.sizes) else 1
        level, repeat = sorter.finish(columns, self._workers)
        del sorter
        self._builder.append(*level)
        if repeat is None:
            twice = self._builder.insert(np.hstack(orphans), np.vstack(orphan_values)[:, :columns])
        else:
            twice = self._builder.trie.spell(order, np.array([repeat]))[:, 0]
        if twice is not None:
            raise self._listed_twice(int(np.argmax(self._ids == id)) for id in twice)

    def _index(self, order: int, histories: HistoryTable, block: _Block) -> _Ngrams:
        """Only an entry's last word is looked up, unless its history is not found or that word is amiss."""
        assert self._builder
        entries = self._parse(order, block)
        words, values = self._ids.take(self._table.find(entries.last_words())), entries.values
        values[words == BOUNDARY, 1] = 0
        keys = histories.find(entries) << 32 | words
        doubtful = np.flatnonzero(keys < 0)  # either half can make it so
        if not len(doubtful):
            return _Ngrams(len(keys), keys, values, np.zeros((order, 0), np.int32), np.zeros((0, 2), np.float32))
        grams = self._word_ids(entries.words(doubtful), block).reshape(-1, order).T
        # No line has `<s>` but at its start, or anything after `</s>`, so such n-grams can never apply.
        applies = (grams[1:] != _START).all(axis=0) & (grams[:-1] != BOUNDARY).all(axis=0)
        grams, doubtful = np.maximum(grams[:, applies], BOUNDARY), doubtful[applies]
        keys[doubtful] = self._builder.keys(grams)
        is_placed, is_orphan = keys >= 0, keys[doubtful] < 0
        placed_values = values.compress(is_placed, axis=0)
        return _Ngrams(len(keys), keys[is_placed], placed_values, grams[:, is_orphan], values[doubtful[is_orphan]])

    def _word_ids(self, words: Spans, block: _Block) -> Array:
        numbers = self._table.find(words)
        if len(absent := np.flatnonzero(numbers == ABSENT)):
            start, end = words.starts[absent[0]], words.ends[absent[0]]
            cause = f"{readable(block.text[start:end][:40])!r} is not a unigram"
            line = block.text.count(b"\n", 0, start)
            raise FormatError(self._source, cause, "List every word under \\1-grams:.", block.first_line + line)
        return self._ids[numbers]

    def _parse(self, order: int, block: _Block) -> Entries:
        entries, bad_at = parse(block.text, order)
        if bad_at is not None:
            line = block.text.count(b"\n", 0, bad_at)
            cause = f"{readable(block.text[bad_at:][:60].splitlines()[0])!r} is not an entry for a {order}-gram"
            cure = f"Write a log10 probability of at most 0, {order} words, and a back-off weight or nothing."
            raise FormatError(self._source, cause, cure, block.first_line + line)
        return entries

    def _check_size(self, order: int, found: int) -> None:
        if found != self.sizes[order - 1]:
            cause = f"the header counts {self.sizes[order - 1]:,} {order}-grams, and the file has {found:,}"
            raise FormatError(self._source, cause, _WHOLE)

    def _listed_twice(self, numbers: Iterable[int]) -> FormatError:
        ngram = b" ".join(self._table.words().row(number).tobytes() for number in numbers)
        return FormatError(self._source, f"{readable(ngram)!r} is listed twice", "Keep one of the entries.")
