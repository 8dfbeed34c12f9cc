import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter

import numpy as np
import psutil
import pytest
from samples import prose

import workings as wk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("\n".join(prose(15_000, rare_words=50_000)), "utf-8")
    return path


@pytest.mark.parametrize(
    "command",
    [
        "lm train --order 5 --prune 0,0,1",
        "tokenizer train",
        "vectors train --dim 8 --epochs 1",
        "vectors train --dim 8 --epochs 1 --algorithm glove --subsample 0",
        "vectors train --algorithm ppmi --subsample 0",
    ],
)
def test_a_cap_changes_no_byte(run, corpus, tmp_path, monkeypatch, command):
    opened, usual = [], tempfile.TemporaryFile
    assert run(*command.split(), corpus, "-o", "free.wk").status == 0
    monkeypatch.setattr("tempfile.TemporaryFile", lambda **options: opened.append(options) or usual(**options))
    assert run(*command.split(), corpus, "-o", "capped.wk", "--memory", "1MB", "--temp-dir", "spill").status == 0
    assert len(opened) > 1 and not list((tmp_path / "spill").iterdir())
    assert (tmp_path / "capped.wk").read_bytes() == (tmp_path / "free.wk").read_bytes()


def test_spilled_word_counts_are_exact(corpus):
    words = corpus.read_text("utf-8").split()
    with wk.resources(memory="1MB"):
        statistics = wk.corpus_statistics(corpus, words=wk.Words("whitespace"))
    assert statistics.most_common(10**6) == Counter(words).most_common()
    assert all(types == len(set(words[:tokens])) for tokens, types in statistics.growth[::5])


def test_cooccurrences_are_exact_across_blocks(monkeypatch):
    monkeypatch.setattr("workings.vectors.algorithms.cooccurrence._PAIRS_PER_BLOCK", 500)
    monkeypatch.setattr("workings.vectors.algorithms.cooccurrence._CELLS_PER_JOB", 300)
    lines, options = prose(30), {"window": 3, "weighting": "flat", "subsample": 0, "min_count": 1}
    model = wk.Vectors.train(lines, algorithm="co-occurrence", tokenizer="whitespace", **options)
    expected = np.zeros((len(model), len(model)))
    for rows in ([model.words.index(word) for word in line.split()] for line in lines):
        for distance in (1, 2, 3):
            np.add.at(expected, (rows[:-distance], rows[distance:]), 1)
    np.testing.assert_array_equal([model[word] for word in model.words], expected + expected.T)


@pytest.mark.slow
def test_the_cap_holds_on_a_real_corpus(start, shared, tmp_path):
    """Without it, this takes over 1.2 GB."""
    start("lm", "train", shared / "data/text/en.test.txt.gz", "-o", "warm.wk", "--order", 5).wait()
    job = start("lm", "train", shared / "data/text/en.train.txt.gz", "-o", "lm.wk", "--order", 5, "--memory", "500MB")
    peak, process = 0, psutil.Process(job.pid)
    while job.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert job.returncode == 0 and 100e6 < peak < 575e6


@pytest.mark.parametrize(("options", "message"), [([], "lm.wk"), (["--memory", "1MB"], "--temp-dir")])
def test_a_full_disk_harms_nothing(start, corpus, tmp_path, options, message):
    import resource

    assert start("lm", "train", corpus, "-o", "lm.wk").wait() == 0
    before = (tmp_path / "lm.wk").read_bytes()
    job = start(
        *("lm", "train", corpus, "-o", "lm.wk", "--order", 3, "--temp-dir", ".", *options),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)),
    )
    complaint = job.communicate()[1]
    assert job.returncode == 2 and message in complaint and "Traceback" not in complaint
    assert list(tmp_path.iterdir()) == [tmp_path / "lm.wk"] and (tmp_path / "lm.wk").read_bytes() == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_temporary_file(start, models, wait_for, tmp_path, stop):
    options = ["--max-percentile", 50, "--temp-dir", "spill", "-o", "kept.txt"]
    job = start(
        *("lm", "filter", models / "lm.wk", *options),
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: list(tmp_path.glob("spill/*/*")))
    job.send_signal(stop)
    assert job.wait(60) == 130
    assert [path.name for path in tmp_path.rglob("*")] == ["spill"]


def test_killed_training_leaves_the_old_model_or_the_new(start, corpus, wait_for, tmp_path):
    target, rng, found = tmp_path / "out/lm.wk", random.Random(0), []
    wk.NgramModel.train(prose(5)).save(target)
    old, began = target.read_bytes(), time.monotonic()
    start("lm", "train", corpus, "-o", "new.wk", "--order", 8).wait()
    new, seconds = (tmp_path / "new.wk").read_bytes(), min(time.monotonic() - began, 3)
    for moment in range(8):
        target.write_bytes(old)
        files, job = set(target.parent.iterdir()), start("lm", "train", corpus, "-o", target, "--order", 8)
        if moment % 2:  # while it writes
            wait_for(lambda files=files, job=job: set(target.parent.iterdir()) != files or job.poll() is not None)
        time.sleep(rng.random() * (0.02 if moment % 2 else seconds))
        job.kill()
        job.wait()
        found.append(target.read_bytes())
    assert old in found and set(found) <= {old, new}
