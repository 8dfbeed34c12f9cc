"""Splitting the documents of a file into sentences, whichever way they come in batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from workings.documents.batches import Batch
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.sentences.splitter import split_sentences
from workings.documents.wrapping import SAMPLE_BYTES


@dataclass(frozen=True)
class SentenceBatch(Batch):
    """`owners` has for each sentence the place of its document in the `uncut` batch."""

    uncut: Batch
    owners: Sequence[int]


def with_opening(batches: Iterable[Batch], lexicon: StopLexicon) -> Iterator[tuple[Batch, StopLexicon]]:
    """Give each batch of a file with what the file's opening adds to the lexicon: one line shows too little.

    Parameters
    ----------
    batches
        Those of one file.
    lexicon
        What is known before it is read.
    """
    rest, ahead, opening = iter(batches), [], bytearray()
    while len(opening) < SAMPLE_BYTES and (batch := next(rest, None)):
        ahead.append(batch)
        opening += batch.texts.text[:SAMPLE_BYTES]
    lexicon = lexicon.with_text(as_text(bytes(opening[:SAMPLE_BYTES])))
    return ((batch, lexicon) for batch in chain(ahead, rest))


def by_sentence(batch: Batch, lexicon: StopLexicon) -> SentenceBatch:
    """Give plain text with a document for each sentence, on one line. A line that could not be read stays one.

    Parameters
    ----------
    batch
        Of any format.
    lexicon
        The abbreviations.
    """
    documents, owners, unread = list[bytes](), list[int](), {}
    for place, text in enumerate(batch.texts.texts()):
        if batch.format == "text" and place in batch.unread:
            unread[len(documents)] = batch.unread[place]
            documents.append(b"")
        documents += [as_bytes(sentence.on_one_line()) for sentence in split_sentences(text, lexicon)]
        owners += [place] * (len(documents) - len(owners))
    return SentenceBatch(Chunk.of(documents), batch, owners, style=batch.style, unread=unread)
