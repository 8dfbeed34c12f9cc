"""The parts of word2vec: its two softmaxes, negative sampling, and what it draws at random."""

import math
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.core.arrays import Ragged
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.expression import Given, dot, exp, most, product, sequence, sigmoid, sqrt, total
from workings.explain.notation import plain
from workings.explain.steps import Cell, Formula, Note, Step, Table, premise
from workings.explain.values import show
from workings.teaching.kinds.vectors import matrix_of
from workings.teaching.problem import Count, Matrix, Number, Problem, Solution, Vector, about, floats, small
from workings.teaching.unreduced import as_shown
from workings.vectors import step_working
from workings.vectors.algorithms import hierarchical_softmax, sampling
from workings.vectors.algorithms.softmax import log_softmax


def _shares(name: str, weights: dict[str, Formula], found: Any) -> tuple[list[Formula], list[Step]]:
    """Each weight's share of their total. Exact shares stay exact, and the model's floats are held to them."""
    whole = Formula("total", total(weights.values()))
    held = [
        Formula(f"{name}({label})", weight / whole, value)
        for (label, weight), value in zip(weights.items(), found, strict=True)
    ]
    if isinstance(whole.value, float):
        return held, [whole, *held]
    exact = [Formula(share.name, share.expression) for share in held]
    in_floats = Table("", (), [["As the model finds them, in floats:", *held]], has_lines=False)
    return exact, [whole, *exact, in_floats]


class Contexts(Problem):
    """Average the input vectors: one for skip-gram, several for CBOW. Find the softmax of the mean's dot products with
    the output vectors.
    """

    asks, varies, uses = ("probabilities", "loss"), ("inputs", "outputs"), ("log_base",)
    inputs: Matrix = about("a row for each")
    outputs: Matrix = about("a row for each word of the vocabulary")
    base: Number | None = about("stands in for e", None)
    right: Count | None = about("the word to find the loss of, from 1", None)

    def solve(self) -> Solution:
        matrix_of("inputs, outputs", *self.inputs, *self.outputs)
        mean = Formula("mean", total(map(Given, self.inputs)) / len(self.inputs))
        outputs = {f"word {n}": premise(f"output {n}", row) for n, row in enumerate(self.outputs, 1)}
        scores = {word: Formula(f"score({word})", dot(mean, output)) for word, output in outputs.items()}
        base, powers = self._powers(scores)
        exponents = np.array([float(score.value) for score in scores.values()]) * math.log(self.base or math.e)
        chances, share_steps = _shares("P", powers, np.exp(log_softmax(exponents)))
        rows: list[list[Cell]] = [[word, outputs[word], scores[word], powers[word]] for word in outputs]
        steps: list[Step] = [mean, *base, Table("", ("word", "output", "score", "power"), rows), *share_steps]
        conclusion: dict[str, Any] = {"probabilities": chances}
        answer = f"The probabilities are {plain(as_shown(sequence(chances), steps, self.conventions))}"
        if self.right:
            require_choice("word", str(self.right), [str(n) for n in range(1, len(rows) + 1)])
            conclusion["loss"] = Formula("loss", -self.conventions.logarithm("e")(chances[self.right - 1]))
            steps.append(conclusion["loss"])
            answer += f", and the loss is {show(conclusion['loss'].value)}"
        return Solution(conclusion, steps, answer=f"{answer}.")

    def _powers(self, scores: dict[str, Formula]) -> tuple[list[Step], dict[str, Formula]]:
        """The step that names the base, if it is not e, and each word's power."""
        require_range(0.001, 100, base=None if self.base is None else float(self.base))
        # Powers between 1e-150 and 1e150 leave no share that a float would round to zero.
        largest = int(150 / max(abs(math.log10(self.base or math.e)), 0.3))
        if any(abs(score.value) > largest for score in scores.values()):
            raise UsageError("a score's power is too large or too small", f"Keep the scores within ±{largest}.")
        if self.base is None:
            return [], {
                word: Formula(f"power({word})", exp(score), None if score.value else 1)
                for word, score in scores.items()
            }
        base = premise("base", self.base)
        return [base], {word: Formula(f"power({word})", base**score) for word, score in scores.items()}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"inputs": small(random, 1, 2, low=1, high=2), "outputs": small(random, 3, 2, low=-1, high=1), "base": 2}


class SkipGramStep(Problem):
    """Take one step of negative sampling, on the loss −ln σ(v · p) − Σ ln σ(−v · n). Every gradient uses the old
    vectors.
    """

    asks, varies = ("loss_before", "target"), ("target", "positive", "negatives")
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
        return Solution(conclusion, [v, *outputs, *step.steps], answer=step.answer())

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "target": small(random, 2, low=1, high=2),
            "positive": small(random, 2, low=-1, high=1),
            "negatives": small(random, 1, 2, low=-1, high=1),
            "rate": "0.1",
        }


class HierarchicalSoftmax(Problem):
    """Find each leaf's probability. At a node, the branch 0 has the probability σ(score)."""

    asks, varies = ("probabilities",), ("scores",)
    codes: list[Annotated[str, Field(pattern="^[01]{1,20}$")]] = about(
        "each leaf's branches from the top", min_length=2
    )
    scores: Vector = about("of the inner nodes, level by level and 0 before 1")

    def solve(self) -> Solution:
        nodes = sorted(
            {code[:depth] for code in self.codes for depth in range(len(code))}, key=lambda node: (len(node), node)
        )
        if len(nodes) != len(self.scores) or len(nodes) != len(set(self.codes) - set(nodes)) - 1:
            raise UsageError(
                "codes, scores: they are not the leaves and inner nodes of one tree", "Give one score fewer than codes."
            )
        paths = [[2 * nodes.index(code[:depth]) + int(bit) for depth, bit in enumerate(code)] for code in self.codes]
        chances = np.exp(
            hierarchical_softmax.log_probabilities(Ragged.of_lists(paths), np.array(floats(self.scores)))
        ).tolist()
        scores = [premise(f"score({node or 'root'})", score) for node, score in zip(nodes, self.scores, strict=True)]
        branches = [sigmoid(signed) for score in scores for signed in (score, -score)]
        leaves = [
            Formula(f"P({code})", product(branches[edge] for edge in path), chance)
            for code, path, chance in zip(self.codes, paths, chances, strict=True)
        ]
        note = Note("A node is named by the branches to it. Its branch 1 has 1 − σ(score), which is σ(−score).")
        answer = f"The leaves' probabilities are {plain(sequence(leaves))}."
        return Solution({"probabilities": leaves}, [note, *scores, *leaves], answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"codes": ["0", "10", "11"], "scores": small(random, 2, high=2)}


class Sampling(Problem):
    """Noise words are drawn by count^0.75. A word of frequency f is discarded with the probability max(0, 1 − √(t /
    f)). A window's width is drawn evenly from 1 to its most. Find these chances, and that of each distance being used.
    """

    asks = ("noise", "discard", "distances")
    counts: list[Count] = about("of the words", min_length=1)
    threshold: Number = about("t")
    frequency: Number = about("f")
    window: Annotated[int, Field(ge=1, le=20)] = about("the greatest width")

    def solve(self) -> Solution:
        if not (0 < self.frequency <= 1 and self.threshold > 0):
            raise UsageError("frequency, threshold: they must be above 0, and f at most 1", "Give shares such as 0.01.")
        power = premise("power", sampling.NOISE_POWER)
        weights = {}
        for n, count in enumerate(self.counts, 1):
            root = round(count**0.25)
            weights[f"word {n}"] = Formula(
                f"weight(word {n})", Given(count) ** power, root**3 if root**4 == count else None
            )
        noise, noise_steps = _shares("noise", weights, sampling.noise_distribution(np.array(self.counts)))
        counts = np.array(floats([self.frequency, 1 - self.frequency])) * 1e15
        kept = sampling.keep_probabilities(counts, float(self.threshold))[0]
        discard = Formula("discard", most(0, 1 - sqrt(Given(self.threshold) / Given(self.frequency))), 1 - kept)
        distances = [
            Formula(f"P(distance {distance})", Given(self.window - distance + 1) / self.window)
            for distance in range(1, self.window + 1)
        ]
        widths = Note("A distance is used by each width that is at least as great.")
        steps: list[Step] = [power, *weights.values(), *noise_steps, discard, widths, *distances]
        answer = (
            f"Noise is drawn with the chances {plain(as_shown(sequence(noise), steps, self.conventions))}, "
            f"and the word is discarded with the chance {show(discard.value)}."
        )
        return Solution({"noise": noise, "discard": discard, "distances": distances}, steps, answer=answer)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        frequency = Fraction(random.choice([4, 16, 25, 100]), 10_000)
        return {
            "counts": random.sample([1, 16, 81, 256], 3),
            "threshold": "0.0001",
            "frequency": frequency,
            "window": random.randint(2, 4),
        }
