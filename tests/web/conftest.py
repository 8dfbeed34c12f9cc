import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright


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
