"""What the workings of all decoders share: an arc's name and score, and the number of trees."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workings.core.arrays import Array
from workings.explain.expression import Expression, Given, Operator
from workings.explain.steps import Formula, Step

Arc = tuple[int, int]  # a head and its dependent
MOST_CANDIDATES = 8  # of a choice in a sentence that is too long for its whole chart

binomial = Operator("binomial", math.comb)


def arc_name(head: int, word: int) -> str:
    return f"{head}→{word}"


def arc_names(heads: Sequence[int]) -> tuple[str, ...]:
    return tuple(arc_name(head, word) for word, head in enumerate(heads, 1))


def _head_of(arc: str) -> int:
    return int(arc.partition("→")[0])


head_of = Operator("head", _head_of)


class ArcScores(NamedTuple):
    """`formulas` has every arc if the working is to be whole, and otherwise those of the trees that are shown."""

    values: Array
    formulas: Mapping[Arc, Formula]
    is_whole: bool

    def operand(self, arc: Arc) -> Expression:
        return self.formulas.get(arc) or Given(self.values[arc])


class Derivation(NamedTuple):
    """A decoder's steps, and by word the formula among them that chose its arc."""

    steps: list[Step]
    arcs: Mapping[int, Formula]


def number_of_trees(words: int, *, projective: bool, single_root: bool) -> Expression:
    n = Given(words)
    if words == 1:
        return n
    if not projective:
        return (n if single_root else n + 1) ** (n - 1)
    return binomial(3 * n - 2, n - 1) / n if single_root else binomial(3 * n, n) / (2 * n + 1)
