"""A text as sentencepiece prints its pieces.

For a run of characters that it has no piece for, it prints those characters, and not `<unk>`. A language model that was
trained on its output may well know them, so their id alone will not do.
"""

import numpy as np

from workings.core.arrays import Array, Ragged, padded
from workings.core.kernel import kernel
from workings.core.machine import unsigned
from workings.documents.chunk import Chunk
from workings.tokenizer.model import Tokenizer
from workings.tokenizer.normalizers import Normalizer

_SPACE, _NEWLINE = ord(" "), ord("\n")


def spells_unknown_pieces(tokenizer: Tokenizer) -> bool:
    description = tokenizer.description
    is_sentencepiece = [step["type"] for step in description.normalizers] == ["SentencePiece"]
    has_unknown = tokenizer.unknown_id is not None and not description.model.get("byte_fallback")
    return is_sentencepiece and has_unknown and not description.pre_tokenizers


class Speller:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._encoder = tokenizer._encoder(False)
        steps = self._encoder._steps
        self._normalizers = [step for step in steps if isinstance(step, Normalizer)]
        self._next_step = steps.index(self._normalizers[-1]) + 1
        pieces = list(tokenizer.vocabulary)
        pieces[tokenizer.unknown_id or 0] = b""
        self._pieces = Ragged.of_bytes(pieces)

    def spell(self, lines: Chunk) -> Chunk:
        """Each line with a space after each piece."""
        for normalizer in self._normalizers:
            lines = normalizer.apply(lines)
        ids = self._encoder.encode(lines, self._next_step)
        spelled = Ragged(np.empty(len(lines.text) + len(ids.values), np.uint8), np.zeros_like(lines.offsets))
        _space_out(Ragged(padded(lines.text), lines.offsets), ids, self._pieces, spelled)
        return Chunk(spelled.values[: spelled.offsets[-1]].tobytes(), spelled.offsets)


@kernel
def _space_out(lines: Ragged, ids: Ragged, pieces: Ragged, spelled: Ragged) -> None:
    """Copy each normalised line, which its pieces make up, with spaces between them. The unknown piece is empty."""
    written = 0
    for line in range(len(lines.offsets) - 1):
        at = lines.offsets[line]
        end = lines.offsets[line + 1] - 1
        last = ids.offsets[line + 1] - 1
        for i in range(ids.offsets[line], last + 1):
            length = pieces.offsets[ids.values[i] + 1] - pieces.offsets[ids.values[i]]
            stop = min(at + length, end)
            if length == 0:
                stop = end if i == last else _next_place(lines.values, at + 1, end, pieces, ids.values[i + 1])
            for source in range(at, stop):
                spelled.values[unsigned(written + source - at)] = lines.values[unsigned(source)]
            written += stop - at
            spelled.values[written] = _SPACE
            written += 1
            at = stop
        spelled.values[written] = _NEWLINE
        written += 1
        spelled.offsets[line + 1] = written


@kernel
def _next_place(text: Array, start: int, end: int, pieces: Ragged, id: int) -> int:
    """Where a piece next stands in the text, or else `end`."""
    first = pieces.offsets[id]
    length = pieces.offsets[id + 1] - first
    for at in range(start, end - length + 1):
        same = 0
        while same < length and text[at + same] == pieces.values[first + same]:
            same += 1
        if same == length:
            return at
    return end
