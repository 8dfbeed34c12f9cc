"""What a public function derives from its declared options, and errors in the name of what the user called.

Options are passed on to parts that users never see, and methods are inherited from classes that they never named, so
Python's own message would speak of those.
"""

import inspect
import re
import reprlib
import textwrap
from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, Unpack, get_args, get_origin

from workings.core.errors import ArgumentError
from workings.core.options import Option, checked, options_of, type_of

P = ParamSpec("P")
R = TypeVar("R")
C = TypeVar("C", bound=type)

_BINDING_ERROR = re.compile(r"[\w.<>]+\(\) (?P<complaint>got an unexpected keyword argument '(?P<name>\w+)'|.+)")
_PARAMETERS_SECTION = re.compile(r"^Parameters\n-+\n(?:.+\n)*", re.MULTILINE)
_OPTIONS_ENTRY = re.compile(r"^\*\*\w+\n(?: +.+\n)+", re.MULTILINE)


def checks_arguments(function: Callable[P, R]) -> Callable[P, R]:
    """For a public function or method.

    If it takes `**options: Unpack[Declaration]`, its signature and docstring list those options, and it gets the ones
    that are given, checked.
    """
    declaration = declaration_of(function)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        if keywords and declaration:  # without one, Python refuses an unknown keyword, and that is handled below
            known, is_open = _keywords_of(function)
            if not is_open and (unknown := keywords.keys() - known):
                raise _unexpected(_public_name(function, arguments), min(unknown), known)
            given = {name: keywords.pop(name) for name in options_of(declaration) if name in keywords}
            keywords.update(checked(declaration, given))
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

    if declaration:
        call.__signature__ = _signature_with(declaration, function)  # type: ignore[attr-defined]
        call.__doc__ = _docstring_with(declaration, function.__doc__)
    return call


def checks_constructor(cls: C) -> C:
    """The same for a public class, whose own docstring has the parameters."""
    constructor = vars(cls)["__init__"]
    cls.__init__ = checks_arguments(constructor)  # type: ignore[misc]
    if declaration := declaration_of(constructor):
        cls.__doc__ = _docstring_with(declaration, cls.__doc__)
    return cls


def lists_options(declaration: Any) -> Callable[[C], C]:
    """For a class that checks its options itself: its docstring gets their entries, and so does an open signature."""

    def decorate(cls: C) -> C:
        cls.__doc__ = _docstring_with(declaration, cls.__doc__)
        constructor = vars(cls)["__init__"]
        if declaration_of(constructor):
            constructor.__signature__ = _signature_with(declaration, constructor)
        return cls

    return decorate


def check_public_methods(cls: type) -> None:
    """Put `checks_arguments` round each public method that a class defines."""
    for name, member in list(vars(cls).items()):
        if name.startswith("_"):
            continue
        if isinstance(member, classmethod):
            setattr(cls, name, classmethod(checks_arguments(member.__func__)))
        elif inspect.isfunction(member):
            setattr(cls, name, checks_arguments(member))


def require_type(kinds: type | tuple[type, ...], /, **arguments: object) -> None:
    """Refuse any of the arguments that is given and is of another type."""
    for name, value in arguments.items():
        if value is not None and not isinstance(value, kinds):
            wanted = " or ".join(kind.__name__ for kind in (kinds if isinstance(kinds, tuple) else (kinds,)))
            raise ArgumentError(f"{name} cannot be {reprlib.repr(value)}", f"Give a value of type {wanted}.")


def declaration_of(function: Callable[..., Any]) -> Any:
    """That of its `**options`, or None."""
    for annotation in function.__annotations__.values():
        origin: object = get_origin(annotation)
        if origin is Unpack:
            return get_args(annotation)[0]
    return None


def _signature_with(declaration: Any, function: Callable[..., Any]) -> inspect.Signature:
    signature = inspect.signature(function)
    parameters = [own for own in signature.parameters.values() if own.kind is not own.VAR_KEYWORD]
    for name, option in options_of(declaration).items():
        if name not in signature.parameters:
            annotation = type_of(declaration, name)
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=annotation)
            )
    return signature.replace(parameters=parameters)


def _docstring_with(declaration: Any, docstring: str | None) -> str:
    """The options follow the other parameters, in place of any entry for `**options`."""
    text = _OPTIONS_ENTRY.sub("", inspect.cleandoc(docstring or "") + "\n")
    if not _PARAMETERS_SECTION.search(text):
        text += "\nParameters\n----------\n"
    entries = "".join(_entry(name, option) for name, option in options_of(declaration).items())
    return _PARAMETERS_SECTION.sub(lambda section: section[0] + entries, text, count=1)


@cache
def _entry(name: str, option: Option) -> str:
    lines = textwrap.wrap(option.description(), width=100, break_on_hyphens=False)
    return f"{name}\n" + "".join(f"    {line}\n" for line in lines)


@cache
def _keywords_of(function: Callable[..., Any]) -> tuple[frozenset[str], bool]:
    """Their names, and whether it takes others too."""
    declaration = declaration_of(function)
    signature = _signature_with(declaration, function) if declaration else inspect.signature(function)
    names = {name for name, parameter in signature.parameters.items() if parameter.kind is not parameter.VAR_KEYWORD}
    return frozenset(names - {"self", "cls"}), len(names) < len(signature.parameters)


def _public_name(function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    if "." not in function.__qualname__ or not arguments:
        return function.__qualname__
    owner = arguments[0] if isinstance(arguments[0], type) else type(arguments[0])
    return owner.__name__ if function.__name__ == "__init__" else f"{owner.__name__}.{function.__name__}"


def _unexpected(caller: str, name: str, known: Collection[str]) -> ArgumentError:
    close = get_close_matches(name, [other for other in known if other != name], n=1)
    cure = f"Did you mean {close[0]!r}?" if close else f"help(wk.{caller}) lists what it takes."
    return ArgumentError(f"{caller}() got an unexpected keyword argument {name!r}", cure)
