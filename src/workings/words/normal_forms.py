"""Unicode's normal forms, in time that grows only with the length of the text.

`unicodedata` puts combining marks in order by insertion, which takes hours on a few million in a row. So long runs
are sorted here first. That changes no result, as the sorted text is equivalent to the one given.
"""

import unicodedata
from functools import partial
from itertools import groupby
from typing import Any

import regex

_LONG_RUN = 32
# All that decomposes into combining marks alone: the marks themselves, and the half-width signs of voicing.
_RUN_OF_MARKS = regex.compile(rf"[\p{{M}}\uff9e\uff9f]{{{_LONG_RUN},}}")


def normalize(form: str, text: str, database: Any = unicodedata) -> str:
    """Give what `unicodedata.normalize` gives.

    Parameters
    ----------
    form
        NFC, NFD, NFKC or NFKD.
    text
        Of any length.
    database
        `unicodedata`, or a module like it for another version of Unicode.
    """
    if len(text) >= _LONG_RUN and not text.isascii():
        text = _RUN_OF_MARKS.sub(partial(_in_canonical_order, form.replace("C", "D"), database), text)
    return database.normalize(form, text)


def _in_canonical_order(decomposition: str, database: Any, run: regex.Match[str]) -> str:
    """A character of combining class 0 stays where it is, and no mark passes it."""
    decomposed = run[0].translate({ord(mark): database.normalize(decomposition, mark) for mark in set(run[0])})
    stretches = groupby(decomposed, lambda mark: database.combining(mark) == 0)
    return "".join("".join(sorted(marks, key=database.combining)) for _, marks in stretches)
