"""Lines of a corpus that show why words are neighbours, or what a word's contexts are.

Words get similar vectors by standing in the same contexts. A context is a word at some distance, or a frame of two.
It is *telling* if both words have it often, and far more often than chance. For n and m uses among N and M lines:

    score = √min(n, m) × ln(min(n / N, m / M) / P(context)) / its distance from the word
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.steps import Excerpt, Note, Occurrences, Section, Step
from workings.explain.values import quote
from workings.explain.working import Working
from workings.index.evidence import Witness
from workings.index.letters import candidates
from workings.index.windows import Window, excerpt_of, letters_of, located, windows
from workings.tokenizer.lexicon import FIRST_ENTRY, UNKNOWN, Lexicon, with_boundaries
from workings.vectors.space import Space
from workings.words.splitting import Words

_MOST_SAMPLED, _MOST_SEARCHED = 2500, 20_000  # lines of a word
_SHARED, _CONTEXTS, _LINES = 3, 3, 3
_NEAR, _USUAL_WINDOW, _WIDEST_WINDOW = 2, 5, 10
_SLOTS = [*((offset,) for offset in range(-_NEAR, _NEAR + 1) if offset), (-1, 1), (-2, -1), (1, 2)]
_COMMON = 0.002  # of all tokens; a word above this share tells little alone


class _Uses(NamedTuple):
    """Of one word. For each use: the number of its window, its place there, and the ids around it."""

    windows: list[Window]
    owners: Array
    places: Array
    around: Array

    def at(self, offsets: Sequence[int]) -> Array:
        return self.around[:, self.around.shape[1] // 2 + np.array(offsets)]


class _Shared(NamedTuple):
    score: float
    offsets: tuple[int, ...]
    ids: tuple[int, ...]


class ContextLines:
    def __init__(self, witness: Witness, space: Space, settings: Mapping[str, Any]) -> None:
        self._witness, self._contents, self._space = witness, witness.contents, space
        self._window = min(settings.get("window") or _USUAL_WINDOW, _WIDEST_WINDOW)

    def under(self, working: Working, shown: str, words: Sequence[str]) -> Working:
        """`shown` is the kind of the working, and `words` are those that it is about."""
        match shown:
            case "cosine":
                steps = self._of_pair(*words) if len(set(words)) == 2 else []
            case "analogy":
                steps = self._of_pair(words[1], working.result) if working.result else []
            case "odd-one-out":
                steps = self._of_pair(*[word for word in words if word != working.result][:2])
            case "ppmi":
                steps = [self._of_cell(*words)]
            case _:
                steps = [step for word in words[:_CONTEXTS] for step in self._of_contexts(word, list(working.result))]
        return replace(working, steps=[*working.steps, *self._witness.notes(), *steps])

    def _of_pair(self, first: str, second: str) -> list[Step]:
        """For each of a few telling contexts that they share, a line of each word."""
        if first == second:
            return []
        uses = [self._uses(self._sample(word, _MOST_SAMPLED), word, _NEAR) for word in (first, second)]
        if absent := [word for word, own in zip((first, second), uses, strict=True) if not len(own.owners)]:
            return [Note(f"No line was found with {' or '.join(map(quote, absent))}.")]
        steps: list[Step] = []
        for shared in self._most_telling(*uses):
            rows = [np.flatnonzero((own.at(shared.offsets) == shared.ids).all(axis=1)) for own in uses]
            lines = [self._line(own, int(found[0]), shared.offsets) for own, found in zip(uses, rows, strict=True)]
            steps.append(Occurrences(f"Both stand in {quote(self._frame(shared))}", None, lines))
        if not steps:
            return [Note(f"The lines that were read have no context that {quote(first)} and {quote(second)} share.")]
        return [Section(f"Lines in which {quote(first)} and {quote(second)} share a context", steps, prominent=True)]

    def _of_contexts(self, word: str, contexts: Sequence[str]) -> list[Step]:
        """Lines that have the word, with each of the first few contexts within the model's window."""
        telling = [context for context in contexts if self._is_telling(self._lexicon.find(context))]
        return [self._of_cell(word, context) for context in (telling or contexts)[:_CONTEXTS]]

    def _of_cell(self, word: str, context: str) -> Step:
        """The rarer of the two is looked for, and the other then around it."""
        sought, other = sorted((word, context), key=lambda own: self._shares[self._lexicon.find(own)])
        offsets = sorted((offset for offset in range(-self._window, self._window + 1) if offset), key=abs)
        lines: dict[str, Excerpt] = {}
        for batch in self._batches(sought, _MOST_SEARCHED):
            uses = self._uses(batch, sought, self._window)
            is_other = (uses.at(offsets) == self._lexicon.find(other)) & (uses.at(offsets) != UNKNOWN)
            for row in np.flatnonzero(is_other.any(axis=1))[: 2 * _LINES].tolist():
                offset = offsets[int(is_other[row].argmax())]
                line = self._line(uses, row, [offset]) if sought == word else self._line(uses, row, [0], offset)
                lines.setdefault(line.text, line)
            if len(lines) >= _LINES:
                break
        pair = f"{quote(context)} within {self._window} of {quote(word)}"
        if not lines:
            return Note(f"No line was found with {pair}.")
        return Occurrences(f"Lines with {pair}", None, list(lines.values())[:_LINES])

    def _batches(self, word: str, most: int) -> Iterator[list[Window]]:
        for positions in candidates(self._contents, letters_of([word], self._lexicon.units)):
            for first in range(0, min(len(positions), most), _MOST_SAMPLED):
                yield windows(self._contents, positions[first : min(first + _MOST_SAMPLED, most)])
            most -= len(positions)
            if most <= 0:
                return

    def _sample(self, word: str, most: int) -> list[Window]:
        return [window for batch in self._batches(word, most) for window in batch]

    def _uses(self, found: list[Window], word: str, reach: int) -> _Uses:
        """In each window, the use that is nearest to where the letters were found."""
        ids = self._lexicon.encode(Chunk.of([as_bytes(window.text) for window in found]))
        stream, id = with_boundaries(ids), self._lexicon.find(word)
        at = np.flatnonzero((ids.values == id) & (id != UNKNOWN))
        owners = np.searchsorted(ids.offsets, at, "right") - 1
        places = at - ids.offsets[owners]
        shares = np.array([window.start / max(len(window.written), 1) for window in found])
        order = np.lexsort([np.abs(places - shares[owners] * ids.lengths[owners]), owners])
        nearest = order[np.unique(owners[order], return_index=True)[1]]
        owners, places, steps = owners[nearest], places[nearest], np.arange(-reach, reach + 1)
        is_inside = (places[:, None] + steps >= 0) & (places[:, None] + steps < ids.lengths[owners][:, None])
        around = stream[np.clip((at[nearest] + owners + 1)[:, None] + steps, 0, len(stream) - 1)]
        return _Uses(found, owners, places, np.where(is_inside, around, UNKNOWN))

    def _most_telling(self, first: _Uses, second: _Uses) -> list[_Shared]:
        """No two of them have a word in common. Contexts of common words serve only where there are no others."""
        ranked = sorted((found for offsets in _SLOTS for found in self._shared(first, second, offsets)), reverse=True)
        telling = [shared for shared in ranked if any(map(self._is_telling, shared.ids))]
        chosen: list[_Shared] = []
        for shared in telling or ranked:
            if not any(set(shared.ids) & set(other.ids) for other in chosen):
                chosen.append(shared)
            if len(chosen) == _SHARED:
                break
        return chosen

    def _shared(self, first: _Uses, second: _Uses, offsets: tuple[int, ...]) -> Iterator[_Shared]:
        """The two words themselves are no context, or “cats and dogs” would count as one that they share."""
        contexts, numbers = np.unique(np.vstack([first.at(offsets), second.at(offsets)]), axis=0, return_inverse=True)
        n, m = (np.bincount(part, minlength=len(contexts)) for part in np.split(numbers.ravel(), [len(first.owners)]))
        themselves = [first.at([0])[0, 0], second.at([0])[0, 0]]
        is_word = (contexts >= FIRST_ENTRY) & ~np.isin(contexts, themselves)
        rows = np.flatnonzero((n > 0) & (m > 0) & is_word.all(axis=1))
        # A frame's words are far from independent, so it is taken to be only as rare as its rarer one.
        chance = self._shares[contexts[rows]].min(axis=1) / len(offsets)
        lift = np.minimum(n[rows] / len(first.owners), m[rows] / len(second.owners)) / chance
        scores = np.sqrt(np.minimum(n, m)[rows]) * np.log(lift) / min(map(abs, offsets))
        for score, ids in zip(scores.tolist(), contexts[rows].tolist(), strict=True):
            yield _Shared(score, offsets, tuple(ids))

    def _is_telling(self, id: int) -> bool:
        return bool(self._shares[id] < _COMMON) and any(map(str.isalpha, self._lexicon.name(id)))

    def _frame(self, shared: _Shared) -> str:
        names = {0: "___"} | dict(zip(shared.offsets, map(self._lexicon.name, shared.ids), strict=True))
        return " ".join(names.get(offset, "…").strip() for offset in range(min(names), max(names) + 1))

    def _line(self, uses: _Uses, row: int, marked: Sequence[int], match: int = 0) -> Excerpt:
        """`marked` and `match` are distances from the use."""
        window, place = uses.windows[uses.owners[row]], int(uses.places[row])
        spans = [(start, end) for _, start, end in located(self._lexicon.units, window.text)]
        return excerpt_of(self._contents, window, spans[place + match], [spans[place + offset] for offset in marked])

    @cached_property
    def _lexicon(self) -> Lexicon:
        """Another tool's vectors do not say how their text was split."""
        lexicon = self._space.lexicon
        if not (lexicon.is_spelled and isinstance(lexicon.units, Words)):
            return lexicon
        return Lexicon(Words(lowercase=not self._space.has_capitals), lexicon.entries)

    @cached_property
    def _shares(self) -> Array:
        """By id. Without counts, Zipf's law gives them from the order of the words."""
        counts = self._space.counts
        counts = 1 / np.arange(1, self._lexicon.size + 1) if counts is None else np.maximum(counts, 1)
        return np.pad(counts / counts.sum(), (FIRST_ENTRY, 0))
