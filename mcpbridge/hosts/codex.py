from pathlib import Path

from mcpbridge.hosts.base import TRUST_THE_PROJECT, ConfigPaths, Host, gettext_noop


class Codex(Host):
    name = "codex"
    title = "Codex"
    home_variable = "CODEX_HOME"
    servers_key = "mcp_servers"
    startup_wait_key = "mcp_optional_startup_grace_ms"
    notes = (gettext_noop("Codex skips a new or changed hook until you trust it: type /hooks in Codex."),)
    project_notes = (TRUST_THE_PROJECT,)

    def locate_config(self, project: Path | None) -> ConfigPaths:
        root = project or Path.home()
        custom = None if project else self.read_custom_home()
        folder = custom or root / ".codex"
        return ConfigPaths(folder / "config.toml", folder / "hooks.json", root / ".agents/skills")
