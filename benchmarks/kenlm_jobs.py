"""KenLM's own files, scored by both sides. `lmplz`, `build_binary` and `query` must be on the PATH."""

import re
import subprocess

from harness import WORK, Race, Side, once, timed
from inputs import SAMPLE, SEEN, UNSEEN
from lm_jobs import KENLM, lmplz

STRUCTURES = {"probing": ["probing"], "trie": ["trie"], "quantised trie": ["-q", "8", "-a", "22", "trie"]}


def binary(structure):
    return WORK / f"seen-{structure.replace(' ', '-')}.binary"


@once
def prepare_binaries():
    arpa = WORK / "binaries.arpa"
    lmplz(SEEN, arpa)
    for structure, options in STRUCTURES.items():
        subprocess.run(["build_binary", "-T", WORK, "-S", "2G", *options, arpa, binary(structure)], check=True)
    arpa.unlink()


def our_scoring(structure):
    """Opening is timed on both sides: `query` fetches the file's pages at its start, and we as they are needed."""
    import workings as wk

    wk.load(binary(structure)).evaluate(SAMPLE)
    with timed():
        result = wk.load(binary(structure)).evaluate(UNSEEN, threads=1)
    return {"Perplexity": result.perplexity}


def query_scoring(structure):
    with timed(), UNSEEN.open("rb") as text:
        done = subprocess.run(
            ["query", "-v", "summary", binary(structure)], stdin=text, capture_output=True, check=True
        )
    return {"Perplexity": float(re.search(rb"including OOVs:\s*(\S+)", done.stdout)[1])}


def race(structure):
    return Race(
        f"Open KenLM's {structure} file and score text",
        "a held-out tenth of the Wikipedia text",
        [
            Side("workings", our_scoring, (structure,), threads=1),
            Side("KenLM's `query`", query_scoring, (structure,), threads=1, packages=KENLM),
        ],
        repeats=5,
        setup=prepare_binaries,
    )


JOBS = {
    "kenlm-score": race("probing"),
    "kenlm-score-trie": race("trie"),
    "kenlm-score-quantized": race("quantised trie"),
}
