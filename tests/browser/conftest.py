"""One real `serve` for the whole run, on this process's own data folder.

A test makes what it needs through the ORM in a space of its own, works the page, and reads back what was stored.
"""

import os
import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.conf import settings
from django.urls import resolve
from playwright.sync_api import expect, sync_playwright

from spaces.llm import model_settings
from spaces.models import Preference
from spaces.services import create_space
from tests.support.installation import Installation
from tests.support.model_server import model_server

expect.set_options(timeout=15_000)

# The first draws no window of its own around each page, and so takes far less time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, PROGRAMS)), None)
DESKTOP = {"locale": "en-US", "viewport": {"width": 1440, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
# What the browser and htmx log of a refused request or a stopped server, both of which the page reports.
HANDLED = ("status of 4", "Error Code 4", "CONNECTION_REFUSED", "htmx:sendError", "htmx:afterRequest")


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on the PATH.")
    # Playwright runs an event loop in this thread, which Django takes for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def served(browser):
    return Installation(settings.DATA_DIR)


@pytest.fixture(scope="session")
def server(served, django_db_blocker):
    with served.serve() as server, django_db_blocker.unblock():
        yield server


@pytest.fixture
def space(server):
    yield create_space(f"Harbour {uuid4().hex[:6]}")
    Preference.objects.all().delete()
    model_settings.clear_key()


@pytest.fixture
def model(space):
    """Chosen as the settings page does it, since the server's environment is fixed by now."""
    with model_server() as scripted:
        model_settings.save(provider="local", deepseek_model="", local_url=scripted.url, local_model="scripted")
        yield scripted


@pytest.fixture
def open_page(browser, server, request):
    """Opens a signed-in tab. The test fails on a script error, or if no control posted to a route that it `presses`."""
    errors, posted = [], set()

    def note_error(message):
        if message.type == "error" and not any(words in message.text for words in HANDLED):
            errors.append(message.text)

    def note_post(response):
        if response.request.method == "POST" and response.status < 400:
            posted.add(resolve(urlsplit(response.url).path).url_name)

    with ExitStack() as stack:

        def open_page(server=server, **options):
            context = stack.enter_context(browser.new_context(base_url=server.url, **DESKTOP | options))
            context.set_default_timeout(15_000)
            context.on("console", note_error)
            context.on("weberror", lambda failure: errors.append(str(failure.error)))
            context.on("response", note_post)
            context.request.get(server.sign_in_link, max_redirects=0)
            return context.new_page()

        yield open_page
    assert errors == []
    assert {route for mark in request.node.iter_markers("presses") for route in mark.args} - posted == set()


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def phone(open_page):
    return open_page(**PHONE)
