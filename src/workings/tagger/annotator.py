"""What taggers and parsers share: they take raw text or CoNLL-U, fill in columns, and are judged on a treebank."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, Unpack, overload

from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.jobs import Workers
from workings.core.model import Model
from workings.core.options import picked, settings_from
from workings.core.registry import load
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.formats.conllu import Treebank, TreebankBatch, read_treebank
from workings.documents.frames import plain_texts
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.treebank import Document, Sentence
from workings.documents.universal_dependencies import with_part
from workings.explain.results import Figures
from workings.explain.steps import Note, Step
from workings.explain.working import Working
from workings.tagger.settings import EvaluationOptions, PredictionOptions, StreamingOptions, TextOptions
from workings.treebank import scorer
from workings.treebank.explanation import Annotation, Division, as_explained, sentence_working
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
            return self._answers([text], split, asked.threads)[0]
        return self._answers(plain_texts(text), split, asked.threads)

    def predict_corpus(self, data: Data, **options: Unpack[StreamingOptions]) -> Iterator[Document]:
        """Stream what `predict` gives for each document of a corpus. CoNLL-U keeps its words.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        """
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
        batches = corpus._for_own_splitter().batches(unwrap=tokenizer != "whitespace" and not one_sentence_per_line)

        def sentences() -> Iterator[tuple[int, Sentence]]:
            first = 0
            for batch in batches:
                items = batch.sentences if isinstance(batch, TreebankBatch) else batch.texts.texts()
                done = first
                for number, sentence in _sentences(items, split, first):
                    yield from ((empty, Sentence.of([])) for empty in range(done, number))
                    yield number, sentence
                    done = number + 1
                first += len(items)
                yield from ((empty, Sentence.of([])) for empty in range(done, first))

        return self._annotated(sentences(), asked.threads)

    def _answers(self, items: Sequence[str | Sentence], split: Split, threads: int | None) -> list[Any]:
        answers: list[Any] = [Document() for _ in items]
        for job in self._annotated(_sentences(items, split, 0), threads):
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


def _sentences(items: Sequence[str | Sentence], split: Split, first: int) -> Iterator[tuple[int, Sentence]]:
    for are_given, group in groupby(enumerate(items, first), lambda item: isinstance(item[1], Sentence)):
        numbers, parts = zip(*group, strict=True)
        if are_given:
            yield from zip(numbers, map(Sentence.copy, parts), strict=True)
            continue
        if not all(isinstance(text, str) for text in parts):
            cure = "For a list of words, use wk.Sentence.of(words)."
            raise UsageError("this is neither a text nor a Sentence", cure)
        yield from ((numbers[n], sentence) for n, sentence in split(parts))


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
                sentence.comments.append("# newpar")
            sentence._name(f"{document + 1}-{place}")
        yield "".join(sentence.conllu() for _, sentence in job if sentence)


def as_documents(jobs: Iterable[Numbered]) -> Iterator[Document]:
    for _, group in groupby((numbered for job in jobs for numbered in job), lambda numbered: numbered[0]):
        yield Document(sentence for _, sentence in group if sentence)


def lemma_lists(model: PathLike, corpus: Corpus, threads: int | None) -> Iterator[list[str]]:
    """One for each document, from a tagger's or a parser's file."""
    loaded = load(model)
    tagger = getattr(loaded, "tagger", loaded)
    if not isinstance(tagger, Annotator) or "lemma" not in tagger.columns:
        raise UsageError(f"{model} has no lemmatiser", "Train a tagger on a treebank that has lemmas.")
    for document in tagger.predict_corpus(corpus, threads=threads):
        yield [lemma for sentence in document for lemma in sentence["lemma"]]
