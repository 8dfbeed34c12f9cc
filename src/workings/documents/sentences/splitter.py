"""Sentences by rule, with their offsets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from workings.core.errors import UsageError
from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.sentences.line_breaks import ending_breaks
from workings.documents.sentences.stops import STOP, Stop, Verdict
from workings.documents.wrapping import UNSPACED

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_OTHER_LINE_ENDS = re.compile("\r(?!\n)|[\v\f\x85\u2028\u2029]")
_FILLED = re.compile(r"\S")
_BREAK_IN_UNSPACED = regex.compile(rf"(?<={UNSPACED})\r?\n(?={UNSPACED})")


class SentenceSpan(NamedTuple):
    """A sentence as it was written: `text` is the original's `[start:end]`."""

    text: str
    start: int
    end: int

    def on_one_line(self) -> str:
        """Its text, with each line break closed up or made a space."""
        if len(self.text.splitlines()) == 1:
            return self.text
        return " ".join(line.strip() for line in _BREAK_IN_UNSPACED.sub("", self.text).splitlines())


def split_sentences(text: str, lexicon: StopLexicon) -> list[SentenceSpan]:
    """Give the sentences of one text. All but the white space between them is in one.

    Parameters
    ----------
    text
        A blank line in it always ends a sentence.
    lexicon
        What is known before the text is read.
    """
    if not isinstance(text, str):
        raise UsageError(f"a text must be a str, not {type(text).__name__}", "Give each document as one string.")
    lexicon, found = lexicon.with_text(text), []
    for offset, paragraph in _paragraphs(_OTHER_LINE_ENDS.sub("\n", text)):
        start = 0
        for end in [*(place.end for place in judge(paragraph, lexicon) if place.verdict.ends), len(paragraph)]:
            if filled := _FILLED.search(paragraph, start, end):
                first, last = offset + filled.start(), offset + end
                found.append(SentenceSpan(text[first:last], first, last))
            start = end
    return found


class Place(NamedTuple):
    """Where a sentence could end: at `end`, after a mark that stands at `mark`."""

    mark: int
    end: int
    verdict: Verdict


def judge(paragraph: str, lexicon: StopLexicon) -> Iterator[Place]:
    """Give a verdict on each final mark, and on each line that ends a sentence, in order.

    Parameters
    ----------
    paragraph
        Text without blank lines, and without white space at its ends.
    lexicon
        The abbreviations.
    """
    breaks = sorted(ending_breaks(paragraph, lexicon), reverse=True) if "\n" in paragraph else []
    start = counted = quotes = 0
    for match in STOP.finditer(paragraph):
        at, mark, tail = match.start(), match["mark"], match["tail"]
        while breaks and breaks[-1] <= at:
            line_end = breaks.pop()
            yield Place(line_end, line_end, Verdict.ENDS)
            start = _next_start(paragraph, line_end)
        if paragraph.startswith('"', match.end()) and not mark.isascii():
            # Where no space follows a mark, only their count tells whether straight quotation marks open or close.
            quotes, counted = quotes + paragraph.count('"', counted, match.end()), match.end()
            tail += '"' * (quotes % 2)
        stop = Stop.of(paragraph, start, at, mark, tail)
        while breaks and breaks[-1] < stop.end:
            breaks.pop()
        verdict = stop.verdict(lexicon)
        yield Place(at, stop.end, verdict)
        if verdict.ends:
            start = _next_start(paragraph, stop.end)
    yield from (Place(line_end, line_end, Verdict.ENDS) for line_end in reversed(breaks))


def _next_start(paragraph: str, end: int) -> int:
    filled = _FILLED.search(paragraph, end)
    return filled.start() if filled else end


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset, and without the white space around it."""
    start = 0
    for end in [*(match.start() for match in _BLANK_LINE.finditer(text)), len(text)]:
        if filled := _FILLED.search(text, start, end):
            yield filled.start(), text[filled.start() : end].rstrip()
        start = end
