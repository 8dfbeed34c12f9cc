"""`workings lm`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import export_model, json_line, print_result, print_stream, print_working, save_trained

if TYPE_CHECKING:
    from workings.lm.model import NgramModel
    from workings.lm.scores import Score

app = App(name="lm", help="N-gram language models.")


def _load(model: str) -> "NgramModel":
    from workings.core.registry import load_as

    return load_as(wk.NgramModel, model)


@app.command
def train(
    *data: opt.Data,
    output: opt.Output,
    algorithm: Annotated[str, Parameter(help="kneser-ney")] = "kneser-ney",
    order: opt.Order = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Count a corpus's n-grams and smooth them."""
    corpus = reading.corpus(data, output=output, other_inputs=splitting.files)
    model = wk.NgramModel.train(
        corpus, algorithm=algorithm, order=order, tokenizer=splitting.units(), seed=seed, threads=threads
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
    """Measure its perplexity on a text."""
    print_result(_load(model).evaluate(reading.corpus(data), threads=threads), general)


@app.command
def explain(model: opt.ModelName, text: str, /, *, showing: opt.Showing = opt.SHOWING) -> None:
    """Show the counts, discounts and weights behind each token's probability."""
    print_working(_load(model).explain(text), showing, model)


@app.command
def export(
    model: opt.ModelName,
    /,
    *,
    output: opt.Output,
    format: opt.Format = None,
    threads: opt.Threads = None,
    general: opt.General = opt.GENERAL,
) -> None:
    """Write it as an ARPA file."""
    export_model(_load(model), model, output, format, threads=threads)


@app.command
def score(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Print each document's log10 probability, perplexity, tokens and unknown tokens."""
    batches = _load(model).score_corpus(reading.corpus(files), threads=threads)
    print_stream("".join(map(json_line if general.json else _score_line, batch.each())) for batch in batches)


def _score_line(score: "Score") -> str:
    if not score.tokens:
        return "\n"
    return f"{score.log10_probability:.6f}\t{score.perplexity:.6g}\t{score.tokens}\t{score.unknown}\n"
