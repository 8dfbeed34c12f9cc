"""Labelled data in the shapes that analysts have: several labels, typed labels, and several fields of text."""

import csv
import json
import logging
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import workings as wk
from workings.documents.frames import plain_texts
from workings.documents.labelled import labels_alone, read_rows

NAMES = ["food", "price", "service"]
_random = random.Random(0)
TEXTS = [f"This is review number {n} of the place" for n in range(60)]
LABELS = [sorted(_random.sample(NAMES, _random.choice([1, 1, 2]))) for _ in TEXTS]
MATRIX = [[int(name in labels) for name in NAMES] for labels in LABELS]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records", indent=1),
    "parquet": lambda frame, path: frame.to_parquet(path),
}
IN_PYTHON = {"frame": lambda frame: frame, "dicts": lambda frame: frame.to_dict("records"), "arrow": pa.table}
FORMS = [*WRITERS, *IN_PYTHON]


@pytest.fixture(autouse=True)
def _notices(caplog):
    caplog.set_level(logging.INFO, "workings")


@pytest.fixture
def stored(tmp_path):
    def stored(columns, form="csv"):
        frame = pd.DataFrame(columns)
        if form in IN_PYTHON:
            return IN_PYTHON[form](frame)
        WRITERS[form](frame, path := tmp_path / f"data.{form}")
        return path

    return stored


def read(data, *arguments, **options):
    texts, labels = wk.read_labelled(data, *arguments, **options)
    return texts, [sorted(own) if isinstance(own, list) else own for own in labels]


def of_cells(cells, **options):
    return wk.read_labelled(TEXTS[: len(cells)], cells, **options).labels


def marked(yes=1, no=0):
    return {name: [yes if name in labels else no for labels in LABELS] for name in NAMES}


def long_frame():
    return pd.DataFrame({"id": range(len(TEXTS)), "text": TEXTS, "label": LABELS}).explode("label")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["labels", "tags", "aspects"])
def test_lists(stored, form, name):
    assert read(stored({"id": range(60), "text": TEXTS, name: LABELS}, form)) == (TEXTS, LABELS)


@pytest.mark.parametrize("kind", [tuple, set, np.array, pd.Series])
def test_pythons_collections(kind):
    assert read(TEXTS, map(kind, LABELS)) == (TEXTS, LABELS)


@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda labels: str(tuple(labels)),
        lambda labels: str(set(labels)),
        lambda labels: str(np.array(labels)),
        lambda labels: str(list(np.array(labels))),
        lambda labels: f"[{', '.join(labels)}]",
        lambda labels: "{" + ",".join(labels) + "}",
        lambda labels: f"c({json.dumps(labels)[1:-1]})" if len(labels) > 1 else labels[0],
    ],
)
def test_lists_that_were_written_into_cells(stored, written):
    assert read(stored({"text": TEXTS, "label": map(written, LABELS)})) == (TEXTS, LABELS)


@pytest.mark.parametrize("written", [str, json.dumps])
def test_the_items_of_a_written_list_keep_their_marks_and_types(stored, written):
    for labels in ([["it's", 'a "b"'], ["Food, drink", "a\\b"], ["😀"], []], [[3, 10], [2], [], [0]]):
        assert wk.read_labelled(stored({"text": TEXTS[:4], "label": map(written, labels)})).labels == labels


@pytest.mark.parametrize(
    "cells",
    [
        ["Arts, Culture", "Sport", "Politics"],
        ["Yes, always", "Yes, sometimes", "No"],
        ["Austin, Texas", "Dallas, Texas", "Paris"],
        ["Other (food, price)", "food", "price"],
        ["[deleted]", "[spam]"],
        ["(0, 5]", "(5, 10]"],
        ["(none)", "food"],
        ["1,0", "0,0", "1"],
    ],
)
def test_classes_that_only_look_like_lists(cells):
    assert of_cells(cells) == cells


@pytest.mark.parametrize("mark", [",", ", ", ";", "; ", "|", " | ", "\n", "、"])
def test_parted_cells(stored, mark):
    path = stored({"text": TEXTS, "label": map(mark.join, LABELS)})
    assert read(path, multi_label=True) == (TEXTS, LABELS)
    assert wk.read_labelled(path, multi_label=False).labels == list(map(mark.join, LABELS))
    with pytest.raises(wk.FormatError, match=r"--multi-label.*--no-multi-label"):
        wk.read_labelled(path)


def test_parts_that_never_stand_alone_but_are_combined_differently():
    with pytest.raises(wk.FormatError, match="--multi-label"):
        of_cells(["food, price", "price, service"])


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Food, drink;price", "Food, drink", "Food", "drink"], [["Food, drink", "price"], ["Food, drink"]]),
        (["Food, drink", "price;service"], [["Food, drink"], ["price", "service"]]),
        (["food,price", "food;service", "price"], [["food", "price"], ["food", "service"]]),
        (['"Food, drink", price', "Other (a, b),price,"], [["Food, drink", "price"], ["Other (a, b)", "price"]]),
        (["a,a", "b"], [["a"], ["b"]]),
    ],
)
def test_commas_in_names_and_between_them(cells, labels):
    assert of_cells(cells, multi_label=True)[:2] == labels


def test_spellings_merge_across_lists(stored):
    path = stored({"text": TEXTS[:3], "label": ["food;Price", "price;FOOD;food", "price"]})
    assert read(path, multi_label=True)[1] == [["food", "price"], ["food", "price"], ["price"]]


def test_repeated_label_words(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("__label__1 hot soup\n__label__1 __label__2 dear soup\nno label\n")
    assert read(path) == (["hot soup", "dear soup"], [["1"], ["1", "2"]])
    with pytest.raises(wk.FormatError, match=r"line 2.*several labels"):
        read(path, multi_label=False)


def test_an_empty_list_says_that_no_label_applies_and_an_empty_cell_says_nothing(caplog):
    rows = read_rows(TEXTS[:5], [["a", "b"], [], None, "", "b"])
    assert rows == ([TEXTS[0], TEXTS[1], TEXTS[4]], [["a", "b"], [], ["b"]], [[(0, 0)], [(0, 1)], [(0, 4)]])
    assert "Left out 2 rows without a label" in caplog.text and "Kept 1 row to which no label applies" in caplog.text


def test_lists_of_one_label_each():
    assert of_cells([["a"], ["b"]]) == ["a", "b"]
    assert of_cells(["a", "b"], multi_label=True) == [["a"], ["b"]]
    assert of_cells(["['a']", "[]", "['b']"], multi_label=False) == ["a", "b"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("yes", "no"), [(1, 0), (True, False), (1.0, None), ("x", ""), ("Yes", "no")])
def test_a_column_for_each_label(stored, form, yes, no):
    assert read(stored({"id": range(60), "text": TEXTS, **marked(yes, no)}, form)) == (TEXTS, LABELS)


def test_other_columns_beside_those_of_the_labels(stored):
    about = {"day": ["2024-01-02", "2024-01-03"] * 30, "source": ["web", "mail"] * 30, "checked": 1, "notes": ""}
    assert read(stored({"text": TEXTS, **about, **marked()})) == (TEXTS, LABELS)
    path = stored({"text": TEXTS, "team": ["a", "b"] * 30, **marked()})
    with pytest.raises(wk.FormatError, match=r"(?s)'team'.*--label-field food,price,service"):
        read(path)
    assert read(path, label_field="Food, price,service") == read(path, label_field=NAMES) == (TEXTS, LABELS)
    assert read(path, multi_label=True) == (TEXTS, LABELS)
    with pytest.raises(wk.FormatError, match="called 'prize'"):
        read(path, label_field="food,prize")


@pytest.mark.parametrize("name", ["label", "Category", "tags"])
def test_flags_do_not_take_over_from_the_label(stored, name):
    assert read(stored({"text": TEXTS, **marked(), name: ["a", "b"] * 30}))[1] == ["a", "b"] * 30


def test_a_tick_does_not_take_over_from_a_label_of_0_and_1(stored):
    assert read(stored({"text": TEXTS, "spam": [0, 1] * 30, "seen": ["x", "", ""] * 20}))[1] == [0, 1] * 30


def test_free_tags_do_not_take_over_from_the_field_that_recurs(stored):
    tags = [["news", f"tag{n}"] for n in range(60)]
    assert read(stored({"text": TEXTS, "tags": tags, "team": ["a", "b"] * 30}, "jsonl"))[1] == ["a", "b"] * 30


def test_one_hot_columns_are_one_label(stored):
    labels = ["number", "url", "no"] * 20
    path = stored({"text": TEXTS, **pd.get_dummies(labels)})
    assert read(path)[1] == labels
    assert read(path, multi_label=True)[1] == [[label] for label in labels]


def test_a_slip_in_a_column_is_named(stored):
    columns = marked()
    columns["price"][7] = 11
    with pytest.raises(wk.FormatError, match=r"line 9.*'price'.*'11'"):
        read(stored({"text": TEXTS, **columns}))


def test_a_row_of_totals_is_no_slip(stored):
    columns = {name: [f"{mark:e}" for mark in marks] + [sum(marks)] for name, marks in marked().items()}
    assert read(stored({"text": [*TEXTS, ""], **columns})) == (TEXTS, LABELS)


def test_blank_rows_of_a_sheet(stored, caplog):
    def with_rows(columns, place, count):
        blanks = {name: [*values[:place], *[None] * count, *values[place:]] for name, values in columns.items()}
        return read(stored({"text": [f"the text is {n}" for n in range(60 + count)], **blanks}))[1]

    assert with_rows(marked(), 5, 2) == LABELS
    assert with_rows(marked("x", None), 5, 2) == [*LABELS[:5], [], [], *LABELS[5:]]
    assert with_rows(marked("x", None), 60, 2) == [*LABELS, [], []]
    assert with_rows(marked("x", None), 60, 30) == LABELS
    assert "last 30 rows have no mark" in caplog.text


@pytest.mark.parametrize("kind", [list, np.array, sparse.csr_array, pd.DataFrame, lambda rows: np.array(rows, bool)])
def test_a_matrix_of_labels(kind):
    numbers = [[NAMES.index(label) for label in labels] for labels in LABELS]
    assert of_cells_of_all(kind(MATRIX)) == labels_alone(kind(MATRIX)) == numbers


def of_cells_of_all(labels):
    return wk.read_labelled(TEXTS, labels).labels


def test_a_sparse_matrix_is_not_made_dense():
    assert labels_alone(sparse.csr_array(([1, 1], ([0, 0], [3, 10**11])), (2, 10**12))) == [[3, 10**11], []]


def test_a_frame_of_labels():
    assert of_cells_of_all(pd.DataFrame(marked())) == LABELS
    assert (
        of_cells_of_all(pd.DataFrame({"y": [0, 1] * 30})) == of_cells_of_all(np.array([[0], [1]] * 30)) == [0, 1] * 30
    )


def test_an_object_of_labels(stored):
    path = stored({"text": TEXTS, "labels": [dict(zip(NAMES, row, strict=True)) for row in MATRIX]}, "jsonl")
    assert read(path) == read(path, label_field="labels") == (TEXTS, LABELS)


def test_columns_that_each_hold_a_label(stored):
    path = stored({"text": TEXTS, "first": [own[0] for own in LABELS], "second": ["".join(own[1:]) for own in LABELS]})
    assert read(path, label_field="first,second") == (TEXTS, LABELS)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("columns", [["id", "text", "label"], ["text", "label"]])
@pytest.mark.parametrize("order", ["id", "label"])
def test_a_row_for_each_label(stored, form, columns, order, caplog):
    frame = long_frame().sort_values(order)[columns].reset_index(drop=True)
    data = stored(frame, form)
    rows = read_rows(data)
    assert dict(zip(rows.texts, map(sorted, rows.labels), strict=True)) == dict(zip(TEXTS, LABELS, strict=True))
    for text, places in zip(rows.texts, rows.places, strict=True):
        assert places == [(0, row) for row in frame.index[frame["text"] == text]]
    assert "--no-multi-label" in caplog.text
    assert read(data, multi_label=False) == (list(frame["text"]), list(frame["label"]))


def test_a_text_that_is_written_once_for_its_rows(stored, tmp_path):
    frame = long_frame()
    frame.set_index(["text", "label"]).assign(id=None).to_excel(tmp_path / "merged.xlsx")
    assert read(tmp_path / "merged.xlsx") == (TEXTS, LABELS)
    frame["text"] = frame["text"].mask(frame["id"].duplicated().to_numpy())
    assert read(stored(frame)) == (TEXTS, LABELS)


def test_an_id_decides_where_few_texts_have_several_labels(stored):
    frame = pd.DataFrame({"id": range(60), "text": TEXTS, "label": NAMES * 20})
    frame = pd.concat([frame, frame[:3].assign(label="other")], ignore_index=True)
    assert len(read(stored(frame))[0]) == 60
    assert len(read(stored(frame.assign(id=range(63))))[0]) == 63
    assert len(read(stored(frame.drop(columns="id")), multi_label=True)[0]) == 60


@pytest.mark.parametrize("voters", [2, 3, 5])
@pytest.mark.parametrize("agreement", [0.4, 0.9])
def test_votes_are_not_several_labels(stored, voters, agreement):
    rng = random.Random(voters)
    votes = [
        {"id": n, "text": text, "label": NAMES[n % 3] if rng.random() < agreement else rng.choice(NAMES)}
        for n, text in enumerate(TEXTS)
        for _ in range(voters)
    ]
    assert read(stored(votes))[1] == [vote["label"] for vote in votes]


def test_a_second_opinion_is_not_a_second_label(stored):
    frame = long_frame()
    frame["annotator_id"] = frame.groupby("id").cumcount().to_numpy()
    assert read(stored(frame))[1] == list(frame["label"])


def test_records_with_ids_of_their_own_are_different_documents(stored):
    rows = [{"text": text, "label": label} for n, text in enumerate(TEXTS) for label in NAMES[n % 2 :][: 1 + (n < 12)]]
    assert len(read(stored(rows))[0]) == 60
    assert len(read(stored([{"ID": n, **row} for n, row in enumerate(rows)]))[0]) == 72


def test_texts_that_come_once_with_every_class_are_not_several_labels(stored):
    assert read(stored({"text": np.repeat(TEXTS, 3), "label": NAMES * 60}))[1] == NAMES * 60


def test_a_melted_table(stored):
    assert read(stored(pd.DataFrame({"text": TEXTS, **marked()}).melt("text", var_name="label"))) == (TEXTS, LABELS)


def test_the_id_of_a_class_is_a_label(stored):
    assert read(stored({"text": TEXTS, "id": range(60), "team_id": [3, 4] * 30}))[1] == [3, 4] * 30
    with pytest.raises(wk.FormatError, match="'category_id'"):
        read(stored({"text": TEXTS, "category_id": [3, 4] * 30, **marked()}))


def test_the_option_picks_the_column_that_has_several_labels(stored):
    path = stored({"text": TEXTS, "team": ["a", "b"] * 30, "aspects": map(";".join, LABELS)})
    assert read(path, multi_label=True) == (TEXTS, LABELS)
    path = stored({"text": TEXTS, **marked(), "topic": [0] * 59 + [1]})
    assert read(path, multi_label=True)[1] == [*LABELS[:-1], [*LABELS[-1], "topic"]]


def test_gaps_and_numbers_among_written_lists():
    assert of_cells(["['a', 'b']", "nan", "['a']"]) == [["a", "b"], ["a"]]
    assert of_cells(["()", "a"]) == ["()", "a"]
    assert of_cells(["[" + "'\\" * 100_000 + "]", "a"])[1] == "a"


def test_scores_are_not_labels():
    with pytest.raises(wk.FormatError, match="look like scores"):
        of_cells(np.array([[0.2, 0.8], [1, 0]]))


def test_equal_texts_with_lists_stay_apart():
    assert read(["same", "same"], ["a;b", "c"], multi_label=True)[1] == [["a", "b"], ["c"]]


def typed(labels):
    return [(type(label), label) for label in labels]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("given", "labels"),
    [([0, -1, 20], [0, -1, 20]), ([1.0, None, 0.0], [1, 0]), ([True, None, False], [True, False])],
)
def test_numbers_and_truth_values_keep_their_type(stored, form, given, labels):
    assert typed(read(stored({"text": TEXTS[:3], "label": given}, form))[1]) == typed(labels)


@pytest.mark.parametrize("form", FORMS)
def test_strings_stay_strings_where_the_format_has_types(stored, form):
    kind = int if form in ("csv", "tsv", "xlsx") else str
    assert typed(read(stored({"text": TEXTS[:2], "label": ["1", "2"]}, form))[1]) == typed(map(kind, "12"))
    for labels in (["1", "007"], ["1", "NA"], ["2.10", "2"], ["+1", "-1"]):
        assert read(stored({"text": TEXTS[:2], "label": labels}, form))[1] == labels


@pytest.mark.parametrize(
    "given", [np.array([2, 1], np.uint8), pd.Categorical([2, 1]), pd.array([2, 1], "Int64"), pa.array([2, 1])]
)
def test_the_integers_of_other_libraries(given):
    assert typed(of_cells(given)) == typed([2, 1])


def test_labels_have_one_type(stored):
    assert of_cells([1, "a", True]) == ["1", "a", "True"]
    assert typed(wk.read_labelled({0: ["a"], 1: ["b"]}).labels) == typed([0, 1])
    assert read(stored({"text": TEXTS[:2], "label": ["3,10", 2]}, "xlsx"), multi_label=True)[1] == [[3, 10], [2]]


def test_places_count_the_records_that_are_left_out(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nOne. Two.,a\n,b\nthree,\n\nfour,b\n")
    (tmp_path / "b.jsonl").write_text('{"text": "five"}\n{"text": "six", "label": "a"}\n')
    assert read_rows(tmp_path).places == [[(0, 0)], [(0, 3)], [(1, 1)]]
    assert read_rows(tmp_path, unit="sentence").places == [[(0, 0)], [(0, 0)], [(0, 3)], [(1, 1)]]


MAIL = {
    "Subject": ["Refund", None, "Refund", "Late"],
    "team": ["a", "b", "a", "b"],
    "body": ["I want it back", "Where is it", None, "It never came\nat all"],
}
JOINED = ["Refund\n\nI want it back", "Where is it", "Refund", "Late\n\nIt never came\nat all"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("field", ["subject,body", "Subject, body", ["subject", "body"]])
def test_several_fields_of_text(stored, form, field):
    data = stored(MAIL, form)
    assert read(data, text_field=field) == (JOINED, MAIL["team"])
    assert [text for chunk in wk.Corpus(data, text_field=field).chunks(unwrap=True) for text in chunk.texts()] == JOINED
    if form in IN_PYTHON:
        assert plain_texts(data, field) == JOINED


@pytest.mark.parametrize("form", FORMS)
def test_a_fields_name_may_have_a_comma(stored, form):
    data = stored({"Subject": MAIL["Subject"], "If so, why?": MAIL["body"]}, form)
    assert list(wk.Corpus(data, text_field="If so, why?")) == [text or "" for text in MAIL["body"]]
    for field in ("subject,If so, why?", ["subject", "If so, why?"]):
        assert list(wk.Corpus(data, text_field=field)) == JOINED
    data = stored({"If so, why?": TEXTS, "label": NAMES * 20}, form)
    assert wk.read_labelled(data, text_field="If so, why?").text_fields == ("If so, why?",)


@pytest.mark.parametrize("form", FORMS)
def test_a_misspelt_field_is_named(stored, form):
    with pytest.raises(wk.FormatError, match="called 'subjct'"):
        list(wk.Corpus(stored(MAIL, form), text_field="subjct,body"))


def test_records_may_lack_a_field(tmp_path):
    records = [{"mail": {"body": "one"}}, {"mail": {"subject": 404, "body": "two"}}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "a.json").write_text(json.dumps({"items": records}))
    for data in (tmp_path / "a.jsonl", tmp_path / "a.json", records, iter(records)):
        assert list(wk.Corpus(data, text_field="mail.subject,mail.body")) == ["one", "404\n\ntwo"]


def test_only_a_handful_of_records_may_all_lack_a_field(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(line := '{"body": "one", "labels": ["a", "b"]}\n')
    assert list(wk.Corpus(path, text_field="subject,body")) == plain_texts([{"body": "one"}], "subject,body") == ["one"]
    path.write_text(line * 20)
    with pytest.raises(wk.FormatError, match="called 'subject'"):
        list(wk.Corpus(path, text_field="subject,body"))


def test_several_columns_by_their_numbers(tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows((n % 2, f"Title {n}", text) for n, text in enumerate(TEXTS))
    texts, labels = read(tmp_path / "a.csv", text_field="2,3")
    assert (texts[1], labels) == (f"Title 1\n\n{TEXTS[1]}", [0, 1] * 30)


@pytest.mark.parametrize("form", WRITERS)
def test_records_with_several_fields_come_back_as_they_went_in(stored, tmp_path, form):
    path = stored(MAIL, form)
    model = wk.Classifier.train(path, text_field="subject,body", algorithm="naive-bayes")
    model.write_predictions(path, tmp_path / "out.jsonl", text_field="subject,body")
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert {name: [record.get(name) or None for record in records] for name in MAIL} == MAIL
    assert [record["prediction"] for record in records] == MAIL["team"]


def test_a_table_without_texts_is_not_read_with_its_labels_as_texts(tmp_path):
    rows = (f"{number},{topic},{number % 2}" for number, topic in enumerate(["lost my card", "pay a bill"] * 20))
    (tmp_path / "labels.csv").write_text("\n".join(["id,label,team", *rows]), "utf-8")
    with pytest.raises(wk.FormatError, match="'label' would be the text"):
        wk.read_labelled(tmp_path / "labels.csv")
