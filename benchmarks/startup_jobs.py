"""How long a whole command takes when it has next to nothing to do."""

import statistics
import subprocess
import sys
import time

import classifier_jobs
import grammar_jobs
import lm_jobs
import speller_jobs
import treebank_jobs
import vector_jobs
from harness import WORK, Study, once, table

# gigatoken brings this plug-in of Numba's, which would count as our time.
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


def seconds(command):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", PROGRAM, *command.split()], cwd=WORK, capture_output=True, check=True)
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


JOBS = {
    "start-up": Study(
        "Run a command that has next to nothing to do", "one line, and the models of the other jobs", report, prepare
    )
}
