"""Paragraphs in plain text, and the undoing of hard wrapping."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

SAMPLE_BYTES = 1 << 18

_WIDTHS = range(30, 141)
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}\"']*$")
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}\u3001-\u303f\u30fc\uff01-\uff60]"
_UNSPACED_PAIR = regex.compile(2 * UNSPACED)
_ENDS_INSIDE = regex.compile(r"\p{Ll}{2}[.!?] +\p{Lu}")
_ENDS_IN_HYPHEN = re.compile(r"\w-$")
_HYPHEN_THEN_SPACE = re.compile(r"\w- \w")
# After these, the hyphen of "pre- and post-war" keeps its space.
_CONJUNCTION = re.compile(r"(and|or|to|und|oder|bis|en|of|et|ou|och|og|ja)\s")


def paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    """Runs of lines between blank ones."""
    return (list(run) for filled, run in groupby(lines, lambda line: bool(line.strip(" \t\v\f"))) if filled)


@dataclass(frozen=True)
class Wrapping:
    width: int
    breaks_at_hyphens: bool
    blank_lines_part_paragraphs: bool

    @classmethod
    def detect(cls, sample: str) -> "Wrapping | None":
        """Text is wrapped when most lines stop in mid-sentence, just where the next word would not have fitted."""
        runs = list(paragraphs(line.rstrip() for line in sample.split("\n")))
        breaks = [pair for run in runs for pair in pairwise(run)]
        if len(breaks) < 2:
            return None
        width = sorted(len(line) for line, _ in breaks)[int(0.9 * len(breaks))]
        full = [line for line, following in breaks if not _had_room(line, following, width)]
        cut = [after for line, after in breaks if not _had_room(line, after, width) and not _ends_sentence(line)]
        # Lists and logs can also have lines of one length, but no paragraphs that end as sentences do, or end short.
        last_lines = [run[-1] for run in runs] + [line for line, after in breaks if _had_room(line, after, width)]
        ends_sentences = sum(map(_ends_sentence, last_lines)) >= max(0.25 * len(last_lines), len(breaks) / 200)
        ends_short = sum(len(run) > 1 and len(run[-1]) < 0.85 * width for run in runs) >= max(len(runs) / 3, 2)
        # Records that were cut to one length each start afresh.
        starts_afresh = len(cut) >= 20 and sum(after[0].isupper() and not after.isupper() for after in cut) > 0.7 * len(
            cut
        )
        # The head of a file may stop anywhere, but sentences end inside its lines.
        runs_on = len(runs) == 1 and 4 * sum(bool(_ENDS_INSIDE.search(line)) for line in runs[0]) >= len(runs[0]) > 2
        is_prose = ends_sentences or ends_short or (runs_on and 2 * sum(after[0].islower() for after in cut) > len(cut))
        if width not in _WIDTHS or len(cut) < 0.55 * len(breaks) or starts_afresh or not is_prose:
            return None
        hyphen_breaks = sum(bool(_ENDS_IN_HYPHEN.search(line[-2:])) for line in full)
        return cls(width, hyphen_breaks > len(_HYPHEN_THEN_SPACE.findall(sample)) / 2, 2 * len(runs) > len(last_lines))

    def explains(self, sample: str) -> bool:
        """Whether a file too short to judge alone is wrapped in this way."""
        breaks = [pair for run in paragraphs(sample.split("\n")) for pair in pairwise(run)]
        fits = all(len(line) <= self.width + 4 and not _had_room(line, after, self.width) for line, after in breaks)
        return fits and not all(_ends_sentence(line) for line, _ in breaks)

    def undo(self, lines: Iterable[str]) -> Iterator[str]:
        """Each paragraph as one line."""
        for run in paragraphs(lines):
            pieces = [run[0].strip(" \t")]
            for line, following in pairwise(run):
                before, after = line.rstrip(" \t"), following.strip(" \t")
                if self._ends_paragraph(before, following):
                    yield "".join(pieces)
                    pieces = []
                elif before != line or not self._cuts_a_word(before, after):
                    pieces.append(" ")
                pieces.append(after)
            yield "".join(pieces)

    def _ends_paragraph(self, line: str, following: str) -> bool:
        if len(line) > 2 * self.width and " " in line.strip():  # a part of the file that is not wrapped
            return True
        if self.blank_lines_part_paragraphs:
            return False
        slack = 0 if _ends_sentence(line) else self.width // 4
        return len(line) + slack + 1 + len(following.lstrip().partition(" ")[0]) <= self.width

    def _cuts_a_word(self, before: str, after: str) -> bool:
        if self.breaks_at_hyphens and _ENDS_IN_HYPHEN.search(before[-2:]):
            return not _CONJUNCTION.match(after + " ")
        return bool(_UNSPACED_PAIR.match(before[-1:] + after[:1]))


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-8:]))


def _had_room(line: str, following: str, width: int) -> bool:
    """With some slack, as not every wrapper fills each line as far as it can."""
    return len(line) + 1 + len(following.lstrip().partition(" ")[0]) < 0.88 * width
