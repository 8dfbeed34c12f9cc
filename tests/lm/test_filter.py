import csv
import json
import math
import textwrap

import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import prose

import workings as wk

GOOD, BAD = "The cat of fur.", "Zebra quantum xylophone"


@pytest.fixture
def model(run):
    model = wk.NgramModel.train(prose())
    model.save("m.wk")
    return model


def test_json_lines_keep_every_byte_of_the_other_fields(model, run):
    line = '{"id":12345678901234567890.10, "perplexity":"mine","text":"The c\\u0061t of fur." }'
    first, empty, bad = run(
        "lm", "filter", "m.wk", "--on-error", "skip", stdin=f'{line}\n{{"text": null}}\nnot json'
    ).out.splitlines()
    assert first.startswith(line[:-1]) and json.loads(first)["perplexity_2"] == model.score(GOOD).perplexity
    assert (json.loads(empty), bad) == ({"text": None, "perplexity_2": None, "bits_per_byte": None}, "not json")


def test_text_is_kept_as_text_and_rejected_with_its_score(model, run, tmp_path):
    options = "--by", "perplexity", "--max", 200, "--rejected", "r.jsonl"
    assert run("lm", "filter", "m.wk", *options, stdin=f"{BAD}\n{GOOD}\n").out == f"{GOOD}\n"
    assert json.loads((tmp_path / "r.jsonl").read_text()) == {"text": BAD, "perplexity": model.score(BAD).perplexity}


def test_one_percentile_holds_for_all_shards_and_for_a_pipe(model, run, tmp_path):
    texts = sorted(prose(40, seed=1), key=lambda text: model.evaluate([text]).bits_per_byte_spelled)
    for shard in range(4):
        (tmp_path / f"{shard}.txt").write_text("\n".join(texts[10 * shard : 10 * shard + 10]), "utf-8")
    options = "--min-percentile", 10, "--max-percentile", 30
    assert run("lm", "filter", "m.wk", "?.txt", *options).out.splitlines() == texts[4:12]
    assert run("lm", "filter", "m.wk", *options, stdin="\n".join(texts)).out.splitlines() == texts[4:12]
    assert model.filter(iter(texts), "kept.jsonl", max_percentile=50).kept == 20


def test_parquet_keeps_its_columns_and_types(model, tmp_path):
    table = pa.table({"n": pa.array([1, 2, 3], pa.int8()), "text": [GOOD, BAD, None], "tags": [["a"], [], None]})
    parquet.write_table(table, "in.parquet")
    model.filter("in.parquet", "out.parquet", max=4, rejected="rest.parquet")
    kept, rest = parquet.read_table("out.parquet"), parquet.read_table("rest.parquet")
    assert pa.concat_tables([kept, rest]).drop_columns(["perplexity", "bits_per_byte"]) == table
    assert kept["perplexity"].to_pylist() == [model.score(GOOD).perplexity]


def test_a_table_keeps_its_cells_and_gets_no_new_formula(model, tmp_path):
    (tmp_path / "in.csv").write_text(f"Id;Text\n007;{GOOD}\n-1;=cmd()\n")
    model.filter("in.csv", "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines(), delimiter=";"))
    assert [row[:2] for row in rows] == [["Id", "Text"], ["007", GOOD], ["-1", "=cmd()"]]
    model.filter(["=cmd()"], "new.csv")
    assert (tmp_path / "new.csv").read_text("utf-8-sig").splitlines()[1].startswith("'=cmd(),")
    assert float(rows[1][2]) == model.score(GOOD).perplexity


def test_wrapped_paragraphs_are_scored_whole_and_written_as_they_were(model, tmp_path):
    wrapped = [textwrap.fill(text, 60) for text in prose(30)]
    (tmp_path / "in.txt").write_text("\n\n".join(wrapped), "utf-8")
    model.filter("in.txt", "out.jsonl", unit="paragraph", by="perplexity")
    records = map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())
    assert list(records) == [
        {"text": text, "perplexity": score.perplexity}
        for text, score in zip(wrapped, model.score(prose(30)), strict=True)
    ]


def test_the_cross_entropy_difference(model, run):
    other = wk.NgramModel.train([BAD, GOOD])
    other.save("other.wk")
    answer = json.loads(run("lm", "filter", "m.wk", "--against", "other.wk", "--by", "perplexity", stdin=BAD).out)
    assert answer["cross_entropy_difference"] == pytest.approx(
        math.log2(model.score(BAD).perplexity / other.score(BAD).perplexity)
    )


@pytest.mark.parametrize(
    "options", ["-o in.jsonl", "-o m.wk", "-o a.jsonl --rejected a.jsonl", "-o a.txt", "--min 2 --max 1"]
)
def test_nothing_is_lost_to_a_bad_option(options, model, run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a", "id": 1}')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run("lm", "filter", "m.wk", "in.jsonl", *options.split()).status == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_shards_can_be_empty_or_differ_in_order_and_format(model, tmp_path):
    parquet.write_table(pa.table({"text": pa.array([], pa.string())}), "empty.parquet")
    model.filter("empty.parquet", "out.parquet")
    assert parquet.read_table("out.parquet").column_names == ["text", "perplexity", "bits_per_byte"]
    for name, content in {"0.csv": "id,text\n", "1.csv": "id,text\n1,a\n", "2.csv": "text,id\nb,2\n"}.items():
        (tmp_path / name).write_text(content)
    model.filter("?.csv", "out.csv")
    assert [line[:3] for line in (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()] == ["id,", "1,a", "2,b"]
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": "b", "perplexity": 7}\n')
    model.filter("a.jsonl", "a.parquet")
    assert parquet.read_table("a.parquet").to_pydict()["perplexity"] == [None, 7]
