"""The wire format of OpenAI-compatible chat completions, and what its failures mean for the user."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import httpx
from django.utils.translation import gettext as _
from pydantic import AliasPath, BaseModel, Field, PositiveInt, ValidationError

from spaces.llm.endpoint import ContextExceededError, Endpoint, ModelError, UnusableAnswerError
from spaces.llm.tokens import Prompt, of_prompt

Schema = dict[str, Any]
LONGEST_LINE = 2_000_000


class Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Delta(BaseModel):
    content: str | None = None  # Beside it may come `reasoning_content`, which is not the answer.


class Choice(BaseModel):
    delta: Delta = Delta()
    finish_reason: str | None = None


class Chunk(BaseModel):
    choices: list[Choice] = []
    usage: Usage | None = None
    error: Any = None


class Overflow(BaseModel):
    """How llama.cpp refuses too long a prompt."""

    n_ctx: PositiveInt = Field(validation_alias=AliasPath("error", "n_ctx"))
    n_prompt_tokens: PositiveInt = Field(validation_alias=AliasPath("error", "n_prompt_tokens"))


class ListedModel(BaseModel):
    id: str
    context: int | None = Field(None, validation_alias=AliasPath("meta", "n_ctx"))  # llama.cpp states it.


class ModelList(BaseModel):
    data: list[ListedModel]


@dataclass(frozen=True)
class Piece:
    text: str = ""
    usage: Usage | None = None
    attempt: int = 0  # The number of an attempt that follows a refusal.


def build_request_body(endpoint: Endpoint, prompt: Prompt, schema: Schema | None) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": endpoint.model,
        "messages": prompt,
        "stream": True,
        "stream_options": {"include_usage": True},
        "max_tokens": endpoint.window.answer_room(prompt),  # vLLM refuses more than the context has left.
    }
    if endpoint.is_deepseek:
        body["thinking"] = {"type": "disabled"}  # It is on by default, and would use up max_tokens.
    if schema:
        # DeepSeek knows only `json_object`, which LM Studio refuses.
        by_schema = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        body["response_format"] = {"type": "json_object"} if endpoint.is_deepseek else by_schema
    return body


async def read_pieces(endpoint: Endpoint, response: httpx.Response) -> AsyncIterator[Piece]:
    finish_reason = None
    is_empty = True
    async for line in _read_lines(response):
        if not line.startswith(b"data:"):
            continue  # A keep-alive or a blank line.
        if (data := line.removeprefix(b"data:").strip()) == b"[DONE]":
            break
        try:
            chunk = Chunk.model_validate_json(data)
        except ValidationError as error:
            raise ModelError(_("The model's answer was cut off or garbled. Try again.")) from error
        if chunk.error:
            raise ModelError(
                _with_overflow_advice(endpoint, _("The model's server failed while answering. Try again."))
            )
        choice = chunk.choices[0] if chunk.choices else Choice()
        finish_reason = choice.finish_reason or finish_reason
        is_empty = is_empty and not choice.delta.content
        yield Piece((choice.delta.content or "").replace("\0", ""), chunk.usage)
    if is_empty and not finish_reason:
        raise build_empty_error(endpoint)
    if finish_reason != "stop":
        raise build_unfinished_error(finish_reason)


async def _read_lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """Split a response at line feeds alone. httpx's own splitter also splits at U+2028, which may stand inside JSON."""
    rest = b""
    async for data in response.aiter_bytes():
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            yield line
        if len(rest) > LONGEST_LINE:
            break
    yield rest


def build_unfinished_error(reason: str | None) -> ModelError:
    if reason == "length":
        return UnusableAnswerError(
            _("The model ran out of room before it finished. Ask for less, or give it a larger context.")
        )
    if reason == "content_filter":
        return UnusableAnswerError(_("The model's content filter stopped the answer. Reword the request."))
    return ModelError(_("The model's answer was cut off or garbled. Try again."))


def _with_overflow_advice(endpoint: Endpoint, message: str) -> str:
    """Each local server has its own way to fail on too long a prompt, and few name the cause."""
    advice = _("The prompt may be too long: check that the context size under Workshop, Model is the server's own.")
    return message if endpoint.is_deepseek else f"{message} {advice}"


def build_empty_error(endpoint: Endpoint) -> ModelError:
    return ModelError(_with_overflow_advice(endpoint, _("The model's answer was empty. Try again.")))


async def refuse_overflow(response: httpx.Response, prompt: Prompt) -> None:
    """Raise ContextExceededError if a refusal states the size of the server's context."""
    try:
        overflow = Overflow.model_validate_json(await anext(response.aiter_bytes(LONGEST_LINE), b""))
    except ValidationError:
        return
    undercount = min(of_prompt(prompt) / overflow.n_prompt_tokens, 1)
    raise ContextExceededError(overflow.n_ctx, int(overflow.n_ctx * undercount))


def build_refusal_error(endpoint: Endpoint, status: int, attempts: int = 1) -> ModelError:
    """The error for an HTTP status. The response's body is left out: servers echo keys and prompts in it."""
    if 300 <= status < 400:
        advice = _("It redirected the request, which Xingxi never follows. Check the address in the model settings.")
    elif status in (401, 403):
        advice = _("It needs a valid key. Enter one in the model settings.")
    elif status == 402:
        advice = _("The account has no balance. Top it up, then try again.")
    elif status == 404:
        advice = _("It does not know that address or model. Check both in the model settings.")
    elif status == 429 or status >= 500:
        advice = _("It is busy or failing. Wait a little, then try again.")
    else:
        advice = _("It rejected the request. Check the model's name, and that its context is large enough.")
    if status in (400, 413, 422, 500):
        advice = _with_overflow_advice(endpoint, advice)
    if attempts > 1:
        message = _("After %(attempts)s attempts, the model's server answered %(status)s. %(advice)s")
    else:
        message = _("The model's server answered %(status)s. %(advice)s")
    return ModelError(message % {"attempts": attempts, "status": status, "advice": advice})
