from pathlib import Path

from mcpbridge.hosts.base import ConfigPaths, Host, gettext_noop, locate_application_data


class ClaudeDesktop(Host):
    name = "claude-desktop"
    title = "Claude Desktop"
    has_projects = False
    notes = (
        gettext_noop(
            "Claude Desktop has no hooks: it gets the tools, and is told to recall. Quit it and start it again."
        ),
    )
    events = ()
    rules_files = ()

    def locate_config(self, project: Path | None) -> ConfigPaths:
        file = locate_application_data() / "Claude/claude_desktop_config.json"
        return ConfigPaths(file, file, None)
