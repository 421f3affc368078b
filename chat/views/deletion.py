"""The pages that say what a deletion takes with it, and then carry it out."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from changes.state.states import get_states, list_changes
from chat import deletion, sessions
from knowledge.memories.queries import take_first_few
from knowledge.models import Memory, Source
from knowledge.models.source import SourceQuerySet
from knowledge.sources import cited_chat
from spaces.lib.lookup import find
from spaces.models import Record, Section, Space, Status
from spaces.models.actor import OWNER
from spaces.views.pages import space_view


@space_view("GET", "POST")
def delete_session(request: HttpRequest, space: Space, session_id: UUID) -> HttpResponse:
    session = sessions.get_session(space, session_id)
    if request.method == "POST":
        sessions.delete_session(session, **_read_choice(request), actor=OWNER)
        messages.info(request, _("The conversation was deleted."))
        return redirect("chat", space.uuid)
    copies = Source.objects.of(space).filter(saved_from=session.thread)
    context = _describe_effects(space, session.thread.records.all(), copies)
    return TemplateResponse(request, "chat/delete.html", {"session": session, **context})


@space_view("GET", "POST")
def delete_message(request: HttpRequest, space: Space, message_id: UUID) -> HttpResponse:
    message = find(sessions.list_space_messages(space).filter(is_deleted=False), message_id, "record__uuid")
    answers = list(deletion.find_answers(message))
    if request.method == "POST":
        going = [message, *answers] if "answers" in request.POST else [message]
        deletion.delete_messages(message.session, going, **_read_choice(request), actor=OWNER)
        messages.info(request, _("The message was deleted."))
        placeholder = sessions.list_messages(message.session).get(record__position=message.position)
        return redirect("message", space.uuid, placeholder.record.uuid)
    exchange = [message, *answers]
    sections = Section.objects.filter(message__in=[str(each.record.uuid) for each in exchange])
    copies = Source.objects.of(space).filter(pk__in=sections.values("version__record"))
    context = _describe_effects(space, Record.objects.filter(pk__in=[each.pk for each in exchange]), copies)
    context |= {"session": message.session, "message": message, "answers": answers}
    return TemplateResponse(request, "chat/delete_message.html", context)


def _read_choice(request: HttpRequest) -> dict[str, bool]:
    choice = request.POST.get("quotes")
    return {"keep_quotes": choice not in ("delete", "memories"), "keep_memories": choice != "memories"}


def _describe_effects(space: Space, turns: QuerySet[Record], copies: SourceQuerySet) -> dict[str, Any]:
    """Return what goes with some turns, and what stays. `copies` are the sources that were saved from them."""
    confirmed = list_changes(space).filter(status=Status.ACCEPTED)
    changed = confirmed.filter(target__record__in=turns)
    citing = Memory.objects.of(space).filter(record__citations__version__record__source__in=copies).distinct()
    return {
        "sources": copies.without_text(),
        "citing": take_first_few(citing),
        "quoting": cited_chat.list_citing_memories(space, turns),
        "change_states": get_states(changed.exclude(evidence=None).exclude(evidence__in=turns)),
        "emptied_changes": get_states(confirmed.filter(evidence__in=turns)),
        "shared_changes": get_states(cited_chat.list_decided_changes(space, turns)),
    }
