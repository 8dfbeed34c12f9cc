"""Expressions in MathML, which browsers set without a script or a font of ours."""

from collections.abc import Sequence
from html import escape
from typing import Any

from workings.explain.expression import Expression
from workings.explain.notation import Notation, fits_a_bar
from workings.explain.values import number_parts


class MathML(Notation):
    def number(self, value: Any) -> str:
        is_negative, digits, denominator, exponent = number_parts(value)
        written = f"<mn>{digits}</mn>"
        if denominator:
            written = f"<mfrac>{written}<mn>{denominator}</mn></mfrac>"
        if exponent:
            power = f"<msup><mn>10</mn><mn>{exponent.replace('-', '−')}</mn></msup>"
            written = self.row([written, self.sign("×"), power])
        return self.row([self.sign("negative"), written]) if is_negative else written

    def text(self, text: str) -> str:
        return f"<mtext>{escape(text)}</mtext>"

    def sign(self, sign: str) -> str:
        if sign == "negative":
            return '<mo form="prefix">−</mo>'
        return f"<mo>{escape(sign)}</mo>"

    def row(self, parts: Sequence[str]) -> str:
        return f"<mrow>{''.join(parts)}</mrow>"

    def fenced(self, body: str, fences: str = "()") -> str:
        return self.row([f"<mo>{fences[0]}</mo>", body, f"<mo>{fences[1]}</mo>"])

    def function(self, name: str) -> str:
        if name in ("log2", "log10"):
            return f"<msub><mi>log</mi><mn>{name.removeprefix('log')}</mn></msub>"
        return f"<mi>{escape(name)}</mi>"

    def ranging(self, name: str, variable: str) -> str:
        return f"<munder><mo>{'∑' if name == 'sum' else name}</mo>{self.text(variable)}</munder>"

    def power(self, base: Expression, exponent: Expression) -> str:
        return f"<msup>{self.base(base)}{self.write(exponent)}</msup>"

    def root(self, radicand: Expression) -> str:
        return f"<msqrt>{self.write(radicand)}</msqrt>"

    def quotient(self, top: Expression, bottom: Expression) -> str:
        if not fits_a_bar(top, bottom):
            return super().quotient(top, bottom)
        return f"<mfrac>{self.write(top)}{self.write(bottom)}</mfrac>"
