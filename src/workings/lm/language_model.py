"""What every language model offers, given that it can score a chunk and say what comes next."""

import pkgutil
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from random import Random
from typing import NamedTuple, Unpack, overload

import numpy as np

from workings.algorithms.decoding import Decoder, NextToken
from workings.algorithms.decoding_working import explain_generation
from workings.algorithms.distribution import EVERY_TOKEN
from workings.algorithms.settings import DecodingOptions
from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike
from workings.core.model import Model
from workings.core.options import picked, require_taken, settings_from
from workings.core.progress import log
from workings.core.registry import load_as
from workings.documents.batch_writer import Target
from workings.documents.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.filtering import Bounds, Filtered, Measure, filter_corpus
from workings.documents.frames import each_text
from workings.documents.training import CachedCorpus, TrainingText
from workings.explain.results import Records
from workings.explain.values import Quoted, quote
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness
from workings.lm import copying
from workings.lm.evaluation import Perplexity, Score, Scores, UnknownWatch, overall
from workings.lm.filter_measures import filter_measure
from workings.lm.settings import ESTIMATOR, CorpusFilterOptions, NgramOptions, TrainingOptions
from workings.tokenizer.lexicon import Units

_NETWORKS = {"transformer": "workings.neural.causal:CausalModel", "masked": "workings.neural.masked:MaskedModel"}


class Next(NamedTuple):
    """A `token` that can come next, and its `probability`."""

    token: str
    probability: float | Fraction


class Continuation(NamedTuple):
    """A `text` that can be generated, and its `probability`."""

    text: str
    probability: float | Fraction


class LanguageModel(Model):
    """What n-gram models and networks share: scoring, filtering and generating. Make one with `train` or `load`.

    Each line of a text is a sequence of its own, whose end is predicted too.

    Examples
    --------
    >>> lm = wk.LanguageModel.train(["we drink tea"], algorithm="mle")
    >>> lm.generate("we")
    'we drink tea'
    """

    kind = "lm"

    @classmethod
    def train(cls, data: Data | CachedCorpus, **options: Unpack[TrainingOptions]) -> "LanguageModel":
        """Learn an n-gram model, or a network, from a corpus.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.

        Examples
        --------
        >>> wk.LanguageModel.train(["we drink tea"], algorithm="witten-bell", order=2).info()["settings"]["order"]
        2
        """
        algorithm = options.get("algorithm", ESTIMATOR.default)
        require_taken(TrainingOptions, options, algorithm)
        if algorithm in _NETWORKS:
            return pkgutil.resolve_name(_NETWORKS[algorithm]).train(data, **options)
        return pkgutil.resolve_name("workings.lm.model:NgramModel").train(data, **picked(NgramOptions, options))

    @property
    @abstractmethod
    def _unwraps(self) -> bool:
        """Whether hard-wrapped text is unwrapped for it."""

    @property
    @abstractmethod
    def units(self) -> Units:
        """The splitter of words, or the tokeniser, that cuts its text."""

    @abstractmethod
    def _score_chunk(self, chunk: Chunk) -> Scores: ...

    @abstractmethod
    def _token_logs(self, lines: Chunk) -> Ragged:
        """The log10 probability of each prediction in each line."""

    @abstractmethod
    def _next_tokens(self, *, exact: bool = False) -> NextToken: ...

    def _normalized(self, documents: Chunk) -> Chunk:
        """For a model that rewrites whole documents before it takes their lines."""
        return documents

    def _chunk_scorer(self, *, bos: bool, eos: bool) -> Callable[[Chunk], Scores]:
        if not (bos and eos):
            raise UsageError("a network scores only whole lines", "Leave bos and eos on, or use an n-gram model.")
        return self._score_chunk

    def _score_text(self, text: str, bos: bool, eos: bool) -> Score:
        return self._chunk_scorer(bos=bos, eos=eos)(Chunk.of([as_bytes(text)])).each()[0]

    def _text_probabilities(self, text: str) -> Array:
        return 10 ** self._chunk_logs(Chunk.of([as_bytes(text)]))

    def _chunk_logs(self, documents: Chunk) -> Array:
        return self._token_logs(self._normalized(documents).sequences()[0]).values

    @overload
    def score(self, text: str, *, bos: bool = ..., eos: bool = ...) -> Score: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[str], *, bos: bool = ..., eos: bool = ...) -> Records[Score]: ...
    def score(self, text: str | Iterable[str], *, bos: bool = True, eos: bool = True) -> Score | Records[Score]:
        """Give the log10 probability and the perplexity of a text, or of each of many.

        Parameters
        ----------
        text
            A str, or many in a list or a series. Each line is a sequence of its own.
        bos, eos
            Whether `<s>` stands before each line, and whether `</s>` is predicted after it. Only an n-gram model can
            do without them.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="mle")
        >>> round(10 ** lm.score("we drink tea").log10_probability, 3)
        0.5
        >>> round(10 ** lm.score("drink", bos=False, eos=False).log10_probability, 3)
        0.25
        """
        if isinstance(text, str):
            return self._score_text(text, bos, eos)
        score_chunk = self._chunk_scorer(bos=bos, eos=eos)
        batches = map_chunks(score_chunk, in_chunks(map(as_bytes, each_text(text))), None)
        return Records(score for batch in batches for score in batch.each())

    def token_probabilities(self, texts: Iterable[str]) -> Array:
        """Give the probability of every prediction, in order. Models over one tokeniser can be mixed by these.

        Parameters
        ----------
        texts
            One text or many. All their predictions come in one array.
        """
        if isinstance(texts, str):
            return self._text_probabilities(texts)
        logs = map(self._chunk_logs, in_chunks(map(as_bytes, each_text(texts))))
        return 10 ** np.concatenate([np.zeros(0), *logs])

    def score_corpus(
        self, data: Data, *, bos: bool = True, eos: bool = True, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Iterator[Scores]:
        """Stream a corpus's scores as batches of NumPy arrays, with a cell for each document.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        bos, eos
            As for `score`.
        threads
            All cores by default.
        **reading
            The options of `Corpus`, such as `unit`, `text_field` and `encoding`.
        """
        corpus = Corpus.of(data, **reading)
        chunks = corpus.chunks(unwrap=corpus.unit is not None and self._unwraps)
        return UnknownWatch().over(map_chunks(self._chunk_scorer(bos=bos, eos=eos), chunks, threads))

    def evaluate(
        self, data: Data | CachedCorpus, *, threads: int | None = None, **reading: Unpack[Reading]
    ) -> Perplexity:
        """Measure perplexity and bits per byte over a whole corpus.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
        threads
            All cores by default.
        **reading
            The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

        Examples
        --------
        >>> coin = wk.NgramModel.from_probabilities({"heads": "1/2", "tails": "1/2"})
        >>> round(coin.evaluate(["heads tails tails"]).perplexity, 3)
        2.0
        """
        text = TrainingText(data, "Scoring", unwrap=self._unwraps, **reading)
        result = overall(UnknownWatch().over(map_chunks(self._score_chunk, text, threads)))
        if result.zero_ngram:
            log.warning("The perplexity is infinite: %s has probability zero.", quote(result.zero_ngram, 200))
        return result

    def filter(self, data: Data, output: Target, **options: Unpack[CorpusFilterOptions]) -> Filtered:
        """Copy the documents whose surprise is within bounds, and add `perplexity` and `bits_per_byte` to each.

        Parameters
        ----------
        data
            A corpus.
        output
            The file for the documents that are kept, or a function that takes its bytes.
        """
        asked = settings_from(CorpusFilterOptions, options)
        bounds = Bounds(asked.min, asked.max, asked.min_percentile, asked.max_percentile)
        measure = self._measure(asked.against, asked.field, asked.by)
        measure.check(bounds)
        corpus = Corpus.of(data, **picked(Reading, options))
        return filter_corpus(corpus, measure, bounds, output, asked.rejected, asked.threads)

    def _measure(
        self, against: "LanguageModel | PathLike | None" = None, field: str | None = None, by: str = "bits-per-byte"
    ) -> Measure:
        """What `filter` goes by."""
        other = None if against is None else load_as(LanguageModel, against)  # type: ignore[type-abstract]
        return filter_measure(self, other, by, field)

    def next(self, prefix: str = "", top: int | None = 10, *, exact: bool = False) -> Records[Next]:
        """List the likeliest next tokens, with their probabilities.

        Parameters
        ----------
        prefix
            The start of a line.
        top
            How many. None or 0 gives all that are possible.
        exact
            Give an n-gram model's probabilities as Fractions.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink coffee"], algorithm="mle")
        >>> [(str(token), probability) for token, probability in lm.next("we")]
        [('drink', 1.0)]
        """
        require_range(0, top=top)
        model = self._next_tokens(exact=exact)
        ids, probabilities = model.distribution(model.start(prefix)).top(top or EVERY_TOKEN)
        return Records(
            Next(Quoted(model.name(id)), p) for id, p in zip(ids.tolist(), probabilities.tolist(), strict=True)
        )

    @overload
    def generate(self, prefix: str = ..., *, seed: int = ..., **decoding: Unpack[DecodingOptions]) -> str: ...
    @overload
    def generate(
        self, prefix: str = ..., *, samples: int, seed: int = ..., **decoding: Unpack[DecodingOptions]
    ) -> list[str]: ...
    def generate(
        self, prefix: str = "", *, samples: int | None = None, seed: int = 0, **decoding: Unpack[DecodingOptions]
    ) -> str | list[str]:
        """Give the prefix and what follows it, up to the end of the line; or a list of such texts.

        Parameters
        ----------
        prefix
            The start of a line.
        samples
            How many texts to give, in a list. By default there is one, as a str.
        seed
            The same seed gives the same texts.

        Examples
        --------
        >>> lm = wk.NgramModel.train(["we drink tea", "we drink tea", "we drink coffee"], algorithm="mle")
        >>> lm.generate("we", strategy="greedy")
        'we drink tea'
        """
        require_range(1, samples=samples)
        require_range(0, seed=seed)
        decoder, random = Decoder(self._next_tokens(), **decoding), Random(seed)
        texts = [decoder.model.text(prefix, decoder.generate(prefix, random)) for _ in range(samples or 1)]
        return texts if samples else texts[0]

    def explain_generation(
        self,
        prefix: str = "",
        *,
        seed: int = 0,
        exact: bool = False,
        evidence: EvidenceSource | None = None,
        **decoding: Unpack[DecodingOptions],
    ) -> Working:
        """Show what each step of `generate` kept and cut.

        Parameters
        ----------
        prefix, seed
            As for `generate`.
        exact
            Show an n-gram model's probabilities as fractions.
        evidence
            An `Index` or its file. It adds what `explain_copying` shows.
        """
        witness = None if evidence is None else Witness(evidence, self.card)
        working = explain_generation(Decoder(self._next_tokens(exact=exact), **decoding), prefix, Random(seed))
        return copying.with_copying(working, witness, prefix) if witness else working

    def explain_copying(self, texts: str | Iterable[str], evidence: EvidenceSource, *, prefix: str = "") -> Working:
        """Show the longest stretches of generated texts that a corpus has too, and where it has them.

        Parameters
        ----------
        texts
            One text or many, as `generate` gives them.
        evidence
            An `Index` or its file. Stretches are counted in its tokens.
        prefix
            The start that they were given, which does not count as copied.

        Examples
        --------
        >>> corpus = ["we drink tea", "they drink coffee"]
        >>> lm = wk.NgramModel.train(corpus, algorithm="mle")
        >>> lm.explain_copying(lm.generate("we"), wk.Index.train(corpus), prefix="we").result
        [{'text': 'we drink tea', 'longest': 2}]
        """
        listed = [texts] if isinstance(texts, str) else list(each_text(texts))
        return copying.explain_copying(Witness(evidence, self.card), listed, prefix)

    def sequences(
        self, prefix: str = "", *, exact: bool = False, **decoding: Unpack[DecodingOptions]
    ) -> Records[Continuation]:
        """List every text that `generate` can give with these settings, and its chance, for up to 20,000.

        Parameters
        ----------
        prefix
            As for `generate`.
        exact
            Give an n-gram model's probabilities as Fractions.
        """
        decoder = Decoder(self._next_tokens(exact=exact), **decoding)
        return Records(Continuation(decoder.model.text(prefix, ids), p) for ids, p in decoder.reachable(prefix))
