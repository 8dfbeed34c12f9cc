"""Whether a line break ends a sentence, as after a heading or an item of a list, or only wraps it."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from workings.documents.sentences.abbreviations import StopLexicon
from workings.documents.wrapping import paragraphs

_WRAPPED_WIDTHS = range(20, 141)
_LEAST_FILL = 0.7  # of the longest line nearby. People who wrap by hand leave a ragged edge.
_LONGEST_NOTE, _NARROWEST_NOTE = 100, 30  # lines, and characters
_ITEM = regex.compile(r"(?:[-*+•‣◦▪●·]|#{1,6}|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z])[.)])\s|[•‣◦▪●|]")
_HAS_STOP = regex.compile(r"\p{Sentence_Terminal}(?![a-z\d])")
_ENDS_IN_STOP = regex.compile(r"\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*$")
_SMALL_WORD = regex.compile(r"\p{Ll}[\p{Ll}'’-]*+[.,;:?!]?(?!\S)")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


def ending_breaks(paragraph: str, lexicon: StopLexicon) -> Iterator[int]:
    """Give the end of each line that closes a sentence, whatever its last sign is.

    Parameters
    ----------
    paragraph
        Text without blank lines.
    lexicon
        A line never closes at a title such as `Mr.`.
    """
    lines = paragraph.split("\n")
    texts = [line.strip() for line in lines]
    is_prose = bool(_HAS_STOP.search(paragraph))
    items = [bool(_ITEM.match(text)) for text in texts]
    is_list = sum(items) > 1
    start = 0
    for number, line in enumerate(lines[:-1]):
        text, following = texts[number], texts[number + 1]
        width = max(map(len, texts[max(number - 1, 0) : number + 3]))
        opens_item = items[number + 1] and (is_list or text.endswith(":"))
        if text and (opens_item or text.startswith("# ") or _is_closed(text, following, width, is_prose, lexicon)):
            yield start + len(line.rstrip())
        start += len(line) + 1


def is_wrapped_note(text: str) -> bool:
    """Whether a text of a few lines has a sentence that plainly runs over a line break.

    A list of one-line texts may seem to have one, but has other lines in lower case that continue nothing.

    Parameters
    ----------
    text
        The opening of a file.
    """
    lines = [line.strip() for line in text.split("\n")]
    if len(lines) > _LONGEST_NOTE or max(map(len, lines)) >= _WRAPPED_WIDTHS.stop:
        return False
    runs_over = False
    for run in paragraphs(lines):
        if _SMALL_WORD.match(run[0]):
            return False
        least_width = max(_LEAST_FILL * max(map(len, run)), _NARROWEST_NOTE)
        for number, (line, following) in enumerate(pairwise(run), 1):
            if not _SMALL_WORD.match(following) or _ITEM.match(following):
                continue
            is_full = len(line) + 1 + len(following.partition(" ")[0]) >= least_width
            if not (is_full or line.endswith(",")):
                return False
            is_finished = any(map(_HAS_STOP.search, run[number:]))
            runs_over |= is_full and is_finished and not _ENDS_IN_STOP.search(line)
    return runs_over


def _is_closed(line: str, following: str, width: int, is_prose: bool, lexicon: StopLexicon) -> bool:
    last_word = line.rpartition(" ")[2]
    if line.endswith(("-", "，", "、", "«", "(")) or following.startswith((",", ";", ":", "?", "!", "»", ")")):
        return False
    if line.endswith(".") and last_word[:-1] in lexicon.leading:
        return False
    next_word = following[:1] if _UNSPACED.match(following) else following.partition(" ")[0]
    had_room = len(line) + 1 + len(next_word) < _LEAST_FILL * width
    if following[:1].islower():
        return not is_prose and not line.endswith(",") and (had_room or width not in range(50, _WRAPPED_WIDTHS.stop))
    if line.endswith(","):
        return had_room and line.count(" ") < 4  # a greeting
    if last_word.islower() and last_word.capitalize() in lexicon.openers and is_prose:  # `of`, `the`
        return False
    starts_afresh = next_word in lexicon.openers and len(next_word) > 1
    return had_room or starts_afresh or not is_prose or len(line) >= _WRAPPED_WIDTHS.stop
