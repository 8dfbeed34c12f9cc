"""Drawing the report's sections. A template lies in the folder of its family, and escapes all that it is given."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from workings.core.sizes import format_size
from workings.explain import html
from workings.explain.plots import legible_width
from workings.explain.values import Quoted, show
from workings.explain.working import Working


def render(template: str, **values: Any) -> Markup:
    """Fill a template, which is named by its path within the package."""
    return Markup(_environment().get_template(template).render(**values))


def annotated_section(model: Any, example: str, *, title: str, about: str, scores: Mapping[str, str]) -> Markup:
    """For a model that learned from annotated data. `scores` has a caption for each score that is worth showing."""
    card = model.card
    return render(
        "building/annotated.html.j2",
        title=title,
        about=about,
        data=[(count, name) for name, count in card.data.items() if isinstance(count, int)],
        scores=[(f"{card.scores[name]:.1%}", caption) for name, caption in scores.items() if name in card.scores],
        working=model.explain(example),
    )


def gist_with_score(model: Any, score: str, name: str) -> str:
    """Its algorithm and one score. Too little data leaves no scores."""
    algorithm = model.card.settings["algorithm"]
    if score not in model.card.scores:
        return algorithm
    return f"{algorithm}; {name} {model.card.scores[score]:.3f} held out"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workings", ""), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"show": show, "size": format_size, "token": _token, "drawn": _drawn}
    environment.filters["legible_width"] = legible_width
    return environment


def _token(token: str) -> str:
    return show(Quoted(token))


def _drawn(working: Working) -> Markup:
    return Markup(html.fragment(working, styled=False))
