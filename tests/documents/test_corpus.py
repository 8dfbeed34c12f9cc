import bz2
import csv
import gzip
import http.server
import io
import itertools
import json
import lzma
import textwrap
import threading
from functools import partial

import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import prose

import workings as wk
from workings.documents.holdout import hold_out
from workings.documents.training import TrainingText

TEXTS = ["One, two; three.", '"Quoted" at the start', "Ünïcode\u2028and\x85more 中文", "NA", "x" * 70_000]


def table(delimiter=",", header=("id", "text"), above=""):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([header, *enumerate(TEXTS), (), ("", "")])
    return (above + out.getvalue()).encode()


def as_parquet():
    out = io.BytesIO()
    parquet.write_table(pa.table({"id": range(len(TEXTS)), "Text": TEXTS}), out)
    return out.getvalue()


PLAIN = "\n".join(TEXTS).encode()
JSON_LINES = "\n\n".join(json.dumps({"id": 1, "text": text}, ensure_ascii=False) for text in TEXTS).encode()
FILES = {
    "plain.txt": PLAIN,
    "windows.txt": b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n") + b"\r\n",
    "mac.txt": PLAIN.replace(b"\n", b"\r"),
    "a.TXT.GZ": gzip.compress(PLAIN),
    "a.txt.bz2": bz2.compress(PLAIN),
    "a.txt.xz": lzma.compress(PLAIN),
    "frames.txt.zst": b"".join(pa.compress(part, "zstd", asbytes=True) for part in (PLAIN[:9], PLAIN[9:])),
    "a.jsonl": JSON_LINES,
    "unnamed": JSON_LINES,
    "array.json": json.dumps([{"content": text} for text in TEXTS], indent=2).encode(),
    "a.csv": table(),
    "semicolons.csv": table(";", ("ID", " Text ")),
    "titled.csv": table(above="Text\nExported, at last, in May\n\n"),
    "padded title.csv": table(above="Text,\n,\n"),
    "quoted.tsv": table("\t"),
    "raw.tsv": "".join(f"{text}\t1\n" for text in ["text", *TEXTS]).encode(),
    "a[1].parquet": as_parquet(),
}


def documents(data, **options):
    return [text for chunk in TrainingText(data, "", **options) for text in chunk.texts()]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("block", [3, 1 << 20])
def test_every_format_gives_the_same_documents(name, block, tmp_path, monkeypatch):
    monkeypatch.setattr("workings.documents.lines.CHUNK_BYTES", block)
    (tmp_path / name).write_bytes(FILES[name])
    assert list(wk.Corpus(tmp_path / name)) == TEXTS


def test_invalid_bytes_are_found_wherever_they_stand(tmp_path):
    for before, gap in itertools.product(range(17), (1, 8, 16, 24)):
        (tmp_path / "a.txt").write_bytes(b"a" * before + b"\xc3" + b"a" * gap + b"\xa9")
        with pytest.raises(wk.FormatError, match="not utf-8"):
            list(wk.Corpus(tmp_path / "a.txt"))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32", "gb18030"])
def test_other_encodings(encoding, tmp_path):
    (tmp_path / "a.txt").write_bytes(PLAIN.decode().encode(encoding))
    assert list(wk.Corpus(tmp_path / "a.txt", encoding=encoding)) == TEXTS
    with pytest.raises(wk.FormatError, match="--encoding"):
        list(wk.Corpus(tmp_path / "a.txt"))


def test_urls(tmp_path):
    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        for name, content in {
            "a.txt": PLAIN,
            "a.jsonl.gz": gzip.compress(JSON_LINES),
            "a.parquet": as_parquet(),
        }.items():
            (tmp_path / name).write_bytes(content)
            assert list(wk.Corpus(f"http://127.0.0.1:{server.server_port}/{name}?key=1")) == TEXTS
        with pytest.raises(wk.FormatError, match=r"missing\.txt") as caught:
            list(wk.Corpus(f"http://me:secret@127.0.0.1:{server.server_port}/missing.txt?key=secret"))
        assert "secret" not in str(caught.value)
    finally:
        server.shutdown()
        server.server_close()
    assert list(wk.Corpus(f"{tmp_path.as_uri()}/*.txt")) == TEXTS


def test_a_folder_is_read_in_order_without_hidden_files_and_our_outputs(tmp_path):
    for name in ("b/1.txt", "a.txt", ".hidden", ".git/config", "c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    tokenizer = wk.Tokenizer.train(["some text"])
    tokenizer.save(tmp_path / "tokenizer.wk")
    tokenizer.explain("some").save(tmp_path / "page.html")
    assert list(wk.Corpus(tmp_path)) == ["a.txt", "b/1.txt", "c.txt"]
    assert list(wk.Corpus(f"{tmp_path}/**/*.txt")) == ["a.txt", "b/1.txt", "c.txt"]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("line", ["a", "b", "", " ", "c"]), ("paragraph", ["a\nb", "c"]), ("file", ["a\nb\n\n \nc"])],
)
def test_units(unit, expected, tmp_path):
    (tmp_path / "a.txt").write_text("a\nb\n\n \nc\n")
    assert list(wk.Corpus(tmp_path / "a.txt", unit=unit)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"ok\ncaf\xe9\nok", "line 2: the bytes after 'caf' are not utf-8"),
        ("a.jsonl", b'{"text": "ok"}\n{"title": "x"}\n{"text": "ok"}', "line 2: no single field .* 'title'"),
        ("a.jsonl", b'{"text": "ok"}\n{"text": \n{"text": "ok"}', "line 2: it is not JSON"),
        ("a.jsonl", b'{"text": "ok"}\n{"text": [1]}\n{"text": "ok"}', "line 2: the text is list"),
        ("a.csv", b"id,text\n1,ok\n2,a,b\n3,ok", "line 3: the row has 3 cells"),
        ("a.csv", b'id,text\n1,ok\n2,"a"b\n3,ok', "line 3: a quoted cell"),
    ],
)
def test_a_bad_record_stops_the_job_or_is_logged(name, content, message, tmp_path, caplog):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(wk.FormatError, match=f"{name}, {message}"):
        documents(tmp_path / name)
    assert documents(tmp_path / name, on_error="skip") == ["ok", "ok"]
    assert "Skipped 1 bad record" in caplog.text


@pytest.mark.parametrize("name", ["a.TXT.GZ", "a.txt.bz2", "a.txt.xz", "frames.txt.zst", "a[1].parquet"])
def test_a_cut_file_is_never_taken_for_a_whole_one(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name][:-6])
    with pytest.raises(wk.FormatError, match="cannot be read"):
        documents(tmp_path / name)


def test_a_missing_column_names_those_that_are_there(tmp_path):
    (tmp_path / "a.csv").write_bytes(table(";", ("id", "review"), above="My data\n"))
    with pytest.raises(wk.FormatError, match=r"'id', 'review'"):
        documents(tmp_path / "a.csv", text_field="comment")
    assert documents(tmp_path / "a.csv", text_field="Review") == TEXTS


@pytest.mark.parametrize("width", [50, 72, 100])
@pytest.mark.parametrize("at_hyphens", [False, True])
def test_real_prose_is_unwrapped_exactly(english, width, at_hyphens, tmp_path):
    lines = english[:1000]
    wrapped = (textwrap.fill(line, width, break_long_words=False, break_on_hyphens=at_hyphens) for line in lines)
    (tmp_path / "a.txt").write_text("\n\n".join(wrapped), "utf-8")
    assert documents(tmp_path / "a.txt") == lines


def test_wrapping_without_blank_lines_is_undone_too(tmp_path):
    lines = prose()
    (tmp_path / "a.txt").write_text("\n".join(textwrap.fill(line, 72) for line in lines), "utf-8")
    found = documents(tmp_path / "a.txt")
    assert " ".join(found) == " ".join(lines)
    assert len(set(found) & set(lines)) > 0.8 * len(lines)


def test_lines_that_are_not_wrapped_stay_lines(english, parallel, tmp_path):
    logs = [f"2020-01-01 request number {n} served in {n % 97} ms" for n in range(500)]
    short_sentences = [line.lower().strip(".") for line in parallel[4028:5035] if 40 < len(line) < 80]
    for lines in (english, logs, short_sentences, *(parallel[start : start + 300] for start in range(0, 21000, 1007))):
        (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
        assert documents(tmp_path / "a.txt") == lines


def test_a_limit_samples_evenly_in_order_and_by_seed(monkeypatch):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 500)
    lines = [f"{number:09}" for number in range(20_000)]
    sample = documents(iter(lines), limit="10kB")
    assert len(sample) == 1000 and sample == sorted(sample)
    assert all(200 < sum(int(line) // 5000 == quarter for line in sample) < 300 for quarter in range(4))
    monkeypatch.undo()
    assert documents(lines, limit="10kB") == sample != documents(lines, limit="10kB", seed=1)
    assert documents(lines, limit="1GB") == lines


def held_out_parts(data):
    return [[text for chunk in cached for text in chunk.texts()] for cached in hold_out(TrainingText(data, ""), seed=0)]


def test_copies_of_a_document_fall_on_one_side():
    training, held = held_out_parts(prose() * 2)
    assert sorted(training + held) == sorted(prose() * 2)
    assert 10 < len(held) < 60 and not set(training) & set(held)


def test_many_files_are_held_out_whole(tmp_path):
    for file in range(60):
        (tmp_path / f"{file}.txt").write_text("".join(f"{file} {line}\n" for line in range(5)))
    training, held = ({text.split()[0] for text in part} for part in held_out_parts(tmp_path))
    assert held and not training & held


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.tsv", 'label\ttext\na\t"Hello\nb\tsecond\nc\t5 ft 6"\n', ['"Hello', "second", '5 ft 6"']),
        ("a.tsv", 'label\ttext\na\t"Hello\nagain"\nc\tlast\n', ["Hello\nagain", "last"]),
        ("a.csv", "text\na\ntext\n", ["a", "text"]),
    ],
)
def test_no_row_is_merged_or_dropped(name, content, texts, tmp_path):
    (tmp_path / name).write_text(content)
    assert list(wk.Corpus(tmp_path / name)) == texts


def test_a_label_called_content_is_no_header(tmp_path):
    (tmp_path / "a.tsv").write_text("news\tfirst\nspam\tsecond\ncontent\tthird\nnews\tfourth\n")
    with pytest.raises(wk.FormatError, match="no single field"):
        list(wk.Corpus(tmp_path / "a.tsv"))


def test_wrapping_is_judged_by_more_than_full_stops(tmp_path):
    def documents(*contents):
        for number, content in enumerate(contents):
            (tmp_path / f"{number}.txt").write_text(content, "utf-8")
        return wk.corpus_statistics(tmp_path).documents

    unpunctuated = [text.replace(".", "").lower() for text in prose(60)]
    assert documents("\n\n".join(textwrap.fill(text, 72) for text in unpunctuated)) == 60
    assert documents("\n".join(textwrap.shorten(text, 100, placeholder="") for text in prose(200))) == 200
    assert documents("\n\n".join(textwrap.fill(text, 72) for text in prose(60)), textwrap.fill("word " * 20, 72)) == 61
