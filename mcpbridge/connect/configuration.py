"""The text that connects an MCP client to this installation."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings

from spaces.lib import installation, quoting
from spaces.models import Space


def build_server_entry(space: Space | None, groups: Sequence[str] = (), user: str | None = None) -> dict[str, Any]:
    """The command and environment that start the stdio server.

    Absolute paths throughout, since clients pass on almost none of the environment.
    """
    options = [*(["--space", str(space.uuid)] if space else []), *user_option(user)]
    return _build_stdio_entry(options, groups) | {"env": {"XINGXI_DATA_DIR": str(settings.DATA_DIR)}}


def build_bridge_entry(url: str, key_file: Path, groups: Sequence[str] = ()) -> dict[str, Any]:
    """The command that starts a stdio server whose tools run on a team server."""
    return _build_stdio_entry(remote_options(url, key_file), groups)


def _build_stdio_entry(options: list[str], groups: Sequence[str]) -> dict[str, Any]:
    interpreter, *program = installation.PROGRAM
    tools = ["--tools", ",".join(groups)] if groups else []
    return {"command": interpreter, "args": [*program, "mcp", *options, *tools]}


def remote_options(url: str, key_file: Path) -> list[str]:
    return ["--url", url, "--key-file", str(key_file)]


def user_option(user: str | None) -> list[str]:
    if not user:
        return []
    return [f"--user={user}"] if user.startswith("-") else ["--user", user]


def build_http_entry(key: str) -> dict[str, Any]:
    """For a client that speaks to a team server by itself."""
    return {"type": "http", "url": f"{settings.PUBLIC_URL}/mcp", "headers": {"Authorization": f"Bearer {key}"}}


def build_connect_command(host: str) -> str:
    """What a member runs on their own computer. It asks for the key, which keeps that out of the shell's history."""
    return shlex.join(["xingxi", "connect", host, "--url", settings.PUBLIC_URL, "--key", "-"])


def as_json(entry: dict[str, Any]) -> str:
    return json.dumps({"mcpServers": {"xingxi": entry}}, indent=2, ensure_ascii=False)


def as_claude_command(entry: dict[str, Any]) -> str:
    variable = f"XINGXI_DATA_DIR={entry['env']['XINGXI_DATA_DIR']}"
    words = ["claude", "mcp", "add", "xingxi", "--scope", "user", "--env", variable, "--", entry["command"]]
    return quoting.join(*words, *entry["args"])


def as_codex_toml(entry: dict[str, Any]) -> str:
    """A server entry as Codex's configuration. JSON's strings and lists are valid TOML."""
    command, arguments, folder = (
        json.dumps(value, ensure_ascii=False)
        for value in (entry["command"], entry["args"], entry["env"]["XINGXI_DATA_DIR"])
    )
    return f"[mcp_servers.xingxi]\ncommand = {command}\nargs = {arguments}\nenv = {{ XINGXI_DATA_DIR = {folder} }}"
