"""A scripted OpenAI-compatible server on loopback."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def event(**chunk):
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


def delta(content=None, finish=None, **more):
    return event(choices=[{"delta": {"content": content, **more}, "finish_reason": finish}])


ENDING = [
    delta(finish="stop"),
    event(choices=[], usage={"prompt_tokens": 11, "completion_tokens": 7}),
    b"data: [DONE]\n\n",
]


def count_tokens(text):
    """A stand-in for a tokeniser, unlike the product's estimate. A chat template adds four to a message."""
    return len(re.findall(r"[A-Za-z]{1,6}|\S", text)) + 4


class ModelServer(ThreadingHTTPServer):
    """Each request plays the next script: a status, or a list of bytes to send, events to await and pauses."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts, self.requests, self.headers = [], [], []
        self.key, self.product, self.context = "", "", 0
        self.listed, self.density = {}, 1

    def acts_as(self, product, context=4096):
        """Behave as a local server's documentation and tracker say that it does."""
        self.product, self.context = product, context

    def script_for(self, request):
        if self.product == "lm studio" and request.get("response_format", {}).get("type") == "json_object":
            return 400
        usual = '{"items": []}' if self.product and "response_format" in request else "Noted."
        script = self.scripts.pop(0) if self.scripts else [delta(usual), *ENDING]
        if not self.product or isinstance(script, int):
            return script
        sizes = [count_tokens(message["content"]) for message in request["messages"]]
        if self.product == "vllm" and sum(sizes) + request["max_tokens"] > self.context:
            return 400
        if self.product == "llama.cpp" and (counted := int(sum(sizes) * self.density)) > self.context:
            return {"error": {"type": "exceed_context_size_error", "n_prompt_tokens": counted, "n_ctx": self.context}}
        if self.product != "ollama" and sum(sizes) > self.context:
            return [] if self.product == "lm studio" else 500
        while sum(sizes) > self.context and len(sizes) > 2:
            del sizes[1]
        usage = event(choices=[], usage={"prompt_tokens": min(sum(sizes), self.context), "completion_tokens": 7})
        return [usage if step is ENDING[1] else step for step in script]

    def says(self, *steps):
        self.scripts.append([delta(step) if isinstance(step, str) else step for step in steps] + ENDING)

    def offers(self, *items):
        self.says(json.dumps({"items": items}, ensure_ascii=False))

    @property
    def last_prompt(self):
        return "\n".join(message["content"] for message in self.requests[-1]["messages"])

    @property
    def last_recalled(self):
        return json.loads(self.requests[-1]["messages"][1]["content"])["recalled"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.play([json.dumps({"data": [{"id": "scripted", **self.server.listed}]}).encode()])

    def do_POST(self):
        if len(body := self.rfile.read(length := int(self.headers["Content-Length"]))) < length:
            return  # The client was killed.
        self.server.requests.append(json.loads(body))
        self.server.headers.append(self.headers)
        with suppress(ConnectionError):
            self.play(self.server.script_for(self.server.requests[-1]))

    def play(self, script):
        if self.server.key and self.headers["Authorization"] != f"Bearer {self.server.key}":
            script = 401
        status, steps = 200, script
        if isinstance(script, int | dict):
            status, steps = (script, []) if isinstance(script, int) else (400, [json.dumps(script).encode()])
        self.send_response(status)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        for step in steps:
            if isinstance(step, bytes):
                self.wfile.write(step)
            elif isinstance(step, float):
                time.sleep(step)
            else:
                step.wait(30)

    def log_message(self, *_arguments):
        pass


@contextmanager
def model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
