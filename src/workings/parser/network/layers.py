"""The network's layers, from the words' inputs to their roles in arcs, and the gradient back through them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from workings.core.arrays import Array, offsets_of
from workings.parser.network.biaffine import FARTHEST, ROLE_SIZE, Roles, add_arc_gradients
from workings.parser.network.inputs import EMBEDDING_SIZE, VECTOR_SIZE
from workings.parser.network.lstm import GATES, UNITS, Lstm, Run, Schedule, lstm_gradients, run_lstm
from workings.parser.network.products import affine, padded

Parameters = dict[str, Array]
_LAYERS = (("forward1", "backward1"), ("forward2", "backward2"))
_ROLES = 4


def shapes(embeddings: int, labels: int) -> dict[str, tuple[int, int]]:
    """Of each of the parameters, by name."""
    found = {"embeddings": (embeddings, EMBEDDING_SIZE), "distances": (1, 2 * FARTHEST + 1)}
    size = VECTOR_SIZE + EMBEDDING_SIZE
    for layer in _LAYERS:
        for name in layer:
            found |= {f"{name}.weights": (size, GATES), f"{name}.recurrent": (UNITS, GATES), f"{name}.bias": (1, GATES)}
        size = 2 * UNITS
    dense = {
        "roles": (size, _ROLES * ROLE_SIZE),
        "pairing": (ROLE_SIZE, ROLE_SIZE),
        "labels": (ROLE_SIZE, padded(labels)),
    }
    for name, (rows, columns) in dense.items():
        found |= {f"{name}.weights": (rows, columns), f"{name}.bias": (1, columns)}
    return found


@dataclass
class Pass:
    """One pass over some sentences. Training gives `dropout`, which draws a factor for each value of a shape."""

    parameters: Parameters
    lengths: Array
    dropout: Callable[[tuple[int, ...]], Array] | None = None
    _factors: list[Array] = field(default_factory=list)
    _runs: dict[str, Run] = field(default_factory=dict)

    def forward(self, inputs: Array) -> Roles:
        self._schedules, values = Schedule.both_ways(self.lengths), inputs
        for layer in _LAYERS:
            values, outputs = self._dropped(values), np.empty((len(inputs), 2 * UNITS), np.float32)
            for name, schedule, half in zip(layer, self._schedules, np.hsplit(outputs, 2), strict=True):
                run = run_lstm(self._lstm(name), values, schedule)
                half[schedule.words] = run.hidden
                if self.dropout:
                    self._runs[name] = run
            values = outputs
        self._states = self._dropped(values)
        head, dependent, label_head, label_dependent = np.hsplit(self._dense("roles", self._states), _ROLES)
        self._unpaired = np.maximum(dependent, 0)
        return Roles(
            as_head=np.maximum(head, 0),
            as_dependent=self._dense("pairing", self._unpaired),
            label_as_head=label_head.copy(),
            label_as_dependent=label_dependent.copy(),
            distances=self.parameters["distances"].flatten(),
            label_weights=self.parameters["labels.weights"].copy(),
            label_bias=self.parameters["labels.bias"].flatten(),
        )

    def backward(self, roles: Roles, heads: Array, labels: Array) -> tuple[Parameters, Array]:
        """The gradients of −Σ log P(head, label), for the parameters and for the inputs. A label of −1 is unknown."""
        from scipy.special import softmax  # slow to import, and parsing does not need it

        found: Parameters = {}

        def through_dense(name: str, inputs: Array, d_outputs: Array) -> Array:
            found[f"{name}.weights"] = affine(inputs.T, d_outputs)
            found[f"{name}.bias"] = d_outputs.sum(axis=0, keepdims=True)
            return affine(d_outputs, self.parameters[f"{name}.weights"].T)

        changes = Roles(*map(np.zeros_like, roles))
        add_arc_gradients(roles, offsets_of(self.lengths), heads, np.zeros(len(heads), np.float32), changes)
        found["distances"] = changes.distances[None]
        d_head = changes.as_head * (roles.as_head > 0)
        d_dependent = through_dense("pairing", self._unpaired, changes.as_dependent) * (self._unpaired > 0)

        pairs = np.maximum(roles.label_as_head[heads] + roles.label_as_dependent, 0)
        errors = softmax(self._dense("labels", pairs), axis=1)
        errors[np.arange(len(labels)), labels] -= 1
        errors[labels < 0] = 0
        d_pairs = through_dense("labels", pairs, errors) * (pairs > 0)
        np.add.at(changes.label_as_head, heads, d_pairs)

        d_roles = np.hstack([d_head, d_dependent, changes.label_as_head, d_pairs])
        d_values = through_dense("roles", self._states, d_roles) * self._factors.pop()
        for layer in reversed(_LAYERS):
            factors = self._factors.pop()
            d_inputs = np.zeros_like(factors)
            for name, schedule, half in zip(layer, self._schedules, np.hsplit(d_values, 2), strict=True):
                gradients = lstm_gradients(self._lstm(name), self._runs[name], schedule, half, d_inputs)
                found |= {f"{name}.{part}": gradient for part, gradient in gradients._asdict().items()}
            d_values = d_inputs * factors
        return found, d_values

    def _dropped(self, values: Array) -> Array:
        if self.dropout is None:
            return values
        self._factors.append(self.dropout(values.shape))
        return values * self._factors[-1]

    def _lstm(self, name: str) -> Lstm:
        return Lstm(*(self.parameters[f"{name}.{part}"] for part in Lstm._fields))

    def _dense(self, name: str, values: Array) -> Array:
        return affine(values, self.parameters[f"{name}.weights"], self.parameters[f"{name}.bias"])
