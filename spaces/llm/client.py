"""The one model client."""

import asyncio
import time
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import contextmanager

import httpx
from django.utils.translation import gettext as _

from spaces.llm import protocol
from spaces.llm.endpoint import Endpoint, ModelError
from spaces.llm.protocol import ListedModel, ModelList, Piece, Schema
from spaces.llm.tokens import Prompt

# Keep-alives defeat a read timeout, so the whole call has a deadline.
DEADLINE_SECONDS = 600.0
TICK_SECONDS = 0.1
RETRY_STATUSES = (429, 500, 503)
RETRY_PAUSES = (1.0, 3.0)


def stream(endpoint: Endpoint, prompt: Prompt, schema: Schema | None = None) -> Generator[Piece, None, None]:
    """The answer in pieces. Empty ones come during silence, so that the caller can always stop.

    The event loop runs only between pieces, which leaves the caller free to use the ORM.
    """
    deadline = time.monotonic() + DEADLINE_SECONDS
    pieces = _request(endpoint, prompt, schema)

    async def next_piece() -> Piece | None:
        return await anext(pieces, None)

    with asyncio.Runner() as runner, _explain_connection_errors(endpoint):
        waiting = runner.get_loop().create_task(next_piece())
        while time.monotonic() < deadline:
            if not runner.run(asyncio.wait([waiting], timeout=TICK_SECONDS))[0]:
                yield Piece()
            elif piece := waiting.result():
                yield piece
                waiting = runner.get_loop().create_task(next_piece())
            else:
                return
    raise ModelError(_("The model did not finish in time. Try again, or choose a faster model."))


async def _request(endpoint: Endpoint, prompt: Prompt, schema: Schema | None) -> AsyncGenerator[Piece, None]:
    body = protocol.build_request_body(endpoint, prompt, schema)
    async with _open_client(endpoint) as client:
        for attempt, pause in enumerate((*RETRY_PAUSES, None), 1):
            async with client.stream("POST", "chat/completions", json=body) as response:
                if response.is_success:
                    async for piece in protocol.read_pieces(endpoint, response):
                        yield piece
                    return
                if response.status_code == 400:
                    await protocol.refuse_overflow(response, prompt)
            if pause is None or response.status_code not in RETRY_STATUSES:
                raise protocol.build_refusal_error(endpoint, response.status_code, attempt)
            yield Piece(attempt=attempt + 1)
            await asyncio.sleep(pause)


def list_models(endpoint: Endpoint, seconds: float = 20) -> list[ListedModel]:
    """A server's models. Asking costs nothing, and proves the address and the key."""

    async def fetch() -> httpx.Response:
        async with _open_client(endpoint) as client, asyncio.timeout(seconds):
            return await client.get("models")

    with _explain_connection_errors(endpoint):
        response = asyncio.run(fetch())
    if not response.is_success:
        raise protocol.build_refusal_error(endpoint, response.status_code)
    try:
        return ModelList.model_validate_json(response.content).data
    except ValueError as error:
        raise ModelError(_("That is not an OpenAI-compatible server. Its address usually ends in /v1.")) from error


def _open_client(endpoint: Endpoint) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        base_url=endpoint.url,
        headers=endpoint.headers,
        timeout=httpx.Timeout(None, connect=15),
        follow_redirects=False,
        trust_env=endpoint.is_deepseek,  # A proxy must never see what is meant for this computer.
    )


@contextmanager
def _explain_connection_errors(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, TimeoutError) as error:
        raise ModelError(
            _("Cannot reach the model at %(url)s. Check that it is running and that you are online.")
            % {"url": endpoint.url}
        ) from error
    except httpx.HTTPError as error:
        raise protocol.build_unfinished_error(None) from error
