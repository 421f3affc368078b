"""Making a memory of one's own message."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from changes.state.states import find_covered_passages
from chat import sessions
from chat.models import Role
from chat.views import display
from knowledge.views.editor import create_from
from knowledge.views.forms import NewMemoryForm
from spaces.accounts import roles
from spaces.lib.lookup import find
from spaces.models import Role as MemberRole
from spaces.models import Space
from spaces.views.pages import requested_span, space_view


@space_view("GET", "POST")
def remember(request: HttpRequest, space: Space, message_id: UUID) -> HttpResponse:
    """The form starts from the whole message, or from the passage that `?start=&end=` names."""
    roles.require(space, MemberRole.CONTRIBUTOR)
    message = find(sessions.list_space_messages(space).filter(role=Role.USER), message_id, "record__uuid")
    if request.method == "POST":
        return create_from(request, space, message.record)
    start, end = requested_span(request) or (0, len(message.body))
    context = {
        "message": message,
        "form": NewMemoryForm.quoting(message.body[start:end], start),
        "changes": display.build_notes(message, find_covered_passages(space, [message.pk])),
    }
    return TemplateResponse(request, "chat/remember.html", context)
