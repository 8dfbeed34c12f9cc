"""The `Classifier`."""

import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.classifier import explanation, preparation, training
from workings.classifier.evaluation import Evaluation
from workings.classifier.evidence import Evidence
from workings.classifier.features import Features, Featurizer
from workings.classifier.fitting import fit, labels_mismatch, row_labels
from workings.classifier.formats import fasttext
from workings.classifier.heads import LARGEST_WEIGHT, Head, Linear
from workings.classifier.records import predicted_batches
from workings.classifier.settings import (
    ALGORITHMS,
    NETWORKS,
    AlgorithmOptions,
    CorpusFilterOptions,
    TrainingOptions,
    check_types,
)
from workings.classifier.softmax_working import Verdict
from workings.core.arrays import Array
from workings.core.errors import UsageError, require_choice, require_range
from workings.core.files import PathLike, check_output, format_suffix
from workings.core.model import Card, Model
from workings.core.options import options_of, picked, settings_from
from workings.core.output_kinds import records_kind
from workings.core.stored import Stored
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.filtering import Bounds, Filtered, Measure, filter_corpus
from workings.documents.frames import plain_texts
from workings.documents.labelled import LabelledData, read_labelled
from workings.explain.results import Record, Records
from workings.explain.working import Working
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon, choose_units
from workings.vectors.model import Vectors
from workings.vectors.space import Space


@dataclass(frozen=True)
class Prediction(Record):
    """A text's likeliest label.

    Attributes
    ----------
    label, probability
        The label and its probability. Both are None for an empty text.
    probabilities
        That of every label.
    """

    label: str | None
    probability: float | None
    probabilities: dict[str, float]


class Classifier(Model):
    """A model that gives each text, or each row of numbers, one label. Make one with `train` or `load`.

    Attributes
    ----------
    labels
        Its labels, in the order of the columns of `decide`.
    card
        Its settings, the facts of its training data, and its scores.

    Examples
    --------
    >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
    >>> model.predict("more soup").label
    'food'
    """

    kind = "classifier"

    def __init__(self, features: Featurizer | None, head: Head, labels: Sequence[str], card: Card) -> None:
        self.features, self.head, self.labels, self.card = features, head, list(labels), card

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
            One for each text or row. They are turned into text.

        Examples
        --------
        >>> texts = {"food": ["hot soup", "fresh bread"], "weather": ["cold rain", "hot sun"]}
        >>> wk.Classifier.train(texts, algorithm="naive-bayes", alpha=0.5).labels
        ['food', 'weather']
        """
        asked = settings_from(TrainingOptions, options)
        reading = picked(Reading, options)
        tokenizer = asked.tokenizer or "words"
        lowercase = True if asked.lowercase is None and tokenizer == "words" else asked.lowercase
        units = choose_units(tokenizer, lowercase=lowercase)

        if asked.algorithm in NETWORKS:
            dev = None if asked.dev is None else read_labelled(asked.dev, None, asked.label_field, **reading)
            network = pkgutil.resolve_name("workings.neural.classifier:NeuralClassifier")
            return network.learn(read_labelled(data, labels, asked.label_field, **reading), dev, units, options)
        return cls(*fit(data, labels, units, options))

    @classmethod
    def from_fasttext(cls, path: PathLike) -> Self:
        """Open a supervised model of fastText's. It gives the predictions that fastText gives.

        Parameters
        ----------
        path
            A .bin file. Quantised .ftz files are refused.
        """
        features, head, labels = fasttext.read(Path(path))
        return cls(features, head, labels, Card({"algorithm": "fasttext", "loss": head.loss}))

    @property
    def takes_texts(self) -> bool:
        """Whether it was trained on texts, and not on rows of numbers."""
        return self.features is not None

    @overload
    def predict(self, text: str) -> Prediction: ...
    @overload
    def predict(self, text: Iterable[Any]) -> Records[Prediction]: ...
    def predict(self, text: str | Iterable[Any]) -> Prediction | Records[Prediction]:
        """Give a Prediction for a text, or a list of them for many texts or for a matrix.

        Parameters
        ----------
        text
            A str; many in a list, a series or a data frame; or a matrix, if the model was trained on one.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> [prediction.label for prediction in model.predict(["soup", "rain", ""])]
        ['food', 'weather', None]
        """
        if isinstance(text, str):
            return self.predict([text])[0]
        return self._predictions(*self.decide(text))

    def decide(self, texts: Any, *, threads: int | None = None) -> tuple[Array, Array]:
        """Predict as NumPy arrays, which is quicker than `predict` for many texts.

        Parameters
        ----------
        texts
            Many texts, or a matrix if the model was trained on one.
        threads
            All cores by default.

        Returns
        -------
        chosen
            The place in `labels` of each text's label, or −1 for an empty text.
        probabilities
            A row for each text, and a column for each label.
        """
        if not self.takes_texts:
            return self.head.decide(self._numeric(texts))
        chunks = in_chunks(map(as_bytes, plain_texts(texts)))
        parts = list(map_chunks(self._decide_chunk, chunks, threads)) or [self._decide_chunk(Chunk.of([]))]
        return np.concatenate([chosen for chosen, _ in parts]), np.vstack([probabilities for _, probabilities in parts])

    def predict_corpus(
        self, data: Data, *, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Iterator[Prediction]:
        """Stream what `predict` gives for each document of a corpus.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        threads
            All cores by default.
        """
        texts = (batch.texts for batch in Corpus.of(data, **reading).batches())
        decisions = map_chunks(self._decide_chunk, texts, threads)
        return (prediction for decided in decisions for prediction in self._predictions(*decided))

    def write_predictions(
        self, data: Data, output: Target, *, threads: int | None = None, **reading: Unpack[Reading]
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
        **reading
            The options of `Corpus`, such as `unit`, `text_field` and `encoding`.
        """
        corpus = Corpus.of(data, **reading)
        if not callable(output):
            check_output(output, corpus.files, records_kind(format_suffix(output), are_predictions=True))
        with writing_batches(output, needs_fields=True) as writer:
            for batch, added in predicted_batches(corpus, self.labels, self._decide_chunk, threads):
                writer.write(batch, range(batch.texts.size), added)

    def filter(self, data: Data, output: Target, *, label: str, **options: Unpack[CorpusFilterOptions]) -> Filtered:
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
        corpus = Corpus.of(data, **picked(Reading, options))
        return filter_corpus(corpus, measure, bounds, output, asked.rejected, asked.threads)

    def _measure(self, label: str, field: str | None = None) -> Measure:
        """What `filter` goes by."""
        require_choice("label", label, self.labels)

        name = field or f"probability_{label}"

        def values(chunk: Chunk) -> dict[str, Array]:
            chosen, probabilities = self._decide_chunk(chunk)
            return {name: np.where(chosen >= 0, probabilities[:, self.labels.index(label)], np.nan)}

        return Measure(values, name, check_bound=lambda bound: require_range(0, 1, a_probability=bound))

    def evaluate(
        self,
        data: LabelledData | Any,
        labels: Iterable[object] | None = None,
        *,
        label_field: str | None = None,
        folds: int | None = None,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Evaluation:
        """Measure accuracy, F1 and calibration on labelled data, and find the most confident mistakes.

        Parameters
        ----------
        data, labels, label_field
            As for `train`.
        folds
            Cut the data into so many parts, and predict each by a model with these settings that is trained on the
            others. By default, this model predicts them all.
        threads
            All cores by default.
        **reading
            The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> model.evaluate(["soup", "cold soup, cold"], ["food", "food"]).accuracy
        0.5
        """
        require_range(2, 1000, folds=folds)
        texts: list[str] | None = None
        if self.takes_texts:
            texts, gold = read_labelled(data, labels, label_field, **reading)
            rows = np.array(texts, object)
        else:
            rows, gold = self._numeric(data), row_labels(labels)
        if rows.shape[0] != len(gold):
            raise labels_mismatch()
        if folds:
            return self._cross_validate(rows, gold, texts, folds, threads)
        return Evaluation._of(self.labels, gold, *self.decide(rows, threads=threads), texts)

    def explain(self, text: str | Sequence[float]) -> Working:
        """Show each word's part in a decision, and the terms that add up to the score.

        Parameters
        ----------
        text
            One text, or one row of numbers if the model was trained on those.

        Examples
        --------
        >>> model = wk.Classifier.train(["hot soup", "cold rain"], ["food", "weather"], algorithm="naive-bayes")
        >>> model.explain("more soup").result.label
        'food'
        """
        [prediction] = self.predict([text])
        if prediction.label is None:
            return explanation.without_label(prediction)
        verdict = Verdict(prediction.label, prediction.probabilities)
        features = self.sizes().get("features")
        reasons = explanation.reasons_of(self.head, self._evidence(text), verdict, self.card.settings, features)
        return explanation.working_of(str(text), prediction, reasons)

    def weights(self, label: str) -> dict[str, float]:
        """Give each feature's weight in a label's score. A matrix's columns are called x0, x1 and so on.

        Parameters
        ----------
        label
            One of `labels`.
        """
        require_choice("label", label, self.labels)
        if not isinstance(self.head, Linear):
            raise UsageError("fastText hashes its features, so they cannot be listed", "Use `explain` on a text.")
        column = self.head.weights[:, self.labels.index(label)].tolist()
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
        return {"labels": self.labels} | ({"features": len(self.head.weights)} if isinstance(self.head, Linear) else {})

    def pack(self) -> Stored:
        stored = Stored({"labels": self.labels}).add("head", self.head.pack())
        return stored.add("features", self.features.pack()) if self.features else stored

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        labels, settings = stored.fact("labels", list[str]), stored.settings(card.settings)
        stored.require(labels, "labels", "is empty")
        if settings.choice("algorithm", [*ALGORITHMS, "fasttext"]) == "fasttext":
            hashed = fasttext.HashedFeatures.unpack(stored.part("features"))
            return cls(
                hashed, fasttext.FastTextHead.unpack(stored.part("head"), hashed.size, len(labels)), labels, card
            )
        check_types(settings)
        has_features = "features" in stored.facts or "tokenizer" in card.settings
        features = Features.unpack(stored.part("features")) if has_features else None
        head = Linear.unpack(stored.part("head"), features.size if features else None, len(labels))
        if "counts" in head.kept:
            settings.number("alpha", float, 0, LARGEST_WEIGHT)
        return cls(features, head, labels, card)

    def _predictions(self, chosen: Array, probabilities: Array) -> Records[Prediction]:
        rows = zip(chosen.tolist(), probabilities.tolist(), strict=True)
        return Records(
            Prediction(self.labels[n], row[n], dict(zip(self.labels, row, strict=True)))
            if n >= 0
            else Prediction(None, None, {})
            for n, row in rows
        )

    def _cross_validate(
        self, rows: Any, gold: list[str], texts: list[str] | None, folds: int, threads: int | None
    ) -> Evaluation:
        names, truths = np.unique(gold, return_inverse=True)
        identities = preparation.row_hashes(rows, 0) if texts is None else preparation.hashes(map(as_bytes, texts), 0)
        fold_of = training.stratified_folds(truths, identities, folds)
        probabilities = np.zeros((len(gold), len(names)))
        for fold in np.unique(fold_of):
            held_out = fold_of == fold
            model = self.train(rows[~held_out], names[truths[~held_out]], threads=threads, **self._options())
            _, found = model.decide(rows[held_out], threads=threads)
            probabilities[np.ix_(held_out, np.searchsorted(names, model.labels))] = found
        return Evaluation._of(names.tolist(), gold, probabilities.argmax(axis=1), probabilities, texts)

    def _evidence(self, text: str | Sequence[float]) -> Evidence:
        if self.features is None:
            return Evidence(self._numeric([text]))
        row, (words, uses) = self.features.matrix(Chunk.of([as_bytes(str(text))])), self.features.locate(str(text))
        if isinstance(self.features, Features) and self.features.weighting == "tfidf":
            return Evidence(row, words, uses, *self.features.idfs(row.indices))
        return Evidence(row, words, uses)

    def _decide_chunk(self, chunk: Chunk) -> tuple[Array, Array]:
        if self.features is None:
            raise UsageError("this classifier was trained on rows of numbers", "Give it a matrix, in Python.")
        chosen, probabilities = self.head.decide(self.features.matrix(chunk))
        return np.where(chunk.filled(), chosen, -1), probabilities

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
