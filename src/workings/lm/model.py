"""The `NgramModel`: the ways to make one, to derive another from it, and to store it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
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
from workings.documents.corpus import Data
from workings.documents.training import CachedCorpus
from workings.explain.working import Working
from workings.lm import given_tables
from workings.lm.algorithms.base import Estimator
from workings.lm.algorithms.counted import Counted
from workings.lm.algorithms.listed import Arpa
from workings.lm.algorithms.mixture import Mixture
from workings.lm.algorithms.smoothing import Smoothing, canonical
from workings.lm.algorithms.storing import unpack_estimator, unpack_markers
from workings.lm.comparison import Comparison, compare
from workings.lm.continuing import Start
from workings.lm.formats import arpa_reader
from workings.lm.language_model import LanguageModel
from workings.lm.mixing.mix import mix
from workings.lm.ngram_queries import NgramQueries
from workings.lm.settings import MixingOptions, NgramOptions, SmoothingOptions
from workings.lm.shrinking.prune import Pruning
from workings.lm.shrinking.settings import PruningOptions
from workings.lm.training import estimate, fit_weights, train
from workings.tokenizer.lexicon import (
    FIRST_ENTRY,
    Lexicon,
    UnitsChoice,
    choose_units,
)
from workings.tokenizer.model import Tokenizer
from workings.words.splitting import Words

_SMOOTHING_SETTINGS = options_of(SmoothingOptions)


class NgramModel(NgramQueries):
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
