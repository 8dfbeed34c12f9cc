"""The calls behind Solve."""

from dataclasses import asdict, replace
from random import Random
from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from workings.core.errors import WorkingsError
from workings.explain.steps import Section
from workings.explain.working import Working
from workings.teaching import catalog
from workings.teaching.problems import examples
from workings.teaching.solving import solve, written
from workings.web.forms.filling import filled
from workings.web.forms.reading import Reading, Typed
from workings.web.forms.slips import Slip, slips_of
from workings.web.forms.toml import form_of, toml_of
from workings.web.forms.widgets import widgets_of
from workings.web.forms.words import FAMILIES
from workings.web.replies import drawn
from workings.web.running import Run
from workings.web.wording import for_page

router = APIRouter(prefix="/api")


class Solving(BaseModel):
    problem: Annotated[str, Field(description="TOML")]


class Form(BaseModel):
    kind: str
    values: dict[str, Typed]


@router.get("/topics")
def topics() -> dict[str, Any]:
    """The kinds of problem, by family."""
    return catalog.TOPICS


@router.get("/examples/{kind}")
def example(kind: str) -> dict[str, str]:
    """A commented problem to edit."""
    return {"problem": examples.example(kind)}


@router.post("/solve")
async def work(solving: Solving, run: Run) -> dict[str, Any]:
    """A problem's worked solution."""
    return await run(_solved, solving.problem)


def _solved(problem: str) -> dict[str, Any]:
    return drawn(solve(problem + "\n"))  # with a newline, it is never a file's name


@router.get("/forms", include_in_schema=False)
def families() -> list[dict[str, Any]]:
    """The kinds by family, with their names in words."""
    return [
        {"title": FAMILIES[family], "kinds": {kind: catalog.title_of_kind(kind) for kind in kinds}}
        for family, kinds in catalog.TOPICS.items()
    ]


@router.get("/forms/{kind}", include_in_schema=False)
def form(kind: str) -> dict[str, Any]:
    """What a kind is for, its widgets, and an example to open on."""
    about = " ".join((catalog.class_of(kind).__doc__ or "").replace("`", "").split())
    widgets = [asdict(widget) for widget in widgets_of(kind)]
    return {"kind": kind, "about": about, "widgets": widgets, "example": drawn_values(kind, 1)}


@router.get("/forms/{kind}/{seed}", include_in_schema=False)
def drawn_values(kind: str, seed: int) -> dict[str, Any]:
    """Another example, as the texts of its form."""
    return filled(kind, catalog.drawn_fields(kind, Random(seed)))


@router.post("/forms/solve", include_in_schema=False)
async def work_draft(draft: Form | Solving, run: Run) -> JSONResponse:
    """The solution of a form or a text, or its slips. Either way, the reply has the problem in its other shape."""
    if isinstance(draft, Form):
        reply = await run(_solved_form, draft.model_dump())
    else:
        reply = await run(_solved_text, draft.problem)
    return JSONResponse(reply, 422 if "error" in reply else 200)


def _solved_form(typed: dict[str, Any]) -> dict[str, Any]:
    draft = Form(**typed)
    reading = Reading(draft.kind, draft.values)
    reply, slips = {"text": toml_of(reading.fields)}, reading.slips
    if not slips:
        try:
            return reply | _shown(solve(reading.fields))
        except WorkingsError as error:
            slips = slips_of(error, draft.kind, reading.places, reading.texts)
    return reply | {"error": slips[0].message, "slips": list(map(_as_data, slips))}


def _solved_text(text: str) -> dict[str, Any]:
    reply = {"form": form_of(text)}
    try:
        return reply | _shown(solve(text + "\n"))
    except WorkingsError as error:
        return reply | {"error": for_page(error)}


def _as_data(slip: Slip) -> dict[str, Any]:
    return {"message": slip.message, **slip.place._asdict()}


def _shown(working: Working) -> dict[str, Any]:
    """The statement is folded away, as the form beside it says the same."""
    statement, *rest = working.steps
    if isinstance(statement, Section):
        working = replace(working, steps=[Section(statement.title, statement.steps, False), *rest])
    return {"answer": working.answer or written(working.result), "html": drawn(working)["html"]}
