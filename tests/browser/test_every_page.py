"""Follows links until it has seen every kind of page, and checks each."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from chat.sessions import create_session
from spaces.services import update_space
from tests.browser.samples import add_sample
from tests.browser.steps import visit
from tests.support import make
from tests.support.installation import result_of
from tests.support.model_server import model_server

# Within the space, since the other tests' spaces are on the same server.
LINKS = """links => links
  .filter((a) => a.origin === location.origin && !a.matches(".brand, .spaces [href^='/s/']"))
  .map((a) => a.href)"""
LONG_TITLE = "Quarterly_planning_" * 8


def crawl(page):
    waiting, seen = [page.url], set()
    while waiting:
        url = waiting.pop(0)
        kind = re.sub(r"[0-9a-f-]{36}", "", url if "review/?kind" in url else url.partition("?")[0]).partition("#")[0]
        if kind not in seen:
            seen.add(kind)
            assert page.goto(url).ok, url
            waiting += page.locator("a[href]:not([hx-boost=false])").evaluate_all(LINKS)
            yield url


@pytest.mark.parametrize(
    ("locale", "theme", "width"),
    [
        ("zh-CN", "light", 390),
        pytest.param("en-US", "dark", 1440, marks=pytest.mark.soak),
        pytest.param("zh-CN", "light", 800, marks=pytest.mark.soak),
        pytest.param("en-US", "light", 390, marks=pytest.mark.soak),
    ],
)
def test_every_page_is_accessible_and_fits(open_page, space, locale, theme, width):
    page = open_page(locale=locale, color_scheme=theme, viewport={"width": width, "height": 900})
    visit(page, "space", add_sample(space, "en" if locale == "en-US" else "zh-hans"))
    make.said(space, LONG_TITLE, session=create_session(space, LONG_TITLE[:100]))
    make.memory(space, LONG_TITLE, LONG_TITLE)
    make.pending(space, LONG_TITLE.lower() + "?", LONG_TITLE.lower())
    make.source(space, LONG_TITLE, LONG_TITLE)
    faults, count = [], 0
    for url in crawl(page):
        count += 1
        found = Axe().run(page).response["violations"]
        faults += [(url, v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((url, "too wide"))
    assert faults == []
    assert count >= 30


def test_script_and_remote_images_in_stored_text_stay_inert(model, page, space, served):
    with model_server() as elsewhere:
        image = f"{elsewhere.url}/pixel.png"
        text = f"<script>window.ran=1</script><img src=x onerror='window.ran=1'>![a]({image}) [b](javascript:ran=1)"
        update_space(space, name="<img src=x onerror=ran=1>", description="", persona="", chat_recall=True)

        async def play(client):
            source = await result_of(client, "wiki_ingest", title=text, body=text)
            evidence = [{"sourceId": source["id"], "quote": text}]
            memory = await result_of(client, "memory_propose", title=text, body=text, kind="rule", evidence=evidence)
            served.run("review", "accept", memory["id"], "--space", space.uuid)
            target, cited = (
                {"kind": "knowledge", "id": memory["id"], "revision": 1},
                {"kind": "source", "id": source["id"], "quote": text},
            )
            await result_of(
                client, "memory_change_propose", kind="change", title=text[:99], body=text, target=target, source=cited
            )
            await result_of(client, "memory_submit", facts=[{"type": "rule", "text": text}], module=text)
            await result_of(client, "memory_recall", task=text)
            model.says(text)
            session = await result_of(client, "session_create", title=text[:99])
            await result_of(client, "chat_reply", sessionId=session["id"], body=text, clientId="1")

        served.agent(play, "--space", str(space.uuid))
        requested = []
        visit(page, "space", space)
        page.on("request", lambda request: requested.append(request.url))
        shown = 0
        for url in crawl(page):
            assert page.evaluate("window.ran") is None, url
            assert page.locator("img, main script, [href^='javascript']").count() == 0, url
            shown += "<script>" in page.locator("main").inner_text()
    assert shown >= 12
    assert not [url for url in requested if url.startswith(elsewhere.url)]
