"""Naive Bayes on a few short texts."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import Any

from workings.classifier import naive_bayes_working
from workings.classifier.evidence import Evidence
from workings.classifier.heads import Linear
from workings.classifier.model import Classifier
from workings.core.errors import UsageError
from workings.explain.expression import (
    argmax,
    product,
)
from workings.explain.steps import Cell, Formula, Note, Omitted, Step, Table
from workings.explain.values import quote, show, show_with_decimal
from workings.teaching.kinds.mistakes import Changes, reworked
from workings.teaching.kinds.vector_fields import (
    listed,
)
from workings.teaching.problems.problem import (
    Misconception,
    Number,
    Problem,
    Solution,
    Text,
    about,
)
from workings.teaching.problems.unreduced import as_shown

_TASKS = [
    (("pos", "neg"), ["fun", "great", "plot", "slow", "dull"]),
    (("spam", "ham"), ["win", "cash", "now", "lunch", "meeting"]),
    (("sport", "politics"), ["goal", "team", "win", "party", "vote"]),
    (("food", "weather"), ["soup", "fresh", "hot", "cold", "rain"]),
    (("music", "finance"), ["song", "band", "note", "record", "bank"]),
    (("travel", "health"), ["flight", "beach", "rest", "fever", "pill"]),
]
_UNKNOWN_WORDS = ["today", "very", "again", "really"]
_LARGEST_DENOMINATOR, _LARGEST_JOINT_DENOMINATOR = 40, 1000


def _documents(words: Sequence[str], count: int, random: Random) -> list[str]:
    """So many, of two or three of these words each."""
    return [" ".join(random.choices(words, k=random.randint(2, 3))) for _ in range(count)]


def _suits_a_pencil(classes: Mapping[str, Sequence[str]], text: Sequence[str]) -> bool:
    """Whether the words are all known, and add-one smoothing gives small fractions and no tie."""
    counts = {label: Counter(" ".join(documents).split()) for label, documents in classes.items()}
    vocabulary = set[str]().union(*counts.values())
    joints = [
        Fraction(len(classes[label]), sum(map(len, classes.values())))
        * math.prod(Fraction(own[word] + 1, own.total() + len(vocabulary)) for word in text)
        for label, own in counts.items()
    ]
    return (
        vocabulary.issuperset(text)
        and 2 < (joints[0] / sum(joints)).denominator <= _LARGEST_DENOMINATOR
        and all(joint.denominator <= _LARGEST_JOINT_DENOMINATOR for joint in joints)
    )


class NaiveBayes(Problem):
    """Classify the text by multinomial Naive Bayes, with α added to each count of a training word. Skip other words."""

    asks, uses, worth = ("joint", "posteriors", "label"), ("log_base", "reduce_fractions"), 6
    classes: dict[Text, list[Text]] = about("the documents of each label", min_length=2, max_length=5)
    text: Text = about("the one to classify")
    alpha: Number = about("0 for no smoothing", Fraction(1))

    def solve(self) -> Solution:
        for name, texts in self.classes.items():
            if not "".join(texts).strip():
                raise UsageError(f"classes: {quote(name)} has no document", "Give it one, or leave it out.")
        model = Classifier.train(
            {label: iter(texts) for label, texts in self.classes.items()},
            algorithm="naive-bayes",
            alpha=float(self.alpha),
            tokenizer="whitespace",
            calibrate=False,
            classes=list(self.classes),
            threads=1,
        )
        assert isinstance(model.head, Linear) and model.features is not None
        labels = list(map(str, model.labels))
        counted = naive_bayes_working.Counted(model.head, labels, self.alpha, model.sizes()["features"])
        evidence = Evidence.of(model.features, self.text)
        products = naive_bayes_working.Products(counted, evidence, labels, range(len(evidence.names)))
        joints, log = products.joints, self.conventions.logarithm("e")
        [found] = model.head.scores(evidence.row)
        scores = Omitted("", list(map(products.score, labels, found)))
        logs = {label: Formula(f"{log.name} {joint.name}", log(joint)) for label, joint in joints.items()}
        steps = [*evidence.skipped(), *products.steps(), *joints.values(), *logs.values(), scores]
        conclusion: dict[str, Any] = {"joint": joints, "log_joint": logs, "label": None}
        answer, best = "No label is possible: each has a factor of 0.", []
        if any(joint.value for joint in joints.values()):
            label = Formula("label", argmax(joints))
            posteriors = {name: products.posterior(name) for name in joints}
            conclusion |= {"label": label, "posterior": posteriors[label.value], "posteriors": posteriors}
            steps += [label, *posteriors.values()]
            share = show_with_decimal(as_shown(posteriors[label.value], steps, self.conventions).value)
            answer = f"The label is {quote(label.value)}, with probability {share}."
            best = [name for name in joints if joints[name].value == joints[label.value].value]
            if len(best) > 1:
                answer += f" It ties with {quote(best[1])}, and comes first."
        headings = ["P(c)", *(f"P({word} | c)" for word in evidence.names)]
        rows: list[list[Cell]] = [[name, *row] for name, row in zip(headings, products.factors(), strict=True)]
        table = Table("The model's probabilities", ["probability", *(f"c = {name}" for name in joints)], rows)
        return Solution(conclusion, [*steps, *products.key()], table, {"label": best}, answer)

    def _vocabulary(self) -> list[str]:
        return list(dict.fromkeys(word for texts in self.classes.values() for text in texts for word in text.split()))

    def is_implied(self, name: str, key: Any) -> bool:
        """The last class's posterior is what the others leave of 1."""
        return name == "posteriors" and key == list(self.classes)[-1]

    def statement(self) -> list[Step]:
        rows = [[text, label] for label, texts in self.classes.items() for text in texts]
        smoothing = "by relative frequency, with no smoothing"
        if self.alpha:
            name = "add-one (Laplace) smoothing" if self.alpha == 1 else f"add-α smoothing with α = {show(self.alpha)}"
            smoothing = f"with {name}, over the vocabulary of all the training documents"
        rules = f"The prior P(c) is the share of the documents that are in class c. Estimate P(word | c) {smoothing}."
        words = [*self._vocabulary(), *self.text.split()]
        if not all(word.isalnum() and word == word.lower() for word in words):
            rules += " A word is whatever stands between spaces, with its capitals and punctuation."
        if not set(self.text.split()) <= set(self._vocabulary()):
            rules += " Ignore any word that is in no training document."
        return [
            Note("A multinomial Naive Bayes classifier is trained on these documents."),
            Table("Training documents", ("document", "class"), rows),
            Note(rules),
            Note(
                f"The document to classify is d = {listed([self.text])}. "
                "P(d | c) is the probability of its words in this order, with no multinomial coefficient."
            ),
        ]

    def label(self, name: str, key: Any = "") -> str:
        if name == "posterior":
            if "label" in self.ask:  # to name the class would give that answer away
                return "The posterior probability P(c | d) of the class c that is predicted"
            key = self.solve().result["label"]
        key = show(key)
        return {
            "joint": f"The joint probability P({key}) × P(d | {key})",
            "log_joint": f"{self.conventions.logarithm('e').name}(P({key}) × P(d | {key}))",
            "label": "The class that is predicted for d",
        }.get(name, f"The posterior probability P({key} | d)")

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        assert solution.table
        joints = solution.conclusion["joint"].values()
        factors = {joint.name: list(joint.references()) for joint in joints}
        mistakes: dict[str, Changes] = {
            "You left out the priors P(c).": {
                joint.name: joint.expression / factors[joint.name][0] for joint in joints
            },
            "You counted a repeated word once. In multinomial Naive Bayes, each use is a factor.": {
                name: product(own) for name, own in factors.items()
            },
            "You left α × V, with V the size of the vocabulary, out of the denominators.": {"V": 0},
            "You did not smooth the counts.": {"α": 0},
            "That is the joint probability. The posterior is its share of the sum over all classes.": {
                posterior.name: solution.conclusion["joint"][label]
                for label, posterior in solution.conclusion.get("posteriors", {}).items()
            },
        }
        return reworked(solution, mistakes)

    def varied(self, random: Random) -> dict[str, Any]:
        """Each class keeps its words, in new numbers. The text repeats words, and has unknown ones, where it did."""
        vocabulary, words = self._vocabulary(), self.text.split()
        known = [word for word in vocabulary if word in words]
        swaps = dict(zip(known, random.sample(vocabulary, len(known)), strict=True))
        classes = {label: self._redrawn(texts, random) for label, texts in self.classes.items()}
        return {"classes": classes, "text": " ".join(swaps.get(word, word) for word in words)}

    @staticmethod
    def _redrawn(texts: Sequence[str], random: Random) -> list[str]:
        words = " ".join(texts).split()
        distinct = list(dict.fromkeys(words))
        bag = [*distinct, *random.choices(distinct, k=len(words) - len(distinct))]
        random.shuffle(bag)
        return [" ".join(bag.pop() for _ in text.split()) for text in texts]

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        (first, second), words = random.choice(_TASKS)
        sizes = random.sample(random.choice([(2, 1), (3, 1), (3, 2)]), 2)
        while True:
            classes = {first: _documents(words[:4], sizes[0], random), second: _documents(words[1:], sizes[1], random)}
            once, twice = random.sample(words, 2)
            text = [twice, once, twice]
            if _suits_a_pencil(classes, text):
                text.insert(random.randint(0, 3), random.choice(_UNKNOWN_WORDS))
                return {"classes": classes, "text": " ".join(text)}
