"""How results, progress and errors look. Results go to standard output, and all else to standard error."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workings.cli.bars import bars_on
from workings.cli.options import Explaining, General, Showing
from workings.core.files import check_output
from workings.core.progress import log
from workings.core.urls import without_secrets

if TYPE_CHECKING:
    from rich.console import Console

    from workings.core.model import Model
    from workings.explain.working import Working


@cache
def _error_console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def complain(message: str) -> None:
    _say(f"Error: {without_secrets(message)}", "red")


def _say(message: str, style: str) -> None:
    from workings.explain.values import printable

    _error_console().print("\n".join(map(printable, message.split("\n"))), style=style)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else "")


@contextmanager
def reporting(*, quiet: bool) -> Iterator[None]:
    """Even a quiet run shows warnings: they say that input was changed or left out."""
    handler, level = _Notices(), log.level
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    if quiet:
        handler.addFilter(lambda record: not getattr(record, "routine", False))
    try:
        with bars_on(_error_console()) if sys.stderr.isatty() and not quiet else nullcontext():
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def json_line(value: Any) -> str:
    from workings.explain.values import jsonable

    return json.dumps(jsonable(value), ensure_ascii=sys.stdout.isatty()) + "\n"


def draw(drawable: Any) -> None:
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else 120)
    with console.capture() as captured:
        console.print(drawable)
    sys.stdout.write("".join(line.rstrip(" ") + "\n" for line in captured.get().split("\n")[:-1]))


def print_result(result: Any, general: General, *, key: str | None = None) -> None:
    """In JSON, a result that is a list goes under `key`."""
    if general.json:
        sys.stdout.write(json_line({key: result} if key else result))
    else:
        draw(result)


def print_facts(facts: Mapping[str, Any], general: General) -> None:
    """Facts in groups, such as a model's settings, get a table for each group."""
    from workings.explain.results import facts_table
    from workings.explain.steps import Section, Step
    from workings.explain.working import Working

    facts = facts if general.json else _abridged(facts)
    groups = {name: value for name, value in facts.items() if isinstance(value, Mapping)}
    steps: list[Step] = [facts_table({name: value for name, value in facts.items() if name not in groups})]
    steps += [Section(name.replace("_", " "), [facts_table(group)]) for name, group in groups.items() if group]
    print_result(facts if general.json else Working("", facts, steps), general)


def _abridged(fact: Any) -> Any:
    """A long row of figures, such as a loss for each epoch, shows only its ends."""
    from workings.explain.values import show

    if isinstance(fact, Mapping):
        return {name: _abridged(value) for name, value in fact.items()}
    if not isinstance(fact, list) or not fact:
        return fact
    if isinstance(fact[0], list) and all(isinstance(item, float) for item in fact[0]):
        return [" ".join(f"{item:.3g}" for item in row) for row in fact]
    return f"{show(fact[:2])} … {show(fact[-2:])}" if isinstance(fact[0], float) and len(fact) > 8 else fact


def print_working(working: "Working", showing: Showing, *inputs: str) -> None:
    format = "json" if showing.json else showing.format
    if showing.output:
        index = [showing.evidence] if isinstance(showing, Explaining) and showing.evidence else []
        check_output(showing.output, [*inputs, *index])
        working.save(showing.output, format)
        log.info("Wrote %s.", showing.output)
    elif format in (None, "text"):
        draw(working)
    else:
        sys.stdout.write(working.render(format))


def print_stream(blocks: Iterable[str | bytes]) -> None:
    """Users' text passes unchanged into a file or a pipe, and without its control characters onto a terminal."""
    from workings.explain.values import printable

    for block in blocks:
        data = block if isinstance(block, bytes) else block.encode("utf-8", "backslashreplace")
        if sys.stdout.isatty():
            lines = data.decode("utf-8", "replace").split("\n")
            data = "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines).encode()
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def print_block(block: str | bytes) -> None:
    print_stream([block])


def save_trained(model: "Model", output: Path, general: General) -> None:
    model.save(output)
    print_trained(model, output, general)


def print_trained(model: "Model", output: Path, general: General) -> None:
    """Prints the settings too, as some were chosen from the data."""
    if general.json or not general.quiet:
        print_facts(
            {"saved": str(output), **{name: fact for name, fact in model.info().items() if name != "layers"}}, general
        )


def export_model(model: Any, source: str, output: Path, format: str | None, **options: Any) -> None:
    target = output / "tokenizer.json" if output.is_dir() and (model.kind == "tokenizer" or model.variant) else output
    check_output(target, [source])
    model.export(output, format, **options)
    log.info("Wrote %s.", output)
