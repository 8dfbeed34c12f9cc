"""Where the table of characters gives a word's form, it is the one that `Words.form` gives."""

import random
import unicodedata

import numpy as np
import pytest

import workings as wk
from workings.words.character_forms import NOT_BY_TABLE, character_forms, write_form

SETTINGS = [
    {},
    {"lowercase": True, "language": "tr"},
    {"casefold": True, "normalize": "nfkc"},
    {"lowercase": True, "normalize": "nfd"},
    {"splitter": "whitespace", "lowercase": True},
]
CHARACTERS = [
    chr(code) for code in range(33, 0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co", "Zs")
]
CHANGEABLE = [c for c in CHARACTERS if unicodedata.decomposition(c) or unicodedata.combining(c) or c != c.casefold()]
MARKS = [c for c in CHARACTERS if unicodedata.category(c).startswith("M")]


def by_table(words):
    table, room = character_forms(words), np.zeros(256, np.uint8)

    def form(word):
        encoded = word.encode()
        room.data[: len(encoded)] = encoded
        end = write_form(room, 0, len(encoded), table, 128)
        return None if end == NOT_BY_TABLE else room[128:end].tobytes().decode()

    return form


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_table_agrees_wherever_it_answers(settings):
    words, rng = wk.Words(**settings), random.Random(0)
    taken_apart = [unicodedata.normalize(form, c) for c in [*CHANGEABLE, "각"] for form in ("NFD", "NFKD")]
    alphabets = [CHANGEABLE, MARKS, CHARACTERS, "aIiΣσ'’`ʼ\u200d\u0301\u0323\u0307\u0345"]
    mixed = ["".join(rng.choice(rng.choice(alphabets)) for _ in range(rng.randint(2, 4))) for _ in range(15_000)]
    samples = [word for word in {*CHANGEABLE, *taken_apart, *map(str.upper, taken_apart), *mixed} if " " not in word]
    answers = {
        word: form for word, form in zip(samples, map(by_table(words), samples), strict=True) if form is not None
    }
    assert len(answers) > 3000
    assert {word: form for word, form in answers.items() if form != words.form(word)} == {}


def test_everyday_words_of_many_scripts_need_no_python():
    form = by_table(wk.Words(lowercase=True))
    for word in ["Don’t", "Việt", "Москва", "λόγος", "中", "한국어", "ज़्यादा", "தமிழா", "বাংলা", "ที่", "العربية"]:
        assert form(word) == word.lower().replace("’", "'")
