"""The `Classifier`."""

import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np

from workings.classifier import text_fields
from workings.classifier.deciding import label_number, pack_labels, unpack_labels
from workings.classifier.features import Features
from workings.classifier.formats import fasttext
from workings.classifier.formats.fasttext_features import HashedFeatures
from workings.classifier.formats.fasttext_head import FastTextHead
from workings.classifier.heads import LARGEST_WEIGHT, Linear
from workings.classifier.predictor import Predictor
from workings.classifier.review.settings import ReviewOptions
from workings.classifier.settings import (
    ALGORITHMS,
    NETWORKS,
    AlgorithmOptions,
    CorpusEvaluationOptions,
    TargetOptions,
    TrainingOptions,
    check_types,
)
from workings.classifier.thresholds import check_target
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.model import Card
from workings.core.options import options_of, picked, settings_from
from workings.core.stored import Stored
from workings.documents.corpus import Reading
from workings.documents.labelled import LabelledData, read_labelled
from workings.documents.labels import Label
from workings.explain.working import Working
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon, choose_units

# Training, judging and explaining are imported where they are used, so that a command that only predicts starts soon.
if TYPE_CHECKING:
    from workings.classifier.evaluation import Evaluation, MultiLabelEvaluation
    from workings.classifier.review.doubts import Review
    from workings.index.evidence import EvidenceSource
    from workings.vectors.model import Vectors


class Classifier(Predictor):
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
        from workings.classifier import summary
        from workings.classifier.fitting import fit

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
    ) -> "Review":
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

    def evaluate(
        self,
        data: LabelledData | Any,
        labels: Iterable[object] | None = None,
        **options: Unpack[CorpusEvaluationOptions],
    ) -> "Evaluation | MultiLabelEvaluation":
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
        from workings.classifier import evaluation
        from workings.classifier.fitting import labels_mismatch, row_labels
        from workings.classifier.review.reading import reading_rows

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
        evidence: "EvidenceSource | None" = None,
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
        from workings.classifier import explaining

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

    def embeddings(self) -> "Vectors":
        """Give the word vectors that `cbow` has learned for its task."""
        from workings.vectors.model import Vectors
        from workings.vectors.space import Space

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

    def _retrained(self, rows: Any, gold: Sequence[Any], threads: int | None) -> Self:
        """A model with the same settings, and thresholds that are chosen in the same way."""
        target = picked(TargetOptions, self.card.settings)
        return self.train(rows, gold, threads=threads, multi_label=self.multi_label, **self._options(), **target)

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
