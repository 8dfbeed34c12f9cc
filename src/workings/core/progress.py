"""Notices and progress. The library only reports them; the command line decides how they look."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

log = logging.getLogger("workings")

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


@contextmanager
def _unseen(task: str, total: float | None) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Display] = ContextVar("display", default=_unseen)


def progress(task: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a task, and get the function to call with each amount of it that is done."""
    return display.get()(task, total)
