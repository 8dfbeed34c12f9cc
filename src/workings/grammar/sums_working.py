"""The working of the sum and of the number of all a sentence's trees: CKY with addition in place of max."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from workings.explain.expression import Expression, Operator, Symbol, over, sequence, total
from workings.explain.steps import Formula, Note, Omitted, Rule, Step
from workings.grammar.chart_working import RULES_AND_SPLITS
from workings.grammar.entries import COUNT, INSIDE, MOST_WAYS_OF_MANY, Entries, Lines, Measure
from workings.grammar.forest import Derivation, Forest, Node
from workings.grammar.pcfg import Chart, Pcfg

_MOST_WAYS_ADDED = 2000


class Total(NamedTuple):
    formula: Formula
    steps: list[Step]


def sum_of_trees(entries: Entries, best: Derivation) -> Total:
    chart = entries.search.pcfg.sums(entries.forest.words, "inside")
    found = _added_up(entries, INSIDE, chart, best, "P(sentence)")
    if found.formula.value == math.inf:
        found.steps.append(
            Note("The sum has no end: a unary cycle has probability 1, and yet there is a way out of it.")
        )
    return found


def number_of_trees(entries: Entries, best: Derivation) -> Total:
    pcfg = entries.search.pcfg
    chart = pcfg.sums(entries.forest.words, "count")
    if chart.score(chart.root) == math.inf and (found := _endless_entry(pcfg, entries.forest, chart)):
        node, cycle = found
        symbols = [entries.symbol(node._replace(symbol=symbol)) for symbol in cycle]
        parses = Formula("parses", _rounds(sequence(symbols)), chart.score(chart.root))
        where = f"Over {node.start}–{node.end}, a tree can go round the unary cycle {' → '.join(symbols)}"
        return Total(parses, [Note(f"{where} any number of times."), parses])
    return _added_up(entries, COUNT, chart, best, "parses")


def in_some_tree(forest: Forest) -> set[Node]:
    reached, pending = {forest.root}, [forest.root]
    while pending:
        children = {child for edge in forest.edges(pending.pop()) for child in edge.children} - reached
        reached |= children
        pending += children
    return reached


def _added_up(entries: Entries, measure: Measure, chart: Chart, best: Derivation, name: str) -> Total:
    forest = entries.forest
    if not forest.edges(forest.root):
        nothing = Formula(name, total([]), chart.score(chart.root))
        return Total(nothing, [nothing])
    nodes, scope = {node for node, _ in best}, "the best tree"
    if entries.is_small:
        nodes, scope = in_some_tree(forest), ""
    elif sum(len(forest.edges(node)) for node in nodes) > _MOST_WAYS_ADDED:
        nodes, scope = {forest.root}, "the top entry"
    lines = Lines(entries, measure, partial(_as_count, chart) if measure is COUNT else chart.score, nodes)
    drawn: list[Step] = []
    if scope:
        lumped = f"After {MOST_WAYS_OF_MANY} ways, one term stands for all the others."
        drawn.append(Note(f"The chart is large, so only the lines of {scope} are written out. {lumped}"))
    unseen: list[Step] = []
    for node in lines.nodes:
        edges = forest.edges(node)
        terms: list[Expression] = [lines.term(node, edge) for edge in edges]
        if not entries.is_small and len(terms) > MOST_WAYS_OF_MANY + 1:
            rest = Formula(f"the other ways of {entries.name(measure.name, node)}", total(terms[MOST_WAYS_OF_MANY:]))
            terms[MOST_WAYS_OF_MANY:] = [rest]
            unseen.append(rest)
        (drawn if any(edge.children for edge in edges) else unseen).append(lines.line(node, terms))
    top = Formula(name, lines.figure(forest.root))
    return Total(top, [recurrence(measure), *drawn, top, Omitted("", unseen)])


def _as_count(counts: Chart, node: Node) -> int | float:
    """A large grammar counts in floats, which are exact up to 2^53."""
    count = counts.score(node)
    return int(count) if count < 2**53 else count


def recurrence(measure: Measure) -> Rule:
    children: list[Expression] = [Symbol(f"{measure.name}(B, i, k)"), Symbol(f"{measure.name}(C, k, j)")]
    term = measure.term(Symbol("P(A → B C)") if measure is INSIDE else None, children)
    where = "and likewise for unary rules" if measure is INSIDE else "or 1 for a word"
    return Rule(f"{measure.name}(A, i, j)", over("sum", RULES_AND_SPLITS, term), where)


def _times_round(symbols: Sequence[str]) -> float:
    """How many times a tree can follow this chain of unary rules."""
    return math.inf if symbols[0] == symbols[-1] else 1


_rounds = Operator("times round", _times_round)


def _endless_entry(pcfg: Pcfg, forest: Forest, counts: Chart) -> tuple[Node, list[int]] | None:
    """One of some tree that lies on a unary cycle, with that cycle. There is none if the count merely overflowed."""
    node: Node | None = forest.root
    while node:
        if cycle := _cycle_through(pcfg, node.symbol):
            return node, cycle
        children = (child for edge in forest.edges(node) for child in edge.children)
        node = next((child for child in children if counts.score(child) == math.inf), None)
    return None


def _cycle_through(pcfg: Pcfg, symbol: int) -> list[int]:
    """The shortest, from the symbol and back to it."""
    chains, reached = [[symbol]], set()
    for chain in chains:
        for child, *_ in pcfg.unary_by_parent.get(chain[-1], ()):
            if child == symbol:
                return [*chain, child]
            if child not in reached:
                reached.add(child)
                chains.append([*chain, child])
    return []
