"""`workings lm`."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.algorithms.settings import DecodingOptions
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import (
    draw,
    export_model,
    json_line,
    print_result,
    print_stream,
    print_trained,
    print_working,
)
from workings.cli.flags import input_files, with_flags
from workings.cli.networks import Attention, Curve, attention_for, check_curve, checkpoint_for, save_with_curve
from workings.core.files import check_output
from workings.core.options import items, options_of, whole_numbers
from workings.lm.settings import NETWORKS, EstimationOptions, FilterOptions, MixingOptions, Options, SmoothingOptions
from workings.lm.shrinking.settings import PruningOptions, target_of

app = App(name="lm")

Exact = Annotated[bool, Parameter(help="Work in exact fractions.")]
Bos = Annotated[bool, Parameter(negative="--no-bos", help="Put <s> before each line.")]
Eos = Annotated[bool, Parameter(negative="--no-eos", help="Predict </s> after each line.")]
Prefix = Annotated[str, Parameter(help="The start of a line.")]


def _load(model: str, splitting: opt.Splitting, *, needs_ngrams: bool = False) -> Any:
    """The splitting options are for an n-gram model from an ARPA file, a KenLM binary or a table."""
    from workings.core.registry import load_as

    lm: Any = load_as(wk.NgramModel if needs_ngrams else wk.LanguageModel, model)
    if splitting == opt.SPLITTING:
        return lm
    lm = _not_a_network(lm, model)
    return lm.with_tokenizer(splitting.units() if splitting.tokenizer else _adjusted(lm.units, splitting))


def _not_a_network(lm: "wk.LanguageModel", name: str) -> Any:
    """A KenLM binary stays as it is, and is not listed."""
    from workings.core.registry import load_as

    return lm if isinstance(lm, wk.KenlmModel) else load_as(wk.NgramModel, lm, name)


def _adjusted(units: "wk.Words | wk.Tokenizer", splitting: opt.Splitting) -> "wk.Words":
    """An option such as --lowercase changes that setting alone of the splitter that the model has."""
    if not isinstance(units, wk.Words):
        raise wk.UsageError("this model's tokeniser splits text in its own way", "Leave the splitting options out.")
    return replace(units, **{name: value for name, value in asdict(splitting).items() if value is not None})


@app.command
@with_flags("Training")
def train(
    *data: opt.Data,
    output: opt.Output,
    table: Annotated[
        Literal["counts", "probabilities"] | None, Parameter(help="DATA is a table of n-grams with these.")
    ] = None,
    curve: Curve = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[Options],
) -> None:
    """Count a corpus's n-grams and smooth them, or train a network."""
    is_neural = options.get("algorithm") in NETWORKS
    planned = opt.planned_model(wk.LanguageModel if is_neural else wk.NgramModel, output)
    corpus = reading.corpus(data, output=planned, other_inputs=[*splitting.files, *input_files(Options, options)])
    check_curve(curve, is_neural)
    if "scheduler" in options and (table or is_neural):
        raise wk.UsageError("a cluster only counts the n-grams of a text", "Leave --scheduler out.")
    if table:
        model = _from_table(table, data, splitting, corpus.encoding, options)
        return save_with_curve(model, output, curve, general)
    if is_neural:
        options["checkpoint"] = checkpoint_for(output, options.get("checkpoint"))
    if "dev" in options:
        options["dev"] = reading.held_out(options["dev"])
    if splitting != opt.SPLITTING:
        options["tokenizer"] = splitting.units()
    return save_with_curve(wk.LanguageModel.train(corpus, **options), output, curve, general)


def _from_table(
    table: str, files: tuple[str, ...], splitting: opt.Splitting, encoding: str, options: Options
) -> "wk.NgramModel":
    harmless = {"closed", "seed", "threads"}
    taken = {"algorithm", *options_of(SmoothingOptions)} if table == "counts" else set()
    if len(files) > 1 or options.keys() - harmless - taken:
        raise wk.UsageError(
            "a table settles the order and the vocabulary by itself", "Give one file, and fewer options."
        )
    tokenizer = splitting.units(default="whitespace")
    if table == "probabilities":
        return wk.NgramModel.from_probabilities(files[0], tokenizer=tokenizer, encoding=encoding)
    given: dict[str, Any] = {name: value for name, value in options.items() if name in taken}
    return wk.NgramModel.from_counts(files[0], tokenizer=tokenizer, encoding=encoding, **given)


@app.command(name="eval")
@with_flags("Smoothing")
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
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[EstimationOptions],
) -> None:
    """Measure its perplexity on a text, or compare estimators and orders without counting again."""
    corpus = reading.corpus(data, output=opt.planned_plot(output), other_inputs=[model, *splitting.files])
    if "dev" in options:
        options["dev"] = reading.held_out(options["dev"])
    if not (algorithm or order or output or options):
        return print_result(_load(model, splitting).evaluate(corpus, threads=threads), general)
    lm = _load(model, splitting, needs_ngrams=True)
    algorithms = items(",".join(algorithm or [lm.card.settings["algorithm"]]))
    orders = [] if order == ["all"] else whole_numbers(",".join(order or [str(lm.order)]), "--order")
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
    bos: Bos = True,
    eos: Eos = True,
    attention: Attention = None,
    splitting: opt.Splitting = opt.SPLITTING,
    showing: opt.Explaining = opt.EXPLAINING,
) -> None:
    """Show the formula behind each token's probability, with its numbers."""
    markers = {} if bos and eos else {"bos": bos, "eos": eos}
    lm = _load(model, splitting)
    if markers:
        lm = _not_a_network(lm, model)
    working = lm.explain(text, exact=exact, **markers, **attention_for(lm, attention), **showing.evidence_option())
    print_working(working, showing, model, *splitting.files)


@app.command
@with_flags("Smoothing")
def export(
    model: opt.ModelName,
    /,
    *,
    output: opt.Output,
    format: opt.Format = None,
    algorithm: Annotated[str | None, Parameter(help="Estimate again with this one first.")] = None,
    order: Annotated[int | None, Parameter(help="Or at this lower order.")] = None,
    threads: opt.Threads = None,
    splitting: opt.Splitting = opt.SPLITTING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[EstimationOptions],
) -> None:
    """Write n-grams as ARPA (.arpa), a network as a folder for transformers, or either as our own file (.wk)."""
    changes = bool(algorithm or order is not None or options)
    lm = _load(model, splitting, needs_ngrams=changes)
    lm = lm.reestimate(algorithm, order, **options) if changes else lm
    export_model(lm, model, output, format, threads=threads)


@app.command
@with_flags(None)
def mix(
    *models: Annotated[str, Parameter(help="Two or more: our n-gram models, ARPA or KenLM tries.", required=True)],
    output: opt.Output,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[MixingOptions],
) -> None:
    """Make one model of several, with weights that are given or are fitted to a text."""
    from workings.lm.mixing.report import report

    inputs = [*models, *splitting.files]
    if "dev" in options:
        options["dev"] = dev = reading.corpus((str(options["dev"]),))
        inputs += dev.files
    check_output(output, inputs, wk.NgramModel._saved_kind(output))
    if splitting.tokenizer:
        options["tokenizer"] = splitting.units()
    elif splitting != opt.SPLITTING:
        cure = "Add --tokenizer words or --tokenizer whitespace."
        raise wk.UsageError("the models may differ in their splitter, so these options need one", cure)
    mixture = wk.NgramModel.mix(models, **options)
    mixture.save(output)
    if general.json:
        print_trained(mixture, output, general)
    elif not general.quiet:
        draw(report(mixture.info(), str(output)))


@app.command
def score(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    bos: Bos = True,
    eos: Eos = True,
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
        bos=bos,
        eos=eos,
        threads=threads,
    )


@app.command
def split(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Print each line's tokens as the ARPA export spells them, for KenLM and other tools."""
    from workings.documents.chunk import as_text
    from workings.lm.streaming import split_lines

    for lines in split_lines(_load(model, splitting, needs_ngrams=True), reading.corpus(files)):
        if general.json:
            print_stream(json_line({"tokens": list(map(as_text, line.split()))}) for line in lines)
        else:
            print_stream([b"".join(line + b"\n" for line in lines)])


@app.command
@with_flags(None)
def prune(
    model: opt.ModelName,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o", help="The file to write: .wk, .arpa or .arpa.gz.")] = None,
    explain: Annotated[str | None, Parameter(help="Only show why this n-gram would go or stay.")] = None,
    splitting: opt.Splitting = opt.SPLITTING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[PruningOptions],
) -> None:
    """Make an n-gram model smaller, by dropping the n-grams that change it least."""
    from workings.core.output_kinds import ARPA
    from workings.lm.shrinking.file_size import is_arpa
    from workings.lm.shrinking.report import report

    target_of(options)
    if output:
        options["saved_as"] = output
    if explain is not None:
        working = _load(model, splitting, needs_ngrams=True).explain_pruning(explain, **options)
        return print_result(working.to_dict() if general.json else working, general)
    if not output:
        raise wk.UsageError("the pruned model needs a file", "Give -o small.wk or -o small.arpa.")
    check_output(output, [model, *splitting.files], ARPA if is_arpa(output) else wk.NgramModel._saved_kind(output))
    lm = _load(model, splitting, needs_ngrams=True)
    pruned = lm.prune(**options)
    write = pruned.export if is_arpa(output) else pruned.save
    write(output)
    if general.json or not general.quiet:
        summary = report(lm.sizes()["ngrams"], pruned.sizes()["ngrams"], output)
        print_result(summary.result | pruned.info() if general.json else summary, general)
    return None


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
@with_flags("Decoding")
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
    splitting: opt.Splitting = opt.SPLITTING,
    showing: opt.Explaining = opt.EXPLAINING,
    **options: Unpack[DecodingOptions],
) -> None:
    """Make up the rest of a line. With --evidence, show what it copied, and from where."""
    lm = _load(model, splitting)
    if all and showing.evidence:
        raise wk.UsageError("--all lists lines without their evidence", "Leave out --all or --evidence.")
    if all:
        print_result(lm.sequences(prefix, exact=exact, **options), showing, key="sequences")
    elif showing.evidence and not explain:
        texts = lm.generate(prefix, samples=samples, seed=seed, **options)
        print_working(lm.explain_copying(texts, showing.evidence, prefix=prefix), showing, model, *splitting.files)
    elif explain or showing.output or showing.format:
        working = lm.explain_generation(prefix, seed=seed, exact=exact, evidence=showing.evidence, **options)
        print_working(working, showing, model, *splitting.files)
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
@with_flags("Filtering")
def sift(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: opt.Answers = None,
    scheduler: opt.Scheduler = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[FilterOptions],
) -> None:
    """Add its bits per byte and its perplexity to each document, or keep those within bounds."""
    load, changes = partial(_load, splitting=splitting), splitting != opt.SPLITTING
    inputs = [*splitting.files, *input_files(FilterOptions, options)]
    if "against" in options and changes:
        options["against"] = load(str(options["against"]))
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
