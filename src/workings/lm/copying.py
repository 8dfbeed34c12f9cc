"""The longest stretches of a generated text that a corpus has too, and where it has them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workings.core.arrays import Array
from workings.core.sizes import counted
from workings.documents.chunk import Chunk, as_bytes
from workings.explain.expression import Given, length
from workings.explain.steps import Formula, Note, Section, Step
from workings.explain.working import Working
from workings.index.evidence import Witness
from workings.index.matching import Match, longest_matches

_STRETCHES_SHOWN, _SHORTEST_STRETCH = 5, 2


class Copying:
    """Tokens are the index's own, so any model's text can be held against any index.

    What the prefix brought was not copied by the model, so a stretch counts only from the prefix's end.
    """

    def __init__(self, witness: Witness, text: str, prefix: str) -> None:
        self._witness, self.text = witness, text
        whole, given = (self._entries(part) for part in (text, prefix.rstrip(" ")))
        shared = min(len(whole), len(given))
        self._ids = whole[int(np.cumprod(whole[:shared] == given[:shared]).sum()) :]
        self._matches = longest_matches(witness.contents, self._ids)
        start, longest, _ = self._matches[0] if self._matches else Match(0, 0, 0)
        names = list(map(witness.contents.vocabulary.lexicon.name, self._ids[start : start + longest].tolist()))
        self.longest = Formula(
            "longest copied stretch", length(Given(names, "its tokens")) if names else Given(0), longest
        )

    def summary(self) -> str:
        made = counted(len(self._ids), "new token")
        return f"It has {made}. The index has up to {self.longest.value:,} of them in a row."

    def steps(self) -> list[Step]:
        return [self.longest, *map(self._occurrences, self._shown())]

    def _shown(self) -> list[Match]:
        """The longest ones, without those that mostly repeat a longer one."""
        is_covered, shown = np.zeros(len(self._ids), np.bool_), list[Match]()
        for match in self._matches:
            own = is_covered[match.start : match.start + match.length]
            if match.length >= _SHORTEST_STRETCH and own.mean() <= 0.5:
                own[:] = True
                shown.append(match)
        return shown[:_STRETCHES_SHOWN]

    def _occurrences(self, match: Match) -> Step:
        positions = self._witness.contents.positions(self._ids[match.start : match.start + match.length])
        caption = f"Occurrences of the new tokens {match.start + 1:,} to {match.start + match.length:,}"
        return self._witness.occurrences(caption, positions, match.length)

    def _entries(self, text: str) -> Array:
        return self._witness.contents.entries_of(Chunk.of([as_bytes(text)])).values


def explain_copying(witness: Witness, texts: Sequence[str], prefix: str) -> Working:
    copies = [Copying(witness, text, prefix) for text in texts]
    sections = [
        Section(f"Text {number}", [Note(copy.text), Note(copy.summary()), *copy.steps()], prominent=True)
        for number, copy in enumerate(copies, 1)
    ]
    result = [{"text": copy.text, "longest": copy.longest.value} for copy in copies]
    longest = max((copy.longest.value for copy in copies), default=0)
    return Working(
        "Copied stretches",
        result,
        [*witness.notes(), *sections],
        answer=f"The longest stretch that the index has too is {counted(longest, 'token')} long.",
        conclusion=[{"longest": copy.longest} for copy in copies],
    )


def with_copying(generation: Working, witness: Witness, prefix: str) -> Working:
    """The working of a generation, with what it copied after its row of tokens."""
    copy = Copying(witness, generation.result, prefix)
    section = Section("Copied stretches", [*witness.notes(), *copy.steps()], prominent=True)
    tokens, *choices = generation.steps
    return replace(generation, steps=[tokens, section, *choices], answer=f"{generation.answer} {copy.summary()}")
