"""Word vectors: predicting, counting, sampling, repairing and comparing."""

import math
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.core.arrays import Ragged
from workings.core.errors import UsageError, require_choice
from workings.core.exact import softmax
from workings.explain.working import Formula, Note, Section, Step, Table
from workings.teaching.problem import Count, Matrix, Number, Problem, Solution, Text, Vector, about, floats, small
from workings.vectors.algorithms import debiasing, hierarchical_softmax, retrofitting, sampling
from workings.vectors.model import Vectors
from workings.vectors.space import unit

Named = dict[Text, Vector]


def _matrix(field: str, *rows: Any) -> Any:
    if len({len(row) for row in rows}) != 1:
        raise UsageError(f"{field}: the vectors differ in length", "Give all the same number of values.")
    return np.array(rows, object)


def _table(caption: str, rows: dict[str, Any]) -> Table:
    return Table(caption, (), [[name, *row] for name, row in rows.items()])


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
        both = _matrix("inputs, outputs", *self.inputs, *self.outputs)
        mean = both[: len(self.inputs)].sum(axis=0) / len(self.inputs)
        powers, chances = softmax(scores := (both[len(self.inputs) :] @ mean).tolist(), self.base)
        rows = [(f"word {n}", *row) for n, row in enumerate(zip(scores, powers, chances, strict=True), 1)]
        result: dict[str, Any] = {"probabilities": chances}
        steps: list[Step] = [_table("", {"mean": mean}), Table("", ("", "dot product", "power", "probability"), rows)]
        if self.right:
            require_choice("word", str(self.right), [str(n) for n in range(1, len(rows) + 1)])
            result["loss"] = self.conventions.in_base(-math.log(chances[self.right - 1]), "e")
            steps.append(Formula("loss", "−log {}", [chances[self.right - 1]], result["loss"]))
        return Solution(result, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"inputs": small(random, 1, 2, low=1, high=2), "outputs": small(random, 3, 2, low=-1, high=1), "base": 2}


class Ppmi(Problem):
    """Find the positive pointwise mutual information of each cell. A count of zero gives zero."""

    asks, varies, uses = ("count_cosine",), ("counts",), ("log_base", "orientation")
    columns: list[Text] = about("the context words", min_length=1)
    counts: dict[Text, list[Annotated[int, Field(ge=0, le=10**7)]]] = about("each word's row", min_length=2)
    shift: Number = about("the log of this is taken off first", Fraction(1))

    def solve(self) -> Solution:
        weighted = Vectors.from_counts(self.counts, self.columns, shift=float(self.shift))
        plain = Vectors.from_counts(self.counts, self.columns, algorithm="co-occurrence")
        cells = {word: [weighted.explain(word, column, show="ppmi") for column in self.columns] for word in self.counts}
        ppmi = {word: [self.conventions.in_base(cell.result, 2) for cell in row] for word, row in cells.items()}
        pair = list(self.counts)[:2]
        table = Table(
            f"PPMI, to base {self.conventions.log_base or 2}",
            ["", *self.columns],
            [[word, *row] for word, row in ppmi.items()],
        )
        sections = [Section(cell.title, cell.steps) for row in cells.values() for cell in row if cell.result]
        result = {
            "ppmi": ppmi,
            "count_dot": int(np.dot(self.counts[pair[0]], self.counts[pair[1]])),
            "count_cosine": plain.similarity(*pair),
            "ppmi_cosine": weighted.similarity(*pair),
        }
        note = Note("The cosines are those of the first two rows.")
        return Solution(result, [*sections, table, note, *plain.explain(*pair).steps[:2]], table)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "columns": ["drink", "bean", "leaf"],
            "counts": {
                word: random.choice([random.sample([0, 2, 6], 3), random.sample([1, 3, 4], 3)])
                for word in ("coffee", "tea")
            },
        }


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
        _matrix("target, positive, negatives", self.target, self.positive, *self.negatives)
        noise = {f"n{n}": row for n, row in enumerate(self.negatives, 1)}
        zero = [0.0] * len(self.target)
        outputs = {"v": zero, "p": self.positive, **noise}
        model = Vectors.from_vectors(floats(dict.fromkeys(outputs, zero) | {"v": self.target}), floats(outputs))
        working = model.explain("v", "p", show="step", noise=list(noise), rate=float(self.rate))
        before, after, target, (positive, *negatives) = working.result.values()
        losses = {"loss_before": before, "loss_after": after}
        return Solution(losses | {"target": target, "positive": positive, "negatives": negatives}, working.steps)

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
        signed = [[self.scores[edge // 2] * (1 - 2 * (edge % 2)) for edge in path] for path in paths]
        steps = [
            Formula(f"P({code})", " × ".join(["σ({})"] * len(code)), row, chance)
            for code, row, chance in zip(self.codes, signed, chances, strict=True)
        ]
        return Solution({"probabilities": chances}, steps)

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
        noise = sampling.noise_distribution(np.array(self.counts)).tolist()
        shares = np.array(floats([self.frequency, 1 - self.frequency]))
        if all(round(count**0.25) ** 4 == count for count in self.counts):  # then the powers are whole
            powers = [round(count**0.25) ** 3 for count in self.counts]
            noise = [Fraction(power, sum(powers)) for power in powers]
        discard = 1 - float(sampling.keep_probabilities(shares * 1e15, float(self.threshold))[0])
        rows = [(count, count**sampling.NOISE_POWER, p) for count, p in zip(self.counts, noise, strict=True)]
        steps: list[Step] = [
            Table("", ("count", "count^0.75", "noise"), rows),
            Formula("discard", "max(0, 1 − √({} / {}))", floats([self.threshold, self.frequency]), discard),
        ]
        distances = []
        for distance in range(1, self.window + 1):
            widths = self.window - distance + 1
            distances.append(Fraction(widths, self.window))
            steps.append(Formula(f"P(distance {distance})", "{} / {}", (widths, self.window), distances[-1]))
        return Solution({"noise": noise, "discard": discard, "distances": distances}, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        frequency = Fraction(random.choice([4, 16, 25, 100]), 10_000)
        return {
            "counts": random.sample([1, 16, 81, 256], 3),
            "threshold": "0.0001",
            "frequency": frequency,
            "window": random.randint(2, 4),
        }


class Retrofit(Problem):
    """Find the fixed point of q(i) = (α × original(i) + Σ β × q(j)) / (α + Σ β), over the words j linked to i."""

    asks, varies = ("vectors",), ("vectors",)
    vectors: Named = about("the originals", min_length=1, max_length=20)
    links: list[tuple[Text, Text]] = about("each holds both ways")
    fixed: list[Text] = about("words that never move, such as translations", [])
    alpha: Number = about("α", Fraction(1))
    beta: Number | None = about("β; by default, 1 over the word's links", None)

    def solve(self) -> Solution:
        names, originals = list(self.vectors), _matrix("vectors", *self.vectors.values())
        for word in [*self.fixed, *(word for link in self.links for word in link)]:
            require_choice("word with a vector", word, names)
        if self.alpha <= 0 or (self.beta or 0) < 0:
            raise UsageError("alpha, beta: α must be above 0, and β not below", "Give 1 for both, as is usual.")
        near = [[] if word in self.fixed else sorted(map(names.index, self._linked(word))) for word in names]
        points = retrofitting.pull_exactly(originals, near, self.alpha, self.beta).tolist()
        moved = dict(zip(names, points, strict=True))
        steps: list[Step] = [
            Note("These equations hold together, for the first coordinate and likewise for the others.")
        ]
        for word, others in zip(names, near, strict=True):
            if others:
                steps.append(self._equation(word, [points[j][0] for j in others], moved[word][0]))
        return Solution({"vectors": moved}, [*steps, _table("The fixed point", moved)])

    def _linked(self, word: str) -> set[str]:
        return {other for link in self.links if word in link for other in link} - {word}

    def _equation(self, word: str, others: list[Fraction], value: Fraction) -> Formula:
        beta = Fraction(1, len(others)) if self.beta is None else self.beta
        total = " + ".join(["{}"] * len(others))
        numbers: list[Any] = [self.alpha, self.vectors[word][0], beta, *others, self.alpha, beta, len(others)]
        return Formula(f"q({word})", "({} × {} + {} × (" + total + ")) / ({} + {} × {})", numbers, value)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "vectors": {word: [3 * n for n in small(random, 2, low=0)] for word in "ab"},
            "links": [["a", "b"]],
            "beta": random.randint(1, 2),
        }


class Debias(Problem):
    """Scale all vectors to length 1. Neutralise the word: take the direction out, and scale again. Equalise the pair:
    keep their mean without the direction, and add equal and opposite amounts of it, to length 1.
    """

    asks, varies = ("neutralized", "equalized"), ("word", "pair")
    direction: Vector = about("g")
    word: Vector = about("to neutralise")
    pair: tuple[Vector, Vector] = about("to equalise")

    def solve(self) -> Solution:
        units = unit(_matrix("direction, word, pair", self.direction, self.word, *self.pair).astype(float))
        [neutral] = debiasing.neutralize(units[1:2], units[0])
        equal = debiasing.equalize(units[2:], units[0])
        steps: list[Step] = [
            _table("At length 1", dict(zip(("g", "word", "first", "second"), units, strict=True))),
            Formula("word · g", "", (), float(units[1] @ units[0])),
            _table(
                "", {"ν, the pair's mean without g": equal.mean(axis=0), "√(1 − ‖ν‖²) × g": (equal[0] - equal[1]) / 2}
            ),
            _table("Afterwards", {"word": neutral, "first": equal[0], "second": equal[1]}),
        ]
        result = {"neutralized": neutral.tolist(), "equalized": equal.tolist(), "cosines": (equal @ neutral).tolist()}
        return Solution(result, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        word, *pair = (random.sample(row, 3) for row in random.sample([[3, 4, 12], [2, 1, 2], [0, 3, 4], [2, 3, 6]], 3))
        return {"direction": [1, 0, 0], "word": word, "pair": pair}


class Analogy(Problem):
    """On vectors of length 1, find the other word nearest to b − a + c; and the word with the lowest mean cosine to all
    the rest.
    """

    asks, varies = ("answer", "cosine", "odd_one_out"), ("vectors",)
    vectors: Named = about("each word's", min_length=4)
    words: tuple[Text, Text, Text] = about("a is to b as c is to what?")

    def solve(self) -> Solution:
        model = Vectors.from_vectors(floats(self.vectors))
        ranked, odd = model.analogy(*self.words), model.odd_one_out(model.words)
        result = {
            "answer": ranked[0].word,
            "cosine": ranked[0].score,
            "odd_one_out": odd[0].word,
            "its_mean_cosine": odd[0].score,
        }
        others = {
            name: [row.word for row in rows if abs(row.score - rows[0].score) < 1e-6]
            for name, rows in (("answer", ranked), ("odd_one_out", odd))
        }
        steps = [
            *model.explain(*self.words, show="analogy").steps,
            *model.explain(*model.words, show="odd-one-out").steps,
        ]
        return Solution(result, steps, others=others)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        rows = random.sample([[1, 0], [0, 1], [3, 4], [4, 3], [-3, 4], [4, -3], [-1, 0], [0, -1]], 5)
        return {
            "vectors": dict(zip(("man", "woman", "king", "queen", "apple"), rows, strict=True)),
            "words": ["man", "woman", "king"],
        }
