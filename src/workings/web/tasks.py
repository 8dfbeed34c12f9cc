"""A request's work, as data that can be sent to another process, and the ways in which it can end."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from workings.core.errors import require_range
from workings.core.sizes import format_size
from workings.explain.exhibit import Exhibit


@dataclass(frozen=True)
class Task:
    """A call of a top-level function. Before its arguments comes the exhibit of `model`, or all of the exhibits."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    model: str | None = None
    takes_all_models: bool = False

    @property
    def sort(self) -> tuple[object, str | None]:
        """Tasks of one sort are expected to take about as long as each other."""
        return self.function, self.model

    def do(self, exhibits: Mapping[str, Exhibit]) -> Any:
        if self.model is not None:
            return self.function(exhibits[self.model], *self.arguments)
        if self.takes_all_models:
            return self.function(exhibits, *self.arguments)
        return self.function(*self.arguments)


class UnfinishedError(Exception):
    """Work that gave no answer. It has one sentence for the page, and an HTTP status."""

    def __init__(self, sentence: str, status: int) -> None:
        super().__init__(sentence, status)
        self.sentence, self.status = sentence, status


def unexpected() -> UnfinishedError:
    return UnfinishedError("Something went wrong on the server, so this could not be worked out.", 500)


def abandoned() -> UnfinishedError:
    return UnfinishedError("Nobody is waiting for this any more.", 499)


def out_of_memory() -> UnfinishedError:
    return UnfinishedError("This needs more memory than the server allows, so try something smaller.", 422)


@dataclass(frozen=True)
class Limits:
    """For one request. `memory` is in bytes, beyond what the open models take."""

    seconds: float
    memory: int
    grace: float = 2.0  # work that nobody waits for may take this long: a new worker would cost more

    def __post_init__(self) -> None:
        require_range(0.1, time_limit=self.seconds)

    def enforce(self, seconds: float, memory: int, is_wanted: bool) -> None:
        """Raise if work that has taken this much must stop."""
        if memory > self.memory:
            raise UnfinishedError(
                f"This needs over {format_size(self.memory)} of memory, so try something smaller.", 422
            )
        if seconds > self.seconds:
            unit = "second" if self.seconds == 1 else "seconds"
            raise UnfinishedError(
                f"This takes over {self.seconds:g} {unit} to work out, so try something smaller.", 422
            )
        if seconds > self.grace and not is_wanted:
            raise abandoned()
