"""Saves a conversation, or a range of it, as a source."""

from django.db.models import Sum
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.models import Message, Role, Session
from chat.sessions import list_messages
from knowledge.models import Source
from knowledge.sources import add_source
from spaces.lib import limits
from spaces.lib.errors import AppError


def save_as_source(session: Session, ends: list[Message] | None = None) -> Source:
    """Save a conversation as a source: all of it, or from the earliest to the latest of `ends`."""
    messages = list_messages(session)
    if ends:
        bounds = [end.position for end in ends]
        messages = messages.filter(record__position__range=(min(bounds), max(bounds)))
    if (messages.aggregate(length=Sum(Length("record__current__body")))["length"] or 0) > limits.SOURCE:
        raise AppError(_("A source holds at most 2,000,000 characters. Tick the first and last message of a part."))
    turns = []
    sections = []
    position = 0
    for message in messages:
        speaker = _("User") if message.role == Role.USER else _("Assistant")
        turns.append(f"{speaker} ({timezone.localtime(message.record.at):%Y-%m-%d %H:%M})\n{message.body}\n\n")
        start = position
        position = position + len(turns[-1])
        sections.append({"start": start, "end": position, "role": message.role, "message": str(message.record.uuid)})
    # A private conversation's title may tell of what lies outside the range.
    title = limits.derive_title(messages[0].body) if ends and session.private_to_id else str(session)
    return add_source(
        session.space,
        title,
        "".join(turns),
        Source.Channel.CONVERSATION,
        sections=sections,
        saved_from=session.thread,
    )[0]
