"""Calls the model on behalf of a job, with no transaction open, and records the tokens."""

import json
import re
from collections.abc import Generator
from contextlib import closing
from typing import Any, TypeVar

from django.utils.translation import gettext as _
from pydantic import BaseModel, ValidationError, create_model

from spaces.db import connections
from spaces.jobs import Run
from spaces.lib import limits
from spaces.lib.masking import mask_json
from spaces.llm import client, model_settings, tokens
from spaces.llm.endpoint import ModelError, UnusableAnswerError, build_too_long_error
from spaces.llm.protocol import Schema
from spaces.llm.reasoning import strip_reasoning
from spaces.llm.tokens import Prompt
from spaces.models import ModelCall
from spaces.transactions import write_transaction

Item = TypeVar("Item", bound=BaseModel)
# Small local models put words or a code fence around their JSON.
JSON_OBJECT = re.compile(r"\{.*\}", re.DOTALL)


def stream(run: Run, prompt: Prompt, schema: Schema | None = None) -> Generator[str, None, None]:
    """The content in pieces, with any reasoning that the server left in it."""
    endpoint = model_settings.get_endpoint(run.job.options)
    if tokens.of_prompt(prompt) > endpoint.window.prompt_room:
        raise build_too_long_error(endpoint.window.size)
    with run.commit():
        call = run.job.calls.create(
            space_id=run.job.space_id, private_to_id=run.job.private_to_id, model=endpoint.model
        )
    length = 0
    with closing(client.stream(endpoint, prompt, schema)) as pieces:
        for piece in pieces:
            run.tick()
            if piece.attempt:
                _update_call(call, attempts=piece.attempt)
            if piece.usage:
                is_cut = not endpoint.is_deepseek and tokens.shows_cut(prompt, piece.usage.prompt_tokens)
                _update_call(call, is_cut=is_cut, **piece.usage.model_dump())
            if (length := length + len(piece.text)) > limits.MESSAGE:
                raise ModelError(_("The model's answer is longer than a message may be. Ask for less."))
            yield piece.text
    if schema and call.is_cut:
        raise UnusableAnswerError(call.cut_warning)  # Its text would be marked as read.


def _update_call(call: ModelCall, **fields: Any) -> None:
    """Record facts of a call, whose row may have gone with its space."""
    vars(call).update(fields)
    with connections.borrow(), write_transaction(call):
        ModelCall.objects.filter(pk=call.pk).update(**fields)


def ask_for_items(run: Run, instructions: str, data: Any, item_type: type[Item]) -> tuple[list[Item], int]:
    """The well-formed members of the answer's `items`, and how many there were in all.

    The data goes as JSON in a message of its own, where no text in it can pass for an instruction.
    """
    prompt = [
        {"role": "system", "content": instructions},
        {"role": "user", "content": json.dumps(mask_json(data), ensure_ascii=False)},
    ]
    answer = create_model("Answer", items=list[item_type])  # type: ignore[valid-type]  # It is built at run time.
    for _attempt in range(2):  # JSON mode sometimes answers with a blank.
        if (raw := _parse_items("".join(stream(run, prompt, answer.model_json_schema())))) is not None:
            return [item for member in raw if (item := _validate_item(member, item_type))], len(raw)
    raise UnusableAnswerError(_("The model twice gave no usable answer. Try again, or choose a stronger model."))


def _parse_items(answer: str) -> list[Any] | None:
    match = JSON_OBJECT.search(strip_reasoning(answer))
    try:
        items = json.loads(match[0]).get("items") if match else None
    except (ValueError, RecursionError):
        return None
    return items if isinstance(items, list) else None


def _validate_item(member: Any, item_type: type[Item]) -> Item | None:
    try:
        return item_type.model_validate(member)
    except ValidationError:
        return None
