"""As much of Protocol Buffers' wire format as a SentencePiece model needs."""

import struct
from collections.abc import Iterator
from typing import Any

_VARINT, _FIXED_64, _DELIMITED, _FIXED_32 = 0, 1, 2, 5


def fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number and value: an int, a float or bytes."""
    at = 0
    while at < len(message):
        key, at = _read_varint(message, at)
        value: Any
        if key & 7 == _VARINT:
            value, at = _read_varint(message, at)
        else:
            if key & 7 == _DELIMITED:
                size, at = _read_varint(message, at)
            else:
                size = {_FIXED_64: 8, _FIXED_32: 4}[key & 7]
            value, at = message[at : at + size], at + size
            if at > len(message):
                raise ValueError("it is cut off")
            value = struct.unpack("<f", value)[0] if key & 7 == _FIXED_32 else value
        yield key >> 3, value


def message(values: dict[int, int | float | bytes]) -> bytes:
    parts: list[bytes] = []
    for number, value in values.items():
        if isinstance(value, bytes):
            parts += _varint(number << 3 | _DELIMITED), _varint(len(value)), value
        elif isinstance(value, float):
            parts += _varint(number << 3 | _FIXED_32), struct.pack("<f", value)
        else:
            parts += _varint(number << 3 | _VARINT), _varint(value % 2**64)
    return b"".join(parts)


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        value, at = value | (data[at] & 0x7F) << shift, at + 1
        if data[at - 1] < 0x80:
            return value, at
    raise ValueError("a number has no end")


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
