"""Expressions in TeX's mathematics, for LaTeX and for Markdown's `$…$`."""

from collections.abc import Callable, Sequence
from typing import Any

from workings.explain.expression import Expression
from workings.explain.notation import Notation, fits_a_bar
from workings.explain.values import number_parts

_SIGNS = {"×": r"\times", "−": "-", "negative": "-", "·": r"\cdot", "≥": r"\geq", "≈": r"\approx", ":": r"\colon"}
_FUNCTIONS = {"log2": r"\log_2", "log10": r"\log_{10}", "σ": r"\sigma", "argmin": r"\arg\min", "argmax": r"\arg\max"}
_BUILT_IN = ("min", "max", "ln", "exp", "tanh")


class TeXMath(Notation):
    """`escape` makes a text safe inside `\\text`. `comma` parts arguments, and can allow a line to break there."""

    def __init__(self, escape: Callable[[str], str], comma: str = ",") -> None:
        self._escape, self._comma = escape, comma

    def number(self, value: Any) -> str:
        is_negative, digits, denominator, exponent = number_parts(value)
        written = digits.replace("∞", r"\infty").replace("nan", r"\mathrm{NaN}")
        if denominator:
            written = rf"\frac{{{written}}}{{{denominator}}}"
        if exponent:
            written += rf" \times 10^{{{exponent}}}"
        sign = "-" if is_negative else ""
        return sign + written.replace(",", "{,}")

    def text(self, text: str) -> str:
        return rf"\text{{{self._escape(text)}}}"

    def sign(self, sign: str) -> str:
        if sign.isalpha() and sign not in _SIGNS:
            return rf"\text{{ {sign} }}"
        return self._comma if sign == "," else _SIGNS.get(sign, sign)

    def row(self, parts: Sequence[str]) -> str:
        return " ".join(parts)

    def fenced(self, body: str, fences: str = "()") -> str:
        """Not with \\left and \\right, between which no line can break."""
        left, right = (r"\lVert ", r"\rVert ") if fences == "‖‖" else (fences[0], fences[1])
        return rf"\bigl{left}{body}\bigr{right}" if r"\frac" in body else f"{left}{body}{right}"

    def function(self, name: str) -> str:
        return f"\\{name}" if name in _BUILT_IN else _FUNCTIONS.get(name) or self.text(name)

    def ranging(self, name: str, variable: str) -> str:
        return rf"\{name}_{{{self.text(variable)}}}"

    def power(self, base: Expression, exponent: Expression) -> str:
        return f"{{{self.base(base)}}}^{{{self.write(exponent)}}}"

    def root(self, radicand: Expression) -> str:
        return rf"\sqrt{{{self.write(radicand)}}}"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        if not fits_a_bar(top, bottom):
            return super().quotient(top, bottom)
        return rf"\frac{{{self.write(top)}}}{{{self.write(bottom)}}}"
