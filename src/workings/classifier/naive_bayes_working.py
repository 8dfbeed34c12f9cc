"""Naive Bayes from its counts. The model predicts with logarithms, to which the check holds these products."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.classifier.evidence import Evidence, Parts, Reasons, by_influence
from workings.classifier.heads import Linear
from workings.classifier.softmax_working import LABELS_SHOWN, Verdict, shown_and_rest, softmax_outcome
from workings.classifier.word_parts import lead_caption
from workings.explain import arithmetic
from workings.explain.expression import Expression, Given, Operator, Symbol, ln, product, total
from workings.explain.rounding import SINGLE
from workings.explain.steps import Cell, Formula, Key, Note, Omitted, Rule, Step, Table, premise
from workings.explain.values import Quoted, show

_FEATURES_SHOWN, _MOST_FACTORS = 10, 200


def _log_likelihood(uses: Sequence[float], counts: Sequence[float], alpha: Any, denominator: Any) -> float:
    """Many factors at once, as a formula for each would be slow."""
    alpha, denominator = float(alpha), float(denominator) or 1
    return sum(n * arithmetic.ln((count + alpha) / denominator) for n, count in zip(uses, counts, strict=True))


_sum_of_logs = Operator("sum of ln P", _log_likelihood)


def _whole(count: Any) -> float:
    """Counts are floats, as features can be weighted."""
    return int(count) if count % 1 == 0 else float(count)


class Counted(NamedTuple):
    """A trained model. `features` is the size of its vocabulary."""

    head: Linear
    labels: Sequence[str]
    alpha: Fraction
    features: int
    is_balanced: bool = False


def reasons(model: Counted, evidence: Evidence, verdict: Verdict) -> Reasons:
    [found] = model.head.scores(evidence.row)
    ranked = verdict.ranked(dict(zip(model.labels, found.tolist(), strict=True)))
    pair = [model.labels.index(label) for label in ranked[:2]]
    signs = [1, -1][: len(pair)]
    weights = model.head.weights_of(evidence.row.indices)[:, pair]
    leads = evidence.row.data * (weights.astype(float).clip(-1e6) @ signs)
    products = Products(model, evidence, ranked[:2], *shown_and_rest(by_influence(leads), _FEATURES_SHOWN))
    scores = {label: products.score(label, found[model.labels.index(label)]) for label in ranked}
    is_possible = found.max() > -math.inf

    parts, caption = Parts(evidence, leads), lead_caption(ranked, is_ahead=verdict.is_ahead)
    steps = [*(parts.marked(caption, products.lead_of) if is_possible else []), *evidence.skipped()]
    if np.isfinite(found[pair]).all():
        priors = Formula("the labels' priors", Given(model.head.bias[pair] @ signs))
        steps += parts.by_field(caption, priors, found[pair] @ signs)
    steps += products.steps(parts)
    is_plain = products.is_exact and model.head.temperature == 1 and not model.is_balanced
    has_posterior = is_plain and is_possible and len(ranked) <= LABELS_SHOWN
    drawn = ranked if has_posterior else ranked[:2]
    if products.is_exact:
        steps += [products.joints[label] for label in drawn]
    if has_posterior:
        steps.append(products.posterior(ranked[0]))
    steps += [scores[label] for label in ranked[:2]]
    steps += parts.rows_behind(ranked[:2])
    hidden = [products.joints[label] for label in ranked[len(drawn) :]] if products.is_exact else []
    steps.append(Omitted("", [*hidden, *(scores[label] for label in ranked[2:])]))
    if model.is_balanced and np.ptp(model.head.kept["documents"]):
        steps.append(
            Note("The model is balanced: each score's last term takes back what its label gains by being common.")
        )
    if not is_possible:
        steps.append(Note("Every label has a factor of 0, so they are taken as alike. An α above 0 prevents that."))
    outcome = softmax_outcome(scores, verdict, model.head.temperature, has_lines=not has_posterior)
    outcome.steps.extend(products.key())
    return Reasons(steps, outcome, parts.strongest() if is_possible else None)


class Products:
    """The factors of one text. Those of the `shown` labels and the `cells` are written out, and the `rest` summed."""

    def __init__(
        self, model: Counted, evidence: Evidence, shown: Sequence[str], cells: Sequence[int], rest: Sequence[int] = ()
    ) -> None:
        self._model, self._evidence, self._shown, self._cells, self._rest = model, evidence, shown, cells, list(rest)
        self._unit = "word" if evidence.words else "feature"
        kept, labels = model.head.kept, model.labels
        self._uses = evidence.row.data.astype(float)
        self._counts = dict(zip(labels, model.head.counts_of(evidence.row.indices).astype(float).T, strict=True))
        self._alpha, self._size = premise("α", model.alpha), premise("V", model.features)
        self._texts = {
            label: premise(f"texts({label})", texts) for label, texts in zip(labels, kept["documents"], strict=True)
        }
        self._totals = {
            label: premise(f"total({label})", _whole(count))
            for label, count in zip(labels, kept["totals"], strict=True)
        }
        self._all_texts = Formula("all texts", total(self._texts.values()))
        self._priors = {label: Formula(f"P({label})", texts / self._all_texts) for label, texts in self._texts.items()}
        is_whole = not (np.concatenate([self._uses, kept["totals"], *self._counts.values()]) % 1).any()
        self.is_exact = not cells or (not rest and is_whole and np.abs(self._uses).sum() <= _MOST_FACTORS)
        self._tabled_counts = {
            (cell, label): premise(f"count({evidence.names[cell]}, {label})", _whole(self._counts[label][cell]))
            for cell in cells
            for label in shown
        }
        self._chances = {
            (cell, label): Formula(f"P({evidence.names[cell]} | {label})", self._smoothed(count, label))
            for (cell, label), count in self._tabled_counts.items()
        }

    @cached_property
    def joints(self) -> dict[str, Formula]:
        """For a text that `is_exact`."""
        joints = {}
        for label, prior in self._priors.items():
            factors = [self._chance(cell, label) ** _whole(self._uses[cell]) for cell in self._cells]
            joints[label] = Formula(f"P({label}, text)", product([prior, *factors]))
        return joints

    def factors(self) -> list[list[Formula]]:
        """The shown labels' priors, and then each feature's probability under them."""
        priors = [self._priors[label] for label in self._shown]
        return [priors, *([self._chances[cell, label] for label in self._shown] for cell in self._cells)]

    def posterior(self, label: str) -> Formula:
        return Formula(f"P({label} | text)", self.joints[label] / total(self.joints.values()))

    def score(self, label: str, found: float) -> Formula:
        """`found` is the model's."""
        logs: list[Expression]
        if self.is_exact:
            logs = [ln(self.joints[label])]
        elif label in self._shown:
            logs = [_whole(self._uses[cell]) * ln(self._chance(cell, label)) for cell in self._cells]
            logs = [ln(self._priors[label]), *logs, *([self._others[label]] if self._rest else [])]
        else:
            logs = [ln(self._priors[label]), self._summed([*self._cells, *self._rest], label)]
        score = total(logs)
        if self._model.is_balanced:
            score -= self._model.head.temperature * ln(self._priors[label] * len(self._priors))
        return Formula(f"score({label})", score, found, SINGLE)

    def lead_of(self, cell: int) -> Expression:
        """What a feature adds to the first shown label's lead over the second."""
        chance, *rivals = (self._chance(cell, label) for label in self._shown[:2])
        if not rivals:
            return _whole(self._uses[cell]) * ln(chance)
        return _whole(self._uses[cell]) * ln(chance / rivals[0])

    def steps(self, parts: Parts | None = None) -> list[Step]:
        """From the counts to the factors. With `parts`, the table says where in the text each feature stands."""
        hidden = [label for label in self._priors if label not in self._shown]
        unseen = [self._texts, self._priors, *([self._totals] if self._cells else [])]
        steps: list[Step] = [
            self._table(parts.whereabouts(self._cells) if parts else {}),
            Omitted("", [self._all_texts, *(of[label] for label in hidden for of in unseen)]),
            *(self._rule() if self._cells else []),
        ]
        for label in self._shown:
            steps += [self._priors[label], *(self._chances[cell, label] for cell in self._cells)]
            if self._rest:
                steps += [
                    Omitted("", [self._others[label]]),
                    Formula(f"ln P(the other {len(self._rest):,} | {label})", self._others[label]),
                ]
        return steps

    def key(self) -> list[Step]:
        if not self._cells:
            return []
        smoothing = {"α": "what is added to each count", "V": f"the number of different {self._unit}s in training"}
        return [Key((smoothing if self._model.alpha else {}) | {"total": f"a label's count of all {self._unit}s"})]

    def _rule(self) -> list[Step]:
        name, alpha = f"P({self._unit} | label)", Symbol("α")
        count, label_total = Symbol(f"count({self._unit}, label)"), Symbol("total(label)")
        if not self._model.alpha:
            return [Rule(name, count / label_total)]
        return [Rule(name, (count + alpha) / (label_total + alpha * Symbol("V"))), self._alpha, self._size]

    def _table(self, whereabouts: Mapping[str, Sequence[Cell]]) -> Table:
        rows: list[list[Cell]] = [
            [Quoted(self._evidence.names[cell]), *(self._tabled_counts[cell, label] for label in self._shown)]
            for cell in self._cells
        ]
        if self._cells:
            rows.append(["total", *(self._totals[label] for label in self._shown)])
        rows.append(["texts" if self._evidence.words else "rows", *(self._texts[label] for label in self._shown)])
        caption = "Counts in training" + (f", of the {len(self._cells)} that decide most" if self._rest else "")
        for place, row in enumerate(rows):
            row[1:1] = [column[place] if place < len(column) else "" for column in whereabouts.values()]
        return Table(caption, [self._unit, *whereabouts, *map(show, self._shown)], rows, has_lines=False)

    @cached_property
    def _others(self) -> Mapping[str, Formula]:
        return {label: Formula(f"other terms({label})", self._summed(self._rest, label)) for label in self._shown}

    def _chance(self, cell: int, label: str) -> Expression:
        return self._chances.get((cell, label)) or self._smoothed(Given(_whole(self._counts[label][cell])), label)

    def _smoothed(self, count: Expression, label: str) -> Expression:
        denominator = self._denominator(label)
        if not denominator.value:  # the label's texts had no features, and nothing is added
            return count
        return (count + self._alpha if self._model.alpha else count) / denominator

    def _denominator(self, label: str) -> Expression:
        return self._totals[label] + self._alpha * self._size

    def _summed(self, cells: list[int], label: str) -> Expression:
        uses, counts = self._uses[cells], self._counts[label][cells]
        if not self._model.alpha and not counts.all():  # beside a factor of 0, no other matters
            uses, counts = uses[counts == 0], counts[counts == 0]
        alpha = self._alpha if self._model.alpha else 0
        return _sum_of_logs(Given(uses, "uses"), Given(counts, "counts"), alpha, self._denominator(label))
