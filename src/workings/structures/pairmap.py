"""An open-addressing map from a pair of ids to a number, for use inside kernels. A slot is (key + 1, value)."""

import numpy as np

from workings.core.arrays import Array, zeros
from workings.core.kernel import kernel
from workings.core.machine import prefetch, scramble, signed, unsigned

_KEY, _VALUE = range(2)
_FETCHED_AHEAD = 32
_CROWDED = -1 << 63  # in a fixed map, on the value of a slot from which another key had to move on


def empty_map(entries: int) -> Array:
    """With room for that many entries while at most three quarters full."""
    return zeros((1 << (4 * entries // 3 + 1).bit_length(), 2), np.int64)


def map_of(lefts: Array, rights: Array, values: Array) -> Array:
    """Where a pair is given twice, the later value stands."""
    slots = empty_map(3 * len(values))  # most look-ups miss, and a miss probes until it finds a gap
    _fill(slots, lefts.astype(np.int64), rights.astype(np.int64), values.astype(np.int64))
    return slots


@kernel
def pair_key(left: int, right: int) -> int:
    """Both ids in one number, which is never the 0 of an empty slot."""
    return (signed(left) << 32 | right) + 1


@kernel
def slot_of(slots: Array, key: int) -> int:
    """The slot that holds the key, or the empty one in which it belongs."""
    slot = scramble(key) & (len(slots) - 1)
    while min(slots[unsigned(slot), _KEY] ^ key, slots[unsigned(slot), _KEY]):  # one branch for both tests
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def prefetch_pair(slots: Array, left: int, right: int) -> None:
    """Start a pair's first slot on its way into the cache."""
    prefetch(slots, 2 * (scramble(pair_key(left, right)) & (len(slots) - 1)))


@kernel
def value_of(slots: Array, left: int, right: int, default: int) -> int:
    """A pair's value, or the default if the map lacks it."""
    slot = unsigned(slot_of(slots, pair_key(left, right)))
    return slots[slot, _VALUE] + default * (slots[slot, _KEY] == 0)


@kernel
def _fill(slots: Array, lefts: Array, rights: Array, values: Array) -> None:
    """Put each pair in the map, with its value."""
    for i in range(len(values)):
        key = pair_key(lefts[i], rights[i])
        slot = slot_of(slots, key)
        slots[slot, _KEY] = key
        slots[slot, _VALUE] = values[i]


def fixed_map(lefts: Array, rights: Array, values: Array) -> Array:
    """For `fixed_value`. As for `map_of`, but neither ids nor values may be negative."""
    slots = map_of(lefts, rights, values)
    _mark_crowded(slots)
    return slots


@kernel
def _mark_crowded(slots: Array) -> None:
    """Mark the first slot of each key that lies in a later one."""
    for slot in range(len(slots)):
        home = scramble(slots[slot, _KEY]) & (len(slots) - 1)
        if slots[slot, _KEY] and home != slot:
            slots[home, _VALUE] |= _CROWDED


@kernel
def fixed_value(slots: Array, left: int, right: int, default: int) -> int:
    """As `value_of`, where hits and misses alternate at random: all but a few look-ups take no branch on which."""
    key = pair_key(left, right)
    slot = unsigned(scramble(key) & (len(slots) - 1))
    misses = -(slots[slot, _KEY] ^ key) >> 63  # all bits, or none
    if slots[slot, _VALUE] & misses < 0:
        slot = unsigned(slot_of(slots, key))
        misses = -(slots[slot, _KEY] ^ key) >> 63
    return slots[slot, _VALUE] & ~(_CROWDED | misses) | default & misses


def number_pairs(lefts: Array, rights: Array, most: int) -> tuple[Array, Array]:
    """Number the distinct pairs, of which there are at `most` so many, as they first come; and say where each does."""
    ids, firsts = np.empty_like(lefts), np.empty_like(lefts)
    return ids, firsts[: _number(lefts, rights, empty_map(min(most, len(lefts))), ids, firsts)]


def values_of(slots: Array, lefts: Array, rights: Array, default: int) -> Array:
    values = np.empty(len(lefts), np.int32)
    _look_up(slots, lefts, rights, default, values)
    return values


@kernel
def _look_up(slots: Array, lefts: Array, rights: Array, default: int, values: Array) -> None:
    """Find each pair's value, while the slots of later ones are fetched."""
    for i in range(len(values)):
        ahead = min(i + _FETCHED_AHEAD, len(values) - 1)
        prefetch_pair(slots, lefts[ahead], rights[ahead])
        values[i] = value_of(slots, lefts[i], rights[i], default)


@kernel
def _number(lefts: Array, rights: Array, slots: Array, ids: Array, firsts: Array) -> int:
    """Give each pair its number in `ids`, and note in `firsts` where each new one came. Gives how many there are."""
    size = 0
    for i in range(len(ids)):
        ahead = min(i + _FETCHED_AHEAD, len(ids) - 1)
        prefetch_pair(slots, lefts[ahead], rights[ahead])
        key = pair_key(lefts[i], rights[i])
        slot = unsigned(slot_of(slots, key))
        if not slots[slot, _KEY]:
            slots[slot, _KEY] = key
            slots[slot, _VALUE] = size
            firsts[size] = i
            size += 1
        ids[i] = slots[slot, _VALUE]
    return size
