"""One run of training, by any algorithm, from nothing or from earlier vectors."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from workings.algorithms.rows import aligned_matrix
from workings.core import spill
from workings.core.arrays import Array
from workings.core.errors import NothingToLearnError, UsageError
from workings.core.jobs import Workers
from workings.tokenizer.indexing import Indexed
from workings.tokenizer.lexicon import FIRST_ENTRY, Lexicon
from workings.vectors.algorithms import glove, svd
from workings.vectors.algorithms.cbow import Cbow
from workings.vectors.algorithms.cooccurrence import Pmi, Sparse, count_cooccurrences, with_values
from workings.vectors.algorithms.hierarchical_softmax import HierarchicalSoftmax
from workings.vectors.algorithms.negative_sampling import NegativeSampling
from workings.vectors.algorithms.ngram_sharing import NgramSharing
from workings.vectors.algorithms.objective import Objective
from workings.vectors.algorithms.refining import Blend, refine
from workings.vectors.algorithms.skip_gram import SkipGram
from workings.vectors.algorithms.softmax import MOST_WORDS, FullSoftmax
from workings.vectors.settings import Settings
from workings.vectors.space import Space
from workings.vectors.subwords import fitting_hashing

_OBJECTIVES: dict[str, type[Objective]] = {
    "negative-sampling": NegativeSampling,
    "hierarchical-softmax": HierarchicalSoftmax,
    "softmax": FullSoftmax,
}
_FEWEST_WORDS_PER_BLOCK = 200
_FEWEST_CELLS_FOR_THREADS = 1 << 19  # over a smaller softmax, BLAS's threads mostly wait for each other


class Text(NamedTuple):
    """`totals` count the words of all training so far. The start's words have the rows `known`."""

    lexicon: Lexicon
    stream: Array
    totals: Array
    known: Array

    @classmethod
    def of(cls, indexed: Indexed, start: Space | None) -> "Text":
        lexicon = indexed.lexicon
        stream = indexed.stream
        counts = indexed.counts[FIRST_ENTRY:]
        if start is None:
            return cls(lexicon, stream, counts, np.zeros(0, np.int64))
        known, totals = lexicon.ids(start.lexicon.entries) - FIRST_ENTRY, counts.copy()
        totals[known] += 1 if start.counts is None else start.counts
        order = np.argsort(-totals, kind="stable")
        row_of = np.argsort(order).astype(np.int32)
        new_ids = np.append(np.arange(FIRST_ENTRY, dtype=np.int32), row_of + FIRST_ENTRY)
        for block in spill.blocks(len(stream)):
            stream[block] = new_ids[stream[block]]
        lexicon = Lexicon(lexicon.units, lexicon.entries.take_text(order))
        return cls(lexicon, stream, totals[order], row_of[known])


class Trained(NamedTuple):
    space: Space
    losses: list[float]
    blocks: int | None = None  # if their number affects the result


def train(text: Text, settings: Settings, start: Space | None, threads: int | None) -> Trained:
    with Workers(threads) as workers, threadpool_limits(workers.count):
        blocks = max(1, min(workers.count, text.lexicon.size // _FEWEST_WORDS_PER_BLOCK))
        if settings.algorithm in ("skip-gram", "cbow"):
            return _predict(text, settings, start, blocks, workers)
        counts = count_cooccurrences(text.stream, text.totals, settings, workers.count)
        if not counts.nnz:
            raise _no_pairs()
        if settings.algorithm == "glove":
            return _glove(text, counts, settings, start, blocks, workers)
        if start is not None:
            old = start.cooccurrences.tocoo()
            counts = counts + sparse.csr_array((old.data, (text.known[old.row], text.known[old.col])), counts.shape)
        matrix = weigh(counts, settings.taken())
        if settings.algorithm != "svd":
            return Trained(Space(text.lexicon, matrix, text.totals, None, counts), [])
        words, contexts, losses = svd.factorize(matrix, settings, workers)
        return Trained(Space(text.lexicon, _plain(words), text.totals, _plain(contexts)), losses)


def weigh(counts: Sparse, settings: dict[str, Any]) -> Sparse:
    if settings["algorithm"] == "co-occurrence":
        return with_values(counts, lambda values, rows, columns: values)
    return Pmi.of(counts, settings["shift"], settings["smoothing"]).positive(counts)


def _predict(text: Text, settings: Settings, start: Space | None, blocks: int, workers: Workers) -> Trained:
    size = text.lexicon.size
    dim = settings.dim
    kind = _OBJECTIVES[settings.objective]
    if kind is FullSoftmax and size > MOST_WORDS:
        cause = f"the full softmax is for up to {MOST_WORDS:,} words, and the corpus has {size:,}"
        raise UsageError(cause, "Give a --vocab-size, or another --objective.")
    inputs, outputs = (aligned_matrix(FIRST_ENTRY + size, dim) for _ in range(2))
    words = inputs[FIRST_ENTRY:, :dim]
    contexts = outputs[FIRST_ENTRY:, :dim]
    blocks = min(blocks, kind.most_blocks)
    words[:] = _initial(size, settings, 0)
    if start is not None:
        words[text.known] = start.dense()
        contexts[text.known] = 0 if start.contexts is None else start.contexts
    architecture = SkipGram if settings.algorithm == "skip-gram" else Cbow
    objective = kind(outputs, text.totals, blocks, settings.negatives)
    sharing = _sharing(text, settings, inputs, start)
    blend = Blend(words, contexts, settings.epochs) if settings.refine else None
    trainer = architecture(text.stream, text.totals, inputs, objective, settings, blocks)
    with threadpool_limits(workers.count if outputs.size >= _FEWEST_CELLS_FOR_THREADS else 1):
        losses = trainer.train(workers, sharing, blend)
    if not any(losses):
        raise _no_pairs()
    if blend:
        refine(text.lexicon.entries, text.totals, blend.mean)
    own, subwords = sharing.result() if sharing else (_plain(words), None)
    space = Space(text.lexicon, own, text.totals, _plain(contexts), subwords=subwords)
    return Trained(replace(space, own=blend.mean, unrefined=own) if blend else space, losses, blocks)


def _sharing(text: Text, settings: Settings, inputs: Array, start: Space | None) -> NgramSharing | None:
    if not settings.char_ngrams:
        return None
    earlier = start.subwords if start else None
    if earlier is not None:  # a new word starts from the vector that its n-grams gave it
        new = np.delete(np.arange(text.lexicon.size), text.known)
        inputs[FIRST_ENTRY + new, : settings.dim] += earlier.compose(text.lexicon.entries.take_text(new))
    hashing = fitting_hashing(text.lexicon.entries, settings.char_ngrams, settings.buckets, earlier)
    return NgramSharing(text.lexicon.entries, hashing, inputs, settings.dim, earlier)


def _glove(
    text: Text, counts: Sparse, settings: Settings, start: Space | None, blocks: int, workers: Workers
) -> Trained:
    """A word's vector is the sum of its two."""
    words, contexts = sides = [aligned_matrix(text.lexicon.size, settings.dim) for _ in range(2)]
    for number, side in enumerate(sides):
        side[:, : settings.dim] = _initial(len(side), settings, 2 + number)
        if start is not None:
            side[text.known, : settings.dim] = start.dense() / 2
    losses = glove.train(counts, words, contexts, settings, blocks, workers)
    return Trained(Space(text.lexicon, _plain((words + contexts)[:, : settings.dim]), text.totals), losses, blocks)


def _initial(size: int, settings: Settings, stream: int) -> Array:
    uniform = np.random.default_rng([settings.seed, stream]).random((size, settings.dim), np.float32)
    return (2 * uniform - 1) / settings.dim


def _plain(matrix: Array) -> Array:
    return np.ascontiguousarray(matrix, np.float32)


def _no_pairs() -> NothingToLearnError:
    cure = "Give running text and not a list of words, or raise --subsample."
    return NothingToLearnError("no two words occur near each other on a line", cure)
