"""Takes out what the person has marked as private."""

import re

PRIVATE_TAG = re.compile(r"<(/?)private\s*>", re.IGNORECASE)


def without_private(text: str) -> str:
    """The text outside `<private>` tags. A tag that is never closed hides all the rest."""
    kept, depth, position = [], 0, 0
    for tag in PRIVATE_TAG.finditer(text):
        kept += [] if depth else [text[position : tag.start()]]
        depth, position = max(depth + (-1 if tag[1] else 1), 0), tag.end()
    return "".join([*kept, "" if depth else text[position:]]).strip()
