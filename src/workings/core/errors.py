"""Errors that a user can act on: each names a cause and a cure."""

from collections.abc import Collection
from difflib import get_close_matches

from workings.core.urls import public_url, without_secrets


class WorkingsError(ValueError):
    """The base of every error that is the input's fault and not the program's. None shows a URL's secrets.

    Parameters
    ----------
    cause
        What is wrong. It is kept as an attribute.
    cure
        What to do about it. It is kept likewise.
    """

    def __init__(self, cause: str, cure: str = "") -> None:
        self.cause, self.cure = without_secrets(cause), without_secrets(cure)
        super().__init__(self.cause, self.cure)

    def __str__(self) -> str:
        return f"{self.cause}.\n{self.cure}".rstrip()


class UsageError(WorkingsError):
    """A setting or a question that cannot be served. It has a `cause` and a `cure`."""


class ArgumentError(UsageError, TypeError):
    """A keyword that a function does not take, or an argument of a type that it does not."""


class UnknownWordError(UsageError, KeyError):
    """A word that a model does not have. Code that treats the model as a mapping catches it too."""


class NothingToLearnError(UsageError):
    """A corpus that holds text, but none that this model can use."""


class FormatError(WorkingsError):
    """A file that is not what it should be. Each parameter is kept as an attribute.

    Parameters
    ----------
    source
        The file's name.
    cause, cure
        What is wrong, and what to do about it.
    line
        Where, counted from 1, if that is known.
    """

    def __init__(self, source: object, cause: str, cure: str, line: int | None = None) -> None:
        super().__init__(cause, cure)
        self.source, self.line = public_url(str(source)), line
        self.args = (self.source, self.cause, self.cure, line)

    def __str__(self) -> str:
        return f"{self.source}{'' if self.line is None else f', line {self.line}'}: {super().__str__()}"


class FalseWorkingError(ArithmeticError):
    """A step of a working that does not hold, or a result that its steps do not give. `Working.check` raises it."""


def require_choice(setting: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        close = get_close_matches(str(value), choices, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise UsageError(f"there is no {setting} called {value!r}", f"{hint}Choose from: {', '.join(choices)}.")


def require_range(low: float, high: float = float("inf"), /, **settings: float | None) -> None:
    """Refuse any of the settings that is given and lies outside [low, high]. NaN always does."""
    for name, value in settings.items():
        if value is not None and not low <= value <= high:
            allowed = f"at least {low:,}" if high == float("inf") else f"from {low:,} to {high:,}"
            raise UsageError(f"{name.replace('_', '-')} cannot be {value}", f"Give a number {allowed}.")
