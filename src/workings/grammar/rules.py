"""A context-free grammar as a list of rules."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from workings.core.exact import exact_text
from workings.grammar.tree import Tree

WORD = " "  # opens a terminal among a rule's children; no symbol has a space


class Rule(NamedTuple):
    """A rule of a grammar.

    Attributes
    ----------
    parent, children
        Its two sides. A word among the children opens with a space, which tells it from a symbol.
    probability
        None in a grammar without probabilities.
    """

    parent: str
    children: tuple[str, ...]
    probability: Fraction | None

    @property
    def is_lexical(self) -> bool:
        """Whether its only child is a word."""
        return len(self.children) == 1 and self.children[0].startswith(WORD)

    def __repr__(self) -> str:
        text = f"{self.parent} → {' '.join(map(shown, self.children))}"
        return text if self.probability is None else f"{text} [{exact_text(self.probability)}]"


def shown(symbol: str) -> str:
    return f"'{symbol[1:]}'" if symbol.startswith(WORD) else symbol


def count_rules(trees: Iterable[Tree]) -> Counter[tuple[str, tuple[str, ...]]]:
    nodes = (node for tree in trees for node in tree.nodes())
    return Counter(
        (node.label, tuple(WORD + c if isinstance(c, str) else c.label for c in node.children)) for node in nodes
    )


def by_frequency(counts: Mapping[tuple[str, tuple[str, ...]], int]) -> Sequence[Rule]:
    totals = Counter[str]()
    for (parent, _), count in counts.items():
        totals[parent] += count
    return [
        Rule(parent, children, Fraction(count, totals[parent])) for (parent, children), count in sorted(counts.items())
    ]
