"""Takes a model's reasoning off its answer, for the servers that leave it in the content."""

import re

OPENING = "<think>"
CLOSING = "</think>"
# Some chat templates write the opening tag themselves, so that only the closing one is sent.
LONE_CLOSING = re.compile(rf"{CLOSING}(?=\s*[\n{{])")


def strip_reasoning(content: str) -> str:
    """The answer in the content so far, which may end anywhere. An answer that speaks of the tags keeps them."""
    start = content.lstrip()
    if start.startswith(OPENING):
        return start.partition(CLOSING)[2].lstrip()
    if OPENING.startswith(start):
        return ""
    if (lone := LONE_CLOSING.search(content)) and OPENING not in content[: lone.start()]:
        return content[lone.end() :].lstrip()
    return content
