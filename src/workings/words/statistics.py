"""The size of a corpus, and the laws of Zipf and Heaps fitted to it."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np

from workings.core.arguments import checks_arguments
from workings.core.arrays import Array, Ragged, grown
from workings.core.cluster import Scheduler, connected
from workings.documents.chunk import as_text, map_chunks
from workings.documents.corpus import Data, Reading
from workings.documents.training import TrainingText
from workings.explain import html
from workings.explain.results import facts_table
from workings.explain.steps import Tokens
from workings.explain.working import Working
from workings.structures.wordtable import Spans, WordTable
from workings.words.counting import Tallies, Tally, WordCounts, count_anywhere
from workings.words.language import with_language_of
from workings.words.power_laws import PowerLaw, law_plot
from workings.words.splitting import Words

_CHECKPOINTS = np.unique(np.geomspace(1, 1e13, 200).astype(np.int64))


@dataclass(frozen=True)
class Statistics:
    """A corpus's words and their laws. It draws itself in a notebook.

    Attributes
    ----------
    documents, bytes
        The size of the corpus.
    words, counts
        The distinct words as rows of bytes, and their counts, the most frequent first.
    growth
        Rows of the tokens read and the types seen so far.
    """

    documents: int
    bytes: int
    words: Ragged
    counts: Array
    growth: Array

    @classmethod
    def _of(cls, text: TrainingText, words: Words, threads: int | None) -> "Statistics":
        words = with_language_of(text, words)
        forms = count_anywhere(text, threads, partial(_count_forms, words=words))
        tokens = forms.counts.sum()
        read = np.append(_CHECKPOINTS[tokens > _CHECKPOINTS], tokens)
        growth, ranking = np.stack([read, np.searchsorted(np.sort(forms.firsts), read)], axis=1), forms.ranking()
        return cls(text.documents, text.bytes, forms.words.take(ranking), forms.counts[ranking], growth)

    @property
    def tokens(self) -> int:
        """The number of running words."""
        return int(self.counts.sum())

    @property
    def types(self) -> int:
        """The number of distinct words."""
        return len(self.counts)

    @property
    def _ranks(self) -> Array:
        """Ranks spread evenly on a log scale, so that the long tail does not outweigh the rest."""
        return np.unique(np.geomspace(1, max(self.types, 1), 150).astype(np.int64))[: self.types]

    @property
    def zipf(self) -> PowerLaw | None:
        """Zipf's law of count against rank, fitted on logarithms. It is None under two types."""
        return PowerLaw._fit(self._ranks, self.counts[self._ranks - 1])

    @property
    def heaps(self) -> PowerLaw | None:
        """Heaps's law of types against tokens, without the first few tokens, which are nearly all new."""
        return PowerLaw._fit(*self.growth[self.growth[:, 0] >= min(1000, self.tokens / 100)].T)

    def most_common(self, count: int) -> list[tuple[str, int]]:
        """Give the most frequent words, each with its count.

        Parameters
        ----------
        count
            How many.
        """
        return [(as_text(self.words.row(i).tobytes()), int(self.counts[i])) for i in range(min(count, self.types))]

    def summary(self) -> dict[str, Any]:
        """Give the sizes, both laws and the ten most common words, as plain data."""
        sizes = {"documents": self.documents, "bytes": self.bytes, "tokens": self.tokens, "types": self.types}
        laws = {"zipf": self.zipf and self.zipf._asdict(), "heaps": self.heaps and self.heaps._asdict()}
        once = int(np.sum(self.counts == 1))
        return sizes | {"types_seen_once": once, **laws, "most_common": dict(self.most_common(10))}

    def to_records(self) -> list[dict[str, Any]]:
        """Give each word's `rank`, `word` and `count`, as pandas takes them."""
        ranked = enumerate(self.most_common(self.types), 1)
        return [{"rank": rank, "word": word, "count": count} for rank, (word, count) in ranked]

    def page(self) -> str:
        """Give the summary and both plots as a whole HTML page."""
        return html.page("A corpus and its laws", self._repr_html_())

    def _repr_html_(self) -> str:
        facts = self.summary()
        common = facts.pop("most_common")
        steps = facts_table(facts), Tokens("The most common words", list(common), list(common.values()))
        return html.fragment(Working("A corpus and its laws", None, steps)) + zipf_plot(self) + heaps_plot(self)


@checks_arguments
def corpus_statistics(
    data: Data,
    *,
    words: Words | None = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Scheduler | None = None,
    **reading: Unpack[Reading],
) -> Statistics:
    """Count a corpus's words, and fit Zipf's and Heaps's laws.

    Parameters
    ----------
    data
        A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.
    words
        How the text is split. By default `Words()`, which keeps case.
    seed
        Decides the sample, if a `limit` is given.
    threads
        All cores by default.
    scheduler
        The address of a Dask scheduler, to count on its cluster.
    **reading
        The options of `Corpus`, such as `unit`, `text_field` and `encoding`.

    Examples
    --------
    >>> statistics = wk.corpus_statistics(["to be or not to be"])
    >>> statistics.tokens, statistics.types
    (6, 4)
    """
    words = words or Words()
    with connected(scheduler) as cluster:
        text = TrainingText(data, "Counting", unwrap=words._unwraps, seed=seed, cluster=cluster, **reading)
        return Statistics._of(text, words, threads)


def _count_forms(text: TrainingText, threads: int | None, words: Words) -> Tally:
    """Stop words take up no place, so the first places of the others show how the vocabulary grows."""
    tallies, raw, forms, form_of_raw, tokens = Tallies(), WordTable(), WordCounts(), np.zeros(0, np.int32), 0
    for pieces in map_chunks(words._cut, text, threads):
        if forms.is_full(tables=2):
            tallies.add(forms.release())
            raw = WordTable()
        known, numbers = raw.size, raw.add(pieces.spans)
        new = words._forms(raw.words(known))
        kept = np.flatnonzero(new.lengths)  # a stop word's form is empty
        form_of_raw = grown(form_of_raw, raw.size)
        form_of_raw[known : raw.size] = -1
        form_of_raw[known + kept] = forms.number(Spans.of_rows(new.take_text(kept)))
        numbers = form_of_raw[numbers]
        numbers = numbers[numbers >= 0]
        forms.count(numbers, tokens)
        tokens += len(numbers)
    return tallies.total(forms)


def zipf_plot(statistics: Statistics) -> str:
    return law_plot(statistics._ranks, statistics.counts[statistics._ranks - 1], statistics.zipf, "rank", "count")


def heaps_plot(statistics: Statistics) -> str:
    return law_plot(statistics.growth[:, 0], statistics.growth[:, 1], statistics.heaps, "tokens", "types")
