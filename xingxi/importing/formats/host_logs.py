"""What the logs of coding agents share."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from chat.capture.host_text import extract_user_words
from chat.turns import Conversation
from spaces.lib import limits
from spaces.lib.errors import AppError
from xingxi.importing.formats.items import Skip
from xingxi.importing.formats.turns import RawTurn, conversation


class SubagentLogError(AppError):
    def __init__(self) -> None:
        super().__init__(_("This is a subagent's log, which holds no words of yours."))


def unreadable(name: Any) -> Skip:
    return Skip(limits.make_storable(str(name)[:40]), _("It is not a conversation in a known form."))


def keep_own_words(role: str, texts: Iterable[str]) -> list[str]:
    """A message's blocks of text, without what the host put in the person's mouth."""
    return list(filter(None, map(extract_user_words if role == "user" else str.strip, texts)))


def host_log(
    host: str,
    session_id: Any,
    turns: Iterable[RawTurn],
    *,
    title: Any,
    repository: Any,
    started: Any = None,
    branch: Any = None,
    is_scripted: bool = False,
) -> Conversation:
    place = limits.make_storable(repository.strip()) if isinstance(repository, str) else ""
    return replace(
        conversation(host, session_id, title, started, turns),
        repository=place,
        is_host_log=True,
        is_scripted=is_scripted,
        branch=limits.make_storable(branch)[: limits.TITLE] if isinstance(branch, str) else "",
    )
