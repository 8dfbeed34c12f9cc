"""Running the same functions on a Dask cluster.

Dask schedules the tasks, and repeats those of a worker that dies. For that, every task here can be computed again from
its arguments: nothing is scattered. Functions travel pickled, as all of Dask's tasks do; no file is ever unpickled.
"""

import pickle
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from operator import getitem
from typing import Any, TypeVar

from workings.core.errors import UsageError
from workings.core.memory import reuse_freed_memory
from workings.core.progress import collected, log, progress

Item = TypeVar("Item")
Note = TypeVar("Note")
Piece = TypeVar("Piece")
Result = TypeVar("Result")

# An address such as tcp://host:8786, or a `distributed.Client`.
Scheduler = Any

_SECONDS_TO_CONNECT = 10
_opening = threading.Lock()


@contextmanager
def connected(scheduler: Scheduler | None) -> Iterator["Cluster | None"]:
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UsageError("a cluster needs Dask", "Install it: pip install 'workings[cluster]'") from None
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, Client):
            try:
                client = stack.enter_context(Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False))
            except (OSError, ValueError, TypeError):
                cure = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
                address = scheduler if "://" in str(scheduler) else f"tcp://{scheduler}"  # as Dask reads it
                raise UsageError(f"no Dask scheduler answers at {address}", cure) from None
        try:
            yield Cluster(client)
        except KilledWorker:
            cure = "They have most likely run out of memory: give them more, or cut the input into smaller files."
            raise UsageError("several workers have died on the same task", cure) from None


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client, self._said = client, set[str]()
        if not client.nthreads():
            log.warning("Waiting for the cluster's first worker.")
            client.wait_for_workers(1)
        self.threads = max(sum(client.nthreads().values()), 1)
        try:
            versions = {client.run_on_scheduler(version, "workings"), *client.run(version, "workings").values()}
        except PackageNotFoundError:
            versions = set()
        if versions != {version("workings")}:
            cause = f"the scheduler or a worker lacks workings {version('workings')}"
            raise UsageError(cause, "Install the same release on all machines.")

    def map(self, task: str, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """For small results. Each worker unpacks the function once, with all that it holds."""
        futures = self._client.map(_call, items, packed=self._shared(function), pure=False)
        return list(self._results(task, futures, len(items)))

    def stream(
        self, task: str, function: Callable[[Item], Result], items: Iterable[Item], count: int
    ) -> Iterator[Result]:
        """For so many large items or results: only a few are under way at once."""
        packed = self._shared(function)
        return self._results(task, (self._submitted(_call, item, packed) for item in items), count)

    def regroup(
        self,
        task: str,
        partition: Callable[[Item], tuple[Note, Sequence[Piece]]],
        items: Sequence[Item],
        merge: Callable[[list[Piece]], Result],
        parts: int,
    ) -> tuple[list[Note], Iterator[Result]]:
        """`partition` cuts an item into a piece for each part, and `merge` gets a part's pieces in the items' order.

        The pieces go from worker to worker. Only a note on each item, and the merged parts, come to this machine.
        """
        client, merging = self._client, self._shared(merge)
        partitioned = client.map(_call, items, packed=self._shared(partition), pure=False)
        notes = client.map(_note, partitioned)
        pieces = deque(client.map(_piece, partitioned, part=part) for part in range(parts))
        del partitioned  # or the workers would keep each item whole, beside its pieces
        merged = (client.submit(_call, pieces.popleft(), merging, pure=False) for _ in range(parts))
        return list(self._results(task, notes, len(items))), self._results("Merging", merged, parts)

    def _shared(self, function: Callable[..., Any]) -> Any:
        return self._submitted(getitem, [pickle.dumps(function)], 0)

    def _submitted(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)

    def _results(self, task: str, futures: Iterable[Any], count: int) -> Iterator[Any]:
        """In order, with a few started ahead."""
        upcoming, pending = iter(futures), deque[Any]()
        with progress(task, count) as advance:
            for _ in range(count):
                while len(pending) < 2 * self.threads and (future := next(upcoming, None)) is not None:
                    pending.append(future)
                result, notices = pending.popleft().result()
                for notice in (notice for notice in notices if notice not in self._said):
                    self._said.add(notice)
                    log.warning("%s", notice)
                advance(1)
                yield result


def _call(item: Any, packed: bytes) -> tuple[Any, list[str]]:
    with _opening:
        function = _unpacked(packed)
    with collected() as notices:
        return function(item), notices


@lru_cache(maxsize=2)
def _unpacked(packed: bytes) -> Any:
    reuse_freed_memory()
    return pickle.loads(packed)


def _note(partitioned: Any) -> Any:
    (note, _), notices = partitioned
    return note, notices


def _piece(partitioned: Any, part: int) -> Any:
    (_, pieces), _ = partitioned
    return pieces[part]
