"""A record comes back as it went in, with our fields added."""

import codecs
import csv
import io
import json
import random
from datetime import datetime

import pyarrow as pa
import pytest
from pyarrow import parquet
from python_calamine import CalamineWorkbook
from samples import labelled, prose

import workings as wk

PIECES = [
    "soup",
    "the wind",
    " ",
    "  ",
    '"',
    '""',
    '5" disk',
    ",",
    ";",
    "\t",
    "|",
    "\n",
    "\r\n",
    "\r",
    "=1+1",
    "+44 20",
]
PIECES += [
    "-",
    "@x",
    "'",
    "007",
    "1.0",
    "True",
    "é",
    "中",
    "\u2028",
    "\x85",
    "\\",
    "#",
    "2024-03-01",
    "text",
    "_x0041_",
]
COMMANDS = {
    "lm filter": ["perplexity", "bits_per_byte"],
    "classifier filter --label food": ["probability_food"],
    "classifier predict": ["prediction", "probability"],
    "speller correct": ["corrected"],
}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    wk.NgramModel.train(prose()).save(folder / "lm.wk")
    wk.Classifier.train(*labelled(60), algorithm="naive-bayes").save(folder / "classifier.wk")
    wk.Speller.train(prose()).save(folder / "speller.wk")
    return folder


@pytest.fixture
def answered(run, models, tmp_path):
    """The bytes that a command writes for a file."""

    def answered(name, content, *options, output=None, command="lm filter --by perplexity"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        family, verb, *rest = command.split()
        output = output or f"out.{name}"
        outcome = run(family, verb, models / f"{family}.wk", name, *rest, "-o", output, *options)
        assert outcome.status == 0, outcome.err
        return (tmp_path / output).read_bytes()

    return answered


def random_table(rng):
    names = rng.sample(["id", "Note", "a b", "größe", "=sum", "x;y"], rng.randrange(4))
    names.insert(rng.randrange(len(names) + 1), "text")
    rows = [["".join(rng.choices(PIECES, k=rng.randrange(4))) for _ in names] for _ in range(rng.randrange(1, 12))]
    return names, [row for row in rows if "".join(row).strip() and row != names]


def as_delimited(rows, **dialect):
    """Each row as Python's own writer has it, which quotes a line break only if its line end holds that."""
    lines = []
    for row in rows:
        csv.writer(line := io.StringIO(), lineterminator="\r\n", **dialect).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n"))
    return lines


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("seed", range(40))
def test_any_delimited_table_comes_back_byte_for_byte(answered, command, seed):
    rng = random.Random(f"{command}{seed}")
    names, rows = random_table(rng)
    separator, line_end = rng.choice(",;\t|" if len(names) > 1 else ","), rng.choice(["\n", "\r\n"])
    encoding, quoting = rng.choice(["utf-8", "utf-8-sig", "utf-16"]), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    lines = as_delimited([names, *rows], delimiter=separator, quoting=quoting)
    content = "".join(line + line_end for line in lines).encode(encoding)

    written = answered("in.tsv" if separator == "\t" else "in.csv", content, command=command)

    assert written[:3] == content[:3]
    rest = written.decode(encoding)
    for line in lines:
        assert rest.startswith(line + separator)
        source = io.StringIO(rest[len(line) + 1 :], newline="")
        ours = next(csv.reader(iter(source.readline, ""), delimiter=separator)) or [""]
        assert ours == COMMANDS[command] if line is lines[0] else len(ours) == len(COMMANDS[command])
        rest = source.read()
    assert rest == ""


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet", "xlsx"])
@pytest.mark.parametrize("seed", range(8))
def test_any_typed_table_keeps_its_cells(answered, command, suffix, seed):
    import xlsxwriter

    names, rows = random_table(random.Random(f"{command}{suffix}{seed}"))
    records, content = [dict(zip(names, row, strict=True)) for row in rows], io.BytesIO()
    if suffix == "parquet":
        parquet.write_table(pa.Table.from_pylist(records, pa.schema((name, pa.string()) for name in names)), content)
    elif suffix == "xlsx":
        with xlsxwriter.Workbook(content, {"strings_to_formulas": False}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([names, *rows]):
                sheet.write_row(number, 0, row)
    else:
        text = json.dumps(records, indent=1) if suffix == "json" else "\n".join(map(json.dumps, records))
        content.write(text.encode())

    def read(data):
        if suffix == "parquet":
            return parquet.read_table(io.BytesIO(data)).to_pylist()
        if suffix == "xlsx":
            header, *cells = (
                CalamineWorkbook.from_filelike(io.BytesIO(data))
                .get_sheet_by_index(0, load_merged_cells=False)
                .to_python()
            )
            return [dict(zip(header, row, strict=True)) for row in cells]
        return json.loads(data) if suffix == "json" else list(map(json.loads, data.splitlines()))

    found = read(answered(f"in.{suffix}", content.getvalue(), command=command))
    assert [list(record) for record in found] == [[*names, *COMMANDS[command]]] * len(rows)
    assert [{name: record[name] for name in names} for record in found] == read(content.getvalue())


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tsv", 'text\tnote\n5" disk\t"a\n"b" c\td', 'text\tnote\tcorrected\n5" disk\t"a\t5" disk\n"b" c\td\t"b" c'),
        ("a.csv", "id,text\n+44 20 7946 0000,  1\n", "id,text,corrected\n+44 20 7946 0000,  1,  1\n"),
        ("a.csv", "id,text\n=1,=2+2\n", "id,text,corrected\n=1,=2+2,'=2+2\n"),
        ("a.csv", "Q3\r\n\r\ntext;n\r\n;\r\n1;2\r\n\r\n", "Q3\r\n\r\ntext;n;corrected\r\n;\r\n1;2;1\r\n\r\n"),
        ("a.csv", "text,a,b\n1\n2,x,y,,\n", "text,a,b,corrected\n1,,,1\n2,x,y,2,,\n"),
        ("a.csv", 'id, text\n1, "2, 3"\n', 'id, text,corrected\n1, "2, 3","2, 3"\n'),
        ("a.csv", "101,The cat!\n102,The soup.\n", "101,The cat!,The cat!\n102,The soup.,The soup.\n"),
        ("a.json", '[{"text":"1", "n":1.10}]', '[{"text":"1", "n":1.10, "corrected": "1"}]'),
        ("a.json", '[\n {\n  "text": "1"\n }\n]\n', '[\n {\n  "text": "1",\n  "corrected": "1"\n }\n]\n'),
        ("a.json", '{"v":1,"d":[{"text":"1"}],"z":[]}', '{"v":1,"d":[{"text":"1", "corrected": "1"}],"z":[]}'),
        ("a.json", '{\n "text": "1"\n}\n', '{\n "text": "1",\n "corrected": "1"\n}\n'),
        ("a.json", "[]", "[]"),
        ("a.jsonl", '{"text":"1"}\r\n', '{"text":"1", "corrected": "1"}\r\n'),
        ("a.txt", "\ufeff1\r\n2\r\n", "\ufeff1\r\n2\r\n"),
    ],
)
def test_only_our_fields_are_new(answered, name, content, expected):
    assert answered(name, content, command="speller correct").decode() == expected


def test_the_encoding_stays_or_the_job_is_refused(answered, run, tmp_path):
    content = "text\ncafé 1\n".encode("cp1252")
    assert answered("a.csv", content, "--encoding", "cp1252").startswith("text,perplexity\ncafé 1,".encode("cp1252"))
    wk.Classifier.train(["a", "b"], ["是", "否"]).save("zh.wk")
    outcome = run("classifier", "predict", "zh.wk", "a.csv", "--encoding", "cp1252", "-o", "b.csv")
    assert outcome.status == 2 and "in cp1252" in outcome.err and not (tmp_path / "b.csv").exists()


def test_unicode_text_comes_back_as_it_was_saved(answered):
    content = codecs.BOM_UTF16_LE + "Team\tText\r\nå\t1\r\n".encode("utf-16-le")
    expected = codecs.BOM_UTF16_LE + "Team\tText\tcorrected\r\nå\t1\t1\r\n".encode("utf-16-le")
    assert answered("a.txt", content, command="speller correct") == expected


@pytest.mark.parametrize("text", ["Who?\r=1+1", "=1+1", "\t@x", "\n-2+3", " +A1", "a;=1"])
@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_no_converted_cell_is_a_formula(answered, text, suffix):
    written = answered("a.jsonl", json.dumps({"text": text, "=name": -1.5}), output=f"out.{suffix}").decode("utf-8-sig")
    header, row = csv.reader(io.StringIO(written, newline=""), delimiter="," if suffix == "csv" else "\t")
    assert header[:2] == ["text", "'=name"]
    assert row[:2] == [text if text[0].isalpha() else f"'{text}", "-1.5"]


def test_json_goes_to_the_form_that_the_name_shows(answered):
    array = json.dumps([{"text": "a", "n": [1, 2]}, {"text": "b"}], indent=2)
    assert [json.loads(line)["text"] for line in answered("a.json", array, output="b.jsonl").splitlines()] == ["a", "b"]
    assert [record["text"] for record in json.loads(answered("a.csv", "text\na\nb\n", output="c.json"))] == ["a", "b"]
    assert json.loads(answered("a.json", array, "--max", 0, output="d.json")) == []


def test_parquet_of_any_type_is_filtered_and_converted(answered):
    moments = pa.array([1_700_000_000_000_000_001, 0], pa.timestamp("ns"))
    table = pa.table(
        {
            "text": pa.array(["The cat of fur.", "zzz qqq"], pa.string_view()),
            "at": moments,
            "clock": pa.array([1, 2], pa.time64("ns")),
            "nested": pa.StructArray.from_arrays([moments], ["at"]),
            "far": pa.array([10**15, None], pa.timestamp("ms")),
            "day": pa.array([datetime(2024, 3, 1), None], pa.timestamp("ns")),
        }
    )
    parquet.write_table(table, content := io.BytesIO())
    kept = parquet.read_table(io.BytesIO(answered("a.parquet", content.getvalue(), "--max-percentile", 50)))
    assert kept.drop_columns("perplexity") == table.slice(0, 1)
    row = next(csv.DictReader(answered("a.parquet", content.getvalue(), output="a.csv").decode().splitlines()))
    assert (row["at"], row["clock"]) == ("2023-11-14 22:13:20.000000001", "00:00:00.000000001")
    assert (json.loads(row["nested"])["at"], row["day"]) == (row["at"], "2024-03-01 00:00:00")


def test_the_type_of_our_column_does_not_hang_on_the_first_rows(answered, monkeypatch):
    monkeypatch.setattr("workings.documents.lines.CHUNK_BYTES", 20)
    content = '{"text": "", "n": 1}\n{"text": "soup", "n": 2.5}\n'
    table = parquet.read_table(
        io.BytesIO(answered("a.jsonl", content, output="a.parquet", command="classifier predict"))
    )
    assert (table["prediction"].to_pylist(), table["n"].to_pylist()) == ([None, "food"], [1, 2.5])


def test_one_column_keeps_its_commas_when_a_cell_crosses_the_end_of_the_sample(answered):
    content = 'text\n"a, b; c"\n' + "plain\n" * 997 + '"two\nlines"\n'
    assert answered("a.csv", content).startswith(b'text,perplexity\n"a, b; c",')


@pytest.mark.parametrize("name", ["notes.txt", "Makefile", "package.json"])
def test_predictions_replace_no_prose_and_no_settings(run, models, tmp_path, name):
    (tmp_path / "a.csv").write_text("text\nsoup\n")
    (tmp_path / name).write_text(mine := '{\n "name": "mine"\n}\n')
    command = "classifier", "predict", models / "classifier.wk", "a.csv", "-o", name
    assert run(*command).status == 2 and (tmp_path / name).read_text() == mine
    assert run(*command, "--force").status == run(*command).status == 0


def test_several_inputs_share_the_columns_of_one_table(answered, run, models, tmp_path):
    (tmp_path / "b.txt").write_text("wind\n")
    (tmp_path / "c.csv").write_text("Text ,ID\nsnow,3\n")
    written = answered("a.csv", "id,text\n1,soup\n", "b.txt", "c.csv", command="classifier predict")
    rows = list(csv.reader(written.decode().splitlines()))
    assert [row[:2] for row in rows] == [["id", "text"], ["1", "soup"], ["", "wind"], ["3", "snow"]]
    assert set(map(len, rows)) == {4}
    (tmp_path / "d.csv").write_text("text,more\nsnow,3\n")
    assert "'more'" in run("lm", "filter", models / "lm.wk", "a.csv", "d.csv", "-o", "e.csv").err


BAD_RECORDS = {
    "unclosed.csv": b'id,text\n1,one\n2,"two\n3,three\n4,"four, five"\n',
    "unclosed to the end.csv": b'id,text\n1,one\n2,"two\n3,three\n4,four five\n',
    "closed by chance.csv": b'id,text,n\n1,one,1\n2,"two,2\n3,three,3\n4,"four, five",4\n',
    "undoubled.csv": b'text,id\none,1\n"a "b" c\nd",2\nthree,3\nfour five,4\n',
    "byte in two lines.csv": b'id,text\n1,one\n2,"t\xe9o\nmore"\n3,three\n4,four five\n',
    "byte in the second line.csv": b'id,text\n1,one\n2,"two\nm\xe9re"\n3,three\n4,four five\n',
    "cells.csv": b"id,text\n1,one\n2,a,b\n3,three\n4,four five\n",
    "byte.tsv": b"id\ttext\n1\tone\n2\tt\xe9o\n3\tthree\n4\tfour five\n",
    "byte.jsonl": b'{"text":"one"}\n{"text":"t\xe9o"}\n{"text":"three"}\n{"text":"four five"}\n',
    "cut.jsonl": b'{"text":"one"}\n{"text":"tw\n{"text":"three"}\n{"text":"four five"}\n',
    "byte.json": b'[{"text":"one"},\n{"text":"t\xe9o"},\n{"text":"three"},\n{"text":"four five"}]\n',
    "byte.txt": b"one\nt\xe9o\nthree\nfour five\n",
}


@pytest.mark.parametrize("name", BAD_RECORDS)
def test_a_bad_record_costs_that_record_and_keeps_its_place(answered, run, models, name, caplog):
    content = BAD_RECORDS[name]
    written = answered(name, content, "--on-error", "skip", "--threshold", 1, command="speller correct")
    assert "Skipped 1 bad record in all" in caplog.text
    assert [line[:5] for line in written.splitlines()] == [line[:5] for line in content.splitlines()]
    assert {content.splitlines()[-3], content.splitlines()[-3] + b'"'} & set(written.splitlines())
    if name.startswith("unclosed"):
        assert len(list(csv.reader(written.decode().splitlines(), strict=True))) == 5
    assert [text.replace(",", "") for text in wk.Corpus(name, on_error="skip")] == ["one", "", "three", "four five"]
    scores = run("lm", "score", models / "lm.wk", name, "--on-error", "skip").out.splitlines()
    assert list(map(bool, scores)) == [True, False, True, True]
    with pytest.raises(wk.FormatError, match=r"line [23]"):
        list(wk.Corpus(name))


def test_a_bad_byte_does_not_cut_its_paragraph_or_sentence_in_two(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a\n\nb\nc\xe9\nd\n\ne\n")
    assert list(wk.Corpus(tmp_path / "a.txt", unit="paragraph", on_error="skip")) == ["a", "", "e"]
    sentences = [[b"a"], [b"b", b"c\xe9", b"d"], [b"e"]]
    blocks = (b"".join(b"%d\t%s%s\n" % (n, word, b"\t_" * 8) for n, word in enumerate(s, 1)) for s in sentences)
    (tmp_path / "a.conllu").write_bytes(b"\n".join(blocks))
    assert list(wk.Corpus(tmp_path / "a.conllu", on_error="skip")) == ["a", "", "e"]


def test_a_bad_first_line_does_not_make_json_lines_one_value(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "cut\n{"text": "b"}\n')
    assert list(wk.Corpus(tmp_path / "a.jsonl", on_error="skip")) == ["", "b"]
