"""The MCP SDK's own OAuth client signs in to a real team server, through a real browser."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue
from urllib.parse import parse_qsl, urlsplit

import httpx2
import mcp
import pytest
from mcp.client.auth import AuthorizationCodeResult, OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata
from playwright.sync_api import expect

from tests.browser.conftest import PHONE
from tests.browser.steps import agree
from tests.browser.test_team import check_accessible_and_fits, sign_in
from tests.support.installation import result_of
from tests.support.team import PASSWORD, joined, team_installation


class AskedToSignInError(Exception):
    pass


class Callback(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        if self.path.startswith("/back"):
            self.server.answers.put(dict(parse_qsl(urlsplit(self.path).query)))

    def log_message(self, *_arguments):
        pass


class Connector(HTTPServer):
    """It is also the SDK's storage of tokens."""

    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), Callback)
        self.url, self.tokens, self.client = f"{url}/mcp", None, None
        self.pages, self.answers = Queue(), Queue()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    def run(self, play, *, may_sign_in=False):
        async def open_page(url):
            if not may_sign_in:
                raise AskedToSignInError
            self.pages.put(url)

        async def wait_for_code():
            return AuthorizationCodeResult(**await asyncio.to_thread(self.answers.get, timeout=30))

        async def session():
            about = OAuthClientMetadata(
                client_name="Assistant", redirect_uris=[f"http://127.0.0.1:{self.server_port}/back"]
            )
            auth = OAuthClientProvider(self.url, about, self, open_page, wait_for_code)
            async with (
                httpx2.AsyncClient(auth=auth, trust_env=False, timeout=30) as http,
                mcp.Client(streamable_http_client(self.url, http_client=http)) as client,
            ):
                return await play(client)

        return ThreadPoolExecutor(1).submit(asyncio.run, session())  # Playwright has this thread's event loop.

    def is_refused(self):
        return "AskedToSignInError" in repr(self.run(recall).exception())


async def recall(client):
    return [item["text"] for item in (await result_of(client, "recall", query="spare key"))["items"]]


async def look_around(client):
    refusal = await client.call_tool("recall", {"query": "spare key", "spaceId": "Attic"})
    return await recall(client), refusal.is_error, {tool.name for tool in (await client.list_tools()).tools}


@pytest.mark.presses("authorize")
def test_a_connector_signs_in_recalls_and_is_shut_out(open_page, tmp_path):
    team = team_installation(tmp_path / "data")
    team.run("user", "add", "ann", "--admin")
    link = team.run("user", "add", "bo")["link"]
    for name in ("Attic", "Harbour"):
        space = team.run("space", "create", name)["id"]
        team.run("member", "add", "bo", "--space", name, "--role", "reader")
        (note := tmp_path / "note.md").write_text(f"The spare key is in the {name}.")
        team.run("import", note, "--space", name)
    with team.serve() as server, joined(link), Connector(server.url) as connector:
        page = open_page(server, **PHONE)

        def allow(*, signs_in):
            looking = connector.run(look_around, may_sign_in=True)
            page.goto(connector.pages.get(timeout=30))
            if signs_in:
                sign_in(page, "bo", PASSWORD)
            expect(page.get_by_role("heading", name="Allow “Assistant”?")).to_be_visible()
            check_accessible_and_fits(page)
            page.get_by_label("Space").select_option(label="Harbour")
            page.get_by_role("button", name="Allow").click()
            return looking.result(30)

        found, is_other_space_refused, tools = allow(signs_in=True)
        assert (found, is_other_space_refused) == (["The spare key is in the Harbour."], True)
        assert ("remember" in tools, "session_list" in tools) == (True, False)
        page.goto(f"/s/{space}/workshop/agents/")
        page.get_by_role("button", name="Revoke").click()
        agree(page, "Revoke")
        assert connector.is_refused()
        assert allow(signs_in=False)[0] == connector.run(recall).result(30) == found
        team.run("member", "remove", "bo", "--space", "Harbour")
        assert connector.is_refused()
        connector.shutdown()
