"""The kinds of problem, and reading one from a file."""

import os
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import IO, Any

import tomlkit
from pydantic import ValidationError
from tomlkit.items import Item

from workings.core.errors import FormatError, require_choice
from workings.core.exact import as_setting
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import FileKind
from workings.core.progress import log
from workings.documents.small_tables import parse_toml, read_toml
from workings.teaching.conventions import Conventions
from workings.teaching.problem import Problem

TOPICS = {
    "tokenizers": ("utf8", "bpe", "wordpiece", "longest-match", "compression", "word-split", "heaps"),
    "ngrams": ("ngram", "decoding"),
    "classifiers": ("perceptron", "naive-bayes", "logistic-step", "softmax"),
    "vectors": (
        "contexts",
        "ppmi",
        "skip-gram-step",
        "hierarchical-softmax",
        "sampling",
        "retrofit",
        "debias",
        "analogy",
    ),
    "sequences": ("viterbi", "forward", "edit-distance"),
    "trees": ("cky", "count-trees", "transitions", "best-tree"),
    "networks": ("parameters", "attention", "rnn", "masking"),
    "ideas": ("choice",),
}
KINDS = {kind: topic for topic, kinds in TOPICS.items() for kind in kinds}
# A kind is in the file named for its topic, except in a topic that takes two.
_SECOND_FILES = {
    "decoding": ("decoding",),
    "edit_distance": ("edit-distance",),
    "word2vec": ("contexts", "skip-gram-step", "hierarchical-softmax", "sampling"),
    "dependencies": ("count-trees", "transitions", "best-tree"),
}
_FILES = KINDS | {kind: file for file, kinds in _SECOND_FILES.items() for kind in kinds}
COURSE_FILE = "course.toml"
MOST_VALUES, _DEEPEST = 2000, 6
_LONGEST_EXAMPLE = 1 << 20

Source = PathLike | Mapping[str, Any]


def class_of(kind: str) -> type[Problem]:
    require_choice("kind of problem", kind, KINDS)
    return pkgutil.resolve_name(f"workings.teaching.kinds.{_FILES[kind]}:{kind.title().replace('-', '')}")


def read_course(course: Source | None, beside: Source = "") -> dict[str, Any]:
    """By default, that in the course.toml beside a problem's file."""
    is_file = isinstance(beside, str | os.PathLike) and "\n" not in str(beside) and Path(beside).name
    if course is None and is_file and (path := Path(str(beside)).with_name(COURSE_FILE)).is_file():
        log.info("The conventions are from %s.", course := path)
    given = _plain_keys(course if isinstance(course, Mapping) else read_toml(course) if course else {})
    given = given.get("conventions", given)
    _validated(Conventions, given, "the course" if isinstance(course, Mapping) else str(course))
    return given


def read_problem(source: Source, course: Source | None = None) -> Problem:
    """From a file, a str of TOML with more than one line, or a mapping."""
    if isinstance(source, Mapping) or "\n" in str(source):
        name, given = "the problem", source if isinstance(source, Mapping) else parse_toml(str(source), "the problem")
    else:
        name, given = str(source), read_toml(source)
    if _size(given) > MOST_VALUES:
        raise FormatError(
            name, f"it has over {MOST_VALUES:,} values, too many to work step by step", "Use the family's own commands."
        )
    fields = _plain_keys(given)
    if not isinstance(fields.get("kind"), str) or not isinstance(own := fields.pop("conventions", {}), Mapping):
        raise FormatError(
            name, 'it needs a line such as kind = "viterbi" before any table', f"The kinds are: {', '.join(KINDS)}."
        )
    loose = {key: fields.pop(key) for key in Conventions.model_fields if key in fields}
    kind = fields["kind"].strip().lower().replace("_", "-").replace(" ", "-")
    return _validated(
        class_of(kind),
        fields | {"kind": kind, "conventions": read_course(course, source) | _plain_keys(own) | loose},
        name,
    )


def write_example(kind: str, path: PathLike) -> None:
    """It replaces only an example that nobody has edited."""

    def is_unedited(file: IO[bytes]) -> bool:
        content = file.read(_LONGEST_EXAMPLE).decode()
        return content == example(tomllib.loads(content)["kind"])

    with exporting(path, FileKind("an unedited example", (".toml", ".txt"), is_unedited)) as file:
        file.write(example(kind).encode())


def example(kind: str) -> str:
    """A commented problem to edit."""
    model = class_of(kind)
    drawn = {"kind": kind, **model.draw(Random(1))}
    lines = [*(f"# {line.strip()}" for line in (model.__doc__ or "").strip().splitlines()), f'kind = "{kind}"']
    own = [name for name in model.model_fields if name not in Problem.model_fields]
    fields = [
        *((name, model.model_fields[name]) for name in [*own, "title", "points", "ask", "blanks"]),
        *((name, Conventions.model_fields[name]) for name in model.uses),
    ]
    for name, entry in fields:
        if name in drawn:
            lines += [f"\n# {entry.description}", *_assignments(name, drawn[name])]
        else:
            choices = re.search(r"Literal\[(.*?)\]", str(entry.annotation))
            lines += [""] * (not lines[-1].startswith("# "))
            lines.append(
                f"# {name} = {_toml(entry.default)}   # {entry.description}" + (f": {choices[1]}" if choices else "")
            )
    return "\n".join(lines) + "\n"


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


def _plain_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).lower().replace("-", "_"): value for key, value in given.items()}


def _size(value: Any, depth: int = 0) -> int:
    if isinstance(value, Mapping | list | tuple):
        items = [*value, *value.values()] if isinstance(value, Mapping) else value
        return 1 + (MOST_VALUES if depth == _DEEPEST else sum(_size(item, depth + 1) for item in items))
    return 1 + len(value) // 5 if isinstance(value, str) else 1


def _validated(model: Any, fields: Mapping[str, Any], name: str) -> Any:
    try:
        return model.model_validate(fields)
    except ValidationError as failure:
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        field = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
        cause = error["msg"].removeprefix("Value error, ")
        cure = (
            f"`workings solve --example {fields['kind']}` prints one to edit."
            if "kind" in fields
            else f"The conventions are: {', '.join(Conventions.model_fields)}."
        )
        if error["type"] == "extra_forbidden":
            close = get_close_matches(str(error["loc"][-1]), [*model.model_fields, *Conventions.model_fields], 1)
            cause, cure = "there is no such field", "".join(f"Did you mean {word}? " for word in close) + cure
        raise FormatError(name, f"{field}: {cause[:1].lower()}{cause[1:]}", cure) from None
