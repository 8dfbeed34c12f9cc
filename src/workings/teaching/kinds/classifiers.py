"""Perceptrons, Naive Bayes, logistic regression and the softmax."""

import math
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from workings.classifier.algorithms import logistic, perceptron
from workings.classifier.model import Classifier
from workings.core.errors import UsageError, require_choice
from workings.core.exact import log10, softmax
from workings.explain.steps import Formula, Step, Table
from workings.teaching.problem import Number, Problem, Solution, Text, Vector, about, floats, small
from workings.tokenizer.model import Tokenizer

_UPDATES_SHOWN = 24


def _listed(values: Any) -> str:
    return f"({', '.join(map(str, values))})"


class Perceptron(Problem):
    """Train a perceptron from zero weights, with step 1, in the given order and without averaging. The binary form has
    weights for the first label only.
    """

    asks, varies, uses = ("weights", "mistakes"), ("rows",), ("ties",)
    rows: list[list[Annotated[int, Field(ge=-999, le=999)]]] = about("the features of each example", [])
    texts: list[Text] = about("in place of rows; their features are counts of the vocabulary", [])
    vocabulary: list[Text] = about("with texts; other words are dropped", [])
    subwords: bool = about("split the texts' words by longest match", False)
    labels: list[Text] = about("one for each; they rank as they first come", min_length=2)
    epochs: Annotated[int, Field(ge=1, le=1000)] = about("passes", 1)
    multiclass: bool = about("weights for both of two labels", False)
    bias: bool = about("a last feature that is always 1", False)

    def solve(self) -> Solution:
        rows = [[*row, 1] if self.bias else row for row in self._rows()]
        names = list(dict.fromkeys(self.labels))
        if len(rows) != len(self.labels) or len({len(row) for row in rows}) != 1 or len(names) < 2 or not rows[0]:
            raise UsageError(
                "labels, rows: they do not match",
                "Give rows of one length, or texts, each with one of two or more labels.",
            )
        ranked = names if self.conventions.ties == "first" else names[::-1]
        truths = np.array([ranked.index(label) for label in self.labels])
        is_binary = len(names) == 2 and not self.multiclass
        shown = names[:1] if is_binary else names
        sign = -1 if is_binary and ranked != names else 1  # the other label's weights, negated

        def of(values: Any, name: str) -> Any:
            return (sign * values[..., 0 if is_binary else ranked.index(name)]).astype(int).tolist()

        mistakes, lines = [0] * self.epochs, list[Any]()
        trace = perceptron.trace(np.array(rows), truths, self.epochs, self.multiclass)
        for step, (scores, chosen, weights) in enumerate(trace):
            epoch, place = divmod(step, len(rows))
            mistakes[epoch] += chosen != truths[place]
            seen = [of(scores, name) for name in shown]
            after = [_listed(of(weights, name)) for name in shown]
            lines.append([epoch + 1, _listed(rows[place]), self.labels[place], *seen, ranked[chosen], *after])
        columns = ["epoch", "x", "label", *(f"score of {name}" for name in shown)]
        columns += ["chosen", *(f"w of {name}" for name in shown)]
        accuracy = Fraction(int(((np.array(rows) @ weights).argmax(axis=1) == truths).sum()), len(rows))
        result = {
            "features": rows,
            "weights": {name: of(weights, name) for name in shown},
            "mistakes": list(map(int, mistakes)),
            "accuracy": accuracy,
        }
        caption = "Each example, and the weights after it"
        if len(lines) > _UPDATES_SHOWN:
            caption += ", at the start"
        return Solution(result, [Table(caption, columns, lines[:_UPDATES_SHOWN], order="rows")])

    def _rows(self) -> list[list[int]]:
        split = Tokenizer.from_vocabulary(self.vocabulary, marker="").tokenize if self.subwords else str.split
        return self.rows or [[split(text).count(token) for token in self.vocabulary] for text in self.texts]

    def varied(self, random: Random) -> dict[str, Any]:
        order = random.sample(range(len(self.labels)), len(self.labels))
        if self.rows:
            return super().varied(random)
        return {name: [getattr(self, name)[n] for n in order] for name in ("texts", "labels")}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"rows": small(random, 4, 2), "labels": ["pos", *random.sample(["pos", "neg", "neg"], 3)]}


class NaiveBayes(Problem):
    """Classify the text by multinomial Naive Bayes, with α added to each count of a training word. Skip other words."""

    asks, uses = ("joint", "posterior"), ("log_base", "reduce_fractions")
    classes: dict[Text, list[Text]] = about("the documents of each label", min_length=2, max_length=5)
    text: Text = about("the one to classify")
    alpha: Number = about("0 for no smoothing", Fraction(1))

    def solve(self) -> Solution:
        model = Classifier.train(
            {label: iter(texts) for label, texts in self.classes.items()},
            algorithm="naive-bayes",
            alpha=float(self.alpha),
            tokenizer="whitespace",
            calibrate=False,
            classes=list(self.classes),
            threads=1,
        )
        model.card.settings["alpha"] = str(self.alpha)
        working = model.explain(self.text)
        formulas: list[Any] = [step for step in working.steps if isinstance(step, Formula)]
        if not formulas:
            raise UsageError("text: it is too long to work in fractions", "Give one of up to 30 words.")
        joints = {label: formula.value for label, formula in zip(self.classes, formulas, strict=False)}
        logs = {label: self.conventions.in_base(math.log(10) * log10(joint), "e") for label, joint in joints.items()}
        result: dict[str, Any] = {"joint": joints, "log_joint": logs, "label": None}
        if any(joints.values()):
            result |= {"label": working.result.label, "posterior": formulas[-1].value}
        return Solution(result, working.steps[-len(formulas) - 1 :])

    def varied(self, random: Random) -> dict[str, Any]:
        words = [word for texts in self.classes.values() for text in texts for word in text.split()]
        return {"text": " ".join(random.choices(words, k=len(self.text.split())))}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        words = {"pos": ["fun", "fun", "good", "plot"], "neg": ["dull", "dull", "plot", "good"]}
        classes = {
            label: [" ".join(random.choices(own, k=random.randint(2, 3))) for _ in range(2)]
            for label, own in words.items()
        }
        return {"classes": classes, "text": " ".join(random.choice(texts).split()[0] for texts in classes.values())}


class LogisticStep(Problem):
    """Take one gradient step of logistic regression on one example, with no penalty."""

    asks = ("probability", "weights", "bias")
    varies = ("weights", "x")
    uses = ("log_base",)
    weights: Vector = about("before the step")
    bias: Number = about("before the step", Fraction(0))
    x: Vector = about("the features")
    y: Annotated[int, Field(ge=0, le=1)] = about("the label, 0 or 1")
    rate: Number = about("of learning")

    def solve(self) -> Solution:
        if len(self.x) != len(self.weights):
            raise UsageError("x, weights: their lengths differ", "Give a weight for each feature.")
        loss, weights, bias = logistic.one_step(
            floats(self.weights), float(self.bias), floats(self.x), self.y, float(self.rate)
        )
        chance = math.exp(-loss) if self.y else -math.expm1(-loss)
        loss_in_base = self.conventions.in_base(loss, "e")
        terms = [n for pair in zip(self.weights, self.x, strict=True) for n in pair]

        def move(name: str, old: Fraction, x: Fraction, new: float) -> Formula:
            return Formula(name, "{} + {} × ({} − {}) × {}", (old, self.rate, self.y, chance, x), new)

        steps = [
            Formula("p", f"σ({' + '.join(['{} × {}'] * len(self.x))} + {{}})", [*terms, self.bias], chance),
            Formula("loss", "−log {}", [math.exp(-loss)], loss_in_base),
            *(move(f"w{n}", *values) for n, values in enumerate(zip(self.weights, self.x, weights, strict=True), 1)),
            move("b", self.bias, Fraction(1), bias),
        ]
        return Solution({"probability": chance, "loss": loss_in_base, "weights": weights, "bias": bias}, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "weights": [Fraction(n, 2) for n in small(random, 2, high=2)],
            "x": small(random, 2, low=1),
            "y": random.randint(0, 1),
            "rate": "0.1",
        }


class Softmax(Problem):
    """Turn the scores into probabilities, and find the cross-entropy of the right class."""

    asks = ("probabilities", "cross_entropy")
    varies = ("scores",)
    uses = ("log_base", "reduce_fractions")
    scores: list[Number] = about("one for each class", [])
    classes: Annotated[int, Field(ge=1, le=10_000)] | None = about("in place of scores: so many, all alike", None)
    right: Annotated[int, Field(ge=1)] = about("the right class, from 1", 1)
    base: Number | None = about("stands in for e", None)

    def solve(self) -> Solution:
        scores = self.scores or [Fraction(0)] * (self.classes or 0)
        require_choice("class", str(self.right), [str(n) for n in range(1, len(scores) + 1)])
        powers, chances = softmax(scores, self.base)
        chance = chances[self.right - 1]
        loss = self.conventions.in_base(-math.log(chance), "e")
        steps: list[Step] = [
            Table("", ("score", "power", "probability"), list(zip(scores, powers, chances, strict=True))[:20]),
            Formula("probability", "{} / {}", (powers[self.right - 1], sum(powers)), chance),
            Formula("cross-entropy", "−log {}", [chance], loss),
        ]
        result = {"probabilities": chances} if self.scores else {}
        return Solution({**result, "cross_entropy": loss}, steps)

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"scores": small(random, 3, low=0), "base": 2, "right": random.randint(1, 3)}
