"""Keeps the links between notes working in an export, where all sources share one folder."""

import re
from collections.abc import Callable, Mapping
from pathlib import PureWindowsPath
from urllib.parse import quote

from knowledge.models import Source
from knowledge.notes import syntax
from knowledge.notes.index import is_markdown
from knowledge.notes.resolver import Resolver, get_folder
from knowledge.notes.syntax import Target

# Gives the file name that a link must be changed to, or None if it can stay.
Renamer = Callable[[Target | None], str | None]


def _is_note_file(source: Source) -> bool:
    return source.channel == Source.Channel.FILE and bool(syntax.EXTENSION.search(source.origin))


def name_note(source: Source) -> str:
    """A note's file name, whatever its title, or any other source's title."""
    return PureWindowsPath(source.origin).stem if _is_note_file(source) else source.title


def rank_for_naming(source: Source) -> tuple[bool, bool]:
    return not source.record.is_live, not _is_note_file(source)


def relink_source(source: Source, resolver: Resolver, names: Mapping[int, str]) -> str:
    """A source's text, with each link that would lead elsewhere or nowhere pointed at its target's exported name."""

    def new_name(target: Target | None) -> str | None:
        if not target or not target.key:
            return None
        name = names.get(resolver.resolve(target.key, get_folder(source.origin)) or 0)
        return name if name and syntax.path_key(name) != target.key else None

    text = source.body
    parts = []
    position = 0
    for link in syntax.link_matches(text) if is_markdown(source) else ():
        start, end = link.span(link.lastgroup or 0)
        written = text[start:end]
        parts += [
            text[position:start],
            _relink_wikilink(link, written, new_name) if link["inside"] else _relink_address(written, new_name),
        ]
        position = end
    return "".join([*parts, text[position:]])


def _relink_wikilink(link: re.Match[str], inside: str, new_name: Renamer) -> str:
    """What stands between [[ and ]]. A changed link still shows the words that it did."""
    if not (name := new_name(syntax.split_wikilink(inside)[0])):
        return inside
    path = re.split(r"#|\\?\|", inside, maxsplit=1)[0]
    rest = inside[len(path) :]
    if "|" in rest or link[0].startswith("!"):
        return name + rest
    line = link.string[link.string.rfind("\n", 0, link.start()) + 1 : link.start()]
    bar = "\\|" if line.lstrip("> \t").startswith("|") else "|"  # A bare one would end a table's cell.
    return f"{name}{rest}{bar}{inside}"


def _relink_address(written: str, new_name: Renamer) -> str:
    """The address of a Markdown link."""
    bare = written.strip("<>")
    if not (name := new_name(Target.of_address(bare))):
        return written
    _path, mark, section = bare.partition("#")
    return f"{quote(name)}.md{mark}{section.replace(' ', '%20')}"
