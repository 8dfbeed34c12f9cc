"""The `NgramModel`."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self, Unpack, overload

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import require_choice, require_range
from workings.core.files import PathLike
from workings.core.model import Card, Model, export_format
from workings.core.modelfile import Stored
from workings.core.progress import log
from workings.explain.results import Records
from workings.explain.working import Working
from workings.lm import arpa, explanation
from workings.lm.counting import MAX_ORDER, count_ngrams
from workings.lm.counts import Counts, Masses
from workings.lm.kneser_ney import adjusted_counts, discount_by_code, estimate_discounts
from workings.lm.scores import Perplexity, Score, Scores, overall
from workings.lm.trie import Matches
from workings.text.chunk import Chunk, as_bytes, in_chunks, map_chunks
from workings.text.corpus import Corpus, Data, Reading
from workings.text.training import Shelf, TrainingText
from workings.tokenizer.lexicon import (
    UNKNOWN,
    Lexicon,
    UnitsChoice,
    choose_units,
    index_corpus,
    unwraps,
    with_boundaries,
)

_TOKENS_PER_PASS = 1 << 14  # the arrays of one pass stay in the processor's cache


class Terms(NamedTuple):
    kept: Array
    freed: Array
    total: Array

    def mix(self, lower: Array) -> Array:
        return (self.kept + self.freed * lower) / self.total


class NgramModel(Model):
    kind = "lm"

    def __init__(self, lexicon: Lexicon, counts: Counts, card: Card, wide: list[Array] | None = None) -> None:
        self.lexicon, self.counts, self.card = lexicon, counts, card
        self.order: int = card.settings["order"]
        self.discounts, self._masses = [], []
        for order, codebook in enumerate(counts.codebooks[: self.order], 1):
            adjusted = adjusted_counts(codebook, is_top=order == self.order)
            self.discounts.append(estimate_discounts(adjusted, codebook.ngrams))
            freed = discount_by_code(adjusted, self.discounts[-1])
            self._masses.append(Masses(counts, order, adjusted - freed, freed, wide[order - 1] if wide else None))

    @classmethod
    def train(
        cls,
        data: Data | Shelf,
        *,
        algorithm: str = "kneser-ney",
        order: int | None = None,
        tokenizer: UnitsChoice = "words",
        lowercase: bool | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[Reading],
    ) -> Self:
        require_choice("language-model algorithm", algorithm, ["kneser-ney"])
        require_range(1, MAX_ORDER, order=order)
        units = choose_units(tokenizer, lowercase=lowercase)
        text = TrainingText(data, "Reading", unwrap=unwraps(units), seed=seed, **reading)
        lexicon, stream, word_counts = index_corpus(text, units, len, threads)
        order = order or fitting_order(len(stream))
        card = Card({"algorithm": algorithm, "order": order, **lexicon.settings()}, text.facts())
        card.data["tokens"] = len(stream) - 1
        model = cls(lexicon, count_ngrams(stream, word_counts, order, threads), card)
        if fallbacks := [str(k) for k, discounts in enumerate(model.discounts, 1) if discounts.is_fallback]:
            log.info(
                "The counts give no valid discounts at order %s, so 0.5, 1 and 1.5 are used.", ", ".join(fallbacks)
            )
        return model

    def with_order(self, order: int) -> Self:
        """The model of a lower order that the same corpus gives, without counting again."""
        require_range(1, self.counts.trie.order, order=order)
        return type(self)(self.lexicon, self.counts, Card(self.card.settings | {"order": order}, self.card.data))

    @overload
    def score(self, text: str) -> Score: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[str]) -> Records[Score]: ...
    def score(self, text: str | Iterable[str]) -> Score | Records[Score]:
        """Of a text, or of each of many. Each line is a sequence of its own, whose end is predicted too."""
        if isinstance(text, str):
            return self.score([text])[0]
        batches = map_chunks(self.score_chunk, in_chunks(map(as_bytes, text)), None)
        return Records(score for batch in batches for score in batch.each())

    def score_corpus(self, data: Data, *, threads: int | None = None, **reading: Unpack[Reading]) -> Iterator[Scores]:
        """Stream a corpus as batches of NumPy arrays, with a cell for each document."""
        corpus = Corpus.of(data, **reading)
        unwrap = corpus.unit is not None and unwraps(self.lexicon.units)
        return map_chunks(self.score_chunk, corpus.chunks(unwrap=unwrap), threads)

    def score_chunk(self, chunk: Chunk) -> Scores:
        lines, documents = chunk.sequences()
        ids = self.lexicon.encode(lines)
        stream, boundaries = with_boundaries(ids), ids.offsets + np.arange(len(ids.offsets))
        logs, start = np.empty(len(stream) - 1), 0
        while start < len(logs):
            stop = boundaries[min(int(np.searchsorted(boundaries, start + _TOKENS_PER_PASS)), ids.size)]
            np.log10(self.probabilities(stream[start : stop + 1])[1:], out=logs[start:stop])
            start = stop
        return Scores.of(Ragged(logs, boundaries[documents]), stream[1:] == UNKNOWN, np.diff(lines.offsets[documents]))

    def probabilities(self, stream: Array, trace: list[Any] | None = None) -> Array:
        """Of each id of a stream, given those before it. `trace` collects what each order did."""
        probabilities = np.full(len(stream), 1 / self.counts.trie.size(1))
        for matches in self.counts.trie.walk(stream, self.order):
            terms, lower = self.terms(matches), probabilities[matches.positions]
            probabilities[matches.positions] = mixed = terms.mix(lower)
            if trace is not None:
                trace.append((matches, terms, lower, mixed))
        return probabilities

    def terms(self, matches: Matches) -> Terms:
        kept, all_kept, freed = self._masses[matches.order - 1].gather(matches.firsts, matches.ends, matches.nodes)
        return Terms(kept, freed, all_kept + freed)

    def backoffs(self, order: int, histories: Array) -> Array:
        firsts, ends = self.counts.trie.ranges(order, histories)
        terms = self.terms(Matches(order, histories, histories, firsts, ends, np.full(len(histories), -1)))
        return np.divide(terms.freed, terms.total, out=np.ones(len(histories)), where=ends > firsts)

    def evaluate(self, data: Data | Shelf, *, threads: int | None = None, **reading: Unpack[Reading]) -> Perplexity:
        text = TrainingText(data, "Scoring", unwrap=unwraps(self.lexicon.units), **reading)
        return overall(map_chunks(self.score_chunk, text, threads))

    def explain(self, text: str) -> Working:
        """For each token, the counts, discounts and weights at each order."""
        return explanation.explain(self, text)

    def export(self, path: PathLike, format: str | None = None, *, threads: int | None = None) -> None:
        """Write an ARPA file."""
        export_format(path, format, {".arpa": "arpa", ".lm": "arpa"})
        arpa.write(self, path, threads)

    def sizes(self) -> dict[str, Any]:
        """N-grams are counted as in an ARPA file, where `<s>`, `</s>` and `<unk>` are unigrams."""
        return {"ngrams": [self.counts.trie.size(k) + (k == 1) for k in range(1, self.order + 1)]}

    def info(self) -> dict[str, Any]:
        return super().info() | {"discounts": [list(map(float, found.amounts)) for found in self.discounts]}

    def pack(self) -> Stored:
        stored = Stored({}, {f"wide{k}": masses.wide for k, masses in enumerate(self._masses, 1)})
        return stored.add("lexicon", self.lexicon.pack()).add("counts", self.counts.pack())

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        wide = [stored.arrays[f"wide{k}"] for k in range(1, card.settings["order"] + 1)]
        return cls(Lexicon.unpack(stored.part("lexicon")), Counts.unpack(stored.part("counts")), card, wide)


def fitting_order(tokens: int) -> int:
    """Longer n-grams pay for their room only once the corpus is large enough to repeat them."""
    return 3 if tokens < 100_000 else 4 if tokens < 1_000_000 else 5
