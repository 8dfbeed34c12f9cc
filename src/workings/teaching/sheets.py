"""Questions for others: a printable sheet with its key, a page that marks itself, and an Anki deck."""

import os
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import xxhash

from workings.core.arguments import checks_arguments
from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, check_output, exporting, together
from workings.core.model import export_format
from workings.core.output_kinds import DECK, DRAWINGS, PAGE, FileKind, holds
from workings.explain import html
from workings.explain.steps import Note, Section, Step, Table
from workings.explain.working import Working
from workings.teaching.catalog import Source
from workings.teaching.exercises import practice
from workings.teaching.marking import RULE
from workings.teaching.questions import Question
from workings.teaching.quiz_page import page

FORMATS = {".html": "html", ".tex": "latex", ".md": "markdown", ".txt": "text", ".apkg": "anki", "": "page"}


@checks_arguments
def write_exercises(
    path: PathLike,
    *topics: Source,
    format: str | None = None,
    variants: int = 1,
    title: str = "Exercises",
    seed: int = 0,
    vary: bool = False,
    **options: Any,
) -> list[Path]:
    """Write sheets of exercises, each with a `-key` beside it, and give the paths of all the files.

    Parameters
    ----------
    path
        The sheet's name. Several variants get -1, -2 and so on after its stem.
    *topics, seed, vary
        As for `practice`.
    format
        `html`, `latex` (.tex), `markdown` (.md) or `text` (.txt); or, in one file without a key, an `anki` deck (.apkg)
        or a `page` that marks itself. By default the name decides.
    variants
        How many sheets, with the same kinds and other numbers.
    title
        The heading of each.
    **options
        `count` and `course`, as for `practice`.

    Examples
    --------
    >>> [path.name for path in wk.write_exercises("week.md", "edit-distance")]
    ['week.md', 'week-key.md']
    """
    require_range(1, 500, variants=variants)
    format, path = export_format(path, format, FORMATS), Path(path)
    numbered = [path.with_stem(f"{path.stem}-{number}") for number in range(1, variants + 1)]
    targets = numbered if variants > 1 else [path]
    kinds = {target: kind for each in targets for target, kind in _kinds_at(each, format).items()}
    names = [source for source in (*topics, options.get("course")) if isinstance(source, str | Path)]
    inputs = list(filter(os.path.isfile, names))
    for target, kind in kinds.items():
        check_output(target, inputs, kind)

    def write(target: Path, content: bytes) -> None:
        with exporting(target, kinds[target]) as file:
            file.write(content)

    with together():
        for variant, target in enumerate(targets):
            questions = practice(*topics, seed=seed, variant=variant, vary=vary or variant > 0, **options)
            name = title if variants == 1 else f"{title}, variant {variant + 1}"
            if format == "page":
                write(target, page(name, questions).encode())
            elif format == "anki":
                write(target, deck(name, questions))
            else:
                write(target, sheet(name, questions).render(format).encode(errors="backslashreplace"))
                write(_key_path(target), key(name, questions).render(format).encode(errors="backslashreplace"))
    return list(kinds)


def _kinds_at(target: Path, format: str) -> dict[Path, FileKind]:
    """Text and Markdown have no mark of ours, so a sheet and a key are known by their wording."""
    if format in ("page", "anki"):
        return {target: PAGE if format == "page" else DECK}
    drawing = DRAWINGS[format]
    if format in ("html", "latex"):
        return {target: drawing, _key_path(target): drawing}
    return {
        target: FileKind("a sheet of exercises", drawing.suffixes, holds(" points. Give numbers as")),
        _key_path(target): FileKind("a sheet's key", drawing.suffixes, holds("key\n\n", " point", "Answers")),
    }


def _key_path(sheet_path: Path) -> Path:
    return sheet_path.with_stem(f"{sheet_path.stem}-key")


def sheet(title: str, questions: Sequence[Question]) -> Working:
    def body(question: Question) -> list[Step]:
        lines = [[blank.label, "_" * 30] for blank in question.blanks if blank.place is None]
        return [*question.statement, *filter(None, [question.grid]), Table("", (), lines)]

    opening = Note(f"{sum(question.points for question in questions)} points. {RULE}")
    return Working(
        title, None, [opening, *(Section(_heading(n, q), body(q), True) for n, q in enumerate(questions, 1))]
    )


def key(title: str, questions: Sequence[Question]) -> Working:
    def body(question: Question) -> list[Step]:
        answers = [
            [blank.label, blank.answer + " (or any as good)" * (len(set(map(tuple, blank.accepted))) > 1)]
            for blank in question.blanks
        ]
        return [
            Table("Answers", (), answers),
            *(step for part in question.solution.steps[1:-1] for step in getattr(part, "steps", ())),
        ]

    return Working(f"{title}: key", None, [Section(_heading(n, q), body(q), True) for n, q in enumerate(questions, 1)])


def deck(title: str, questions: Sequence[Question]) -> bytes:
    if not find_spec("genanki"):
        raise UsageError("an Anki deck needs genanki", "Install it: pip install 'workings[web]'")
    import genanki

    template = {"name": "Problem", "qfmt": "{{Question}}", "afmt": "{{FrontSide}}<hr id=answer>{{Solution}}"}
    model = genanki.Model(
        1_837_260_417, "workings", [{"name": "Question"}, {"name": "Solution"}], [template], html.stylesheet()
    )
    cards = genanki.Deck((1 << 30) + xxhash.xxh32_intdigest(title.encode()) % (1 << 30), title)
    for question in questions:
        [back] = key(title, [question]).steps
        cards.add_note(
            genanki.Note(model, [html.fragment(question.working(), styled=False), _markup(getattr(back, "steps", ()))])
        )
    with tempfile.TemporaryDirectory() as folder:
        genanki.Package(cards).write_to_file(Path(folder, "deck.apkg"))
        return Path(folder, "deck.apkg").read_bytes()


def _heading(number: int, question: Question) -> str:
    return f"{number}. {question.title} ({question.points} point{'s' * (question.points != 1)})"


def _markup(steps: Sequence[Step]) -> str:
    return html.fragment(Working("", None, steps), styled=False)
