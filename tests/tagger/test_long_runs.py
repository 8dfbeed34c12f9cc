import pytest

import workings as wk
from workings.treebank.splitter import atoms_of


@pytest.mark.parametrize(("sign", "width"), [("🇫", 2), ("\u0600", 1)], ids=["flags", "signs before a number"])
def test_a_long_run_of_signs_is_read_once(sign, width):
    assert atoms_of(sign * 300_000 + " ") == [(start, start + width) for start in range(0, 300_000, width)]


def test_a_sentence_past_the_limit_is_refused():
    tagger = wk.Tagger.train([[("a", "DET")]], algorithm="hmm")
    with pytest.raises(wk.UsageError, match="200,001 words, and the limit is 200,000"):
        tagger.predict("a " * 200_001, tokenizer="whitespace")


def test_a_long_run_of_marks_is_put_in_order_at_once():
    tagger = wk.Tagger.train([[("a", "DET")]], algorithm="hmm")
    word = "x" + "\u0301\u0323" * 250_000
    assert tagger.tag([word]) == ["DET"]
    assert tagger.predict(word)[0].words[0].startswith("x\u0323\u0323")
