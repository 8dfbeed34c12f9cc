"""The labels in the cells of one column: one label, a list, a list written as text, or labels parted by commas."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

from workings.core.errors import FormatError
from workings.core.progress import log
from workings.documents.labels import Label, Untyped, is_whole_float, label_key, label_of

# The labels of a row. None if it is not labelled, which an empty list is not: that says that no label applies.
Cell = list[Label] | None

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_ITEM = rf"(?:np\.\w+\()?(?:({_QUOTED})|(-?\d++(?:\.\d*+)?|None|null|nan))\)?+"
_LITERAL_ITEM = re.compile(_ITEM)
_LITERAL_ITEMS = re.compile(rf"(?:[,\s]*+{_ITEM})*+[,\s]*+")
_GAPS = ("nan", "None", "null", "<NA>", "NA", "NULL")
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c?\((.*)\)|set\(()\)", re.DOTALL)
_COMMAS, _OTHER_MARKS = ",，、", ";；|\n"
_PARTS = {
    marks: re.compile(rf"""(?:"[^"]*+"|\([^()]*+\)|[^{marks}])++""") for marks in (_COMMAS, _OTHER_MARKS)
}  # a mark in quotes or round brackets parts nothing
_ANY_MARK = re.compile(f"[{_COMMAS}{_OTHER_MARKS}]")


def items_of(value: object) -> list[Any] | None:
    """Those of a list, a tuple, a set, an array or a series. None for anything else."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return None
    return sorted(value, key=str) if isinstance(value, Set) else list(value)


def as_lists(values: Sequence[Any], *, may_be_several: bool) -> list[Any]:
    """With every kind of list as a `list`, also those that Python, NumPy, JSON or R wrote into a cell."""
    texts = {value.strip() for value in values if isinstance(value, str)} - {""}
    written: dict[str, Any] = _written_lists(texts - set(_GAPS))
    if written and texts <= {*written, *_GAPS}:
        written |= dict.fromkeys(_GAPS)
    if not may_be_several:
        written = {text: items for text, items in written.items() if len(items or ()) < 2}

    def as_list(value: Any) -> Any:
        if isinstance(value, str):
            return written.get(value.strip(), value)
        return value if (items := items_of(value)) is None else items

    return list(map(as_list, values))


def _written_lists(texts: Set[str]) -> dict[str, list[Any]]:
    """A class may be called [deleted] or (0, 5], so a list without quotes counts only if the others are lists too."""
    insides = {text: match[match.lastindex or 0] for text in texts if (match := _BRACKETED.fullmatch(text))}
    lists = {text: items for text, inside in insides.items() if (items := _literal_items(inside)) is not None}
    if not all(text in insides or text.isdecimal() for text in texts):
        return {text: items for text, items in lists.items() if text == "[]" or "'" in text or '"' in text}
    bare = {text: list(map(Untyped, _parts(inside, _COMMAS))) for text, inside in insides.items() if text not in lists}
    return lists | bare if any(len(items) > 1 for items in (lists | bare).values()) else lists


def _literal_items(inside: str) -> list[Any] | None:
    """NumPy writes no commas, and Python's own parser would join its strings into one."""
    if not _LITERAL_ITEMS.fullmatch(inside):
        return None
    try:
        return [_unquoted(text) if text else _number(number) for text, number in _LITERAL_ITEM.findall(inside)]
    except (ValueError, SyntaxError):
        return None


def _unquoted(text: str) -> str:
    if "\\" not in text:
        return text[1:-1]
    try:
        return json.loads(text)  # it writes an emoji as two escapes, and a slash as one
    except ValueError:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)


def _number(text: str) -> Any:
    if not text[-1].isdigit() and not text.endswith("."):
        return None
    return Untyped(text) if re.match(r"-?0\d", text) else float(text) if "." in text else int(text)


def read_cells(values: Sequence[Any], source: str, multi_label: bool | None) -> list[Cell]:
    """`values` have been through `as_lists`."""
    texts = Counter(value.strip() for value in values if isinstance(value, str))
    parted = {text: _split(text) for text in texts if _ANY_MARK.search(text)} if multi_label is not False else {}
    if multi_label:
        parted = _with_commas_in_names(parted, texts)
    elif parted:
        whole = [*texts.keys() - parted.keys(), *(value for value in values if isinstance(value, int))]
        _refuse_parted(parted, [*whole, *(item for row in values if isinstance(row, list) for item in row)], source)
        parted = {}

    def cell(value: Any) -> Cell:
        if isinstance(value, str) and value.strip() in parted:
            return [Untyped(part) if isinstance(value, Untyped) else part for part in parted[value.strip()]] or None
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, Mapping) or items_of(item) is not None for item in items):
            cause = f"a text has the label {json.dumps(value, default=str, ensure_ascii=False)[:60]}"
            raise FormatError(source, cause, "Give each text a name or a number, or a list of them.")
        if len(items) > 1 and any(isinstance(item, float) and item % 1 > 0 for item in items):
            cause = f"a text has the labels {str(items)[:60]}, which look like scores"
            raise FormatError(source, cause, "Give 1 where a label applies, and 0 where it does not.")
        labels = [label for label in map(label_of, items) if label is not None]
        return labels if labels or items == [] else None

    return list(map(cell, values))


def _parts(text: str, marks: str) -> list[str]:
    return [part for part in map(str.strip, _PARTS[marks].findall(text)) if part]


def _split(text: str) -> list[str]:
    return [_bare(part) for piece in _parts(text, _OTHER_MARKS) for part in _parts(piece, _COMMAS)]


def _bare(part: str) -> str:
    return part[1:-1].strip() if len(part) > 2 and part[0] == part[-1] == '"' and part.count('"') == 2 else part


def _with_commas_in_names(parted: dict[str, list[str]], texts: Counter[str]) -> dict[str, list[str]]:
    """Where semicolons or bars part the labels, a comma is in a name, unless the labels around it occur elsewhere."""
    pieces = {text: _parts(text, _OTHER_MARKS) for text in texts}
    beside_others = {label_key(piece) for own in pieces.values() if len(own) > 1 for piece in own}
    if not beside_others:
        return parted
    by_commas = {label_key(piece): _parts(piece, _COMMAS) for own in pieces.values() for piece in own}
    homes = Counter(key for parts in by_commas.values() for key in set(map(label_key, parts)))
    lists = {
        key
        for key, parts in by_commas.items()
        if len(parts) > 1 and key not in beside_others and all(homes[label_key(part)] > 1 for part in parts)
    }
    rows_with_commas = sum(count for text, count in texts.items() if label_key(text) in lists)
    if rows_with_commas > sum(count for text, count in texts.items() if len(pieces[text]) > 1):
        lists = by_commas.keys() - beside_others  # it is the semicolons that are strays

    def labels_in(piece: str) -> list[str]:
        return _split(piece) if label_key(piece) in lists else [_bare(piece)]

    return {text: [label for piece in pieces[text] for label in labels_in(piece)] for text in parted}


def _refuse_parted(parted: Mapping[str, list[str]], whole: Iterable[object], source: str) -> None:
    """A cell may hold several labels if one of its parts also occurs without the others."""
    cells = {text: list(map(label_key, parts)) for text, parts in parted.items() if len(parts) > 1}
    if all(map(is_whole_float, cells)):  # as 1,0 is in German
        return
    alone = {label_key(str(label)) for label in whole}
    homes = Counter(key for keys in set(map(frozenset, cells.values())) for key in keys)
    firsts, laters = {keys[0] for keys in cells.values()}, {key for keys in cells.values() for key in keys[1:]}
    for text, keys in cells.items():
        # "Yes, always" and "Yes, sometimes" are two classes, and so are "Austin, Texas" and "Dallas, Texas".
        may_be_a_name = text.count(", ") == len(keys) - 1
        shared = [key for key in keys if not may_be_a_name or (key in firsts and key in laters)]
        if any(key in alone for key in keys) or any(homes[key] > 1 for key in shared):
            cure = (
                "Give --multi-label to split such cells, or --no-multi-label if each is the name of one class "
                "(in Python, multi_label=True or False)."
            )
            raise FormatError(source, f"the label {text[:60]!r} looks like several labels", cure)
    if unspaced := [text for text in cells if ", " not in text]:
        log.warning("%s: %r is taken as one label. --multi-label splits such cells.", source, unspaced[0][:60])
