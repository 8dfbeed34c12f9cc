"""Prints a file as its user would, and reads the printed pages back."""

import shutil
import subprocess
from typing import NamedTuple

import pytest
from lxml import html
from playwright.sync_api import sync_playwright

# A file's suffix, and the paper that a browser is given.
ROUTES = [(".pdf", None), (".html", "A4"), (".html", "Letter"), (".tex", None)]
MARGIN = 45  # points, of the 51 that are asked for


class Word(NamedTuple):
    text: str
    page: int
    left: float
    room_at_the_sides: float
    height: float


def tool(name):
    return shutil.which(name) or pytest.skip(f"needs {name}")


@pytest.fixture(scope="module")
def printed():
    """From a file to the words on its printed pages."""
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=tool("chromium")).new_page()

        def printed(path, paper=None):
            if path.suffix == ".html":
                tab.goto(path.as_uri())
                tab.pdf(path=path.with_suffix(".pdf"), format=paper)
            elif path.suffix == ".tex":
                command = [tool("pdflatex"), "-interaction=nonstopmode", path.name]
                subprocess.run(command, cwd=path.parent, capture_output=True, check=True)
            return words_of(path.with_suffix(".pdf"))

        yield printed


def words_of(pdf):
    boxes = subprocess.run([tool("pdftotext"), "-bbox", pdf, "-"], capture_output=True, check=True).stdout
    return [
        Word(
            word.text or "",
            number,
            float(word.get("xmin")),
            min(float(word.get("xmin")), float(page.get("width")) - float(word.get("xmax"))),
            float(word.get("ymax")) - float(word.get("ymin")),
        )
        for number, page in enumerate(html.fromstring(boxes, parser=html.HTMLParser(encoding="utf-8")).iter("page"))
        for word in page.iter("word")
    ]


def text_of(words):
    return " ".join(word.text for word in words)


def in_the_margins(words):
    return [word for word in words if word.room_at_the_sides < MARGIN]
