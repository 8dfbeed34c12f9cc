"""A question's calculation as plain data, worked again with a student's own values. marking.js does so on a page.

Both work in floats and by the same steps, so that they come to the same marks.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

from workings.explain import arithmetic
from workings.teaching.marking.answers import Atom, atoms, numbers_in

Term = float | str | list[Any]  # a number, a label, ["node", its number], or an operation's name and its operands

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Turn:
    """A blank's part in the calculation. It comes after the turns of all the blanks that it depends on.

    Its `terms` are the next nodes, which are numbered through all turns, and its answer holds the nodes in `parts`.
    Its `calculation` has the values of the blanks that it `reads`, and the `veiled` one gives none of them away.
    """

    blank: int
    terms: Sequence[Term] = ()
    parts: Sequence[int] = ()
    reads: Sequence[int] = ()
    calculation: Sequence[str] = ()
    veiled: Sequence[str] = ()
    hints: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Confusion:
    """The mistake of using some operations in place of others, and the remark that names it."""

    remark: str
    swaps: Mapping[str, str]


@dataclass(frozen=True)
class Scheme:
    turns: Sequence[Turn] = ()
    confusions: Sequence[Confusion] = ()


def _each(function: Callable[[float, float], float], left: Any, right: Any) -> Any:
    if isinstance(left, list) and isinstance(right, list):
        return [_each(function, a, b) for a, b in zip(left, right, strict=True)]
    if isinstance(left, list):
        return [_each(function, a, right) for a in left]
    if isinstance(right, list):
        return [_each(function, left, b) for b in right]
    return function(left, right)


def _plus(left: float, right: float) -> float:
    """All that is left of 0.1 + 0.2 − 0.3 is rounding."""
    total = left + right
    return 0.0 if abs(total) < _ROUNDING * abs(left) else total


def _add(*terms: Any) -> Any:
    return reduce(partial(_each, _plus), terms)


def _multiply(*factors: Any) -> Any:
    return reduce(partial(_each, lambda a, b: a * b), factors)


def _dot(left: list[float], right: list[float]) -> float:
    return _add(0.0, *_multiply(left, right))


def _label_of_best(direction: int, tie: int, *options: list[Any]) -> Any:
    """`direction` is 1 for the highest score and −1 for the lowest. `tie` is 0 for the first and −1 for the last."""
    scores = [direction * score for _, score in options]
    best = max(scores)
    floor = best - _ROUNDING * abs(best) if math.isfinite(best) else best
    return [label for (label, _), score in zip(options, scores, strict=True) if score >= floor][tie]


OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": _add,
    "subtract": lambda left, right: _add(left, _multiply(-1.0, right)),
    "multiply": _multiply,
    "divide": partial(_each, arithmetic.divide),
    "negate": partial(_multiply, -1.0),
    "power": arithmetic.power,
    "min": arithmetic.least,
    "max": arithmetic.most,
    "clip": partial(max, 0.0),
    "unclipped": lambda number: number,
    "argmin": partial(_label_of_best, -1, 0),
    "argmax": partial(_label_of_best, 1, 0),
    "last argmin": partial(_label_of_best, -1, -1),
    "last argmax": partial(_label_of_best, 1, -1),
    "sequence": lambda *items: list(items),
    "ln": arithmetic.ln,
    "log2": arithmetic.log2,
    "log10": arithmetic.log10,
    "exp": arithmetic.exp,
    "sqrt": arithmetic.sqrt,
    "σ": arithmetic.sigmoid,
    "ln σ": lambda number: arithmetic.ln(arithmetic.sigmoid(number)),
    "ln Σ exp": lambda numbers: arithmetic.ln(_add(*map(arithmetic.exp, numbers))),
    "tanh": math.tanh,
    "ReLU′": lambda number: float(number > 0),
    "leads": lambda own, other: 0.5 if own == other else float(own > other),
    "Σ": lambda numbers: _add(0.0, *numbers),
    "dot": _dot,
    "norm": lambda vector: arithmetic.sqrt(_dot(vector, vector)),
}


def leaves(value: Any) -> list[Any]:
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list | tuple) else [value]


def operations_in(term: Term) -> list[str]:
    if not isinstance(term, list):
        return []
    name, *operands = term
    return [name, *(inner for operand in operands for inner in operations_in(operand))]


def nodes_in(term: Term) -> list[int]:
    if not isinstance(term, list):
        return []
    name, *operands = term
    return operands if name == "node" else [node for operand in operands for node in nodes_in(operand)]


@dataclass
class Reckoning:
    """One way through the calculation. A node has `departed` if a value that is not the true one went into it."""

    swaps: Mapping[str, str] = field(default_factory=dict)
    values: list[Any] = field(default_factory=list)
    departed: list[bool] = field(default_factory=list)

    def evaluate(self, term: Term) -> Any:
        if not isinstance(term, list):
            return term
        name, *operands = term
        if name == "node":
            return self.values[operands[0]]
        values = list(map(self.evaluate, operands))
        if any(isinstance(leaf, float) and math.isnan(leaf) for leaf in leaves(values)):
            return math.nan
        return OPERATIONS[self.swaps.get(name, name)](*values)

    def work(self, terms: Sequence[Term]) -> None:
        for term in terms:
            self.values.append(self.evaluate(term))
            self.departed.append(any(self.departed[node] for node in nodes_in(term)))

    def answer(self, turn: Turn) -> list[list[Atom]]:
        """What it would accept, which is nothing if a number has run out of range."""
        found = leaves([self.values[node] for node in turn.parts])
        is_sound = found and all(isinstance(leaf, str) or math.isfinite(leaf) for leaf in found)
        return [atoms(found)] if is_sound else []

    def adopt(self, node: int, value: Any, truth: Any) -> None:
        self.values[node], self.departed[node] = value, value != truth


class Follower:
    """Takes a student's answers turn by turn, and says what would follow from them."""

    def __init__(self, scheme: Scheme) -> None:
        self._truth = Reckoning()
        self._as_typed = Reckoning()  # for one who goes on with right values as they rounded them
        self._with_slips = [Reckoning(), Reckoning({"argmin": "last argmin", "argmax": "last argmax"})]
        self._confused = {confusion.remark: Reckoning(confusion.swaps) for confusion in scheme.confusions}

    def work(self, turn: Turn) -> None:
        for reckoning in (self._truth, self._as_typed, *self._with_slips, *self._confused.values()):
            reckoning.work(turn.terms)

    def following(self, turn: Turn) -> list[list[Atom]]:
        """The answers that are right given the student's earlier values."""
        own = (self._as_typed, *self._with_slips)
        departed = (each for each in own if any(each.departed[node] for node in turn.parts))
        return [answer for each in departed if not self._is_filler(each, turn) for answer in each.answer(turn)]

    def _is_filler(self, reckoning: Reckoning, turn: Turn) -> bool:
        """Whether one number comes out as it went in, as from 0 × 3 or from the mean of 1 and 1, and should not.

        Otherwise that number in every blank would earn most marks. A sum or a minimum may pass a value on unchanged.
        """
        if not any(name in ("multiply", "divide") for term in turn.terms for name in operations_in(term)):
            return False
        first = len(reckoning.values) - len(turn.terms)
        sources = [node for term in turn.terms for node in nodes_in(term) if node < first and reckoning.departed[node]]
        own, true = ([each.values[node] for node in (*sources, *turn.parts)] for each in (reckoning, self._truth))
        return bool(sources) and _is_one_number(own) and not _is_one_number(true)

    def mistaken(self, turn: Turn) -> dict[str, list[list[Atom]]]:
        """By its remark, the answer that each confusion gives from those values."""
        return {remark: reckoning.answer(turn) for remark, reckoning in self._confused.items()}

    def take(self, turn: Turn, answer: str, *, is_right: bool) -> None:
        truths = [self._truth.values[node] for node in turn.parts]
        typed = _shaped_like(truths, answer)
        meant = truths if is_right else typed
        for index, node in enumerate(turn.parts):
            if typed or meant:
                self._as_typed.adopt(node, (typed or truths)[index], truths[index])
            for reckoning in (*self._with_slips, *self._confused.values()) if meant else ():
                reckoning.adopt(node, meant[index], truths[index])


def _is_one_number(values: list[Any]) -> bool:
    first, *others = numbers = leaves(values)
    if any(isinstance(leaf, str) for leaf in numbers):
        return False
    return all(abs(other - first) <= _ROUNDING * abs(first) for other in others)


def _shaped_like(truths: list[Any], answer: str) -> list[Any]:
    """The answer's numbers in the shape of the true ones, or nothing if it cannot be read so."""
    wanted = leaves(truths)
    if not wanted or any(isinstance(leaf, str) for leaf in wanted):
        return []
    numbers = numbers_in(answer, len(wanted))
    if numbers is None or any(abs(number) > 10**300 for number in numbers):
        return []
    return _filled(truths, map(float, numbers))


def _filled(truth: Any, numbers: Iterator[float]) -> Any:
    """A 0 in place of a probability is not followed, or a table of zeros would earn nearly every mark."""
    if isinstance(truth, list):
        return [_filled(item, numbers) for item in truth]
    number = next(numbers)
    return truth if number == 0 and 0 < truth < 1 else number
