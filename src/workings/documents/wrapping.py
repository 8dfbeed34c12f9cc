"""Paragraphs in plain text, and the undoing of hard wrapping.

A sample gives only the width. Whether two lines are joined is decided where they stand, since a file may hold wrapped
paragraphs and one-line texts in any order. In doubt they stay apart.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

import regex

SAMPLE_BYTES = 1 << 18

_WIDTHS = range(30, 141)
# Not every wrapper counts characters, or fills each line as far as it can.
_LEAST_FILL, _MOST_FILL = 0.88, 1.15
_LONGEST_PARAGRAPH, _LINES_AT_ONCE = 100, 5000
_NEIGHBOURS, _RUNNING_ON_PROVES, _STARTING_AFRESH_PROVES = 24, 5, 8
_SAME_OPENING = 8  # characters, in which any digit is as good as another
_DIGITS_ALIKE = str.maketrans("123456789", "0" * 9)

_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}\"']*$")
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}\u3001-\u303f\u30fc\uff01-\uff60]"
_BREAKS_ANYWHERE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_UNSPACED_PAIR = regex.compile(2 * UNSPACED)
_ENDS_INSIDE = regex.compile(r"\p{Ll}{2}[.!?] +\p{Lu}")
_ENDS_IN_HYPHEN = re.compile(r"\w-$")
_HYPHEN_THEN_SPACE = re.compile(r"\w- \w")
# After these, the hyphen of "pre- and post-war" keeps its space.
_CONJUNCTION = re.compile(r"(and|or|to|und|oder|bis|en|of|et|ou|och|og|ja)\s")


def paragraphs(lines: Iterable[str]) -> Iterator[list[str]]:
    """Runs of lines between blank ones."""
    return (list(run) for filled, run in groupby(lines, _is_filled) if filled)


@dataclass(frozen=True, slots=True)
class _Break:
    """The place between two lines."""

    length: int  # of the line before it
    needed: int  # the width at which the next word would have fitted on that line
    is_one_word: bool  # such a line may be of any length
    ends_sentence: bool
    starts_afresh: bool
    opens_alike: bool  # the two lines, as do those of a log
    runs_on: bool  # the sentence plainly goes on: no stop, and then a letter that is no capital

    @classmethod
    def between(cls, line: str, following: str) -> "_Break":
        line, following = line.rstrip(), following.lstrip()
        ends_sentence, first = _ends_sentence(line), following[:1]
        opening = line.lstrip()[:_SAME_OPENING].translate(_DIGITS_ALIKE)
        opens_alike = opening == following[:_SAME_OPENING].translate(_DIGITS_ALIKE)
        has_capital = first.isupper() and not following.isupper()
        next_word = following.partition(" ")[0]
        if _BREAKS_ANYWHERE.search(next_word):  # some slack is left, for wrappers that count columns
            next_word = next_word[: len(line) // 3]
        return cls(
            length=len(line),
            needed=len(line) + 1 + len(next_word),
            is_one_word=_is_one_word(line),
            ends_sentence=ends_sentence,
            starts_afresh=has_capital or opens_alike,
            opens_alike=opens_alike,
            runs_on=first.isalpha() and not (ends_sentence or has_capital or opens_alike),
        )

    def had_room(self, width: int) -> bool:
        return self.needed < _LEAST_FILL * width

    def overflows(self, width: int) -> bool:
        return self.length > _MOST_FILL * width and not self.is_one_word

    def is_near(self, width: int) -> bool:
        return not self.had_room(width) and not self.overflows(width)

    def is_exactly_at(self, width: int) -> bool:
        return (self.length <= width or self.is_one_word) and self.needed > width


@dataclass(frozen=True)
class Wrapping:
    """How a text was hard-wrapped.

    Parameters
    ----------
    width
        In characters.
    is_exact
        Whether each line was filled as far as that width allows, as a program does it.
    breaks_at_hyphens
        Whether a hyphen at a line's end is inside a word.
    blank_lines_part_paragraphs
        If not, a paragraph shows its end only by that of a sentence.
    """

    width: int
    is_exact: bool
    breaks_at_hyphens: bool
    blank_lines_part_paragraphs: bool

    @classmethod
    def detect(cls, sample: str) -> "Wrapping | None":
        """Text is wrapped when most lines stop in mid-sentence, just where the next word would not have fitted.

        Parameters
        ----------
        sample
            The opening of a file. It is enough that its paragraphs, or its first lines, are wrapped.
        """
        runs = list(paragraphs(line.rstrip() for line in sample.split("\n")))
        short_runs = [run for run in runs if len(run) <= _LONGEST_PARAGRAPH]
        first_lines = [run[: 2 * _LONGEST_PARAGRAPH] for run in runs[:1]]
        plain_ones = [run for run in short_runs if _is_plainly_wrapped(run)]
        # A title and a few lines under it say nothing about a long file, nor do a few runs that fit by chance.
        parts = [part for part in (short_runs, runs, first_lines) if part is runs or _break_count(part) >= _NEIGHBOURS]
        if _break_count(plain_ones) >= max(_NEIGHBOURS, _break_count(short_runs) / 10):
            parts.append(plain_ones)
        return next(filter(None, map(cls._of_runs, parts)), None)

    @classmethod
    def _of_runs(cls, runs: list[list[str]]) -> "Wrapping | None":
        lengths = sorted(len(line) for run in runs for line in run[:-1])
        if len(lengths) < 2 or (width := lengths[int(0.9 * len(lengths))]) not in _WIDTHS:
            return None
        breaks = [each for run in runs for each in _breaks(run)]
        cut = [each for each in breaks if not each.had_room(width) and not each.ends_sentence]
        if len(cut) < 0.55 * len(breaks) or _start_afresh(cut) or not _is_prose(runs, width):
            return None
        exact_width = _likeliest_width(cut, width)
        is_exact = sum(each.is_exactly_at(exact_width) for each in cut) >= 0.97 * len(cut) and len(cut) >= _NEIGHBOURS
        hyphen_breaks = sum(bool(_ENDS_IN_HYPHEN.search(line[-2:])) for run in runs for line in run[:-1])
        hyphens_inside = sum(len(_HYPHEN_THEN_SPACE.findall(line)) for run in runs for line in run)
        return cls(
            width=exact_width if is_exact else width,
            is_exact=is_exact,
            breaks_at_hyphens=hyphen_breaks > hyphens_inside / 2,
            blank_lines_part_paragraphs=len(runs) > sum(each.had_room(width) for each in breaks),
        )

    def explains(self, sample: str) -> bool:
        """Whether a file too short to judge alone is wrapped in this way.

        Parameters
        ----------
        sample
            Its opening.
        """
        breaks = [each for run in paragraphs(sample.split("\n")) for each in _breaks(run)]
        return all(map(self._is_full, breaks)) and not all(each.ends_sentence for each in breaks)

    def undo(self, lines: Iterable[str]) -> Iterator[str]:
        """Each wrapped paragraph as one line, and each other line that is not blank.

        Parameters
        ----------
        lines
            Without their newlines.
        """
        for filled, run in groupby(lines, _is_filled):
            for block in self._in_blocks(run) if filled else ():
                breaks = _breaks(block)
                if self._is_one_paragraph(block, breaks):
                    yield self._joined(block)
                else:
                    yield from map(self._joined, self._texts_in(block, breaks))

    def _in_blocks(self, run: Iterable[str]) -> Iterator[list[str]]:
        """A run may be a whole file, so it is cut now and then, where no paragraph goes on."""
        block: list[str] = []
        for line in run:
            if len(block) >= _LINES_AT_ONCE and not self._may_go_on(_Break.between(block[-1], line)):
                yield block
                block = []
            block.append(line)
        yield block

    def _is_full(self, place: _Break) -> bool:
        return place.is_exactly_at(self.width) if self.is_exact else place.is_near(self.width)

    def _may_go_on(self, place: _Break) -> bool:
        return self._is_full(place) and not place.ends_sentence

    def _is_one_paragraph(self, lines: list[str], breaks: list[_Break]) -> bool:
        """For lines that stand between blank ones."""
        if not self.blank_lines_part_paragraphs and any(each.ends_sentence for each in breaks):
            return False
        if _is_list(lines, breaks):
            return False
        if all(map(self._is_full, breaks)):
            return len(lines[-1].rstrip()) <= _MOST_FILL * self.width or _is_one_word(lines[-1])
        # A quotation may have a width of its own, but short texts too are all of about one length.
        return _is_plainly_wrapped(lines) and max(map(len, lines)) > 0.65 * self.width

    def _texts_in(self, lines: list[str], breaks: list[_Break]) -> Iterator[list[str]]:
        """With no blank line to go by, any line that ends a sentence or ends short may end a text."""
        running_on = [0, *accumulate(each.runs_on and self._is_full(each) for each in breaks)]
        overflowing = [0, *accumulate(each.overflows(self.width) for each in breaks)]
        window = min(_NEIGHBOURS, len(breaks))
        enough = window / 3 if window == _NEIGHBOURS else max(2, window / 2)

        def is_wrapped_from(start: int) -> bool:
            start = min(max(start, 0), len(breaks) - window)
            end = start + window
            return overflowing[start] == overflowing[end] and running_on[end] - running_on[start] >= enough

        listed = _in_lists(breaks)
        ends = [number + 1 for number, each in enumerate(breaks) if number in listed or not self._may_go_on(each)]
        for first, end in pairwise([0, *ends, len(lines)]):
            text, last = lines[first:end], end - 1
            # A one-line text is now and then full by chance, but not many in a row, and not most of its neighbours.
            is_evident = running_on[last] - running_on[first] >= _RUNNING_ON_PROVES
            is_evident = is_evident or is_wrapped_from(first) or is_wrapped_from(last - window)
            if is_evident and _holds_sentences(text) and not _is_list(text, breaks[first:last]):
                yield text
            else:
                yield from ([line] for line in text)

    def _joined(self, lines: list[str]) -> str:
        pieces = [lines[0].strip(" \t")]
        for line, following in pairwise(lines):
            before, after = line.rstrip(" \t"), following.strip(" \t")
            if before != line or not self._cuts_a_word(before, after):
                pieces.append(" ")
            pieces.append(after)
        return "".join(pieces)

    def _cuts_a_word(self, before: str, after: str) -> bool:
        if self.breaks_at_hyphens and _ENDS_IN_HYPHEN.search(before[-2:]):
            return not _CONJUNCTION.match(after + " ")
        return bool(_UNSPACED_PAIR.match(before[-1:] + after[:1]))


def _is_filled(line: str) -> bool:
    return bool(line.strip(" \t\v\f"))


def _breaks(lines: Sequence[str]) -> list[_Break]:
    return [_Break.between(line, following) for line, following in pairwise(lines)]


def _break_count(runs: Iterable[Sequence[str]]) -> int:
    return sum(len(run) - 1 for run in runs)


def _is_one_word(line: str) -> bool:
    return " " not in line.strip() and not _BREAKS_ANYWHERE.search(line)


def _ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-8:]))


def _holds_sentences(lines: Sequence[str]) -> bool:
    """Logs and lists can also have lines of one length. A paragraph ends as a sentence does, or has many inside."""
    if len(lines) <= _LONGEST_PARAGRAPH and _ends_sentence(lines[-1].rstrip()):
        return True
    return 4 * sum(bool(_ENDS_INSIDE.search(line)) for line in lines) >= len(lines) > 2


def _start_afresh(breaks: Sequence[_Break], fewest: int = 20) -> bool:
    """As do records that were cut to one length."""
    return len(breaks) >= fewest and sum(each.starts_afresh for each in breaks) > 0.7 * len(breaks)


def _is_list(lines: Sequence[str], breaks: Sequence[_Break]) -> bool:
    """Whether these are one-line texts, however well their lengths fit a paragraph."""
    if len(lines) > _LONGEST_PARAGRAPH and not _holds_sentences(lines):
        return True
    if len(breaks) > 2 and all(each.ends_sentence for each in breaks):
        return True
    if sum(each.opens_alike for each in breaks) > max(1, len(breaks) / 2):
        return True
    if all(_is_one_word(line) and not _UNSPACED_PAIR.search(line) for line in lines):
        return True
    ends_as_paragraph = _ends_sentence(lines[-1].rstrip()) or len(lines[-1]) < 0.8 * max(map(len, lines))
    return _start_afresh(breaks) if ends_as_paragraph else _start_afresh(breaks, fewest=3)


def _in_lists(breaks: Sequence[_Break]) -> set[int]:
    """The numbers of the breaks between lines that open alike, or many in a row afresh, and of the break after them."""
    listed: set[int] = set()
    for starts_afresh, group in groupby(range(len(breaks)), lambda number: breaks[number].starts_afresh):
        numbers = list(group)
        if starts_afresh and (len(numbers) >= _STARTING_AFRESH_PROVES or any(breaks[n].opens_alike for n in numbers)):
            listed.update([*numbers, numbers[-1] + 1])
    return listed


def _is_plainly_wrapped(lines: Sequence[str]) -> bool:
    """Whether a run of lines is a paragraph at a width of its own, if maybe with a ragged line or two."""
    width = max(len(line.rstrip()) for line in lines)
    if width not in _WIDTHS or not _ends_sentence(lines[-1].rstrip()):
        return False
    breaks = _breaks(lines)
    fit = all(each.is_near(width) or (each.runs_on and 2 * each.length > width) for each in breaks)
    return fit and sum(each.runs_on and each.is_near(width) for each in breaks) >= max(2, 0.6 * len(breaks))


def _is_prose(runs: list[list[str]], width: int) -> bool:
    """Its paragraphs end as sentences do, or end short. The head of a file may stop anywhere, but has sentences."""
    breaks = [each for run in runs for each in _breaks(run)]
    endings = [_ends_sentence(run[-1]) for run in runs]
    endings += [each.ends_sentence for each in breaks if each.had_room(width)]
    if sum(endings) >= max(0.25 * len(endings), len(breaks) / 200):
        return True
    if sum(len(run) > 1 and len(run[-1]) < 0.85 * width for run in runs) >= max(len(runs) / 3, 2):
        return True
    cut = [each for each in breaks if not each.had_room(width) and not each.ends_sentence]
    return len(runs) == 1 and _holds_sentences(runs[0]) and 2 * sum(each.runs_on for each in cut) > len(cut)


def _likeliest_width(cut: Sequence[_Break], rough: int) -> int:
    """The one at which a program would have made most of these breaks."""
    widest = int(_MOST_FILL * rough)
    votes = Counter(width for each in cut for width in range(max(each.length, rough), min(each.needed, widest + 1)))
    return min(votes, key=lambda width: (-votes[width], width), default=rough)
