"""The `Parser`."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, Self, Unpack

import numpy as np

from workings.algorithms.features import MOST_CLASSES
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import settings_from
from workings.core.progress import Advance, progress
from workings.core.registry import load_as
from workings.core.stored import Stored
from workings.documents.formats.conllu import Treebank, read_treebank
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.treebank import BLANK, Sentence, numerals
from workings.documents.universal_dependencies import dev_for
from workings.explain.results import Figures
from workings.parser import explanation, lifting, training, votes
from workings.parser.attributes import codes_of_tagset, describe, items_from, items_of
from workings.parser.gold_trees import GoldTrees, check_heads
from workings.parser.graph import GraphParser
from workings.parser.graph_working import GraphWorking
from workings.parser.settings import ALGORITHMS, TrainingOptions, fitted
from workings.parser.training import Builder
from workings.parser.transition_working import TransitionWorking
from workings.tagger.annotator import Annotator, Weigh
from workings.tagger.model import Tagger
from workings.tagger.posteriors import posteriors
from workings.tagger.settings import EvaluationOptions
from workings.tagger.training import Plan, facts, held_out
from workings.treebank import scorer
from workings.treebank.confidence import Calibration, Evidence
from workings.treebank.explanation import Annotation
from workings.treebank.perceptron import Perceptron
from workings.treebank.seen import Seen
from workings.treebank.splitter import Splitter
from workings.treebank.tagset import Text
from workings.vectors.model import Vectors

_ARC_COLUMNS = ("head", "deprel")
_MOST_EPOCHS_TO_REVIEW = 5
_GIVEN_TAGS_RIGHT = 0.99


class Parser(Annotator):
    """A whole pipeline from raw text to dependency trees. Make one with `train` or `load`.

    Attributes
    ----------
    tagger
        Its Tagger, which has the splitter and the lemmatiser too.

    Examples
    --------
    >>> gold = wk.Sentence.of(["dogs", "bark"], upos=["NOUN", "VERB"], head=[2, 0], deprel=["nsubj", "root"])
    >>> parser = wk.Parser.train([gold] * 5)
    >>> parser.predict("dogs bark")[0].heads
    [2, 0]
    """

    kind = "parser"

    def __init__(self, tagger: Tagger, builder: Builder, labels: Sequence[str], root_label: str, card: Card) -> None:
        self.tagger, self.splitter, self.builder, self.card = tagger, tagger.splitter, builder, card
        self.labels, self.root_label = list(labels), root_label
        self._seen = tagger._seen

    @classmethod
    def train(cls, data: Treebank, **options: Unpack[TrainingOptions]) -> Self:
        """Learn a splitter, a tagger, a lemmatiser and a parser from all of a treebank.

        Parameters
        ----------
        data
            CoNLL-U in a file, folder, glob or URL, or in several; or Sentences.

        Examples
        --------
        >>> gold = wk.Sentence.of(["dogs", "bark"], upos=["NOUN", "VERB"], head=[2, 0], deprel=["nsubj", "root"])
        >>> wk.Parser.train([gold] * 5, beam=1).evaluate([gold]).las
        1.0
        """
        asked = settings_from(TrainingOptions, options)
        given = read_abbreviations(asked.abbreviations)
        sentences = read_treebank(data, asked.encoding, asked.on_error)
        dev = dev_for(data, asked.dev)
        judged = None if dev is None else read_treebank(dev, asked.encoding, asked.on_error)
        settings = fitted(asked, sum(map(len, sentences)))
        check_heads([*sentences, *(judged or ())], asked.single_root)
        trees = GoldTrees.of(sentences, projective=asked.algorithm != "chu-liu-edmonds")
        vectors = None if asked.vectors is None else load_as(Vectors, asked.vectors)
        plan = Plan.of(sentences, vectors=vectors, seed=asked.seed)
        apart, shares = held_out(sentences, has_dev=judged is not None)
        with Workers(asked.threads) as workers:
            with progress("Training the tagger", training.FOLDS + len(shares) + 1) as advance:
                parts, *others = [workers.start(plan.learn, share, advance) for share in shares]
                splitter = workers.start(Splitter.train, sentences, asked.seed, advance, given)
                tagged = training.cross_tagged(plan, workers, advance)
                tagger = Tagger(plan.tagset, *parts.result(), splitter.result(), Card(plan.settings, facts(sentences)))
                tagger._seen = Seen.of(sentences)
                blind = [Tagger(plan.tagset, *other.result(), tagger.splitter, tagger.card) for other in others]
            assert isinstance(tagger.labeller, Perceptron)
            items = items_of(tagged, tagger.columns, tagger.labeller.word_attributes)
            inputs = training.network_inputs(settings, items, vectors, tagger.labeller.word_attributes)
            builders = training.learn_twice(settings, items, trees, shares, bool(plan.clusters), inputs, workers)
        card = Card(settings, tagger.card.data)
        models = [cls(tagger, builder, trees.labels, trees.root_label, card) for builder in builders]
        if judged:
            card.scores = dict(models[0].evaluate(judged, threads=asked.threads))
            models[0]._calibrate_as(models[0], judged)
        elif found := list(compress(tagged, apart)):
            models[1]._attach(found)
            card.scores = scorer.score(list(compress(sentences, apart)), found, models[1].columns, splitting=False)
            unseeing = cls(blind[0], builders[1], trees.labels, trees.root_label, card)
            models[0]._calibrate_as(unseeing, list(compress(sentences, apart)))
        return models[0]

    @property
    def columns(self) -> list[str]:
        """The columns that it predicts: the tagger's, and `head`, which comes with `deprel`."""
        return [*self.tagger.columns, "head"]

    def _annotate(self, sentences: Sequence[Sentence]) -> None:
        self.builder.require_length(max(map(len, sentences), default=0))
        assert isinstance(self.tagger.labeller, Perceptron)
        text, known = Text.of([sentence.words for sentence in sentences]), self.tagger.labeller.word_attributes
        table = known.table(text.words)
        tags = self.tagger.labeller.decode_with(text, table)
        lemmas = self.tagger._fill(sentences, text, tags).get("lemma") or [BLANK] * len(tags)
        self._attach_as(sentences, text, items_from(text, table, lemmas, self._tag_codes[tags], known))

    @cached_property
    def _tag_codes(self) -> Array:
        return codes_of_tagset(self.tagger.tagset)

    @property
    def _reviewed(self) -> Sequence[str]:
        return _ARC_COLUMNS

    def _weigh(self, sentences: Sequence[Sentence]) -> dict[str, Evidence]:
        self._annotate(sentences)
        text, tagset = Text.of([sentence.words for sentence in sentences]), self.tagger.tagset
        found, quantiles = posteriors(self.tagger.labeller, text), votes.quantiles(text)

        def vote(voter: int) -> Sequence[Sentence]:
            retagged, tags = [sentence.copy() for sentence in sentences], found.sample(quantiles[voter])
            for column in tagset.columns:
                for sentence, values in zip(retagged, text.split(tagset.values(tags, column)), strict=True):
                    sentence[column] = values
            self._voters[voter]._attach(retagged)
            return retagged

        arcs = votes.arc_evidence(sentences, vote, found.probabilities[:, 0])
        return self.tagger._evidence(sentences, found) | arcs

    def _weigh_with_their_tags(self, sentences: Sequence[Sentence]) -> dict[str, Evidence]:
        def vote(voter: int) -> Sequence[Sentence]:
            copies = [sentence.copy() for sentence in sentences]
            self._voters[voter]._attach(copies)
            return copies

        self._attach(sentences)
        return votes.arc_evidence(sentences, vote, np.full(sum(map(len, sentences)), _GIVEN_TAGS_RIGHT))

    @cached_property
    def _voters(self) -> list["Parser"]:
        builders = votes.voters_of(self.builder)
        return [Parser(self.tagger, builder, self.labels, self.root_label, self.card) for builder in builders]

    def _fitted(self, treebank: Sequence[Sentence]) -> Sequence[Sentence]:
        check_heads(treebank, single_root=False)
        return treebank

    def _calibrations(self) -> Calibration:
        return Calibration({**self.tagger._calibration.weights, **self._calibration.weights})

    def _calibrate_as(self, model: "Parser", gold: Sequence[Sentence]) -> None:
        """`model` is one like it that did not learn from `gold`."""
        weights = model._calibrated_on(gold).weights
        self._calibration = Calibration({name: row for name, row in weights.items() if name in _ARC_COLUMNS})
        self.tagger._calibration = Calibration({name: row for name, row in weights.items() if name not in _ARC_COLUMNS})

    def _learner(self, sentences: Sequence[Sentence]) -> Callable[[Array, Advance], Weigh]:
        """Its parsers read the treebank's own tags, which makes them better judges of its trees, and train briefly."""
        settings = self.card.settings | {"epochs": min(self.card.settings["epochs"], _MOST_EPOCHS_TO_REVIEW)}
        check_heads(sentences, single_root=bool(settings.get("single_root", True)))
        trees = GoldTrees.of(sentences, projective=settings["algorithm"] != "chu-liu-edmonds")
        items, has_clusters = self._items(sentences), "clustered_words" in self.tagger.card.settings

        def learn(wanted: Array, advance: Advance) -> Weigh:
            builder = training._learn(settings, items, trees, wanted, has_clusters, advance)
            return Parser(self.tagger, builder, trees.labels, trees.root_label, self.card)._weigh_with_their_tags

        return learn

    def evaluate(self, gold: Treebank, **options: Unpack[EvaluationOptions]) -> Figures:
        """Measure the attachment scores, `uas` and `las`, and the tagger's accuracies on a treebank.

        Parameters
        ----------
        gold
            A treebank, as for `train`.
        """
        return super().evaluate(gold, **options)

    @property
    def _tagger(self) -> Tagger:
        return self.tagger

    def _explain_sentence(self, sentence: Sentence) -> Annotation:
        assert isinstance(self.tagger.labeller, Perceptron)
        items, words, labels = self._items([sentence]), sentence.words, explanation.shown_labels(self.labels)
        attributes = describe([sentence], self.tagger.columns, self.tagger.labeller.word_attributes)
        if isinstance(self.builder, GraphParser):
            parse = GraphWorking(self.builder, items, words, attributes, labels).parse()
        else:
            search, system = self.builder.search(items, labels), self.builder.settings["algorithm"]
            parse = TransitionWorking(search, system, self.builder.templates, words, attributes).parse()
        tags = self.tagger._explain_sentence(sentence)
        return explanation.annotation(sentence, parse, self.root_label, tags, self.columns[0])

    def sizes(self) -> dict[str, Any]:
        """Give the tagger's sizes, and the number of dependency `labels`."""
        labels = {self.root_label, *(label.partition(lifting.MARK)[0] for label in self.labels)}
        return self.tagger.sizes() | {"labels": len(labels)}

    def pack(self) -> Stored:
        stored = Stored(
            {"labels": self.labels, "root_label": self.root_label, "tagger_settings": self.tagger.card.settings}
        )
        if self._calibration.weights:
            stored.add("calibration", self._calibration.pack())
        return stored.add("tagger", self.tagger.pack()).add("builder", self.builder.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        tagger = Tagger.unpack(stored.part("tagger"), Card(stored.fact("tagger_settings", dict), card.data))
        stored.require(isinstance(tagger.labeller, Perceptron), "tagger", "is no perceptron")
        labels, settings = stored.fact("labels", list[str]), stored.settings(card.settings)
        stored.require(0 < len(labels) <= MOST_CLASSES, "labels")
        kind = training.builder_of(settings.choice("algorithm", ALGORITHMS))
        builder = kind.unpack(stored.part("builder"), settings, len(labels))
        parser = cls(tagger, builder, labels, stored.fact("root_label", str), card)
        parser._calibration = Calibration.unpack(stored, _ARC_COLUMNS, votes.SIGNALS)
        return parser

    def _items(self, sentences: Sequence[Sentence]) -> Items:
        assert isinstance(self.tagger.labeller, Perceptron)
        return items_of(sentences, self.tagger.columns, self.tagger.labeller.word_attributes)

    def _attach(self, sentences: Sequence[Sentence]) -> None:
        """Give tagged sentences their trees."""
        self._attach_as(sentences, Text.of([sentence.words for sentence in sentences]), self._items(sentences))

    def _attach_as(self, sentences: Sequence[Sentence], text: Text, items: Items) -> None:
        all_heads, numbers = self.builder.parse(items)
        all_labels = self._label_names[np.where(all_heads, numbers, -1)]
        found = zip(sentences, text.split(all_heads.tolist()), text.split(all_labels.tolist()), strict=True)
        for sentence, lifted, marked in found:
            heads, labels = lifting.lower(lifted, marked)
            sentence["head"], sentence["deprel"] = numerals(heads), labels

    @cached_property
    def _label_names(self) -> Array:
        """The root's is last."""
        return np.array([*self.labels, self.root_label], object)
