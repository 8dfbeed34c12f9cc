"""The calls behind Explore."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from workings.core.errors import UsageError
from workings.core.families import Caption, families
from workings.explain.exhibit import Exhibit
from workings.explain.values import jsonable
from workings.web import cards
from workings.web.examples import example_for
from workings.web.replies import LONGEST_TEXT, drawn
from workings.web.running import Run

router = APIRouter(prefix="/api")
MOST_WORDS, MOST_NEIGHBORS, MOST_LINES = 24, 48, 1000


class Asking(BaseModel):
    model: str
    text: Annotated[str, Field(max_length=LONGEST_TEXT)]


class AskingForCard(Asking):
    with_working: bool = False


class AskingForNeighbors(AskingForCard):
    words: Annotated[list[Annotated[str, Field(max_length=LONGEST_TEXT)]], Field(max_length=MOST_WORDS)] = []
    neighbors: Annotated[int, Field(ge=1, le=MOST_NEIGHBORS)] = 6


class Searching(AskingForCard):
    phrase: Annotated[str, Field(max_length=LONGEST_TEXT)] = ""
    sort: Literal["left", "right"] | None = None
    ignore_case: bool = True
    lines: Annotated[int, Field(ge=1, le=MOST_LINES)] = 8


class Numbered(BaseModel):
    number: Annotated[int, Field(ge=0, lt=2**31)] = 0


@router.get("/models")
async def models(run: Run) -> list[dict[str, Any]]:
    """The models that are open."""
    return await run.with_exhibits(_described)


@router.post("/explain")
async def explain(asking: Asking, run: Run) -> dict[str, Any]:
    """A model's working for a text: its result, its steps as data, and those as HTML."""
    return await run.with_exhibit(asking.model, _explained, asking.text)


@router.post("/map")
async def word_map(asking: Asking, run: Run) -> dict[str, str]:
    """A text's words among their neighbours, as SVG."""
    return await run.with_exhibit(asking.model, _mapped, asking.text)


@router.post("/sample")
async def sample(asking: Numbered, run: Run) -> dict[str, str]:
    """A sentence that suits the open models. Each number gives another."""
    return await run.with_exhibits(example_for, asking.number)


@router.post("/card")
async def card(asking: AskingForCard, run: Run) -> dict[str, Any]:
    """A model's answer for a text, in brief."""
    return await run.with_exhibit(asking.model, _card, "lead", asking.text, asking.with_working)


@router.post("/neighbors")
async def neighbors(asking: AskingForNeighbors, run: Run) -> dict[str, Any]:
    """The neighbours of a text's words among word vectors, and spellings for the words that have none."""
    arguments = (asking.text, asking.words, asking.neighbors, asking.with_working)
    return await run.with_exhibit(asking.model, _card, "neighbors", *arguments)


@router.post("/concordance")
async def concordance(asking: Searching, run: Run) -> dict[str, Any]:
    """An index's lines for a phrase, or else for a word of the text."""
    options = {"sort": asking.sort, "ignore_case": asking.ignore_case, "top": asking.lines}
    arguments = (asking.text, asking.phrase, options, asking.with_working)
    return await run.with_exhibit(asking.model, _card, "concordance", *arguments)


def _card(exhibit: Exhibit, view: str, *arguments: Any) -> dict[str, Any]:
    if view != exhibit.view:
        call = "card" if exhibit.view == "lead" else exhibit.view
        raise UsageError("this call is for another kind of model", f"For this one, use /api/{call}.")
    return cards.BY_VIEW[view](exhibit, *arguments)


def _caption(kind: str) -> Caption:
    family = families()[kind]
    return family.caption or Caption(family.summary.rstrip("."))


def _described(exhibits: Mapping[str, Exhibit]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "kind": each.model.kind,
            "settings": jsonable(each.model.card.settings),
            "has_map": each.has_map,
            **_caption(each.model.kind)._asdict(),
            "view": each.view,
            "is_compared": each.is_compared,
            "has_evidence": each.evidence is not None,
        }
        for name, each in exhibits.items()
    ]


def _explained(exhibit: Exhibit, text: str) -> dict[str, Any]:
    return drawn(exhibit.explain(text))


def _mapped(exhibit: Exhibit, text: str) -> dict[str, str]:
    return {"svg": exhibit.map(text)}
