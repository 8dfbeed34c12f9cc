"""`workings solve`, `practice` and `serve`."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, Unpack

from cyclopts import Parameter

import workings as wk
from workings.cli import options as opt
from workings.cli.console import json_line, print_stream, print_working
from workings.cli.flags import flag_of, with_flags
from workings.core.options import picked
from workings.core.progress import log
from workings.teaching.settings import COURSE, DrawingOptions, SheetOptions


def solve(
    problem: Annotated[str | None, Parameter(help="A TOML file; - is standard input.")] = None,
    /,
    *,
    example: Annotated[str | None, Parameter(help="Print a commented problem of this kind, to edit.")] = None,
    course: Annotated[str | None, flag_of(COURSE)] = None,
    showing: opt.Showing = opt.SHOWING,
) -> None:
    """Work a textbook problem step by step, in exact fractions."""
    from workings.teaching import catalog
    from workings.teaching.problems import examples

    if example and showing.output:
        examples.write_example(example, showing.output)
    elif example:
        print_stream([examples.example(example)])
    elif problem:
        print_working(wk.solve(problem, course=course), showing, problem, *filter(None, [course]))
    else:
        raise wk.UsageError(
            "no problem is named", f"Give a file, or --example with one of: {', '.join(catalog.KINDS)}."
        )


@with_flags(None)
def practice(
    *topics: Annotated[str, Parameter(help="Kinds of problem, their families, all, or your own TOML files.")],
    output: Annotated[
        Path | None,
        Parameter(
            alias="-o",
            help="A sheet and its key (.pdf, .html, .tex, .md), a deck (.apkg), or a quiz for Moodle (.xml) or Canvas"
            " (.zip).",
        ),
    ] = None,
    format: Annotated[
        Literal["pdf", "html", "latex", "markdown", "text", "page", "anki", "moodle", "qti"] | None,
        Parameter(help="page marks itself, without a server."),
    ] = None,
    general: opt.General = opt.GENERAL,
    **options: Unpack[SheetOptions],
) -> None:
    """Ask fresh exercises and mark them, or write them as sheets, a page or a deck."""
    from secrets import randbelow

    from workings.cli.quiz import ask_all
    from workings.teaching.outputs import quiz_page

    if output:
        written = wk.write_exercises(output, *topics, format=format, **options)
        return log.info("Wrote %s.", ", ".join(map(str, written)))
    if format or options.get("variants", 1) != 1:
        raise wk.UsageError("--format and --variants are for files", "Name one with -o.")
    seed = options.setdefault("seed", randbelow(10_000) if sys.stdin.isatty() else 0)
    questions = wk.practice(*topics, **picked(DrawingOptions, options))
    if general.json:
        return print_stream(json_line(quiz_page.as_data(question)) for question in questions)
    return ask_all(questions, seed)


def serve(
    *models: Annotated[
        str, Parameter(help="Build folders and models, ours or foreign. Without any, only solve and practice.")
    ],
    host: Annotated[str, Parameter(help="The address to listen on. There is no log-in.")] = "127.0.0.1",
    port: int = 8000,
    allow_host: Annotated[list[str] | None, Parameter(help="Another name by which browsers may reach it.")] = None,
    time_limit: Annotated[float, Parameter(help="The seconds that one request may take, apart from compiling.")] = 20,
    memory_limit: Annotated[
        str | None, Parameter(help="The memory that one request may take. 1GB by default, or less if little is free.")
    ] = None,
    general: opt.General = opt.GENERAL,
) -> None:
    """Open the explorer, to ask models why in a browser."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise wk.UsageError("the explorer needs FastAPI and Uvicorn", "Install them: pip install 'workings[web]'")
    from workings.web.server import request_limits, serve

    serve(models, host, port, allow_host or [], request_limits(time_limit, memory_limit))
