"""The text around positions of an index, for a model to split in its own way; and excerpts of that."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from workings.core.arrays import Array, offsets_of
from workings.documents.chunk import as_bytes
from workings.documents.wrapping import UNSPACED
from workings.explain.steps import Excerpt
from workings.index.contents import Contents
from workings.index.letters import Letters, candidates
from workings.index.lines import where
from workings.tokenizer.lexicon import BOUNDARY, Units
from workings.words.splitting import Words

Span = tuple[int, int]

_SIDE = 44  # characters of an excerpt, before and after its match
_CHARACTERS_PER_SIDE = 2 * _SIDE  # of a window
_LONGEST_ID = 16
_AT_ONCE = 64
_MOST_CONFIRMED = 400
_SPACED_LETTER = regex.compile(rf"(?!{UNSPACED})[\p{{L}}\p{{N}}\p{{M}}]")
_CUT_FIRST_WORD, _CUT_LAST_WORD = re.compile(rb"^\S*\s+"), re.compile(rb"\s+\S*$")
_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])|<0x([0-9A-F]{2})>")
_MARKERS = re.compile(r"^##|</w>$")


class Window(NamedTuple):
    """A stretch of one line. The token at `position` has its bytes from `start` to `end`."""

    position: int
    written: bytes
    start: int
    end: int

    @property
    def text(self) -> str:
        return _readable(self.written)

    def characters(self, start: int, end: int) -> Span:
        """The whole characters that some of its bytes lie in."""
        while end < len(self.written) and self.written[end] >> 6 == 2:
            end += 1
        return len(_readable(self.written[:start])), len(_readable(self.written[:end]))

    def touches(self, span: Span) -> bool:
        """Whether some of its characters overlap its token."""
        start, end = self.characters(self.start, self.end)
        return span[0] < end and start < span[1]


def windows(contents: Contents, positions: Array) -> list[Window]:
    vocabulary, reach = contents.vocabulary, _reach(contents)
    spellings = contents.spellings_at(positions[:, None] + np.arange(-reach, reach + 1)).astype(np.int64)
    is_boundary = vocabulary.entry_of[spellings] == BOUNDARY
    is_before = np.logical_or.accumulate(is_boundary[:, reach - 1 :: -1], axis=1)[:, ::-1]
    is_after = np.logical_or.accumulate(is_boundary[:, reach:-1], axis=1)
    is_inside = ~np.hstack([is_before, np.zeros((len(positions), 1), np.bool_), is_after])
    written = vocabulary.written.take(spellings[is_inside])
    lengths = np.zeros(spellings.shape, np.int64)
    lengths[is_inside] = written.lengths
    cuts = offsets_of(lengths.ravel())[:-1].reshape(lengths.shape)
    bounds = np.column_stack([cuts[:, 0], cuts[:, reach], cuts[:, reach + 1], cuts[:, -1] + lengths[:, -1]])
    text, found = written.values.tobytes(), []
    for position, (a, b, c, d), is_cut in zip(positions.tolist(), bounds.tolist(), is_inside.tolist(), strict=True):
        left = _CUT_FIRST_WORD.sub(b"", text[a:b]) if is_cut[0] else text[a:b]
        right = _CUT_LAST_WORD.sub(b"", text[c:d]) if is_cut[-1] else text[c:d]
        found.append(Window(position, (left + text[b:c] + right).rstrip(b"\n"), len(left), len(left) + c - b))
    return found


def windows_with(contents: Contents, letters: Letters) -> Iterator[Window]:
    """In a shuffled order, and only as many as are asked for."""
    for positions in candidates(contents, letters):
        for first in range(0, len(positions), _AT_ONCE):
            yield from windows(contents, positions[first : first + _AT_ONCE])


def letters_of(forms: Sequence[str], units: Units, *, whole: bool = True) -> Letters:
    """What a text must have for a splitter to give these forms in a row. `whole` wants no letter on either side."""
    if not isinstance(units, Words):
        return Letters(b" ".join(map(_as_written, forms)))
    if units.stem or units.stop_words:  # others may stand between the words, and a stemmer rewrites their ends
        longest = max(forms, key=len)
        return Letters(as_bytes(longest[: max(len(longest) - 2, 1)] if units.stem else longest), whole)
    text = " ".join(forms)
    opens = whole and bool(_SPACED_LETTER.match(text)) and not text.startswith("n't")
    return Letters(as_bytes(text), opens, whole and bool(_SPACED_LETTER.match(text[-1:])))


def _as_written(token: str) -> bytes:
    text = as_bytes(_MARKERS.sub("", token).replace("▁", " "))
    return _BYTE.sub(lambda byte: bytes([int(byte[1] or byte[2], 16)]), text)


def located(units: Units, text: str) -> list[tuple[str, int, int]]:
    """Each of a text's words or tokens, with its offsets."""
    if isinstance(units, Words):
        return list(units.locate(text))
    return [(token.text, token.start, token.end) for token in units.locate(text, template=False)]


def phrase_lines(contents: Contents, words: Words, forms: Sequence[str], match: range, most: int) -> list[Excerpt]:
    """Lines in which the splitter finds these forms in a row. Those not in the `match` are marked beside it."""
    lines: dict[str, Excerpt] = {}
    for number, window in enumerate(windows_with(contents, letters_of(forms, words))):
        found = words.locate(window.text)
        for first in range(len(found) - len(forms) + 1):
            own = found[first : first + len(forms)]
            if [word.text for word in own] == list(forms) and window.touches((own[0].start, own[-1].end)):
                beside = [(word.start, word.end) for place, word in enumerate(own) if place not in match]
                line = excerpt_of(contents, window, (own[match[0]].start, own[match[-1]].end), beside)
                lines.setdefault(line.text, line)
                break
        if len(lines) == most or number == _MOST_CONFIRMED:
            break
    return list(lines.values())


def excerpt_of(contents: Contents, window: Window, match: Span, marked: Sequence[Span] = ()) -> Excerpt:
    return excerpt(window.text, match, where_is(contents, window.position), marked=marked)


def excerpt(text: str, match: Span, where: str, label: str = "", marked: Sequence[Span] = ()) -> Excerpt:
    """With whole words of the text on each side, if it has spaces, and as far as anything is marked."""
    start, end = match
    first = max(min([start - _SIDE, *(low for low, _ in marked)]), 0)
    last = max([end + _SIDE, *(high for _, high in marked)])
    if first and (space := text.find(" ", first - 1, min([start, *(low for low, _ in marked)]))) >= 0:
        first = space + 1
    if last < len(text) and (space := text.rfind(" ", max([end, *(high for _, high in marked)]), last + 1)) >= 0:
        last = space
    shifted = tuple((low - first, high - first) for low, high in marked)
    return Excerpt(text[first:start], text[start:end], text[end:last], where, label, shifted)


def where_is(contents: Contents, position: int) -> str:
    """A long id, as treebanks have, would leave the line no room."""
    origin = contents.sources.origin_at(position)
    return where(origin if len(origin.id or "") <= _LONGEST_ID else origin._replace(id=None))


def _reach(contents: Contents) -> int:
    """Tokens to each side. A sample of them says how long they are."""
    sample = contents.stream[:: len(contents.stream) // 256 + 1].astype(np.int64)
    offsets = contents.vocabulary.written.offsets
    return max(int(_CHARACTERS_PER_SIDE / max(np.mean(offsets[sample + 1] - offsets[sample]), 1)), 12)


def _readable(written: bytes) -> str:
    """A window can open and close within a character, which is then left out."""
    return written.decode("utf-8", "ignore")
