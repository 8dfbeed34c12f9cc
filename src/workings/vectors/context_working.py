"""The working of the words that a model expects around others."""

import math
from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, Operator, Symbol, dot, exp, over, product, sigmoid, total
from workings.explain.steps import Cell, Formula, Key, Note, Rule, Section, Step, Table, premise
from workings.explain.values import Quoted, quote, show
from workings.explain.working import Working
from workings.vectors import queries
from workings.vectors.algorithms.hierarchical_softmax import huffman_paths
from workings.vectors.algorithms.sampling import NOISE_POWER
from workings.vectors.space import Space
from workings.vectors.vector_formulas import SHOWN, input_vector, names

_LARGEST_EXPONENT = 300  # of e, well within a float
_sum = Operator("Σ", sum)

Explained = tuple[list[Formula], list[Step]]  # each shown context's probability, and the steps


def contexts(space: Space, objective: str | None, rows: Sequence[int], base: float) -> Working:
    found = queries.context_probabilities(space, objective, rows, base)
    best = queries.best_rows(found, SHOWN)
    words = space.columns or space.words
    shown = {row: Quoted(words[row]) for row in best}
    if space.cooccurrences is not None:
        chances, steps = _by_counts(space.cooccurrences[list(rows)].sum(axis=0), shown, found)
    elif objective == "hierarchical-softmax" and space.counts is not None:
        chances, steps = _by_paths(space, rows, shown, found, base)
    else:
        counts = None if objective == "softmax" else space.counts
        chances, steps = _by_softmax(space, rows, shown, found, base, counts)
    given = quote(" ".join(names(space, rows)))
    answer = f"The likeliest word near {given} is {quote(shown[best[0]])}, with probability {show(chances[0].value)}."
    return Working(
        f"The words around {given}",
        {words[row]: found[row] for row in best},
        steps,
        answer=answer if found.any() else f"Nothing was counted near {given}.",
        conclusion={words[row]: chance for row, chance in zip(best, chances, strict=True)},
    )


def _by_counts(counts: Array, shown: dict[int, Quoted], found: Array) -> Explained:
    if not (counts % 1).any():  # those that are weighted by distance need not be whole
        counts = counts.astype(np.int64)
    weights = [premise(f"count({show(word)})", counts[row]) for row, word in shown.items()]
    cells: list[list[Cell]] = [[word, weight] for word, weight in zip(shown.values(), weights, strict=True)]
    chances, steps = _shares(("context", "count"), cells, weights, np.delete(counts, list(shown)), shown, found)
    return chances, [Note("A context's probability is its share of all that was counted nearby."), *steps]


def _by_softmax(
    space: Space, rows: Sequence[int], shown: dict[int, Quoted], found: Array, base: float, counts: Array | None
) -> Explained:
    """With `counts`, the scores were learned against noise, and so are relative to its distribution."""
    assert space.contexts is not None
    v, input_steps = input_vector(space, rows)
    all_scores = space.contexts @ np.array(v.value)
    offset = all_scores.max() if abs(all_scores.max()) * math.log(base) > _LARGEST_EXPONENT else 0
    settings = {"base": premise("base", base), "power": premise("noise power", NOISE_POWER)}

    def weight_of(score: Expression, count: Expression | None) -> Expression:
        power = exp(score - offset) if base == math.e else settings["base"] ** (score - offset)
        return power if count is None else count ** settings["power"] * power

    outputs: list[Step] = []
    weights: list[Formula] = []
    cells: list[list[Cell]] = []
    for row, word in shown.items():
        u = premise(f"u({show(word)})", space.contexts[row])
        score = Formula(f"score({show(word)})", dot(u, v), all_scores[row])
        count = None if counts is None else premise(f"count({show(word)})", counts[row])
        outputs.append(u)
        weights.append(Formula(f"weight({show(word)})", weight_of(score, count)))
        cells.append([word, *([] if count is None else [count]), score, weights[-1]])
    all_weights = base ** (all_scores - offset) * (1 if counts is None else counts**NOISE_POWER)
    columns = ("context", "score", "weight") if counts is None else ("context", "count", "score", "weight")
    chances, share_steps = _shares(columns, cells, weights, np.delete(all_weights, list(shown)), shown, found)
    weight = weight_of(dot(Symbol("u(c)"), Symbol("v")), None if counts is None else Symbol("count(c)"))
    used = [] if base == math.e else [settings["base"]]
    if counts is not None:
        used.append(settings["power"])
    return chances, [
        Rule("weight(c)", weight, "" if counts is None else "as the scores were learned against noise"),
        Rule("P(c)", Symbol("weight(c)") / over("sum", "w", Symbol("weight(w)"))),
        *([Note("The highest score is taken off each, which changes no probability.")] if offset else []),
        *share_steps,
        Key({"v": "the input vector", "u(c)": "the context vector of c", "a score": "u(c) · v"}),
        Section("The model's numbers", [*used, *input_steps, *outputs]),
    ]


def _shares(
    columns: Sequence[str],
    cells: list[list[Cell]],
    weights: list[Formula],
    other_weights: Array,
    shown: dict[int, Quoted],
    found: Array,
) -> Explained:
    """Each row's cells end in its weight, and get its share of all weights."""
    labels = [show(word) for word in shown.values()]
    values = found[list(shown)].tolist()
    if len(other_weights := other_weights[other_weights > 0]):
        labels.append(f"the other {len(other_weights):,}")
        weights = [*weights, Formula(f"weight({labels[-1]})", _sum(Given(other_weights, "their weights")))]
        cells = [*cells, [labels[-1], *[None] * (len(columns) - 2), weights[-1]]]
        values.append(np.delete(found, list(shown)).sum())
    whole = Formula("total", total(weights))
    chances = [
        Formula(f"P({label})", weight / (whole if whole.value else 1), value)
        for label, weight, value in zip(labels, weights, values, strict=True)
    ]
    cells = [[*row, chance] for row, chance in zip(cells, chances, strict=True)]
    table = Table("", (*columns, "probability"), cells, [(0, len(columns))], has_lines=False)
    first_line = [weights[0]] if weights[0].expression else []
    return chances[: len(shown)], [table, *first_line, whole, chances[0]]


def _by_paths(space: Space, rows: Sequence[int], shown: dict[int, Quoted], found: Array, base: float) -> Explained:
    assert space.contexts is not None and space.counts is not None
    v, input_steps = input_vector(space, rows)
    all_paths = huffman_paths(space.counts)
    paths = {row: all_paths.row(row).tolist() for row in shown}
    all_scores = space.contexts @ np.array(v.value) * math.log(base)
    nodes = sorted({edge >> 1 for path in paths.values() for edge in path})
    vectors = {node: premise(f"u(node {node})", space.contexts[node]) for node in nodes}
    stretch = 1 if base == math.e else math.log(base)
    scores = {
        node: Formula(f"score(node {node})", dot(u, v) * stretch, all_scores[node]) for node, u in vectors.items()
    }
    chances: list[Formula] = []
    cells: list[list[Cell]] = []
    for row, word in shown.items():
        branches = (sigmoid(-scores[edge >> 1] if edge & 1 else scores[edge >> 1]) for edge in paths[row])
        chances.append(Formula(f"P({show(word)})", product(branches), found[row]))
        cells.append([word, "".join(str(edge & 1) for edge in paths[row]), chances[-1]])
    if others := len(found) - len(shown):
        rest = Formula(f"P(the other {others:,})", 1 - total(chances), np.delete(found, list(shown)).sum())
        cells.append([f"the other {others:,}", None, rest])
    node_cells: list[list[Cell]] = [[str(node), vectors[node], scores[node]] for node in nodes]
    caption = "A node's score is u · v" + (f" × ln({show(base)})" if base != math.e else "")
    node_table = Table(caption, ("node", "u", "score"), node_cells, has_lines=False)
    return chances, [
        Note("P(c) is the product of the branches on c's path. At a node, branch 0 has σ(score) and 1 has σ(−score)."),
        Table("", ("context", "path", "probability"), cells, [(0, 2)], has_lines=False),
        chances[0],
        Section("The input vector, and the nodes on these paths", [*input_steps, node_table]),
    ]
