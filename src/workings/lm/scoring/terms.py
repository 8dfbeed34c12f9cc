"""What one order makes of one token: `Estimator.terms` and their mixing, for a single n-gram and in floats.

A value is a probability, or under the rule LISTED its log10. It is NaN if the model's parts do not agree.
"""

import math
from typing import NamedTuple

from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import array_at, signed, unsigned
from workings.lm.counts import WIDE
from workings.lm.scoring.tables import (
    ADDED,
    BACKED_OFF,
    DISCOUNTED,
    FEWEST_REMEMBERED,
    GIVEN,
    LISTED,
    STUPID,
    WEIGHTED,
    CodeLists,
    Tables,
)
from workings.lm.trie import UNSEEN, search_one
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN


class Codes(NamedTuple):
    """One of the two is empty."""

    short: Array
    long: Array


class Level(NamedTuple):
    """One order's arrays. `amounts` and `wide` have a pair for each row: kept, and freed."""

    order: int
    words: Array
    children: Array
    codes: Codes
    amounts: Array
    wide: Array
    losses: Codes
    lost: Array
    logs: Array
    backoffs: Array


class Match(NamedTuple):
    """A row of `Matches`, with the token's id and the node of its history at the order below."""

    id: int
    history: int
    first: int
    end: int
    node: int
    shorter_history: int


@kernel
def level_of(tables: Tables, order: int) -> Level:
    """The arrays of an order."""
    k = order - 1
    return Level(
        order,
        array_at(tables.words, k),
        array_at(tables.children, k),
        _codes_of(tables.codes, k),
        array_at(tables.amounts, k),
        array_at(tables.wide, k),
        _codes_of(tables.losses, k),
        array_at(tables.lost, k),
        array_at(tables.logs, k),
        array_at(tables.backoffs, k),
    )


@kernel
def mixed(tables: Tables, level: Level, match: Match, lower: float) -> float:
    """A token's value at an order from 2 up, given that at the order below."""
    if tables.rule == LISTED:
        log = math.nan if match.node == UNSEEN else float(level.logs[unsigned(match.node)])
        return lower + level.backoffs[unsigned(match.history)] if math.isnan(log) else log
    if tables.rule == GIVEN:
        return 0.0 if match.node == UNSEEN else level.amounts[_code(level.codes, match.node)]
    kept = 0.0 if match.node == UNSEEN else kept_by(level, match.node)
    freed, total = _history_terms(level, match.history, match.first, match.end)
    if tables.rule != DISCOUNTED:
        kept, freed, total = _changed_terms(tables, level, match, kept, freed, total)
    if tables.settings.spreads_evenly:
        lower = _uniform(tables, match.id)
    return mix(kept, freed, total, lower)


@kernel
def mix(kept: float, freed: float, total: float, lower: float) -> float:
    """As `Terms.mix`."""
    return (kept + freed * lower) / total


@kernel
def kept_by(level: Level, node: int) -> float:
    """What an n-gram keeps."""
    return level.amounts[unsigned(2 * _code(level.codes, node))]


@kernel
def wide_sums(level: Level, first: int) -> tuple[float, float]:
    """What the followers of a history keep and free, if they are WIDE or more."""
    row = unsigned(first) // unsigned(WIDE)
    return level.wide[row + row], level.wide[row + row + unsigned(1)]


@kernel
def narrow_sums(level: Level, first: int, end: int) -> tuple[float, float]:
    """The same for fewer."""
    kept = freed = 0.0
    for node in range(first, end):
        code = _code(level.codes, node)
        kept += level.amounts[unsigned(2 * code)]
        freed += level.amounts[unsigned(2 * code + 1)]
    return kept, freed


@kernel
def lost_by(level: Level, history: int) -> float:
    """What a history's pruned followers free."""
    return level.lost[unsigned(_code(level.losses, history))] if len(level.lost) else 0.0


@kernel
def final_value(tables: Tables, id: int, value: float, reached: int, full_order: int) -> float:
    """From a token's value at the highest order that it `reached`. `full_order` takes in all of its history."""
    if tables.settings.minds_unseen_histories and reached < full_order:
        lower = _uniform(tables, id) if tables.settings.spreads_evenly else value
        return tables.unseen_weights[tables.settings.order - reached] * lower
    return value


@kernel
def _codes_of(lists: CodeLists, index: int) -> Codes:
    """The codes of one order."""
    return Codes(array_at(lists.short, index), array_at(lists.long, index))


@kernel
def _code(codes: Codes, node: int) -> int:
    """The code of one node."""
    return signed(codes.long[unsigned(node)]) if len(codes.long) else signed(codes.short[unsigned(node)])


@kernel
def _uniform(tables: Tables, id: int) -> float:
    """An id's share of the uniform distribution."""
    markers = tables.settings.markers
    is_lacking = (id == BOUNDARY and not markers.end) or (id == UNKNOWN and not markers.unknown)
    return 0.0 if is_lacking else 1 / tables.settings.size


@kernel
def _history_terms(level: Level, history: int, first: int, end: int) -> tuple[float, float]:
    """What a history frees, and its total."""
    kept, freed = wide_sums(level, first) if end - first >= WIDE else narrow_sums(level, first, end)
    freed += lost_by(level, history)
    return freed, kept + freed


@kernel
def _changed_terms(
    tables: Tables, level: Level, match: Match, kept: float, freed: float, total: float
) -> tuple[float, float, float]:
    """What the rule makes of the plain terms."""
    if tables.rule == BACKED_OFF:
        return _backed_off(tables, level, match, kept, freed, total)
    opens_line = match.history < tables.openings[level.order - 1]
    constant = tables.constants[level.order - 1, 0 if opens_line else 1]
    if tables.rule == ADDED:
        return kept, freed + constant, total + constant
    if tables.rule == WEIGHTED:
        return constant * kept, constant * freed + (1 - constant) * total, total
    if tables.rule == STUPID:
        return kept, constant * total if kept == 0 else 0.0, total
    return math.nan, math.nan, math.nan


@kernel
def _backed_off(
    tables: Tables, level: Level, match: Match, kept: float, freed: float, total: float
) -> tuple[float, float, float]:
    """A history that every word has followed is not discounted. One that would free nothing counts one more."""
    followers = match.end - match.first
    if followers == tables.settings.size:
        return (0.0 if match.node == UNSEEN else _count(level, match.node)), 0.0, total
    if freed == 0:
        freed += 1
        total += 1
    if kept > 0:
        return kept, 0.0, total
    if tables.settings.spreads_evenly:
        return kept, freed / ((tables.settings.size - followers) / tables.settings.size), total
    known = array_at(tables.unclaimed, level.order - 1)
    unclaimed = known[match.first // FEWEST_REMEMBERED] if followers >= FEWEST_REMEMBERED else 0.0
    if unclaimed == 0:
        unclaimed = _unclaimed(tables, level, match)
        if followers >= FEWEST_REMEMBERED and unclaimed > 0:
            known[match.first // FEWEST_REMEMBERED] = unclaimed
    return kept, freed / unclaimed, total


@kernel
def _count(level: Level, node: int) -> float:
    """What an n-gram keeps and frees together."""
    code = _code(level.codes, node)
    return level.amounts[2 * code] + level.amounts[2 * code + 1]


@kernel
def _unclaimed(tables: Tables, level: Level, match: Match) -> float:
    """What the order below leaves for the words that were not seen after the history."""
    if match.shorter_history == UNSEEN:
        return math.nan
    below = level_of(tables, level.order - 1)
    first = signed(below.children[match.shorter_history])
    end = signed(below.children[match.shorter_history + 1])
    freed, total = _history_terms(below, match.shorter_history, first, end)
    followers = end - first - (tables.unseen_words if below.order == 1 else 0)
    is_full = followers == tables.settings.size
    if freed == 0 and not is_full:
        total += 1
    claimed = 0.0
    for follower in range(match.first, match.end):
        word = signed(level.words[follower])
        node = word if below.order == 1 else search_one(below.words, first, end, word)
        if node == UNSEEN:
            return math.nan
        claimed += _count(below, node) if is_full else kept_by(below, node)
    return (total - claimed) / total
