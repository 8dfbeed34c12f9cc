"""Lines of a corpus in which a tokeniser makes a merge, or cuts out a token.

The letters alone do not show that: “h” + “e” is never merged in “the” if “t” + “h” comes first. So each line is put
through the tokeniser's own steps.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from workings.core.model import Card
from workings.documents.chunk import as_bytes
from workings.explain.steps import Excerpt, Note, Occurrences, Section, Step
from workings.explain.values import Quoted, show
from workings.explain.working import Working
from workings.index.evidence import EvidenceSource, Witness
from workings.index.letters import Letters
from workings.index.windows import Span, Window, excerpt_of, windows_with
from workings.tokenizer.algorithms.bpe import Bpe
from workings.tokenizer.description import Description
from workings.tokenizer.encoder import Encoder
from workings.tokenizer.spelling import in_a_working
from workings.tokenizer.training.history import History, Merging
from workings.tokenizer.word_working import pair_text

_MOST_TOKENS, _MOST_STEPS, _LINES = 6, 20, 3
_MOST_WINDOWS, _MOST_WORDS_TRIED = 4000, 150
_BYTE_TOKEN = re.compile(rb"<0x([0-9A-F]{2})>")
_WORD_START = "▁".encode()
_LONGEST_STRETCH = 48  # bytes to each side, in a script without spaces

Finder = Callable[[bytes], Iterator[Span]]  # where something happens in a word, as the segmenter gets it


class _Made(NamedTuple):
    """A merge of two tokens, and the bytes of the word that its result covers."""

    pair: tuple[int, int]
    rank: int
    id: int
    span: Span


class TokenEvidence:
    def __init__(self, source: EvidenceSource, card: Card, description: Description, encoder: Encoder) -> None:
        self._witness = Witness(source, card)
        self._contents, self._description, self._encoder = self._witness.contents, description, encoder
        self._marker = as_bytes(description.model.get("continuing_subword_prefix") or "")

    def of_text(self, text: str) -> list[Step]:
        """For the text's rarest tokens: under BPE the merge that completes each, and otherwise the token itself."""
        words = dict.fromkeys(word.text for word in self._encoder.trace(as_bytes(text)) if word.added_id is None)
        tokens = [(word, token) for word in words for token in self._encoder.segmenter.segment(word)]
        made = {word: {(merge.id, merge.span): merge for merge in self._merges(word)} for word in words}
        merges = {token.id: made[word].get((token.id, (token.start, token.end))) for word, token in tokens}
        ids = [id for id in merges if self._letters(self._description.vocabulary[id]).text.strip()]
        rarest = sorted([id for id in ids if merges[id]] or ids, reverse=True)[:_MOST_TOKENS]
        steps = [self._of_merge(merge) if (merge := merges[id]) else self._of_token(id) for id in ids if id in rarest]
        title = "In the corpus"
        if len(rarest) < len(ids):
            title += f", for {len(rarest)} of the rarer tokens"
        return [*self._witness.notes(), Section(title, steps, prominent=True)] if steps else []

    def under_training(self, working: Working, history: History) -> Working:
        """A replay, which has a section for each step of the history, with lines at the end of each."""
        steps = list(working.steps)
        sections = [(place, step) for place, step in enumerate(steps) if isinstance(step, Section)]
        for number, (place, section) in enumerate(sections[:_MOST_STEPS]):
            steps[place] = replace(section, steps=[*section.steps, *self._of_step(history, number)])
        notes = self._witness.notes()
        if len(sections) > _MOST_STEPS:
            notes.append(Note(f"The first {_MOST_STEPS} steps have lines of the corpus."))
        return replace(working, steps=[*notes, *steps])

    def _of_step(self, history: History, number: int) -> list[Step]:
        """Where its merge was made, or where the first piece that it dropped could stand."""
        if isinstance(step := history.steps[number], Merging):
            return [self._of_learned(history.merges[: number + 1])]
        return [self._of_piece(piece.spelling) for piece in step.first_dropped[:1]]

    def _of_merge(self, merge: _Made) -> Step:
        def find(word: bytes) -> Iterator[Span]:
            return (made.span for made in self._merges(word) if made.pair == merge.pair)

        vocabulary = self._description.vocabulary
        pair = pair_text(*(in_a_working(vocabulary[id]) for id in merge.pair))
        return self._lines(f"the merge {pair} (rank {merge.rank:,}) is made", vocabulary[merge.id], find)

    def _of_token(self, id: int) -> Step:
        def find(word: bytes) -> Iterator[Span]:
            return ((token.start, token.end) for token in self._encoder.segmenter.segment(word) if token.id == id)

        token = self._description.vocabulary[id]
        return self._lines(f"{show(Quoted(in_a_working(token)))} is a token", token, find)

    def _of_learned(self, merges: Sequence[Merging]) -> Step:
        """The last of training's merges so far."""

        def find(word: bytes) -> Iterator[Span]:
            symbols, spans = self._first_symbols(word), list[Span]()
            for merge in merges:
                symbols, spans = _merged(symbols, merge)
            return iter(spans)

        left, right, *_ = merges[-1].candidates[0]
        return self._lines(f"{pair_text(in_a_working(left), in_a_working(right))} is merged", merges[-1].token, find)

    def _of_piece(self, piece: bytes) -> Step:
        def find(word: bytes) -> Iterator[Span]:
            return (found.span() for found in re.finditer(re.escape(piece), word))

        return self._lines(f"the dropped piece {show(Quoted(in_a_working(piece)))} could stand", piece, find)

    def _merges(self, word: bytes) -> Iterator[_Made]:
        bpe = self._encoder.segmenter
        if not isinstance(bpe, Bpe):
            return
        symbols = dict(enumerate(bpe.symbols(word)))
        made = bpe.merges_made([symbol.id for symbol in symbols.values()])
        if self._description.model.get("ignore_merges") and len(bpe.segment(word)) < len(symbols) - len(made):
            return  # the word is taken whole
        for rank, id, left, right in made:
            first, second = symbols[left], symbols.pop(right)
            symbols[left] = first._replace(id=id, end=second.end)
            yield _Made((first.id, second.id), rank, id, (first.start, second.end))

    def _first_symbols(self, word: bytes) -> list[tuple[bytes, Span]]:
        if isinstance(bpe := self._encoder.segmenter, Bpe):
            return [(self._description.vocabulary[id], (start, end)) for id, start, end in bpe.symbols(word)]
        characters = re.finditer(rb"(?s).[\x80-\xbf]*", word)
        return [(self._marker + found[0] if found.start() else found[0], found.span()) for found in characters]

    def _letters(self, token: bytes) -> Letters:
        if (byte := _BYTE_TOKEN.fullmatch(token)) and not self._description.is_byte_level:
            return Letters(bytes.fromhex(byte[1].decode()), keeps_case=True)
        suffix = as_bytes(self._description.word_suffix or "")
        text = token.removeprefix(self._marker).removesuffix(suffix).replace(_WORD_START, b" ")
        opens_word = text.startswith(b" ") or (not token.startswith(self._marker) and text[:1].isalnum())
        return Letters(text, opens_word and text.lstrip()[:1].isalnum(), keeps_case=True)

    def _lines(self, event: str, token: bytes, find: Finder) -> Step:
        """The token's own case is tried first. Others serve a tokeniser that puts text in lower case."""
        letters = self._letters(token)
        lines = self._confirmed(letters, find) or self._confirmed(letters._replace(keeps_case=False), find)
        if not lines:
            return Note(f"No line was found in which {event}.")
        return Occurrences(f"Lines in which {event}", None, lines)

    def _confirmed(self, letters: Letters, find: Finder) -> list[Excerpt]:
        """In different words where there are such. Each is tried once, and first alone, which is quick."""
        has_it: dict[bytes, bool] = {}
        found: list[tuple[Window, Span]] = []
        repeats: list[Window] = []
        for window in islice(windows_with(self._contents, letters), _MOST_WINDOWS):
            word = _word_of(window)
            if word.written not in has_it:
                span = self._span_in(word, find) and self._span_in(window, find)
                has_it[word.written] = span is not None
                found += [(window, span)] if span else []
            elif has_it[word.written]:
                repeats.append(window)
            if len(found) == _LINES or len(has_it) == _MOST_WORDS_TRIED or len(repeats) == _MOST_WORDS_TRIED:
                break
        more = ((window, span) for window in repeats if (span := self._span_in(window, find)))
        lines = (excerpt_of(self._contents, *line) for line in islice(chain(found, more), _LINES))
        return list(dict.fromkeys(lines))

    def _span_in(self, window: Window, find: Finder) -> Span | None:
        for word in self._encoder.trace(window.written):
            if word.added_id is None and word.origins[0, 0] < window.end and window.start < word.origins[-1, 1]:
                for start, end in find(word.text):
                    first, last = int(word.origins[start, 0]), int(word.origins[end - 1, 1])
                    if first < window.end and window.start < last:
                        return window.characters(first, last)
        return None


def _word_of(window: Window) -> Window:
    """What lies between the spaces around its token, with the space before."""
    first = max(window.written.rfind(b" ", max(window.start - _LONGEST_STRETCH, 0), window.start + 1), 0)
    last = window.written.find(b" ", window.end, window.end + _LONGEST_STRETCH)
    word = window.written[first : last if last >= 0 else None]
    return Window(window.position, word, window.start - first, window.end - first)


def _merged(symbols: list[tuple[bytes, Span]], merge: Merging) -> tuple[list[tuple[bytes, Span]], list[Span]]:
    """A word after one of training's merges, and where that was made."""
    pair, merged, spans = merge.candidates[0][:2], list[tuple[bytes, Span]](), []
    for symbol, (start, end) in symbols:
        if merged and (merged[-1][0], symbol) == pair:
            spans.append((merged[-1][1][0], end))
            merged[-1] = merge.token, spans[-1]
        else:
            merged.append((symbol, (start, end)))
    return merged, spans
