"""Patterns over words: the suffix array gives the places of the rarest part, and the stream confirms the rest."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from workings.core.arrays import Array, Ragged
from workings.core.errors import UsageError
from workings.documents.chunk import Chunk, as_bytes, as_text
from workings.explain.values import quote
from workings.index.contents import Contents
from workings.index.hits import Hits
from workings.index.names import Names
from workings.index.phrases import ANY_WORD, Condition, Glob, Text, Token, hint_at_bar, is_plain, on_one_line, parse
from workings.index.places import places_of_entries, places_of_run
from workings.tokenizer.lexicon import BOUNDARY, FIRST_ENTRY, UNKNOWN
from workings.words.splitting import Words

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LONGEST_UNSPACED_WORD = 16


class Slot(NamedTuple):
    """What one word of a hit may be: one of the `entries`, or any without; and one of any `spellings`."""

    shown: str
    entries: Array | None
    spellings: Array | None = None  # a truth value for each

    @property
    def is_one_entry(self) -> bool:
        return self.entries is not None and len(self.entries) == 1 and self.spellings is None


class WordMatcher:
    def __init__(self, contents: Contents, words: Words) -> None:
        self._contents, self._vocabulary, self._words = contents, contents.vocabulary, words
        self._names_by_attribute: dict[str, Names] = {}

    def find(self, phrase: str, *, ignore_case: bool = False) -> Hits:
        return self._find(self._slots(phrase, ignore_case))

    def narrowing(self, phrase: str, ignore_case: bool, most: int) -> list[tuple[str, int]]:
        """The first words of the phrase, each with the hits of the phrase up to there."""
        slots = self._slots(phrase, ignore_case)[:most]
        return [(slot.shown, len(self._find(slots[:end]))) for end, slot in enumerate(slots, 1)]

    def _find(self, slots: list[Slot]) -> Hits:
        varies = not all(slot.is_one_entry for slot in slots)
        if not slots or any(slot.entries is not None and not len(slot.entries) for slot in slots):
            return Hits.of_length(np.zeros(0, np.int64), len(slots), varies=varies)
        positions, settled = self._candidates(slots)
        if len(settled) < len(slots):
            first, end = np.searchsorted(positions, [1, len(self._contents.stream) - len(slots)])
            positions = positions[first:end]
        for place, slot in enumerate(slots):
            if place not in settled or slot.spellings is not None:
                positions = positions[self._fits(slot, self._contents.stream[positions + place])]
        return Hits.of_length(positions, len(slots), varies=varies)

    def count(self, phrases: list[str], *, ignore_case: bool = False) -> Array:
        """Phrases without a pattern are counted together, and their places are never listed."""
        counts = np.zeros(len(phrases), np.int64)
        is_batched = np.array([not (ignore_case or self._vocabulary.layers) and is_plain(p) for p in phrases], np.bool_)
        batch = [on_one_line(phrases[row]) for row in np.flatnonzero(is_batched)]
        if batch:
            counts[is_batched] = self._contents.count(
                self._vocabulary.lexicon.encode(Chunk.of([*map(as_bytes, batch)]))
            )
        for row in np.flatnonzero(~is_batched):
            counts[row] = len(self.find(phrases[row], ignore_case=ignore_case))
        return counts

    def why_none(self, phrase: str, *, ignore_case: bool) -> str:
        slots = self._slots(phrase, ignore_case)
        if not slots:
            return "The index leaves out all that the phrase has, as it does stop words."
        if hint := hint_at_bar(phrase):
            return f"Outside brackets, a bar is a sign of the text. {hint}"
        absent = [slot.shown for slot in slots if slot.entries is not None and not len(slot.entries)]
        if absent:
            return f"No word of the corpus is {quote(absent[0])}.{self._tags_for(phrase)}"
        return "Each of its words occurs, but never in this order within a line." if len(slots) > 1 else ""

    def form_keys(self, hits: Hits) -> Array:
        """A number for each hit, which is the same for the same words."""
        keys = np.zeros(len(hits), np.uint64)
        for place in range(int(hits.lengths[:1].sum())):
            keys = keys * _MIXER + self._entries_at(hits.positions + place).astype(np.uint64)
        return keys

    def form(self, hits: Hits, row: int) -> str:
        entries = self._entries_at(hits.positions[row] + np.arange(hits.lengths[row]))
        return " ".join(map(self._vocabulary.lexicon.name, entries.tolist()))

    def cursors(self, hits: Hits, side: str) -> Array:
        """From which `next_words` moves outwards."""
        return hits.positions + hits.lengths - 1 if side == "right" else hits.positions.astype(np.int64)

    def next_words(self, cursors: Array, side: str) -> tuple[list[str], Array, Array]:
        """The distinct words beside the cursors, the number of each cursor's, and the cursors past them.

        The word at a line's end is empty.
        """
        cursors = cursors + (1 if side == "right" else -1)
        entries = self._entries_at(cursors)
        is_present = np.zeros(len(self._vocabulary.counts), np.bool_)
        is_present[entries] = True
        is_present[:FIRST_ENTRY] = True
        forms = self._vocabulary.lexicon.entries.take(np.flatnonzero(is_present[FIRST_ENTRY:]))
        words = [""] * FIRST_ENTRY + list(map(as_text, forms.to_bytes()))
        return words, (np.cumsum(is_present) - 1)[entries], cursors

    def widened(self, hits: Hits, words: int) -> Hits:
        """With so many words more on each side, within the document."""
        starts, documents = self._contents.sources.starts, self._contents.sources.documents_of(hits.positions)
        firsts = np.maximum(hits.positions - words, starts[documents])
        return Hits(firsts, np.minimum(hits.positions + hits.lengths + words, starts[documents + 1]) - firsts)

    def _entries_at(self, positions: Array) -> Array:
        return self._vocabulary.entry_of[self._contents.stream[positions]]

    def _candidates(self, slots: list[Slot]) -> tuple[Array, range]:
        """Where hits may start, and the slots whose entries are right at all those places."""
        runs = list(self._runs(slots))
        run_counts = self._contents.count(Ragged.of_lists([ids for _, ids in runs])).tolist() if runs else []
        choices = [(count, place, ids) for count, (place, ids) in zip(run_counts, runs, strict=True)]
        for place, slot in enumerate(slots):
            if not slot.is_one_entry:
                choices.append((int(self._vocabulary.counts[self._entries_of(slot)].sum()), place, []))
        _, place, ids = min(choices)
        if ids:
            positions = places_of_run(self._contents, ids)
        else:
            positions = places_of_entries(self._contents, self._entries_of(slots[place]))
        positions -= place
        return positions, range(place, place + max(len(ids), 1))

    def _runs(self, slots: list[Slot]) -> Iterator[tuple[int, list[int]]]:
        for is_exact, places in groupby(range(len(slots)), lambda place: slots[place].is_one_entry):
            run = list(places)
            if is_exact:
                yield run[0], [int(self._entries_of(slots[place])[0]) for place in run]

    def _entries_of(self, slot: Slot) -> Array:
        return np.arange(FIRST_ENTRY, len(self._vocabulary.counts)) if slot.entries is None else slot.entries

    def _fits(self, slot: Slot, spellings: Array) -> Array:
        if slot.spellings is not None:
            return slot.spellings[spellings]
        entries = self._vocabulary.entry_of[spellings]
        return entries != BOUNDARY if slot.entries is None else self._among(slot.entries)[entries]

    def _among(self, entries: Array) -> Array:
        is_among = np.zeros(len(self._vocabulary.counts), np.bool_)
        is_among[entries] = True
        return is_among

    def _slots(self, phrase: str, ignore_case: bool) -> list[Slot]:
        slots = []
        for part in parse(phrase):
            if isinstance(part, Token):
                slots.append(self._token_slot(part, ignore_case))
            else:
                globs = (
                    self._treebank_globs(part, ignore_case) if self._vocabulary.layers else _globs(part, self._words)
                )
                slots += [self._word_slot(glob, ignore_case) for glob in globs]
        return slots

    def _treebank_globs(self, part: Text, ignore_case: bool) -> Iterator[Glob]:
        """A treebank has its own words, so what stands between spaces is split only if it is none of them."""

        def is_known(glob: Glob) -> bool:
            return bool(len(self._entries_like(glob, ignore_case)))

        for written in re.finditer(r"\S+", part.text):
            whole = part.glob(*written.span())
            stars = frozenset(star - written.start() for star in part.stars)
            by_rule = list(_globs(Text(written[0], stars), Words()))
            if is_known(whole):
                yield whole
            elif len(whole) == 1 and (by_list := self._longest_words(by_rule, ignore_case)):
                yield from by_list
            else:
                yield from by_rule or [whole]

    def _longest_words(self, pieces: list[Glob], ignore_case: bool) -> list[Glob]:
        """The pieces as known words, each the longest that ends where a piece does or at a hyphen; or nothing."""
        parts = [part for (piece,) in pieces for part in re.split("(-)", piece) if part]
        words: list[Glob] = []
        start = 0
        while start < len(parts):
            ends = range(min(len(parts), start + _LONGEST_UNSPACED_WORD), start, -1)
            known = (end for end in ends if len(self._entries_like(("".join(parts[start:end]),), ignore_case)))
            if (end := next(known, None)) is None:
                return []
            words.append(("".join(parts[start:end]),))
            start = end
        return words

    def _word_slot(self, glob: Glob, ignore_case: bool) -> Slot:
        shown = "*".join(glob) if len(glob) > 1 else self._words.form(glob[0])
        return Slot(shown, None if glob == ANY_WORD else self._entries_like(glob, ignore_case))

    def _entries_like(self, glob: Glob, ignore_case: bool) -> Array:
        if len(glob) == 1 and not ignore_case:
            entry = self._vocabulary.lexicon.find(glob[0])
            return np.array([] if entry == UNKNOWN else [entry], np.int64)
        forms = tuple(map(self._words._plain if len(glob) > 1 else self._words.form, glob))
        return self._names("word").like(forms, ignore_case=ignore_case) + FIRST_ENTRY

    def _token_slot(self, token: Token, ignore_case: bool) -> Slot:
        if not token.conditions:
            return Slot("*", None)
        entry_of = self._vocabulary.entry_of
        spellings = entry_of != BOUNDARY
        for condition in token.conditions:
            spellings &= self._meets(condition, ignore_case) != condition.is_negated
        shown = " & ".join(map(_shown, token.conditions))
        return Slot(f"[{shown}]", np.flatnonzero(self._among(entry_of[spellings])), spellings)

    def _meets(self, condition: Condition, ignore_case: bool) -> Array:
        """By spelling."""
        names, is_word = self._names(condition.attribute), condition.attribute == "word"
        if condition.expression is not None:
            first_id = FIRST_ENTRY if is_word else 0
            found = [first_id + names.matching(condition.expression, ignore_case=ignore_case)]
        elif is_word:
            found = [self._entries_like(value, ignore_case) for value in condition.values]
        elif condition.attribute == "feats":
            features, owners = self._features
            found = [owners[features.like(value, ignore_case=ignore_case)] for value in condition.values]
        else:
            found = [names.like(value, ignore_case=ignore_case) for value in condition.values]
        numbers = self._vocabulary.entry_of if is_word else self._vocabulary.layers[condition.attribute].of_spelling
        return np.isin(numbers, np.concatenate(found))

    def _names(self, attribute: str) -> Names:
        if attribute != "word" and attribute not in self._vocabulary.layers:
            cure = r"Index CoNLL-U, such as `workings tagger predict` writes. For a bracket in the text, write \[."
            raise UsageError(f"this index has no {attribute}, as its corpus has none", cure)
        if attribute not in self._names_by_attribute:
            lines = self._word_lines if attribute == "word" else _lines(self._vocabulary.layers[attribute].names)
            self._names_by_attribute[attribute] = Names(lines, self._words._fold)
        return self._names_by_attribute[attribute]

    @cached_property
    def _features(self) -> tuple[Names, Array]:
        """Each feature with each of its values, and the number of the whole set that it is in."""
        features, owners = list[str](), list[int]()
        for number, whole in enumerate(self._vocabulary.layers["feats"].names):
            for feature in whole.split("|"):
                name, equals, values = feature.partition("=")
                own = dict.fromkeys([feature, *(name + equals + value for value in values.split(","))])
                features += own
                owners += [number] * len(own)
        return Names(_lines(features), self._words._fold), np.array(owners, np.int64)

    @cached_property
    def _word_lines(self) -> bytes:
        values, offsets = self._vocabulary.lexicon.entries
        return np.insert(values[: offsets[-1]], offsets[1:], ord("\n")).tobytes()

    def _tags_for(self, phrase: str) -> str:
        """A sentence with the tags that there are, if the phrase asks for another."""
        conditions = (condition for part in parse(phrase) if isinstance(part, Token) for condition in part.conditions)
        for condition in conditions:
            if condition.attribute in ("upos", "xpos") and not self._meets(condition, ignore_case=False).any():
                tags = sorted(self._vocabulary.layers[condition.attribute].names)
                return f" Its values of {condition.attribute} are {quote(' '.join(tags), 300)}."
        return ""


def _globs(part: Text, words: Words) -> Iterator[Glob]:
    """Split as the corpus was."""
    located = words.locate(part.masked())
    covered = {place for word in located for place in range(word.start, word.end)} if part.stars else set()
    if any(0 <= star < len(part.text) and star not in covered for star in part.stars):
        raise UsageError(f"in {quote(part.text)}, a star is in no word of this index", "Write it as [word=…*].")
    return (part.glob(word.start, word.end) for word in located)


def _lines(names: list[str]) -> bytes:
    return as_bytes("".join(f"{name}\n" for name in names))


def _shown(condition: Condition) -> str:
    values = "|".join("*".join(value) for value in condition.values) or f'"{condition.expression}"'
    return f"{condition.attribute}{'!=' if condition.is_negated else '='}{values}"
