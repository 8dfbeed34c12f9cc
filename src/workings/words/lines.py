"""A corpus with its words parted by spaces, for tools that split on white space."""

from collections.abc import Iterable, Iterator

import numpy as np

from workings.core.arrays import Ragged
from workings.documents.chunk import Chunk, map_chunks
from workings.words.cache import CachedEncoder
from workings.words.splitting import Words

_NEWLINE = ord("\n")


def word_lines(chunks: Iterable[Chunk], words: Words, threads: int | None) -> Iterator[bytes]:
    def spell(raw: Ragged) -> Ragged:
        forms = (form.replace(b"\n", b" ") for form in words._forms(raw, shown=True).to_bytes())
        text, offsets = Ragged.of_bytes([form and form + b" " for form in forms])
        return Ragged(text.astype(np.int32), offsets)

    encode = CachedEncoder(spell, np.uint8)

    def lines(chunk: Chunk) -> bytes:
        spelled = encode(words._cut(chunk))
        filled = spelled.lengths > 0
        spelled.values[spelled.offsets[1:][filled] - 1] = _NEWLINE
        return np.insert(spelled.values, spelled.offsets[1:][~filled], _NEWLINE).tobytes()

    return map_chunks(lines, chunks, threads)
