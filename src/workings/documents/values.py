"""The values of records' fields, as text."""

import base64
import json
import math
from collections.abc import Mapping
from numbers import Real
from typing import Any


class ErrorValue(str):
    """A spreadsheet's #N/A or #DIV/0!, which stands where a value is missing."""

    __slots__ = ()


def is_missing(value: object) -> bool:
    """None, an error value, or any of the things that NumPy and pandas put in a gap."""
    if value is None or isinstance(value, ErrorValue) or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, Real) and value != value


def cell_text(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bytes():
            return base64.b64encode(value).decode()
        case Mapping() | list() | tuple():
            return json.dumps(json_value(value), ensure_ascii=False)
    return str(value)


def json_value(value: Any) -> Any:
    """What JSON has no type for, such as a date or infinity, becomes a string."""
    match value:
        case str() | int() | None:
            return value
        case float() if math.isfinite(value):
            return value
        case Mapping():
            return {cell_text(name): json_value(item) for name, item in value.items()}
        case list() | tuple():
            return list(map(json_value, value))
    return cell_text(value)
