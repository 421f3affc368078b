"""The block in which context goes to an agent. No stored text can end it, or pose as one of its lines."""

import re
import unicodedata

from spaces.lib.masking import mask

OPEN = "<xingxi-context>"
CLOSE = "</xingxi-context>"
# A sign like "<" that starts a closing tag, or a name in two parts as ours and the hosts' have, in whatever letters.
TAG_START = re.compile(r"[<＜﹤‹〈〈⟨˂ᐸ❮](?=\s*[/／⁄∕╱]\s*\w|\s*[^\W\d_]{5,9}[-_\u2010-\u2015−－﹣][^\W\d_]{6})")
UNSEEN = ("Cf", "Cc", "Co")  # format, control and private-use characters
VARIATION_SELECTORS = re.compile("[\u034f\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def clean_line(line: str) -> str:
    """Return a text as one masked line. Unseen characters go first, since they could hide a secret or a tag."""
    line = " ".join(VARIATION_SELECTORS.sub("", mask(line)).split())
    if not line.isprintable():
        line = mask("".join(each for each in line if unicodedata.category(each) not in UNSEEN))
    return TAG_START.sub("&lt;", line)


def wrap(lines: list[str]) -> str:
    return "\n".join([OPEN, *lines, CLOSE]) if lines else ""


def extend(block: str, lines: list[str], most_bytes: int) -> str:
    """Return a block with as many more lines as fit."""
    for line in map(clean_line, lines):
        longer = f"{block.removesuffix(CLOSE)}{line}\n{CLOSE}"
        block = longer if len(longer.encode()) <= most_bytes else block
    return block
