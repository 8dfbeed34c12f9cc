"""The places in running text where something else may have been meant, with all that is known of each.

Nothing here depends on another document, so chunks can be examined in any order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_text
from workings.speller import negations
from workings.speller.context import NO_TOKEN, neighbors
from workings.speller.ranked import Ranked, chances
from workings.speller.ranking import TINY_COUNT, Evidence, Ranker
from workings.speller.running_text import RunningText
from workings.speller.slips import drop_halves_of_fixed_phrases, is_fixed_phrase
from workings.speller.vocabulary import Vocabulary, is_word
from workings.structures.wordtable import Spans
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN

_CURLY_APOSTROPHE = regex.compile(r"\w’\w|[“”]")
_FEWEST_TO_KNOW_A_LANGUAGE = 3000
_FOREIGN_DOUBT = 0.5  # nats for each word, in favour of leaving a line
_PLAIN = 0.6  # how likely a correction must be, without context, to serve as the context of other words
_FEWEST_FOREIGN_WORDS, _MOST_STRANGE_SHARE = 4, 2 / 3
_SLIP_CREDIT = 2.0  # nats; a line that could be taken for another language is one of many slips, if it is ours


class Doubts(NamedTuple):
    """A row for each doubtful word, or pair of words, in the order of the text.

    `starts` and `ends` are in bytes from the start of the document. The fields from `is_farther` on have a column
    for each candidate: those of `Evidence` and `Ranked`, its context's cost, and beside how many of the two neighbours
    the corpus has it.
    """

    documents: Array
    starts: Array
    ends: Array
    forms: Array
    has_capital: Array
    opens_sentence: Array
    letters: Array
    regularity: Array
    is_farther: Array
    is_passed_over: Array
    ids: Array
    seconds: Array
    slips: Array
    counts: Array
    edits: Array
    contexts: Array
    attested: Array

    @property
    def ranked(self) -> Ranked:
        return Ranked(self.ids, self.seconds, self.slips, self.counts, self.edits)

    def take(self, rows: Array | slice) -> "Doubts":
        return Doubts(*(table[rows] for table in self))

    @classmethod
    def joined(cls, parts: Sequence["Doubts"]) -> "Doubts":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Examined(NamedTuple):
    """Some documents and their doubts.

    Of each: how many words could change, how many are left as another language's, and whether it is just one word.
    """

    texts: list[bytes]
    words: Array
    foreign_words: Array
    is_lone_word: Array
    is_curly: Array
    doubts: Doubts

    def part(self, start: int, stop: int) -> "Examined":
        rows = slice(start, stop)
        doubts = self.doubts.take(slice(*np.searchsorted(self.doubts.documents, [start, stop])))
        doubts = doubts._replace(documents=doubts.documents - start)
        return Examined(
            self.texts[rows],
            self.words[rows],
            self.foreign_words[rows],
            self.is_lone_word[rows],
            self.is_curly[rows],
            doubts,
        )

    def followed_by(self, other: "Examined") -> "Examined":
        later = other.doubts._replace(documents=other.doubts.documents + len(self.texts))
        return Examined(
            self.texts + other.texts,
            np.concatenate([self.words, other.words]),
            np.concatenate([self.foreign_words, other.foreign_words]),
            np.concatenate([self.is_lone_word, other.is_lone_word]),
            np.concatenate([self.is_curly, other.is_curly]),
            Doubts.joined([self.doubts, later]),
        )


def examine(ranker: Ranker, chunk: Chunk) -> Examined:
    vocabulary, text = ranker.vocabulary, RunningText(ranker.vocabulary, chunk)
    eligible = np.flatnonzero([len(form) > 1 for form in text.forms])
    ranked, evidence = ranker.rank_in_text(text.forms[eligible].tolist())
    drop_halves_of_fixed_phrases(vocabulary, ranked)
    costs_alone = ranker.priors_alone(ranked, evidence.letters) + ranked.edits
    row_of = np.full(len(text.forms), -1)
    row_of[eligible] = np.arange(len(eligible))
    rows = row_of[text.numbers]

    is_free = text.stands_free()
    plain = np.flatnonzero(is_free & (rows >= 0) & ~text.has_capital)
    signs = _signs_of_another_language(vocabulary, ranked.counts[:, 0], evidence.letters, costs_alone)
    is_foreign = is_free & _foreign_lines(text.lines[plain], signs[rows[plain]], text.line_count)[text.lines]
    is_foreign &= vocabulary.size > _FEWEST_TO_KNOW_A_LANGUAGE
    is_free &= ~is_foreign
    is_open = is_free & (rows >= 0)
    places = np.flatnonzero(is_open)
    places = places[ranked.has_rival[rows[places]]]
    # The capital of Im is that of I'm, however often the corpus has Im as a name.
    counts_as_name = np.where(vocabulary.starts_with_i(ranked.ids).any(axis=1), 0, ranked.counts[:, 0])
    places = places[~text.is_name(places, counts_as_name[rows[places]])]

    ranked, evidence = ranked.take(rows[places]), Evidence(*(column[rows[places]] for column in evidence))
    _read_through_slips(vocabulary, text, places, ranked, costs_alone[rows[places]])
    singles = _doubts(vocabulary, text, places, places, ranked, evidence)
    doubts = Doubts.joined([singles, _joins(ranker, text, is_free, ranked.ids.shape[1])])
    texts = chunk.documents()
    words = np.bincount(text.documents[is_open], minlength=chunk.size)
    is_lone_word = np.zeros(chunk.size, np.bool_)
    is_lone_word[words == 1] = [is_word(as_text(texts[n]).strip()) for n in np.flatnonzero(words == 1).tolist()]
    is_curly = np.array(list(map(_is_curly, texts)), np.bool_)
    foreign_words = np.bincount(text.documents[is_foreign], minlength=chunk.size)
    doubts = doubts.take(np.lexsort((doubts.starts, doubts.documents)))
    return Examined(texts, words, foreign_words, is_lone_word, is_curly, doubts)


def _signs_of_another_language(vocabulary: Vocabulary, counts: Array, letters: Array, costs_alone: Array) -> Array:
    """Two for each word: it is unknown and no plain slip; it is likelier as mere letters than as one of ours."""
    as_letters = -np.log(letters + TINY_COUNT)
    as_known = np.log(vocabulary.total) - np.log(counts + vocabulary.new_words * letters + TINY_COUNT)
    as_slip = costs_alone[:, 1:].min(axis=1)
    as_ours = np.minimum(as_known, as_slip - _SLIP_CREDIT)
    is_strange = (counts == 0) & (as_slip > as_letters)
    # Without counts, common words are no likelier than their letters.
    by_letters = as_ours - as_letters + _FOREIGN_DOUBT if vocabulary.context else np.zeros(len(counts))
    by_strangeness = np.where(is_strange, 1 - _MOST_STRANGE_SHARE, -_MOST_STRANGE_SHARE)
    return np.column_stack([by_strangeness, by_letters])


def _foreign_lines(lines: Array, signs: Array, line_count: int) -> Array:
    """Those over whose words either sign is positive in sum."""
    is_foreign = np.any([np.bincount(lines, sign, line_count) > 1e-9 for sign in signs.T], axis=0)
    return is_foreign & (np.bincount(lines, minlength=line_count) >= _FEWEST_FOREIGN_WORDS)


def _read_through_slips(vocabulary: Vocabulary, text: RunningText, places: Array, ranked: Ranked, costs: Array) -> None:
    """As a neighbour of other words, a plain misspelling stands for its likeliest correction."""
    best = np.arange(len(places)), costs.argmin(axis=1)
    tokens = vocabulary.tokens[ranked.ids[best]]
    is_one_token = (ranked.seconds[best] == NO_TOKEN) & (tokens[:, 1] == NO_TOKEN)
    is_plain = is_one_token & (chances(costs)[best] > _PLAIN) & ~text.has_capital[places]
    text.stream[text.firsts[places[is_plain]]] = tokens[is_plain, 0]


def _joins(ranker: Ranker, text: RunningText, is_free: Array, width: int) -> Doubts:
    """Neighbours that would be a known word without their space."""
    vocabulary = ranker.vocabulary
    places = np.flatnonzero(is_free[:-1] & is_free[1:] & text.is_before_space() & ~text.has_capital[1:])
    joined = vocabulary.find(Spans.of_rows(vocabulary.words._forms(text.without_spaces(places))))
    places, joined = places[joined != UNKNOWN], joined[joined != UNKNOWN]
    firsts, seconds = text.forms[text.numbers[places]].tolist(), text.forms[text.numbers[places + 1]].tolist()
    pairs = list(zip(firsts, seconds, strict=True))
    has_single_letter = np.array([min(map(len, pair)) == 1 for pair in pairs], np.bool_)
    ranked = ranker.spaces.joined(vocabulary.ids(firsts), vocabulary.ids(seconds), joined, has_single_letter)
    is_allowed = ranked.has_rival & (~text.has_capital[places] | text.opens_sentence(places))
    for row in np.flatnonzero(is_allowed).tolist():
        is_allowed[row] = not negations.is_negative(" ".join(pairs[row]))
    places = places[is_allowed]
    ranked = ranked.take(is_allowed).widened(width)
    return _doubts(vocabulary, text, places, places + 1, ranked, Evidence.none_for(ranked))


def _doubts(
    vocabulary: Vocabulary, text: RunningText, firsts: Array, lasts: Array, ranked: Ranked, evidence: Evidence
) -> Doubts:
    documents, forms = text.documents[firsts], text.forms[text.numbers[firsts]]
    before, after = neighbors(text.stream, text.firsts[firsts], text.stops[lasts])
    # A line that starts in lower case may go on from the one before.
    before[(before[:, -1] == BOUNDARY) & ~text.has_capital[firsts], -1] = UNKNOWN
    contexts, attested = _in_context(vocabulary, ranked, before, after)
    return Doubts(
        documents=documents,
        starts=text.starts[firsts] - text.chunk.offsets[documents],
        ends=text.ends[lasts] - text.chunk.offsets[documents],
        forms=np.where(firsts == lasts, forms, forms + " " + text.forms[text.numbers[lasts]]),
        has_capital=text.has_capital[firsts],
        opens_sentence=text.opens_sentence(firsts),
        **evidence._asdict(),
        **ranked._asdict(),
        contexts=contexts,
        attested=attested,
    )


def _in_context(vocabulary: Vocabulary, ranked: Ranked, before: Array, after: Array) -> tuple[Array, Array]:
    """Each candidate's cost over that of the word as typed, and with how many of its neighbours it has been seen."""
    costs = np.zeros(ranked.edits.shape)
    attested = np.zeros(costs.shape, np.int8)
    if not vocabulary.context:
        return costs, attested
    rows, columns = np.nonzero(np.isfinite(ranked.edits))
    tokens, seconds = vocabulary.tokens[ranked.ids[rows, columns]], ranked.seconds[rows, columns]
    tokens[:, 1] = np.where(seconds == NO_TOKEN, tokens[:, 1], vocabulary.tokens[seconds, 0])
    costs[rows, columns] = vocabulary.context.costs(before[rows], tokens, after[rows])
    attested[rows, columns] = vocabulary.context.attested(before[rows], tokens, after[rows])
    costs -= costs[:, :1]
    # A corpus of one register has a fixed phrase in few of the places where it can stand.
    return np.where(is_fixed_phrase(vocabulary, ranked), costs.clip(max=0), costs), attested


def _is_curly(document: bytes) -> bool:
    """Whether an apostrophe that is put in should be ’."""
    return not document.isascii() and b"'" not in document and bool(_CURLY_APOSTROPHE.search(as_text(document)))
