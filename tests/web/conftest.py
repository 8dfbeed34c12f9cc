import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """No script may fail or raise a dialog, and nothing may come from elsewhere."""
    page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request", lambda request: urlsplit(request.url).hostname in (None, "127.0.0.1") or faults.append(request.url)
    )
    yield page
    assert not faults and page.evaluate("document.documentElement.scrollWidth") <= 390
    page.close()


@pytest.fixture(scope="session")
def serving():
    """`with serving(folder) as address:` runs the explorer on a free port, or on the one given."""

    @contextmanager
    def run(*sources, port=0):
        command = [sys.executable, "-m", "workings", "serve", *sources, "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield re.search(r"http\S+", process.stdout.readline())[0]
            finally:
                process.terminate()

    return run


@pytest.fixture(scope="session")
def assert_accessible():
    """The page as it stands passes axe-core at WCAG AA, in light and in dark."""
    axe = Axe()

    def check(page):
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            results = axe.run(page, options={"runOnly": WCAG_AA, "resultTypes": ["violations"]})
            assert not results.violations_count, f"In {scheme}: {results.generate_report()}"

    return check
