"""A guess is made from a fair sample, is told, and drops no record. Where it is open, the file is refused."""

import codecs
import json
import logging

import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import prose

import workings as wk
from workings.speller.pairs import read_errors

TEXTS = list(dict.fromkeys(prose(60)))


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return saved


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("missing", [1, 1500])
@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "parquet"])
def test_a_field_that_is_empty_at_first_still_counts(saved, missing, suffix):
    abstracts = [None] * missing + [text.replace(",", "") for text in TEXTS]
    records = [{"title": f"A study of case {n}", "abstract": text} for n, text in enumerate(abstracts)]
    table = "title,abstract\n" + "".join(f"{record['title']},{record['abstract'] or ''}\n" for record in records)
    path = saved(f"a.{suffix}", {"json": json.dumps(records), "csv": table}.get(suffix, json_lines(records)))
    if suffix == "parquet":
        parquet.write_table(pa.Table.from_pylist(records), path)
    with pytest.raises(wk.FormatError, match="several hold prose: 'title', 'abstract'"):
        list(wk.Corpus(path))
    assert list(wk.Corpus(path, text_field="abstract")) == [text or "" for text in abstracts]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("document", "field"),
    [
        ({"data": [{"text": text} for text in TEXTS], "description": "All of our texts, from May."}, None),
        ({"description": "All of our texts, from May.", "data": TEXTS}, None),
        ({"data": [{"text": text} for text in TEXTS], "text": "Reviews"}, None),
        ({"message": "OK", "hits": {"hits": [{"_source": {"remark": text}} for text in TEXTS]}}, None),
        ({"train": [{"text": text} for text in TEXTS], "test": [{"text": "other"}]}, "train.text"),
        ([{"post": {"id": 1, "text": text}, "user": {"bio": "I like my soup hot"}} for text in TEXTS], None),
        ([{"post": {"a": text, "b": text[::-1]}} for text in TEXTS], "Post.A"),
    ],
)
def test_records_are_found_inside_an_object(saved, document, field, indent):
    assert list(wk.Corpus(saved("a.json", json.dumps(document, indent=indent)), text_field=field)) == TEXTS


def test_an_object_with_two_arrays_of_texts_is_refused(saved):
    path = saved("a.json", json.dumps({"train": [{"text": "a"}], "test": [{"text": "b"}]}))
    with pytest.raises(wk.FormatError, match=r"(?s)'train', 'test'.*--text-field train\.text"):
        list(wk.Corpus(path))


def test_an_object_with_a_text_is_one_record(saved):
    record = {"text": "The post.", "comments": [{"text": "A comment on it."}]}
    assert list(wk.Corpus(saved("a.json", json.dumps(record, indent=2)))) == ["The post."]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_nested_fields(saved, suffix):
    records = [
        {"post": {"text": text}, "meta": {"topic": "ab"[n % 2], "lang": "xy"[n % 2]}} for n, text in enumerate(TEXTS)
    ]
    path = saved(f"a.{suffix}", json_lines([*records, {"post": None, "meta": None}]))
    if suffix == "parquet":
        parquet.write_table(pa.Table.from_pylist([*records, {}]), path)
    assert list(wk.Corpus(path, text_field="post.text")) == [*TEXTS, ""]
    assert wk.read_labelled(path, text_field="post.text", label_field="meta.lang").labels[:2] == ["x", "y"]
    assert wk.read_labelled(path).labels[:2] == ["a", "b"]


LONG = ["The soup was cold again", "My parcel never came at all", "Please call me back today", "It broke after a week"]


@pytest.mark.parametrize(
    ("first", "others"),
    [
        ("101,Thanks!", "{n},{text}"),
        ("T-1,ok", "T-{n},{text}"),
        ("2024-01-01 10:00,Fine", "2024-02-0{n} 11:30,{text}"),
        ("good,Nice", "good,{text}"),
        ("review,I liked it very much", "review,{text}"),
        (",Thanks!", "{n},{text}"),
        ("Thanks!", "{text}"),
    ],
)
def test_a_first_record_is_not_taken_for_a_header(saved, first, others, caplog):
    caplog.set_level(logging.INFO)
    lines = [first, *(others.format(n=n, text=text) for n, text in enumerate(LONG, 2))]
    assert list(wk.Corpus(saved("a.csv", "\n".join(lines)))) == [first.rpartition(",")[2], *LONG]
    assert "no header" in caplog.text


@pytest.mark.parametrize(
    ("header", "others"),
    [
        ("Nr,Kommentar", "{n},{text}"),
        (",Kommentar", "{n},{text}"),
        ("0,1", "{n},{text}"),
        ("Zeit,What did you think of us?", "2024-02-0{n},{text}"),
        ("Gruppe,Kommentar", "gut,{text}"),
        ("Feedback", "{text}"),
        ("Umfrage 2024\n\nNr;Kommentar", "{n};{text}"),
        ("Von;mir\nAm;Montag\n\nNr;Kommentar", "{n};{text}"),
        ("Review,\nNr,Kommentar", "{n},{text}"),
    ],
)
def test_a_header_is_known_without_its_names(saved, header, others):
    lines = [header, *(others.format(n=n, text=text) for n, text in enumerate(LONG, 1))]
    assert list(wk.Corpus(saved("a.csv", "\n".join(lines)))) == LONG


def test_a_first_row_that_could_be_either_is_refused(saved):
    path = saved("a.csv", "\n".join(["Danke", *LONG]))
    with pytest.raises(wk.FormatError, match=r"(?s)line 1.*--header or --no-header"):
        list(wk.Corpus(path))
    assert (list(wk.Corpus(path, header=True)), list(wk.Corpus(path, header=False))) == (LONG, ["Danke", *LONG])


def test_a_column_is_chosen_by_its_number_whatever_the_cells_hold(saved):
    assert list(wk.Corpus(saved("a.csv", "1,a\n2,b\n3,c\n"), text_field="2")) == ["a", "b", "c"]


def test_an_empty_text_in_a_table_of_one_column_keeps_its_place(saved):
    assert list(wk.Corpus(saved("a.csv", 'text\na\n""\nb\n'))) == ["a", "", "b"]


def test_leading_spaces_are_text_unless_every_cell_has_them(saved):
    assert list(wk.Corpus(saved("a.csv", "id,text\n1,  a\n2, b\n"))) == ["  a", " b"]
    assert list(wk.Corpus(saved("b.csv", 'id, text\n1, a\n2, "b, c"\n'))) == ["a", "b, c"]


@pytest.mark.parametrize("arrow", ["->", " -> ", "=>", " → "])
def test_pairs_with_arrows(saved, arrow):
    path = saved("a.txt", f"teh{arrow}the\nfo{arrow}of\nadn{arrow}and, an\nnto{arrow}not, into,\n")
    expected = [["teh", "the"], ["fo", "of"], ["adn", "and"], ["adn", "an"], ["nto", "not"], ["nto", "into"]]
    assert read_errors(path, "utf-8") == expected


def test_a_pair_with_another_separator_is_no_heading(saved):
    with pytest.raises(wk.FormatError, match=r"line 1.*teh->the"):
        read_errors(saved("a.txt", "teh->the\nadn\tand\nfo\tof\n"), "utf-8")


@pytest.mark.parametrize("rating", ["NaN", "n/a", "", "#DIV/0!", "about 7", "７．５"])
def test_a_first_row_with_a_bad_number_is_no_heading(saved, rating):
    vectors = wk.Vectors.from_vectors({"a": [1, 0], "b": [1, 1], "c": [0, 1]})
    with pytest.raises(wk.FormatError, match="line 1"):
        vectors.evaluate(saved("a.tsv", f"a\tb\t{rating}\nb\tc\t1\na\tc\t2\n"))
    assert vectors.evaluate(saved("b.tsv", "Word 1\tWord 2\tSimLex999\nb\tc\t1\na\tc\t2\n")).total == 2


def test_labels_that_look_the_same_are_one(saved):
    path = saved("a.csv", "text,label\na,café noir\nb,café noir\nc,cafe\u0301 noir\nd,café\xa0noir\n")
    assert wk.read_labelled(path).labels == ["café noir"] * 4


def test_a_whole_number_is_one_label_with_or_without_its_point(saved, tmp_path):
    saved("a.csv", "text,label\na,1.0\nb,0.0\nc,\nd,1.0\n")
    saved("b.csv", "text,label\ne,1\nf,0\ng,007\nh,2.10\ni,7\nj,2.1\n")
    assert wk.read_labelled(tmp_path).labels == ["1", "0", "1", "1", "0", "007", "2.10", "7", "2.1"]


@pytest.mark.parametrize(
    ("trained", "gold"), [(["1.0", "0.0"], ["1", "0"]), (["1", "0"], ["1.0", "0.0"]), ("ab", "AB")]
)
def test_gold_labels_are_matched_to_the_models_spelling(saved, trained, gold):
    model = wk.Classifier.train(["soup", "wind"], list(trained), algorithm="naive-bayes")
    assert model.evaluate(saved("a.csv", f"text,label\nsoup,{gold[0]}\nwind,{gold[1]}\n")).accuracy == 1


@pytest.mark.parametrize(
    "pattern", ["{split}/{label}", "{label}/{split}", "news-{split}/{label}", "{label}/{label}-{split}", "all/{label}"]
)
def test_splits_are_not_labels(saved, tmp_path, pattern):
    for split in ("train", "test"):
        for label in ("pos", "neg"):
            saved(f"{pattern.format(split=split, label=label)}/{split}.txt", label)
    texts, labels = wk.read_labelled(tmp_path)
    assert texts == labels and len(labels) == 4


def test_folders_that_cross_are_refused_until_a_level_is_named(saved, tmp_path):
    for year in ("2019", "2020"):
        for label in ("pos", "neg"):
            saved(f"{year}/{label}/a.txt", label)
    with pytest.raises(wk.FormatError, match="--label-field 1 or 2"):
        wk.read_labelled(tmp_path)
    assert wk.read_labelled(tmp_path, label_field="2").labels == ["neg", "pos"] * 2


def test_train_and_test_alone_are_not_classes(saved, tmp_path):
    saved("train/a.txt", "a"), saved("test/b.txt", "b")
    with pytest.raises(wk.FormatError, match="not labels"):
        wk.read_labelled(tmp_path)


@pytest.mark.parametrize("header", ["text\tlabel", "Beschwerde\tGruppe"])
@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")])
def test_excels_unicode_text(saved, header, mark, encoding):
    lines = [header, *(f'"{text}, é"\t{n % 2}' for n, text in enumerate(LONG))]
    path = saved("a.txt", mark + "\r\n".join(lines).encode(encoding))
    assert wk.read_labelled(path) == ([f"{text}, é" for text in LONG], [0, 1, 0, 1])
    assert list(wk.Corpus(path)) == [f"{text}, é" for text in LONG]


@pytest.mark.parametrize("orient", ["columns", "index", "split", "values", "list"])
def test_other_shapes_of_pandas_are_refused_with_the_cure(saved, orient):
    frame = pd.DataFrame({"id": range(4), "text": LONG})
    path = saved("a.json", json.dumps(frame.to_dict("list")) if orient == "list" else frame.to_json(orient=orient))
    with pytest.raises(wk.FormatError, match='orient="records"'):
        list(wk.Corpus(path))


def test_the_folders_of_partitioned_parquet_are_a_column(tmp_path):
    frame = pd.DataFrame({"text": LONG, "label": ["a b", "a b", "c", "c"], "lang": ["x", "y"] * 2})
    frame.to_parquet(tmp_path, partition_cols=["label"])
    assert wk.read_labelled(tmp_path) == (LONG, list(frame["label"]))


def test_a_label_that_is_merged_over_rows_counts_for_each(tmp_path):
    frame = pd.DataFrame({"label": list("aabb"), "n": range(4), "text": LONG})
    frame.set_index(["label", "n"]).to_excel(tmp_path / "a.xlsx")
    assert wk.read_labelled(tmp_path / "a.xlsx") == (LONG, list("aabb"))


@pytest.mark.parametrize(
    "content",
    [
        "ann,voice,{0}\nbob,text,{1}\ncy,voice,{2}\ndi,voice,{3}",
        "text,{0}\nimage,{1}\ntext,{2}\nimage,{3}",
        ",{0}\n1,{1}\n0,{2}\n1,{3}",
        "Review,Comment\n5,{0}\n4,{1}\n3,{2}\n1,{3}",
        "What would you like to tell us?,Which team should answer?\n{0},a\n{1},b\n{2},a\n{3},b",
        'Q1,text\nTeam?,Tell us\n"{{""ImportId"":""QID1""}}",x\n1,{0}\n2,{1}\n3,{2}\n4,{3}',
        "\ufeffid,text\n1,{0}\n2,{1}\n\ufeffid,text\n3,{2}\n4,{3}",
        "Survey,Spring\nExported,2024\n\nid,Answer\n1,{0}\n2,{1}\n3,{2}\n4,{3}",
        '"text"\t"n"\n"1"\t"{0}"\t5\n"2"\t"{1}"\t5\n"3"\t"{2}"\t5\n"4"\t"{3}"\t5',
    ],
    ids=[
        "a cell reads text",
        "a label is text",
        "no first label",
        "stars",
        "survey",
        "Qualtrics",
        "joined files",
        "facts above",
        "R",
    ],
)
def test_exports_of_other_tools(saved, content):
    assert list(wk.Corpus(saved("a.csv", content.format(*LONG)))) == LONG


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Content,Remark\nvideo,{0}\nimage,{1}\nvideo,{2}", "the prose is in 'Remark'"),
        ("What do you think of us?\n{0}\n{1}\n{2}", "a header or the first record"),
        ("mary,{0}\nuser1,{1}\nuser2,{2}", "a header or the first record"),
        ("complaint,{0}\npraise,{1}", "a header or the first record"),
        ("review,{0}\nnews,{1}\nblog,{2}", "a header or the first record"),
        ("urgent,Help me\na,{0}\na,{1}\nb,{2}\nb,{3}", "a header or the first record"),
        ("Hello, {0}\nWell, {1}\nYes, {2}", "whether its commas part cells"),
        ('id,text\nA1,{0}\nA2,"{1}\nA3,{2}\nA4,size 5"\nA5,{3}', "line 3: a quoted cell"),
        ("label,text\na,{0}\ntext,label\n{1},b", "line 3: this is the header again"),
        ("id,text,n\n1,{0},4\n2,first half\nsecond half,5\n3,{1},6", "line 4: the row has 2 cells"),
        ("id,text,n\n1,{0},4\n2,Hello, world,\n3,{1},6", "line 3: the row has 4 cells"),
        ('id,text\n1,"{0}\n2,{1}\n3,it is 15"\n4,{2}', "line 2: a quoted cell"),
    ],
)
def test_what_would_be_misread_is_refused(saved, content, message):
    with pytest.raises(wk.FormatError, match=message):
        list(wk.Corpus(saved("a.csv", content.format(*LONG))))


def test_lines_inside_a_cell_may_look_like_rows(saved):
    content = 'id,text,label\n1,"Hi, there\nyes, no, maybe"\n2,"The values were\n3,4 and 5",b\n'
    assert list(wk.Corpus(saved("a.csv", content))) == ["Hi, there\nyes, no, maybe", "The values were\n3,4 and 5"]
    content = 'id\ttext\tnote\n1\t"I came\n2\tI sat\n3\tI left"\n4\tok\tx\n'
    assert list(wk.Corpus(saved("a.tsv", content))) == ['"I came', "I sat", 'I left"', "ok"]


def test_a_table_is_known_in_a_pipe(run):
    assert run("corpus", "words", stdin='id,Comment\n1,"One, two and three"\n').out == "One , two and three\n"
    assert run("corpus", "words", stdin="Title, text\nOne, two\n").out == "Title , text\nOne , two\n"


def test_prose_with_tabs_is_no_table(saved):
    lines = [f"\t{text}" for text in LONG]
    assert list(wk.Corpus(saved("a.txt", "\n".join(lines).encode("utf-16")))) == lines
    lines = [f"{n}\t{text}" for n, text in enumerate(LONG)]
    assert list(wk.Corpus(saved("b.txt", "\n".join(lines)))) == lines


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        ("a.txt", "\n" * 5000 + "text\n", 5001),
        ("a.txt", " \n#\n" * 5000 + "1\ta\n", 10_001),
        ("a.csv", "\n" * 5000 + "text\na\n", 1),
        ("a.csv", "".join(line + "," * 100_000 + "\n" for line in ["text,label", "a,x", "b,y"]), 2),
        ("a.csv", "text," + "x," * 50_000 + "\n" + "a," + "1," * 50_000 + "\n", 1),
        ("a.csv", "id,text\n" + '1,"a\n' * 20_000, 20_000),
        ("a.tsv", "id\ttext\n" + '1\t"a\n' * 20_001, 20_001),
    ],
    ids=["blank lines", "comments", "blank rows", "commas", "one name", "open quotes", "open quotes in TSV"],
)
def test_time_grows_no_faster_than_the_file(saved, name, content, count):
    assert sum(len(batch.records()) for batch in wk.Corpus(saved(name, content), on_error="skip").batches()) == count
