"""Work over a corpus is a function of one chunk, run on a pool, whose results come back in input order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Generic, Self, TypeVar

from workings.core.errors import require_range
from workings.core.kernel import is_uncompiled

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 256


def thread_count(threads: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    require_range(1, MAX_THREADS, threads=threads)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return threads or min(cores or 1, MAX_THREADS)


class Workers:
    """An executor for the length of a `with` block. Leaving it on an error or Ctrl-C waits for nothing."""

    def __init__(self, threads: int | None = None) -> None:
        self.count = thread_count(threads)
        self._executor: Executor = ThreadPoolExecutor(self.count, "workings", is_uncompiled.set, (is_uncompiled.get(),))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self._executor.shutdown(wait=error_type is None, cancel_futures=True)

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], at_once: Callable[[Item], bool] | None = None
    ) -> Iterator[Result]:
        """Like `map`, reading only a few items ahead. One that is wanted `at_once` is answered before reading on."""
        pending: deque[Future[Result]] = deque()
        for item in items:
            if self.count == 1 or (at_once and at_once(item)):
                while pending:
                    yield pending.popleft().result()
                yield function(item)
                continue
            pending.append(self._executor.submit(function, item))
            if len(pending) > 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def start(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Run something beside the other work."""
        return self._executor.submit(function, *arguments)

    def run(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self.map(function, items))


class ObjectPool(Generic[Item]):
    """Gives each running thread an object of its own, such as a hash table, and keeps it for the next."""

    def __init__(self, make: Callable[[], Item]) -> None:
        self._make, self._held = make, threading.local()
        self.idle: list[Item] = []

    def __enter__(self) -> Item:
        try:
            self._held.item = self.idle.pop()
        except IndexError:
            self._held.item = self._make()
        return self._held.item

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:  # an interrupted job may have left it half updated
            self.idle.append(self._held.item)
        del self._held.item
