"""The value of each token of a stream, as `Estimator.probabilities` finds it, order by order.

An order is a few short loops over all its queries. Each loop starts to load what the next will read, so the waits for
memory overlap. A list is filled by writing every row and counting those that stay, so few branches depend on the text.
For the same reason, a choice that the processor could not predict is made by `_value_if` or `_either`.
"""

import math
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import array_at, prefetch, signed, unsigned
from workings.lm.counts import WIDE
from workings.lm.scoring.sums import add_up
from workings.lm.scoring.tables import DISCOUNTED, LISTED, Tables
from workings.lm.scoring.terms import (
    Level,
    Match,
    final_value,
    kept_by,
    level_of,
    lost_by,
    mix,
    mixed,
    narrow_sums,
    wide_sums,
)
from workings.lm.settings import MAX_ORDER
from workings.lm.trie import SCANNED, UNSEEN, scan
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

_TOKENS_PER_PASS = 1024  # what one loop has fetched is still in the processor's cache for the next
_ROW = _TOKENS_PER_PASS + MAX_ORDER + 9  # not a multiple of a page, or rows would evict each other

# The scratch array has a row for each of these, so that one register leads to all. By a token's position:
_ID, _REACHED, _LAST_HISTORY = range(0, 3 * _ROW, _ROW)
# By query. A search has come down to _LENGTH words from _NODE on, and ends with the answer in _NODE.
_POSITION, _HISTORY, _FIRST, _END, _WANTED, _NODE, _LENGTH = range(3 * _ROW, 10 * _ROW, _ROW)
# Lists of queries: those whose search goes on or whose history is narrow, and those that found their n-gram.
_LISTED, _FOUND = range(10 * _ROW, 12 * _ROW, _ROW)
# The floats: by position, and by query what its n-gram keeps, and what all the followers of its history keep and free.
_VALUE, _KEPT, _ALL_KEPT, _ALL_FREED = range(0, 4 * _ROW, _ROW)


class Work(NamedTuple):
    """The scratch arrays of one pass."""

    cells: Array
    floats: Array

    @classmethod
    def blank(cls) -> "Work":
        return cls(np.zeros(12 * _ROW, np.int64), np.zeros(4 * _ROW))


@kernel
def score_stream(
    tables: Tables, work: Work, stream: Array, values: Array, length: int, bos: bool, eos: bool
) -> tuple[float, int, int]:
    """`fill_values`, and then the log10 probability of all, the number of tokens, and that of the unknown ones."""
    fill_values(tables, work, stream, values, length, bos)
    total, _, tokens, unknown, _ = add_up(stream, values, 1, length, eos, tables.rule == LISTED)
    return total, tokens, unknown


@kernel
def fill_values(tables: Tables, work: Work, stream: Array, values: Array, length: int, bos: bool) -> None:
    """For the ids of a measured stream after the first, in passes that each have the history that they need."""
    for start in range(1, length, _TOKENS_PER_PASS):
        first = max(start - tables.settings.order, 0)
        stop = min(start + _TOKENS_PER_PASS, length)
        _walk(tables, work, stream[first:stop], bos)
        if tables.settings.minds_unseen_histories:
            _weigh_unseen_histories(tables, work, stop - first, bos)
        for i in range(start, stop):
            values[unsigned(i)] = work.floats[unsigned(_VALUE + i - first)]


@kernel
def _walk(tables: Tables, work: Work, stream: Array, bos: bool) -> None:
    """Give each token its value at the highest order that knows its history."""
    found = _start(tables, work, stream, bos)
    for order in range(2, tables.settings.order + 1):
        level = level_of(tables, order)
        upcoming = array_at(tables.children, min(order, tables.settings.order - 1))
        count = _follow(level, work.cells, found, len(stream), tables.settings.weighs_childless_histories)
        if not count:
            return
        _narrow_down(level.words, work.cells, count)
        found = _finish_searches(tables, level, work.cells, count)
        continued = found if order < tables.settings.order else 0  # the n-grams that the next order takes as histories
        if tables.rule != DISCOUNTED:
            _fetch_children(upcoming, work.cells, 0, continued)
        if tables.rule == LISTED:
            _back_off_each(level, work, count, found)
        elif tables.rule == DISCOUNTED and not tables.settings.spreads_evenly:
            _sum_followers(level, work, count, upcoming, continued)
            _interpolate_each(level, work, count, found)
        else:
            _mix_each(tables, level, work, count)


@kernel
def _start(tables: Tables, work: Work, stream: Array, bos: bool) -> int:
    """Order 1, where each token is a query whose node is its id. Returns how many can be a history."""
    cells, floats = work
    children = array_at(tables.children, min(1, tables.settings.order - 1))
    found = 0
    for i in range(len(stream)):
        id = UNKNOWN if stream[i] < 0 else signed(stream[i])
        floats[_VALUE + i] = tables.unigrams[unsigned(id)]
        cells[_ID + i] = cells[_NODE + i] = id
        cells[_POSITION + i] = i
        prefetch(children, id)
        cells[_REACHED + i] = 1
        cells[_LAST_HISTORY + i] = 0
        cells[unsigned(_FOUND + found)] = i
        found += bos | (id != BOUNDARY)
    return found


@kernel
def _follow(level: Level, cells: Array, found: int, tokens: int, childless: bool) -> int:
    """Each n-gram that was found and has children is the history of the token after it. Returns how many are."""
    count = 0
    for k in range(found):
        query = cells[_FOUND + k]
        position = cells[unsigned(_POSITION + query)] + 1
        history = cells[unsigned(_NODE + query)]
        first = signed(level.children[unsigned(history)])
        end = signed(level.children[unsigned(history + 1)])
        cells[unsigned(_POSITION + count)] = position
        cells[unsigned(_HISTORY + count)] = history
        cells[unsigned(_FIRST + count)] = first
        cells[unsigned(_END + count)] = end
        count += ((first < end) | childless) & (position < tokens)
    return count


@kernel
def _narrow_down(words: Array, cells: Array, count: int) -> None:
    """Binary searches, a step of each in turn, until the ranges are short enough to scan."""
    running = 0
    for query in range(count):
        wanted = cells[unsigned(_ID + cells[_POSITION + query])]
        cells[_WANTED + query] = wanted
        # Word w has at most w before it, and frequent words have low ids.
        length = min(cells[_END + query] - cells[_FIRST + query], wanted + 1)
        running = _keep_range(words, cells, query, cells[_FIRST + query], length, running)
    while running:
        searches = running
        running = 0
        for k in range(searches):
            query = cells[_LISTED + k]
            first = cells[unsigned(_NODE + query)]
            length = cells[unsigned(_LENGTH + query)]
            half = length >> 1
            is_in_upper_half = words[unsigned(first + half)] <= cells[unsigned(_WANTED + query)]
            first += _value_if(is_in_upper_half, half)
            running = _keep_range(words, cells, query, first, length - half, running)


@kernel
def _keep_range(words: Array, cells: Array, query: int, first: int, length: int, running: int) -> int:
    """Note how far a search has come, and list it if it goes on. Returns the length of that list."""
    cells[unsigned(_NODE + query)] = first
    cells[unsigned(_LENGTH + query)] = length
    cells[unsigned(_LISTED + running)] = query
    goes_on = length > SCANNED
    # The next step reads the middle of the range; the scan reads from its first word to its last.
    prefetch(words, first + _value_if(goes_on, length >> 1))
    prefetch(words, first + _either(goes_on, length >> 1, length - 1))
    return running + goes_on


@kernel
def _finish_searches(tables: Tables, level: Level, cells: Array, count: int) -> int:
    """Find each query's node. Returns how many have one."""
    skew = tables.words.places[level.order - 1, 0] >> 2  # the address, in words
    found = 0
    for query in range(count):
        first = cells[_FIRST + query]
        start = cells[_NODE + query]
        length = cells[_LENGTH + query]
        # SCANNED words fill a cache line. A range that lies in one line is scanned from that line's start.
        within_line = (start + skew) & (SCANNED - 1)
        back = _value_if(within_line + length <= SCANNED, within_line)
        node = scan(level.words, start, start + length, cells[_WANTED + query], back)
        cells[_NODE + query] = node
        cells[unsigned(_FOUND + found)] = query
        found += node != UNSEEN
        if tables.rule == LISTED:
            prefetch(level.logs, max(node, 0))
            prefetch(level.backoffs, cells[_HISTORY + query])
        else:
            # A wide history needs the node's code and its stored sums; a narrow one, the codes of all its followers.
            is_wide = cells[_END + query] - first >= WIDE
            prefetch(level.codes.short, _either(is_wide, max(node, 0), first))
            prefetch(level.codes.short, _value_if(not is_wide, cells[_END + query] - 1))
            prefetch(level.wide, _value_if(is_wide, 2 * (first // WIDE)))
    return found


@kernel
def _back_off_each(level: Level, work: Work, count: int, found: int) -> None:
    """`mixed` under the rule LISTED. All back off, and then those that are listed get their own value."""
    cells, floats = work
    for query in range(count):
        floats[unsigned(_VALUE + cells[_POSITION + query])] += level.backoffs[unsigned(cells[_HISTORY + query])]
    for k in range(found):
        query = cells[_FOUND + k]
        log = level.logs[unsigned(cells[unsigned(_NODE + query)])]
        if not math.isnan(log):
            floats[unsigned(_VALUE + cells[unsigned(_POSITION + query)])] = log


@kernel
def _fetch_children(children: Array, cells: Array, start: int, stop: int) -> None:
    """Start to load what `_follow` will read for some of the n-grams that were found."""
    for k in range(start, stop):
        prefetch(children, cells[unsigned(_NODE + cells[unsigned(_FOUND + k)])])


@kernel
def _sum_followers(level: Level, work: Work, count: int, upcoming: Array, found: int) -> None:
    """What all the followers of each query's history keep and free. The `upcoming` children load during the sums."""
    cells, floats = work
    narrow = 0
    for query in range(count):
        first = cells[_FIRST + query]
        is_narrow = cells[_END + query] - first < WIDE
        # A narrow history reads row 0, which is in the cache, and gets its own sums below.
        floats[_ALL_KEPT + query], floats[_ALL_FREED + query] = wide_sums(level, _value_if(not is_narrow, first))
        floats[_KEPT + query] = 0
        cells[unsigned(_LISTED + narrow)] = query
        narrow += is_narrow
    _fetch_children(upcoming, cells, narrow, found)
    for k in range(narrow):
        if k < found:
            prefetch(upcoming, cells[unsigned(_NODE + cells[_FOUND + k])])
        query = cells[_LISTED + k]
        sums = narrow_sums(level, cells[unsigned(_FIRST + query)], cells[unsigned(_END + query)])
        floats[unsigned(_ALL_KEPT + query)], floats[unsigned(_ALL_FREED + query)] = sums


@kernel
def _interpolate_each(level: Level, work: Work, count: int, found: int) -> None:
    """The rest of `mixed` under the rule DISCOUNTED."""
    cells, floats = work
    for k in range(found):
        query = cells[_FOUND + k]
        floats[unsigned(_KEPT + query)] = kept_by(level, cells[unsigned(_NODE + query)])
    for query in range(count):
        at = unsigned(_VALUE + cells[_POSITION + query])
        freed = floats[_ALL_FREED + query] + lost_by(level, cells[_HISTORY + query])
        floats[at] = mix(floats[_KEPT + query], freed, floats[_ALL_KEPT + query] + freed, floats[at])


@kernel
def _mix_each(tables: Tables, level: Level, work: Work, count: int) -> None:
    """Under any rule. It also notes how far each token has come."""
    cells, floats = work
    for query in range(count):
        at = cells[_POSITION + query]
        history = cells[_HISTORY + query]
        shorter = cells[_LAST_HISTORY + at] if cells[_REACHED + at] == level.order - 1 else UNSEEN
        first = cells[_FIRST + query]
        end = cells[_END + query]
        match = Match(cells[_WANTED + query], history, first, end, cells[_NODE + query], shorter)
        floats[_VALUE + at] = mixed(tables, level, match, floats[_VALUE + at])
        cells[_REACHED + at] = level.order
        cells[_LAST_HISTORY + at] = history


@kernel
def _weigh_unseen_histories(tables: Tables, work: Work, tokens: int, bos: bool) -> None:
    """For the tokens that did not reach the order that has all of their history."""
    cells, floats = work
    opening = 1 if tables.settings.markers.start and bos else 0  # the length of a line's first history
    history = 0
    for i in range(1, tokens):
        history = opening if cells[_ID + i - 1] == BOUNDARY else history + 1
        full_order = min(history + 1, tables.settings.order)
        floats[_VALUE + i] = final_value(tables, cells[_ID + i], floats[_VALUE + i], cells[_REACHED + i], full_order)


@kernel
def _value_if(condition: bool, value: int) -> int:
    """The value or 0, without a branch: -1 has all bits set."""
    return value & -signed(condition)


@kernel
def _either(condition: bool, if_true: int, if_false: int) -> int:
    """One of two values, without a branch."""
    return _value_if(condition, if_true) | _value_if(not condition, if_false)
