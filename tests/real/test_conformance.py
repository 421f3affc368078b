"""The scenarios of the MCP conformance suite that need no tools of its own."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from tests.real.hosts import build_environment, locate
from tests.support.installation import Installation

SCENARIOS = ["server-initialize", "ping", "tools-list", "prompts-list", "dns-rebinding-protection"]


class AddsTheKey(BaseHTTPRequestHandler):
    """A proxy, since the suite cannot send a key. It passes on the Host and the Origin that it is given."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {**self.headers, "Authorization": f"Bearer {self.server.key}"}
        answer = httpx.request(self.command, self.server.target, content=body, headers=headers, trust_env=False)
        self.send_response(answer.status_code)
        self.send_header("Content-Type", answer.headers.get("Content-Type", "text/plain"))
        self.end_headers()
        self.wfile.write(answer.content)

    do_GET = do_DELETE = do_POST  # noqa: N815

    def log_message(self, *_arguments):
        pass


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("conformance") / "data")
    installation.run("space", "create", "Work")
    with installation.serve() as server, ThreadingHTTPServer(("127.0.0.1", 0), AddsTheKey) as proxy:
        proxy.key, proxy.target = installation.run("key", "create")["key"], f"{server.url}/mcp"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield installation, f"http://127.0.0.1:{proxy.server_port}/mcp"
        proxy.shutdown()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_scenario_passes(served, tmp_path, scenario):
    installation, url = served
    words = [locate("conformance"), "server", "--url", url, "--scenario", scenario]
    done = subprocess.run(
        words, env=build_environment(installation), cwd=tmp_path, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, " 0 failed" in done.stdout) == (0, True), done.stdout + done.stderr
