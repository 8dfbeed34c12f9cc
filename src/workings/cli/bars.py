"""Progress on a terminal: a bar for each open task, and one for the kernel that is being compiled."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING

from workings.core.progress import Advance, compilation_watchers, display

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_SECONDS_BETWEEN_UPDATES = 0.05


@contextmanager
def bars_on(console: "Console") -> Iterator[None]:
    """Show the tasks of this block."""
    bars = _Bars(console)
    token = display.set(bars.task)
    compilation_watchers.append(bars.compilation)
    try:
        yield
    finally:
        compilation_watchers.remove(bars.compilation)
        display.reset(token)
        bars.clear()


class _Bars:
    """Threads open and close tasks in any order, so all share one display, which is up while any is open."""

    def __init__(self, console: "Console") -> None:
        self._console = console
        self._shown: Progress | None = None
        self._lock = threading.RLock()
        self._kernel_numbers = count(1)

    def compilation(self, kernel_name: str) -> AbstractContextManager[Advance]:
        return self.task(f"Compiling kernel {next(self._kernel_numbers)}, {kernel_name.strip('_')}", None)

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Advance]:
        with self._lock:
            shown = self._shown = self._shown or self._new_display()
            bar = shown.add_task(description, total=total)
        unshown, shown_at = 0.0, 0.0

        def advance(amount: float) -> None:
            nonlocal unshown, shown_at
            unshown += amount
            if monotonic() > shown_at + _SECONDS_BETWEEN_UPDATES:
                shown.advance(bar, unshown)
                unshown, shown_at = 0, monotonic()

        try:
            yield advance
        finally:
            with self._lock:
                if len(shown.tasks) == 1:
                    self.clear()
                else:
                    shown.remove_task(bar)

    def clear(self) -> None:
        with self._lock:
            if self._shown:
                self._shown.stop()
            self._shown = None

    def _new_display(self) -> "Progress":
        from rich import progress

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
        )
        shown = progress.Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        shown.start()
        return shown
