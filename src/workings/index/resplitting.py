"""An index for a model that splits text in another way. As an index holds its text, a small one is made anew."""

import shlex
from dataclasses import replace
from itertools import chain

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.errors import UsageError
from workings.core.progress import log
from workings.core.sizes import format_size
from workings.documents.training import CachedCorpus
from workings.explain.values import printable
from workings.index.cached import index_cached
from workings.index.contents import Contents
from workings.index.full_text import document_chunks
from workings.index.model import Index
from workings.index.sources import Sources
from workings.tokenizer.lexicon import Units, settings_of
from workings.tokenizer.likeness import split_alike, way_of_splitting
from workings.words.splitting import Words

_MOST_BYTES = 32 << 20  # a few seconds' work


def split_as(index: Index, units: Units, name: str) -> Index:
    """The index itself, if each of its entries is one of the units or folds into one."""
    contents, own = index.contents, index.contents.vocabulary.lexicon.units
    if split_alike(own, units) or _folds_into(own, units):
        return index
    size = index.card.data.get("bytes", 0)
    if size > _MOST_BYTES:
        cause = f"{name} splits its {format_size(size)} by {way_of_splitting(own)}"
        cause += f", and the model by {way_of_splitting(units)}"
        raise UsageError(cause, f"Index the text as the model splits it: {_command_for(units)}")
    log.info("Splitting %s again, as the model splits text.", name)
    made, card = index_cached(CachedCorpus(document_chunks(contents)), units)
    return Index(replace(made, sources=_moved_sources(contents, made)), card)


def _command_for(units: Units) -> str:
    if not isinstance(units, Words):
        return "workings corpus index CORPUS --tokenizer FILE -o index.wk, where FILE is its tokeniser."
    settings = settings_of(units) | ({"stop_words": "LIST"} if units.stop_words else {})
    flags = (
        [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])] for name, value in settings.items()
    )
    return printable(shlex.join(["workings", "corpus", "index", "CORPUS", *chain(*flags), "-o", "index.wk"]))


def _folds_into(own: Units, units: Units) -> bool:
    """Whether the units are the index's own words, but in lower case or stemmed."""
    if not isinstance(own, Words) or not isinstance(units, Words) or own.stop_words or own.casefold or own.stem:
        return False
    if own.lowercase and not units._lowers:
        return False
    language = own.language if own.lowercase else units.language
    return replace(own, lowercase=units.lowercase, casefold=units.casefold, stem=units.stem, language=language) == units


def _moved_sources(old: Contents, new: Contents) -> Sources:
    """The documents are the same. A line's first position in the new stream is found by its byte in its document."""
    sources, starts = old.sources, new.sources.starts
    if not len(sources.break_positions):
        return replace(sources, starts=starts)
    old_bytes, new_bytes = _byte_offsets(old), _byte_offsets(new)
    documents = sources.documents_of(sources.break_positions)
    leads = old.vocabulary.leads[old.stream[sources.break_positions]]
    into_document = old_bytes[sources.break_positions] + leads - old_bytes[sources.starts[documents]]
    breaks = np.searchsorted(new_bytes, new_bytes[starts[documents]] + into_document, "right") - 1
    return replace(sources, starts=starts, break_positions=breaks.astype(starts.dtype))


def _byte_offsets(contents: Contents) -> Array:
    return offsets_of(contents.vocabulary.written.lengths[contents.stream])
