from mcpbridge.registry import Tool
from mcpbridge.tools import changes, chat, knowledge, summaries

TOOLS: dict[str, Tool] = {
    tool.name: tool for module in (knowledge, chat, summaries, changes) for tool in module.group.tools
}
GROUPS = list(dict.fromkeys(tool.group for tool in TOOLS.values()))
