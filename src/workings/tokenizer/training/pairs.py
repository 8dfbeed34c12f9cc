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
# What `used` counts.
PAIRS_USED, SYMBOLS_USED, _PLACES_USED = range(3)
_SYMBOL_BITS, _SYMBOL = 24, (1 << 24) - 1


class State(NamedTuple):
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
        cells = np.zeros(length, np.int64)
        places = np.empty(3 * length, np.int32)
        used = np.array([0, symbols, 0], np.int64)
        _lay_out(words, weights.astype(np.int64), cells)
        widths, pairs = np.ones(symbols, np.int32), np.zeros((0, 5), np.int64)
        self.state = State(cells, widths, empty_map(0), pairs, places, used, *_merge_scratch(symbols))
        at, rows = 0, places[length : 2 * length]  # the merges do not need this part yet
        while at < length - 1:
            self._make_room_for_pairs(max(self.size, 1000))
            at = _count_pairs(self.state, at, rows)
        _list_places(self.state, rows)

    @property
    def size(self) -> int:
        return self.state.used.item(PAIRS_USED)

    @property
    def pairs(self) -> Array:
        """A row for every pair that has ever occurred, with LEFT, RIGHT and today's COUNT."""
        return self.state.pairs[: self.size]

    def merge(self, left: int, right: int) -> int:
        """Join the pair everywhere, left to right, into the next new symbol. Returns the weight joined."""
        while (joined := _try_merge(*self.state, left, right)) < 0:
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
def _row(state: State, left: int, right: int) -> int:
    """The pair's row, which is added if there is none."""
    key = pair_key(left, right)
    slot = slot_of(state.rows, key)
    if not state.rows[slot, 0]:
        row = state.used[PAIRS_USED]
        state.used[PAIRS_USED] += 1
        state.rows[slot, 0], state.rows[slot, 1] = key, row
        state.pairs[row, LEFT], state.pairs[row, RIGHT] = left, right
    return state.rows[slot, 1]


@kernel
def _index_live_pairs(state: State) -> None:
    for row in range(state.used[PAIRS_USED]):
        if state.pairs[row, COUNT]:
            key = pair_key(state.pairs[row, LEFT], state.pairs[row, RIGHT])
            slot = slot_of(state.rows, key)
            state.rows[slot, 0], state.rows[slot, 1] = key, row


@kernel
def _count_pairs(state: State, start: int, rows: Array) -> int:
    """Notes the row of the pair at each place, or -1. Stops early, and says where, when `pairs` is full."""
    cells, pairs = state.cells, state.pairs
    for at in range(start, len(cells) - 1):
        if state.used[PAIRS_USED] == len(pairs):
            return at
        rows[at] = -1
        if cells[at] and cells[at + 1]:
            rows[at] = row = _row(state, _symbol(cells, at), _symbol(cells, at + 1))
            pairs[row, COUNT] += cells[at] >> _SYMBOL_BITS
            pairs[row, _PLACES] += 1
    return len(cells) - 1


@kernel
def _list_places(state: State, rows: Array) -> None:
    pairs, used = state.pairs, state.used
    for row in range(used[PAIRS_USED]):
        pairs[row, _FIRST_PLACE] = used[_PLACES_USED]
        used[_PLACES_USED] += pairs[row, _PLACES]
        pairs[row, _PLACES] = 0
    for at in range(len(rows) - 1):
        if rows[at] >= 0:
            row = unsigned(rows[at])
            state.places[pairs[row, _FIRST_PLACE] + pairs[row, _PLACES]] = at
            pairs[row, _PLACES] += 1


@kernel
def has_room(state: State) -> bool:
    """For a merge, which can make a pair on either side of each symbol."""
    symbols = state.used[SYMBOLS_USED]
    return symbols < len(state.widths) and state.used[PAIRS_USED] + 2 * symbols + 2 <= len(state.pairs)


@kernel
def _try_merge(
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
) -> int:
    """-1 without room. Numba takes in plain arguments much faster than a named tuple, and this runs for each merge."""
    state = State(cells, widths, rows, pairs, places, used, neighbors, touched)
    return merge_pair(state, left, right) if has_room(state) else -1


@kernel
def merge_pair(state: State, left: int, right: int) -> int:
    pairs, new = state.pairs, state.used[SYMBOLS_USED]
    state.widths[new], state.used[SYMBOLS_USED] = state.widths[left] + state.widths[right], new + 1
    row = value_of(state.rows, left, right, -1)
    if row < 0:
        return 0
    listed = state.places[pairs[row, _FIRST_PLACE] : pairs[row, _FIRST_PLACE] + pairs[row, _PLACES]]
    count, weight = _join(state, listed, left, right, new)
    _recount_neighbors(state, listed[:count], left, right, new)
    pairs[row, COUNT] = pairs[row, _PLACES] = 0
    return weight


@kernel
def _join(state: State, listed: Array, left: int, right: int, new: int) -> tuple[int, int]:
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
def _neighbor(state: State, at: int, side: int, new: int) -> int:
    """The symbol before (side 0) or after (1) a new one, or -1. Between two new ones, only the second looks."""
    symbol = _symbol(state.cells, at + state.widths[new] if side else at - 1)
    return -1 if side and symbol == new else symbol


@kernel
def _changed_pairs(key: int, left: int, right: int, new: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """The pair that a neighbour was in, and the one that it is in now."""
    symbol = key >> 1
    if key & 1:
        return (right, symbol), (new, symbol)
    return (right if symbol == new else symbol, left), (symbol, new)


@kernel
def _recount_neighbors(state: State, joined: Array, left: int, right: int, new: int) -> None:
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
        for pair in _changed_pairs(key, left, right, new):
            prefetch_pair(state.rows, *pair)
    for key in state.touched[:distinct]:
        before, after = _changed_pairs(key, left, right, new)
        old, row = _row(state, *before), _row(state, *after)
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
