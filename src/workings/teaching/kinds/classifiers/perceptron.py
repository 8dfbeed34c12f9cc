"""Training a perceptron by hand."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Annotated, Any

from pydantic import Field, model_validator

from workings.classifier import perceptron_working
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.expression import (
    ADD,
    Given,
    Operator,
    sequence,
)
from workings.explain.notation import Notation
from workings.explain.steps import Cell, Formula, Note, Omitted, Place, Step, Table, premise
from workings.explain.values import Quoted, quote, show, show_with_decimal
from workings.teaching.kinds.mistakes import compared
from workings.teaching.kinds.vector_fields import coordinates, listed, require_distinct, similar
from workings.teaching.problems.problem import Misconception, Number, Problem, Solution, Text, about
from workings.teaching.problems.unreduced import as_shown
from workings.tokenizer.model import Tokenizer

_LARGEST_FEATURE, _LARGEST_NUMERATOR = 999, 9999
_MOST_CLASSES, _MOST_COUNTS, _MOST_SCORES, _MOST_PRODUCTS = 20, 5_000, 10_000, 100_000
_STEPS_ASKED, _CELLS_ASKED, _EPOCHS_ASKED = 12, 48, 5
_NEGATIVE_LABELS = ("-1", "−1", "0", "-", "−", "neg", "negative", "no", "false")
_TASKS = [("pos", "neg"), ("spam", "ham"), ("sport", "politics"), ("formal", "casual"), ("fact", "opinion")]

_count = Operator("count", operator.countOf)


def _as_text(label: Any) -> Any:
    return str(label) if type(label) is int else label


class Perceptron(Problem):
    """Train a perceptron from zero weights, with step 1, in the given order and without averaging. The binary form has
    weights for the positive class only, which is the first label unless another is named.
    """

    asks, uses, worth = ("weights", "mistakes", "accuracy"), ("ties",), 6
    rows: list[list[Number]] = about("the features of each example", [])
    texts: list[Text] = about("in place of rows; their features are counts of the vocabulary", [])
    vocabulary: list[Text] = about("with texts; other words are dropped", [])
    subwords: bool = about("split the texts' words by longest match", False)
    labels: list[Text] = about("one for each; they rank as they first come", min_length=1)
    classes: list[Text] = about("all the labels in the order of their rank, even those that no example has", [])
    positive: Text | None = about(
        "the label that ranks first; by default 1, if the labels are ±1 or 0 and 1 as numbers", None
    )
    epochs: Annotated[int, Field(ge=1, le=1000)] = about("passes", 1)
    multiclass: bool = about("weights for both of two labels", False)
    bias: bool = about("a last feature that is always 1", False)

    @model_validator(mode="before")
    @classmethod
    def _with_labels_as_texts(cls, fields: dict[str, Any]) -> dict[str, Any]:
        labels, classes, positive = fields.get("labels"), fields.get("classes", []), fields.get("positive")
        if not isinstance(labels, list | tuple):
            return fields
        if type(classes) is int:
            if not 2 <= classes <= _MOST_CLASSES:
                raise ValueError(f"classes: give a list of labels, or a number from 2 to {_MOST_CLASSES}")
            first = 0 if 0 in labels else 1
            classes = list(range(first, first + classes))
        if not isinstance(classes, list | tuple):
            return fields
        names = classes or labels
        is_signed = all(type(name) is int for name in names) and set(names) in ({-1, 1}, {0, 1})
        if positive is None and is_signed and not (classes and fields.get("multiclass")):
            positive = 1
        texts = {"labels": list(map(_as_text, labels)), "classes": list(map(_as_text, classes))}
        return fields | texts | {"positive": _as_text(positive)}

    def solve(self) -> Solution:
        examples, feature_steps = self._examples()
        self._require_workable(examples)
        scored, names = self._scored(), self._names()
        trained = perceptron_working.Training(examples, self.labels, self._ranked(), scored).run(self.epochs)
        steps, weights, accuracy = trained.steps, trained.weights, trained.accuracy
        conclusion = {"features": examples, "weights": weights, "mistakes": trained.mistakes, "accuracy": accuracy}
        vectors = ", ".join(f"{Notation().value(w.value)} for {quote(name)}" for name, w in weights.items())
        share = show_with_decimal(as_shown(accuracy, steps, self.conventions).value)
        answer = f"The weights are {vectors}, and their accuracy is {share}."
        if len(scored) == 1 and not self.positive and names[0].lower() in _NEGATIVE_LABELS:
            answer += f" {quote(names[0])} is the positive class here, because it comes first."
            answer += f' For the other way round, give positive = "{show(names[1])}".'
        table = self._table(trained.visits[: self._steps_asked()], examples)
        return Solution(conclusion, [*feature_steps, *steps], table, answer=answer)

    def _require_workable(self, examples: Sequence[Formula]) -> None:
        widths = {len(example.value) for example in examples}
        if len(examples) != len(self.labels) or len(widths) != 1 or len(self._names()) < 2 or 0 in widths:
            raise UsageError(
                "labels, rows: they do not match",
                "Give rows of one length, or texts, each with one of two or more labels.",
            )
        scores = self.epochs * len(examples) * len(self._scored())
        if scores > _MOST_SCORES or scores * max(widths) > _MOST_PRODUCTS:
            raise UsageError(
                f"epochs: training would take {scores:,} scores of {max(widths):,} features, too many to work through",
                "Give fewer epochs or examples, or use `workings classifier train`.",
            )

    def _names(self) -> list[str]:
        """The labels, each once, in the order of their rank."""
        names = self.classes or list(dict.fromkeys(self.labels))
        require_range(1, _MOST_CLASSES, **{"the number of classes": len(names)})
        require_distinct("classes", names)
        for label in filter(None, [*self.labels, self.positive]):
            require_choice("label", label, names)
        return sorted(names, key=lambda name: name != self.positive)

    def _ranked(self) -> list[str]:
        """In the order of winning ties."""
        return self._names() if self.conventions.ties == "first" else self._names()[::-1]

    def _scored(self) -> list[str]:
        """The labels that have weights."""
        names = self._names()
        return names[:1] if len(names) == 2 and not self.multiclass else names

    def _examples(self) -> tuple[list[Formula], list[Step]]:
        """Each one's features, and the steps that give them."""
        last = [1] if self.bias else []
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
            return examples, [Omitted("Each x ends in the bias's feature, 1." if self.bias else "", examples)]
        if len(self.texts) * len(self.vocabulary) > _MOST_COUNTS:
            cure = "Give fewer texts or words, or use `workings classifier train`."
            raise UsageError(f"texts, vocabulary: they make over {_MOST_COUNTS:,} counts, too many to show", cure)
        split = Tokenizer.from_vocabulary(self.vocabulary, marker="").tokenize if self.subwords else str.split
        examples, rows = [], list[list[Cell]]()
        for number, tokens in enumerate(map(split, self.texts), 1):
            counts = [Formula(f"count({word}, text {number})", _count(tokens, word)) for word in self.vocabulary]
            examples.append(Formula(f"x{number}", sequence([*counts, *last])))
            rows.append([" ".join(tokens), *counts])
        caption = "The features x: each word's count" + (", and then a 1 for the bias" if self.bias else "")
        table = Table(caption, ["text", *map(Quoted, self.vocabulary)], rows, has_lines=False)
        return examples, [table, Omitted("", examples)]

    def _steps_asked(self) -> int:
        """A step has a prediction, and a score and weights for each label that is scored."""
        return min(_STEPS_ASKED, max(2, _CELLS_ASKED // (1 + 2 * len(self._scored()))))

    def _table(self, visits: Sequence[perceptron_working.Visit], examples: Sequence[Formula]) -> Table:
        """The first step's scores are 0 and its prediction is the tie's winner, so they are given."""
        scored = self._scored()
        suffixes = [""] if len(scored) == 1 else [f" for {name}" for name in scored]
        columns = ["step", *(f"score{suffix}" for suffix in suffixes), "predicted label"]
        columns += [f"w{suffix} after the step" for suffix in suffixes]
        headings = ["w"] if len(scored) == 1 else [f"w({show(name)})" for name in scored]
        rows: list[list[Cell]] = []
        for step, visit in enumerate(visits, 1):
            decision: list[Cell] = [*visit.scores, visit.chosen]
            if step == 1:
                decision = [show(formula.value) for formula in (*visit.scores, visit.chosen)]
            example = (step - 1) % len(examples)
            # Weights that stay are calculated too, or the table would show which steps are mistakes.
            unmoved = Given(0) * examples[example]
            weights = [
                w if w in visit.lines else Formula(f"{heading} after step {step}", ADD(w, unmoved))
                for heading, w in zip(headings, visit.weights, strict=True)
            ]
            rows.append([f"{step} (example {example + 1})" if self.epochs > 1 else str(step), *decision, *weights])
        is_whole = len(visits) == self.epochs * len(self.labels)
        return Table("Training, step by step" if is_whole else f"The first {len(visits)} steps", columns, rows)

    def given_cells(self, table: Table) -> Iterable[Place]:
        """Weights that the first step leaves at 0."""
        first_step = enumerate(table.values()[0])
        return [(0, column) for column, value in first_step if isinstance(value, list | tuple) and not any(value)]

    def usual_asks(self) -> Sequence[str]:
        """The weights only where the table ends before training does."""
        asks = ["weights"] if self.epochs * len(self.labels) > self._steps_asked() else []
        if asks and self.epochs <= _EPOCHS_ASKED:
            asks.append("mistakes")
        return [*asks, "accuracy"]

    def statement(self) -> list[Step]:
        form = "binary" if len(self._scored()) == 1 else "multiclass"
        passes = "one pass (epoch)" if self.epochs == 1 else f"{self.epochs:,} passes (epochs)"
        given = list(map(coordinates, self.rows)) or self.texts
        rows = [[str(n), *pair] for n, pair in enumerate(zip(given, self.labels, strict=True), 1)]
        return [
            Note(
                f"Train a {form} perceptron for {passes} over these examples, in the order given. "
                "All weights start at 0, the learning rate is 1, and the weights are not averaged."
            ),
            Table("Training examples", ("example", "features x" if self.rows else "text", "label"), rows),
            Note(self._features_in_words()),
            Note(self._training_in_words()),
        ]

    def _features_in_words(self) -> str:
        bias = "There is no bias term."
        if self.bias:
            bias = "Append a last feature to each x that is always 1, so that the last weight is the bias."
        if self.rows:
            return bias
        counts = f"A text's features x are its counts of {listed(self.vocabulary)}, in that order."
        if self.subwords:
            return (
                f"{counts} To count them, split each word from left to right, always taking the longest of these "
                f"that fits. A word that cannot be split in this way is ignored. {bias}"
            )
        return f"{counts} Only whole words count, exactly as written between spaces; others are ignored. {bias}"

    def _training_in_words(self) -> str:
        if len(self._scored()) > 1:
            return (
                f"Each of the labels {listed(self._names())} has its own weights w, and the score w · x. "
                f"The label with the highest score is predicted; in a tie, the {self.conventions.ties} of them in "
                "that order. After a mistake, add x to the true label's weights, "
                "and subtract it from the predicted one's."
            )
        positive, negative = map(quote, self._names())
        bound = "is 0 or more" if self.conventions.ties == "first" else "is above 0"
        return (
            f"The perceptron predicts {positive} if the score w · x {bound}, and {negative} otherwise. "
            f"After a mistake, add x to w if the true label is {positive}, and subtract it if that is {negative}."
        )

    def label(self, name: str, key: Any = "") -> str:
        if name == "weights":
            return "The final weights w" if len(self._scored()) == 1 else f"The final weights of {quote(key)}"
        return {
            "features": "The features x of each example, in order",
            "mistakes": "The number of mistakes made in each epoch, in order",
            "accuracy": "The share of the training examples that the final weights classify correctly",
        }[name]

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return f"Step {row + 1}: {table.columns[column]}"

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        other_ties = {"ties": "last" if self.conventions.ties == "first" else "first"}
        wrong = self.model_copy(update={"conventions": self.conventions.model_copy(update=other_ties)}).solve()
        remark = f"You broke ties the other way: here a tie goes to {quote(self._ranked()[0])}."
        yield from compared(remark, solution, wrong)

    def varied(self, random: Random) -> dict[str, Any]:
        """A text is as long as it was, and is drawn from the words of its label's texts."""
        if self.rows:
            return {"rows": similar(self.rows, random)}
        words = {label: list[str]() for label in self.labels}
        for text, label in zip(self.texts, self.labels, strict=True):
            words[label] += text.split()
        pairs = zip(self.texts, self.labels, strict=True)
        return {"texts": [" ".join(random.choices(words[label], k=len(text.split()))) for text, label in pairs]}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """The first two examples differ in class, so the weights move early: at once, if ties go to the first."""
        classes = random.choice(_TASKS)
        labels = [*reversed(classes), *random.sample(classes, 2)]
        points = [[x, y] for x in range(-3, 4) for y in range(-3, 4) if x and y]
        return {"rows": random.sample(points, 4), "labels": labels, "classes": list(classes)}
