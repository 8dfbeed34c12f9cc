"""Options, each declared once.

A *declaration* is a TypedDict whose fields are `Annotated[type, Option(...)]`. A function that takes
`**options: Unpack[Declaration]` shows them to editors and to mypy. `core/arguments.py` derives its signature, its
docstring and its checks from the declaration, and `cli/flags.py` the flags of a command. The command line imports
declarations to show its help, so they import nothing heavy.

A dataclass with such fields is a declaration too, and keeps its defaults on its fields.

None always means that an option is left out.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from types import SimpleNamespace
from typing import Any, Self, get_args

from workings.core.errors import UsageError, require_choice, require_range

UNBOUNDED = math.inf
HUGE = 1e30  # the bound of a number that may be as large as one likes, but not infinite


@dataclass(frozen=True, kw_only=True)
class Flag:
    """How the command line spells an option. By default it is the option's name, with hyphens."""

    name: str | None = None
    alias: str | None = None
    negative: str | None = None  # the flag that makes it false
    example: str | None = None
    is_repeated: bool = False  # its values then come in a list
    is_input: bool = False  # it names files, which no output may replace
    parse: Callable[[Any], Any] | None = None  # from what was typed to what Python takes
    group: str | None = None  # its heading in the help


@dataclass(frozen=True, eq=False)
class Option:
    """All that is known of an option, apart from its name and its type.

    Attributes
    ----------
    help
        What it means. Where the data decide its default, this says how. The other attributes are added to it.
    default
        Its value if it is left out.
    algorithms, algorithms_called
        Those that take it, if not all do. A mapping gives each its own default. The help lists them, unless they
        have a name together.
    range
        The least and the most that a number may be.
    choices, other_names, noun
        The names that it may be; other spellings of them; and what an error calls it, if not by its own name.
    check
        Any other check. It gives the value in the form that the code uses.
    flag
        None, if the command line has no flag for it.
    """

    help: str
    _: KW_ONLY
    default: Any = None
    algorithms: Mapping[str, Any] | Collection[str] = ()
    algorithms_called: str | None = None
    range: tuple[float, float] | None = None
    choices: Collection[str] = ()
    other_names: Mapping[str, str] = field(default_factory=dict)
    noun: str | None = None
    check: Callable[[Any], Any] | None = None
    flag: Flag | None = Flag()

    def checked(self, name: str, value: Any) -> Any:
        if self.choices:
            spelled = str(value).lower().replace("_", "-")
            spelled = self.other_names.get(spelled, spelled)
            value = spelled if spelled in self.choices else value
            require_choice(self.noun or name.replace("_", " "), value, self.choices)
        if self.check:
            value = self.check(value)
        if self.range:
            _require_number(name, value)
            require_range(*self.range, **{name: value})
        return value

    def is_for(self, algorithm: str | None) -> bool:
        return not self.algorithms or algorithm in self.algorithms

    def default_for(self, algorithm: str | None) -> Any:
        if algorithm is not None and isinstance(self.algorithms, Mapping):
            return self.algorithms.get(algorithm, self.default)
        return self.default

    def description(self) -> str:
        """The help, with the values allowed, the algorithms that take it, and its defaults."""
        return " ".join(filter(None, [self.help, self._allowed(), self._takers_and_defaults()]))

    def _allowed(self) -> str:
        if self.choices:
            return f"One of {_listed(self.choices, 'or')}."
        if not self.range:
            return ""
        low, high = self.range
        return f"At least {low:,}." if high >= HUGE else f"From {low:,} to {high:,}."

    def _takers_and_defaults(self) -> str:
        takers = defaultdict(list)
        for algorithm in self.algorithms:
            takers[_shown(self.default_for(algorithm)) or "fitted"].append(algorithm)
        if len(takers) > 1:
            defaults = "; ".join(f"{value} for {_listed(names)}" for value, names in takers.items())
            return f"Default: {defaults}."
        default = _shown(self.default_for(next(iter(self.algorithms), None)))
        sentences = [f"For {self.algorithms_called or _listed(self.algorithms)}."] if self.algorithms else []
        if default:
            sentences.append(f"Default: {default}.")
        return " ".join(sentences)


class Settings(SimpleNamespace):
    """The options of one run, as attributes. One that the algorithm does not take has its plain default."""

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)


@cache
def options_of(declaration: Any) -> dict[str, Option]:
    annotated = {name: get_args(annotation) for name, annotation in declaration.__annotations__.items()}
    return {name: parts[1] for name, parts in annotated.items() if parts}  # a dataclass's KW_ONLY has none


def type_of(declaration: Any, name: str) -> Any:
    """A type that could not be imported cheaply is given as its text."""
    declared = get_args(declaration.__annotations__[name])[0]
    return getattr(declared, "__forward_arg__", declared)


def picked(declaration: Any, options: Mapping[str, Any]) -> Any:
    """Those of the options that this declaration has, and that are not left out."""
    return {name: value for name, value in options.items() if name in options_of(declaration) and value is not None}


def checked(declaration: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The same, each within its range and under its own name."""
    declared = options_of(declaration)
    return {name: declared[name].checked(name, value) for name, value in picked(declaration, options).items()}


def taken_by(declaration: Any, algorithm: str | None) -> list[str]:
    return [name for name, option in options_of(declaration).items() if option.is_for(algorithm)]


def require_taken(declaration: Any, options: Mapping[str, Any], algorithm: str | None) -> None:
    """Refuse an option that is for other algorithms, unless it only repeats the default."""
    for name, value in picked(declaration, options).items():
        option = options_of(declaration)[name]
        if not option.is_for(algorithm) and (option.default is None or value != option.default):
            cause = f"the algorithm {algorithm} has no setting {name.replace('_', '-')}"
            raise UsageError(cause, f"It is for --algorithm {' or '.join(option.algorithms)}.")


def settled(declaration: Any, options: Mapping[str, Any], algorithm: str | None = None) -> dict[str, Any]:
    """Every option of the declaration: checked if it is given, and otherwise the algorithm's default.

    Unless it is named here, the algorithm is the option `algorithm`.
    """
    declared = options_of(declaration)
    given = checked(declaration, options)
    if "algorithm" in declared:
        algorithm = algorithm or given.get("algorithm") or declared["algorithm"].default
        given["algorithm"] = algorithm
    require_taken(declaration, given, algorithm)
    return {name: given.get(name, option.default_for(algorithm)) for name, option in declared.items()}


def settings_from(declaration: Any, options: Mapping[str, Any]) -> Settings:
    """What `settled` gives, as attributes."""
    return Settings(**settled(declaration, options))


def items(text: str) -> list[str]:
    """Of a list that is typed as one word."""
    return text.replace(",", " ").split()


def whole_numbers(text: str, flag: str) -> list[int]:
    if not items(text) or not all(item.isdecimal() for item in items(text)):
        raise UsageError(f"{flag} cannot be {text!r}", "Give whole numbers, parted by commas.")
    return list(map(int, items(text)))


def _require_number(name: str, value: object) -> None:
    if not hasattr(value, "__float__"):
        raise UsageError(f"{name.replace('_', '-')} cannot be {value!r}", "Give a number.")


def _listed(names: Collection[str], conjunction: str = "and") -> str:
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _shown(value: object) -> str:
    if value is None or value == ():
        return ""
    if isinstance(value, str):
        return f"`{value}`"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, tuple) else f"{float(value):g}"  # type: ignore[arg-type]
