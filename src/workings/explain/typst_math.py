"""Texts and expressions in Typst's notation."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from workings.explain.expression import Expression
from workings.explain.notation import Notation, fits_a_bar
from workings.explain.values import number_parts

# Typst breaks a formula only after an operator, so this is one that does not show.
_BREAK = 'class("binary", zws)'
_SIGNS = {
    ",": rf"\, {_BREAK} thin",
    ";": rf"\; {_BREAK} thin",
    ":": 'class("punctuation", colon)',
    "<": "lt",
    "/": "slash",
}
_LONGEST_UNBROKEN = 45


def string(text: str) -> str:
    """A literal, in which nothing is markup. The text is printable already."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


class TypstMath(Notation):
    def number(self, value: Any) -> str:
        is_negative, digits, denominator, exponent = number_parts(value)
        written = string(digits)
        if denominator:
            written = f"frac({written}, {string(denominator)})"
        if exponent:
            written += f" times 10^({exponent})"
        return f"{self.sign('negative')} {written}" if is_negative else written

    def text(self, text: str) -> str:
        return f" {_BREAK} ".join(f"words({string(part)})" for part in wrap(text, _LONGEST_UNBROKEN) or [text])

    def sign(self, sign: str) -> str:
        if sign == "negative":
            return 'class("unary", −)'
        return f'class("relation", {self.text(sign)})' if sign.isalpha() else _SIGNS.get(sign, sign)

    def row(self, parts: Sequence[str]) -> str:
        return " ".join(parts)

    def fenced(self, body: str, fences: str = "()") -> str:
        """Each fence stands alone, so that a line can break between them."""
        left, right = (f"\\{fence}" for fence in fences)
        if "frac(" in body:
            left, right = (f"stretch({fence}, size: #2em)" for fence in (left, right))
        return f'class("opening", {left}) {body} class("closing", {right})'

    def function(self, name: str) -> str:
        if name in ("log2", "log10"):
            return f"log_({name.removeprefix('log')})"
        return "sigma" if name == "σ" else f"op({string(name)})"

    def ranging(self, name: str, variable: str) -> str:
        return f"{name}_({self.text(variable)})"

    def power(self, base: Expression, exponent: Expression) -> str:
        return f"attach({self.base(base)}, tr: {self.write(exponent)})"

    def root(self, radicand: Expression) -> str:
        if not fits_a_bar(radicand, radicand):
            return rf"\√ {self.fenced(self.write(radicand))}"
        return f"sqrt({self.write(radicand)})"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        if not fits_a_bar(top, bottom):
            return super().quotient(top, bottom)
        return f"frac({self.write(top)}, {self.write(bottom)})"
