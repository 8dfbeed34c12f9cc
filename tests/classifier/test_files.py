import csv
import json
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from python_calamine import CalamineWorkbook
from samples import labelled

import workings as wk

ROWS = [
    ('"Good" soup, really', "NA"),
    ("a 5' storm", "007"),
    ("more soup; and bread", "NA"),
    ("the wind blows", "007"),
]


def write_workbook(path, rows):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, **dialect).writerows(rows)


WRITERS = {
    "plain.csv": lambda path: write_csv(path, [("text", "label"), *ROWS]),
    "saved.csv": lambda path: write_csv(path, [["Tickets"], [], ("TEXT", "Label "), *ROWS, ("", "")], delimiter=";"),
    "named.csv": lambda path: write_csv(
        path, [("id", "Complaint", "Team"), *((n, *row) for n, row in enumerate(ROWS))]
    ),
    "titled.csv": lambda path: write_csv(path, [("By", "me"), ("Date", "today"), [], ("Text", "Label"), *ROWS]),
    "stray.tsv": lambda path: path.write_text("label\ttext\n" + "".join(f"{b}\t{a}\n" for a, b in ROWS)),
    "book.xlsx": lambda path: write_workbook(path, [["Tickets"], [], ("Text", "Label"), *ROWS[:2], [], *ROWS[2:]]),
    "lines.jsonl": lambda path: path.write_text("\n".join(json.dumps({"Label": b, "text": a}) for a, b in ROWS)),
    "table.parquet": lambda path: parquet.write_table(
        pa.Table.from_pylist([{"text": a, "label": b} for a, b in ROWS]), path
    ),
    "fasttext.txt": lambda path: path.write_text("".join(f"__label__{b} {a}\n" for a, b in ROWS)),
}


def rows_of(data, **options):
    texts, labels = wk.read_labelled(data, **options)
    return sorted(zip(texts, labels, strict=True))


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind_of_file_gives_the_same_rows(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert rows_of(tmp_path / name) == sorted(ROWS)


def test_a_folder_for_each_class(tmp_path):
    for number, (text, label) in enumerate(ROWS):
        (tmp_path / label).mkdir(exist_ok=True)
        (tmp_path / label / f"{number}.txt").write_text(text + "\n")
    assert rows_of(tmp_path) == sorted(ROWS)


def test_rows_without_a_label_are_counted(tmp_path, caplog):
    write_csv(tmp_path / "a.csv", [("text", "label"), *ROWS, ("no label", ""), ("nor here", " ")])
    assert rows_of(tmp_path / "a.csv") == sorted(ROWS)
    assert "2 rows without a label" in caplog.text


def test_an_ambiguous_label_names_the_candidates(tmp_path):
    write_csv(tmp_path / "a.csv", [("text", "team", "urgency"), *((*row, n % 2) for n, row in enumerate(ROWS))])
    with pytest.raises(wk.FormatError, match="'team', 'urgency'"):
        rows_of(tmp_path / "a.csv")
    assert rows_of(tmp_path / "a.csv", label_field="Team") == sorted(ROWS)


@pytest.fixture
def model(run, tmp_path):
    write_csv(tmp_path / "train.csv", [("text", "label"), *zip(*labelled(200), strict=True)])
    outcome = run("classifier", "train", "train.csv", "-o", "model.wk")
    assert "Chose svm" in outcome.err
    return "model.wk"


def test_predictions_go_back_into_a_workbook_as_text(run, model, tmp_path):
    rows = [["id", "text", "prediction"], ["007", "=soup+bread", "mine"], ["008", "", ""], [9, "snow storm", ""]]
    write_workbook(tmp_path / "new.xlsx", rows)
    assert run("classifier", "predict", model, "new.xlsx", "-o", "out.xlsx").status == 0
    written = (
        CalamineWorkbook.from_path(str(tmp_path / "out.xlsx"))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[:3] for row in written] == rows
    assert [row[3] for row in written[1:]] == ["food", "", "weather"]
    run("classifier", "predict", model, "new.xlsx", "-o", "out.csv")
    assert "007,'=soup+bread,mine,food," in (tmp_path / "out.csv").read_text("utf-8")


def test_lines_are_answered_in_their_places(run, model):
    lines = run("classifier", "predict", model, stdin="soup and bread\n\nsnow storm").out.split("\n")
    assert [line.partition("\t")[0] for line in lines] == ["food", "", "weather", ""]
    assert json.loads(run("classifier", "eval", model, "train.csv", "--json").out)["accuracy"] > 0.9


def test_filter_by_a_model_of_one_corpus_for_each_label(run, tmp_path):
    (tmp_path / "good.txt").write_text("soup and bread\nsalt and butter\n")
    (tmp_path / "bad.txt").write_text("buy now\nclick here now\n")
    run("classifier", "train", "--class", "good=good.txt", "--class", "bad=bad.txt", "-o", "quality.wk")
    stdin = '{"id": 1, "text": "click now"}\n{"id": 2, "text": "bread and butter"}\n'
    outcome = run("classifier", "filter", "quality.wk", "--label", "good", "--min", 0.5, stdin=stdin)
    [kept] = map(json.loads, outcome.out.splitlines())
    assert kept["id"] == 2 and kept["probability_good"] > 0.5


def test_data_frames_and_their_missing_values():
    frame = pd.DataFrame([*ROWS, ("no label", None), (None, "NA")], columns=["Text", "label"]).convert_dtypes()
    assert rows_of(frame) == rows_of((frame["Text"], frame["label"])) == sorted(ROWS)
    assert rows_of(["a", "b"], labels=np.array([1, np.nan], np.float32)) == [("a", 1)]
    assert [p.label for p in wk.Classifier.train(frame).predict(frame)[3::2]] == ["007", None]


def test_dates_stay_dates_and_files_keep_their_names(run, model, tmp_path):
    (tmp_path / "new.csv").write_text("text,day,done\nsoup,2024-01-02,True\n")
    run("classifier", "predict", model, "new.csv", "-o", "out.xlsx")
    written = CalamineWorkbook.from_path(str(tmp_path / "out.xlsx")).get_sheet_by_index(0, load_merged_cells=False)
    assert written.to_python()[1][:3] == ["soup", date(2024, 1, 2), True]
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("soup\nbread\n")
    run("classifier", "predict", model, "?.txt", "--unit", "file", "-o", "out.jsonl")
    assert [json.loads(line)["file"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == [
        "a.txt",
        "b.txt",
    ]


def test_the_sheet_is_the_one_named_or_the_fullest_that_is_visible(run, tmp_path):
    sheets = {"New": [("text",), ("more soup",)], "Done": [("text", "label"), *ROWS], "Lists": [("text",)] * 9}
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
        sheet.hide()
    assert "'Done'; --sheet" in run("classifier", "train", "a.xlsx", "-o", "a.wk").err
    assert run("classifier", "predict", "a.wk", "a.xlsx", "--sheet", "new", "-o", "a.csv").status == 0
    assert pd.read_csv("a.csv", keep_default_na=False)[["text", "prediction"]].values.tolist() == [["more soup", "NA"]]
    assert "one of 'New', 'Done', 'Lists'" in run("classifier", "predict", "a.wk", "a.xlsx", "--sheet", "old").err
