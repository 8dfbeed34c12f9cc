"""Each word has its offsets in the user's own text, and each sentence its record."""

import csv
import io
import json
import re
import textwrap
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import mixed_text, prose
from udtools.validator import Validator

import workings as wk
from workings.treebank.offsets import Locator

AWKWARD = "  The cafe\u0301\tliked 😀 the\r\n \u212b dog.\r\n\r\nDr. Lee cannot\xa0fish \u1112\u1161\u11ab \u0958.  "


@pytest.fixture(scope="module")
def tagger(small_treebank):
    return wk.Tagger.train(small_treebank[0])


@pytest.fixture(scope="module")
def saved(tagger, tmp_path_factory):
    tagger.save(path := tmp_path_factory.mktemp("model") / "tagger.wk")
    return path


def letters(text):
    return unicodedata.normalize("NFC", "".join(text.split()))


def assert_words_are_there(text, words):
    """Each is what its offsets cut out, and only white space lies between them."""
    passed = 0
    for word in words:
        written = text[word["start"] : word["end"]]
        assert letters(written) == letters(word["form"]) and written == written.strip()
        assert passed <= word["start"] and not text[passed : word["start"]].strip()
        passed = word["end"]
    assert not text[passed:].strip()


def words_of(record):
    return [word for sentence in record["sentences"] for word in sentence["words"]]


def records_of(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.split("\n")[:-1]]


@pytest.mark.parametrize("options", [{}, {"one_sentence_per_line": True}, {"tokenizer": "whitespace"}], ids=str)
def test_offsets_cut_each_word_out_of_the_text(tagger, options):
    texts = [AWKWARD, "", *mixed_text(200), unicodedata.normalize("NFD", " ".join(prose(200)))]
    for number, (text, document) in enumerate(zip(texts, tagger.predict(texts, **options), strict=True), 1):
        assert_words_are_there(text, document.to_records())
        assert all((sentence.record.id, sentence.record.text) == (number, text) for sentence in document)


@given(st.text("ae .\r\n\t\x1c\u2000\u0301\u0323\u0344\u212b\u1112\u1161\u11ab\u0958\u200d😀中", max_size=30))
def test_offsets_of_any_marks_and_spaces(tagger, text):
    assert_words_are_there(text, tagger.predict(text).to_records())


@pytest.mark.parametrize("last", ["é", "e\u0301"])
def test_contractions_and_words_with_spaces(tmp_path, last):
    rows = ["1-2 du", "1 de", "2 le", "3-4 don't", "3 do", "4 n't", "5 10~000", "6 é"]
    lines = (row.replace(" ", "\t").replace("~", " ") + "\t_" * 8 + "\n" for row in rows)
    (tmp_path / "one.conllu").write_text("".join(lines), "utf-8")
    [sentence] = wk.read_treebank(tmp_path / "one.conllu")
    sentence.offsets = Locator(f" du  don't 10\r\n000 {last}").offsets(sentence)
    assert sentence.offsets == [(1, 3), (1, 3), (5, 7), (7, 10), (11, 18), (19, 19 + len(last))]
    ranges = [line.split("\t")[-1].removeprefix("TokenRange=") for line in sentence.conllu(details=True).split("\n")]
    assert ranges[:7] == ["1:3", "_", "_", "5:10", "_", "_", "11:18"]
    assert "TokenRange" not in sentence.conllu()


def test_records_come_back_with_their_sentences(run, saved, tmp_path):
    records = [
        {"id": "a7", "post": {"text": AWKWARD, "likes": 3}, "tags": ["x"]},
        {"id": "empty", "post": {"text": ""}},
        {"post": {"text": "The cat fished."}, "sentences": 1},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    found = records_of(run("tagger", "predict", saved, "in.jsonl", "--json"))
    assert_words_are_there(AWKWARD, words_of(found[0]))
    assert found[0].pop("sentences") and found[1].pop("sentences") == [] and found[2].pop("sentences_2")
    assert found == records


def test_a_cell_keeps_its_line_ends_and_conllu_stays_valid(run, saved, tmp_path):
    with (tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["ID", "text", "a note"], ["r 1", AWKWARD, "two\nlines"], ["r2", "It fished.", ""]])
    assert_words_are_there(AWKWARD, words_of(records_of(run("tagger", "predict", saved, "in.csv", "--json"))[0]))
    run("tagger", "predict", saved, "in.csv", "-o", "out.conllu")
    *first, last = wk.read_treebank(tmp_path / "out.conllu")
    assert len(first) > 1 and first[0].comments[0] == "# newdoc id = r 1"
    assert all(s.comments[-2:] == ["# meta::ID = r 1", '# meta::a_note = "two\\nlines"'] for s in first)
    assert last.comments[-1] == "# meta::ID = r2" and last["misc.TokenRange"] == ["0:2", "3:9", "9:10"]
    messages = io.StringIO()
    validator = Validator(lang="ud", level=1, output=messages)
    assert validator.validate_files([str(tmp_path / "out.conllu")]).passed(), messages.getvalue()


@pytest.mark.parametrize("unit", [None, "line", "paragraph", "file"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_plain_text_is_found_again_by_line_and_offset(run, saved, tmp_path, unit, line_end):
    wrapped = (textwrap.fill(paragraph, 60, initial_indent="  ") for paragraph in prose(60))
    text = ("\n\n" + "\n\n\n".join(wrapped) + "\n").replace("\n", line_end)
    (tmp_path / "in.txt").write_bytes(text.encode("utf-8-sig"))
    line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
    words = []
    for record in records_of(run("tagger", "predict", saved, "in.txt", "--json", *(["--unit", unit] if unit else []))):
        base = line_starts[record["line"] - 1]
        assert text.startswith(record.get("text", ""), base)
        words += [word | {"start": base + word["start"], "end": base + word["end"]} for word in words_of(record)]
    assert_words_are_there(text, words)


def test_several_files_are_named(tagger, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("The cat fished.\n\nThe dog fished.\n")
    records = [document[0].record for document in tagger.predict_corpus(tmp_path) if document]
    places = [(record.id, record.fields["file"][-5:], record.fields["line"]) for record in records]
    assert places == [(1, "a.txt", 1), (3, "a.txt", 3), (4, "b.txt", 1), (6, "b.txt", 3)]


def test_a_frame_gives_each_sentence_its_row(tagger):
    frame = pd.DataFrame({"doc_id": [7, 9], "text": ["The cat fished. The dog fished.", None], "stars": [None, 2]})
    for first, second in (tagger.predict(frame), tagger.predict_corpus(frame)):
        assert [(sentence.record.id, sentence.record.fields["stars"]) for sentence in first] == [(7, None)] * 2
        assert not second


def test_a_parsed_sentence_keeps_its_offsets(tagger):
    [sentence] = tagger.predict("  The cat")
    assert tagger.predict(sentence).offsets == [(2, 5), (6, 9)]
