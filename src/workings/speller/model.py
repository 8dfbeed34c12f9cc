"""The `Speller`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Self, Unpack, overload

import numpy as np

from workings.core.errors import NothingToLearnError
from workings.core.files import check_output
from workings.core.model import Card, Model
from workings.core.options import picked, settings_from
from workings.core.stored import Stored
from workings.documents.batch_writer import Target, writing_batches
from workings.documents.chunk import Chunk, as_bytes, in_chunks
from workings.documents.corpus import Corpus, Data, Reading
from workings.documents.frames import plain_texts
from workings.documents.training import CachedCorpus, TrainingText
from workings.documents.word_lists import Groups
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness
from workings.lm.model import NgramModel
from workings.speller import correction
from workings.speller.code_spans import without_code
from workings.speller.context import ORDER, Context
from workings.speller.dictionaries import DictionarySource, WordList, read_dictionary
from workings.speller.distance import Alignment, require_size
from workings.speller.doubts import examine
from workings.speller.evaluation import Corrections, TextCorrections, compare_texts
from workings.speller.evidence import CandidateLines
from workings.speller.explanation import working_of
from workings.speller.pairs import are_sentences, read_errors
from workings.speller.ranking import Ranker
from workings.speller.settings import (
    BatchOptions,
    CorpusOptions,
    CorrectionOptions,
    EvaluationOptions,
    SlipOptions,
    TrainingOptions,
)
from workings.speller.storage import pack_ranker, unpack_ranker
from workings.speller.training import error_rows, learn_ranker, name_costs, usable_pairs
from workings.speller.vocabulary import Vocabulary
from workings.speller.writer import Scope
from workings.tokenizer.lexicon import FIRST_ENTRY, UNKNOWN
from workings.words.language import with_language_of
from workings.words.splitting import Words


class Speller(Model):
    """Corrects spelling by a noisy channel, with trigrams for context. Make one with `train` or `from_dictionary`.

    Examples
    --------
    >>> wk.Speller.from_dictionary(["cheese"]).correct_words(["chese"])
    ['cheese']
    """

    kind = "speller"

    def __init__(self, ranker: Ranker, card: Card) -> None:
        self.card, self._ranker, self._words = card, ranker, ranker.vocabulary.words

    @classmethod
    def train(cls, data: Data | CachedCorpus, **options: Unpack[TrainingOptions]) -> Self:
        """Learn words and their contexts from clean text.

        Parameters
        ----------
        data
            Files, or an iterable of texts. Their `encoding` is also that of the pairs and of a word list.

        Examples
        --------
        >>> wk.Speller.train(["we like the cheese"] * 20).correct_words(["chese"])
        ['cheese']
        """
        asked = settings_from(TrainingOptions, options)
        words = Words(lowercase=True, language=asked.language)
        errors = error_rows(asked.errors, asked.encoding)
        entries = [] if asked.dictionary is None else list(read_dictionary(asked.dictionary, asked.encoding))
        text = CachedCorpus(TrainingText(data, "Reading", seed=asked.seed, **picked(Reading, options)))
        words = with_language_of(TrainingText(text, "Reading"), words)
        pairs, listed = usable_pairs(errors, words), WordList.of(entries, words)
        lm = NgramModel.train(text, order=ORDER, tokenizer=words, prune=[0, 0, 1], threads=asked.threads)
        context = Context(lm)
        vocabulary = Vocabulary(words, context, name_costs(context, text, words, asked.threads), listed)
        min_count = asked.min_count or (2 if lm.card.data["tokens"] > 500_000 else 1)
        if not vocabulary.commonest(min_count)[1]:
            cure = "Give text whose words are parted by spaces."
            raise NothingToLearnError("the corpus has no words to correct to", cure)
        card = Card({"keyboard": asked.keyboard, "min_count": min_count}, lm.card.data)
        return cls._learn(vocabulary, pairs, card, asked.threads)

    @classmethod
    def from_dictionary(
        cls, dictionary: DictionarySource, *, encoding: str = "utf-8", **options: Unpack[SlipOptions]
    ) -> Self:
        """Make a speller without a corpus. It has no context, and so never changes a word that the dictionary has.

        Parameters
        ----------
        dictionary
            A list of words, or a dict of their counts; or the name of a file that has a word on each line, with or
            without its count; or that of Hunspell's `.dic` file, with its `.aff` file beside it; or a list of `Path`s.
        encoding
            That of the pairs and of a word list. Hunspell's files name their own.

        Examples
        --------
        >>> wk.Speller.from_dictionary({"the": 90, "cheese": 5, "chest": 1}).correct("the chese")
        'the cheese'
        """
        asked = settings_from(SlipOptions, options)
        words = Words(lowercase=True, language=asked.language)
        errors, entries = error_rows(asked.errors, encoding), list(read_dictionary(dictionary, encoding))
        spellings = CachedCorpus(in_chunks(as_bytes(entry) for entry, _ in entries))
        words = with_language_of(TrainingText(spellings, "Reading"), words)
        pairs, listed = usable_pairs(errors, words), WordList.of(entries, words)
        vocabulary = Vocabulary(words, None, np.zeros(FIRST_ENTRY, np.float32), listed)
        if not vocabulary.commonest(1)[1]:
            raise NothingToLearnError(
                "the dictionary has no words to correct to", "Give words that are made of letters."
            )
        return cls._learn(vocabulary, pairs, Card({"keyboard": asked.keyboard, "min_count": 1}), asked.threads)

    def with_dictionary(self, dictionary: DictionarySource, *, encoding: str = "utf-8") -> Self:
        """Give a copy of this speller that knows more words: it leaves them, and corrects to them.

        Parameters
        ----------
        dictionary
            As for `from_dictionary`.
        encoding
            That of a word list.
        """
        ranker, known = self._ranker, self._ranker.vocabulary
        entries = chain(known.listed.entries(self._words), read_dictionary(dictionary, encoding))
        listed = WordList.of(entries, self._words)
        vocabulary = Vocabulary(self._words, known.context, known.corpus_name_costs, listed)
        return type(self)(Ranker(vocabulary, ranker.channel, ranker.novelty, ranker.pairs, ranker.min_count), self.card)

    @overload
    def correct(  # type: ignore[overload-overlap]
        self, text: str, *, dictionary: DictionarySource | None = ..., **options: Unpack[CorrectionOptions]
    ) -> str: ...
    @overload
    def correct(
        self, text: Iterable[str], *, dictionary: DictionarySource | None = ..., **options: Unpack[CorrectionOptions]
    ) -> list[str]: ...
    def correct(
        self,
        text: str | Iterable[str],
        *,
        dictionary: DictionarySource | None = None,
        **options: Unpack[CorrectionOptions],
    ) -> str | list[str]:
        """Correct a text, or each of many. Names, numbers, addresses, code, case and spacing stay as they are.

        Parameters
        ----------
        text
            A string; or a list, a series or a data frame of them, for which a list is returned. A missing value is an
            empty text. Each string is judged alone, so give one writer's lines as one string.
        dictionary
            More words that are right. For many calls, use `with_dictionary` once instead.
        """
        asked = settings_from(CorrectionOptions, options)
        if dictionary is not None:
            return self.with_dictionary(dictionary).correct(text, threshold=asked.threshold)
        if isinstance(text, str):
            return self.correct([text], threshold=asked.threshold)[0]
        return self._correct_each(plain_texts(text), asked.threshold, None)

    def correct_corpus(
        self, data: Data, output: Target, *, format: str | None = None, **options: Unpack[CorpusOptions]
    ) -> None:
        """Copy plain text with its corrections, or records with the field `corrected` added.

        Each record is judged alone. A file of plain text is one writer's; in a pipe, only the lines so far are known.

        Parameters
        ----------
        data
            Files, or an iterable of texts.
        output
            The name of a file, or a function that takes each block.
        format
            That of the output, if its name does not show it.
        """
        asked = settings_from(CorpusOptions, options)
        corpus = Corpus.of(data, **picked(Reading, options))
        if not callable(output):
            check_output(output, corpus.files)
        with writing_batches(
            output, needs_fields=False, paragraphs=corpus.unit == "paragraph", format=format
        ) as writer:
            for batch, texts in correction.corrected_batches(self._ranker, corpus, asked.threshold, asked.threads):
                if batch.format == "text":
                    writer.write(replace(batch, texts=Chunk.of(list(map(as_bytes, texts)))), range(len(texts)), {})
                else:
                    writer.write(batch, range(len(texts)), {"corrected": texts})

    def correct_words(self, words: Iterable[str], **options: Unpack[BatchOptions]) -> list[str]:
        """Correct each word of a list alone, in lower case.

        Parameters
        ----------
        words
            Words that are thought to be wrong: a rare one is changed far sooner than in running text.
        """
        asked = settings_from(BatchOptions, options)
        forms = list(map(self._words.form, plain_texts(words)))
        return correction.corrected_alone(self._ranker, forms, asked.threshold, asked.threads)

    def evaluate(self, pairs: Groups, **options: Unpack[EvaluationOptions]) -> Corrections | TextCorrections:
        """Correct the wrong side of each pair alone, and compare it with the right side.

        Parameters
        ----------
        pairs
            Pairs (wrong, right), or a file or data frame of them. Words give the share that is put right. Sentences
            give the share of word errors removed, and that of the right words changed.
        """
        asked = settings_from(EvaluationOptions, options)
        rows = read_errors(pairs, asked.encoding)
        wrong, right = zip(*rows, strict=True)
        if are_sentences(rows):
            return compare_texts(wrong, self._correct_each(wrong, asked.threshold, asked.threads), right)
        typed, meant = list(map(self._words.form, wrong)), list(map(self._words.form, right))
        answers = np.array(self.correct_words(typed, threshold=asked.threshold, threads=asked.threads))
        known = self._ranker.vocabulary.ids(meant) != UNKNOWN
        accuracy, unchanged, coverage = (float(np.mean(hits)) for hits in (answers == meant, answers == typed, known))
        return Corrections(accuracy, unchanged, coverage, len(rows))

    def distance(self, source: str, target: str) -> Alignment:
        """Align two words with the learned costs, −ln P(target is typed | source is meant, and misspelled).

        Parameters
        ----------
        source
            The word that was meant.
        target
            The word that was typed.
        """
        require_size(source, target)
        return self._ranker.channel.align(source, target)

    def explain(
        self, text: str, *, evidence: EvidenceSource | None = None, **options: Unpack[CorrectionOptions]
    ) -> Working:
        """Show the candidates for each word that has a close rival, with the costs that decided.

        Parameters
        ----------
        text
            One text. The working's result is what `correct` gives for it.
        evidence
            An `Index` or its file. It gives lines that have the leading candidates, in the same context if any do.
        """
        asked = settings_from(CorrectionOptions, options)
        chunk, ranker = Chunk.of([as_bytes(text)]), self._ranker
        examined = examine(ranker, without_code(chunk, None))._replace(texts=chunk.documents())
        settled = correction.settle(ranker, examined, Scope.ITSELF, asked.threshold)
        [result] = correction.rewritten(ranker, examined, Scope.ITSELF, settled)
        lines = None if evidence is None else CandidateLines(Witness(evidence, self.card), self._words)
        return working_of(ranker, text, result, examined, settled, asked.threshold, lines)

    def sizes(self) -> dict[str, Any]:
        context, listed = self._ranker.vocabulary.context, self._ranker.vocabulary.listed.forms.size
        return {"words": context.lm.lexicon.size if context else listed} | ({"dictionary": listed} if listed else {})

    def pack(self) -> Stored:
        return pack_ranker(self._ranker)

    @classmethod
    def unpack(cls, stored: Stored, card: Card) -> Self:
        return cls(unpack_ranker(stored, card), card)

    @classmethod
    def _learn(cls, vocabulary: Vocabulary, pairs: list[tuple[str, str]], card: Card, threads: int | None) -> Self:
        ranker = learn_ranker(vocabulary, pairs, card.settings["keyboard"], card.settings["min_count"], threads)
        return cls(ranker, replace(card, data=card.data | {"error_pairs": len(pairs)}))

    def _correct_each(self, texts: Sequence[str], threshold: float, threads: int | None) -> list[str]:
        chunks = in_chunks(map(as_bytes, texts))
        return list(correction.corrected(self._ranker, chunks, Scope.ITSELF, threshold, threads))
