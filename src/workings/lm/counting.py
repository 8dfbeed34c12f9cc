"""Counting all n-grams of a stream of ids, by sorting.

Block by block, the stream's windows are sorted into jobs and put by as runs. Each job refines its rows of every run
into a branch, and the branches are assembled in order. On a cluster each file is a run, and each range of jobs a task.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise

import numpy as np

from workings.core import memory
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import UsageError
from workings.core.jobs import ObjectPool, Workers, thread_count
from workings.core.progress import progress
from workings.core.spill import Runs, blocks
from workings.documents.fingerprint import Fingerprint
from workings.documents.training import TrainingText
from workings.lm.assembly import Branch, assemble
from workings.lm.counts import Counts
from workings.lm.refining import Refiner
from workings.lm.windows import Jobs, windows_at
from workings.tokenizer.indexing import Choice, id_streams, index_corpus, learn_lexicon
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, Units

MAX_TOKENS = (1 << 32) - 1
_SMALLEST_BLOCK, _LARGEST_BLOCK = 1 << 14, 1 << 20
_JOBS_PER_TASK = 128


def count_corpus(
    text: TrainingText, units: Units, choice: Choice, order: int | None, threads: int | None
) -> tuple[Lexicon, Array, Counts]:
    """The lexicon, the count of each id, and the n-grams."""
    if text.cluster:
        lexicon, word_counts = learn_lexicon(text, units, choice, threads)
        order = order or fitting_order(word_counts[UNKNOWN:].sum())
        return lexicon, word_counts, _count_on_cluster(text, lexicon, word_counts, order)
    lexicon, stream, word_counts = index_corpus(text, units, choice, threads)
    order = order or fitting_order(word_counts[UNKNOWN:].sum())
    return lexicon, word_counts, count_ngrams(stream, word_counts, order, threads)


def fitting_order(tokens: int) -> int:
    """Longer n-grams pay for their room only once the corpus is large enough to repeat them."""
    if tokens < 100_000:
        return 3
    return 4 if tokens < 1_000_000 else 5


def count_ngrams(stream: Array, word_counts: Array, order: int, threads: int | None) -> Counts:
    check_size(word_counts)
    jobs = Jobs.of(word_counts, order)
    with Workers(memory.affordable_threads(thread_count(threads))) as workers:
        branches = _branches(stream, jobs, workers) if order > 1 else ()
        return assemble(branches, word_counts, order, workers)


def _count_on_cluster(text: TrainingText, lexicon: Lexicon, word_counts: Array, order: int) -> Counts:
    """The count of BOUNDARY is found on the way, and filled in. Until then, a guess serves to balance the jobs."""
    assert text.cluster
    word_counts[BOUNDARY] = text.documents
    check_size(word_counts)
    jobs = Jobs.of(word_counts, order)
    tasks = min(max(jobs.total // _JOBS_PER_TASK, 2 * text.cluster.threads), jobs.total)
    edges = np.linspace(0, jobs.total, tasks + 1).astype(int).tolist()
    partition = partial(_partition_file, lexicon, jobs, edges)
    refine = partial(_refine_task, len(word_counts))
    notes, branches = text.cluster.regroup("Sorting n-grams", partition, text.files, refine, tasks)
    text.add_up(fingerprint for fingerprint, _ in notes)
    word_counts[BOUNDARY] = sum(lines for _, lines in notes)
    check_size(word_counts)
    with Workers(1) as workers:
        return assemble(chain.from_iterable(branches) if order > 1 else (), word_counts, order, workers)


def check_size(word_counts: Array) -> None:
    if word_counts.sum() >= MAX_TOKENS:
        raise UsageError(f"the corpus has over {MAX_TOKENS:,} tokens, the limit", "Train on a sample, with --limit.")


def _branches(stream: Array, jobs: Jobs, workers: Workers) -> Iterator[Branch]:
    affordable = memory.cap() // (128 * workers.count * (jobs.order + 1))
    # Longer blocks are slower, but a long corpus needs them, or its runs would be read in crumbs.
    size = max(min(affordable, max(_LARGEST_BLOCK, 1024 * jobs.total)), _SMALLEST_BLOCK)
    runs = Runs()
    refiners = ObjectPool(partial(Refiner, len(jobs.places)))
    # With memory to spare, the stream can be read in any order, so its runs need hold only positions.
    is_at_hand = memory.has_room(stream.nbytes * (jobs.order + 1))
    partition = jobs.positions if is_at_hand else jobs.windows

    def refine(job: int) -> Branch:
        pieces = runs.part(job)
        if is_at_hand:
            pieces = [windows_at(stream, np.concatenate(pieces), jobs.order)]
        with refiners as refiner:
            return refiner.branch(pieces)

    with progress("Sorting n-grams", len(stream) - 1) as advance:
        for run in workers.map(partial(partition, stream), blocks(len(stream) - 1, size)):
            runs.append(run)
            advance(len(run.values))
    with progress("Counting n-grams", jobs.total) as advance:
        for branch in workers.map(refine, range(jobs.total)):
            yield branch
            advance(1)


def _partition_file(
    lexicon: Lexicon, jobs: Jobs, edges: list[int], text: TrainingText
) -> tuple[tuple[Fingerprint, int], list[Ragged]]:
    """The file's fingerprint and number of lines, and its run for each task."""
    stream = np.concatenate([np.array([BOUNDARY], np.int32), *(ids[1:] for ids in id_streams(text, lexicon))])
    lines = int(np.sum(stream == BOUNDARY)) - 1
    windows, offsets = jobs.windows(stream, slice(0, len(stream) - 1))
    sizes = np.diff(offsets)
    runs = [Ragged(windows[offsets[a] : offsets[b]], offsets_of(sizes[a:b])) for a, b in pairwise(edges)]
    return (text.fingerprint, lines), runs


def _refine_task(vocabulary: int, runs: list[Ragged]) -> list[Branch]:
    refiner = Refiner(vocabulary)
    return [refiner.branch([run.row(job) for run in runs]) for job in range(runs[0].size)]
