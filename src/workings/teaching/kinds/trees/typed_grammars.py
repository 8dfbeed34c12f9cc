"""A grammar in a question: how it is stated, and new probabilities for it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from random import Random

from workings.core.exact import ExactDecimal
from workings.explain.steps import Note, Step, Table
from workings.explain.values import show
from workings.grammar.formats.notation import TOLERANCE, read_rules, write_rules
from workings.grammar.rules import Rule, shown
from workings.teaching.problems.problem import tenths

_MOST_IN_TENTHS = 6


def read_grammar(text: str) -> tuple[str, list[Rule]]:
    return read_rules(text.splitlines(), "grammar", allow_fragment=True)


def grammar_in_words(start: str, rules: Sequence[Rule]) -> list[Step]:
    opening = f"This context-free grammar has the start symbol {start}. Words are in quotes"
    ending = "." if rules[0].probability is None else ", and each rule's probability is in brackets."
    rows = [[f"{parent} → {' | '.join(map(_right_side, own))}"] for parent, own in _by_parent(rules).items()]
    steps: list[Step] = [Note(opening + ending), Table("", (), rows)]
    if short := ", ".join(parent for parent, own in _by_parent(rules).items() if _is_fragment(own)):
        steps.append(
            Note(f"This is a fragment: the rules of {short} add up to less than 1, and are used as they stand.")
        )
    return steps


def with_new_probabilities(start: str, rules: Sequence[Rule], random: Random) -> str:
    """A symbol's rules add up to 1 again, unless they were a fragment."""
    changed = []
    for own in _by_parent(rules).values():
        count = len(own) + 1 if _is_fragment(own) else len(own)
        whole = 10 if count <= _MOST_IN_TENTHS else 10 ** len(str(2 * count))
        cuts = [0, *sorted(random.sample(range(1, whole), count - 1)), whole]
        shares = (ExactDecimal(end - begin, whole) for begin, end in pairwise(cuts))
        changed += [rule._replace(probability=share) for rule, share in zip(own, shares, strict=False)]
    return "".join(write_rules(start, changed)).strip()


def drawn_grammar(sides: Mapping[str, Sequence[str]], random: Random) -> str:
    """From each symbol's right-hand sides, with a line for each symbol."""
    lines = []
    for parent, own in sides.items():
        rules = (f"{side} [{show(share)}]" for side, share in tenths(random, own).items())
        lines.append(f"{parent} -> {' | '.join(rules)}")
    return "\n".join(lines)


def _by_parent(rules: Sequence[Rule]) -> dict[str, list[Rule]]:
    groups = defaultdict(list)
    for rule in rules:
        groups[rule.parent].append(rule)
    return groups


def _is_fragment(own: Sequence[Rule]) -> bool:
    return own[0].probability is not None and sum(rule.probability or 0 for rule in own) < 1 - TOLERANCE


def _right_side(rule: Rule) -> str:
    side = " ".join(map(shown, rule.children))
    return side if rule.probability is None else f"{side} [{show(rule.probability)}]"
