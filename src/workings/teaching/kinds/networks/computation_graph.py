"""A computation graph, and backpropagation through it (Rumelhart, Hinton and Williams, 1986).

∂output/∂v = Σ over the nodes u that use v of ∂output/∂u × ∂u/∂v
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from workings.core.errors import UsageError
from workings.explain.expression import (
    ADD,
    DIVIDE,
    MULTIPLY,
    POWER,
    SUBTRACT,
    Expression,
    Given,
    Operator,
    Symbol,
    exp,
    least,
    lift,
    ln,
    most,
    sigmoid,
    sqrt,
    tanh,
)
from workings.explain.steps import Formula, Rule

_LARGEST, _NEGLIGIBLE, _LONGEST_DENOMINATOR = 1e100, 1e-9, 10**30


class Gate(NamedTuple):
    """An operation. `slope` takes the place of an operand, the gate's own value and its operands."""

    forward: Callable[..., Expression]
    slope: Callable[..., Any]
    convention: str = ""  # for a question to state
    kink: str = ""  # the same, but only where it meets the point at which it has no slope


def _step(number: Any) -> int:
    return int(number > 0)


def _share_of_lead(own: Any, other: Any) -> Any:
    return Fraction(1, 2) if own == other else int(own > other)


def _power_slope(place: int, own: Expression, base: Expression, exponent: Expression) -> Any:
    if place == 1:
        return own * ln(base)
    if exponent.value == 0:
        return 0
    lowered = exponent.value - 1 if isinstance(exponent, Given) else exponent - 1
    return exponent * base**lowered


_relu_slope, _leads = Operator("ReLU′", _step), Operator("leads", _share_of_lead)
_ON_A_TIE = "Where the arguments of max or min are equal, each gets half of the gradient."

PLUS = Gate(ADD, lambda place, own, a, b: 1)
MINUS = Gate(SUBTRACT, lambda place, own, a, b: -1 if place else 1)
TIMES = Gate(MULTIPLY, lambda place, own, a, b: a if place else b)
OVER = Gate(DIVIDE, lambda place, own, a, b: -a / b**2 if place else 1 / b)
TO_THE = Gate(POWER, _power_slope)
NEGATIVE = Gate(lambda a: -a, lambda place, own, a: -1)
SAME = Gate(lift, lambda place, own, a: 1)
MAX = Gate(most, lambda place, own, a, b: _leads(b, a) if place else _leads(a, b), kink=_ON_A_TIE)
MIN = Gate(least, lambda place, own, a, b: _leads(a, b) if place else _leads(b, a), kink=_ON_A_TIE)
EXP = Gate(exp, lambda place, own, a: own)
LOG = Gate(ln, lambda place, own, a: 1 / a, "Logarithms are natural.")
SQRT = Gate(sqrt, lambda place, own, a: 1 / (2 * own))
SIGMOID = Gate(sigmoid, lambda place, own, a: own * (1 - own), "σ(z) is 1 / (1 + exp(−z)).")
TANH = Gate(tanh, lambda place, own, a: 1 - own**2)
RELU = Gate(
    Operator("ReLU", lambda number: max(number, 0)),
    lambda place, own, a: _relu_slope(a),
    "ReLU(z) is max(0, z).",
    "Take the slope of ReLU at 0 to be 0.",
)


def _added(flows: list[Expression]) -> Expression:
    """Unlike `total`, it keeps a flow of 0, which the reader has to find too."""
    return ADD(*flows) if len(flows) > 1 else flows[0]


class Node(NamedTuple):
    """An operand is a constant, or the name of an input or of an earlier node."""

    name: str
    gate: Gate
    operands: Sequence[str | Fraction]

    def definition(self) -> Rule:
        symbols = (Symbol(operand) if isinstance(operand, str) else Given(operand) for operand in self.operands)
        return Rule(self.name, self.gate.forward(*symbols))


class Graph(NamedTuple):
    """Its nodes are in the order in which they are calculated, and the last is its output."""

    inputs: Mapping[str, Fraction]
    nodes: Sequence[Node]

    @property
    def output(self) -> str:
        return self.nodes[-1].name

    def forward(self) -> dict[str, Formula]:
        """Each node's value."""
        values: dict[str, Formula] = {}
        for node in self.nodes:
            values[node.name] = _finite(node.name, node.gate.forward(*self._operands(node, values)))
        return values

    def backward(
        self, values: Mapping[str, Formula], combine: Callable[[list[Expression]], Expression] = _added
    ) -> dict[str, Formula]:
        """The output's gradient at each other node and input, from the last. `combine` joins those of its uses."""
        flows = defaultdict[str, list[Expression]](list)
        gradients: dict[str, Formula] = {}
        for node in reversed(self.nodes):
            if node.name != self.output:
                gradients[node.name] = _finite(self.gradient_name(node.name), combine(flows[node.name]))
            operands = self._operands(node, values)
            for place, operand in enumerate(node.operands):
                if isinstance(operand, str):
                    slope = node.gate.slope(place, lift(values[node.name]), *operands)
                    flows[operand].append(MULTIPLY(gradients.get(node.name, 1), slope))
        return gradients | {name: _finite(self.gradient_name(name), combine(flows[name])) for name in self.inputs}

    def conventions(self) -> list[str]:
        """The sentences that are needed to work it at these inputs."""
        values, sentences = self.forward(), []
        for node in self.nodes:
            sentences.append(node.gate.convention)
            if node.gate.kink:
                first, second, *_ = (*(operand.value for operand in self._operands(node, values)), 0)
                if first == second:  # ReLU is a max with 0
                    sentences.append(node.gate.kink)
        return list(dict.fromkeys(filter(None, sentences)))

    def gradient_name(self, name: str) -> str:
        return f"∂{self.output}/∂{name}"

    def _operands(self, node: Node, values: Mapping[str, Formula]) -> list[Expression]:
        known: Mapping[Any, Any] = {**self.inputs, **values}
        return [lift(known[operand] if isinstance(operand, str) else operand) for operand in node.operands]


def _finite(name: str, expression: Expression) -> Formula:
    """A fraction that has grown too long goes on as a float, as powers of powers would fill the memory."""
    value = expression.value
    if not abs(value) < _LARGEST:
        is_undefined = isinstance(value, float) and not math.isfinite(value)
        cause = f"{name} has no finite value at these inputs" if is_undefined else f"{name} is over {_LARGEST:g}"
        raise UsageError(cause, "Check for a division by 0, a large power, or a log or root of a number up to 0.")
    is_long = isinstance(value, Fraction) and value.denominator > _LONGEST_DENOMINATOR
    formula = Formula(name, expression, float(value) if is_long else value)
    if not formula.value and abs(value) > _NEGLIGIBLE:
        raise UsageError(f"{name} is lost in the rounding of much larger numbers", "Give smaller values.")
    return formula
