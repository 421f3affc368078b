"""The public interface, read from the code."""

import argparse

from mcpbridge.tools import TOOLS
from tests.support.world import every_url
from xingxi import dispatch

NO_LIMIT = 1_000_000  # A bound from here up only keeps a number storable.


def tool_schemas():
    return {name: tool.input_schema for name, tool in TOOLS.items()}


def parsers():
    """Each command and subcommand, with its help and its parser."""
    for name in dispatch.product_commands():
        parser = dispatch.load(name).create_parser("xingxi", name)
        yield name, parser.description, parser
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                yield from (
                    (f"{name} {sub.dest}", sub.help, action.choices[sub.dest]) for sub in action._choices_actions
                )


def arguments_of(parser):
    own = [a for a in parser._actions if a.help != argparse.SUPPRESS and a.dest not in ("help", "action")]
    return {(action.option_strings or [action.dest.upper()])[-1]: action for action in own}


def commands():
    return {name: {word: a.required for word, a in arguments_of(parser).items()} for name, _help, parser in parsers()}


def routes():
    class Placeholders(dict):
        def __missing__(self, name):
            return {"citation_id": 1, "user_id": 1, "action": "recall"}.get(
                name, "00000000-0000-0000-0000-000000000000"
            )

    return sorted(url for url, _names in every_url(Placeholders()))


def reference_page():
    lines = [
        "# Reference",
        "",
        "Generated from the code by `make reference`. [Agents and MCP](agents.md) has the rules that all tools share.",
    ]
    lines += ["", "## Commands", "", "| Command | Arguments | What it does |", "|---|---|---|"]
    for name, summary, parser in parsers():
        arguments = "<br>".join(
            f"`{word}` {action.help or ''}".strip() for word, action in arguments_of(parser).items()
        )
        lines.append(f"| `{name}` | {arguments} | {summary} |")
    lines += ["", "## Tools", "", "`?` marks an optional argument. Every tool but `space_list` also takes `spaceId?`."]
    for name, tool in TOOLS.items():
        lines += [
            "",
            f"### `{name}`",
            "",
            f"Group `{tool.group}`{', read-only' * tool.read_only}. {tool.description}",
            "",
        ]
        lines += argument_lines(tool.input_schema)
    return "\n".join(lines) + "\n"


def argument_lines(schema, indent=""):
    for name, part in schema.get("properties", {}).items():
        if name == "spaceId":
            continue
        inner = part.get("items", part)
        kind = " or ".join(f"`{value}`" for value in inner["enum"]) if "enum" in inner else inner["type"]
        notes = [("list of " if "items" in part else "") + kind]
        notes += [f"at most {part['maximum']:,}"] if part.get("maximum", NO_LIMIT) < NO_LIMIT else []
        notes += [f"at most {part['maxItems']} of them"] if "maxItems" in part else []
        notes += [f"default `{str(part['default']).lower()}`"] if "default" in part else []
        mark = "" if name in schema.get("required", ()) else "?"
        yield f"{indent}- `{name}{mark}`: {', '.join(notes)}. {part.get('description', '')}".rstrip(" .")
        yield from argument_lines(inner, indent + "  ")
