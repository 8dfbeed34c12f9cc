"""A chart's entries in a working: their names, the ways to build them, and each one's line."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from workings.explain.expression import (
    Expression,
    Given,
    Operator,
    Reference,
    least,
    log10,
    most,
    product,
    sequence,
    total,
)
from workings.explain.steps import Formula, Omitted, Step, premise
from workings.grammar.forest import Edge, Forest, Node
from workings.grammar.pcfg import Chart
from workings.grammar.rules import WORD, Rule, shown
from workings.grammar.search import Search

_MOST_IN_A_SMALL_CHART = 150
MOST_WAYS_OF_MANY = 4


class Way(str):
    """A rule at a split, such as `VP → V NP at 2`. In a tree, it puts `labels` over a word or over subtrees."""

    labels: Sequence[str]
    word: str
    subtrees: int


def relative_frequency(rule: Rule, count: int, parent_count: int) -> Formula:
    return Formula(f"P({rule._replace(probability=None)})", Given(count) / Given(parent_count), rule.probability)


def counted_rules(search: Search) -> tuple[Formula, list[Step]]:
    """All the rules of a grammar that was counted, as they are written; and the steps that give them."""
    rules, counts, totals = search.pcfg.rules, search.rule_counts, parent_counts(search)
    shares = [relative_frequency(rule, counts[rule[:2]], totals[rule.parent]) for rule in rules]
    written = (_rule(rule.parent, rule.children, share) for rule, share in zip(rules, shares, strict=True))
    listed = Formula("rules", sequence(written), list(map(str, rules)))
    return listed, [*shares, Omitted("", [listed])]


def _written(parent: str, children: tuple[str, ...], probability: Fraction) -> str:
    return str(Rule(parent, children, Fraction(probability)))


_rule = Operator("rule", _written)


def parent_counts(search: Search) -> Counter[str]:
    totals = Counter[str]()
    for (parent, _), count in search.rule_counts.items():
        totals[parent] += count
    return totals


class Entries:
    """One sentence's chart. `weights` gathers the model's own numbers as lines refer to them."""

    def __init__(self, search: Search, forest: Forest) -> None:
        self.search, self.forest = search, forest
        self.weights: dict[Reference, Formula] = {}
        self.symbols: dict[str, None] = {}  # those that have been named, which the key explains
        self.is_small = isinstance(forest, Chart) and forest.count_nodes() <= _MOST_IN_A_SMALL_CHART

    def symbol(self, node: Node) -> str:
        name = self.forest.name(node.symbol)
        self.symbols.setdefault(name)
        return f"{shown(name)}°" if node.symbol < 0 else shown(name)

    def name(self, measure: str, node: Node) -> str:
        return f"{measure}({self.symbol(node)}, {node.start}, {node.end})"

    def way(self, node: Node, edge: Edge) -> Way:
        name, word = self.forest.name(node.symbol), self.forest.words[node.start]
        children = " ".join(map(self.symbol, edge.children)) or shown(WORD + word)
        way = Way(f"{self.symbol(node)} → {children}" + ("" if edge.split is None else f" at {edge.split}"))
        way.labels, way.word, way.subtrees = self.search.all_origins.get(name, (name,)), word, len(edge.children)
        return way

    def weight(self, node: Node, edge: Edge) -> Formula | None:
        """A hidden symbol's rule is part of another, and has no weight of its own."""
        if not isinstance(self.forest, Chart):
            formula = premise(f"posterior({self.way(node, edge)}, {node.start}, {node.end})", edge.weight)
        elif node.symbol >= self.search.pcfg.visible:
            return None
        else:
            formula = self._probability(node, edge)
        return self.noted(formula)

    def noted(self, weight: Formula) -> Formula:
        return self.weights.setdefault(weight.as_operand(), weight)

    def in_order(self, nodes: Iterable[Node]) -> list[Node]:
        """As they are filled: the narrowest spans first, and in a span each after the child of its best unary rule."""

        def unary_rules_below(node: Node) -> int:
            children = self.forest.edges(node)[0].children
            return 1 + unary_rules_below(children[0]) if len(children) == 1 else 0

        return sorted(nodes, key=lambda node: (node.end - node.start, node.start, unary_rules_below(node), node.symbol))

    def _probability(self, node: Node, edge: Edge) -> Formula:
        pcfg, word = self.search.pcfg, self.forest.words[node.start]
        children = pcfg.as_written(child.symbol for child in edge.children) or (WORD + pcfg.spelling(word),)
        rule = Rule(self.forest.name(node.symbol), children, None)
        if not edge.children and self._is_guessed(word):
            return premise(str(rule), edge.weight)
        if count := self.search.rule_counts.get((rule.parent, children)):
            return relative_frequency(rule._replace(probability=edge.weight), count, self._parent_counts[rule.parent])
        return premise(f"P({rule})", edge.weight)

    def _is_guessed(self, word: str) -> bool:
        is_guessing = isinstance(self.forest, Chart) and self.forest.is_guessing
        return is_guessing or bool(self.search.pcfg.uncovered([word]))

    @cached_property
    def _parent_counts(self) -> Counter[str]:
        return parent_counts(self.search)


@dataclass(frozen=True)
class Measure:
    """What a chart holds. `term` gives one way's figure, from its rule's weight and its children's figures."""

    name: str
    term: Callable[[Any, list[Expression]], Expression]
    combine: Callable[[Sequence[Expression]], Expression]


def _multiplied(weight: Formula | None, children: list[Expression]) -> Expression:
    return product([weight or 1, *children])


def _in_logs(weight: Formula | None, children: list[Expression]) -> Expression:
    return total([log10(weight) if weight else 0, *children])


BEST = Measure("best", _multiplied, lambda terms: most(*terms))
LOG_BEST = Measure("log10 best", _in_logs, lambda terms: most(*terms))
FEWEST_RULES = Measure("rules", lambda cost, children: total([cost, *children]), lambda terms: least(*terms))
INSIDE = Measure("inside", _multiplied, total)
COUNT = Measure("trees", _multiplied, total)


class Lines:
    """The lines of some entries. `value` gives what the model found, and an entry without a line is taken as given."""

    def __init__(self, entries: Entries, measure: Measure, value: Callable[[Node], Any], nodes: Iterable[Node]) -> None:
        self.entries, self.measure, self.value = entries, measure, value
        self.nodes = dict.fromkeys(entries.in_order(nodes))

    def figure(self, node: Node) -> Expression:
        """A reference by name, because in a unary cycle the lines refer to each other."""
        if node in self.nodes:
            return Reference(self.entries.name(self.measure.name, node), self.value(node))
        return Given(self.value(node))

    def term(self, node: Node, edge: Edge) -> Expression:
        weight: Any = None
        if self.measure is FEWEST_RULES:
            weight = int(node.symbol < self.entries.search.pcfg.visible)
        elif self.measure is not COUNT:
            weight = self.entries.weight(node, edge)
        return self.measure.term(weight, list(map(self.figure, edge.children)))

    def line(self, node: Node, terms: Sequence[Expression]) -> Formula:
        return Formula(self.entries.name(self.measure.name, node), self.measure.combine(terms), self.value(node))
