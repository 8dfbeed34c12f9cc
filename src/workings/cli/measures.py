"""`workings corpus collocates`, `keywords` and `overlap`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working
from workings.cli.flags import with_flags
from workings.core.errors import UsageError
from workings.core.files import check_output
from workings.core.options import picked
from workings.core.progress import log
from workings.index.measure_settings import CollocateOptions, KeywordOptions, MatchOptions, OverlapOptions

if TYPE_CHECKING:
    from workings.index.collocates import Collocates
    from workings.index.keywords import Keywords

_Index = Annotated[str, Parameter(help="An index, from `workings corpus index`.")]
_Explain = Annotated[str | None, Parameter(help="Show this word's table of counts and its measures, and no list.")]
_Sheet = Annotated[
    Path | None,
    Parameter(alias="-o", help="Write the list to a .csv, .tsv or .xlsx; or a working to a .html, .md, .tex or .pdf."),
]


@with_flags(None)
def collocates(
    index: _Index,
    word: Annotated[str, Parameter(help="A word, a phrase or a pattern, as `search` takes it.")],
    /,
    *,
    explain: _Explain = None,
    output: _Sheet = None,
    general: opt.General = opt.GENERAL,
    **options: Unpack[CollocateOptions],
) -> None:
    """Rank the words that stand near a word, by log-likelihood, logDice or PMI."""
    if output:
        check_output(output, [index])
    _show(_load(index).collocates(word, **options), "collocates", explain, output, general)


@with_flags(None)
def keywords(
    *data: Annotated[str, Parameter(help="An index, or a corpus's files, folders, globs or URLs.", required=True)],
    against: Annotated[list[str], Parameter(help="The index or corpus to compare with.", consume_multiple=True)],
    explain: _Explain = None,
    output: _Sheet = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[KeywordOptions],
) -> None:
    """Rank the words that one corpus uses more than another, by log-likelihood, with their log ratio."""
    from workings.index.keywords import is_model_file

    if "-" in data and "-" in against:
        raise UsageError("standard input can be only one of the two corpora", "Name a file for the other.")
    sides: list[Any] = []
    inputs = list(splitting.files)
    for names in (data, tuple(against)):
        is_index = any(map(is_model_file, names))
        if is_index and len(names) > 1:
            raise UsageError("a side is either one index or a corpus's files", "Index those files together.")
        sides.append(names[0] if is_index else reading.corpus(names))
        inputs += names if is_index else sides[-1].files
    if output:
        check_output(output, inputs)
    words = None if splitting == opt.SPLITTING else splitting.words()
    _show(wk.keywords(sides[0], sides[1], words=words, **options), "keywords", explain, output, general)


@with_flags("Filtering")
def overlap(
    index: _Index,
    /,
    *files: opt.Files,
    explain: Annotated[str | None, Parameter(help="Show the working of this text, in place of reading files.")] = None,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[OverlapOptions],
) -> None:
    """Add what it shares with an index to each document, or keep those within bounds."""
    if explain is None:
        answer("filter", "index", index, _load, reading.corpus(files), output, scheduler, general, **options)
    elif files:
        raise UsageError("--explain takes the text itself, and reads no files", "Give one or the other.")
    else:
        working = _load(index).explain_overlap(explain, **picked(MatchOptions, options))
        print_working(working, opt.Showing(json=general.json, output=Path(output) if output else None), index)


def _load(name: str) -> "wk.Index":
    from workings.core.registry import load_as

    return load_as(wk.Index, name)


def _show(
    ranking: "Collocates | Keywords", key: str, explain: str | None, output: Path | None, general: opt.General
) -> None:
    if explain is not None:
        print_working(ranking.explain(explain), opt.Showing(json=general.json, output=output))
    elif output:
        ranking.save(output)
        log.info("Wrote %s.", output)
    else:
        print_result({key: ranking, "summary": ranking.summary} if general.json else ranking, general)
