"""The working of a cosine between two words."""

from typing import TYPE_CHECKING

import numpy as np

from workings.explain.values import Quoted, quote, show
from workings.explain.working import Formula, Note, Step, Table, Working

if TYPE_CHECKING:
    from workings.vectors.model import Vectors

_SHOWN = 8


def explain_cosine(model: "Vectors", first: str, second: str) -> Working:
    rows = model.row(first), model.row(second)
    a, b = model.matrix[list(rows)].astype(np.float64)
    first, second = (Quoted(model.words[row]) for row in rows)
    x, y, products = show(first), show(second), a * b
    dot, norms, cosine = products.sum(), np.linalg.norm([a, b], axis=1), model.similarity(first, second)

    largest, rest = np.split(np.argsort(-np.abs(products), kind="stable"), [_SHOWN])
    terms: list[tuple[str, float | None, float | None, float]] = [(str(d), a[d], b[d], products[d]) for d in largest]
    if len(rest):
        terms.append((f"the other {len(rest)}", None, None, products[rest].sum()))
    steps: list[Step] = [
        Formula(f"cos({x}, {y}) = {x} · {y} / (‖{x}‖ × ‖{y}‖)", "{} / ({} × {})", (dot, *norms), cosine),
        Table("The dot product, largest terms first", ("dimension", first, second, "product"), terms),
        Formula(f"‖{x}‖", "√{}", (a @ a,), norms[0]),
        Formula(f"‖{y}‖", "√{}", (b @ b,), norms[1]),
    ]
    if model.contexts is not None:
        scores = model.contexts @ model.matrix[list(rows)].T
        chances = 1 / (1 + np.exp(-scores.astype(np.float64).clip(-50, 50)))
        shared = [c for c in np.argsort(-scores.min(axis=1), kind="stable")[: _SHOWN + 2] if c not in rows][:_SHOWN]
        table = [(Quoted(model.words[c]), model.counts[c], *chances[c]) for c in shared]
        steps.append(Table("The contexts that both predict most strongly", ("context", "count", first, second), table))
        steps.append(
            Note("Each figure is σ(word · context): the chance that the pair came from the text and not from noise.")
        )
    return Working(f"Similarity of {quote(first)} and {quote(second)}", cosine, steps)
