"""What a job is, and how each side of a comparison is timed in a process of its own."""

import gc
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from importlib.metadata import version
from pathlib import Path

# In a side's process, this is that side's number.
THREADS = int(os.environ.get("WORKINGS_BENCHMARK_THREADS", "2"))
THREAD_LIMITS = ("WORKINGS_BENCHMARK_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
WORK = Path(os.environ.get("WORKINGS_BENCHMARK_FOLDER") or Path(__file__).parent / "work").resolve()


@dataclass(frozen=True)
class Side:
    """`function` takes the arguments, times its work with `timed`, and may return figures of quality.

    A peer names its `packages`, whose versions are recorded. `source` is another tree of ours to import from.
    """

    name: str
    function: Callable
    arguments: tuple = ()
    threads: int = THREADS
    packages: tuple = ()
    python: str = sys.executable
    source: Path | None = None

    @property
    def is_ours(self):
        return not self.packages


def on_one_and_two_threads(function, *arguments):
    """Our sides against a peer that has only one thread."""
    return [Side("workings", function, arguments, threads) for threads in (1, 2)]


@dataclass(frozen=True)
class Race:
    """A job that times sides against each other. Ours come first."""

    title: str
    data: str
    sides: list
    repeats: int = 1
    setup: Callable | None = None


@dataclass(frozen=True)
class Study:
    """A job whose function returns a `table` of its own."""

    title: str
    data: str
    function: Callable
    setup: Callable | None = None
    packages: tuple = ()


def table(columns, rows):
    return {"columns": list(columns), "rows": [[str(cell) for cell in row] for row in rows]}


def once(setup):
    """Skip a setup that has run to its end in this folder before."""

    @wraps(setup)
    def unless_done():
        stamp = WORK / "prepared" / f"{setup.__module__}.{setup.__name__}"
        if not stamp.exists():
            stamp.parent.mkdir(parents=True, exist_ok=True)
            setup()
            stamp.touch()

    return unless_done


_seconds = []


@contextmanager
def timed():
    gc.collect()  # or the setup's garbage could be charged to either side
    start = time.perf_counter()
    yield
    _seconds.append(time.perf_counter() - start)


def shared(path):
    return Path(os.environ["WORKINGS_SHARED"]) / path


def versions_of(packages):
    return {package: version(package) for package in packages}


def answer(function, arguments, packages):
    """What a side's process does. A function that has to time itself returns `seconds` among its figures."""
    if sys.platform == "linux":  # which holds a tool to its number even if it has no setting for threads
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    figures = function(*arguments) or {}
    seconds = figures.pop("seconds", sum(_seconds))
    print(json.dumps({"seconds": seconds, "figures": figures, "versions": versions_of(packages)}))


def measure(side):
    module = side.function.__module__
    call = f"harness.answer({module}.{side.function.__name__}, {side.arguments!r}, {side.packages!r})"
    command = [side.python, "-c", f"import harness, {module}; {call}"]
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, str(side.threads))
    if side.source:
        environment["PYTHONPATH"] = str(side.source)
    start = time.perf_counter()
    with (WORK / "stderr.log").open("ab") as log:
        child = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, cwd=Path(__file__).parent, env=environment
        )
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{side.name} failed; see {WORK / 'stderr.log'}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    outside = {"process_seconds": time.perf_counter() - start, "peak_mb": peak_bytes / 1e6}
    return outside | json.loads(output.splitlines()[-1])


def last_compilation():
    from platformdirs import user_cache_dir

    kernels = Path(os.environ.get("WORKINGS_CACHE") or user_cache_dir("workings")) / "kernels"
    return kernels.stat().st_mtime_ns if kernels.exists() else None


def measure_compiled(side):
    """A run of ours that had to compile a kernel is made again, as its time and memory would be the compiler's."""
    before = last_compilation()
    run = measure(side)
    return measure(side) if side.is_ours and last_compilation() != before else run


def medians(runs, keys):
    return {key: statistics.median(run[key] for run in runs) for key in keys}


def summary(side, runs):
    return {
        "name": side.name,
        "ours": side.is_ours,
        "threads": side.threads,
        "versions": runs[0]["versions"],
        **medians(runs, ("seconds", "process_seconds", "peak_mb")),
        "figures": medians([run["figures"] for run in runs], runs[0]["figures"]),
    }


def race(sides, repeats):
    """The sides take turns, so that a drifting machine treats them alike."""
    rounds = [[measure_compiled(side) for side in sides] for _ in range(repeats)]
    return [summary(side, runs) for side, runs in zip(sides, zip(*rounds, strict=True), strict=True)]
