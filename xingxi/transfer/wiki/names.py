"""File names that are safe on Windows and in Obsidian's links."""

import re
import unicodedata

UNSAFE = re.compile(r'[<>:"/\\|?*#^\[\]\x00-\x1f\x7f]')
RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|conin\$|conout\$|index) *(\..*)?", re.IGNORECASE)
LONGEST_BYTES = 120


def make_safe_name(title: str) -> str:
    name = " ".join(UNSAFE.sub(" ", unicodedata.normalize("NFC", title)).split())
    name = name.encode()[:LONGEST_BYTES].decode(errors="ignore").strip(". ") or "untitled"
    return f"_{name}" if RESERVED.fullmatch(name) else name


class Names:
    """Hands out file names, unique whatever their case and across folders, so that a link needs only the name."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def take(self, title: str) -> str:
        base = name = make_safe_name(title)
        number = 1
        while name.casefold() in self.taken:
            number += 1
            name = f"{base} {number}"
        self.taken.add(name.casefold())
        return name
