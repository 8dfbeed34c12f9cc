"""An open-addressing map from a pair of ids to a number, for use inside kernels. A slot is (key + 1, value)."""

import numpy as np

from workings.core.arrays import Array, zeros
from workings.core.kernel import kernel
from workings.core.machine import prefetch, scramble, signed, unsigned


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
    return (signed(left) << 32 | right) + 1


@kernel
def slot_of(slots: Array, key: int) -> int:
    """The slot that holds the key, or the empty one in which it belongs."""
    slot = scramble(key) & (len(slots) - 1)
    while min(slots[unsigned(slot), 0] ^ key, slots[unsigned(slot), 0]):  # one branch for both tests
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def prefetch_pair(slots: Array, left: int, right: int) -> None:
    prefetch(slots, 2 * (scramble(pair_key(left, right)) & (len(slots) - 1)))


@kernel
def value_of(slots: Array, left: int, right: int, default: int) -> int:
    slot = unsigned(slot_of(slots, pair_key(left, right)))
    return slots[slot, 1] + default * (slots[slot, 0] == 0)


@kernel
def _fill(slots: Array, lefts: Array, rights: Array, values: Array) -> None:
    for i in range(len(values)):
        key = pair_key(lefts[i], rights[i])
        slot = slot_of(slots, key)
        slots[slot, 0], slots[slot, 1] = key, values[i]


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
    for i in range(len(values)):
        ahead = min(i + 32, len(values) - 1)
        prefetch_pair(slots, lefts[ahead], rights[ahead])
        values[i] = value_of(slots, lefts[i], rights[i], default)


@kernel
def _number(lefts: Array, rights: Array, slots: Array, ids: Array, firsts: Array) -> int:
    size = 0
    for i in range(len(ids)):
        ahead = min(i + 32, len(ids) - 1)
        prefetch_pair(slots, lefts[ahead], rights[ahead])
        key = pair_key(lefts[i], rights[i])
        slot = unsigned(slot_of(slots, key))
        if not slots[slot, 0]:
            slots[slot, 0], slots[slot, 1], firsts[size] = key, size, i
            size += 1
        ids[i] = slots[slot, 1]
    return size
