"""`workings classifier`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.classifier.settings import LABEL_FIELD, NETWORKS, FilterOptions, Options
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import (
    export_model,
    print_result,
    print_working,
)
from workings.cli.flags import flag_of, input_files, with_flags
from workings.cli.networks import Attention, Curve, attention_for, check_curve, checkpoint_for, save_with_curve

if TYPE_CHECKING:
    from workings.classifier.model import Classifier

app = App(name="classifier")

Labelled = Annotated[str, Parameter(help="Tables, JSON Lines, __label__ lines, or a folder with one for each class.")]
LabelField = Annotated[str | None, flag_of(LABEL_FIELD)]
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
def evaluate(
    model: opt.ModelName,
    /,
    *data: Labelled,
    label_field: LabelField = None,
    corpora: Classes = None,
    folds: Annotated[int | None, Parameter(help="Cross-validate the model's settings on the data.")] = None,
    output: Annotated[Path | None, Parameter(alias="-o", help="The confusion plot: .svg, .png or .html.")] = None,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Measure its accuracy, and list its most confident mistakes."""
    labelled = _labelled(data, corpora, reading, opt.planned_plot(output), model)
    result = _load(model).evaluate(labelled, label_field=label_field, folds=folds, threads=threads)
    if output:
        result.save(output)
    print_result(result, general)


@app.command
def explain(
    model: opt.ModelName, text: str, /, *, attention: Attention = None, showing: opt.Showing = opt.SHOWING
) -> None:
    """Show which words decided a text's label."""
    classifier = _load(model)
    print_working(classifier.explain(text, **attention_for(classifier, attention)), showing, model)


@app.command
def export(model: opt.ModelName, /, *, output: opt.Output, general: opt.General = opt.GENERAL) -> None:
    """Write a bert classifier as a folder that transformers loads."""
    export_model(_load(model), model, output, None)


@app.command
def predict(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Add a prediction and its probability to each record. A line of plain text is answered with those two."""
    answer("predict", "classifier", model, _load, reading.corpus(files), output, scheduler, general, threads=threads)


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
