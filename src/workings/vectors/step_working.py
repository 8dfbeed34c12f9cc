"""The working of one gradient step. The trainers' own code takes it too, on copies, and the check holds it to that."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.machine import single
from workings.explain.expression import Expression, Operator, Symbol, dot, exp, over, sigmoid, total
from workings.explain.rounding import DOUBLE, SINGLE
from workings.explain.steps import Cell, Formula, Key, Note, Rule, Section, Step, Table, premise
from workings.explain.values import quote, show
from workings.explain.working import Working
from workings.vectors import queries
from workings.vectors.algorithms.hierarchical_softmax import huffman_paths
from workings.vectors.algorithms.softmax import log_softmax, softmax_step
from workings.vectors.algorithms.step import REACH, Terms, Weights, descend
from workings.vectors.space import Space
from workings.vectors.vector_formulas import SHOWN, input_vector, names, vector_formula


def _log_sigmoid(score: float) -> float:
    return min(score, 0) - math.log1p(math.exp(-abs(score)))


def _log_sum_exp(*scores: float) -> float:
    highest = max(scores)
    return highest + math.log(math.fsum(math.exp(score - highest) for score in scores))


# Each is one operation, so that it is finite however large a score is.
log_sigmoid = Operator("ln σ", _log_sigmoid)
log_sum_exp = Operator("ln Σ exp", _log_sum_exp)


class GradientStep(NamedTuple):
    """`moved` has the new input vector and then the outputs, and `trained` the same as the trainer left them."""

    scores: list[Formula]
    loss_before: Formula
    loss_after: Formula
    moved: list[Formula]
    trained: list[Formula]
    steps: list[Step]

    def answer(self) -> str:
        return f"The step takes the loss from {show(self.loss_before.value)} to {show(self.loss_after.value)}."


def explain_step(
    space: Space, objective: str | None, given: Sequence[int], truth: int, noise: Sequence[int], rate: float
) -> Working:
    if space.contexts is None or objective is None:
        raise UsageError("these vectors have no context vectors to take a step on", "Train skip-gram or CBOW here.")
    v, input_steps = input_vector(space, given)
    if noise:
        rows = [truth, *noise]
        outputs = _outputs(names(space, rows), space.contexts[rows])
        step = sigmoid_step(v, outputs, [1] + [-1] * len(noise), rate, SINGLE)
    elif objective == "hierarchical-softmax" and space.counts is not None:
        path = huffman_paths(space.counts).row(truth)
        outputs = _outputs([f"node {node}" for node in path >> 1], space.contexts[path >> 1])
        step = sigmoid_step(v, outputs, (1 - 2 * (path & 1)).tolist(), rate, SINGLE)
    else:
        outputs, step = _softmax_step(space, v, truth, rate)
    steps = [*step.steps, Section("The vectors before the step", [*input_steps, *dict.fromkeys(outputs)])]
    if len(given) > 1:
        steps.append(Note(f"The input is a mean, so each of its {len(given)} words gets the same change."))
    if space.subwords is not None:
        shared = "A word's vector is the mean of its own row and its n-grams', so each of those gets the same change."
        crowded = "An n-gram that many words change in one stretch of text takes only a share of each change."
        steps.append(Note(f"{shared} {crowded}"))
    if len({truth, *noise}) <= len(noise):
        steps.append(Note("A word that is here twice has a copy of its vector moved for each time."))
    losses = {"loss_before": step.loss_before, "loss_after": step.loss_after}
    new_input, *new_outputs = step.trained
    result: dict[str, Any] = {name: loss.value for name, loss in losses.items()}
    result |= {"input": list(new_input.value), "outputs": [list(output.value) for output in new_outputs]}
    title = f"One step from {quote(' '.join(names(space, given)))} to {quote(space.words[truth])}"
    conclusion = losses | {"input": new_input, "outputs": new_outputs}
    return Working(title, result, steps, answer=step.answer(), conclusion=conclusion)


def sigmoid_step(
    v: Formula, outputs: Sequence[Formula], signs: Sequence[int], rate: Any, precision: float = DOUBLE
) -> GradientStep:
    """An output's sign is 1 if it is wanted, and otherwise −1. `precision` is that of the vectors given."""
    rate = premise("rate", rate)
    scores = [Formula(f"score({u.name})", dot(v, u), precision=precision) for u in outputs]
    errors = [
        Formula(f"error({u.name})", sigmoid(-score) if sign > 0 else -sigmoid(score))
        for u, score, sign in zip(outputs, scores, signs, strict=True)
    ]
    moved = [vector_formula(f"{old.name}′", new, precision=precision) for old, new in _moves(v, outputs, errors, rate)]
    new_scores = [Formula(f"score({u.name})", dot(moved[0], u)) for u in moved[1:]]
    before, after = _sigmoid_loss("loss before", scores, signs), _sigmoid_loss("loss after", new_scores, signs)

    # The kernel subtracts from 1, and so its rounding is that of 1 however small the error is.
    kernel_errors = [
        1 - sigmoid(dot(v, u)) if sign > 0 else sigmoid(-dot(v, u)) - 1 for u, sign in zip(outputs, signs, strict=True)
    ]
    inputs, matrix = _copies(v, [u.value for u in outputs])
    _descend(inputs, matrix, signs, float(rate.value))
    trained = _trained(_moves(v, outputs, kernel_errors, rate), [*inputs, *matrix])
    training_steps: list[Step] = [_training_table(moved, trained)]
    if any(abs(score.value) > REACH for score in scores):
        clamp = f"Training takes σ of a score beyond ±{REACH} as that of ±{REACH}. That changes an error by less"
        training_steps.append(Note(f"{clamp} than a millionth, and caps each term of the loss that training reports."))

    y, u_any, v_any = Symbol("y"), Symbol("u"), Symbol("v")
    cells: list[list[Cell]] = [
        [u.name, "+1" if sign > 0 else "−1", score, error]
        for u, sign, score, error in zip(outputs, signs, scores, errors, strict=True)
    ]
    steps: list[Step] = [
        Rule("loss", -over("sum", "u", log_sigmoid(y * dot(v_any, u_any))), "where y is +1 for a wanted output u"),
        Rule("error(u)", y * sigmoid(-y * dot(v_any, u_any)), "which is 1 − σ(score) if u is wanted, else −σ(score)"),
        Table("", ("output", "y", "score", "error"), cells),
        before,
        *_update_rules(),
        rate,
        *moved,
        *new_scores,
        after,
        Key({"v": "the input vector", "′": "after the step"}),
        Section("The same step by training's own code", training_steps),
    ]
    return GradientStep(scores, before, after, moved, trained, steps)


def _sigmoid_loss(name: str, scores: Sequence[Formula], signs: Sequence[int]) -> Formula:
    signed = (score if sign > 0 else -score for score, sign in zip(scores, signs, strict=True))
    return Formula(name, -total(map(log_sigmoid, signed)))


def _descend(inputs: Array, outputs: Array, signs: Sequence[int], rate: float) -> None:
    weights, terms = Weights.of(inputs, outputs), Terms.empty(len(outputs))
    terms.signs[4 : 4 + 4 * len(outputs) : 4] = signs
    targets = weights.stride * np.arange(len(outputs))
    descend(weights, (0, 0, 0, 0), targets, single(rate), terms)


def _softmax_step(space: Space, v: Formula, truth: int, rate_value: float) -> tuple[list[Formula], GradientStep]:
    """The outputs with the largest errors are worked out. The others' part is summed."""
    assert space.contexts is not None
    old_input, old_outputs = np.array(v.value), space.contexts.astype(float)
    all_scores = old_outputs @ old_input
    all_errors = (np.arange(len(old_outputs)) == truth) - np.exp(log_softmax(all_scores))
    shown = queries.best_rows(np.abs(all_errors), SHOWN)
    if truth not in shown:
        shown[-1] = truth
    place, rest = shown.index(truth), np.delete(np.arange(len(old_outputs)), shown)
    outputs, rate = _outputs(names(space, shown), space.contexts[shown]), premise("rate", rate_value)
    inputs, matrix = _copies(v, space.contexts)
    softmax_step(inputs, np.array([0]), matrix, np.array([truth]), rate_value)

    # For the outputs that are not shown: their part in ln Z before and after, and their pull on the input.
    rest_before, rest_after, rest_pull = [], [], []
    if len(rest):
        others = f"over the other {len(rest):,}"
        later_scores = matrix[rest].astype(float) @ inputs[0].astype(float)
        rest_before = [premise(f"ln Σ exp(score) {others}", np.logaddexp.reduce(all_scores[rest]))]
        rest_after = [premise(f"ln Σ exp(score′) {others}", np.logaddexp.reduce(later_scores))]
        rest_pull = [premise(f"Σ error × u {others}", all_errors[rest] @ old_outputs[rest])]

    def errors_of(scores: Sequence[Expression], log_total: Expression) -> list[Expression]:
        return [int(n == place) - exp(score - log_total) for n, score in enumerate(scores)]

    scores = [Formula(f"score({u.name})", dot(v, u), precision=SINGLE) for u in outputs]
    log_total = Formula("ln Z", log_sum_exp(*scores, *rest_before))
    errors = [Formula(f"error({u.name})", e) for u, e in zip(outputs, errors_of(scores, log_total), strict=True)]
    moves = _moves(v, outputs, errors, rate, rest_pull)
    moved = [vector_formula(f"{old.name}′", new, precision=SINGLE) for old, new in moves]
    new_scores = [Formula(f"score({u.name})", dot(moved[0], u)) for u in moved[1:]]
    before = Formula("loss before", log_total - scores[place])
    after = Formula("loss after", log_sum_exp(*new_scores, *rest_after) - new_scores[place])
    kernel_errors = errors_of([dot(v, u) for u in outputs], log_total)
    trained = _trained(_moves(v, outputs, kernel_errors, rate, rest_pull), [*inputs, *matrix[shown]])
    cells: list[list[Cell]] = [[u.name, score, error] for u, score, error in zip(outputs, scores, errors, strict=True)]
    steps: list[Step] = [
        Rule("P(u)", exp(Symbol("score(u)") - Symbol("ln Z")), "where Z is the sum of exp(score) over all words"),
        Note("The loss is −ln P of the true word. Its error is 1 − P, and that of any other word is −P."),
        *rest_before,
        log_total,
        Table("", ("output", "score", "error"), cells, [(place, 2)]),
        before,
        *_update_rules(),
        rate,
        *rest_pull,
        *moved,
        *new_scores,
        *rest_after,
        after,
        Key({"v": "the input vector", "′": "after the step"}),
        Section("The same step by training's own code", [_training_table(moved, trained)]),
    ]
    return outputs, GradientStep(scores, before, after, moved, trained, steps)


def _outputs(labels: Sequence[str], vectors: Array) -> list[Formula]:
    return [premise(f"u[{show(label)}]", vector) for label, vector in zip(labels, vectors, strict=True)]


def _update_rules() -> list[Step]:
    u, v, rate, error = map(Symbol, ("u", "v", "rate", "error(u)"))
    return [Rule("v′", v + rate * over("sum", "u", error * u)), Rule("u′", u + rate * error * v)]


def _moves(
    v: Formula,
    outputs: Sequence[Formula],
    errors: Sequence[Expression],
    rate: Formula,
    other_pulls: Sequence[Formula] = (),
) -> list[tuple[Formula, Expression]]:
    """Each vector, the input first, with the expression of where the step takes it."""
    pairs = list(zip(errors, outputs, strict=True))
    pull = total([*(error * u for error, u in pairs), *other_pulls])
    return [(v, v + rate * pull), *((u, u + rate * error * v) for error, u in pairs)]


def _copies(v: Formula, outputs: Any) -> tuple[Array, Array]:
    """The input and the outputs, laid out as the trainers need them."""
    dim = len(v.value)
    inputs, matrix = aligned_matrix(1, dim), aligned_matrix(len(outputs), dim)
    inputs[0, :dim], matrix[:, :dim] = v.value, np.reshape(outputs, (-1, dim))
    return inputs, matrix


def _trained(moves: Sequence[tuple[Formula, Expression]], found: Sequence[Array]) -> list[Formula]:
    return [
        vector_formula(f"{old.name}′ in training", new, vector[: len(old.value)])
        for (old, new), vector in zip(moves, found, strict=True)
    ]


def _training_table(moved: Sequence[Formula], trained: Sequence[Formula]) -> Table:
    cells: list[list[Cell]] = [[vector.name, found] for vector, found in zip(moved, trained, strict=True)]
    return Table("", ("vector", "in floats of 32 bits"), cells, has_lines=False)
