"""Notices and progress. The library only reports them; the command line decides how they look."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from workings.core.urls import without_secrets

log = logging.getLogger("workings")

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]


@contextmanager
def _unseen(task: str, total: float | None) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Display] = ContextVar("display", default=_unseen)
# Each is entered with a kernel's name while that kernel compiles, on whichever thread needs it.
compilation_watchers: list[Callable[[str], AbstractContextManager[object]]] = []

_is_muted = ContextVar("muted", default=False)
_collection: ContextVar[list[str] | None] = ContextVar("collection", default=None)


def _hide_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = without_secrets(record.getMessage()), ()
    return True


def _is_shown(record: logging.LogRecord) -> bool:
    if getattr(record, "routine", False):
        return True
    if (notices := _collection.get()) is not None and not _is_muted.get():
        notices += [record.getMessage()] * (record.levelno >= logging.WARNING)
    return notices is None and not _is_muted.get()


log.addFilter(_hide_secrets)
log.addFilter(_is_shown)


@contextmanager
def collected() -> Iterator[list[str]]:
    """The warnings of this block go into a list, for another process to show."""
    token = _collection.set(notices := list[str]())
    try:
        yield notices
    finally:
        _collection.reset(token)


@contextmanager
def muted() -> Iterator[None]:
    """For a caller whose user would make nothing of the notices about its means."""
    token = _is_muted.set(True)
    try:
        yield
    finally:
        _is_muted.reset(token)


@contextmanager
def unshown() -> Iterator[None]:
    """For the tasks within a task."""
    token = display.set(_unseen)
    try:
        yield
    finally:
        display.reset(token)


def progress(task: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a task, and get the function to call with each amount of it that is done."""
    return display.get()(task, total)
