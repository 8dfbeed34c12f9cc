"""A family is declared in one place, and the rest of the package follows."""

import json
import os
import pkgutil
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from workings.core.families import families

# The toy's folder joins the package as if it lay among the others. No other file knows of it.
WITH_THE_TOY = f"import workings; workings.__path__.append({str(Path(__file__).parent / 'toy')!r})"
WORKINGS = [sys.executable, "-c", f"{WITH_THE_TOY}; from workings.cli import main; main()"]
HEAVY_LIBRARIES = {"numba", "numpy", "scipy", "sklearn", "torch", "matplotlib", "pyarrow", "pydantic", "jinja2"}


def printed(folder, *arguments):
    finished = subprocess.run([*WORKINGS, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a toy model of texts whose mean length is 4."""
    folder = tmp_path_factory.mktemp("toy")
    (folder / "texts").mkdir()
    (folder / "texts/a.txt").write_text("ab\nabcdef\n")
    (folder / "texts/b.txt").write_text("abcd\n")
    printed(folder, "lengths", "train", "texts", "-o", "toy.wk")
    return folder


def test_a_new_family_is_in_the_help(folder):
    assert re.search(r"lengths +How long a text is", printed(folder, "--help"))


def test_the_registry_opens_a_new_familys_file(folder):
    info = json.loads(printed(folder, "info", "toy.wk", "--json"))
    assert (info["kind"], info["mean"]) == ("lengths", 4)


def test_a_new_family_streams_and_writes_shards(folder):
    assert printed(folder, "lengths", "predict", "toy.wk", "texts").split() == ["0.5", "1.5", "1.0"]
    printed(folder, "lengths", "predict", "toy.wk", "texts", "-o", "shards/")
    shards = {path.name: path.read_text().split() for path in folder.glob("shards/*.tsv")}
    assert shards == {"a.tsv": ["0.5", "1.5"], "b.tsv": ["1.0"]}


def test_build_trains_a_new_family_and_reports_on_it(folder):
    summary = json.loads(printed(folder, "build", "texts", "-o", "built", "--json"))
    assert {"tokenizer", "lm", "lengths"} <= set(summary)
    assert summary["lengths"]["data"] == summary["tokenizer"]["data"]
    assert (folder / "built/lengths.wk").is_file()
    assert "<h2>The lengths</h2>" in (folder / "built/report.html").read_text("utf-8")


def test_the_explorer_shows_a_new_familys_working(folder):
    command = [*WORKINGS, "serve", "toy.wk", "--port", "0"]
    (folder / "sitecustomize.py").write_text(WITH_THE_TOY)  # so the server's workers have it too
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http\S+", server.stdout.readline())[0]
            question = json.dumps({"model": "toy.wk", "text": "abcdefghij"}).encode()
            request = Request(f"{address}api/explain", question, {"Content-Type": "application/json"})
            with build_opener(ProxyHandler({})).open(request) as response:
                assert json.load(response)["result"] == 2.5
        finally:
            server.terminate()


def references(family):
    yield from (family.commands, family.exhibit, family.network_reader, family.build and family.build.part)
    yield from family.classes.values()
    yield from family.algorithm_tables
    yield from (f"{module}:{name}" for name, module in family.public_names.items())
    yield from (format.reader for format in family.foreign_formats)
    for command in family.streaming.values():
        yield from (command.function, command.companion)


@pytest.mark.parametrize("kind", families())
def test_all_that_a_family_declares_is_there(kind):
    for reference in filter(None, references(families()[kind])):
        assert pkgutil.resolve_name(reference), reference


@pytest.mark.parametrize("kind", families())
def test_the_same_file_name_means_the_same_in_each_family(kind):
    family = families()[kind]
    assert family.model.startswith(f"workings.{kind}.model:")
    assert family.commands in (None, f"workings.cli.{kind}:app")
    assert not family.build or family.build.part.startswith(f"workings.{kind}.building:")
    assert all(".streaming:" in command.function for command in family.streaming.values())


def test_the_help_imports_no_model_and_no_heavy_library():
    script = "import sys; from workings.cli import run; run(['--help']); print(*sys.modules, file=sys.stderr)"
    modules = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr.split())
    assert {f"workings.{kind}.family" for kind in families()} <= modules
    assert not modules & (HEAVY_LIBRARIES | {f"workings.{kind}.model" for kind in families()})
