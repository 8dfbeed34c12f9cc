"""Likely slips in an HMM's typed tables. A textbook's rows are often excerpts, so a sum below 1 is none."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from fractions import Fraction

from workings.core.errors import UsageError
from workings.core.exact import number_of
from workings.explain.values import quote, show
from workings.tagger.given_tables import OTHER_SCORES, GivenTables

_SHORTEST_WORD, _LEAST_LIKENESS = 3, 0.66
_FLOAT_ERROR = Fraction(1, 10**9)


def mistakes(model: GivenTables, words: Sequence[str] = ()) -> Iterator[UsageError]:
    """With `words`, only those that bear on that sentence or on any."""
    if model.scores == "probabilities":
        yield from _excess("transition", model.transition)
        yield from _excess("emission", model.emission)
    if model.has_end or len(words) != 1:
        for tag in model.tags:
            if tag not in model.transition:
                cure = f"Add it. If nothing may follow {show(tag)}, write transition.{show(tag)} = {{}}."
                yield UsageError(f"the tag {show(tag)} has no row of transitions", cure)
    yield from _misspellings(model.emission, words)


def _excess(name: str, table: Mapping[str, Mapping[str, str]]) -> Iterator[UsageError]:
    """Decimals of two places or more may have been rounded up, as in 0.17 for a sixth."""
    for tag, row in table.items():
        added = sum(map(number_of, row.values()))
        places = max((len(text.partition(".")[2]) for text in row.values()), default=0)
        rounding = Fraction(len(row), 2 * 10**places) if places > 1 else 0
        if added - 1 >= max(rounding, _FLOAT_ERROR):
            cause = f"the probabilities of {name}.{show(tag)} add up to {show(added)}, which is more than 1"
            yield UsageError(cause, f"Correct the row. {OTHER_SCORES}")


def _misspellings(emission: Mapping[str, Mapping[str, str]], words: Sequence[str]) -> Iterator[UsageError]:
    """A word that only one row has, where that row lacks a word much like it.

    Sparse rows can well have `cat` for one tag and `can` for another. So the two must have the same letters, unless
    all rows would otherwise have the same words.
    """
    for tag, row in emission.items():
        others = [set(other) for name, other in emission.items() if name != tag]
        elsewhere = set(words).union(*others)
        lacking = sorted(word for word in set(words or elsewhere) - set(row) if len(word) >= _SHORTEST_WORD)
        for stray in sorted(row.keys() - elsewhere):
            for word in get_close_matches(stray, lacking, cutoff=_LEAST_LIKENESS):
                corrected = row.keys() - {stray} | {word}
                would_be_full = len(row) > 1 and bool(others) and all(other == corrected for other in others)
                if would_be_full or (set(stray) == set(word) and len(stray) >= _SHORTEST_WORD):
                    cause = f"emission.{show(tag)} has {quote(stray)}, which no other row has, and lacks {quote(word)}"
                    cure = f"Correct the spelling. If both are meant, give {quote(stray)} a number in another row too."
                    yield UsageError(cause, cure)
