"""What taggers and parsers share: they take raw text or CoNLL-U, fill in columns, and are judged on a treebank."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, Unpack, overload

from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.jobs import Workers
from workings.core.model import Model
from workings.core.options import picked, settings_from
from workings.core.progress import log
from workings.core.registry import load
from workings.documents.batches import free_name
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.fields import flattened
from workings.documents.formats.conllu import Treebank, TreebankBatch, read_treebank
from workings.documents.frames import frame_records, is_frame, plain_texts
from workings.documents.records import SourceRecord, comment_text
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.treebank import Document, Sentence
from workings.documents.universal_dependencies import with_part
from workings.documents.values import json_value
from workings.explain.results import Figures
from workings.explain.steps import Note, Step
from workings.explain.working import Working
from workings.tagger.settings import EvaluationOptions, PredictionOptions, StreamingOptions, TextOptions
from workings.treebank import scorer
from workings.treebank.explanation import Annotation, Division, as_explained, sentence_working
from workings.treebank.offsets import Locator
from workings.treebank.splitter import Split, Splitter
from workings.treebank.splitter_working import splitter_working

_WORDS_PER_JOB, _MOST_WORDS_EXPLAINED = 2500, 300
_MOST_CHARACTERS_SPLIT = 5000  # in a working, where each letter run, digit run and sign has a decision
Numbered = list[tuple[int, Sentence]]


class Annotator(Model):
    """What a Tagger and a Parser have in common."""

    splitter: Splitter

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns that it predicts."""

    @abstractmethod
    def _annotate(self, sentences: Sequence[Sentence]) -> None:
        """Fill them in, from the forms alone."""

    @abstractmethod
    def _explain_sentence(self, sentence: Sentence) -> Annotation:
        """For one that it has annotated."""

    @overload
    def predict(self, text: str, **options: Unpack[PredictionOptions]) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, text: Sentence, **options: Unpack[PredictionOptions]) -> Sentence: ...
    @overload
    def predict(self, text: Iterable[str], **options: Unpack[PredictionOptions]) -> list[Document]: ...
    @overload
    def predict(self, text: Iterable[Sentence], **options: Unpack[PredictionOptions]) -> list[Sentence]: ...
    def predict(
        self, text: str | Sentence | Iterable[str | Sentence], **options: Unpack[PredictionOptions]
    ) -> Document | Sentence | list[Document] | list[Sentence]:
        """Give a Document for a text, a new Sentence for a Sentence, or a list of them for many.

        Parameters
        ----------
        text
            Many come in a list, a series or a data frame. A missing value is an empty text.

        Examples
        --------
        >>> tagger = wk.Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], algorithm="hmm")
        >>> tagger.predict("dogs bark")[0]["upos"]
        ['NOUN', 'VERB']
        """
        asked = settings_from(PredictionOptions, options)
        abbreviations = read_abbreviations(asked.abbreviations)
        split = self.splitter.chosen(asked.tokenizer, asked.one_sentence_per_line, abbreviations)
        if isinstance(text, str | Sentence):
            return self._answers([text], [{}], split, asked.threads)[0]
        texts = plain_texts(text)
        return self._answers(texts, frame_records(text) if is_frame(text) else [{}] * len(texts), split, asked.threads)

    def predict_corpus(self, data: Data, **options: Unpack[StreamingOptions]) -> Iterator[Document]:
        """Stream what `predict` gives for each document of a corpus. CoNLL-U keeps its words.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        """
        if is_frame(data):  # a Corpus would keep only its texts
            texts, asked = plain_texts(data, options.get("text_field")), settings_from(StreamingOptions, options)
            abbreviations = read_abbreviations(asked.abbreviations)
            split = self.splitter.chosen(asked.tokenizer, asked.one_sentence_per_line, abbreviations)
            return iter(self._answers(texts, frame_records(data), split, asked.threads))
        return as_documents(self._numbered(Corpus.of(data, **picked(Reading, options)), **options))

    def evaluate(self, gold: Treebank, **options: Unpack[EvaluationOptions]) -> Figures:
        """Score its columns on a treebank, as the official scorer of Universal Dependencies does.

        Parameters
        ----------
        gold
            A treebank, as for `train`.
        """
        asked = settings_from(EvaluationOptions, options)
        sentences = read_treebank(with_part(gold, "test"), asked.encoding)
        found = self.predict(sentences.text if asked.raw else sentences, threads=asked.threads)
        figures = scorer.score(sentences, found, self.columns, splitting=asked.raw)
        measures = {"head": "uas"}
        if not any(measures.get(column, column) in figures for column in self.columns):
            raise UsageError(f"the treebank has no {' or '.join(self.columns)}", "Give one that is annotated.")
        return Figures(figures)

    def explain(self, text: str | Sentence, **options: Unpack[TextOptions]) -> Working:
        """Show each decision that `predict` makes.

        Parameters
        ----------
        text
            One text or Sentence.
        """
        result = self.predict(text, **options)
        sentences = list(filter(None, [result] if isinstance(result, Sentence) else result))
        if sum(map(len, sentences)) > _MOST_WORDS_EXPLAINED:
            raise UsageError(f"a working takes up to {_MOST_WORDS_EXPLAINED} words", "Give a shorter text.")
        splitting, divisions = self._explain_split(text, sentences, **options)
        annotations = map(self._explain_sentence, sentences)
        return sentence_working(result, list(map(as_explained, sentences, annotations, divisions)), splitting)

    def _explain_split(
        self, text: str | Sentence, sentences: Sequence[Sentence], **options: Unpack[TextOptions]
    ) -> tuple[list[Step], Sequence[Division | None]]:
        asked, as_given = settings_from(TextOptions, options), [None] * len(sentences)
        if isinstance(text, Sentence) or asked.tokenizer == "whitespace" or not sentences:
            return [], as_given
        if len(text) > _MOST_CHARACTERS_SPLIT:
            return [Note(f"The split is shown for texts of up to {_MOST_CHARACTERS_SPLIT:,} characters.")], as_given
        splitter = self.splitter.with_abbreviations(read_abbreviations(asked.abbreviations))
        return splitter_working(splitter, text, sentences, are_lines=asked.one_sentence_per_line)

    def _numbered(self, corpus: Corpus, **options: Unpack[StreamingOptions]) -> Iterator[Numbered]:
        """Sentences, each with the number of its document. An empty document gives one without words."""
        asked = settings_from(StreamingOptions, options)
        tokenizer, one_sentence_per_line = asked.tokenizer, asked.one_sentence_per_line
        split = self.splitter.chosen(tokenizer, one_sentence_per_line, corpus.abbreviations)
        batches = corpus._batches_with_records(unwrap=tokenizer != "whitespace" and not one_sentence_per_line)

        def sentences() -> Iterator[tuple[int, Sentence]]:
            for batch, records in batches:
                items = batch.sentences if isinstance(batch, TreebankBatch) else batch.texts.texts()
                done = 0
                for place, sentence in _sentences(items, records, split):
                    yield from map(_without_words, records[done:place])
                    yield records[place].number - 1, sentence
                    done = place + 1
                yield from map(_without_words, records[done:])

        return self._annotated(sentences(), asked.threads)

    def _answers(
        self, items: Sequence[str | Sentence], fields: Sequence[Mapping[str, Any]], split: Split, threads: int | None
    ) -> list[Any]:
        answers: list[Any] = [Document() for _ in items]
        texts = (item if isinstance(item, str) else "" for item in items)
        records = [SourceRecord(n, text, own) for n, (text, own) in enumerate(zip(texts, fields, strict=True), 1)]
        for job in self._annotated(_sentences(items, records, split), threads):
            for number, sentence in job:
                if isinstance(items[number], Sentence):
                    answers[number] = sentence
                else:
                    answers[number].append(sentence)
        return answers

    def _annotated(self, sentences: Iterable[tuple[int, Sentence]], threads: int | None) -> Iterator[Numbered]:
        def annotate(job: Numbered) -> Numbered:
            self._annotate([sentence for _, sentence in job if sentence])
            return job

        with Workers(threads) as workers:
            yield from workers.map(annotate, _in_jobs(sentences), at_once=lambda job: len(job) < 2)


def require_length(words: int, limit: int) -> None:
    """Refuse a sentence of more words. The splitter makes none, so it was given whole."""
    if words > limit:
        cause = f"a sentence has {words:,} words, and the limit is {limit:,}"
        raise UsageError(cause, "Give a sentence on each line, or leave out the option that takes a line for one.")


def _sentences(
    items: Sequence[str | Sentence], records: Sequence[SourceRecord], split: Split
) -> Iterator[tuple[int, Sentence]]:
    """Each with the place of its item. Those that are found in a text get its record, and their offsets there."""
    for are_given, group in groupby(enumerate(items), lambda item: isinstance(item[1], Sentence)):
        numbers, parts = zip(*group, strict=True)
        if are_given:
            yield from zip(numbers, map(Sentence.copy, parts), strict=True)
            continue
        if not all(isinstance(text, str) for text in parts):
            cure = "For a list of words, use wk.Sentence.of(words)."
            raise UsageError("this is neither a text nor a Sentence", cure)
        for n, found in groupby(split(parts), itemgetter(0)):
            record = records[numbers[n]]
            locator = Locator(record.text)
            for _, sentence in found:
                sentence.record, sentence.offsets = record, locator.offsets(sentence)
                yield numbers[n], sentence


def _without_words(record: SourceRecord) -> tuple[int, Sentence]:
    return record.number - 1, replace(Sentence.of([]), record=record)


def _in_jobs(sentences: Iterable[tuple[int, Sentence]]) -> Iterator[Numbered]:
    job, words = [], 0
    for numbered in sentences:
        job.append(numbered)
        words += len(numbered[1]) + 1
        if words >= _WORDS_PER_JOB:
            yield job
            job, words = [], 0
    if job:
        yield job


def as_conllu(jobs: Iterable[Numbered]) -> Iterator[str]:
    """With the comments that the format asks for. A sentence without an id gets its document's number and its own."""
    document, place = -1, 0
    for job in jobs:
        for number, sentence in job:
            document, place = number, place + 1 if number == document else 1
            if place == 1 and not sentence.lines:
                id = sentence.record._own_id() if sentence.record else None
                sentence.comments += [] if id in (None, "") else [f"# newdoc id = {comment_text(str(id))}"]
                sentence.comments.append("# newpar")
            sentence._name(f"{document + 1}-{place}")
            if sentence.record:
                sentence.comments += sentence.record._comments
        yield "".join(sentence.conllu(details=True) for _, sentence in job if sentence)


def as_documents(jobs: Iterable[Numbered]) -> Iterator[Document]:
    for _, group in groupby((numbered for job in jobs for numbered in job), lambda numbered: numbered[0]):
        yield Document(sentence for _, sentence in group if sentence)


def as_records(jobs: Iterable[Numbered]) -> Iterator[dict[str, Any]]:
    """Each document's record, with its `sentences` added. That of plain text gets its `text` too."""
    renamed: set[str] = set()
    for _, group in groupby((numbered for job in jobs for numbered in job), itemgetter(0)):
        sentences = [sentence for _, sentence in group]
        record = sentences[0].record
        fields = json_value(record.fields) if record else {}
        if record and record.text and record.text not in flattened(fields).values():
            fields[free_name("text", fields)] = record.text
        name = free_name("sentences", fields)
        if name != "sentences" and name not in renamed:
            renamed.add(name)
            log.warning("The input has a field sentences already, so ours is called %s.", name)
        yield fields | {name: list(filter(None, sentences))}


def lemma_lists(model: PathLike, corpus: Corpus, threads: int | None) -> Iterator[list[str]]:
    """One for each document, from a tagger's or a parser's file."""
    loaded = load(model)
    tagger = getattr(loaded, "tagger", loaded)
    if not isinstance(tagger, Annotator) or "lemma" not in tagger.columns:
        raise UsageError(f"{model} has no lemmatiser", "Train a tagger on a treebank that has lemmas.")
    for document in tagger.predict_corpus(corpus, threads=threads):
        yield [lemma for sentence in document for lemma in sentence["lemma"]]
