"""The `.wk` file: the safetensors layout, with one metadata key of sorted JSON and a checksum of the whole file."""

import json
import math
import mmap
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from workings.core.arrays import Array
from workings.core.errors import FormatError
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import FileKind
from workings.core.stored import Stored

# Raise it when an earlier release would overlook a new fact, and so give other answers without a word.
FORMAT_VERSION = 2

_OPENING = b'{"__metadata__":{"workings":"{\\"checksum\\":\\"'
_CHECKSUM = slice(8 + len(_OPENING), 8 + len(_OPENING) + 16)
_DTYPES = {
    **{f"U{bits}": np.dtype(f"<u{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"I{bits}": np.dtype(f"<i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"F{bits}": np.dtype(f"<f{bits // 8}") for bits in (16, 32, 64)},
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
# Windows cannot replace a file that is mapped, so only models too large to copy cheaply are mapped.
_SMALLEST_MAPPED = 64 << 20
_HUGE_PAGE, _PAST_READ_AHEAD = 2 << 20, 16 << 20
_WRITE_BLOCK = 16 << 20
_LONGEST_HEADER = 100_000_000  # the layout's own limit


def write_model(path: PathLike, model: Stored) -> None:
    # Wide types first: the layout allows no gaps, and this keeps every array aligned.
    arrays = dict(sorted(model.arrays.items(), key=lambda item: (-item[1].itemsize, item[0])))
    facts = {"checksum": "0" * 16, "format": FORMAT_VERSION, "model": model.facts}
    header: dict[str, Any] = {"__metadata__": {"workings": json.dumps(facts, sort_keys=True, separators=(",", ":"))}}
    end = 0
    for name, array in arrays.items():
        start, end = end, end + array.nbytes
        header[name] = {"dtype": _DTYPE_NAMES[array.dtype], "shape": array.shape, "data_offsets": (start, end)}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(8 + len(text)) % 64)
    opening = bytearray(len(text).to_bytes(8, "little") + text)

    contents = [np.ascontiguousarray(array).reshape(-1).view(np.uint8).data for array in arrays.values()]
    opening[_CHECKSUM] = _checksum(memoryview(opening), *contents)
    with exporting(path, model_file_kind(model.facts.get("kind"))) as file:
        file.write(opening)
        written = len(opening)
        for content in contents:
            # Blocks end at round places in the file, so that Linux can cache it, and map it, in huge pages.
            for start in range(-(written % _WRITE_BLOCK), len(content), _WRITE_BLOCK):
                file.write(content[max(start, 0) : start + _WRITE_BLOCK])
            written += len(content)


def model_file_kind(kind: str | None) -> FileKind:
    """A tokeniser is no more to be replaced by a language model than a text is."""

    def recognizes(file: IO[bytes]) -> bool:
        length = int.from_bytes(file.read(8), "little")
        if file.read(len(_OPENING)) != _OPENING:
            return False
        try:
            header = json.loads(_OPENING + file.read(min(length - len(_OPENING), _LONGEST_HEADER)))
            return json.loads(header["__metadata__"]["workings"])["model"].get("kind") == kind
        except (ValueError, LookupError):
            return True  # the cure for a damaged model is to train it again

    return FileKind(f"a workings {kind} file (.wk)", (".wk",), recognizes, compressible=False)


def is_model_file(path: PathLike) -> bool:
    with Path(path).open("rb") as file:
        return file.read(_CHECKSUM.start)[8:] == _OPENING


def read_model(path: PathLike, *, verify: bool = True) -> Stored:
    with Path(path).open("rb") as file:
        large = Path(path).stat().st_size >= _SMALLEST_MAPPED
        content = memoryview(_mapped(file, is_read_whole=verify) if large else file.read())

    def damaged(cause: str) -> FormatError:
        return FormatError(path, cause, "Copy the file again, or train the model again.")

    body = 8 + int.from_bytes(content[:8], "little")
    if body > len(content):
        raise damaged("the model file is cut off inside its header")
    try:
        header = json.loads(bytes(content[8:body]))
        facts = json.loads(header.pop("__metadata__")["workings"])
        size = body + max((entry["data_offsets"][1] for entry in header.values()), default=0)
        if size > len(content):
            raise damaged(f"the model file is cut off: it has {len(content):,} of its {size:,} bytes")
        if verify and _checksum(content) != content[_CHECKSUM]:
            raise damaged("the model file is damaged: its checksum does not match")
        if facts["format"] > FORMAT_VERSION:
            cause = f"the model has format {facts['format']}, and this release reads up to {FORMAT_VERSION}"
            raise FormatError(path, cause, "Upgrade workings.")
        arrays = {name: _array(content[body:], entry) for name, entry in header.items()}
        return Stored(facts["model"], arrays, format_version=facts["format"])
    except FormatError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged("the model file is damaged: its header cannot be read") from error


def _mapped(file: IO[bytes], *, is_read_whole: bool) -> mmap.mmap:
    """Where Linux reads it into huge pages, looking up n-grams takes a third less time."""
    pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if is_read_whole and sys.platform == "linux":
        with suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
            # Reading the header has set off a read-ahead in small pages, which would otherwise run on to the end.
            pages[_PAST_READ_AHEAD::_HUGE_PAGE]
    return pages


def _array(body: memoryview, entry: dict[str, Any]) -> Array:
    shape = entry["shape"]
    return np.frombuffer(body, _DTYPES[entry["dtype"]], math.prod(shape), entry["data_offsets"][0]).reshape(shape)


def _checksum(opening: memoryview, *rest: memoryview) -> bytes:
    """Of every byte of the file but the checksum's own."""
    digest = xxhash.xxh3_64(opening[: _CHECKSUM.start])
    for content in (opening[_CHECKSUM.stop :], *rest):
        digest.update(content)
    return digest.hexdigest().encode()
