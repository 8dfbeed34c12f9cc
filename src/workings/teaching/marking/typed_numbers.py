"""Numbers as people write them, read exactly. answers.js reads them in the same way on a page."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

_WITH_POINT = r"(?:0|[1-9][0-9]{0,400})(?:\.[0-9]{0,400})?|\.[0-9]{1,400}"
_IN_THOUSANDS = r"[1-9][0-9]{0,2}(?:,[0-9]{3}){1,130}(?:\.[0-9]{0,400})?"
_WITH_DECIMAL_COMMA = r"(?:0|[1-9][0-9]{0,400}),[0-9]{1,400}"
_POWER_OF_TEN = r"10 ?(?:\^|\*\*) ?[({]?"
_EXPONENT = r"[-+]?[0-9]{1,3}"
_UNITS = "bit|nat|byte|token|word|parameter|param|tree|rule|symbol|sequence|target"
_ZEROS = "\u0660\u06f0\u0966"  # Arabic, Persian and Devanagari


def _pattern(digits: str) -> re.Pattern[str]:
    scaled = rf"(?:e| ?[×x*·⋅] ?{_POWER_OF_TEN})(?P<exponent>{_EXPONENT})[)}}]?"
    return re.compile(
        rf"(?:(?P<sign>[-+]) ?)?(?:{_POWER_OF_TEN}(?P<power>{_EXPONENT})[)}}]?"
        rf"|(?P<top>{digits})(?: ?/ ?(?P<bottom>{digits})|{scaled})?)(?P<percent> ?%)?"
    )


# What a comma between two digits may do. One answer uses it in one way throughout.
COMMAS = {
    "groups thousands": _pattern(f"{_IN_THOUSANDS}|{_WITH_POINT}"),
    "parts items": _pattern(_WITH_POINT),
    "marks decimals": _pattern(f"{_WITH_DECIMAL_COMMA}|{_WITH_POINT}"),
}


class Found(NamedTuple):
    number: Fraction
    end: int


def with_plain_numerals(text: str) -> str:
    """Raised digits and ½ come first, as NFKC alone would make 102 of 10², and 11/2 of 1½."""
    text = re.sub("[⁺⁻]?[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = unicodedata.normalize("NFKC", re.sub("[¼-¾⅐-⅞]", r" \g<0>", text))
    for zero in _ZEROS:
        text = text.translate({ord(zero) + digit: str(digit) for digit in range(10)})
    return re.sub("[\u2212\u2010-\u2014]", "-", text).replace("\u2044", "/").replace("\u066b", ".")


def number_at(text: str, start: int, comma: str, *, is_whole: bool) -> Found | None:
    """Where a whole number is wanted, 1,000 is a thousand and never 1."""
    match = COMMAS[comma].match(text, start)
    if not match:
        return None
    top, bottom = match["top"] or "1", match["bottom"] or "1"
    if comma == "marks decimals" and is_whole and re.fullmatch(_IN_THOUSANDS, top):
        return None
    numerator, denominator = (
        Fraction(digits.replace(",", "." if comma == "marks decimals" else "")) for digits in (top, bottom)
    )
    if not denominator:
        return None
    exponent = int(match["exponent"] or match["power"] or 0) - (2 if match["percent"] else 0)
    size = numerator / denominator * Fraction(10) ** exponent
    return Found(-size if match["sign"] == "-" else size, match.end())


def as_one_number(text: str) -> str:
    """Forms that would be two items in a list: `1 1/2` and `1 000`. A unit goes too, and LaTeX is made plain."""
    text = re.sub(rf"^(about|approx\.?|approximately) | ?({_UNITS})s?\.?$|(?<=[0-9])\.\.\.$", "", text)
    text = re.sub(" ?per ?cent$", "%", text)
    text = re.sub(r"\\d?frac\{([0-9.]+)\}\{([0-9.]+)\}", r"\1/\2", text).replace("÷", "/")
    text = re.sub(r"^-\(([0-9./ ]+)\)$", r"-\1", re.sub(r"\\times|\\cdot", "×", text))
    if mixed := re.fullmatch(r"([-+]?)([0-9]{1,9}) ([0-9]{1,9})/([0-9]{1,9})\.?", text):
        whole, top, bottom = map(int, mixed.groups()[1:])
        return f"{mixed[1]}{whole * bottom + top}/{bottom}" if top < bottom else text
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}([ _'][0-9]{3})+(\.[0-9]*)?", text):
        return re.sub("[ _']", "", text)
    return text
