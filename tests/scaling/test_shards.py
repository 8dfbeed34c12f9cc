import gzip
import json
import shutil

import numpy as np
import pytest
from samples import prose

import workings as wk


def records(files):
    return [json.loads(line) for content in files.values() for line in gzip.decompress(content).splitlines()]


@pytest.mark.parametrize("bounds", [["--max", 2], ["--min-percentile", 10, "--max-percentile", 70], []])
def test_filtered_shards_hold_what_one_file_would(run, crawl, models, contents, tmp_path, bounds):
    command = ["lm", "filter", models / "lm.wk", crawl, *bounds, "--json"]
    whole = run(*command, "-o", "kept.jsonl.gz", "--rejected", "rejected.jsonl.gz")
    sharded = run(*command, "-o", "kept/", "--rejected", "rejected/")
    assert json.loads(whole.out).items() <= json.loads(sharded.out).items()
    for name in ("kept", "rejected"):
        assert list(contents(tmp_path / name)) == list(contents(crawl))
        assert records(contents(tmp_path / name)) == records({name: (tmp_path / f"{name}.jsonl.gz").read_bytes()})


def test_encoded_and_scored_shards_follow_the_stream(run, crawl, models, contents, tmp_path):
    run("lm", "score", models / "lm.wk", crawl, "-o", "scores/")
    assert b"".join(contents(tmp_path / "scores").values()).decode() == run("lm", "score", models / "lm.wk", crawl).out
    run("tokenizer", "encode", models / "tokenizer.wk", crawl, "-o", "ids/")
    ids = np.concatenate([np.load(path) for path in sorted((tmp_path / "ids").glob("[ab]/?.npy"))])
    assert list(map(str, ids)) == run("tokenizer", "encode", models / "tokenizer.wk", crawl).out.split()


def test_a_second_run_redoes_only_what_changed(crawl, models, contents, tmp_path):
    data, model, out = shutil.copytree(crawl, tmp_path / "data"), tmp_path / "lm.wk", tmp_path / "data/out"
    shutil.copy(models / "lm.wk", model)

    def skipped(**options):
        result = wk.run_shards("filter", model, data, out, **{"by": "perplexity", "max": 60} | options)
        assert result.files == 12
        return result.skipped

    assert [skipped(), skipped(), skipped(threads=1)] == [0, 12, 12]
    expected = contents(out)
    (out / "a/0.jsonl.gz").unlink()
    (out / "a/1.jsonl.gz").write_bytes(b"")
    (out / "a/.2.jsonl.gz.0123abcd.part").touch()
    assert (skipped(), contents(out)) == (10, expected)
    shutil.copy(data / "a/0.jsonl.gz", data / "b/0.jsonl.gz")
    assert [skipped(), skipped(max=61), skipped(max=61, text_field="id"), skipped(), skipped()] == [11, 0, 0, 0, 12]
    wk.NgramModel.train(prose(seed=1)).save(model)
    assert skipped() == 0


def test_no_input_is_overwritten_and_no_two_share_an_output(run, models, tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("a.txt", "a.txt.gz"):
        (tmp_path / "data" / name).write_bytes(gzip.compress(b"the cat\n") if name.endswith("gz") else b"the cat\n")
    assert "could be lost" in run("lm", "filter", models / "lm.wk", "data", "-o", "data").err
    assert "could be lost" in run("lm", "filter", models / "lm.wk", "data", "-o", "new/", "--rejected", "data").err
    assert "would be written as a.tsv" in run("lm", "score", models / "lm.wk", "data", "-o", "out/").err
    run("lm", "score", models / "lm.wk", "data/a.txt", "-o", "data/out/")
    (tmp_path / "data/out/mine.txt").write_text("the dog")
    assert "mine.txt lies in" in run("lm", "score", models / "lm.wk", "data/a.txt", "data/out", "-o", "data/out").err
    (tmp_path / "data/a.offsets.txt").write_text("the dog")
    assert "as a.offsets.npy" in run("tokenizer", "encode", models / "tokenizer.wk", "data/*.txt", "-o", "ids/").err
    assert "file by file" in run("lm", "score", models / "lm.wk", "-o", "out/", stdin="the cat").err
    assert "URL" in run("lm", "score", models / "lm.wk", "data/a.txt", "-o", "s3://bucket/").err
    assert (tmp_path / "data/a.txt").read_text() == "the cat\n"


def test_outputs_of_other_inputs_are_pointed_out(run, crawl, models):
    run("lm", "score", models / "lm.wk", crawl / "a", "-o", "out/")
    assert "6 files from other runs" in run("lm", "score", models / "lm.wk", crawl, "-o", "out/").err
