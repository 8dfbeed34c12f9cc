"""What is asked of every working: that it holds, and that no number in it can be changed unnoticed."""

import copy
import random
from dataclasses import fields
from numbers import Real

import pytest

from workings.core.errors import FalseWorkingError
from workings.explain.expression import Expression, Given, Operation, Reference
from workings.explain.steps import Bars, Formula, Note, Omitted, Section, Table, Tokens, expressions_in
from workings.explain.values import as_plain_data, is_number
from workings.explain.working import FORMATS, Working

HOLDERS = {Section: "steps", Omitted: "steps", Table: "rows", Tokens: "labels", Bars: "series"}


def assert_proves_itself(working, changes=40):
    """`changes` of its numbers are tried, or all of them if that is None."""
    assert working.check().formulas, "nothing is calculated"
    assert working.answer, "it does not open with its answer"
    assert all(working.render(format) for format in FORMATS.values())
    with pytest.raises(FalseWorkingError):
        Working("", working.result, [Note("2 + 2 = 5")], conclusion=working.conclusion).check()
    assert unnoticed_changes(working, changes) == []


def unnoticed_changes(working, most=None):
    """A description of each number that can be made much larger, and much smaller, without failing the check."""
    whole = {"steps": list(working.steps), "result": as_plain_data(working.result)}
    paths = list(numbers_in(whole))
    if most is not None and len(paths) > most:
        # Bare numbers in tables are the likeliest to escape, so they are never passed over.
        bare = [path for path in paths if "rows" in path or "labels" in path or "series" in path]
        bare = [path for path in bare if "value" not in path][:most]
        paths = bare + unused_premises(working, whole, paths)[:most] + random.Random(0).sample(paths, most)
    return [describe(whole, path) for path in paths if all(passes(working, changed(whole, path, by)) for by in (1, -1))]


def unused_premises(working, whole, paths):
    formulas = [item for item in expressions_in(working.steps) if isinstance(item, Formula)]
    used = {reference.name for formula in formulas for reference in formula.references()}
    owners = ((path, at(whole, path[:-1])) for path in paths if path[-1] == "value")
    return [path for path, owner in owners if is_premise(owner) and owner.name not in used]


def is_premise(item):
    return isinstance(item, Formula) and item.expression is None


def passes(working, whole):
    try:
        Working("", whole["result"], whole["steps"], conclusion=working.conclusion).check()
    except FalseWorkingError:
        return False
    return True


def numbers_in(item, path=()):
    """The way to each number. A problem's statement is its input, and a shaded table of bare numbers is a picture."""
    if is_number(item):
        yield path
    elif (isinstance(item, Section) and item.title == "Problem") or (
        isinstance(item, Table) and item.shaded and not item.formulas()
    ):
        return
    elif type(item) in HOLDERS:
        yield from numbers_in(getattr(item, HOLDERS[type(item)]), (*path, HOLDERS[type(item)]))
    elif isinstance(item, Expression):
        parts = {Formula: ["expression", "value"], Operation: ["operands"], Given: ["value"], Reference: ["value"]}
        for name in parts[type(item)]:
            if name != "operands" or item.operator.name != "length":
                yield from numbers_in(getattr(item, name), (*path, name))
    elif isinstance(item, dict | list | tuple):
        for key, part in item.items() if isinstance(item, dict) else enumerate(item):
            yield from numbers_in(part, (*path, key))


def part(item, key):
    return item[key] if isinstance(item, dict | list | tuple) else getattr(item, key)


def at(item, path):
    for key in path:
        item = part(item, key)
    return item


def changed(item, path, direction):
    """A copy with that one number changed, and nothing worked out anew."""
    if not path:
        assert isinstance(item, Real)
        is_finite = abs(item) < float("inf")
        return item + direction * (1000 * abs(item) + 1000) if is_finite else direction * 1e30
    key, rest = path[0], path[1:]
    if isinstance(item, dict):
        return item | {key: changed(item[key], rest, direction)}
    if isinstance(item, list | tuple):
        items = [*item[:key], changed(item[key], rest, direction), *item[key + 1 :]]
        return tuple(items) if isinstance(item, tuple) else items
    assert key in {field.name for field in fields(item)}
    duplicate = copy.copy(item)
    object.__setattr__(duplicate, key, changed(getattr(item, key), rest, direction))
    return duplicate


def describe(whole, path):
    owners = (at(whole, path[:length]) for length in range(len(path)))
    names = [getattr(owner, name, "") for owner in owners for name in ("title", "caption", "name")]
    return f"{at(whole, path)} in {' > '.join(name for name in names if isinstance(name, str) and name)} at {path}"
