"""Sums of weights that the states of a beam share.

Most states have much in common, such as the two words on top of the stack. So the features are grouped by the parts of
a state that they look at, and a group is added up only once for all states that agree in those parts. With a beam of 8,
that leaves about a third of the features to be looked up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.algorithms.features import Features
from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import scramble, signed, unsigned
from workings.parser.algorithms.transition_systems import BELOW, FRONT, LEFT, RIGHT, SIDE, TOP, TRANSITIONS, WORD

# The parts of a state: four words, and the dependents on a side of one.
S0, S1, S2, B0, S0_LEFT, S0_RIGHT, S1_LEFT, S1_RIGHT, B0_LEFT, _PARTS = range(10)
# A feature is in the first group that has all its parts. The last has the whole state. Of all choices of groups,
# these left the least work on real beams.
_GROUPS = (
    {S1, S1_LEFT},
    {S0, S0_RIGHT, B0, B0_LEFT},
    {S0, S0_LEFT, S1, S1_RIGHT},
    {S0, S1, S1_LEFT, S2},
    set(range(_PARTS)),
)
WHOLE = len(_GROUPS) - 1
_MASKS = np.array([[-(part in group) for part in range(_PARTS)] for group in _GROUPS], np.int64)
_FACTORS = np.random.default_rng(0).integers(2**64, size=(_PARTS, SIDE), dtype=np.uint64) | np.uint64(1)
_STEPS_REMEMBERED, _MOST_ENTRIES = 16, 4096
_KEY, _ENTRY = range(2)  # of a slot
_GENERATION, _SIZE = range(2)  # of the counters


class Groups(NamedTuple):
    """All of a parser's features. Those of group g for transition t run from bounds[3 g + t] up to the next bound."""

    features: Features
    bounds: Array

    @classmethod
    def of(cls, by_transition: Sequence[Features], parts: Sequence[int]) -> "Groups":
        """`parts` has the part of a state that each value depends on, as a bit."""
        bits = np.array([sum(1 << part for part in group) for group in _GROUPS])
        picks, factors, runs = [], [], []
        for transition, features in enumerate(by_transition):
            needed = np.bitwise_or.reduce(np.array(parts)[features.picks] * (features.factors[:, :-1] != 0), axis=1)
            runs.append((needed[:, None] & ~bits == 0).argmax(axis=1) * len(TRANSITIONS) + transition)
            picks.append(features.picks)
            factors.append(features.salted(transition).factors)
        run_of = np.concatenate(runs)
        order = np.argsort(run_of, kind="stable")
        bounds = offsets_of(np.bincount(run_of, minlength=len(_GROUPS) * len(TRANSITIONS)))
        return cls(Features(np.concatenate(picks)[order], np.concatenate(factors)[order]), bounds)


class Sums(NamedTuple):
    """An entry has what one group adds to each transition's score, and to each label's for LEFT_ARC and RIGHT_ARC.

    An entry of the group WHOLE has all that is known of a state: its sums take in those of the other groups, and it has
    `best_labels`. `slots` find an entry by the hash of its parts, and a newer one may take its slot.

    The rest is for the states of one step, by their rank: their `values`, and their `entries` for each group. Group g
    has new_counts[g] new entries, for the states in new_ranks[g]; `cells` are those of their features.
    """

    slots: Array
    counters: Array
    scores: Array
    label_scores: Array
    best_labels: Array
    keys: Array
    values: Array
    entries: Array
    new_counts: Array
    new_ranks: Array
    cells: Array

    @classmethod
    def empty(cls, groups: Groups, labels: int, values: int, width: int) -> "Sums":
        """For steps of up to `width` states, each with so many `values`."""
        in_a_step = width * len(_GROUPS)
        entries = max(min(_STEPS_REMEMBERED * in_a_step, _MOST_ENTRIES), in_a_step)
        label_scores = aligned_matrix(2 * entries, labels)
        return cls(
            slots=np.zeros((2 << entries.bit_length(), 2), np.int64),
            counters=np.zeros(2, np.int64),
            scores=np.empty((entries, len(TRANSITIONS))),
            label_scores=label_scores.reshape(entries, 2, -1),
            best_labels=np.empty((entries, len(TRANSITIONS)), np.uint32),
            keys=np.empty(len(_GROUPS), np.int64),
            values=np.empty((width, values), np.uint32),
            entries=np.empty((width, len(_GROUPS)), np.uint32),
            new_counts=np.empty(len(_GROUPS), np.uint32),
            new_ranks=np.empty((len(_GROUPS), width), np.uint32),
            cells=np.empty(width * len(groups.features.picks), np.uint32),
        )


@kernel
def forget(sums: Sums) -> None:
    """Start afresh, for another sentence or other weights. The old slots stay, but no new key matches theirs."""
    sums.counters[_GENERATION] += 1
    sums.counters[_SIZE] = 0


@kernel
def start_step(sums: Sums, states: int) -> None:
    """Make room for the entries of so many states."""
    if sums.counters[_SIZE] + states * (WHOLE + 1) > len(sums.scores):
        forget(sums)
    for group in range(WHOLE + 1):
        sums.new_counts[group] = 0


@kernel
def find_keys(states: Array, at: int, sums: Sums) -> None:
    """Fill `keys` with a hash of each group's parts of a state. No key is the 0 of an empty slot."""
    state = states[unsigned(at)]
    below = states[unsigned(state[BELOW])]
    parts = (
        _FACTORS[S0, 0] * unsigned(state[TOP + WORD]),
        _FACTORS[S1, 0] * unsigned(below[TOP + WORD]),
        _FACTORS[S2, 0] * unsigned(states[unsigned(below[BELOW]), TOP + WORD]),
        _FACTORS[B0, 0] * unsigned(state[FRONT + WORD]),
        _side_hash(state, TOP + LEFT, S0_LEFT),
        _side_hash(state, TOP + RIGHT, S0_RIGHT),
        _side_hash(below, TOP + LEFT, S1_LEFT),
        _side_hash(below, TOP + RIGHT, S1_RIGHT),
        _side_hash(state, FRONT + LEFT, B0_LEFT),
    )
    for group in range(WHOLE + 1):
        key = _FACTORS[S0, 1] * unsigned(sums.counters[_GENERATION] * (WHOLE + 1) + group)
        for part in range(_PARTS):
            key += parts[part] & unsigned(_MASKS[group, part])
        sums.keys[group] = scramble(signed(key)) | -1 << 63


@kernel
def _side_hash(state: Array, side: int, part: int) -> int:
    """Of the dependents on one side of a word."""
    key = unsigned(0)
    for field in range(SIDE):
        key += _FACTORS[part, field] * unsigned(state[side + field])
    return key


@kernel
def find_entry(sums: Sums, group: int, rank: int) -> bool:
    """Note a state's entry for the group's one of `keys`, and give whether it is new, and so still to be filled.

    No branch could foresee that, so all is written in either case.
    """
    key = sums.keys[group]
    slot = unsigned(key & len(sums.slots) - 1)
    is_new = sums.slots[slot, _KEY] != key
    entry = sums.slots[slot, _ENTRY]
    entry += is_new * (sums.counters[_SIZE] - entry)
    sums.slots[slot, _KEY] = key
    sums.slots[slot, _ENTRY] = entry
    sums.counters[_SIZE] += is_new
    sums.entries[unsigned(rank), group] = entry
    sums.new_ranks[group, sums.new_counts[group]] = rank
    sums.new_counts[group] += is_new
    return is_new
