import pytest
from playwright.sync_api import expect

from spaces.lib import server_link
from tests.browser.steps import agree, click
from tests.support.installation import Installation, Server
from tests.support.make import eventually


@pytest.mark.presses("server_stop")
def test_the_workshop_shows_the_background_server_and_stops_it(open_page, tmp_path):
    installation = Installation(tmp_path / "data", XINGXI_BACKGROUND="", BROWSER="true")
    space = installation.run("space", "create", "Work")["id"]
    link = installation.attempt("open").stdout.strip()
    page = open_page(Server(None, link.partition("/?")[0], link))
    page.goto(f"/s/{space}/workshop/")
    click(page, "Server", "link")
    expect(page.get_by_text("is running in the background")).to_be_visible()
    page.get_by_role("button", name="Stop the server").click()
    agree(page, "Stop the server")
    expect(page.get_by_role("heading", name="The server has stopped")).to_be_visible()
    eventually(lambda: not server_link.is_running(installation.folder))
