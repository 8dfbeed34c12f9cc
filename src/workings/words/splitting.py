"""Words as a model sees them: how text is split, and the form in which words are compared."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import regex

from workings.core.arguments import checks_constructor, lists_options, require_type
from workings.core.arrays import Array, Ragged, padded, read_only
from workings.core.errors import UsageError, require_choice
from workings.core.progress import log
from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.documents.wrapping import UNSPACED
from workings.structures.wordtable import Spans
from workings.words.casing import has_dotless_i, looks_turkish, lower_case
from workings.words.characters import DIGIT, WORD_LETTER, Characters, installed_characters
from workings.words.normal_forms import normalize
from workings.words.patterns import Pattern
from workings.words.pieces import Pieces
from workings.words.scanner import ELIDED, scan_whitespace, scan_words
from workings.words.settings import NORMAL_FORMS, WordsSettings
from workings.words.settings import SPLITTERS as SPLITTERS
from workings.words.stemming import stemmer_of
from workings.words.stop_words import StopPhrases, read_stop_words
from workings.words.typography import Typography, typography_for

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
# Revision 1 tells typographic variants apart, and has Python's lower case. Up to revision 2, a joiner ties a pictograph
# only to another, and a mark parts the halves of a flag. A model keeps the revision that it was trained with.
_REVISION = 3
_WORDS_THAT_SHOW_LANGUAGE = 2000
_LONGEST_STEMMED = 10_000  # some stemmers' time grows with the square of a word's length
_SURROGATE = re.compile("[\ud800-\udfff]")
_ELISION = re.compile(f"(?:{'|'.join(ELIDED)})['’ʼ]", re.IGNORECASE)
_NEEDLESS_SPACE = regex.compile(
    r" (?=[.,;:!?%…\p{Pe}]+(?: |$)|(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b)|(?<=\p{Ps}|\p{L}['’]) "
    f"|(?<={UNSPACED}) (?={UNSPACED})"
)


class Word(NamedTuple):
    """A word's `text` in the form that a model sees. It stood in the original from `start` up to `end`."""

    text: str
    start: int
    end: int


@checks_constructor
@lists_options(WordsSettings)
@dataclass(frozen=True)
class Words(WordsSettings):
    """How text is split, and the form in which words are compared.

    A word is spelled plainly (without curly quotes, invisible marks or ligatures), put in lower case, normalised,
    dropped if it is a stop word, and stemmed, in that order.

    Parameters
    ----------
    characters, revision
        The Unicode classes and the rules that a saved model was trained with. Leave them out.

    Examples
    --------
    >>> wk.Words(lowercase=True).split("It isn’t ﬁne")
    ['it', 'is', "n't", 'fine']
    """

    _: KW_ONLY
    characters: Characters | None = field(default=None, repr=False, compare=False)
    revision: int = field(default=_REVISION, repr=False, compare=False)

    def __post_init__(self) -> None:
        require_type(str, splitter=self.splitter, pattern=self.pattern, word_characters=self.word_characters)
        require_type(str, normalize=self.normalize, stem=self.stem, language=self.language)
        require_type((Iterable, os.PathLike), stop_words=self.stop_words)
        require_choice("word splitter", self.splitter, SPLITTERS)
        require_choice("normal form", self.normalize or "none", NORMAL_FORMS)
        if self.word_characters and (
            self.pattern or self.splitter != "words" or regex.search(r"\s", self.word_characters)
        ):
            raise UsageError("word characters are for the splitter `words`, and cannot be spaces", "Leave them out.")
        stop_words = list(read_stop_words(() if self.stop_words is None else self.stop_words))
        for word in stop_words:
            require_type(str, stop_words=word)
        object.__setattr__(self, "stop_words", sorted(set(stop_words)))
        _ = self._pattern, self._stemmer, self._has_dotless_i

    def __getstate__(self) -> dict[str, Any]:
        """Only the fields: a stemmer cannot be pickled, and the tables are large."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self)}

    @property
    def _unwraps(self) -> bool:
        """`whitespace` promises to change nothing, and that includes hard wrapping."""
        return self.splitter != "whitespace"

    def split(self, text: str) -> list[str]:
        """Give the words of a text, in the form that a model sees.

        Parameters
        ----------
        text
            One text.
        """
        return [word.text for word in self.locate(text)]

    def _split_entry(self, entry: str) -> list[str]:
        """The words that an entry of a vocabulary stands for: `isn't` is two, and `l'` is one."""
        words = []
        for part in entry.split():
            is_whole = self.splitter != "words" or self.pattern or _ELISION.fullmatch(part)
            words += [self.form(part)] if is_whole else self.split(part)
        return list(filter(None, words))

    def join(self, words: Iterable[str]) -> str:
        """Give words as running text. With the splitter `words`, signs and clitics go back where they usually stand.

        Parameters
        ----------
        words
            Such as `split` gives.

        Examples
        --------
        >>> wk.Words().join(["It", "is", "n't", "."])
        "It isn't."
        """
        text = " ".join(filter(None, words))
        return _NEEDLESS_SPACE.sub("", text) if self.splitter == "words" and not self.pattern else text

    def locate(self, text: str) -> list[Word]:
        """Give the words with their offsets, in characters, into the text as given.

        Parameters
        ----------
        text
            One text.

        Examples
        --------
        >>> wk.Words(lowercase=True).locate("Hot soup")[0]
        Word(text='hot', start=0, end=3)
        """
        spans = self._cut(Chunk.of([as_bytes(text)])).spans
        starts, ends = character_offsets(spans.text, spans.starts), character_offsets(spans.text, spans.ends)
        words = (Word(self.form(text[start:end]), start, end) for start, end in zip(starts, ends, strict=True))
        return [word for word in words if word.text]

    def _echo(self, text: str) -> list[Word]:
        """Like `locate`, but with each word as `shown` gives it."""
        return [Word(self._shown(text[start:end]), start, end) for _, start, end in self.locate(text)]

    def _cut(self, chunk: Chunk) -> Pieces:
        """Where the words lie. Stop phrases are left out here; single stop words are left to `form`."""
        pieces = self._scan(chunk)
        return self._stop_phrases.drop_from(pieces) if self._stop_phrases else pieces

    def _scan(self, chunk: Chunk) -> Pieces:
        text, length = padded(chunk.text), len(chunk.text)
        if self._pattern:
            starts, ends, offsets = self._pattern.find(chunk)
            return Pieces(Spans(text, starts, ends), offsets)
        starts, ends = np.empty(length + 1, np.uint32), np.empty(length + 1, np.uint32)
        if self.splitter == "whitespace":
            count = scan_whitespace(text, length, starts, ends)
        elif self._typography:
            count = self._typography.scan_words(text, length, self._table, starts, ends)
        else:
            count = scan_words(text, length, self._table, False, self._has_full_emoji, starts, ends)
        offsets = np.searchsorted(starts[:count], chunk.offsets.astype(np.uint32))
        return Pieces(Spans(text, starts[:count], ends[:count]), offsets)

    def form(self, word: str) -> str:
        """Give what a model sees of one word. That is empty for a stop word.

        Parameters
        ----------
        word
            It is not split.
        """
        word = self._plain(word)
        if self._stop_forms and self._loosely(word) in self._stop_forms:
            return ""
        if not self._stemmer or len(word) > _LONGEST_STEMMED or _SURROGATE.search(word):
            return word
        return self._stemmer(word) or word

    def _shown(self, word: str) -> str:
        """`form`, but with the writer's own apostrophes and ligatures, unless `normalize` or `stem` is given."""
        form = self.form(word)
        if not form or self.normalize or self.stem:
            return form
        return self._cased_and_normalized(word)

    def _lower(self, word: str) -> str:
        """In the lower case of the language, whatever `lowercase` is."""
        return word.lower() if self.revision == 1 else lower_case(word, dotless_i=self._has_dotless_i)

    def _capitalized(self, word: str) -> str:
        """With the capital that the language has for its first letter."""
        return ("İ" if self._has_dotless_i and word.startswith("i") else word[:1].title()) + word[1:]

    def _forms(self, words: Ragged, *, shown: bool = False) -> Ragged:
        """`form`, or `shown`, for many words. It is applied to each distinct word once, and never to running text."""
        form = self._shown if shown else self.form
        if self == Words("whitespace"):
            return words
        if self.stop_words or self.stem:
            return Ragged.of_bytes([as_bytes(form(as_text(word))) for word in words.to_bytes()])
        text = words.values[: words.offsets[-1]]
        forms = Ragged(padded(text.tobytes().lower() if self._lowers else text.tobytes()), words.offsets)
        is_special = (text > 127) | (text == ord("`"))
        if self._has_dotless_i:
            is_special |= text == ord("I")
        others = np.unique(np.searchsorted(words.offsets, np.flatnonzero(is_special), "right") - 1)
        if not len(others):
            return forms
        slow = Ragged.of_bytes([as_bytes(form(as_text(word))) for word in words.take(others).to_bytes()])
        both = Ragged(
            np.append(forms.values[: len(text)], slow.values), np.append(forms.offsets, slow.offsets[1:] + len(text))
        )
        rows = np.arange(words.size)
        rows[others] = words.size + np.arange(len(others))
        return both.take_text(rows)

    def _check_language(self, forms: Ragged, counts: Array) -> None:
        """Say so if a corpus mixes Turkish with another language. Its words are given by falling count."""
        if not self._lacks_language:
            return
        frequent = np.arange(min(forms.size, _WORDS_THAT_SHOW_LANGUAGE))
        if looks_turkish(forms.take(frequent), counts[frequent]):
            log.warning("Part of this text looks Turkish. I becomes i throughout; --language tr makes it ı.")

    def settings(self) -> dict[str, Any]:
        """Give the options that it was made with, by name."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.compare}

    def _pack(self) -> Stored:
        stored = Stored({"settings": self.settings(), "revision": self.revision})
        if self.splitter == "words":
            stored.add("characters", (self.characters or installed_characters()).pack())
        return stored

    @classmethod
    def _unpack(cls, stored: Stored) -> "Words":
        characters = Characters.unpack(stored.part("characters")) if "characters" in stored.facts else None
        settings = {name: stored.part("settings").fact(name, kind) for name, kind in _STORED_SETTINGS.items()}
        settings |= stored.part("settings").typed({"language": str | None})
        revision = stored.number("revision", int, 1, _REVISION) if "revision" in stored.facts else 1
        return cls(**settings, characters=characters, revision=revision)

    def _plain(self, word: str) -> str:
        if word.isascii() and "`" not in word and not self._has_dotless_i:
            return word.lower() if self._lowers else word
        if self._typography:
            word = self._typography.plain_spelling(word)
        return self._cased_and_normalized(word)

    def _cased_and_normalized(self, word: str) -> str:
        form = self._normal_form
        if form.startswith("NFK"):  # this can bring out capitals, as in ㎒
            word = normalize("NFKC", word)
        if self._lowers:
            word = self._fold(word) if self.casefold else self._lower(word)
        word = word if form == "NONE" else normalize(form, word)
        return word.replace(" ", "") if form.startswith("NFK") and not self.pattern else word

    def _fold(self, word: str) -> str:
        return word.casefold() if self.revision == 1 else lower_case(word, fold=True, dotless_i=self._has_dotless_i)

    def _loosely(self, plain: str) -> str:
        """Stop words match in any case, and with either apostrophe even where spelling is kept."""
        return self._fold(plain).replace("’", "'")

    def _stop_key(self, word: str) -> str:
        return self._loosely(self._plain(word))

    @cached_property
    def _normal_form(self) -> str:
        return (self.normalize or ("none" if self.splitter == "whitespace" else "nfc")).upper()

    @cached_property
    def _lowers(self) -> bool:
        return bool(self.lowercase or self.casefold or self.stem)

    @property
    def _lacks_language(self) -> bool:
        """Whether it lowers I without having been told to which letter."""
        return self._lowers and not (self.language or self.stem) and self.revision > 1

    @cached_property
    def _has_dotless_i(self) -> bool:
        language = self.language or self.stem
        return bool(language and has_dotless_i(language)) and self.revision > 1

    @property
    def _has_full_emoji(self) -> bool:
        return self.revision > 2

    @cached_property
    def _typography(self) -> Typography | None:
        keeps_spelling = self.splitter == "whitespace" or self.normalize == "none" or self.revision == 1
        return None if keeps_spelling else typography_for(self.word_characters or "", self._has_full_emoji)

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
        return set(map(self._stop_key, self.stop_words))  # type: ignore[arg-type]

    @cached_property
    def _stop_phrases(self) -> StopPhrases | None:
        """The entries that are not one word as they stand."""
        if self.revision == 1 or not self.stop_words:
            return None
        entries = sorted(self._stop_forms)
        pieces = self._scan(Chunk.of(list(map(as_bytes, entries))))
        keys = [self._stop_key(as_text(word)) for word in pieces.spans.to_bytes()]
        split = (keys[first:end] for first, end in pairwise(pieces.offsets.tolist()))
        phrases = [phrase for phrase, entry in zip(split, entries, strict=True) if phrase and phrase != [entry]]
        return StopPhrases(phrases, self._stop_key) if phrases else None

    @cached_property
    def _stemmer(self) -> Callable[[str], str] | None:
        return None if self.stem is None else stemmer_of(self.stem)


def character_offsets(text: Array, byte_offsets: Array) -> list[int]:
    return np.searchsorted(np.flatnonzero(text & 0xC0 != 0x80), byte_offsets).tolist()
