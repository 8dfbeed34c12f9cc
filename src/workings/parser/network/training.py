"""Training the network: Adam (Kingma and Ba, 2015) on the log-likelihood of the treebank's heads and labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.core.kernel import kernel
from workings.core.machine import single
from workings.parser.network.inputs import EMBEDDED, UNKNOWN, VECTOR_SIZE, Inputs
from workings.parser.network.layers import Parameters, Pass, shapes
from workings.parser.network.lstm import FORGET, UNITS

_SENTENCES_PER_STEP = 32
_RATE, _WARM_UP = 0.005, 0.03
_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.95, 1e-6
_DROPOUT = 0.2
_HIDDEN_SHARES = {"vector": 0.1, "word": 0.35, "lemma": 0.35, "pos": 0.1, "tag": 0.1, "morph": 0.1}


class Examples(NamedTuple):
    """By word: its rows of the inputs, how far to the right its head is (0 for the root's child), and its label."""

    lengths: Array
    rows: Array
    offsets: Array
    labels: Array

    def part(self, sentences: Array) -> "Examples":
        edges = offsets_of(self.lengths)
        words = np.concatenate([np.arange(edges[sentence], edges[sentence + 1]) for sentence in sentences])
        return Examples(self.lengths[sentences], self.rows[words], self.offsets[words], self.labels[words])


class _Moments(NamedTuple):
    """A parameter's values, and running means of its gradient and of the gradient's square."""

    values: Array
    means: Array
    squares: Array


def learn_parameters(
    inputs: Inputs, examples: Examples, labels: int, epochs: int, seed: int, advance: Callable[[float], None]
) -> Parameters:
    random = np.random.default_rng(seed)
    parameters = initial_parameters(len(inputs.values) + 1, labels, random)
    moments = {name: _Moments(each, np.zeros_like(each), np.zeros_like(each)) for name, each in parameters.items()}
    sentences = len(examples.lengths)
    batches = -(-sentences // _SENTENCES_PER_STEP)
    steps = [batch for _ in range(epochs) for batch in np.array_split(random.permutation(sentences), batches)]
    for number, batch in enumerate(steps):
        done = (number + 0.5) / len(steps)
        rate = _RATE * min(done / _WARM_UP, 1 - done)
        gradients, embedded = _gradients(parameters, inputs, examples.part(batch), random)
        for name, gradient in gradients.items():
            _adam(moments[name], embedded if name == "embeddings" else np.arange(len(gradient)), gradient, rate)
        advance(1 / len(steps))
    return parameters


def initial_parameters(embeddings: int, labels: int, random: np.random.Generator) -> Parameters:
    parameters = {}
    for name, (rows, columns) in shapes(embeddings, labels).items():
        deviation = 0.3 if name == "embeddings" else 0 if rows == 1 else (rows + columns) ** -0.5
        parameters[name] = random.normal(0, deviation, (rows, columns)).astype(np.float32)
        if name.startswith(("forward", "backward")) and name.endswith("bias"):
            parameters[name][:, FORGET : FORGET + UNITS] = 1  # a cell starts out remembering
    parameters["embeddings"][UNKNOWN] = 0
    return parameters


def _gradients(
    parameters: Parameters, inputs: Inputs, batch: Examples, random: np.random.Generator
) -> tuple[Parameters, Array]:
    """For each parameter. That of the embeddings has only the rows that the batch uses, whose numbers come second."""
    from scipy.sparse import csr_array  # slow to import, and parsing does not need it

    def dropout(shape: tuple[int, ...]) -> Array:
        return (random.random(shape, np.float32) >= _DROPOUT) * np.float32(1 / (1 - _DROPOUT))

    shares = [_HIDDEN_SHARES[name] for name in ("vector", *EMBEDDED)]
    rows = np.where(random.random(batch.rows.shape) < shares, UNKNOWN, batch.rows)
    network = Pass(parameters, batch.lengths, dropout)
    roles = network.forward(inputs.read(rows, parameters["embeddings"]))
    gradients, d_inputs = network.backward(roles, np.arange(len(rows)) + batch.offsets, batch.labels)

    of_embeddings = rows[:, 1:]
    words, columns = np.nonzero(of_embeddings != UNKNOWN)
    embedded, places = np.unique(of_embeddings[words, columns], return_inverse=True)
    uses = csr_array((np.ones(len(words), np.float32), (places, words)), shape=(len(embedded), len(rows)))
    return gradients | {"embeddings": uses @ d_inputs[:, VECTOR_SIZE:]}, embedded


@kernel
def _adam(moments: _Moments, rows: Array, gradient: Array, rate: float) -> None:
    """One step for these rows. The warm-up takes the place of Adam's correction of bias."""
    for place in range(len(rows)):
        row, changes = rows[place], gradient[place]
        values, means, squares = moments.values[row], moments.means[row], moments.squares[row]
        for i in range(len(values)):
            means[i] += single(1 - _MEAN_DECAY) * (changes[i] - means[i])
            squares[i] += single(1 - _SQUARE_DECAY) * (changes[i] * changes[i] - squares[i])
            values[i] -= single(rate) * means[i] / (np.sqrt(squares[i]) + single(_EPSILON))
