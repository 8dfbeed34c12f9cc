"""An expression as it is written. What is bracketed and what is left out is decided here, for every notation."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from workings.explain.expression import Expression, Given, Operation, Reference, Symbol, at_least, below
from workings.explain.steps import Formula
from workings.explain.values import Quoted, decimal_beside, first_few, is_number, quote, show

# How tightly each binds. An operand that binds less tightly than its place needs is bracketed.
_RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_MOST_TERMS, _MOST_CANDIDATES, _MOST_COORDINATES, _MOST_TOKENS = 32, 8, 8, 60
_LONGEST_OVER_A_BAR, _LONGEST_WORD = 70, 60


class Notation:
    """Plain text. A subclass sets the same pieces in its own markup."""

    def number(self, value: Any) -> str:
        return show(value)

    def text(self, text: str) -> str:
        """It is printable already, but may be a user's."""
        return text

    def sign(self, sign: str) -> str:
        return {",": ", ", ";": "; ", ":": ": ", "as": ", as ", "negative": "−"}.get(sign, f" {sign} ")

    def row(self, parts: Sequence[str]) -> str:
        return "".join(parts)

    def fenced(self, body: str, fences: str = "()") -> str:
        return f"{fences[0]}{body}{fences[1]}"

    def function(self, name: str) -> str:
        return name

    def ranging(self, name: str, variable: str) -> str:
        return f"{name} over {variable} of "

    def power(self, base: Expression, exponent: Expression) -> str:
        return self._joined("^", [self.operand(base, _ATOM), self.operand(exponent, _ATOM)])

    def root(self, radicand: Expression) -> str:
        return f"√{self.operand(radicand, _ATOM)}"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        """With a slash. Above or below one, a fraction needs brackets of its own."""
        numerator = self.operand(top, _POWER if _is_fraction(top) else _PRODUCT, is_first=True)
        return self._joined("/", [numerator, self.operand(bottom, _POWER)])

    def base(self, base: Expression) -> str:
        """That of a raised exponent, where a number with a power of ten of its own needs brackets too."""
        has_exponent = not isinstance(base, Operation) and is_number(base.value) and "e" in show(base.value)
        return self.fenced(self.write(base)) if has_exponent else self.operand(base, _ATOM)

    def sides(self, formula: Formula) -> list[str]:
        """What follows a formula's name, each part after its sign: the expression, the value and its decimal."""
        expression, value = formula.expression, formula.value
        parts = [self.sign("="), self.value(value)]
        if isinstance(expression, Operation) and expression.operator in (below, at_least):
            return [*parts, self.sign("as"), self.write(expression)]
        if expression is not None and plain(expression).replace(" / ", "/").replace("−", "-") != Notation().value(
            value
        ):
            parts = [self.sign("="), self.write(expression), *parts]
        if (decimal := decimal_beside(value)) is not None:
            is_exact = Fraction(show(decimal).replace(",", "")) == value
            parts += [self.sign("=" if is_exact else "≈"), self.number(decimal)]
        return parts

    def write(self, expression: Expression) -> str:
        match expression:
            case Symbol():
                return self.text(show(expression.name))
            case Given() | Reference() if expression.name and _goes_by_name(expression.value):
                return self.text(show(expression.name))
            case Operation():
                return self._operation(expression)
        return self.value(expression.value)

    def value(self, value: Any) -> str:
        if is_number(value):
            return self.number(value)
        if not isinstance(value, tuple):
            # Among other operands, a phrase needs to show where it ends.
            is_phrase = type(value) is str and (" " in value or not 0 < len(value) <= _LONGEST_WORD)
            return self.text(quote(value) if is_phrase else show(value))
        is_text = all(isinstance(item, str) for item in value)
        limit = _MOST_TOKENS if is_text else _MOST_COORDINATES
        if is_text:
            shown = [show(Quoted(item)) for item in first_few(value, limit)]
            return self.text(" ".join(shown) or "none")
        return self.vector(first_few(value, limit))

    def vector(self, items: Sequence[Any]) -> str:
        """Semicolons part numbers that have commas of their own."""
        has_commas = any(is_number(item) and "," in show(item) for item in items)
        return self.fenced(self._joined(";" if has_commas else ",", list(map(self.value, items))))

    def operand(self, expression: Expression, needed: int, *, is_first: bool = False) -> str:
        """A minus sign needs brackets, unless nothing comes before it."""
        written = self.write(expression)
        is_loose = _binding(expression) < needed or (_is_negative(expression) and not is_first)
        return self.fenced(written) if is_loose else written

    def _operation(self, operation: Operation) -> str:
        operands, name = operation.operands, operation.operator.name
        match name:
            case "add":
                return self._sum(operands)
            case "subtract":
                left = self.operand(operands[0], _SUM, is_first=True)
                return self._joined("−", [left, self.operand(operands[1], _PRODUCT)])
            case "multiply":
                return self._product(operands)
            case "divide":
                return self.quotient(*operands)
            case "power":
                return self.power(*operands)
            case "negate":
                return self.row([self.sign("negative"), self.operand(operands[0], _PRODUCT)])
            case "sqrt":
                return self.root(operands[0])
            case "dot":
                return self._joined("·", [self.operand(operand, _POWER) for operand in operands])
            case "norm":
                return self.fenced(self.write(operands[0]), "‖‖")
            case "min over" | "max over" | "sum over":
                ranging = self.ranging(name.removesuffix(" over"), plain(operands[0]))
                return self.row([ranging, self.fenced(self.write(operands[1]))])
            case "if all":
                then, otherwise, *conditions = map(self.write, operands)
                return self.row([then, self.sign("if"), self._joined("and", conditions), self.sign("else"), otherwise])
            case "option":
                return self._joined(":", list(map(self.write, operands)))
            case "sequence":
                return self._sequence(operation)
            case "below" | "at least":
                # Whichever of the two holds, so that no line is false.
                is_below = (name == "below") == (operation.value is not False)
                return self._joined("<" if is_below else "≥", list(map(self.write, operands)))
            case "min" | "max" | "argmin" | "argmax":
                return self._call(name, self._candidates(operation))
        return self._call(name, self._shortened(operands))

    def _sum(self, terms: Sequence[Expression]) -> str:
        parts = [self.operand(terms[0], _SUM, is_first=True)]
        for term in terms[1:_MOST_TERMS]:
            if not isinstance(term, Operation) and _is_negative(term):
                parts += [self.sign("−"), self.number(-term.value)]
            else:
                parts += [self.sign("+"), self.operand(term, _PRODUCT)]
        if len(terms) > _MOST_TERMS:
            parts += [self.sign("+"), self._more(len(terms) - _MOST_TERMS)]
        return self.row(parts)

    def _product(self, factors: Sequence[Expression]) -> str:
        parts = [self.operand(factor, _PRODUCT, is_first=not n) for n, factor in enumerate(factors[:_MOST_TERMS])]
        if len(factors) > _MOST_TERMS:
            parts.append(self._more(len(factors) - _MOST_TERMS))
        return self._joined("×", parts)

    def _sequence(self, operation: Operation) -> str:
        if not any(isinstance(item, Operation | Symbol) for item in operation.operands):
            return self.value(operation.value)
        return self.fenced(self._joined(",", self._shortened(operation.operands)))

    def _shortened(self, items: Sequence[Expression]) -> list[str]:
        written = list(map(self.write, items[:_MOST_TERMS]))
        if len(items) > _MOST_TERMS:
            written.append(self._more(len(items) - _MOST_TERMS))
        return written

    def _candidates(self, choice: Operation) -> list[str]:
        """Of many, those that came closest."""
        operands, name = choice.operands, choice.operator.name
        if len(operands) <= _MOST_CANDIDATES + 1 or choice.value is None:
            return list(map(self.write, operands))
        scores = [operand.value[1] if name.startswith("arg") else operand.value for operand in operands]
        ranked = sorted(range(len(operands)), key=scores.__getitem__, reverse=name.endswith("max"))
        closest = [self.write(operands[n]) for n in sorted(ranked[: _MOST_CANDIDATES // 2])]
        return [*closest, self._more(len(operands) - len(closest))]

    def _more(self, count: int) -> str:
        return self.text(f"… {count:,} more")

    def _call(self, name: str, arguments: Sequence[str]) -> str:
        return self.row([self.function(name), self.fenced(self._joined(",", arguments))])

    def _joined(self, sign: str, parts: Sequence[str]) -> str:
        return self.row([piece for part in parts for piece in (self.sign(sign), part)][1:])


def plain(expression: Expression) -> str:
    return Notation().write(expression)


def fits_a_bar(top: Expression, bottom: Expression) -> bool:
    """A built-up fraction cannot be broken across lines, so a long one keeps its slash."""
    return max(len(plain(top)), len(plain(bottom))) <= _LONGEST_OVER_A_BAR


def _binding(expression: Expression) -> int:
    if not isinstance(expression, Operation):
        return _PRODUCT if _is_fraction(expression) else _ATOM
    match expression.operator.name:
        case "below" | "at least" | "option" | "if all":
            return _RELATION
        case "add" | "subtract":
            return _SUM
        case "multiply" | "divide" | "dot" | "negate":
            return _PRODUCT
        case "power" | "sqrt":
            return _POWER
    return _ATOM


def _is_fraction(expression: Expression) -> bool:
    value = expression.value
    return not isinstance(expression, Operation) and isinstance(value, Fraction) and "/" in show(value)


def _is_negative(expression: Expression) -> bool:
    """Whether it is written with a minus sign in front."""
    if not isinstance(expression, Operation):
        return is_number(expression.value) and expression.value < 0
    name = expression.operator.name
    return name == "negate" or (name in ("multiply", "divide") and _is_negative(expression.operands[0]))


def _goes_by_name(value: Any) -> bool:
    """A long vector, or a condition, whose yes or no would not say which it is."""
    if not isinstance(value, tuple):
        return isinstance(value, bool)
    return len(value) > (_MOST_TOKENS if all(isinstance(item, str) for item in value) else _MOST_COORDINATES)
