"""The counts and places of all adjacent pairs in a list of weighted words, kept true through merges.

The words lie end to end in `cells`, with a 0 between them. A cell holds its word's weight, and a symbol plus one. A
merged symbol is written into the first and last of the cells that it covers, so both its neighbours are one step away.
All places of a pair arise in the one merge that makes its newer half, so they are stored as one run and never added to.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.pairmap import empty_map, pair_key, slot_of, value_of
from workings.core.arrays import Array, Ragged, grown
from workings.core.errors import UsageError
from workings.core.kernel import kernel
from workings.core.machine import prefetch, unsigned

MAX_SYMBOLS = (1 << 24) - 2
# The columns of `pairs`.
LEFT, RIGHT, COUNT, _FIRST_PLACE, _PLACES = range(5)
# What `used` counts.
_PAIRS_USED, _PLACES_USED = range(2)
_SYMBOL_BITS, _SYMBOL = 24, (1 << 24) - 1


class _State(NamedTuple):
    cells: Array
    widths: Array  # by symbol: how many cells it covers
    rows: Array  # (left, right) -> row of `pairs`
    pairs: Array
    places: Array
    used: Array
    neighbors: Array  # by 2 × symbol + side: weight and places seen in the merge under way
    touched: Array


class PairTable:
    def __init__(self, words: Ragged, weights: Array, symbols: int) -> None:
        """`words` are rows of symbols below `symbols`. A negative one takes part in no pair."""
        length = int(words.offsets[-1]) + words.size + 1
        if 3 * length >= 1 << 31:
            raise UsageError("the distinct words of the corpus exceed 700 MB", "Train on a sample, with --limit.")
        self.symbols, self.size = symbols, 0
        cells = np.zeros(length, np.int64)
        places = np.empty(3 * length, np.int32)
        used = np.zeros(2, np.int64)
        _lay_out(words, weights.astype(np.int64), cells)
        widths, pairs = np.ones(symbols, np.int32), np.zeros((0, 5), np.int64)
        self._state = _State(cells, widths, empty_map(0), pairs, places, used, *_merge_scratch(symbols))
        at = 0
        while at < length - 1:
            self._make_room(max(self.size, 1000))
            at = _count_pairs(self._state, at)
            self.size = int(used[_PAIRS_USED])
        _list_places(self._state)

    @property
    def pairs(self) -> Array:
        """A row for every pair that has ever occurred, with LEFT, RIGHT and today's COUNT."""
        return self._state.pairs[: self.size]

    def merge(self, left: int, right: int) -> int:
        """Join the pair everywhere, left to right, into the next new symbol. Returns the weight joined."""
        self._make_room(2 * self.symbols + 2)
        # Numba takes in a plain tuple much faster than a named one, and this runs once for every merge.
        self.size, joined = _merge(*self._state, left, right, self.symbols)
        self.symbols += 1
        return joined

    def _make_room(self, new_pairs: int) -> None:
        state = self._state
        if self.symbols >= len(state.widths):
            widths = grown(state.widths, self.symbols + 1)
            neighbors, touched = _merge_scratch(len(widths))
            self._state = state = state._replace(widths=widths, neighbors=neighbors, touched=touched)
        if self.size + new_pairs > len(state.pairs):
            room = (3 << ((self.size + new_pairs + 1) // 3).bit_length()) - 1  # as many as a map of 2^n slots holds
            self._state = state = state._replace(rows=empty_map(0))  # freed before the larger ones are made
            self._state = state = state._replace(pairs=grown(state.pairs, room)[:room])
            self._state = state._replace(rows=empty_map(room))
            _index_live_pairs(self._state)


def _merge_scratch(symbols: int) -> tuple[Array, Array]:
    return np.zeros((2 * symbols, 2), np.int64), np.empty(2 * symbols, np.int32)


@kernel
def _symbol(cells: Array, at: int) -> int:
    """-1 between words."""
    return (cells[unsigned(at)] & _SYMBOL) - 1


@kernel
def _lay_out(words: Ragged, weights: Array, cells: Array) -> None:
    for word in range(len(weights)):
        for i in range(words.offsets[word], words.offsets[word + 1]):
            cells[i + word + 1] = weights[word] << _SYMBOL_BITS | words.values[i] + 1 if words.values[i] >= 0 else 0


@kernel
def _row(state: _State, left: int, right: int) -> int:
    """The pair's row, which is added if there is none."""
    key = pair_key(left, right)
    slot = slot_of(state.rows, key)
    if not state.rows[slot, 0]:
        row = state.used[_PAIRS_USED]
        state.used[_PAIRS_USED] += 1
        state.rows[slot, 0], state.rows[slot, 1] = key, row
        state.pairs[row, LEFT], state.pairs[row, RIGHT] = left, right
    return state.rows[slot, 1]


@kernel
def _index_live_pairs(state: _State) -> None:
    for row in range(state.used[_PAIRS_USED]):
        if state.pairs[row, COUNT]:
            key = pair_key(state.pairs[row, LEFT], state.pairs[row, RIGHT])
            slot = slot_of(state.rows, key)
            state.rows[slot, 0], state.rows[slot, 1] = key, row


@kernel
def _count_pairs(state: _State, start: int) -> int:
    """Stops early, and says where, when `pairs` is full."""
    cells, pairs = state.cells, state.pairs
    for at in range(start, len(cells) - 1):
        if state.used[_PAIRS_USED] == len(pairs):
            return at
        if cells[at] and cells[at + 1]:
            row = _row(state, _symbol(cells, at), _symbol(cells, at + 1))
            pairs[row, COUNT] += cells[at] >> _SYMBOL_BITS
            pairs[row, _PLACES] += 1
    return len(cells) - 1


@kernel
def _list_places(state: _State) -> None:
    cells, pairs, used = state.cells, state.pairs, state.used
    for row in range(used[_PAIRS_USED]):
        pairs[row, _FIRST_PLACE] = used[_PLACES_USED]
        used[_PLACES_USED] += pairs[row, _PLACES]
        pairs[row, _PLACES] = 0
    for at in range(len(cells) - 1):
        if cells[at] and cells[at + 1]:
            row = value_of(state.rows, _symbol(cells, at), _symbol(cells, at + 1), 0)
            state.places[pairs[row, _FIRST_PLACE] + pairs[row, _PLACES]] = at
            pairs[row, _PLACES] += 1


@kernel
def _merge(
    cells: Array,
    widths: Array,
    rows: Array,
    pairs: Array,
    places: Array,
    used: Array,
    neighbors: Array,
    touched: Array,
    left: int,
    right: int,
    new: int,
) -> tuple[int, int]:
    state = _State(cells, widths, rows, pairs, places, used, neighbors, touched)
    widths[new] = widths[left] + widths[right]
    row = value_of(rows, left, right, -1)
    if row < 0:
        return used[_PAIRS_USED], 0
    listed = places[pairs[row, _FIRST_PLACE] : pairs[row, _FIRST_PLACE] + pairs[row, _PLACES]]
    count, weight = _join(state, listed, left, right, new)
    _recount_neighbors(state, listed[:count], left, right, new)
    pairs[row, COUNT] = pairs[row, _PLACES] = 0
    return used[_PAIRS_USED], weight


@kernel
def _join(state: _State, listed: Array, left: int, right: int, new: int) -> tuple[int, int]:
    """Write the new symbol at each listed place where the pair still stands, and move those to the list's front."""
    cells, count, weight = state.cells, 0, 0
    for i in range(len(listed)):
        prefetch(cells, listed[min(i + 16, len(listed) - 1)])
        at = listed[i]
        middle = at + state.widths[left]
        if _symbol(cells, at) == left and _symbol(cells, middle) == right:
            cells[at] = cells[middle] = cells[at + state.widths[new] - 1] = cells[at] + new - left
            weight += cells[at] >> _SYMBOL_BITS
            listed[count] = at
            count += 1
    return count, weight


@kernel
def _neighbor(state: _State, at: int, side: int, new: int) -> int:
    """The symbol before (side 0) or after (1) a new one, or -1. Between two new ones, only the second looks."""
    symbol = _symbol(state.cells, at + state.widths[new] if side else at - 1)
    return -1 if side and symbol == new else symbol


@kernel
def _recount_neighbors(state: _State, joined: Array, left: int, right: int, new: int) -> None:
    """Move weight from (x, left) to (x, new) and from (right, y) to (new, y): one look-up for each x or y."""
    pairs, neighbors, distinct = state.pairs, state.neighbors, 0
    for i in range(len(joined)):
        prefetch(state.cells, joined[min(i + 16, len(joined) - 1)])
        for side in range(2):
            key = 2 * _neighbor(state, joined[i], side, new) + side
            if key >= 0:
                state.touched[distinct] = key
                distinct += neighbors[key, 1] == 0
                neighbors[key, 0] += state.cells[joined[i]] >> _SYMBOL_BITS
                neighbors[key, 1] += 1
    for key in state.touched[:distinct]:
        symbol = key >> 1
        if key & 1:
            old, row = _row(state, right, symbol), _row(state, new, symbol)
        else:
            old, row = _row(state, right if symbol == new else symbol, left), _row(state, symbol, new)
        pairs[old, COUNT] -= neighbors[key, 0]
        pairs[row, COUNT], pairs[row, _PLACES] = neighbors[key, 0], neighbors[key, 1]
        pairs[row, _FIRST_PLACE] = neighbors[key, 0] = state.used[_PLACES_USED]
        state.used[_PLACES_USED] += neighbors[key, 1]
    for at in joined:
        for side in range(2):
            symbol = _neighbor(state, at, side, new)
            if symbol >= 0:
                state.places[neighbors[2 * symbol + side, 0]] = at if side else at - state.widths[symbol]
                neighbors[2 * symbol + side, 0] += 1
    for key in state.touched[:distinct]:
        neighbors[key, 0] = neighbors[key, 1] = 0
