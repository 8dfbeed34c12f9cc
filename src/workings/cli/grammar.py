"""`workings grammar`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.annotating import Treebanks, check_training_files
from workings.cli.answering import answer
from workings.cli.console import (
    export_model,
    json_line,
    print_result,
    print_stream,
    print_working,
    save_trained,
)
from workings.cli.flags import input_files, with_flags
from workings.core.errors import FormatError
from workings.grammar.settings import EvaluationOptions, SamplingOptions, TrainingOptions
from workings.tagger.settings import SplittingOptions, TextOptions

if TYPE_CHECKING:
    from workings.grammar.model import Grammar

app = App(name="grammar")

Top = Annotated[int, Parameter(alias="-k", help="How many of the best trees.")]
Encoding = Annotated[str, Parameter(help="That of a file of rules, such as cp1252.")]


def _load(model: str, encoding: str) -> "Grammar":
    """Rules in UTF-8 are read as that, as `encoding` may be meant for the sentences alone."""
    from workings.core.modelfile import is_model_file
    from workings.core.registry import load_as

    try:
        return load_as(wk.Grammar, model)
    except FormatError:
        if encoding == "utf-8" or not Path(model).is_file() or is_model_file(Path(model)):
            raise
    return wk.Grammar.from_file(model, encoding)


@app.command
@with_flags("Training")
def train(
    *data: Treebanks, output: opt.Output, general: opt.General = opt.GENERAL, **options: Unpack[TrainingOptions]
) -> None:
    """Learn a grammar from Penn-style brackets."""
    check_training_files(data, options, opt.planned_model(wk.Grammar, output))
    save_trained(wk.Grammar.train(data, **options), output, general)


@app.command(name="eval")
@with_flags(None)
def evaluate(
    model: opt.ModelName, /, *gold: Treebanks, general: opt.General = opt.GENERAL, **options: Unpack[EvaluationOptions]
) -> None:
    """Score its labelled brackets, as EVALB does."""
    print_result(_load(model, options.get("encoding", "utf-8")).evaluate(gold, **options), general)


@app.command
@with_flags("Splitting text")
def explain(
    model: opt.ModelName,
    text: str,
    /,
    *,
    top: Top = 1,
    encoding: Encoding = "utf-8",
    showing: opt.Explaining = opt.EXPLAINING,
    **options: Unpack[TextOptions],
) -> None:
    """Show a sentence's tree, chart, probability and number of parses."""
    working = _load(model, encoding).explain(text, top=top, **options, **showing.evidence_option())
    print_working(working, showing, model, *input_files(TextOptions, options))


@app.command
def export(
    model: opt.ModelName,
    /,
    *,
    output: opt.Output,
    format: opt.Format = None,
    encoding: Encoding = "utf-8",
    general: opt.General = opt.GENERAL,
) -> None:
    """Write the rules in NLTK's notation (.cfg, .pcfg, .txt), or our own file (.wk)."""
    export_model(_load(model, encoding), model, output, format)


@app.command
@with_flags("Splitting text")
def predict(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    top: Top = 1,
    sums: Annotated[bool, Parameter(help="With --json: add the inside probability and the number of parses.")] = False,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[SplittingOptions],
) -> None:
    """Print a line of trees for each document. () stands for a sentence without a parse."""
    passed: dict[str, Any] = {"top": top, "sums": sums, "threads": threads, **options}
    load, corpus = partial(_load, encoding=reading.encoding), reading.corpus(files)
    is_changed = reading.encoding != "utf-8"
    answer("predict", "grammar", model, load, corpus, output, scheduler, general, is_changed=is_changed, **passed)


@app.command
@with_flags(None)
def sample(
    model: opt.ModelName,
    /,
    *,
    samples: Annotated[int, Parameter(help="How many.")] = 10,
    encoding: Encoding = "utf-8",
    general: opt.General = opt.GENERAL,
    **options: Unpack[SamplingOptions],
) -> None:
    """Draw sentences from the grammar."""
    texts = _load(model, encoding).sample(samples, **options)
    print_stream(json_line({"text": text}) if general.json else text + "\n" for text in texts)
