"""What taggers and parsers share: they take raw text or CoNLL-U, fill in columns, and are judged on a treebank."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import compress
from typing import Any, Unpack, overload

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.jobs import Workers
from workings.core.model import Model
from workings.core.options import Settings, picked, settings_from
from workings.core.progress import Advance, log, progress
from workings.core.registry import load
from workings.core.sizes import counted
from workings.documents.bad_records import Fault
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.formats.conllu import Treebank, read_if_tagged, read_treebank
from workings.documents.frames import frame_records, is_frame, plain_texts
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.treebank import BLANK, Document, Sentence
from workings.documents.universal_dependencies import with_part
from workings.explain.results import Figures
from workings.explain.steps import Note, Step
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness
from workings.tagger.answers import Numbered, as_documents
from workings.tagger.doubts import combined, least_sure, likely_errors
from workings.tagger.evidence import GoldWords
from workings.tagger.settings import (
    AnnotationOptions,
    CorpusAnnotationOptions,
    EvaluationOptions,
    ReviewOptions,
    SplittingOptions,
    TextOptions,
)
from workings.tagger.training import facts, folds_of
from workings.treebank import scorer
from workings.treebank.confidence import Calibration, Evidence, is_annotated, sample_to_fit
from workings.treebank.explanation import MOST_IN_FULL, Annotation, Division, as_explained, sentence_working
from workings.treebank.located import records_of, sentences_in, sentences_of, with_empty_ones
from workings.treebank.patterns import Patterns
from workings.treebank.review import DoubtfulSentence, Review
from workings.treebank.seen import Seen
from workings.treebank.splitter import Split, Splitter
from workings.treebank.splitter_working import splitter_working
from workings.treebank.tagset import Text

_WORDS_PER_JOB, _MOST_WORDS_EXPLAINED = 2500, 300
_WORDS_PER_LONE_JOB = 10_000  # with no threads to share among, each table can stay in the cache for longer
_MOST_CHARACTERS_SPLIT = 5000  # in a working, where each letter run, digit run and sign has a decision
_LEAST_SHARE_SEEN = 0.1  # any two treebanks share some short sentences
Fill = Callable[[Sequence[Sentence]], None]
Weigh = Callable[[Sequence[Sentence]], dict[str, Evidence]]


class Annotator(Model):
    """What a Tagger and a Parser have in common."""

    splitter: Splitter
    _calibration = Calibration({})
    _seen: Seen | None = None  # models of format 1 do not say

    @property
    @abstractmethod
    def columns(self) -> list[str]:
        """The columns that it predicts."""

    @property
    @abstractmethod
    def _tagger(self) -> Any:
        """The Tagger that gives its tags."""

    @abstractmethod
    def _annotate(self, sentences: Sequence[Sentence]) -> None:
        """Fill them in, from the forms alone."""

    @property
    @abstractmethod
    def _reviewed(self) -> Sequence[str]:
        """The columns that `review` looks at."""

    @abstractmethod
    def _weigh(self, sentences: Sequence[Sentence]) -> dict[str, Evidence]:
        """Annotate them, and give the evidence on each column but the lemma."""

    @abstractmethod
    def _learner(self, sentences: Sequence[Sentence]) -> Callable[[Array, Advance], Weigh]:
        """A function that trains a model like this one on the wanted sentences of a treebank."""

    def _fitted(self, treebank: Sequence[Sentence]) -> Sequence[Sentence]:
        """A treebank, checked and ready to be compared with its answers."""
        return treebank

    @abstractmethod
    def _explain_sentence(self, sentence: Sentence) -> Annotation:
        """For one that it has annotated."""

    @overload
    def predict(self, text: str, **options: Unpack[AnnotationOptions]) -> Document: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, text: Sentence, **options: Unpack[AnnotationOptions]) -> Sentence: ...
    @overload
    def predict(self, text: Iterable[str], **options: Unpack[AnnotationOptions]) -> list[Document]: ...
    @overload
    def predict(self, text: Iterable[Sentence], **options: Unpack[AnnotationOptions]) -> list[Sentence]: ...
    def predict(
        self, text: str | Sentence | Iterable[str | Sentence], **options: Unpack[AnnotationOptions]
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
        asked = settings_from(AnnotationOptions, options)
        abbreviations = read_abbreviations(asked.abbreviations)
        split = self.splitter.chosen(asked.tokenizer, asked.one_sentence_per_line, abbreviations)
        if isinstance(text, Sentence):  # one sentence needs neither threads nor a record
            [(_, answer)] = _filled([(0, text.copy())], self._filler(confidence=asked.confidence))
            return answer
        if isinstance(text, str):
            return self._answers([text], [{}], split, asked)[0]
        texts = plain_texts(text)
        return self._answers(texts, frame_records(text) if is_frame(text) else [{}] * len(texts), split, asked)

    def predict_corpus(self, data: Data, **options: Unpack[CorpusAnnotationOptions]) -> Iterator[Document]:
        """Stream what `predict` gives for each document of a corpus. CoNLL-U keeps its words.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        """
        return as_documents(self._numbered(data, **options))

    def review(self, data: Data | Sequence[Sentence], **options: Unpack[ReviewOptions]) -> Review:
        """List the sentences most worth correcting: the least sure of raw text, or a treebank's likeliest errors.

        A tagger looks at the tags, and a parser at the heads and their labels.

        Parameters
        ----------
        data
            A corpus, as for `predict_corpus`; or a treebank, in files or as Sentences.

        Examples
        --------
        >>> tagger = wk.Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], algorithm="hmm")
        >>> [found] = tagger.review([wk.Sentence.of(["dogs"], upos=["VERB"])])
        >>> found.doubts[0].given, found.doubts[0].predicted
        ('VERB', 'NOUN')
        """
        asked, treebank, raw = settings_from(ReviewOptions, options), list[Sentence](), 0
        if not self._calibration.weights:
            log.warning("The confidences are not calibrated, as %s. %s", *self._lack())

        def unannotated() -> Iterator[tuple[int, Sentence]]:
            nonlocal raw
            for number, sentence in self._split(data, options, expects_tags=True):
                if self._is_annotated(sentence):
                    treebank.append(sentence)
                elif sentence:
                    raw += 1
                    if not treebank:
                        yield number, sentence

        jobs = self._annotated(unannotated(), asked.threads, self._weigh_for_review)
        unsure = Review.of((least_sure(sentence) for job in jobs for _, sentence in job), asked.top)
        if not treebank:
            return unsure
        if raw:
            log.warning("Left out %s without annotation.", counted(raw, "sentence"))
        fitted = self._fitted(treebank)
        if not any(is_annotated(fitted, column).any() for column in self._reviewed):
            raise UsageError(f"the treebank has no {' or '.join(self._reviewed)}", "Give one with this model's tags.")
        return Review.of(self._errors(fitted, asked.cross_validate, asked.threads), asked.top)

    def evaluate(self, gold: Treebank, **options: Unpack[EvaluationOptions]) -> Figures:
        """Score its columns on a treebank, as the official scorer of Universal Dependencies does.

        Parameters
        ----------
        gold
            A treebank, as for `train`.
        """
        asked = settings_from(EvaluationOptions, options)
        sentences = Document(self._fitted(read_treebank(with_part(gold, "test"), asked.encoding)))
        found = self.predict(sentences.text if asked.raw else sentences, threads=asked.threads)
        figures = scorer.score(sentences, found, self.columns, splitting=asked.raw)
        measures = {"head": "uas"}
        if not any(measures.get(column, column) in figures for column in self.columns):
            raise UsageError(f"the treebank has no {' or '.join(self.columns)}", "Give one that is annotated.")
        return Figures(figures)

    def explain(
        self, text: str | Sentence, *, evidence: EvidenceSource | None = None, **options: Unpack[TextOptions]
    ) -> Working:
        """Show each decision that `predict` makes.

        Parameters
        ----------
        text
            One text or Sentence.
        evidence
            An `Index` or its file. Of CoNLL-U, it gives the words that have the deciding features, with their tags.
        """
        result = self.predict(text, **options)
        sentences = list(filter(None, [result] if isinstance(result, Sentence) else result))
        if sum(map(len, sentences)) > _MOST_WORDS_EXPLAINED:
            raise UsageError(f"a working takes up to {_MOST_WORDS_EXPLAINED} words", "Give a shorter text.")
        splitting, divisions = self._explain_split(text, sentences, **options)
        annotations = list(map(self._explain_sentence, sentences))
        if evidence is not None:
            witness = Witness(evidence, self.card)
            gold = GoldWords(witness.contents, self._tagger.tagset)
            splitting = [*splitting, *([] if gold.are_those_of(self.card.data, self._seen) else witness.notes())]
            for number, sentence in enumerate(sentences[:MOST_IN_FULL]):
                steps = [*annotations[number].steps, *gold.behind(self._tagger.labeller, sentence.words)]
                annotations[number] = annotations[number]._replace(steps=steps)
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

    def _numbered(self, data: Data, **options: Unpack[CorpusAnnotationOptions]) -> Iterator[Numbered]:
        """Annotated sentences, each with the number of its document. An empty document gives one without words."""
        asked = settings_from(CorpusAnnotationOptions, options)
        return self._annotated(self._split(data, options), asked.threads, self._filler(confidence=asked.confidence))

    def _split(self, data: Any, options: Any, *, expects_tags: bool = False) -> Iterator[tuple[int, Sentence]]:
        asked = settings_from(SplittingOptions, picked(SplittingOptions, options))
        if isinstance(data, list | tuple) and data and isinstance(data[0], Sentence | list | tuple):
            return enumerate(sentence.copy() for sentence in read_treebank(data))
        corpus = copy(Corpus.of(data, **picked(Reading, options)))
        if expects_tags:
            corpus.own_reader = read_if_tagged
        split = self.splitter.chosen(asked.tokenizer, asked.one_sentence_per_line, corpus.abbreviations)
        if is_frame(data):  # a Corpus keeps only its texts
            texts = plain_texts(data, corpus.text_field)
            return with_empty_ones(texts, records_of(texts, frame_records(data)), split)
        unwrap = asked.tokenizer != "whitespace" and not asked.one_sentence_per_line
        return sentences_in(corpus._batches_with_records(unwrap=unwrap), split)

    def _answers(
        self, items: Sequence[str | Sentence], fields: Sequence[Mapping[str, Any]], split: Split, asked: Settings
    ) -> list[Any]:
        answers: list[Any] = [Document() for _ in items]
        sentences = sentences_of(items, records_of(items, fields), split)
        for job in self._annotated(sentences, asked.threads, self._filler(confidence=asked.confidence)):
            for number, sentence in job:
                if isinstance(items[number], Sentence):
                    answers[number] = sentence
                else:
                    answers[number].append(sentence)
        return answers

    def _calibrations(self) -> Calibration:
        """For all of its columns."""
        return self._calibration

    def _lack(self) -> Fault:
        """Why it has no calibration."""
        if self.card.settings["algorithm"] == "tables":
            return Fault("a model from tables has seen no treebank", "Its `confidences` are exact under the tables.")
        if self._seen is None:
            return Fault("this model was saved before models had a calibration", "Train it again.")
        cause = "this model had no held-out sentences to calibrate it on"
        return Fault(cause, "Train it with --dev, or on at least 100 different sentences.")

    def _filler(self, *, confidence: bool) -> Fill:
        if not confidence:
            return self._annotate
        if not self._calibration.weights:
            raise UsageError(*self._lack())
        return partial(self._annotate_with_confidence, columns=list(self._calibrations().weights))

    def _weigh_for_review(self, sentences: Sequence[Sentence]) -> None:
        self._annotate_with_confidence(sentences, self._reviewed)

    def _annotate_with_confidence(self, sentences: Sequence[Sentence], columns: Sequence[str]) -> None:
        evidence, calibration = self._weigh(sentences), self._calibrations()
        text = Text.of([sentence.words for sentence in sentences])
        found = {
            column: text.split(calibration.probabilities(column, evidence[column]).tolist())
            for column in evidence
            if column in columns
        }
        for place, sentence in enumerate(sentences):
            sentence.confidence = {column: rows[place] for column, rows in found.items()}

    def _calibrated_on(self, gold: Sequence[Sentence]) -> Calibration:
        """For sentences that it did not learn from."""
        gold = sample_to_fit(gold)
        predicted = [sentence.copy() for sentence in gold]
        return Calibration.fit(self._weigh(predicted), predicted, gold)

    def _is_annotated(self, sentence: Sentence) -> bool:
        return any(value != BLANK for column in self._reviewed for value in sentence[column])

    def _errors(
        self, treebank: Sequence[Sentence], cross_validate: bool | None, threads: int | None
    ) -> list[DoubtfulSentence]:
        is_of_arcs = "head" in self._reviewed
        patterns = {column: Patterns(treebank, column, is_of_arcs=is_of_arcs) for column in self._reviewed}

        def errors(given: Sequence[Sentence], weigh: Weigh = self._weigh) -> list[DoubtfulSentence]:
            predicted = [sentence.copy() for sentence in given]
            evidence = {column: found for column, found in weigh(predicted).items() if column in self._reviewed}
            return list(likely_errors(given, predicted, evidence, self._calibration, patterns))

        with Workers(threads) as workers:
            own = [found for part in workers.map(errors, _in_parts(treebank)) for found in part]
            if not (self._learned_from(treebank) if cross_validate is None else cross_validate):
                return own
            learn, folds = self._learner(treebank), folds_of(treebank)
            with progress("Cross-validating", len(folds)) as advance:

                def errors_in(fold: Array) -> list[DoubtfulSentence]:
                    weigh = learn(~fold, advance)
                    return [found for part in _in_parts(compress(treebank, fold)) for found in errors(part, weigh)]

                cross_validated = [found for part in workers.run(errors_in, folds) for found in part]
        return list(combined(own, cross_validated))

    def _learned_from(self, treebank: Sequence[Sentence]) -> bool:
        if self._seen:
            share = self._seen.share_of(treebank)
        else:
            share = float(self.card.data.get("fingerprint") == facts(treebank)["fingerprint"])
            if not share and self.card.data:
                log.warning("This model does not say which sentences it learned. If these, give --cross-validate.")
        if share < _LEAST_SHARE_SEEN:
            return False
        notice = "The model learned %.0f%% of this treebank, errors and all, so it is also cross-validated."
        log.info(notice, 100 * share)
        if 2 * sum(map(len, treebank)) < self.card.data.get("words", 0):
            log.warning("They learn only from what is given here. Review the whole treebank to find more errors.")
        return True

    def _annotated(
        self, sentences: Iterable[tuple[int, Sentence]], threads: int | None, fill: Fill
    ) -> Iterator[Numbered]:
        with Workers(threads) as workers:
            jobs = _in_jobs(sentences, _WORDS_PER_JOB if workers.count > 1 else _WORDS_PER_LONE_JOB)
            yield from workers.map(partial(_filled, fill=fill), jobs, at_once=lambda job: len(job) < 2)


def require_length(words: int, limit: int) -> None:
    """Refuse a sentence of more words. The splitter makes none, so it was given whole."""
    if words > limit:
        cause = f"a sentence has {words:,} words, and the limit is {limit:,}"
        raise UsageError(cause, "Give a sentence on each line, or leave out the option that takes a line for one.")


def _filled(job: Numbered, fill: Fill) -> Numbered:
    if sentences := [sentence for _, sentence in job if sentence]:
        for sentence in sentences:
            sentence.confidence = {}  # any that it had was for other answers
        fill(sentences)
    return job


def _in_jobs(sentences: Iterable[tuple[int, Sentence]], size: int = _WORDS_PER_JOB) -> Iterator[Numbered]:
    job, words = [], 0
    for numbered in sentences:
        job.append(numbered)
        words += len(numbered[1]) + 1
        if words >= size:
            yield job
            job, words = [], 0
    if job:
        yield job


def _in_parts(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    return ([sentence for _, sentence in job] for job in _in_jobs(enumerate(sentences)))


def lemma_lists(model: PathLike, corpus: Corpus, threads: int | None) -> Iterator[list[str]]:
    """One for each document, from a tagger's or a parser's file."""
    loaded = load(model)
    tagger = getattr(loaded, "tagger", loaded)
    if not isinstance(tagger, Annotator) or "lemma" not in tagger.columns:
        raise UsageError(f"{model} has no lemmatiser", "Train a tagger on a treebank that has lemmas.")
    for document in tagger.predict_corpus(corpus, threads=threads):
        yield [lemma for sentence in document for lemma in sentence["lemma"]]
