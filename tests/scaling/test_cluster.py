"""With a real scheduler and real workers, each a process of its own on the loopback address."""

import gzip
import json
import subprocess
import sys
import textwrap

import pytest
from distributed import Client
from samples import prose

import workings as wk


class Processes:
    def __init__(self, folder, wait_for):
        self._folder, self.workers, card = folder, [], folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def fill(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(2 - len(self.workers)):
            self.workers.append(self._start("worker", self.address, "--nthreads", "1", "--no-nanny"))
        self.client.wait_for_workers(2, timeout=120)
        return self

    def _start(self, *arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
        return subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def processes(tmp_path_factory, wait_for):
    processes = Processes(tmp_path_factory.mktemp("dask"), wait_for)
    yield processes
    processes.client.close()
    for process in (*processes.workers, processes.scheduler):
        process.kill()
        process.wait()


@pytest.fixture
def cluster(processes):
    return processes.fill()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Enough files that a job is still running when it is interrupted."""
    folder = tmp_path_factory.mktemp("large")
    for number in range(60):
        lines = (json.dumps({"id": [number, n], "text": text}) for n, text in enumerate(prose(400, seed=number)))
        (folder / f"{number:02}.jsonl").write_text("\n".join(lines))
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "lm train --order 4",
        "lm train --order 1",
        "lm train --min-count 3 --prune 1 --stop-words english --lowercase",
        "lm train --tokenizer {models}/tokenizer.wk",
        "corpus index",
        "corpus index --tokenizer {models}/tokenizer.wk",
        "tokenizer train --vocab-size 500",
        "tokenizer train --vocab-size 500 --algorithm unigram",
    ],
)
def test_models_have_the_same_bytes(run, cluster, crawl, models, tmp_path, command):
    words = [word.format(models=models) for word in command.split()]
    assert run(*words, crawl, "-o", "here.wk").status == 0
    assert run(*words, crawl, "-o", "there.wk", "--scheduler", cluster.address).status == 0
    assert (tmp_path / "there.wk").read_bytes() == (tmp_path / "here.wk").read_bytes()


@pytest.mark.parametrize("family", [wk.NgramModel, wk.Index])
@pytest.mark.parametrize(("english_lines", "language"), [(1, "tr"), (200, None)])
def test_all_files_together_show_the_language(cluster, tmp_path, family, english_lines, language):
    (tmp_path / "a.txt").write_text("IŞIK ılık bir ışık\n" * 20, "utf-8")
    (tmp_path / "b.txt").write_text("It is lit\n" * english_lines)
    for name, where in (("here.wk", None), ("there.wk", cluster.client)):
        model = family.train(tmp_path / "*.txt", lowercase=True, scheduler=where)
        assert model.card.settings.get("language") == language
        model.save(tmp_path / name)
    assert (tmp_path / "there.wk").read_bytes() == (tmp_path / "here.wk").read_bytes()


def test_statistics_are_the_same_through_a_client(cluster, crawl):
    words = wk.Words(lowercase=True, stop_words=["the"])
    here, there = (wk.corpus_statistics(crawl, words=words, scheduler=where) for where in (None, cluster.client))
    assert there.summary() == here.summary()
    assert (there.to_records(), there.growth.tolist()) == (here.to_records(), here.growth.tolist())


def test_workers_read_urls_themselves(cluster, crawl, models, contents, tmp_path):
    wk.run_shards("score", models / "lm.wk", crawl, tmp_path / "here")
    wk.run_shards("score", models / "lm.wk", crawl.as_uri(), tmp_path / "there", scheduler=cluster.client)
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_a_short_file_is_unwrapped_like_the_one_before_it(run, cluster, tmp_path):
    (tmp_path / "a.txt").write_text("\n\n".join(textwrap.fill(text, 72) for text in prose(50)), "utf-8")
    (tmp_path / "b.txt").write_text(textwrap.fill("The cat barks and the dog grazes " * 3, 72), "utf-8")
    outcome = run("lm", "train", "a.txt", "b.txt", "-o", "there.wk", "--scheduler", cluster.address)
    assert outcome.err.count("hard-wrapped") == 1
    assert wk.load(tmp_path / "there.wk").card == wk.NgramModel.train(wk.Corpus("a.txt", "b.txt")).card


@pytest.mark.parametrize(
    "command",
    [
        "tokenizer encode",
        "lm score",
        "lm filter --max-percentile 50",
        "classifier predict",
        "classifier filter --label food --min 0.5",
        "speller correct",
        "tagger predict",
        "entities predict",
        "parser predict",
        "grammar predict",
    ],
)
def test_shards_have_the_same_bytes(run, cluster, crawl, models, contents, tmp_path, command):
    family, verb, *options = command.split()
    words = [family, verb, models / f"{family}.wk", crawl / "a/[345].*", *options]
    assert run(*words, "-o", "here/").status == 0
    assert run(*words, "-o", "there/", "--scheduler", cluster.address).status == 0
    assert contents(tmp_path / "there") == contents(tmp_path / "here") != {}


def test_a_workers_error_names_the_file_and_line(run, cluster, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"text": "a"}\n{"text": \n'))
    command = ["corpus", "stats", "a.jsonl.gz", "--scheduler", cluster.address]
    assert run(*command).status == 2 and "a.jsonl.gz, line 2" in run(*command).err
    assert "Skipped" in run(*command, "--on-error", "skip").err


def test_training_survives_a_killed_worker(run, start, cluster, large, wait_for, tmp_path):
    run("lm", "train", large, "-o", "here.wk")
    job = start("lm", "train", large, "-o", "there.wk", "--scheduler", cluster.address)
    wait_for(lambda: any("piece" in key for keys in cluster.client.has_what().values() for key in keys))
    cluster.workers[0].kill()
    assert job.poll() is None
    assert job.wait(300) == 0
    assert (tmp_path / "there.wk").read_bytes() == (tmp_path / "here.wk").read_bytes()


@pytest.mark.parametrize("victim", ["worker", "client"])
def test_no_document_is_lost_or_doubled(run, start, cluster, large, models, contents, wait_for, tmp_path, victim):
    command = ["lm", "filter", models / "lm.wk", large, "--by", "perplexity", "--max", 60, "--json"]
    expected = json.loads(run(*command, "-o", "here/").out)
    command += ["-o", "there/", "--scheduler", cluster.address]
    job = start(*command)
    wait_for(lambda: len(list((tmp_path / "there").glob("*.jsonl"))) > 5)
    (job if victim == "client" else cluster.workers[0]).kill()
    assert len(list((tmp_path / "there").glob("*.jsonl"))) < 60
    result = json.loads((start(*command) if victim == "client" else job).communicate(timeout=300)[0])
    assert (result["kept"], result["rejected"]) == (expected["kept"], expected["rejected"])
    assert victim == "worker" or 0 < result["skipped"] < 60
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_a_missing_scheduler_is_reported(run, crawl, monkeypatch):
    monkeypatch.setattr("workings.core.cluster._SECONDS_TO_CONNECT", 0.2)
    assert "no Dask scheduler answers" in run("corpus", "stats", crawl, "--scheduler", "tcp://127.0.0.1:1").err
