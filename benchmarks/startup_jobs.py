"""How long a whole command takes when it has next to nothing to do. The models are those that the other jobs leave."""

import statistics
import subprocess
import sys
import time

from harness import WORK, Study, markdown

# gigatoken brings this plug-in of Numba's, which would count as our time.
PROGRAM = "import sys; sys.modules['awkward'] = None; import workings.cli; workings.cli.main()"
KINDS = ("viterbi", "edit-distance", "best-tree", "ngram")
COMMANDS = [
    "--help",
    *(f"solve {kind}.toml" for kind in KINDS),
    "tokenizer train line.txt -o line.wk",
    "lm train line.txt -o line.wk",
    "vectors train line.txt -o line.wk",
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


def report():
    (WORK / "line.txt").write_text("The cat sat on teh mat.\n")
    for kind in KINDS:
        seconds(f"solve --example {kind} -o {kind}.toml")
    rows = []
    for command in COMMANDS:
        if all((WORK / word).exists() for word in command.split()[2:3] if word.endswith(".wk")):
            times = [seconds(command) for _ in range(4)]  # the first may compile
            rows.append((f"`{command}`", f"{statistics.median(times[1:]):.2f}"))
    return markdown("Start-up", ["", "Whole process (s)"], rows)


JOBS = {"start-up": Study(report)}
