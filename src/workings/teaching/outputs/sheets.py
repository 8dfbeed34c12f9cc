"""Writing questions to files, in each of the formats."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from workings.core.arguments import checks_arguments
from workings.core.files import PathLike, check_output, exporting, together
from workings.core.model import export_format
from workings.core.options import settings_from
from workings.core.output_kinds import DECK, DRAWINGS, PAGE, FileKind, holds, opens_with
from workings.explain import terminal
from workings.explain.working import Working, file_content
from workings.teaching.asking.questions import Question
from workings.teaching.outputs import anki, printed
from workings.teaching.outputs.quiz_page import page
from workings.teaching.platforms import canvas, moodle
from workings.teaching.practising import variants_of
from workings.teaching.problems.reading import Source
from workings.teaching.settings import SheetOptions

Variant = Sequence[Question]

_COLUMNS_OF_PRINTED_TEXT = 78
_SHEET_OPENING = rb"(?s).{1,2000}?\d points?(?: in all\. Write each answer|\. Give numbers as)"


@dataclass(frozen=True)
class _File:
    """One that is written for each variant, from its title and questions. `ending` follows the stem of its name."""

    kind: FileKind
    content: Callable[[str, Variant], bytes]
    ending: str = ""


@dataclass(frozen=True)
class _Bank:
    """One file that holds all the variants."""

    kind: FileKind
    content: Callable[[str, Sequence[Variant]], bytes]


@dataclass(frozen=True)
class _Format:
    suffix: str
    files: Sequence[_File] = ()
    bank: _Bank | None = None


def _sheet_and_key(format: str) -> list[_File]:
    def drawn(working: Working) -> bytes:
        if format == "text":
            return terminal.render(working, _COLUMNS_OF_PRINTED_TEXT).encode(errors="backslashreplace")
        return file_content(working, format)

    sheet_kind = key_kind = DRAWINGS[format]
    if format in ("text", "markdown"):  # they have no mark of ours, and are known by their wording
        sheet_kind = FileKind("a sheet of exercises", sheet_kind.suffixes, opens_with(_SHEET_OPENING))
        key_kind = FileKind("a sheet's key", key_kind.suffixes, holds("key\n\n", " point", "Answers"))
    return [
        _File(sheet_kind, lambda title, questions: drawn(printed.sheet(title, questions))),
        _File(key_kind, lambda title, questions: drawn(printed.key(title, questions)), "-key"),
    ]


_FORMATS = {
    "pdf": _Format(".pdf", _sheet_and_key("pdf")),
    "html": _Format(".html", _sheet_and_key("html")),
    "latex": _Format(".tex", _sheet_and_key("latex")),
    "markdown": _Format(".md", _sheet_and_key("markdown")),
    "text": _Format(".txt", _sheet_and_key("text")),
    "anki": _Format(".apkg", [_File(DECK, anki.deck)]),
    "moodle": _Format(".xml", bank=_Bank(moodle.KIND, moodle.quiz)),
    "qti": _Format(".zip", bank=_Bank(canvas.KIND, canvas.package)),
    "page": _Format("", [_File(PAGE, lambda title, questions: page(title, questions).encode())]),
}


@checks_arguments
def write_exercises(
    path: PathLike,
    *topics: Source,
    format: str | None = None,
    **options: Unpack[SheetOptions],
) -> list[Path]:
    """Write sheets of exercises, each with a `-key` beside it, and give the paths of all the files.

    Parameters
    ----------
    path
        The sheet's name. Several variants get -1, -2 and so on after its stem.
    *topics
        As for `practice`.
    format
        `pdf`, `html`, `latex` (.tex), `markdown` (.md) or `text` (.txt); or, in one file without a key, an `anki`
        deck (.apkg) or a `page` that marks itself. By default the name decides. A quiz for `moodle` (.xml), or in
        `qti` (.zip) for Canvas, holds all the variants in one file.

    Examples
    --------
    >>> [path.name for path in wk.write_exercises("week.md", "edit-distance")]
    ['week.md', 'week-key.md']
    """
    settings = settings_from(SheetOptions, options)
    variants, title = settings.variants, settings.title
    chosen = _FORMATS[export_format(path, format, {each.suffix: name for name, each in _FORMATS.items()})]
    path = Path(path)
    planned = {
        _variant_path(path, variant, variants, file.ending): (variant, file)
        for variant in range(variants)
        for file in chosen.files
    }
    kinds = {path: chosen.bank.kind} if chosen.bank else {target: file.kind for target, (_, file) in planned.items()}
    names = [source for source in (*topics, options.get("course")) if isinstance(source, str | Path)]
    inputs = list(filter(os.path.isfile, names))
    for target, kind in kinds.items():
        check_output(target, inputs, kind)

    def write(target: Path, content: bytes) -> None:
        with exporting(target, kinds[target]) as file:
            file.write(content)

    drawn = list(variants_of(topics, range(variants), settings))
    with together():
        if chosen.bank:
            write(path, chosen.bank.content(title, drawn))
        for target, (variant, file) in planned.items():
            heading = title if variants == 1 else f"{title}, variant {variant + 1}"
            write(target, file.content(heading, drawn[variant]))
    return list(kinds)


def _variant_path(path: Path, variant: int, variants: int, ending: str) -> Path:
    number = f"-{variant + 1}" if variants > 1 else ""
    return path.with_stem(f"{path.stem}{number}{ending}")
