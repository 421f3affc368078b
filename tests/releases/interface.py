"""The public interface, read from the code."""

import argparse
from collections import Counter, namedtuple

from mcpbridge.tools import TOOLS
from tests.support.world import every_url
from xingxi import dispatch

NO_LIMIT = 1_000_000  # A bound from here up only keeps a number storable.
COMMON = 4  # uses of an argument, from which it is explained once

Argument = namedtuple("Argument", "indent name text")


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
    introduction = "Generated from the code by `make reference`. [Tools](tools.md) has the rules that all tools share."
    return "\n".join(["# Reference", "", introduction, "", *command_lines(), "", *tool_lines()]) + "\n"


def find_common(described):
    """The (name, description) pairs that stand in many places, and so are explained once."""
    return [pair for pair, count in Counter(described).items() if count >= COMMON and pair[1]]


def command_lines():
    commands = [
        (name, summary, [(word, action.help or "") for word, action in arguments_of(parser).items()])
        for name, summary, parser in parsers()
    ]
    common = find_common(pair for _name, _summary, arguments in commands for pair in arguments)
    yield from ["## Commands", "", *(f"- `{word}`: {text}" for word, text in common), ""]
    yield from ["| Command | Does | Arguments |", "|---|---|---|"]
    for name, summary, arguments in commands:
        own = [f"`{word}` {text}".strip() for word, text in arguments if (word, text) not in common]
        shared = ", ".join(f"`{word}`" for word, text in arguments if (word, text) in common)
        if arguments:
            yield f"| `{name}` | {summary} | {'<br>'.join(filter(None, [*own, shared]))} |"


def tool_lines():
    arguments = {name: list(describe_arguments(tool.input_schema)) for name, tool in TOOLS.items()}
    common = find_common((each.name.rstrip("?"), each.text) for own in arguments.values() for each in own)
    yield from ["## Tools", "", "`?` marks an optional argument. Every tool but `space_list` also takes `spaceId?`."]
    yield from ["An argument is a string, unless it says otherwise here or below.", ""]
    yield from (f"- `{name}`: {text}" for name, text in common)
    for name, tool in TOOLS.items():
        yield from [
            "",
            f"### `{name}`",
            "",
            f"Group `{tool.group}`{', read-only' * tool.read_only}. {tool.description}",
        ]
        yield from [""] * bool(arguments[name])
        for each in arguments[name]:
            is_explained = not each.text or (each.name.rstrip("?"), each.text) in common
            yield f"{each.indent}- `{each.name}`" + ("" if is_explained else f": {each.text}")


def describe_arguments(schema, indent=""):
    for name, part in schema.get("properties", {}).items():
        if name == "spaceId":
            continue
        inner = part.get("items", part)
        kind = ", ".join(f"`{value}`" for value in inner["enum"]) if "enum" in inner else inner["type"]
        notes = [f"list of {kind}"] if "items" in part else [kind] * (kind != "string")
        notes += [f"at most {part['maximum']:,}"] if part.get("maximum", NO_LIMIT) < NO_LIMIT else []
        notes += [f"at most {part['maxItems']} of them"] if "maxItems" in part else []
        notes += [f"default `{str(part['default']).lower()}`"] if "default" in part else []
        mark = "" if name in schema.get("required", ()) else "?"
        yield Argument(indent, name + mark, ". ".join(filter(None, ["; ".join(notes), part.get("description")])))
        yield from describe_arguments(inner, indent + "  ")
