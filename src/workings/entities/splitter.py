"""From raw text to sentences of words, cut as the training data was.

Columns do not show where the text had spaces, so no tagger can learn to split from them. The usual rules serve, with
three habits that the data's own words show.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Self

from workings.core.stored import Stored
from workings.documents.chunk import Chunk, as_bytes
from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.sentences.splitter import split_sentences
from workings.entities.passages import Cut
from workings.words.splitting import Words, character_offsets

Extent = tuple[int, int]  # a start and an end

_HYPHENATED = re.compile(r"[^\W_]+(?:[-‐‑][^\W_]+)+")
_HYPHEN_OR_PART = re.compile(r"[-‐‑]|[^-‐‑]+")
_HYPHEN = re.compile(r"[-‐‑]")
_ADDRESS = re.compile(r"[/@]|^www\.")
_HANDLE = re.compile(r"[@#]\w+")
_FILLED, _LINE = re.compile(r"\S+"), re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_MOST_PIECES, _FEWEST_USES = 6, 2
_DASHES_PER_HYPHENATED_WORD = 10  # more show that hyphens were cut out of words


@dataclass(frozen=True)
class Splitting:
    """What a user asks of it. Where words are parted `by_whitespace`, the lines are the sentences."""

    by_whitespace: bool = False
    are_lines: bool = False
    abbreviations: Sequence[str] = ()

    @classmethod
    def of(cls, options: Mapping[str, Any], abbreviations: Sequence[str]) -> Self:
        by_whitespace = options.get("tokenizer") == "whitespace"
        return cls(by_whitespace, by_whitespace or bool(options.get("one_sentence_per_line")), abbreviations)


@dataclass(frozen=True)
class WordSplitter:
    """By default it cuts finely, so that a span can end at any sign.

    Parameters
    ----------
    parts_hyphens
        Whether `Berlin-based` is three words.
    keeps_handles
        Whether `@ada` and `#london` are one word each.
    whole_words
        Those that the rules would cut and the data does not, such as `Dr.`, `AT&T` or `北京`.
    """

    parts_hyphens: bool = True
    keeps_handles: bool = False
    whole_words: frozenset[str] = frozenset()
    words: Words = field(default_factory=Words)
    lexicon: StopLexicon = field(default_factory=StopLexicon)

    @classmethod
    def learn(cls, sentences: Sequence[Sequence[str]]) -> Self:
        """From sentences that came as words. There may be none."""
        counts = Counter(word for words in sentences for word in words)
        hyphenated = sum(count for word, count in counts.items() if _HYPHENATED.fullmatch(word))
        handles = sum(count for word, count in counts.items() if _HANDLE.fullmatch(word))
        parts_hyphens = _DASHES_PER_HYPHENATED_WORD * hyphenated <= counts["-"]
        keeps_handles = handles > counts["@"] + counts["#"]

        recurring = [word for word, count in counts.items() if count >= _FEWEST_USES]
        pairs = Counter(pair for words in sentences for pair in pairwise(words))
        whole_words = set()
        for word, extents in zip(recurring, cls(parts_hyphens, keeps_handles)._extents(recurring), strict=True):
            pieces = [word[start:end] for start, end in extents]
            if 1 < len(pieces) <= _MOST_PIECES and counts[word] > pairs[pieces[0], pieces[1]]:
                whole_words.add(word)
        return cls(parts_hyphens, keeps_handles, frozenset(whole_words))

    def split(self, texts: Sequence[str], splitting: Splitting) -> Iterator[list[Cut]]:
        """The sentences of each text."""
        lexicon = self.lexicon.with_given(splitting.abbreviations)
        if splitting.by_whitespace:
            all_extents = [[match.span() for match in _FILLED.finditer(text)] for text in texts]
        else:
            all_extents = self._extents(texts)
        for text, extents in zip(texts, all_extents, strict=True):
            if splitting.are_lines:
                sentence_starts = [match.start() for match in _LINE.finditer(text)]
            else:
                sentence_starts = [sentence.start for sentence in split_sentences(text, lexicon)]
            starts, ends = [start for start, _ in extents], [end for _, end in extents]
            words = [text[start:end] for start, end in extents]
            edges = sorted({0, len(words), *(bisect_left(starts, start) for start in sentence_starts)})
            yield [Cut(words[first:end], starts[first:end], ends[first:end]) for first, end in pairwise(edges)]

    def _extents(self, texts: Sequence[str]) -> list[list[Extent]]:
        pieces = self.words._cut(Chunk.of(list(map(as_bytes, texts))))
        starts = character_offsets(pieces.spans.text, pieces.spans.starts)
        ends = character_offsets(pieces.spans.text, pieces.spans.ends)
        found, offset = [], 0
        for text, (first, last) in zip(texts, pairwise(pieces.offsets.tolist()), strict=True):
            own = zip(starts[first:last], ends[first:last], strict=True)
            extents = [(start - offset, end - offset) for start, end in own]
            if self.parts_hyphens and _HYPHEN.search(text):
                extents = list(_parted_at_hyphens(text, extents))
            found.append(list(self._joined(text, extents)) if self.keeps_handles or self.whole_words else extents)
            offset += len(text) + 1
        return found

    def _joined(self, text: str, extents: Sequence[Extent]) -> Iterator[Extent]:
        """Of pieces that touch, the longest run that makes a word is taken."""
        place = 0
        while place < len(extents):
            start, end = extents[place]
            reach, taken = end, 1
            for count, (next_start, next_end) in enumerate(extents[place + 1 : place + _MOST_PIECES], 2):
                if next_start != reach:
                    break
                reach = next_end
                word = text[start:reach]
                if word in self.whole_words or (self.keeps_handles and _HANDLE.fullmatch(word)):
                    end, taken = reach, count
            yield start, end
            place += taken

    def pack(self) -> Stored:
        stored = Stored({"parts_hyphens": self.parts_hyphens, "keeps_handles": self.keeps_handles})
        stored.add_rows("whole_words", sorted(self.whole_words))
        return stored.add("words", self.words._pack()).add("lexicon", self.lexicon.pack())

    @classmethod
    def unpack(cls, stored: Stored) -> Self:
        return cls(
            stored.fact("parts_hyphens", bool),
            stored.fact("keeps_handles", bool),
            frozenset(stored.rows("whole_words", str)),
            Words._unpack(stored.part("words")),
            StopLexicon.unpack(stored.part("lexicon")),
        )


def _parted_at_hyphens(text: str, extents: Sequence[Extent]) -> Iterator[Extent]:
    for start, end in extents:
        word = text[start:end]
        if _HYPHEN.search(word, 1) and word[-1].isalnum() and not _ADDRESS.search(word):
            yield from (match.span() for match in _HYPHEN_OR_PART.finditer(text, start, end))
        else:
            yield start, end
