"""A context-free grammar as a list of rules."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Inexact
from fractions import Fraction
from typing import NamedTuple

from workings.core.exact import ExactDecimal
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
        return text if self.probability is None else f"{text} [{as_text(self.probability)}]"


def as_text(probability: Fraction) -> str:
    """Exact, and in the form in which it was written: a decimal or a fraction."""
    if isinstance(probability, ExactDecimal):
        # A decimal that ends has no more digits than its denominator has bits.
        context = Context(prec=probability.denominator.bit_length() + 1)
        decimal = context.divide(probability.numerator, probability.denominator)
        if not context.flags[Inexact]:
            return f"{decimal:f}"
    return str(probability)


def from_text(text: str) -> Fraction:
    return ExactDecimal(text) if "." in text else Fraction(text)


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
