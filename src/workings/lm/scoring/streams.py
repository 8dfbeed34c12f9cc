"""The log probability of each token of a stream, order by order, so that the waits for memory overlap."""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import AHEAD, prefetch, signed, unsigned
from workings.lm.counts import WIDE
from workings.lm.scoring.sums import add_up
from workings.lm.scoring.tables import LISTED, Tables
from workings.lm.scoring.terms import Level, Match, level_of, log10_of, mixed
from workings.lm.trie import UNSEEN, Queries, Searches, follow, search_each
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

_TOKENS_PER_PASS = 1 << 11  # the arrays of one pass stay in the processor's cache


class _Tokens(NamedTuple):
    """By position: the id, its value so far, the order that gave it, and the node of the history there."""

    ids: Array
    values: Array
    reached: Array
    histories: Array


class Work(NamedTuple):
    """The scratch arrays of one pass. `nodes` has the answer to each of the `queries`."""

    tokens: _Tokens
    queries: Queries
    nodes: Array
    running: Searches

    @classmethod
    def for_order(cls, order: int) -> "Work":
        def rows(count: int) -> Array:
            return np.empty((count, _TOKENS_PER_PASS + order + 1), np.int64)

        ids, values, reached, histories, nodes = rows(5)
        tokens = _Tokens(ids, values.view(np.float64), reached, histories)
        return cls(tokens, Queries(*rows(5)), nodes, Searches(*rows(2)))


@kernel
def score_stream(
    tables: Tables, work: Work, stream: Array, logs: Array, length: int, bos: bool, eos: bool
) -> tuple[float, int, int]:
    """Fill `logs` for the ids of a measured stream after the first, in passes that each have the history they need.

    Returns the log10 probability of all, the number of tokens, and that of the unknown ones.
    """
    for start in range(1, length, _TOKENS_PER_PASS):
        first = max(start - tables.settings.order, 0)
        stop = min(start + _TOKENS_PER_PASS, length)
        _walk(tables, work, stream[first:stop], bos)
        _take_logs(tables, work.tokens, start - first, logs[first:stop], bos)
    total, _, tokens, unknown, _ = add_up(stream, logs, 1, length, eos)
    return total, tokens, unknown


@kernel
def _walk(tables: Tables, work: Work, stream: Array, bos: bool) -> None:
    """Fill `work.tokens`, as `Estimator.probabilities` goes."""
    tokens, queries, nodes, running = work
    count = len(stream)
    for i in range(count):
        id = UNKNOWN if stream[i] < 0 else signed(stream[i])
        tokens.ids[i] = id
        tokens.values[i] = tables.unigrams[unsigned(id)]
        tokens.reached[i] = 1
        tokens.histories[i] = 0
        queries.positions[i] = i
        nodes[i] = id if bos or id != BOUNDARY else UNSEEN
    ids = tokens.ids[:count]
    childless = tables.settings.weighs_childless_histories
    for order in range(2, tables.settings.order + 1):
        level = level_of(tables, order)
        count = follow(queries.positions, nodes[:count], ids, level.children, childless, queries)
        if not count:
            return
        search_each(level.words, queries.firsts, queries.ends, queries.wanted[:count], nodes, running)
        _mix_each(tables, level, work, count)


@kernel
def _mix_each(tables: Tables, level: Level, work: Work, count: int) -> None:
    """Raise the value of each token that was looked up at this order."""
    tokens, queries, nodes, _ = work
    for i in range(-min(AHEAD // 2, count), count):
        if i + min(AHEAD // 2, count) < count:
            _fetch_terms(tables, level, work, i + min(AHEAD // 2, count))
        if i < 0:
            continue
        at = unsigned(queries.positions[i])
        shorter = tokens.histories[at] if tokens.reached[at] == level.order - 1 else UNSEEN
        match = Match(queries.wanted[i], queries.histories[i], queries.firsts[i], queries.ends[i], nodes[i], shorter)
        tokens.values[at] = mixed(tables, level, match, tokens.values[at])
        tokens.reached[at] = level.order
        tokens.histories[at] = match.history


@kernel
def _fetch_terms(tables: Tables, level: Level, work: Work, query: int) -> None:
    """Start to load what `mixed` will read."""
    node = work.nodes[unsigned(query)]
    first = work.queries.firsts[unsigned(query)]
    end = work.queries.ends[unsigned(query)]
    if tables.rule == LISTED:
        prefetch(level.logs, max(node, 0))
        prefetch(level.backoffs, work.queries.histories[unsigned(query)] * (node == UNSEEN))
        return
    is_wide = end - first >= WIDE
    prefetch(level.codes.short, max(node, first) if is_wide else first)
    prefetch(level.codes.short, 0 if is_wide else end - 1)
    prefetch(level.wide, 2 * (first // WIDE) if is_wide else 0)


@kernel
def _take_logs(tables: Tables, tokens: _Tokens, start: int, logs: Array, bos: bool) -> None:
    """Fill `logs` from `start` on. The tokens before that were only history."""
    opening = signed(tables.settings.markers.start and bos)
    history = 0
    for i in range(1, len(logs)):
        history = opening if tokens.ids[unsigned(i - 1)] == BOUNDARY else history + 1
        if i >= start:
            full_order = min(history + 1, tables.settings.order)
            logs[i] = log10_of(tables, tokens.ids[i], tokens.values[i], tokens.reached[i], full_order)
