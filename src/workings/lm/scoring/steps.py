"""The log probability of one word after a state, and the state after it.

A state is 64-bit numbers: how many tokens of history count, and the node of the last, of the last two, and so on.
The first number is XORed with the trie's fingerprint, since another trie's nodes would stand for other n-grams here.
"""

import math

import numpy as np

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import array_at, eight_bytes, signed, unsigned
from workings.lm.scoring.tables import LISTED, Tables
from workings.lm.scoring.terms import Match, final_value, level_of, mixed
from workings.lm.trie import UNSEEN, search_one
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN


def first_state(tables: Tables, *, opens_line: bool) -> Array:
    order = tables.settings.order
    state = np.full(order, UNSEEN, np.int64)
    state[0] = 0
    if opens_line and tables.settings.markers.start and order > 1:
        state[:2] = 1, BOUNDARY
    state[0] ^= tables.fingerprint
    return state


@kernel
def score_word(tables: Tables, stream: Array, after: Array, state: Array, length: int, eos: bool) -> float:
    """Add up the tokens of a measured stream, from the bytes of a state, and leave the last state in `after`.

    A BOUNDARY is passed over without `eos`. Returns +∞ for a state that is not this model's.
    """
    if not _read_state(tables, state, after):
        return math.inf
    total = 0.0
    for i in range(1, length):
        if stream[i] != BOUNDARY or eos:
            total += _step(tables, after, UNKNOWN if stream[i] < 0 else signed(stream[i]))
    after[0] ^= tables.fingerprint
    return total


@kernel
def _read_state(tables: Tables, state: Array, numbers: Array) -> bool:
    """Returns whether it is of this trie, and has only nodes that exist."""
    if len(state) != 8 * len(numbers):
        return False
    numbers[0] = eight_bytes(state, 0) ^ tables.fingerprint
    is_sound = 0 <= numbers[0] < len(numbers)
    for k in range(1, len(numbers)):
        numbers[k] = eight_bytes(state, 8 * k)
        is_sound &= (numbers[k] >= UNSEEN) & (numbers[k] < len(array_at(tables.words, k - 1)))
    return is_sound


@kernel
def _step(tables: Tables, state: Array, id: int) -> float:
    """Score one token, and move the state on. The n-gram found at each order is the history at the next."""
    value = tables.unigrams[unsigned(id)]
    node = id
    reached = 1
    shorter = 0
    for order in range(2, len(state) + 1):
        history = state[unsigned(order - 1)]
        state[unsigned(order - 1)] = node
        node = UNSEEN
        if history != UNSEEN:
            level = level_of(tables, order)
            first = signed(level.children[unsigned(history)])
            end = signed(level.children[unsigned(history + 1)])
            if first < end or tables.settings.weighs_childless_histories:
                node = search_one(level.words, first, end, id)
                match = Match(id, history, first, end, node, shorter if reached == order - 1 else UNSEEN)
                value = mixed(tables, level, match, value)
                reached = order
                shorter = history
    full_order = state[0] + 1
    state[0] = min(full_order, len(state) - 1)
    value = final_value(tables, id, value, reached, full_order)
    return value if tables.rule == LISTED else math.log10(value)
