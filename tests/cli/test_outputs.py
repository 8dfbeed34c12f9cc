"""What an output may replace, and that a job's outputs appear together."""

import gzip
import os
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile

import pytest
from samples import prose

import workings as wk

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")
PROGRAM = [sys.executable, "-m", "workings"]
NOTES = b"My own notes.\nI have no other copy of them.\n"


@pytest.fixture(scope="module")
def sources(tmp_path_factory, small_treebank):
    folder = tmp_path_factory.mktemp("sources")
    lines = prose(seed=0)
    (folder / "a.txt").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "b.txt").write_text("\n".join(prose(seed=1)) + "\n", "utf-8")
    rows = (f"{line.replace(chr(9), ' ')}\t{'ab'[n % 2]}\n" for n, line in enumerate(lines[:60]))
    (folder / "c.tsv").write_text("text\tlabel\n" + "".join(rows), "utf-8")
    (folder / "t.mrg").write_text("(S (NP (N cats)) (VP (V sleep)))\n" * 5)
    shutil.copy(small_treebank[0], folder / "t.conllu")
    wk.NgramModel.train(lines, order=2).save(folder / "lm.wk")
    wk.Tokenizer.train(lines, vocab_size=300).save(folder / "tok.wk")
    wk.Tokenizer.train(lines, vocab_size=330, algorithm="sp-bpe").save(folder / "sp.wk")
    wk.Vectors.from_vectors({"tea": [1, 0], "coffee": [1, 0.1], "rain": [0, 1]}).save(folder / "vec.wk")
    wk.Grammar.train(folder / "t.mrg", algorithm="plain").save(folder / "g.wk")
    wk.Tagger.train(folder / "t.conllu", algorithm="hmm").save(folder / "tag.wk")
    (folder / "short.txt").write_text("cats sleep\n")
    return folder


@pytest.fixture
def here(sources, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sources, tmp_path, dirs_exist_ok=True))
    return tmp_path


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("lm train a.txt -o out", "out"),
        ("lm train a.txt -o out.arpa", "out.arpa"),
        ("lm export lm.wk --format arpa -o out.txt", "out.txt"),
        ("lm score lm.wk a.txt -o out.txt", "out.txt"),
        ("lm score lm.wk a.txt -o out.json", "out.json"),
        ("lm score lm.wk a.txt -o out/", "out/a.tsv"),
        ("lm filter lm.wk a.txt -o out.jsonl", "out.jsonl"),
        ("lm filter lm.wk a.txt -o out.jsonl.gz", "out.jsonl.gz"),
        ("lm filter lm.wk c.tsv -o out.xlsx", "out.xlsx"),
        ("lm filter lm.wk c.tsv -o out.parquet", "out.parquet"),
        ("lm filter lm.wk a.txt --max 9 -o out.txt --rejected rest.jsonl", "rest.jsonl"),
        ("lm filter lm.wk a.txt --max 9 -o out/ --rejected rest/", "rest/a.txt"),
        ("lm eval lm.wk b.txt -o out.png", "out.png"),
        *((f"lm explain lm.wk cat -o out.{end}", f"out.{end}") for end in ("txt", "md", "tex", "json", "html")),
        ("tokenizer train a.txt --vocab-size 280 -o out.json", "out.json"),
        ("tokenizer encode tok.wk a.txt -o out.npy", "out.npy"),
        ("tokenizer encode tok.wk a.txt -o out.npy", "out.offsets.npy"),
        ("tokenizer encode tok.wk a.txt -o out/", "out/a.offsets.npy"),
        ("tokenizer export tok.wk -o out.tiktoken", "out.tiktoken"),
        ("tokenizer export tok.wk -o out.tiktoken", "out.tiktoken.json"),
        ("tokenizer export sp.wk -o out.model", "out.model"),
        ("tokenizer export tok.wk -o out", "out/tokenizer.json"),
        *((f"vectors export vec.wk -o out.{end}", f"out.{end}") for end in ("txt", "bin", "glove", "wk")),
        ("vectors plot vec.wk tea rain -o out.svg", "out.svg"),
        ("grammar export g.wk -o out.txt", "out.txt"),
        ("grammar predict g.wk short.txt -o out.txt", "out.txt"),
        ("tagger predict tag.wk short.txt -o out.conllu", "out.conllu"),
        ("corpus ngrams a.txt -o out.csv", "out.csv"),
        ("corpus stats a.txt -o out.html", "out.html"),
        ("build a.txt --only tokenizer -o out", "out/report.html"),
        ("build a.txt --only tokenizer -o out", "out/tokenizer.wk"),
        ("solve --example bpe -o out.toml", "out.toml"),
        *((f"practice utf8 -o out.{end}", f"out-key.{end}") for end in ("txt", "md", "tex", "html")),
        ("practice utf8 --variants 2 -o out.txt", "out-2.txt"),
        ("practice utf8 -o out.apkg", "out.apkg"),
    ],
)
def test_a_command_replaces_its_own_file_and_only_by_force_the_users(run, here, command, written):
    assert [run(*command.split()).status for _ in range(2)] == [0, 0]
    (here / written).write_bytes(NOTES)
    before = snapshot(here)
    refused = run(*command.split())
    assert refused.status == 2 and written in refused.err and "--force" in refused.err
    assert snapshot(here) == before
    assert run(*command.split(), "--force").status == 0
    assert (here / written).read_bytes() != NOTES


@pytest.mark.parametrize(
    "command",
    [
        "lm train broken.jsonl -o a.txt",
        "lm train broken.jsonl -o thesis.docx",
        "lm train broken.jsonl -o tok.wk",
        "lm train broken.jsonl -o new.docx",
        "lm train broken.jsonl -o new.csv",
        "lm train broken.jsonl -o new.wk.gz",
        "tokenizer train broken.jsonl -o settings.json",
        "vectors train broken.jsonl -o a.txt",
        "classifier train broken.jsonl -o c.tsv",
        "speller train broken.jsonl -o a.txt",
        "tagger train broken.jsonl -o t.conllu",
        "parser train broken.jsonl -o tag.wk",
        "grammar train broken.jsonl -o t.mrg",
        "lm filter lm.wk broken.jsonl -o thesis.docx",
        "lm filter lm.wk broken.jsonl -o tok.wk",
        "lm filter lm.wk broken.jsonl -o new.pdf",
        "lm score lm.wk broken.jsonl -o c.tsv",
    ],
)
def test_the_refusal_comes_before_the_input_is_read(run, here, command):
    (here / "broken.jsonl").write_bytes(b'{"text": \xff')
    (here / "settings.json").write_text('{"version": "1.0", "theme": "dark"}')
    with zipfile.ZipFile(here / "thesis.docx", "w") as thesis:
        thesis.writestr("word/document.xml", NOTES)
    before = snapshot(here)
    assert "--force" in run(*command.split()).err
    assert snapshot(here) == before


def test_an_empty_file_a_damaged_model_and_a_device_may_be_written(run, here):
    (here / "empty").touch()
    (here / "empty.arpa.gz").write_bytes(gzip.compress(b""))
    (here / "lm.wk").write_bytes((here / "lm.wk").read_bytes()[:100])
    for name in ("empty", "empty.arpa.gz", "lm.wk", os.devnull):
        assert run("lm", "train", "a.txt", "-o", name).status == 0


def test_python_has_the_same_checks_and_one_way_to_force(here):
    vectors = wk.load("vec.wk")
    for write in (vectors.save, vectors.export, wk.load("lm.wk").save):
        with pytest.raises(wk.UsageError, match=r"workings\.force"):
            write("a.txt")
    with wk.force():
        vectors.save("a.txt")
        with pytest.raises(wk.UsageError, match="is an input"):
            wk.load("lm.wk").filter("b.txt", "b.txt")
    assert len(wk.load("a.txt")) == 3


@pytest.mark.parametrize(
    "command",
    [
        "lm filter lm.wk a.txt --stop-words b.txt -o b.txt",
        "lm explain lm.wk cat --format text -o lm.wk",
        "lm filter lm.wk a.txt --max 9 -o new.txt --rejected link/a.txt",
        "lm filter lm.wk a.txt -o link/",
    ],
)
@posix_only
def test_not_even_force_replaces_an_input(run, here, command):
    (here / "link").mkdir()
    (here / "link/a.txt").symlink_to(here / "a.txt")
    before = snapshot(here)
    assert "is an input" in run(*command.split(), "--force").err
    assert snapshot(here) == before


@pytest.mark.parametrize("rest", ["-o c.tsv < c.tsv", "c.tsv >> c.tsv", "< c.tsv >> c.tsv", "c.tsv >> lm.wk"])
@posix_only
def test_a_redirection_does_not_hide_an_input(here, rest):
    before = snapshot(here)
    done = subprocess.run(f"{shlex.join(PROGRAM)} lm filter lm.wk {rest}", shell=True, capture_output=True, text=True)
    assert done.returncode == 2 and "is an input" in done.stderr
    assert snapshot(here) == before


@pytest.mark.parametrize(
    "command",
    [
        "build {} --only tokenizer,lm -o new/out",
        "lm filter lm.wk {} --max-percentile 99 -o new/kept.jsonl --rejected rest.jsonl",
        "lm filter lm.wk {} --min 1 -o new/kept/ --rejected new/rest/",
        "tokenizer encode tok.wk {} -o new/ids.npy",
    ],
)
@posix_only
def test_a_full_disk_changes_nothing(run, here, command):
    """The limit stops the largest output at its last byte, when the others are whole."""
    import resource

    def run_within(limit, corpus):
        earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, earlier[1]))
        try:
            return run(*command.format(corpus).split())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, earlier)

    (here / "other").mkdir()
    shutil.copy(here / "b.txt", here / "other/a.txt")
    run(*command.format("a.txt").split())
    limit = max(path.stat().st_size for path in (here / "new").rglob("*") if path.is_file()) - 1
    shutil.rmtree(here / "new")
    for has_earlier_outputs in (False, True):
        if has_earlier_outputs:
            run(*command.format("other/a.txt").split())
        before = snapshot(here)
        failed = run_within(limit, "a.txt")
        assert failed.status == 2 and "free space" in failed.err and f"{os.sep}new{os.sep}" in failed.err
        assert snapshot(here) == before


def started_filter(**options):
    """It has opened its outputs once it takes in more than a pipe holds."""
    command = [*PROGRAM, "lm", "filter", "lm.wk", "--max", "9", "-o", "new/kept.txt", "--rejected", "new/rest.jsonl"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, **options)
    process.stdin.write(b"the cat sat\n" * 20_000)
    process.stdin.flush()
    return process


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@posix_only
def test_a_signal_leaves_nothing(here, name):
    before, number = snapshot(here), signal.Signals[name]
    with started_filter(preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        assert len(list((here / "new").glob(".*.part"))) == 2
        process.send_signal(number)
        assert process.wait() == 130
    assert snapshot(here) == before


@posix_only
def test_under_nohup_a_hangup_is_ignored(here):
    with started_filter(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0
    assert sum(len(path.read_bytes().splitlines()) for path in (here / "new").iterdir()) == 20_000
