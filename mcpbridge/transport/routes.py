"""The plain HTTP routes for agents. They answer in the protocol of the zhiyi-mcp client."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from mcpbridge.calls import call_tool
from mcpbridge.hooks import handler, receiving
from mcpbridge.models import AgentKey
from mcpbridge.output.results import Result
from mcpbridge.transport import keys
from spaces.db import connections
from spaces.db.faults import is_storage_fault, storage_error
from spaces.lib import acting
from spaces.lib.errors import AppError, StorageError

Route = Callable[..., JsonResponse]
HOOK_LOCK_SECONDS = 2  # A laptop waits little longer.


def _key_route(*methods: str) -> Callable[[Callable[..., Result]], Route]:
    """Pass the view the request's agent key, run it as the key's person, and wrap what it returns or refuses."""

    def decorate(view: Callable[..., Result]) -> Route:
        @csrf_exempt
        @wraps(view)
        def route(request: HttpRequest, **kwargs: Any) -> JsonResponse:
            try:
                key = keys.authenticate(request.headers)
                if request.method not in methods:
                    return _build_failure(405, "Use POST.", Allow=", ".join(methods))
                with acting.acting_as(key.person):
                    result = view(request, key, **kwargs)
            except RequestDataTooBig:
                return _build_failure(400, "Send one JSON object, of at most 32 MB.")
            except AppError as error:
                return _build_failure(error.status, str(error), **keys.build_refusal_headers(error))
            return JsonResponse({"code": 0, "data": result}, json_dumps_params={"ensure_ascii": False})

        route.takes_agent_key = True  # type: ignore[attr-defined]
        return route

    return decorate


@_key_route("POST")
def memory_route(request: HttpRequest, key: AgentKey, action: str) -> Result:
    return call_tool(f"memory_{action.replace('-', '_')}", _read_arguments(request), key.space, actor=key.actor)


@_key_route("GET", "POST")
def hooks_route(request: HttpRequest, key: AgentKey) -> Result:
    """POST takes a hook's report. GET says what the key opens, by which a laptop checks it."""
    if request.method == "GET":
        return {"spaceId": str(key.space.uuid), "spaceName": key.space.name, "user": acting.person_name()}
    report = receiving.read_report(request.body)
    try:
        with connections.limiting_wait(HOOK_LOCK_SECONDS):
            reply = handler.answer(key.space, report, is_by_key=True)
    except DatabaseError as error:
        if not is_storage_fault(error):
            raise
        raise storage_error(error) from error
    if report.is_turn and not reply.is_stored:
        raise StorageError("The data is busy with another long write. Send the turn again.")
    return {"context": reply.context, "hasBrief": reply.has_brief, "files": reply.files, "notice": reply.notice}


def _read_arguments(request: HttpRequest) -> Any:
    try:
        return json.loads(request.body)
    except (ValueError, RecursionError) as error:
        raise AppError("Send the arguments as one JSON object, of at most 32 MB.") from error


def _build_failure(status: int, message: str, **headers: str) -> JsonResponse:
    return JsonResponse({"code": status, "message": message}, status=status, headers=headers)
