"""`build`, `demo` and `info`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import draw, print_facts, print_result
from workings.core.families import kinds_built_from_text

if TYPE_CHECKING:
    from workings.pipeline.built import Build

Folder = Annotated[Path, Parameter(alias="-o", help="The folder for the models and the report.")]


def build(
    *corpus: opt.Data,
    output: Folder,
    only: Annotated[list[str] | None, Parameter(help=f"Some of {','.join(kinds_built_from_text())}.")] = None,
    treebank: Annotated[str | None, Parameter(help="CoNLL-U, for a tagger and a parser too.")] = None,
    trees: Annotated[str | None, Parameter(help="Penn-style brackets, for a grammar too.")] = None,
    labels: Annotated[str | None, Parameter(help="Labelled texts, for a classifier too.")] = None,
    label_field: Annotated[str | None, Parameter(help="Their field or column that holds the label.")] = None,
    excerpts: Annotated[bool, Parameter(negative="--no-excerpts", help="Quote the corpus in the report.")] = True,
    vocab_size: opt.VocabSize = None,
    order: opt.Order = None,
    dim: opt.Dim = None,
    epochs: opt.Epochs = None,
    min_count: opt.MinCount = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
) -> None:
    """Train a tokeniser, a language model, word vectors and a speller on a corpus, and write a report."""
    built = wk.build(
        reading.corpus(corpus),
        output,
        only=only or kinds_built_from_text(),
        treebank=treebank,
        trees=trees,
        labels=labels,
        label_field=label_field,
        excerpts=excerpts,
        vocab_size=vocab_size,
        order=order,
        dim=dim,
        epochs=epochs,
        min_count=min_count,
        seed=seed,
        threads=threads,
    )
    _summarize(built, general)


def demo(
    *,
    output: Folder = Path("demo"),
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    general: opt.General = opt.GENERAL,
) -> None:
    """Build from text that is already here: the documentation of Python, NumPy and SciPy."""
    from workings.pipeline.demo import build_demo

    _summarize(build_demo(output, seed=seed, threads=threads), general)


def info(model: opt.ModelName, /, *, general: opt.General = opt.GENERAL) -> None:
    """A model's kind, settings, training data, scores and format version."""
    print_facts(wk.load(model).info(), general)


def _summarize(built: "Build", general: opt.General) -> None:
    from workings.core.sizes import format_size
    from workings.explain.steps import Table
    from workings.explain.working import Working
    from workings.pipeline.built import part_of

    if general.json:
        print_result(built.summary(), general)
        return
    rows = [
        (str(built.path(name)), format_size(built.path(name).stat().st_size), part_of(name).gist(model))
        for name, model in built.models.items()
    ]
    draw(Working("", None, [Table("", (), [*rows, (str(built.report), "", "open it in a browser")])]))
    _print_suggestions(built)


def _print_suggestions(built: "Build") -> None:
    from workings.explain.values import printable
    from workings.pipeline.built import part_of

    words = (part_of(kind).telling_word(model) for kind, model in built.models.items())
    word = next(filter(None, words), "word")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    print("\nTry next:")
    for kind, model in built.models.items():
        verb, argument = part_of(kind).suggestion(model, built.example, word)
        arguments = ["--", argument] if argument.startswith("-") else [argument]
        print(f"  {printable(join([_program(), kind, verb, str(built.path(kind)), *arguments]))}")


def _program() -> str:
    """The name by which this program can be called again from here."""
    return sys.argv[0] if Path(sys.argv[0]).stem == "workings" and not shutil.which("workings") else "workings"
