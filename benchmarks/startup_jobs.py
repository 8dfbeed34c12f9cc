"""How long a whole command takes when it has next to nothing to do, and when nothing is compiled yet."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import classifier_jobs
import grammar_jobs
import lm_jobs
import speller_jobs
import treebank_jobs
import vector_jobs
from harness import THREADS, WORK, Study, once, table

import workings

# gigatoken brings this plug-in of Numba's, which would count as our time when we compile.
PROGRAM = "import sys; sys.modules['awkward'] = None; import workings.cli; workings.cli.main()"
KINDS = ("viterbi", "edit-distance", "best-tree", "ngram")
COMMANDS = [
    "--help",
    *(f"solve {kind}.toml" for kind in KINDS),
    "tokenizer train line.txt -o line-tokenizer.wk",
    "lm train line.txt -o line-lm.wk",
    "vectors train line.txt -o line-vectors.wk",
    "lm score all.wk line.txt",
    "lm filter filter.wk line.txt",
    "vectors neighbors default.wk cat",
    "classifier predict news.wk line.txt",
    "speller correct speller.wk line.txt",
    "parser predict parser.wk line.txt",
    "grammar predict grammar.wk line.txt",
]


def seconds(command, **variables):
    arguments = [sys.executable, "-c", PROGRAM, *command.split()]
    start = time.perf_counter()
    subprocess.run(arguments, cwd=WORK, env=os.environ | variables, capture_output=True, check=True)
    return time.perf_counter() - start


@once
def prepare_files():
    lm_jobs.prepare_model()
    lm_jobs.prepare_filtering()
    vector_jobs.prepare_default()
    classifier_jobs.prepare_our_model()
    speller_jobs.prepare()
    treebank_jobs.prepare_our_parser()
    grammar_jobs.prepare_default_grammar()
    (WORK / "line.txt").write_text("The cat sat on teh mat.\n")
    for kind in KINDS:
        seconds(f"solve --example {kind} -o {kind}.toml")


def prepare():
    prepare_files()
    for command in COMMANDS:
        seconds(command)  # the first run may compile


def report():
    rows = [(f"`{command}`", f"{statistics.median(seconds(command) for _ in range(3)):.2f}") for command in COMMANDS]
    return table(["", "Whole process (s)"], rows)


def prepare_first_run():
    from workings.teaching import catalog
    from workings.teaching.problems.examples import example

    compileall.compile_dir(workings.__path__[0], quiet=1)  # as installing does
    (WORK / "examples").mkdir(exist_ok=True)
    for kind in catalog.KINDS:
        (WORK / "examples" / f"{kind}.toml").write_text(example(kind), "utf-8")


def first_seconds(command):
    with TemporaryDirectory() as cache:
        return seconds(command, WORKINGS_CACHE=cache)


def report_first_run():
    solving = {path.stem: first_seconds(f"solve examples/{path.name}") for path in WORK.glob("examples/*.toml")}
    slowest = max(solving, key=solving.get)
    rows = [
        (f"`solve`, the median of the examples of all {len(solving)} kinds", statistics.median(solving.values())),
        (f"`solve`, the slowest of them (`{slowest}`)", solving[slowest]),
        ("`practice ngram`", first_seconds("practice ngram --json")),
    ]
    with TemporaryDirectory() as cache:
        demo = f"demo -o first-demo --force --threads {THREADS}"
        rows.append(("`demo`", seconds(demo, WORKINGS_CACHE=cache)))
        rows.append(("`demo` again, with the cache that it filled", seconds(demo, WORKINGS_CACHE=cache)))
    return table(["", "Whole process (s)"], [(name, f"{taken:.2f}") for name, taken in rows])


JOBS = {
    "start-up": Study(
        "Run a command that has next to nothing to do", "one line, and the models of the other jobs", report, prepare
    ),
    "first-run": Study(
        "Run a command with an empty cache", "the examples, and the demo's text", report_first_run, prepare_first_run
    ),
}
