import pytest
from samples import prose

import workings as wk

SENTENCES = [
    "Hello, room 12!",
    "we ride a horse home",
    "we paint a house red",
    "He came from the farm in February.",
    "She came from the town, and I did the work.",
    "Fill in the form today.",
    "I didn't go, and she can't go.",
    "He has a lot of work, and we can help.",
    "It could be safe, and it's sometimes fun.",
    "The dog jumped over the fence.",
    "Some people have good times.",
    "That's a fine cœur.",
    *(f"They {verb} and he {verb}s; we {verb}ed while {verb}ing." for verb in ("walk", "talk", "pack", "lock", "kick")),
    "They bank on it, and we banked on it.",
]


@pytest.fixture(scope="session")
def clean_text():
    return [*prose(rare_words=0), *SENTENCES * 40]


@pytest.fixture(scope="session")
def speller(clean_text):
    return wk.Speller.train(clean_text)
