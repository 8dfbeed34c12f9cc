"""A commented problem of each kind, for a teacher to edit."""

import re
import tomllib
from collections.abc import Mapping
from fractions import Fraction
from random import Random
from typing import IO, Any

import tomlkit
from tomlkit.items import Item

from workings.core.exact import as_setting
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import FileKind
from workings.teaching import deck
from workings.teaching.catalog import class_of, drawn_fields
from workings.teaching.problems.conventions import Conventions
from workings.teaching.problems.problem import Problem

_LONGEST_EXAMPLE = 1 << 20


def write_example(kind: str, path: PathLike) -> None:
    """It replaces only an example that nobody has edited."""

    def is_unedited(file: IO[bytes]) -> bool:
        content = file.read(_LONGEST_EXAMPLE).decode()
        return content == example(tomllib.loads(content)["kind"])

    with exporting(path, FileKind("an unedited example", (".toml", ".txt"), is_unedited)) as file:
        file.write(example(kind).encode())


def example(kind: str) -> str:
    """A commented problem to edit, or the file of the deck's `ideas/NAME`."""
    if deck.is_part(kind):
        return deck.text_of(kind)
    model = class_of(kind)
    drawn = {"kind": kind, **drawn_fields(kind, Random(1))}
    lines = [*(f"# {line.strip()}" for line in (model.__doc__ or "").strip().splitlines()), f'kind = "{kind}"']
    own = [name for name in model.model_fields if name not in Problem.model_fields]
    fields = [
        *((name, model.model_fields[name]) for name in _in_order(own, drawn)),
        *((name, Conventions.model_fields[name]) for name in model.uses),
    ]
    for name, entry in fields:
        if name in drawn:
            lines += [f"\n# {entry.description}", *_assignments(name, drawn[name])]
        else:
            choices = re.search(r"Literal\[(.*?)\]", str(entry.annotation))
            if not lines[-1].startswith("# "):
                lines.append("")
            lines.append(
                f"# {name} = {_toml(entry.default)}   # {entry.description}" + (f": {choices[1]}" if choices else "")
            )
    return "\n".join(lines) + "\n"


def _in_order(own: list[str], drawn: Mapping[str, Any]) -> list[str]:
    """A kind's own fields come before those that all kinds share."""
    shared = [name for name in Problem.model_fields if name not in ("kind", "conventions")]
    return [*(name for name in shared if name in drawn), *own, *(name for name in shared if name not in drawn)]


def _assignments(name: str, value: Any) -> list[str]:
    """A table has a line for each row, and no header, which would take in the fields that follow it."""
    if isinstance(value, dict) and all(isinstance(row, dict | list) for row in value.values()):
        return [f"{tomlkit.key([name, key]).as_string()} = {_toml(row)}" for key, row in value.items()]
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        return [f"{name} = [", *(f"    {_toml(row)}," for row in value), "]"]
    return [f"{name} = {_toml(value)}"]


def _toml(value: Any) -> str:
    return "…" if value is None else _inline(value).as_string()


def _inline(value: Any) -> Item:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    if isinstance(value, str) and "\n" in value:
        return tomlkit.string(f"\n{value}\n", multiline=True)
    return tomlkit.item(as_setting(value) if isinstance(value, Fraction) else value)
