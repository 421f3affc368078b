"""Calls a tool by name. Every door for agents comes through here."""

from typing import Any

from django.db import DatabaseError

from mcpbridge.output.results import Result
from mcpbridge.tools import TOOLS
from mcpbridge.tools.arguments import strip_private_arguments
from mcpbridge.tools.registry import Tool
from spaces.db import schema
from spaces.db.faults import is_storage_fault, storage_error
from spaces.lib.errors import AppError, NotFoundError
from spaces.lib.masking import mask_json
from spaces.models import Space
from spaces.models.actor import AGENT, Actor
from spaces.services import list_spaces, resolve_space

__all__ = ["call_tool"]

IGNORED_NAMED = 4


def call_tool(name: str, arguments: Any, only: Space | None = None, *, actor: Actor = AGENT) -> Result:
    """Run a tool by name. With `only`, that space is the default and no other is visible.

    Private parts are taken out of the arguments, and the whole result is masked.
    """
    tool = TOOLS[name]
    values, ignored = tool.arguments.parse(strip_private_arguments(arguments, tool.keeps_private))
    ignored = ignored[:IGNORED_NAMED]
    if ignored and values.get("query") == "":
        # It would give the most recent items, which an agent would take for the answer to its question.
        raise AppError(f"This tool has no argument {', '.join(ignored)}. Give the question as `query`.")
    if tool.takes_caller:
        values["caller"] = actor
    try:
        result: Result = mask_json(_run(tool, values, only))
    except DatabaseError as error:
        if not is_storage_fault(error):
            raise
        raise storage_error(error) from error
    return result | {"ignored": [*ignored, *result.get("ignored", ())]} if ignored else result


def _run(tool: Tool, values: dict[str, Any], only: Space | None) -> Result:
    schema.refuse_if_upgraded()
    visible = None if only is None else list_spaces(only.uuid)
    if visible == []:
        raise NotFoundError("This server's space has been deleted.")
    if tool.takes_space:
        return tool.function(resolve_space(values.pop("space_id"), visible), **values)
    return tool.function(visible or list_spaces(), **values)
