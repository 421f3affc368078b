from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Count, QuerySet
from django.db.models.functions import TruncDate
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from changes.state.states import get_headings
from spaces.lib import acting
from spaces.lib.forms import Form, TimeField
from spaces.lib.pagination import paginate
from spaces.models import Event, Space
from spaces.views.pages import page_url, space_view

CHART_DAYS = 60
BAR_HEIGHT = 44


def _actions() -> list[tuple[str, Any]]:
    """Nothing is ever shared without accounts."""
    absent = () if acting.person() else (Event.Action.SHARED, Event.Action.WITHDRAWN)
    offered = [choice for choice in Event.Action.choices if choice[0] not in absent]
    return [("", _("All events")), *offered]


class TimelineFilter(Form):
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("All kinds")), *Event.Kind.choices])
    action = forms.ChoiceField(label=_("Event"), required=False, choices=_actions)
    day = TimeField(label=_("Day"), required=False)

    def events(self, space: Space) -> QuerySet[Event]:
        return space.events.filter(**{name: value for name in ("kind", "action") if (value := self.values()[name])})


@space_view("GET")
def timeline(request: HttpRequest, space: Space) -> HttpResponse:
    form = TimelineFilter(request.GET)
    events = (
        form.events(space)
        .select_related("version__record__thread", "other")
        .defer("version__body", "version__details", "other__body", "other__details")
    )
    if day := form.values()["day"]:
        events = events.filter(at__gte=day, at__lt=day + timedelta(days=1))
    page = paginate(events, "at", request.GET.get("before"), 40)
    headings = get_headings(space, [event.version.record_id for event in page])
    rows = [
        (timezone.localdate(e.at), e, headings.get(e.version.record_id) or _get_title(e), _build_url(space, e))
        for e in page
    ]
    return TemplateResponse(request, "xingxi/timeline.html", {"page": page, "rows": rows, "form": form})


def _get_title(event: Event) -> str:
    if event.other:
        return f"{event.version.title} → {event.other.title}"
    return event.version.heading


def _build_url(space: Space, event: Event) -> str:
    """The page that shows an event's subject. For a memory, that is its version of the moment."""
    record = event.version.record
    if record.thread:
        return page_url("summaries", space, record.thread.uuid)
    if event.kind == Event.Kind.MEMORY:
        return page_url("memory_history", space, record.uuid, new=event.version.number)
    return page_url(record.kind, space, record.uuid)


@space_view("GET")
def activity(request: HttpRequest, space: Space) -> HttpResponse:
    """The chart of events a day. Loaded after the list, since it must count every recent event."""
    recent = TimelineFilter(request.GET).events(space).filter(at__gte=timezone.now() - timedelta(CHART_DAYS + 1))
    counts = dict(recent.annotate(day=TruncDate("at")).values_list("day").annotate(Count("pk")))
    days = [timezone.localdate() - timedelta(back) for back in reversed(range(CHART_DAYS))]
    # By square root, so that one large import does not flatten the other days.
    scale = BAR_HEIGHT / max(counts.values(), default=1) ** 0.5
    bars = [(day, counts.get(day, 0), max(2, round(counts.get(day, 0) ** 0.5 * scale))) for day in days]
    return TemplateResponse(request, "xingxi/parts/activity.html", {"bars": bars, "first": days[0], "last": days[-1]})
