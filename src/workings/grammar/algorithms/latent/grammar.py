"""Parsing coarse to fine, for the tree whose rules have the highest product of posteriors (Petrov and Klein, 2007)."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.jobs import Workers
from workings.core.stored import Stored
from workings.grammar.algorithms.latent import training
from workings.grammar.algorithms.latent.chart import ABOVE, BELOW, Pass, Posteriors, posteriors
from workings.grammar.algorithms.latent.lexicon import Lexicon
from workings.grammar.algorithms.latent.refinement import NOTHING, Refinement
from workings.grammar.algorithms.latent.training import Stage, Treebank
from workings.grammar.forest import Derivation, Edge, Node
from workings.grammar.pcfg import scaled, unscaled
from workings.grammar.rules import WORD
from workings.grammar.tree import Tree
from workings.tagger.algorithms.emissions import MOST_USES, Emissions

_LEAST, _LEAST_FINAL = 3e-5, 1e-4
_MOST_SUBCATEGORIES, _LEAST_WEIGHT, _MOST_WEIGHT = 64, 1e-30, 1.01


@dataclass(frozen=True)
class Latent:
    """Each stage prunes the chart for the next."""

    names: Sequence[str]
    lexicon: Lexicon
    stages: Sequence[Stage]

    @classmethod
    def train(
        cls, trees: Sequence[Tree], cycles: int, seed: int, workers: Workers, advance: Callable[[float], None]
    ) -> "Latent":
        treebank = Treebank.of(trees)
        stages = list(training.train(treebank, cycles, seed, workers, advance))
        return cls(treebank.names, treebank.lexicon, [stages[n] for n in sorted({0, cycles // 2, cycles})])

    @property
    def subcategories(self) -> int:
        return int(self.stages[-1].refinement.sizes.sum()) - 1

    def forest(self, words: Sequence[str]) -> "PosteriorChart":
        likelihoods, scales = scaled(self._emissions.likelihoods(words))
        places, tags = np.nonzero(likelihoods)
        rows = [self.lexicon.row(words[place], tag) for place, tag in zip(places.tolist(), tags.tolist(), strict=True)]
        allowed = np.ones((2, len(words), len(words) + 1, len(self.names)), np.bool_)
        for stage, (rules, odds) in zip(self.stages, self._passes, strict=True):
            lexical, is_last = np.zeros((*likelihoods.shape, odds.shape[1])), stage is self.stages[-1]
            lexical[places, tags] = odds[rows] * likelihoods[places, tags, None]
            least = _LEAST_FINAL if is_last else _LEAST
            found = posteriors(rules, lexical[:, stage.refinement.exists], allowed, least, with_edges=is_last)
            allowed = found.symbols > 0
        return PosteriorChart(self, words, lexical, scales, found)

    def expand(self, symbol: Any, random: Random) -> Sequence[Any]:
        """Draw the children of a symbol and its subcategory; with none, the start."""
        if symbol is None:
            return [(0, 0)]
        (refinement, word_counts), (number, sub) = self.stages[-1], symbol
        if self._is_tag[number]:
            entries = np.flatnonzero(self.lexicon.tags == number)
            return [WORD + self.lexicon.words[random.choices(entries, word_counts[entries, sub] + 1e-12)[0]]]
        rows = np.flatnonzero(refinement.rows.parent == number)
        [row] = random.choices(rows, refinement.weights[rows, sub].tolist())
        _, left, right = refinement.rules[refinement.rows.rule[row]]
        return [(left, refinement.rows.left[row]), (right, refinement.rows.right[row])][: 1 + (right != NOTHING)]

    def weights(self, parent: int, left: int, right: int) -> Array:
        """Of a rule at the last stage, by the subcategories of its left child, right child and parent."""
        refinement, rule = self.stages[-1].refinement, self._rule_numbers[parent, left, right]
        rows = refinement.weights[refinement.firsts[rule] : refinement.firsts[rule + 1], : refinement.sizes[parent]]
        return rows.reshape(refinement.sizes[left], refinement.sizes[right], -1)

    def pack(self) -> Stored:
        arrays = {"rules": self.stages[0].refinement.rules, "tags": self.lexicon.tags, "uses": self.lexicon.uses}
        stored = Stored({"stages": len(self.stages)}, arrays)
        stored.add_rows("names", list(self.names)).add_rows("words", list(self.lexicon.words))
        for number, (refinement, word_counts) in enumerate(self.stages):
            stage = {
                "sizes": refinement.sizes,
                "weights": refinement.weights[refinement.exists[refinement.rows.parent]],
                "word_counts": word_counts[refinement.exists[self.lexicon.tags]],
            }
            stored.add(f"stage{number}", Stored({}, stage))
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "Latent":
        names, words = stored.rows("names", str), stored.rows("words", str)
        rules = stored.indices("rules", np.int32, [None, 3], below=len(names))
        tags = stored.indices("tags", np.integer, [len(words)], below=len(names), lowest=NOTHING + 1)
        lexicon = Lexicon(words, tags, stored.numbers("uses", np.integer, [len(words)], 1, MOST_USES), len(names))
        parents, lefts, rights = rules.T
        used, defined = {0, *lefts.tolist(), *rights[rights != NOTHING].tolist()}, {*parents.tolist(), *tags.tolist()}
        stored.require(
            words and used <= defined and NOTHING not in defined, "rules", "has a symbol that is never defined"
        )
        numbers = range(stored.number("stages", int, 1))
        return cls(names, lexicon, [_unpack_stage(stored.part(f"stage{n}"), rules, lexicon) for n in numbers])

    @cached_property
    def _is_tag(self) -> Array:
        return np.bincount(self.lexicon.tags, minlength=len(self.names)) > 0

    @cached_property
    def _emissions(self) -> Emissions:
        counts = zip(self.lexicon.words, self.lexicon.tags.tolist(), self.lexicon.uses.tolist(), strict=True)
        return Emissions(list(counts), len(self.names))

    @cached_property
    def _passes(self) -> list[tuple[Pass, Array]]:
        return [(Pass.of(refinement, self._is_tag), self.lexicon.odds(counts)) for refinement, counts in self.stages]

    @cached_property
    def _rule_numbers(self) -> dict[tuple[int, ...], int]:
        return {tuple(rule): number for number, rule in enumerate(self.stages[0].refinement.rules.tolist())}


def _unpack_stage(stored: Stored, rules: Array, lexicon: Lexicon) -> Stage:
    sizes = stored.numbers("sizes", np.int64, [lexicon.symbols], 1, _MOST_SUBCATEGORIES)
    stored.require(sizes[0] == sizes[NOTHING] == 1, "sizes", "splits a symbol that is never split")
    weights = stored.numbers("weights", np.floating, [sizes[rules].prod(axis=1).sum()], _LEAST_WEIGHT, _MOST_WEIGHT)
    counts = stored.numbers("word_counts", np.floating, [sizes[lexicon.tags].sum()], 0, MOST_USES)
    refinement = Refinement.blank(rules, sizes)
    refinement.weights[refinement.exists[refinement.rows.parent]] = weights
    word_counts = np.zeros((len(lexicon.words), refinement.weights.shape[1]), np.float32)
    word_counts[refinement.exists[lexicon.tags]] = counts
    return Stage(refinement, word_counts)


class PosteriorChart:
    """A Forest whose weights are posteriors. A node under a unary rule has a negative symbol, ~symbol."""

    def __init__(self, grammar: Latent, words: Sequence[str], lexical: Array, scales: Array, found: Posteriors) -> None:
        self.words, self.root, self.inside = words, Node(0, len(words), 0), unscaled(found.total, scales)
        self._grammar = grammar
        self._lexical = lexical
        self.scales = scales
        self._posteriors = found.symbols
        self._edges, best = defaultdict[Node, list[Edge]](list), defaultdict[Node, float](float)

        def add(node: Node, weight: float, children: tuple[Node, ...], *, is_unary: bool = False) -> None:
            if score := weight * math.prod([best[child] for child in children]):
                for layer in (node,) if is_unary else (node, node._replace(symbol=~node.symbol)):
                    self._edges[layer].append(Edge(score, weight, children))
                    best[layer] = max(best[layer], score)

        places = range(len(words)), range(1, len(words) + 1)
        for place, tag in np.argwhere(tags := found.symbols[BELOW][places]).tolist():
            add(Node(place, place + 1, tag), float(tags[place, tag]), ())
        narrowest_first = zip(found.edges[::-1].tolist(), found.edge_posteriors[::-1].tolist(), strict=True)
        for (start, split, end, parent, left, right), posterior in narrowest_first:
            if right == NOTHING:
                add(Node(start, end, parent), posterior, (Node(start, end, ~left),), is_unary=True)
            else:
                add(Node(start, end, parent), posterior, (Node(start, split, left), Node(split, end, right)))

    def name(self, symbol: int) -> str:
        return self._grammar.names[max(symbol, ~symbol)]

    def cell(self, start: int, end: int) -> list[tuple[Node, Any]]:
        by_symbol = np.maximum(self._posteriors[ABOVE, start, end], self._posteriors[BELOW, start, end])
        nodes = (Node(start, end, symbol) for symbol in np.argsort(-by_symbol, kind="stable").tolist())
        return [(node, float(by_symbol[node.symbol])) for node in nodes if self.edges(node)]

    def edges(self, node: Node) -> Sequence[Edge]:
        return sorted(self._edges.get(node, ()), key=lambda edge: -edge.score)

    def probability(self, derivation: Derivation) -> tuple[Any, float]:
        """Summed over the subcategories."""
        return unscaled(float(self.insides(derivation)[self.root][0]), self.scales)

    def insides(self, derivation: Derivation) -> dict[Node, Array]:
        """The probability of what is below each node of one tree, by its subcategory, and divided by the `scales`."""
        sizes, found = self._grammar.stages[-1].refinement.sizes, dict[Node, Array]()
        for node, edge in reversed(derivation):
            if edge.children:
                left, right = [*(found[child] for child in edge.children), np.ones(1)][:2]
                found[node] = left @ (right @ self.weights(node, edge))
            else:
                tag = max(node.symbol, ~node.symbol)
                found[node] = self._lexical[node.start, tag, : sizes[tag]]
        return found

    def weights(self, node: Node, edge: Edge) -> Array:
        """Of the edge's rule, by the subcategories of its left child, right child and parent."""
        parent, *children = (max(part.symbol, ~part.symbol) for part in (node, *edge.children))
        return self._grammar.weights(parent, *[*children, NOTHING][:2])
