"""Running a working again: every step must hold, and the steps must give the result."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from workings.core.errors import FalseWorkingError
from workings.explain import arithmetic
from workings.explain.expression import Expression, Operation, Reference, parts_of
from workings.explain.notation import plain
from workings.explain.rounding import are_close, can_give, scale, size
from workings.explain.steps import Formula, Occurrences, Omitted, Step, expressions_in, flattened
from workings.explain.values import as_plain_data, is_number, show


class Checked(NamedTuple):
    """What `Working.check` confirmed.

    Attributes
    ----------
    formulas
        How many formulas and cells were worked out again.
    results
        How many parts of the result were found among them.
    """

    formulas: int
    results: int


def check(steps: Sequence[Step], conclusion: Any, result: Any) -> Checked:
    shown = list(expressions_in(steps))
    known = _Formulas([item for item in shown if isinstance(item, Formula)])
    calculated = 0
    for item in shown:
        if isinstance(item, Reference):
            known.find(item, "a table")
        elif isinstance(item, Formula) and item.expression is not None:
            _check_formula(item, item.expression, known)
            calculated += 1
    for count in _recounts(steps):
        known.find(count, "the index")
    data = as_plain_data(result)
    claims = list(_claims(conclusion, data, "result"))
    if data and not claims:
        raise FalseWorkingError("no step gives the result")
    for path, reference, value in claims:
        formula = known.find(reference, path)
        room = formula.precision * (size(formula.value) if formula.expression is None else scale(formula.expression))
        if not are_close(formula.value, _in_terms_of(formula.value, arithmetic.native(value)), room):
            raise FalseWorkingError(f"the {path} is {show(value)}, but {show(formula.name)} is {show(formula.value)}")
    return Checked(calculated, len(claims))


def _recounts(steps: Sequence[Step]) -> Iterator[Reference]:
    """What an index has found for the counts that must agree with it."""
    for step in flattened(steps):
        if isinstance(step, Omitted):
            yield from _recounts(step.steps)
        elif isinstance(step, Occurrences) and step.is_exact:
            yield Reference(step.backs, step.count)


def _in_terms_of(given: Any, value: Any) -> Any:
    """A step names a label by its text, also where the result has a whole number or a truth value."""
    if isinstance(given, tuple) and isinstance(value, tuple) and len(given) == len(value):
        return tuple(map(_in_terms_of, given, value))
    return str(value) if isinstance(given, str) and isinstance(value, int) else value


class _Formulas:
    """A working's formulas by name. Sentences of one text can each have a formula of the same name."""

    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._by_name: dict[str, dict[Any, Formula]] = defaultdict(dict)
        for formula in formulas:
            self._by_name[formula.name].setdefault(formula.value, formula)

    def find(self, reference: Reference, user: str) -> Formula:
        namesakes = self._by_name.get(reference.name, {})
        if reference.value in namesakes:
            return namesakes[reference.value]
        for value, formula in namesakes.items():  # NaN equals nothing, and is found only so
            if are_close(value, reference.value, 0):
                return formula
        truth = f"it is {show(next(iter(namesakes)))}" if namesakes else "no step gives it"
        raise FalseWorkingError(f"{show(user)} takes {show(reference.name)} to be {show(reference.value)}, but {truth}")


def _check_formula(formula: Formula, expression: Expression, known: _Formulas) -> None:
    if expression.value is None or expression == formula.as_operand():
        raise FalseWorkingError(f"{show(formula.name)} is not calculated from anything")
    for reference in formula.references():
        known.find(reference, formula.name)
    for part in parts_of(expression):
        if isinstance(part, Operation):
            _check_operation(part, formula.name)
    if not can_give(expression, formula.value, formula.precision):
        raise _false(formula.name, expression, expression.value, formula.value)


def _check_operation(operation: Operation, name: str) -> None:
    try:
        found = operation.operator.apply(*(operand.value for operand in operation.operands))
    except (ArithmeticError, LookupError, TypeError, ValueError) as error:
        raise FalseWorkingError(f"in {show(name)}, {plain(operation)} cannot be worked out") from error
    if not are_close(found, operation.value, 0):
        raise _false(name, operation, found, operation.value)


def _false(name: str, expression: Expression, found: Any, claimed: Any) -> FalseWorkingError:
    found_text, claimed_text = show(found), show(claimed)
    if found_text == claimed_text:
        found_text, claimed_text = repr(found), repr(claimed)
    return FalseWorkingError(f"in {show(name)}, {plain(expression)} is {found_text}, not {claimed_text}")


def _claims(conclusion: Any, result: Any, path: str) -> Iterator[tuple[str, Reference, Any]]:
    """Each part of the result, with the step that is to give it. A text, such as the input, may be left out."""
    if isinstance(conclusion, Formula | Reference):
        yield path, Reference(conclusion.name, conclusion.value), result
    elif isinstance(result, Mapping):
        parts = {str(key): part for key, part in (conclusion or {}).items()}
        if missing := [key for key, part in parts.items() if key not in result and part is not None]:
            raise FalseWorkingError(f"the {path} lacks {show(missing[0])}")
        for key, value in result.items():
            yield from _claims(parts.get(key), value, f"{path}[{show(key)}]")
    elif isinstance(result, list):
        items = [None] * len(result) if conclusion is None else conclusion
        if len(items) != len(result):
            raise FalseWorkingError(f"the {path} has {len(result):,} items, but the steps give {len(items):,}")
        for index, (item, value) in enumerate(zip(items, result, strict=True)):
            yield from _claims(item, value, f"{path}[{index}]")
    elif is_number(result) or conclusion is not None:
        raise FalseWorkingError(f"no step gives the {path}, {show(result)}")
