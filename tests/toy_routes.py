"""Slow, greedy and faulty work, as further calls of a real server. Work that has begun says so in a file."""

import itertools
import os
import time
from pathlib import Path

from workings.web.running import Run
from workings.web.solve_api import router


def begin(note):
    Path(note).with_suffix(".new").write_text(str(os.getpid()))
    Path(note).with_suffix(".new").replace(note)


def quick(note):
    begin(note)
    return os.getpid()


def endless(note):
    """Like a kernel, it cannot be interrupted. Nor does it let another thread run."""
    begin(note)
    return sum(itertools.repeat(0))


def gated(note):
    begin(note)
    while not Path(note).with_suffix(".go").exists():
        time.sleep(0.01)
    Path(note).with_suffix(".done").touch()
    return os.getpid()


def greedy(note):
    begin(note)
    hoard = []
    for _ in range(50):
        hoard.append(b"x" * 10_000_000)
        time.sleep(0.005)
    return len(hoard)


def faulty(note):
    return {}["a secret"]


def fatal(note):
    os._exit(1)


def compiling(note):
    from workings.core.progress import compilation_watchers

    [watcher] = compilation_watchers
    with watcher("a_slow_kernel"):
        time.sleep(1.5)
    return "compiled"


async def toy(name: str, note: str, run: Run):
    return await run(globals()[name], note)


def install():
    router.post("/toy/{name}")(toy)
