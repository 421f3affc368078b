"""The stated limits, and the ways to make a text fit them."""

import re

from spaces.lib.masking import mask
from spaces.lib.private_text import COPY

QUERY = 2_000
RECALL = 50
BUDGET = 30_000
BRIEF_BYTES = 9_500  # Codex cuts the middle out of more than 10,000.
ADDED_TO_PROMPT = 2_500
HOOK_EVENT_BYTES = 5 * 1024**2
REQUESTS_A_MINUTE = 6_000  # for one agent key, in each process of a team server
SPACE_NAME = 60
DESCRIPTION = 500
PERSONA = 4_000
TITLE = 160
CHANGE_TITLE = 120
SESSION_TITLE = 100
TITLE_READ = 1_200  # of a text, to make its title
LABEL = 60
USER_NAME = 150  # as in Django's accounts
REFERENCE = 500
MEMORY_BODY = 20_000
QUOTE = 5_000
QUOTES_PER_MEMORY = 12
CLAIMS = 20
CHANGE_TEXT = 1_000
COMMENT = 1_000
LIST = 100
MESSAGE = 200_000
SOURCE = 2_000_000
FILE_BYTES = 100 * 1024**2
PARTS_OF_A_FILE = 50  # sources
XML_BYTES = 100 * 1024**2  # in a Word file, slides or a book
WORKBOOK_XML_BYTES = 300 * 1024**2
PDF_PAGES = 5_000
PDF_STREAM_BYTES = 30 * 1024**2
PIXELS = 80_000_000
MAILBOX_BYTES = 20 * 1024**3
PAGE_BYTES = 20 * 1024**2  # of a web page
PAGE_SECONDS = 30
PAGE_REDIRECTS = 5
EXPORT_BYTES = 2 * 1024**3
ZIP_DEPTH = 2
RESULT_BYTES = 60_000

# SQLite's text functions stop at NUL, and UTF-8 cannot hold a lone surrogate.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def shorten(text: str, limit: int) -> str:
    """One line that fits, for titles that the user did not type."""
    line = " ".join(text[: limit * 20].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def shorten_private(text: str, limit: int) -> str:
    """The same in private tags, which count too."""
    return COPY.format(shorten(text, limit - len(COPY)))


def is_repeated_in(title: str, text: str) -> bool:
    """Whether a title, which may have been shortened, only repeats words of a text."""
    return title.rstrip("…") in " ".join(text.split())


def derive_title(text: str) -> str:
    """Return a title for a text that was given none. It is masked, since the cut may fall inside a secret."""
    opening = mask(text.strip()[:TITLE_READ])
    return shorten(opening.partition("\n")[0].lstrip("# ") or opening, 60)


def make_storable(text: str) -> str:
    """Replace the characters that cannot be stored. This is for imported text, which nobody can be asked to retype."""
    return UNSTORABLE.sub("\ufffd", text)
