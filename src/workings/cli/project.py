"""`build`, `demo` and `info`."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from cyclopts import Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import draw, print_facts, print_result
from workings.cli.flags import with_flags
from workings.pipeline.settings import Options

if TYPE_CHECKING:
    from workings.pipeline.built import Build

Folder = Annotated[Path, Parameter(alias="-o", help="The folder for the models and the report.")]


@with_flags(None)
def build(
    *corpus: opt.Data,
    output: Folder,
    reading: opt.Reading = opt.READING,
    general: opt.General = opt.GENERAL,
    **options: Unpack[Options],
) -> None:
    """Train a tokeniser, a language model, word vectors and a speller on a corpus, and write a report."""
    _summarize(wk.build(reading.corpus(corpus), output, **options), general)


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
    for command in _suggestions(built, word):
        print(f"  {printable(join([_program(), *command]))}")


def _suggestions(built: "Build", word: str) -> Iterator[list[str]]:
    from workings.pipeline.built import part_of

    for kind, model in built.models.items():
        if kind == "index":
            yield _command("corpus", "search", built.path(kind), word)
            continue
        verb, argument = part_of(kind).suggestion(model, built.example, word)
        options = ["--evidence", str(built.path("index"))] if built.index and kind == "lm" else []
        yield _command(kind, verb, built.path(kind), argument, options)


def _command(group: str, verb: str, model: Path, argument: str, options: Sequence[str] = ()) -> list[str]:
    arguments = [*options, "--", argument] if argument.startswith("-") else [argument, *options]
    return [group, verb, str(model), *arguments]


def _program() -> str:
    """The name by which this program can be called again from here."""
    return sys.argv[0] if Path(sys.argv[0]).stem == "workings" and not shutil.which("workings") else "workings"
