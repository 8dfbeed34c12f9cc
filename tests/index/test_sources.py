"""Each word of these corpora names the line on which it stands."""

import json
import textwrap
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet
from samples import prose, treebank

import workings as wk
from workings.index.sources import Origin
from workings.tokenizer.lexicon import BOUNDARY


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def passages(index):
    contents = index.contents
    tokens = (at for at, spelling in enumerate(contents.stream) if contents.vocabulary.entry_of[spelling] != BOUNDARY)
    return [contents.passage(position, 1, 0) for position in tokens]


def origins(index):
    return list(map(index.contents.sources.origin, range(index.contents.sources.size)))


def words_by_line(index):
    by_line = {}
    for passage in passages(index):
        by_line.setdefault(passage.origin.line, []).append(passage.match)
    return by_line


@pytest.mark.parametrize("unit", [None, "line", "paragraph", "file", "sentence"])
@pytest.mark.parametrize("width", [72, 10_000])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_word_of_plain_text_has_its_line(unit, width, line_end, monkeypatch):
    monkeypatch.setattr("workings.documents.chunk.CHUNK_BYTES", 3000)
    text = "\n \n" + "\n\n\n".join(
        textwrap.fill(f"{line}\u00a0 Ça va.", width, break_on_hyphens=False) for line in prose(30)
    )
    index = wk.Index.train(written("a.txt", text.replace("\n", line_end)), unit=unit)
    lines = enumerate(text.split("\n"), 1)
    assert words_by_line(index) == {number: wk.Words().split(line) for number, line in lines if line.strip()}
    assert index.card.data == wk.NgramModel.train("a.txt", unit=unit).card.data


@pytest.mark.parametrize("unit", [None, "paragraph", "sentence"])
def test_skipped_lines_and_a_sample_move_no_line(unit):
    lines = [line for text in prose(60) for line in (text, "")]
    content = b"\n".join(b"bad \xff" if number % 14 == 4 else line.encode() for number, line in enumerate(lines))
    options = {"unit": unit, "on_error": "skip", "limit": 4000, "seed": 3}
    index = wk.Index.train(written("a.txt", content), **options)
    found = words_by_line(index)
    assert len(found) > 10
    assert all(set(words) <= set(wk.Words().split(lines[number - 1])) for number, words in found.items())
    assert index.card.data == wk.NgramModel.train("a.txt", **options).card.data


def test_a_sample_of_several_files_keeps_their_names_and_ids():
    for name in "abc":
        written(
            f"{name}.jsonl",
            "".join(json.dumps({"id": f"{name}{n}", "text": f"{name}{n}"}) + "\n" for n in range(1, 99)),
        )
    found = passages(wk.Index.train("*.jsonl", limit=200))
    assert 30 < len(found) < 70
    assert [one.origin for one in found] == [
        Origin(f"{one.match[0]}.jsonl", int(one.match[1:]), one.match) for one in found
    ]


def test_json_lines_with_gaps():
    lines = [
        '{"text": "a\\nb", "ID": 7, "label": ["x", "y"]}',
        "",
        "{broken",
        '{"text": " "}',
        '{"text": "c", "label": []}',
    ]
    index = wk.Index.train(written("a.jsonl", "\n".join(lines)), on_error="skip")
    assert [one.origin for one in passages(index)] == [Origin("a.jsonl", 1, "7", "x, y")] * 2 + [Origin("a.jsonl", 5)]


def test_the_rows_of_tables():
    rows = [["id", "text", "topic"], ["r1", "hot\nsoup", "food"], [], ["r2", "", "food"], ["r3", "cold rain", "sky"]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("a.xlsx")
    written("a.csv", "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows))
    parquet.write_table(
        pa.Table.from_pylist([dict(zip(rows[0], row, strict=True)) for row in rows[1:] if row]), "a.parquet"
    )
    for name, first, second in (("a.xlsx", 2, 5), ("a.csv", 2, 6), ("a.parquet", 1, 3)):
        assert origins(wk.Index.train(name)) == [Origin(name, first, "r1", "food"), Origin(name, second, "r3", "sky")]


def test_the_sentences_of_a_record_share_its_origin():
    written("a.csv", "id,text,label\nr1,It rains. We stay in.,x\nr2,Good.,y\n")
    expected = [Origin("a.csv", 2, "r1", "x")] * 2 + [Origin("a.csv", 3, "r2", "y")]
    assert origins(wk.Index.train("a.csv", unit="sentence")) == expected


def test_a_column_for_each_label():
    written("a.csv", "text,food,price\n" + "dear soup,1,1\nhot soup,1,0\ndear car,0,1\nrain,0,0\n" * 3)
    assert [origin.label for origin in origins(wk.Index.train("a.csv"))] == ["food, price", "food", "price", None] * 3


def test_a_field_that_never_recurs_is_a_label_only_if_it_is_named():
    written("a.csv", "text,writer\n" + "".join(f"some text of mine,w{n}\n" for n in range(9)))
    assert origins(wk.Index.train("a.csv"))[0].label is None
    assert origins(wk.Index.train("a.csv", label_field="writer"))[0].label == "w0"
    with pytest.raises(wk.FormatError, match="author"):
        wk.Index.train("a.csv", label_field="author")


def test_fasttext_lines_are_indexed_as_a_classifier_reads_them():
    index = wk.Index.train(written("a.txt", "__label__x hot soup\n\n__label__x __label__y rain\n"))
    assert [(one.match, *one.origin[1::2]) for one in passages(index)] == [
        ("hot", 1, "x"),
        ("soup", 1, "x"),
        ("rain", 3, "x, y"),
    ]


def test_class_folders_have_a_document_for_each_file_and_still_match_a_language_model():
    written("data/neg/1.txt", "cold soup\n\nnever again\n")
    written("data/pos/1.txt", "hot soup\n")
    index = wk.Index.train("data")
    assert origins(index) == [Origin("data/neg/1.txt", 1, None, "neg"), Origin("data/pos/1.txt", 1, None, "pos")]
    assert passages(index)[2].origin.line == 3
    assert index.card.data == wk.NgramModel.train("data").card.data


def test_no_absolute_path_is_kept(tmp_path):
    written("data/a.txt", "one")
    written("data/more/b.txt", "two")
    index = wk.Index.train(tmp_path / "data")
    index.save("index.wk")
    assert [origin.file for origin in origins(index)] == ["a.txt", "more/b.txt"]
    assert tmp_path.name.encode() not in Path("index.wk").read_bytes()


@pytest.mark.parametrize("tokenizer", [None, "words"])
def test_a_treebank_has_its_lemmas_tags_and_ids(tokenizer, monkeypatch):
    monkeypatch.setattr("workings.index.layers._POSITIONS_AT_ONCE", 50)
    odd = "# sent_id = odd\n1\tNew York\tNew York\tPROPN\tNNP\t_\t0\troot\t_\t_\n2\ta/b\tc\tX\tFW\t_\t1\tdep\t_\t_\n\n"
    index = wk.Index.train(written("a.conllu", odd + treebank(20)), tokenizer=tokenizer)
    contents, sentences = index.contents, wk.read_treebank("a.conllu")
    assert origins(index)[0] == Origin("a.conllu", 2, "odd")
    assert [origin.line for origin in origins(index)] == [sentence.lines[0] for sentence in sentences]
    assert index.card.data["fingerprint"] == wk.NgramModel.train("a.conllu").card.data["fingerprint"]
    for name, layer in contents.vocabulary.layers.items():
        found = [layer.names[number] for number in layer.of_spelling[contents.stream] if number >= 0]
        parts = [[len(wk.Words().split(word)) if tokenizer else 1 for word in sentence.words] for sentence in sentences]
        cells = (
            pair
            for own, sentence in zip(parts, sentences, strict=True)
            for pair in zip(own, sentence[name], strict=True)
        )
        assert found == [cell for count, cell in cells for _ in range(count)]
    assert list(contents.vocabulary.layers) == ["lemma", "upos", "xpos", "feats"]
