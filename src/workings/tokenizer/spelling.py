"""Ways to write a token's bytes as text."""

import codecs
from itertools import accumulate, pairwise

# GPT-2's alphabet: a visible Latin-1 character stands for itself, and the other bytes take U+0100 onwards.
_VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_MOVED = {byte: 0x100 + place for place, byte in enumerate(sorted(set(range(256)) - set(_VISIBLE)))}
_TO_ALPHABET = {byte: _MOVED.get(byte, byte) for byte in range(256)}
_LETTERS = "".join(map(chr, _TO_ALPHABET.values()))
# `translate` is slow on a character that its table lacks, so those that stay are listed too.
_FROM_ALPHABET = {**dict.fromkeys(_MOVED, 0xFFFF), **{code: byte for byte, code in _TO_ALPHABET.items()}}


def to_alphabet(token: bytes) -> str:
    """As tokenizer.json spells a byte-level token: without white space, and different for all different tokens."""
    return codecs.charmap_decode(token, "strict", _LETTERS)[0]


def all_to_alphabet(tokens: list[bytes]) -> list[str]:
    letters = to_alphabet(b"".join(tokens))
    return [letters[start:end] for start, end in pairwise(accumulate(map(len, tokens), initial=0))]


def from_alphabet(spelling: str) -> bytes | None:
    try:
        return spelling.translate(_FROM_ALPHABET).encode("latin-1")
    except UnicodeEncodeError:
        return None


def readable(token: bytes) -> str:
    r"""For people: the text, with `\xe0` for a byte that is only part of a character."""
    return token.decode("utf-8", "backslashreplace")


def in_a_working(token: bytes) -> str:
    """As `readable`, but a lone surrogate stays the one character that it is in the text."""
    try:
        return token.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return readable(token)
