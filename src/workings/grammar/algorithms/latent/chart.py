"""The inside–outside algorithm (Baker, 1979), for the symbols that a coarser pass has left in each span.

    inside[i, j, A]  = Σ over the rules A → B C and the splits k of P(rule) × inside[i, k, B] × inside[k, j, C]
    outside[i, k, B] = Σ over the rules A → B C and the ends j of P(rule) × outside[i, j, A] × inside[k, j, C],
                       and likewise for B as a right child
    P(A over i, j | words) = inside[i, j, A] × outside[i, j, A]

A, B and C are subcategories. The root's outside is 1 / P(words), so that the products need no dividing.

A span has two layers: what a binary rule or a word builds, and above it the same with at most one unary rule added.
"""

from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.grammar.algorithms.latent.refinement import NOTHING, Refinement

BELOW, ABOVE = range(2)
_PARENT, _LEFT, _RIGHT, _FIRST_WEIGHT = range(4)  # of a rule
_WITH_PHRASE, _WITH_TAG, _END = range(3)  # of a left child's range of rules
_MOST_EDGES = 1 << 18


class Pass(NamedTuple):
    """One stage's grammar. Binary rules go by left child, in `ranges`: first with a phrase on the right, then a tag.

    A symbol's subcategories start at its offset in a cell. A rule has `stride` weights for each pair of its children's.
    """

    binary: Array
    ranges: Array
    unary: Array
    offsets: Array
    weights: Array
    stride: int

    @classmethod
    def of(cls, refinement: Refinement, is_tag: Array) -> "Pass":
        stride = int(refinement.sizes.max())
        rules = np.column_stack([refinement.rules, refinement.firsts[:-1] * stride])
        binary = rules[rules[:, _RIGHT] != NOTHING]
        groups = np.where(is_tag[binary[:, _RIGHT]], _WITH_TAG, _WITH_PHRASE)
        keys = _END * binary[:, _LEFT] + groups
        first_keys = _END * np.arange(len(is_tag))
        ranges = np.searchsorted(np.sort(keys), np.add.outer(first_keys, [_WITH_PHRASE, _WITH_TAG, _END]))
        weights = refinement.weights[:, :stride].astype(float).ravel()
        binary = binary[np.argsort(keys, kind="stable")]
        unary = rules[rules[:, _RIGHT] == NOTHING]
        return cls(binary, ranges, unary, offsets_of(refinement.sizes), weights, stride)


class Posteriors(NamedTuple):
    """`edges` has rows (start, split, end, parent, left, right), from the widest spans down, with `edge_posteriors`."""

    total: float
    symbols: Array
    edges: Array
    edge_posteriors: Array


class _Chart(NamedTuple):
    """By layer, start and end; and then by subcategory for the scores, and by symbol for the rest."""

    inside: Array
    outside: Array
    is_live: Array
    posteriors: Array
    threshold: float


class _Edges(NamedTuple):
    """Room for the likely uses of rules, of which found[0] are noted so far."""

    rows: Array
    posteriors: Array
    found: Array


class _Cell(NamedTuple):
    """A span's scores in one layer, by subcategory."""

    inside: Array
    outside: Array


def posteriors(rules: Pass, lexical: Array, allowed: Array, least: float, *, with_edges: bool) -> Posteriors:
    """`allowed` and the result's `symbols` go by layer, start, end and symbol. What is under `least` is dropped."""
    words = len(lexical)
    inside, outside = np.zeros((2, 2, words, words + 1, rules.offsets[-1]))
    inside[BELOW, range(words), range(1, words + 1)] = lexical
    chart = _Chart(inside, outside, allowed.copy(), np.zeros(allowed.shape, np.float32), least)
    room = _MOST_EDGES if with_edges else 0
    edges = _Edges(np.empty((room, 6), np.int32), np.empty(room), np.zeros(1, np.int64))
    _inside(rules, chart)
    total = inside[ABOVE, 0, words, 0]
    if total:
        outside[ABOVE, 0, words, 0] = 1 / total
        _outside(rules, chart, edges)
    [count] = edges.found
    return Posteriors(float(total), chart.posteriors, edges.rows[:count], edges.posteriors[:count])


@kernel
def _inside(rules: Pass, chart: _Chart) -> None:
    """Fill the inside scores, the narrowest spans first. A symbol stays live only where something builds it."""
    words = chart.inside.shape[1]
    for width in range(1, words + 1):
        for start in range(words - width + 1):
            end = start + width
            if chart.is_live[BELOW, start, end].any():
                for split in range(start + 1, end):
                    _inside_of_split(rules, chart, start, split, end)
            _keep_built(rules, chart.inside[BELOW, start, end], chart.is_live[BELOW, start, end])
            _inside_of_unary_rules(rules, chart, start, end)
            _keep_built(rules, chart.inside[ABOVE, start, end], chart.is_live[ABOVE, start, end])


@kernel
def _rules_of(rules: Pass, left: int, right_width: int) -> tuple[int, int]:
    """The range of a left child's binary rules. Only a single word can have a tag."""
    return rules.ranges[left, _WITH_PHRASE], rules.ranges[left, _END if right_width == 1 else _WITH_TAG]


@kernel
def _inside_of_split(rules: Pass, chart: _Chart, start: int, split: int, end: int) -> None:
    """Add to a span's lower layer each binary rule whose three symbols are live."""
    left = chart.inside[ABOVE, start, split]
    right = chart.inside[ABOVE, split, end]
    parent = chart.inside[BELOW, start, end]
    has_left = chart.is_live[ABOVE, start, split]
    has_right = chart.is_live[ABOVE, split, end]
    has_parent = chart.is_live[BELOW, start, end]
    for symbol in range(len(has_left)):
        if has_left[symbol]:
            first, stop = _rules_of(rules, symbol, end - split)
            for number in range(first, stop):
                rule = rules.binary[unsigned(number)]
                if has_right[unsigned(rule[_RIGHT])] & has_parent[unsigned(rule[_PARENT])]:
                    _add_inside(rules, rule, left, right, parent)


@kernel
def _inside_of_unary_rules(rules: Pass, chart: _Chart, start: int, end: int) -> None:
    """Fill a span's upper layer: all that the lower one has, and what one unary rule builds from that."""
    below = chart.inside[BELOW, start, end]
    above = chart.inside[ABOVE, start, end]
    for a in range(len(above)):
        above[a] = below[a]
    has_child = chart.is_live[BELOW, start, end]
    has_parent = chart.is_live[ABOVE, start, end]
    for number in range(len(rules.unary)):
        rule = rules.unary[number]
        if has_child[rule[_LEFT]] & has_parent[rule[_PARENT]]:
            _add_inside(rules, rule, below, below, above)


@kernel
def _subcategories(rules: Pass, symbol: int) -> range:
    """A symbol's places in a cell."""
    return range(rules.offsets[symbol], rules.offsets[symbol + 1])


@kernel
def _add_inside(rules: Pass, rule: Array, left: Array, right: Array, parent: Array) -> None:
    """parent[a] += Σ over b and c of P(a → b c) × left[b] × right[c]. A unary rule's missing child counts as 1."""
    at = rule[_FIRST_WEIGHT]
    is_binary = rule[_RIGHT] != NOTHING
    if rules.stride == 1:  # the coarsest grammar, which does most of the work, has no subcategories
        sibling = right[unsigned(rule[_RIGHT])] if is_binary else 1.0
        parent[unsigned(rule[_PARENT])] += rules.weights[unsigned(at)] * left[unsigned(rule[_LEFT])] * sibling
        return
    first = rules.offsets[rule[_PARENT]]
    size = rules.offsets[rule[_PARENT] + 1] - first
    for b in _subcategories(rules, rule[_LEFT]):
        for c in _subcategories(rules, rule[_RIGHT]):
            children = left[b] * (right[c] if is_binary else 1.0)
            for a in range(size):
                parent[unsigned(first + a)] += children * rules.weights[unsigned(at + a)]
            at += rules.stride


@kernel
def _keep_built(rules: Pass, inside: Array, is_live: Array) -> None:
    """In one cell, clear the scores of pruned symbols, and prune those without a score."""
    for symbol in range(len(is_live)):
        total = 0.0
        for a in _subcategories(rules, symbol):
            inside[a] *= is_live[symbol]
            total += inside[a]
        is_live[symbol] = total > 0


@kernel
def _outside(rules: Pass, chart: _Chart, edges: _Edges) -> None:
    """Fill the outside scores and the posteriors, the widest spans first. What is unlikely passes nothing down."""
    words = chart.inside.shape[1]
    for width in range(words, 0, -1):
        for start in range(words - width + 1):
            end = start + width
            _keep_likely(rules, chart, ABOVE, start, end)
            _outside_of_unary_rules(rules, chart, start, end, edges)
            _keep_likely(rules, chart, BELOW, start, end)
            if chart.is_live[BELOW, start, end].any():
                for split in range(start + 1, end):
                    _outside_of_split(rules, chart, start, split, end, edges)


@kernel
def _cell(chart: _Chart, layer: int, start: int, end: int) -> _Cell:
    """Both scores of a span in one layer."""
    return _Cell(chart.inside[layer, start, end], chart.outside[layer, start, end])


@kernel
def _outside_of_unary_rules(rules: Pass, chart: _Chart, start: int, end: int, edges: _Edges) -> None:
    """Pass a span's outside scores from its upper layer to its lower: directly, and through each live unary rule."""
    below = _cell(chart, BELOW, start, end)
    above = _cell(chart, ABOVE, start, end)
    for a in range(len(above.outside)):
        below.outside[a] = above.outside[a]
    has_child = chart.is_live[BELOW, start, end]
    has_parent = chart.is_live[ABOVE, start, end]
    for number in range(len(rules.unary)):
        rule = rules.unary[number]
        if has_child[rule[_LEFT]] & has_parent[rule[_PARENT]]:
            posterior = _add_outside(rules, rule, below, below, above)
            if posterior >= chart.threshold:
                _add_edge(edges, start, end, end, rule, posterior)


@kernel
def _outside_of_split(rules: Pass, chart: _Chart, start: int, split: int, end: int, edges: _Edges) -> None:
    """Pass a span's outside scores to its two parts, through each binary rule whose three symbols are live."""
    left = _cell(chart, ABOVE, start, split)
    right = _cell(chart, ABOVE, split, end)
    parent = _cell(chart, BELOW, start, end)
    has_left = chart.is_live[ABOVE, start, split]
    has_right = chart.is_live[ABOVE, split, end]
    has_parent = chart.is_live[BELOW, start, end]
    for symbol in range(len(has_left)):
        if has_left[symbol]:
            first, stop = _rules_of(rules, symbol, end - split)
            for number in range(first, stop):
                rule = rules.binary[unsigned(number)]
                if has_right[unsigned(rule[_RIGHT])] & has_parent[unsigned(rule[_PARENT])]:
                    posterior = _add_outside(rules, rule, left, right, parent)
                    if posterior >= chart.threshold:
                        _add_edge(edges, start, split, end, rule, posterior)


@kernel
def _add_outside(rules: Pass, rule: Array, left: _Cell, right: _Cell, parent: _Cell) -> float:
    """Pass the parent's outside scores to the children of one rule, and give that rule's posterior."""
    at = rule[_FIRST_WEIGHT]
    is_binary = rule[_RIGHT] != NOTHING
    first = rules.offsets[rule[_PARENT]]
    size = rules.offsets[rule[_PARENT] + 1] - first
    posterior = 0.0
    for b in _subcategories(rules, rule[_LEFT]):
        for c in _subcategories(rules, rule[_RIGHT]):
            from_above = 0.0
            for a in range(size):
                from_above += parent.outside[unsigned(first + a)] * rules.weights[unsigned(at + a)]
            sibling = right.inside[c] if is_binary else 1.0
            left.outside[b] += from_above * sibling
            if is_binary:
                right.outside[c] += from_above * left.inside[b]
            posterior += from_above * sibling * left.inside[b]
            at += rules.stride
    return posterior


@kernel
def _keep_likely(rules: Pass, chart: _Chart, layer: int, start: int, end: int) -> None:
    """In one cell, note each live symbol's posterior, or prune it if that is under the threshold."""
    cell = _cell(chart, layer, start, end)
    is_live = chart.is_live[layer, start, end]
    for symbol in range(len(is_live)):
        if is_live[symbol]:
            posterior = 0.0
            for a in _subcategories(rules, symbol):
                posterior += cell.inside[a] * cell.outside[a]
            is_live[symbol] = posterior >= chart.threshold
            if is_live[symbol]:
                chart.posteriors[layer, start, end, symbol] = posterior


@kernel
def _add_edge(edges: _Edges, start: int, split: int, end: int, rule: Array, posterior: float) -> None:
    """Note a rule's use over a span, if there is room."""
    count = edges.found[0]
    if count < len(edges.rows):
        for column, value in enumerate((start, split, end, rule[_PARENT], rule[_LEFT], rule[_RIGHT])):
            edges.rows[count, column] = value
        edges.posteriors[count] = posterior
        edges.found[0] += 1
