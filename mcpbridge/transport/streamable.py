"""MCP over Streamable HTTP. Django's middleware does not see these requests, so the checks are here."""

from urllib.parse import unquote

from channels.db import database_sync_to_async
from django.db import DatabaseError
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from mcpbridge.tools import GROUPS
from mcpbridge.transport import keys
from spaces.db.faults import storage_error
from spaces.lib import auth
from spaces.lib.errors import AppError, StorageError

LARGEST_REQUEST = 32 * 1024**2
# What the agent calls itself, which a stateless server cannot remember from a handshake.
CLIENT_HEADER = "xingxi-client"
CONNECTOR_TOOLS = ["everyday"]


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    async def refuse(status: int, message: str, **headers: str) -> None:
        await JSONResponse({"code": status, "message": message}, status, headers)(scope, receive, send)

    headers = auth.read_headers(scope)
    if not auth.is_same_origin(headers):
        return await refuse(403, auth.wrong_origin_message())
    try:
        key = await database_sync_to_async(keys.authenticate)(headers, takes_tokens=True)
    except AppError as error:
        return await refuse(error.status, str(error), **keys.build_refusal_headers(error))
    except DatabaseError as error:
        return await refuse(StorageError.status, str(storage_error(error)))
    if scope["method"] != "POST":
        return await refuse(405, "Use POST.", Allow="POST")

    # The SDK takes a second to import, which pages should not wait for.
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from mcpbridge.transport.server import build_server

    actor = key.actor.named(unquote(headers.get(CLIENT_HEADER, "")))
    # A manager for each request leaves nothing running, so daphne, which has no lifespan, can stop at once.
    manager = StreamableHTTPSessionManager(
        build_server(key.space, CONNECTOR_TOOLS if key.token_family else GROUPS, actor=actor, whose=lambda: key.person),
        stateless=True,
        json_response=True,
        max_request_body_size=LARGEST_REQUEST,
    )
    async with manager.run():
        return await manager.handle_request(scope, receive, send)
