"""`workings entities`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working, save_trained
from workings.cli.flags import input_files, with_flags
from workings.entities.data_settings import EvaluationOptions, InputOptions, ReviewingOptions, TrainingOptions
from workings.tagger.settings import TextOptions

if TYPE_CHECKING:
    from workings.entities.model import EntityRecognizer

app = App(name="entities")

Gold = Annotated[
    str,
    Parameter(help="Columns of words and tags, or JSON with offsets: files, folders, globs or URLs.", required=True),
]


def _load(model: str) -> "EntityRecognizer":
    from workings.core.registry import load_as

    return load_as(wk.EntityRecognizer, model)


@app.command
@with_flags("Training")
def train(
    *data: Gold, output: opt.Output, general: opt.General = opt.GENERAL, **options: Unpack[TrainingOptions]
) -> None:
    """Learn to find spans from CoNLL's columns, or from what doccano, Label Studio or Prodigy exports."""
    planned = opt.planned_model(wk.EntityRecognizer, output)
    annotated = (*data, *map(str, filter(None, [options.get("dev")])))
    opt.STREAMING.corpus(annotated, output=planned, other_inputs=input_files(TrainingOptions, options))
    save_trained(wk.EntityRecognizer.train(data, **options), output, general)


@app.command(name="eval")
@with_flags(None)
def evaluate(
    model: opt.ModelName, /, *gold: Gold, general: opt.General = opt.GENERAL, **options: Unpack[EvaluationOptions]
) -> None:
    """Score its spans as seqeval does, and count its mistakes by kind."""
    print_result(_load(model).evaluate(gold, **options), general)


@app.command
@with_flags("Splitting text")
def explain(
    model: opt.ModelName, text: str, /, *, showing: opt.Explaining = opt.EXPLAINING, **options: Unpack[TextOptions]
) -> None:
    """Draw the spans of a text, and show what decided each."""
    working = _load(model).explain(text, **options, **showing.evidence_option())
    print_working(working, showing, model, *input_files(TextOptions, options))


@app.command
@with_flags("Splitting text")
def predict(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[InputOptions],
) -> None:
    """Add its spans to each record or line of text. Columns come back with a tag last."""
    passed: dict[str, Any] = {"threads": threads, **options}
    answer("predict", "entities", model, _load, reading.corpus(files), output, scheduler, general, **passed)


@app.command
@with_flags(None)
def review(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: Annotated[
        Path | None,
        Parameter(alias="-o", help="Write the sentences to correct: as .jsonl with offsets, or as columns."),
    ] = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[ReviewingOptions],
) -> None:
    """List the sentences most worth correcting: the least sure of raw text, or the likeliest annotation errors."""
    from workings.entities.formats.to_correct import kind_for, write_review

    planned = opt.Planned(output, kind_for(output)) if output else None
    corpus = reading.corpus(files, output=planned, other_inputs=[model])
    found = _load(model).review(corpus, **options)
    if output:
        write_review(found, output)
    if general.json or not (output and general.quiet):
        print_result(found, general, key="sentences")
