"""Parameters, attention, recurrence and masking. All but the last need the extra `neural`."""

import math
from fractions import Fraction
from itertools import zip_longest
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.core.errors import UsageError, require_range
from workings.explain.expression import Given, Symbol, dot, exp, product, sqrt, tanh, total
from workings.explain.steps import Formula, Rule, Step, Table, premise
from workings.explain.values import show, show_with_decimal
from workings.teaching.problem import Count, Matrix, Number, Problem, Solution, Vector, about, floats

Size = Annotated[int, Field(ge=1, le=1 << 16)]
_LARGEST_PLAIN_SCORE = 30  # beyond, the highest score is taken from all before they are raised


class Parameters(Problem):
    """Count the parameters. An averaging network has embeddings, any hidden layers, and a linear output. A Transformer
    layer has Q, K, V, O and two feed-forward matrices, all with biases, and two layer norms.
    """

    asks = ("parameters",)
    network: Literal["averaging", "transformer"] = about("of a Transformer, only the layers count")
    dim: Size = about("of an embedding")
    words: Annotated[int, Field(ge=1, le=10**8)] | None = about("in an averaging network's vocabulary", None)
    classes: Size | None = about("without any, it has no output", None)
    hidden: Size | None = about("the width of a hidden or feed-forward layer", None)
    layers: Annotated[int, Field(ge=1, le=100)] = about("of that width", 1)
    distinct_layers: Size | None = about("a Transformer's layers share this many sets of weights", None)
    bias: bool = about("whether an averaging network has biases", True)

    def solve(self) -> Solution:
        from workings.neural import by_hand

        if self.network == "transformer":
            shapes = by_hand.stack_shapes(
                dim=self.dim, hidden=self.hidden, layers=self.layers, distinct_layers=self.distinct_layers, heads=1
            )
        else:
            layers = self.layers if self.hidden else 0
            shapes = by_hand.averaging_shapes(self.words or 1, self.dim, self.classes or 1, self.hidden or 0, layers)
            shapes = {
                n: shape
                for n, shape in shapes.items()
                if (self.bias or "bias" not in n) and (self.classes or "output" not in n)
            }
        first = {name: shape for name, shape in shapes.items() if not name[0].isdigit() or name[:2] == "0."}
        sizes = [Formula(name, product(map(Given, shape)), math.prod(shape)) for name, shape in first.items()]
        rows = [(size.name, " × ".join(map(show, first[size.name])), size) for size in sizes]
        steps: list[Step] = [Table("", ("tensor", "shape", "parameters"), rows, has_lines=False)]
        expression = total(sizes)
        if len(shapes) > len(first):
            layer = Formula("one layer", expression)
            steps.append(layer)
            expression = Given(len({name.partition(".")[0] for name in shapes})) * layer
        parameters = Formula("parameters", expression, sum(map(math.prod, shapes.values())))
        answer = f"The network has {show(parameters.value)} parameters."
        return Solution({"parameters": parameters}, [*steps, parameters], answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        sizes = {"dim": random.choice([4, 8, 10]), "hidden": random.choice([16, 20, 32])}
        return sizes | random.choice(
            [{"network": "averaging", "words": 1000, "classes": 5}, {"network": "transformer", "layers": 2}]
        )


class Attention(Problem):
    """Find the weights softmax(Q Kᵀ / √d), and the outputs. Under a causal mask, no row sees a later one."""

    asks, varies = ("last_output",), ("queries", "keys", "values")
    queries: Matrix = about("a row for each position")
    keys: Matrix | None = about("the queries by default", None)
    values: Matrix | None = about("the keys by default", None)
    causal: bool = about("the mask", False)

    def solve(self) -> Solution:
        from workings.neural import by_hand

        keys = self.keys or self.queries
        weights, outputs = by_hand.attention(*floats([self.queries, keys, self.values or keys]), causal=self.causal)
        seen = min(len(keys), len(self.queries)) if self.causal else len(keys)
        vectors = {"q": self.queries, "k": keys[:seen], "v": (self.values or keys)[:seen]}
        q, k, v = ([premise(f"{name}{n}", row) for n, row in enumerate(rows, 1)] for name, rows in vectors.items())
        root = sqrt(len(keys[0])) if len(keys[0]) > 1 else 1
        scores, sums, shares, mixed = [], [], [], []
        for i, query in enumerate(q, 1):
            visible = k[:i] if self.causal else k
            scores.append([Formula(f"score({i}, {j})", dot(query, key) / root) for j, key in enumerate(visible, 1)])
            top = max(scores[-1], key=lambda score: score.value)
            powers = [exp(score - top if abs(top.value) > _LARGEST_PLAIN_SCORE else score) for score in scores[-1]]
            sums.append(Formula(f"Z({i})", total(powers)))
            parts = [*(power / sums[-1] for power in powers), *[Given(0)] * (len(keys) - len(powers))]
            found = enumerate(zip(parts, weights[i - 1], strict=True), 1)
            shares.append([Formula(f"weight({i}, {j})", part, weight) for j, (part, weight) in found])
            terms = [share * value for share, value in zip(shares[-1], v[: len(visible)], strict=False)]
            mixed.append(Formula(f"output({i})", total(terms), outputs[i - 1]))
        weight_table = _grid("Weights", shares, len(keys))
        steps: list[Step] = [
            Table(
                "", ("row", "query", "key", "value"), [(str(n), *row) for n, row in enumerate(zip_longest(q, k, v), 1)]
            ),
            Rule("weight(i, j)", exp(Symbol("score(i, j)")) / Symbol("Z(i)"), "where Z(i) adds up the row's powers"),
            _grid("Scores", scores, len(keys)),
            *sums,
            weight_table,
            *mixed,
        ]
        answer = f"The last output is ({', '.join(map(show, outputs[-1]))})."
        return Solution(
            {"weights": shares, "outputs": mixed, "last_output": mixed[-1]}, steps, weight_table, answer=answer
        )

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"queries": random.sample([[1, 0], [0, 1], [1, 1], [2, 0], [0, 2]], 3), "causal": random.random() < 0.5}


def _grid(caption: str, rows: list[list[Formula]], width: int) -> Table:
    cells = [[str(n), *row, *[None] * (width - len(row))] for n, row in enumerate(rows, 1)]
    return Table(caption, ["row", *map(str, range(1, width + 1))], cells)


class Rnn(Problem):
    """Find the states of h ← tanh(recurrent × h + weight × x + bias), from h = 0."""

    asks, varies = ("states",), ("inputs",)
    inputs: Vector = about("each x")
    recurrent: Number = about("the weight of the state")
    weight: Number = about("that of the input", Fraction(1))
    bias: Number = about("added at each step", Fraction(0))

    def solve(self) -> Solution:
        from workings.neural import by_hand

        states = by_hand.rnn_states(*floats([self.inputs, self.recurrent, self.weight, self.bias]))
        steps: list[Formula] = []
        for t, (x, state) in enumerate(zip(self.inputs, states, strict=True), 1):
            carried = product([self.recurrent, steps[-1]]) if steps else 0
            steps.append(Formula(f"h{t}", tanh(total([carried, product([self.weight, Given(x)]), self.bias])), state))
        return Solution({"states": steps}, steps, answer=f"The last state is {show(steps[-1].value)}.")

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"inputs": random.choices([-1, 1], k=3), "recurrent": random.choice(["0.5", 1, 2])}


class Masking(Problem):
    """Of so many tokens, a share is predicted. Find how many are expected to be masked, replaced and kept."""

    asks = ("targets", "masked", "replaced", "kept")
    tokens: Count = about("how many")
    rate: Number = about("the share that is predicted")
    split: tuple[Number, Number, Number] = about("masked, replaced and kept", tuple(map(Fraction, (80, 10, 10))))

    def solve(self) -> Solution:
        require_range(0, 1, rate=float(self.rate))
        require_range(0, split=float(min(self.split)))
        tokens = premise("tokens", self.tokens)
        targets, whole = Formula("targets", tokens * self.rate), Formula("all shares", total(self.split))
        if not whole.value:
            raise UsageError("split: all three shares are zero", "Give shares such as [80, 10, 10].")
        parts = {
            name: Formula(name, targets * share / whole) for name, share in zip(self.asks[1:], self.split, strict=True)
        }
        fates = ", ".join(f"{show_with_decimal(part.value)} {name}" for name, part in parts.items())
        answer = f"Of the tokens, {show_with_decimal(targets.value)} are predicted: {fates}."
        return Solution({"targets": targets, **parts}, [tokens, targets, whole, *parts.values()], answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"tokens": random.choice([200, 400, 1000]), "rate": random.choice(["0.15", "0.2", "0.4"])}
