"""The agent hosts that Xingxi connects to. Each has a file, with both its configuration and its events."""

from mcpbridge.hosts.base import Host
from mcpbridge.hosts.claude_code import ClaudeCode
from mcpbridge.hosts.claude_desktop import ClaudeDesktop
from mcpbridge.hosts.codex import Codex
from mcpbridge.hosts.copilot import Copilot
from mcpbridge.hosts.cursor import Cursor
from mcpbridge.hosts.gemini import Gemini
from mcpbridge.hosts.opencode import OpenCode
from mcpbridge.hosts.qwen import Qwen
from mcpbridge.hosts.vscode import VSCode

__all__ = ["HOSTS", "Host"]

HOSTS: dict[str, Host] = {
    host.name: host() for host in (ClaudeCode, Codex, Gemini, Cursor, Copilot, OpenCode, Qwen, VSCode, ClaudeDesktop)
}
