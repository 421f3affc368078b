"""Tells the person, once, that a connection was made before the hooks that this release has."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from mcpbridge.hosts import Host
from spaces.lib import installation, quoting

ADVICE = (
    "This release can also brief subagents, and bring lessons when a file is opened or a command fails. "
    "To get that, connect again: {command}"
)


def advise(host: Host, record_folder: Path) -> str:
    """Return the advice, if `connect` has recorded a connection of this host that lacks a hook."""
    told = record_folder / f"advised-{host.name}-{len(host.events)}"
    with suppress(OSError, ValueError, KeyError, TypeError):
        if told.exists():
            return ""
        record = json.loads((record_folder / "connections.json").read_bytes())
        for connection in record["connections"]:
            if connection["host"] == host.name and _lacks_hooks(host, connection, record["entries"]):
                told.touch()
                return ADVICE.format(command=_build_command(connection))
    return ""


def _lacks_hooks(host: Host, connection: dict[str, Any], entries: list[dict[str, Any]]) -> bool:
    hooked = {
        each["keys"][-1] for each in entries if each["kind"] == "hook" and connection["hooks_file"] in each["owners"]
    }
    return host.lacks_hooks(hooked, captures=connection["capture"])


def _build_command(connection: dict[str, Any]) -> str:
    remote = connection.get("remote")
    words = ["connect", connection["host"], *(["--url", remote["url"]] if remote else ["--space", connection["space"]])]
    words += ["--project", connection["project"]] if connection["project"] else []
    words += ["--user", connection["user"]] if connection.get("user") and not remote else []
    words += [] if connection["capture"] else ["--no-capture"]
    folder = connection["data_dir"]
    is_default = not folder or Path(folder) == Path(installation.locate_default_data()).resolve()
    return quoting.join_with_variables({} if is_default else {"XINGXI_DATA_DIR": folder}, *installation.PROGRAM, *words)
