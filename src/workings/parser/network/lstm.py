"""Long short-term memory (Hochreiter and Schmidhuber, 1997), over many sentences at once.

    input, forget, output, new = σ, σ, σ, tanh of  x[t] W + hidden[t − 1] U + b
    cell[t]                    = forget · cell[t − 1] + input · new
    hidden[t]                  = output · tanh(cell[t])

Words lie by step: the first word of every sentence, then every second word, and so on, with the longest sentence first.
"""

from typing import NamedTuple

import numpy as np

from workings.algorithms.rows import aligned_matrix
from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import single
from workings.parser.network.products import add_product, affine, panels_of

UNITS = 128
GATES = 4 * UNITS
_INPUT, FORGET, _OUTPUT, _NEW = range(0, GATES, UNITS)
_SATURATED = 4.97  # where the approximation of tanh reaches 1


class Schedule(NamedTuple):
    """Step t has rows starts[t]:starts[t + 1]. Each row has a word, and past step 0 a row `before` it."""

    starts: Array
    words: Array
    before: Array

    @classmethod
    def both_ways(cls, lengths: Array) -> tuple["Schedule", "Schedule"]:
        """From left to right, and from right to left."""
        longest_first = np.argsort(-lengths, kind="stable")
        sizes = np.bincount(lengths)[::-1].cumsum()[::-1][1:]
        starts = offsets_of(sizes)
        steps = np.repeat(np.arange(len(sizes)), sizes)
        ranks = np.arange(len(steps)) - starts[steps]
        sentences, edges = longest_first[ranks], offsets_of(lengths)
        before = (starts[steps - 1] + ranks)[steps > 0]
        return cls(starts, edges[sentences] + steps, before), cls(starts, edges[sentences + 1] - 1 - steps, before)


class Lstm(NamedTuple):
    """W, U and b; or a gradient for each."""

    weights: Array
    recurrent: Array
    bias: Array


class Run(NamedTuple):
    """What one direction computed, by row of its schedule."""

    inputs: Array
    gates: Array
    cells: Array
    hidden: Array


def run_lstm(lstm: Lstm, inputs: Array, schedule: Schedule) -> Run:
    """`inputs` go by word."""
    inputs = inputs[schedule.words]
    cells, hidden = aligned_matrix(len(inputs), UNITS), aligned_matrix(len(inputs), UNITS)
    run = Run(inputs, affine(inputs, lstm.weights, lstm.bias), cells, hidden)
    _forward(panels_of(lstm.recurrent), schedule.starts, run)
    return run


def lstm_gradients(lstm: Lstm, run: Run, schedule: Schedule, d_outputs: Array, d_inputs: Array) -> Lstm:
    """The gradients of the weights. That of the inputs is added to `d_inputs`, which like `d_outputs` goes by word."""
    d_gates, d_cells = aligned_matrix(len(run.gates), GATES), aligned_matrix(len(run.gates), UNITS)
    changes = Run(d_inputs, d_gates, d_cells, d_outputs[schedule.words])
    _backward(panels_of(lstm.recurrent.T), schedule.starts, run, changes)
    d_inputs[schedule.words] += affine(d_gates, lstm.weights.T)
    d_recurrent = affine(run.hidden[schedule.before].T, d_gates[schedule.starts[1] :])
    return Lstm(affine(run.inputs.T, d_gates), d_recurrent, d_gates.sum(axis=0, keepdims=True))


@kernel
def _forward(recurrent: Array, starts: Array, run: Run) -> None:
    """`run.gates` come with x W + b, and leave with the gates' values."""
    for step in range(len(starts) - 1):
        first, end = starts[step], starts[step + 1]
        back = first - starts[step - 1] if step else 0  # at the start, a row's own cell serves: it is still zero
        if step:
            add_product(run.hidden[first - back : end - back], recurrent, run.gates[first:end])
        for row in range(first, end):
            _cell(run.gates[row], run.cells[row - back], run.cells[row], run.hidden[row])


@kernel
def _cell(gates: Array, before: Array, cell: Array, hidden: Array) -> None:
    """One step of one sentence."""
    half = single(0.5)
    for i in range(_NEW):
        gates[i] = half + half * _tanh(half * gates[i])
    for i in range(_NEW, GATES):
        gates[i] = _tanh(gates[i])
    for i in range(UNITS):
        cell[i] = gates[FORGET + i] * before[i] + gates[_INPUT + i] * gates[_NEW + i]
    for i in range(UNITS):
        hidden[i] = gates[_OUTPUT + i] * _tanh(cell[i])


@kernel
def _backward(transposed: Array, starts: Array, run: Run, changes: Run) -> None:
    """From the last step to the first. `changes` has the gradient of each part of the run."""
    for step in range(len(starts) - 2, -1, -1):
        first, end = starts[step], starts[step + 1]
        back = first - starts[step - 1] if step else 0
        for row in range(first, end):
            _cell_gradient(run, row, changes)
            if step:
                _forget_gradient(run, row, row - back, changes)
        if step:
            add_product(changes.gates[first:end], transposed, changes.hidden[first - back : end - back])


@kernel
def _cell_gradient(run: Run, row: int, changes: Run) -> None:
    """From a row's hidden state to its cell, and to all gates but the one that forgets."""
    one = single(1)
    gates, cell = run.gates[row], run.cells[row]
    d_gates, d_cell, d_hidden = changes.gates[row], changes.cells[row], changes.hidden[row]
    for i in range(UNITS):
        squashed, output = _tanh(cell[i]), gates[_OUTPUT + i]
        d_gates[_OUTPUT + i] = d_hidden[i] * squashed * output * (one - output)
        d_cell[i] += d_hidden[i] * output * (one - squashed * squashed)
    for i in range(UNITS):
        admitted, new = gates[_INPUT + i], gates[_NEW + i]
        d_gates[_INPUT + i] = d_cell[i] * new * admitted * (one - admitted)
        d_gates[_NEW + i] = d_cell[i] * admitted * (one - new * new)


@kernel
def _forget_gradient(run: Run, row: int, before: int, changes: Run) -> None:
    """From a row's cell to its forget gate, and to the cell before."""
    gates, cell_before = run.gates[row], run.cells[before]
    d_gates, d_cell, d_cell_before = changes.gates[row], changes.cells[row], changes.cells[before]
    for i in range(UNITS):
        kept = gates[FORGET + i]
        d_gates[FORGET + i] = d_cell[i] * cell_before[i] * kept * (single(1) - kept)
        d_cell_before[i] = d_cell[i] * kept


@kernel
def _tanh(x: float) -> float:
    """Lambert's continued fraction, right to 1e-4. Unlike a call to the C library, it runs in SIMD lanes."""
    x = min(max(x, single(-_SATURATED)), single(_SATURATED))
    square = x * x
    above = single(135135) + square * (single(17325) + square * (single(378) + square))
    below = single(135135) + square * (single(62370) + square * (single(3150) + square * single(28)))
    return x * above / below
