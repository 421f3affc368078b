from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

from chat.signals import messages_added

if TYPE_CHECKING:
    from chat.models import Message
    from spaces.models import Space


class ChatConfig(AppConfig):
    name = "chat"

    def ready(self) -> None:
        messages_added.connect(_notice_topics)


def _notice_topics(space: "Space", messages: Sequence["Message"], *, is_imported: bool, **_more: Any) -> None:
    if space.is_companion:  # A work space does not even load the patterns.
        from chat.topics import noticing

        noticing.notice(space, messages, is_imported=is_imported)
