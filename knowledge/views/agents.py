"""What agents recalled, and how it served them."""

from django.db.models import F, Q
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from knowledge.experience.ranking import Request
from knowledge.experience.usage import LOG_SIZE
from knowledge.models import Memory, Usage
from spaces.models import Space, Status
from spaces.pages import space_view
from xingxi.lib.paging import paginate

SHOWN = 8


@space_view("GET")
def activity(request: HttpRequest, space: Space) -> HttpResponse:
    recalls = space.agent_recalls.prefetch_related("served__memory__record__current", "feedback")
    rated = Usage.objects.select_related("memory__record__current").filter(
        memory__record__space=space, memory__record__is_live=True
    )
    rated = rated.annotate(good=F("helpful"), bad=F("not_helpful") + F("outdated") + F("wrong"))
    unused = Memory.objects.of(space).filter(
        Q(usage=None) | Q(usage__used=0, usage__helpful=0), status=Status.ACCEPTED, kind__in=Request.kinds
    )
    context = {
        "page": paginate(recalls, "at", request.GET.get("before"), 20),
        "helping": rated.filter(good__gt=F("bad")).order_by(F("bad") - F("good"))[:SHOWN],
        "misleading": rated.filter(bad__gt=0, bad__gte=F("good")).order_by(F("good") - F("bad"))[:SHOWN],
        "memories": unused.order_by("updated_at")[:SHOWN],
        "log_size": LOG_SIZE,
    }
    return TemplateResponse(request, "agents/activity.html", context)
