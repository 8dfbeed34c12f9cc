"""An index of documents that were read already, and are taken just as they are."""

import numpy as np

from workings.core.model import Card
from workings.documents.chunk import map_chunks
from workings.documents.places import Places
from workings.documents.training import CachedCorpus, TrainingText
from workings.index.contents import Contents
from workings.index.locating import Files, sources_of
from workings.index.numbering import Numbering
from workings.index.sorting import sort_shards
from workings.index.spelling import Spelling
from workings.tokenizer.lexicon import Units


def index_cached(
    cached: CachedCorpus, units: Units, origins: tuple[Places, Files] | None = None, threads: int | None = None
) -> tuple[Contents, Card]:
    """Without `origins`, the documents are only numbered."""
    numbered = Places(np.arange(1, cached.documents + 1)), Files([None], np.array([0, cached.documents]))
    text, spelling = TrainingText(cached, "Indexing"), Spelling(units)
    numbering = Numbering(spelling)
    for spelled in map_chunks(spelling, text, threads):
        numbering.add(spelled)
    vocabulary, stream, starts = numbering.finish()
    sources = sources_of(vocabulary, stream, starts, *(origins or numbered))
    card = Card(vocabulary.lexicon.settings(), text.facts() | {"tokens": len(stream) - 1})
    return sort_shards(vocabulary, stream, sources, threads, None), card
