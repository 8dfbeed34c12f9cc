"""Scoring a parse: attachment scores for dependencies, and labelled brackets for constituents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from workings.core.errors import UsageError
from workings.documents.treebank import BLANK, Sentence
from workings.explain.expression import Given, Operator, length
from workings.explain.steps import Formula, Note, Omitted, Section, Step, Table
from workings.explain.values import show_with_decimal
from workings.grammar.evaluation import OUTER, PUNCTUATION, SAME, Brackets, brackets
from workings.grammar.formats.brackets import parse_brackets
from workings.grammar.parse import Parse
from workings.grammar.tree import Tree
from workings.parser.trees import require_tree
from workings.teaching.kinds.trees.parser_mistakes import RELATIONS, draw_two_trees, reattached, rebracketed, relabelled
from workings.teaching.kinds.trees.sample_sentences import draw_analysis
from workings.teaching.problems.problem import Misconception, Problem, Solution, about
from workings.teaching.problems.word_fields import Words
from workings.treebank import scorer

_LONGEST = 60
Heads = Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=_LONGEST)]


def _common(first: Sequence[str], second: Sequence[str]) -> tuple[str, ...]:
    return tuple((Counter(first) & Counter(second)).elements())


_in_both = Operator("in both", _common)


class _Scored(NamedTuple):
    results: dict[str, Formula]
    section: Section


def _exact(share: float) -> Fraction:
    """The scorers divide small counts in floats."""
    return Fraction(share).limit_denominator(100_000)


class ParseScores(Problem):
    """Score a parser's output against the gold standard: its dependencies by UAS and LAS, its constituents by labelled
    precision, recall and F1, or both.
    """

    asks, worth = ("uas", "las", "precision", "recall", "f1"), 5
    words: Words = about("of the sentence whose dependencies are scored", [])
    gold_heads: Heads = about("each word's right head; words count from 1, and 0 is the root", [])
    predicted_heads: Heads = about("those that the parser gave", [])
    gold_labels: Words = about("each word's right relation, for LAS", [])
    predicted_labels: Words = about("those that the parser gave", [])
    gold_tree: str = about("the right constituents, in brackets", "")
    predicted_tree: str = about("those that the parser gave", "")

    @property
    def _words(self) -> list[str]:
        return self.words or [f"w{n}" for n in range(1, len(self.gold_heads) + 1)]

    @cached_property
    def _trees(self) -> tuple[Tree, Tree]:
        gold, predicted = _read_tree(self.gold_tree, "gold_tree"), _read_tree(self.predicted_tree, "predicted_tree")
        if gold.words != predicted.words:
            raise UsageError("gold_tree, predicted_tree: their words differ", "Give two trees of the same sentence.")
        return gold, predicted

    def solve(self) -> Solution:
        parts = []
        if any([self.gold_heads, self.predicted_heads, self.gold_labels, self.predicted_labels]):
            parts.append(self._attachment())
        if self.gold_tree or self.predicted_tree:
            parts.append(self._brackets())
        if not parts:
            cure = "Give `gold_heads` and `predicted_heads`, or `gold_tree` and `predicted_tree`."
            raise UsageError("there is nothing to score", cure)
        results = {name: formula for part in parts for name, formula in part.results.items()}
        scores = ", ".join(f"{formula.name} {show_with_decimal(formula.value)}" for formula in results.values())
        return Solution(results, [part.section for part in parts], answer=f"The parse scores {scores}.")

    def _require_dependencies(self) -> None:
        lists: list[Sequence[Any]] = [self._words, self.gold_heads, self.predicted_heads]
        if self.gold_labels or self.predicted_labels:
            lists += [self.gold_labels, self.predicted_labels]
        if len(set(map(len, lists))) > 1:
            cure = "Give each word a gold and a predicted head, and either both labels or none."
            raise UsageError("the words, heads and labels differ in number", cure)
        require_tree(self.gold_heads)
        if max(self.predicted_heads) > len(self._words):
            raise UsageError(
                "predicted_heads: one is past the last word", "Count the words from 1, with 0 for the root."
            )
        if any(label.partition(":")[0] == BLANK for label in self.gold_labels):
            raise UsageError(f"gold_labels: {BLANK} is no relation", "Give each word one.")

    def _attachment(self) -> _Scored:
        self._require_dependencies()
        words, blank = self._words, [BLANK] * len(self._words)
        gold = Sentence.of(words, head=self.gold_heads, deprel=self.gold_labels or blank)
        predicted = Sentence.of(words, head=self.predicted_heads, deprel=self.predicted_labels or blank)
        scores = scorer.score([gold], [predicted], ["head"], splitting=False)
        results, unseen, verdicts = {}, list[Step](), []
        for name in ("uas", "las") if self.gold_labels else ("uas",):
            expected, given = (_arcs(sentence, is_labelled=name == "las") for sentence in (gold, predicted))
            right = Formula(f"right for {name.upper()}", length(_in_both(expected, given)))
            results[name] = Formula(name.upper(), right / Given(len(words)), _exact(scores[name]))
            unseen.append(right)
            verdicts.append(["right" if a == b else "wrong" for a, b in zip(expected, given, strict=True)])
        columns = ["word", "head", "head and label"][: 1 + len(verdicts)]
        table = Table("", columns, list(zip(words, *verdicts, strict=True)))
        return _Scored(results, Section("Attachment", [table, Omitted("", unseen), *results.values()], True))

    def _spans(self, tree: Tree) -> list[str]:
        gold, _ = self._trees
        found = brackets(tree, [tag not in PUNCTUATION for _, tag in gold.tagged()]).elements()
        return [f"{label} {start}–{end}" for label, start, end in sorted(found, key=lambda span: (span[1], -span[2]))]

    def _brackets(self) -> _Scored:
        gold, predicted = self._trees
        expected, given = self._spans(gold), self._spans(predicted)
        if not (expected and given):
            raise UsageError("a tree has no bracket to score", "Give it a phrase above its words' tags.")
        scores = Brackets._of([gold], [Parse(predicted.words, predicted)])
        matched = Formula("brackets in both", length(_in_both(expected, given)))
        wanted, offered = Formula("gold brackets", length(expected)), Formula("predicted brackets", length(given))
        precision = Formula("precision", matched / offered, _exact(scores.precision))
        recall = Formula("recall", matched / wanted, _exact(scores.recall))
        harmonic_mean = (
            2 * precision * recall / (precision + recall) if matched.value else 2 * matched / (wanted + offered)
        )
        results = {"precision": precision, "recall": recall, "f1": Formula("F1", harmonic_mean, _exact(scores.f1))}
        rows = [(span, str(expected.count(span)), str(given.count(span))) for span in dict.fromkeys(expected + given)]
        table = Table("How often each tree has each bracket", ("bracket", "gold", "predicted"), rows)
        steps: list[Step] = [table, Omitted("", [matched, wanted, offered]), *results.values()]
        return _Scored(results, Section("Brackets", steps, True))

    def statement(self) -> list[Step]:
        return [
            *(self._dependencies_in_words() if self.gold_heads else []),
            *(self._constituents_in_words() if self.gold_tree else []),
        ]

    def _dependencies_in_words(self) -> list[Step]:
        columns: dict[str, Sequence[Any]] = {
            "word": [f"{n} {word}" for n, word in enumerate(self._words, 1)],
            "gold head": self.gold_heads,
            "gold label": self.gold_labels,
            "predicted head": self.predicted_heads,
            "predicted label": self.predicted_labels,
        }
        columns = {name: cells for name, cells in columns.items() if cells}
        rule = "Head 0 is the root. Every word counts, the root's dependent too."
        if "punct" in self.gold_labels or not all(any(map(str.isalnum, word)) for word in self._words):
            rule += " So does punctuation."
        if any(":" in label for label in [*self.gold_labels, *self.predicted_labels]):
            rule += " Labels are compared without the subtype after a colon."
        opening = Note(f"Score a dependency parser's output against the gold tree. {rule}")
        return [opening, Table("", list(columns), list(zip(*columns.values(), strict=True)))]

    def _constituents_in_words(self) -> list[Step]:
        gold, predicted = self._trees
        labels = {node.label for tree in self._trees for node in tree.nodes()}
        rules = [
            "Score a constituency parser's tree against the gold tree. A bracket is right if the gold tree has one "
            "with the same label over the same words. A label directly over one word is a tag, and is not counted."
        ]
        if outer := sorted(labels & OUTER):
            rules.append(f"Nor is the outer bracket ({', '.join(label or 'with no label' for label in outer)}).")
        else:
            rules.append("The top bracket is counted.")
        if any(tag in PUNCTUATION for _, tag in gold.tagged()):
            rules.append(f"Words whose gold tag is one of {' '.join(sorted(PUNCTUATION))} are deleted first.")
        rules += [f"{label} counts as {other}." for label, other in SAME.items() if label in labels]
        if any(len(set(spans)) < len(spans) for spans in map(self._spans, self._trees)):
            rules.append("A repeated bracket counts each time, and each gold one can be matched only once.")
        return [Note(" ".join(rules)), Table("", (), [("gold", str(gold)), ("predicted", str(predicted))])]

    def label(self, name: str, key: Any = "") -> str:
        return {
            "uas": "the unlabelled attachment score (UAS), from 0 to 1",
            "las": "the labelled attachment score (LAS), from 0 to 1",
            "precision": "the precision of labelled brackets",
            "recall": "the recall of labelled brackets",
            "f1": "the F1 of labelled brackets",
        }[name]

    def misconceptions(self, solution: Solution) -> Iterator[Misconception]:
        result = solution.result
        if self.gold_labels:
            pairs = zip(self.gold_labels, self.predicted_labels, strict=True)
            accuracy = Fraction(sum(_relation(a) == _relation(b) for a, b in pairs), len(self.gold_labels))
            if accuracy != result["las"]:
                yield Misconception("For LAS, a right label counts only if the head is right too.", {"las": accuracy})
        if self.gold_tree and result["precision"] != result["recall"]:
            precision, recall = result["precision"], result["recall"]
            remark = "Precision divides by the predicted brackets, and recall by the gold ones."
            yield Misconception(remark, {"precision": recall, "recall": precision})
            yield Misconception(
                "F1 is the harmonic mean, not the plain average.", {"f1": Fraction(precision + recall, 2)}
            )

    def varied(self, random: Random) -> dict[str, Any]:
        """The gold trees stay, and the parser makes other mistakes."""
        fields: dict[str, Any] = {}
        if self.gold_heads:
            fields["predicted_heads"] = reattached(self.gold_heads, random)
        if self.gold_labels:
            fields["predicted_labels"] = relabelled(
                self.gold_labels, [*self.gold_labels, *self.predicted_labels], random
            )
        if self.gold_tree:
            gold, _ = self._trees
            fields["predicted_tree"] = str(rebracketed(gold, random))
        return fields

    @staticmethod
    def draw(random: Random) -> dict[str, Any]:
        """No score is 0 or 1, and no two are alike."""
        while True:
            words, heads, labels = draw_analysis(random)
            gold, predicted = draw_two_trees(random)
            fields = {
                "words": words,
                "gold_heads": heads,
                "predicted_heads": reattached(heads, random),
                "gold_labels": labels,
                "predicted_labels": relabelled(labels, RELATIONS, random),
                "gold_tree": gold,
                "predicted_tree": predicted,
            }
            scores = ParseScores.model_validate({"kind": "parse-scores", **fields}).solve().result.values()
            if len(set(scores) - {0, 1}) == len(scores):
                return fields


def _read_tree(text: str, field: str) -> Tree:
    trees = list(parse_brackets(text.splitlines(), field))
    tree = trees[0].cleaned() if len(trees) == 1 else None
    if tree is None or len(tree.words) > _LONGEST:
        cure = "Give one such as (S (NP (N we)) (VP (V fish)))."
        raise UsageError(f"{field}: it must be one tree of 1 to {_LONGEST} words", cure)
    return tree


def _relation(label: str) -> str:
    return label.partition(":")[0]


def _arcs(sentence: Sentence, *, is_labelled: bool) -> list[str]:
    arcs = [f"{head}→{word}" for word, head in enumerate(sentence.heads, 1)]
    if not is_labelled:
        return arcs
    return [f"{arc} {_relation(label)}" for arc, label in zip(arcs, sentence["deprel"], strict=True)]
