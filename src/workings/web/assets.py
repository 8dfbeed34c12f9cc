"""The files that the pages are made of."""

from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import Response

from workings.teaching.outputs import quiz_page

router = APIRouter(include_in_schema=False)
_MEDIA = {".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}


@router.get("/quiz.js")
def quiz_script() -> Response:
    return Response(quiz_page.script(), media_type=_MEDIA[".js"])


@router.get("/{name:path}")
def asset(name: str) -> Response:
    path = _assets().get(name or "index.html")
    if path is None:
        raise HTTPException(404)
    return Response(path.read_bytes(), media_type=_MEDIA[path.suffix])


def _assets() -> dict[str, Path]:
    """By their addresses: those under static/, and those that draw a working. No address is ever made a path."""
    folders = [Path(str(files("workings.explain"))), Path(str(files("workings.web"))) / "static"]
    return {
        path.relative_to(folder).as_posix(): path
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix in _MEDIA
    }
