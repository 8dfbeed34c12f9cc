"""The command line. Each command is a thin shell over one call of the Python API."""

import errno
import gc
import os
import signal
import stat
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from workings import __version__
from workings.cli.console import complain, reporting
from workings.cli.options import GENERAL, General
from workings.core.errors import WorkingsError
from workings.core.families import families
from workings.core.files import check_standard_output, force
from workings.core.memory import resources

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")  # Ctrl-C, a batch system, a closed terminal; Windows lacks the last
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at Python's 700, collecting takes a fifth of the time of the imports

app = App(
    name="workings",
    help="Train the foundations of NLP on your own text, and see the working behind every answer.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
)
# Only the command that is asked for is imported.
_GENERAL_COMMANDS = {
    "build": ("project:build", "Train a tokeniser, a language model, word vectors and a speller, and write a report."),
    "demo": ("project:demo", "Build from text that is already here: the documentation of Python, NumPy and SciPy."),
    "info": ("project:info", "A model's kind, settings, training data, scores and format version."),
    "solve": ("teaching:solve", "Work a textbook problem step by step, in exact fractions."),
    "practice": ("teaching:practice", "Ask fresh exercises, or write them as sheets with keys."),
    "serve": ("teaching:serve", "Open the explorer in a browser."),
    "corpus": ("corpus:app", "A corpus's words, counts and laws; its index, to search and compare."),
}
for place, (name, (home, summary)) in enumerate(_GENERAL_COMMANDS.items()):
    app.command(f"workings.cli.{home}", name=name, help=summary, sort_key=place)
for place, family in enumerate(families().values(), len(_GENERAL_COMMANDS)):
    if family.commands:
        app.command(family.commands, name=family.kind, help=family.summary, sort_key=place)


def run(arguments: Sequence[str]) -> int:
    try:
        function, bound, _ = app.parse_args(arguments, print_error=False, exit_on_error=False)
        general = next((value for value in bound.arguments.values() if isinstance(value, General)), GENERAL)
        with reporting(quiet=general.quiet), resources(general.memory, general.temp_dir), force(general.force):
            if model := bound.arguments.get("model"):
                check_standard_output([model])
            function(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except CycloptsError as error:
        complain(f"{error}\nAdd --help to see what the command takes.")
    except WorkingsError as error:
        complain(str(error))
    except OSError as error:
        if _is_closed_pipe(error):
            return PIPE_CLOSED
        complain(f"{error.filename or 'Input or output'}: {error.strerror or error}.\nCheck paths and free space.")
    except MemoryError:
        complain("There is not enough memory for this job.\nUse smaller settings, or a sample of the corpus (--limit).")
    except KeyboardInterrupt:
        return INTERRUPTED
    else:
        return 0
    return BAD_INPUT


def _is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as EINVAL. It does so for a bad file name too, but then the error has that name."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        with suppress(OSError):  # a stream may have no descriptor
            return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def _interrupt(*_: object) -> None:
    """Stop as for Ctrl-C. A second signal must not cut short the clearing up after the first."""
    if not isinstance(sys.exception(), KeyboardInterrupt):
        raise KeyboardInterrupt


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for number in signal.Signals:
        if number.name in _STOP_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, _interrupt)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # it would search every installed package for them
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status = run(sys.argv[1:])
    gc.freeze()  # or the exit would look through every object once more
    try:
        sys.stdout.flush()
    except OSError:
        os._exit(status)  # `run` has reported it, and a normal exit would do so again
    if status in (INTERRUPTED, PIPE_CLOSED):
        os._exit(status)  # a normal exit would wait for threads that may be in the middle of compiling
    sys.exit(status)
