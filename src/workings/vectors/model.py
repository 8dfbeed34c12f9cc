"""The `Vectors` model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from workings.core.arrays import Array
from workings.core.files import PathLike
from workings.core.model import Card, Model
from workings.core.options import settings_from
from workings.core.registry import load_as
from workings.core.stored import Stored
from workings.documents.chunk import as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Data
from workings.documents.frames import each_text
from workings.documents.training import CachedCorpus
from workings.documents.word_lists import Groups
from workings.explain.plots import Plot
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness
from workings.vectors import evaluation, explaining, files, given, plots, queries, repairs
from workings.vectors.embedding import Embedder
from workings.vectors.evidence import ContextLines
from workings.vectors.formats import word2vec
from workings.vectors.lookup import Lookup
from workings.vectors.queries import Ranking
from workings.vectors.query_settings import (
    BilingualOptions,
    DebiasOptions,
    EmbeddingOptions,
    EvaluationOptions,
    MapOptions,
    NeighborOptions,
    RetrofitOptions,
    WorkingOptions,
)
from workings.vectors.settings import TrainingOptions, check_stored
from workings.vectors.space import Space


class Vectors(Model):
    """A vector for each word. Make them with `train`, `from_vectors`, `from_counts` or `load`.

    `vectors[word]` is a word's vector, `word in vectors` says whether it has one, and `len(vectors)` counts the words.
    A word in a query is normalised as the training text was. With character n-grams, words that are not among `words`
    have vectors too.

    Examples
    --------
    >>> vectors = wk.Vectors.from_vectors({"tea": [1, 0], "rain": [0, 1]})
    >>> vectors["tea"].tolist(), "soup" in vectors, len(vectors)
    ([1.0, 0.0], False, 2)
    """

    kind = "vectors"
    foreign_suffixes = tuple(word2vec.FORMATS)

    def __init__(self, space: Space, card: Card) -> None:
        self.space, self.card = space, card

    @classmethod
    def train(
        cls,
        data: Data | CachedCorpus,
        **options: Unpack[TrainingOptions],
    ) -> Self:
        """Learn vectors from a corpus. Settings that are left out are fitted to its size.

        Parameters
        ----------
        data
            A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.

        Examples
        --------
        >>> vectors = wk.Vectors.train(["we drink tea", "we drink coffee"], dim=8, epochs=2)
        >>> vectors.matrix.shape
        (4, 8)
        """
        # Modules that need SciPy are imported where they are used, so that a query does not wait for it.
        from workings.vectors import fitting

        start = options.get("start")
        earlier = None if start is None else load_as(Vectors, start)
        return cls(*fitting.fit(data, options, None if earlier is None else (earlier.space, earlier.card)))

    @classmethod
    def from_vectors(cls, vectors: Mapping[str, ArrayLike], contexts: Mapping[str, ArrayLike] | None = None) -> Self:
        """Make a model from given vectors, such as a textbook's.

        Parameters
        ----------
        vectors
            Each word's vector. All have one length.
        contexts
            A context vector for each of the same words. With them, the model predicts by the full softmax.
        """
        return cls(*given.from_vectors(vectors, contexts))

    @classmethod
    def from_counts(
        cls,
        counts: Mapping[str, Sequence[float]],
        columns: Sequence[str],
        *,
        algorithm: str = "ppmi",
        shift: float = 1,
        smoothing: float = 1,
    ) -> Self:
        """Make a model from a table of how often each word occurs with each context.

        Parameters
        ----------
        counts
            Each word's row of counts.
        columns
            The contexts' names.
        algorithm
            `ppmi`, or `co-occurrence` for the counts as they are.
        shift
            PPMI takes log2 of this off each cell.
        smoothing
            PPMI raises the contexts' counts to this power.

        Examples
        --------
        >>> vectors = wk.Vectors.from_counts({"tea": [4, 0], "rain": [0, 4]}, ["drink", "fall"])
        >>> vectors["tea"].tolist()
        [1.0, 0.0]
        """
        return cls(*given.from_counts(counts, columns, algorithm, shift, smoothing))

    @classmethod
    def from_file(cls, path: PathLike, *, threads: int | None = None) -> Self:
        """Read another tool's vectors.

        Parameters
        ----------
        path
            word2vec's text or binary, GloVe's text, or fastText's .vec or .bin. It may be compressed.
        threads
            All cores by default.
        """
        return cls(*files.read(Path(path), threads))

    @property
    def words(self) -> list[str]:
        """The vocabulary, in the order of the rows of `matrix`."""
        return self.space.words

    @property
    def matrix(self) -> Any:
        """Row i is the vector of `words[i]`. For co-occurrence and PPMI it is a SciPy sparse array."""
        return self.space.matrix

    def __len__(self) -> int:
        return self.space.lexicon.size

    def __contains__(self, word: str) -> bool:
        lookup = self._lookup
        return word in lookup.rows or lookup.has(word)

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        """A word's vector, or a matrix with a row for each of many."""
        lookup = self._lookup
        if not isinstance(words, str):
            is_many = isinstance(words, Iterable) and not isinstance(words, bytes)
            return lookup.vectors(words) if is_many else lookup.vector(cast("str", words))  # which names the type
        row = lookup.rows.get(words)
        if row is None or lookup.matrix is None:
            return lookup.vector(words)
        return lookup.matrix[row].copy()  # one more call would add a fifth to the time

    def similarity(self, first: str, second: str) -> float:
        """Give the cosine of two words' vectors.

        Parameters
        ----------
        first, second
            Words that have vectors.
        """
        return self._lookup.similarity(first, second)

    @overload
    def neighbors(self, word: str | Sequence[float], top: int = ..., **options: Unpack[NeighborOptions]) -> Ranking: ...  # type: ignore[overload-overlap]
    @overload
    def neighbors(self, word: Array, top: int = ..., **options: Unpack[NeighborOptions]) -> Any: ...
    @overload
    def neighbors(
        self, word: Iterable[str | Sequence[float] | Array], top: int = ..., **options: Unpack[NeighborOptions]
    ) -> list[Ranking]: ...
    def neighbors(
        self, word: str | Iterable[Any], top: int = 10, **options: Unpack[NeighborOptions]
    ) -> Ranking | list[Ranking]:
        """Find the words nearest to a word or a vector, or to each of many. A word is left out of its own list.

        Parameters
        ----------
        word
            A word that has a vector, or a vector as long as the model's; or a list or a matrix of many.
        top
            How many to give, the nearest first.

        Examples
        --------
        >>> vectors = wk.Vectors.from_vectors({"tea": [1, 0], "coffee": [1, 0.1], "rain": [0, 1]})
        >>> vectors.neighbors("tea", top=1)[0].word
        'coffee'
        >>> vectors.neighbors(vectors["rain"] - vectors["tea"], top=1)[0].word
        'rain'
        """
        return queries.neighbors(self.space, word, top, settings_from(NeighborOptions, options).metric)

    def analogy(self, a: str, b: str, c: str, top: int = 10) -> Ranking:
        """Answer "a is to b as c is to what?" with the other words nearest to b − a + c, on unit vectors.

        Parameters
        ----------
        a, b, c
            Words that have vectors.
        top
            How many answers to give, the best first.

        Examples
        --------
        >>> table = {"man": [1, 0], "king": [1, 1], "woman": [-1, 0], "queen": [-1, 1], "soup": [0, -1]}
        >>> wk.Vectors.from_vectors(table).analogy("man", "king", "woman")[0].word
        'queen'
        """
        return queries.analogy(*queries.meaningful_rows(self.space, [a, b, c]), top)

    def odd_one_out(self, words: str | Iterable[str]) -> Ranking:
        """Rank words by their mean cosine with the others, the odd one first.

        Parameters
        ----------
        words
            Three or more, in a list or parted by spaces.
        """
        space, rows = queries.meaningful_rows(self.space, words.split() if isinstance(words, str) else words)
        return queries.odd_one_out(space, rows)

    def embed(self, text: str | Iterable[str], **options: Unpack[EmbeddingOptions]) -> Array:
        """Give a text's vector, or a matrix with a row for each of many: the weighted mean of its words' unit vectors.

        Parameters
        ----------
        text
            A str, or many in a list or a series. One in which no word has a vector gets zeros.

        Examples
        --------
        >>> vectors = wk.Vectors.from_vectors({"tea": [2, 0], "rain": [0, 5]})
        >>> vectors.embed("Tea, rain and tea and tea.").tolist()
        [0.75, 0.25]
        """
        if isinstance(text, str):
            return self.embed([text], **options)[0]
        embedder = Embedder(self.space, settings_from(EmbeddingOptions, options).weighting)
        batches = map_chunks(embedder.embed, in_chunks(map(as_bytes, each_text(text))), None)
        return np.concatenate([np.zeros((0, self.space.dim), np.float32), *(batch.vectors for batch in batches)])

    def evaluate(self, gold: PathLike, **options: Unpack[EvaluationOptions]) -> evaluation.Judgement:
        """Score the vectors on analogies, rated pairs or outliers. The lines of the file show which it holds.

        Parameters
        ----------
        gold
            A file whose lines each have four words; two words and a rating; or a category, its members and its
            outliers.
        """
        asked = settings_from(EvaluationOptions, options)
        return evaluation.evaluate(self.space, gold, asked.encoding, asked.candidates)

    def explain(
        self, *texts: str, evidence: EvidenceSource | None = None, **options: Unpack[WorkingOptions]
    ) -> Working:
        """Show the arithmetic behind a query, or behind one step of training.

        Parameters
        ----------
        *texts
            Words, given apart or in one text.
        evidence
            An `Index` or its file. It gives lines in which two words share a context, or a word has its contexts.

        Examples
        --------
        >>> vectors = wk.Vectors.from_vectors({"tea": [3, 4], "rain": [1, 0]})
        >>> "0.6" in vectors.explain("tea", "rain").render()
        True
        """
        asked, settings = settings_from(WorkingOptions, options), self.card.settings
        lines = None if evidence is None else ContextLines(Witness(evidence, self.card), self.space, settings)
        return explaining.explain(self.space, settings, texts, asked, lines)

    def retrofit(self, lexicon: Groups, **options: Unpack[RetrofitOptions]) -> Self:
        """Give new vectors in which related words are pulled together.

        Parameters
        ----------
        lexicon
            A file, a list of rows or a mapping. Each row links its first word to the others.
        """
        return self._repaired(repairs.retrofit(self.space, lexicon, settings_from(RetrofitOptions, options)))

    def retrofit_bilingual(
        self, target: "Vectors | PathLike", dictionary: Groups, **options: Unpack[BilingualOptions]
    ) -> Self:
        """Give these vectors turned into another language's space, and pulled towards their translations.

        Parameters
        ----------
        target
            The other language's vectors, or their file. They stay as they are.
        dictionary
            Pairs of a word and its translation: a file, a list or a mapping.
        """
        asked = settings_from(BilingualOptions, options)
        return self._repaired(repairs.align(self.space, load_as(Vectors, target).space, dictionary, asked))

    def debias(self, pairs: Groups, **options: Unpack[DebiasOptions]) -> Self:
        """Give new vectors without the direction that some pairs define. The bias is measured in `card.scores`.

        Parameters
        ----------
        pairs
            Pairs such as she and he: a file, a list or a mapping.
        """
        return self._repaired(repairs.debias(self.space, pairs, settings_from(DebiasOptions, options)))

    def plot(self, words: Iterable[str] = (), **options: Unpack[MapOptions]) -> Plot:
        """Draw a map of words in two dimensions, each in one colour with its neighbours.

        Parameters
        ----------
        words
            By default, some telling ones.
        """
        asked = settings_from(MapOptions, options)
        space, rows = queries.meaningful_rows(self.space, words.split() if isinstance(words, str) else words)
        return plots.word_map(space, rows, asked.neighbors, asked.method, asked.seed)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write the vectors for another tool. Only fastText's format holds character n-grams.

        Parameters
        ----------
        path
            The file. Add .gz, .bz2, .xz or .zst to compress it.
        format
            word2vec's `text` (.txt, .vec) or `binary` (.bin), `glove` (.glove), `fasttext`, or `workings` (.wk). By
            default the name decides, and a .bin is fastText's if the model has character n-grams.
        """
        if (format := files.chosen_format(self.space, path, format)) == "workings":
            self._write(path)
        else:
            files.write(path, format, self.space, self.card.settings)

    def sizes(self) -> dict[str, Any]:
        """Give the number of `words`, the length of a vector as `dim`, and any `char_ngrams` with their `buckets`."""
        sizes: dict[str, Any] = {"words": len(self), "dim": self.space.dim}
        if self.space.subwords is not None:
            hashing = self.space.subwords.hashing
            sizes |= {"char_ngrams": [hashing.shortest, hashing.longest], "buckets": hashing.buckets}
        return sizes

    def pack(self) -> Stored:
        return self.space.pack()

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        check_stored(stored.settings(card.settings))
        space = Space.unpack(stored)
        if space.cooccurrences is not None:
            from workings.vectors.training import weigh

            space = replace(space, own=weigh(space.cooccurrences, card.settings))
        return cls(space, card)

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.space)

    def _repaired(self, repaired: repairs.Repaired) -> Self:
        settings = self.card.settings | {"then": [*self.card.settings.get("then", []), repaired.how]}
        return type(self)(repaired.space, Card(settings, self.card.data, repaired.scores))
