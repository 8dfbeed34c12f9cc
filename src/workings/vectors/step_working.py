"""The working of one gradient step, taken by the trainers' own code on copies of the vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.machine import single
from workings.explain.values import Quoted, quote
from workings.explain.working import Formula, Note, Step, Table, Working
from workings.vectors import queries
from workings.vectors.algorithms.hierarchical_softmax import huffman_paths
from workings.vectors.algorithms.softmax import log_softmax, softmax_step
from workings.vectors.algorithms.step import Terms, Weights, descend
from workings.vectors.explanation import SHOWN, names, vectors_table
from workings.vectors.space import Space


def explain_step(
    space: Space, objective: str | None, given: Sequence[int], truth: int, noise: Sequence[int], rate: float
) -> Working:
    if space.contexts is None or objective is None:
        raise UsageError("these vectors have no context vectors to take a step on", "Train skip-gram or CBOW here.")
    if noise:
        rows = [truth, *noise]
        signs = np.array([1] + [-1] * len(noise))
        labels = names(space, rows)
    elif objective == "hierarchical-softmax" and space.counts is not None:
        path = huffman_paths(space.counts).row(truth)
        rows = (path >> 1).tolist()
        signs = 1 - 2 * (path & 1)
        labels = [f"node {node}" for node in path >> 1]
    else:
        rows = list(range(len(space.words)))
        signs = None
        labels = list(map(Quoted, space.words))
    old_input, old_outputs = space.vectors(given).mean(axis=0), space.contexts[rows]
    dim = len(old_input)
    inputs, outputs = aligned_matrix(1, dim), aligned_matrix(len(rows), dim)
    inputs[0, :dim], outputs[:, :dim] = old_input, old_outputs
    take_step = _stepper(inputs, outputs, signs, truth)
    before = take_step(rate)
    after = take_step(0)
    new_input, new_outputs = inputs[0, :dim], outputs[:, :dim]
    scores = (old_outputs @ old_input).astype(float)
    if signs is None:
        wanted = np.arange(len(rows)) == truth
        predicted = np.exp(log_softmax(scores))
        shown = queries.best_rows(np.abs(wanted - predicted), SHOWN)
        factors = predicted[[truth]]
    else:
        wanted = signs > 0
        predicted = np.exp(-np.logaddexp(0, -scores))
        shown = list(range(len(rows)))
        factors = np.where(wanted, predicted, 1 - predicted)
    table = [(labels[t], scores[t], predicted[t], int(wanted[t]), wanted[t] - predicted[t]) for t in shown]
    steps: list[Step] = [
        Formula("loss before", " ".join(["− ln {}"] * len(factors)), factors.tolist(), before),
        Table("", ("output", "score", "softmax" if signs is None else "σ(score)", "wanted", "error"), table),
        Note(f"The input moves by {rate:g} × Σ error × output, and each output by {rate:g} × error × input."),
        vectors_table("The input", ["before", "after"], [old_input, new_input]),
        vectors_table("The outputs, after", [labels[t] for t in shown], list(new_outputs[shown])),
        Formula("loss after", "", (), after),
    ]
    if len(given) > 1:
        steps.insert(-1, Note(f"The input is a mean, so each of its {len(given)} words gets the same change."))
    result = {
        "loss_before": before,
        "loss_after": after,
        "input": new_input.tolist(),
        "outputs": new_outputs[shown].tolist(),
    }
    title = f"One step from {quote(' '.join(names(space, given)))} to {quote(space.words[truth])}"
    return Working(title, result, steps)


def _stepper(inputs: Array, outputs: Array, signs: Array | None, truth: int) -> Callable[[float], float]:
    """A function that takes a step at a rate, and returns the loss before it."""
    if signs is None:
        return lambda rate: softmax_step(inputs, np.array([0]), outputs, np.array([truth]), rate)

    def take_step(rate: float) -> float:
        weights = Weights.of(inputs, outputs)
        terms = Terms.empty(len(outputs))
        terms.signs[4 : 4 + 4 * len(outputs) : 4] = signs
        targets = weights.stride * np.arange(len(outputs))
        descend(weights, (0, 0, 0, 0), targets, single(rate), terms)
        return float(-np.log(terms.likelihoods).sum())

    return take_step
