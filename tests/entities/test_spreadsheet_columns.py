"""Words and tags as spreadsheets save them."""

import csv
import io

import pytest

import workings as wk
from workings.entities.reading import read_annotated

SENTENCES = [
    [("Maria", "B-PER"), (",", "O"), ("in", "O"), ("New", "B-LOC"), ("York", "I-LOC")],
    [("12", "O"), ('"', "O"), (";", "O"), ("for", "O"), ("Ola", "B-PER")],
] * 2
EXPECTED = [("Maria , in New York", ["Maria", "New York"]), ('12 " ; for Ola', ["Ola"])] * 2
LAYOUTS = {
    "words and tags": (["Word", "Tag"], lambda s, w, word, tag: [word, tag]),
    "ids": (["sentence", "word", "tag"], lambda s, w, word, tag: [f"s{s}", word, tag]),
    "numbers": (["sentence_id", "words", "labels"], lambda s, w, word, tag: [s, word, tag]),
    "an id on the first word": (
        ["Sentence #", "Word", "POS", "Tag"],
        lambda s, w, word, tag: [f"Sentence: {s}" if w == 1 else "", word, "NN", tag],
    ),
    "both numbered": (["sent", "n", "token", "ner"], lambda s, w, word, tag: [s, w, word, tag]),
}


def saved(path, layout, delimiter, has_header, has_blank_rows):
    headings, cells = LAYOUTS[layout]
    rows = [headings] if has_header else []
    for s, sentence in enumerate(SENTENCES, 1):
        rows += [cells(s, w, *pair) for w, pair in enumerate(sentence, 1)]
        rows += [[""] * len(headings)] if has_blank_rows or layout == "words and tags" else []
    path = path / ("sheet.tsv" if delimiter == "\t" else "sheet.csv")
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


@pytest.mark.parametrize("has_blank_rows", [True, False])
@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_sentences(layout, delimiter, has_header, has_blank_rows, tmp_path):
    passages = read_annotated(saved(tmp_path, layout, delimiter, has_header, has_blank_rows))
    assert [(passage.text, [span.text for span in passage.spans]) for passage in passages] == EXPECTED


@pytest.mark.parametrize("delimiter", ["\t", ";"])
def test_the_sheet_comes_back_with_one_more_column(delimiter, run, tmp_path):
    sheet = saved(tmp_path, "an id on the first word", delimiter, has_header=True, has_blank_rows=False)
    wk.EntityRecognizer.train(sheet).save("m.wk")
    assert run("entities", "predict", "m.wk", sheet, "-o", f"out{sheet.suffix}").status == 0
    given, found = (
        list(filter(None, csv.reader(io.StringIO(path.read_text()), delimiter=delimiter)))
        for path in (sheet, tmp_path / f"out{sheet.suffix}")
    )
    assert found == [[*given[0], "predicted"], *([*row, row[-1]] for row in given[1:])]


def test_a_tag_that_was_left_empty_is_named(tmp_path):
    (tmp_path / "a.tsv").write_text("Maria\tB-PER\nflew\t\nhome\t\ntoday\t\n")
    with pytest.raises(wk.FormatError, match=r"line 2.*flew.*lacks"):
        read_annotated(tmp_path / "a.tsv")
