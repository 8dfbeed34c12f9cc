"""A tree's words as they probably stood in the text, so that a splitter can learn from them."""

import regex

from workings.documents.treebank import BLANK, NO_SPACE, Sentence

_CLOSES = regex.compile(r"(?i)[.,;:!?%…\p{Pe}\p{Pf}/-]+|n['’]t|['’](s|m|d|re|ve|ll)?")
_OPENS = regex.compile(r"[\p{Ps}\p{Pi}\p{Sc}¿¡/-]|`")


def as_sentence(words: list[str]) -> Sentence:
    """The Penn Treebank's `` and '' are plain quotation marks in the text."""
    forms = ['"' if word in ("``", "''") else word for word in words]
    is_glued, is_quoting = [False] * len(words), False
    for place, (form, word) in enumerate(zip(forms, words, strict=True)):
        if form == '"':
            is_quoting = not is_quoting if word == '"' else word == "``"
            opens, closes = is_quoting, not is_quoting
        else:
            opens, closes = bool(_OPENS.fullmatch(form)), bool(_CLOSES.fullmatch(form)) and form != "--"
        is_glued[place] = opens and place + 1 < len(words)
        if place and closes:
            is_glued[place - 1] = True
    return Sentence.of(forms, misc=[NO_SPACE if glued else BLANK for glued in is_glued])


def with_penn_quotes(words: list[str]) -> list[str]:
    marks = iter(["``", "''"] * len(words))
    return [next(marks) if word in ('"', "“", "”") else word for word in words]
