"""A teacher's own sentences, with the problem's numbers and tables where they put a placeholder such as {words}."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from workings.core.errors import UsageError, require_choice
from workings.explain.notation import Notation
from workings.explain.steps import Note, Step, Table
from workings.explain.values import is_number, quote, show
from workings.teaching.problems.problem import Problem, tables_in
from workings.teaching.problems.word_fields import is_sentence

USUAL = "statement"  # the placeholder for the kind's own wording
# Braces round anything but a name, such as the set {N, V}, are text.
_PLACEHOLDER = re.compile(r"\{\{(?P<literal>[^{}\n]*)\}\}|\{ *(?P<name>[A-Za-z][\w-]*(?:\.[^{}\n]*?)?) *\}")

Path = tuple[Any, ...]


def statement_of(problem: Problem) -> list[Step]:
    """The teacher's wording if there is one, followed by any table that it has not placed."""
    if not (wording := _wording_of(problem)):
        return problem.statement()
    steps = [step for paragraph in re.split(r"\n\s*\n", wording) for step in _paragraph(paragraph, problem)]
    for name in _unplaced_tables(problem):
        if (table := _table_of(problem, (name,))) not in steps:
            steps.append(table)
    return steps


def label_of(problem: Problem, name: str, key: Any = "") -> str:
    """What the blank for a result, or for one `key` of it, is called."""
    if key != "" and (label := problem.blank_labels.get(f"{name}.{key}")):
        return filled(label, problem)
    if not (label := problem.blank_labels.get(name)):
        return problem.label(name, key)
    if key != "" and "{key}" not in label:
        label += ": {key}"
    return show(key).join(filled(part, problem) for part in label.split("{key}"))


def require_results(problem: Problem, results: Collection[str]) -> None:
    """Refuse a name in `ask` or `blank_labels` that is not one of these."""
    named = {"ask": problem.ask, "blank_labels": [name.partition(".")[0] for name in problem.blank_labels]}
    for field, names in named.items():
        try:
            for name in names:
                require_choice("result", name, results)
        except UsageError as error:
            raise UsageError(f"{field}: {error.cause}", error.cure) from None


def require_changes_shown(original: Problem, variant: Problem) -> None:
    """Or the sheet would have the numbers that were typed into the wording, and the key would have others."""
    if not _wording_of(original):
        return
    shown = [*_paths_in(original), *((name,) for name in _unplaced_tables(original))]
    if (USUAL,) in shown:
        return
    for name in original.own_fields():
        for path in _changes((name,), getattr(original, name), getattr(variant, name)):
            if not any(path[: len(each)] == each for each in shown):
                cause = f"question: a variant has another {name}, which this wording does not show"
                raise UsageError(cause, f"Put {{{name}}} where its value belongs.")


def filled(text: str, problem: Problem) -> str:
    """In one pass, so that braces in a value stay as they are."""

    def value(match: re.Match[str]) -> str:
        if match["literal"] is not None:
            return f"{{{match['literal']}}}"
        path = _path_of(match["name"], problem)
        if path == (USUAL,):
            raise UsageError(f"question: {match[0]} is inside a sentence", "Give it a line of its own.")
        if len(path) == 1 and is_sentence(problem, path[0]):
            return " ".join(_value_at(path, problem))
        return _in_a_sentence(_value_at(path, problem))

    return _PLACEHOLDER.sub(value, text)


def _wording_of(problem: Problem) -> str:
    return problem.question.strip() if problem.takes_wording else ""


def _paragraph(text: str, problem: Problem) -> Iterator[Step]:
    """Its lines run on, except that a placeholder on a line of its own is drawn as a table."""
    lines = list[str]()
    for line in map(str.strip, text.splitlines()):
        if steps := _displayed(line, problem):
            if lines:
                yield Note(" ".join(lines))
            yield from steps
            lines = []
        else:
            lines.append(filled(line, problem))
    if lines:
        yield Note(" ".join(lines))


def _displayed(line: str, problem: Problem) -> list[Step]:
    match = _PLACEHOLDER.fullmatch(line)
    if not match or not match["name"]:
        return []
    path = _path_of(match["name"], problem)
    if path == (USUAL,):
        return problem.statement()
    return [_table_of(problem, path)] if _is_tabular(_value_at(path, problem)) else []


def _paths_in(problem: Problem) -> list[Path]:
    return [_path_of(match["name"], problem) for match in _PLACEHOLDER.finditer(problem.question) if match["name"]]


def _unplaced_tables(problem: Problem) -> list[str]:
    placed = {path[0] for path in _paths_in(problem)}
    tables = [name for name, value in problem.own_fields().items() if _is_tabular(value)]
    return [] if USUAL in placed else [name for name in tables if name not in placed]


def _values_of(problem: Problem) -> dict[str, Any]:
    conventions = {name: getattr(problem.conventions, name) for name in problem.uses}
    return problem.own_fields() | {name: value for name, value in conventions.items() if value is not None}


def _path_of(placeholder: str, problem: Problem) -> Path:
    """A field, and then keys of a table or places in a list, from 1: {transition.N.V}, {x.2}."""
    name, *parts = placeholder.split(".")
    values, name = _values_of(problem), name.lower().replace("-", "_")
    if name == USUAL and not parts:
        return (USUAL,)
    if name not in values:
        close = "".join(f"Did you mean {{{other}}}? " for other in get_close_matches(name, values, 1))
        known = ", ".join(f"{{{other}}}" for other in [*values, USUAL])
        cure = f"{close}This problem has {known}. For the braces themselves, write {{{{{show(placeholder)}}}}}."
        raise UsageError(f"question: there is nothing to put in for {{{show(placeholder)}}}", cure)
    path, value = [name], values[name]
    for part in parts:
        keys = {str(key + 1) if isinstance(key, int) else str(key): key for key in _parts_of(value)}
        if (key := keys.get(part.strip('"'))) is None:
            cure = f"Choose from: {show(', '.join(keys))}." if keys else "It is a single value."
            raise UsageError(f"question: {{{show(placeholder)}}} has no part {quote(part)}", cure)
        path, value = [*path, key], value[key]
    return tuple(path)


def _value_at(path: Path, problem: Problem) -> Any:
    value: Any = _values_of(problem)
    for key in path:
        value = value[key]
    return value


def _parts_of(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}


def _changes(path: Path, old: Any, new: Any) -> Iterator[Path]:
    if _parts_of(old) and _parts_of(old).keys() == _parts_of(new).keys():
        for key, part in _parts_of(old).items():
            yield from _changes((*path, key), part, new[key])
    elif old != new:
        yield path


def _in_a_sentence(value: Any) -> str:
    if isinstance(value, Mapping):
        rows = [f"{show(key)}: {_in_a_sentence(part)}" for key, part in value.items()]
        return ("; " if any(map(_parts_of, value.values())) else ", ").join(rows)
    if not isinstance(value, list | tuple):
        return "; ".join(map(show, value.strip().splitlines())) if _is_tabular(value) else show(value)
    if all(map(is_number, value)):
        return Notation().vector(value)
    has_phrases = any(isinstance(part, str) and " " in part for part in value)
    return ", ".join(f"“{show(part)}”" if has_phrases else _in_a_sentence(part) for part in value)


def _is_tabular(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_parts_of, value))
    return isinstance(value, Mapping) or (isinstance(value, str) and "\n" in value.strip())


def _table_of(problem: Problem, path: Path) -> Table:
    """The kind's own table of a field, which has the better headings; or else a plain one."""
    value = _value_at(path, problem)
    wanted = Counter(map(show, _contents(value)))
    own = [table for table in tables_in(problem.statement()) if len(path) == 1 and wanted <= _texts_of(table)]
    return min(own, key=lambda table: _texts_of(table).total(), default=_plain_table(value))


def _contents(value: Any) -> Iterator[Any]:
    """Its values, and the names of its rows."""
    if not _parts_of(value):
        yield value
    for key, part in _parts_of(value).items():
        if isinstance(key, str) and _parts_of(part):
            yield key
        yield from _contents(part)


def _texts_of(table: Table) -> Counter[str]:
    return Counter(map(show, [*table.columns, *(value for row in table.values() for value in row)]))


def _plain_table(value: Any) -> Table:
    rows: Sequence[Sequence[Any]]
    if isinstance(value, str):
        rows = [[line.strip()] for line in value.strip().splitlines()]
    elif not isinstance(value, Mapping):
        is_matrix = all(isinstance(row, list | tuple) and len(row) == len(value[0]) for row in value)
        rows = value if is_matrix else [[_in_a_sentence(row)] for row in value]
    elif all(isinstance(row, Mapping) for row in value.values()):
        columns = list(dict.fromkeys(key for row in value.values() for key in row))
        return Table("", ["", *columns], [[key, *map(row.get, columns)] for key, row in value.items()])
    else:
        rows = [[key or "(all)", _in_a_sentence(part)] for key, part in value.items()]
    return Table("", (), rows)
