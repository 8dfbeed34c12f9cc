"""Errors about a wrong argument, in the name of the function that the user called.

Options are passed on to parts that users never see, and methods are inherited from classes that they never named, so
Python's own message would speak of those.
"""

import inspect
import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, Unpack, get_args, get_origin

from workings.core.errors import ArgumentError

P = ParamSpec("P")
R = TypeVar("R")

_BINDING_ERROR = re.compile(r"[\w.<>]+\(\) (?P<complaint>got an unexpected keyword argument '(?P<name>\w+)'|.+)")


def checks_arguments(function: Callable[P, R]) -> Callable[P, R]:
    """For a public function or method. Its `**options` are known by their `Unpack` annotation, if they have one."""

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
        if keywords:
            known, is_open = _keywords_of(function)
            if not is_open and (unknown := keywords.keys() - known):
                raise _unexpected(_public_name(function, arguments), min(unknown), known)
        try:
            return function(*arguments, **keywords)
        except TypeError as error:
            match = _BINDING_ERROR.match(str(error))
            if match and match["name"] in keywords:
                raise _unexpected(_public_name(function, arguments), match["name"], _keywords_of(function)[0]) from None
            has_not_started = error.__traceback__ is not None and error.__traceback__.tb_next is None
            if match and has_not_started:
                raise TypeError(f"{_public_name(function, arguments)}() {match['complaint']}") from None
            raise

    return checked


def check_public_methods(cls: type) -> None:
    """Put `checks_arguments` round each public method that a class defines."""
    for name, member in list(vars(cls).items()):
        if name.startswith("_"):
            continue
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(checks_arguments(member.__func__)))
        elif inspect.isfunction(member):
            setattr(cls, name, checks_arguments(member))


@cache
def _keywords_of(function: Callable[..., Any]) -> tuple[frozenset[str], bool]:
    """Their names, and whether it takes others too."""
    names, is_open = set(), False
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is not parameter.VAR_KEYWORD:
            names.add(parameter.name)
        elif get_origin(parameter.annotation) is Unpack:
            [options] = get_args(parameter.annotation)
            names.update(options.__annotations__)
        else:
            is_open = True
    return frozenset(names - {"self", "cls"}), is_open


def _public_name(function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    if "." not in function.__qualname__ or not arguments:
        return function.__qualname__
    owner = arguments[0] if isinstance(arguments[0], type) else type(arguments[0])
    return f"{owner.__name__}.{function.__name__}"


def _unexpected(caller: str, name: str, known: Collection[str]) -> ArgumentError:
    close = get_close_matches(name, [other for other in known if other != name], n=1)
    cure = f"Did you mean {close[0]!r}?" if close else f"help(wk.{caller}) lists what it takes."
    return ArgumentError(f"{caller}() got an unexpected keyword argument {name!r}", cure)
