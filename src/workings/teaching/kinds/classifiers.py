"""Perceptrons, Naive Bayes, logistic regression and the softmax."""

import math
import operator
from fractions import Fraction
from random import Random
from typing import Annotated, Any

import numpy as np
from pydantic import Field, model_validator

from workings.classifier import logistic_working, naive_bayes_working, perceptron_working
from workings.classifier.heads import Linear, softmax
from workings.classifier.model import Classifier
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.expression import Expression, Operator, Symbol, argmax, exp, over, sequence, total
from workings.explain.notation import Notation
from workings.explain.steps import Cell, Formula, Omitted, Rule, Step, Table, premise
from workings.explain.values import Quoted, quote, show, show_with_decimal
from workings.teaching.problem import Number, Problem, Solution, Text, Vector, about, floats, small
from workings.teaching.unreduced import as_shown
from workings.tokenizer.model import Tokenizer

_CLASSES_SHOWN = 20
_LARGEST_FEATURE, _LARGEST_NUMERATOR = 999, 9999
_NEGATIVE_LABELS = ("-1", "−1", "0", "-", "−", "neg", "negative", "no", "false")

_count = Operator("count", operator.countOf)


class Perceptron(Problem):
    """Train a perceptron from zero weights, with step 1, in the given order and without averaging. The binary form has
    weights for the positive class only, which is the first label unless another is named.
    """

    asks, varies, uses = ("weights", "mistakes"), ("rows",), ("ties",)
    rows: list[list[Number]] = about("the features of each example", [])
    texts: list[Text] = about("in place of rows; their features are counts of the vocabulary", [])
    vocabulary: list[Text] = about("with texts; other words are dropped", [])
    subwords: bool = about("split the texts' words by longest match", False)
    labels: list[Text] = about("one for each; they rank as they first come", min_length=2)
    positive: Text | None = about(
        "the label that ranks first; by default 1, if the labels are ±1 or 0 and 1 as numbers", None
    )
    epochs: Annotated[int, Field(ge=1, le=1000)] = about("passes", 1)
    multiclass: bool = about("weights for both of two labels", False)
    bias: bool = about("a last feature that is always 1", False)

    @model_validator(mode="before")
    @classmethod
    def _with_labels_as_texts(cls, fields: dict[str, Any]) -> dict[str, Any]:
        labels, positive = fields.get("labels"), fields.get("positive")
        if not isinstance(labels, list | tuple):
            return fields
        if positive is None and all(type(label) is int for label in labels) and set(labels) in ({-1, 1}, {0, 1}):
            positive = 1
        positive, *labels = (str(label) if type(label) is int else label for label in (positive, *labels))
        return fields | {"labels": labels, "positive": positive}

    def solve(self) -> Solution:
        examples, features = self._examples()
        names, widths = self._names(), {len(example.value) for example in examples}
        if len(examples) != len(self.labels) or len(widths) != 1 or len(names) < 2 or 0 in widths:
            raise UsageError(
                "labels, rows: they do not match",
                "Give rows of one length, or texts, each with one of two or more labels.",
            )
        ranked = names if self.conventions.ties == "first" else names[::-1]
        scored = names[:1] if len(names) == 2 and not self.multiclass else names
        steps, weights, mistakes, accuracy = perceptron_working.Training(examples, self.labels, ranked, scored).run(
            self.epochs
        )
        conclusion = {"features": examples, "weights": weights, "mistakes": mistakes, "accuracy": accuracy}
        vectors = ", ".join(f"{Notation().value(w.value)} for {quote(name)}" for name, w in weights.items())
        share = show_with_decimal(as_shown(accuracy, steps, self.conventions).value)
        answer = f"The weights are {vectors}, and their accuracy is {share}."
        if len(scored) == 1 and not self.positive and names[0].lower() in _NEGATIVE_LABELS:
            answer += f" {quote(names[0])} is the positive class here, because it comes first."
            answer += f' For the other way round, give positive = "{show(names[1])}".'
        return Solution(conclusion, [*features, *steps], answer=answer)

    def _names(self) -> list[str]:
        """The labels, each once, in the order of their rank."""
        names = list(dict.fromkeys(self.labels))
        if self.positive:
            require_choice("label", self.positive, names)
        return sorted(names, key=lambda name: name != self.positive)

    def _examples(self) -> tuple[list[Formula], list[Step]]:
        """Each one's features, and the steps that give them."""
        last = [1] * self.bias
        if self.rows:
            given: list[list[Any]] = [[int(x) if x.denominator == 1 else x for x in row] + last for row in self.rows]
            examples = [premise(f"x{number}", row) for number, row in enumerate(given, 1)]
            largest = max((abs(x) for row in given for x in row), default=0)
            if (
                largest > _LARGEST_FEATURE
                or largest * perceptron_working.common_denominator(examples) > _LARGEST_NUMERATOR
            ):
                cure = f"Keep the features within ±{_LARGEST_FEATURE}, and to four digits, as in 12.25 and 0.75."
                raise UsageError("rows: the features have too many digits", cure)
            return examples, [Omitted("Each x ends in the bias's feature, 1." * self.bias, examples)]
        split = Tokenizer.from_vocabulary(self.vocabulary, marker="").tokenize if self.subwords else str.split
        examples, rows = [], list[list[Cell]]()
        for number, tokens in enumerate(map(split, self.texts), 1):
            counts = [Formula(f"count({word}, text {number})", _count(tokens, word)) for word in self.vocabulary]
            examples.append(Formula(f"x{number}", sequence([*counts, *last])))
            rows.append([" ".join(tokens), *counts])
        caption = "The features x: each word's count" + ", and then a 1 for the bias" * self.bias
        table = Table(caption, ["text", *map(Quoted, self.vocabulary)], rows, has_lines=False)
        return examples, [table, Omitted("", examples)]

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
        assert isinstance(model.head, Linear)
        counted = naive_bayes_working.Counted(model.head, model.labels, self.alpha, model.sizes()["features"])
        evidence = model._evidence(self.text)
        products = naive_bayes_working.Products(counted, evidence, model.labels, range(len(evidence.names)))
        joints, log = products.joints, self.conventions.logarithm("e")
        [found] = model.head.scores(evidence.row)
        scores = Omitted("", list(map(products.score, model.labels, found)))
        logs = {label: Formula(f"{log.name} {joint.name}", log(joint)) for label, joint in joints.items()}
        steps = [*evidence.skipped(), *products.steps(), *joints.values(), *logs.values(), scores]
        conclusion: dict[str, Any] = {"joint": joints, "log_joint": logs, "label": None}
        answer = "No label is possible: each has a factor of 0."
        if any(joint.value for joint in joints.values()):
            label = Formula("label", argmax(joints))
            posterior = products.posterior(label.value)
            conclusion |= {"label": label, "posterior": posterior}
            steps += [label, posterior]
            share = show_with_decimal(as_shown(posterior, steps, self.conventions).value)
            answer = f"The label is {quote(label.value)}, with probability {share}."
            if tied := [
                name for name in joints if name != label.value and joints[name].value == joints[label.value].value
            ]:
                answer += f" It ties with {quote(tied[0])}, and comes first."
        return Solution(conclusion, [*steps, *products.key()], answer=answer)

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
        base = None if self.conventions.log_base == "e" else self.conventions.log_base
        example = logistic_working.Example(self.x, self.y)
        steps, probability, loss, weights, bias = logistic_working.step(
            self.weights, self.bias, example, self.rate, base
        )
        answer = f"The probability of 1 is {show(probability.value)}. The weights become "
        answer += f"{Notation().write(sequence(weights))}, and the bias {show(bias.value)}."
        return Solution(
            {"probability": probability, "loss": loss, "weights": weights, "bias": bias}, steps, answer=answer
        )

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {
            "weights": [Fraction(n, 2) for n in small(random, 2, high=2)],
            "x": small(random, 2, low=1),
            "y": random.randint(0, 1),
            "rate": "0.1",
        }


def _power(base: Formula | None, score: Expression) -> Expression:
    return exp(score) if base is None else base**score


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
        found = self._as_a_classifier_finds(scores)
        is_exact = not any(scores) or (self.base is not None and all(score.denominator == 1 for score in scores))
        given = [premise(f"score({number})", score) for number, score in enumerate(scores, 1)]
        base = None if self.base is None else premise("base", self.base)
        powers = [  # exp(0) would be a float, and so would the shares of classes that are all alike
            Formula(f"power({number})", _power(base, score), None if score.value else 1)
            for number, score in enumerate(given, 1)
        ]
        normaliser = Formula("Z", total(powers))
        chances = [
            Formula(f"P({number})", power / normaliser, None if is_exact else chance)
            for number, (power, chance) in enumerate(zip(powers, found, strict=True), 1)
        ]
        held = [
            Formula(f"{exact.name} in a classifier", exact, chance)
            for exact, chance in zip(chances, found, strict=True)
        ]
        right = chances[self.right - 1]
        loss = Formula("cross-entropy", -self.conventions.logarithm("e")(right))

        places = [*range(len(scores))][:_CLASSES_SHOWN] if self.scores else []
        places += [self.right - 1] * (self.right - 1 not in places)
        rest = sorted(set(range(len(scores))) - set(places))
        rows: list[list[Cell]] = [
            [str(n + 1), given[n], powers[n].as_operand(), chances[n].as_operand()] for n in places
        ]
        power = _power(base, Symbol("score(class)"))
        steps: list[Step] = [
            Rule("P(class)", power / Symbol("Z")),
            Rule("Z", over("sum", "classes", power)),
            Omitted("", [base] if base else []),
            Table("", ("class", "score", "power", "probability"), rows, [(places.index(self.right - 1), 3)]),
            Omitted(
                f"The other {len(rest):,} classes are not shown." * bool(rest),
                [of[n] for n in rest for of in (given, powers, chances)],
            ),
            *(powers[n] for n in places),
            normaliser,
            *(chances[n] for n in places),
            loss,
            Omitted("", held if is_exact else []),
        ]
        share = show_with_decimal(as_shown(right, steps, self.conventions).value)
        answer = f"Class {self.right} has the probability {share}, "
        answer += f"so the cross-entropy is {show(loss.value)}."
        return Solution(
            {**({"probabilities": chances} if self.scores else {}), "cross_entropy": loss}, steps, answer=answer
        )

    def _as_a_classifier_finds(self, scores: list[Fraction]) -> list[float]:
        require_range(0.001, 100, base=None if self.base is None else float(self.base))
        base = float(self.base or math.e)
        # Powers between 1e-150 and 1e150 leave no share that a float would round to zero.
        largest = int(150 / max(abs(math.log10(base)), 0.3))
        if max(map(abs, scores)) > largest:
            raise UsageError("a score's power is too large or too small", f"Keep the scores within ±{largest}.")
        return softmax(np.array([floats(scores)]) * math.log(base))[0].tolist()

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"scores": small(random, 3, low=0), "base": 2, "right": random.randint(1, 3)}
