"""A teacher's problem with new numbers, in the shape that they gave it."""

from collections.abc import Mapping
from random import Random
from typing import Any, Literal, get_origin

from workings.teaching.problems.problem import Problem


def varied_fields(problem: Problem, random: Random) -> dict[str, Any]:
    """All the fields of a variant. It gains none, and keeps the switches and methods that were chosen."""
    declared = type(problem).model_fields
    fields = {name: getattr(problem, name) for name in declared if name in problem.model_fields_set}
    with problem.compiling_if_large():
        varied = problem.varied(random)
    for name, value in varied.items():
        is_method = get_origin(declared[name].annotation) is Literal or isinstance(value, bool)
        if name in fields and not is_method:
            fields[name] = value
    return fields | {"conventions": problem.conventions.model_dump()}


def shape_of(value: Any) -> Any:
    """The sizes of its tables and lists, without their contents."""
    if isinstance(value, Problem):
        return {name: shape_of(part) for name, part in value.own_fields().items()}
    if isinstance(value, Mapping | list | tuple):
        parts = value.values() if isinstance(value, Mapping) else value
        return sorted(map(shape_of, parts), key=repr)
    return None
