"""`workings vectors`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.answering import answer
from workings.cli.console import export_model, print_facts, print_result, print_working, save_trained
from workings.cli.flags import input_files, with_flags
from workings.core.errors import UsageError
from workings.core.options import picked
from workings.core.progress import log
from workings.vectors.query_settings import (
    AnyRetrofitOptions,
    BilingualOptions,
    DebiasOptions,
    EmbeddingOptions,
    EvaluationOptions,
    MapOptions,
    NeighborOptions,
    RetrofitOptions,
    WorkingOptions,
)
from workings.vectors.settings import Options

if TYPE_CHECKING:
    from workings.vectors.model import Vectors

app = App(name="vectors")


def _load(model: str, output: opt.Planned | None = None, *inputs: str | None) -> "Vectors":
    from workings.core.files import check_output
    from workings.core.registry import load_as

    if output:
        check_output(output.path, [model, *filter(None, inputs)], output.kind)
    return load_as(wk.Vectors, model)


@app.command
@with_flags("Training")
def train(
    *data: opt.Data,
    output: opt.Output,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[Options],
) -> None:
    """Learn a vector for each word of a corpus."""
    inputs = [*splitting.files, *input_files(Options, options)]
    corpus = reading.corpus(data, output=opt.planned_model(wk.Vectors, output), other_inputs=inputs)
    if splitting != opt.SPLITTING:
        options["tokenizer"] = splitting.units(lowercase=True)
    save_trained(wk.Vectors.train(corpus, **options), output, general)


@app.command(name="eval")
@with_flags(None)
def evaluate(
    model: opt.ModelName,
    /,
    *gold: Annotated[str, Parameter(help="Files of analogies, rated pairs, or outliers.", required=True)],
    general: opt.General = opt.GENERAL,
    **options: Unpack[EvaluationOptions],
) -> None:
    """Judge them on analogies, ratings of similarity, or outliers."""
    from workings.documents.sources import find_sources
    from workings.explain.results import Records

    vectors = _load(model)
    sources = [source for name in gold for source in find_sources(name)]
    results = [{"file": source.name, **vectors.evaluate(source.location, **options)} for source in sources]
    if len(results) == 1:
        print_facts(results[0], general)
    else:
        brief = Records({name: value for name, value in result.items() if name != "details"} for result in results)
        print_result(results if general.json else brief, general, key="results")


@app.command
@with_flags(None)
def explain(
    model: opt.ModelName,
    /,
    *words: Annotated[str, Parameter(required=True)],
    showing: opt.Explaining = opt.EXPLAINING,
    **options: Unpack[WorkingOptions],
) -> None:
    """Show a cosine, an analogy, a look-up, a word's contexts, a PPMI cell or a gradient step."""
    print_working(_load(model).explain(*words, evidence=showing.evidence, **options), showing, model)


@app.command
def export(
    model: opt.ModelName, /, *, output: opt.Output, format: opt.Format = None, general: opt.General = opt.GENERAL
) -> None:
    """Write word2vec's text (.txt, .vec) or binary (.bin), GloVe's (.glove), a .wk, or fastText's .bin of subwords."""
    export_model(_load(model), model, output, format)


@app.command
@with_flags(None)
def neighbors(
    model: opt.ModelName,
    word: str | None = None,
    /,
    *,
    vector: Annotated[
        str | None,
        Parameter(help="In place of a word: numbers, parted by commas or spaces.", allow_leading_hyphen=True),
    ] = None,
    top: opt.Top = 10,
    general: opt.General = opt.GENERAL,
    **options: Unpack[NeighborOptions],
) -> None:
    """List the words nearest to a word, or to a vector."""
    if (word is None) == (vector is None):
        raise UsageError("neighbors takes either a word or a vector", "Give a word, or --vector with its numbers.")
    query = (word or "") if vector is None else _numbers(vector)
    print_result(_load(model).neighbors(query, top, **options), general, key="neighbors")


def _numbers(vector: str) -> list[float]:
    """As typed, or as JSON or NumPy prints them."""
    try:
        return [float(number) for number in re.split(r"\s*,\s*|\s+", vector.strip("[]() \t\r\n"))]
    except ValueError:
        raise UsageError("--vector is not a list of numbers", "Write it like 0.5,-1,2.") from None


@app.command
@with_flags(None)
def embed(
    model: opt.ModelName,
    /,
    *files: opt.Files,
    output: Annotated[
        str | None,
        Parameter(alias="-o", help="A matrix (.npy); records with a `vector`; or FOLDER/, for each input's."),
    ] = None,
    threads: opt.Threads = None,
    scheduler: opt.Scheduler = None,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[EmbeddingOptions],
) -> None:
    """Print a vector for each document: the weighted mean of its words'. `explain --show embed` has their shares."""
    corpus = reading.corpus(files)
    answer("embed", "vectors", model, _load, corpus, output, scheduler, general, threads=threads, **options)


@app.command
def analogy(
    model: opt.ModelName, a: str, b: str, c: str, /, *, top: opt.Top = 10, general: opt.General = opt.GENERAL
) -> None:
    """A is to B as C is to what?"""
    print_result(_load(model).analogy(a, b, c, top), general, key="neighbors")


@app.command
def odd_one_out(model: opt.ModelName, /, *words: str, general: opt.General = opt.GENERAL) -> None:
    """Rank some words by their mean cosine with the others, the odd one first."""
    print_result(_load(model).odd_one_out(words[0] if len(words) == 1 else words), general, key="words")


@app.command
@with_flags(None)
def retrofit(
    model: opt.ModelName,
    lexicon: Annotated[
        str, Parameter(help="Lines of a word and its relatives; with --target, of a word and a translation.")
    ],
    /,
    *,
    output: opt.Output,
    target: Annotated[str | None, Parameter(help="Another language's vectors, to move these into their space.")] = None,
    general: opt.General = opt.GENERAL,
    **options: Unpack[AnyRetrofitOptions],
) -> None:
    """Pull words towards their relatives in a lexicon, or towards their translations."""
    inputs = [lexicon, target, *input_files(BilingualOptions, options)]
    vectors = _load(model, opt.planned_model(wk.Vectors, output), *inputs)
    if target:
        vectors = vectors.retrofit_bilingual(target, lexicon, **picked(BilingualOptions, options))
    elif options.get("test") or options.get("induce"):
        raise wk.UsageError("--test and --induce are for two languages", "Give --target too.")
    else:
        vectors = vectors.retrofit(lexicon, **picked(RetrofitOptions, options))
    save_trained(vectors, output, general)


@app.command
@with_flags(None)
def debias(
    model: opt.ModelName,
    /,
    *,
    pairs: Annotated[str, Parameter(help="A file of pairs that define the direction, such as she and he.")],
    output: opt.Output,
    general: opt.General = opt.GENERAL,
    **options: Unpack[DebiasOptions],
) -> None:
    """Take a direction out of the vectors, and measure what that leaves."""
    vectors = _load(model, opt.planned_model(wk.Vectors, output), pairs, *input_files(DebiasOptions, options))
    save_trained(vectors.debias(pairs, **options), output, general)


@app.command
@with_flags(None)
def plot(
    model: opt.ModelName,
    /,
    *words: Annotated[str, Parameter(help="Some telling ones by default.")],
    output: Annotated[Path, Parameter(alias="-o", help="A .svg, .png or .html file.")],
    general: opt.General = opt.GENERAL,
    **options: Unpack[MapOptions],
) -> None:
    """Draw a map of words."""
    _load(model, opt.planned_plot(output)).plot(words, **options).save(output)
    log.info("Wrote %s.", output)
