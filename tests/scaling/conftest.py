import gzip
import json
import subprocess
import sys
import time

import pytest
from samples import labelled, names, prose, trees

import workings as wk


@pytest.fixture(scope="session")
def crawl(tmp_path_factory):
    """Twelve files of JSON Lines in two folders, one of them empty. Each document has an id."""
    folder = tmp_path_factory.mktemp("crawl")
    for number in range(12):
        texts = prose(60 * (number != 4), seed=number, rare_words=3000)
        lines = "".join(json.dumps({"id": f"{number}-{n}", "text": text}) + "\n" for n, text in enumerate(texts))
        (folder / "ab"[number // 6]).mkdir(exist_ok=True)
        (folder / "ab"[number // 6] / f"{number % 6}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    return folder


@pytest.fixture(scope="session")
def models(tmp_path_factory, small_treebank):
    folder = tmp_path_factory.mktemp("models")
    for model in (
        wk.Tokenizer.train(prose(), vocab_size=400),
        wk.NgramModel.train(prose()),
        wk.Classifier.train(*labelled(200), algorithm="naive-bayes"),
        wk.Speller.train(prose()),
        wk.Tagger.train(small_treebank[0]),
        wk.EntityRecognizer.train(names()),
        wk.Parser.train(small_treebank[0], epochs=1),
        wk.Grammar.train(trees(), algorithm="plain"),
    ):
        model.save(folder / f"{model.kind}.wk")
    return folder


@pytest.fixture(scope="session")
def contents():
    def contents(folder):
        files = (path for path in sorted(folder.rglob("*")) if path.is_file() and ".workings" not in path.parts)
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return contents


@pytest.fixture(scope="session")
def wait_for():
    def wait_for(condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.001)

    return wait_for


@pytest.fixture
def start(tmp_path):
    """Runs a command in a process of its own."""
    processes = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "workings", *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path} | options
        processes.append(subprocess.Popen(command, **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
