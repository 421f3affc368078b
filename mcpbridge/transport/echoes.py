"""Keeps an agent's proposal from repeating what the hooks on this computer have taken out of the user's prompts."""

from pathlib import Path
from typing import Any

from chat.capture.private_words import blank_echoes
from mcpbridge.hooks.client import withholding
from mcpbridge.tools.registry import Tool

# The arguments that an agent words by itself. A quote must stay as it is, to be found.
WORDED = ("title", "body", "text")


def without_echoes(tool: Tool, arguments: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`folder` has the hooks' marks. A call does not say which session it is from, so those of all lately count."""
    if tool.read_only or tool.keeps_private:
        return arguments
    credentials, private_words = withholding.read_recent(folder)

    def clean(value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {key: clean(member, key) for key, member in value.items()}
        if isinstance(value, list):
            return [clean(member, name) for member in value]
        is_worded = isinstance(value, str) and name in WORDED
        return blank_echoes(credentials.hide(value), private_words) if is_worded else value

    return {name: clean(value, name) for name, value in arguments.items()}
