"""The program that a worker runs: it opens the models, and does each task that comes on its standard input."""

import ctypes
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import IO, Any, Literal

from workings.core.errors import WorkingsError
from workings.core.progress import compilation_watchers, log
from workings.explain.exhibit import Exhibit
from workings.web.exhibits import open_exhibits
from workings.web.tasks import Task, out_of_memory, unexpected

# A task's clock runs from each "working" to the next "preparing". Its last message is "returned" or "raised".
Subject = Literal["working", "preparing", "returned", "raised"]
_PR_SET_PDEATHSIG = 1


class _Server:
    """The pipes to the server. Nothing that a library prints or reads can get into them."""

    def __init__(self) -> None:
        self.orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._sending = threading.Lock()
        incoming = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        threading.Thread(target=self._listen, args=(incoming,), daemon=True).start()

    def send(self, subject: Subject, content: bytes = b"") -> None:
        try:
            with self._sending:
                pickle.dump((subject, content), self._outgoing)
                self._outgoing.flush()
        except OSError:
            os._exit(0)

    def _listen(self, incoming: IO[bytes]) -> None:
        """The pipe closes when the server ends, in whatever way. The worker then ends too, even within a kernel."""
        try:
            while True:
                self.orders.put(pickle.load(incoming))
        finally:
            os._exit(0)


def main() -> None:
    if sys.platform == "linux":  # this also ends work that never lets another thread run
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    server = _Server()
    sources, log_level = pickle.loads(server.orders.get())
    exhibits: dict[str, Exhibit] = {}
    log.setLevel(log_level)
    server.send(*_outcome(partial(_open, sources, exhibits)))
    log.setLevel("ERROR")  # notices about a visitor's text are not the server's
    compilation_watchers.append(partial(_report_compiling, server))
    while True:
        server.send(*_outcome(partial(_do, server.orders.get(), exhibits, server)))


def _open(sources: list[str], exhibits: dict[str, Exhibit]) -> tuple[int, list[str]]:
    """It tells its own id: on Windows, the process that the server started may be only a launcher."""
    try:
        exhibits.update(open_exhibits(sources))
    except OSError as error:
        cause = f"{error.filename or 'a model'}: {error.strerror or error}"
        raise WorkingsError(cause, "Check the models' paths.") from None
    return os.getpid(), list(exhibits)


def _do(order: bytes, exhibits: Mapping[str, Exhibit], server: _Server) -> Any:
    task: Task = pickle.loads(order)  # this may import modules, which is not the task's time
    server.send("working")
    return task.do(exhibits)


def _outcome(work: Callable[[], Any]) -> tuple[Subject, bytes]:
    try:
        return "returned", pickle.dumps(work())
    except WorkingsError as error:
        return "raised", pickle.dumps(error)
    except MemoryError:
        return "raised", pickle.dumps(out_of_memory())
    except Exception:
        traceback.print_exc()
        return "raised", pickle.dumps(unexpected())


@contextmanager
def _report_compiling(server: _Server, _kernel_name: str) -> Iterator[None]:
    """Compiling is not the task's time."""
    server.send("preparing")
    try:
        yield
    finally:
        server.send("working")


def warm_model(exhibit: Exhibit) -> None:
    """Load the model's kernels, and whatever it builds on first use."""
    with suppress(WorkingsError):
        exhibit.explain(exhibit.first_text())


def warm_routes(modules: Sequence[str]) -> None:
    """Import the functions that tasks will name."""
    for module in modules:
        import_module(module)
