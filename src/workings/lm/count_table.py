"""A corpus's n-grams as a table, with their counts and pointwise mutual information."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Unpack

import numpy as np

from workings.core.arguments import checks_arguments
from workings.core.arrays import Array
from workings.core.files import PathLike, exporting
from workings.core.options import picked, settings_from
from workings.core.output_kinds import NGRAM_TABLE
from workings.documents.corpus import Data, Reading
from workings.documents.training import TrainingText
from workings.explain.results import Records
from workings.explain.values import spreadsheet_text
from workings.lm.counting import count_corpus
from workings.lm.settings import CorpusCountOptions
from workings.tokenizer.indexing import Choice
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, choose_units, unwraps
from workings.words.language import with_language_of

_ROWS_AT_ONCE = 1 << 16


class Ngram(NamedTuple):
    """A row of a table of n-grams.

    Attributes
    ----------
    ngram, count
        Its words with spaces between them, and how often it occurs.
    pmi
        log2 of its share of all n-grams, over the product of its words' shares of all words.
    """

    ngram: str
    count: int  # type: ignore[assignment]
    pmi: float


@dataclass(frozen=True)
class CountTable:
    """A corpus's n-grams in order. Iterating over it gives each as an Ngram.

    Attributes
    ----------
    names, grams
        The words, and for each n-gram a row of their places in `names`.
    counts, pmi
        Arrays with a cell for each n-gram.
    """

    names: list[str]
    grams: Array
    counts: Array
    pmi: Array

    def __len__(self) -> int:
        return len(self.counts)

    def __iter__(self) -> Iterator[Ngram]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            columns = (column[start : start + _ROWS_AT_ONCE].tolist() for column in (self.grams, self.counts, self.pmi))
            for gram, count, pmi in zip(*columns, strict=True):
                yield Ngram(" ".join([self.names[word] for word in gram]), count, pmi)

    def to_records(self) -> list[dict[str, Any]]:
        """Give each row's `ngram`, `count` and `pmi`, as pandas takes them."""
        return Records(self).to_records()

    def csv(self) -> Iterator[str]:
        """Give the table as CSV, in blocks of lines."""
        yield "ngram,count,pmi\n"
        rows = ((spreadsheet_text(ngram), count, f"{pmi:.4f}") for ngram, count, pmi in self)
        while block := list(islice(rows, _ROWS_AT_ONCE)):
            csv.writer(text := io.StringIO(), lineterminator="\n").writerows(block)
            yield text.getvalue()

    def save(self, path: PathLike) -> None:
        """Write the table as CSV, with the byte-order mark by which spreadsheets know UTF-8.

        Parameters
        ----------
        path
            The file.
        """
        with exporting(path, NGRAM_TABLE) as file:
            file.write(b"\xef\xbb\xbf")
            file.writelines(block.encode() for block in self.csv())

    def _repr_html_(self) -> str:
        return Records(islice(self, 30))._repr_html_()


@checks_arguments
def count_table(data: Data, **options: Unpack[CorpusCountOptions]) -> CountTable:
    """List the n-grams inside a corpus's lines, with their counts and pointwise mutual information.

    Parameters
    ----------
    data
        A corpus: a file, folder, glob or URL, a list of texts, or a `Corpus`.

    Examples
    --------
    >>> [(row.ngram, row.count) for row in wk.count_table(["to be or not to be"], top=1)]
    [('to be', 2)]
    """
    asked = settings_from(CorpusCountOptions, options)
    units = choose_units(asked.tokenizer or "words")
    text = TrainingText(data, "Reading", unwrap=unwraps(units), seed=asked.seed, **picked(Reading, options))
    units = with_language_of(text, units)
    lexicon, word_counts, counted = count_corpus(text, units, Choice(), asked.order, asked.threads)
    counts = counted.of(asked.order, slice(None))
    grams = counted.trie.spell(asked.order, np.arange(counted.trie.size(asked.order))).T
    inside = (grams != BOUNDARY).all(axis=1)
    kept = inside & (counts >= (asked.min_count or (5 if asked.sort == "pmi" else 1)))
    shares = word_counts[grams[kept]] / word_counts[FIRST_ENTRY:].sum()
    pmi = np.log2(counts[kept] / max(counts[inside].sum(), 1)) - np.log2(shares).sum(axis=1)
    ranked = np.argsort(-(pmi if asked.sort == "pmi" else counts[kept]), kind="stable")[: asked.top]
    return CountTable(lexicon.names(), grams[kept][ranked] - FIRST_ENTRY, counts[kept][ranked], pmi[ranked])
