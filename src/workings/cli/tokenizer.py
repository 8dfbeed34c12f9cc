"""`workings tokenizer`."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import export_model, json_line, print_result, print_stream, print_working, save_trained

if TYPE_CHECKING:
    from workings.tokenizer.model import Tokenizer

app = App(name="tokenizer", help="Subword tokenisers.")

AllowSpecial = Annotated[bool, Parameter(help="Read a special token's spelling as that token, and not as text.")]


def _load(model: str) -> "Tokenizer":
    from workings.core.registry import load_as

    return load_as(wk.Tokenizer, model)


@app.command
def train(
    *data: opt.Data,
    output: opt.Output,
    algorithm: Annotated[str, Parameter(help="bpe")] = "bpe",
    vocab_size: opt.VocabSize = None,
    min_count: opt.MinCount = None,
    pretokenizer: Annotated[str, Parameter(help="marks, which keeps marks with their letters, or gpt2.")] = "marks",
    special_token: Annotated[
        list[str] | None, Parameter(alias="--special", help="A special token; repeat for more.")
    ] = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Learn a tokeniser from a corpus."""
    model = wk.Tokenizer.train(
        reading.corpus(data, output=output),
        algorithm=algorithm,
        vocab_size=vocab_size,
        min_count=min_count,
        pretokenizer=pretokenizer,
        special_tokens=special_token or (),
        seed=seed,
        threads=threads,
    )
    save_trained(model, output, general)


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
def explain(
    model: opt.ModelName, text: str, /, *, allow_special: AllowSpecial = False, showing: opt.Showing = opt.SHOWING
) -> None:
    """Show how each token of a text comes about."""
    print_working(_load(model).explain(text, allow_special=allow_special), showing, model)


@app.command
def export(
    model: opt.ModelName, /, *, output: opt.Output, format: opt.Format = None, general: opt.General = opt.GENERAL
) -> None:
    """Write it for other tools."""
    export_model(_load(model), model, output, format)


@app.command
def encode(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    allow_special: AllowSpecial = False,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Print a line of ids for each document."""
    from workings.tokenizer.id_lines import format_id_lines

    batches = _load(model).encode_corpus(reading.corpus(files), allow_special=allow_special, threads=threads)
    if general.json:
        print_stream("".join(json.dumps({"ids": ids}) + "\n" for ids in batch.to_lists()) for batch in batches)
    else:
        print_stream(map(format_id_lines, batches))


@app.command
def decode(model: opt.ModelName, /, *files: opt.Files, general: opt.General = opt.GENERAL) -> None:
    """Print the text of each line of ids."""
    tokenizer = _load(model)

    def answers() -> Iterator[str]:
        from workings.tokenizer.id_lines import read_id_lines

        for rows in read_id_lines(files or ["-"], tokenizer.vocab_size):
            texts = map(tokenizer.decode, rows)
            yield "".join(json_line({"text": text}) if general.json else f"{text}\n" for text in texts)

    print_stream(answers())
