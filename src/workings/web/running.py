"""How a route has its work done: `await run(function, *arguments)`, where it declares `run: Run`.

The work may be done in another process. So the function is a top-level one, and takes and returns plain data.
"""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import Depends, Request

from workings.core.errors import require_choice
from workings.explain.exhibit import Exhibit
from workings.web.pool import Pool
from workings.web.tasks import Task, abandoned


class InThisProcess:
    """Does tasks in turn, on exhibits that are already open. Unlike a `Pool`, it cannot hold them to limits."""

    def __init__(self, exhibits: Mapping[str, Exhibit]) -> None:
        self.names = list(exhibits)
        self._exhibits = exhibits
        self._thread = ThreadPoolExecutor(max_workers=1)

    def submit(self, task: Task) -> Future[Any]:
        return self._thread.submit(task.do, self._exhibits)


class Runner:
    """Does the work of one request, for as long as its client waits."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._workers: Pool | InThisProcess = request.app.state.workers

    async def __call__(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(*arguments)`."""
        return await self._result(Task(function, arguments))

    async def with_exhibit(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(exhibit, *arguments)`, for the open model of that name."""
        require_choice("model", name, self._workers.names)
        return await self._result(Task(function, arguments, model=name))

    async def with_exhibits(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(exhibits, *arguments)`, with all the open models by name."""
        return await self._result(Task(function, arguments, takes_all_models=True))

    async def _result(self, task: Task) -> Any:
        answer = asyncio.wrap_future(self._workers.submit(task))
        departure = asyncio.create_task(self._departure())
        try:
            await asyncio.wait([answer, departure], return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise abandoned()
            return answer.result()
        finally:
            answer.cancel()
            departure.cancel()

    async def _departure(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass


Run = Annotated[Runner, Depends(Runner)]
