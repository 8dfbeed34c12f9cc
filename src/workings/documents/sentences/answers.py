"""The sentences of texts and of corpora, for users."""

from collections.abc import Iterable, Iterator
from typing import overload

from workings.core.arguments import checks_arguments, require_type
from workings.documents.corpus import Corpus
from workings.documents.frames import plain_texts
from workings.documents.sentences.abbreviations import GivenAbbreviations, StopLexicon
from workings.documents.sentences.splitter import SentenceSpan, split_sentences


@overload
def sentences(text: str, *, abbreviations: GivenAbbreviations | None = ...) -> list[SentenceSpan]: ...  # type: ignore[overload-overlap]
@overload
def sentences(text: Iterable[str], *, abbreviations: GivenAbbreviations | None = ...) -> list[list[SentenceSpan]]: ...
@checks_arguments
def sentences(
    text: str | Iterable[str], *, abbreviations: GivenAbbreviations | None = None
) -> list[SentenceSpan] | list[list[SentenceSpan]]:
    """Split a text into sentences, in any script and without a model.

    Parameters
    ----------
    text
        A str. For a list, a series, a data frame or a `Corpus`, there is a list of sentences for each text.
    abbreviations
        More of them, beside ours and those that the text shows: a list, or a file with one on each line.

    Examples
    --------
    >>> [tuple(sentence) for sentence in wk.sentences("Dr. Lee left. Why?")]
    [('Dr. Lee left.', 0, 13), ('Why?', 14, 18)]
    """
    lexicon = StopLexicon().with_given(abbreviations)
    if isinstance(text, str):
        return split_sentences(text, lexicon)
    if isinstance(text, Corpus):
        return [found for batch in corpus_sentences(text, lexicon) for found in batch]
    texts = plain_texts(text)
    for each in texts:
        require_type(str, text=each)
    return [split_sentences(each, lexicon) for each in texts]


def corpus_sentences(corpus: Corpus, lexicon: StopLexicon | None = None) -> Iterator[list[list[SentenceSpan]]]:
    """Stream the sentences of each document, a batch of documents at a time.

    Parameters
    ----------
    corpus
        The documents of a hard-wrapped file are its paragraphs as they were written, unless it has a `unit`.
    lexicon
        What is known of abbreviations, beside the corpus's own.
    """
    for batch, known in corpus._batches_to_split((lexicon or StopLexicon()).with_given(corpus.abbreviations)):
        yield [split_sentences(text, known) for text in batch.texts.texts()]
