"""The kernels for large blocks, against Python's own decoder and search."""

import random
from itertools import product

import pytest

from workings.documents import byte_scans
from workings.documents.byte_scans import is_utf8, line_starts

# Both sides of each edge in the table of well-formed UTF-8.
LEADS = bytes.fromhex("41 80 bf c0 c1 c2 df e0 e1 ec ed ee ef f0 f1 f3 f4 f5 ff")
SECONDS = bytes.fromhex("7f 80 8f 90 9f a0 bf c2")


@pytest.fixture(autouse=True)
def _kernels_for_small_blocks(monkeypatch):
    monkeypatch.setattr(byte_scans, "_WORTH_A_KERNEL", 1)


def decodes(text):
    return text.decode(errors="ignore").encode() == text


@pytest.mark.parametrize("place", [0, 60, 61, 62, 63, 64, 124, 125, 126, 127, 128])
def test_each_kind_of_sequence_is_judged_as_python_does_across_the_edge_of_a_block(place):
    for lead, second, more, after in product(LEADS, SECONDS, range(4), (0, 9)):
        text = b"x" * place + bytes([lead, second]) + b"\x80" * more + b"x" * after
        assert is_utf8(text) == decodes(text), text


def test_a_damaged_byte_in_any_script_is_found():
    rng = random.Random(0)
    for _ in range(1000):
        text = bytearray("".join(rng.choices("a\né中😀\ud7ff\U0010ffff", k=rng.randint(1, 120))).encode())
        assert is_utf8(bytes(text))
        text[rng.randrange(len(text))] = rng.randrange(256)
        assert is_utf8(bytes(text)) == decodes(text)


@pytest.mark.parametrize("others", [0, 1, 40, 1000])
def test_lines_start_after_each_newline(others):
    rng = random.Random(others)
    for length in (0, 1, 63, 64, 65, 128, 129, 3000):
        text = bytes(rng.choices(b"\n" + b"x" * others, k=length))
        assert line_starts(text).tolist() == [0, *(at + 1 for at, byte in enumerate(text) if byte == ord("\n"))]
