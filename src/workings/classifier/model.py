"""The `Classifier`."""

import pkgutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.classifier import evaluation, explaining, preparation, summary, text_fields
from workings.classifier.deciding import NO_LABEL, Answer, Decisions, Rule, label_number, pack_labels, unpack_labels
from workings.classifier.features import Features, Featurizer
from workings.classifier.fitting import fit, labels_mismatch, row_labels
from workings.classifier.formats import fasttext
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.heads import LARGEST_WEIGHT, Head, Linear
from workings.classifier.records import Columns, decided_batches
from workings.classifier.review.doubts import Review
from workings.classifier.review.reading import reading_rows
from workings.classifier.review.settings import ReviewOptions
from workings.classifier.settings import (
    ALGORITHMS,
    LEAST_PROBABILITY,
    NETWORKS,
    AlgorithmOptions,
    CorpusAnswerOptions,
    CorpusEvaluationOptions,
    CorpusFilterOptions,
    TargetOptions,
    TrainingOptions,
    check_types,
)
from workings.classifier.thresholds import check_target
from workings.core.arrays import Array
from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, check_output, format_suffix
from workings.core.model import Card, Model
from workings.core.options import options_of, picked, settings_from
from workings.core.output_kinds import records_kind
from workings.core.stored import Stored
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import FORMATS, Corpus, Data, Reading
from workings.documents.filtering import Bounds, Filtered, Measure, filter_corpus
from workings.documents.frames import plain_texts
from workings.documents.labelled import LabelledData, read_labelled
from workings.documents.labels import Label, label_text
from workings.explain.results import Records
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon, choose_units
from workings.vectors.model import Vectors
from workings.vectors.space import Space


class Classifier(Model):
    """A model that gives each text, or each row of numbers, one label or several. Make one with `train` or `load`.

    Attributes
    ----------
    labels
        Its labels, in the order of the columns of `decide`. They are texts, or integers or booleans if training's were.
    thresholds
        The probability at which a label is given, for those labels that have one. It can be changed, and is saved.
    card
        Its settings, the facts of its training data, and its scores.

    Examples
    --------
    >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
    >>> model.predict("more soup").label
    'food'
    """

    kind = "classifier"

    def __init__(self, features: Featurizer | None, head: Head, labels: Sequence[Label], card: Card) -> None:
        self.features, self.head, self.labels, self.card = features, head, list(labels), card
        self.thresholds: dict[Label, float] = {}

    @classmethod
    def train(
        cls,
        data: LabelledData | Any,
        labels: Iterable[object] | None = None,
        **options: Unpack[TrainingOptions],
    ) -> Self:
        """Learn from labelled texts, or from labelled rows of numbers.

        Parameters
        ----------
        data
            A labelled file, folder or data frame; a mapping from labels to corpora; or, with `labels`, texts or a
            matrix.
        labels
            One for each text or row; or a list of them for each, or a row of 0 and 1.

        Examples
        --------
        >>> texts = {"food": ["hot soup", "fresh bread"], "weather": ["cold rain", "hot sun"]}
        >>> wk.Classifier.train(texts, algorithm="naive-bayes", alpha=0.5).labels
        ['food', 'weather']
        """
        asked = settings_from(TrainingOptions, options)
        check_target(asked.precision, asked.recall, asked.label)
        reading = picked(Reading, options)
        tokenizer = asked.tokenizer or "words"
        lowercase = True if asked.lowercase is None and tokenizer == "words" else asked.lowercase
        units = choose_units(tokenizer, lowercase=lowercase)

        if asked.algorithm in NETWORKS:
            labelled = read_labelled(data, labels, asked.label_field, multi_label=asked.multi_label, **reading)
            network = pkgutil.resolve_name("workings.neural.classifier:NeuralClassifier")
            model, held_out = network.learn(labelled, units, options)
        else:
            features, head, names, card, held_out = fit(data, labels, units, options)
            model = cls(features, head, names, card)
        model.thresholds = summary.conclude(model.card, model.labels, held_out, asked, multi_label=model.multi_label)
        return model

    @classmethod
    def review(
        cls,
        data: LabelledData | Any,
        labels: Iterable[object] | None = None,
        *,
        output: PathLike | None = None,
        **options: Unpack[ReviewOptions],
    ) -> Review:
        """List the rows likeliest to be mislabelled, each judged by models that saw neither it nor a copy of it.

        Parameters
        ----------
        data, labels
            Labelled texts, as for `train`.
        output
            A file for the rows, with all their own columns: .xlsx, .csv, .tsv, .jsonl or .parquet. One that is there
            already may hold corrections, and is replaced only under `workings.force()`.

        Examples
        --------
        >>> texts = [f"{word} {thing}" for thing in ("soup", "rain") for word in "hot cold more no some my".split()]
        >>> [first] = wk.Classifier.review(texts, ["food"] * 5 + ["weather"] * 7, top=1)
        >>> first.row, first.label, first.suggested, first.words
        (5, 'weather', 'food', ['soup'])
        """
        from workings.classifier.review.reviewing import review

        return review(data, labels, output, options)

    @classmethod
    def from_fasttext(cls, path: PathLike) -> Self:
        """Open a supervised model of fastText's. It gives the predictions that fastText gives.

        Parameters
        ----------
        path
            A .bin file, or a quantised .ftz such as lid.176.ftz.
        """
        features, head, labels = fasttext.read(Path(path))
        return cls(features, head, labels, Card({"algorithm": "fasttext", "loss": head.loss}))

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

    def evaluate(
        self,
        data: LabelledData | Any,
        labels: Iterable[object] | None = None,
        **options: Unpack[CorpusEvaluationOptions],
    ) -> evaluation.Evaluation | evaluation.MultiLabelEvaluation:
        """Measure F1 and calibration on labelled data, and find the most confident mistakes.

        The result is an Evaluation, or with several labels a MultiLabelEvaluation. Its `save` writes a report.

        Parameters
        ----------
        data, labels
            As for `train`.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> model.evaluate(["soup", "cold soup, cold"], ["food", "food"]).accuracy
        0.5
        """
        asked = settings_from(CorpusEvaluationOptions, options)
        check_target(asked.precision, asked.recall, asked.label)
        judging = {"folds": asked.folds, "threads": asked.threads, **picked(TargetOptions, options)}
        if not self.takes_texts:
            matrix, gold = self._numeric(data), row_labels(labels, self.multi_label)
            if matrix.shape[0] != len(gold):
                raise labels_mismatch()
            return evaluation.evaluate(self, matrix, gold, None, **judging)
        data, reading = text_fields.as_trained(self.card, data, picked(Reading, options))
        with reading_rows(data, labels, asked.replace(multi_label=self.multi_label), reading) as source:
            texts, gold, places = source.rows
            found = source.locate([first for first, *_ in places])
        origins = [(origin.file, origin.row) for origin in found]
        return evaluation.evaluate(self, np.array(texts, object), gold, texts, origins=origins, **judging)

    def explain(
        self,
        text: str | Mapping[str, Any] | Sequence[float],
        *,
        label: Label | None = None,
        evidence: EvidenceSource | None = None,
    ) -> Working:
        """Show each word's part in a decision, and the terms that add up to the score.

        Parameters
        ----------
        text
            One text, or a dict of its `text_fields`; or one row of numbers, if the model was trained on those.
        label
            For a multi-label model, the one label to explain. By default those given are, and the nearest miss.
        evidence
            An `Index` or its file. It gives the training rows that hold the deciding features, with their labels.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> model.explain("more soup").result.label
        'food'
        """
        witness = None if evidence is None else explaining.witness_of(evidence, self.card, self.features)
        read = partial(explaining.read_by_features, self, self.features, self.head, witness)
        working = explaining.explain(self, text, label, read)
        return replace(working, steps=[*witness.notes(), *working.steps]) if witness else working

    def weights(self, label: Label) -> dict[str, float]:
        """Give each feature's weight in a label's score. A matrix's columns are called x0, x1 and so on.

        Parameters
        ----------
        label
            One of `labels`.
        """
        number = label_number(label, self.labels)
        if not isinstance(self.head, Linear):
            raise UsageError("fastText hashes its features, so they cannot be listed", "Use `explain` on a text.")
        column = self.head.weights_for(number).tolist()
        if not isinstance(self.features, Features):
            return {f"x{number}": weight for number, weight in enumerate(column)}
        return {self.features.name(number): column[number] for number in np.flatnonzero(self.features.used).tolist()}

    def embeddings(self) -> Vectors:
        """Give the word vectors that `cbow` has learned for its task."""
        lexicon = self.features.channels[0].units if isinstance(self.features, Features) else None
        if not (isinstance(self.head, Linear) and "embeddings" in self.head.kept and isinstance(lexicon, Lexicon)):
            raise UsageError("this classifier has no word vectors", "Train with --algorithm cbow.")
        rows = self.head.kept["embeddings"][FIRST_ENTRY:][: lexicon.size]
        return Vectors(Space(lexicon, rows), Card({"algorithm": "given"}))

    def sizes(self) -> dict[str, Any]:
        """Give its `labels`, and the number of its `features` where they can be counted."""
        if isinstance(self.features, Features):
            return {"labels": self.labels, "features": int(self.features.used.sum())}
        if isinstance(self.head, Linear):
            return {"labels": self.labels, "features": self.head.weights.shape[0]}
        return {"labels": self.labels}

    def pack(self) -> Stored:
        stored = Stored(pack_labels(self.labels, self.thresholds)).add("head", self.head.pack())
        return stored.add("features", self.features.pack()) if self.features else stored

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        labels, thresholds = unpack_labels(stored)
        model = cls._unpacked(stored, labels, card)
        model.thresholds = thresholds
        return model

    @classmethod
    def _unpacked(cls, stored: Stored, labels: list[Label], card: Card) -> Self:
        settings = stored.settings(card.settings)
        if settings.choice("algorithm", [*ALGORITHMS, "fasttext"]) == "fasttext":
            hashed = HashedFeatures.unpack(stored.part("features"))
            return cls(hashed, FastTextHead.unpack(stored.part("head"), hashed.size, len(labels)), labels, card)
        check_types(settings)
        has_features = "features" in stored.facts or "tokenizer" in card.settings
        features = Features.unpack(stored.part("features")) if has_features else None
        head = Linear.unpack(stored.part("head"), features.size if features else None, len(labels))
        if "counts" in head.kept:
            settings.number("alpha", float, 0, LARGEST_WEIGHT)
        return cls(features, head, labels, card)

    def _rule(self, least: float | None = None) -> Rule:
        least = None if least is None else LEAST_PROBABILITY.checked("min", least)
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

    def _retrained(self, rows: Any, gold: Sequence[Any], threads: int | None) -> Self:
        """A model with the same settings, and thresholds that are chosen in the same way."""
        target = picked(TargetOptions, self.card.settings)
        return self.train(rows, gold, threads=threads, multi_label=self.multi_label, **self._options(), **target)

    def _decide_chunk(self, chunk: Chunk) -> tuple[Array, Array]:
        if self.features is None:
            raise UsageError("this classifier was trained on rows of numbers", "Give it a matrix, in Python.")
        chosen, probabilities = self.head.decide(self.features.matrix(chunk))
        return np.where(chunk.filled(), chosen, NO_LABEL), probabilities

    def _numeric(self, data: Any) -> Any:
        matrix, width = preparation.as_matrix(data), self.sizes()["features"]
        if matrix.shape[1] != width:
            raise UsageError(f"the matrix has {matrix.shape[1]} columns", f"Give it {width}, as in training.")
        return matrix

    def _options(self) -> dict[str, Any]:
        """Those that train this model again."""
        if self.card.settings["algorithm"] not in ALGORITHMS:
            raise UsageError("only a model that was trained here can be cross-validated", "Leave --folds out.")
        names = ("min_count", "vocab_size", "balance", *options_of(AlgorithmOptions))
        options = {name: self.card.settings[name] for name in names if name in self.card.settings}
        if isinstance(self.features, Features):
            units = self.features.channels[0].units
            options["tokenizer"] = units.units if isinstance(units, Lexicon) else units.words
            if self.card.settings.get("given_vocabulary"):
                options["vocabulary"] = list(self.weights(self.labels[0]))
        return options
