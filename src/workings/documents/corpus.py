"""The one reader of corpora, for every family."""

import copy
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import IO, Unpack

from workings.core.arguments import checks_constructor
from workings.core.errors import FormatError, UsageError
from workings.core.files import PathLike
from workings.core.options import Settings, settled
from workings.core.progress import log, progress
from workings.core.sizes import counted, parse_size
from workings.documents.bad_records import BadRecords
from workings.documents.batches import Batch, WrappedBatch, in_batches, source_records
from workings.documents.chunk import Chunk, as_bytes, in_chunks
from workings.documents.fields import names_a_field
from workings.documents.file_kinds import refuse_foreign
from workings.documents.formats.conllu import opens_conllu, read_column
from workings.documents.formats.delimited_reader import opens_csv, opens_tsv, read_delimited
from workings.documents.formats.json_reader import opens_json, read_json
from workings.documents.formats.parquet_reader import partition_of, read_parquet
from workings.documents.frames import each_text, is_frame, plain_texts
from workings.documents.lines import TextFile, check_encoding
from workings.documents.records import SourceRecord
from workings.documents.request import Request
from workings.documents.sentences.abbreviations import StopLexicon, read_abbreviations
from workings.documents.sentences.batches import by_sentence, with_opening
from workings.documents.sentences.line_breaks import is_wrapped_note
from workings.documents.settings import Reading as Reading
from workings.documents.sources import Source, find_sources
from workings.documents.wrapping import SAMPLE_BYTES, Wrapping, paragraphs
from workings.documents.written import Written, WrittenLines

FORMATS = {
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".conllu": "conllu",
    ".xlsx": "xlsx",
}
_SNIFFED_BYTES = 1 << 16


@checks_constructor
class Corpus:
    """Documents from files, folders, globs, URLs, standard input (`-`) and iterables of texts.

    Parameters
    ----------
    *sources
        A str is always a name; texts come in a list or any other iterable.

    Examples
    --------
    >>> list(wk.Corpus(["It rains. We stay in."], unit="sentence"))
    ['It rains.', 'We stay in.']
    """

    def __init__(
        self, *sources: PathLike | Iterable[str] | Iterable[os.PathLike[str]], **reading: Unpack[Reading]
    ) -> None:
        asked = Settings(**settled(Reading, reading))
        check_encoding(asked.encoding)
        self.parts = [part for source in sources for part in _parts(source, asked.text_field)]
        for part in self.parts:
            if isinstance(part, Source) and not asked.input_format:
                part.require_readable()
        self.unit: str | None = asked.unit
        self.encoding: str = asked.encoding
        self.text_field: str | None = asked.text_field
        self.input_format: str | None = asked.input_format
        self.sheet: str | None = asked.sheet
        self.header: bool | None = asked.header
        self.on_error: str = asked.on_error
        self.abbreviations = read_abbreviations(asked.abbreviations)
        has_word_file = isinstance(asked.abbreviations, str | os.PathLike)
        self._word_files = find_sources(asked.abbreviations) if has_word_file else []
        self.limit = None if asked.limit is None else parse_size(asked.limit)
        self.expects_fields = False  # a reader of labels does, and so takes more files for tables
        self.text_field_is_learned = False  # it is a model's and not the user's, so the file may yet be plain text
        self.expects_sentences = False  # a model that finds them itself does
        self.numbers_lines = False  # an index does, and so needs documents of several lines as they were written
        # For a family's own format. It gives None for a file that is in another.
        self.own_reader: Callable[[TextFile, Request], Iterator[Batch] | None] | None = None
        self.is_shard = False  # its output lies in folders like its own, which then need no columns
        self.earlier_wrapping: Wrapping | None = None  # that of the files before these, which short ones may share

    @classmethod
    def of(cls, data: "Data", **reading: Unpack[Reading]) -> "Corpus":
        """Give the corpus that a function's `data` stands for.

        Parameters
        ----------
        data
            A source, as for `Corpus`; or a Corpus, which is given back.
        **reading
            The options of `Corpus`, unless `data` is one already.
        """
        if not isinstance(data, Corpus):
            return cls(data, **reading)
        if reading:
            raise UsageError(f"{', '.join(reading)} cannot be changed on a Corpus", "Give it to Corpus(...) instead.")
        return data

    @property
    def files(self) -> list[str]:
        """Those on this machine, which no output may replace."""
        parts = [*self.parts, *self._word_files]
        return [file for part in parts if isinstance(part, Source) and (file := part.file_on_disk)]

    @property
    def name(self) -> str:
        """What messages call it."""
        names = [part.name if isinstance(part, Source) else "the texts given" for part in self.parts]
        return f"{names[0]} and {len(names) - 1:,} more" if len(names) > 1 else "".join(names)

    def __iter__(self) -> Iterator[str]:
        for chunk in self.chunks():
            yield from chunk.texts()

    def chunks(self, *, unwrap: bool = False) -> Iterator[Chunk]:
        """Stream every document in order, the empty ones too, about a megabyte at a time.

        Parameters
        ----------
        unwrap
            Join the lines of hard-wrapped text. That changes the texts, and never their number.
        """
        return (batch.unwrapped() if unwrap else batch.texts for batch in self.batches(whole=False))

    def batches(
        self, task: str | None = None, *, whole: bool = True, again: bool = False, unwrap: bool = False
    ) -> Iterator[Batch]:
        """Stream the documents with their records, so that a writer can copy them.

        Parameters
        ----------
        task
            The name under which progress is shown. By default none is.
        whole
            Read all of each record, and not only its text.
        again
            An earlier pass has reported the bad records, so this one does not.
        unwrap
            As for `chunks`.
        """
        self._refuse_limit()
        reader = _Reader(self, BadRecords(skip=self.on_error == "skip", is_silent=again), unwrap, whole)
        return (batch for _, batch in self._in_units(reader, task))

    def _batches_to_split(self, lexicon: StopLexicon) -> Iterator[tuple[Batch, StopLexicon]]:
        """Documents as they were written, each batch with the lexicon and what its file's opening adds to that."""
        self._refuse_limit()
        reader = _Reader(self, BadRecords(skip=self.on_error == "skip"), keeps_paragraphs=True)
        for _, batches in self._by_part(reader, None):
            # Lines that are asked for as lines are answered as they arrive.
            yield from zip(batches, repeat(lexicon)) if self.unit == "line" else with_opening(batches, lexicon)

    def _for_own_splitter(self) -> "Corpus":
        """For a model that finds sentences itself, and takes the abbreviations over."""
        if self.unit == "sentence":
            cure = "Leave --unit out. If each line is a sentence already, give --one-sentence-per-line."
            raise UsageError("this model finds the sentences itself", cure)
        twin = self._uncut()
        twin.expects_sentences = True
        return twin

    def _batches_with_records(self, *, unwrap: bool) -> Iterator[tuple[Batch, list[SourceRecord]]]:
        """For a model that finds sentences itself: each batch, with its documents as the user has them."""
        twin, number = self._for_own_splitter(), 1
        self._refuse_limit()
        reader = _Reader(twin, BadRecords(skip=self.on_error == "skip"), unwrap, whole=True)
        for place, batches in twin._by_part(reader, None):
            part, first = self.parts[place], number
            file = part.name if isinstance(part, Source) and len(self.parts) > 1 else None
            for batch in batches:
                line = number - first + 1 if isinstance(part, Source) else None
                yield batch, source_records(batch, number, file, line)
                number += batch.texts.size

    def _uncut(self) -> "Corpus":
        """The same corpus with its documents whole, for a caller that splits their sentences."""
        twin = copy.copy(self)
        twin.unit, twin.abbreviations = None if self.unit == "sentence" else self.unit, []
        return twin

    def _chunks_by_part(self, *, unwrap: bool, task: str | None = None) -> Iterator[tuple[int, Chunk]]:
        """Each chunk, with the place of its file in `parts`. With a `task`, progress is shown under that name."""
        reader = _Reader(self, BadRecords(skip=self.on_error == "skip"), unwrap=unwrap)
        return ((place, batch.texts) for place, batch in self._in_units(reader, task))

    def _batches_by_part(self, *, unwrap: bool, task: str) -> Iterator[tuple[int, Batch]]:
        """The same documents as `_chunks_by_part`, with all of their records."""
        return self._in_units(_Reader(self, BadRecords(skip=self.on_error == "skip"), unwrap, whole=True), task)

    def _with_parts(self, parts: list[Source | Iterable[str]], *, unit: str | None = None) -> "Corpus":
        """Other sources, read in the same way."""
        twin = copy.copy(self)
        twin.parts, twin.unit = parts, unit or self.unit
        return twin

    def _shards(self) -> list["Corpus"]:
        """Each file as a corpus that another process, in another folder, can read."""
        if self.limit is not None:
            raise UsageError("a sample cannot be drawn file by file", "Leave --limit out, or work on one machine.")
        if not all(isinstance(part, Source) and (part.is_url or part.size is not None) for part in self.parts):
            raise UsageError("a pipe or a list of texts cannot be read file by file", "Give files, folders or URLs.")
        shards = [self._with_parts([part.absolute()]) for part in self.parts if isinstance(part, Source)]
        for shard in shards:
            shard.is_shard = True
        return shards

    def _own_wrapping(self) -> Wrapping | None:
        """What the opening of the first file shows."""
        reader = _Reader(self, BadRecords(skip=True, is_silent=True), unwrap=True)
        next(self._read(reader, None), None)
        return reader.wrapping

    @contextmanager
    def _rereadable(self) -> Iterator["Corpus"]:
        """The same corpus, with what can be read only once put by in temporary files."""
        with tempfile.TemporaryDirectory() as folder:
            parts = enumerate(self.parts)
            yield self._with_parts(
                [p.copied(Path(folder, str(n))) if isinstance(p, Source) else list(p) for n, p in parts]
            )

    def _refuse_limit(self) -> None:
        if self.limit is not None:
            raise UsageError("a limit applies to training and evaluation only", "Leave it out: here all is answered.")

    def _in_units(self, reader: "_Reader", task: str | None) -> Iterator[tuple[int, Batch]]:
        if self.unit == "sentence":
            return self._sentences(replace(reader, unwrap=True), task)
        if self.abbreviations:
            raise UsageError("abbreviations serve only to split sentences", "Add --unit sentence, or leave them out.")
        return self._read(reader, task)

    def _sentences(self, reader: "_Reader", task: str | None) -> Iterator[tuple[int, Batch]]:
        given = StopLexicon().with_given(self.abbreviations)
        for place, batches in self._by_part(reader, task):
            for batch, lexicon in with_opening(batches, given):
                if batch.format == "conllu":
                    yield place, batch
                elif reader.whole and batch.format != "text" and not self.numbers_lines:
                    cure = "Leave --unit out, or first write the sentences with `workings corpus sentences`."
                    raise UsageError("a record is passed on whole, so it cannot be cut into sentences", cure)
                else:
                    yield place, by_sentence(batch, lexicon)

    def _by_part(self, reader: "_Reader", task: str | None) -> Iterator[tuple[int, Iterator[Batch]]]:
        for place, numbered in groupby(self._read(reader, task), itemgetter(0)):
            yield place, (batch for _, batch in numbered)

    def _read(self, reader: "_Reader", task: str | None) -> Iterator[tuple[int, Batch]]:
        sizes = [part.size if isinstance(part, Source) else None for part in self.parts]
        total = None if None in sizes else sum(filter(None, sizes))
        with progress(task, total) if task else nullcontext(lambda amount: None) as advance:
            for place, part in enumerate(self.parts):
                if not isinstance(part, Source):
                    texts = map(as_bytes, each_text(part, self.text_field))
                    yield from ((place, Batch(chunk)) for chunk in in_chunks(texts))
                    continue
                input_format, done = self.input_format or FORMATS.get(part.suffix), 0
                with part.open(seekable=input_format == "parquet") as (stream, raw):
                    for batch in reader.read(stream, part.name, input_format):
                        if total:
                            advance(-done + (done := raw.tell()))
                        yield place, batch
        if reader.bad.count:
            log.warning("Skipped %s in all.", counted(reader.bad.count, "bad record"))


Data = Corpus | PathLike | Iterable[str] | Iterable[os.PathLike[str]]


@dataclass
class _Reader:
    """One pass over the files of a corpus."""

    corpus: Corpus
    bad: BadRecords
    unwrap: bool = False
    whole: bool = False
    keeps_paragraphs: bool = False  # those of hard-wrapped text, as they were written
    wrapping: Wrapping | None = None
    said: set[str] = field(default_factory=set)

    def read(self, stream: IO[bytes], source: str, named_format: str | None) -> Iterator[Batch]:
        corpus = self.corpus
        request = Request(source, self.bad, corpus.text_field, corpus.header, self.whole, self.said)
        if named_format == "parquet":
            return read_parquet(stream, {} if corpus.is_shard else partition_of(source), request)
        if named_format == "xlsx":
            from workings.documents.formats.workbook_reader import read_workbook

            return read_workbook(stream, corpus.sheet, request)
        file = TextFile(stream, source, corpus.encoding)
        if corpus.own_reader and not corpus.input_format and (batches := corpus.own_reader(file, request)):
            return batches
        match corpus.input_format or self._format_of(file, named_format, request):
            case "jsonl":
                return read_json(file, request)
            case "csv" | "tsv" as table:
                return read_delimited(file, table, request)
            case "conllu":
                return read_column(file, request)
        return self._plain_text(file)

    def _format_of(self, file: TextFile, named_format: str | None, request: Request) -> str:
        """Any format can be saved as .txt, and a pipe has no name at all."""
        if named_format not in (None, "text"):
            return named_format
        opening = file.opening(_SNIFFED_BYTES, wait=False)
        if named_format is None and opening.startswith(("PK\x03\x04", "PAR1")):
            cure = "For a workbook or Parquet, give --input-format xlsx or parquet. Unpack any other archive first."
            raise FormatError(file.source, "it is not text, and has no name that shows its format", cure)
        refuse_foreign(file.source, opening.encode())  # until now, a pipe or a URL could be judged only by its name
        if opens_conllu(opening):
            return "conllu"
        if named_format is None and opens_json(opening):
            request.say("it is read as JSON (--input-format text reads it as it stands)")
            return "jsonl"
        has_text_field = bool(request.text_field)
        if self.corpus.text_field_is_learned:
            has_text_field = names_a_field(opening, request.text_field)
        if named_format is None and has_text_field:
            return "csv"
        # Excel's "Unicode text" is UTF-16 with a mark, and has tabs between its cells.
        is_unicode_text = file.style.encoding.startswith("utf-16") and not self.corpus.encoding.lower().endswith("16")
        expects_table = is_unicode_text or self.corpus.expects_fields or has_text_field or bool(request.header)
        may_be_table = self.corpus.unit in (None, "sentence")
        if may_be_table and opens_tsv(opening, needs_header=not expects_table):
            request.say("it is read as a table (--input-format text reads it as it stands)")
            return "tsv"
        if may_be_table and opens_csv(opening):
            request.say("it is read as a table (--input-format text reads it as it stands)")
            return "csv"
        return "text"

    def _finds_sentences(self) -> bool:
        return self.keeps_paragraphs or self.corpus.unit == "sentence" or self.corpus.expects_sentences

    def _plain_text(self, file: TextFile) -> Iterator[Batch]:
        unit, wrapping, earlier, is_note = self.corpus.unit, None, None, False
        if unit != "line" and (unit or self.unwrap or self.keeps_paragraphs):
            text, earlier = file.opening(SAMPLE_BYTES), self.wrapping or self.corpus.earlier_wrapping
            wrapping = Wrapping.detect(text) or (earlier if earlier and earlier.explains(text) else None)
            self.wrapping = wrapping or earlier
            is_note = self._finds_sentences() and not wrapping and is_wrapped_note(text)
        if (is_note or (wrapping and self.keeps_paragraphs)) and unit in (None, "sentence"):
            if not (earlier or self.bad.is_silent or "wrapped" in self.said):
                self.said.add("wrapped")
                log.warning(
                    "%s is hard-wrapped, so a document is a paragraph (--unit line keeps the lines).", file.source
                )
            unit = "paragraph"
        kept = WrittenLines(file, self.bad) if self.corpus.expects_sentences or self.corpus.numbers_lines else None
        lines = kept.lines() if kept else file.checked_lines(self.bad)
        documents: Iterable[str]
        if wrapping and self.unwrap:
            if not (earlier or self.bad.is_silent):
                notice = "%s is hard-wrapped, so its paragraphs are unwrapped (--unit line keeps the lines)."
                log.warning(notice, file.source)
            documents, wrapping = wrapping.undo(lines), None
        elif unit == "paragraph":
            documents = map("\n".join, paragraphs(lines))
        elif unit == "file":
            documents = lines
        else:
            yield from (Batch(chunk, style=file.style, unread=unread) for chunk, unread in file.chunks(self.bad))
            return
        documents = ["\n".join(documents)] if unit == "file" else documents
        for chunk, taken in in_batches(documents, lambda text: b"" if file.fault(text) else text.encode()):
            unread = {place: text for place, text in enumerate(taken) if file.fault(text)}
            written: list[Written] = []
            if kept:
                written = [kept.claim_all()] if unit == "file" else list(map(kept.claim, taken))
            if wrapping:
                yield WrappedBatch(chunk, wrapping, style=file.style, unread=unread, written=written)
            elif chunk.size:
                yield Batch(chunk, style=file.style, unread=unread, written=written)


def _parts(
    source: PathLike | Iterable[str] | Iterable[os.PathLike[str]], text_field: str | None
) -> list[Source | Iterable[str]]:
    if isinstance(source, str | os.PathLike):
        return [*find_sources(source)]
    if is_frame(source):
        return [plain_texts(source, text_field)]
    if isinstance(source, dict | bytes) or not isinstance(source, Iterable):
        raise UsageError(
            f"a {type(source).__name__} is not a corpus", "Give a path, an iterable of texts, or a data frame."
        )
    if isinstance(source, list | tuple) and source:
        if all(isinstance(item, os.PathLike) for item in source):
            return [found for path in source for found in find_sources(path)]
        if all(isinstance(item, str) and Path(item).suffix and os.path.isfile(item) for item in source):  # noqa: PTH113
            raise UsageError("a list of str is a list of texts, but these are file names", "Use Corpus(*names).")
    return [source]  # type: ignore[list-item]
