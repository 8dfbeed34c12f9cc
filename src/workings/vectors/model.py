"""The `Vectors` model."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple, Self, Unpack, overload

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, UsageError, require_choice, require_range
from workings.core.files import PathLike
from workings.core.jobs import Workers
from workings.core.model import Card, Model, export_format
from workings.core.modelfile import Stored
from workings.explain.results import Records
from workings.explain.values import quote
from workings.explain.working import Note, Working
from workings.text.corpus import Data, Reading
from workings.text.training import Shelf, TrainingText
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon, UnitsChoice, choose_units, index_corpus, unwraps
from workings.vectors import evaluation, explanation, word2vec_format
from workings.vectors.skipgram import Settings, SkipGram, block_count

_FORMATS = {".txt": "text", ".vec": "text", ".bin": "binary"}


class Neighbor(NamedTuple):
    word: str
    cosine: float
    count: int  # type: ignore[assignment]


class Vectors(Model):
    """Row i of `matrix` is the vector of `words[i]`; words are in order of falling count."""

    kind = "vectors"
    foreign_suffixes = tuple(_FORMATS)

    def __init__(self, lexicon: Lexicon, matrix: Array, contexts: Array | None, counts: Array, card: Card) -> None:
        self.lexicon, self.matrix, self.contexts, self.counts, self.card = lexicon, matrix, contexts, counts, card

    @classmethod
    def train(
        cls,
        data: Data | Shelf,
        *,
        algorithm: str = "skip-gram",
        dim: int = 100,
        window: int = 5,
        negatives: int = 5,
        subsample: float | None = None,
        min_count: int | None = None,
        vocab_size: int | None = None,
        epochs: int | None = None,
        rate: float = 0.035,
        tokenizer: UnitsChoice = "words",
        lowercase: bool | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        """Settings left out are fitted to the corpus. With the default tokenizer, words are put in lower case."""
        require_choice("vector algorithm", algorithm.replace("skipgram", "skip-gram"), ["skip-gram"])
        check_settings(dim, window, negatives, subsample, min_count, vocab_size, epochs, rate, seed)
        units = choose_units(tokenizer, lowercase=True if lowercase is None and tokenizer == "words" else lowercase)

        def keep(counts: Array) -> int:
            return int((counts[:vocab_size] >= (min_count or fitting_min_count(counts.sum()))).sum())

        text = TrainingText(data, "Reading", unwrap=unwraps(units), seed=seed, **reading)
        lexicon, stream, all_counts = index_corpus(text, units, keep, threads)
        tokens, counts = int(all_counts[1:].sum()), all_counts[FIRST_ENTRY:]
        min_count = min_count or fitting_min_count(tokens)
        if not lexicon.size:
            raise NothingToLearnError(
                f"no word occurs {min_count} times or more", "Lower --min-count, or give more text."
            )
        subsample = fitting_subsample(tokens) if subsample is None else subsample
        settings = Settings(dim, window, negatives, float(subsample), epochs or fitting_epochs(tokens), rate, seed)
        with Workers(threads) as workers:
            blocks = block_count(lexicon.size, workers.count)
            trainer = SkipGram(stream, counts, settings, blocks)
            losses = trainer.train(workers)
        if not any(losses):
            cure = "Give running text and not a list of words, or raise --subsample."
            raise NothingToLearnError("no two words occur near each other on a line", cure)
        chosen = {"algorithm": "skip-gram", **asdict(settings), "min_count": min_count, "threads": blocks}
        card = Card(chosen | lexicon.settings(), text.facts() | {"tokens": tokens}, {"loss": losses})
        matrix, contexts = (
            np.ascontiguousarray(rows[FIRST_ENTRY:, :dim]) for rows in (trainer.inputs, trainer.outputs)
        )
        return cls(lexicon, matrix, contexts, counts, card)

    @cached_property
    def words(self) -> list[str]:
        return self.lexicon.names()

    @cached_property
    def unit_vectors(self) -> Array:
        norms = np.linalg.norm(self.matrix, axis=1, keepdims=True)
        return self.matrix / np.where(norms > 0, norms, 1)

    def __len__(self) -> int:
        return len(self.matrix)

    def __contains__(self, word: str) -> bool:
        return self.lexicon.find(word) >= FIRST_ENTRY

    def __getitem__(self, words: str | Iterable[str]) -> Array:
        """A word's vector, or a matrix with a row for each of many."""
        return self.matrix.take(self.row(words) if isinstance(words, str) else list(map(self.row, words)), axis=0)

    def row(self, word: str) -> int:
        if (id := self.lexicon.find(word)) >= FIRST_ENTRY:
            return id - FIRST_ENTRY
        close = get_close_matches(word[:50], self.words[:200_000], n=5, cutoff=0.7)
        cure = f"The nearest spellings are {', '.join(map(quote, close))}." if close else "Try a more frequent word."
        raise UsageError(f"{quote(word)} has no vector", cure)

    def similarity(self, first: str, second: str) -> float:
        return float(self.unit_vectors[self.row(first)] @ self.unit_vectors[self.row(second)])

    @overload
    def neighbors(self, word: str, top: int = ...) -> Records[Neighbor]: ...  # type: ignore[overload-overlap]
    @overload
    def neighbors(self, word: Iterable[str], top: int = ...) -> list[Records[Neighbor]]: ...
    def neighbors(self, word: str | Iterable[str], top: int = 10) -> Records[Neighbor] | list[Records[Neighbor]]:
        """The nearest words by cosine, for a word or for each of many."""
        if not isinstance(word, str):
            return [self.neighbors(one, top) for one in word]
        return self._nearest(self.unit_vectors[self.row(word)], [self.row(word)], top) if word else Records()

    def analogy(self, a: str, b: str, c: str, top: int = 10) -> Records[Neighbor]:
        """a is to b as c is to what? The other words nearest to b − a + c, on unit vectors."""
        rows = [self.row(word) for word in (a, b, c)]
        return self._nearest(np.array([-1, 1, 1], np.float32) @ self.unit_vectors[rows], rows, top)

    def evaluate(
        self, gold: PathLike, *, candidates: int = evaluation.ANALOGY_CANDIDATES, encoding: str = "utf-8"
    ) -> evaluation.Judgement:
        """On a file of analogies, among the most frequent `candidates` words, or on one of rated pairs."""
        require_range(1, candidates=candidates)
        return evaluation.evaluate(self.words, self.unit_vectors, gold, encoding, candidates)

    def explain(self, words: str, other: str | None = None) -> Working:
        """The cosine of two words, given apart or as one text; of one word, the cosine with its nearest neighbour."""
        pair = [words, other] if other is not None else [words] if words in self else words.split()
        if not pair:
            return Working("Similarity", None, [Note("The text is empty, so there is nothing to compare.")])
        if len(pair) > 2:
            raise UsageError(f"a cosine is between two words, and {quote(words)} has {len(pair)}", "Give one or two.")
        if len(pair) == 1:
            pair += [neighbor.word for neighbor in self.neighbors(pair[0], 1)] or pair
        return explanation.explain_cosine(self, *pair)

    def export(self, path: PathLike, format: str | None = None) -> None:
        """Write word2vec's `text` format (.txt, .vec) or its `binary` one (.bin)."""
        binary = export_format(path, format, _FORMATS) == "binary"
        word2vec_format.write(path, self.lexicon.spellings(), self.matrix, binary=binary)

    def sizes(self) -> dict[str, Any]:
        return {"words": len(self)}

    def pack(self) -> Stored:
        arrays = {"matrix": self.matrix, "counts": self.counts, "contexts": self.contexts}
        stored = Stored({}, {name: array for name, array in arrays.items() if array is not None})
        return stored.add("lexicon", self.lexicon.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        arrays = stored.arrays
        return cls(
            Lexicon.unpack(stored.part("lexicon")), arrays["matrix"], arrays.get("contexts"), arrays["counts"], card
        )

    def _nearest(self, target: Array, excluded: Sequence[int], top: int) -> Records[Neighbor]:
        require_range(1, top=top)
        cosines = self.unit_vectors @ (target / (np.linalg.norm(target) or 1))
        wanted = min(top + len(excluded), len(cosines))
        best = sorted(np.argpartition(-cosines, wanted - 1)[:wanted].tolist(), key=lambda row: (-cosines[row], row))
        rows = [row for row in best if row not in excluded][:top]
        return Records(Neighbor(self.words[row], float(cosines[row]), int(self.counts[row])) for row in rows)


def check_settings(
    dim: int | None = None,
    window: int | None = None,
    negatives: int | None = None,
    subsample: float | None = None,
    min_count: int | None = None,
    vocab_size: int | None = None,
    epochs: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
) -> None:
    require_range(1, 4096, dim=dim, window=window, negatives=negatives)
    require_range(1, min_count=min_count, vocab_size=vocab_size, epochs=epochs)
    require_range(0, 1, subsample=subsample)
    require_range(0, rate=rate, seed=seed)


def fitting_min_count(tokens: int) -> int:
    return 1 if tokens < 10_000 else 2 if tokens < 100_000 else 3 if tokens < 500_000 else 5


def fitting_subsample(tokens: int) -> float:
    """A word that occurs under a hundred times is never thinned out."""
    return float(f"{min(max(1e-4, 100 / tokens), 1):.1g}")


def fitting_epochs(tokens: int) -> int:
    """A small corpus needs more passes for its vectors to settle."""
    return int(np.clip(round(5 * (20e6 / tokens) ** 0.5), 5, 50))
