"""Backpropagation, through a typed expression or a small network."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from operator import itemgetter
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError
from workings.core.exact import ExactDecimal
from workings.explain.expression import Expression, Given, total
from workings.explain.notation import Notation
from workings.explain.steps import Formula, Key, Note, Place, Section, Step, Table
from workings.explain.values import show, show_with_decimal
from workings.teaching.kinds.networks.computation_graph import MAX, MIN, RELU, SAME, SIGMOID, Gate, Graph
from workings.teaching.kinds.networks.network_graph import Network
from workings.teaching.kinds.networks.typed_graph import read_graph
from workings.teaching.problems.problem import Matrix, Misconception, Number, Problem, Solution, Text, Vector, about

# Each has four operations and three inputs, of which one is used twice.
_EXPRESSIONS = (
    "({a} + {b}) * ({a} * {c} - 1)",
    "({a} * {b} - {c}) ^ 2 * {a}",
    "relu({a} * {b} + {c}) * {b}",
    "({a} - {b}) * max({a} * {c}, {b})",
    "({a} * {b} + {c}) * ({c} - 4)",
    "({a} ^ 2 + {b}) * {c} * {a}",
    "3 * ({a} * {b} + {c}) * {a}",
)
_CHAIN_RULE = "A gradient is the sum, over the nodes that use the value, of that node's gradient times its own slope."
_LEAD = "1 if a is greater than b, 1/2 if they are equal, and otherwise 0"


class Backprop(Problem):
    """Find the value and the gradients of an expression, or of a small network's loss, by backpropagation."""

    asks, worth = ("value", "gradients", "updated"), 6
    expression: Annotated[str, Field(max_length=1000)] | None = about(
        "with + - * / ^, exp, ln, sqrt, sigmoid, tanh, relu, max and min; earlier lines may name parts of it", None
    )
    values: dict[Text, Number] = about("of the expression's variables", {})
    inputs: Vector | None = about("in place of an expression: a network's input", None)
    weights: list[Matrix] = about("its matrix for each layer, with a row for each unit", [])
    biases: list[Vector] = about("its vector for each layer, if it has any", [])
    activation: Literal["relu", "sigmoid", "tanh"] = about("of its hidden layers", "relu")
    loss: Literal["squared", "cross-entropy"] = about("the latter after a sigmoid, or a softmax of several", "squared")
    target: Vector | None = about("a number for each of its outputs", None)
    rate: Number | None = about("the learning rate, to take one step of gradient descent", None)

    @cached_property
    def _graph(self) -> Graph:
        is_network = any([self.inputs, self.weights, self.biases, self.target])
        if self.expression is not None and self.values and not is_network:
            return read_graph(self.expression, self.values)
        if self.inputs and self.weights and self.target and self.expression is None and not self.values:
            return Network(self.inputs, self.weights, self.biases, self.activation, self.loss, self.target).graph()
        cure = "Give `expression` and `values`; or else `inputs`, `weights` and `target`."
        raise UsageError("this is neither a whole expression nor a whole network", cure)

    def solve(self) -> Solution:
        graph = self._graph
        values = graph.forward()
        gradients = graph.backward(values)
        conclusion = self._conclusion(values, gradients)
        steps: list[Step] = [
            Section("The forward pass", list(values.values()), True),
            Section("The backward pass", [Note(_CHAIN_RULE), *gradients.values()], True),
        ]
        if self.rate is not None:
            steps.append(Section("The step of gradient descent", list(conclusion["updated"].values()), True))
        if any(node.gate in (MAX, MIN) for node in graph.nodes):
            steps.append(Key({"leads(a, b)": _LEAD}))
        rows = [(node.name, values[node.name], gradients[node.name]) for node in graph.nodes[:-1]]
        table = Table("The nodes", ("node", "value", graph.gradient_name("node")), rows, has_lines=False)
        found = ", ".join(f"{gradients[name].name} = {show(gradients[name].value)}" for name in graph.inputs)
        answer = f"{graph.output} is {show_with_decimal(values[graph.output].value)}, and its gradients are {found}."
        return Solution(conclusion, steps, table if rows else None, answer=answer)

    def _conclusion(self, values: Mapping[str, Formula], gradients: Mapping[str, Formula]) -> dict[str, Any]:
        inputs = self._graph.inputs
        conclusion = {"value": values[self._graph.output], "gradients": {name: gradients[name] for name in inputs}}
        if self.rate is None:
            return conclusion
        updated = {
            name: Formula(f"new {name}", Given(old) - self.rate * gradients[name]) for name, old in inputs.items()
        }
        return conclusion | {"updated": updated}

    def statement(self) -> list[Step]:
        graph = self._graph
        steps = self._network_in_words() if self.expression is None else self._expression_in_words()
        sentences = graph.conventions()
        sentences.append(f"Find the value of each node, and then the gradients of {graph.output} by backpropagation.")
        if self.rate is not None:
            sentences.append(f"Then take one step of gradient descent, with the learning rate {show(self.rate)}.")
        return [*steps, Note(" ".join(sentences))]

    def _expression_in_words(self) -> list[Step]:
        graph = self._graph
        inputs = ", ".join(f"{name} = {show(value)}" for name, value in graph.inputs.items())
        opening = Note(
            f"A computation graph has the inputs {inputs}. It calculates {graph.output} through these nodes."
        )
        return [opening, *(node.definition() for node in graph.nodes)]

    def _network_in_words(self) -> list[Step]:
        last, vector = len(self.weights), Notation().vector
        activation = {"relu": "ReLU", "sigmoid": "σ", "tanh": "tanh"}[self.activation]
        equations, tables, below = [], [], "x"
        for layer, matrix in enumerate(self.weights, 1):
            equations.append(f"z{layer} = W{layer} {below}" + (f" + b{layer}" if self.biases else ""))
            below = f"h{layer}"
            if layer < last:
                equations.append(f"{below} = {activation}(z{layer})")
            columns = ["unit i", *(f"W{layer}[i, {j}]" for j in range(1, len(matrix[0]) + 1))]
            rows: list[list[Any]] = [[str(unit), *row] for unit, row in enumerate(matrix, 1)]
            if self.biases:
                columns.append(f"b{layer}[i]")
                rows = [[*row, bias] for row, bias in zip(rows, self.biases[layer - 1], strict=True)]
            tables.append(Table(f"Layer {layer}", columns, rows))
        opening = (
            f"A feed-forward network reads x = {vector(self.inputs or [])}, and calculates {'; '.join(equations)}."
        )
        target = f"The target is {vector(self.target or [])}, for which the loss is"
        return [
            Note(f"{opening} An index in brackets picks a unit."),
            *tables,
            Note(target),
            self._graph.nodes[-1].definition(),
        ]

    def label(self, name: str, key: Any = "") -> str:
        if name == "value":
            return f"The value of {self._graph.output}"
        return self._graph.gradient_name(key) if name == "gradients" else f"{key} after the step"

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        node = self._graph.nodes[row].name
        return f"The value of {node}" if column == 1 else self._graph.gradient_name(node)

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        graph = self._graph
        values = graph.forward()
        right = graph.backward(values)
        one_path = "A value that is used several times gets the sum of the gradients from all its uses, not just one."
        mistakes: list[tuple[str, Graph, Callable[[list[Expression]], Expression]]] = [
            (one_path, graph, itemgetter(0)),
            (one_path, graph, itemgetter(-1)),
            ("ReLU passes no gradient where its input is not positive.", self._without_slope(RELU), total),
            ("The sigmoid's own slope, σ × (1 − σ), is left out.", self._without_slope(SIGMOID), total),
        ]
        for remark, mistaken, combine in mistakes:
            try:
                gradients = mistaken.backward(values, combine)
            except UsageError:  # only the right gradients need be finite
                continue
            cells = {found.name: found.value for name, found in gradients.items() if found.value != right[name].value}
            if cells:
                yield Misconception(remark, Solution(self._conclusion(values, gradients), []).result, cells)

    def _without_slope(self, gate: Gate) -> Graph:
        nodes = [node._replace(gate=SAME) if node.gate is gate else node for node in self._graph.nodes]
        return self._graph._replace(nodes=nodes)

    def varied(self, random: Random) -> dict[str, Any]:
        names = ("values",) if self.expression is not None else ("inputs", "weights", "biases")
        return {name: _moved(given, random) for name in names if (given := getattr(self, name))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """No gradient of an input is 0 or 1, and no two are alike."""
        names = random.choice(["xyz", "abc", "wxb", "pqr"])
        expression = random.choice(_EXPRESSIONS).format(**dict(zip("abc", names, strict=True)))
        while True:
            values = dict(zip(names, map(Fraction, random.sample([-4, -3, -2, 2, 3, 4, 5], 3)), strict=True))
            graph = read_graph(expression, values)
            gradients = graph.backward(graph.forward())
            found = {gradients[name].value for name in names} - {0, 1}
            if len(found) == len(names) and max(map(abs, found)) < 200:
                return {"expression": expression, "values": values}


def _moved(given: Any, random: Random) -> Any:
    """Numbers of the same signs and in the same form, up to two units of their last place away."""
    if isinstance(given, dict):
        return {name: _moved(item, random) for name, item in given.items()}
    if isinstance(given, list):
        return [_moved(item, random) for item in given]
    unit = Fraction(1, given.denominator)
    if isinstance(given, ExactDecimal):
        unit = next(ExactDecimal(1, 10**places) for places in range(1, 60) if 10**places % given.denominator == 0)
    near = [given + steps * unit for steps in range(-2, 3)]
    return random.choice([number for number in near if number * given > 0] or near)
