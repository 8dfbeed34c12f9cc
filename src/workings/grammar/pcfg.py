"""A grammar of plain symbols, written or counted, made ready for CKY."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.exact import log10
from workings.grammar.algorithms.cky import Binary, Tables, fill_chart
from workings.grammar.forest import Derivation, Edge, Node
from workings.grammar.rules import WORD, Rule, shown
from workings.tagger.algorithms.emissions import Emissions
from workings.treebank.spelling import plain_spelling

_MOST_EXACT_STEPS, _MOST_EXACT_RULES = 3_000_000, 2000
_HEADROOM = 16.0  # each word's weights are scaled to this, so that long sentences stay within a float's range
_ALMOST_ONE = 1 - 1e-9
_USUALLY_READ = 2  # of a node's edges


class Pcfg:
    """A long rule is built from the left, through symbols for the starts of its children. Those are `hidden`.

    `guesser` has the weights of words that no rule has, for the symbols in `tags`.
    """

    def __init__(
        self, start: str, rules: Sequence[Rule], guesser: Emissions | None = None, tags: Sequence[str] = ()
    ) -> None:
        self.start, self.rules, self.guesser = start, rules, guesser
        self.is_weighted = rules[0].probability is not None
        parents = [start, *(rule.parent for rule in rules)]
        used = [child for rule in rules for child in rule.children if not child.startswith(WORD)]  # some have no rule
        self.numbers = {name: n for n, name in enumerate(dict.fromkeys(parents + used))}
        self.visible, self.tags = len(self.numbers), [self.numbers[tag] for tag in tags]
        self.binary, self.unary = list[Binary](), dict[tuple[int, int], Any]()
        self._stands_for: dict[int, tuple[str, ...]] = {}
        self.lexicon = defaultdict[str, dict[int, Any]](dict)
        for rule in rules:
            # Without probabilities, a tree of fewer rules is better.
            weight = Fraction(1, 2) if rule.probability is None else rule.probability
            if weight:
                self._add(self.numbers[rule.parent], rule.children, weight)
        self.names, self._spellings = list(self.numbers), {plain_spelling(word): word for word in self.lexicon}
        self._tables: dict[tuple[str, bool], Tables] = {}

    @property
    def hidden(self) -> dict[str, Sequence[str]]:
        return dict.fromkeys(self.names[self.visible :], ())

    def can_be_exact(self, words: Sequence[str]) -> bool:
        steps = len(words) ** 3 * (len(self.binary) + 1) / 6
        is_small = len(self.rules) <= _MOST_EXACT_RULES and steps <= _MOST_EXACT_STEPS
        return is_small and not (self.guesser and self.uncovered(words))

    def uncovered(self, words: Sequence[str]) -> list[str]:
        return [word for word in words if not self._entries(word)]

    def forest(self, words: Sequence[str], *, exact: bool = False, guessing: bool = False) -> "Chart":
        """With `guessing`, known words too can take any likely tag."""
        lexical, scales = self._lexical(words, "best", exact, guessing)
        return Chart(self, words, lexical, scales, fill_chart(self._tables_for("best", exact), lexical), guessing)

    def sums(self, words: Sequence[str], kind: str) -> "Chart":
        """The chart of `inside` probabilities or of the `count` of parses, exact where that is cheap."""
        exact = self.can_be_exact(words)
        lexical, scales = self._lexical(words, kind, exact, False)
        return Chart(self, words, lexical, scales, fill_chart(self._tables_for(kind, exact), lexical))

    def total(self, words: Sequence[str], kind: str) -> tuple[Any, float]:
        """The top of that chart, and its log10."""
        chart = self.sums(words, kind)
        return chart.score(chart.root), chart.log10_score(chart.root)

    def as_written(self, symbols: Iterable[int]) -> tuple[str, ...]:
        """The children of the rule that has these in the chart, where some may be hidden."""
        return tuple(child for symbol in symbols for child in self._stands_for.get(symbol, (self.names[symbol],)))

    def spelling(self, word: str) -> str:
        """As the rules have it."""
        return word if word in self.lexicon else self._spellings.get(plain_spelling(word), word)

    def expand(self, symbol: Any, random: Random) -> Sequence[Any]:
        """Draw a rule's children; with no symbol, the start. A symbol without a rule has none."""
        if symbol is None:
            return [self.start]
        children, weights = self._choices[symbol]
        return random.choices(children, cum_weights=weights)[0] if children else ()

    @cached_property
    def by_parent(self) -> dict[int, tuple[Array, Array, Array, Array]]:
        """The left and right children of each symbol's binary rules, and their weights as floats and as given."""
        groups = defaultdict(list)
        for parent, *rest in self.binary:
            groups[parent].append(rest)
        arrays = {}
        for parent, rules in groups.items():
            lefts, rights, weights = zip(*rules, strict=True)
            arrays[parent] = np.array(lefts), np.array(rights), np.array(weights, float), np.array(weights, object)
        return arrays

    @cached_property
    def unary_by_parent(self) -> dict[int, list[tuple[int, Fraction, float]]]:
        """Rules of probability 1 come last. They can form a cycle, whose way out must win the tie."""
        groups = defaultdict(list)
        for (parent, child), weight in sorted(self.unary.items(), key=lambda rule: rule[1] == 1):
            groups[parent].append((child, weight, float(weight)))
        return dict(groups)

    @cached_property
    def _choices(self) -> dict[str, tuple[list[tuple[str, ...]], list[float]]]:
        choices = defaultdict[str, tuple[list[tuple[str, ...]], list[float]]](lambda: ([], []))
        for parent, children, probability in self.rules:
            options, sums = choices[parent]
            options.append(children)
            sums.append(sum(sums[-1:]) + float(1 if probability is None else probability))
        return choices

    def _entries(self, word: str) -> dict[int, Any]:
        return self.lexicon.get(self.spelling(word), {})

    def _add(self, parent: int, children: tuple[str, ...], weight: Any) -> None:
        if len(children) == 1 and children[0].startswith(WORD):
            self.lexicon[children[0][1:]][parent] = weight
        elif len(children) == 1:
            self.unary[parent, self.numbers[children[0]]] = weight
        else:
            left = self._number(children[:1])
            for end in range(2, len(children)):
                left = self._number(children[:end], left)
            self.binary.append(Binary(parent, left, self._number(children[-1:]), weight))

    def _number(self, children: tuple[str, ...], left: int = 0) -> int:
        name = children[0] if len(children) == 1 else f"⟨{' '.join(map(shown, children))}⟩"
        if name not in self.numbers:
            number = self.numbers[name] = len(self.numbers)
            self._stands_for[number] = children
            if len(children) == 1:
                self._add(number, children, Fraction(1))
            else:
                self.binary.append(Binary(number, left, self._number(children[-1:]), Fraction(1)))
        return self.numbers[name]

    def _tables_for(self, kind: str, exact: bool) -> Tables:
        if (kind, exact) not in self._tables:
            binary = [rule._replace(weight=_weight(rule.weight, kind, exact)) for rule in self.binary]
            unary = {pair: _weight(weight, kind, exact) for pair, weight in self.unary.items()}
            self._tables[kind, exact] = Tables.of(binary, unary, kind != "best", object if exact else float)
        return self._tables[kind, exact]

    def _lexical(self, words: Sequence[str], kind: str, exact: bool, guessing: bool) -> tuple[Array, Array]:
        lexical = np.zeros((len(words), len(self.names)), object if exact else float)
        for place, word in enumerate(words):
            for symbol, weight in self._entries(word).items():
                lexical[place, symbol] = _weight(weight, kind, exact)
        if self.guesser and len(new := np.flatnonzero(~lexical.any(axis=1) | guessing)):
            guesses = self.guesser.likelihoods([words[place] for place in new.tolist()])
            lexical[new[:, None], self.tags] = guesses > 0 if kind == "count" else guesses
        if exact or kind == "count":
            return lexical, np.ones(len(words), int)
        return scaled(lexical)


class Chart:
    """The score of each symbol over each span. If those are the best scores, and not sums, it is a Forest."""

    def __init__(
        self, grammar: Pcfg, words: Sequence[str], lexical: Array, scales: Array, best: Array, is_guessing: bool = False
    ) -> None:
        self.words, self.root, self.is_guessing = words, Node(0, len(words), 0), is_guessing
        self._grammar, self._lexical, self._scales, self._best = grammar, lexical, scales, best
        self._edges: dict[Node, Sequence[Edge]] = {}

    def name(self, symbol: int) -> str:
        return self._grammar.names[symbol]

    def cell(self, start: int, end: int) -> list[tuple[Node, Any]]:
        scores = self._best[start, end]
        symbols = sorted(np.flatnonzero(scores).tolist(), key=lambda symbol: -scores[symbol])
        return [(Node(start, end, symbol), unscaled(scores[symbol], self._scales[start:end])[0]) for symbol in symbols]

    def score(self, node: Node) -> Any:
        score = self._best[node]
        if self._best.dtype == object:
            return score
        return math.prod(self._scales[node.start : node.end].tolist(), start=float(score))

    def log10_score(self, node: Node) -> float:
        return unscaled(self._best[node], self._scales[node.start : node.end])[1]

    def nodes(self) -> list[Node]:
        """All that can be built."""
        return [Node(*place) for place in np.argwhere(self._best).tolist()]

    def count_nodes(self) -> int:
        return int(np.count_nonzero(self._best))

    def edges(self, node: Node) -> Sequence[Edge]:
        if node not in self._edges:
            self._edges[node] = _RankedEdges(node, self._binary_edges(*node), self._other_edges(*node))
        return self._edges[node]

    def probability(self, derivation: Derivation) -> tuple[Any, float]:
        return math.prod(edge.weight for _, edge in derivation), sum(log10(edge.weight) for _, edge in derivation)

    def _binary_edges(self, start: int, end: int, symbol: int) -> "_BinaryEdges":
        if end == start + 1 or symbol not in self._grammar.by_parent:
            return _BinaryEdges(*np.zeros((len(_BinaryEdges._fields), 0), self._best.dtype))
        lefts, rights, floats, fractions = self._grammar.by_parent[symbol]
        weights = fractions if self._best.dtype == object else floats
        left_cells, right_cells = self._best[start, start + 1 : end], self._best[start + 1 : end, end]
        scores = weights * left_cells[:, lefts] * right_cells[:, rights]
        splits, rules = np.nonzero(scores != 0)
        return _BinaryEdges(scores[splits, rules], weights[rules], splits + start + 1, lefts[rules], rights[rules])

    def _other_edges(self, start: int, end: int, symbol: int) -> list[Edge]:
        """That to the word, and then the unary ones."""
        is_exact, found = self._best.dtype == object, []
        if end == start + 1:
            score = self._lexical[start, symbol]
            found.append(Edge(score, score if is_exact else float(score * self._scales[start]), ()))
        for child, fraction, rounded in self._grammar.unary_by_parent.get(symbol, ()):
            weight = fraction if is_exact else rounded
            ranked = weight if is_exact else min(weight, _ALMOST_ONE)  # or rounding could break that tie
            found.append(Edge(ranked * self._best[start, end, child], weight, (Node(start, end, child),)))
        return [edge for edge in found if edge.score]


class _BinaryEdges(NamedTuple):
    """Those of one node, with an array for each field."""

    scores: Array
    weights: Array
    splits: Array
    lefts: Array
    rights: Array


class _RankedEdges(Sequence[Edge]):
    """The best first, and among equals the binary ones. A node can have thousands, of which a parse looks at two."""

    def __init__(self, node: Node, binary: _BinaryEdges, others: Sequence[Edge]) -> None:
        self._node, self._binary, self._others = node, binary, others
        self._scores = np.append(binary.scores, np.array([edge.score for edge in others], binary.scores.dtype))
        self._order = self._best_places(_USUALLY_READ)

    def __len__(self) -> int:
        return len(self._scores)

    def __getitem__(self, rank: Any) -> Any:
        wanted = range(len(self))[rank]
        if isinstance(wanted, range):
            return [self[each] for each in wanted]
        if wanted >= len(self._order):
            self._order = self._best_places(len(self))
        place = self._order[wanted]
        if place >= len(self._binary.scores):
            return self._others[place - len(self._binary.scores)]
        score, weight, split, left, right = (column.item(place) for column in self._binary)
        return Edge(score, weight, (Node(self._node.start, split, left), Node(split, self._node.end, right)))

    def _best_places(self, count: int) -> list[int]:
        """At least so many, in order."""
        places = np.arange(len(self))
        if count < len(self):
            places = places[self._scores >= np.partition(self._scores, -count)[-count]]
        return places[np.argsort(-self._scores[places], kind="stable")].tolist()


def scaled(lexical: Array) -> tuple[Array, Array]:
    """The weights of each word, and what they were divided by."""
    scales = np.where(lexical.any(axis=1), lexical.max(axis=1), 1) / _HEADROOM
    return lexical / scales[:, None], scales


def unscaled(score: Any, scales: Array) -> tuple[Any, float]:
    """And its log10."""
    if not score or isinstance(score, Fraction):
        return score, log10(score)
    exponent = log10(score) + float(np.log10(scales).sum())
    return score if scales.dtype == int else 10**exponent, exponent


def _weight(weight: Fraction, kind: str, exact: bool) -> Any:
    if kind == "count":
        return 1
    return weight if exact else float(weight)
