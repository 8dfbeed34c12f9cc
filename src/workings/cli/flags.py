"""A command's flags, derived from a declaration of options."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import make_dataclass
from functools import wraps
from typing import Annotated, Any, ParamSpec

from cyclopts import Group, Parameter

from workings.core.arguments import declaration_of
from workings.core.options import Flag, Option, checked, options_of, type_of

P = ParamSpec("P")

_HEADINGS = ("Training", "Smoothing", "Decoding", "Filtering", "Neural networks", "Splitting text", "Reading text")
GROUPS = {heading: Group(heading, sort_key=place) for place, heading in enumerate([*_HEADINGS, "General"])}


def with_flags(heading: str | None) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """For a command that takes `**options: Unpack[Declaration]`. It gets those that were typed, parsed and checked."""

    def decorate(command: Callable[P, None]) -> Callable[P, None]:
        declaration = declaration_of(command)
        flags = flags_of(declaration, heading)

        @wraps(command)
        def run(*arguments: P.args, **keywords: P.kwargs) -> None:
            typed = {flag.name: keywords.pop(flag.name, None) for flag in flags}
            keywords.update(checked(declaration, _parsed(declaration, typed)))
            command(*arguments, **keywords)

        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *flags]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def flags_of(declaration: Any, heading: str | None) -> list[inspect.Parameter]:
    flags = []
    for name, option in options_of(declaration).items():
        if option.flag:
            typed_as = _typed_as(type_of(declaration, name), option.flag)
            annotation = Annotated[typed_as, flag_of(option, heading)]  # type: ignore[valid-type]
            flags.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    return flags


def flags_class(declaration: Any, heading: str) -> Any:
    """The base of a dataclass that many commands share."""
    declared = options_of(declaration)
    fields = [(flag.name, flag.annotation, declared[flag.name].default) for flag in flags_of(declaration, heading)]
    return make_dataclass(declaration.__name__, fields, frozen=True, kw_only=True)


def input_files(declaration: Any, options: Mapping[str, Any]) -> list[str]:
    """The files that these options name."""
    files: list[str] = []
    for name, option in options_of(declaration).items():
        if option.flag and option.flag.is_input and options.get(name):
            files += options[name] if option.flag.is_repeated else [options[name]]
    return files


def _typed_as(declared: Any, flag: Flag) -> Any:
    """Whatever is no plain number or switch is typed as text."""
    if flag.is_repeated:
        return list[str] | None
    for plain in (bool, int, float):
        if declared in (plain, plain | None):
            return plain | None
    return str | None


def flag_of(option: Option, heading: str | None = None) -> Parameter:
    flag = option.flag or Flag()
    help = option.description().replace("`", "")
    if flag.example:
        help += f" For example: {flag.example}."
    if flag.is_repeated:
        help += " Repeat it for more."
    heading = flag.group or heading
    parameter = Parameter(name=flag.name, alias=flag.alias, negative=flag.negative or (), help=help, show_default=False)
    # With group=None, the help would leave it out.
    return Parameter.combine(parameter, Parameter(group=GROUPS[heading])) if heading else parameter


def _parsed(declaration: Any, typed: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(typed)
    for name, value in typed.items():
        flag = options_of(declaration)[name].flag
        if value is not None and flag and flag.parse:
            values[name] = flag.parse(value)
    return values
