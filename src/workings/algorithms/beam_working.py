"""The working of a beam search: the beam after each step, and the best of what fell out of it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from workings.algorithms.decoding import BeamStep, Hypothesis, NextToken
from workings.explain.expression import Symbol, log10, product, total
from workings.explain.steps import Formula, Rule, Section, Step, Table, premise
from workings.explain.values import Quoted, show

_CUT_SHOWN, _TOKENS_SPELLED = 3, 8
Ids = tuple[int, ...]


def beam_steps(
    model: NextToken, taken: Sequence[BeamStep], most: int, form: Callable[[Any], Any] = lambda number: number
) -> tuple[list[Step], dict[Ids, Formula]]:
    """With the score of each sequence shown. Exact ones are multiplied, and of floats the logarithms are added.

    A table has the `most` best of a beam, and those that a later table extends. `form` is applied to probabilities.
    """
    is_exact = any(isinstance(known.probability, Fraction) for known in taken[0].kept)
    measure = "P" if is_exact else "log10 P"
    before, last = Symbol(f"{measure}(sequence)"), Symbol("P(token | sequence)")
    rule = before * last if is_exact else before + log10(last)
    steps: list[Step] = [Rule(f"{measure}(sequence token)", rule, "and the best of these stay in the beam")]
    scores: dict[Ids, Formula] = {}
    for number, (step, shown) in enumerate(zip(taken, _shown(taken, most), strict=True), 1):
        rows: list[Any] = []
        for rank, (known, fate) in enumerate(shown, 1):
            spelled = _spelled(model, known.ids)
            if known.ids in scores:
                rows.append((spelled, "ended", scores[known.ids].as_operand(), fate))
                continue
            chance = premise(f"P(last token of {number}.{rank})", form(known.last_probability))
            parent = [scores[known.ids[:-1]]] if len(known.ids) > 1 else []
            if is_exact:
                score = Formula(f"P({spelled})", product([*parent, chance]), known.probability)
            else:
                score = Formula(f"log10 P({spelled})", total([*parent, log10(chance)]), known.log10_probability)
            scores[known.ids] = score
            rows.append((spelled, chance if is_exact or chance.value != 1 else "certain", score, fate))
        table = Table("", ("sequence", "P(last token)", measure, "beam"), rows, [(0, 2)])
        steps.append(Section(f"Step {number}: {_spelled(model, step.kept[0].ids)}", [table], prominent=number == 1))
    return steps, scores


def _shown(taken: Sequence[BeamStep], most: int) -> list[list[tuple[Hypothesis, str]]]:
    tables, needed = [], set[Ids]()
    for step in reversed(taken):
        rows = [(known, "kept") for rank, known in enumerate(step.kept) if rank < most or known.ids in needed]
        rows += [(known, "cut") for known in step.cut[:_CUT_SHOWN]]
        needed = {ids for known, _ in rows for ids in (known.ids, known.ids[:-1])}
        tables.append(rows)
    return tables[::-1]


def _spelled(model: NextToken, ids: Ids) -> str:
    names = [show(Quoted(model.name(id))) for id in ids[-_TOKENS_SPELLED:]]
    return " ".join(["…", *names] if len(ids) > _TOKENS_SPELLED else names) or "nothing"
