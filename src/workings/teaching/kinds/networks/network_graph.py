"""A small feed-forward network and its loss, as a computation graph."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from workings.core.errors import UsageError
from workings.explain.expression import ADD, MULTIPLY, SUBTRACT, Expression, Given, exp, ln, sigmoid, total
from workings.teaching.kinds.networks.computation_graph import RELU, SIGMOID, TANH, Gate, Graph, Node

ACTIVATIONS = {"relu": RELU, "sigmoid": SIGMOID, "tanh": TANH}
_MOST_WEIGHTS = 60
Vector = Sequence[Fraction]


def _weighted_sum(*operands: Expression) -> Expression:
    """Of each weight and its input in turn, and then of a bias if one is left over."""
    terms: list[Expression] = [MULTIPLY(w, x) for w, x in zip(operands[::2], operands[1::2], strict=False)]
    if len(operands) % 2:
        terms.append(operands[-1])
    return ADD(*terms) if len(terms) > 1 else terms[0]


def _slope_of_sum(place: int, own: Expression, *operands: Expression) -> Any:
    partner = place - 1 if place % 2 else place + 1
    return operands[partner] if partner < len(operands) else 1


_WEIGHTED_SUM = Gate(_weighted_sum, _slope_of_sum)


def _squared_error(target: Vector) -> Gate:
    def forward(*outputs: Expression) -> Expression:
        return total(SUBTRACT(y, t) ** 2 for y, t in zip(outputs, target, strict=True)) / 2

    return Gate(forward, lambda place, own, *outputs: SUBTRACT(outputs[place], target[place]))


def _logistic_loss(target: Fraction) -> Gate:
    def forward(score: Expression) -> Expression:
        terms = {sigmoid(score): target, sigmoid(-score): 1 - target}
        return -total(share * ln(chance) for chance, share in terms.items() if share)

    return Gate(forward, lambda place, own, score: SUBTRACT(sigmoid(score), target), SIGMOID.convention)


def _softmax_loss(target: Vector) -> Gate:
    def chance(place: int, scores: Sequence[Expression]) -> Expression:
        return exp(scores[place]) / total(map(exp, scores))

    def forward(*scores: Expression) -> Expression:
        return -total(share * ln(chance(place, scores)) for place, share in enumerate(target) if share)

    return Gate(forward, lambda place, own, *scores: chance(place, scores) - Given(target[place]))


class Network(NamedTuple):
    """`weights` has a matrix for each layer, with a row for each unit. The last layer has no activation."""

    inputs: Vector
    weights: Sequence[Sequence[Vector]]
    biases: Sequence[Vector]
    activation: str
    loss: str
    target: Vector

    def graph(self) -> Graph:
        """Its inputs are the parameters. Unit i of layer n has the sum zn[i], and then the activation hn[i]."""
        self._require_fit()
        parameters, nodes = dict[str, Fraction](), list[Node]()
        below: list[str | Fraction] = list(self.inputs)
        for layer, matrix in enumerate(self.weights, 1):
            sums = []
            for unit, row in enumerate(matrix, 1):
                operands: list[str | Fraction] = []
                for place, (weight, source) in enumerate(zip(row, below, strict=True), 1):
                    parameters[name := f"W{layer}[{unit}, {place}]"] = weight
                    operands += [name, source]
                if self.biases:
                    parameters[name := f"b{layer}[{unit}]"] = self.biases[layer - 1][unit - 1]
                    operands.append(name)
                sums.append(Node(f"z{layer}[{unit}]", _WEIGHTED_SUM, operands))
            nodes += sums
            if layer < len(self.weights):
                gate = ACTIVATIONS[self.activation]
                nodes += [Node(f"h{layer}[{unit}]", gate, [node.name]) for unit, node in enumerate(sums, 1)]
            below = [node.name for node in nodes[-len(matrix) :]]
        return Graph(parameters, [*nodes, Node("L", self._loss_gate(), below)])

    def _loss_gate(self) -> Gate:
        if self.loss == "squared":
            return _squared_error(self.target)
        if not all(0 <= share <= 1 for share in self.target) or (len(self.target) > 1 and sum(self.target) != 1):
            cure = "Give [0] or [1] for one output, and for several a list such as [0, 1, 0]."
            raise UsageError("target: cross-entropy needs probabilities", cure)
        return _logistic_loss(self.target[0]) if len(self.target) == 1 else _softmax_loss(self.target)

    def _require_fit(self) -> None:
        width = len(self.inputs)
        for layer, matrix in enumerate(self.weights, 1):
            if any(len(row) != width for row in matrix):
                cure = "Give each layer a row for each of its units, with a weight for each of its inputs."
                raise UsageError(f"weights: the rows of layer {layer} must have the length {width}", cure)
            width = len(matrix)
        if self.biases and list(map(len, self.biases)) != list(map(len, self.weights)):
            raise UsageError(
                "biases: they do not fit the weights", "Give each layer a list, with a bias for each unit."
            )
        if len(self.target) != width:
            raise UsageError(f"target: it must have the length {width}", "Give a number for each output unit.")
        if sum(len(row) for matrix in self.weights for row in matrix) > _MOST_WEIGHTS:
            raise UsageError(f"weights: there are over {_MOST_WEIGHTS}", "Give a smaller network.")
