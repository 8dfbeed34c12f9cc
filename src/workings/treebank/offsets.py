"""Where each word stands in the text as it was given.

A splitter changes only white space and the normal form. In a text that is in NFC already, each word is therefore the
next occurrence of its letters. In any other, characters are counted as NFD has them, which no normal form changes.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np

from workings.core.arrays import Array
from workings.documents.treebank import Offsets, Sentence
from workings.words.normal_forms import normalize


class Locator:
    """Goes through one text, and must be given all of its sentences in order."""

    def __init__(self, text: str) -> None:
        self._text, self._passed = text, 0
        is_normal = text.isascii() or normalize("NFC", text) == text
        self._sizes_so_far = None if is_normal else _decomposed_sizes(text).cumsum()

    def offsets(self, sentence: Sentence) -> list[Offsets]:
        """Of each word. Words that do not spell their token, as `de le` for `du`, each get those of the token."""
        if not sentence.others:
            return self._next(sentence.words)
        offsets = []
        for token in sentence.tokens():
            words = sentence.words[token.first : token.end]
            offsets += self._next(words) if "".join(words) == token.form else self._next([token.form]) * len(words)
        return offsets

    def _next(self, forms: Sequence[str]) -> list[Offsets]:
        return self._found(forms) if self._sizes_so_far is None else self._counted(forms, self._sizes_so_far)

    def _found(self, forms: Sequence[str]) -> list[Offsets]:
        text, end, offsets = self._text, self._passed, []
        for form in forms:
            start = text.find(form, end, end + len(form) + 1)
            if start >= 0:
                end = start + len(form)
            else:
                start, end = self._across_white_space(form, end)
            offsets.append((start, end))
        self._passed = end
        return offsets

    def _across_white_space(self, form: str, end: int) -> Offsets:
        """For a word after several spaces, or with white space inside, such as the line break after a hyphen."""
        places = []
        for character in "".join(form.split()):
            places.append(self._text.index(character, end))
            end = places[-1] + 1
        return min(places, default=end), end

    def _counted(self, forms: Sequence[str], sizes_so_far: Array) -> list[Offsets]:
        sizes = [len(normalize("NFD", "".join(form.split()))) for form in forms]
        edges = np.cumsum([self._passed, *sizes])
        self._passed = edges[-1]
        starts, ends = np.searchsorted(sizes_so_far, edges[:-1], "right"), np.searchsorted(sizes_so_far, edges[1:]) + 1
        return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _decomposed_sizes(text: str) -> Array:
    """The length of each character in NFD. White space has none."""
    sizes = {sign: 0 if sign.isspace() else len(unicodedata.normalize("NFD", sign)) for sign in set(text)}
    return np.fromiter(map(sizes.__getitem__, text), np.int64, len(text))
