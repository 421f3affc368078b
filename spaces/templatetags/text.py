"""Filters and tags that every template has."""

from collections.abc import Mapping
from datetime import datetime

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from spaces.lib import markdown as markdown_renderer
from spaces.lib import shell
from spaces.lib.markup import mark
from spaces.lib.spans import Span
from spaces.models import Record, Space
from spaces.search import highlight
from spaces.search.hits import Hit
from spaces.views import pages

register = template.Library()
register.simple_tag(pages.passage_url)
register.simple_tag(shell.command)


@register.filter
def markdown(text: str, links: Mapping[str, markdown_renderer.Link] | None = None) -> SafeString:
    return markdown_renderer.render(text, links)


@register.filter
def highlighted(text: str, query: str) -> SafeString:
    return mark(text, highlight.find_shown_matches(text, query))


@register.filter
def snippet(text: str, query: str = "") -> SafeString:
    return highlight.cut_snippet(text, query, 220)


@register.simple_tag
def hit_url(space: Space, hit: Hit, query: str) -> str:
    """The hit's page, with the matching sentence marked: a whole passage can be taller than the screen."""
    return pages.passage_url(space, hit.record, *_best_span(hit, query))


@register.simple_tag
def remember_url(space: Space, hit: Hit, query: str) -> str:
    """The form that makes a memory of a message's matching sentence."""
    start, end = _best_span(hit, query)
    return pages.page_url("message_remember", space, hit.record.uuid, start=start, end=end)


@register.simple_tag
def hit_place(hit: Hit, query: str) -> str:
    """The page and the heading of the matching sentence."""
    if hit.record.kind != Record.Kind.SOURCE:
        return ""
    start, end = _best_span(hit, query)
    page = hit.record.current.page_at(start, end)
    is_slide = page and hit.record.source.origin.lower().endswith(".pptx")
    label = _("slide %(page)s") if is_slide else _("page %(page)s")
    place = [label % {"page": page} if page else "", hit.describe_heading(start - hit.start)]
    return " · ".join(filter(None, place))


def _best_span(hit: Hit, query: str) -> Span:
    start, end = highlight.find_best_sentence(hit.text, query) or (0, len(hit.text))
    return hit.start + start, hit.start + end


@register.filter
def matching_clause(hit: Hit, query: str) -> str:
    """Where the clause that matches a query stands in a message, as "start:end"; or "" for any other hit."""
    span = highlight.find_best_clause(hit.text, query) if hit.record.kind == Record.Kind.MESSAGE else None
    return f"{hit.start + span[0]}:{hit.start + span[1]}" if span else ""


@register.filter
def day(time: datetime) -> SafeString:
    return _time_element(time, "DATE_FORMAT")


@register.filter
def moment(time: datetime) -> SafeString:
    return _time_element(time, "DATETIME_FORMAT")


def _time_element(time: datetime, style: str) -> SafeString:
    local = timezone.localtime(time)
    return format_html('<time datetime="{}">{}</time>', local.isoformat(timespec="seconds"), date_format(local, style))


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)
