from mcpbridge.registry import Tool
from mcpbridge.tools import changes, chat, experience, knowledge, summaries

TOOLS: dict[str, Tool] = {
    tool.name: tool for module in (knowledge, chat, summaries, changes, experience) for tool in module.group.tools
}
GROUPS = list(dict.fromkeys(tool.group for tool in TOOLS.values()))
