"""Finds links and headings in a note's text. Patterns are used, since parsing a whole vault is slow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from knowledge.memories.wikilinks import make_title_key
from spaces.lib.markdown_patterns import DOUBLE_BRACKETS, FENCE, strip_code, strip_fenced_code
from spaces.lib.spans import Span

EXTENSION = re.compile(r"\.(?:md|markdown)\Z", re.IGNORECASE)
FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?P<yaml>.*?)^---[ \t]*\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)
WIKILINK = re.compile(f"!?{DOUBLE_BRACKETS}")
ADDRESS = r"(?:<[^<>\n]{1,500}>|(?>(?:[^\s()]|\([^\s()]{0,200}\)){1,500}))"
LINK = re.compile(
    rf"""(?<!\\){WIKILINK.pattern}
    | \]\([ ]?(?P<inline>{ADDRESS})(?:[ ]"[^"\n]{{0,300}}")?[ ]?\)
    | ^\[(?!\^)[^\[\]\n]{{1,300}}\]:[ ]?(?P<defined>{ADDRESS})\r?$""",
    re.VERBOSE | re.MULTILINE,
)
EXTERNAL = re.compile(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
HEADING = re.compile(r"^#{1,6}[ \t]+(?P<text>\S[^\r\n]*)", re.MULTILINE)


@dataclass(frozen=True)
class Target:
    """Where a link leads: the key of a name or path, which is empty for the note itself, and a heading or `^block`."""

    key: str
    section: str = ""

    @classmethod
    def parse(cls, written: str) -> "Target":
        path, _, section = written.partition("#")
        return cls(path_key(path), section.strip())

    @classmethod
    def of_address(cls, address: str) -> "Target | None":
        """The target of a Markdown link, unless that leads out of the vault."""
        return None if EXTERNAL.match(address) else cls.parse(unquote(address))


def path_key(path: str) -> str:
    """A name or path with the differences taken out that a link is forgiven."""
    return EXTENSION.sub("", make_title_key(path).replace("\\", "/"))


def get_link_name(key: str) -> str:
    return key.rpartition("/")[2]


def split_wikilink(inside: str) -> tuple[Target, str]:
    """The target and label of what stands between [[ and ]]. In a table, the bar between them is escaped."""
    written, _, label = inside.replace("\\|", "|").partition("|")
    return Target.parse(written), label.strip() or " › ".join(filter(None, written.split("#")))


def looks_like_markdown(text: str) -> bool:
    """Whether text with no file name has marks that plain text seldom has. One `#` line may be a script's comment."""
    has_headings = bool(HEADING.match(text)) or "\n## " in text
    return has_headings or bool(FRONT_MATTER.match(text) or FENCE.search(text) or WIKILINK.search(text))


def link_matches(text: str) -> Iterator[re.Match[str]]:
    """Each link that is outside code."""
    return LINK.finditer(strip_code(text))


def find_links(text: str) -> dict[str, int]:
    """The key of each target that a note links to, with the offset of the first such link."""
    found: dict[str, int] = {}
    for link in link_matches(text):
        address = (link["inline"] or link["defined"] or "").strip("<>")
        target = split_wikilink(link["inside"])[0] if link["inside"] else Target.of_address(address)
        if target and target.key:
            found.setdefault(target.key, link.start())
    return found


def section_span(text: str, section: str) -> Span | None:
    """Where a link's `#heading`, `#heading#subheading` or `#^block` stands."""
    prose = strip_fenced_code(text)
    if section.startswith("^"):
        if not (block := re.search(rf"(?<!\S){re.escape(section)}[ \t]*\r?$", prose, re.MULTILINE)):
            return None
        # The id of a list or a table has a line of its own, below it.
        return prose.rfind("\n", 0, len(prose[: block.start()].rstrip())) + 1, block.end()
    headings = HEADING.finditer(prose)
    span = None
    for wanted in map(_heading_key, section.split("#")):
        span = next((heading.span("text") for heading in headings if _heading_key(heading["text"]) == wanted), None)
    return span


def _heading_key(heading: str) -> str:
    """A heading's letters and digits, so that `#Tide tables` and `#tide-tables` both find it."""
    return re.sub(r"[\W_]", "", make_title_key(heading)) or heading.strip()
