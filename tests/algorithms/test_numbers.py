import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workings.algorithms.numbers import read_number
from workings.core.arrays import padded


def read(text):
    return read_number(padded(text.encode()), 0, len(text))


@given(st.floats(-1e40, 1e40), st.sampled_from(["%r", "%.9g", "%f", "%+.3E", "%.25f"]))
def test_numbers_read_as_in_python(value, template):
    assert read(template % value) == pytest.approx(float(template % value), rel=1e-15, abs=1e-280)


def test_what_is_not_a_number():
    assert all(
        math.isnan(read(text)) for text in ("-", ".", "1.2.3", "1e", "e5", "1x", "nan", "1e+", "--1", "information")
    )
    assert (read("-inf"), read(".5"), read("5.")) == (-math.inf, 0.5, 5)


@given(st.from_regex(r"-?[0-9](\.[0-9]{0,14})?", fullmatch=True), st.sampled_from(["", "7", " 1", "e5", "\xff"]))
def test_a_short_decimal_is_read_exactly_whatever_follows(text, after):
    assert read_number(padded((text + after).encode()), 0, len(text)) == float(text)


@pytest.mark.parametrize("place", range(16))
def test_a_stray_byte_among_the_digits_is_noticed(place):
    for byte in set(range(256)) - set(b"0123456789.+-eE"):
        text = bytearray(b"1.23456789012345")
        text[place] = byte
        assert math.isnan(read_number(padded(bytes(text)), 0, len(text)))
