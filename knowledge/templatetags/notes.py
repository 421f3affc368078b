from django import template

from knowledge.notes.index import is_markdown
from knowledge.notes.plain import strip_front_matter, to_plain_text
from spaces.models import Record
from spaces.search.hits import Hit

register = template.Library()


@register.filter
def as_read(hit: Hit) -> str:
    """A hit's text: a note's without its properties and Markdown, and any other word for word."""
    if hit.record.kind != Record.Kind.SOURCE:
        return hit.text
    source = hit.record.source
    if not (is_markdown(source) if source.is_note is None else source.is_note):
        return hit.text
    if hit.start:
        return to_plain_text(hit.text)
    text = to_plain_text(strip_front_matter(hit.text, is_whole=hit.is_whole))
    heading, _, rest = text.partition("\n")
    return rest if rest and heading.strip() == hit.record.current.title else text
