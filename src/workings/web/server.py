"""The explorer's pages and its JSON API."""

import socket
import threading
from collections.abc import Mapping, Sequence

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response

from workings import __version__
from workings.core import memory
from workings.core.errors import UsageError, WorkingsError, require_range
from workings.core.files import PathLike
from workings.core.progress import log
from workings.core.sizes import parse_size
from workings.explain.exhibit import Exhibit
from workings.web import assets, explore_api, practice_api, solve_api
from workings.web.guard import Guard, refusal
from workings.web.pool import Pool
from workings.web.running import InThisProcess
from workings.web.sharing import WORKERS
from workings.web.tasks import Limits, UnfinishedError
from workings.web.wording import for_page, misfit_for_page

LOOPBACK = ("127.0.0.1", "localhost", "::1")
_LEAST_MEMORY, _USUAL_MEMORY = 10_000_000, 1_000_000_000


def create_app(exhibits: Mapping[str, Exhibit] | Pool, hosts: Sequence[str] = LOOPBACK) -> FastAPI:
    """A pool holds requests to its limits. With open exhibits, the work is done in this process, and has none."""
    # FastAPI's own pages for the API would load from the network; the explorer has one.
    app = FastAPI(title="workings", version=__version__, docs_url=None, redoc_url=None)
    app.state.workers = exhibits if isinstance(exhibits, Pool) else InThisProcess(exhibits)
    app.add_middleware(Guard, hosts=hosts)

    @app.exception_handler(WorkingsError)
    async def refuse(_: Request, error: WorkingsError) -> Response:
        return refusal(for_page(error), 422)

    @app.exception_handler(UnfinishedError)
    async def give_up(_: Request, error: UnfinishedError) -> Response:
        return refusal(error.sentence, error.status)

    @app.exception_handler(RequestValidationError)
    async def refuse_shape(_: Request, error: RequestValidationError) -> Response:
        return refusal("\n".join(map(misfit_for_page, error.errors())), 422)

    @app.exception_handler(404)
    async def refuse_address(_: Request, __: Exception) -> Response:
        return refusal("There is no such page.", 404)

    for routes in (explore_api, solve_api, practice_api, assets):
        app.include_router(routes.router)
    return app


def request_limits(seconds: float, size: str | None) -> Limits:
    """Without a size, the workers together stay within what the program may use."""
    if size is None:
        return Limits(seconds, min(_USUAL_MEMORY, memory.cap() // WORKERS))
    if parse_size(size) < _LEAST_MEMORY:
        raise UsageError(f"a memory limit of {size} is too small", "Give 10MB or more, such as 500MB or 2GB.")
    return Limits(seconds, parse_size(size))


def serve(sources: Sequence[PathLike], host: str, port: int, other_names: Sequence[str], limits: Limits) -> None:
    with _listener(host, port) as listener, Pool(list(map(str, sources)), limits, [__name__]) as pool:
        if host not in LOOPBACK:
            log.warning("Anyone who can reach %s can use these models.", host)
        app = create_app(pool, [name.lower() for name in (*LOOPBACK, host, *other_names)])
        address = f"[{host}]" if ":" in host else host
        print(f"Open http://{address}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", flush=True)
        _answer_until_interrupted(app, listener)


def _listener(host: str, port: int) -> socket.socket:
    require_range(0, 65_535, port=port)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = f"{host}, port {port}, cannot be used ({error.strerror})"
        raise UsageError(cause, "Choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _answer_until_interrupted(app: FastAPI, listener: socket.socket) -> None:
    """On the main thread, Uvicorn would take Ctrl-C for itself, and wait for every open request."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(0.1)  # on Windows, Ctrl-C cannot end a wait
    finally:
        server.should_exit = True
