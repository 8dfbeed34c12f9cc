"""The command line. Each command is a thin shell over one call of the Python API."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from workings import __version__
from workings.cli import classifier, corpus, grammar, lm, parser, project, speller, tagger, teaching, tokenizer, vectors
from workings.cli.console import complain, reporting
from workings.cli.options import GENERAL, General
from workings.core.errors import WorkingsError
from workings.core.memory import resources

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141

app = App(
    name="workings",
    help="Train the foundations of NLP on your own text, and see the working behind every answer.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
)
for command in (project.build, project.demo, project.info, teaching.solve, teaching.practice, teaching.serve):
    app.command(command, sort_key=0)
for place, family in enumerate((corpus, tokenizer, lm, vectors, classifier, speller, tagger, parser, grammar), 1):
    family.app.sort_key = place
    app.command(family.app)


def run(arguments: Sequence[str]) -> int:
    try:
        function, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
        general = next((value for value in bound.arguments.values() if isinstance(value, General)), GENERAL)
        with reporting(quiet=general.quiet), resources(general.memory, general.temp_dir):
            function(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except CycloptsError as error:
        complain(f"{error}\nAdd --help to see what the command takes.")
    except WorkingsError as error:
        complain(str(error))
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        complain(f"{error.filename or 'Input or output'}: {error.strerror or error}.\nCheck paths and free space.")
    except MemoryError:
        complain("There is not enough memory for this job.\nUse smaller settings, or a sample of the corpus (--limit).")
    except KeyboardInterrupt:
        return INTERRUPTED
    else:
        return 0
    return BAD_INPUT


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a batch system's Ctrl-C
    status = run(sys.argv[1:])
    if status in (INTERRUPTED, PIPE_CLOSED):
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)  # a normal exit would wait for threads that may be in the middle of compiling
    sys.exit(status)
