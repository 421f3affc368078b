"""A note's front matter, as spans of its text: values are shown as written, and can be quoted."""

import re
from dataclasses import dataclass
from itertools import pairwise

import yaml

from knowledge.notes.syntax import FRONT_MATTER
from spaces.lib.markdown_patterns import strip_code
from spaces.lib.spans import Span

LONGEST = 20_000
TAG = re.compile(r"(?<![!-~])#([\w/-]+|\[\[[^\[\]\n]+\]\])")
TAG_LINE = re.compile(r"^(?:[ \t-]*+(?:tags::|#\+filetags:)|#+ .*[ \t](?=:\S+:$))(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Property:
    name: Span
    values: list[Span]


def parse_properties(text: str, start: int, end: int) -> list[Property] | None:
    """The properties in text[start:end], or None if it is not a plain YAML mapping."""
    if end - start > LONGEST:
        return None
    try:
        root = yaml.compose(text[start:end], yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    if not isinstance(root, yaml.MappingNode):
        return None if root else []

    def span_of(node: yaml.Node) -> Span:
        low = start + node.start_mark.index
        high = start + node.end_mark.index
        style = getattr(node, "style", None)
        if style in ("'", '"'):
            return low + 1, high - 1
        if style in ("|", ">"):
            low += len(text[low:high].partition("\n")[0])
        written = text[low:high]
        return high - len(written.lstrip()), high - len(written.lstrip()) + len(written.strip())

    found = [Property(span_of(name), [span_of(item) for item in _list_values(value)]) for name, value in root.value]
    spans = [span for each in found for span in (each.name, *each.values)]
    # An alias repeats earlier text, and many could make a small note into a huge page.
    return found if all(one[1] <= other[0] for one, other in pairwise(spans)) else None


def _list_values(node: yaml.Node) -> list[yaml.Node]:
    """The items of a list, or a value by itself. An unquoted [[link]] is one value, though YAML reads two lists."""
    if not isinstance(node, yaml.SequenceNode):
        return [node] if node.value else []
    is_link = node.flow_style and len(node.value) == 1 and isinstance(node.value[0], yaml.SequenceNode)
    return [node] if is_link else [item for item in node.value if item.value]


def parse_aliases(text: str) -> list[str]:
    return _read_values(text, "alias", "aliases")


def parse_tags(text: str) -> list[str]:
    """Return a note's tags, from its front matter and its text. Logseq and Org list them on a line of their own."""
    lists = [*_read_values(text, "tag", "tags"), *TAG_LINE.findall(text)]
    listed = [tag.strip("#[] ") for each in lists for tag in re.split("[,，:]" if "," in each else r"[，:\s]", each)]
    return [*listed, *(tag.strip("[]") for tag in TAG.findall(strip_code(text)))]


def _read_values(text: str, singular: str, plural: str) -> list[str]:
    front = FRONT_MATTER.match(text)
    if not front or singular not in front["yaml"].lower():  # Reading YAML takes longer than all the rest of indexing.
        return []
    return [
        text[slice(*value)]
        for each in parse_properties(text, *front.span("yaml")) or ()
        if text[slice(*each.name)].lower() in (singular, plural)
        for value in each.values
    ]
