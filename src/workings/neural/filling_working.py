"""The working of a masked model's fillings: from the network's logits to the likeliest tokens."""

from collections.abc import Sequence
from typing import Any

from workings.core.arrays import Array
from workings.explain.expression import Given, Symbol, argmax, exp
from workings.explain.rounding import SINGLE
from workings.explain.steps import Formula, Rule, Section, Step, Table, premise
from workings.explain.values import quote, show
from workings.explain.working import Working


def explain_filling(text: str, found: Sequence[Any], logits: Array, log_sums: Array, maps: Sequence[Step]) -> Working:
    """`logits` are those of the fillings, in a row for each mask. `log_sums` are over the whole vocabulary."""
    softmax = exp(Symbol("logit") - Symbol("ln Z"))
    steps: list[Step] = [Rule("P(token)", softmax, "where Z adds up exp(logit) over the whole vocabulary")]
    conclusion, best = [], []
    for n, (row, log_sum) in enumerate(zip(logits, log_sums, strict=True)):
        fillings = found[n * len(row) : (n + 1) * len(row)]
        mask, normalizer = Formula("mask", Given(n + 1)), premise(f"ln Z({n + 1})", log_sum)
        scores = [premise(f"logit({n + 1}, {rank})", logit) for rank, logit in enumerate(row, 1)]
        rows = []
        for rank, (filling, score) in enumerate(zip(fillings, scores, strict=True)):
            rivals = {rival.token: logit for rival, logit in reversed([*zip(fillings, scores, strict=True)][rank:])}
            token = Formula(f"token({n + 1}, {rank + 1})", argmax(rivals), filling.token, SINGLE)
            chance = Formula(f"P({show(filling.token)})", exp(score - normalizer), filling.probability, SINGLE)
            rows.append((token, score, chance))
            conclusion.append({"mask": mask, "token": token, "probability": chance})
        table = Table("", ("token", "logit", "probability"), rows, [(0, 0)], has_lines=False)
        steps.append(Section(f"Filling mask {n + 1}", [mask, normalizer, table, rows[0][2]], prominent=True))
        best.append(quote(fillings[0].token))
    answer = f"The likeliest {'filling is' if len(best) == 1 else 'fillings are'} {', '.join(best)}."
    return Working(quote(text), found, [*steps, *maps], answer=answer, conclusion=conclusion)
