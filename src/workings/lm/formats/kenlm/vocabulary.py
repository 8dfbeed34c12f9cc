"""The words of a KenLM binary. It knows them by their hashes, and may list their spellings at its end."""

from functools import cached_property

import numpy as np

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.core.errors import UsageError
from workings.core.kernel import kernel
from workings.core.machine import eight_bytes, unsigned
from workings.documents.chunk import Chunk
from workings.lm.formats.kenlm.pieces import Speller, spells_unknown_pieces
from workings.lm.formats.kenlm.tables import Tables
from workings.tokenizer.lexicon import UNKNOWN, Lexicon, Units
from workings.tokenizer.model import Tokenizer
from workings.words.cache import CachedEncoder
from workings.words.splitting import Words

_FIRST_WORD = b"<unk>\0"
_MURMUR_FACTOR, _MURMUR_SHIFT = 0xC6A4A7935BD1E995, 47


class HashedLexicon(Lexicon):
    """An id is the file's number plus UNKNOWN, as its `<unk>` is 0. `<s>` and `</s>` are entries like any other."""

    def __init__(self, units: Units, tables: Tables) -> None:
        self.units, self.is_spelled = units, True
        self._tables = tables
        self._encoder = CachedEncoder(self._look_up)

    @property
    def size(self) -> int:
        return self._tables.size - 1

    @cached_property
    def entries(self) -> Ragged:  # type: ignore[override]
        file = self._tables.file
        if not self._tables.header.has_words:
            cause = f"{file.name} was built without its words (build_binary -v), so it can only score a text"
            raise UsageError(cause, "Use the ARPA file, or build it again without -v.")
        text = file.content[file.at + len(_FIRST_WORD) :]
        lengths = np.diff(np.flatnonzero(text == 0), prepend=-1) - 1
        entries = Ragged(padded(text[text != 0].tobytes()), offsets_of(lengths))
        if not np.array_equal(self.ids(entries), np.arange(self.size) + UNKNOWN + 1):
            raise file.damaged("its words do not have the hashes that it lists")
        return entries

    def ids(self, forms: Ragged) -> Array:
        hashes = np.empty(forms.size, np.uint64)
        _hash_each(np.require(forms.values, requirements="W"), forms.offsets, hashes)
        return self._tables.numbers(hashes) + UNKNOWN

    def marker(self, spelling: bytes) -> int:
        """The id of `<s>` or `</s>`. KenLM takes one that is missing for `<unk>`."""
        return int(self.ids(Ragged.of_bytes([spelling]))[0])

    def encode_measuring(self, sequences: Chunk) -> Ragged:
        if self.speller is None:
            return super().encode_measuring(sequences)
        return self._by_spaces.encode_measuring(self.speller.spell(sequences))

    def split(self, sequences: Chunk) -> list[str]:
        if self.speller is None:
            return super().split(sequences)
        return self._by_spaces.split(self.speller.spell(sequences))

    @cached_property
    def speller(self) -> Speller | None:
        return Speller(self.units) if isinstance(self.units, Tokenizer) and spells_unknown_pieces(self.units) else None

    @cached_property
    def _by_spaces(self) -> "HashedLexicon":
        return HashedLexicon(Words("whitespace"), self._tables)


def check_words(tables: Tables) -> None:
    """They end the file, so this also finds most files that are cut off, or whose parts are out of place."""
    file = tables.file
    text = file.content[file.at :]
    if not tables.header.has_words:
        if len(text):
            raise file.damaged("it is longer than its header says")
    elif text[: len(_FIRST_WORD)].tobytes() != _FIRST_WORD:
        raise file.cut_off("its words are not where its header says")
    elif text[-1] or len(text) - np.count_nonzero(text) != tables.size:
        raise file.cut_off(f"it does not end with its {tables.size:,} words")


@kernel
def _hash_each(text: Array, offsets: Array, hashes: Array) -> None:
    """Hash each row of a padded text."""
    for row in range(len(hashes)):
        hashes[row] = murmur_hash(text, offsets[row], offsets[row + 1])


@kernel
def murmur_hash(text: Array, start: int, end: int) -> int:
    """MurmurHash64A, with a seed of 0. The result is unsigned."""
    factor = unsigned(_MURMUR_FACTOR)
    shift = unsigned(_MURMUR_SHIFT)
    length = end - start
    tail = end - length % 8
    state = unsigned(length) * factor
    for at in range(start, tail, 8):
        block = unsigned(eight_bytes(text, at)) * factor
        state = (state ^ (block ^ block >> shift) * factor) * factor
    if length % 8:
        state = (state ^ unsigned(eight_bytes(text, tail) & ((1 << 8 * (length % 8)) - 1))) * factor
    state = (state ^ state >> shift) * factor
    return state ^ state >> shift
