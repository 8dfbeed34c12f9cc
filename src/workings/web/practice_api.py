"""The calls behind Practice."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from workings.core.errors import require_choice
from workings.teaching import catalog
from workings.teaching.marking.feedback import Marking
from workings.teaching.outputs import quiz_page
from workings.teaching.practising import practice
from workings.web.forms.words import FAMILIES
from workings.web.running import Run

router = APIRouter(prefix="/api")


class Drawing(BaseModel):
    topic: str = "all"
    seed: int = 0
    count: Annotated[int, Field(ge=1, le=10)] = 1


class Answering(Drawing):
    answers: Annotated[list[list[str]], Field(description="for each question, one for each blank")]


@router.get("/practice/topics", include_in_schema=False)
def topics() -> list[dict[str, Any]]:
    """In words and in groups. Each family is a topic too."""
    groups = [{"title": "Everything", "topics": [{"name": "all", "title": "Any topic"}]}]
    for family, kinds in catalog.TOPICS.items():
        title = FAMILIES[family]
        titles = {family: f"{title}: any question"}
        if len(kinds) > 1:
            titles |= {kind: catalog.title_of_kind(kind) for kind in kinds}
        groups.append({"title": title, "topics": [{"name": name, "title": words} for name, words in titles.items()]})
    return groups


@router.post("/practice")
async def draw(drawing: Drawing, run: Run) -> list[dict[str, Any]]:
    """Fresh questions, with their answers."""
    return await run(_drawn_questions, drawing)


@router.post("/mark")
async def mark(answering: Answering, run: Run) -> list[list[bool]]:
    """Which answers to those questions earn their whole mark."""
    return await run(_whole_marks, answering)


@router.post("/feedback")
async def feedback(answering: Answering, run: Run) -> list[dict[str, Any]]:
    """Each question's points, a verdict on each answer, and the calculation of the first wrong one."""
    return await run(_feedback, answering)


def _drawn_questions(drawing: Drawing) -> list[dict[str, Any]]:
    return list(map(quiz_page.as_data, _questions(drawing)))


def _whole_marks(answering: Answering) -> list[list[bool]]:
    return [
        [mark.credit == 1 for mark in marking.marks[: len(answers)]]
        for marking, answers in zip(_markings(answering), answering.answers, strict=False)
    ]


def _feedback(answering: Answering) -> list[dict[str, Any]]:
    return [marking.to_dict() for marking in _markings(answering)]


def _questions(drawing: Drawing) -> Any:
    require_choice("topic", drawing.topic, ["all", *catalog.TOPICS, *catalog.KINDS])  # and never a file
    return practice(drawing.topic, count=drawing.count, seed=drawing.seed)


def _markings(answering: Answering) -> list[Marking]:
    pairs = zip(_questions(answering), answering.answers, strict=False)
    return [question.mark(answers[: len(question.blanks)]) for question, answers in pairs]
