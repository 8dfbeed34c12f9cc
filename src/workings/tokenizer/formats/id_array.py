"""Token ids as a NumPy file, written as they come."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib.format import write_array_header_1_0

from workings.core.arrays import Ragged
from workings.core.errors import UsageError
from workings.core.files import PathLike, exporting
from workings.core.output_kinds import IDS, OFFSETS


class Written(NamedTuple):
    """The files of a corpus's ids.

    Attributes
    ----------
    ids, offsets
        The names of the two arrays' files. Document i is ids[offsets[i]:offsets[i + 1]].
    documents, tokens
        How many were written.
    dtype
        NumPy's name for the type of an id.
    """

    ids: str
    offsets: str
    documents: int
    tokens: int
    dtype: str


def offsets_path(path: PathLike) -> Path:
    return Path(path).with_suffix(".offsets.npy")


def write(batches: Iterable[Ragged], path: PathLike, vocab_size: int) -> Written:
    if Path(path).suffix.lower() != ".npy":
        raise UsageError(f"ids are written as a NumPy array, and {path} is not named so", "End the name in .npy.")
    dtype, tokens, documents = np.min_scalar_type(vocab_size - 1), 0, 0
    with exporting(path, IDS) as ids, exporting(offsets_path(path), OFFSETS) as offsets:
        _put_header(ids, dtype, 0)
        _put_header(offsets, np.dtype(np.int64), 0)
        offsets.write(bytes(8))
        for batch in batches:
            ids.write(batch.values.astype(dtype, copy=False).data)
            offsets.write((batch.offsets[1:] + tokens).data)
            tokens, documents = tokens + len(batch.values), documents + batch.size
        _put_header(ids, dtype, tokens)
        _put_header(offsets, np.dtype(np.int64), documents + 1)
    return Written(str(path), str(offsets_path(path)), documents, tokens, dtype.name)


def _put_header(file: IO[bytes], dtype: np.dtype[Any], length: int) -> None:
    """NumPy pads the header so that the length can grow in place."""
    file.seek(0)
    write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": (length,)})
