"""Correcting running text: which words may change, and putting the changes back as the text had them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex

from workings.algorithms.wordtable import WordTable
from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.speller.candidates import LONGEST_WORD
from workings.speller.ranking import CONTEXT_REACH, Ranked, Ranker, is_word
from workings.tokenizer.lexicon import BOUNDARY, UNKNOWN, with_boundaries
from workings.words.splitting import Words

_REPEAT_COST = 3.0
_PLAUSIBLE_COST = 3.0  # in running text, a known or very short word is nearly always meant
_NAME_DOUBT = 0.8  # a capital at the start of a sentence may still be a name's, so each slip costs this much more
_SENTENCE_OPENS = regex.compile(
    r"(?:\A|\n|(?<!\b\p{Lu}\p{Ll}?\p{Ll}?)[.!?…]['\"\p{Pf}\p{Pe}]*\s)\s*['\"\p{Pi}\p{Ps}¿¡]*\Z", regex.REVERSE
)
_ATTACHED_BEFORE = regex.compile(r"[/\\@#=&$%`<]\Z|\w[.:]\Z")
_ATTACHED_AFTER = regex.compile(r"[/\\@=`>(]|[.:]\w|n['’]t")


class Weighed(NamedTuple):
    """The words of a chunk that have a rival: where each lies, in bytes, and its candidates' costs."""

    starts: Array
    ends: Array
    ranked: Ranked
    contexts: Array

    @property
    def costs(self) -> Array:
        return self.ranked.priors + self.ranked.edits + self.contexts


def weigh(ranker: Ranker, words: Words, chunk: Chunk) -> Weighed:
    """Only words in lower case are candidates for change, and those that open a sentence with a capital."""
    lines, table = Chunk.of_lines(chunk.text), WordTable()
    pieces = words.cut(lines)
    numbers = table.add(pieces.spans)
    _, starts, ends = pieces.spans
    spellings = list(map(as_text, table.words().to_bytes()))
    forms = [
        words.form(word) if len(word) > 1 and word[1:] == word[1:].lower() and is_word(word) else ""
        for word in spellings
    ]
    eligible = np.flatnonzero([0 < len(form) <= LONGEST_WORD for form in forms])
    ranked, row_of = ranker.rank([forms[number] for number in eligible], CONTEXT_REACH), np.full(len(forms), -1)
    has_rival = np.isfinite(ranked.edits[:, 1])
    row_of[eligible[has_rival]] = np.flatnonzero(has_rival)
    places = np.flatnonzero(row_of[numbers] >= 0)
    has_capital = np.array([word[:1].isupper() for word in spellings], np.bool_)[numbers[places]]
    bounds = zip(starts[places].tolist(), ends[places].tolist(), has_capital.tolist(), strict=True)
    may_change = np.array([_may_change(chunk.text, *bound) for bound in bounds], np.bool_)
    places, has_capital = places[may_change], has_capital[may_change]
    ranked, line_of = ranked.take(row_of[numbers[places]]), np.searchsorted(pieces.offsets, places, "right")
    stream = with_boundaries(ranker.lm.lexicon.encode(lines))
    contexts = ranker.context_costs(ranked, stream, places + line_of)
    is_alone = (stream[places + line_of - 1] == BOUNDARY) & (stream[places + line_of + 1] == BOUNDARY)
    contexts[is_alone] = 0
    contexts[~is_alone | has_capital, 1:] += ranker.name_costs[ranked.ids[~is_alone | has_capital, 1:]]
    contexts[has_capital, 1:] += _NAME_DOUBT * ranked.edits[has_capital, 1:].clip(0, 100)
    is_plausible = (ends[places] - starts[places] <= 2) | (ranked.ids[:, 0] != UNKNOWN)
    contexts[is_plausible & ~is_alone, 1:] += _PLAUSIBLE_COST
    # A rare word that a document uses again is more likely meant.
    in_document = np.searchsorted(chunk.offsets, starts[places], "right") << 32 | numbers[places]
    _, group, uses = np.unique(in_document, return_inverse=True, return_counts=True)
    contexts[:, 1:] += _REPEAT_COST * np.log(uses[group, None])
    return Weighed(starts[places], ends[places], ranked, contexts)


def _may_change(text: bytes, start: int, end: int, has_capital: bool) -> bool:
    """Not if it is a part of a path, a formula or an address; nor a name."""
    if text[start - 1] == text[end] == 32 and not has_capital:
        return True
    before, after = as_text(text[max(start - 24, 0) : start]), as_text(text[end : end + 5])
    if _ATTACHED_BEFORE.search(before) or _ATTACHED_AFTER.match(after):
        return False
    return not has_capital or bool(_SENTENCE_OPENS.match(before) and not regex.match(r" \p{Lu}\p{Ll}", after))


def in_case_of(typed: str, word: str) -> str:
    return word[:1].title() + word[1:] if typed[:1].isupper() else word


def rewritten(chunk: Chunk, changes: list[tuple[int, int, str]]) -> Iterator[str]:
    """Each document, with (start, end, word) in place."""
    pending = changes[::-1]
    for first, stop in zip(chunk.offsets[:-1].tolist(), (chunk.offsets[1:] - 1).tolist(), strict=True):
        parts = []
        while pending and pending[-1][0] < stop:
            start, end, word = pending.pop()
            parts += [chunk.text[first:start], as_bytes(in_case_of(as_text(chunk.text[start:end]), word))]
            first = end
        yield as_text(b"".join([*parts, chunk.text[first:stop]]))
