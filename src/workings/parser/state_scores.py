"""The scores of a state's transitions and labels: the weights of its features, and any network's terms."""

import numpy as np

from workings.algorithms.features import cell_of, sum_rows
from workings.algorithms.structured_perceptron import Items
from workings.core.arrays import Array
from workings.core.kernel import kernel
from workings.core.machine import LANES, in_all_lanes, lanes, multiply_add, prefetch, set_lanes, signed, unsigned
from workings.parser.algorithms.transition_systems import (
    DEPTH,
    FRONT,
    LEFT_ARC,
    RIGHT_ARC,
    SHIFT,
    TRANSITIONS,
    WORD,
    arc_of,
    is_legal,
)
from workings.parser.network.terms import NetworkScores, find_label_terms, head_term, word_zero
from workings.parser.shared_sums import WHOLE, Sums, find_entry, find_keys, start_step
from workings.parser.state_features import ScoredState, Scorer, read_values


@kernel
def score_state(scorer: Scorer, items: Items, sentence: int, states: Array, at: int, scored: ScoredState) -> None:
    """Score one state, and note all of the result in `scored`."""
    score_states(scorer, items, sentence, states, (at, at + 1), scored)
    recall(scored, signed(0))
    entry = scored.sums.entries[0, WHOLE]
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        for label in range(scorer.labels):
            scored.label_scores[transition, label] = scored.sums.label_scores[entry, transition - LEFT_ARC, label]


@kernel
def recall(scored: ScoredState, rank: int) -> None:
    """Note in `scored` what a search needs of that one of the states that were last scored.

    That is each transition's own score, or −∞ if it is not legal; and each arc's best label, whose score adds to it.
    """
    sums = scored.sums
    entry = sums.entries[unsigned(rank), WHOLE]
    scored.scores[SHIFT] = sums.scores[entry, SHIFT]
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        label = sums.best_labels[entry, transition]
        scored.scores[transition] = sums.scores[entry, transition]
        scored.best_labels[transition] = label
        scored.label_scores[transition, label] = sums.label_scores[entry, transition - LEFT_ARC, label]


@kernel
def score_states(
    scorer: Scorer, items: Items, sentence: int, states: Array, rows: tuple[int, int], scored: ScoredState
) -> None:
    """Score the states from one row up to another. The weights of all are fetched before any is read."""
    sums = scored.sums
    first, end = rows
    start_step(sums, end - first)
    for rank in range(end - first):
        find_keys(states, first + rank, sums)
        if find_entry(sums, WHOLE, rank):
            read_values(items, sentence, states, first + rank, scored.words, sums.values[rank])
            for group in range(WHOLE):
                find_entry(sums, group, rank)

    listed = signed(0)
    for group in range(WHOLE + 1):
        for new in range(sums.new_counts[group]):
            listed = _list_cells(scorer, group, sums.values[sums.new_ranks[group, new]], sums.cells, listed)
    listed = signed(0)
    for group in range(WHOLE + 1):
        for new in range(sums.new_counts[group]):
            listed = _add_up(scorer, group, sums, sums.entries[sums.new_ranks[group, new], group], listed)

    for new in range(sums.new_counts[WHOLE]):
        _finish(scorer, items, sentence, states, first, signed(sums.new_ranks[WHOLE, new]), scored)


@kernel
def _finish(
    scorer: Scorer, items: Items, sentence: int, states: Array, first: int, rank: int, scored: ScoredState
) -> None:
    """Complete the entry of the whole state in row first + rank."""
    sums = scored.sums
    entry = sums.entries[rank, WHOLE]
    _add_other_groups(sums, sums.entries[rank])
    for transition in range(len(TRANSITIONS)):
        if not is_legal(states[first + rank], transition, items.lengths[sentence], scorer.is_hybrid):
            sums.scores[entry, transition] = -np.inf
    _add_network_terms(scorer.network, scorer, items, sentence, states, (first + rank, entry), scored)
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        label_scores = sums.label_scores[entry, transition - LEFT_ARC]
        sums.best_labels[entry, transition] = _best_label(label_scores, scorer.labels)


@kernel
def _list_cells(scorer: Scorer, group: int, values: Array, cells: Array, count: int) -> int:
    """Add the cells of a group's features to the list, and start their weights on their way into the cache."""
    features, bounds = scorer.groups
    table = scorer.weights.values
    run = group * len(TRANSITIONS)
    last_lane = scorer.labels - 1 | LANES - 1
    first = count
    for f in range(unsigned(bounds[run]), unsigned(bounds[run + LEFT_ARC])):
        cells[unsigned(count)] = cell_of(features, f, values, 0, 0, table)
        count += 1
    for at in range(unsigned(first), unsigned(count)):  # in a loop of their own, more of the waits overlap
        prefetch(table, cells[at])
        prefetch(table, cells[at] + RIGHT_ARC)
    for f in range(unsigned(bounds[run + LEFT_ARC]), unsigned(bounds[run + len(TRANSITIONS)])):
        cell = cell_of(features, f, values, 0, 0, table)
        for label in range(0, scorer.labels, LANES):
            prefetch(table, cell + label)
        prefetch(table, cell + last_lane)
        cells[unsigned(count)] = cell
        count += 1
    return count


@kernel
def _add_up(scorer: Scorer, group: int, sums: Sums, entry: int, first: int) -> int:
    """Fill an entry from its group's cells, which are listed from `first` on. Gives where they end."""
    bounds = scorer.groups.bounds
    table = scorer.weights.values
    run = group * len(TRANSITIONS)
    end = first + bounds[run + LEFT_ARC] - bounds[run]
    shift = left_arc = right_arc = 0.0
    for at in range(unsigned(first), unsigned(end)):  # a feature's three weights lie side by side
        cell = unsigned(sums.cells[at])
        shift += table[cell]
        left_arc += table[cell + unsigned(LEFT_ARC)]
        right_arc += table[cell + unsigned(RIGHT_ARC)]
    sums.scores[entry, SHIFT] = shift
    sums.scores[entry, LEFT_ARC] = left_arc
    sums.scores[entry, RIGHT_ARC] = right_arc
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        first = end
        end += bounds[run + transition + 1] - bounds[run + transition]
        sum_rows(table, sums.cells[unsigned(first) : unsigned(end)], sums.label_scores[entry, transition - LEFT_ARC])
    return end


@kernel
def _add_other_groups(sums: Sums, entries: Array) -> None:
    """Add to the entry of a whole state those of its other groups."""
    whole = entries[WHOLE]
    for transition in range(len(TRANSITIONS)):
        score = sums.scores[whole, transition]
        for group in range(WHOLE):
            score += sums.scores[entries[group], transition]
        sums.scores[whole, transition] = score
    for arc in range(2):
        for label in range(0, sums.label_scores.shape[2], LANES):
            total = lanes(sums.label_scores[whole, arc], label)
            for group in range(WHOLE):
                own = lanes(sums.label_scores[entries[group], arc], label)
                total = multiply_add(in_all_lanes(1), own, total)
            set_lanes(sums.label_scores[whole, arc], label, total)


@kernel
def _add_network_terms(
    network: NetworkScores | None,
    scorer: Scorer,
    items: Items,
    sentence: int,
    states: Array,
    row_and_entry: tuple[int, int],
    scored: ScoredState,
) -> None:
    """Add the terms of each legal arc and of its labels. Where the argument is None, this compiles to nothing."""
    if network is None:
        return
    sums = scored.sums
    at, entry = row_and_entry
    before = word_zero(items, sentence)
    is_last = states[at, DEPTH] == 2 and states[at, FRONT + WORD] > items.lengths[sentence]
    for transition in range(LEFT_ARC, RIGHT_ARC + 1):
        if sums.scores[entry, transition] > -np.inf:
            arc = arc_of(states, at, transition, scorer.is_hybrid)
            head, dependent = before + arc.head, before + arc.dependent
            scored.head_terms[transition] = head_term(network, head, dependent)
            if is_last:  # its head is left as the root's child
                scored.head_terms[transition] += head_term(network, head, head)
            sums.scores[entry, transition] += scored.head_terms[transition]
            terms, scores = scored.label_terms[transition], sums.label_scores[entry, transition - LEFT_ARC]
            find_label_terms(network, head, dependent, scorer.labels, terms)
            for label in range(len(scores)):
                scores[label] += terms[label]


@kernel
def _best_label(scores: Array, labels: int) -> int:
    """The first with the highest score. Finding that score first needs no branch."""
    highest = scores[0]
    for label in range(1, labels):
        highest = scores[label] if scores[label] > highest else highest
    best = 0
    while scores[unsigned(best)] < highest:
        best += 1
    return best
