"""From a solution's formulas to the scheme by which a student's own values are followed through."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from workings.explain.expression import (
    ARGMAX,
    ARGMIN,
    MAX,
    MIN,
    Expression,
    Given,
    Operation,
    Reference,
    parts_of,
)
from workings.explain.layout import filling_turn
from workings.explain.steps import Formula, Step, Table, expressions_in, value_of
from workings.explain.values import is_number, show
from workings.teaching.marking.follow_through import (
    OPERATIONS,
    Confusion,
    Reckoning,
    Term,
    leaves,
    nodes_in,
    operations_in,
)

_BASES = {"ln": "natural logarithms", "log2": "logarithms to base 2", "log10": "logarithms to base 10"}
_CONFUSIONS = [
    Confusion("That comes of adding the candidates up. Only the largest counts.", {"max": "add"}),
    Confusion("That comes of adding the candidates up. Only the smallest counts.", {"min": "add"}),
    Confusion("That comes of taking the smallest. The largest is wanted.", {"max": "min", "argmax": "argmin"}),
    Confusion("That comes of taking the largest. The smallest is wanted.", {"min": "max", "argmin": "argmax"}),
    Confusion("That comes of keeping a negative value, which is to be replaced by 0.", {"clip": "unclipped"}),
    *(
        Confusion(f"That comes of using {_BASES[used]}. Here they are {_BASES[wanted]}.", {wanted: used})
        for wanted in _BASES
        for used in _BASES
        if used != wanted
    ),
]
_CONFUSABLE = {name for confusion in _CONFUSIONS for name in confusion.swaps}


class Formulas:
    """A solution's formulas. Each is one object here, however often it is repeated, so `id` tells them apart."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._by_name: dict[str, list[Formula]] = defaultdict(list)
        for item in expressions_in(steps):
            if isinstance(item, Formula):
                self._by_name[item.name].append(item)

    def origin(self, item: Any) -> Formula | None:
        """The formula that a cell, a result or a reference is, or merely repeats or rounds."""
        seen, found = set[int](), None
        while isinstance(item, Formula | Reference) and (formula := self._named(item)) and id(formula) not in seen:
            seen.add(id(formula))
            found, item = formula, formula.expression
            if isinstance(item, Operation) and item.operator.name == "rounded":
                [item] = item.operands
        return found

    def _named(self, item: Formula | Reference) -> Formula | None:
        namesakes = self._by_name.get(item.name, [])
        alike = (formula for formula in namesakes if formula.value == item.value or _agree(formula.value, item.value))
        return next(alike, item if isinstance(item, Formula) else None)

    def sources(self, expression: Expression | None) -> list[Formula]:
        parts = parts_of(expression) if expression else ()
        return [formula for part in parts if isinstance(part, Reference) and (formula := self.origin(part))]

    def ancestry(self, formulas: Iterable[Formula], ends: Collection[int]) -> Iterator[Formula]:
        """These and all that they are calculated from, each after its sources. Nothing behind the `ends` is visited."""
        seen = set[int]()
        waiting = [(formula, False) for formula in reversed(list(formulas))]
        while waiting:
            formula, has_sources_done = waiting.pop()
            if has_sources_done:
                yield formula
            elif id(formula) not in seen:
                seen.add(id(formula))
                waiting.append((formula, True))
                if id(formula) not in ends:
                    waiting += [(source, False) for source in self.sources(formula.expression)]


class Compiler:
    """Numbers the formulas as nodes. What no answer and no confusion can change becomes a constant.

    The formulas that are `asked` can be changed by an answer, and those that are `shown` in the grid by nothing.
    """

    def __init__(self, formulas: Formulas, asked: Collection[int], shown: Collection[int]) -> None:
        self._formulas, self._asked = formulas, asked
        self._truth, self._used = Reckoning(), set[str]()
        self._settled = set(shown)
        self._nodes: dict[int, int] = {}
        self._new_terms: list[Term] = []

    def nodes(self, parts: Sequence[Any]) -> list[int]:
        """For the parts of an answer."""
        origins = [self._formulas.origin(part) for part in parts]
        for formula in self._formulas.ancestry(filter(None, origins), self._settled):
            if id(formula) not in self._settled:
                self._settled.add(id(formula))
                term = self._checked_term(formula)
                if id(formula) in self._asked or self._can_change(term):
                    self._nodes[id(formula)] = self._add(term)
        return [
            self._nodes[id(origin)] if id(origin) in self._nodes else self._add(_constant(value_of(part)))
            for part, origin in zip(parts, origins, strict=True)
        ]

    def values(self, nodes: Sequence[int]) -> list[Any]:
        return leaves([self._truth.values[node] for node in nodes])

    def new_terms(self) -> list[Term]:
        """Those since the last call."""
        terms, self._new_terms = self._new_terms, []
        return terms

    def confusions(self) -> list[Confusion]:
        return [confusion for confusion in _CONFUSIONS if self._used & confusion.swaps.keys()]

    def best_path(self, last_choice: Operation, trellis: Table, labels: Collection[str]) -> list[int]:
        """A node for the labels along the back-pointers, which the student's own cells may turn another way."""
        paths: dict[int, Term] = {}

        def best(operation: str, candidates: Sequence[Expression]) -> list[Term]:
            options: list[Term] = [
                ["sequence", paths[id(source)], self._term(candidate)]
                for candidate in candidates
                for source in self._formulas.sources(candidate)
                if id(source) in paths
            ]
            return [[operation, *options]] if options else []

        cells = trellis.formulas()
        for row, column in sorted(cells, key=lambda place: filling_turn(trellis.order, *place)):
            cell = cells[row, column]
            if cell.expression is None:
                continue
            headings = (show(value_of(trellis.rows[row][0])), show(trellis.columns[column]))
            label = next((heading for heading in headings if heading in labels), "")
            choices = (part for part in parts_of(cell.expression) if isinstance(part, Operation))
            choice = next((part for part in choices if part.operator in (MIN, MAX)), None)
            if choice:
                before = best(f"arg{choice.operator.name}", choice.operands)
            else:
                before = best("argmax", [cell.expression])
            paths[id(self._formulas.origin(cell))] = ["node", self._add(["sequence", *before, label])]
        scores = [option.operands[1] for option in last_choice.operands if isinstance(option, Operation)]
        return [self._add(term) for term in best(last_choice.operator.name, scores)]

    def _add(self, term: Term) -> int:
        self._truth.work([term])
        self._new_terms.append(term)
        self._used.update(operations_in(term))
        return len(self._truth.values) - 1

    def _can_change(self, term: Term) -> bool:
        return bool(nodes_in(term)) or not _CONFUSABLE.isdisjoint(operations_in(term))

    def _checked_term(self, formula: Formula) -> Term:
        """A formula that floats cannot follow, as when they overflow, keeps its true value."""
        if formula.expression is not None:
            try:
                term = self._term(formula.expression)
                if _agree(self._truth.evaluate(term), formula.value) or is_choice(formula.expression):
                    return term
            except (ArithmeticError, TypeError, ValueError):
                pass
        return _constant(formula.value)

    def _term(self, expression: Expression) -> Term:
        if isinstance(expression, Reference) and (origin := id(self._formulas.origin(expression))) in self._nodes:
            return ["node", self._nodes[origin]]
        if isinstance(expression, Operation):
            name, operands = expression.operator.name, list(expression.operands)
            if name == "max" and len(operands) == 2 and Given(0) in operands:
                operands.remove(Given(0))
                name = "clip"
            name = "sequence" if name == "option" else name
            if name in OPERATIONS and self._can_change(term := [name, *map(self._term, operands)]):
                return term
        return _constant(expression.value)


def is_choice(expression: Expression | None) -> bool:
    """Of a label, where any of those that tie may be the formula's value."""
    return isinstance(expression, Operation) and expression.operator in (ARGMIN, ARGMAX)


def _constant(value: Any) -> Term:
    """JSON has no infinity, so that is a division by 0."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return ["sequence", *map(_constant, value)]
    if not is_number(value):
        return "none" if value is None else show(value)
    if abs(value) < 1e300:
        return float(value)
    return ["divide", float((value > 0) - (value < 0)), 0.0]


def _agree(found: Any, truth: Any) -> bool:
    """To within the rounding of a model that works in 32 bits."""
    found, truth = leaves(found), leaves(truth)
    return len(found) == len(truth) and all(
        a == b or (is_number(a) and is_number(b) and max(abs(a), abs(b)) < 1e300 and math.isclose(a, b, rel_tol=1e-4))
        for a, b in zip(found, truth, strict=True)
    )
