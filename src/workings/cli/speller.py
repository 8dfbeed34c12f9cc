"""`workings speller`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import print_result, print_working, save_trained

if TYPE_CHECKING:
    from workings.speller.model import Speller

app = App(name="speller")

Threshold = Annotated[float, Parameter(help="Change a word if the chance that it is wrong is over this.")]


def _load(model: str) -> "Speller":
    from workings.core.registry import load_as

    return load_as(wk.Speller, model)


@app.command
def train(
    *data: opt.Data,
    output: opt.Output,
    errors: Annotated[list[str] | None, Parameter(help="A file of pairs: wrong, right. Repeat it for more.")] = None,
    keyboard: Annotated[str, Parameter(help="qwerty, qwertz or azerty.")] = "qwerty",
    min_count: opt.MinCount = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Learn words and their contexts from clean text, and slips from pairs."""
    from workings.speller.pairs import read_errors

    corpus = reading.corpus(data, output=opt.planned_model(wk.Speller, output), other_inputs=errors or ())
    pairs = [pair for name in errors or () for pair in read_errors(name, reading.encoding)] or None
    save_trained(
        wk.Speller.train(corpus, errors=pairs, keyboard=keyboard, min_count=min_count, seed=seed, threads=threads),
        output,
        general,
    )


@app.command(name="eval")
def evaluate(
    model: opt.ModelName,
    pairs: Annotated[str, Parameter(help="A file of pairs: wrong, right.")],
    /,
    *,
    threshold: Threshold = 0.5,
    encoding: str = "utf-8",
    threads: opt.Threads = None,
    general: opt.General = opt.GENERAL,
) -> None:
    """Correct each wrong word alone, and count how many come out right."""
    print_result(_load(model).evaluate(pairs, threshold=threshold, encoding=encoding, threads=threads), general)


@app.command
def explain(
    model: opt.ModelName, text: str, /, *, threshold: Threshold = 0.5, showing: opt.Showing = opt.SHOWING
) -> None:
    """Rank the candidates for each doubtful word."""
    print_working(_load(model).explain(text, threshold=threshold), showing, model)


@app.command
def correct(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    threshold: Threshold = 0.5,
    threads: opt.Threads = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Correct plain text, or add the field `corrected` to records."""
    options: dict[str, Any] = {"threshold": threshold, "threads": threads}
    answer("correct", "speller", model, _load, reading.corpus(files), output, scheduler, general, **options)


@app.command
def distance(
    source: str,
    target: str,
    /,
    *,
    insert: str = "1",
    delete: str = "1",
    substitute: str = "1",
    cost: Annotated[
        list[str] | None, Parameter(help="An exception: d:s=0.5 changes, :e=2 inserts, e:=2 deletes.")
    ] = None,
    keyboard: Annotated[str | None, Parameter(help="Neighbours on qwerty, qwertz or azerty cost half.")] = None,
    transpositions: Annotated[Literal["none", "restricted", "full"], Parameter(help="full is Damerau's.")] = "none",
    transpose: Annotated[str, Parameter(help="The cost of one.")] = "1",
    model: Annotated[str | None, Parameter(help="Use this speller's learned costs.")] = None,
    showing: opt.Showing = opt.SHOWING,
) -> None:
    """The edit distance, with its matrix and an alignment."""
    costs: dict[Any, str] = {
        tuple(pair.split(":", 1)): value for pair, _, value in (entry.rpartition("=") for entry in cost or ())
    }
    prices = {"insert": insert, "delete": delete, "substitute": substitute, "transpose": transpose}
    if model is None:
        found = wk.edit_distance(
            source, target, costs=costs, keyboard=keyboard, transpositions=transpositions, **prices
        )
    elif costs or keyboard or set(prices.values()) != {"1"}:
        raise wk.UsageError("a speller brings all of its own costs", "Leave the other costs out.")
    else:
        found = _load(model).distance(source, target)
    if showing.json and not showing.output:
        print_result(found.to_dict(), showing)
    else:
        print_working(found.working(), showing, *filter(None, [model]))
