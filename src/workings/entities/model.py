"""The `EntityRecognizer`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self, Unpack, overload

from workings.core.errors import UsageError
from workings.core.model import Card, Model
from workings.core.options import picked, settings_from
from workings.core.stored import Stored
from workings.documents.batches import Batch
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import is_frame, plain_texts
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.treebank import Sentence
from workings.entities import evaluation, training
from workings.entities.alignment import Misfits, cuts_of, examples_in
from workings.entities.answers import Entities
from workings.entities.crf import Crf
from workings.entities.data_settings import (
    DataOptions,
    EvaluationOptions,
    ReviewOptions,
    StreamingOptions,
    TrainingOptions,
)
from workings.entities.evaluation import Evaluation
from workings.entities.passages import Cut, Passage
from workings.entities.reading import AnnotatedData, frame_passages, passage_of, read_annotated, read_texts
from workings.entities.review import Reviewer
from workings.entities.spans import SpanFinder
from workings.entities.splitter import Splitting, WordSplitter
from workings.entities.tags import tags_of
from workings.entities.text_working import text_working
from workings.explain.working import Working
from workings.tagger.model import _as_sentences
from workings.tagger.settings import PredictionOptions, TextOptions
from workings.treebank.review import Review
from workings.treebank.seen import Seen

_MOST_WORDS_EXPLAINED = 300


class Answered(NamedTuple):
    batch: Batch
    answers: list[Entities]


class EntityRecognizer(Model):
    """Finds names and other spans in raw text, or in words. Make one with `train` or `load`.

    Examples
    --------
    >>> recognizer = wk.EntityRecognizer.train([[("Ada", "B-PER"), ("left", "O")]] * 5)
    >>> [(span.label, span.text, span.start, span.end) for span in recognizer.predict("Ada left")]
    [('PER', 'Ada', 0, 3)]
    """

    kind = "entities"
    _finder_class: ClassVar[type[SpanFinder]] = Crf  # a variant names its own
    _seen: Seen | None = None  # the sentences that it learned from, if it was trained here

    def __init__(self, finder: SpanFinder, splitter: WordSplitter, card: Card) -> None:
        self.finder, self.splitter, self.card = finder, splitter, card

    @classmethod
    def train(cls, data: AnnotatedData, **options: Unpack[TrainingOptions]) -> Self:
        """Learn to find the spans that are annotated.

        Parameters
        ----------
        data
            Columns of words and tags, or records with character offsets, in a file, folder, glob or URL, or in several.
            Or a list of such records, of lists of (word, tag), or of pairs of a text and its (start, end, label).

        Examples
        --------
        >>> wk.EntityRecognizer.train([("We flew to New York.", [(11, 19, "LOC")])] * 5).labels
        ['LOC']
        """
        reading = picked(DataOptions, options)
        passages = read_annotated(data, **reading)
        splitter = WordSplitter.learn([passage.cut.words for passage in passages if passage.cut])
        dev = options.get("dev")
        dev_examples = None if dev is None else examples_in(read_annotated(dev, **reading), splitter)
        examples = examples_in(passages, splitter)
        finder, card = training.train(examples, dev_examples, options)
        model = cls(finder, splitter, card)
        model._seen = Seen.of([Sentence.of(example.words) for example in examples])
        return model

    @property
    def labels(self) -> list[str]:
        """The kinds of span that it finds."""
        return list(self.finder.labels)

    @overload
    def predict(self, text: str | Sentence, **options: Unpack[PredictionOptions]) -> Entities: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, text: Iterable[str | Sentence], **options: Unpack[PredictionOptions]) -> list[Entities]: ...
    def predict(
        self, text: str | Sentence | Iterable[str | Sentence], **options: Unpack[PredictionOptions]
    ) -> Entities | list[Entities]:
        """Give the Spans of a text, or such a list for each of many.

        Parameters
        ----------
        text
            Many come in a list, a series or a data frame. A missing value is an empty text. A Sentence keeps its
            words, and its offsets count a space between each two.

        Examples
        --------
        >>> recognizer = wk.EntityRecognizer.train([[("Ada", "B-PER"), ("left", "O")]] * 5)
        >>> [len(spans) for spans in recognizer.predict(["Ada left", ""])]
        [1, 0]
        """
        is_one = isinstance(text, str | Sentence)
        if not is_one and is_frame(text):
            passages = frame_passages(text, None)
        else:
            passages = list(map(passage_of, [text] if is_one else plain_texts(text)))
        splitting = Splitting.of(options, read_abbreviations(options.get("abbreviations")))
        answers = self._answers(passages, splitting, options.get("threads"))
        return answers[0] if is_one else answers

    def predict_corpus(self, data: Data, **options: Unpack[StreamingOptions]) -> Iterator[Entities]:
        """Stream what `predict` gives for each document of a corpus, with its `record`.

        Parameters
        ----------
        data
            A file, folder, glob or URL, a list of texts, or a `Corpus`. Columns and CoNLL-U keep their words, and
            each of their sentences is a document.
        """
        corpus = Corpus.of(data, **picked(Reading, options))
        if is_frame(data):
            splitting = Splitting.of(options, corpus.abbreviations)
            return iter(self._answers(frame_passages(data, corpus.text_field), splitting, options.get("threads")))
        batches = self._answered(corpus, **options)
        return (entities for _, answers in batches for entities in answers)

    @overload
    def tag(self, words: Iterable[str], *, threads: int | None = ...) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, words: Iterable[Sequence[str]], *, threads: int | None = ...) -> list[list[str]]: ...
    def tag(
        self, words: Iterable[str] | Iterable[Sequence[str]], *, threads: int | None = None
    ) -> list[str] | list[list[str]]:
        """Give a tag in BIO for each word of a sentence, or such a list for each of many.

        Parameters
        ----------
        words
            A list of words, or a list of such lists.
        threads
            All cores by default.

        Examples
        --------
        >>> wk.EntityRecognizer.train([[("Ada", "B-PER"), ("left", "O")]] * 5).tag(["Ada", "left"])
        ['B-PER', 'O']
        """
        sentences, is_one = _as_sentences(words)
        tags = list(map(tags_of, self.finder.find(sentences, threads), map(len, sentences)))
        return tags[0] if is_one else tags

    def evaluate(self, gold: AnnotatedData, **options: Unpack[EvaluationOptions]) -> Evaluation:
        """Score it as seqeval does, and count its mistakes by kind.

        Parameters
        ----------
        gold
            Annotated data, as for `train`. Columns keep their words. Spans with offsets must be found as they stand.
        """
        passages = read_annotated(gold, **picked(DataOptions, options))
        answers = self._answers(passages, Splitting(), options.get("threads"))
        misfits = Misfits()
        for passage, entities in zip(passages, answers, strict=True):
            misfits.look_for(passage, entities.sentences)
        misfits.report(if_cutting="it cannot be found", if_overlapping="at most one of them can be found")
        evaluation.check_labels(passages, self.labels)
        return evaluation.score(passages, answers)

    def review(self, data: Data | AnnotatedData, **options: Unpack[ReviewOptions]) -> Review:
        """List the sentences most worth correcting: the least sure of raw text, or the likeliest annotation errors.

        Each sentence has its tags in the column `misc.NER`.

        Parameters
        ----------
        data
            A corpus, as for `predict_corpus`; or annotated data, as for `train`.

        Examples
        --------
        >>> recognizer = wk.EntityRecognizer.train([[("Ada", "B-PER"), ("left", "O")]] * 5)
        >>> [found] = recognizer.review([("Ada left early", [])])
        >>> found.doubts[0].given, found.doubts[0].predicted
        ('no span', 'PER')
        """
        return Reviewer(self.finder, self.splitter, self.card, self._seen).review(data, options)

    def explain(self, text: str | Sentence, **options: Unpack[TextOptions]) -> Working:
        """Draw the spans that `predict` gives, and show what decided each.

        Parameters
        ----------
        text
            One text or Sentence.
        """
        entities = self.predict(text, **options)
        if sum(len(cut.words) for cut in entities.sentences) > _MOST_WORDS_EXPLAINED:
            raise UsageError(f"a working takes up to {_MOST_WORDS_EXPLAINED} words", "Give a shorter text.")
        return text_working(entities, self.finder)

    def sizes(self) -> dict[str, Any]:
        """Give its `labels`."""
        return {"labels": self.labels}

    def pack(self) -> Stored:
        stored = Stored().add("finder", self.finder.pack()).add("splitter", self.splitter.pack())
        return stored.add("seen", self._seen.pack()) if self._seen else stored

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        finder, splitter = cls._finder_class.unpack(stored.part("finder")), WordSplitter.unpack(stored.part("splitter"))
        model = cls(finder, splitter, card)
        model._seen = Seen.unpack(stored.part("seen")) if "seen" in stored.facts else None
        return model

    def _answered(self, corpus: Corpus, **options: Unpack[StreamingOptions]) -> Iterator[Answered]:
        asked = settings_from(StreamingOptions, options)
        splitting = Splitting.of(options, corpus.abbreviations)
        for batch, passages in read_texts(corpus, unwrap=not splitting.are_lines, are_columns=asked.columns):
            yield Answered(batch, self._answers(passages, splitting, asked.threads))

    def _answers(self, passages: Sequence[Passage], splitting: Splitting, threads: int | None) -> list[Entities]:
        all_cuts: list[list[Cut]] = cuts_of(passages, self.splitter, splitting)
        found = iter(self.finder.find([cut.words for cuts in all_cuts for cut in cuts], threads))
        answers = []
        for passage, cuts in zip(passages, all_cuts, strict=True):
            by_sentence = zip(cuts, islice(found, len(cuts)), strict=True)
            spans = [cut.span(passage.text, span) for cut, own in by_sentence for span in own]
            answers.append(Entities(spans, passage.text, cuts, passage.record))
        return answers
