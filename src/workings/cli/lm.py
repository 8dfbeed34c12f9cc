"""`workings lm`."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Group, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import (
    export_model,
    json_line,
    print_result,
    print_stream,
    print_working,
)
from workings.cli.networks import LANGUAGE_NETWORK, Attention, LanguageNetwork, attention_for

app = App(name="lm")

_ALGORITHMS = "kneser-ney, witten-bell, absolute-discounting, katz, interpolation, add-k, mle, stupid-backoff"
Exact = Annotated[bool, Parameter(help="Work in exact fractions.")]
Prefix = Annotated[str, Parameter(help="The start of a line.")]


@Parameter(name="*", group=Group("Smoothing", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Smoothing:
    k: Annotated[str | None, Parameter(name="--k", alias="-k", help="What add-k adds: 1 by default.")] = None
    discount: Annotated[str | None, Parameter(help="One fixed discount, in place of estimated ones.")] = None
    redistribute: Annotated[
        str | None, Parameter(help="For absolute discounting: interpolate, back-off, evenly or evenly-to-unseen.")
    ] = None
    factor: Annotated[str | None, Parameter(help="Stupid back-off's: 0.4 by default.")] = None
    weights: Annotated[str | None, Parameter(help="Interpolation's, the unigrams' first: 0.2,0.3,0.5.")] = None
    dev: Annotated[
        str | None, Parameter(help="Held-out text, for interpolation's weights or a network's early stop.")
    ] = None

    def options(self, reading: opt.Streaming = opt.STREAMING) -> dict[str, Any]:
        parsed = {"weights": self.weights and opt.items(self.weights), "dev": self.dev and reading.corpus((self.dev,))}
        return {name: value for name, value in (asdict(self) | parsed).items() if value is not None}


@Parameter(name="*", group=Group("Decoding", sort_key=5))
@dataclass(frozen=True, kw_only=True)
class Decoding:
    strategy: Annotated[Literal["sample", "greedy", "beam"] | None, Parameter(help="sample by default.")] = None
    max_tokens: Annotated[int, Parameter(help="Stop after this many, if the line has not ended.")] = 100
    temperature: Annotated[str, Parameter(help="Below 1 favours the likely tokens.")] = "1"
    top_k: Annotated[int | None, Parameter(help="Draw from this many of the likeliest.")] = None
    top_p: Annotated[str | None, Parameter(help="Draw from the fewest that have this much probability.")] = None
    exceed_top_p: Annotated[bool, Parameter(help="They must have more than that.")] = False
    beam: Annotated[int | None, Parameter(help="Search with a beam of this width.")] = None
    allow_unknown: Annotated[bool, Parameter(help="Let <unk> be generated.")] = False


SMOOTHING, DECODING = Smoothing(), Decoding()


def _load(model: str, splitting: opt.Splitting, *, needs_counts: bool = False) -> Any:
    """The splitting options are for an n-gram model that has no tokeniser of its own."""
    from workings.core.registry import load_as

    if splitting != opt.SPLITTING:
        return load_as(wk.NgramModel, model).with_tokenizer(splitting.units(default="whitespace"))
    return load_as(wk.NgramModel if needs_counts else wk.LanguageModel, model)


@app.command
def train(
    *data: opt.Data,
    output: opt.Output,
    algorithm: Annotated[
        str | None, Parameter(help=f"{_ALGORITHMS}; transformer, masked. The first is the default.")
    ] = None,
    order: opt.Order = None,
    vocab_size: opt.VocabSize = None,
    min_count: opt.MinCount = None,
    vocabulary: Annotated[str | None, Parameter(help="A file of words; all others become <unk>.")] = None,
    closed: Annotated[bool, Parameter(help="Keep no probability for unknown words, as textbooks do.")] = False,
    prune: Annotated[str | None, Parameter(help="Drop n-grams seen at most this often, by order: 0,0,1.")] = None,
    table: Annotated[
        Literal["counts", "probabilities"] | None, Parameter(help="DATA is a table of n-grams with these.")
    ] = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    scheduler: opt.Scheduler = None,
    smoothing: Smoothing = SMOOTHING,
    network: LanguageNetwork = LANGUAGE_NETWORK,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Count a corpus's n-grams and smooth them, or train a network."""
    from workings.lm.language_model import NETWORKS

    planned = opt.planned_model(wk.LanguageModel if algorithm in NETWORKS else wk.NgramModel, output)
    inputs = [*splitting.files, *filter(None, (vocabulary, smoothing.dev))]
    corpus = reading.corpus(data, output=planned, other_inputs=inputs)
    options = smoothing.options(replace(reading, limit=None))
    counting: dict[str, Any] = {
        "order": order,
        "vocab_size": vocab_size,
        "min_count": min_count,
        "vocabulary": vocabulary,
    }
    counting["prune"] = None if prune is None else opt.whole_numbers(prune, "--prune")
    neural = network.options(output, algorithm in NETWORKS)
    if scheduler and (table or algorithm in NETWORKS):
        raise wk.UsageError("a cluster only counts the n-grams of a text", "Leave --scheduler out.")
    if algorithm in NETWORKS:
        units = None if splitting == opt.SPLITTING else splitting.units()
        options |= {name: value for name, value in (counting | {"closed": closed, "table": table}).items() if value}
        model = wk.LanguageModel.train(
            corpus, algorithm=algorithm, tokenizer=units, seed=seed, threads=threads, **options, **neural
        )
    elif table is None:
        options |= counting | {"closed": closed, "seed": seed, "threads": threads, "scheduler": scheduler}
        model = wk.NgramModel.train(corpus, algorithm=algorithm or "kneser-ney", tokenizer=splitting.units(), **options)
    elif len(data) > 1 or any(counting.values()) or smoothing.dev or (table != "counts" and (algorithm or options)):
        raise wk.UsageError(
            "a table settles the order and the vocabulary by itself", "Give one file, and fewer options."
        )
    else:
        options |= {"tokenizer": splitting.units(default="whitespace"), "encoding": reading.encoding}
        if table == "counts":
            model = wk.NgramModel.from_counts(data[0], algorithm=algorithm or "mle", **options)
        else:
            model = wk.NgramModel.from_probabilities(data[0], **options)
    network.save(model, output, general)


@app.command(name="eval")
def evaluate(
    model: opt.ModelName,
    /,
    *data: opt.Data,
    algorithm: Annotated[
        list[str] | None, Parameter(help="Compare these estimators, such as katz,mle; or all.")
    ] = None,
    order: Annotated[list[str] | None, Parameter(help="Compare these orders, such as 2,3; or all.")] = None,
    output: Annotated[Path | None, Parameter(alias="-o", help="Plot the comparison as .svg, .png or .html.")] = None,
    threads: opt.Threads = None,
    smoothing: Smoothing = SMOOTHING,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Measure its perplexity on a text, or compare estimators and orders without counting again."""
    corpus, options = (
        reading.corpus(data, output=opt.planned_plot(output), other_inputs=[model, *splitting.files]),
        smoothing.options(replace(reading, limit=None)),
    )
    if not (algorithm or order or output or options):
        return print_result(_load(model, splitting).evaluate(corpus, threads=threads), general)
    lm = _load(model, splitting, needs_counts=True)
    algorithms = opt.items(",".join(algorithm or [lm.card.settings["algorithm"]]))
    orders = [] if order == ["all"] else opt.whole_numbers(",".join(order or [str(lm.order)]), "--order")
    if output or len(algorithms) * len(orders) != 1 or algorithms == ["all"]:
        compared = lm.compare(corpus, [] if algorithms == ["all"] else algorithms, orders, threads=threads, **options)
        if output:
            compared.save(output)
        return print_result(compared.to_records() if general.json else compared, general, key="results")
    return print_result(lm.reestimate(algorithms[0], orders[0], **options).evaluate(corpus, threads=threads), general)


@app.command
def explain(
    model: opt.ModelName,
    text: str,
    /,
    *,
    exact: Exact = False,
    attention: Attention = None,
    splitting: opt.Splitting = opt.SPLITTING,
    showing: opt.Showing = opt.SHOWING,
) -> None:
    """Show the formula behind each token's probability, with its numbers."""
    lm = _load(model, splitting)
    print_working(lm.explain(text, exact=exact, **attention_for(lm, attention)), showing, model, *splitting.files)


@app.command
def export(
    model: opt.ModelName,
    /,
    *,
    output: opt.Output,
    format: opt.Format = None,
    algorithm: Annotated[str | None, Parameter(help="Estimate again with this one first.")] = None,
    order: Annotated[int | None, Parameter(help="Or at this lower order.")] = None,
    threads: opt.Threads = None,
    smoothing: Smoothing = SMOOTHING,
    splitting: opt.Splitting = opt.SPLITTING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Write n-grams as ARPA (.arpa), a network as a folder for transformers, or either as our own file (.wk)."""
    changes = bool(algorithm or order is not None or smoothing.options())
    lm = _load(model, splitting, needs_counts=changes)
    lm = lm.reestimate(algorithm, order, **smoothing.options()) if changes else lm
    export_model(lm, model, output, format, threads=threads)


@app.command
def score(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    threads: opt.Threads = None,
    scheduler: opt.Scheduler = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Print each document's log10 probability, perplexity, tokens and unknown tokens."""
    load, changes = partial(_load, splitting=splitting), splitting != opt.SPLITTING
    answer(
        "score",
        "lm",
        model,
        load,
        reading.corpus(files),
        output,
        scheduler,
        general,
        is_changed=changes,
        other_inputs=splitting.files,
        threads=threads,
    )


@app.command(name="next")
def following(
    model: opt.ModelName,
    prefix: Prefix = "",
    /,
    *,
    top: Annotated[int, Parameter(help="How many to list; 0 lists all.")] = 10,
    exact: Exact = False,
    splitting: opt.Splitting = opt.SPLITTING,
    general: opt.General = opt.GENERAL,
) -> None:
    """List the likeliest next tokens."""
    print_result(_load(model, splitting).next(prefix, top, exact=exact), general, key="next")


@app.command
def generate(
    model: opt.ModelName,
    prefix: Prefix = "",
    /,
    *,
    samples: Annotated[int, Parameter(help="How many lines to make.")] = 1,
    all: Annotated[bool, Parameter(help="List every line that can come out, with its chance.")] = False,
    explain: Annotated[bool, Parameter(help="Show what each step kept and cut.")] = False,
    exact: Exact = False,
    seed: opt.Seed = 0,
    decoding: Decoding = DECODING,
    splitting: opt.Splitting = opt.SPLITTING,
    showing: opt.Showing = opt.SHOWING,
) -> None:
    """Make up the rest of a line."""
    lm, options = _load(model, splitting), asdict(decoding)
    if all:
        print_result(lm.sequences(prefix, exact=exact, **options), showing, key="sequences")
    elif explain or showing.output or showing.format:
        print_working(
            lm.explain_generation(prefix, seed=seed, exact=exact, **options), showing, model, *splitting.files
        )
    else:
        texts = lm.generate(prefix, samples=samples, seed=seed, **options)
        print_stream(json_line({"text": text}) if showing.json else f"{text}\n" for text in texts)


@app.command
def fill(model: opt.ModelName, text: str, /, *, top: opt.Top = 5, general: opt.General = opt.GENERAL) -> None:
    """List a masked model's likeliest tokens for each [MASK]."""
    from workings.core.registry import load_as
    from workings.neural.masked import MaskedModel

    print_result(load_as(MaskedModel, model).fill(text, top), general, key="fillings")


@app.command(name="filter")
def sift(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    by: Annotated[
        Literal["bits-per-byte", "perplexity"], Parameter(help="By perplexity, foreign text can look fluent.")
    ] = "bits-per-byte",
    against: Annotated[str | None, Parameter(help="Measure the cross-entropy less this model's.")] = None,
    threads: opt.Threads = None,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    filtering: opt.Filtering = opt.FILTERING,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Add its bits per byte and its perplexity to each document, or keep those within bounds."""
    load, changes = partial(_load, splitting=splitting), splitting != opt.SPLITTING
    options = asdict(filtering) | {"against": load(against) if against and changes else against}
    options |= {"by": by, "threads": threads}
    inputs = [*splitting.files, *filter(None, [against])]
    answer(
        "filter",
        "lm",
        model,
        load,
        reading.corpus(files),
        output,
        scheduler,
        general,
        is_changed=changes,
        other_inputs=inputs,
        **options,
    )
