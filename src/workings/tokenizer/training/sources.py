"""Counting a corpus's words for a tokeniser: all together, or language by language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import xxhash

from workings.core.cluster import Cluster
from workings.core.errors import require_choice, require_range
from workings.documents.chunk import Chunk
from workings.documents.corpus import Corpus
from workings.documents.parallel import Parallel, by_language, read_parallel
from workings.documents.training import CachedCorpus, TrainingText
from workings.words.counting import Tally, count_anywhere, count_words
from workings.words.pieces import Pieces

Weights = Mapping[str, float] | str


@dataclass
class Counter:
    cut: Callable[[Chunk], Pieces]
    seed: int
    threads: int | None
    cluster: Cluster | None = None
    _read: list[dict[str, Any]] = field(default_factory=list)

    def count(self, data: Corpus | CachedCorpus) -> Tally:
        text = TrainingText(data, "Counting words", seed=self.seed, cluster=self.cluster)
        counted = count_anywhere(text, self.threads, partial(count_words, cut=self.cut))
        self._read.append(text.facts())
        return counted

    def count_languages(self, corpus: Corpus) -> dict[str, Tally]:
        return {language: self.count(part) for language, part in by_language(corpus).items()}

    def count_parallel(self, parallel: Parallel, languages: list[str]) -> dict[str, Tally]:
        texts = read_parallel(parallel, languages)
        return {language: count_words([text], 1, self.cut) for language, text in texts.items()}

    def facts(self) -> dict[str, Any]:
        if len(self._read) == 1:
            return self._read[0]
        sums = {name: sum(facts[name] for facts in self._read) for name in ("documents", "bytes")}
        return sums | {"fingerprint": xxhash.xxh3_128_hexdigest("".join(f["fingerprint"] for f in self._read).encode())}


def resolve_weights(weights: Weights | None, languages: Mapping[str, Tally]) -> dict[str, float]:
    """A language that is not named has weight 1. `equal` makes each count for as many bytes as the largest."""
    if isinstance(weights, str):
        require_choice("weighting", weights, ["equal"])
        sizes = {language: int(counted.words.lengths @ counted.counts) for language, counted in languages.items()}
        return {language: max(sizes.values()) / size for language, size in sizes.items()}
    for language, weight in (weights or {}).items():
        require_choice("training file", language, list(languages))
        require_range(0.001, 100_000, weight=weight)
    return {language: float((weights or {}).get(language, 1)) for language in languages}


def pool(languages: Mapping[str, Tally], weights: Mapping[str, float]) -> Tally:
    """Counts are whole numbers, so weights are scaled until the smallest is at least 1, and the products rounded."""
    least = min(1, *weights.values())
    return Tally.merged(
        counted._replace(counts=np.rint(counted.counts * (weights[language] / least)).astype(np.int64))
        for language, counted in languages.items()
    )
