"""What a `Classifier` does with new texts: predicting, for one or for a corpus, and filtering."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Unpack, overload

import numpy as np

from workings.classifier import text_fields
from workings.classifier.deciding import NO_LABEL, Answer, Decisions, Rule, label_number
from workings.classifier.features import Features, Featurizer
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.heads import Head, Linear
from workings.classifier.one_text.answering import OneText
from workings.classifier.one_text.fasttext import of_fasttext_model
from workings.classifier.one_text.linear import of_linear_model
from workings.classifier.records import Columns, decided_batches
from workings.classifier.settings import (
    CorpusAnswerOptions,
    CorpusFilterOptions,
)
from workings.core.arrays import Array
from workings.core.errors import UsageError, require_range
from workings.core.files import check_output, format_suffix
from workings.core.model import Card, Model
from workings.core.options import picked, settings_from
from workings.core.output_kinds import records_kind
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import FORMATS, Corpus, Data, Reading
from workings.documents.filtering import Bounds, Filtered, Measure, filter_corpus
from workings.documents.frames import plain_texts
from workings.documents.labels import Label, label_text
from workings.explain.results import Records


class Predictor(Model):
    """The part of a `Classifier` that answers. It imports nothing that only training or a working needs."""

    def __init__(self, features: Featurizer | None, head: Head, labels: Sequence[Label], card: Card) -> None:
        self.features, self.head, self.labels, self.card = features, head, list(labels), card
        self.thresholds: dict[Label, float] = {}

    @property
    def takes_texts(self) -> bool:
        """Whether it was trained on texts, and not on rows of numbers."""
        return self.features is not None

    @property
    def multi_label(self) -> bool:
        """Whether it gives a text any number of labels, and not exactly one."""
        return isinstance(self.head, Linear) and self.head.sigmoids is not None

    @property
    def text_fields(self) -> tuple[str, ...]:
        """The fields that it reads from a record, if it was trained on several."""
        return text_fields.names(self.card)

    @overload
    def predict(self, text: str | Mapping[str, Any], *, min: float | None = None) -> Answer: ...
    @overload
    def predict(self, text: Iterable[Any], *, min: float | None = None) -> Records[Answer]: ...
    def predict(self, text: str | Iterable[Any], *, min: float | None = None) -> Answer | Records[Answer]:
        """Give a Prediction for a text, or a list of them for many. With several labels it is a MultiLabelPrediction.

        Parameters
        ----------
        text
            A str, or a dict of its `text_fields`; many in a list, a series or a data frame; or a matrix, if the model
            was trained on one.
        min
            Give no label at a lower probability, and so leave unsure texts open.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> [prediction.label for prediction in model.predict(["soup", "rain", "snow", ""], min=0.6)]
        ['food', 'weather', None, None]
        """
        if isinstance(text, str) and (one_text := self._one_text):
            answer = one_text.predict(text, self.labels, self.thresholds, min)
            if answer is not None:
                return answer
        text = text_fields.as_record(self.card, text)
        if isinstance(text, str) or (isinstance(text, Mapping) and self.text_fields):
            return self.predict([text], min=min)[0]
        rule = self._rule(min)
        return rule.predictions(rule.apply(*self._likeliest(text)))

    def decide(self, texts: Any, *, min: float | None = None, threads: int | None = None) -> tuple[Array, Array]:
        """Predict as NumPy arrays, which is quicker than `predict` for many texts.

        Parameters
        ----------
        texts
            Many texts, or a matrix if the model was trained on one.
        min
            As for `predict`.
        threads
            All cores by default.

        Returns
        -------
        chosen
            The place in `labels` of each text's label, or −1 for a text that is empty or left open. With several
            labels, a row of booleans for each text.
        probabilities
            A row for each text, and a column for each label.
        """
        decisions = self._rule(min).apply(*self._likeliest(texts, threads))
        return decisions.chosen, decisions.probabilities

    def predict_corpus(
        self, data: Data, *, min: float | None = None, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Iterator[Answer]:
        """Stream what `predict` gives for each document of a corpus.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        min
            As for `predict`.
        threads
            All cores by default.
        """
        rule = self._rule(min)
        texts = (batch.texts for batch in self._corpus(data, reading).batches())
        decided = map_chunks(partial(self._decisions, rule=rule), texts, threads)
        return (prediction for decisions in decided for prediction in rule.predictions(decisions))

    def write_predictions(
        self, data: Data, output: Target, *, threads: int | None = None, **options: Unpack[CorpusAnswerOptions]
    ) -> None:
        """Copy each record of a corpus, with the fields `prediction` and `probability` added.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        output
            The file to write, in the format that its name shows, or a function that takes its bytes.
        threads
            All cores by default.
        """
        asked = settings_from(CorpusAnswerOptions, options)
        corpus = self._corpus(data, picked(Reading, options))
        columns, format = Columns(self.labels, asked.top, asked.probabilities), None
        if not callable(output):
            check_output(output, corpus.files, records_kind(format_suffix(output), are_predictions=True))
            format = FORMATS.get(format_suffix(output))
        with writing_batches(output, needs_fields=True) as writer:
            for decided in decided_batches(corpus, partial(self._decisions, rule=self._rule(asked.min)), threads):
                writer.write(decided.batch, range(decided.batch.texts.size), columns.fields(decided, format))

    def filter(self, data: Data, output: Target, *, label: Label, **options: Unpack[CorpusFilterOptions]) -> Filtered:
        """Copy the documents whose probability of a label is within bounds, and add it to each as a field.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        output
            The file for the documents that are kept, or a function that takes its bytes.
        label
            The label whose probability is the score.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> model.filter(["more soup", "more rain"], "food.jsonl", label="food", min=0.5).kept
        1
        """
        asked = settings_from(CorpusFilterOptions, options)
        bounds = Bounds(asked.min, asked.max, asked.min_percentile, asked.max_percentile)
        measure = self._measure(label, asked.field)
        measure.check(bounds)
        corpus = self._corpus(data, picked(Reading, options))
        return filter_corpus(corpus, measure, bounds, output, asked.rejected, asked.threads)

    def _measure(self, label: Label, field: str | None = None) -> Measure:
        """What `filter` goes by."""
        number = label_number(label, self.labels)
        name = field or f"probability_{label_text(self.labels[number])}"

        def values(chunk: Chunk) -> dict[str, Array]:
            likeliest, probabilities = self._decide_chunk(chunk)
            return {name: np.where(likeliest == NO_LABEL, np.nan, probabilities[:, number])}

        return Measure(
            values,
            name,
            check_bound=lambda bound: require_range(0, 1, a_probability=bound),
            telling_fields=[field or "probability_"],
        )

    @cached_property
    def _one_text(self) -> OneText | None:
        if isinstance(self.features, HashedFeatures) and isinstance(self.head, FastTextHead):
            return of_fasttext_model(self.features, self.head)
        if isinstance(self.features, Features) and isinstance(self.head, Linear):
            return of_linear_model(self.features, self.head)
        return None

    def _rule(self, least: float | None = None) -> Rule:
        return Rule(self.labels, self.multi_label, self.thresholds, least)

    def _corpus(self, data: Data, reading: Reading) -> Corpus:
        data, reading = text_fields.as_trained(self.card, data, reading)
        return Corpus.of(data, **reading)

    def _as_trained(self, corpus: Corpus) -> Corpus:
        return self._corpus(corpus, {})

    def _decisions(self, chunk: Chunk, rule: Rule) -> Decisions:
        return rule.apply(*self._decide_chunk(chunk))

    def _likeliest(self, texts: Any, threads: int | None = None) -> tuple[Array, Array]:
        """Each text's likeliest label and all its probabilities, before any threshold."""
        if not self.takes_texts:
            return self.head.decide(self._numeric(texts))
        chunks = in_chunks(map(as_bytes, plain_texts(texts, self.card.settings.get("text_field"))))
        parts = list(map_chunks(self._decide_chunk, chunks, threads)) or [self._decide_chunk(Chunk.of([]))]
        return np.concatenate([chosen for chosen, _ in parts]), np.vstack([probabilities for _, probabilities in parts])

    def _decide_chunk(self, chunk: Chunk) -> tuple[Array, Array]:
        if self.features is None:
            raise UsageError("this classifier was trained on rows of numbers", "Give it a matrix, in Python.")
        chosen, probabilities = self.head.decide(self.features.rows(chunk))
        return np.where(chunk.filled(), chosen, NO_LABEL), probabilities

    def _numeric(self, data: Any) -> Any:
        from workings.classifier.preparation import as_matrix

        matrix, width = as_matrix(data), self.sizes()["features"]
        if matrix.shape[1] != width:
            raise UsageError(f"the matrix has {matrix.shape[1]} columns", f"Give it {width}, as in training.")
        return matrix
