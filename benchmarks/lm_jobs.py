"""KenLM's programs, `lmplz`, `build_binary` and `query`, must be on the PATH."""

import re
import subprocess

from harness import THREADS, WORK, Job, Side, timed
from inputs import SAMPLE, SEEN, TOKENIZED, UNSEEN


def megabytes(path):
    return path.stat().st_size / 1e6


def train(corpus):
    import workings as wk

    return wk.NgramModel.train(corpus, order=5, tokenizer="whitespace", threads=THREADS)


def lmplz(corpus, arpa):
    subprocess.run(["lmplz", "-o", "5", "-S", "4G", "-T", WORK, "--text", corpus, "--arpa", arpa], check=True)


def our_training():
    train(SAMPLE)
    with timed():
        train(TOKENIZED).save(WORK / "all.wk")
    return {"file (MB)": megabytes(WORK / "all.wk")}


def kenlm_training():
    with timed():
        lmplz(TOKENIZED, WORK / "all.arpa")
        subprocess.run(["build_binary", WORK / "all.arpa", WORK / "all.probing"], check=True)
    if not (WORK / "all.trie").exists():
        subprocess.run(["build_binary", "-T", WORK, "trie", WORK / "all.arpa", WORK / "all.trie"], check=True)
    return {"file (MB)": megabytes(WORK / "all.probing"), "as a trie (MB)": megabytes(WORK / "all.trie")}


def prepare_scoring():
    train(SEEN).save(WORK / "seen.wk")
    if not (WORK / "seen.probing").exists():
        lmplz(SEEN, WORK / "seen.arpa")
        subprocess.run(["build_binary", WORK / "seen.arpa", WORK / "seen.probing"], check=True)
        (WORK / "seen.arpa").unlink()


def our_scoring(threads):
    import workings as wk

    model = wk.load(WORK / "seen.wk")
    model.score(SAMPLE)
    with timed():
        result = model.evaluate(UNSEEN, threads=threads)
    return {"perplexity": result.perplexity}


def kenlm_scoring():
    """The time of `query` on the text, less its time on no text, which is that of loading the model."""
    import time

    seconds = []
    for text in (b"", b"", UNSEEN.read_bytes()):
        start = time.perf_counter()
        done = subprocess.run(
            ["query", "-v", "summary", WORK / "seen.probing"], input=text, capture_output=True, check=True
        )
        seconds.append(time.perf_counter() - start)
    return {
        "inside": seconds[2] - seconds[1],
        "perplexity": float(re.search(rb"including OOVs:\s*(\S+)", done.stdout)[1]),
    }


JOBS = {
    "lm-train": Job(
        "From text to a saved 5-gram model",
        [Side("workings", our_training), Side("`lmplz` + `build_binary`", kenlm_training)],
        repeats=1,
    ),
    "lm-score": Job(
        "Score unseen text with a 5-gram model",
        [
            Side("workings, one thread", our_scoring, (1,)),
            Side("workings, two threads", our_scoring, (2,)),
            Side("KenLM `query`, probing", kenlm_scoring),
        ],
        setup=prepare_scoring,
    ),
}
