"""A model on loopback for real agent hosts. It speaks the four wire formats that they use."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

ANSWER = "Done."


class ScriptedModel(ThreadingHTTPServer):
    """It makes the tool calls in `calls`, one for each request that offers tools, and then says "Done."."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.requests = deque(), []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_error):
        self.shutdown()
        self.server_close()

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
        stream = next(stream for part, stream in STREAMS.items() if part in self.path)
        for event in stream(call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_arguments):
        pass


def stream_messages(call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": uuid4().hex, "type": "message", "role": "assistant", "model": "any", "content": [], "usage": usage}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def stream_responses(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]}
    if call:
        namespace, _dot, name = call[0].rpartition(".")
        item = {"type": "function_call", "call_id": uuid4().hex, "name": name, "arguments": json.dumps(call[1])}
        item |= {"namespace": namespace} if namespace else {}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": uuid4().hex}}


def stream_completions(call):
    delta = {"role": "assistant", "content": ANSWER}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        used = {"index": 0, "id": uuid4().hex, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [used]}
    chunk = {"id": uuid4().hex, "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield chunk | {
        "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }


def stream_contents(call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": ANSWER}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


STREAMS = {
    "/messages": stream_messages,
    "/responses": stream_responses,
    "/chat/completions": stream_completions,
    "/models/": stream_contents,
}
