"""A reply on a real llama.cpp. The model is tiny, so this proves the wire format and not an answer's worth."""

import subprocess
from contextlib import suppress

import httpx
import pytest

from spaces.llm import client
from spaces.llm.endpoint import ContextExceededError, Endpoint
from tests.real.hosts import TOOLS
from tests.support import make
from tests.support.installation import free_port

CONTEXT = 2_048


def is_up(url):
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", trust_env=False).is_success


@pytest.fixture(scope="module")
def llama():
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} -c {CONTEXT} -np 1 --temp 0 --offline --no-webui".split()
    with subprocess.Popen([TOOLS / "programs/bin/llama-server", "-m", TOOLS / "small.gguf", *options]) as server:
        try:
            make.eventually(lambda: is_up(f"http://127.0.0.1:{port}"), seconds=60)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@pytest.mark.django_db(transaction=True)
def test_a_reply_is_fitted_to_the_size_that_the_server_lists(space, llama, monkeypatch):
    monkeypatch.setenv("XINGXI_MODEL_URL", llama)
    for number in range(8):
        make.memory(space, f"Boat note {number}. {'The boat is moored at the north pier. ' * 40}")
    answer = make.reply(space, "Where is the boat moored? Answer in one sentence.")
    assert (bool(answer.body), answer.reply.job.options["context"]) == (True, CONTEXT)


def test_its_refusal_of_a_long_prompt_gives_a_size_that_fits(llama):
    with pytest.raises(ContextExceededError, match="2,048 tokens") as refusal:
        list(client.stream(Endpoint(llama, "any"), [{"role": "user", "content": "小船停在北码头。" * 300}]))
    assert refusal.value.fitting_size < CONTEXT  # It needs more tokens for Chinese than we reckon.
