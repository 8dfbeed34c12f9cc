"""`workings corpus`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from cyclopts import App, Parameter

import workings as wk
from workings.cli import measures
from workings.cli import options as opt
from workings.cli.console import json_line, print_facts, print_result, print_stream, print_trained
from workings.cli.flags import with_flags
from workings.core.files import check_output, exporting
from workings.core.output_kinds import NGRAM_TABLE, PAGE
from workings.core.progress import log
from workings.core.sizes import counted
from workings.index.search_settings import SearchOptions
from workings.index.settings import Options as IndexOptions
from workings.lm.settings import CountTableOptions

if TYPE_CHECKING:
    from workings.documents.sentences.splitter import SentenceSpan

app = App(name="corpus")


@app.command
def stats(
    *data: opt.Data,
    output: Annotated[Path | None, Parameter(alias="-o", help="Also write a page with the plots, as .html.")] = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    scheduler: opt.Scheduler = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Count tokens and types, and fit the laws of Zipf and Heaps."""
    from workings.core.model import export_format

    if output:
        export_format(output, None, {".html": "html"})
    corpus = reading.corpus(data, output=opt.Planned(output, PAGE) if output else None, other_inputs=splitting.files)
    statistics = wk.corpus_statistics(corpus, words=splitting.words(), seed=seed, threads=threads, scheduler=scheduler)
    if output:
        with exporting(output, PAGE) as file:
            file.write(statistics.page().encode())
    print_facts(statistics.summary(), general)


@app.command
def words(
    *files: opt.Files,
    lemmas: Annotated[str | None, Parameter(help="A tagger or parser, whose lemmas take the words' place.")] = None,
    threads: opt.Threads = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Streaming = opt.STREAMING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Print each document's words on a line, parted by spaces. With --json, they come with their offsets."""
    from workings.words.lines import word_lines

    splitter, corpus = splitting.words(), reading.corpus(files)
    if lemmas:
        from workings.tagger.annotator import lemma_lists

        forms = (
            [form for lemma in found if (form := splitter.form(lemma))]
            for found in lemma_lists(lemmas, corpus, threads)
        )
        print_stream(
            json_line({"words": row}) if general.json else " ".join(w.replace(" ", "\xa0") for w in row) + "\n"
            for row in forms
        )
    elif general.json:
        located = ([splitter._echo(text) for text in chunk.texts()] for chunk in corpus.chunks())
        print_stream(
            "".join(json_line({"words": [w.text for w in row], "offsets": [w[1:] for w in row]}) for row in rows)
            for rows in located
        )
    else:
        print_stream(word_lines(corpus.chunks(), splitter, threads))


@app.command
def sentences(*files: opt.Files, reading: opt.Streaming = opt.STREAMING, general: opt.General = opt.GENERAL) -> None:
    """Print each sentence on a line. With --json, each document's come as they were written, with their offsets."""
    from workings.documents.sentences.answers import corpus_sentences

    def shown(found: list["SentenceSpan"]) -> str:
        if general.json:
            offsets = [[sentence.start, sentence.end] for sentence in found]
            return json_line({"sentences": [sentence.text for sentence in found], "offsets": offsets})
        return "".join(sentence.on_one_line() + "\n" for sentence in found)

    print_stream("".join(map(shown, batch)) for batch in corpus_sentences(reading.corpus(files)))


@app.command
@with_flags(None)
def ngrams(
    *data: opt.Data,
    output: Annotated[Path | None, Parameter(alias="-o", help="The CSV file to write, in place of printing.")] = None,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[CountTableOptions],
) -> None:
    """List n-grams with their counts and pointwise mutual information, as CSV."""
    planned = opt.Planned(output, NGRAM_TABLE) if output else None
    corpus = reading.corpus(data, output=planned, other_inputs=splitting.files)
    options["tokenizer"] = splitting.units()
    table = wk.count_table(corpus, **options)
    if output:
        table.save(output)
    else:
        print_stream([json_line({"ngrams": table})] if general.json else table.csv())


@app.command
@with_flags(None)
def index(
    *data: opt.Data,
    output: opt.Output,
    splitting: opt.Splitting = opt.SPLITTING,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[IndexOptions],
) -> None:
    """Index a corpus, to search it and to show the lines behind a model's counts. The file holds the text itself."""
    corpus = reading.corpus(data, output=opt.planned_model(wk.Index, output), other_inputs=splitting.files)
    if splitting == opt.Splitting(lowercase=splitting.lowercase):  # so that CoNLL-U keeps its own tokens
        options["lowercase"] = splitting.lowercase
    else:
        options["tokenizer"] = splitting.units()
    built = wk.Index.train(corpus, **options)
    built.save(output)
    print_trained(built, output, general)


@app.command
@with_flags(None)
def search(
    index: Annotated[str, Parameter(help="A file that `corpus index` wrote.")],
    phrase: Annotated[
        str,
        Parameter(
            help="In quotes. A star is any word, or any part of one. Over CoNLL-U, also `[lemma=walk] [upos=ADP]`.",
            allow_leading_hyphen=True,
        ),
    ],
    /,
    *,
    output: Annotated[
        Path | None,
        Parameter(alias="-o", help="Write all hits, or the sample, to a .csv, .tsv, .xlsx, .jsonl or .html."),
    ] = None,
    explain: Annotated[bool, Parameter(help="Show the working of the figures.", show_default=False)] = False,
    general: opt.General = opt.GENERAL,
    **options: Unpack[SearchOptions],
) -> None:
    """Count a phrase or a pattern, and list its lines as they were written."""
    from workings.core.registry import load_as
    from workings.index.concordance_files import kind_of

    if output:
        check_output(output, [index], kind_of(output))
        options.setdefault("top", 0)
    opened = load_as(wk.Index, index)
    hits = opened.search(phrase, **options)
    if output:
        log.info("Wrote %s to %s.", counted(hits.save(output), "hit"), output)
    if explain:
        working = opened.explain(phrase, ignore_case=options.get("ignore_case", False))
        print_result(working.to_dict() if general.json else working, general)
    else:
        print_result(hits, general)


app.command(measures.collocates)
app.command(measures.keywords)
app.command(measures.overlap)
