"""Keeps private tags around a wording for as long as it repeats what is masked in a memory's quotes."""

from spaces.lib import limits
from spaces.lib.private_text import ANY_COPY
from spaces.models import Record
from spaces.text.outgoing import keep_secret


def fit_tags(title: str, body: str, memory: Record, title_limit: int = limits.TITLE) -> tuple[str, str]:
    """Return a title and a body with the tags that they need now. Those that a person typed stay."""
    title, body = (ANY_COPY.sub(r"\1", text) for text in (title, body))
    quotes = [(each.version, each.start, each.quote) for each in memory.citations.select_related("version__record")]
    if not ANY_COPY.search(memory.current.body):  # It may have secrets of its own.
        quotes.append((memory.current, 0, memory.current.body))
    for quote in quotes:
        title = title if keep_secret(title, *quote) == title else limits.shorten_private(title, title_limit)
        body = keep_secret(body, *quote)
    return title, body
