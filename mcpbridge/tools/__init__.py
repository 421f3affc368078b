from collections.abc import Collection

from mcpbridge.tools import changes, chat, compilation, everyday, experience, knowledge, summaries
from mcpbridge.tools.registry import Tool

TOOLS: dict[str, Tool] = {
    tool.name: tool
    for module in (everyday, compilation, knowledge, chat, summaries, changes, experience)
    for tool in module.group.tools
}
GROUPS = list(dict.fromkeys(tool.group for tool in TOOLS.values()))
# The tools that are offered with another group than their own, too.
ALSO_IN = {"space_list": GROUPS, "memory_submit": ["everyday"], "memory_feedback": ["everyday"]}


def select_tools(groups: Collection[str]) -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if {tool.group, *ALSO_IN.get(name, ())} & set(groups)}
