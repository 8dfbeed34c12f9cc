import pytest

from workings.tagger.splitter import _atoms


@pytest.mark.parametrize(("sign", "width"), [("🇫", 2), ("\u0600", 1)], ids=["flags", "signs before a number"])
def test_a_long_run_of_signs_is_read_once(sign, width):
    assert _atoms(sign * 300_000 + " ") == [(start, start + width) for start in range(0, 300_000, width)]
