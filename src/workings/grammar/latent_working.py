"""What a latent grammar's working adds: a tree's probability over its subcategories, and what pruning left."""

from collections.abc import Sequence

from workings.explain.expression import Given, Operator, dot, log10, product, total
from workings.explain.steps import Formula, Omitted, Step, premise
from workings.grammar.algorithms.latent.grammar import PosteriorChart
from workings.grammar.entries import COUNT, Entries
from workings.grammar.forest import Derivation, Node
from workings.grammar.sums_working import in_some_tree, recurrence

Vector = Sequence[float]


def _sum_over_subcategories(
    weights: Sequence[Sequence[Vector]], left: Vector, right: Vector = (1,)
) -> tuple[float, ...]:
    """For each subcategory a of the parent, the sum over b and c of P(a → b c) × left[b] × right[c]."""
    pairs = [b * c for b in left for c in right]
    by_parent = zip(*(row for rows in weights for row in rows), strict=True)
    return tuple(sum(weight * pair for weight, pair in zip(column, pairs, strict=True)) for column in by_parent)


_over_subcategories = Operator("sum over subcategories", _sum_over_subcategories)


def log10_probability(
    entries: Entries, forest: PosteriorChart, derivation: Derivation, tree: str, value: float | None
) -> tuple[Formula, list[Step]]:
    """And the vectors that lead to it. Each word's weights were divided by a scale, which comes back at the end."""
    found, vectors = forest.insides(derivation), dict[Node, Formula]()
    for node, edge in reversed(derivation):
        name = entries.name(f"inside of {tree}", node)
        if edge.children:
            weights = Given(forest.weights(node, edge), "the rule's weights")
            expression = _over_subcategories(weights, *(vectors[child] for child in edge.children))
            vectors[node] = Formula(name, expression, found[node])
        else:
            vectors[node] = entries.noted(premise(name, found[node]))
    top = Formula(f"scaled P({tree})", dot(vectors[forest.root], (1,)))
    scale = Formula("log10 of the words' scales", total(map(log10, forest.scales.tolist())))
    calculated = [vector for vector in vectors.values() if vector.expression is not None]
    return Formula(f"log10 P({tree})", log10(top) + scale, value), [*calculated, top, scale]


def trees_left(entries: Entries) -> list[Step]:
    forest, counts = entries.forest, dict[Node, Formula]()
    # In a span, the nodes under a unary rule have the negative symbols, and so come first.
    for node in sorted(in_some_tree(forest), key=lambda node: (node.end - node.start, node.symbol)):
        ways = (product(counts[child] for child in edge.children) for edge in forest.edges(node))
        counts[node] = Formula(entries.name(COUNT.name, node), total(ways))
    top = counts.pop(forest.root)
    return [recurrence(COUNT), top, Formula("trees searched, after pruning", top), Omitted("", list(counts.values()))]
