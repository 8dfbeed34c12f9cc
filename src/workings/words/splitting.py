"""Words as a model sees them: how text is split, and the form in which words are compared."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import regex

from workings.algorithms.wordtable import Spans
from workings.core.arrays import Array, Ragged, padded, read_only
from workings.core.errors import UsageError, require_choice
from workings.core.files import PathLike
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.documents.corpus import Corpus
from workings.documents.wrapping import UNSPACED
from workings.words.characters import DIGIT, WORD_LETTER, Characters, installed_characters
from workings.words.normal_forms import normalize
from workings.words.patterns import Pattern
from workings.words.scanner import scan_whitespace, scan_words

SPLITTERS = ("words", "whitespace")
NORMAL_FORMS = ("nfc", "nfkc", "nfd", "nfkd", "none")
_STORED_SETTINGS = {
    "splitter": str,
    "lowercase": Any,
    "pattern": str | None,
    "casefold": Any,
    "normalize": str | None,
    "word_characters": str | None,
    "stop_words": list[str],  # never the name of a file
    "stem": str | None,
}
_LONGEST_STEMMED = 10_000  # some stemmers' time grows with the square of a word's length
_SURROGATE = re.compile("[\ud800-\udfff]")
_NEEDLESS_SPACE = regex.compile(
    r" (?=[.,;:!?%…\p{Pe}]+(?: |$)|(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b)|(?<=\p{Ps}|\p{L}['’]) "
    f"|(?<={UNSPACED}) (?={UNSPACED})"
)


class Pieces(NamedTuple):
    """A chunk cut up: document i has the spans from offsets[i] to offsets[i + 1]."""

    spans: Spans
    offsets: Array


class Word(NamedTuple):
    """`text` is the form that a model sees; it was original[start:end]."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Words:
    """How text is split, and the form in which words are compared.

    `words` splits by Unicode's rules, with `word_characters` as letters too; `whitespace` splits on ASCII white space;
    a `pattern` takes its matches. A word is put in lower case or case-folded, normalised (by default to NFC, but not
    after `whitespace`), dropped if it is a stop word, and stemmed, which implies lower case. `stop_words` are words,
    a file of them, or `english`.
    """

    splitter: str = "words"
    lowercase: bool = False
    _: KW_ONLY
    pattern: str | None = None
    casefold: bool = False
    normalize: str | None = None
    word_characters: str = ""
    stop_words: Collection[str] | PathLike = ()
    stem: str | None = None
    characters: Characters | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        require_choice("word splitter", self.splitter, SPLITTERS)
        require_choice("normal form", self.normalize or "none", NORMAL_FORMS)
        if self.word_characters and (
            self.pattern or self.splitter != "words" or regex.search(r"\s", self.word_characters)
        ):
            raise UsageError("word characters are for the splitter `words`, and cannot be spaces", "Leave them out.")
        object.__setattr__(self, "stop_words", sorted(set(_read_stop_words(self.stop_words))))
        _ = self._pattern, self._stemmer

    @property
    def unwraps(self) -> bool:
        """`whitespace` promises to change nothing, and that includes hard wrapping."""
        return self.splitter != "whitespace"

    def split(self, text: str) -> list[str]:
        return [word.text for word in self.locate(text)]

    def join(self, words: Iterable[str]) -> str:
        """Words as running text. After `words`, signs and clitics are put back where they usually stand."""
        text = " ".join(filter(None, words))
        return _NEEDLESS_SPACE.sub("", text) if self.splitter == "words" and not self.pattern else text

    def locate(self, text: str) -> list[Word]:
        """The words with their offsets, in characters, into the text as given."""
        spans = self.cut(Chunk.of([as_bytes(text)])).spans
        starts, ends = character_offsets(spans.text, spans.starts), character_offsets(spans.text, spans.ends)
        words = (Word(self.form(text[start:end]), start, end) for start, end in zip(starts, ends, strict=True))
        return [word for word in words if word.text]

    def cut(self, chunk: Chunk) -> Pieces:
        text, length = padded(chunk.text), len(chunk.text)
        if self._pattern:
            starts, ends, offsets = self._pattern.find(chunk)
            return Pieces(Spans(text, starts, ends), offsets)
        starts, ends = np.empty(length + 1, np.uint32), np.empty(length + 1, np.uint32)
        if self.splitter == "whitespace":
            count = scan_whitespace(text, length, starts, ends)
        else:
            count = scan_words(text, length, self._table, starts, ends)
        offsets = np.searchsorted(starts[:count], chunk.offsets.astype(np.uint32))
        return Pieces(Spans(text, starts[:count], ends[:count]), offsets)

    def form(self, word: str) -> str:
        """Empty for a stop word."""
        word = self._plain(word)
        if self._stop_forms and _loosely(word) in self._stop_forms:
            return ""
        if not self._stemmer or len(word) > _LONGEST_STEMMED or _SURROGATE.search(word):
            return word
        return self._stemmer.stemWord(word) or word

    def forms(self, words: Ragged) -> Ragged:
        """`form` for many words. It is applied to each distinct word once, and never to running text."""
        if self == Words("whitespace"):
            return words
        if self.stop_words or self.stem:
            return Ragged.of_bytes([as_bytes(self.form(as_text(word))) for word in words.to_bytes()])
        text = words.values[: words.offsets[-1]]
        forms = Ragged(
            padded(text.tobytes().lower() if self.lowercase or self.casefold else text.tobytes()), words.offsets
        )
        others = np.unique(np.searchsorted(words.offsets, np.flatnonzero(text > 127), "right") - 1)
        if not len(others):
            return forms
        slow = Ragged.of_bytes([as_bytes(self.form(as_text(word))) for word in words.take(others).to_bytes()])
        both = Ragged(
            np.append(forms.values[: len(text)], slow.values), np.append(forms.offsets, slow.offsets[1:] + len(text))
        )
        rows = np.arange(words.size)
        rows[others] = words.size + np.arange(len(others))
        return both.take_text(rows)

    def settings(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.compare}

    def pack(self) -> Stored:
        stored = Stored({"settings": self.settings()})
        if self.splitter == "words":
            stored.add("characters", (self.characters or installed_characters()).pack())
        return stored

    @classmethod
    def unpack(cls, stored: Stored) -> "Words":
        characters = Characters.unpack(stored.part("characters")) if "characters" in stored.facts else None
        settings = {name: stored.part("settings").fact(name, kind) for name, kind in _STORED_SETTINGS.items()}
        return cls(**settings, characters=characters)

    def _plain(self, word: str) -> str:
        if word.isascii():
            return word.lower() if self.lowercase or self.casefold or self.stem else word
        form = (self.normalize or ("none" if self.splitter == "whitespace" else "nfc")).upper()
        if form.startswith("NFK"):  # this can bring out capitals, as in ㎒
            word = normalize("NFKC", word)
        word = word.casefold() if self.casefold else word.lower() if self.lowercase or self.stem else word
        word = word if form == "NONE" else normalize(form, word)
        return word.replace(" ", "") if form.startswith("NFK") and not self.pattern else word

    @cached_property
    def _table(self) -> Array:
        table = (self.characters or installed_characters()).table
        if self.word_characters:
            table = table.copy()
            codes = list(map(ord, self.word_characters))
            table[codes] = WORD_LETTER | table[codes] & DIGIT
        return read_only(table)

    @cached_property
    def _pattern(self) -> Pattern | None:
        return Pattern(self.pattern) if self.pattern else None

    @cached_property
    def _stop_forms(self) -> set[str]:
        return {_loosely(self._plain(word)) for word in self.stop_words}  # type: ignore[union-attr]

    @cached_property
    def _stemmer(self) -> Any:
        if self.stem is None:
            return None
        import Stemmer

        try:
            return Stemmer.Stemmer(self.stem.lower(), 0)
        except (KeyError, UnicodeError):
            return require_choice("stemmer", self.stem, Stemmer.algorithms())


def _loosely(word: str) -> str:
    """Stop words match in any case, and with either apostrophe."""
    return word.casefold().replace("’", "'")


def _read_stop_words(source: Collection[str] | PathLike) -> Iterable[str]:
    if source == "english":
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return ENGLISH_STOP_WORDS
    if isinstance(source, str | os.PathLike):
        lines = (line for line in Corpus(source, input_format="text") if not line.startswith("#"))
        return [word.strip('"') for line in lines for word in re.findall(r"[^\s,;]+", line)]
    return source


def character_offsets(text: Array, byte_offsets: Array) -> list[int]:
    return np.searchsorted(np.flatnonzero(text & 0xC0 != 0x80), byte_offsets).tolist()
