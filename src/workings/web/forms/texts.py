"""One value and the text that stands for it in a form. A number keeps the digits that it was typed with."""

import json
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from workings.core.exact import exact_text

_EMPTY = '""'
_WHOLE = re.compile(r"[-+]?[0-9]{1,30}")
_DECIMAL = re.compile(r"[-+]?(([0-9]*[.,][0-9]+|[0-9]+)([eE][-+]?[0-9]{1,3})?|inf)")
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"(?!\S)|\S+')


class MisfitError(Exception):
    """A value that is not of the shape that its widget shows."""


def value_of(text: str, cell: str) -> Any:
    """What cannot be read stays text, for the kind to refuse in its own words."""
    if cell == "flag":
        return text.strip().lower() in ("yes", "true", "1", "x")
    if cell.endswith("list") and isinstance(items := _json(text), list):
        return items
    if cell.startswith("text"):
        return "" if text == _EMPTY else text
    text = text.strip().replace("−", "-")
    if _WHOLE.fullmatch(text):
        return int(text)
    return Decimal(text.replace(",", ".")) if _DECIMAL.fullmatch(text) else text


def text_of(value: Any, cell: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value or (_EMPTY if cell.startswith("text") else "")
    if isinstance(value, Fraction):
        return exact_text(value)
    if isinstance(value, int | float | Decimal):
        return str(value).replace("Infinity", "inf").lower()
    if isinstance(value, list | tuple) and cell.endswith("list"):
        return json.dumps(value, ensure_ascii=False, default=str)
    raise MisfitError


def words_in(text: str) -> list[str]:
    """Spaces part them, but for those inside double quotes."""
    return [inner if isinstance(inner := _json(word), str) else word for word in _WORD.findall(text)]


def as_word(text: str) -> str:
    return text if re.fullmatch(r'[^\s"]\S*', text) else json.dumps(text, ensure_ascii=False)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
