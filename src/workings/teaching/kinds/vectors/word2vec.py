"""What word2vec predicts with: the full softmax, and the hierarchical one."""

import math
from collections.abc import Iterator
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.core.arrays import Ragged
from workings.core.errors import UsageError, require_range
from workings.core.exact import ExactDecimal
from workings.explain.expression import (
    Given,
    Symbol,
    dot,
    exp,
    product,
    sequence,
    sigmoid,
    total,
)
from workings.explain.notation import plain
from workings.explain.steps import Cell, Formula, Note, Place, Rule, Step, Table, premise
from workings.explain.values import quote, show
from workings.teaching.kinds.mistakes import Changes, compared, formulas_of, reworked
from workings.teaching.kinds.softmax_parts import (
    loss_in_words,
    loss_mistakes,
    power_formula,
    power_heading,
    require_workable,
    shares_of,
    softmax_in_words,
    softmax_mistakes,
)
from workings.teaching.kinds.vector_fields import (
    coordinates,
    matrix_of,
    nonzero,
    require_distinct,
    similar,
    some_words,
    vector_table,
    word_names,
)
from workings.teaching.problems.problem import (
    Count,
    Matrix,
    Misconception,
    Number,
    Problem,
    Solution,
    Text,
    Vector,
    about,
    floats,
    small,
)
from workings.teaching.problems.unreduced import as_shown
from workings.vectors.algorithms import hierarchical_softmax
from workings.vectors.algorithms.softmax import log_softmax

_TREES = [["0", "10", "110", "111"], ["00", "01", "10", "11"], ["000", "001", "01", "1"], ["0", "100", "101", "11"]]


class Contexts(Problem):
    """Average the input vectors: one for skip-gram, several for CBOW. Find the softmax of the mean's dot products with
    the output vectors.
    """

    asks, uses, worth = ("mean", "probabilities", "loss"), ("log_base",), 5
    inputs: Matrix = about("a row for each")
    outputs: Matrix = about("a row for each word of the vocabulary")
    words: list[Text] = about("names for the rows of outputs", [])
    base: Number | None = about("stands in for e in the powers; the logarithm has log_base", None)
    right: Count | None = about("the word to find the loss of, from 1", None)

    def solve(self) -> Solution:
        matrix_of("inputs, outputs", *self.inputs, *self.outputs)
        require_range(1, len(self.outputs), right=self.right)
        mean = Formula("mean", total(map(Given, self.inputs)) / len(self.inputs))
        outputs = {word: premise(f"output({word})", row) for word, row in self._outputs().items()}
        scores = {word: Formula(f"score({word})", dot(mean, output)) for word, output in outputs.items()}
        require_workable([score.value for score in scores.values()], self.base)
        base = None if self.base is None else premise("base", self.base)
        powers = {word: power_formula(word, base, score) for word, score in scores.items()}
        exponents = np.array([float(score.value) for score in scores.values()]) * math.log(self.base or math.e)
        chances, share_steps = shares_of("P", powers, np.exp(log_softmax(exponents)))
        rows: list[list[Cell]] = [[word, outputs[word], scores[word], powers[word]] for word in outputs]
        steps: list[Step] = [
            mean,
            *filter(None, [base]),
            Table("", ("word", "output", "score", "power"), rows),
            *share_steps,
        ]
        conclusion: dict[str, Any] = {"mean": mean} if len(self.inputs) > 1 else {}
        conclusion["probabilities"] = chances
        answer = f"The probabilities are {plain(as_shown(sequence(chances), steps, self.conventions))}"
        if self.right:
            conclusion["loss"] = Formula("loss", -self.conventions.logarithm("e")(chances[self.right - 1]))
            steps.append(conclusion["loss"])
            answer += f", and the loss is {show(conclusion['loss'].value)}"
        cells: list[list[Cell]] = [
            [word, scores[word], powers[word], chance] for word, chance in zip(outputs, chances, strict=True)
        ]
        table = Table("The prediction", ("word", "score", power_heading(self.base), "probability"), cells)
        return Solution(conclusion, steps, table, answer=f"{answer}.")

    def _outputs(self) -> dict[str, list[Fraction]]:
        return dict(zip(word_names(self.words, len(self.outputs)), self.outputs, strict=True))

    def statement(self) -> list[Step]:
        if len(self.inputs) == 1:
            vector = coordinates(self.inputs[0])
            model = f"A skip-gram model predicts a context word from a word whose input vector is h = {vector}."
        else:
            *others, last = map(coordinates, self.inputs)
            model = (
                f"A CBOW model predicts a word from context words whose input vectors are {', '.join(others)} and "
                f"{last}. Let h be their mean."
            )
        return [
            Note(f"{model} A word's score is the dot product of h with its output vector."),
            vector_table("The whole vocabulary, with its output vectors", "word", self._outputs()),
            Note(softmax_in_words(self.base, "word")),
        ]

    def label(self, name: str, key: Any = "") -> str:
        if name == "loss" and self.right:
            word = list(self._outputs())[self.right - 1]
            loss = loss_in_words(self.conventions.logarithm("e"), show(word))
            return f"The loss if the true word is {quote(word)}, {loss}"
        return {"mean": "The vector h", "probabilities": "The probability of each word, in the table's order"}[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"{quote(str(table.rows[row][0]))}: {table.columns[column]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        formulas = formulas_of(solution)
        powers, scores = ([formulas[f"{name}({word})"] for word in self._outputs()] for name in ("power", "score"))
        mistakes = softmax_mistakes(powers, scores, self.base)
        mistakes["You added the context's vectors, but did not divide by their number."] = {
            "mean": total(map(Given, self.inputs))
        }
        if self.right:
            mistakes |= loss_mistakes(formulas["loss"], self.conventions.logarithm("e"))
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        return {"inputs": similar(self.inputs, random), "outputs": similar(self.outputs, random)}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The mean and the scores are whole numbers, and the scores differ."""
        mean = np.array(nonzero(random, 2))
        offset = np.array(random.sample([random.choice((-3, 3)), random.randint(-1, 1)], 2))
        while True:
            outputs = small(random, 3, 2, high=2)
            scores = set(np.array(outputs) @ mean)
            if len(scores) == 3 and scores <= {-2, -1, 1, 2, 3, 4}:
                break
        inputs = [(mean + offset).tolist(), (mean - offset).tolist()]
        words = some_words(random, 3)
        return {"inputs": inputs, "outputs": outputs, "words": words, "base": 2, "right": random.randint(1, 3)}


class HierarchicalSoftmax(Problem):
    """Find each leaf's probability. At a node, the branch 0 has the probability σ(score)."""

    asks = ("probabilities",)
    codes: list[Annotated[str, Field(pattern="^[01]{1,20}$")]] = about(
        "each leaf's branches from the top", min_length=2
    )
    scores: Vector = about("of the inner nodes, level by level and 0 before 1")
    words: list[Text] = about("names for the leaves", [])

    def solve(self) -> Solution:
        nodes, words = self._nodes(), word_names(self.words, len(self.codes))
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
        rows: list[list[Cell]] = [[word, leaf] for word, leaf in zip(words, leaves, strict=True)]
        table = Table("The prediction", ("word", "probability"), rows)
        return Solution({"probabilities": leaves}, [note, *scores, *leaves], table, answer=answer)

    def _nodes(self) -> list[str]:
        """The inner ones, each as the branches that lead to it."""
        require_distinct("codes", self.codes)
        nodes = {code[:depth] for code in self.codes for depth in range(len(code))}
        if nodes & set(self.codes) or not len(nodes) == len(self.scores) == len(self.codes) - 1:
            raise UsageError(
                "codes, scores: they are not the leaves and inner nodes of one tree",
                "Give one score fewer than codes, and no code that begins another.",
            )
        return sorted(nodes, key=lambda node: (len(node), node))

    def statement(self) -> list[Step]:
        words = list(zip(word_names(self.words, len(self.codes)), self.codes, strict=True))
        nodes: list[list[Cell]] = [
            [f"after the path {node}" if node else "the root", score]
            for node, score in zip(self._nodes(), self.scores, strict=True)
        ]
        return [
            Note(
                "In a hierarchical softmax, the words are the leaves of a binary tree. A word's code lists the "
                "branches, 0 or 1, that lead to it from the root. The inner nodes' scores are those for one context."
            ),
            Table("The words", ("word", "code"), words),
            Table("The inner nodes", ("node", "score"), nodes),
            Note("At a node with the score s, branch 0 has the probability σ(s), and branch 1 has 1 − σ(s)."),
            Rule("σ(s)", 1 / (1 + exp(-Symbol("s")))),
        ]

    def label(self, name: str, key: Any = "") -> str:
        return "The probability of each word, in the table's order"

    def cell_label(self, table: Table, place: Place) -> str:
        return f"The probability of {quote(str(table.rows[place[0]][0]))}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        swapped = self.model_copy(update={"scores": [-score for score in self.scores]}).solve()
        yield from compared("You swapped the branches: σ(s) belongs to branch 0.", solution, swapped)
        paths = {
            leaf.name: leaf.expression.operands
            for code, leaf in zip(self.codes, solution.conclusion["probabilities"], strict=True)
            if len(code) > 1
        }
        mistakes: dict[str, Changes] = {
            "You took only the last branch. A word's probability is the product over its whole path.": {
                name: branches[-1] for name, branches in paths.items()
            },
            "You added the probabilities along the path. They are multiplied.": {
                name: total(branches) for name, branches in paths.items()
            },
        }
        yield from reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        return {"scores": similar([self.scores], random)[0]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        scores = [random.choice((-1, 1)) * ExactDecimal(halves, 2) for halves in random.sample(range(1, 5), 3)]
        return {"codes": random.choice(_TREES), "scores": scores, "words": some_words(random, 4)}
