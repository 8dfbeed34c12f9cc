"""`workings vectors`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import export_model, print_facts, print_result, print_working, save_trained
from workings.cli.flags import input_files, with_flags
from workings.core.progress import log
from workings.vectors.settings import Options

if TYPE_CHECKING:
    from workings.vectors.model import Vectors

app = App(name="vectors")

Encoding = Annotated[str, Parameter(help="Of the files of words, such as cp1252.")]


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
def evaluate(
    model: opt.ModelName,
    /,
    *gold: Annotated[str, Parameter(help="Files of analogies, rated pairs, or outliers.", required=True)],
    candidates: Annotated[int, Parameter(help="Analogies use only this many of the most frequent words.")] = 30_000,
    encoding: Encoding = "utf-8",
    general: opt.General = opt.GENERAL,
) -> None:
    """Judge them on analogies, ratings of similarity, or outliers."""
    from workings.documents.sources import find_sources
    from workings.explain.results import Records

    vectors = _load(model)
    sources = [source for name in gold for source in find_sources(name)]
    results = [
        {"file": source.name, **vectors.evaluate(source.location, candidates=candidates, encoding=encoding)}
        for source in sources
    ]
    if len(results) == 1:
        print_facts(results[0], general)
    else:
        brief = Records({name: value for name, value in result.items() if name != "details"} for result in results)
        print_result(results if general.json else brief, general, key="results")


@app.command
def explain(
    model: opt.ModelName,
    /,
    *words: Annotated[str, Parameter(required=True)],
    show: Annotated[str | None, Parameter(help="cosine, analogy, odd-one-out, lookup, contexts, ppmi or step.")] = None,
    noise: Annotated[list[str] | None, Parameter(help="For a step: a noise word. Repeat it for more.")] = None,
    rate: Annotated[float | None, Parameter(help="For a step: the learning rate.")] = None,
    seed: opt.Seed = 0,
    showing: opt.Showing = opt.SHOWING,
) -> None:
    """Show a cosine, an analogy, a look-up, a word's contexts, a PPMI cell or a gradient step."""
    print_working(_load(model).explain(*words, show=show, noise=noise or (), rate=rate, seed=seed), showing, model)


@app.command
def export(
    model: opt.ModelName, /, *, output: opt.Output, format: opt.Format = None, general: opt.General = opt.GENERAL
) -> None:
    """Write word2vec's text (.txt, .vec) or binary (.bin), GloVe's text (.glove), or our own file (.wk)."""
    export_model(_load(model), model, output, format)


@app.command
def neighbors(
    model: opt.ModelName,
    word: str,
    /,
    *,
    top: opt.Top = 10,
    metric: Annotated[str, Parameter(help="cosine, dot or euclidean.")] = "cosine",
    general: opt.General = opt.GENERAL,
) -> None:
    """List the words nearest to a word."""
    print_result(_load(model).neighbors(word, top, metric=metric), general, key="neighbors")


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
def retrofit(
    model: opt.ModelName,
    lexicon: Annotated[
        str, Parameter(help="Lines of a word and its relatives; with --target, of a word and a translation.")
    ],
    /,
    *,
    output: opt.Output,
    alpha: Annotated[float, Parameter(help="The weight of a word's original vector.")] = 1,
    beta: Annotated[float | None, Parameter(help="The weight of each link; 1 over their number by default.")] = None,
    normalize: Annotated[bool, Parameter(help="Start from unit vectors.")] = False,
    target: Annotated[str | None, Parameter(help="Another language's vectors, to move these into their space.")] = None,
    test: Annotated[str | None, Parameter(help="With --target: a dictionary on which to measure precision.")] = None,
    induce: Annotated[int, Parameter(help="With --target: find more translations among this many words.")] = 0,
    encoding: Encoding = "utf-8",
    general: opt.General = opt.GENERAL,
) -> None:
    """Pull words towards their relatives in a lexicon, or towards their translations."""
    vectors = _load(model, opt.planned_model(wk.Vectors, output), lexicon, target, test)
    if target:
        vectors = vectors.retrofit_bilingual(
            target, lexicon, test=test, alpha=alpha, beta=beta, induce=induce, encoding=encoding
        )
    elif test or induce:
        raise wk.UsageError("--test and --induce are for two languages", "Give --target too.")
    else:
        vectors = vectors.retrofit(lexicon, alpha=alpha, beta=beta, normalize=normalize, encoding=encoding)
    save_trained(vectors, output, general)


@app.command
def debias(
    model: opt.ModelName,
    /,
    *,
    pairs: Annotated[str, Parameter(help="A file of pairs that define the direction, such as she and he.")],
    output: opt.Output,
    equalize: Annotated[str | None, Parameter(help="Pairs to make equal but for it; the same by default.")] = None,
    specific: Annotated[str | None, Parameter(help="Words that keep the direction, such as queen.")] = None,
    neutral: Annotated[str | None, Parameter(help="Words on which to measure bias, such as professions.")] = None,
    encoding: Encoding = "utf-8",
    general: opt.General = opt.GENERAL,
) -> None:
    """Take a direction out of the vectors, and measure what that leaves."""
    vectors = _load(model, opt.planned_model(wk.Vectors, output), pairs, equalize, specific, neutral)
    save_trained(
        vectors.debias(pairs, equalize=equalize, specific=specific, neutral=neutral, encoding=encoding), output, general
    )


@app.command
def plot(
    model: opt.ModelName,
    /,
    *words: Annotated[str, Parameter(help="Some telling ones by default.")],
    output: Annotated[Path, Parameter(alias="-o", help="A .svg, .png or .html file.")],
    neighbors: Annotated[int | None, Parameter(help="How many to add for each word.")] = None,
    method: Annotated[str | None, Parameter(help="tsne, or pca, which is the default under 30 words.")] = None,
    seed: opt.Seed = 0,
    general: opt.General = opt.GENERAL,
) -> None:
    """Draw a map of words."""
    _load(model, opt.planned_plot(output)).plot(words, neighbors=neighbors, method=method, seed=seed).save(output)
    log.info("Wrote %s.", output)
