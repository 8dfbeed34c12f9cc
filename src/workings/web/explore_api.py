"""The calls behind Explore."""

from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from workings.explain.exhibit import Exhibit
from workings.explain.values import jsonable
from workings.web.replies import LONGEST_TEXT, drawn
from workings.web.running import Run

router = APIRouter(prefix="/api")


class Asking(BaseModel):
    model: str
    text: Annotated[str, Field(max_length=LONGEST_TEXT)]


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


def _described(exhibits: Mapping[str, Exhibit]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "kind": each.model.kind,
            "settings": jsonable(each.model.card.settings),
            "has_map": each.has_map,
        }
        for name, each in exhibits.items()
    ]


def _explained(exhibit: Exhibit, text: str) -> dict[str, Any]:
    return drawn(exhibit.explain(text))


def _mapped(exhibit: Exhibit, text: str) -> dict[str, str]:
    return {"svg": exhibit.map(text)}
