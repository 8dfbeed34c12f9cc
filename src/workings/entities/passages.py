"""Texts with spans of characters."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workings.documents.records import SourceRecord
from workings.entities.spans import WordSpan


class Span(NamedTuple):
    """A name, or any other stretch of a text.

    Attributes
    ----------
    label
        Its kind, such as `PER`.
    text, start, end
        Its characters, which are the whole text's `[start:end]`.
    probability
        That both its edges and its label are right.
    """

    label: str
    text: str
    start: int
    end: int
    probability: float = 1.0


class Cut(NamedTuple):
    """The words of one sentence, and where each stands in its text."""

    words: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def joined(cls, cuts: Sequence["Cut"]) -> "Cut":
        return cls(
            [word for cut in cuts for word in cut.words],
            [start for cut in cuts for start in cut.starts],
            [end for cut in cuts for end in cut.ends],
        )

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return list(zip(self.starts, self.ends, strict=True))

    def word_span(self, span: Span) -> WordSpan:
        """For a span that fits its words."""
        first, end = bisect_left(self.starts, span.start), bisect_left(self.starts, span.end)
        return WordSpan(span.label, first, end, span.probability)

    def span(self, text: str, found: WordSpan) -> Span:
        start, end = self.starts[found.first], self.ends[found.end - 1]
        return Span(found.label, text[start:end], start, end, found.probability)


@dataclass(frozen=True)
class Passage:
    """A text to answer or to learn from. One that came as the words of a sentence has its `cut`, which is kept."""

    text: str
    spans: Sequence[Span] = ()
    cut: Cut | None = None
    source: str = "the texts given"
    line: int | None = None
    id: Any = None
    record: SourceRecord | None = None

    @classmethod
    def of_words(cls, words: Sequence[str], spans: Sequence[WordSpan] = (), **origin: Any) -> "Passage":
        """Its text has a space between each two."""
        starts, ends, start = [], [], 0
        for word in words:
            starts.append(start)
            ends.append(start + len(word))
            start += len(word) + 1
        text, cut = " ".join(words), Cut(words, starts, ends)
        return cls(text, [cut.span(text, span) for span in spans], cut, **origin)

    @property
    def place(self) -> str:
        """For messages."""
        return self.source if self.line is None else f"{self.source}, line {self.line}"
