"""Training that has no language tells Turkish from its text."""

import logging

import pytest

import workings as wk
from workings.documents import chunk
from workings.documents.training import TrainingText
from workings.words import language

TURKISH = [f"IŞIK ılık bir ışık İstanbul için {word}" for word in ("yandı", "kapandı", "açıldı", "kırıldı")] * 5
ENGLISH = ["It is I who lit this light in Iceland"] * 20
LABELS = ["a", "b"] * 10

TRAINERS = {
    "lm": lambda texts, words: wk.NgramModel.train(texts, tokenizer=words),
    "listed lm": lambda texts, words: wk.NgramModel.train(texts, tokenizer=words, vocabulary=["IŞIK", "bir"]),
    "vectors": lambda texts, words: wk.Vectors.train(texts, tokenizer=words, algorithm="ppmi", threads=1),
    "classifier": lambda texts, words: wk.Classifier.train(texts, LABELS, tokenizer=words, algorithm="naive-bayes"),
    "speller": lambda texts, words: wk.Speller.train(texts, language=words.language, dictionary=["Irmak"]),
    "index": lambda texts, words: wk.Index.train(texts, tokenizer=words),
}


def lower(**options):
    return wk.Words(lowercase=True, **options)


def found_in(texts):
    return language.with_language_of(TrainingText(texts, "Reading"), lower()).language


@pytest.mark.parametrize("name", TRAINERS)
def test_text_that_is_read_once_gives_the_model_that_tr_gives(name, tmp_path, caplog):
    caplog.set_level(logging.INFO, "workings")
    saved = {}
    for given in (None, "tr", "en"):
        TRAINERS[name](iter(TURKISH), lower(language=given, stop_words=["ılık bir"])).save(tmp_path / f"{given}.wk")
        saved[given] = (tmp_path / f"{given}.wk").read_bytes()
    assert saved[None] == saved["tr"] != saved["en"]
    assert caplog.text.count("The text is Turkish") == 1


@pytest.mark.parametrize(("given", "count"), [(None, 40), ("en", 20)])
def test_statistics_and_tables_count_both_cases_together(given, count):
    assert dict(wk.corpus_statistics(iter(TURKISH), words=lower(language=given)).most_common(20))["ışık"] == count
    table = wk.count_table(iter(TURKISH), tokenizer=lower(language=given), order=1)
    assert {row.ngram: row.count for row in table}["ışık"] == count


def test_of_real_languages_only_turkish_is_found(shared):
    files = sorted((shared / "data/parallel/dev").glob("*.txt"))
    assert [file.stem for file in files if found_in(file)] == ["tr"]
    assert found_in(files) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bakı Azərbaycanın paytaxtı və ən böyük şəhəridir", "tr"),
        ("İSTANBUL İLİ IŞIKLI CADDESİ", "tr"),
        ("It is in İstanbul that I first lived with Yılmaz, his wife and their children", None),
        ("Martı\u0301nez vivı\u0301a allı\u0301 con Garc´ıa", None),
        ("Она долго жила в большом старом доме на берегу моря. " * 5 + "Kadıköy", None),
    ],
)
def test_what_counts_as_turkish(text, expected):
    assert found_in([text]) == expected


def test_a_turkish_opening_does_not_decide_for_the_rest(monkeypatch, caplog):
    monkeypatch.setattr(language, "_OPENING_BYTES", 200)
    monkeypatch.setattr(chunk, "CHUNK_BYTES", 100)
    model = wk.NgramModel.train(iter(TURKISH + ENGLISH * 4), lowercase=True)
    assert model.lexicon.units.split("It") == ["it"]
    assert model.card.data == wk.NgramModel.train(TURKISH + ENGLISH * 4).card.data
    assert "Part of this text looks Turkish" in caplog.text


@pytest.mark.parametrize("name", ["lm", "vectors"])
@pytest.mark.parametrize(("first", "then", "expected"), [(TURKISH, ENGLISH, "tr"), (ENGLISH, TURKISH, None)])
def test_a_model_that_is_trained_on_keeps_its_language(name, first, then, expected):
    start = TRAINERS[name](first, lower())
    assert type(start).train(then, start=start, tokenizer=lower()).card.settings.get("language") == expected


def test_a_speller_writes_turkish_capitals():
    speller = wk.Speller.train(TURKISH, dictionary=["İzmir"]).with_dictionary(["deniz"])
    assert speller.correct(["Sitanbul için yandı", "Işıkk ılık"]) == ["İstanbul için yandı", "Işık ılık"]
    assert speller.correct_words(["izmirr"]) == ["izmir"]


def test_keywords_compare_a_turkish_index_with_another():
    turkish, english = (wk.Index.train(texts, lowercase=True) for texts in (TURKISH, ENGLISH))
    assert wk.keywords(turkish, against=english)[0].word == "ışık"
