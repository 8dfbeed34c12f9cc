import json
import os
import signal
import subprocess
import sys

import pytest
from samples import prose

import workings as wk

PROGRAM = [sys.executable, "-m", "workings"]


@pytest.fixture
def models(run, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(prose(80)), "utf-8")
    for family in ("tokenizer", "lm", "vectors"):
        assert run(family, "train", "a.txt", "-o", f"{family}.wk").status == 0


def test_encode_and_decode_keep_every_line(run, models):
    text = "The cat\n\n  \t\n<|endoftext|> 中文 \x1b[1m\n\n"
    encoded = run("tokenizer", "encode", "tokenizer.wk", stdin=text).out
    assert [list(map(int, line.split())) for line in encoded.splitlines()] == wk.load("tokenizer.wk").encode(
        text.splitlines()
    )
    assert run("tokenizer", "decode", "tokenizer.wk", stdin=encoded).out == text
    as_json = run("tokenizer", "encode", "tokenizer.wk", "--json", stdin=text).out
    assert run("tokenizer", "decode", "tokenizer.wk", stdin=as_json).out == text


def test_score_answers_line_for_line(run, models):
    first, empty, last = run("lm", "score", "lm.wk", stdin="the cat\n\nthe cat").out.splitlines()
    assert first == last and empty == ""
    answer = json.loads(run("lm", "score", "lm.wk", "--json", stdin='{"id": 1, "text": "the cat"}').out)
    assert answer == dict(wk.load("lm.wk").score("the cat"))


def test_json_keys(run, models):
    assert "bytes_per_token" in json.loads(run("tokenizer", "eval", "tokenizer.wk", "a.txt", "--json").out)
    assert {"perplexity", "bits_per_byte", "tokens", "unknown"} <= set(
        json.loads(run("lm", "eval", "lm.wk", "a.txt", "--json").out)
    )
    assert (
        len(json.loads(run("vectors", "analogy", "vectors.wk", "cat", "dog", "rain", "--json").out)["neighbors"]) == 10
    )
    info = json.loads(run("info", "vectors.wk", "--json").out)
    assert (info["kind"], info["format_version"], info["data"]["documents"]) == ("vectors", 2, 80)


@pytest.mark.parametrize(("family", "export"), [("tokenizer", "t.json"), ("lm", "m.arpa"), ("vectors", "v.bin")])
def test_explain_and_export(run, models, family, export, tmp_path):
    assert "cat" in run(family, "explain", f"{family}.wk", "cat dog").out
    assert run(family, "explain", f"{family}.wk", "cat dog", "-o", "w.md").status == 0
    assert (tmp_path / "w.md").read_text("utf-8") == wk.load(f"{family}.wk").explain("cat dog").render("markdown")
    assert run(family, "export", f"{family}.wk", "-o", export).status == 0
    assert (tmp_path / export).stat().st_size > 1000


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lm train missing.txt -o x.wk", "no file 'missing.txt'"),
        ("lm train a.txt -o a.txt", "is an input"),
        ("lm train a.txt --tokenizer tokenizer.wk -o tokenizer.wk", "is an input"),
        ("lm export lm.wk -o lm.wk --format arpa", "is an input"),
        ("lm train a.txt -o a.txt/x.wk", "cannot be written"),
        ("lm train a.txt -o x.wk --order 0", "order cannot be 0"),
        ("lm train a.txt -o x.wk --algorithm kneser", "Did you mean kneser-ney"),
        ("lm train a.txt -o x.wk --limit lots", "not a size"),
        ("lm train a.txt -o x.wk --encoding klingon", "no text encoding"),
        ("lm train a.txt -o x.wk --threads many", "--threads"),
        ("lm score vectors.wk", "kind vectors"),
        ("lm export lm.wk -o lm.xyz", "--format"),
        ("info a.txt", "not a model"),
        ("tokenizer decode tokenizer.wk a.txt", "a.txt, line 1"),
        ("vectors eval vectors.wk a.txt", "a.txt"),
        ("build a.txt -o out --only speling", "no model called"),
    ],
)
def test_bad_input_ends_with_status_2_and_one_message(run, models, command, message, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = run(*command.split())
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err and outcome.err.count("Error:") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_line_is_answered_before_the_next_is_written(models):
    with subprocess.Popen([*PROGRAM, "lm", "score", "lm.wk"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line, tokens in ((b"the cat\n", b"3"), (b"a\n", b"2")):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline().split()[2] == tokens


def test_streams_are_utf8_in_any_locale(models):
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}
    assert "␣".encode() in subprocess.check_output(
        [*PROGRAM, "tokenizer", "explain", "tokenizer.wk", "a cat"], env=environment
    )


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_and_leaves_the_earlier_model(models, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    command = [*PROGRAM, "build", "a.txt", "-o", ".", "--epochs", "10000000"]
    # A test runner that was started in the background ignores the signal, and its children would too.
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        assert "Expect about" in process.stderr.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(3)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert "Traceback" not in process.stderr.read()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_corpus_commands(run, tmp_path):
    text = "The cats sat.\n\nThe cat sat"
    assert (
        run("corpus", "words", "--stem", "english", "--stop-words", "english", stdin=text).out
        == "cat sat .\n\ncat sat\n"
    )
    stats = json.loads(
        run("corpus", "stats", "-", "--json", "-o", "laws.html", "--stop-words", "english", stdin=text).out
    )
    assert (stats["tokens"], stats["types"], stats["most_common"]["sat"]) == (5, 4, 2)
    assert (tmp_path / "laws.html").read_text("utf-8").count("<svg") == 2
    assert run("corpus", "ngrams", "-", "--order", 1, "--top", 1, stdin="a b a").out == "ngram,count,pmi\na,2,0.0000\n"


def test_extend_replay_and_arrays(run, models, tmp_path):
    (tmp_path / "new.txt").write_text("γάτα " * 9, "utf-8")
    assert run("tokenizer", "extend", "tokenizer.wk", "new.txt", "-o", "more.wk", "--new-tokens", 8).status == 0
    assert wk.load("more.wk").tokenize(" γάτα") == [" γάτα"]
    assert "Merge 3:" in run("tokenizer", "explain", "tokenizer.wk", "--replay", "a.txt", "--steps", 3).out
    written = json.loads(run("tokenizer", "encode", "more.wk", "new.txt", "-o", "ids.npy", "--json").out)
    assert (written["documents"], written["tokens"]) == (1, len(wk.load("more.wk").encode("γάτα " * 9)))
