"""Whether a text file of vectors that ends in a digit was cut off, or only lacks its last line break."""

import re
from typing import IO

_SAMPLE_BYTES = 1 << 16
_NUMBER = re.compile(rb"[-+]?(?:\d++\.?|\.\d)\d*+(?:e[-+]?\d+)?", re.IGNORECASE)
_MOST_TYPED_DECIMALS = 2
_FEWEST_PRINTED_DIGITS = 5


class TailKeeper:
    """Reads from a stream, and keeps the last bytes that it gave."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tail = b""

    def read(self, size: int) -> bytes:
        piece = self._stream.read(size)
        self.tail = (self.tail + piece[-_SAMPLE_BYTES:])[-_SAMPLE_BYTES:]
        return piece


def ends_whole(tail: bytes, dim: int, *, has_header: bool) -> bool:
    """Programs end every line, and give all numbers the same decimals or digits. A cut one has fewer than the rest."""
    if tail[-1:].isspace():
        return True
    fields = [field for line in tail.splitlines() for field in line.split()[1:][-dim:]]
    *others, last = [field for field in fields if _NUMBER.fullmatch(field)] or [b""]
    decimals = set(map(_decimals, others))
    if len(decimals) == 1 and len(others) > 1:
        return _decimals(last) >= max(decimals)
    if not has_header and max(decimals, default=0) <= _MOST_TYPED_DECIMALS:  # typed, as for an exercise
        return True
    could_have_lost_exponent = not last.lstrip(b"+-").startswith(b"0.") and any(b"e" in n.lower() for n in others)
    return not could_have_lost_exponent and _digits(last) >= max([_FEWEST_PRINTED_DIGITS, *map(_digits, others)])


def _decimals(number: bytes) -> int:
    """With the exponent, if there is one."""
    return len(number.partition(b".")[2])


def _digits(number: bytes) -> int:
    """The significant ones. A number with an exponent has none to go by, as that may be cut itself."""
    return 0 if b"e" in number.lower() else len(number.replace(b".", b"").lstrip(b"+-0"))
