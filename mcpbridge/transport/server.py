"""The MCP server, on the SDK's low-level class so that schemas and refusals are exactly ours."""

import asyncio
import logging
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from django.conf import settings
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from mcpbridge.calls import call_tool
from mcpbridge.output.results import as_json
from mcpbridge.tools import GROUPS, TOOLS, select_tools
from mcpbridge.tools.arguments import with_identity
from mcpbridge.tools.registry import Tool
from mcpbridge.transport.echoes import without_echoes
from mcpbridge.transport.instructions import build_instructions
from mcpbridge.transport.prompts import select_prompts
from spaces import people
from spaces.db import connections
from spaces.lib import installation
from spaces.lib.acting import Person, acting_as
from spaces.lib.errors import AppError
from spaces.lib.folder import data_folder
from spaces.lib.shell import command
from spaces.models import Space
from spaces.models.actor import AGENT, Actor

logger = logging.getLogger(__name__)

Context = ServerRequestContext[Any]
# The one space that may be seen, or None for all. While the data is being set up or upgraded, it is not known yet.
Scope = Space | Future[Space | None] | None
# Finds the person whose agent it is. It is asked at each call, since a server outlives changes to accounts.
Whose = Callable[[], Person | None]
# Carries out a call, given the tool's name, its arguments, and what the agent calls itself.
Runner = Callable[[str, dict[str, Any], str], types.CallToolResult]
DATA_WAIT_SECONDS = 45  # under the minute that clients commonly allow a call
# Each thread keeps its SQLite connection, and with it a warm page cache.
THREADS = ThreadPoolExecutor(32, thread_name_prefix="tool")


def build_server(
    only: Scope,
    groups: Collection[str] = GROUPS,
    actor: Actor = AGENT,
    whose: Whose = people.for_command,
    *,
    is_local: bool = False,
) -> Server[Any]:
    """With `is_local` the agent runs on this computer, so the folders that it names are this computer's."""

    def run(name: str, arguments: dict[str, Any], agent: str) -> types.CallToolResult:
        return answer_call(name, arguments, only, actor.named(agent), whose, is_local=is_local)

    return assemble_server(groups, run)


def assemble_server(groups: Collection[str], run: Runner) -> Server[Any]:
    offered = select_tools(groups)
    prompts = select_prompts(offered)

    async def list_tools(_context: Context, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe_tool(tool) for tool in offered.values()])

    async def call(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in offered:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool here. The tools are: {', '.join(offered)}.")
        client = context.session.client_params
        agent = client.client_info.name if client else ""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(THREADS, run, params.name, params.arguments or {}, agent)

    async def list_prompts(_context: Context, _params: object) -> types.ListPromptsResult:
        listed = [types.Prompt(name=each.name, description=each.description) for each in prompts.values()]
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(_context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if not (prompt := prompts.get(params.name)):
            raise MCPError(types.INVALID_PARAMS, "There is no such prompt here.")
        message = types.PromptMessage(role="user", content=types.TextContent(text=prompt.text))
        return types.GetPromptResult(description=prompt.description, messages=[message])

    return Server(
        "xingxi",
        version=installation.VERSION,
        instructions=build_instructions(offered),
        on_list_tools=list_tools,
        on_call_tool=call,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


def _describe_tool(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=tool.calls_model
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)


def answer_call(
    name: str, arguments: dict[str, Any], only: Scope, actor: Actor, whose: Whose, *, is_local: bool = False
) -> types.CallToolResult:
    try:
        space = _wait_for_data(only)
        if is_local:
            arguments = without_echoes(TOOLS[name], arguments, data_folder().path)
        with connections.borrow(), acting_as(person := whose()):
            result = call_tool(name, with_identity(arguments) if is_local and person else arguments, space, actor=actor)
    except AppError as error:
        return build_refusal(str(error))
    except Exception:
        logger.exception("%s failed", name)
        remedy = "tell an administrator" if settings.PUBLIC_URL else f"run `{command('doctor')}`"
        return build_refusal(f"Xingxi failed unexpectedly; its log has the details. Try again, or {remedy}.")
    return types.CallToolResult(content=[types.TextContent(text=as_json(result))], structured_content=result)


def _wait_for_data(only: Scope) -> Space | None:
    if not isinstance(only, Future):
        return only
    if not wait([only], DATA_WAIT_SECONDS).done:
        raise AppError("Xingxi is preparing its data, and this call did nothing. Try again in a minute.")
    return only.result()


def build_refusal(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=message)], is_error=True)


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())
