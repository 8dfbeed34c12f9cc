"""Running each side of a comparison in a process of its own, and tabulating the results."""

import gc
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

THREADS = 2
WORK = Path(os.environ.get("WORKINGS_BENCHMARK_FOLDER") or Path(__file__).parent / "work").resolve()


@dataclass(frozen=True)
class Side:
    """`function` takes the arguments, times its work with `timed`, and may return figures of quality."""

    name: str
    function: object
    arguments: tuple = ()
    python: str = sys.executable


@dataclass(frozen=True)
class Job:
    """The first side is ours."""

    title: str
    sides: list
    repeats: int = 5
    setup: object = None

    def report(self):
        return compare(self)


@dataclass(frozen=True)
class Study:
    """A job that lays out its own table."""

    report: object
    setup: object = None


_seconds = []


@contextmanager
def timed():
    gc.collect()  # or the setup's garbage could be charged to either side
    start = time.perf_counter()
    yield
    _seconds.append(time.perf_counter() - start)


def shared(path):
    return Path(os.environ["WORKINGS_SHARED"]) / path


def answer(function, arguments):
    """What a child process does."""
    if function.__name__.startswith("our"):
        sys.modules["awkward"] = None  # gigatoken brings this plug-in of Numba's, which would count as our memory
    figures = function(*arguments) or {}
    print(json.dumps({"inside": sum(_seconds), **figures}))


def measure(side):
    module, function = side.function.__module__, side.function.__name__
    script = f"import harness, {module}; harness.answer({module}.{function}, {side.arguments!r})"
    limits = dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS"), str(THREADS))
    start = time.perf_counter()
    with (WORK / "stderr.log").open("ab") as log:
        command, folder = [side.python, "-c", script], Path(__file__).parent
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, cwd=folder, env=os.environ | limits)
    output = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{side.name} failed; see {WORK / 'stderr.log'}")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return {"whole": time.perf_counter() - start, "peak": peak, **json.loads(output.splitlines()[-1])}


def medians_of(sides, repeats):
    """The sides take turns, so that a drifting machine treats them alike."""
    rounds = [[measure(side) for side in sides] for _ in range(repeats)]
    return [{key: statistics.median(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds, strict=True)]


def markdown(title, columns, rows):
    lines = [columns, ["---", *["--:"] * (len(columns) - 1)], *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def compare(job):
    medians, rows = medians_of(job.sides, job.repeats), []
    ours = medians[0]["inside"]
    for side, figures in zip(job.sides, medians, strict=True):
        inside, whole, peak = (figures.pop(key) for key in ("inside", "whole", "peak"))
        notes = "; ".join(
            f"{name} {value:,.0f}" if value >= 1000 else f"{name} {value:.4g}" for name, value in figures.items()
        )
        rows.append((side.name, f"{inside:.3g}", f"{inside / ours:.2f}", f"{whole:.3g}", f"{peak:,.0f}", notes))
    return markdown(job.title, ["", "Inside (s)", "Time ÷ ours", "Whole process (s)", "Peak (MB)", ""], rows)
