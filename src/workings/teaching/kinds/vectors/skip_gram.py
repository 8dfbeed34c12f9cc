"""One training step of skip-gram with negative sampling."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from workings.core.errors import require_range
from workings.explain.expression import Symbol, dot, exp, ln, over, sigmoid, total
from workings.explain.steps import Cell, Note, Place, Rule, Step, Table, premise
from workings.explain.values import show
from workings.teaching.kinds.mistakes import Changes, formulas_of, in_other_bases, reworked
from workings.teaching.kinds.vector_fields import coordinates, matrix_of, nonzero, similar
from workings.teaching.problems.problem import Matrix, Misconception, Number, Problem, Solution, Vector, about
from workings.vectors import step_working


class SkipGramStep(Problem):
    """Take one step of negative sampling, on the loss −ln σ(v · p) − Σ ln σ(−v · n). Every gradient uses the old
    vectors.
    """

    asks, worth = ("loss_before", "target"), 6
    target: Vector = about("v")
    positive: Vector = about("p")
    negatives: Matrix = about("a row for each n")
    rate: Number = about("of learning")

    def solve(self) -> Solution:
        matrix_of("target, positive, negatives", self.target, self.positive, *self.negatives)
        require_range(0, 1000, rate=float(self.rate))
        v = premise("v", self.target)
        outputs = [premise("p", self.positive), *(premise(f"n{n}", row) for n, row in enumerate(self.negatives, 1))]
        step = step_working.sigmoid_step(v, outputs, [1] + [-1] * len(self.negatives), self.rate)
        target, positive, *negatives = step.moved
        losses = {"loss_before": step.loss_before, "loss_after": step.loss_after}
        conclusion = losses | {"target": target, "positive": positive, "negatives": negatives}
        rows: list[list[Cell]] = [
            [output.name, score, moved]
            for output, score, moved in zip(outputs, step.scores, [positive, *negatives], strict=True)
        ]
        table = Table("The output vectors", ("vector", "dot product with v before the step", "new vector"), rows)
        return Solution(conclusion, [v, *outputs, *step.steps], table, answer=step.answer())

    def statement(self) -> list[Step]:
        rows = [
            ["v", "input vector of the target word", coordinates(self.target)],
            ["p", "output vector of the true context word", coordinates(self.positive)],
        ]
        for number, negative in enumerate(self.negatives, 1):
            rows.append([f"n{number}", "output vector of a negative sample", coordinates(negative)])
        v, p, n = map(Symbol, "vpn")
        loss = -ln(sigmoid(dot(v, p))) - over("sum", "n", ln(sigmoid(-dot(v, n))))
        return [
            Note("A skip-gram model is trained with negative sampling. One example involves these vectors."),
            Table("Before the step", ("vector", "role", "value"), rows),
            Rule("loss", loss, "where n ranges over the negative samples"),
            Rule("σ(z)", 1 / (1 + exp(-Symbol("z")))),
            Note(
                f"Take one step of gradient descent with the learning rate {show(self.rate)}. "
                "Compute every gradient from the vectors as they are before the step."
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "loss_before": "The loss before the step",
            "loss_after": "The loss after the step",
            "target": "The vector v after the step",
            "positive": "The vector p after the step",
            "negatives": "The negative samples' vectors after the step, in order",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        name = table.rows[row][0]
        return f"v · {name} before the step" if column == 1 else f"The vector {name} after the step"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        formulas = formulas_of(solution)
        negatives = [f"n{number}" for number in range(1, len(self.negatives) + 1)]
        outputs = ["p", *negatives]
        scores = {name: formulas[f"score({name})"] for name in outputs}
        pull = total(formulas[f"error({name})"] * formulas[f"{name}′"] for name in outputs)
        mistakes: dict[str, Changes] = {
            "You stepped up the gradient. Gradient descent subtracts it.": {"rate": -self.rate},
            "You left out the learning rate.": {"rate": 1},
            "You moved v by the output vectors after their step, not before.": {"v′": formulas["v"] + self.rate * pull},
            "You treated the negative samples as true context words: their term has σ(−v · n).": {
                "loss before": -total(map(step_working.log_sigmoid, scores.values())),
                **{f"error({name})": sigmoid(-scores[name]) for name in negatives},
            },
            **in_other_bases([formulas["loss before"], formulas["loss after"]], ln),
        }
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        target, positive, *negatives = similar([self.target, self.positive, *self.negatives], random)
        return {"target": target, "positive": positive, "negatives": negatives}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The vectors differ, and so do their small dot products. So no error is tiny, and each visibly moves."""
        while True:
            target, positive, *negatives = (nonzero(random, 2) for _ in range(4))
            scores = set(np.array([positive, *negatives]) @ target)
            if len(scores) == 3 and scores <= {-2, -1, 1, 2} and target not in [positive, *negatives]:
                return {
                    "target": target,
                    "positive": positive,
                    "negatives": negatives,
                    "rate": random.choice(["0.1", "0.15"]),
                }
