"""Real servers, with work that is slow, greedy or faulty."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from urllib.parse import quote

import psutil
import pytest
import toy_routes
from samples import prose

import workings as wk
from workings.web import sharing
from workings.web.pool import Pool
from workings.web.tasks import Limits, Task

PROGRAM = "import toy_routes; toy_routes.install(); from workings.cli import main; main()"


class Server:
    def __init__(self, process):
        self.process = process
        self.address = re.search(r"http://(\S+)/", process.stdout.readline())[1]

    def send(self, path, body=None):
        connection = http.client.HTTPConnection(self.address, timeout=120)
        connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
        return connection

    def ask(self, path, body=None):
        with closing(self.send(path, body)) as connection:
            response = connection.getresponse()
            return response.status, json.load(response)


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-c", PROGRAM, "serve", "--port", "0", *arguments]
    paths = os.pathsep.join(filter(None, sys.path))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": paths}, **pipes) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


def toy(name, note):
    return f"/api/toy/{name}?note={quote(str(note))}"


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def worker_of(note):
    wait_until(note.exists)
    return int(note.read_text())


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "pieces.wk"
    wk.Tokenizer.train(prose(), vocab_size=300).save(path)
    return path


@pytest.fixture(scope="module")
def strict(model):
    with serving(model, "--time-limit", "1", "--memory-limit", "50MB") as server:
        yield server


@pytest.mark.parametrize(
    ("work", "status", "words"),
    [
        ("endless", 422, "takes over 1 second to"),
        ("greedy", 422, "needs over 50 MB of memory"),
        ("faulty", 500, "Something went wrong"),
        ("fatal", 500, "Something went wrong"),
    ],
)
def test_work_that_fails_gets_one_sentence_and_the_next_request_works(strict, model, tmp_path, work, status, words):
    note = tmp_path / "note"
    answer = strict.ask(toy(work, note))
    assert answer[0] == status and words in answer[1]["error"]
    assert re.fullmatch(r"[A-Z][\w ,]+\.", answer[1]["error"])
    if status == 422:
        assert has_ended(worker_of(note))
    status, working = strict.ask("/api/explain", {"model": "pieces.wk", "text": "The cat"})
    assert status == 200 and working["result"]


def test_compiling_is_not_a_requests_time(strict):
    assert strict.ask(toy("compiling", "")) == (200, "compiled")


def test_a_text_that_is_too_long_is_told_its_length_and_the_limit(strict):
    status, answer = strict.ask("/api/explain", {"model": "pieces.wk", "text": "x" * 1001})
    assert status == 422 and "1,001" in answer["error"] and "1,000" in answer["error"]


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_worker_outlives_the_server(tmp_path, stop):
    if sys.platform != "linux" and stop == "SIGKILL":
        work = "gated"  # elsewhere, an orphan ends by a thread of its own
    else:
        work = "gated" if sys.platform == "win32" else "endless"
    with serving("--time-limit", "1000") as server, closing(server.send(toy(work, tmp_path / "note"))):
        busy = worker_of(tmp_path / "note")
        workers = [child.pid for child in psutil.Process(server.process.pid).children(recursive=True)]
        server.process.send_signal(signal.SIGTERM if sys.platform == "win32" else getattr(signal, stop))
        server.process.wait(60)
        assert busy in workers
        wait_until(lambda: all(map(has_ended, workers)))
        assert server.process.stderr.read() == ""


def test_quick_work_passes_slow_work_which_ends_when_its_client_leaves(tmp_path):
    notes = [tmp_path / f"slow{n}" for n in range(5)]
    with serving("--time-limit", "1000") as server:
        running = [server.send(toy("endless", note)) for note in notes[:2]]
        workers = list(map(worker_of, notes[:2]))
        queued = [server.send(toy("endless", note)) for note in notes[2:]]
        for leaving in (queued, running):
            status, worker = server.ask(toy("quick", tmp_path / "quick"))
            assert status == 200 and worker not in workers
            for connection in leaving:
                connection.close()
        wait_until(lambda: all(map(has_ended, workers)))
        wait_until(lambda: len(psutil.Process(server.process.pid).children()) == sharing.WORKERS)
        assert server.ask(toy("quick", tmp_path / "quick"))[0] == 200
        assert not any(note.exists() for note in notes[2:])


def test_short_work_that_is_cancelled_keeps_its_worker(tmp_path):
    note = tmp_path / "note"
    with Pool([], Limits(1000, 10**9, grace=1000)) as pool:
        future = pool.submit(Task(toy_routes.gated, (note,)))
        worker = worker_of(note)
        assert future.cancel()
        pool.submit(Task(toy_routes.quick, (tmp_path / "quick",))).result(60)
        note.with_suffix(".go").touch()
        wait_until(note.with_suffix(".done").exists)
        assert not has_ended(worker)
    assert has_ended(worker)


def test_a_model_that_cannot_be_opened_stops_the_start(tmp_path):
    (tmp_path / "cut.wk").write_bytes(b"\xff" * 20)
    with pytest.raises(wk.WorkingsError, match=r"cut\.wk"), Pool([str(tmp_path)], Limits(1, 10**9)):
        pass


def test_large_models_are_not_held_by_every_worker():
    ours, network = "lm.wk", "lm:hf:some/network"
    assert sharing.in_opening_order([network, ours]) == [ours, network]
    assert sharing.shares_of_others([ours], 10**8) == [[ours], [ours]]
    assert sharing.shares_of_others([ours, network], 10**10) == [[ours], []]
    assert sharing.shares_of_others([ours], 10**10) == [[], []]
