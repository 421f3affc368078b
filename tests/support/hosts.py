"""The real Claude Code and Codex, with an empty home folder and a scripted model on loopback."""

import json
import os
import subprocess
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import pytest

from tests.support.installation import ROOT

PROGRAMS = {"claude": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/vendor/*/bin/codex"}
# Nothing listens there, so a host that tries any other address than the model's gets nowhere.
NO_NETWORK = {"HTTPS_PROXY": "http://127.0.0.1:9", "HTTP_PROXY": "http://127.0.0.1:9", "NO_PROXY": "127.0.0.1"}


def locate(name):
    if not (program := next((ROOT / ".tools/hosts/node_modules").glob(PROGRAMS[name]), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The hosts are missing: run `make .tools/hosts`.")
    return program


class ScriptedModel(ThreadingHTTPServer):
    """It makes the tool calls in `calls`, one for each request that offers tools, and then says "Done."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.requests = deque(), []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self):
        """All that it has been sent since this was last called."""
        requests, self.requests = self.requests, []
        return [json.dumps(each, ensure_ascii=False) for each in requests]


class Answer(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        call = self.server.calls.popleft() if self.server.calls and request.get("tools") else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, fields in (stream_for_claude if "messages" in request else stream_for_codex)(call):
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def log_message(self, *_arguments):
        pass


def stream_for_claude(call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": uuid4().hex, "type": "message", "role": "assistant", "model": "any", "content": [], "usage": usage}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    yield "message_start", {"message": message}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield "message_stop", {}


def stream_for_codex(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call:
        namespace, _dot, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": uuid4().hex, "name": name, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": uuid4().hex}}


def build_environment(installation, model):
    """It has none of Xingxi's variables, as on a person's computer."""
    return NO_NETWORK | {
        **{name: installation.env[name] for name in ("PATH", "HOME", "TMPDIR", "LANG")},
        "ANTHROPIC_AUTH_TOKEN": "scripted",
        "ANTHROPIC_BASE_URL": model.url,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENTRYPOINT": "claude-vscode",  # Its editor extension drives it by these same pipes.
    }


class ClaudeSession:
    def __init__(self, installation, model, folder):
        pipes = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        self.process = subprocess.Popen(
            [
                locate("claude"),
                "-p",
                *pipes,
                "--permission-mode",
                "default",
                "--allowedTools",
                "Read,Bash,Agent,mcp__xingxi",
            ],
            env=build_environment(installation, model),
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.timeout = threading.Timer(90, self.process.kill)

    def __enter__(self):
        self.timeout.start()
        return self

    def __exit__(self, *_error):
        self.process.communicate()
        self.timeout.cancel()

    def say(self, prompt):
        """All that the host has for the person in that turn."""
        message = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        shown = []
        while not shown or shown[-1]["type"] != "result":
            shown.append(json.loads(self.process.stdout.readline()))
        return json.dumps(shown, ensure_ascii=False)


def run_codex(installation, model, folder, prompt):
    provider = f'{{name = "scripted", base_url = "{model.url}", wire_api = "responses"}}'
    settings = ["-c", f"model_providers.scripted={provider}", "-c", "model_provider=scripted", "-m", "scripted"]
    trust = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    words = [locate("codex"), "exec", *settings, *trust, prompt]
    options = {"env": build_environment(installation, model), "cwd": folder, "stdin": subprocess.DEVNULL}
    done = subprocess.run(words, capture_output=True, text=True, timeout=90, **options)
    assert done.returncode == 0, done.stderr
