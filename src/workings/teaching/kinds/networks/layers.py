"""Attention, recurrence and masking. They need no PyTorch: the tests hold them to the real networks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from workings.core.errors import UsageError, require_range
from workings.core.exact import ExactDecimal
from workings.core.sizes import counted
from workings.explain.expression import Expression, Given, Symbol, dot, exp, product, sqrt, tanh, total
from workings.explain.notation import Notation
from workings.explain.steps import Formula, Note, Place, Rule, Step, Table, premise
from workings.explain.values import show, show_with_decimal
from workings.teaching.problems.problem import (
    Count,
    Matrix,
    Misconception,
    Number,
    Problem,
    Solution,
    Vector,
    about,
    small,
)

_LARGEST_PLAIN_SCORE = 30  # beyond, the highest score is taken from all before they are raised
_MOST_POSITIONS, _MOST_PRODUCTS, _MOST_INPUTS = 30, 10_000, 200
_LARGEST_FACTOR = 10_000  # past it, rounding in a power or a tanh can be as large as the answer


def _require_moderate(fields: str, numbers: Iterable[Fraction]) -> None:
    if max(map(abs, numbers)) > _LARGEST_FACTOR:
        raise UsageError(f"{fields}: a number is beyond ±{_LARGEST_FACTOR:,}", "Give smaller ones.")


class _Attended(NamedTuple):
    """What one query makes of the keys that it can see."""

    scores: list[Formula]
    normalizer: Formula
    weights: list[Formula]
    output: Formula


def _attend(i: int, query: Formula, keys: Sequence[Formula], values: Sequence[Formula], scale: Any) -> _Attended:
    scores = [Formula(f"score({i}, {j})", dot(query, key) / scale) for j, key in enumerate(keys, 1)]
    top = max(scores, key=lambda score: score.value)
    powers = [exp(score - top if abs(top.value) > _LARGEST_PLAIN_SCORE else score) for score in scores]
    normalizer = Formula(f"Z({i})", total(powers))
    weights = [Formula(f"weight({i}, {j})", power / normalizer) for j, power in enumerate(powers, 1)]
    output = Formula(f"output({i})", total(weight * value for weight, value in zip(weights, values, strict=True)))
    return _Attended(scores, normalizer, weights, output)


class Attention(Problem):
    """Find the weights softmax(Q Kᵀ / √d), and the outputs. Under a causal mask, no row sees a later one."""

    asks, varies, worth = ("last_output",), ("queries", "keys", "values"), 6
    queries: Matrix = about("a row for each position", max_length=_MOST_POSITIONS)
    keys: Matrix | None = about("the queries by default", None, max_length=_MOST_POSITIONS)
    values: Matrix | None = about("the keys by default", None)
    causal: bool = about("the mask", False)

    @property
    def _keys(self) -> Matrix:
        return self.keys or self.queries

    @property
    def _values(self) -> Matrix:
        return self.values or self._keys

    def solve(self) -> Solution:
        self._require_fit()
        given, rows = self._rows(is_scaled=True, is_masked=self.causal)
        positions = len(self._keys)
        masked = [
            [Formula(f"weight({i}, {j})", Given(0.0)) for j in range(len(row.weights) + 1, positions + 1)]
            for i, row in enumerate(rows, 1)
        ]
        weights = [[*row.weights, *zeros] for row, zeros in zip(rows, masked, strict=True)]
        outputs = [row.output for row in rows]
        table = _by_query_and_key("Attention weights", weights, positions)
        steps: list[Step] = [
            *given,
            Rule("weight(i, j)", exp(Symbol("score(i, j)")) / Symbol("Z(i)"), "where Z(i) adds up the row's powers"),
            _by_query_and_key("Scores", [row.scores for row in rows], positions),
            *(row.normalizer for row in rows),
            table,
            *outputs,
        ]
        answer = f"The last output is {Notation().vector(outputs[-1].value)}."
        return Solution(
            {"weights": weights, "outputs": outputs, "last_output": outputs[-1]}, steps, table, answer=answer
        )

    def _require_fit(self) -> None:
        if len({len(row) for row in [*self.queries, *self._keys]}) > 1:
            raise UsageError("queries, keys: their rows differ in length", "Give every query and key the same width.")
        if len(self._values) != len(self._keys) or len({len(row) for row in self._values}) > 1:
            raise UsageError("values: they do not fit the keys", "Give a value for each key, all of one width.")
        if len(self.queries) * len(self._keys) * len(self.queries[0]) > _MOST_PRODUCTS:
            raise UsageError(f"queries, keys: their scores take over {_MOST_PRODUCTS:,} products", "Give fewer.")
        _require_moderate("queries, keys", (number for row in [*self.queries, *self._keys] for number in row))

    def _rows(self, *, is_scaled: bool, is_masked: bool) -> tuple[list[Formula], list[_Attended]]:
        """The vectors that are used, and each query's row."""
        seen = len(self.queries) if is_masked else len(self._keys)
        vectors = {"q": self.queries, "k": self._keys[:seen], "v": self._values[:seen]}
        q, k, v = ([premise(f"{name}{n}", row) for n, row in enumerate(rows, 1)] for name, rows in vectors.items())
        width = len(self.queries[0])
        scale = sqrt(width) if is_scaled and width > 1 else 1
        rows = []
        for i, query in enumerate(q, 1):
            visible = i if is_masked else seen
            rows.append(_attend(i, query, k[:visible], v[:visible], scale))
        return [*q, *k, *v], rows

    def statement(self) -> list[Step]:
        matrices = self.queries, self._keys, self._values
        rows = [
            [str(n + 1), *(Notation().vector(matrix[n]) if n < len(matrix) else None for matrix in matrices)]
            for n in range(max(map(len, matrices)))
        ]
        mask = "There is no mask."
        if self.causal:
            mask = "The mask is causal: a query attends only to the keys at its own and at earlier positions."
        return [
            Note("One head of scaled dot-product attention has these queries, keys and values, already projected."),
            Table("The vectors", ("position", "query", "key", "value"), rows),
            Note(
                f"A score is the dot product of a query and a key, divided by √d, where d = {len(self.queries[0])}. "
                "A query's weights are the softmax of its scores, and its output is the sum of the values, each times "
                f"its weight. {mask}"
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "last_output": f"The output vector of query {len(self.queries)}",
            "outputs": "The output vectors of all queries, in order",
            "weights": "All attention weights, query by query",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"The weight that query {row + 1} gives to key {column}"

    def given_cells(self, table: Table) -> Iterable[Place]:
        """A query that sees one key gives it all the weight."""
        return [(row, 1) for row in range(len(self.queries)) if len(self._keys) == 1 or (self.causal and row == 0)]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        mistakes = {
            "The scores are not divided by √d.": self._rows(is_scaled=False, is_masked=self.causal),
            "The causal mask is left out.": self._rows(is_scaled=True, is_masked=False),
        }
        for remark, (_, rows) in mistakes.items():
            weights = [[weight.value for weight in row.weights] for row in rows]
            if any(row != right[: len(row)] for row, right in zip(weights, solution.result["weights"], strict=True)):
                outputs = [list(row.output.value) for row in rows]
                cells = {weight.name: weight.value for row in rows for weight in row.weights}
                yield Misconception(remark, {"outputs": outputs, "last_output": outputs[-1]}, cells)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """Four dimensions make √d whole. No query has two equal scores, and no two weights are alike."""
        while True:
            queries, keys = small(random, 3, 4, low=-1, high=2), small(random, 3, 4, low=0, high=2)
            second, third = ([dot(query, key).value for key in keys] for query in queries[1:])
            gaps = abs(second[0] - second[1]), max(third) - min(third)
            if len(set(third)) == len(third) and all(0 < gap <= 4 for gap in gaps):
                values = random.sample([[a, b] for a in range(5) for b in range(5) if a != b], 3)
                return {"queries": queries, "keys": keys, "values": values, "causal": True}


def _by_query_and_key(caption: str, rows: Sequence[Sequence[Any]], keys: int) -> Table:
    cells = [[f"query {n}", *row, *[None] * (keys - len(row))] for n, row in enumerate(rows, 1)]
    return Table(caption, ["", *(f"key {n}" for n in range(1, keys + 1))], cells)


class Rnn(Problem):
    """Find the states of h ← tanh(recurrent × h + weight × x + bias), from h = 0."""

    asks, varies = ("states",), ("inputs",)
    inputs: Vector = about("each x", max_length=_MOST_INPUTS)
    recurrent: Number = about("the weight of the state")
    weight: Number = about("that of the input", Fraction(1))
    bias: Number = about("added at each step", Fraction(0))

    def solve(self) -> Solution:
        _require_moderate("inputs, recurrent, weight, bias", [*self.inputs, self.recurrent, self.weight, self.bias])
        states = self._states(self.recurrent, self.weight, self.bias)
        table = Table("The states", ("t", "h(t)"), [(str(t), state) for t, state in enumerate(states, 1)], order="rows")
        return Solution({"states": states}, [table], table, answer=f"The last state is {show(states[-1].value)}.")

    def _states(self, recurrent: Any, weight: Any, bias: Any) -> list[Formula]:
        states: list[Formula] = []
        for t, x in enumerate(self.inputs, 1):
            carried: Expression | int = product([recurrent, states[-1]]) if states else 0
            states.append(Formula(f"h({t})", tanh(total([carried, product([weight, Given(x)]), bias]))))
        return states

    def statement(self) -> list[Step]:
        steps = [str(t) for t in range(1, len(self.inputs) + 1)]
        weights = f"u = {show(self.recurrent)}, w = {show(self.weight)} and b = {show(self.bias)}"
        return [
            Note("A recurrent network has one hidden unit. Its state starts at h(0) = 0, and after each input it is"),
            Rule("h(t)", tanh(Symbol("u") * Symbol("h(t − 1)") + Symbol("w") * Symbol("x(t)") + Symbol("b"))),
            Note(f"Its parameters are {weights}. Find its state after each of these inputs."),
            Table("", ["t", *steps], [["x(t)", *self.inputs]]),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return "The states, in order from h(1)"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        mistakes = {
            "The earlier state is left out.": (0, self.weight, self.bias),
            "The weights of the state and of the input are swapped.": (self.weight, self.recurrent, self.bias),
            "The bias is left out.": (self.recurrent, self.weight, 0),
        }
        for remark, parameters in mistakes.items():
            states = {state.name: state.value for state in self._states(*parameters)}
            if list(states.values()) != solution.result["states"]:
                yield Misconception(remark, {"states": list(states.values())}, states)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """No state is so near 0 that rounding the one before would spoil it, or so near 1 as to be guessed."""
        while True:
            fields = {
                "inputs": random.sample([-2, -1, 0, 1, 2], 3),
                "recurrent": ExactDecimal(random.choice([-8, -5, 4, 5, 8]), 10),
                "weight": ExactDecimal(random.choice([-6, 3, 6, 7]), 10),
                "bias": ExactDecimal(random.choice([-2, -1, 1, 2]), 10),
            }
            states = Rnn.model_validate({"kind": "rnn", **fields}).solve().result["states"]
            if all(0.3 < abs(state) < 0.95 for state in states):
                return fields


_FATES = {"masked": "replaced by [MASK]", "replaced": "replaced by a random token", "kept": "left as they are"}


class Masking(Problem):
    """Of so many tokens, a share is predicted. Find how many are expected to be masked, replaced and kept."""

    asks, worth = ("targets", *_FATES), 2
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
        parts = {name: Formula(name, targets * share / whole) for name, share in zip(_FATES, self.split, strict=True)}
        fates = ", ".join(f"{show_with_decimal(part.value)} {name}" for name, part in parts.items())
        answer = f"Of the tokens, {show_with_decimal(targets.value)} are predicted: {fates}."
        return Solution({"targets": targets, **parts}, [tokens, targets, whole, *parts.values()], answer=answer)

    def asked(self, results: Mapping[str, Any]) -> list[str]:
        """Not a count that is 0 or is the same as an earlier one, as two are under the usual 80 : 10 : 10."""
        first_with_count: dict[Any, str] = {}
        for name in self.asks:
            first_with_count.setdefault(results[name], name)
        return self.ask or [name for count, name in first_with_count.items() if count] or ["targets"]

    def statement(self) -> list[Step]:
        masked, replaced, kept = _FATES.values()
        return [
            Note(
                f"A masked language model is trained on a text of {counted(self.tokens, 'token')}. Each token is "
                f"chosen as a target for prediction with probability {show(self.rate)}. The targets are "
                f"{masked}, {replaced} or {kept}, at random in the ratio {' : '.join(map(show, self.split))}."
            )
        ]

    def label(self, name: str, key: Any = "") -> str:
        return (
            f"The expected number of targets that are {_FATES[name]}"
            if name in _FATES
            else "The expected number of targets"
        )

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        if self.rate != 1:
            counts = {
                name: self.tokens * share / sum(self.split) for name, share in zip(_FATES, self.split, strict=True)
            }
            yield Misconception("The ratio is applied to all the tokens, but it divides only the targets.", counts)

    def varied(self, random: Random) -> dict[str, Any]:
        drawn = self.draw(random)
        return {"tokens": drawn["tokens"], "rate": drawn["rate"]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "tokens": 400 * random.randint(1, 12),
            "rate": ExactDecimal(random.choice([10, 15, 20, 25, 30, 40]), 100),
            "split": random.choice([[80, 15, 5], [70, 20, 10], [60, 30, 10], [75, 15, 10], [60, 15, 25]]),
        }
