"""The methods of `Index` that measure: collocates, and overlap with other text."""

from functools import cached_property
from typing import Any, Unpack

from workings.core.arguments import checks_arguments, require_type
from workings.core.options import picked, settings_from
from workings.documents.batch_writer import Target
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.filtering import Bounds, Filtered, Measure, filter_corpus
from workings.documents.training import CachedCorpus
from workings.explain.working import Working
from workings.index.cached import index_cached
from workings.index.collocates import Collocates, collocates
from workings.index.contents import Contents
from workings.index.full_text import document_chunks
from workings.index.measure_settings import CollocateOptions, CorpusOverlapOptions, MatchOptions, OverlapOptions
from workings.index.overlap import Finders, Overlap, overlap_measure
from workings.index.overlap_working import overlap_working
from workings.words.splitting import Words


class Measuring:
    contents: Contents

    @checks_arguments
    def collocates(self, node: str, **options: Unpack[CollocateOptions]) -> Collocates:
        """Rank the words that stand near a word more often than by chance.

        Parameters
        ----------
        node
            A word, a phrase or a pattern, as `search` takes it.

        Examples
        --------
        >>> index = wk.Index.train(["Strong tea, please", "strong tea", "weak coffee, please"])
        >>> [(row.word.lower(), row.count) for row in index.collocates("tea")]
        [('strong', 2)]
        """
        require_type(str, node=node)
        return collocates(self._in_words, node, settings_from(CollocateOptions, options))

    @checks_arguments
    def overlap(self, text: str, **options: Unpack[MatchOptions]) -> Overlap:
        """Find what a text shares with the index, whatever its case, punctuation and line breaks.

        The first call sorts the index's words for that, which takes about as long as indexing did.

        Parameters
        ----------
        text
            One document. `filter` takes a corpus.

        Examples
        --------
        >>> index = wk.Index.train(["Who wrote the first dictionary?"])
        >>> index.overlap("Now then: who wrote the first dictionary, and for whom?").overlap
        0.5
        """
        return self._finders.get(settings_from(MatchOptions, options)).overlap(text)[0]

    @checks_arguments
    def explain_overlap(self, text: str, **options: Unpack[MatchOptions]) -> Working:
        """Give the working of `overlap`: each long match, where it lies, and the share that they cover.

        Parameters
        ----------
        text
            One document.

        Examples
        --------
        >>> wk.Index.train(["to be or not"]).explain_overlap("To be, or not?").result["overlap"]
        1.0
        """
        return overlap_working(self._finders.get(settings_from(MatchOptions, options)), text)

    @checks_arguments
    def filter(self, data: Data, output: Target, **options: Unpack[CorpusOverlapOptions]) -> Filtered:
        """Copy the documents whose overlap with the index is within bounds, and add their matches to each.

        Parameters
        ----------
        data
            A corpus.
        output
            The file for the documents that are kept, or a function that takes its bytes.

        Examples
        --------
        >>> index = wk.Index.train(["Who wrote the first dictionary?"])
        >>> index.filter(["Ask who wrote the first dictionary.", "It rained."], lambda block: None, max=0).kept
        1
        """
        asked = settings_from(CorpusOverlapOptions, options)
        bounds = Bounds(asked.min, asked.max, asked.min_percentile, asked.max_percentile)
        measure = self._measure(long=asked.long, whole=asked.whole, by=asked.by)
        measure.check(bounds)
        corpus = Corpus.of(data, **picked(Reading, options))
        return filter_corpus(corpus, measure, bounds, output, asked.rejected, asked.threads)

    def _measure(self, **options: Any) -> Measure:
        """What `filter` goes by."""
        return overlap_measure(self._finders, settings_from(OverlapOptions, options))

    @cached_property
    def _in_words(self) -> Contents:
        """The collocates of subword tokens would be pieces of words, so their text is indexed again."""
        if isinstance(self.contents.vocabulary.lexicon.units, Words):
            return self.contents
        return index_cached(CachedCorpus(document_chunks(self.contents)), Words())[0]

    @cached_property
    def _finders(self) -> Finders:
        return Finders(self.contents)
