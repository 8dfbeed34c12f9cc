"""The page that marks itself, and the data from which it and the explorer ask a question."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from importlib.resources import files
from typing import Any

import xxhash

from workings.explain import html
from workings.explain.layout import cells
from workings.explain.steps import Step, Table
from workings.explain.values import show
from workings.explain.working import Working
from workings.teaching.asking.questions import Blank, Question
from workings.teaching.marking.answers import CREDIT_RULE, RULE, TOLERANCE, Atom

_SCRIPTS = ("marking/answers.js", "marking/marking.js", "outputs/quiz.js")


def page(title: str, questions: Sequence[Question]) -> str:
    data = json.dumps(list(map(as_data, questions))).replace("<", "\\u003c")
    style = html.stylesheet() + html.page_style()
    code = f"{script()}\nshowQuiz(document.querySelector('main'), {data});"
    needs_script = "<noscript>This page needs JavaScript to ask its questions.</noscript>"
    return html.page(
        title, f"<style>{style}</style><h1>{escape(show(title))}</h1><main></main>{needs_script}<script>{code}</script>"
    )


def script() -> str:
    return "\n".join(files("workings.teaching").joinpath(name).read_text("utf-8") for name in _SCRIPTS)


def as_data(question: Question) -> dict[str, Any]:
    """For `showQuiz` and `markQuestion`. A student's answers are kept under its `fingerprint`."""
    asked = {
        "title": question.title,
        "points": question.points,
        "statement": _markup(question.statement),
        "grid": _grid_data(question.grid) if question.grid else None,
        "blanks": list(map(_blank_data, question.blanks)),
    }
    return asked | {
        "fingerprint": xxhash.xxh64_hexdigest(json.dumps(asked).encode()),
        "turns": list(map(asdict, question._turns())),
        "confusions": list(map(asdict, question.scheme.confusions)),
        "solution": _markup(question.solution.steps[1:]),
        "rule": f"{RULE} {CREDIT_RULE}",
        "tolerance": TOLERANCE,
    }


def atoms_data(atoms: Sequence[Atom]) -> list[Any]:
    """JavaScript cannot tell 4 from 4.0, and rounds a long whole number, so that goes as its digits."""
    return [{"whole": str(atom)} if isinstance(atom, int) else atom for atom in atoms]


def _blank_data(blank: Blank) -> dict[str, Any]:
    return {
        "label": blank.label,
        "answer": blank.answer,
        "accepted": list(map(atoms_data, blank.accepted)),
        "form": blank.form,
        "place": blank.place,
        "choices": list(map(asdict, blank.choices)),
        "takes_many": blank.takes_many,
        "mistakes": [{"remark": mistake.remark, "answer": atoms_data(mistake.answer)} for mistake in blank.mistakes],
    }


def _grid_data(grid: Table) -> dict[str, Any]:
    return {"caption": grid.caption, "columns": list(map(show, grid.columns)), "rows": cells(grid)}


def _markup(steps: Sequence[Step]) -> str:
    return html.fragment(Working("", None, steps), styled=False)
