"""The explorer's pages and its JSON API."""

import socket
import threading
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from typing import Annotated, Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel, Field

from workings import __version__
from workings.core.errors import UsageError, WorkingsError, require_choice, require_range
from workings.core.files import PathLike
from workings.core.progress import log
from workings.explain import html
from workings.explain.exhibit import Exhibit
from workings.explain.values import jsonable, printable
from workings.explain.working import Working
from workings.teaching import catalog
from workings.teaching.marking.feedback import Marking
from workings.teaching.outputs import quiz_page
from workings.teaching.practising import practice
from workings.teaching.problems import examples
from workings.teaching.solving import solve
from workings.web.exhibits import open_exhibits

MOST_REQUEST_BYTES, LONGEST_TEXT = 64_000, 1000
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
}
_ASSETS = {
    "": ("workings.web", "static/index.html"),
    **{name: ("workings.web", f"static/{name}") for name in ("app.js", "app.css", "stepper.js")},
    **{name: ("workings.explain", name) for name in ("working.css", "page.css")},
}
_MEDIA = {"html": "text/html", "js": "text/javascript", "css": "text/css"}


class Asking(BaseModel):
    model: str
    text: Annotated[str, Field(max_length=LONGEST_TEXT)]


class Solving(BaseModel):
    problem: Annotated[str, Field(description="TOML")]


class Drawing(BaseModel):
    topic: str = "all"
    seed: int = 0
    count: Annotated[int, Field(ge=1, le=10)] = 1


class Answering(Drawing):
    answers: Annotated[list[list[str]], Field(description="for each question, one for each blank")]


def create_app(exhibits: Mapping[str, Exhibit], hosts: Sequence[str] = LOOPBACK) -> FastAPI:
    # FastAPI's own pages for the API would load from the network; the explorer has one.
    app = FastAPI(title="workings", version=__version__, docs_url=None, redoc_url=None)
    locks = {name: threading.Lock() for name in exhibits}  # a model explains one text at a time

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

    def exhibit(name: str) -> Exhibit:
        require_choice("model", name, exhibits)
        return exhibits[name]

    def questions(drawing: Drawing) -> Any:
        require_choice("topic", drawing.topic, ["all", *catalog.TOPICS, *catalog.KINDS])  # and never a file
        return practice(drawing.topic, count=drawing.count, seed=drawing.seed)

    def markings(answering: Answering) -> list[Marking]:
        pairs = zip(questions(answering), answering.answers, strict=False)
        return [question.mark(answers[: len(question.blanks)]) for question, answers in pairs]

    @app.get("/api/models")
    def models() -> list[dict[str, Any]]:
        """The models that are open."""
        return [
            {
                "name": name,
                "kind": each.model.kind,
                "settings": jsonable(each.model.card.settings),
                "has_map": each.has_map,
            }
            for name, each in exhibits.items()
        ]

    @app.post("/api/explain")
    def explain(asking: Asking) -> dict[str, Any]:
        """A model's working for a text: its result, its steps as data, and those as HTML."""
        asked = exhibit(asking.model)
        with locks[asking.model]:
            working = asked.explain(asking.text)
        return _drawn(working)

    @app.post("/api/map")
    def word_map(asking: Asking) -> dict[str, str]:
        """A text's words among their neighbours, as SVG."""
        return {"svg": exhibit(asking.model).map(asking.text)}

    @app.get("/api/topics")
    def topics() -> dict[str, Any]:
        """The kinds of problem, by family."""
        return catalog.TOPICS

    @app.get("/api/examples/{kind}")
    def example(kind: str) -> dict[str, str]:
        """A commented problem to edit."""
        return {"problem": examples.example(kind)}

    @app.post("/api/solve")
    def work(solving: Solving) -> dict[str, Any]:
        """A problem's worked solution."""
        return _drawn(solve(solving.problem + "\n"))  # with a newline, it is never a file's name

    @app.post("/api/practice")
    def draw(drawing: Drawing) -> list[dict[str, Any]]:
        """Fresh questions, with their answers."""
        return list(map(quiz_page.as_data, questions(drawing)))

    @app.post("/api/mark")
    def mark(answering: Answering) -> list[list[bool]]:
        """Which answers to those questions earn their whole mark."""
        return [
            [mark.credit == 1 for mark in marking.marks[: len(answers)]]
            for marking, answers in zip(markings(answering), answering.answers, strict=False)
        ]

    @app.post("/api/feedback")
    def feedback(answering: Answering) -> list[dict[str, Any]]:
        """Each question's points, a verdict on each answer, and the calculation of the first wrong one."""
        return [marking.to_dict() for marking in markings(answering)]

    @app.get("/quiz.js", include_in_schema=False)
    def quiz_script() -> Response:
        return Response(quiz_page.script(), media_type=_MEDIA["js"])

    @app.get("/{name:path}", include_in_schema=False)
    def asset(name: str) -> Response:
        if name not in _ASSETS:
            return _refusal("There is no such page.", 404)
        package, path = _ASSETS[name]
        return Response(files(package).joinpath(path).read_bytes(), media_type=_MEDIA[path.rpartition(".")[2]])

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


def _drawn(working: Working) -> dict[str, Any]:
    return working.to_dict() | {"html": html.fragment(replace(working, title=""), styled=False)}


def _refusal(message: str, status: int) -> Response:
    return JSONResponse({"error": "\n".join(map(printable, message.split("\n")))}, status)
