"""The `NgramModel`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, Unpack

from workings.core.arrays import Ragged
from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, format_suffix
from workings.core.model import Card
from workings.core.options import options_of
from workings.core.progress import log
from workings.core.registry import load_as
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.documents.corpus import Data
from workings.documents.training import CachedCorpus
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource
from workings.lm import explanation, given_tables
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.listed import Arpa
from workings.lm.algorithms.mixture import Mixture
from workings.lm.algorithms.smoothing import Smoothing, canonical
from workings.lm.algorithms.storing import unpack_estimator, unpack_markers
from workings.lm.comparison import Comparison, compare
from workings.lm.continuing import Start
from workings.lm.evidence import NgramEvidence
from workings.lm.formats import arpa_reader, arpa_writer
from workings.lm.formats.arpa_spelling import ArpaSpelling
from workings.lm.histories import Histories
from workings.lm.language_model import LanguageModel
from workings.lm.mixing.mix import mix
from workings.lm.ngram_scoring import NgramScoring, parse_history
from workings.lm.scoring.predictor import TriePredictor
from workings.lm.settings import MixingOptions, NgramOptions, SmoothingOptions
from workings.lm.shrinking.prune import Pruning
from workings.lm.shrinking.settings import PruningOptions
from workings.lm.surprise import Surprise
from workings.lm.training import estimate, fit_weights, train
from workings.tokenizer.lexicon import (
    BOUNDARY,
    FIRST_ENTRY,
    UNKNOWN,
    Lexicon,
    UnitsChoice,
    choose_units,
    with_boundaries,
)
from workings.tokenizer.model import Tokenizer
from workings.words.splitting import Words

_SMOOTHING_SETTINGS = options_of(SmoothingOptions)


class NgramModel(NgramScoring):
    """A language model that predicts each token from the few before it. Make one with `train` or `load`.

    Examples
    --------
    >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], order=2)
    >>> lm.score("we drink tea").perplexity < lm.score("tea drink we").perplexity
    True
    """

    def __init__(self, lexicon: Lexicon, estimator: Estimator, card: Card) -> None:
        self.lexicon, self.estimator, self.card = lexicon, estimator, card

    @classmethod
    def train(cls, data: Data | CachedCorpus, **options: Unpack[NgramOptions]) -> Self:  # type: ignore[override]
        """Count the n-grams of a corpus, and estimate probabilities from them. Each line is a sequence.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="add-k", order=2, closed=True)
        >>> lm.probability("tea", "drink", exact=True)
        Fraction(2, 7)
        """
        earlier = options.get("start")
        start = None if earlier is None else Start.of(load_as(LanguageModel, earlier))  # type: ignore[type-abstract]
        return cls(*train(data, options, start))

    @classmethod
    def from_counts(
        cls,
        table: given_tables.Table,
        *,
        algorithm: str = "mle",
        followers: Mapping[given_tables.Ngram, int] | None = None,
        tokenizer: UnitsChoice = "whitespace",
        encoding: str = "utf-8",
        **options: Unpack[SmoothingOptions],
    ) -> Self:
        """Make a model from a table of counts, such as a textbook's.

        Parameters
        ----------
        table
            A mapping or a file of n-grams and their counts. That of the empty n-gram is the size of the corpus.
        algorithm
            As for `train`.
        followers
            How many distinct words follow a history, where the table does not list them all.
        tokenizer
            How the texts that it scores are split, as for `train`.
        encoding
            That of the file.

        Examples
        --------
        >>> wk.NgramModel.from_counts({"": 1000, "white": 40, "snow": 10, "white snow": 8}).probability("snow", "white")
        0.2
        """
        smoothing, units = Smoothing.of(algorithm, **options), choose_units(tokenizer)
        (entries, markers), counts = given_tables.counts_of(table, followers, encoding)
        lexicon, order = Lexicon(units, entries, is_spelled=True), counts.trie.order
        smoothing = fit_weights(smoothing, counts, order, markers, lexicon, None, 0)
        card = Card({**smoothing.settings(), "order": order, **lexicon.settings()})
        return cls(lexicon, estimate(counts, order, markers, smoothing), card)

    @classmethod
    def from_probabilities(
        cls, table: given_tables.Table, *, tokenizer: UnitsChoice = "whitespace", encoding: str = "utf-8"
    ) -> Self:
        """Make a model from a table of probabilities.

        Parameters
        ----------
        table
            A mapping or a file of n-grams, each with the probability of its last word after the others, such as 0.2 or
            "1/3".
        tokenizer
            How the texts that it scores are split, as for `train`.
        encoding
            That of the file.
        """
        (entries, _), estimator = given_tables.probabilities_of(table, encoding)
        return cls._listed("table", Lexicon(choose_units(tokenizer), entries, is_spelled=True), estimator)

    @classmethod
    def from_arpa(cls, path: PathLike, *, tokenizer: UnitsChoice | None = None, threads: int | None = None) -> Self:
        """Read an ARPA file. The model scores as KenLM does.

        Parameters
        ----------
        path
            The file, compressed or not.
        tokenizer
            How the texts that it scores are split, as for `train`. By default, as the model that we exported split
            them; for another tool's file, on white space.
        threads
            All cores by default.
        """
        model = cls._listed("arpa", *arpa_reader.read(Path(path), threads))
        return model if tokenizer is None else model.with_tokenizer(tokenizer)

    @classmethod
    def mix(cls, models: Sequence[LanguageModel | PathLike], **options: Unpack[MixingOptions]) -> Self:
        """Make one model of several, as a weighted sum over all their words and n-grams. It exports to ARPA.

        Parameters
        ----------
        models
            Two or more n-gram models or their files, which split text alike. Orders and vocabularies may differ.

        Examples
        --------
        >>> tea = wk.NgramModel.train(["we drink tea"], algorithm="mle")
        >>> coffee = wk.NgramModel.train(["we drink coffee"], algorithm="mle")
        >>> round(wk.NgramModel.mix([tea, coffee], weights=[0.7, 0.3]).probability("tea", "we drink"), 3)
        0.7
        """
        return cls(*mix(models, options, partial(load_as, NgramModel)))

    @classmethod
    def _listed(cls, algorithm: str, lexicon: Lexicon, estimator: Estimator) -> Self:
        return cls(lexicon, estimator, Card({"algorithm": algorithm, "order": estimator.order, **lexicon.settings()}))

    @property
    def order(self) -> int:
        """The length of its longest n-grams."""
        return self.estimator.order

    @property
    def _takes_a_tokenizer(self) -> bool:
        return self.lexicon.is_spelled or isinstance(self.estimator, Arpa)

    def with_tokenizer(self, tokenizer: UnitsChoice) -> Self:
        """Give the same model with another tokeniser, if it came from an ARPA file or a table.

        Parameters
        ----------
        tokenizer
            As for `train`.
        """
        if not self._takes_a_tokenizer:
            raise UsageError("this model carries the tokeniser that it was trained with", "Leave --tokenizer out.")
        units = choose_units(tokenizer)
        if units == self.units:
            return self
        if units == Words("whitespace"):  # text that is split already, as by `split`, has the export's spellings
            lexicon = Lexicon(units, Ragged.of_bytes(self._arpa_spelling.names), is_spelled=True)
        else:
            is_spelled = self.lexicon.is_spelled or isinstance(units, Tokenizer)
            lexicon = Lexicon(units, self.lexicon.entries, is_spelled=is_spelled)
        settings = {name: value for name, value in self.card.settings.items() if name not in self.lexicon.settings()}
        return type(self)(lexicon, self.estimator, replace(self.card, settings=settings | lexicon.settings()))

    def reestimate(
        self,
        algorithm: str | None = None,
        order: int | None = None,
        *,
        dev: Data | None = None,
        **options: Unpack[SmoothingOptions],
    ) -> Self:
        """Give the model that the same corpus gives with another estimator or a lower order, without counting again.

        Parameters
        ----------
        algorithm, order
            As for `train`. By default, this model's. With the same algorithm, so are the settings below.
        dev
            A corpus on which to fit the weights of `interpolation`.
        """
        old = self.card.settings
        given: dict[str, Any] = dict(options)
        if not isinstance(self.estimator, Counted):
            raise UsageError("this model holds probabilities, and no counts to estimate from", "Train it from text.")
        counts, markers = self.estimator.counts, self.estimator.markers
        require_range(1, counts.trie.order, order=order)
        order, algorithm = order or self.order, canonical(algorithm or old["algorithm"])
        if algorithm == old["algorithm"]:
            outdated = ["weights"] if dev is not None or order != self.order else []
            given = {name: old.get(name) for name in _SMOOTHING_SETTINGS if name not in outdated} | given
        smoothing = fit_weights(Smoothing.of(algorithm, **given), counts, order, markers, self.lexicon, dev, 0)
        settings = {name: value for name, value in old.items() if name not in _SMOOTHING_SETTINGS}
        card = Card(settings | smoothing.settings() | {"order": order}, self.card.data)
        return type(self)(self.lexicon, estimate(counts, order, markers, smoothing), card)

    def prune(self, **options: Unpack[PruningOptions]) -> Self:
        """Give a smaller model, without the n-grams whose loss changes it least in relative entropy (Stolcke, 1998).

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], order=2)
        >>> lm.sizes(), lm.prune(ngrams=9).sizes()
        ({'ngrams': [7, 6]}, {'ngrams': [7, 2]})
        """
        with Pruning(self, options) as pruning:
            return pruning.pruned()

    def explain_pruning(self, ngram: str, **options: Unpack[PruningOptions]) -> Working:
        """Show why `prune` would drop an n-gram or keep it.

        Parameters
        ----------
        ngram
            Two or more tokens with spaces between them. It may open with `<s>`, and end in `</s>`.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], order=2)
        >>> lm.explain_pruning("we drink", ngrams=9).result["stays"]
        True
        """
        with Pruning(self, options) as pruning:
            return pruning.explain(ngram)

    def compare(
        self,
        data: Data | CachedCorpus,
        algorithms: Sequence[str] | None = None,
        orders: Sequence[int] | None = None,
        *,
        dev: Data | None = None,
        threads: int | None = None,
        **options: Unpack[SmoothingOptions],
    ) -> Comparison:
        """Measure the perplexity of several estimators and orders, all from this model's counts.

        Parameters
        ----------
        data
            The corpus to measure on.
        algorithms
            By default, all that these counts allow. Each gets those of the settings below that it takes.
        orders
            By default, all up to this model's.
        dev
            A corpus on which to fit the weights of `interpolation`.
        threads
            All cores by default.
        """
        names, orders = list(algorithms or ()), orders or range(1, self.order + 1)
        return compare(self.reestimate, data, names, orders, options, dev=dev, unwrap=self._unwraps, threads=threads)

    def __contains__(self, word: object) -> bool:
        """Whether `probability` knows a word, or takes it for `<unk>`. Over subwords, it must know all the tokens."""
        if word in ("<s>", "</s>"):
            return self.estimator.markers.start if word == "<s>" else self.estimator.markers.end
        if not isinstance(word, str) or word == "<unk>" or not word.strip(" "):
            return False
        if isinstance(self.units, Tokenizer) and self.units.unknown_id in self.units.encode(word, template=False):
            return False
        return min(self.lexicon.ids_of_word(word, is_first=False), default=UNKNOWN) >= FIRST_ENTRY

    def probability(self, word: str, history: str | Sequence[str] = "", *, exact: bool = False) -> float | Fraction:
        """Give the probability of a word after some words.

        Parameters
        ----------
        word
            A word, or `</s>`. Over subwords, this is the product for its tokens, with the space before it.
        history
            The words before it, as a text or a list. Open them with `<s>` for the start of a line.
        exact
            Give a Fraction.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="mle")
        >>> lm.probability("we", "<s>"), lm.probability("tea", "we drink")
        (1.0, 0.5)
        """
        history, opens_line = parse_history(history)
        ids = [BOUNDARY] if word == "</s>" else self.lexicon.ids_of_word(word, is_first=opens_line and not history)
        model = Histories(self.estimator.exactly(), self.lexicon, only=ids) if exact else self._histories
        state, probability = model.start(history, opens_line=opens_line), Fraction(1)
        for id in ids:
            probability *= model.distribution(state).weight(id)
            state = model.advance(state, id)
        return Fraction(probability) if exact else float(probability)

    def _explain_word(self, word: str, history: str = "") -> explanation.Explained:
        """The exact formula that gives `probability`, and the steps that hold it."""
        value = self.probability(word, history, exact=True)
        return explanation.explain_word(self.estimator.exactly(), self.lexicon, history.split(), word, value)

    def exact_probabilities(self, text: str) -> list[Fraction]:
        """Give the probability of each prediction in a text, as Fractions.

        Parameters
        ----------
        text
            One text. The end of each line is predicted too, if the model has `</s>`.
        """
        stream = with_boundaries(self.lexicon.encode(Chunk.of([as_bytes(text)]).sequences()[0]))
        is_predicted = (stream[1:] != BOUNDARY) | self.estimator.markers.end
        return self.estimator.exactly().probabilities(stream)[1:][is_predicted].tolist()

    def _next_tokens(self, *, exact: bool = False) -> Histories:
        return Histories(self.estimator.exactly(), self.lexicon) if exact else self._histories

    def explain(
        self,
        text: str,
        *,
        exact: bool = False,
        bos: bool = True,
        eos: bool = True,
        evidence: EvidenceSource | None = None,
    ) -> Working:
        """Show the estimator's formula at each order, for each token or, past 60, the ten most surprising.

        Parameters
        ----------
        text
            One text.
        exact
            Work in fractions.
        bos, eos
            As for `score`.
        evidence
            An `Index` or its file, whose lines go under the numbers.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="mle")
        >>> "1/2" in lm.explain("we drink tea", exact=True).render()
        True
        """
        estimator = self.estimator.exactly() if exact else self.estimator
        chunk = Chunk.of([as_bytes(text)])
        scores = self._score_chunk(chunk, bos=bos, eos=eos)
        logs = self._token_logs(chunk.sequences()[0], bos=bos, eos=eos).values
        surprise = Surprise.of(chunk, scores, self)
        lines = None if evidence is None else NgramEvidence(evidence, self.card, self.lexicon, estimator)
        return explanation.explain(
            estimator, self.lexicon, text, logs, scores.each()[0], surprise, bos=bos, eos=eos, evidence=lines
        )

    def split(self, text: str) -> list[str]:
        """Give a text's tokens as the ARPA export spells them. With spaces between them, they are what KenLM needs.

        Parameters
        ----------
        text
            One text.

        Examples
        --------
        >>> wk.NgramModel.train(["We don't drink tea."], lowercase=True).split("Don’t drink rum.")
        ['do', "n't", 'drink', 'rum', '.']
        """
        lines = Chunk.of([as_bytes(text)]).sequences()[0]
        return [as_text(token) for line in self._arpa_spelling.split(lines) for token in line]

    def sizes(self) -> dict[str, Any]:
        """Give the number of `ngrams` of each order."""
        return {"ngrams": self.estimator.sizes()}

    def info(self) -> dict[str, Any]:
        """Give its kind, sizes, settings, training data and scores, and what the estimator has fitted."""
        return super().info() | self.estimator.facts()

    def _write(self, path: PathLike) -> None:
        super()._write(path)
        if format_suffix(path) in (".bin", ".binary", ".klm", ".lm"):
            log.warning("%s is in our own format, which KenLM cannot read. For KenLM, name it .arpa.", path)

    def pack(self) -> Stored:
        stored = Stored({"markers": self.estimator.markers._asdict()})
        return stored.add("lexicon", self.lexicon.pack()).add("estimator", self.estimator.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        part, settings = stored.part("estimator"), stored.settings(card.settings)
        markers = unpack_markers(stored)
        is_mixture = card.settings.get("algorithm") == "mixture"
        estimator = Mixture.unpack(part, markers) if is_mixture else unpack_estimator(part, settings, markers)
        lexicon = Lexicon.unpack(stored.part("lexicon"))
        settings.require(settings.fact("order", int) == estimator.order, "order")
        stored.require(estimator.trie.size(1) == FIRST_ENTRY + lexicon.size and estimator.size > 0, "lexicon")
        return cls(lexicon, estimator, card)

    @cached_property
    def _arpa_spelling(self) -> ArpaSpelling:
        return ArpaSpelling(self.lexicon)

    @cached_property
    def _histories(self) -> Histories:
        return Histories(self.estimator, self.lexicon)

    def _make_predictor(self) -> TriePredictor:
        return TriePredictor(self.estimator, self.lexicon)

    def _ngram_at(self, line: Chunk, prediction: int, *, bos: bool) -> list[str]:
        named = explanation.Line(self.lexicon, line)
        return named.ngram(prediction + 1, self.estimator.full_orders(named.stream, bos=bos)[prediction + 1])

    def _write_arpa(self, path: PathLike, threads: int | None) -> None:
        arpa_writer.write(self.estimator, self.lexicon, path, threads)
