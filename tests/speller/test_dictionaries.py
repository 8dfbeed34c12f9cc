import itertools
import pickle
import random
from pathlib import Path

import pytest
import spylls.hunspell

import workings as wk
from workings.speller.dictionaries import read_dictionary

AFFIXES = """SET UTF-8
NEEDAFFIX N
FORBIDDENWORD F
CIRCUMFIX C
PFX U Y 1
PFX U 0 un .
PFX R N 1
PFX R 0 re .
PFX G Y 1
PFX G 0 ge/C .
SFX T Y 1
SFX T 0 t/C .
SFX S Y 2
SFX S y ies [^a]y
SFX S 0 s [^y]
SFX A Y 1
SFX A 0 able/S .
"""
STEMS = "6\ntry/SU\nlock/SUAR\nrabb/NS\nunlocks/F\nmach/GT\nété\n"


@pytest.fixture
def hunspell(tmp_path):
    (tmp_path / "xx.aff").write_text(AFFIXES, "utf-8")
    (tmp_path / "xx.dic").write_text(STEMS, "utf-8")
    return tmp_path / "xx.dic"


def test_the_words_listed_are_those_that_hunspell_accepts(hunspell):
    oracle = spylls.hunspell.Dictionary.from_files(str(hunspell.with_suffix("")))
    stems, endings = ["try", "tr", "lock", "rabb", "mach", "été"], ["", "s", "ies", "able", "t"]
    strings = map("".join, itertools.product(["", "un", "re", "ge"], stems, endings, endings))
    assert {word for word, _ in read_dictionary(hunspell, "utf-8")} == set(filter(oracle.lookup, strings))


def test_a_real_hunspell_dictionary():
    path = Path(spylls.hunspell.__file__).parent / "data" / "en" / "en_US"
    oracle = spylls.hunspell.Dictionary.from_files(str(path))
    words = [word for word, _ in read_dictionary(path, "utf-8")]
    assert all(map(oracle.lookup, random.Random(0).sample(words, 500)))
    speller = wk.Speller.from_dictionary(words)
    assert speller.correct("I didnt recieve teh salvos in Febuary") == "I didn't receive the salvos in February"


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        ("cheese\n\n# ours\nNew York\n", [("cheese", 0), ("New", 0), ("York", 0)]),
        ("cheese 12\nchest 3\n", [("cheese", 12), ("chest", 3)]),
        ("word,count\ncheese,120\nchest,3\n", [("cheese", 120), ("chest", 3)]),
        ("  1200 cheese\n     3 chest\n", [("cheese", 1200), ("chest", 3)]),
        ("cheese\t1,200\nchest\t3\n", [("cheese", 1200), ("chest", 3)]),
        ("2\ncheese\nchest\n", [("cheese", 0), ("chest", 0)]),
    ],
)
def test_lists_as_people_save_them(tmp_path, content, entries):
    (tmp_path / "words.txt").write_text(content)
    assert list(read_dictionary(tmp_path / "words.txt", "utf-8")) == entries


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.txt", "\n", "no words"), ("a.dic", "1\nlock/S\n", r"line 2.*no \.aff"), ("a.aff", AFFIXES, r"no \.dic")],
)
def test_a_bad_dictionary_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(wk.FormatError, match=cause):
        wk.Speller.from_dictionary(tmp_path / name)


def test_counts_decide_between_words():
    for common, rare in (("bat", "bad"), ("bad", "bat")):
        assert wk.Speller.from_dictionary({common: 1000, rare: 5}).correct("bak") == common


def test_listed_words_stay_and_are_corrected_to(speller, clean_text):
    text, expected = "the chese and the kubelett", "the chese and the kubelet"
    words = ["chese", "kubelet"]
    assert speller.correct(text, dictionary=words) == expected
    assert pickle.loads(pickle.dumps(wk.Speller.train(clean_text, dictionary=words))).correct(text) == expected
    assert speller.correct(text) == "the cheese and the kubelett"


def test_commands(run, hunspell, tmp_path):
    (tmp_path / "ours.txt").write_text("lokcs\n")
    assert run("speller", "train", "--dictionary", hunspell, "-o", "speller.wk").status == 0
    assert run("speller", "correct", "speller.wk", stdin="unlockabel lokcs").out == "unlockable locks\n"
    assert (
        run("speller", "correct", "speller.wk", "--dictionary", "ours.txt", stdin="tries lokcs").out == "tries lokcs\n"
    )
    outcome = run("speller", "correct", "speller.wk", "--dictionary", "ours.txt", "-o", "ours.txt", stdin="a")
    assert outcome.status == 2 and (tmp_path / "ours.txt").read_text() == "lokcs\n"
