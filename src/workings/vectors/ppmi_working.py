"""The working of a cell of positive pointwise mutual information."""

from typing import Any

import numpy as np

from workings.core.errors import UsageError
from workings.explain.expression import Expression, Given, log2, most
from workings.explain.steps import Formula, Note, Step, premise
from workings.explain.values import quote, show
from workings.explain.working import Working
from workings.vectors.space import Space


def _as_count(number: float) -> int | float:
    """Counts that are weighted by distance need not be whole."""
    return int(number) if float(number).is_integer() else float(number)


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
    w, c = show(word), show(context)
    pair = f"{quote(word)} and {quote(context)}"
    count = premise(f"count({w}, {c})", _as_count(counts[row, column]))
    if not count.value:
        zero = Formula("PPMI", count, 0.0)
        answer = f"The PPMI of {pair} is 0, as they never occur together."
        return Working(f"PPMI of {pair}", 0.0, [count, zero], answer=answer, conclusion=zero)

    model = Pmi.of(counts, settings.get("shift", 1), smoothing)
    found = float(model.of_cells(np.array(count.value), np.array(row), np.array(column)))
    row_total = premise(f"count({w}, any)", _as_count(model.row_totals[row]))
    column_total = premise(f"count(any, {c})", _as_count(counts[:, [column]].sum()))
    steps: list[Step] = [count, row_total, column_total]
    weight: Expression
    if smoothing == 1:
        weight, whole = column_total, premise("count(any, any)", _as_count(model.context_weights.sum()))
    else:
        steps.append(power := premise("smoothing", smoothing))
        weight, whole = column_total**power, premise("Σ count(any, c) ^ smoothing", model.context_weights.sum())
    near = Formula(f"P({c} | {w})", count / row_total)
    anywhere = Formula(f"P({c})", weight / whole)
    pmi = Formula("PMI" if model.shift == 1 else "shifted PMI", log2(near / anywhere) - log2(model.shift), found)
    ppmi = Formula("PPMI", most(Given(0), pmi), max(found, 0.0))
    steps += [whole, near, anywhere, pmi, ppmi]
    answer = f"The PPMI of {pair} is {show(ppmi.value)}."
    if pmi.value < 0:
        answer = f"The PPMI of {pair} is 0: their {pmi.name} is {show(pmi.value)}, which is clipped."
        if near.value < anywhere.value:
            steps.append(Note("They occur together less often than chance would have it."))
    return Working(f"PPMI of {pair}", max(found, 0.0), steps, answer=answer, conclusion=ppmi)
