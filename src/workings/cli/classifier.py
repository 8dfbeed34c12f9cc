"""`workings classifier`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.classifier.review.settings import ReviewingOptions
from workings.classifier.settings import NETWORKS, AnswerOptions, EvaluationOptions, FilterOptions, Options
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import (
    export_model,
    print_result,
    print_working,
)
from workings.cli.flags import input_files, with_flags
from workings.cli.networks import Attention, Curve, attention_for, check_curve, checkpoint_for, save_with_curve

if TYPE_CHECKING:
    from workings.classifier.model import Classifier

app = App(name="classifier")

Labelled = Annotated[str, Parameter(help="Tables, JSON Lines, __label__ lines, or a folder with one for each class.")]
Report = Annotated[
    Path | None, Parameter(alias="-o", help="A report to send on (.html), or the confusions and curves (.svg, .png).")
]
Doubts = Annotated[
    Path | None, Parameter(alias="-o", help="Write the rows to correct: .xlsx, .csv, .tsv, .jsonl or .parquet.")
]
Classes = Annotated[
    list[str] | None, Parameter(name="--class", help="NAME=CORPUS, once for each label, in place of DATA.")
]


def _load(model: str) -> "Classifier":
    from workings.core.registry import load_as

    return load_as(wk.Classifier, model)


def _labelled(
    data: tuple[str, ...], classes: list[str] | None, reading: opt.Streaming, output: opt.Planned | None, *inputs: str
) -> Any:
    pairs = [entry.partition("=") for entry in classes or ()]
    if bool(data) == bool(classes) or not all(name and corpus for name, _, corpus in pairs):
        raise wk.UsageError(
            "it is not clear where the labelled texts are", "Give either files, or --class NAME=CORPUS for each label."
        )
    sources = {name: tuple(corpus for other, _, corpus in pairs if other == name) for name, *_ in pairs}
    corpora = {name: reading.corpus(names, output=output, other_inputs=inputs) for name, names in sources.items()}
    return corpora or reading.corpus(data, output=output, other_inputs=inputs)


@app.command
@with_flags("Training")
def train(
    *data: Labelled,
    output: opt.Output,
    corpora: Classes = None,
    curve: Curve = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[Options],
) -> None:
    """Learn to label texts."""
    inputs = [*splitting.files, *input_files(Options, options)]
    labelled = _labelled(data, corpora, reading, opt.planned_model(wk.Classifier, output), *inputs)
    is_neural = options.get("algorithm") in NETWORKS
    check_curve(curve, is_neural)
    if is_neural:
        options["checkpoint"] = checkpoint_for(output, options.get("checkpoint"))
    if "dev" in options:
        options["dev"] = reading.held_out(options["dev"])
    options["tokenizer"] = splitting.units(lowercase=True)
    save_with_curve(wk.Classifier.train(labelled, **options), output, curve, general)


@app.command(name="eval")
@with_flags(None)
def evaluate(
    model: opt.ModelName,
    /,
    *data: Labelled,
    corpora: Classes = None,
    output: Report = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[EvaluationOptions],
) -> None:
    """Measure how well it does, and list its most confident mistakes."""
    labelled = _labelled(data, corpora, reading, opt.planned_plot(output), model)
    result = _load(model).evaluate(labelled, **options)
    if output:
        result.save(output)
    print_result(result, general)


@app.command
def explain(
    model: opt.ModelName,
    text: Annotated[str, Parameter(help="The text; or one for each field, if the model learned from several.")],
    /,
    *other_fields: Annotated[str, Parameter(show=False)],
    label: Annotated[str | None, Parameter(help="For a multi-label model, the one label to explain.")] = None,
    attention: Attention = None,
    showing: opt.Explaining = opt.EXPLAINING,
) -> None:
    """Show which words decided a text's labels."""
    classifier = _load(model)
    record = _record(classifier, (text, *other_fields)) if other_fields else text
    options = attention_for(classifier, attention) | showing.evidence_option()
    print_working(classifier.explain(record, label=label, **options), showing, model)


def _record(classifier: "Classifier", texts: tuple[str, ...]) -> dict[str, str]:
    fields = classifier.text_fields
    if len(texts) != len(fields):
        cure = f"Give one for each of its fields: {', '.join(fields)}." if fields else "Put the text in quotes."
        raise wk.UsageError(f"this model does not take {len(texts)} texts", cure)
    return dict(zip(fields, texts, strict=True))


@app.command
def export(model: opt.ModelName, /, *, output: opt.Output, general: opt.General = opt.GENERAL) -> None:
    """Write a bert classifier as a folder that transformers loads."""
    export_model(_load(model), model, output, None)


@app.command
@with_flags(None)
def predict(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[AnswerOptions],
) -> None:
    """Add a prediction and its probability to each record. A line of plain text is answered with those two."""
    corpus = reading.corpus(files)
    answer("predict", "classifier", model, _load, corpus, output, scheduler, general, threads=threads, **options)


@app.command(name="filter")
@with_flags("Filtering")
def sift(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    label: Annotated[str, Parameter(help="The label whose probability is the score.")],
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[FilterOptions],
) -> None:
    """Add a label's probability to each document, or keep those within bounds."""
    corpus = reading.corpus(files)
    answer("filter", "classifier", model, _load, corpus, output, scheduler, general, label=label, **options)


@app.command
@with_flags(None)
def review(
    *data: Labelled,
    output: Doubts = None,
    corpora: Classes = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[ReviewingOptions],
) -> None:
    """List the rows likeliest to be mislabelled, and equal texts with different labels."""
    found = wk.Classifier.review(_labelled(data, corpora, reading, None), output=output, **options)
    if general.json or not (output and general.quiet):
        print_result(found, general)
