"""From a corpus to the contents of its index."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from workings.core.arrays import Ragged
from workings.core.model import Card
from workings.core.options import picked, settings_from
from workings.documents.chunk import map_chunks
from workings.documents.corpus import Data, Reading
from workings.documents.training import CachedCorpus, TrainingText
from workings.index.contents import Contents
from workings.index.numbering import Numbering, narrowest
from workings.index.settings import TrainingOptions
from workings.index.sorting import sort_shards
from workings.index.sources import Sources, position_dtype
from workings.index.spelling import Spelling
from workings.tokenizer.lexicon import choose_units, unwraps


def train(data: Data | CachedCorpus, options: Mapping[str, Any]) -> tuple[Contents, Card]:
    asked = settings_from(TrainingOptions, options)
    units = choose_units(asked.tokenizer or "words", lowercase=asked.lowercase)
    text = TrainingText(data, "Reading", unwrap=unwraps(units), seed=asked.seed, **picked(Reading, options))
    spelling = Spelling(units)
    numbering = Numbering(spelling)
    for spelled in map_chunks(spelling, text, asked.threads):
        numbering.add(spelled)
    vocabulary, stream, starts = numbering.finish()
    starts = starts.astype(position_dtype(len(stream)))
    lines = narrowest(np.arange(1, len(starts)))
    sources = Sources(
        starts,
        [None],
        np.array([0, len(lines)]),
        lines,
        Ragged.of_bytes([]),
        [],
        np.zeros(0, np.int32),
        starts[:0],
        lines[:0],
    )
    contents = sort_shards(vocabulary, stream, sources, asked.threads)
    return contents, Card(vocabulary.lexicon.settings(), text.facts() | {"tokens": len(stream) - 1})
