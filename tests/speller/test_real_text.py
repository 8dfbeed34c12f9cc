"""A speller trained on an encyclopaedia, at work on news."""

import pytest

import workings as wk


@pytest.fixture(scope="module")
def speller(shared):
    return wk.Speller.train(shared / "data/parallel/train/en.txt.gz")


@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_edited_text_is_left_alone_in_any_language(speller, shared, language):
    lines = (shared / f"data/parallel/dev/{language}.txt").read_text("utf-8").splitlines()[:500]
    assert speller.evaluate(list(zip(lines, lines, strict=True))).right_words_changed < 0.001


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("I didnt go, and he hasnt come", "I didn't go, and he hasn't come"),
        ("He came form London in Febuary", "He came from London in February"),
        ("It flew overthe city", "It flew over the city"),
        ("They fired salvos, out of kilter", "They fired salvos, out of kilter"),
        ("She is emailing the foursomes", "She is emailing the foursomes"),
    ],
)
def test_a_short_sentence_alone(speller, typed, corrected):
    assert speller.correct(typed) == corrected
