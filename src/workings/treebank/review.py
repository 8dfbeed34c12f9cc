"""The sentences that are most worth correcting first, for any model that annotates words."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workings.documents.records import comment_text
from workings.documents.treebank import Sentence
from workings.documents.values import json_value
from workings.explain.steps import Note, Section, Step, Table
from workings.explain.values import quote
from workings.explain.working import Working

_MOST_DOUBTS_DRAWN, _MOST_CHARACTERS_DRAWN = 5, 400
# Opening a sentence takes about as long as reading so many words. Without it, stray single words would come first.
_WORDS_TO_OPEN = 5


class Doubt(NamedTuple):
    """One answer to look at.

    Attributes
    ----------
    first, end
        Its words run from `first` up to `end`, which count from 0.
    column
        What is in doubt, such as `upos` or `head`.
    given
        What the annotation has. For raw text it is None.
    predicted
        What the model has.
    confidence
        The probability that the model is right.
    """

    first: int
    end: int
    column: str
    given: str | None
    predicted: str
    confidence: float


@dataclass(frozen=True)
class DoubtfulSentence:
    """A sentence of a review.

    Attributes
    ----------
    sentence
        As it was given if it was annotated, and otherwise as the model annotated it.
    score
        From 0 to 1: the higher, the more it is worth correcting.
    doubts
        Its answers to look at, the most doubtful first.
    """

    sentence: Sentence
    score: float
    doubts: Sequence[Doubt]

    @property
    def place(self) -> dict[str, Any]:
        """Where to find it: its `file`, `line` and `sent_id`; or its record's `id` and `fields`, and its `start`."""
        sentence = self.sentence
        place: dict[str, Any] = {"file": sentence.source, "line": sentence.lines[0]} if sentence.lines else {}
        if id := sentence._comment("sent_id"):
            place["sent_id"] = id
        if sentence.record:
            place |= {"id": json_value(sentence.record.id), "fields": json_value(sentence.record._other_fields)}
        if sentence.offsets:
            place["start"], _ = sentence.offsets[0]
        return place

    def to_json(self) -> dict[str, Any]:
        """Give its `score`, its place, its `text` and its `doubts`, each with its `words`."""
        doubts = [self._described(doubt) for doubt in self.doubts]
        return {"score": self.score, **self.place, "text": self.sentence.text, "doubts": doubts}

    def _described(self, doubt: Doubt) -> dict[str, Any]:
        sentence = self.sentence
        described = {"words": " ".join(sentence.words[doubt.first : doubt.end]), **doubt._asdict()}
        return described | {"line": sentence.lines[doubt.first]} if sentence.lines else described

    def _drawing(self, rank: int) -> Section:
        place = self.place
        fields = place.pop("fields", {})
        if self.sentence.record and self.sentence.record._own_id() is None and "line" in fields:
            del place["id"]  # a mere number, which the line makes needless
        place = {name: fields[name] for name in ("file", "line") if name in fields} | place
        where = "".join(f", {name} {value}" for name, value in place.items())
        shown = self.doubts[:_MOST_DOUBTS_DRAWN]
        rows = [self._row(doubt) for doubt in shown]
        steps: list[Step] = [Note(quote(self.sentence.text, _MOST_CHARACTERS_DRAWN))]
        if rows:
            cells = [list(row.values()) for row in rows]
            steps.append(Table("", list(rows[0]), cells, has_lines=False, decimals=3))
        if len(self.doubts) > len(shown):
            steps.append(Note(f"And {len(self.doubts) - len(shown)} more."))
        return Section(f"{rank}. Score {self.score:.3f}{where}", steps, prominent=True)

    def _row(self, doubt: Doubt) -> dict[str, Any]:
        words = self.sentence.words

        def shown(value: str) -> str:
            is_word = doubt.column == "head" and value.isdecimal() and 0 < int(value) <= len(words)
            return f"{value} {words[int(value) - 1]}" if is_word else value

        row = {"word": f"{doubt.first + 1} {' '.join(words[doubt.first : doubt.end])}", "column": doubt.column}
        given = {} if doubt.given is None else {"given": shown(doubt.given)}
        return {**row, **given, "predicted": shown(doubt.predicted), "confidence": doubt.confidence}


class Review(list[DoubtfulSentence]):
    """A list of sentences, the one most worth correcting first."""

    @classmethod
    def of(cls, sentences: Iterable[DoubtfulSentence], top: int) -> "Review":
        """Keep those with the highest scores. Of equals, the earlier comes first.

        Parameters
        ----------
        sentences
            Any number, which are not all held at once.
        top
            How many to keep.
        """
        return cls(heapq.nlargest(top, sentences, key=lambda found: found.score))

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each doubt, as pandas takes them, with its sentence's `rank`, score, place and text."""
        records = []
        for rank, found in enumerate(self, 1):
            sentence = found.to_json()
            records += [{"rank": rank, **sentence, **doubt} for doubt in sentence.pop("doubts")]
        return records

    def conllu(self) -> str:
        """Give the sentences as CoNLL-U to correct, each with its score and its doubts in comments."""
        blocks = []
        for rank, found in enumerate(self, 1):
            sentence = found.sentence.copy()
            sentence.comments = [comment for comment in sentence.comments if not comment.startswith("# review_")]
            sentence._name(f"review-{rank}")
            if record := sentence.record:
                sentence.comments += [f"# record = {comment_text(str(record.id))}", *record._comments]
            sentence.comments.append(f"# review_score = {found.score:.4f}")
            doubts = (f"{doubt.first + 1} {doubt.column} {doubt.predicted}" for doubt in found.doubts)
            sentence.comments += [f"# review_doubts = {comment_text('; '.join(doubts))}"] if found.doubts else []
            blocks.append(sentence.conllu(details=True))
        return "".join(blocks)

    def working(self) -> Working:
        """Give a drawing of each sentence with its doubts."""
        sections = [found._drawing(rank) for rank, found in enumerate(self, 1)]
        return Working("", self, sections or [Note("There is nothing to correct.")])

    def __rich__(self) -> Any:
        return self.working().__rich__()

    def _repr_html_(self) -> str:
        return self.working()._repr_html_()


def errors_per_word(confidences: Iterable[float], words: int) -> float:
    """The score of raw text: how many of a sentence's answers are expected to be wrong, for the work of reading it."""
    return sum(1 - confidence for confidence in confidences) / (words + _WORDS_TO_OPEN)
