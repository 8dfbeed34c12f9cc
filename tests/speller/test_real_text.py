"""A speller trained on an encyclopaedia, at work on news."""

import pytest

import workings as wk
from workings.explain.steps import Note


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
        ("I recieved the pakage tomorow.", "I received the package tomorrow."),
        ("Now chek teh atached documnet.", "Now check the attached document."),
        ("I think Ive lost it, and Im sorry.", "I think I've lost it, and I'm sorry."),
        ("Thanks alot, it helps alot when it rains", "Thanks a lot, it helps a lot when it rains"),
        ("It is abit late, and infact we have alot of work", "It is a bit late, and in fact we have a lot of work"),
    ],
)
def test_a_short_sentence_alone(speller, typed, corrected):
    assert speller.correct(typed) == corrected


@pytest.mark.parametrize(
    "text",
    [
        "It was atraumatic, afebrile and aperistaltic",
        "The plan is inapparent, asocial and underfinanced",
        "Thank you thank you!",
        "I wrote to you re the invoice.",
        "He met Mr. Im there",
    ],
)
def test_right_words_stay(speller, text):
    assert speller.correct(text) == text


def test_the_working_says_when_a_line_is_left_as_foreign(speller):
    working = speller.explain("Das ist leider nicht mein Problem")
    [note] = [step for step in working.steps if isinstance(step, Note)]
    assert "another language" in note.text
