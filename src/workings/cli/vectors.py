"""`workings vectors`."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import export_model, print_result, print_working, save_trained

if TYPE_CHECKING:
    from workings.vectors.model import Vectors

app = App(name="vectors", help="Word vectors.")


def _load(model: str) -> "Vectors":
    from workings.core.registry import load_as

    return load_as(wk.Vectors, model)


@app.command
def train(
    *data: opt.Data,
    output: opt.Output,
    algorithm: Annotated[str, Parameter(help="skip-gram")] = "skip-gram",
    dim: opt.Dim = 100,
    window: Annotated[int, Parameter(help="The farthest that a context can be from its word.")] = 5,
    negatives: Annotated[int, Parameter(help="Noise words for each true pair.")] = 5,
    subsample: Annotated[float | None, Parameter(help="Thin out words more frequent than this; 0 keeps all.")] = None,
    min_count: opt.MinCount = None,
    vocab_size: opt.VocabSize = None,
    epochs: opt.Epochs = None,
    rate: Annotated[float, Parameter(help="The learning rate at the start. It falls to zero.")] = 0.035,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Learn a vector for each word of a corpus."""
    model = wk.Vectors.train(
        reading.corpus(data, output=output, other_inputs=splitting.files),
        algorithm=algorithm,
        dim=dim,
        window=window,
        negatives=negatives,
        subsample=subsample,
        min_count=min_count,
        vocab_size=vocab_size,
        epochs=epochs,
        rate=rate,
        tokenizer=splitting.units(lowercase=True),
        seed=seed,
        threads=threads,
    )
    save_trained(model, output, general)


@app.command(name="eval")
def evaluate(
    model: opt.ModelName,
    gold: Annotated[str, Parameter(help="A file of analogies, or of pairs of words with ratings.")],
    /,
    *,
    candidates: Annotated[int, Parameter(help="Analogies use only this many of the most frequent words.")] = 30_000,
    encoding: str = "utf-8",
    general: opt.General = opt.GENERAL,
) -> None:
    """Judge them on analogies or on ratings of similarity."""
    print_result(_load(model).evaluate(gold, candidates=candidates, encoding=encoding), general)


@app.command
def explain(
    model: opt.ModelName, word: str, other: str | None = None, /, *, showing: opt.Showing = opt.SHOWING
) -> None:
    """Show why two words are alike, or a word and its nearest neighbour."""
    print_working(_load(model).explain(word, other), showing, model)


@app.command
def export(
    model: opt.ModelName, /, *, output: opt.Output, format: opt.Format = None, general: opt.General = opt.GENERAL
) -> None:
    """Write them in word2vec's text format (.txt, .vec) or its binary one (.bin)."""
    export_model(_load(model), model, output, format)


@app.command
def neighbors(model: opt.ModelName, word: str, /, *, top: opt.Top = 10, general: opt.General = opt.GENERAL) -> None:
    """List the words nearest to a word."""
    print_result(_load(model).neighbors(word, top), general, key="neighbors")


@app.command
def analogy(
    model: opt.ModelName, a: str, b: str, c: str, /, *, top: opt.Top = 10, general: opt.General = opt.GENERAL
) -> None:
    """A is to B as C is to what?"""
    print_result(_load(model).analogy(a, b, c, top), general, key="neighbors")
