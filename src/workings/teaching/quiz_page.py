"""The page that marks itself."""

import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import Any

from workings.explain import html
from workings.explain.steps import Step
from workings.explain.working import Working
from workings.teaching.marking import RULE, TOLERANCE
from workings.teaching.questions import Question


def as_data(question: Question) -> dict[str, Any]:
    """For quiz.js."""
    blanks = [
        {"label": b.label, "answer": b.answer, "accepted": b.accepted, "step": _markup(b.steps)}
        for b in question.blanks
    ]
    return {
        "title": question.title,
        "points": question.points,
        "statement": _markup([*question.statement, *filter(None, [question.grid])]),
        "blanks": blanks,
        "rule": RULE,
        "tolerance": TOLERANCE,
    }


def page(title: str, questions: Sequence[Question]) -> str:
    data, assets = json.dumps(list(map(as_data, questions))).replace("<", "\\u003c"), files(__package__)
    style = html.stylesheet() + html.page_style()
    script = f"{assets.joinpath('quiz.js').read_text('utf-8')}\nshowQuiz(document.querySelector('main'), {data});"
    return html.page(title, f"<style>{style}</style><h1>{escape(title)}</h1><main></main><script>{script}</script>")


def _markup(steps: Sequence[Step]) -> str:
    return html.fragment(Working("", None, steps), styled=False)
