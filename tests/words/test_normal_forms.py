import random
import unicodedata

import pytest

import workings as wk
from workings.words.normal_forms import normalize

FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
DECOMPOSED_TO_MARKS = [
    c for c in map(chr, range(0x20000)) if unicodedata.combining(unicodedata.normalize("NFKD", c)[0])
]
# Each would take hours to put in order by insertion.
LONG_RUNS = {"accents": "\u0301\u0316", "Tibetan vowels": "\u0f73", "half-width voicing": "\u0301\uff9e"}


@pytest.mark.parametrize("form", FORMS)
def test_long_runs_of_marks_come_out_as_unicodedata_has_them(form):
    rng = random.Random(0)
    for _ in range(200):
        marks = [*rng.sample(DECOMPOSED_TO_MARKS, 4), *"\u0301\u0323\u0344\u0f73\uff9e\u093e\u0bc6\u0bbe"]
        text = "".join(rng.choice("aậｶ한 ") + "".join(rng.choices(marks, k=rng.randrange(90))) for _ in range(3))
        assert normalize(form, text) == unicodedata.normalize(form, text)


@pytest.mark.parametrize("run", LONG_RUNS)
def test_a_megabyte_of_marks_is_one_word(run):
    text = "x" + LONG_RUNS[run] * 250_000
    [word] = wk.Words(normalize="nfkc").split(text)
    assert sorted(word) == sorted("x" + unicodedata.normalize("NFKC", LONG_RUNS[run]) * 250_000)


def test_a_megabyte_of_marks_goes_through_a_tokenizers_normalizer():
    tokenizer = wk.Tokenizer.train(["a b"], normalize="nfd")
    assert (
        tokenizer.decode(tokenizer.encode("x" + "\u0301\u0316" * 250_000))
        == "x" + "\u0316" * 250_000 + "\u0301" * 250_000
    )


def test_a_word_of_megabytes_is_not_stemmed():
    assert wk.Words(stem="german").split("Häuser " + "ä" * 2_000_000) == ["haus", "ä" * 2_000_000]
