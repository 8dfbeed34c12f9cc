"""The `Tagger`."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import options_of, settings_from
from workings.core.progress import Advance, log, progress
from workings.core.stored import Stored
from workings.documents.formats.conllu import Treebank, read_treebank
from workings.documents.sentences.abbreviations import read_abbreviations
from workings.documents.treebank import BLANK, Sentence, column_name
from workings.documents.universal_dependencies import dev_for
from workings.explain.results import Figures
from workings.tagger import explanation, training
from workings.tagger.algorithms.hmm import Hmm
from workings.tagger.annotator import Annotator, Weigh, require_length
from workings.tagger.given_tables import GivenTables, Tables
from workings.tagger.hmm_working import hmm_working
from workings.tagger.lemmatizer import Lemmatizer
from workings.tagger.posteriors import SIGNALS, Posteriors, posteriors, tag_evidence
from workings.tagger.settings import EvaluationOptions, TrainingOptions
from workings.tagger.table_mistakes import mistakes
from workings.tagger.tables_working import tables_working
from workings.treebank import scorer
from workings.treebank.confidence import Calibration, Evidence
from workings.treebank.explanation import Annotation
from workings.treebank.perceptron import Perceptron
from workings.treebank.seen import Seen
from workings.treebank.spelling import plain_spelling
from workings.treebank.splitter import Splitter
from workings.treebank.tagset import Tagset, Text

Labeller = Perceptron | Hmm | GivenTables
_SENTENCES_PER_JOB = 250
_LONGEST_SENTENCE = 200_000  # a trellis of trigrams takes some kilobytes for each word
_LABELLERS: dict[str, type[Labeller]] = {"perceptron": Perceptron, "hmm": Hmm, "tables": GivenTables}


class Tagger(Annotator):
    """Splits raw text into sentences and words, and gives each word tags and a lemma. Make one with `train` or `load`.

    Examples
    --------
    >>> tagger = wk.Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], algorithm="hmm")
    >>> tagger.tag(["dogs"])
    ['NOUN']
    """

    kind = "tagger"

    def __init__(
        self, tagset: Tagset, labeller: Labeller, lemmatizer: Lemmatizer | None, splitter: Splitter, card: Card
    ) -> None:
        self.tagset, self.labeller, self.lemmatizer = tagset, labeller, lemmatizer
        self.splitter, self.card = splitter, card

    @classmethod
    def train(cls, data: Treebank, **options: Unpack[TrainingOptions]) -> Self:
        """Learn a splitter, a tagger and, if the treebank has lemmas, a lemmatiser.

        Parameters
        ----------
        data
            CoNLL-U, lines of `word/TAG` or two columns, in a file, folder, glob or URL, or in several; Sentences; or
            lists of (word, tag).

        Examples
        --------
        >>> wk.Tagger.train([[("dogs", "NOUN"), ("bark", "VERB")]], algorithm="hmm").tag(["dogs", "bark"])
        ['NOUN', 'VERB']
        """
        asked = settings_from(TrainingOptions, options)
        given = read_abbreviations(asked.abbreviations)
        sentences = read_treebank(data, asked.encoding, asked.on_error)
        dev = dev_for(data, asked.dev)
        judged = None if dev is None else read_treebank(dev, asked.encoding, asked.on_error)
        plan = training.Plan.of(sentences, **options)
        _point_to_entities(plan.tagset)
        apart, shares = training.held_out(sentences, has_dev=judged is not None)
        with Workers(asked.threads) as workers, progress("Training", len(shares) + 1) as advance:
            splitter = workers.start(Splitter.train, sentences, asked.seed, advance, given)
            learned = workers.run(lambda wanted: plan.learn(wanted, advance), shares)
            card = Card(plan.settings, training.facts(sentences))
            models = [cls(plan.tagset, *found, splitter.result(), card) for found in learned]
        if gold := models[0]._fitted(judged) if judged else list(compress(sentences, apart)):
            predicted = models[-1].predict(gold, threads=asked.threads)
            card.scores = scorer.score(gold, predicted, models[0].columns, splitting=False)
            models[0]._calibration = models[-1]._calibrated_on(gold)
        models[0]._seen = Seen.of(sentences)
        return models[0]

    @classmethod
    def from_tables(
        cls, transition: Tables, emission: Tables, *, scores: str = "probabilities", end: bool = True
    ) -> Self:
        """Make a hidden Markov model from given tables, such as a textbook's.

        Parameters
        ----------
        transition
            `transition[tag][next tag]`, where `BOS` and `EOS` (or `<s>` and `</s>`) are the ends of a sentence.
        emission
            `emission[tag][word]`.
        scores
            What the numbers are: `probabilities`, which multiply along a path; `costs`, whose least sum wins; or
            `weights`, such as log-probabilities, whose highest sum wins.
        end
            Count the transitions to `EOS`, if there are any.
        """
        tables = GivenTables.of(transition, emission, scores, end=end)
        for mistake in mistakes(tables):
            log.warning("Check the tables: %s.", mistake.cause)
        card = Card({"algorithm": "tables", "columns": ["xpos"], "scores": scores})
        return cls(Tagset(["xpos"], [(tag,) for tag in tables.tags]), tables, None, Splitter.by_rules(), card)

    @property
    def columns(self) -> list[str]:
        return [*self.tagset.columns, "lemma"] if self.lemmatizer else list(self.tagset.columns)

    @overload
    def tag(self, words: Iterable[str], column: str | None = ..., *, threads: int | None = ...) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def tag(
        self, words: Iterable[Sequence[str]], column: str | None = ..., *, threads: int | None = ...
    ) -> list[list[str]]: ...
    def tag(
        self, words: Iterable[str] | Iterable[Sequence[str]], column: str | None = None, *, threads: int | None = None
    ) -> list[str] | list[list[str]]:
        """Give a tag for each word of a sentence, or such a list for each of many.

        Parameters
        ----------
        words
            A list of words, or a list of such lists.
        column
            One of `columns`. By default, the first.
        threads
            All cores by default.
        """
        sentences, is_one = _as_sentences(words)
        name = column_name(column or self.columns[0])

        def tag_part(first: int) -> list[list[str]]:
            text = Text.of(sentences[first : first + _SENTENCES_PER_JOB])
            return text.split(self._values(text, self.labeller.decode(text), name))

        if is_one and threads is None:
            return tag_part(0)[0]
        with Workers(threads) as workers:
            firsts = range(0, len(sentences), _SENTENCES_PER_JOB)
            parts = workers.map(tag_part, firsts, at_once=lambda _: len(firsts) == 1)
            found = list(chain.from_iterable(parts))
        return found[0] if is_one else found

    def confidences(self, words: Iterable[str] | Iterable[Sequence[str]]) -> list[float] | list[list[float]]:
        """Give an HMM's probability of each word's tag, given the whole sentence.

        Parameters
        ----------
        words
            As for `tag`.
        """
        if isinstance(self.labeller, Perceptron):
            raise UsageError("a perceptron's scores are no probabilities", "Use predict(…, confidence=True).")
        sentences, is_one = _as_sentences(words)
        text = Text.of(sentences)
        return self.labeller.confidences(text) if is_one else text.split(self.labeller.confidences(text))

    def _annotate(self, sentences: Sequence[Sentence]) -> None:
        require_length(max(map(len, sentences), default=0), _LONGEST_SENTENCE)
        text = Text.of([sentence.words for sentence in sentences])
        self._fill(sentences, text, self.labeller.decode(text))

    def _fill(self, sentences: Sequence[Sentence], text: Text, tags: Array) -> dict[str, list[str]]:
        """Give the sentences of a text the columns that follow from its tags. Those are also returned, unsplit."""
        columns = {column: self._values(text, tags, column) for column in self.columns}
        for column, values in columns.items():
            for sentence, own in zip(sentences, text.split(values), strict=True):
                sentence[column] = own
        return columns

    @property
    def _reviewed(self) -> Sequence[str]:
        return self.tagset.columns

    def _weigh(self, sentences: Sequence[Sentence]) -> dict[str, Evidence]:
        self._annotate(sentences)
        return self._evidence(sentences, posteriors(self.labeller, Text.of([s.words for s in sentences])))

    def _evidence(self, tagged: Sequence[Sentence], found: Posteriors) -> dict[str, Evidence]:
        is_new = np.array([plain_spelling(word) not in self._known for sentence in tagged for word in sentence.words])
        return tag_evidence(tagged, self.tagset, found, is_new)

    @cached_property
    def _known(self) -> Container[str]:
        match self.labeller:
            case Perceptron():
                return self.labeller.word_attributes.usual
            case Hmm():
                return {form for form, _, _ in self.labeller.emissions.counts}
        return ()

    def _learner(self, sentences: Sequence[Sentence]) -> Callable[[Array, Advance], Weigh]:
        if isinstance(self.labeller, GivenTables):
            raise UsageError("a model from tables cannot be trained again", "Leave --cross-validate out.")
        own = {name: value for name, value in self.card.settings.items() if name in options_of(TrainingOptions)}
        plan = training.Plan.of(sentences, **own)
        if isinstance(self.labeller, Perceptron):
            plan = replace(plan, clusters=self.labeller.word_attributes.clusters)

        def learn(wanted: Array, advance: Advance) -> Weigh:
            labeller, _ = plan.learn(wanted, advance)
            return Tagger(plan.tagset, labeller, None, self.splitter, self.card)._weigh

        return learn

    def _is_annotated(self, sentence: Sentence) -> bool:
        return super()._is_annotated(sentence) or any(tag != BLANK for tag in sentence["upos"])

    def _fitted(self, treebank: Sequence[Sentence]) -> Sequence[Sentence]:
        """Tags that come alone are read as `upos`. If they are plainly this model's `xpos`, they move there."""
        if "xpos" not in self.tagset.columns or any(set(sentence["xpos"]) != {BLANK} for sentence in treebank):
            return treebank
        tags = Counter(tag for sentence in treebank for tag in sentence["upos"])
        known = {"upos": 0}
        for column, values in zip(self.tagset.columns, zip(*self.tagset.tags, strict=True), strict=True):
            known[column] = sum(tags[value] for value in set(values) - {BLANK})
        if known["xpos"] <= max(known["upos"], tags.total() / 2):
            return treebank
        log.info("The tags are this model's xpos, and are compared with that.")
        moved = ({"upos": sentence["xpos"], "xpos": sentence["upos"]} for sentence in treebank)
        return [replace(s, columns=s.columns | columns) for s, columns in zip(treebank, moved, strict=True)]

    def evaluate(self, gold: Treebank, **options: Unpack[EvaluationOptions]) -> Figures:
        """Measure the accuracy of each column on a treebank. `accuracy` is that of the first that it has.

        Parameters
        ----------
        gold
            A treebank, as for `train`.
        """
        figures = super().evaluate(gold, **options)
        _point_to_entities(self.tagset)
        accuracy = next(figures[column] for column in self.columns if column in figures)
        return Figures({"accuracy": accuracy, **figures})

    @property
    def _tagger(self) -> Self:
        return self

    def _explain_sentence(self, sentence: Sentence) -> Annotation:
        words, names = sentence.words, self.tagset.names
        match self.labeller:
            case Perceptron():
                tagging = explanation.perceptron_working(self.labeller.working(Text.of([words]), names))
            case Hmm():
                tagging = hmm_working(self.labeller, words, names)
            case GivenTables():
                tagging = tables_working(self.labeller, words).tagging
        return explanation.annotation(sentence, tagging, self.tagset, self.lemmatizer)

    def sizes(self) -> dict[str, Any]:
        """Give the number of its `tags`."""
        return {"tags": len(self.tagset.tags)}

    def pack(self) -> Stored:
        stored = Stored().add_rows("tags", list(self.tagset.tags)).add("labeller", self.labeller.pack())
        stored.add("splitter", self.splitter.pack())
        if self._calibration.weights:
            stored.add("calibration", self._calibration.pack())
        if self._seen:
            stored.add("seen", self._seen.pack())
        return stored.add("lemmatizer", self.lemmatizer.pack()) if self.lemmatizer else stored

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        settings = stored.settings(card.settings)
        tagset = Tagset.unpack(stored, settings)
        labeller = _LABELLERS[settings.choice("algorithm", _LABELLERS)].unpack(stored.part("labeller"), tagset)
        lemmatizer = Lemmatizer.unpack(stored.part("lemmatizer"), tagset.tags) if "lemmatizer" in stored.facts else None
        tagger = cls(tagset, labeller, lemmatizer, Splitter.unpack(stored.part("splitter")), card)
        tagger._calibration = Calibration.unpack(stored, tagset.columns, SIGNALS)
        tagger._seen = Seen.unpack(stored.part("seen")) if "seen" in stored.facts else None
        return tagger

    def _values(self, text: Text, tags: Any, column: str) -> list[str]:
        if column not in self.columns:
            raise UsageError(f"this tagger does not predict {column}", f"Ask for {' or '.join(self.columns)}.")
        if self.lemmatizer and column == "lemma":
            return self.lemmatizer.lemmas(text.words, tags.tolist())
        return self.tagset.values(tags, column)


def _point_to_entities(tagset: Tagset) -> None:
    """Tags that mark spans come out in illegal orders, and their accuracy mostly counts the words outside."""
    for values in map(set, zip(*tagset.tags, strict=True)):
        marks = values - {"O", "_"}
        if marks and all(mark[:2] in ("B-", "I-", "E-", "S-", "L-", "U-") for mark in marks):
            log.warning(
                "Tags such as %s mark spans. `workings entities` (wk.EntityRecognizer) gives only legal ones, and "
                "scores them by F1, where a tagger's accuracy flatters.",
                min(marks),
            )
            return


def _as_sentences(words: Iterable[Any]) -> tuple[list[Sequence[str]], bool]:
    if isinstance(words, str):
        raise UsageError("this takes a list of words", "For raw text, use `predict`.")
    items = list(words)
    is_one = bool(items) and isinstance(items[0], str)
    return [items] if is_one else items, is_one
