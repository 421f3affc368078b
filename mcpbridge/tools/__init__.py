from mcpbridge.tools import knowledge

GROUPS = {group.name: group for group in (knowledge.group,)}
TOOLS = {tool.name: tool for group in GROUPS.values() for tool in group.tools}
