"""The text and binary files of word2vec."""

from collections.abc import Sequence

from workings.core.arrays import Array
from workings.core.files import PathLike, exporting


def write(path: PathLike, words: Sequence[bytes], matrix: Array, *, binary: bool) -> None:
    template = b" ".join([b"%.9g"] * matrix.shape[1])  # nine digits bring every float32 back exactly
    with exporting(path) as file:
        file.write(b"%d %d\n" % matrix.shape)
        for word, row in zip(words, matrix, strict=True):
            file.write(b"%b %b\n" % (word, row.astype("<f4").tobytes() if binary else template % tuple(row.tolist())))
