"""Parameters, attention, recurrence and masking. All but the last need the extra `neural`."""

import math
from fractions import Fraction
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from workings.explain.steps import Formula, Step, Table
from workings.teaching.problem import Count, Matrix, Number, Problem, Solution, Vector, about, floats

Size = Annotated[int, Field(ge=1, le=1 << 16)]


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
        first = [
            (name, " × ".join(map(str, shape)), math.prod(shape))
            for name, shape in shapes.items()
            if not name[0].isdigit() or name[:2] == "0."
        ]
        one, total = sum(count for *_, count in first), sum(map(math.prod, shapes.values()))
        steps: list[Step] = [Table("", ("tensor", "shape", "parameters"), [*first, ("sum", "", one)])]
        if total != one:
            steps.append(Formula("parameters", "{} × {}", (total // one, one), total))
        return Solution({"parameters": total}, steps)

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
        dots = [
            [
                None if self.causal and k > q else sum(a * b for a, b in zip(query, key, strict=True))
                for k, key in enumerate(keys)
            ]
            for q, query in enumerate(self.queries)
        ]
        grids: dict[str, Any] = {
            f"Dot products, to be divided by √{len(keys[0])}": dots,
            "Weights": weights,
            "Outputs": outputs,
        }
        tables = [
            Table(
                name, ["row", *map(str, range(1, len(rows[0]) + 1))], [[str(n), *row] for n, row in enumerate(rows, 1)]
            )
            for name, rows in grids.items()
        ]
        return Solution({"weights": weights, "outputs": outputs, "last_output": outputs[-1]}, tables, tables[1])

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"queries": random.sample([[1, 0], [0, 1], [1, 1], [2, 0], [0, 2]], 3), "causal": random.random() < 0.5}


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
        terms = enumerate(zip([0, *states], self.inputs, states, strict=False), 1)
        steps = [
            Formula(f"h{t}", "tanh({} × {} + {} × {} + {})", (self.recurrent, old, self.weight, x, self.bias), new)
            for t, (old, x, new) in terms
        ]
        return Solution({"states": states}, steps)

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
        targets, whole = self.tokens * self.rate, sum(self.split)
        parts = [
            Formula(name, "{} × {} / {}", (targets, share, whole), targets * share / whole)
            for name, share in zip(self.asks[1:], self.split, strict=True)
        ]
        steps = [Formula("targets", "{} × {}", (self.tokens, self.rate), targets), *parts]
        return Solution({formula.name: formula.value for formula in steps}, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"tokens": random.choice([200, 400, 1000]), "rate": random.choice(["0.15", "0.2", "0.4"])}
