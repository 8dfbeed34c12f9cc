"""One worker process, as the server sees it. A kernel cannot be interrupted, but its process can be killed."""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, cast

import psutil

from workings.web.tasks import Task, unexpected

# From the seconds and the bytes that a task has taken. It raises to stop the task.
Check = Callable[[float, int], None]

_SECONDS_BETWEEN_LOOKS = 0.02
_PROGRAM = "from workings.web.worker_main import main; main()"


class Worker:
    """One thread uses it, and must outlive it. Any thread may `kill` it."""

    def __init__(self) -> None:
        self.is_alive = True
        self.seconds = 0.0  # of the latest task, without compiling
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Ctrl-C is for the server alone. Each system passes over the other's option.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._process = psutil.Process(self._child.pid)
        self._orders = cast(IO[bytes], self._child.stdin)
        self._messages: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def open(self, sources: Sequence[str], log_level: int) -> list[str]:
        """Open the models, and give their names."""
        pid, names = self._ask((list(sources), log_level), None)
        self._process = psutil.Process(pid)
        return list(names)

    def do(self, task: Task, check: Check | None = None) -> Any:
        """What the task returns. If `check` raises, or the process fails, the worker is dead."""
        return self._ask(task, check)

    def kill(self) -> None:
        self.is_alive = False
        with suppress(psutil.Error):
            self._process.kill()
        self._child.kill()
        self._child.wait()
        with suppress(OSError):
            self._orders.close()

    def _ask(self, order: object, check: Check | None) -> Any:
        if not self.is_alive:
            raise unexpected()
        content = pickle.dumps(order)
        self.seconds = 0.0
        try:
            memory_before = self.memory()
            pickle.dump(content, self._orders)
            self._orders.flush()
            subject, content = self._watch(check, memory_before)
        except OSError:
            self.kill()
            raise unexpected() from None
        except Exception:
            self.kill()
            raise
        if subject == "raised":
            raise pickle.loads(content)  # the pipe joins only the server and its own worker
        return pickle.loads(content)

    def _watch(self, check: Check | None, memory_before: int) -> tuple[str, bytes]:
        """Wait for the task's last message. What the worker spends on preparing is not the task's."""
        is_working, grown = False, 0
        looked_at, memory = time.monotonic(), memory_before
        while True:
            subject, content = self._next_message()
            if subject == "ended":
                raise unexpected()
            now, memory_now = time.monotonic(), self.memory()
            if is_working:
                self.seconds += now - looked_at
                grown += memory_now - memory
            looked_at, memory = now, memory_now
            if subject in ("returned", "raised"):
                return subject, content
            if subject:
                is_working = subject == "working"
            if check and is_working:
                check(self.seconds, grown)

    def _next_message(self) -> tuple[str, bytes]:
        try:
            return self._messages.get(timeout=_SECONDS_BETWEEN_LOOKS)
        except queue.Empty:
            return "", b""

    def memory(self) -> int:
        """Without the pages of mapped files, where the system tells them apart."""
        try:
            used = self._process.memory_info()
        except psutil.Error:
            raise unexpected() from None
        return int(getattr(used, "private", used.rss - getattr(used, "shared", 0)))

    def _listen(self) -> None:
        with cast(IO[bytes], self._child.stdout) as pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(pipe))
        self.is_alive = False
        self._messages.put(("ended", b""))
