"""`build`, `demo` and `info`."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import draw, print_facts, print_result

if TYPE_CHECKING:
    from workings.pipeline.built import Build

Folder = Annotated[Path, Parameter(alias="-o", help="The folder for the models and the report.")]


def build(
    *corpus: opt.Data,
    output: Folder,
    only: Annotated[list[str] | None, Parameter(help="Some of tokenizer,lm,vectors,speller.")] = None,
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
    from workings.pipeline.built import FROM_TEXT

    built = wk.build(
        reading.corpus(corpus),
        output,
        only=only or FROM_TEXT,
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
    from workings.explain.values import printable
    from workings.explain.working import Working
    from workings.vectors.plots import telling_words

    if general.json:
        print_result(built.summary(), general)
        return
    rows = [
        (str(built.path(name)), format_size(built.path(name).stat().st_size), _gist(built, name))
        for name in built.models
    ]
    draw(Working("", None, [Table("", (), [*rows, (str(built.report), "", "open it in a browser")])]))
    word = telling_words(built.vectors.space, 1)[0] if built.vectors else "word"
    tries = {"vectors": ("neighbors", word), "speller": ("explain", word[:2] + word[1:])}
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    print("\nTry next:")
    for name in built.models:
        verb, argument = tries.get(name, ("explain", built.example))
        words = [_program(), name, verb, str(built.path(name)), *["--"] * argument.startswith("-"), argument]
        print(f"  {printable(join(words))}")


def _gist(built: "Build", name: str) -> str:
    model = built.models[name]
    described, scored = {
        "tokenizer": ("BPE, {tokens:,} tokens", "; {bytes_per_token:.2f} bytes per token held out"),
        "lm": (
            "Kneser–Ney, order {order}",
            "; perplexity {perplexity:,.1f}, {bits_per_byte:.2f} bits per byte held out",
        ),
        "vectors": ("skip-gram, {words:,} words × {dim}; {epochs} epochs, minimum count {min_count}", ""),
        "speller": ("a noisy channel, with trigrams for context", ""),
        "tagger": ("{algorithm}", ""),
        "parser": ("{algorithm}", "; LAS {las:.3f} held out"),
        "grammar": ("{algorithm}", "; F1 {f1:.3f} held out"),
        "classifier": ("{algorithm}", "; accuracy {held_out_accuracy:.3f} held out"),
    }[name]
    with suppress(KeyError):  # too little data leaves no scores
        described += scored.format_map(model.card.scores)
    return described.format_map({**model.card.settings, **model.sizes()})


def _program() -> str:
    """The name by which this program can be called again from here."""
    return sys.argv[0] if Path(sys.argv[0]).stem == "workings" and not shutil.which("workings") else "workings"
