"""Capitals beyond English, and what a newcomer is likely to type."""

import pytest

import workings as wk

TEXTS = ["Işık yandı", "IŞIK", "kır kir", "İstanbul It", "Straße STRASSE", "οδός ΟΔΌΣ"]
COUNTS = {"ışık": 2, "IŞIK": 2, "ış*": 2, "kır": 1, "kir": 1, "KIR": 2, "istanbul": 1, "it": 1}
COUNTS |= {"straße": 2, "STRASSE": 2, "οδός": 2, "ΟΔΌΣ": 2}


@pytest.fixture(scope="module", params=["words", "subwords"])
def index(request):
    units = "words" if request.param == "words" else wk.Tokenizer.train(TEXTS, vocab_size=265)
    return wk.Index.train(TEXTS, tokenizer=units)


def test_case_is_ignored_in_turkish_german_and_greek(index):
    assert {phrase: index.count(phrase, ignore_case=True) for phrase in COUNTS} == COUNTS


@pytest.mark.parametrize("phrase", ["homme|femme", "un (homme | femme)"])
def test_a_bar_between_words_points_to_brackets(index, phrase):
    assert "[word=homme|femme]" in index.search(phrase).note


@pytest.mark.parametrize("name", ["fr.txt", "fr.json", "folder", "fr.wk", "lm.wk"])
def test_what_is_no_index_is_told_how_to_make_one(run, tmp_path, name):
    (tmp_path / "fr.txt").write_text("un homme")
    (tmp_path / "fr.json").write_text('["un homme"]')
    (tmp_path / "folder").mkdir()
    wk.NgramModel.train(["un homme"]).save(tmp_path / "lm.wk")
    for command in ("corpus search", "corpus collocates"):
        assert "workings corpus index" in run(*command.split(), name, "homme").err
    assert "workings corpus index" in run("lm", "explain", "lm.wk", "homme", "--evidence", name).err


def test_a_files_own_suffix_is_no_cure(tmp_path):
    (tmp_path / "fr.txt").write_text("un homme")
    with pytest.raises(wk.FormatError) as raised:
        wk.load(tmp_path / "fr.txt", kind="tagger")
    assert ".txt" not in str(raised.value).partition("ends in")[2].split(", ")


def test_one_feature_is_found_among_a_words(tmp_path):
    feats = {"a": "Case=Ine|Number=Sing", "b": "Case=Ela|Number[psor]=Sing", "c": "PronType=Int,Rel", "d": "_"}
    rows = (f"{n}\t{word}\t_\tX\t_\t{own}\t_\t_\t_\t_\n" for n, (word, own) in enumerate(feats.items(), 1))
    (tmp_path / "a.conllu").write_text("".join(rows) + "\n")
    wk.Index.train(tmp_path / "a.conllu").save(tmp_path / "a.wk")
    index = wk.load(tmp_path / "a.wk")
    expected = {"[feats=Case=Ine]": "a", "[Case=Ine|Ela]": "ab", "[feats=Case=Ine|Ela]": "ab", "[Case=In]": ""}
    expected |= {"[Case=* & Number!=Sing]": "b", "[PronType=Rel]": "c", "[feats=_]": "d", '[feats=".*psor.*"]': "b"}
    assert {phrase: "".join(line.match for line in index.search(phrase).lines) for phrase in expected} == expected
