"""The counts and places of all adjacent pairs in a list of weighted words, kept true through merges.

The words lie end to end in `cells`, with a 0 between them. A cell holds its word's weight, and a symbol plus one. A
merged symbol is written into the first and last of the cells that it covers, so both its neighbours are one step away.
All places of a pair arise in the one merge that makes its newer half, so they are stored as one run and never added to.
For the same reason a pair that starts out too rare to be merged stays so, and need not be kept at all.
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
_BYTES = 256
_FIRST_ROWS = 90_000
# A neighbour is a symbol on one side of the pair that is being merged. Its key is 2 × symbol + side.
_BEFORE, _AFTER = range(2)
_NEIGHBOR = np.dtype(
    [("weight", np.int64), ("places", np.int32), ("next_place", np.int32), ("old_row", np.int32)], align=True
)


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
    beside: Array  # for each place that it joined, the keys of both neighbours, or _NONE
    floor: Array  # one number: a new pair with a lower count is left out


class _Rule(NamedTuple):
    """A merge: left + right → new."""

    left: int
    right: int
    new: int


class PairTable:
    def __init__(self, words: Ragged, weights: Array, symbols: int, floor: int = 0) -> None:
        """`words` are rows of symbols below `symbols`. A negative one takes part in no pair.

        The pairs that merges make are kept only if their count reaches the `floor`.
        """
        length = int(words.offsets[-1]) + words.size + 1
        if 3 * length >= 1 << 31:
            raise UsageError("the distinct words of the corpus exceed 700 MB", "Train on a sample, with --limit.")
        cells = np.zeros(length, np.int64)
        places = np.empty(3 * length, np.int32)
        used = np.array([0, symbols, 0], np.int64)
        _lay_out(words, weights.astype(np.int64), cells)
        widths = np.ones(symbols, np.int32)
        pairs = np.zeros((0, 5), np.int64)
        scratch = *_merge_scratch(symbols), np.empty((length // 2, 2), np.int32)
        self.state = State(cells, widths, empty_map(0), pairs, places, used, *scratch, np.array([floor]))
        low_rows = np.full(_BYTES * _BYTES, _NONE, np.int32)
        row_at = places[length : 2 * length]  # the merges do not need this part yet
        at = 0
        while at < length - 1:
            self._make_room_for_pairs(max(self.size, min(length, _FIRST_ROWS)))
            at = _count_pairs(self.state, at, row_at, low_rows)
        _list_places(self.state, row_at)

    @property
    def size(self) -> int:
        return self.state.used.item(PAIRS_USED)

    @property
    def pairs(self) -> Array:
        """A row for every pair that was ever kept, with LEFT, RIGHT and today's COUNT."""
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
def _count_pairs(state: State, start: int, row_at: Array, low_rows: Array) -> int:
    """Count the pairs from `start` on, and note the row of each. Stops early, and says where, when `pairs` is full.

    `low_rows` keeps the rows of the pairs of bytes, which spares hashing them.
    """
    cells = state.cells
    pairs = state.pairs
    for at in range(start, len(cells) - 1):
        if state.used[PAIRS_USED] == len(pairs):
            return at
        row_at[at] = _NONE
        if cells[at] and cells[at + 1]:
            left = _symbol(cells, at)
            right = _symbol(cells, at + 1)
            is_low = left | right < _BYTES
            row = low_rows[unsigned(left * _BYTES + right)] if is_low else _NONE
            if row == _NONE:
                row = _row(state, left, right)
                if is_low:
                    low_rows[left * _BYTES + right] = row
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
    if row == _NONE or not state.pairs[row, _PLACES]:
        return 0
    first = state.pairs[row, _FIRST_PLACE]
    listed = state.places[first : first + state.pairs[row, _PLACES]]
    count, weight, distinct = _join(state, listed, rule)
    _recount_neighbors(state, listed[:count], state.touched[:distinct], rule)
    state.pairs[row, COUNT] = 0
    state.pairs[row, _PLACES] = 0
    return weight


@kernel
def _join(state: State, listed: Array, rule: _Rule) -> tuple[int, int, int]:
    """Write the new symbol at each listed place where the pair still stands, and move those to the list's front.

    Returns their number, their weight, and how many distinct neighbours they have.
    """
    cells = state.cells
    to_middle = state.widths[rule.left]
    width = state.widths[rule.new]
    count = weight = distinct = 0
    for i in range(-_PLACES_AHEAD, len(listed)):
        ahead = listed[unsigned(min(i + _PLACES_AHEAD, len(listed) - 1))]
        prefetch(cells, ahead - 1)
        prefetch(cells, ahead + width)
        if i < 0:
            continue
        at = listed[unsigned(i)]
        if _symbol(cells, at) == rule.left and _symbol(cells, at + to_middle) == rule.right:
            merged = cells[unsigned(at)] - rule.left + rule.new
            cells[unsigned(at)] = cells[unsigned(at + to_middle)] = cells[unsigned(at + width - 1)] = merged
            weight += merged >> _SYMBOL_BITS
            if count:  # places are listed from left to right, so the neighbours of the one before are final now
                distinct = _tally_neighbors(state, listed[unsigned(count - 1)], count - 1, rule.new, distinct)
            listed[unsigned(count)] = at
            count += 1
    if count:
        distinct = _tally_neighbors(state, listed[count - 1], count - 1, rule.new, distinct)
    return count, weight, distinct


@kernel
def _recount_neighbors(state: State, joined: Array, keys: Array, rule: _Rule) -> None:
    """Move weight from (x, left) to (x, new) and from (right, y) to (new, y): one look-up for each distinct x or y."""
    for key in keys:
        prefetch_pair(state.rows, *_old_pair(key, rule))
        if state.neighbors[key]["weight"] >= state.floor[0]:
            prefetch_pair(state.rows, *_new_pair(key, rule))
    for key in keys:
        left, right = _old_pair(key, rule)
        old = value_of(state.rows, left, right, _NONE)
        state.neighbors[key]["old_row"] = old
        prefetch(state.pairs, old * state.pairs.shape[1] + COUNT)
    for key in keys:
        _move_weight(state, key, rule)
    _list_new_places(state, joined)
    for key in keys:
        state.neighbors[key]["weight"] = 0
        state.neighbors[key]["places"] = 0


@kernel
def _tally_neighbors(state: State, at: int, number: int, new: int, distinct: int) -> int:
    """Count the symbols on both sides of the joined place with this number. Returns how many keys `touched` has."""
    weight = _weight(state.cells, at)
    keys = state.beside[unsigned(number)]
    keys[_BEFORE] = keys[_AFTER] = _NONE
    before = _symbol(state.cells, at - 1)
    if before != _NONE:
        keys[_BEFORE] = 2 * before + _BEFORE
        distinct = _tally(state, 2 * before + _BEFORE, weight, distinct)
    after = _symbol(state.cells, at + state.widths[unsigned(new)])
    if after != _NONE and after != new:  # two new ones in a row are one pair, which the second counts
        keys[_AFTER] = 2 * after + _AFTER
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
    if neighbor["old_row"] != _NONE:
        state.pairs[neighbor["old_row"], COUNT] -= neighbor["weight"]
    if neighbor["weight"] < state.floor[0]:
        # Its places are listed like any, which spares a branch, but in the room that they leave free at the end.
        neighbor["next_place"] = len(state.places) - neighbor["places"]
        return
    new = _row(state, *_new_pair(key, rule))
    first_place = _reserve_places(state, neighbor["places"])
    state.pairs[new, COUNT] = neighbor["weight"]
    state.pairs[new, _PLACES] = neighbor["places"]
    state.pairs[new, _FIRST_PLACE] = first_place
    neighbor["next_place"] = first_place


@kernel
def _list_new_places(state: State, joined: Array) -> None:
    """Fill the runs of places that the new pairs have reserved."""
    for i in range(len(joined)):
        before = state.beside[i, _BEFORE]
        if before != _NONE:
            _add_place(state, before, joined[i] - state.widths[unsigned(before >> 1)])
        after = state.beside[i, _AFTER]
        if after != _NONE:
            _add_place(state, after, joined[i])


@kernel
def _add_place(state: State, key: int, at: int) -> None:
    """List a place of a neighbour's new pair."""
    neighbor = state.neighbors[unsigned(key)]
    state.places[neighbor["next_place"]] = at
    neighbor["next_place"] += 1
