"""Counting all n-grams of a stream of ids, by sorting.

Block by block, the stream's windows are sorted into jobs and put by as runs. A job merges its rows of every run, and
refines its groups by the next word, order after order. What it finds is a finished branch of the trie.
"""

from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from workings.algorithms.sorting import RADIX, sort_by_high_half
from workings.core import memory
from workings.core.arrays import Array, Ragged, offsets_of
from workings.core.errors import UsageError
from workings.core.jobs import Lender, Workers, thread_count
from workings.core.kernel import kernel
from workings.core.machine import signed
from workings.core.progress import progress
from workings.core.spill import Runs, blocks, scratch
from workings.lm.assembly import LARGE, SMALL, Branch, Slice, assemble
from workings.lm.counts import Counts
from workings.lm.windows import Jobs
from workings.text.fingerprint import Fingerprint
from workings.text.training import TrainingText
from workings.tokenizer.indexing import Choice, id_streams, index_corpus, learn_lexicon
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, Lexicon, Units

MAX_ORDER = 255
MAX_TOKENS = (1 << 32) - 1
_SMALLEST_BLOCK, _LARGEST_BLOCK = 1 << 14, 1 << 20
_JOBS_PER_TASK = 32
_LOW_HALF = 0xFFFFFFFF


class _Groups(NamedTuple):
    """The n-grams of one order within a job: the last word of each, and its rows among the job's sorted keys."""

    words: Array
    starts: Array
    counts: Array


def count_corpus(
    text: TrainingText, units: Units, choice: Choice, order: int | None, threads: int | None
) -> tuple[Lexicon, Array, Counts]:
    """The lexicon, the count of each id, and the n-grams."""
    if text.cluster:
        lexicon, word_counts = learn_lexicon(text, units, choice, threads)
    else:
        lexicon, stream, word_counts = index_corpus(text, units, choice, threads)
    order = order or fitting_order(word_counts[UNKNOWN:].sum())
    if text.cluster:
        return lexicon, word_counts, _count_on_cluster(text, lexicon, word_counts, order)
    return lexicon, word_counts, count_ngrams(stream, word_counts, order, threads)


def fitting_order(tokens: int) -> int:
    """Longer n-grams pay for their room only once the corpus is large enough to repeat them."""
    return 3 if tokens < 100_000 else 4 if tokens < 1_000_000 else 5


def count_ngrams(stream: Array, word_counts: Array, order: int, threads: int | None) -> Counts:
    _check_size(word_counts)
    jobs = Jobs.of(word_counts, order)
    with Workers(memory.affordable_threads(thread_count(threads))) as workers:
        return assemble(_branches(stream, jobs, workers) if order > 1 else (), word_counts, order, workers)


def _count_on_cluster(text: TrainingText, lexicon: Lexicon, word_counts: Array, order: int) -> Counts:
    """Each file is a run, and each range of jobs a task. This machine only lines up the branches.

    The count of BOUNDARY is found on the way, and filled in. Until then, a guess serves to balance the jobs.
    """
    assert text.cluster
    word_counts[BOUNDARY] = text.documents
    _check_size(word_counts)
    jobs = Jobs.of(word_counts, order)
    tasks = min(max(jobs.total // _JOBS_PER_TASK, 2 * text.cluster.threads), jobs.total)
    deal = partial(_deal_file, lexicon, jobs, np.linspace(0, jobs.total, tasks + 1).astype(int).tolist())
    notes, branches = text.cluster.regroup(
        "Sorting n-grams", deal, text.files, partial(_count_task, len(word_counts)), tasks
    )
    text.add_up(fingerprint for fingerprint, _ in notes)
    word_counts[BOUNDARY] = sum(lines for _, lines in notes)
    _check_size(word_counts)
    with Workers(1) as workers:
        return assemble(chain.from_iterable(branches) if order > 1 else (), word_counts, order, workers)


def _check_size(word_counts: Array) -> None:
    if word_counts.sum() >= MAX_TOKENS:
        raise UsageError(f"the corpus has over {MAX_TOKENS:,} tokens, the limit", "Train on a sample, with --limit.")


def _branches(stream: Array, jobs: Jobs, workers: Workers) -> Iterator[Branch]:
    affordable = memory.cap() // (128 * workers.count * (jobs.order + 1))
    # Longer blocks are slower, but a long corpus needs them, or its runs would be read in crumbs.
    size = max(min(affordable, max(_LARGEST_BLOCK, 1024 * jobs.total)), _SMALLEST_BLOCK)
    runs, counters = Runs(), Lender(partial(_Counter, len(jobs.places)))

    def count(job: int) -> Branch:
        with counters as counter:
            return counter.count(runs.part(job))

    with progress("Sorting n-grams", len(stream) - 1) as advance:
        for run in workers.map(partial(jobs.windows, stream), blocks(len(stream) - 1, size)):
            runs.append(run)
            advance(len(run.values))
    with progress("Counting n-grams", jobs.total) as advance:
        for branch in workers.map(count, range(jobs.total)):
            yield branch
            advance(1)


def _deal_file(
    lexicon: Lexicon, jobs: Jobs, edges: list[int], text: TrainingText
) -> tuple[tuple[Fingerprint, int], list[Ragged]]:
    stream = np.concatenate([np.array([BOUNDARY], np.int32), *(ids[1:] for ids in id_streams(text, lexicon))])
    windows, offsets = jobs.windows(stream, slice(0, len(stream) - 1))
    sizes, note = np.diff(offsets), (text.fingerprint, int(np.sum(stream == BOUNDARY)) - 1)
    return note, [Ragged(windows[offsets[a] : offsets[b]], offsets_of(sizes[a:b])) for a, b in pairwise(edges)]


def _count_task(vocabulary: int, runs: list[Ragged]) -> list[Branch]:
    counter = _Counter(vocabulary)
    return [counter.count([run.row(job) for run in runs]) for job in range(runs[0].size)]


class _Counter:
    """Counts job after job in the same working space."""

    def __init__(self, vocabulary: int) -> None:
        self._seen_in, self._stamp = np.zeros(vocabulary, np.int64), 1
        self._narrow, self._wide = np.zeros(0, np.int32), np.zeros(0, np.int64)

    def count(self, pieces: list[Array]) -> Branch:
        rows, order = sum(map(len, pieces)), pieces[0].shape[1] - 1
        if len(self._wide) < 6 * rows:
            self._narrow, self._wide = scratch((order + 3) * rows, np.int32), scratch(6 * rows, np.int64)
        narrow, wide = self._narrow[: (order + 3) * rows], self._wide[: 6 * rows]
        windows, words = np.split(narrow.reshape(order + 3, rows), [order + 1])
        keys, spare, *columns = wide.reshape(6, rows)
        done, digits = 0, np.empty(RADIX, np.int64)
        while pieces:
            done = _transpose(pieces.pop(), done, windows, keys)

        def refined(parents: _Groups, next_words: Array, k: int) -> tuple[_Groups, Array]:
            groups = _Groups(words[k % 2], columns[k % 2], columns[2 + k % 2])
            per_history = np.empty(len(parents.words), np.uint32)
            size = _refine(parents, next_words, keys, spare, digits, groups, per_history)
            return _Groups(*(column[:size] for column in groups)), per_history

        lowest = windows[1].min(initial=len(self._seen_in))  # smaller keys take fewer passes to sort
        groups, _ = refined(_Groups(np.ones(1, np.int32), np.array([0]), np.array([rows])), windows[1] - lowest, 1)
        branch = Branch(groups.words + lowest, [])
        groups.words[:] = BOUNDARY + 1  # a first BOUNDARY opens a line, and so has followers
        for k in range(2, order + 1):
            groups, per_history = refined(groups, windows[k], k)
            codes = np.empty(len(groups.words), np.uint16)
            large = _encode_counts(groups, windows, keys, self._stamp, k < order, self._seen_in, codes, spare)
            self._stamp += len(codes)
            branch.slices.append(Slice(groups.words.copy(), per_history, codes, spare[:large].copy()))
        return branch


@kernel
def _transpose(piece: Array, first: int, windows: Array, keys: Array) -> int:
    """Row 0 of the windows is the word before each position, and row k the k-th word from it."""
    for i in range(len(piece)):
        keys[first + i] = first + i
        for k in range(len(windows)):
            windows[k, np.uint64(first + i)] = piece[i, k]
    return first + len(piece)


@kernel
def _refine(
    parents: _Groups, next_words: Array, keys: Array, spare: Array, digits: Array, groups: _Groups, per_history: Array
) -> int:
    """Split each group by its next word. A key is that word above the number of a row."""
    size = 0
    for parent in range(len(parents.words)):
        start, before = parents.starts[parent], size
        end = start + parents.counts[parent] * (parents.words[parent] != BOUNDARY)
        for i in range(start, end):
            row = keys[i] & _LOW_HALF
            keys[i] = signed(next_words[row]) << 32 | row
        sort_by_high_half(keys, start, end, spare, digits)
        last, first = -1, start
        for i in range(start, end):
            is_new = keys[i] >> 32 != last
            size, first, last = size + is_new, i if is_new else first, keys[i] >> 32
            groups.words[size - 1], groups.starts[size - 1], groups.counts[size - 1] = last, first, i + 1 - first
        per_history[parent] = size - before
    return size


@kernel
def _encode_counts(
    groups: _Groups,
    windows: Array,
    keys: Array,
    first_stamp: int,
    continued: bool,
    seen_in: Array,
    codes: Array,
    large: Array,
) -> int:
    """Give each n-gram its code, and return how many are large. `seen_in[word]` is the last n-gram that it preceded."""
    larges = 0
    for group in range(len(codes)):
        start, count = groups.starts[group], groups.counts[group]
        continuations = count
        if count > 1 and continued and windows[1, keys[start] & _LOW_HALF] != BOUNDARY:
            continuations, stamp = 0, first_stamp + group
            for i in range(start, start + count):
                before = windows[0, keys[i] & _LOW_HALF]
                continuations += seen_in[before] != stamp
                seen_in[before] = stamp
        codes[group] = count * SMALL + continuations if count < SMALL else LARGE
        if count >= SMALL:
            large[larges] = count << 32 | continuations
            larges += 1
    return larges
