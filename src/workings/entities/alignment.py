"""From spans of characters to spans of words. A span that does not fit is mended or left out, and is named."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from workings.core.progress import log
from workings.core.sizes import counted
from workings.entities.passages import Cut, Passage, Span
from workings.entities.spans import Example, WordSpan
from workings.entities.splitter import Splitting, WordSplitter
from workings.explain.values import quote

_MOST_NAMED = 10


@dataclass
class Misfits:
    """A sentence on each span that a tag for each word cannot express."""

    cutting: list[str] = field(default_factory=list)
    overlapping: list[str] = field(default_factory=list)

    def look_for(self, passage: Passage, sentences: Sequence[Cut]) -> None:
        if passage.cut is None:
            _word_spans(passage, Cut.joined(sentences), self)

    def report(self, *, if_cutting: str, if_overlapping: str) -> None:
        """Each argument says what becomes of such a span."""
        for lines, fate in ((self.cutting, if_cutting), (self.overlapping, if_overlapping)):
            for line in lines[:_MOST_NAMED]:
                log.warning("%s, so %s.", line, fate)
            if len(lines) > _MOST_NAMED:
                log.warning("The same holds for %s.", counted(len(lines) - _MOST_NAMED, "more span"))


def cuts_of(passages: Sequence[Passage], splitter: WordSplitter, splitting: Splitting) -> list[list[Cut]]:
    """The sentences of each."""
    split = splitter.split([passage.text for passage in passages if passage.cut is None], splitting)
    given = (passage.cut for passage in passages)
    return [next(split) if cut is None else [cut] if cut.words else [] for cut in given]


def examples_in(passages: Sequence[Passage], splitter: WordSplitter) -> list[Example]:
    """The sentences to learn from."""
    misfits = Misfits()
    pairs = zip(passages, cuts_of(passages, splitter, Splitting()), strict=True)
    examples = [example for passage, cuts in pairs for _, example in annotated_sentences(passage, cuts, misfits)]
    misfits.report(if_cutting="it is widened to whole words", if_overlapping="it is left out")
    return examples


def annotated_sentences(passage: Passage, sentences: Sequence[Cut], misfits: Misfits) -> Iterator[tuple[Cut, Example]]:
    """Where a span runs over the end of a sentence, that was no end."""
    whole = Cut.joined(sentences)
    spans = _word_spans(passage, whole, misfits)
    inner_edges = {edge for span in spans for edge in range(span.first + 1, span.end)}
    firsts = [span.first for span in spans]
    first = end = 0
    for cut in sentences:
        end += len(cut.words)
        if end not in inner_edges:
            own = spans[bisect_left(firsts, first) : bisect_left(firsts, end)]
            joined = Cut(whole.words[first:end], whole.starts[first:end], whole.ends[first:end])
            shifted = [WordSpan(span.label, span.first - first, span.end - first) for span in own]
            yield joined, Example(joined.words, shifted)
            first = end


def _word_spans(passage: Passage, whole: Cut, misfits: Misfits) -> list[WordSpan]:
    """A span takes each word that it touches. Of spans that share a word, the longest is kept, or else the first."""
    owners: dict[int, Span] = {}
    kept = []
    for span in sorted(passage.spans, key=lambda span: (span.start - span.end, span.start)):
        first, end = bisect_right(whole.ends, span.start), bisect_left(whole.starts, span.end)
        if first >= end:
            misfits.overlapping.append(f"{passage.place}: {_named(span)} holds no word")
        elif rival := next((owners[word] for word in range(first, end) if word in owners), None):
            misfits.overlapping.append(f"{passage.place}: {_named(span)} overlaps {_named(rival)}")
        else:
            if whole.starts[first] < span.start or span.end < whole.ends[end - 1]:
                word = whole.words[first if whole.starts[first] < span.start else end - 1]
                misfits.cutting.append(f"{passage.place}: {_named(span)} cuts the word {quote(word)}")
            owners |= dict.fromkeys(range(first, end), span)
            kept.append(WordSpan(span.label, first, end))
    return sorted(kept, key=lambda span: span.first)


def _named(span: Span) -> str:
    return f"the span {quote(span.text)} ({span.label}, {span.start}–{span.end})"
