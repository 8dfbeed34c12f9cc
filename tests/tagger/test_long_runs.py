import pytest

import workings as wk
from workings.tagger.splitter import _atoms


@pytest.mark.parametrize(("sign", "width"), [("🇫", 2), ("\u0600", 1)], ids=["flags", "signs before a number"])
def test_a_long_run_of_signs_is_read_once(sign, width):
    assert _atoms(sign * 300_000 + " ") == [(start, start + width) for start in range(0, 300_000, width)]


def test_a_sentence_past_the_limit_is_refused():
    tagger = wk.Tagger.train([[("a", "DET")]], algorithm="hmm")
    with pytest.raises(wk.UsageError, match="200,001 words, and the limit is 200,000"):
        tagger.predict("a " * 200_001, tokenizer="whitespace")
