import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, installation):
    """Starts a real `serve` and gives a signed-in page. Any script error or blocked load fails the test."""
    errors = []

    def note(message):
        if message.type == "error" and "status of 4" not in message.text and "Error Code 4" not in message.text:
            errors.append(message.text)

    with ExitStack() as stack:

        def open_page(**options):
            server = stack.enter_context(installation.serve())
            options = {"locale": "en-US", "viewport": {"width": 1440, "height": 900}} | options
            page = stack.enter_context(browser.new_context(base_url=server.url, **options)).new_page()
            page.set_default_timeout(30_000)
            page.on("console", note)
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.goto(server.sign_in_link)
            return page

        yield open_page
    assert errors == []
