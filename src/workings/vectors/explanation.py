"""The workings of word vectors, all but that of a gradient step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.explain.values import Quoted, Value, quote, show
from workings.explain.working import Formula, Note, Step, Table, Working
from workings.vectors import queries
from workings.vectors.algorithms.hierarchical_softmax import huffman_paths
from workings.vectors.evaluation import mean_cosines
from workings.vectors.space import Space

SHOWN = 8
_RULES = {
    "softmax": "P(c) = exp(score) / Σ exp(score), over all words.",
    "negative-sampling": "P(c) is in proportion to count ^ 0.75 × exp(score), as scores are against noise.",
    "hierarchical-softmax": "P(c) is the product of the branches on c's path. Branch 0 has σ(node · input).",
}


def names(space: Space, rows: Sequence[int]) -> list[str]:
    return [Quoted(space.words[row]) for row in rows]


def vectors_table(caption: str, labels: Sequence[str], vectors: Sequence[Array]) -> Table:
    """The first few dimensions."""
    dim = len(vectors[0])
    rows = [
        (label, *np.round(vector[:SHOWN].astype(float), 6).tolist())
        for label, vector in zip(labels, vectors, strict=True)
    ]
    if dim > SHOWN:
        caption += f" (the first {SHOWN} of {dim:,} dimensions)"
    return Table(caption, ("", *map(str, range(min(dim, SHOWN)))), rows)


def cosine(space: Space, objective: str | None, rows: Sequence[int]) -> Working:
    a, b = vectors = space.vectors(rows).astype(np.float64)
    (first, second), products = names(space, rows), a * b
    x, y = show(first), show(second)
    dot, norms = products.sum(), np.linalg.norm(vectors, axis=1)
    result = float(np.dot(*space.units(rows)))
    largest, rest = np.split(np.argsort(-np.abs(products), kind="stable"), [SHOWN])
    columns = range(len(a)) if space.cooccurrences is None else space.columns or space.words
    terms: list[tuple[Value, ...]] = [(Quoted(columns[d]), a[d], b[d], products[d]) for d in largest]
    if len(rest):
        terms.append((f"the other {len(rest):,}", None, None, products[rest].sum()))
    steps: list[Step] = [
        Formula(f"cos({x}, {y}) = {x} · {y} / (‖{x}‖ × ‖{y}‖)", "{} / ({} × {})", (dot, *norms), result),
        Table("The dot product, largest terms first", ("dimension", first, second, "product"), terms),
        Formula(f"‖{x}‖", "√{}", (a @ a,), norms[0]),
        Formula(f"‖{y}‖", "√{}", (b @ b,), norms[1]),
    ]
    if objective and space.counts is not None:
        chances = np.stack([queries.context_probabilities(space, objective, [row]) for row in rows], axis=1)
        lifts = chances / (space.counts / space.counts.sum())[:, None]
        shared = queries.best_rows((chances * np.log(lifts.clip(1e-30))).min(axis=1), SHOWN, rows)
        table = [(Quoted(space.words[c]), space.counts[c], *lifts[c]) for c in shared]
        steps.append(Table("The contexts that both predict most strongly", ("context", "count", first, second), table))
        steps.append(Note("Each figure says how many times likelier the context is near that word than anywhere."))
    return Working(f"Similarity of {quote(first)} and {quote(second)}", result, steps)


def lookup(space: Space, row: int) -> Working:
    size, [name] = len(space.words), names(space, [row])
    shown = sorted({0, max(row - 1, 0), row, min(row + 1, size - 1), size - 1}) if size > SHOWN else list(range(size))
    one_hot = (np.arange(size) == row).astype(np.float32)
    product = one_hot @ space.matrix
    matrix = vectors_table("Rows of the matrix", names(space, shown), list(space.vectors(shown)))
    rows = [(r, int(one_hot[r]), *cells) for r, cells in zip(shown, matrix.rows, strict=True)]
    steps = [
        Note(f"{quote(name)} is word {row:,} of {size:,}. Its one-hot vector picks that row."),
        Table(matrix.caption, ("row", "one-hot", *matrix.columns), rows, [(shown.index(row), 1)]),
        vectors_table("One-hot × matrix", [name], [product]),
    ]
    return Working(f"The vector of {quote(name)}", product.tolist(), steps)  # type: ignore[arg-type]


def analogy(space: Space, rows: Sequence[int], answers: queries.Ranking) -> Working:
    (a, b, c), units = map(show, names(space, rows)), space.units(rows)
    target = units[1] - units[0] + units[2]
    steps: list[Step] = [
        vectors_table("Unit vectors", [b, f"− {a}", f"+ {c}", "= target"], [units[1], -units[0], units[2], target])
    ]
    cosines = space.units([space.row(answer.word) for answer in answers]) @ units.T
    if answers:
        numbers = (*cosines[0, [1, 0, 2]].tolist(), float(np.linalg.norm(target)))
        best = answers[0]
        steps.insert(0, Formula(f"cos({show(best.word)}, target)", "({} − {} + {}) / {}", numbers, best.score))
    table = [(Quoted(answer.word), *row[[1, 0, 2]], answer.score) for answer, row in zip(answers, cosines, strict=True)]
    steps.append(Table("The nearest other words, by their cosines", ("word", b, a, c, "target"), table, [(0, 4)]))
    title = f"{quote(a)} is to {quote(b)} as {quote(c)} is to what?"
    return Working(title, answers[0].word if answers else None, steps)


def odd_one_out(space: Space, rows: Sequence[int]) -> Working:
    units, words = space.units(rows), names(space, rows)
    means = mean_cosines(units)
    table = [
        (word, *cosines, mean)
        for word, cosines, mean in zip(words, (units @ units.T).astype(float).round(3), means, strict=True)
    ]
    marked = [(int(means.argmin()), len(rows) + 1)]
    steps = [Table("Cosines. The odd one has the lowest mean with the others.", ("", *words, "mean"), table, marked)]
    return Working(f"The odd one out is {quote(words[means.argmin()])}", str(words[means.argmin()]), steps)


def contexts(space: Space, objective: str | None, rows: Sequence[int], base: float) -> Working:
    probabilities = queries.context_probabilities(space, objective, rows, base)
    given = names(space, rows)
    best = queries.best_rows(probabilities, SHOWN)
    words = space.columns or space.words
    steps: list[Step] = []
    figures: list[Any]
    if space.contexts is None or objective is None:
        column = "count"
        figures = space.cooccurrences[list(rows)].sum(axis=0)[best].tolist()
        steps.append(Note("P(c) is c's share of all that was counted near it."))
    else:
        mean = space.vectors(rows).mean(axis=0)
        column = "score = context · input"
        figures = (space.contexts[best] @ mean).tolist()
        rule = _RULES[objective].replace("exp", "exp" if base == np.e else f"{show(base)} ^ ")
        steps += [vectors_table("The input", ["mean" if len(rows) > 1 else given[0]], [mean]), Note(rule)]
        if objective == "hierarchical-softmax" and space.counts is not None:
            paths = huffman_paths(space.counts)
            column = "path"
            figures = ["".join(map(str, paths.row(row) & 1)) for row in best]
            nodes, turns = paths.row(best[0]) >> 1, paths.row(best[0]) & 1
            branches = np.exp(-np.logaddexp(0, (space.contexts[nodes] @ mean) * (2 * turns - 1)))
            product = " × ".join(["{}"] * len(branches))
            steps.append(Formula(f"P({show(words[best[0]])})", product, branches.tolist(), probabilities[best[0]]))
    table: list[tuple[Value, ...]] = [
        (Quoted(words[c]), figure, probabilities[c]) for c, figure in zip(best, figures, strict=True)
    ]
    if len(probabilities) > len(best):
        table.append((f"the other {len(probabilities) - len(best):,}", None, np.delete(probabilities, best).sum()))
    steps.append(Table("", ("context", column, "probability"), table))
    return Working(f"The words around {quote(' '.join(given))}", {words[c]: probabilities[c] for c in best}, steps)


def ppmi_cell(space: Space, settings: dict[str, Any], word: str, context: str) -> Working:
    from workings.vectors.algorithms.cooccurrence import Pmi

    if space.cooccurrences is None:
        raise UsageError("these vectors keep no counts", "Train with --algorithm ppmi.")
    if space.columns and context not in space.columns:
        columns = ", ".join(map(str, space.columns[:20]))
        raise UsageError(f"{quote(context)} is no column of the table", f"They are: {columns}.")
    row = space.row(word)
    column = space.columns.index(context) if space.columns else space.row(context)
    counts, smoothing = space.cooccurrences, settings.get("smoothing", 1)
    pmi = Pmi.of(counts, settings.get("shift", 1), smoothing)
    count = counts[row, column]
    w, c = map(show, (word, context))
    title = f"PPMI of {quote(word)} and {quote(context)}"
    if not count:
        return Working(title, 0.0, [Note("They never occur together, so the cell is 0.")])
    value = float(pmi.of_cells(np.array(count), np.array(row), np.array(column)))
    total = pmi.context_weights.sum()
    near = count / pmi.row_totals[row]
    anywhere = pmi.context_weights[column] / total
    steps = [
        Formula(f"P({c} | {w})", "{} / {}", (count, pmi.row_totals[row]), near),
        Formula(f"P({c})", "{} ^ {} / {}", (counts[:, [column]].sum(), smoothing, total), anywhere),
        Formula("shifted PMI", "log2({} / {}) − log2({})", (near, anywhere, pmi.shift), value),
        Formula("PPMI", "max(0, {})", (value,), max(value, 0.0)),
    ]
    return Working(title, max(value, 0.0), steps)
