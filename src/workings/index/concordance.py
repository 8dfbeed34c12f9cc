"""What a search gives: the count of a phrase, its spread, its commonest forms, and its lines."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import InitVar, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from workings.core.arrays import Array
from workings.core.errors import UsageError
from workings.core.files import PathLike
from workings.core.options import Settings, settings_from
from workings.core.sizes import counted
from workings.explain.results import Record, Records
from workings.explain.steps import Note, Occurrences, Step, Table
from workings.explain.values import quote
from workings.explain.working import Working
from workings.index import spread
from workings.index.concordance_files import write_lines
from workings.index.contents import Contents
from workings.index.finding import Matcher
from workings.index.hits import Hits
from workings.index.lines import Line, excerpt_of, lines_of, where
from workings.index.ordering import sampled, sorted_by
from workings.index.search_settings import LINES_SHOWN, SearchOptions
from workings.index.sources import Origin

MILLION = 1_000_000
_FORMS_LISTED, _PLACES_LISTED = 10, 5


class Form(NamedTuple):
    """Words that a pattern matches.

    Attributes
    ----------
    words, hits
        The words, and how often they occur.
    """

    words: str
    hits: int


class Place(NamedTuple):
    """A document or a file with many hits.

    Attributes
    ----------
    file, line, id
        Where the document starts, and its id. A whole file has only its name.
    hits
        How many it has.
    """

    file: str | None
    line: int | None
    id: str | None
    hits: int


@dataclass
class Concordance(Record):
    """The hits of a phrase. The figures are of all hits, whichever lines are listed.

    Attributes
    ----------
    phrase
        As it was given.
    count, per_million
        The hits, in all and for each million tokens. Hits may overlap.
    documents, files
        How many have a hit.
    dispersion
        Juilland's D over the tenths of the corpus: 1 if the hits spread evenly, 0 if one tenth has them all, and None
        without hits.
    top_documents, top_files
        Those with the most hits.
    forms
        The commonest words that a pattern matches. It is empty for a plain phrase.
    note
        Why there is no hit, where that can be told.
    lines
        Each with its `file`, `line`, `id`, `left`, `match` and `right`.
    """

    phrase: str
    count: int
    per_million: float
    documents: int
    files: int
    dispersion: float | None
    top_documents: Records[Place]
    top_files: Records[Place]
    forms: Records[Form]
    note: str
    lines: Records[Line]
    _all_lines: InitVar[Callable[[], tuple[int, Iterator[Line]]]]

    def __post_init__(self, _all_lines: Callable[[], tuple[int, Iterator[Line]]]) -> None:
        self._list_all = _all_lines

    def to_records(self) -> list[dict[str, Any]]:
        """Give a dict for each of `lines`, as pandas takes them."""
        return self.lines.to_records()

    def save(self, path: PathLike) -> int:
        """Write a row for every hit, or for every one of a sample, whatever `top` was. Give the number of rows.

        Parameters
        ----------
        path
            A name that ends in .csv, .tsv, .xlsx, .jsonl or .html.
        """
        rows, lines = self._list_all()
        write_lines(path, self.phrase, rows, lines)
        return rows

    def __rich__(self) -> Any:
        return self._drawing().__rich__()

    def _repr_html_(self) -> str:
        return self._drawing()._repr_html_()

    def __str__(self) -> str:
        return repr(self._drawing())

    def _drawing(self) -> Working:
        if not self.count:
            return Working("", None, [Note(f"{quote(self.phrase)}: 0 hits. {self.note}".rstrip())])
        files = f" of {counted(self.files, 'file')}" if self.top_files else ""
        summary = (
            f"{quote(self.phrase)}: {counted(self.count, 'hit')} ({self.per_million:,.2f} per million tokens) in "
            f"{counted(self.documents, 'document')}{files}. Dispersion: {self.dispersion:.2f}."
        )
        steps: list[Step] = [Note(summary)]
        if self.forms:
            steps.append(Table("", ["commonest", "hits"], self.forms))
        if len(self.top_files) > 1:
            steps.append(Table("", ["file", "hits"], [(place.file, place.hits) for place in self.top_files]))
        if 1 < self.documents < self.count:
            places = (f"{where(Origin(p.file, p.line or 0, p.id))} has {p.hits:,}" for p in self.top_documents[:3])
            steps.append(Note(f"Of the documents, {', '.join(places)}."))
        if self.lines:
            steps.append(Occurrences("Hits", self.count, [excerpt_of(line, is_brief=True) for line in self.lines]))
        return Working("", None, steps)


def search(contents: Contents, matcher: Matcher, phrase: str, options: Mapping[str, Any]) -> Concordance:
    asked = settings_from(SearchOptions, options)
    if not isinstance(phrase, str) or not phrase.strip():
        raise UsageError(f"the phrase cannot be {phrase!r}", "Give a word or more, as one string.")
    hits = matcher.find(phrase, ignore_case=asked.ignore_case)
    listed = sampled(hits, int(asked.sample), int(asked.seed)) if asked.sample else hits
    top = (asked.sample or LINES_SHOWN) if asked.top is None else asked.top
    documents = spread.by_document(contents, hits.positions)
    files = spread.by_file(contents, documents)
    return Concordance(
        phrase,
        len(hits),
        per_million(contents, len(hits)),
        len(documents.documents),
        int(np.count_nonzero(files)),
        spread.juilland_d(spread.by_part(contents, hits.positions)),
        _top_documents(contents, documents),
        _top_files(contents, files),
        commonest_forms(matcher, hits),
        "" if len(hits) else why_none(matcher, phrase, asked.ignore_case),
        Records(_listing(contents, matcher, listed, asked, top)[1]),
        partial(_listing, contents, matcher, listed, asked, len(listed)),
    )


def per_million(contents: Contents, count: int) -> float:
    return count * MILLION / max(contents.tokens, 1)


def commonest_forms(matcher: Matcher, hits: Hits) -> Records[Form]:
    if not hits.varies:
        return Records()
    keys = matcher.form_keys(hits)
    distinct, counts = np.unique(keys, return_counts=True)
    forms = (
        Form(matcher.form(hits, int(np.argmax(keys == distinct[i]))), int(counts[i]))
        for i in _largest(counts, _FORMS_LISTED)
    )
    return Records(sorted(forms, key=lambda form: (-form.hits, form.words)))


def why_none(matcher: Matcher, phrase: str, ignore_case: bool) -> str:
    if not ignore_case and (others := len(matcher.find(phrase, ignore_case=True))):
        return f"In other capitals it has {counted(others, 'hit')}: add --ignore-case."
    return matcher.why_none(phrase, ignore_case=ignore_case)


def _listing(contents: Contents, matcher: Matcher, hits: Hits, asked: Settings, top: int) -> tuple[int, Iterator[Line]]:
    top = int(min(top, len(hits)))
    if asked.sort and top:
        hits = sorted_by(matcher, hits, asked.sort, top)
    elif top < len(hits):
        hits = hits.take(np.arange(top))
    return top, lines_of(contents, matcher, hits, int(asked.width))


def _top_documents(contents: Contents, found: spread.Spread) -> Records[Place]:
    rows = _largest(found.counts, _PLACES_LISTED)
    return Records(Place(*contents.sources.origin(found.documents[i])[:3], int(found.counts[i])) for i in rows)


def _top_files(contents: Contents, counts: Array) -> Records[Place]:
    names = contents.sources.files
    rows = _largest(counts, _PLACES_LISTED) if len(names) > 1 else []
    return Records(Place(names[i], None, None, int(counts[i])) for i in rows if counts[i])


def _largest(counts: Array, most: int) -> list[int]:
    """Their places, the largest first, and the earlier of two equal ones."""
    left, places = counts.copy(), []
    for _ in range(min(most, len(counts))):
        places.append(int(left.argmax()))
        left[places[-1]] = -1
    return places
