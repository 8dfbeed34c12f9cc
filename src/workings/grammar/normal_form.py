"""Conversion to Chomsky normal form, in which every rule has two symbols or one word.

Long rules are cut from the left as they are for CKY. Then each chain of unary rules A → … → B gives A the other rules
of B, so that every sentence keeps its probability:

    P′(A → β) = Σ over B of P(all chains from A to B) × P(B → β)
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from workings.core.errors import UsageError
from workings.grammar.algorithms.cky import closure
from workings.grammar.pcfg import Pcfg
from workings.grammar.rules import WORD, Rule, shown

Sides = tuple[str, tuple[str, ...]]


class NormalForm(NamedTuple):
    """`cut` has the rules after the `new_symbols` came in, with the unary ones still there, and `rules` the last."""

    new_symbols: list[str]
    cut: list[Rule]
    rules: list[Rule]


def is_unary(rule: Rule) -> bool:
    return len(rule.children) == 1 and not rule.is_lexical


def normal_form(start: str, rules: Sequence[Rule]) -> NormalForm:
    """A new symbol is named for what it stands for, such as ⟨V NP⟩ or ⟨'with'⟩. Rules of probability 0 are dropped."""
    pcfg = Pcfg(start, rules)
    names = [f"⟨{shown(name)}⟩" if name.startswith(WORD) else name for name in pcfg.names]
    found = [(rule.parent, (names[rule.left], names[rule.right]), rule.weight) for rule in pcfg.binary]
    others: list[tuple[int, tuple[str, ...], Any]] = [
        *((parent, (WORD + word,), weight) for word, tags in pcfg.lexicon.items() for parent, weight in tags.items()),
        *((parent, (names[child],), weight) for (parent, child), weight in pcfg.unary.items()),
    ]
    cut = [
        Rule(names[parent], children, weight if pcfg.is_weighted else None)
        for parent, children, weight in sorted([*found, *others], key=lambda rule: rule[0])
    ]
    chains = {
        (names[top], names[bottom]): weight for (top, bottom), weight in closure(pcfg.unary, pcfg.is_weighted).items()
    }
    if math.inf in chains.values():
        raise UsageError("a cycle of unary rules has probability 1", "Give its symbols other rules a share too.")
    return NormalForm(names[pcfg.visible :], cut, _without_unary_rules(cut, chains, names))


def _without_unary_rules(cut: Sequence[Rule], chains: dict[tuple[str, str], Any], names: list[str]) -> list[Rule]:
    kept = [rule for rule in cut if not is_unary(rule)]
    weights: dict[Sides, Any] = {(rule.parent, rule.children): rule.probability for rule in kept}
    for (top, bottom), chain in chains.items():
        for _, children, probability in (rule for rule in kept if rule.parent == bottom):
            gained = None if probability is None else chain * probability + weights.get((top, children), Fraction(0))
            weights[top, children] = gained
    return sorted(
        (Rule(*sides, weight) for sides, weight in weights.items()), key=lambda rule: names.index(rule.parent)
    )
