"""However a word is typed, a model sees the same word."""

import pickle
import random
from dataclasses import replace
from pathlib import Path

import pytest
from samples import mixed_text

import workings as wk
from workings.core.arrays import Ragged
from workings.words.lines import word_lines

WORDS = wk.Words()
INVISIBLE = "\xad\u200b\u200e\u200f\u061c\u202a\u202c\u2060\u2066\u2069\ufeff\ufe0e\ufe0f\u034f\U000e0100"
PLAIN = "It isn't Pat's O'Brien well-off office... I'll l'homme, qu'il м'яч first.off@my-office.org/ www.a.org/fin."


def forms(words, spellings):
    """By the path that training and scoring take."""
    return [form.decode() for form in words._forms(Ragged.of_bytes([word.encode() for word in spellings])).to_bytes()]


def typed(words, text):
    return [text[word.start : word.end] for word in words.locate(text)]


@pytest.mark.parametrize(
    ("plain", "variant"),
    [*(("'", mark) for mark in "’ʼ´`′＇‘"), ("-", "\u2011"), ("-", "\u2010"), ("fi", "ﬁ"), ("ffi", "ﬃ"), ("...", "…")],
)
def test_a_variant_makes_no_new_word(plain, variant):
    text = PLAIN.replace(plain, variant)
    assert WORDS.split(text) == forms(WORDS, typed(WORDS, text)) == WORDS.split(PLAIN)
    assert typed(WORDS, text) == [word.replace(plain, variant) for word in WORDS.split(PLAIN)]


def test_invisible_marks_anywhere_change_no_word():
    rng = random.Random(0)
    for text in [*mixed_text(1500), *(PLAIN.replace("'", mark) for mark in "'’ʼ´`" * 20)]:
        marked = "".join("".join(rng.choices(INVISIBLE, k=rng.choice([0, 0, 0, 1, 2]))) + letter for letter in text)
        assert WORDS.split(marked) == WORDS.split(text), ascii(marked)


def test_offsets_leave_out_the_marks_around_a_word_but_not_an_emojis_selector():
    text = "\ufeff\u200eis\xadn’t\u200f ﬁ\xadne\u200b ❤\ufe0f"
    assert typed(WORDS, text) == ["is", "n’t", "ﬁ\xadne", "❤\ufe0f"]


@pytest.mark.parametrize(
    "word",
    ["می\u200cخواهم", "ශ්\u200dරී", "👩\u200d👧", "sœur", "Cæsar", "Hawaiʻi", "ʻōlelo", "tʼáá", "ʼya", "łaʼ", "′"],
)
def test_what_carries_meaning_stays(word):
    assert WORDS.split(f"a {word} b") == ["a", word, "b"]


@pytest.mark.parametrize(
    ("text", "plain"),
    [("Auf\u200clage \u200d is\u200cn't", "Auflage isn't"), ("“dogs’ ‘a’”", "\"dogs' 'a'\""), ("ﺳﻼﻡ ĳs", "سلام ijs")],
)
def test_other_variants(text, plain):
    assert WORDS.split(text) == WORDS.split(plain)


def test_word_characters_stay_and_the_apostrophe_brings_its_variants():
    assert wk.Words(word_characters="ʼ`").split("cʼhoar itʼs a`s") == ["cʼhoar", "itʼs", "a`s"]
    assert wk.Words(word_characters="'").split("St’átʼimcets ts’ t´s") == ["St'át'imcets", "ts'", "t's"]


def test_whitespace_and_no_normal_form_change_nothing():
    text = "isn’t ﬁ\xadne a\u200bb it´s"
    assert wk.Words("whitespace", normalize="nfc").split(text) == text.split(" ")
    assert wk.Words(normalize="none").split(text) == ["is", "n’t", "ﬁ\xadne", "a", "b", "it", "´", "s"]


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({"lowercase": True}, "İzmir I\u0307zmir i\u0307zmir IŞIK", "izmir izmir izmir işik"),
        ({"casefold": True}, "İzmir", "izmir"),
        ({"splitter": "whitespace", "lowercase": True}, "İzmir", "izmir"),
        ({"lowercase": True, "language": "tr"}, "IŞIK Irmak İzmir I\u0307Ç MİLLI\u0302", "ışık ırmak izmir iç millî"),
        ({"casefold": True, "language": "Azerbaijani"}, "BAKI", "bakı"),
        ({"lowercase": True, "language": "en-GB"}, "IT", "it"),
        ({"language": "tr"}, "IŞIK", "IŞIK"),
        ({"stem": "turkish"}, "IŞIKLAR ışıklar", "ışık ışık"),
        ({"lowercase": True}, "ΟΔΟΣ ΟΔΟΣ\xadΤΡΩΜΑ ΟΔΟ\xadΣ", "οδος οδοστρωμα οδος"),
    ],
)
def test_lower_case(options, text, expected, tmp_path):
    words = wk.Words(**options)
    wk.NgramModel.train([text], tokenizer=words).save(tmp_path / "lm.wk")
    for copy in (words, pickle.loads(pickle.dumps(words)), wk.load(tmp_path / "lm.wk").lexicon.units):
        assert copy.split(text) == forms(copy, text.split()) == expected.split()


def test_a_misspelt_language_is_refused():
    with pytest.raises(wk.UsageError, match="'turksih' is not a language"):
        wk.Words(language="turksih")


def test_long_runs_of_marks_take_no_longer_than_their_length():
    assert WORDS.split("a" + "\u200c\xad" * 200_000 + "´" + "\u200b" * 200_000 + "s") == ["a", "'s"]


def test_text_that_was_split_before_has_the_same_words():
    assert WORDS.split("it 's what I ’d say , is n't it") == WORDS.split("it's what I'd say, isn't it")
    assert WORDS.split("an 's' or 're-do'") == ["an", "'", "s", "'", "or", "'", "re-do", "'"]


def test_a_released_model_keeps_its_rules_when_it_is_saved_again(tmp_path):
    wk.load(Path(__file__).parents[1] / "fixtures" / "format1" / "lm-kneser-ney.wk").save(tmp_path / "again.wk")
    words = wk.load(tmp_path / "again.wk").lexicon.units
    assert words.split("isn’t ﬁ\xadt 's") == ["is", "n’t", "ﬁ\xadt", "'", "s"]


def test_the_writer_sees_the_words_as_typed():
    text = "It isn’t ﬁ\xadne"
    [line] = word_lines(wk.Corpus([text]).chunks(), wk.Words(lowercase=True), 1)
    assert line.decode() == "it is n’t ﬁ\xadne\n"
    [line] = word_lines(wk.Corpus([text]).chunks(), wk.Words(normalize="nfc"), 1)
    assert line.decode() == "It is n't fine\n"


def test_a_classifier_weighs_the_plain_words_and_colours_the_typed_ones():
    model = wk.Classifier.train(["it isn't fine", "it is fine"], ["no", "yes"], algorithm="svm", char_ngrams=(2, 3))
    plain, curly = (model.explain(text).steps for text in ("it isn't fine", "it isn’t ﬁ\xadne"))
    assert list(curly[0].tokens) == ["it", "is", "n’t", "ﬁ\xadne"]
    assert replace(curly[0], tokens=plain[0].tokens) == plain[0]
    assert curly[1] == plain[1]


def test_a_vocabulary_may_list_what_is_split_in_two():
    model = wk.NgramModel.train(["it isn't l'eau"], vocabulary=["isn’t", "l’", "ﬁsh"])
    assert sorted(model.lexicon.names()) == ["fish", "is", "l'", "n't"]
    texts, labels = ["it isn't good", "it is good"], ["no", "yes"]
    classifier = wk.Classifier.train(texts, labels, algorithm="naive-bayes", vocabulary=["isn’t good", "it"])
    assert sorted(classifier.weights("no")) == ["is n't good", "it"]
