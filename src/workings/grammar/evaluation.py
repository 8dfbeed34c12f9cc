"""Labelled brackets, by EVALB's usual conventions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from workings.explain.results import Record
from workings.grammar.parse import Parse
from workings.grammar.tree import Tree

PUNCTUATION = {",", ":", "``", "''", "."}
OUTER = {"", "TOP", "ROOT"}
SAME = {"PRT": "ADVP"}


@dataclass(frozen=True)
class Brackets(Record):
    """How well a grammar parsed some trees. A sentence without a tree counts too, with no brackets.

    Attributes
    ----------
    f1, precision, recall
        Of labelled brackets, without tags, punctuation and the outer bracket.
    exact_match
        The share of sentences whose brackets are all right.
    tag_accuracy
        The share of words, other than punctuation, whose tag is right.
    sentences, pieced, unparsed
        The numbers of all sentences, of those whose tree was pieced together, and of those without a tree.
    """

    f1: float
    precision: float
    recall: float
    exact_match: float
    tag_accuracy: float
    sentences: int
    pieced: int
    unparsed: int

    @classmethod
    def _of(cls, gold: Sequence[Tree], parses: Sequence[Parse]) -> "Brackets":
        totals = Counter[str]()
        for right, parse in zip(gold, parses, strict=True):
            counted = [tag not in PUNCTUATION for _, tag in right.tagged()]
            expected = brackets(right, counted)
            totals.update(expected=expected.total(), words=sum(counted))
            if found := parse.tree and parse.tree.cleaned():
                given = brackets(found, counted)
                tags = zip(counted, right.tagged(), found.tagged(), strict=False)
                totals.update(hits=(expected & given).total(), given=given.total(), exact=expected == given)
                totals.update(tags=sum(is_counted and a == b for is_counted, a, b in tags))
        hits, wanted, offered = (totals[name] for name in ("hits", "expected", "given"))
        return cls(
            f1=2 * hits / max(wanted + offered, 1),
            precision=hits / max(offered, 1),
            recall=hits / max(wanted, 1),
            exact_match=totals["exact"] / len(gold),
            tag_accuracy=totals["tags"] / max(totals["words"], 1),
            sentences=len(gold),
            pieced=sum(parse.pieced for parse in parses),
            unparsed=sum(not parse.tree for parse in parses),
        )


def brackets(tree: Tree, counted: Sequence[bool]) -> Counter[tuple[str, int, int]]:
    """Positions skip the words that are not `counted`. Tags and the outer bracket are no brackets."""
    places, found = list(accumulate(counted, initial=0)), Counter[tuple[str, int, int]]()

    def walk(node: Tree, start: int) -> int:
        end = start
        for child in node.children:
            end = end + 1 if isinstance(child, str) else walk(child, end)
        if not node.is_tag and node.label not in OUTER and places[start] < places[end]:
            found[SAME.get(node.label, node.label), places[start], places[end]] += 1
        return end

    walk(tree, 0)
    return found
