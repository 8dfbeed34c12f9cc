"""The sentences that are most worth correcting first."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice, pairwise
from typing import Any, NamedTuple

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.jobs import Workers
from workings.core.model import Card
from workings.core.options import Settings, picked, settings_from
from workings.core.progress import log, progress
from workings.documents.corpus import Corpus, Reading
from workings.documents.frames import is_frame
from workings.documents.records import SourceRecord
from workings.documents.treebank import BLANK, NO_SPACE, Sentence
from workings.entities.alignment import Misfits, annotated_sentences, cuts_of
from workings.entities.crf import Crf
from workings.entities.data_settings import DataOptions, ReviewOptions
from workings.entities.doubts import least_sure, likely_errors
from workings.entities.evaluation import check_labels
from workings.entities.formats.offsets import has_annotation
from workings.entities.passages import Cut, Passage
from workings.entities.reading import frame_passages, frame_rows, read_annotated, read_any
from workings.entities.spans import Example, SpanFinder, WordSpan
from workings.entities.splitter import Splitting, WordSplitter
from workings.entities.tags import TAG_COLUMN, tags_of
from workings.entities.training import train_alike
from workings.tagger.training import folds_of
from workings.treebank.review import DoubtfulSentence, Review
from workings.treebank.seen import Seen

_LEAST_SHARE_SEEN = 0.1  # any two data sets share some short sentences


class _Annotated(NamedTuple):
    sentence: Sentence
    example: Example


@dataclass(frozen=True)
class Reviewer:
    """The parts of a recogniser."""

    finder: SpanFinder
    splitter: WordSplitter
    card: Card
    seen: Seen | None

    def review(self, data: Any, options: Mapping[str, Any]) -> Review:
        """If any of the data is annotated, only that is reviewed."""
        asked, annotated = settings_from(ReviewOptions, options), list[Passage]()
        data, holds_examples = _looked_at(data, asked.text_field)
        if holds_examples:
            annotated = read_annotated(data, **picked(DataOptions, options))
        else:
            corpus = Corpus.of(data, **picked(Reading, options))
            splitting = Splitting.of(options, corpus.abbreviations)
            raw: Iterable[list[Passage]]
            if is_frame(data):
                raw = [frame_passages(data, corpus.text_field)]
            else:
                raw = read_any(corpus, annotated, unwrap=not splitting.are_lines, asked=asked)
            unsure = (found for passages in raw for found in self._least_sure(passages, splitting, asked.threads))
            review = Review.of(unsure, asked.top)
            if not annotated:
                return review
            if review:
                log.warning("Left out the texts without annotation. Review them on their own.")
        return Review.of(self._errors(annotated, asked), asked.top)

    def _least_sure(
        self, passages: Sequence[Passage], splitting: Splitting, threads: int | None
    ) -> Iterator[DoubtfulSentence]:
        by_passage = zip(passages, cuts_of(passages, self.splitter, splitting), strict=True)
        cuts = [(passage, cut) for passage, own in by_passage for cut in own]
        all_found = self.finder.find([cut.words for _, cut in cuts], threads)
        for (passage, cut), found in zip(cuts, all_found, strict=True):
            score, doubts = least_sure(self.finder, cut.words, found)
            if doubts:
                yield DoubtfulSentence(_sentence(passage, cut, found), score, doubts)

    def _errors(self, passages: Sequence[Passage], asked: Settings) -> list[DoubtfulSentence]:
        check_labels(passages, self.finder.labels)
        misfits, annotated = Misfits(), []
        for passage, cuts in zip(passages, cuts_of(passages, self.splitter, Splitting()), strict=True):
            for cut, example in annotated_sentences(passage, cuts, misfits):
                annotated.append(_Annotated(_sentence(passage, cut, example.spans), example))
        misfits.report(if_cutting="it is widened to whole words", if_overlapping="it is left out")
        sentences = [sentence for sentence, _ in annotated]
        if not (self._learned_from(sentences) if asked.cross_validate is None else asked.cross_validate):
            return list(_errors_by(self.finder, annotated, asked.threads))
        return self._cross_validated(annotated, folds_of(sentences), asked.threads)

    def _learned_from(self, sentences: Sequence[Sentence]) -> bool:
        if not (self.seen and sentences) or (share := self.seen.share_of(sentences)) < _LEAST_SHARE_SEEN:
            return False
        if 2 * len(sentences) < len(self.seen.checksums):  # too little for new models to learn from
            log.warning(
                "The model learned %.0f%% of this, errors and all. Review all its data to find more.", 100 * share
            )
            return False
        log.info("The model learned %.0f%% of this, errors and all, so new models judge it.", 100 * share)
        return True

    def _cross_validated(
        self, annotated: Sequence[_Annotated], folds: Sequence[Array], threads: int | None
    ) -> list[DoubtfulSentence]:
        crf = self.finder
        if not isinstance(crf, Crf):
            raise UsageError("only a CRF can be trained again", "Leave --cross-validate out.")
        examples = [
            Example(words, [span for span in spans if span.label in crf.labels]) for _, (words, spans) in annotated
        ]

        def errors_in(fold: Array) -> list[DoubtfulSentence]:
            judge = train_alike(crf, self.card.settings, list(compress(examples, ~fold)), advance)
            return list(_errors_by(judge, list(compress(annotated, fold)), threads=1))

        with Workers(threads) as workers, progress("Cross-validating", len(folds)) as advance:
            return list(chain.from_iterable(workers.run(errors_in, folds)))


def _errors_by(finder: SpanFinder, annotated: Sequence[_Annotated], threads: int | None) -> Iterator[DoubtfulSentence]:
    all_found = finder.find([example.words for _, example in annotated], threads)
    for (sentence, example), found in zip(annotated, all_found, strict=True):
        score, doubts = likely_errors(finder, example.words, example.spans, found)
        if doubts:
            yield DoubtfulSentence(sentence, score, doubts)


def _looked_at(data: Any, text_field: str | None) -> tuple[Any, bool]:
    """The same data, and whether it is annotated examples in Python, as against files or texts."""
    if is_frame(data):
        return data, has_annotation(frame_rows(data, text_field))
    if isinstance(data, str | os.PathLike | Corpus | Mapping) or not isinstance(data, Iterable):
        return data, False
    rest = iter(data)
    first = list(islice(rest, 1))
    holds_examples = any(isinstance(item, Passage | Mapping | list | tuple) for item in first)
    return data if rest is not data else chain(first, rest), holds_examples


def _sentence(passage: Passage, cut: Cut, spans: Sequence[WordSpan]) -> Sentence:
    """With the spacing that it had, and all that is known of where it stood."""
    spacing = [NO_SPACE if end == start else BLANK for (_, end), (start, _) in pairwise(cut.offsets)]
    sentence = Sentence.of(cut.words, misc=[*spacing, BLANK])
    sentence[TAG_COLUMN] = tags_of(spans, len(cut.words))
    sentence.source = passage.source
    if passage.cut:
        sentence.comments += [] if passage.id is None else [f"# sent_id = {passage.id}"]
        sentence.lines = range(passage.line, passage.line + len(sentence)) if passage.line else ()
        return sentence
    sentence.offsets, sentence.record = cut.offsets, passage.record
    sentence.lines = [passage.line] * len(sentence) if passage.line else ()
    if passage.id is not None:
        sentence.record = SourceRecord(passage.line or 0, passage.text, {"id": passage.id})
    return sentence
