"""The `Vectors` model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Number
from pathlib import Path
from typing import Any, Self, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, UsageError, require_choice, require_range
from workings.core.files import PathLike
from workings.core.model import Card, Model
from workings.core.options import checked, picked, require_taken, settings_from
from workings.core.registry import load_as
from workings.core.stored import Stored
from workings.documents.chunk import as_bytes, in_chunks, map_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import each_text
from workings.documents.training import CachedCorpus, TrainingText
from workings.documents.word_lists import Groups, read_groups
from workings.explain.plots import Plot
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness
from workings.tokenizer.indexing import Choice, index_corpus
from workings.tokenizer.lexicon import FIRST_ENTRY, unwraps
from workings.vectors import evaluation, explaining, files, plots, queries, starts
from workings.vectors.algorithms import debiasing
from workings.vectors.embedding import Embedder
from workings.vectors.evidence import ContextLines
from workings.vectors.formats import word2vec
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
from workings.vectors.settings import (
    ALGORITHMS,
    AlgorithmOptions,
    Settings,
    TrainingOptions,
    check_stored,
    fitting_min_count,
)
from workings.vectors.space import Space, unit
from workings.words.splitting import Words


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
        from workings.vectors import training

        min_count, vocab_size = options.get("min_count"), options.get("vocab_size")
        seed, threads, start = options.get("seed", 0), options.get("threads"), options.get("start")
        earlier = None if start is None else load_as(Vectors, start)
        inherited = earlier.card.settings if earlier and earlier.card.settings["algorithm"] in ALGORITHMS else {}
        algorithm = options.get("algorithm") or inherited.get("algorithm", "skip-gram")
        given = picked(AlgorithmOptions, options)
        require_taken(AlgorithmOptions, given, algorithm)
        space, given = (
            starts.as_start(earlier.space, earlier.card.settings, algorithm, given) if earlier else (None, given)
        )

        def least(tokens: int) -> int:
            return min_count or max(fitting_min_count(tokens), 2 if space and space.cooccurrences is None else 1)

        def keep(counts: Array) -> int:
            return int((counts[:vocab_size] >= least(counts.sum())).sum())

        units = starts.units_of(options.get("tokenizer"), options.get("lowercase"), space)
        if given.get("char_ngrams") and not isinstance(units, Words):
            raise UsageError("character n-grams are for words, not a tokeniser's pieces", "Leave --tokenizer out.")
        corpus = data if isinstance(data, CachedCorpus) else Corpus.of(data, **picked(Reading, options))
        text = TrainingText(corpus, "Reading", unwrap=unwraps(units), seed=seed)
        indexed = index_corpus(text, units, Choice(keep, space.lexicon.entries if space else None), threads)
        tokens = int(indexed.counts[1:].sum())
        min_count = least(tokens)
        if not indexed.counts[FIRST_ENTRY:].any():
            cure = "Lower --min-count, or give more text."
            raise NothingToLearnError(f"no word occurs {min_count} times or more", cure)
        merged = training.Text.of(indexed, space)
        settings = Settings.fitted(algorithm, max(tokens, merged.totals.sum()), seed, given, goes_on=bool(space))
        space, losses, blocks = training.train(merged, settings, space, threads)
        chosen = settings.taken() | {"min_count": min_count}
        if space.subwords is not None:
            chosen["buckets"] = space.subwords.hashing.buckets
        if blocks:
            chosen["threads"] = blocks
        facts = text.facts() | {"tokens": tokens}
        if earlier:
            facts["started_from"] = len(earlier)
        return cls(space, Card(chosen | space.lexicon.settings(), facts, {"loss": losses} if losses else {}))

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
        try:
            matrix = np.array(list(vectors.values()), np.float32)
            outputs = None if contexts is None else np.array([contexts[word] for word in vectors], np.float32)
        except (ValueError, TypeError, KeyError):
            matrix, outputs = np.zeros(0, np.float32), None
        if (
            matrix.ndim != 2
            or not matrix.size
            or not np.isfinite(matrix).all()
            or (outputs is not None and outputs.shape != matrix.shape)
        ):
            raise UsageError("these are not vectors of one length", "Give each word the same number of finite numbers.")
        settings = {"algorithm": "given"} | ({} if contexts is None else {"objective": "softmax"})
        return cls(Space(Space.lexicon_of(vectors), matrix, None, outputs), Card(settings))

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
        from scipy.sparse import csr_array

        from workings.vectors.training import weigh

        require_choice("algorithm for a table", algorithm, ("ppmi", "co-occurrence"))
        settings = {"algorithm": algorithm, **checked(AlgorithmOptions, {"shift": shift, "smoothing": smoothing})}
        if (
            any(len(row) != len(columns) or not all(0 <= count < np.inf for count in row) for row in counts.values())
            or not counts
        ):
            raise UsageError("this is not a table of counts", "Give each word a count of 0 or more for each column.")
        table = csr_array(np.array(list(counts.values()), float))
        space = Space(Space.lexicon_of(counts), weigh(table, settings), None, None, table, list(columns))
        return cls(space, Card(settings))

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
        return bool(self.space.look_up([word])[1][0]) if self.space.subwords else self.space.find(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        """A word's vector, or a matrix with a row for each of many."""
        if isinstance(words, str):
            return self[[words]][0]
        space, rows = self.space.including(words)
        return space.vectors(rows)

    def similarity(self, first: str, second: str) -> float:
        """Give the cosine of two words' vectors.

        Parameters
        ----------
        first, second
            Words that have vectors.
        """
        return float(np.dot(*unit(self[[first, second]])))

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
        asked = settings_from(NeighborOptions, options)
        if isinstance(word, str):
            return queries.nearest_to_word(self.space, word, top, asked.metric) if word else Ranking()
        items = _items(word)
        if any(isinstance(item, Number) for item in items[:1]):
            return queries.nearest_to_vector(self.space, items, top, asked.metric)
        return [self.neighbors(item, top, metric=asked.metric) for item in items]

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
        require_range(3, 10_000, the_number_of_words=len(rows))
        means = evaluation.mean_cosines(space.units(rows))
        order = np.argsort(means, kind="stable")
        return Ranking._of(space, np.array(rows)[order], means[order], "mean cosine")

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
        from workings.vectors.algorithms import retrofitting

        asked = settings_from(RetrofitOptions, options)
        links = retrofitting.links_of(self.space, read_groups(lexicon, asked.encoding))
        matrix = self.space.dense()
        moved = retrofitting.pull(unit(matrix) if asked.normalize else matrix, links, asked.alpha, asked.beta)
        return self._moved(moved, "retrofitted", {"links": len(links) // 2, "words_moved": len(np.unique(links))})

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
        from workings.vectors.algorithms import bilingual

        asked = settings_from(BilingualOptions, options)
        pairs = read_groups(dictionary, asked.encoding, 2)
        held_out = None if asked.test is None else read_groups(asked.test, asked.encoding, 2)
        target_space = load_as(Vectors, target).space
        moved, rotation, scores = bilingual.retrofit(
            self.space, target_space, pairs, held_out, asked.alpha, asked.beta, asked.induce
        )
        return self._moved(moved, "aligned", scores, rotation)

    def debias(self, pairs: Groups, **options: Unpack[DebiasOptions]) -> Self:
        """Give new vectors without the direction that some pairs define. The bias is measured in `card.scores`.

        Parameters
        ----------
        pairs
            Pairs such as she and he: a file, a list or a mapping.
        """
        asked = settings_from(DebiasOptions, options)

        def words(source: Groups) -> list[str]:
            return [word for group in read_groups(source, asked.encoding) for word in group]

        defining, equal = (read_groups(source, asked.encoding, 2) for source in (pairs, asked.equalize or pairs))
        spared = words(asked.specific) if asked.specific else []
        measured = words(asked.neutral) if asked.neutral else None
        moved, projection, scores = debiasing.debias(self.space, defining, equal, spared, measured)
        return self._moved(moved, "debiased", scores, projection)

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

    def _moved(self, matrix: Array, how: str, scores: dict[str, Any], linear_map: Array | None = None) -> Self:
        settings = self.card.settings | {"then": [*self.card.settings.get("then", []), how]}
        return type(self)(self.space.moved(matrix, linear_map), Card(settings, self.card.data, scores))


def _items(query: Any) -> list[Any]:
    """The words, numbers or rows of a list, an array, a tensor or a sparse array."""
    if hasattr(query, "toarray"):
        query = query.toarray()
    if not isinstance(query, Iterable):
        raise UsageError(
            f"a {type(query).__name__} is neither a word nor a vector", "Give a str, or a list of numbers."
        )
    return list(np.asarray(query) if hasattr(query, "__array__") else query)
