"""The counts and places of all adjacent pairs in a list of weighted words, kept true through merges.

The words lie end to end in `cells`, with a 0 between them. A cell holds its word's weight, and a symbol plus one. A
merged symbol is written into the first and last of the cells that it covers, so both its neighbours are one step away.
All places of a pair arise in the one merge that makes its newer half, so they are stored as one run and never added to.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged, grown
from workings.core.errors import UsageError
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned
from workings.structures.pairmap import empty_map, pair_key, prefetch_pair, slot_of, value_of

# The columns of `pairs`.
LEFT, RIGHT, COUNT, _FIRST_PLACE, _PLACES = range(5)
# The columns of `rows`.
_KEY, _ROW = range(2)
# What `used` counts.
PAIRS_USED, SYMBOLS_USED, _PLACES_USED = range(3)
_SYMBOL_BITS = 24
_SYMBOL_MASK = (1 << _SYMBOL_BITS) - 1
_NONE = -1  # no symbol, or no row
_PLACES_AHEAD = 16
# A neighbour is a symbol on one side of the pair that is being merged. Its key is 2 × symbol + side.
_BEFORE, _AFTER = range(2)
_NEIGHBOR = np.dtype([("weight", np.int64), ("places", np.int32), ("next_place", np.int32)], align=True)


class State(NamedTuple):
    """The arrays of a `PairTable`, as kernels take them."""

    cells: Array
    widths: Array  # by symbol: how many cells it covers
    rows: Array  # (left, right) -> row of `pairs`
    pairs: Array  # a pair's places are places[_FIRST_PLACE : _FIRST_PLACE + _PLACES]
    places: Array  # cells at which a pair starts, or did before a merge took one of its symbols
    used: Array
    neighbors: Array  # by key: how often that neighbour was met in the merge under way
    touched: Array  # the keys of those that were met


class _Rule(NamedTuple):
    """A merge: left + right → new."""

    left: int
    right: int
    new: int


class PairTable:
    def __init__(self, words: Ragged, weights: Array, symbols: int) -> None:
        """`words` are rows of symbols below `symbols`. A negative one takes part in no pair."""
        length = int(words.offsets[-1]) + words.size + 1
        if 3 * length >= 1 << 31:
            raise UsageError("the distinct words of the corpus exceed 700 MB", "Train on a sample, with --limit.")
        cells = np.zeros(length, np.int64)
        places = np.empty(3 * length, np.int32)
        used = np.array([0, symbols, 0], np.int64)
        _lay_out(words, weights.astype(np.int64), cells)
        widths = np.ones(symbols, np.int32)
        pairs = np.zeros((0, 5), np.int64)
        self.state = State(cells, widths, empty_map(0), pairs, places, used, *_merge_scratch(symbols))
        row_at = places[length : 2 * length]  # the merges do not need this part yet
        at = 0
        while at < length - 1:
            self._make_room_for_pairs(max(self.size, 1000))
            at = _count_pairs(self.state, at, row_at)
        _list_places(self.state, row_at)

    @property
    def size(self) -> int:
        return self.state.used.item(PAIRS_USED)

    @property
    def pairs(self) -> Array:
        """A row for every pair that has ever occurred, with LEFT, RIGHT and today's COUNT."""
        return self.state.pairs[: self.size]

    def words(self) -> tuple[Ragged, Array]:
        """The words as they are split now, and their weights. A symbol that is in no pair parts its word in two."""
        cells = self.state.cells
        starts = np.flatnonzero((cells[:-1] == 0) & (cells[1:] != 0)) + 1
        words = Ragged(np.empty(len(cells), np.int32), np.zeros(len(starts) + 1, np.int64))
        _read_words(self.state, starts, words)
        return Ragged(words.values[: words.offsets[-1]], words.offsets), cells[starts] >> _SYMBOL_BITS

    def merge(self, left: int, right: int) -> int:
        """Join the pair everywhere, left to right, into the next new symbol. Returns the weight joined."""
        while (joined := _try_merge(tuple(self.state), left, right)) < 0:
            self.make_room()
        return joined

    def make_room(self) -> None:
        """For one merge at least."""
        symbols = self.state.used.item(SYMBOLS_USED)
        if symbols == len(self.state.widths):
            widths = grown(self.state.widths, symbols + 1)
            neighbors, touched = _merge_scratch(len(widths))
            self.state = self.state._replace(widths=widths, neighbors=neighbors, touched=touched)
        self._make_room_for_pairs(2 * symbols + 2)

    def _make_room_for_pairs(self, count: int) -> None:
        if self.size + count > len(self.state.pairs):
            room = (3 << ((self.size + count + 1) // 3).bit_length()) - 1  # as many as a map of 2^n slots holds
            self.state = self.state._replace(rows=empty_map(0))  # freed before the larger ones are made
            self.state = self.state._replace(pairs=grown(self.state.pairs, room)[:room])
            self.state = self.state._replace(rows=empty_map(room))
            _index_live_pairs(self.state)


def _merge_scratch(symbols: int) -> tuple[Array, Array]:
    return np.zeros(2 * symbols, _NEIGHBOR), np.empty(2 * symbols, np.int32)


@kernel
def _symbol(cells: Array, at: int) -> int:
    """The symbol in a cell, which is _NONE between words."""
    return (cells[unsigned(at)] & _SYMBOL_MASK) - 1


@kernel
def _weight(cells: Array, at: int) -> int:
    """The weight of the word that a cell belongs to."""
    return cells[unsigned(at)] >> _SYMBOL_BITS


@kernel
def _lay_out(words: Ragged, weights: Array, cells: Array) -> None:
    """Write the words into cells that are all 0, leaving one before each word."""
    for word in range(len(weights)):
        for i in range(words.offsets[word], words.offsets[word + 1]):
            if words.values[i] >= 0:
                cells[i + word + 1] = (weights[word] << _SYMBOL_BITS) | (words.values[i] + 1)


@kernel
def _read_words(state: State, starts: Array, words: Ragged) -> None:
    """Fill `words` with the symbols from each start on."""
    count = 0
    for word in range(len(starts)):
        at = starts[word]
        while state.cells[at]:
            words.values[count] = _symbol(state.cells, at)
            at += state.widths[words.values[count]]
            count += 1
        words.offsets[word + 1] = count


@kernel
def _row(state: State, left: int, right: int) -> int:
    """The pair's row, which is added if there is none."""
    key = pair_key(left, right)
    slot = slot_of(state.rows, key)
    if not state.rows[slot, _KEY]:
        row = state.used[PAIRS_USED]
        state.used[PAIRS_USED] += 1
        state.rows[slot, _KEY] = key
        state.rows[slot, _ROW] = row
        state.pairs[row, LEFT] = left
        state.pairs[row, RIGHT] = right
    return state.rows[slot, _ROW]


@kernel
def _index_live_pairs(state: State) -> None:
    """Enter the pairs that still occur into an empty map of rows."""
    for row in range(state.used[PAIRS_USED]):
        if state.pairs[row, COUNT]:
            key = pair_key(state.pairs[row, LEFT], state.pairs[row, RIGHT])
            slot = slot_of(state.rows, key)
            state.rows[slot, _KEY] = key
            state.rows[slot, _ROW] = row


@kernel
def _count_pairs(state: State, start: int, row_at: Array) -> int:
    """Count the pairs from `start` on, and note the row of each. Stops early, and says where, when `pairs` is full."""
    cells = state.cells
    pairs = state.pairs
    for at in range(start, len(cells) - 1):
        if state.used[PAIRS_USED] == len(pairs):
            return at
        row_at[at] = _NONE
        if cells[at] and cells[at + 1]:
            row = _row(state, _symbol(cells, at), _symbol(cells, at + 1))
            row_at[at] = row
            pairs[row, COUNT] += _weight(cells, at)
            pairs[row, _PLACES] += 1
    return len(cells) - 1


@kernel
def _reserve_places(state: State, count: int) -> int:
    """Take a run of `places`, and return its start."""
    first = state.used[_PLACES_USED]
    state.used[_PLACES_USED] += count
    return first


@kernel
def _list_places(state: State, row_at: Array) -> None:
    """Give each pair its run of places, by a counting sort."""
    pairs = state.pairs
    for row in range(state.used[PAIRS_USED]):
        pairs[row, _FIRST_PLACE] = _reserve_places(state, pairs[row, _PLACES])
        pairs[row, _PLACES] = 0
    for at in range(len(row_at) - 1):
        if row_at[at] != _NONE:
            row = unsigned(row_at[at])
            state.places[pairs[row, _FIRST_PLACE] + pairs[row, _PLACES]] = at
            pairs[row, _PLACES] += 1


@kernel
def has_room(state: State) -> bool:
    """Whether there is room for a merge, which can make a pair on either side of each symbol."""
    symbols = state.used[SYMBOLS_USED]
    return symbols < len(state.widths) and state.used[PAIRS_USED] + 2 * symbols + 2 <= len(state.pairs)


@kernel
def _try_merge(arrays: tuple[Array, ...], left: int, right: int) -> int:
    """`merge_pair`, or -1 without room. Python calls this for each merge, and a plain tuple is quicker to pass."""
    state = State(*arrays)
    return merge_pair(state, left, right) if has_room(state) else -1


@kernel
def merge_pair(state: State, left: int, right: int) -> int:
    """Join the pair everywhere into the next new symbol, and return the weight joined."""
    rule = _Rule(left, right, state.used[SYMBOLS_USED])
    state.used[SYMBOLS_USED] += 1
    state.widths[rule.new] = state.widths[left] + state.widths[right]
    row = value_of(state.rows, left, right, _NONE)
    if row == _NONE:
        return 0
    first = state.pairs[row, _FIRST_PLACE]
    listed = state.places[first : first + state.pairs[row, _PLACES]]
    count, weight = _join(state, listed, rule)
    _recount_neighbors(state, listed[:count], rule)
    state.pairs[row, COUNT] = 0
    state.pairs[row, _PLACES] = 0
    return weight


@kernel
def _join(state: State, listed: Array, rule: _Rule) -> tuple[int, int]:
    """Write the new symbol at each listed place where the pair still stands, and move those to the list's front.

    Returns their number and their weight.
    """
    cells = state.cells
    count = weight = 0
    for i in range(len(listed)):
        prefetch(cells, listed[min(i + _PLACES_AHEAD, len(listed) - 1)])
        at = listed[i]
        middle = at + state.widths[rule.left]
        if _symbol(cells, at) == rule.left and _symbol(cells, middle) == rule.right:
            last = at + state.widths[rule.new] - 1
            merged = cells[at] - rule.left + rule.new
            cells[at] = cells[middle] = cells[last] = merged
            weight += merged >> _SYMBOL_BITS
            listed[count] = at
            count += 1
    return count, weight


@kernel
def _recount_neighbors(state: State, joined: Array, rule: _Rule) -> None:
    """Move weight from (x, left) to (x, new) and from (right, y) to (new, y): one look-up for each distinct x or y."""
    keys = state.touched[: _tally_neighbors(state, joined, rule.new)]
    for key in keys:
        prefetch_pair(state.rows, *_old_pair(key, rule))
        prefetch_pair(state.rows, *_new_pair(key, rule))
    for key in keys:
        _move_weight(state, key, rule)
    _list_new_places(state, joined, rule.new)
    for key in keys:
        state.neighbors[key]["weight"] = 0
        state.neighbors[key]["places"] = 0


@kernel
def _symbol_after(state: State, at: int, new: int) -> int:
    """The symbol after a new one, or _NONE. Two new ones in a row are one pair, which the second counts."""
    symbol = _symbol(state.cells, at + state.widths[new])
    return _NONE if symbol == new else symbol


@kernel
def _tally_neighbors(state: State, joined: Array, new: int) -> int:
    """Count the symbols on both sides of the joined places. Returns how many keys that puts in `touched`."""
    distinct = 0
    for i in range(len(joined)):
        prefetch(state.cells, joined[min(i + _PLACES_AHEAD, len(joined) - 1)])
        at = joined[i]
        weight = _weight(state.cells, at)
        before = _symbol(state.cells, at - 1)
        if before != _NONE:
            distinct = _tally(state, 2 * before + _BEFORE, weight, distinct)
        after = _symbol_after(state, at, new)
        if after != _NONE:
            distinct = _tally(state, 2 * after + _AFTER, weight, distinct)
    return distinct


@kernel
def _tally(state: State, key: int, weight: int, distinct: int) -> int:
    """Count one place of a neighbour, and return the number of distinct neighbours so far."""
    neighbor = state.neighbors[unsigned(key)]
    neighbor["weight"] += weight
    neighbor["places"] += 1
    state.touched[unsigned(distinct)] = key  # written even if it is not new, which spares a branch
    return distinct + 1 if neighbor["places"] == 1 else distinct


@kernel
def _old_pair(key: int, rule: _Rule) -> tuple[int, int]:
    """The pair that a neighbour was in before the merge."""
    symbol = key >> 1
    if key & 1 == _AFTER:
        return rule.right, symbol
    if symbol == rule.new:  # it was itself still two symbols then
        return rule.right, rule.left
    return symbol, rule.left


@kernel
def _new_pair(key: int, rule: _Rule) -> tuple[int, int]:
    """The pair that a neighbour is in after the merge."""
    symbol = key >> 1
    return (rule.new, symbol) if key & 1 == _AFTER else (symbol, rule.new)


@kernel
def _move_weight(state: State, key: int, rule: _Rule) -> None:
    """Take a neighbour's weight from its old pair, and start its new pair with that."""
    neighbor = state.neighbors[key]
    old = _row(state, *_old_pair(key, rule))
    new = _row(state, *_new_pair(key, rule))
    first_place = _reserve_places(state, neighbor["places"])
    state.pairs[old, COUNT] -= neighbor["weight"]
    state.pairs[new, COUNT] = neighbor["weight"]
    state.pairs[new, _PLACES] = neighbor["places"]
    state.pairs[new, _FIRST_PLACE] = first_place
    neighbor["next_place"] = first_place


@kernel
def _list_new_places(state: State, joined: Array, new: int) -> None:
    """Fill the runs of places that the new pairs have reserved."""
    for at in joined:
        before = _symbol(state.cells, at - 1)
        if before != _NONE:
            _add_place(state, 2 * before + _BEFORE, at - state.widths[before])
        after = _symbol_after(state, at, new)
        if after != _NONE:
            _add_place(state, 2 * after + _AFTER, at)


@kernel
def _add_place(state: State, key: int, at: int) -> None:
    """List a place of a neighbour's new pair."""
    neighbor = state.neighbors[unsigned(key)]
    state.places[neighbor["next_place"]] = at
    neighbor["next_place"] += 1
