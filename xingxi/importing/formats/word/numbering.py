"""Word's automatic numbers, by which the clauses of a contract are cited."""

import re
from collections import defaultdict
from string import ascii_lowercase

LEVELS = 9
ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5}
ROMAN |= {"iv": 4, "i": 1}
CHINESE = "零一二三四五六七八九"
CHINESE_FORMATS = ("chineseCounting", "japaneseCounting", "taiwaneseCounting", "ideographDigital")
SERIES = {"decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳", "ideographTraditional": "甲乙丙丁戊己庚辛壬癸"}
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
            return _format_number(counts.get(other, starts[other]), style)

        return PLACE.sub(fill, levels[depth].get("lvlText", "")[:100]).strip()


def _to_number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 6 else 0


def _format_number(number: int, style: str) -> str:
    if style.endswith(("Letter", "Roman")) and 0 < number < 1000:
        turns, index = divmod(number - 1, len(ascii_lowercase))
        text = ascii_lowercase[index] * (turns + 1) if style.endswith("Letter") else _to_roman(number)
        return text.upper() if style.startswith("upper") else text
    if style.startswith(CHINESE_FORMATS) and 0 < number < 1000:
        return _to_chinese(number)
    series = SERIES.get(style.removesuffix("Chinese"), "")
    if 0 < number <= len(series):
        return series[number - 1]
    return {"none": "", "decimalZero": f"{number:02}"}.get(style, str(number))


def _to_roman(number: int) -> str:
    text = ""
    for letters, value in ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text


def _to_chinese(number: int) -> str:
    places = zip(f"{number:03}", ("百", "十", ""), strict=True)
    text = "".join(CHINESE[int(digit)] + (unit if digit != "0" else "") for digit, unit in places)
    return re.sub("^一十", "十", text.strip("零"))
