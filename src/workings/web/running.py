"""How a route has its work done: `await run(function, *arguments)`, where it declares `run: Run`.

The work may be done in another process. So the function is a top-level one, and takes and returns plain data.
"""

import threading
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool

from workings.core.errors import require_choice
from workings.explain.exhibit import Exhibit

_ONE_AT_A_TIME = threading.Lock()


class Runner:
    """Does the work of one request."""

    def __init__(self, request: Request) -> None:
        self._exhibits: Mapping[str, Exhibit] = request.app.state.exhibits

    async def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(*arguments)`."""
        return await run_in_threadpool(_alone, function, *arguments)

    async def with_exhibit(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(exhibit, *arguments)`, for the open model of that name."""
        require_choice("model", name, self._exhibits)
        return await self(function, self._exhibits[name], *arguments)

    async def with_exhibits(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(exhibits, *arguments)`, with all the open models by name."""
        return await self(function, self._exhibits, *arguments)


def _alone(function: Callable[..., Any], *arguments: Any) -> Any:
    with _ONE_AT_A_TIME:
        return function(*arguments)


Run = Annotated[Runner, Depends(Runner)]
