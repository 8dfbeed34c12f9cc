"""Running text as a speller sees it: which of its words may change, and what stands around each."""

import numpy as np
import regex

from workings.core.arrays import Array, Ragged, offsets_of, padded
from workings.documents.chunk import Chunk, as_text
from workings.speller.vocabulary import Vocabulary, is_word
from workings.structures.wordtable import Spans, WordTable
from workings.tokenizer.lexicon import BOUNDARY
from workings.words.splitting import Words

_SENTENCE_OPENS = regex.compile(
    r"(?:(?:\A|\n)[-#*>\s]*|(?<!\b\p{Lu}\p{Ll}?\p{Ll}?)[.!?…]['\"\p{Pf}\p{Pe}]*\s+)['\"\p{Pi}\p{Ps}¿¡]*\Z",
    regex.REVERSE,
)
_ATTACHED_BEFORE = regex.compile(r"(?:[/\\@#=&$%`<{~+^|]|\w[.:\[\]()*]|\[\[|(?<!\w)[-.:]|--)\Z", regex.REVERSE)
_ATTACHED_AFTER = regex.compile(r"[/\\@=`>(\[{}+^]|[.:*]\w|-(?!-)|['’](?![s\W])|\*\*\*|::")
_DROPPED_G = regex.compile(r"in['’]")
_NAME_BEFORE, _NAME_AFTER = regex.compile(r"\p{Lu}\p{L}*\.? \Z", regex.REVERSE), regex.compile(r" \p{Lu}\p{Ll}")
_HALF_APART = regex.compile(rb"\b\w{1,9} (?:n ?(?:'|\xe2\x80\x99) ?t|(?:'|\xe2\x80\x99) (?:[smdt]|re|ve|ll))\b")
_NEAR = 32  # bytes
_KNOWN_NAME_COUNT = 3
_LONGEST_SPELLING = 200  # with its invisible marks


class RunningText:
    """A chunk as words and signs, where a negation such as didn't is one word. Equal spellings share a number."""

    def __init__(self, vocabulary: Vocabulary, chunk: Chunk) -> None:
        self.chunk = chunk
        pieces = vocabulary.words._cut(Chunk.of_lines(chunk.text))
        self._bytes, starts, ends = pieces.spans
        lines = np.repeat(np.arange(len(pieces.offsets) - 1), np.diff(pieces.offsets))
        table = WordTable()
        numbers = table.add(pieces.spans)
        forms = vocabulary.words._forms(table.words())
        # The stream is that of the language model: its tokens, with a boundary between lines.
        self.stream = np.full(len(numbers) + len(pieces.offsets), BOUNDARY, np.int32)
        positions = np.arange(len(numbers)) + lines + 1
        self.stream[positions] = vocabulary.tokens[vocabulary.find(Spans.of_rows(forms)), 0][numbers]

        is_not = np.array([as_text(form) in ("n't", "n’t") for form in forms.to_bytes()], np.bool_)[numbers]
        is_not[1:] &= starts[1:] == ends[:-1]
        is_not[:1] = False
        firsts = np.flatnonzero(~is_not)
        lasts = np.append(firsts[1:], len(numbers))[: len(firsts)] - 1
        self.starts, self.ends, self.lines = starts[firsts], ends[lasts], lines[firsts]
        self.firsts, self.stops = positions[firsts], positions[lasts] + 1
        self.line_count = len(pieces.offsets)
        self.documents = np.searchsorted(chunk.offsets, self.starts, "right") - 1

        table = WordTable()
        self.numbers = table.add(Spans(self._bytes, self.starts, self.ends))
        spellings = list(map(as_text, table.words().to_bytes()))
        self.has_capital = np.array([word[:1].isupper() for word in spellings], np.bool_)[self.numbers]
        self.forms = np.array([_correctable_form(word, vocabulary.words) for word in spellings], object)

    def stands_free(self) -> Array:
        """Which are words, and not a part of a path, a formula or an address."""
        is_wanted = (self.forms != "")[self.numbers]
        is_free = np.isin(self._bytes[self.starts.astype(np.int64) - 1], list(b" \n\0"))
        is_free &= np.isin(self._bytes[self.ends], list(b" \n,"))
        for place in np.flatnonzero(is_wanted & ~is_free).tolist():
            is_attached = _ATTACHED_BEFORE.search(self._before(place)) or _ATTACHED_AFTER.match(self._after(place))
            is_free[place] = not is_attached and not _DROPPED_G.match(self._after(place, back=2))
        # Text that was cut into tokens has the halves of its contractions apart, as in ca n't or it ' s.
        for half in _HALF_APART.finditer(self.chunk.text):
            is_free[slice(*np.searchsorted(self.starts, half.span()))] = False
        return is_free & is_wanted

    def opens_sentence(self, places: Array) -> Array:
        opens = self.has_capital[places]
        opens[opens] = [bool(_SENTENCE_OPENS.search(self._before(place))) for place in places[opens].tolist()]
        return opens

    def is_name(self, places: Array, counts: Array) -> Array:
        """A word with a capital that stands beside another, or that is known and does not open a sentence."""
        is_name, opens = self.has_capital[places], self.opens_sentence(places)
        for row in np.flatnonzero(is_name & (opens | (counts < _KNOWN_NAME_COUNT))).tolist():
            place = places[row]
            follows_name = _NAME_BEFORE.search(self._before(place)) and not opens[row]
            follows_opening = (
                follows_name and self.opens_sentence(places[[row]] - 1)[0] and self._before(place)[-2] != "."
            )
            is_name[row] = bool(_NAME_AFTER.match(self._after(place)) or (follows_name and not follows_opening))
        return is_name

    def without_spaces(self, places: Array) -> Ragged:
        """Each of these words run together with the next."""
        pieces = np.column_stack(
            [self.starts[places], self.ends[places], self.starts[places + 1], self.ends[places + 1]]
        )
        parts = Ragged(self._bytes, pieces.ravel().astype(np.int64)).take(np.arange(0, pieces.size, 2))
        return Ragged(padded(parts.values.tobytes()), offsets_of(parts.lengths.reshape(-1, 2).sum(axis=1)))

    def is_before_space(self) -> Array:
        """Whether one space parts each word from the next."""
        return (self.starts[1:] == self.ends[:-1] + 1) & (self._bytes[self.ends[:-1]] == ord(" "))

    def _before(self, place: int) -> str:
        start = int(self.starts[place])
        return as_text(self.chunk.text[max(start - _NEAR, 0) : start]).rpartition("\n")[2]

    def _after(self, place: int, back: int = 0) -> str:
        end = int(self.ends[place])
        return as_text(self.chunk.text[end - back : end + 6])


def _correctable_form(word: str, words: Words) -> str:
    """Empty for a sign, a number, or a word with a capital after its first letter."""
    if len(word) > _LONGEST_SPELLING or word[1:] != word[1:].lower():
        return ""
    form = words.form(word).replace("’", "'")
    return form if is_word(form) else ""
