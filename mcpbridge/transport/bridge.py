"""A stdio MCP server whose tools run on a team server.

It lists the tools by itself, so a session that starts with the server down has them once it is back.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mcp import types
from mcp.server import Server

from mcpbridge.connect import record
from mcpbridge.remote import access
from mcpbridge.remote.client import Client, UnreachableError
from mcpbridge.tools import TOOLS
from mcpbridge.tools.arguments import strip_private_arguments, with_identity
from mcpbridge.transport.echoes import without_echoes
from mcpbridge.transport.server import assemble_server, build_refusal
from mcpbridge.transport.streamable import CLIENT_HEADER
from spaces.lib import limits
from spaces.lib.errors import AppError

CALL_SECONDS = 50
MODEL_SECONDS = 600
# The server keeps no session, and in this version takes a call with no handshake before it.
PROTOCOL_VERSION = "2025-06-18"


def build_bridge(url: str, key_file: Path, groups: Collection[str]) -> Server[Any]:
    return assemble_server(groups, partial(forward, url, key_file))


def forward(url: str, key_file: Path, name: str, arguments: dict[str, Any], agent: str) -> types.CallToolResult:
    agent = limits.make_storable(limits.shorten(agent, limits.LABEL))
    headers = {"MCP-Protocol-Version": PROTOCOL_VERSION, CLIENT_HEADER: quote(agent)}
    try:
        public = strip_private_arguments(arguments, TOOLS[name].keeps_private)
        params = {"name": name, "arguments": with_identity(without_echoes(TOOLS[name], public, key_file.parent))}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        client = Client(access.read_matching(url, key_file))  # Read for each call, so that a new key holds at once.
        answer = client.call("/mcp", message, MODEL_SECONDS if TOOLS[name].calls_model else CALL_SECONDS, headers)
        return types.CallToolResult.model_validate(answer.get("result"))
    except UnreachableError as error:
        return build_refusal(f"{error} Go on without Xingxi, or try again later.")
    except AppError as error:
        return build_refusal(f"{error} {_how_to_leave(key_file)}".strip() if error.status == 401 else str(error))
    except ValueError:
        return build_refusal(f"{url} gave no result for this call.")


def _how_to_leave(key_file: Path) -> str:
    with suppress(AppError):  # A damaged record must not hide the refusal.
        for connection in record.read(record.locate_file(is_remote=True)).connections:
            if connection.remote and connection.remote.key_file == key_file:
                return connection.how_to_leave()
    return ""
