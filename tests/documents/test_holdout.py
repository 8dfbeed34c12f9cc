import random
import textwrap
import unicodedata
from collections import Counter

import pytest
from samples import prose

from workings.documents.holdout import canonical, hold_out
from workings.documents.training import TrainingText

TEXTS = [f"{text} Café {number}." for number, text in enumerate(prose(400))]


def parts(data, seed=0, **reading):
    parts = hold_out(TrainingText(data, "", **reading), seed)
    return [[text for chunk in cached for text in chunk.texts()] for cached in parts]


def lines_of(documents):
    return Counter(line for document in documents for line in document.split("\n") if line)


def assert_parted(training, held, documents):
    assert lines_of(training) + lines_of(held) == lines_of(documents)
    assert not lines_of(training) & lines_of(held)
    assert 0.02 < len("".join(held)) / len("".join(documents)) < 0.15


@pytest.mark.parametrize("unit", ["line", "file"])
@pytest.mark.parametrize("layout", ["the same", "shuffled", "drawn", "overlapping", "one shared"])
def test_files_that_share_documents(layout, unit, tmp_path):
    rng, written = random.Random(0), []
    for file in range(40):
        texts = {
            "the same": TEXTS,
            "shuffled": rng.sample(TEXTS, len(TEXTS)),
            "drawn": rng.sample(TEXTS, 100),
            "overlapping": TEXTS[9 * file : 9 * file + 18],
            "one shared": [*TEXTS[10 * file : 10 * file + 10], "All rights reserved."],
        }[layout]
        (tmp_path / f"{file}.txt").write_text("\n".join(texts), "utf-8")
        written += texts
    assert_parted(*parts(tmp_path, unit=unit), written)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: f"  {text}\t".replace(" ", "  "),
        lambda text: text.replace(" ", "\xa0") + "\u200b",
        lambda text: textwrap.fill(text, 40, break_on_hyphens=False),
        lambda text: f"A heading {len(text)}\n\n{text}",
        str.upper,
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_copies_in_another_spelling(respell, seed):
    def numbers(documents):
        words = [line.split() for line in documents]
        return {line[-1].strip(".\u200b") for line in words if line[-2].lower().startswith("caf")}

    training, held = parts(TEXTS + list(map(respell, TEXTS)), seed)
    assert len(numbers(held)) > 5 and not numbers(held) & numbers(training)


def test_a_line_that_all_documents_have_is_trained_on_and_not_judged():
    documents = [f"{text}\n\nSent from my phone" for text in TEXTS]
    training, held = parts(documents)
    assert_parted(training, held, documents)
    assert set(held) < set(TEXTS)
    assert len(set(training) & set(documents)) == len(TEXTS) - len(held)


def test_documents_without_copies_stay_whole():
    documents = [f"{first}\n\n {second}" for first, second in zip(TEXTS[::2], TEXTS[1::2], strict=True)]
    training, held = parts(documents)
    assert held and sorted(training + held) == sorted(documents)


def test_copies_alone_leave_nothing_to_spare():
    assert parts(["One text.", "one  text."]) == [["One text.", "one  text."], []]


def test_a_flood_of_marks_takes_no_long_sort():
    assert canonical(("A" + "\u0301\u0323" * 500_000).encode()) == b"a"
