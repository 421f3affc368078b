"""The agent hosts that Xingxi connects to. Each has a file, with both its configuration and its events."""

from mcpbridge.hosts.base import Host
from mcpbridge.hosts.claude_code import ClaudeCode
from mcpbridge.hosts.codex import Codex
from mcpbridge.hosts.cursor import Cursor
from mcpbridge.hosts.gemini import Gemini

__all__ = ["HOSTS", "Host"]

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeCode(), Codex(), Gemini(), Cursor())}
