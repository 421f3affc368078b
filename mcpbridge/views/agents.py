"""What agents were given, and how it served them."""

from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from changes.state.states import find_current_changes
from chat.capture import withheld
from knowledge import suggestions
from knowledge.experience.ranking import Request
from knowledge.experience.recall_log import LOG_SIZE
from knowledge.memories.scope import find_latest_repository
from knowledge.memories.standing import list_known_repositories
from knowledge.models import Feedback, Memory
from knowledge.recall.brief import build_brief
from mcpbridge.hooks.activity import list_activity
from mcpbridge.hooks.briefing import format_brief
from mcpbridge.pending import count_pending
from spaces.lib import limits, repositories, validation
from spaces.models import Space
from spaces.models.actor import OWNER
from spaces.views.pages import space_view

SHOWN = 8
UNANSWERED = F("not_helpful") + F("outdated") + F("wrong") - F("answered_not_helpful") - F("answered_doubts")


@space_view("GET")
def activity(request: HttpRequest, space: Space) -> HttpResponse:
    only = request.GET.get("only", "")
    rated = (
        space.usages.filter(memory__record__is_live=True)
        .select_related("memory__record__current")
        .annotate(good=F("helpful"), bad=UNANSWERED)
    )
    # By exclusion, so that SQLite reads in order of age and can stop early.
    servable = Memory.objects.of(space).accepted().exclude(kind__in=set(Memory.Kind.values) - set(Request.kinds))
    unused = servable.filter(Q(usage=None) | Q(**{f"usage__{verdict}": 0 for verdict in Feedback.Verdict.values}))
    context = {
        "page": list_activity(space, only, request.GET.get("before")),
        "only": only,
        "is_paused": withheld.is_paused(space),
        "helping": rated.filter(good__gt=F("bad")).order_by(F("bad") - F("good"))[:SHOWN],
        "misleading": rated.filter(bad__gt=0, bad__gte=F("good")).order_by(F("good") - F("bad"))[:SHOWN],
        "not_followed": rated.filter(not_followed__gt=0).order_by("-not_followed")[:SHOWN],
        "memories": unused.filter(is_standing=False).order_by("updated_at")[:SHOWN],
        "log_size": LOG_SIZE,
    }
    return TemplateResponse(request, "mcpbridge/agents.html", context)


@space_view("GET")
def brief(request: HttpRequest, space: Space) -> HttpResponse:
    """The brief for a repository: by default, that of the latest session."""
    latest = find_latest_repository(space)
    typed = validation.check_line(
        request.GET.get("repository", latest), _("Repository"), limits.REFERENCE, required=False
    )
    standing = Memory.objects.of(space).accepted().filter(is_standing=True).order_by("standing_in", "-updated_at")
    text = format_brief(build_brief(space, repositories.identify(typed)), count_pending(space)).text
    changed = find_current_changes(space, [memory.pk for memory in standing])
    rows = [(memory, changed.get(memory.pk)) for memory in standing]
    values = {"text": text, "repository": typed, "repositories": list_known_repositories(space), "standing": rows}
    return TemplateResponse(request, "mcpbridge/brief.html", values | {"is_paused": withheld.is_paused(space)})


@space_view("POST")
def pause(request: HttpRequest, space: Space) -> HttpResponse:
    withheld.set_paused(space, "pause" in request.POST, actor=OWNER)
    return redirect("agents", space.uuid)


@space_view("POST")
def suggesting(request: HttpRequest, space: Space) -> HttpResponse:
    suggestions.set_enabled(space, "on" in request.POST, actor=OWNER)
    return redirect("agents", space.uuid)
