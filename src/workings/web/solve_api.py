"""The calls behind Solve."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from workings.teaching import catalog
from workings.teaching.problems import examples
from workings.teaching.solving import solve
from workings.web.replies import drawn
from workings.web.running import Run

router = APIRouter(prefix="/api")


class Solving(BaseModel):
    problem: Annotated[str, Field(description="TOML")]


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
