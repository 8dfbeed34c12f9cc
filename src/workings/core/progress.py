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


_is_muted = ContextVar("muted", default=False)
log.addFilter(lambda record: not _is_muted.get() or getattr(record, "routine", False))


@contextmanager
def muted() -> Iterator[None]:
    """For a caller whose user would make nothing of the notices about its means."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)


def progress(task: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a task, and get the function to call with each amount of it that is done."""
    return display.get()(task, total)
