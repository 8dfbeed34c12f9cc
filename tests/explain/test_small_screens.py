from playwright.sync_api import sync_playwright
from printing import tool

from workings.explain.steps import Excerpt, Occurrences
from workings.explain.working import Working


def test_lines_of_a_corpus_fit_a_phone():
    lines = [Excerpt("far left " * 9, "here", " far right" * 9, "a.txt:1"), Excerpt("x" * 200, "here", "", "y" * 90)]
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=tool("chromium")).new_page()
        tab.set_viewport_size({"width": 320, "height": 600})
        tab.set_content(Working("Title", None, [Occurrences("Lines", 2, lines)]).render("html"))
        assert tab.evaluate("[...document.querySelectorAll('html, figure')].every(e => e.scrollWidth <= e.clientWidth)")
