"""Lines of word/TAG, and two columns."""

import csv
import io
import json

import pytest

import workings as wk

PAIRS = [
    [("The", "DT"), ("1/2", "CD"), ('"', "''"), ("#", "#"), (",", ","), ("a_b", "NN")],
    [("#cats", "NN"), ("/", "SYM"), ("café", "NN"), (";", ":")],
]


def joined(joiner, between=" ", end="\n"):
    return "".join(between.join(word + joiner + tag for word, tag in pairs) + end for pairs in PAIRS)


def as_table(**dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows([("Word", "Tag"), *PAIRS[0], ("", ""), *PAIRS[1]])
    return out.getvalue()


FILES = {
    "slash": joined("/"),
    "brown": "\n\n\t" + joined("/", "  ", " \r\n\r\n"),
    "penn": joined("/").replace("1/2", "1\\/2"),
    "underscore": joined("_"),
    "tabs": joined("\t", "\n", "\n\n"),
    "spaces": "-DOCSTART- O\n\n" + joined("   ", "\r\n", "\r\n \r\n"),
    "comments": "\ufeff# sent_id = 1\n" + joined("\t", "\t\n", "\n\n"),
    "csv": as_table(),
    "tag first": "POS\tToken\n" + "\n".join("".join(f"{tag}\t{word}\n" for word, tag in pairs) for pairs in PAIRS),
    "semicolons": as_table(delimiter=";"),
    "excel": as_table(dialect="excel-tab"),
}


@pytest.mark.parametrize("name", FILES)
def test_each_layout_gives_the_same_words_and_tags(tmp_path, name):
    (tmp_path / "tagged").write_bytes(FILES[name].encode())
    assert wk.read_treebank(tmp_path / "tagged") == wk.read_treebank(PAIRS)


@pytest.mark.parametrize(
    ("text", "message"),
    [(joined("/") + "It/PRP rains\n", "line 3: “rains” is not"), (FILES["tabs"] + "It\n", "line 13: “It” is not")],
)
def test_a_word_without_a_tag_is_named(tmp_path, text, message):
    (tmp_path / "tagged").write_text(text, "utf-8")
    with pytest.raises(wk.FormatError, match=message):
        wk.read_treebank(tmp_path / "tagged")
    assert wk.read_treebank(tmp_path / "tagged", on_error="skip") == wk.read_treebank(PAIRS)


def test_columns_that_seem_to_be_in_the_wrong_order_need_a_header(tmp_path):
    file, rows = tmp_path / "tagged", "NN\tcat\nNN\tdog\nNN\tsoup\n"
    file.write_text(rows)
    with pytest.raises(wk.FormatError, match="Give it a header"):
        wk.read_treebank(file)
    for header, words in (("tag\tword\n", ["cat", "dog", "soup"]), ("word\ttag\n", ["NN"] * 3)):
        file.write_text(header + rows)
        assert wk.read_treebank(file)[0].words == words


def test_tags_before_their_slashes_get_a_warning(tmp_path, caplog):
    (tmp_path / "tagged").write_text("NN/cat NN/dog NN/soup\n")
    wk.read_treebank(tmp_path / "tagged")
    assert "must come before its tag" in caplog.text


def test_raw_text_is_no_treebank(tmp_path):
    (tmp_path / "raw.txt").write_text("It rains and/or snows, they say.\nWe stay in.\n")
    with pytest.raises(wk.FormatError, match="word/TAG"):
        wk.read_treebank(tmp_path / "raw.txt")


@pytest.mark.parametrize("layout", [("/", " ", "\n"), ("\t", "\n", "\n\n")])
def test_the_commands_take_them(run, small_treebank, tmp_path, layout):
    joiner, between, end = layout
    for name, path in zip(("train.txt", "test.txt"), small_treebank, strict=True):
        rows = (zip(sentence.words, sentence["upos"], strict=True) for sentence in wk.read_treebank(path))
        text = "".join(between.join(map(joiner.join, row)) + end for row in rows)
        (tmp_path / name).write_text(text if name == "train.txt" else text.replace("DET", "VERB", 1), "utf-8")
    assert run("tagger", "train", "train.txt", "-o", "tagger.wk").status == 0
    scores = json.loads(run("tagger", "eval", "tagger.wk", "test.txt", "--json").out)
    assert scores["accuracy"] == pytest.approx(1 - 1 / scores["words"])
    [found] = json.loads(run("tagger", "review", "tagger.wk", "test.txt", "--json").out)["sentences"]
    assert (found["doubts"][0]["given"], found["doubts"][0]["predicted"]) == ("VERB", "DET")
    assert [len(s) for s in wk.load("tagger.wk").predict("The cat watched the dog. The dog liked the soup.")] == [6, 6]
    assert "HEAD" in run("parser", "train", "train.txt", "-o", "parser.wk").err


def test_a_treebanks_own_tags_are_compared_with_xpos():
    gold = wk.Sentence.of(["dogs", "bark"], upos=["NOUN", "VERB"], xpos=["NNS", "VBP"])
    tagger = wk.Tagger.train([gold] * 5)
    assert tagger.evaluate([[("dogs", "NNS"), ("bark", "VBP")]]) == {"accuracy": 1, "xpos": 1, "words": 2}
    assert tagger.evaluate([[("dogs", "NOUN"), ("bark", "NOUN")]]) == {"accuracy": 0.5, "upos": 0.5, "words": 2}
