"""On a first build, a second process compiles the kernels of the later steps while this one is at the earlier steps.

The compiler holds the GIL, so a thread would not do. The two processes share nothing but the cache, and the build never
waits for the other: whatever is not in the cache in time, it compiles itself.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self

from workings.core.cache import cache_folder
from workings.core.memory import has_room
from workings.core.progress import compilation_watchers

_PROGRAM = "from workings.pipeline.warm_up import main; main()"
_BYTES_OF_A_COMPILER = 300_000_000
_one_at_a_time = threading.Lock()


class CompilingAhead:
    """Within a `with` block, the first compilation starts a warm-up for these kinds. Leaving the block ends it.

    A block that begins while another is open does nothing.
    """

    def __init__(self, kinds: Sequence[str], threads: int) -> None:
        self._kinds = kinds
        self._is_outermost = False
        self._is_due = bool(kinds) and threads > 1 and not getattr(sys, "frozen", False)
        self.process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self._is_outermost = _one_at_a_time.acquire(blocking=False)
        if self._is_outermost:
            compilation_watchers.append(self._compiling)
        return self

    def __exit__(self, *_: object) -> None:
        self._is_due = False
        if self._is_outermost:
            compilation_watchers.remove(self._compiling)
            _one_at_a_time.release()
        if self.process:
            self.process.kill()
            self.process.communicate()

    @contextmanager
    def _compiling(self, _kernel_name: str) -> Iterator[None]:
        if self._is_due:
            self._is_due = False
            with suppress(OSError):
                self._start()
        yield

    def _start(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)
        if sys.executable and os.access(cache_folder(), os.W_OK) and has_room(_BYTES_OF_A_COMPILER):
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, *self._kinds],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
