from itertools import product

import numpy as np
import pytest

from workings.index.algorithms.induced_sorting import suffix_array


def assert_sorted(text, alphabet, dtype=np.uint16):
    text = list(text)
    expected = sorted(range(len(text)), key=lambda start: text[start:])
    assert suffix_array(np.array(text, dtype), alphabet).tolist() == expected, text


def test_every_short_text():
    for length in range(1, 8):
        for text in product(range(3), repeat=length):
            assert_sorted(text, 3)


@pytest.mark.parametrize("alphabet", [1, 2, 5, 300, 70_000])
def test_random_texts_with_long_repeats(alphabet):
    random = np.random.default_rng(alphabet)
    for _ in range(30):
        pieces = [random.integers(alphabet, size=random.integers(1, 60)).tolist() for _ in range(random.integers(1, 9))]
        text = [symbol for piece in random.integers(len(pieces), size=25) for symbol in pieces[piece]]
        assert_sorted(text, alphabet, np.uint16 if alphabet < 1 << 16 else np.uint32)


@pytest.mark.parametrize("repeated", [0, 10, 100, 300, 600])
def test_prose_with_a_repeat_which_prefix_doubling_settles_or_gives_up_on(repeated):
    random = np.random.default_rng(repeated)
    for alphabet in (12, 30, 100):
        text = random.integers(alphabet, size=2000).tolist()
        assert_sorted([*text, *text[500 : 500 + repeated]], alphabet)


def test_a_fibonacci_word_which_recurses_deepest():
    shorter, longer = [0], [0, 1]
    while len(longer) < 2000:
        shorter, longer = longer, longer + shorter
    assert_sorted(longer, 2)
