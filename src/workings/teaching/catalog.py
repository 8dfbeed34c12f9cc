"""The kinds of problem, and reading one from a file."""

import os
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import IO, Any

import tomlkit
from tomlkit.items import Item

from workings.core.errors import FormatError, UsageError, require_choice
from workings.core.exact import as_setting
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import FileKind
from workings.core.progress import log
from workings.documents.toml.reading import TomlText
from workings.teaching import deck
from workings.teaching.conventions import Conventions
from workings.teaching.field_errors import Origin, plain_key
from workings.teaching.problem import Problem

TOPICS = {
    "tokenizers": (
        "utf8",
        "bpe",
        "wordpiece",
        "longest-match",
        "unigram-tokenizer",
        "compression",
        "word-split",
        "heaps",
    ),
    "ngrams": ("ngram", "good-turing", "decoding"),
    "classifiers": ("perceptron", "naive-bayes", "logistic-step", "softmax", "precision-recall"),
    "vectors": (
        "contexts",
        "ppmi",
        "tf-idf",
        "skip-gram-step",
        "hierarchical-softmax",
        "sampling",
        "retrofit",
        "debias",
        "analogy",
    ),
    "sequences": ("viterbi", "forward", "hmm-counts", "edit-distance", "noisy-channel"),
    "trees": ("cky", "cnf", "count-trees", "transitions", "best-tree", "parse-scores"),
    "networks": ("parameters", "attention", "rnn", "masking", "backprop"),
    "ideas": ("choice",),
}
KINDS = {kind: topic for topic, kinds in TOPICS.items() for kind in kinds}
# A kind is in the file named for its topic, except in a topic that takes two.
_SECOND_FILES = {
    "decoding": ("decoding",),
    "good_turing": ("good-turing",),
    "merges": ("bpe", "wordpiece"),
    "segmenting": ("longest-match", "unigram-tokenizer"),
    "words": ("word-split", "heaps"),
    "hmm_counts": ("hmm-counts",),
    "edit_distance": ("edit-distance",),
    "noisy_channel": ("noisy-channel",),
    "perceptron": ("perceptron",),
    "naive_bayes": ("naive-bayes",),
    "logistic": ("logistic-step", "softmax"),
    "precision_recall": ("precision-recall",),
    "ppmi": ("ppmi",),
    "tf_idf": ("tf-idf",),
    "skip_gram": ("skip-gram-step",),
    "word2vec": ("contexts", "hierarchical-softmax"),
    "sampling": ("sampling",),
    "retrofit": ("retrofit",),
    "debias": ("debias",),
    "analogy": ("analogy",),
    "dependencies": ("count-trees", "transitions"),
    "best_tree": ("best-tree",),
    "normal_form": ("cnf",),
    "parse_scores": ("parse-scores",),
    "parameters": ("parameters",),
    "backprop": ("backprop",),
}
_FILES = KINDS | {kind: file for file, kinds in _SECOND_FILES.items() for kind in kinds}
COURSE_FILE = "course.toml"
MOST_VALUES, _DEEPEST = 2000, 6
_LONGEST_FILE = 100_000

Source = PathLike | Mapping[str, Any]


def class_of(kind: str) -> type[Problem]:
    require_choice("kind of problem", kind, KINDS)
    return pkgutil.resolve_name(f"workings.teaching.kinds.{_FILES[kind]}:{kind.title().replace('-', '')}")


def kinds_in(topic: str) -> list[str]:
    """Of a family, of one kind, or `all`."""
    require_choice("topic", topic, ["all", *TOPICS, *KINDS])
    return [kind for kind in KINDS if topic in (kind, KINDS[kind], "all")]


def read_course(course: Source | None, beside: Source = "") -> dict[str, Any]:
    """By default, that in the course.toml beside a problem's file."""
    is_file = isinstance(beside, str | os.PathLike) and "\n" not in str(beside) and Path(beside).name
    if course is None and is_file and (path := Path(str(beside)).with_name(COURSE_FILE)).is_file():
        log.info("The conventions are from %s.", course := path)
    fields, origin = _fields_of(course or {}, "the course")
    if isinstance(fields.get("conventions"), Mapping):
        fields = _plain_keys(fields.pop("conventions")) | fields
    origin.validated(Conventions, fields)
    return fields


def read_problem(source: Source, course: Source | None = None) -> Problem:
    """From a file, a str of TOML with more than one line, a mapping, or the deck's `ideas/NAME`."""
    if deck.is_part(source):
        source = deck.text_of(str(source))
    fields, origin = _fields_of(source, "the problem")
    kind = _kind_in(fields, origin)
    own = fields.pop("conventions", {})
    if not isinstance(own, Mapping):
        raise origin.error(("conventions",), "conventions: it must be a table", 'Write lines such as ties = "last".')
    loose = {key: fields.pop(key) for key in Conventions.model_fields if key in fields}
    conventions = read_course(course, source) | _plain_keys(own) | loose
    return class_of(kind).read(fields | {"kind": kind, "conventions": conventions}, origin)


def _fields_of(source: Source, name: str) -> tuple[dict[str, Any], Origin]:
    """`name` is for a source that is no file."""
    too_much = f"it has over {MOST_VALUES:,} values, too many to work step by step", "Use the family's own commands."
    if isinstance(source, Mapping):
        given, origin = source, Origin(name)
    else:
        toml = TomlText(name, str(source)) if "\n" in str(source) else TomlText.read(source, _LONGEST_FILE)
        if len(toml.text) > _LONGEST_FILE:
            raise FormatError(toml.source, f"it is too long, at over {_LONGEST_FILE:,} characters", too_much[1])
        given, origin = toml.parse(), Origin(toml.source, toml)
    if _size(given) > MOST_VALUES:
        raise FormatError(origin.name, *too_much)
    return _plain_keys(given), origin


def _kind_in(fields: Mapping[str, Any], origin: Origin) -> str:
    if not isinstance(fields.get("kind"), str):
        cause, cure = 'it needs a line such as kind = "viterbi" before any table', f"The kinds are: {', '.join(KINDS)}."
        raise origin.stray("kind", Problem.model_fields) or origin.error(("kind",), cause, cure)
    kind = re.sub("[_ ]", "-", fields["kind"].strip().lower())
    try:
        require_choice("kind of problem", kind, KINDS)
    except UsageError as error:
        raise origin.located(UsageError(f"kind: {error.cause}", error.cure)) from None
    return kind


def write_example(kind: str, path: PathLike) -> None:
    """It replaces only an example that nobody has edited."""

    def is_unedited(file: IO[bytes]) -> bool:
        content = file.read(_LONGEST_FILE).decode()
        return content == example(tomllib.loads(content)["kind"])

    with exporting(path, FileKind("an unedited example", (".toml", ".txt"), is_unedited)) as file:
        file.write(example(kind).encode())


def example(kind: str) -> str:
    """A commented problem to edit, or the file of the deck's `ideas/NAME`."""
    if deck.is_part(kind):
        return deck.text_of(kind)
    model = class_of(kind)
    drawn = {"kind": kind, **model.draw(Random(1))}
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
            lines += [""] * (not lines[-1].startswith("# "))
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


def _plain_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    return {plain_key(key): value for key, value in given.items()}


def _size(value: Any, depth: int = 0) -> int:
    if isinstance(value, Mapping | list | tuple):
        items = [*value, *value.values()] if isinstance(value, Mapping) else value
        return 1 + (MOST_VALUES if depth == _DEEPEST else sum(_size(item, depth + 1) for item in items))
    return 1 + len(value) // 5 if isinstance(value, str) else 1
