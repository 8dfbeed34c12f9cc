"""From a corpus to the contents of its index."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from workings.core.arrays import offsets_of
from workings.core.cluster import Cluster, connected
from workings.core.model import Card
from workings.core.options import picked, settings_from
from workings.documents.chunk import map_chunks
from workings.documents.corpus import FORMATS, Corpus, Data, Reading
from workings.documents.fingerprint import Fingerprint
from workings.documents.places import Places
from workings.documents.sourced import SourcedText
from workings.documents.sources import Source
from workings.index.contents import Contents
from workings.index.layers import with_layers
from workings.index.locating import Files, sources_of
from workings.index.numbering import Numbering
from workings.index.settings import TrainingOptions
from workings.index.sorting import sort_shards
from workings.index.spelling import Spelled, Spelling
from workings.tokenizer.lexicon import choose_units, unwraps
from workings.words.language import with_language_of
from workings.words.splitting import Words

# CoNLL-U has its words parted by spaces. They take the plain form that other words do, but are split no further.
_TREEBANK_WORDS = Words(pattern=r"[^ \n]+")


class _SpelledFile(NamedTuple):
    chunks: list[Spelled]
    places: Places
    fingerprint: Fingerprint


def train(data: Data, options: Mapping[str, Any]) -> tuple[Contents, Card]:
    asked = settings_from(TrainingOptions, options)
    corpus = Corpus.of(data, **picked(Reading, options))
    default = _TREEBANK_WORDS if _is_treebank(corpus) else "words"
    units = choose_units(asked.tokenizer or default, lowercase=asked.lowercase)
    with connected(asked.scheduler) as cluster:
        text = SourcedText(
            corpus, unwrap=unwraps(units), label_field=asked.label_field, seed=asked.seed, cluster=cluster
        )
        spelling = Spelling(with_language_of(text, units))
        numbering = Numbering(spelling)
        if cluster:
            places, files = _read_on_cluster(cluster, text, spelling, numbering)
        else:
            places, files = _read_here(asked.threads, text, spelling, numbering)
        vocabulary, stream, starts = numbering.finish()
        if places.annotations:
            vocabulary, stream = with_layers(vocabulary, stream, starts, places.annotations)
        sources = sources_of(vocabulary, stream, starts, places, files)
        del places, starts, numbering, spelling  # sorting needs the room
        contents = sort_shards(vocabulary, stream, sources, asked.threads, cluster)
    return contents, Card(vocabulary.lexicon.settings(), text.facts() | {"tokens": len(stream) - 1})


def _is_treebank(corpus: Corpus) -> bool:
    formats = {
        corpus.input_format or FORMATS.get(part.suffix) if isinstance(part, Source) else None for part in corpus.parts
    }
    return formats == {"conllu"}


def _read_here(
    threads: int | None, text: SourcedText, spelling: Spelling, numbering: Numbering
) -> tuple[Places, Files]:
    for spelled in map_chunks(spelling, text, threads):
        numbering.add(spelled)
    places, starts = text.places()
    return places, Files(text.names, starts)


def _read_on_cluster(
    cluster: Cluster, text: SourcedText, spelling: Spelling, numbering: Numbering
) -> tuple[Places, Files]:
    runs, fingerprints = [], []
    for file in cluster.stream("Reading", partial(_spell_file, spelling), text.files, len(text.files)):
        for spelled in file.chunks:
            numbering.add(spelled)
        runs.append(file.places)
        fingerprints.append(file.fingerprint)
    text.add_up(fingerprints)
    return Places.joined(runs), Files(text.names, offsets_of([len(run.lines) for run in runs]))


def _spell_file(spelling: Spelling, text: SourcedText) -> _SpelledFile:
    chunks = list(map(spelling, text))
    return _SpelledFile(chunks, text.places()[0], text.fingerprint)
