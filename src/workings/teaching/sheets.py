"""Questions for others: a printable sheet with its key, a page that marks itself, and an Anki deck."""

import json
import tempfile
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import xxhash

from workings.core.errors import UsageError, require_range
from workings.core.files import PathLike, check_output, exporting
from workings.core.model import export_format
from workings.explain import html
from workings.explain.working import Note, Section, Step, Table, Working
from workings.teaching.catalog import Source
from workings.teaching.exercises import Question, practice
from workings.teaching.marking import RULE, TOLERANCE

FORMATS = {".html": "html", ".tex": "latex", ".md": "markdown", ".txt": "text", ".apkg": "anki", "": "page"}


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
    """Returns the files. Variants are numbered, and each sheet has a `-key` beside it."""
    require_range(1, 500, variants=variants)
    format, path, outputs = export_format(path, format, FORMATS), Path(path), dict[Path, bytes | Working]()
    for number in range(1, variants + 1):
        questions = practice(*topics, seed=seed, variant=number - 1, vary=vary or number > 1, **options)
        name, target = (
            (title, path) if variants == 1 else (f"{title}, variant {number}", path.with_stem(f"{path.stem}-{number}"))
        )
        if format in ("page", "anki"):
            outputs[target] = page(name, questions).encode() if format == "page" else deck(name, questions)
        else:
            outputs |= {target: sheet(name, questions), target.with_stem(f"{target.stem}-key"): key(name, questions)}
    for target in outputs:
        check_output(target, [topic for topic in topics if isinstance(topic, str | Path) and "\n" not in str(topic)])
    for target, content in outputs.items():
        with exporting(target) as file:
            file.write(
                content if isinstance(content, bytes) else content.render(format).encode(errors="backslashreplace")
            )
    return list(outputs)


def sheet(title: str, questions: Sequence[Question]) -> Working:
    def body(question: Question) -> list[Step]:
        return [*question.statement, Table("", (), [[blank.label, "_" * 30] for blank in question.blanks])]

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


def as_data(question: Question) -> dict[str, Any]:
    """For quiz.js."""
    blanks = [
        {"label": b.label, "answer": b.answer, "accepted": b.accepted, "step": _markup(b.steps)}
        for b in question.blanks
    ]
    return {
        "title": question.title,
        "points": question.points,
        "statement": _markup(question.statement),
        "blanks": blanks,
        "rule": RULE,
        "tolerance": TOLERANCE,
    }


def page(title: str, questions: Sequence[Question]) -> str:
    data, assets = json.dumps(list(map(as_data, questions))).replace("<", "\\u003c"), files(__package__)
    style = html.stylesheet() + html.page_style()
    script = f"{assets.joinpath('quiz.js').read_text('utf-8')}\nshowQuiz(document.querySelector('main'), {data});"
    return html.page(title, f"<style>{style}</style><h1>{escape(title)}</h1><main></main><script>{script}</script>")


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
