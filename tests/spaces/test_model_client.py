import json
import threading

import httpx
import pytest

from spaces.lib.errors import AppError
from spaces.llm import client, model_settings
from spaces.llm.endpoint import DEEPSEEK_URL, Endpoint, ModelError
from tests.support import make
from tests.support.model_server import ENDING, delta, model_server
from tests.support.traces import stored_secrets

KEY = "sk-made-up-for-this-test"


def answer(url, key="", schema=None):
    pieces = client.stream(Endpoint(url, "m", key), [{"role": "user", "content": "Hi"}], schema)
    return "".join(piece.text for piece in pieces)


def test_keep_alives_reasoning_and_split_characters_do_not_reach_the_answer(model):
    whole = delta("潮\u2028汐")
    cut = whole.index("潮".encode()) + 1
    model.says(b": keep-alive\n\n", b"\r\n", delta(None, reasoning_content="Hmm"), whole[:cut], 0.01, whole[cut:])
    assert answer(model.url) == "潮\u2028汐"


@pytest.mark.parametrize(
    ("status", "advice", "requests"),
    [
        *((status, "rejected the request", 1) for status in (400, 422)),
        *((status, "Wait a little", 3) for status in (429, 500, 503)),
        (401, "valid key", 1),
        (402, "Top it up", 1),
        (404, "address or model", 1),
        (307, "never follows", 1),
    ],
)
def test_each_status_says_what_to_do(model, status, advice, requests):
    model.scripts += [status] * 3
    with pytest.raises(ModelError, match=advice):
        answer(model.url)
    assert len(model.requests) == requests


def test_a_busy_server_is_tried_again(model):
    model.scripts.append(429)
    assert answer(model.url) == "Noted."


@pytest.mark.parametrize(
    ("ending", "advice"),
    [
        ([], "cut off"),
        ([b'data: {"choi'], "cut off"),
        ([b"data: [DONE]\n\n"], "cut off"),
        ([delta(finish="length")], "out of room"),
        ([delta(finish="content_filter")], "filter"),
        ([delta(finish="insufficient_system_resource")], "cut off"),
        ([delta(finish="aborted")], "cut off"),
        ([b'data: {"error": {"message": "x"}}\n\n'], "failed while"),
    ],
)
def test_an_answer_that_did_not_stop_by_itself_is_a_failure(model, ending, advice):
    model.scripts.append([delta("Half"), *ending])
    with pytest.raises(ModelError, match=advice):
        answer(model.url)


@pytest.mark.parametrize("waiting", [[b": keep-alive\n\n", 0.02] * 500, [threading.Event()]])
def test_the_deadline_holds_through_keep_alives_and_silence(model, monkeypatch, waiting):
    monkeypatch.setattr(client, "DEADLINE_SECONDS", 0.4)
    model.says(*waiting)
    with pytest.raises(ModelError, match="in time"):
        answer(model.url)


def test_a_local_model_gets_no_proxy(model, monkeypatch):
    with model_server() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert answer(model.url) == "Noted."
    assert (proxy.requests, model.headers[0]["Authorization"]) == ([], None)


def test_deepseek_gets_its_key_with_thinking_off_and_its_own_json_mode(monkeypatch):
    seen = []

    async def mock_transport(_transport, request):
        seen.append(request)
        return httpx.Response(200, content=b"".join([delta("Hello"), *ENDING]))

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", mock_transport)
    assert answer(DEEPSEEK_URL, KEY, {"type": "object"}) == "Hello"
    assert (seen[0].url, seen[0].headers["authorization"]) == (f"{DEEPSEEK_URL}/chat/completions", f"Bearer {KEY}")
    body = json.loads(seen[0].content)
    assert (body["thinking"], body["response_format"]) == ({"type": "disabled"}, {"type": "json_object"})
    assert body["max_tokens"] == 8_000


@pytest.mark.parametrize(
    "url",
    ["http://model.test/v1", "http://127.0.0.1.model.test", "http://127.0.0.1@model.test", "file://localhost", ""],
)
def test_a_local_address_must_be_loopback(url):
    with pytest.raises(AppError, match="on this computer"):
        Endpoint(url, "m")


def test_the_settings_page_tests_the_connection_and_never_shows_the_key(owner, space, model):
    fields = {"provider": "local", "local_url": model.url, "local_model": "scripted", "key": KEY, "test": "1"}
    page = owner.post(make.url("model_settings", space), fields, follow=True).text
    assert ("Connected. The model" in page, KEY in page, model_settings.read_key()) == (True, False, KEY)
    assert "not revoked" in owner.post(make.url("model_clear_key", space), follow=True).text
    assert KEY not in stored_secrets()


def test_a_job_that_waited_does_not_go_to_deepseek_after_a_switch_to_a_local_model(db):
    model_settings.save(
        provider="local", deepseek_model="", local_url="http://127.0.0.1:1/v1", local_model="m", key=KEY
    )
    try:
        with pytest.raises(AppError, match="was changed"):
            model_settings.get_endpoint({"url": DEEPSEEK_URL, "model": "m"})
    finally:
        model_settings.clear_key()
