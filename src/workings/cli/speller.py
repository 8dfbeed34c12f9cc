"""`workings speller`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working, save_trained
from workings.cli.flags import with_flags
from workings.core.options import picked, settings_from
from workings.speller.settings import (
    BatchOptions,
    CorrectionOptions,
    DistanceOptions,
    EvaluationOptions,
    Options,
    SlipOptions,
)

if TYPE_CHECKING:
    from workings.speller.model import Speller

app = App(name="speller")

Dictionaries = Annotated[
    list[str] | None,
    Parameter(help="Words that are right: a list, with or without counts, or Hunspell's .dic. Repeat it for more."),
]


def _load(model: str, dictionaries: list[str] | None = None, encoding: str = "utf-8") -> "Speller":
    from workings.core.registry import load_as
    from workings.speller.dictionaries import read_files

    speller = load_as(wk.Speller, model)
    return speller.with_dictionary(read_files(dictionaries, encoding)) if dictionaries else speller


def _files(dictionaries: list[str] | None) -> list[str]:
    from workings.speller.dictionaries import files_of

    return [str(file) for name in dictionaries or () for file in files_of(name)]


@app.command
@with_flags("Training")
def train(
    *data: Annotated[str, Parameter(help="Files, folders or URLs of clean text, or - for standard input.")],
    output: opt.Output,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[Options],
) -> None:
    """Learn words and their contexts from clean text, or words from a dictionary alone; and slips from pairs."""
    from workings.speller.dictionaries import read_files
    from workings.speller.pairs import read_errors

    typed: dict[str, Any] = dict(options)
    errors = typed.pop("errors", [])
    dictionaries = typed.pop("dictionary", [])
    if not data and not dictionaries:
        raise wk.UsageError("there is nothing to learn from", "Give files of clean text, or --dictionary, or both.")
    inputs = [*errors, *_files(dictionaries)]
    corpus = reading.corpus(data, output=opt.planned_model(wk.Speller, output), other_inputs=inputs)
    typed["errors"] = [pair for name in errors for pair in read_errors(name, corpus.encoding)] or None
    words = read_files(dictionaries, corpus.encoding) if dictionaries else None
    if words and not data:
        speller = wk.Speller.from_dictionary(words, **picked(SlipOptions, typed))
    else:
        speller = wk.Speller.train(corpus, dictionary=words, **typed)
    save_trained(speller, output, general)


@app.command(name="eval")
@with_flags(None)
def evaluate(
    model: opt.ModelName,
    pairs: Annotated[str, Parameter(help="A file of pairs of words or of sentences: wrong, right.")],
    /,
    *,
    dictionary: Dictionaries = None,
    general: opt.General = opt.GENERAL,
    **options: Unpack[EvaluationOptions],
) -> None:
    """Correct each wrong word or sentence alone, and count the errors removed and made."""
    speller = _load(model, dictionary, settings_from(EvaluationOptions, options).encoding)
    print_result(speller.evaluate(pairs, **options), general)


@app.command
@with_flags(None)
def explain(
    model: opt.ModelName,
    text: str,
    /,
    *,
    dictionary: Dictionaries = None,
    showing: opt.Explaining = opt.EXPLAINING,
    **options: Unpack[CorrectionOptions],
) -> None:
    """Rank the candidates for each doubtful word."""
    working = _load(model, dictionary).explain(text, evidence=showing.evidence, **options)
    print_working(working, showing, model, *_files(dictionary))


@app.command
@with_flags(None)
def correct(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    dictionary: Dictionaries = None,
    scheduler: opt.Scheduler = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[BatchOptions],
) -> None:
    """Correct plain text, or add the field `corrected` to records."""
    passed: dict[str, Any] = {"is_changed": bool(dictionary), "other_inputs": _files(dictionary), **options}
    load = partial(_load, dictionaries=dictionary, encoding=reading.encoding)
    answer("correct", "speller", model, load, reading.corpus(files), output, scheduler, general, **passed)


@app.command
@with_flags(None)
def distance(
    source: str,
    target: str,
    /,
    *,
    model: Annotated[str | None, Parameter(help="Use this speller's learned costs.")] = None,
    showing: opt.Showing = opt.SHOWING,
    **options: Unpack[DistanceOptions],
) -> None:
    """The edit distance, with its matrix and an alignment."""
    if model is None:
        found = wk.edit_distance(source, target, **options)
    elif options:
        raise wk.UsageError("a speller brings all of its own costs", "Leave the other costs out.")
    else:
        found = _load(model).distance(source, target)
    if showing.json and not showing.output:
        print_result(found.to_dict(), showing)
    else:
        print_working(found.working(), showing, *filter(None, [model]))
