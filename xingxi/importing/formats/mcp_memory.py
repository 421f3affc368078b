"""The reference MCP memory server's file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from knowledge.sources.documents import Document
from knowledge.sources.entities import Entity, Link
from spaces.lib import limits
from xingxi.importing.formats.items import ImportItem, Skip
from xingxi.importing.formats.turns import MALFORMED, Json
from xingxi.importing.inputs.files import InputFile


def parse(file: InputFile, lines: Iterable[Json]) -> Iterator[ImportItem]:
    entities: dict[str, dict[str, None]] = defaultdict(dict)  # A repeated name adds to its observations.
    links: dict[Link, None] = {}
    for number, line in enumerate(lines, 1):
        try:
            if line["type"] == "relation":
                links[
                    Link(
                        _read_name(line["from"]), _read_name(line["to"]), _read_name(line["relationType"], limits.LABEL)
                    )
                ] = None
                continue
            name = _read_name(line["name"])
            observations = [f"- {' '.join(text.split())}" for text in line.get("observations") or () if text.strip()]
            heading = [] if entities[name] else [f"{name} ({_read_name(line.get('entityType') or 'entity')})"]
            entities[name] |= dict.fromkeys([*heading, *observations])
        except MALFORMED:
            yield Skip(f"#{number}", _("It is not an entity or a relation."))
    for name, text in entities.items():
        yield Entity(Document(f"{file.path}#{name}", name, limits.make_storable("\n".join(text))))
    for link in links:
        if link.source != link.target and link.source in entities and link.target in entities:
            yield link
        else:
            yield Skip(f"{link.source} → {link.target}", _("The relation does not join two of the file's entities."))


def _read_name(value: Any, limit: int = limits.TITLE) -> str:
    if not value.strip():
        raise ValueError("blank name")
    return limits.shorten(limits.make_storable(value), limit)
