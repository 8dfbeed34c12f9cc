"""The spans that were found in one text."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workings.documents.records import SourceRecord
from workings.documents.spacy_doc import spacy_doc
from workings.documents.treebank import Sentence
from workings.entities.passages import Cut, Span
from workings.entities.tags import tags_of
from workings.explain.results import Records
from workings.explain.steps import Step, Tokens
from workings.explain.working import Working

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc


class Entities(Records[Span]):
    """The Spans of one text, in order. They never overlap.

    Parameters
    ----------
    spans
        The items of the list.
    text
        The whole text. It is kept as an attribute.
    sentences
        The words of each sentence, with their `starts` and `ends`. They are kept likewise.
    record
        If the text came from a corpus, its document, with `record.id` and `record.fields`. It is kept likewise.
    """

    def __init__(
        self,
        spans: Iterable[Span] = (),
        text: str = "",
        sentences: Sequence[Cut] = (),
        record: SourceRecord | None = None,
    ) -> None:
        super().__init__(spans)
        self.text, self.sentences, self.record = text, sentences, record

    def _within(self, cut: Cut) -> list[Span]:
        first, end = (bisect_left(self, edge, key=lambda span: span.start) for edge in (cut.starts[0], cut.ends[-1]))
        return self[first:end]

    def _tags(self, cut: Cut) -> list[str]:
        return tags_of(list(map(cut.word_span, self._within(cut))), len(cut.words))

    def to_spacy(self, nlp: "Language | None" = None) -> "Doc":
        """Give a spaCy `Doc` with the same text, words and sentences, and with the spans as its `ents`.

        Parameters
        ----------
        nlp
            The spaCy pipeline whose vocabulary it is to share. By default, a blank one for any language.

        Examples
        --------
        >>> recognizer = wk.EntityRecognizer.train([[("Ada", "B-PER"), ("left", "O")]] * 5)
        >>> [(entity.text, entity.label_) for entity in recognizer.predict("Ada left").to_spacy().ents]
        [('Ada', 'PER')]
        """
        located = (replace(Sentence.of(cut.words), offsets=cut.offsets) for cut in self.sentences)
        doc = spacy_doc(self.text, [sentence.to_records() for sentence in located], nlp)
        doc.ents = tuple(filter(None, (doc.char_span(span.start, span.end, span.label) for span in self)))
        if self.record:
            doc.user_data["record"] = dict(self.record.fields)
        return doc

    def working(self) -> Working:
        """Give a drawing of the spans in each sentence, and their table."""
        drawings = [drawing(cut, self._within(cut)) for cut in self.sentences]
        return Working("", self, [*drawings, *([self.table()] if self else [])])

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


def drawing(cut: Cut, spans: Sequence[Span]) -> Step:
    """A sentence as a row in which each span is one token, over its label and shaded by its probability."""
    by_start = {span.start: span for span in spans}
    tokens, labels, weights, done = [], [], [], 0
    for word, start in zip(cut.words, cut.starts, strict=True):
        if span := by_start.get(start):
            tokens.append(span.text)
            labels.append(span.label)
            weights.append(span.probability)
            done = span.end
        elif start >= done:
            tokens.append(word)
            labels.append("")
            weights.append(0.0)
    return Tokens("", tokens, labels, weights)
