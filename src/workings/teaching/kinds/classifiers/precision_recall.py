"""Scoring a classifier: precision, recall and F1, for each class and averaged."""

import operator
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, model_validator

from workings.classifier.evaluation import class_scores
from workings.core.errors import UsageError, require_choice, require_range
from workings.explain.expression import (
    Expression,
    Symbol,
    total,
)
from workings.explain.steps import Cell, Formula, Note, Omitted, Place, Rule, Step, Table, premise
from workings.explain.values import quote, show_with_decimal
from workings.teaching.kinds.classifiers.confusion_fields import as_labels, as_matrix, drawn_matrix
from workings.teaching.kinds.mistakes import Changes, compared, reworked
from workings.teaching.kinds.vector_fields import listed, require_distinct
from workings.teaching.problems.problem import Misconception, Problem, Solution, Text, about
from workings.teaching.problems.unreduced import as_shown

Tally = Annotated[int, Field(ge=0, le=10**12)]

_MOST_CLASSES = 20
_MEASURES = {"precision": "precision", "recall": "recall", "f1": "F1"}
_TASKS = [
    ["urgent", "normal", "spam"],
    ["positive", "neutral", "negative"],
    ["sport", "politics", "science"],
    ["noun", "verb", "adjective"],
    ["Danish", "Swedish", "Norwegian"],
    ["person", "place", "company"],
]


class _Scores(NamedTuple):
    precision: Formula
    recall: Formula
    f1: Formula


def _share(part: Expression, whole: Expression) -> Expression:
    """Where the whole is 0, so is the part, and that is the score."""
    return part / whole if whole.value else part


def _harmonic_mean(precision: Formula, recall: Formula) -> Expression:
    return _share(2 * precision * recall, precision + recall)


def _scores(name: str, right: Expression, predicted: Expression, gold: Expression) -> _Scores:
    """`name` has a place for the measure's."""
    precision = Formula(name.replace("{}", "precision", 1), _share(right, predicted))
    recall = Formula(name.replace("{}", "recall", 1), _share(right, gold))
    return _Scores(precision, recall, Formula(name.replace("{}", "F1", 1), _harmonic_mean(precision, recall)))


class PrecisionRecall(Problem):
    """Find each class's precision, recall and F1, and their macro and micro averages, from a confusion matrix or from
    lists of gold and predicted labels. A score with nothing to divide by is 0.
    """

    asks, uses, worth = ("macro_precision", "macro_recall", "macro_f1", "micro_f1"), ("reduce_fractions",), 6
    classes: list[Text] = about("in the order of the matrix's rows and columns", [], max_length=_MOST_CLASSES)
    confusion: list[list[Tally]] = about("the counts, as a list of rows or as a table of rows by their class", [])
    rows: Literal["gold", "predicted"] = about("which label a row of the matrix stands for", "gold")
    gold: list[Text] = about("in place of the matrix: each item's true label", [])
    predicted: list[Text] = about("with gold: the system's label for each item", [])
    positive: Text | None = about("the one class to score, with no averages", None)
    ignore: list[Text] = about("classes to leave out of the scores and their averages, such as O", [])

    @model_validator(mode="before")
    @classmethod
    def _in_one_form(cls, fields: dict[str, Any]) -> dict[str, Any]:
        lists = ("classes", "gold", "predicted", "ignore")
        fields = fields | {name: as_labels(fields[name]) for name in lists if name in fields}
        if type(fields.get("positive")) is int:
            fields["positive"] = str(fields["positive"])
        if isinstance(fields.get("confusion"), Mapping) and isinstance(fields.get("classes", []), list):
            fields |= as_matrix(fields["confusion"], fields.get("classes", []))
        return fields

    def solve(self) -> Solution:
        matrix, names = self._gold_by_predicted(), self._names()
        cells = {
            (gold, predicted): premise(f"count({gold} as {predicted})", matrix[row, column])
            for row, gold in enumerate(names)
            for column, predicted in enumerate(names)
        }
        gold = {name: Formula(f"gold({name})", total(cells[name, other] for other in names)) for name in names}
        predicted = {
            name: Formula(f"predicted({name})", total(cells[other, name] for other in names)) for name in names
        }
        items = Formula("items", total(gold.values()))
        counts: list[list[Cell]] = [[name, *(cells[name, other] for other in names), gold[name]] for name in names]
        counts.append(["total", *predicted.values(), items])

        scores = {
            name: _scores(f"{{}}({name})", cells[name, name], predicted[name], gold[name]) for name in self._scored()
        }
        table = Table(
            "Each class's scores", ["class", *_MEASURES.values()], [[name, *own] for name, own in scores.items()]
        )
        conclusion: dict[str, Any] = {
            measure: {name: getattr(own, measure) for name, own in scores.items()} for measure in _MEASURES
        }
        overall = {"accuracy": Formula("accuracy", total(cells[name, name] for name in names) / items)}
        if len(scores) > 1:
            pooled = (
                total(cells[name, name] for name in scores),
                total(predicted[name] for name in scores),
                total(gold[name] for name in scores),
            )
            for measure, word in _MEASURES.items():
                overall[f"macro_{measure}"] = Formula(
                    f"macro {word}", total(conclusion[measure].values()) / len(scores)
                )
            overall |= {f"micro_{measure}": score for measure, score in _scores("micro {}", *pooled)._asdict().items()}
        steps: list[Step] = [
            Table(
                "Gold labels in rows, predicted labels in columns", ["gold", *names, "total"], counts, has_lines=False
            ),
            *self._rules(),
            table,
            *overall.values(),
            Omitted("", self._as_evaluated(matrix, scores)),
        ]
        return Solution(conclusion | overall, steps, table, answer=self._answer(scores, overall, steps))

    def _names(self) -> list[str]:
        numbered = [f"class {number}" for number in range(1, len(self.confusion) + 1)]
        return self.classes or numbered or list(dict.fromkeys([*self.gold, *self.predicted]))

    def _scored(self) -> list[str]:
        names = self._names()
        for name in filter(None, [self.positive, *self.ignore]):
            require_choice("class", name, names)
        scored = [name for name in names if name not in self.ignore and self.positive in (None, name)]
        if not scored:
            raise UsageError("ignore: it leaves no class to score", "Take a class out of it.")
        return scored

    def _gold_by_predicted(self) -> Any:
        names = self._names()
        if bool(self.confusion) == bool(self.gold or self.predicted):
            raise UsageError(
                "confusion, gold: just one of them is needed", "Give a matrix, or gold and predicted labels."
            )
        require_distinct("classes", names)
        require_range(2, _MOST_CLASSES, **{"the number of classes": len(names)})
        if self.confusion:
            if {len(self.confusion), *map(len, self.confusion)} != {len(names)}:
                raise UsageError(
                    "confusion: it is not a square of the classes", f"Give {len(names)} rows of {len(names)} counts."
                )
            if not any(map(any, self.confusion)):
                raise UsageError("confusion: all its counts are 0", "Give at least one item to score.")
            return np.array(self.confusion) if self.rows == "gold" else np.array(self.confusion).T
        if len(self.gold) != len(self.predicted):
            cause = f"gold, predicted: they have {len(self.gold)} and {len(self.predicted)} labels"
            raise UsageError(cause, "Give one of each for every item.")
        for label in [*self.gold, *self.predicted]:
            require_choice("class", label, names)
        pairs = Counter(zip(self.gold, self.predicted, strict=True))
        return np.array([[pairs[gold, predicted] for predicted in names] for gold in names])

    @staticmethod
    def _rules() -> list[Step]:
        right, precision, recall = map(Symbol, ("count(class as class)", "precision", "recall"))
        return [
            Rule("precision", right / Symbol("predicted(class)")),
            Rule("recall", right / Symbol("gold(class)")),
            Rule("F1", 2 * precision * recall / (precision + recall)),
        ]

    def _as_evaluated(self, matrix: Any, scores: Mapping[str, _Scores]) -> list[Formula]:
        """The check holds each exact score to the one that a classifier's evaluation finds."""
        held = []
        for name, own in scores.items():
            found = class_scores(matrix, self._names().index(name))
            held += [
                Formula(f"{exact.name} in floats", exact, found[measure]) for measure, exact in own._asdict().items()
            ]
        return held

    def _answer(self, scores: Mapping[str, _Scores], overall: Mapping[str, Formula], steps: Sequence[Step]) -> str:
        def shown(formula: Formula) -> str:
            return show_with_decimal(as_shown(formula, steps, self.conventions).value)

        if len(scores) > 1:
            return f"The macro F1 is {shown(overall['macro_f1'])}, and the micro F1 is {shown(overall['micro_f1'])}."
        [(name, own)] = scores.items()
        precision, recall, f1 = map(shown, own)
        return f"For {quote(name)}, precision is {precision}, recall {recall} and F1 {f1}."

    def usual_asks(self) -> Sequence[str]:
        """Over all the classes, the three micro averages and the accuracy are one number."""
        if len(self._scored()) == 1:
            return ("accuracy",)
        return (
            [f"{average}_{measure}" for average in ("macro", "micro") for measure in _MEASURES]
            if self.ignore
            else self.asks
        )

    def statement(self) -> list[Step]:
        scored, matrix = self._scored(), self._gold_by_predicted()
        if len(scored) == 1:
            rules = f"Take {quote(scored[0])} as the positive class. F1 is the harmonic mean of precision and recall."
        else:
            rules = (
                "F1 is the harmonic mean of precision and recall. A macro average is the unweighted mean of the "
                "classes' scores, for F1 too. A micro average is the score of the classes' pooled counts."
            )
            if self.ignore:
                rules += f" Average over {listed(scored)} only, though a confusion with any class is a mistake."
        if not matrix.diagonal().all():
            rules += " Take 0/0 to be 0."
        opening = Note("A classifier gives one label to each item of a test set, and is compared with the gold labels.")
        return [opening, self._given_table(), Note(rules)]

    def _given_table(self) -> Table:
        if not self.confusion:
            pairs = enumerate(zip(self.gold, self.predicted, strict=True), 1)
            return Table("The test set", ("item", "gold", "predicted"), [[str(n), *pair] for n, pair in pairs])
        across = "predicted" if self.rows == "gold" else "gold"
        names = self._names()
        rows: list[list[Cell]] = [
            [f"{self.rows}: {name}", *row] for name, row in zip(names, self.confusion, strict=True)
        ]
        return Table("The confusion matrix", ["items", *(f"{across}: {name}" for name in names)], rows)

    def label(self, name: str, key: Any = "") -> str:
        if name in _MEASURES:
            return f"The {_MEASURES[name]} of {quote(key)}"
        if name == "accuracy":
            return "The accuracy: the share of all items whose predicted label is the gold one"
        average, measure = name.split("_")
        return f"The {average}-averaged {_MEASURES[measure]}"

    def cell_label(self, table: Table, place: Place) -> str:
        row, column = place
        return self.label(list(_MEASURES)[column - 1], table.rows[row][0])

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        found = solution.conclusion
        transposed = {
            "rows": "predicted" if self.rows == "gold" else "gold",
            "gold": self.predicted,
            "predicted": self.gold,
        }
        swapped = self.model_copy(update={**transposed, "classes": self._names()}).solve()
        remark = (
            "You swapped precision and recall. Precision divides by what was predicted, and recall by what is gold."
        )
        yield from compared(remark, solution, swapped)
        mistakes: dict[str, Changes] = {
            "You took the arithmetic mean of precision and recall. F1 is their harmonic mean.": {
                f1.name: (found["precision"][name] + found["recall"][name]) / 2 for name, f1 in found["f1"].items()
            }
        }
        if "macro_f1" in found:
            averages = [(found[f"macro_{measure}"], found[f"micro_{measure}"]) for measure in _MEASURES]
            mistakes |= {
                "That is the micro average. The macro average is the mean of the classes' scores.": {
                    macro.name: micro.value for macro, micro in averages
                },
                "That is the macro average. The micro average pools the classes' counts first.": {
                    micro.name: macro.value for macro, micro in averages
                },
                "That is the F1 of the macro precision and recall. Here, macro F1 is the mean of the classes' F1.": {
                    "macro F1": _harmonic_mean(found["macro_precision"], found["macro_recall"])
                },
            }
        yield from reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        """Counts stay about as large, and about as many predictions stay right."""
        if self.confusion:
            return {"confusion": [[random.randint(n // 2, n + n // 2 + 2) for n in row] for row in self.confusion]}
        names, predicted = self._names(), list(self.gold)
        wrong = max(sum(map(operator.ne, self.gold, self.predicted)), 1)
        for item in random.sample(range(len(predicted)), wrong):
            predicted[item] = random.choice([name for name in names if name != self.gold[item]])
        return {"predicted": predicted}

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        return {"classes": random.sample(random.choice(_TASKS), 3), "confusion": drawn_matrix(random)}
