"""What a connection consists of."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings

from mcpbridge.connect import configuration
from mcpbridge.connect.entries import AnyEntry, Container, Hook, HooksVersion, Plugin, Server, SkillFile, StartupWait
from mcpbridge.connect.entries.values import STARTUP_WAIT_MS
from mcpbridge.connect.files import Document
from mcpbridge.connect.formats import TEXT
from mcpbridge.connect.record import Connection
from mcpbridge.hosts import HOSTS, Host
from spaces.models import Space

NAME = "xingxi"
TOOLS = ["everyday"]


def build_entries(connection: Connection, space: Space | None) -> list[AnyEntry]:
    """The space is None if it is a team server's."""
    host = HOSTS[connection.host]
    places = host.locate_config(connection.project)
    if remote := connection.remote:
        entry = configuration.build_bridge_entry(remote.url, remote.key_file, TOOLS)
        options = configuration.remote_options(remote.url, remote.key_file)
    else:
        entry = configuration.build_server_entry(space, TOOLS, connection.user)
        options = ["--space", str(connection.space), "--data-dir", str(connection.data_dir)]
        options += configuration.user_option(connection.user)
    return [
        *_build_server_entries(host, places.servers, entry),
        *_build_hook_entries(host, connection, options),
        *(_build_skill_entries(places.skills / NAME) if places.skills else ()),
    ]


def _build_server_entries(host: Host, file: Path, entry: dict[str, Any]) -> Iterator[AnyEntry]:
    if host.startup_wait_key:
        inherited = Document(host.locate_config(None).servers).data.get(host.startup_wait_key)
        yield StartupWait(file=file, keys=(host.startup_wait_key,), value=STARTUP_WAIT_MS, inherited=inherited)
    yield Container(file=file, keys=(host.servers_key,), value={})
    yield Server(file=file, keys=(host.servers_key, NAME), value=host.format_server(entry))


def _build_hook_entries(host: Host, connection: Connection, options: list[str]) -> Iterator[AnyEntry]:
    words = [*connection.program, "hook", host.name, *options, *connection.choices]
    file = connection.hooks_file
    if plugin := host.format_plugin(words):
        yield Plugin(file=file, keys=(TEXT,), value=plugin)
    if plugin or not host.events:
        return
    hook = host.format_hook(words)
    if host.hooks_version:
        yield HooksVersion(file=file, keys=("version",), value=host.hooks_version)
    yield Container(file=file, keys=("hooks",), value={})
    for event in host.list_hooked_events(captures=connection.capture):
        place: dict[str, Any] = {"file": file, "keys": ("hooks", event.name)}
        yield Container(**place, value=[])
        yield Hook(**place, value=hook, host=host.name, is_grouped=host.groups_hooks, matcher=event.matcher)


def _build_skill_entries(folder: Path) -> Iterator[AnyEntry]:
    for name, text in read_skill_files().items():
        yield SkillFile(file=folder / name, keys=(TEXT,), value=text)


def read_skill_files() -> dict[Path, str]:
    source = settings.ASSETS_DIR / "skills" / NAME
    files = sorted(file for file in source.rglob("[!.]*") if file.is_file())
    return {file.relative_to(source): file.read_text("utf-8") for file in files}
