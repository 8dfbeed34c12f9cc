"""The search for letters, against a scan of the text."""

import random
import re

import numpy as np
import pytest

import workings as wk
from workings.index.letters import Letters, candidates
from workings.index.windows import windows


def lines_of(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abAB", k=rng.randint(1, 4))) for _ in range(30)] + ["éa", "Éa", "a’b", ",", "(a"]
    return [" ".join(rng.choices(words, k=rng.randint(1, 9))) for _ in range(900)]


def splitters(lines):
    subwords = wk.Tokenizer.train(lines, vocab_size=262)
    return ["words", "whitespace", wk.Words(lowercase=True, stop_words=["a", "ab"]), subwords]


def found_in(index, letters):
    positions = np.concatenate([np.zeros(0, int), *candidates(index.contents, letters)])
    return set(index.contents.sources.documents_of(positions).tolist())


@pytest.mark.parametrize("kind", range(4))
def test_the_lines_are_those_that_have_the_letters_however_the_index_cuts_them(kind):
    lines = [f"{line} ." for line in lines_of(kind)]
    index = wk.Index.train(lines, tokenizer=splitters(lines)[kind])
    for text in ["a", "ab", "bab", "b a", "aa , b", "éa", "a'b", "bbbb", "zz"]:
        pattern = text.replace(" ", " *").replace("'", "['’]")
        expected = {row for row, line in enumerate(lines) if re.search(pattern, line, re.IGNORECASE)}
        assert found_in(index, Letters(text.encode())) == expected, text
    for text in ["a", "aB", "Ab a"]:
        pattern = rf"(?<!\w){text.replace(' ', ' *')}(?!\w)"
        expected = {row for row, line in enumerate(lines) if re.search(pattern, line)}
        found = found_in(index, Letters(text.encode(), opens_word=True, closes_word=True, keeps_case=True))
        assert expected <= found, text
        assert all(re.search(r"[éÉ’]", lines[row]) for row in found - expected), text


def test_letters_do_not_run_over_the_end_of_a_line():
    index = wk.Index.train(["one tea", "pot two", "a teapot"])
    assert found_in(index, Letters(b"tea pot")) == {2}
    assert found_in(index, Letters(b"pot", opens_word=True, closes_word=True)) == {1}


def test_a_window_is_a_stretch_of_one_line_around_its_token():
    long = " ".join(f"w{number}" for number in range(200))
    contents = wk.Index.train(["first line", f"{long}\nsecond line"]).contents
    for window in windows(contents, np.array([1, 4, 100, 203, 205])):
        assert any(f" {window.text.strip()} " in f" {line} " for line in ("first line", long, "second line"))
        assert (
            window.written[window.start : window.end].decode().strip() == contents.passage(window.position, 1, 0).match
        )
