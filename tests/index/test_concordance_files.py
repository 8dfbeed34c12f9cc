"""`corpus search` and the files that it writes."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest
from lxml import html

TEXTS = [f"row {number} has a cat in it" for number in range(30)]
TEXTS += ["=cmd|x cat <script>alert(1)</script>", '<r>\x1b[31m, "a"</r>cat\tto\nhere', "猫 cat"]
SUFFIXES = [".csv", ".tsv", ".xlsx", ".jsonl", ".html"]


@pytest.fixture
def search(run):
    Path("a.jsonl").write_text("".join(json.dumps({"id": f"d{n}", "text": t}) + "\n" for n, t in enumerate(TEXTS)))
    Path("b.jsonl").write_text('{"text": "a dog"}\n{"text": "a dog -like"}\n')
    assert run("corpus", "index", "a.jsonl", "b.jsonl", "-o", "i.wk").status == 0
    return lambda *arguments: run("corpus", "search", "i.wk", *arguments)


def all_lines(search):
    return json.loads(search("cat", "--json", "--top", 99, "--width", 30).out)["lines"]


def test_the_command_prints_the_figures_and_lines(search):
    found = json.loads(search("a *", "--json", "--top", 1, "--width", 1).out)
    assert (found["count"], found["documents"], found["files"]) == (33, 33, 2)
    assert found["lines"] == [
        {"file": "a.jsonl", "line": 1, "id": "d0", "left": "has ", "match": "a cat", "right": " in"}
    ]
    assert [(place["file"], place["hits"]) for place in found["top_files"]] == [("a.jsonl", 31), ("b.jsonl", 2)]
    printed = search("CAT", "-i", "--top", 99).out
    assert "33 hits" in printed and "\x1b" not in printed and printed.count("[cat]") == 33
    assert json.loads(search("-like", "--json").out)["count"] == 1
    assert json.loads(search("cat", "--explain", "--json").out)["result"]["count"] == 33


def test_json_lines_have_all_hits_or_the_sample(search):
    search("cat", "-o", "hits.jsonl", "--width", 30)
    assert list(map(json.loads, Path("hits.jsonl").read_text("utf-8").splitlines())) == all_lines(search)
    search("cat", "-o", "hits.jsonl", "--sample", 4)
    assert len(Path("hits.jsonl").read_text("utf-8").splitlines()) == 4


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".tsv", "\t")])
def test_a_table_has_no_formula(search, suffix, separator):
    search("cat", "-o", f"hits{suffix}", "--width", 30)
    with Path(f"hits{suffix}").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=separator))
    expected = [line | {"line": str(line["line"])} for line in all_lines(search)]
    expected[30]["left"], expected[31]["right"] = "'=cmd|x ", "'\tto"
    assert rows == expected


def test_a_workbook_has_text_as_text(search):
    search("cat", "-o", "hits.xlsx", "--width", 30)
    header, *rows = openpyxl.load_workbook("hits.xlsx").active.rows
    assert [cell.value for cell in header] == ["file", "line", "id", "left", "match", "right"]
    assert [cell.value for cell in rows[30]] == list(all_lines(search)[30].values())
    assert len(rows) == 33 and {cell.data_type for row in rows for cell in row} == {"s", "n"}
    assert rows[31][3].value.startswith("<r>")


def test_a_page_has_each_hit_as_text(search):
    search("cat", "-o", "hits.html", "--width", 30)
    page = html.parse("hits.html")
    assert len(page.xpath("//mark")) == 33 and not page.xpath("//script")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_output_replaces_only_its_own_kind(search, suffix):
    path = Path(f"hits{suffix}")
    assert [search(phrase, "-o", path).status for phrase in ("unheard", "dog", "cat")] == [0, 0, 0]
    if suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        book.active["G1"] = "my codes"
        book.save(path)
    elif suffix == ".html":
        path.write_text("<html>mine</html>")
    else:
        path.write_bytes(path.read_bytes().replace(b"right", b"right, my codes", 1))
    mine = path.read_bytes()
    assert search("cat", "-o", path).status == 2 and path.read_bytes() == mine


@pytest.mark.parametrize("name", ["a.jsonl", "i.wk", "hits.docx"])
def test_the_corpus_and_unknown_formats_are_refused(search, name):
    assert search("cat", "-o", name).status == 2
