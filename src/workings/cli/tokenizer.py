"""`workings tokenizer`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import (
    export_model,
    json_line,
    print_result,
    print_stream,
    print_working,
    save_trained,
)
from workings.cli.flags import with_flags
from workings.core.files import check_standard_output
from workings.core.options import picked
from workings.tokenizer.settings import (
    ExtensionOptions,
    Options,
    ReplayOptions,
    SpecialTokenOptions,
    StreamingOptions,
    WorkingOptions,
)

if TYPE_CHECKING:
    from workings.tokenizer.model import Tokenizer

app = App(name="tokenizer")


def _load(model: str) -> "Tokenizer":
    from workings.core.registry import load_as

    return load_as(wk.Tokenizer, model)


@app.command
@with_flags("Training")
def train(
    *data: opt.Data,
    output: opt.Output,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[Options],
) -> None:
    """Learn a tokeniser from a corpus."""
    parallel = options.get("parallel")
    inputs = wk.Corpus(parallel).files if parallel else ()
    corpus = reading.corpus(data, output=opt.planned_model(wk.Tokenizer, output), other_inputs=inputs)
    save_trained(wk.Tokenizer.train(corpus, **options), output, general)


@app.command
@with_flags(None)
def extend(
    model: opt.ModelName,
    /,
    *data: opt.Data,
    output: opt.Output,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[ExtensionOptions],
) -> None:
    """Go on with BPE training on new text, keeping every old id."""
    corpus = reading.corpus(data, output=opt.planned_model(wk.Tokenizer, output), other_inputs=[model])
    save_trained(_load(model).extend(corpus, **options), output, general)


@app.command
def fairness(
    *models: Annotated[str, Parameter(help="Tokenisers to compare.", required=True)],
    parallel: Annotated[str, Parameter(help="A folder with the same sentences in a file for each language.")],
    reference: Annotated[str | None, Parameter(help="The language that premiums are over; en by default.")] = None,
    languages: Annotated[str | None, Parameter(help="Only these, such as en,th,yo.")] = None,
    showing: opt.Showing = opt.SHOWING,
) -> None:
    """Measure what the same text costs in each language."""
    result = wk.fairness(models, parallel, reference=reference, languages=languages.split(",") if languages else None)
    if showing.output:
        print_working(result.working(), replace(showing, json=False), *models, *wk.Corpus(parallel).files)
    if showing.json:
        print_result(result.to_dict(), showing)
    else:
        print_working(result.working(), opt.SHOWING if showing.output else showing)


@app.command(name="eval")
def evaluate(
    model: opt.ModelName,
    /,
    *data: opt.Data,
    threads: opt.Threads = None,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Measure how well it compresses a text."""
    print_result(_load(model).evaluate(reading.corpus(data), threads=threads), general)


@app.command
@with_flags(None)
def explain(
    model: opt.ModelName,
    text: str | None = None,
    /,
    *,
    replay: Annotated[str | None, Parameter(help="In place of a text, show training on this corpus.")] = None,
    reading: opt.Streaming = opt.STREAMING,
    showing: opt.Explaining = opt.EXPLAINING,
    **options: Unpack[WorkingOptions],
) -> None:
    """Show how each token of a text comes about, or how training chose its merges."""
    tokenizer, corpus = _load(model), reading.corpus((replay,)) if replay else None
    evidence = showing.evidence
    working = (
        tokenizer.explain(text, evidence=evidence, **picked(SpecialTokenOptions, options)) if text is not None else None
    )
    if corpus:
        training = tokenizer.replay(corpus, evidence=evidence, **picked(ReplayOptions, options))
        working = replace(working, steps=[*working.steps, *training.steps]) if working else training
    if working is None:
        raise wk.UsageError("there is nothing to explain", "Give a text, or --replay CORPUS.")
    print_working(working, showing, model, *(corpus.files if corpus else ()))


@app.command
def export(
    model: opt.ModelName, /, *, output: opt.Output, format: opt.Format = None, general: opt.General = opt.GENERAL
) -> None:
    """Write a tokenizer.json, a .tiktoken, a SentencePiece .model, or a folder for transformers."""
    export_model(_load(model), model, output, format)


@app.command
@with_flags(None)
def encode(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: Annotated[
        str | None, Parameter(alias="-o", help="ids.npy, with ids.offsets.npy beside it; or FOLDER/, for each input's.")
    ] = None,
    scheduler: opt.Scheduler = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[StreamingOptions],
) -> None:
    """Print a line of ids for each document."""
    answer("encode", "tokenizer", model, _load, reading.corpus(files), output, scheduler, general, **options)


@app.command
def decode(model: opt.ModelName, /, *files: opt.Files, general: opt.General = opt.GENERAL) -> None:
    """Print the text of each line of ids."""
    check_standard_output(files)
    tokenizer = _load(model)

    def answers() -> Iterator[str]:
        from workings.tokenizer.formats.id_lines import read_id_lines

        for rows in read_id_lines(files or ["-"], tokenizer.vocab_size):
            texts = map(tokenizer.decode, rows)
            yield "".join(json_line({"text": text}) if general.json else f"{text}\n" for text in texts)

    print_stream(answers())
