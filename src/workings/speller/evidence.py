"""Lines of a corpus that have a candidate, between the typed word's neighbours if there are such lines."""

from dataclasses import dataclass

from workings.documents.chunk import as_text
from workings.explain.steps import Note, Occurrences, Step
from workings.explain.values import quote
from workings.index.evidence import Witness
from workings.index.windows import phrase_lines
from workings.words.splitting import Words

_LINES = 2
_NEARBY = 200  # bytes in which a neighbour is looked for


@dataclass(frozen=True)
class CandidateLines:
    witness: Witness
    words: Words

    def of(self, candidate: str, before: bytes, after: bytes) -> Step:
        """For a candidate that would stand between two parts of the text."""
        forms = self.words.split(candidate)
        left = self.words.split(as_text(before).rpartition("\n")[2][-_NEARBY:])[-1:]
        right = self.words.split(as_text(after).partition("\n")[0][:_NEARBY])[:1]
        sides = sorted([(left, []), ([], right)], key=lambda side: not "".join(side[0] + side[1]).isalnum())
        contexts = [(left, right), *sides, ([], [])]
        for opening, closing in dict.fromkeys((tuple(a), tuple(b)) for a, b in contexts):
            phrase, match = [*opening, *forms, *closing], range(len(opening), len(opening) + len(forms))
            if lines := phrase_lines(self.witness.contents, self.words, phrase, match, _LINES):
                alone = ", though none has it beside these neighbours" * (phrase == forms and bool(left or right))
                return Occurrences(f"Lines with {quote(self.words.join(phrase))}{alone}", None, lines)
        return Note(f"No line was found with {quote(candidate)}.")
