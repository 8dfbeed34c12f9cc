"""Telling from a training text whether I is the capital of ı, where no language is given."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from workings.core.progress import log
from workings.documents.chunk import Chunk
from workings.documents.training import TrainingText
from workings.words.splitting import Words

Units = TypeVar("Units")

_OPENING_BYTES = 4_000_000
_LEAST_SHARE_OF_BYTES = 0.005  # in Turkish, there is an ı for every 25 bytes
_LEAST_SHARE_OF_LETTERS = 0.2  # and over a third of ı and i are ı
_DOTLESS, _DOTTED_CAPITAL = "ı".encode(), "İ".encode()
_ACCENTED = (_DOTLESS + b"\xcc", "´ı".encode())  # text from a PDF can have í as ı with an accent


class _Letters(NamedTuple):
    """How often a text has each of the four. These add up, so it does not matter how the text is cut."""

    dotless: int
    dotted: int
    dotless_capitals: int
    dotted_capitals: int
    size: int  # in bytes

    @classmethod
    def of(cls, text: bytes) -> "_Letters":
        dotless = text.count(_DOTLESS) - sum(map(text.count, _ACCENTED))
        return cls(dotless, text.count(b"i"), text.count(b"I"), text.count(_DOTTED_CAPITAL), len(text))

    @classmethod
    def total(cls, parts: Iterable["_Letters"]) -> "_Letters":
        return cls(*map(sum, zip(cls(0, 0, 0, 0, 0), *parts, strict=True)))

    @property
    def are_turkish(self) -> bool:
        """By ı among the small letters; or in a text that is written in capitals, by İ among those."""
        small, capitals = self.dotless + self.dotted, self.dotless_capitals + self.dotted_capitals
        own = self.dotless if small >= capitals else self.dotless + self.dotted_capitals
        letters = small if small >= capitals else small + capitals
        return own > max(_LEAST_SHARE_OF_BYTES * self.size, _LEAST_SHARE_OF_LETTERS * letters)


def with_language_of(text: TrainingText, units: Units) -> Units:
    """The units to train with. Call it before the pass over the text, which it does not use up.

    The whole text decides, but it is read ahead only if its opening gives reason to.
    """
    if not isinstance(units, Words) or not units._lacks_language:
        return units
    if not _may_be_turkish(text.opening(_OPENING_BYTES)):
        return units
    if not _Letters.total(text.surveyed(_count_letters)).are_turkish:
        return units
    log.info("The text is Turkish or Azerbaijani, so IŞIK becomes ışık (--language en makes it işik).")
    return replace(units, language="tr")


def with_language_from(earlier: object, units: Units) -> Units:
    """The units for going on from an earlier model, whose language holds unless another is given."""
    if isinstance(units, Words) and isinstance(earlier, Words) and units._lacks_language:
        return replace(units, language=earlier.language)
    return units


def _may_be_turkish(opening: bytes) -> bool:
    if _DOTLESS[:1] not in opening:  # both letters begin with this byte, which is found fastest
        return False
    return opening.count(_DOTLESS) + opening.count(_DOTTED_CAPITAL) > _LEAST_SHARE_OF_BYTES * len(opening)


def _count_letters(chunks: Iterable[Chunk]) -> _Letters:
    return _Letters.total(_Letters.of(chunk.text) for chunk in chunks)
