"""What a label is: its type, its text, and which spellings are one label."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable

import numpy as np

from workings.core.errors import UsageError
from workings.core.progress import log
from workings.documents.fields import plain_name
from workings.documents.values import is_missing

Label = str | int | bool

_WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))[.,]0")
_WHOLE_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,17})(?:[.,]0)?")
_TRUTH_VALUES = ("True", "TRUE", "true", "False", "FALSE", "false")


class Untyped(str):
    """A label from a cell that has no type, as in CSV. It is a number only if all the others are numbers too."""

    __slots__ = ()


def label_of(value: object) -> Label | None:
    """None for a gap. 1.0 is 1, as a column with gaps turns whole numbers into floats."""
    if is_missing(value):
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer) or (isinstance(value, float | np.floating) and value.is_integer()):
        return int(value)
    text = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
    return (Untyped(text) if isinstance(value, Untyped) else text) or None


def label_text(value: object) -> str:
    """A missing value is empty."""
    if isinstance(value, list) and len(value) < 2:
        return label_text(value[0] if value else None)
    if isinstance(value, list | dict):
        raise UsageError(f"a text has the labels {json.dumps(value, default=str)[:60]}", "Give each text one label.")
    label = label_of(value)
    return "" if label is None else str(label)


def label_key(label: Label) -> str:
    """The same for two spellings of one label. pandas writes 1 as 1.0 once a column has a gap."""
    whole = _WHOLE_FLOAT.fullmatch(str(label))
    return whole[1] if whole else plain_name(str(label))


def is_whole_float(text: str) -> bool:
    return bool(_WHOLE_FLOAT.fullmatch(text))


def in_one_form(rows: Iterable[Iterable[Label]], *, merge: bool) -> list[list[Label]]:
    """The labels of each row, each once, and all of one type. With `merge`, the spellings of a label are one."""
    rows = [list(row) for row in rows]
    counts = Counter((type(label), label) for row in rows for label in row)  # True == 1, but they are two labels
    spellings: Counter[str] = Counter()
    for (_, label), count in counts.items():
        spellings[str(label)] += count
    chosen = _usual_spellings(spellings) if merge else {text: text for text in spellings}
    kind = _common_type([(own, chosen[str(label)]) for own, label in counts])
    typed = {text: _as_type(kind, usual) for text, usual in chosen.items()}
    return [list(dict.fromkeys(typed[str(label)] for label in row)) for row in rows]


def _usual_spellings(spellings: Counter[str]) -> dict[str, str]:
    """The most common, but 1 before 1.0."""
    common = [text for text, _ in spellings.most_common()]
    usual: dict[str, str] = {}
    for text in sorted(common, key=is_whole_float):
        usual.setdefault(label_key(text), text)
    chosen = {text: usual[label_key(text)] for text in common}
    if others := [text for text in common if chosen[text] != text]:
        log.warning("Spellings of one label count as one: %r is %r.", others[0], chosen[others[0]])
    return chosen


def _common_type(labels: Collection[tuple[type, str]]) -> type:
    """Cells without a type are read as pandas reads them, so that answers compare equal to its column."""
    if all(kind is bool or (kind is Untyped and text in _TRUTH_VALUES) for kind, text in labels):
        return bool
    are_whole = (kind is int or (kind is Untyped and _WHOLE_NUMBER.fullmatch(text)) for kind, text in labels)
    return int if all(are_whole) else str


def _as_type(kind: type, text: str) -> Label:
    if kind is bool:
        return label_key(text) == "true"
    return int(label_key(text)) if kind is int else text
