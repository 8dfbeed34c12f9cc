"""A review's rows, found again in the user's files and written with all their columns."""

import csv
import json
import random
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import workings as wk
from workings.classifier.review.origins import located
from workings.documents.labelled import read_rows

WORDS = {"food": ["soup", "bread", "cheese"], "weather": ["rain", "snow", "wind"]}
WRONG = "we had soup and bread"  # labelled as weather
OURS = ["row", "suggested", "doubt", "words", "note"]


def pairs():
    """The wrong one is number 40."""
    draw = random.Random(0)
    found = [(f"{' and '.join(draw.sample(WORDS[label], 2))} {n}", label) for n, label in enumerate(list(WORDS) * 30)]
    return [*found[:40], (WRONG, "weather"), *found[40:]]


def write_csv(name, rows, **dialect):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)


def write_sheet(name, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(name)


def write_json_lines(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def read_back(name):
    match Path(name).suffix:
        case ".xlsx":
            header, *rows = openpyxl.load_workbook(name).active.values
            return [dict(zip(header, row, strict=True)) for row in rows]
        case ".parquet":
            return parquet.read_table(name).to_pylist()
        case ".jsonl":
            return list(map(json.loads, Path(name).read_text("utf-8").splitlines()))
        case ".json":
            return json.loads(Path(name).read_text("utf-8"))
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file, delimiter="\t" if name.endswith(".tsv") else ","))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["data.csv", "data.tsv", "data.xlsx"])
def test_row_numbers_are_those_that_a_spreadsheet_shows(name, seed):
    draw, rows = random.Random(seed), [["Survey\nof May"], [], ["id", "text", "label", "two\nlines"]]
    for text, label in pairs():
        rows += draw.choice([[], [], [[]], [["", "", "", ""]], [["x", "no\nlabel", "", ""]], [["y", "", "food", ""]]])
        rows.append(
            [f"id{len(rows) + 1}", text.replace(" ", draw.choice([" ", "\n", "\r\n\r\n"]), 1), label, "a\u2028b"]
        )
    if name.endswith(".xlsx"):
        write_sheet(name, rows)
    else:
        write_csv(name, rows, delimiter="\t" if name.endswith(".tsv") else draw.choice(",;"))
    found = wk.Classifier.review(name, top=100)
    assert len(found) == 61 and all(doubt.fields["id"] == f"id{doubt.row}" for doubt in found)
    places = [first for first, *_ in read_rows(name).places]
    assert [origin.row for origin in located(wk.Corpus(name), places)] == sorted(doubt.row for doubt in found)


def test_row_numbers_hold_across_batches():
    rows = [[f"id{n + 2}", f"{text}\n{'.' * 40_000}", label] for n, (text, label) in enumerate(pairs())]
    write_csv("data.csv", [["id", "text", "label"], *rows])
    assert [origin.row for origin in located(wk.Corpus("data.csv"), [(0, 60), (0, 0)])] == [62, 2]


@pytest.mark.parametrize("output", [".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet"])
@pytest.mark.parametrize("source", [".csv", ".xlsx", ".jsonl", ".json", ".parquet", "frame", "records"])
def test_every_format_gives_every_other_with_the_users_columns_unchanged(source, output):
    records = [
        {"row": f"00{n}", "text": text, "label": label, "suggested": 'é, "so"\nthen'}
        for n, (text, label) in enumerate(pairs())
    ]
    table, data = [list(records[0]), *(list(record.values()) for record in records)], f"data{source}"
    write_csv("data.csv", table)
    write_sheet("data.xlsx", table)
    write_json_lines("data.jsonl", records)
    Path("data.json").write_text(json.dumps(records, indent=1))
    parquet.write_table(pa.Table.from_pylist(records), "data.parquet")
    data = {"frame": pd.DataFrame(records), "records": iter(records)}.get(source, data)
    wk.Classifier.review(data, output=f"doubts{output}", top=3)
    first, _, _ = written = read_back(f"doubts{output}")
    assert list(first) == [*records[0], "row_2", "suggested_2", "doubt", "words", "note"]
    above = {".csv": 2, ".xlsx": 2, "frame": 0, "records": 0}.get(source, 1)
    assert all(records[int(row["row_2"]) - above].items() <= row.items() for row in written)
    assert (first["text"], first["suggested_2"]) == (WRONG, "food") and float(first["doubt"]) > 0.9


def test_cells_keep_their_types():
    write_sheet("data.xlsx", [["text", "label", "day"], *([t, int(y == "food"), date(2024, 5, 1)] for t, y in pairs())])
    wk.Classifier.review("data.xlsx", output="doubts.xlsx")
    [row] = read_back("doubts.xlsx")
    assert (row["label"], row["suggested"], row["day"].date()) == (0, 1, date(2024, 5, 1))

    table = pa.table({"text": [t for t, _ in pairs()], "label": [y for _, y in pairs()], "n": pa.array([1] * 61, "i1")})
    parquet.write_table(table, "data.parquet")
    wk.Classifier.review("data.parquet", output="doubts.parquet")
    assert parquet.read_table("doubts.parquet").schema.field("n").type == pa.int8()


@pytest.mark.parametrize("output", ["doubts.csv", "doubts.xlsx"])
def test_text_that_looks_like_a_formula_stays_text(output):
    write_json_lines("data.jsonl", ({"text": f"={text}", "label": f"={label}()"} for text, label in pairs()))
    wk.Classifier.review("data.jsonl", output=output)
    [row], guard = read_back(output), "'" if output.endswith(".csv") else ""
    assert (row["text"], row["suggested"]) == (f"{guard}={WRONG}", f"{guard}=food()")
    if not guard:
        assert all(cell.data_type != "f" for row in openpyxl.load_workbook(output).active.rows for cell in row)


@pytest.mark.parametrize("output", ["doubts.csv", "doubts.xlsx", "doubts.jsonl"])
@pytest.mark.parametrize("second", ["b.csv", "b.jsonl"])
def test_several_files_with_other_columns(second, output):
    write_csv("a.csv", [["text", "label", "shop"], *([*pair, "north"] for pair in pairs()[:30]), [WRONG, "food", "x"]])
    write_csv("b.csv", [["label", "text", "stars"], *([label, text, "many"] for text, label in pairs()[30:])])
    write_json_lines("b.jsonl", [{"text": "", "label": ""}, *read_back("b.csv")])
    wk.Classifier.review(wk.Corpus("a.csv", second), output=output)
    wrong, right = read_back(output)
    assert (wrong["file"], int(wrong["row"]), wrong["stars"], wrong["label"]) == (second, 12, "many", "weather")
    assert (right["file"], int(right["row"]), right["shop"], right["label"]) == ("a.csv", 32, "x", "food")
    assert right["note"] == f"the same text is weather in row 12 of {second}"


def test_a_table_without_a_header_or_a_last_line_end_in_another_encoding():
    lines = [f"{label};{text} café" for text, label in pairs()]
    Path("data.csv").write_bytes("\r\n".join([*lines[41:], *lines[:41]]).encode("cp1252"))
    wk.Classifier.review("data.csv", output="doubts.csv", encoding="cp1252", top=2)
    header, first, _ = Path("doubts.csv").read_text("utf-8-sig").splitlines()
    assert header.split(";") == ["1", "2", *OURS] and first.startswith(f"weather;{WRONG} café;61;food;")


def test_lines_folders_and_classes():
    Path("lines.txt").write_text("\n".join(f"__label__{label} {text}\n" for text, label in pairs()))
    for n, (text, label) in enumerate(pairs()):
        Path("folders", label).mkdir(parents=True, exist_ok=True)
        Path("folders", label, f"{n}.txt").write_text(f"{text}\n")
    for name in WORDS:
        Path(f"{name}.txt").write_text("\n" + "".join(f"{text}\n\n" for text, label in pairs() if label == name))
    Path("texts.txt").write_text("\n".join(text for text, _ in pairs()))
    classes = {name: f"{name}.txt" for name in WORDS}
    cases = [
        ("lines.txt", {}, None, 81),
        ("folders", {}, str(Path("folders/weather/40.txt")), 1),
        (classes, {}, "weather.txt", 42),
        (classes, {"unit": "paragraph"}, "weather.txt", 42),
        ({name: [text for text, label in pairs() if label == name] for name in WORDS}, {}, None, 20),
        ((wk.Corpus("texts.txt"), [label for _, label in pairs()]), {}, None, 41),
        (tuple(zip(*pairs(), strict=True)), {}, None, 40),
    ]
    for number, (data, options, file, row) in enumerate(cases):
        wk.Classifier.review(data, output=f"{number}.csv", **options)
        [found] = read_back(f"{number}.csv")
        assert (found["text"], found["label"], found.get("file"), found["row"]) == (WRONG, "weather", file, str(row))


def test_a_sentence_is_written_beside_its_record():
    write_csv("data.csv", [["text", "label"], *pairs()[:40], ["Snow and rain. Bread and soup.", "weather"]])
    [found] = wk.Classifier.review("data.csv", unit="sentence").to_records()
    assert (found["text"], found["sentence"], found["row"]) == ("Snow and rain. Bread and soup.", "Bread and soup.", 42)


def test_several_text_fields():
    write_csv("data.csv", [["subject", "body", "label"], *([*text.split(" and "), label] for text, label in pairs())])
    [found] = wk.Classifier.review("data.csv", text_field="subject,body", output="doubts.xlsx")
    assert set(found.words[:2]) == {"soup", "bread"}
    assert list(read_back("doubts.xlsx")[0].values())[:5] == ["we had soup", "bread", "weather", 42, "food"]


@pytest.mark.parametrize("shape", ["cells", "columns", "rows"])
def test_several_labels_in_each_shape(shape):
    both = [(f"{a} {b}", list(WORDS)) for a in WORDS["food"] for b in WORDS["weather"]]
    both += [(f"{text} too", labels) for text, labels in both]
    data = [*((text, [label]) for text, label in pairs() if text != WRONG), *both, (WRONG, list(WORDS))]
    tables = {
        "cells": [["text", "labels"], *([text, ",".join(labels)] for text, labels in data)],
        "columns": [["text", *WORDS], *([text, *(int(name in labels) for name in WORDS)] for text, labels in data)],
        "rows": [["text", "label"], *([text, label] for text, labels in data for label in labels)],
    }
    write_csv("data.csv", tables[shape])
    wk.Classifier.review("data.csv", output="doubts.csv", multi_label=True)
    found = [row for row in read_back("doubts.csv") if row["text"] == WRONG]
    assert [int(row["row"]) for row in found] == [n for n, row in enumerate(tables[shape], 1) if row[0] == WRONG]
    assert {(row["suggested"], row["add"], row["remove"]) for row in found} == {("food", "", "weather")}


@pytest.mark.parametrize("output", ["doubts.csv", "doubts.xlsx", "doubts.jsonl", "doubts.parquet"])
def test_data_without_doubts_gives_a_file_without_rows(output):
    write_csv("data.csv", [["text", "label"], *pairs()[:40]])
    assert wk.Classifier.review("data.csv", output=output) == [] == read_back(output)
    assert output != "doubts.csv" or Path(output).read_text().split() == [",".join(["text", "label", *OURS])]


def test_the_output_replaces_neither_an_input_nor_corrections():
    write_csv("data.csv", [["text", "label"], *pairs()])
    wk.Classifier.review("data.csv", output="doubts.xlsx")
    first = Path("doubts.xlsx").read_bytes()
    with pytest.raises(wk.UsageError, match="any annotation that a person has made"):
        wk.Classifier.review("data.csv", output="doubts.xlsx", top=5)
    with pytest.raises(wk.UsageError, match="shows no format"):
        wk.Classifier.review("data.csv", output="doubts.html")
    with wk.force():
        for data in ("data.csv", [Path("data.csv")], {"a": ["x"], "b": "data.csv"}):
            with pytest.raises(wk.UsageError, match="is an input"):
                wk.Classifier.review(data, output="./data.csv")
        wk.Classifier.review("data.csv", output="doubts.xlsx")
    assert Path("doubts.xlsx").read_bytes() == first


def test_the_command(run):
    lines = "".join(json.dumps({"text": f"{text}\x1b[2J", "label": label}) + "\n" for text, label in pairs())
    Path("data.jsonl").write_text(lines)
    shown = run("classifier", "review", "data.jsonl").out
    assert WRONG in shown and "\x1b" not in shown
    answer = json.loads(run("classifier", "review", "-", "--json", "--top", "2", stdin=lines).out)
    assert (answer["documents"], answer["disputed"], len(answer["rows"])) == (61, 1, 2)
    assert (answer["rows"][0]["row"], answer["rows"][0]["suggested"]) == (41, "food")
    assert run("classifier", "review", "data.jsonl", "-o", "doubts.csv", "-q").out == ""
    assert run("classifier", "review", "data.jsonl", "-o", "doubts.csv").status == 2
    assert run("classifier", "review", "data.jsonl", "-o", "doubts.csv", "--force").status == 0
