"""A workbook comes back whole, as two other readers see it."""

import tracemalloc
import zipfile
from datetime import datetime
from functools import partial

import openpyxl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook
from samples import prose

import workings as wk

GOOD, BAD = "The cat of fur.", "Zebra quantum xylophone"
CODES = ["12345", "True", "2024-03-01", "=HYPERLINK(1)"]


@pytest.fixture(scope="module")
def model():
    return wk.NgramModel.train(prose())


@pytest.fixture(scope="module")
def sift(model):
    return partial(model.filter, by="perplexity")


@pytest.fixture
def book(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        totals, sheet = book.add_worksheet("Totals"), book.add_worksheet("My data")
        totals.write_formula("A1", "=SUM('My data'!C4:C7)", None, 0.0002)
        totals.write_formula("A2", "='My data'!C6", None, 0.00005)
        sheet.merge_range("A1:D1", "Tickets")
        sheet.add_table("A3:E7", {"columns": [{"header": name} for name in ("text", "code", "rate", "twice", "day")]})
        for row, (text, code) in enumerate(zip([BAD, GOOD, GOOD, BAD], CODES, strict=True), 3):
            sheet.write_string(row, 0, text)
            sheet.write_string(row, 1, code)
            sheet.write_number(row, 2, 0.00005, book.add_format({"num_format": "0.000%"}))
            sheet.write_formula(row, 3, f"=C{row + 1}*2", None, 0.0001)
            sheet.write_datetime(row, 4, datetime(2024, 3, row), book.add_format({"num_format": "d mmm"}))
            sheet.write_comment(row, 1, f"note {row + 1}")
        sheet.data_validation("B4", {"validate": "list", "source": ["a"]})
        sheet.insert_textbox("K3", "A shape")
        book.define_name("Rates", "='My data'!$C$4:$C$7")
    return tmp_path / "in.xlsx"


def values(path, sheet="My data"):
    return CalamineWorkbook.from_path(str(path)).get_sheet_by_name(sheet, load_merged_cells=False).to_python()


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_copy_differs_only_in_our_column(model, sift, book, tmp_path):
    sift(book, tmp_path / "out.xlsx")
    before, after = parts(book), parts(tmp_path / "out.xlsx")
    assert list(before) == list(after)
    assert [name for name in before if before[name] != after[name]] == [
        "xl/worksheets/sheet2.xml",
        "xl/tables/table1.xml",
    ]
    rows = values(tmp_path / "out.xlsx")
    assert [row[:5] for row in rows] == values(book)
    assert [row[5] for row in rows[2:5]] == ["perplexity", model.score(BAD).perplexity, model.score(GOOD).perplexity]
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["My data"]
    assert (sheet["D5"].value, sheet["C5"].number_format, sheet["B7"].data_type) == ("=C5*2", "0.000%", "s")
    assert (sheet.tables["Table1"].ref, sheet.tables["Table1"].column_names[-1]) == ("A3:F7", "perplexity")


def test_rows_are_deleted_as_a_spreadsheet_would(sift, book, tmp_path):
    sift(book, tmp_path / "kept.xlsx", max=200, rejected=tmp_path / "rest.xlsx")
    assert [row[:5] for row in values(tmp_path / "kept.xlsx")] == [values(book)[row] for row in (0, 1, 2, 4, 5)]
    assert not any(b"Zebra" in part or b"note 4" in part for part in parts(tmp_path / "kept.xlsx").values())
    kept, rest = (openpyxl.load_workbook(tmp_path / name) for name in ("kept.xlsx", "rest.xlsx"))
    sheet = kept["My data"]
    assert [sheet["D4"].value, sheet["D5"].value, sheet["B4"].comment.text] == ["=C4*2", "=C5*2", "note 5"]
    assert (sheet.tables["Table1"].ref, kept.defined_names["Rates"].value) == ("A3:F5", "'My data'!$C$4:$C$5")
    assert [cell.value for cell in kept["Totals"]["A"]] == ["=SUM('My data'!C4:C5)", "='My data'!C5"]
    assert values(tmp_path / "kept.xlsx", "Totals")[-1] == [0.00005] and [0.0002] not in values(
        tmp_path / "kept.xlsx", "Totals"
    )
    assert rest["Totals"]["A2"].value == 0.00005


def test_a_formula_that_was_filled_down_survives_its_first_row(sift, book, tmp_path):
    content = parts(book)
    sheet = content["xl/worksheets/sheet2.xml"].replace(b"<f>C4*2", b'<f t="shared" ref="D4:D7" si="0">C4*2')
    for row in b"567":
        sheet = sheet.replace(b"<f>C%c*2</f>" % row, b'<f t="shared" si="0"/>')
    with zipfile.ZipFile(book, "w") as archive:
        for name, part in (content | {"xl/worksheets/sheet2.xml": sheet}).items():
            archive.writestr(name, part)
    sift(book, tmp_path / "kept.xlsx", max=200)
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "kept.xlsx")["My data"]["D"][3:]] == [
        "=C4*2",
        "=C5*2",
    ]


def test_kept_rows_keep_their_values(sift, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("My data")
        sheet.write_row(0, 0, ["label", "text", "n", "share", "note"])
        sheet.merge_range("A2:A4", "pos")
        for row, text in enumerate([BAD, GOOD, GOOD], 1):
            sheet.write_row(row, 1, [text, row])
            sheet.write_formula(row, 3, f"=C{row + 1}/SUM(C$2:C$4)", None, row / 8)
            sheet.merge_range(row, 4, row, 6, "wide")
        sheet.conditional_format("A2:C4", {"type": "formula", "criteria": "$C2>5", "format": book.add_format()})
    sift(tmp_path / "a.xlsx", tmp_path / "b.xlsx", max=200)
    assert [row[:4] for row in values(tmp_path / "b.xlsx")[1:]] == [["pos", GOOD, 2, 0.25], ["", GOOD, 3, 0.375]]
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    [rules] = sheet.conditional_formatting
    assert (str(rules.sqref), rules.rules[0].formula, sheet["H1"].value) == ("A2:C3", ["$C2>5"], "perplexity")
    assert wk.read_labelled(tmp_path / "b.xlsx").labels == ["pos", "pos"]


def test_a_text_that_was_never_calculated_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["a", "text"])
    book.active.append(["x", '=A2&" y"'])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(wk.FormatError, match="line 2: the text is a formula"):
        list(wk.Corpus(tmp_path / "a.xlsx"))


def test_a_text_that_looks_like_a_formula_is_guarded_in_csv(sift, book, tmp_path):
    sift(book, tmp_path / "out.csv")
    assert f"{BAD},'=HYPERLINK(1),5e-05,0.0001,2024-03-06," in (tmp_path / "out.csv").read_text("utf-8")


def test_json_keeps_its_types_in_a_new_workbook(sift, tmp_path):
    record = '{"text": "=1", "a": "12345", "b": "True", "c": 0.00005, "d": true, "e": 12345678901234567890}'
    (tmp_path / "a.jsonl").write_text(record)
    sift(tmp_path / "a.jsonl", tmp_path / "a.xlsx")
    assert values(tmp_path / "a.xlsx", "Sheet1")[1][:6] == [
        "=1",
        "12345",
        "True",
        0.00005,
        True,
        "12345678901234567890",
    ]


@pytest.mark.parametrize("stray", ["XFD2", "XFD1", "XFD1048576"])
def test_a_stray_cell_far_out_costs_no_memory(sift, tmp_path, stray):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", *(f"row {n}" for n in range(1000))])
        sheet.write(stray, "x")
    tracemalloc.start()
    texts = list(wk.Corpus(tmp_path / "a.xlsx"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(filter(None, texts)) == [f"row {n}" for n in range(1000)] and peak < 30e6
    sift(tmp_path / "a.xlsx", tmp_path / "b.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "b.xlsx").active
    assert (sheet["B1"].value, sheet[stray].value) == ("perplexity", "x")


def test_what_excel_cannot_hold_is_refused(sift, tmp_path):
    names = ["text", *(f"c{n}" for n in range(16_383))]
    with xlsxwriter.Workbook(tmp_path / "wide.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, names)
        sheet.write(1, 0, "a")
    (tmp_path / "wide.csv").write_text(",".join(names) + "\na\n")
    (tmp_path / "long.csv").write_text("text\n" + "😀" * 16_384 + "\n", "utf-8")
    for name, limit in (("wide.xlsx", "16,384 columns"), ("wide.csv", "16,384 columns"), ("long.csv", "32,767")):
        with pytest.raises(wk.UsageError, match=limit):
            sift(tmp_path / name, tmp_path / "out.xlsx")
        assert not (tmp_path / "out.xlsx").exists()
