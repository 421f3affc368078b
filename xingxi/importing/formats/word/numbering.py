"""Word's automatic numbers, by which the clauses of a contract are cited."""

import re
from collections import defaultdict

from xingxi.importing.formats.ordinals import format_ordinal

LEVELS = 9
PLACE = re.compile(r"%([1-9])")

Level = dict[str, str]  # its settings, by their names in the file


class Numbering:
    """Reads the definitions of the lists, and then counts their paragraphs."""

    def __init__(self) -> None:
        # A list is an instance of an abstract one, whose levels it may override, and with which it shares its count.
        self.levels: dict[tuple[str, str], dict[int, Level]] = defaultdict(lambda: defaultdict(dict))
        self.abstract_ids: dict[str, str] = {}
        self.style_links: dict[str, dict[str, str]] = {"styleLink": {}, "numStyleLink": {}}
        self.counts: dict[str, dict[int, int]] = defaultdict(dict)
        self.owner = ("", "")
        self.depth = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        value = attributes.get("val", "")
        match name:
            case "abstractNum" | "num":
                self.owner = (name, attributes.get(f"{name}Id", ""))
            case "abstractNumId":
                self.abstract_ids[self.owner[1]] = value
            case "styleLink":
                self.style_links[name][value] = self.owner[1]
            case "numStyleLink":
                self.style_links[name][self.owner[1]] = value
            case "lvl" | "lvlOverride":
                self.depth = _to_number(attributes.get("ilvl", ""))
            case "start" | "startOverride" | "numFmt" | "lvlText" | "isLgl" | "pStyle" | "lvlRestart":
                self.levels[self.owner][self.depth][name] = value

    def data(self, text: str) -> None: ...
    def end(self) -> None: ...

    def count(self, properties: dict[str, str]) -> str:
        """Count a paragraph, and return the label that stands before it."""
        if (abstract := self.abstract_ids.get(list_id := properties.get("numId", ""))) is None:
            return ""
        abstract = self.style_links["styleLink"].get(self.style_links["numStyleLink"].get(abstract, ""), abstract)
        own = self.levels["num", list_id]
        levels = [self.levels["abstractNum", abstract][depth] | own[depth] for depth in range(LEVELS)]
        of_style = (depth for depth, each in enumerate(levels) if each.get("pStyle", "\0") == properties.get("pStyle"))
        depth = min(_to_number(properties["ilvl"]) if "ilvl" in properties else next(of_style, 0), LEVELS - 1)
        starts = [_to_number(each.get("start", "0")) for each in levels]
        counts = self.counts[abstract]
        restart = own[depth].pop("startOverride", "")  # It holds for the first paragraph of its list.
        counts[depth] = _to_number(restart) if restart else counts.get(depth, starts[depth] - 1) + 1
        for other in range(LEVELS):
            if other < depth:
                counts.setdefault(other, starts[other])
            elif other > depth and levels[other].get("lvlRestart") != "0":
                counts.pop(other, None)
        if levels[depth].get("numFmt") == "bullet":
            return "-"

        def fill(place: re.Match[str]) -> str:
            other = int(place[1]) - 1
            style = "" if "isLgl" in levels[depth] else levels[other].get("numFmt", "")
            return format_ordinal(counts.get(other, starts[other]), style)

        return PLACE.sub(fill, levels[depth].get("lvlText", "")[:100]).strip()


def _to_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 0
