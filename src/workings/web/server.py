"""The explorer's pages and its JSON API."""

import socket
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response

from workings import __version__
from workings.core.errors import UsageError, WorkingsError, require_range
from workings.core.files import PathLike
from workings.core.progress import log
from workings.explain.exhibit import Exhibit
from workings.explain.values import printable
from workings.web import assets, explore_api, practice_api, solve_api
from workings.web.exhibits import open_exhibits

MOST_REQUEST_BYTES = 64_000
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}


def create_app(exhibits: Mapping[str, Exhibit], hosts: Sequence[str] = LOOPBACK) -> FastAPI:
    # FastAPI's own pages for the API would load from the network; the explorer has one.
    app = FastAPI(title="workings", version=__version__, docs_url=None, redoc_url=None)
    app.state.exhibits = exhibits

    @app.middleware("http")
    async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        """Another site can point its own name at this address, so the name is checked."""
        if _host_name(request.headers.get("host", "")) not in hosts:
            return _refusal("This server does not go by that name. See --allow-host.", 400)
        length = request.headers.get("content-length", "0")
        if "transfer-encoding" in request.headers or int(length) > MOST_REQUEST_BYTES:
            return _refusal(f"A request must state its length, of up to {MOST_REQUEST_BYTES:,} bytes.", 413)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(WorkingsError)
    def refuse(_: Request, error: Exception) -> Response:
        return _refusal(str(error), 422)

    @app.exception_handler(RequestValidationError)
    def refuse_shape(_: Request, error: RequestValidationError) -> Response:
        return _refusal("\n".join(f"{found['loc'][-1]}: {found['msg']}" for found in error.errors()), 422)

    @app.exception_handler(404)
    def refuse_address(_: Request, __: Exception) -> Response:
        return _refusal("There is no such page.", 404)

    for routes in (explore_api, solve_api, practice_api, assets):
        app.include_router(routes.router)
    return app


def serve(sources: Sequence[PathLike], host: str, port: int, other_names: Sequence[str]) -> None:
    require_range(0, 65_535, port=port)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(
            f"{host}, port {port}, cannot be used ({error.strerror})", "Choose another --port or --host."
        ) from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        exhibits = open_exhibits(sources)
        for each in exhibits.values():
            with suppress(WorkingsError):
                each.explain(each.first_text())
        if host not in LOOPBACK:
            log.warning("Anyone who can reach %s can use these models.", host)
        address = f"[{host}]" if ":" in host else host
        print(f"Open http://{address}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", flush=True)
        app = create_app(exhibits, [name.lower() for name in (*LOOPBACK, host, *other_names)])
        log.setLevel("ERROR")  # notices about a visitor's text are not the server's
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def _host_name(header: str) -> str:
    """Without the port, or the brackets of an IPv6 address."""
    host = header.lower()
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": "\n".join(map(printable, message.split("\n")))}, status)
